//! Maps save names to types. Like typetag's registry, it is shared by the whole process.

use std::collections::BTreeMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::{Codec, is_in_typetag};
use super::direct::Direct;
use crate::component::{Component, Descriptor, Saving};
use crate::error::{Error, is_valid_name, nearest};
use crate::sort::sort_by_key;
use crate::world::Catalog;

/// The derive submits one of these for each type with a save name, because typetag can't list the
/// names that it knows.
pub struct Registration(pub fn() -> Descriptor, pub fn() -> Direct);

inventory::collect!(Registration);

#[derive(Clone, Copy)]
struct RegisteredType {
    descriptor: Descriptor,
    direct: Direct,
    is_in_typetag: bool,
}

impl RegisteredType {
    fn codec(&self, catalog: &Catalog) -> Codec {
        let codec = Codec::new(self.descriptor, catalog.settings.max_depth);
        Codec { direct: Some(self.direct), is_in_typetag: self.is_in_typetag, ..codec }
    }
}

/// The types under each current and former name. Several types under one name are a clash.
#[derive(Default)]
struct Registry(BTreeMap<&'static str, Vec<RegisteredType>>);

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    for Registration(describe, direct) in inventory::iter {
        registry.add(RegisteredType {
            descriptor: describe(),
            direct: direct(),
            is_in_typetag: cfg!(not(target_family = "wasm")),
        });
    }
    RwLock::new(registry)
});

impl Registry {
    fn add(&mut self, entry: RegisteredType) {
        let descriptor = &entry.descriptor;
        for &name in [descriptor.name()].iter().chain(descriptor.versions.former_names) {
            let entries = self.0.entry(name).or_default();
            entries.retain(|existing| existing.descriptor.id != descriptor.id);
            entries.push(entry);
        }
    }
}

/// Ensures that a type with `#[component(save = "..")]` can be loaded.
///
/// The derive registers a type through the linker. The linker drops that entry if nothing refers to
/// the type's crate, and in more cases on wasm without LTO. So call this for types that a program
/// uses only in files. A plugin calls it in `build`.
///
/// # Errors
///
/// Returns [`Error::Register`] if the type has no save name, or if another type has the same name.
#[doc(alias = "register_type")]
pub fn register<T: Component + Serialize + DeserializeOwned>() -> Result<(), Error> {
    let descriptor = T::__describe();
    let Saving::Saved(name) = descriptor.saving else {
        return Err(register_error::<T>(
            "it has no save name: add `#[component(save = \"..\")]`, or call `register_as`",
        ));
    };
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    registry.add(RegisteredType {
        descriptor,
        direct: Direct::of::<T>(),
        is_in_typetag: is_in_typetag(name),
    });
    match registry.0[name].iter().find(|existing| existing.descriptor.id != descriptor.id) {
        Some(other) => Err(name_taken_error::<T>(name, other)),
        None => Ok(()),
    }
}

/// Gives a save name to a type that has none from its derive, such as one instance of a generic
/// type.
///
/// # Errors
///
/// Returns [`Error::Register`] if the name is empty, contains a dot or a control character, or
/// belongs to another type, or if the type is `transient` or already has a different name.
///
/// # Examples
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Serialize, Deserialize, Component)]
/// struct Stack<T>(Vec<T>);
///
/// venus_ecs::register_as::<Stack<char>>("letters")?;
/// let mut engine = Engine::new();
/// engine.spawn(Stack(vec!['a']));
/// assert!(engine.serialize()?.contains(r#"{"letters": ["a"]}"#));
/// # anyhow::Ok(())
/// ```
pub fn register_as<T: Component + Serialize + DeserializeOwned>(
    name: &'static str,
) -> Result<(), Error> {
    if !is_valid_name(name) {
        return Err(register_error::<T>(
            "a save name can't be empty, or hold a dot or a control character",
        ));
    }
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    match (T::__describe().saving, registry.0.get(name).and_then(|entries| entries.first())) {
        (Saving::Saved(current), _) if current == name => Ok(()),
        (Saving::Saved(current), _) => {
            Err(register_error::<T>(format!("it is already saved as {current:?}")))
        }
        (Saving::Transient, _) => Err(register_error::<T>("it is `transient`: remove that first")),
        (_, Some(other)) => Err(name_taken_error::<T>(name, other)),
        (_, None) => {
            T::__id().set_save_name::<T>(name);
            registry.add(RegisteredType {
                descriptor: T::__describe(),
                direct: Direct::of::<T>(),
                is_in_typetag: false,
            });
            Ok(())
        }
    }
}

fn register_error<T>(reason: impl Into<String>) -> Error {
    Error::Register { type_name: std::any::type_name::<T>().to_owned(), reason: reason.into() }
}

fn name_taken_error<T>(name: &str, other: &RegisteredType) -> Error {
    register_error::<T>(format!(
        "{name:?} also names `{}`: give each its own",
        other.descriptor.type_name
    ))
}

pub enum Lookup {
    Found(Codec),
    Unknown,
    /// The full names of the types that share the name.
    Clash(Vec<String>),
}

pub fn look_up(catalog: &Catalog, name: &str) -> Lookup {
    if let Some(&&declared) = catalog.declared.get(name) {
        return Lookup::Found(Codec::new(declared, catalog.settings.max_depth));
    }
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    let entries = |name: &str| registry.0.get(name).map_or(&[][..], Vec::as_slice);
    // A former name is looked up through the current name, which may itself be shared.
    let entries = match entries(name) {
        [entry] => entries(entry.descriptor.name()),
        others => others,
    };
    match entries {
        [] => Lookup::Unknown,
        [entry] => Lookup::Found(entry.codec(catalog)),
        several => {
            let mut types: Vec<_> =
                several.iter().map(|existing| existing.descriptor.type_name.to_owned()).collect();
            types.sort_unstable();
            Lookup::Clash(types)
        }
    }
}

/// Returns the save name of the type that has `name`, or had it formerly.
pub fn current_name(catalog: &Catalog, name: &str) -> Option<&'static str> {
    match look_up(catalog, name) {
        Lookup::Found(codec) => Some(codec.descriptor.name()),
        _ => None,
    }
}

/// Returns the codec of every registered or declared type, sorted by name.
pub fn all_codecs(catalog: &Catalog) -> Vec<Codec> {
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    let registered = registry.0.iter().flat_map(|(&name, entries)| {
        entries.iter().filter(move |existing| existing.descriptor.name() == name)
    });
    let declared = catalog
        .declared
        .values()
        .map(|&&descriptor| Codec::new(descriptor, catalog.settings.max_depth));
    let mut all: Vec<_> = registered.map(|entry| entry.codec(catalog)).chain(declared).collect();
    sort_by_key(&mut all, |codec| codec.descriptor.name());
    all
}

pub fn nearest_name(catalog: &Catalog, name: &str) -> Option<String> {
    nearest(name, all_codecs(catalog).iter().map(|codec| codec.descriptor.name()))
}
