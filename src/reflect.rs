//! Access to components by name, as JSON: the one layer for scripts, consoles and editors.
//!
//! A path such as `body.pos.x` names a type by its save name, and then a place in that type's JSON.
//! A read serializes the value. A write edits that JSON and deserializes a new value, so it passes the
//! same checks as a load. Components can also be declared in data, with numeric fields and no Rust
//! type; a `Field` handle reaches their columns directly.
//!
//! Invariant: a call that returns an error has changed nothing.

mod declare;
mod fields;
mod templates;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

pub use fields::Field;
use templates::Template;

use crate::commands::{Queue, StructuralChange, forward_to_queue};
use crate::component::ComponentId;
use crate::engine::Engine;
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::serialize::{self, Instance, codec_of, collect_btree, to_json};
use crate::world::{Catalog, Prefab, Structure};

/// A type that can be reached by name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeInfo {
    /// Its save name.
    pub name: String,
    /// Its present version.
    pub version: u32,
    /// Its default value as JSON, if it has one.
    pub default: Option<String>,
}

/// # By name
impl Engine {
    /// Every registered or declared component and resource type, in name order.
    pub fn types(&self) -> Vec<TypeInfo> {
        let infos = serialize::all_codecs(self.catalog()).into_iter().map(|codec| TypeInfo {
            name: codec.descriptor.name().to_owned(),
            version: codec.descriptor.versions.version(),
            default: codec.default().and_then(|value| to_json(&codec, &*value).ok()),
        });
        infos.collect()
    }

    /// Adds or replaces a whole component.
    pub fn add_json(&mut self, id: EntityId, name: &str, json: &str) -> Result<(), Error> {
        self.add_boxed(id, values::parse(self.structure(), self.catalog(), name, json)?)
    }

    /// Removes a component, even an unknown one that a load has kept. False if the entity is dead, or
    /// had none.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<bool, Error> {
        let known = codec_of(self.catalog(), name).map(|codec| codec.descriptor.id);
        let component = known.or_else(|error| {
            let held = self
                .entity(id)
                .and_then(|entity| entity.components().find(|value| value.name() == name));
            held.map(|value| value.__value_id()).ok_or(error)
        })?;
        self.change_entity(id, StructuralChange::Remove(component), |storage| {
            Some(storage.discard(id, component))
        })
    }

    /// Reads a config that declares components of numbers, and reserves room:
    /// `{"Components": {"Health": ["health"]}, "Layout": [{"components": ["Health"], "size": 64}],
    /// "entityCount": 64}`. Like subsystems, this is set-up: declare before you load.
    pub fn declare(&mut self, config: &str) -> Result<(), Error> {
        let catalog = declare::declare(self.catalog(), config, self.save_settings());
        self.world.catalog = catalog.map_err(Error::Load)?;
        self.world.reserve();
        Ok(())
    }

    /// Like [`declare`](Self::declare), from a file.
    pub fn load_declarations(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.with_file(path.as_ref(), Self::declare)
    }

    /// Names a prefab, or replaces the one of that name. The one that it extends must be there.
    pub fn define_prefab(&mut self, name: &str, prefab: Prefab) -> Result<(), Error> {
        let new = collect_btree([(name.to_owned(), prefab)]);
        serialize::define(&mut self.world.catalog, new).map_err(|(_, error)| error)
    }

    /// Defines all of `{"prefabs": {"name": {"extends": .., "layer": .., "components": {..}}}}`, in
    /// any order, or none.
    pub fn define_prefabs(&mut self, text: &str) -> Result<(), Error> {
        let settings = self.save_settings().clone();
        serialize::define_from_text(&mut self.world.catalog, text, &settings).map_err(Error::Load)
    }

    /// Like [`define_prefabs`](Self::define_prefabs), from a file.
    pub fn load_prefabs(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.with_file(path.as_ref(), Self::define_prefabs)
    }

    /// The prefabs' names, in order.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.catalog().prefabs.keys().map(String::as_str)
    }

    /// The saved components that a prefab would get, by name, as JSON. One that still lacks a field
    /// is given as far as it goes.
    pub fn prefab_json(&self, name: &str) -> Result<BTreeMap<String, String>, Error> {
        let references = serialize::live_references(self.structure());
        serialize::prefab_outline(self.catalog(), &name.into(), references)
    }

    /// Spawns a prefab: a name, or one that overrides a named one.
    pub fn spawn_prefab(&mut self, prefab: impl Into<Prefab>) -> Result<EntityId, Error> {
        Ok(self.spawn(build(self.structure(), self.catalog(), &prefab.into())?))
    }

    /// Spawns an entity with the declared components that own a flat template's fields, as in
    /// `{"x": 0, "health": 100}`. Their other fields are 0.
    pub fn spawn_template(&mut self, template: &str) -> Result<EntityId, Error> {
        Ok(self.spawn(Template::parse(self.catalog(), template)?.bucket()))
    }

    /// Sets a flat template's fields, adding the declared components that the entity lacks.
    pub fn add_template(&mut self, id: EntityId, template: &str) -> Result<(), Error> {
        let template = Template::parse(self.catalog(), template)?;
        self.change_entity(id, StructuralChange::AddAll(&lacking(self, id, &template)), |storage| {
            template.apply(storage, id)
        })
    }
}

fn lacking(engine: &Engine, id: EntityId, template: &Template) -> Vec<ComponentId> {
    let (structure, stores, _) = engine.scope();
    let lacks = |&held: &ComponentId| {
        structure.locate(id).is_some_and(|location| !stores.has(held, location))
    };
    template.components().filter(lacks).collect()
}

/// # By name
///
/// Names and values are checked at once; the change is queued.
impl Queue<'_> {
    /// Queues adding or replacing a whole component.
    pub fn add_json(&mut self, id: EntityId, name: &str, json: &str) -> Result<(), Error> {
        self.add_boxed(id, values::parse(self.structure, self.catalog, name, json)?);
        Ok(())
    }

    /// Queues removing a component. Only the `Engine` can remove one that is unknown to this build.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<(), Error> {
        self.discard(id, codec_of(self.catalog, name)?.descriptor.id);
        Ok(())
    }

    /// Queues spawning a prefab, and returns the id at once.
    pub fn spawn_prefab(&mut self, prefab: impl Into<Prefab>) -> Result<EntityId, Error> {
        Ok(self.spawn(build(self.structure, self.catalog, &prefab.into())?))
    }

    /// Queues spawning a flat template, and returns the id at once.
    pub fn spawn_template(&mut self, template: &str) -> Result<EntityId, Error> {
        Ok(self.spawn(Template::parse(self.catalog, template)?.bucket()))
    }

    /// Queues setting a flat template's fields, and adding the declared components that those need.
    pub fn add_template(&mut self, id: EntityId, template: &str) -> Result<(), Error> {
        let template = Template::parse(self.catalog, template)?;
        self.push_engine_command(&[id], move |engine| {
            let added = lacking(engine, id, &template);
            engine.with_hooks(id, StructuralChange::AddAll(&added), |engine| {
                template.apply(&mut engine.world.storage, id);
            });
        });
        Ok(())
    }
}

forward_to_queue! {
    add_json(id: EntityId, name: &str, json: &str) -> Result<(), Error>;
    remove_named(id: EntityId, name: &str) -> Result<(), Error>;
    spawn_prefab(prefab: impl Into<Prefab>) -> Result<EntityId, Error>;
    spawn_template(template: &str) -> Result<EntityId, Error>;
    add_template(id: EntityId, template: &str) -> Result<(), Error>;
}

fn build(structure: &Structure, catalog: &Catalog, prefab: &Prefab) -> Result<Entity, Error> {
    let built = serialize::build(catalog, prefab, serialize::live_references(structure), |_| true);
    let built = built.map_err(|error| match (&prefab.extends, &error) {
        (Some(name), Error::BadValue { .. }) => {
            Error::Prefab { name: name.clone(), reason: error.to_string() }
        }
        _ => error,
    })?;
    Ok(match prefab.extends.as_deref() {
        Some(name) if catalog.settings.keep_prefabs => built.with(Instance(name.into())),
        _ => built,
    })
}
