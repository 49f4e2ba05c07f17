//! Which type a save name stands for. Like typetag's registry, it belongs to the whole process.

use std::collections::BTreeMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::{Codec, Direct};
use crate::component::{Component, Descriptor, Registration, Saving};
use crate::error::{Error, is_valid_name, nearest};
use crate::world::Catalog;

#[derive(Clone, Copy)]
struct Known {
    descriptor: Descriptor,
    direct: Option<Direct>,
}

/// By present and former names. More than one under a name is a clash.
#[derive(Default)]
struct Registry(BTreeMap<&'static str, Vec<Known>>);

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    for Registration(describe) in inventory::iter {
        registry.add(Known { descriptor: describe(), direct: None });
    }
    RwLock::new(registry)
});

impl Registry {
    fn add(&mut self, known: Known) {
        let descriptor = &known.descriptor;
        for &name in [descriptor.name()].iter().chain(descriptor.versions.former_names) {
            let holders = self.0.entry(name).or_default();
            holders.retain(|held| held.descriptor.id != descriptor.id);
            holders.push(known);
        }
    }
}

/// Makes certain that a type with `#[component(save = "..")]` can be loaded.
///
/// The derive registers a type through the linker, which drops that entry where nothing refers to
/// the type's crate, and on wasm without LTO in more cases. So call this for types that a program
/// meets only in files; a plugin calls it in `build`. It fails if another type has the same name.
pub fn register<T: Component + Serialize + DeserializeOwned>() -> Result<(), Error> {
    let descriptor = T::__describe();
    let Saving::Saved(name) = descriptor.saving else {
        return Err(refused::<T>(
            "it has no save name: add `#[component(save = \"..\")]`, or call `register_as`",
        ));
    };
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    registry.add(Known { descriptor, direct: Direct::unless_tagged::<T>(name) });
    match registry.0[name].iter().find(|held| held.descriptor.id != descriptor.id) {
        Some(other) => Err(taken::<T>(name, other)),
        None => Ok(()),
    }
}

/// Gives a save name to a type whose derive gives it none, such as one instance of a generic type.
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
        return Err(refused::<T>(
            "a save name can't be empty, or hold a dot or a control character",
        ));
    }
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    match (T::__describe().saving, registry.0.get(name).and_then(|holders| holders.first())) {
        (Saving::Saved(own), _) if own == name => Ok(()),
        (Saving::Saved(own), _) => Err(refused::<T>(format!("it is already saved as {own:?}"))),
        (Saving::Transient, _) => Err(refused::<T>("it is `transient`: remove that first")),
        (_, Some(other)) => Err(taken::<T>(name, other)),
        (_, None) => {
            T::__id().give_name(name);
            registry.add(Known { descriptor: T::__describe(), direct: Some(Direct::of::<T>()) });
            Ok(())
        }
    }
}

fn refused<T>(reason: impl Into<String>) -> Error {
    Error::Register { type_name: std::any::type_name::<T>().to_owned(), reason: reason.into() }
}

fn taken<T>(name: &str, other: &Known) -> Error {
    refused::<T>(format!("{name:?} also names `{}`: give each its own", other.descriptor.type_name))
}

pub enum Lookup {
    Found(Codec),
    Unknown,
    /// The full names of the types that share the name.
    Clash(Vec<String>),
}

pub fn look_up(catalog: &Catalog, name: &str) -> Lookup {
    if let Some(&&declared) = catalog.declared.get(name) {
        return Lookup::Found(Codec::new(declared, None));
    }
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    let holders = |name: &str| registry.0.get(name).map_or(&[][..], Vec::as_slice);
    // A former name is read through the present one, which may itself be shared.
    let holders = match holders(name) {
        [known] => holders(known.descriptor.name()),
        others => others,
    };
    match holders {
        [] => Lookup::Unknown,
        [known] => Lookup::Found(Codec::new(known.descriptor, known.direct)),
        several => {
            let mut types: Vec<_> =
                several.iter().map(|held| held.descriptor.type_name.to_owned()).collect();
            types.sort_unstable();
            Lookup::Clash(types)
        }
    }
}

/// In name order.
pub fn all_codecs(catalog: &Catalog) -> Vec<Codec> {
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    let known = registry.0.iter().flat_map(|(&name, holders)| {
        holders.iter().filter(move |held| held.descriptor.name() == name)
    });
    let declared = catalog.declared.values().map(|&&descriptor| Codec::new(descriptor, None));
    let mut all: Vec<_> =
        known.map(|held| Codec::new(held.descriptor, held.direct)).chain(declared).collect();
    all.sort_unstable_by_key(|codec| codec.descriptor.name());
    all
}

pub fn nearest_name(catalog: &Catalog, name: &str) -> Option<String> {
    nearest(name, all_codecs(catalog).iter().map(|codec| codec.descriptor.name()))
}
