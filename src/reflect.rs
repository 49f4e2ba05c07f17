//! Access to components by name, as JSON: the one layer for scripts, consoles and editors.
//!
//! A path such as `body.pos.x` names a type by its save name, and then a place in that type's JSON.
//! A read serializes the value. A write edits that JSON and deserializes a new value, so it passes the
//! same checks as a load. Components can also be declared in data, with numeric fields and no Rust
//! type; a `Field` handle reaches their columns directly. Each type has a `Schema` of its JSON.
//!
//! Invariant: a call that rejects a name or a value has changed nothing.

mod context;
mod declare;
mod fields;
mod schema;
mod templates;
mod values;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use context::Context;
pub use fields::Field;
use schema::Source;
pub use schema::{Schema, SchemaField, SchemaKind, SchemaVariant};
use templates::Template;

use crate::commands::{Queue, StructuralChange, forward_to_queue};
use crate::component::{ComponentId, Saving};
use crate::engine::Engine;
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::serialize::{self, Instance, codec_of, collect_btree, to_json};
use crate::world::Prefab;

/// A component or resource type that can be accessed by name.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct TypeInfo {
    /// The type's save name.
    pub name: String,
    /// The type's current version.
    pub version: u32,
    /// The type's default value as JSON, if it has one.
    pub default: Option<String>,
    /// Whether the type comes from [`Engine::declare`], and not from Rust code.
    pub is_declared: bool,
    source: Source,
}

impl TypeInfo {
    /// Returns the schema of the type's JSON. Each call works it out anew, by running the type's
    /// `Deserialize` on partial and sample values, so keep the result if you need it often.
    ///
    /// ```
    /// # use serde::{Deserialize, Serialize};
    /// # use venus_ecs::prelude::*;
    /// use venus_ecs::SchemaKind;
    ///
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "follows")]
    /// struct Follows(EntityId);
    ///
    /// let types = Engine::new().types();
    /// let follows = types.iter().find(|info| info.name == "follows").unwrap();
    /// assert_eq!(follows.schema().kind, SchemaKind::Entity);
    /// ```
    pub fn schema(&self) -> Schema {
        self.source.schema(&[])
    }
}

impl fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeInfo")
            .field("name", &self.name)
            .field("version", &self.version)
            .field("default", &self.default)
            .finish()
    }
}

/// # By name
impl Engine {
    /// Returns every registered or declared component and resource type, sorted by name.
    #[doc(alias = "type_registry")]
    pub fn types(&self) -> Vec<TypeInfo> {
        let infos = serialize::all_codecs(self.catalog()).into_iter().map(|codec| TypeInfo {
            name: codec.descriptor.name().to_owned(),
            version: codec.descriptor.versions.version(),
            default: codec.default().and_then(|value| to_json(&codec, &*value).ok()),
            is_declared: matches!(codec.descriptor.saving, Saving::Declared(..)),
            source: Source::new(&codec),
        });
        infos.collect()
    }

    /// Adds or replaces a whole component, given its save name and its value as JSON.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "shield")]
    /// struct Shield { strength: u32 }
    ///
    /// let player = engine.spawn(Player);
    /// engine.add_json(player, "shield", r#"{"strength": 5}"#)?;
    /// assert_eq!(engine.get::<Shield>(player).unwrap().strength, 5);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown, if the JSON doesn't fit the type, or if the entity is dead. It
    /// also returns the errors of hooks, which don't undo the change.
    pub fn add_json(&mut self, id: EntityId, name: &str, json: &str) -> Result<(), Error> {
        self.add_boxed(id, self.context().parse(name, json)?)
    }

    /// Removes the component with this save name, even an unknown one that a load has kept. Returns
    /// false if the entity is dead or doesn't have it.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "frozen")]
    /// struct Frozen;
    ///
    /// let id = engine.spawn(Frozen);
    /// assert!(engine.remove_named(id, "frozen")?);
    /// assert!(!engine.has::<Frozen>(id));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown and the entity has no such component. It also returns the
    /// errors of hooks, which don't undo the change.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<bool, Error> {
        let known = codec_of(self.catalog(), name).map(|codec| codec.descriptor.id);
        let component = known.or_else(|error| {
            let unknown = self
                .entity(id)
                .and_then(|entity| entity.components().find(|value| value.name() == name));
            unknown.map(|value| value.__value_id()).ok_or(error)
        })?;
        self.change_entity(id, StructuralChange::Remove(component), |storage| {
            Some(storage.discard(id, component))
        })
    }

    /// Removes the resource with this save name, and returns whether there was one.
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown.
    pub fn remove_resource_named(&mut self, name: &str) -> Result<bool, Error> {
        let id = codec_of(self.catalog(), name)?.descriptor.id;
        Ok(self.world.resources.remove_boxed(id).is_some())
    }

    /// Declares components with numeric fields from a JSON configuration, and reserves capacity for
    /// them.
    ///
    /// Like subsystems, declarations are configuration and aren't saved, so declare before you
    /// load.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.declare(
    ///     r#"{
    ///         "Components": {"Health": ["current", "maximum"]},
    ///         "Layout": [{"components": ["Health"], "size": 64}],
    ///         "entityCount": 64
    ///     }"#,
    /// )?;
    /// let id = engine.spawn_template(r#"{"current": 7}"#)?;
    /// assert_eq!(engine.number(id, engine.field("Health.current")?), Some(7.0));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Load`] if the configuration is malformed, if a name is invalid, unknown or
    /// taken, or if it reserves too much. Nothing is then declared.
    #[doc(alias = "dynamic_component")]
    pub fn declare(&mut self, config: &str) -> Result<(), Error> {
        let catalog = declare::declare(self.catalog(), config, self.save_settings());
        self.world.catalog = catalog.map_err(Error::Load)?;
        self.world.reserve();
        Ok(())
    }

    /// Like [`declare`](Self::declare), but reads a file.
    ///
    /// # Errors
    ///
    /// Fails wherever `declare` does, and if the file can't be read.
    pub fn load_declarations(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.with_file(path.as_ref(), Self::declare)
    }

    /// Defines a named prefab, replacing any prefab of that name.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # let mut engine = Engine::new();
    /// engine.define_prefab("goblin", Prefab::new().with(Health(5)))?;
    /// let goblin = engine.spawn_prefab("goblin")?;
    /// assert_eq!(engine.get::<Health>(goblin), Some(&Health(5)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the prefab extends itself or one that isn't defined, or if one of its JSON values
    /// is malformed or names an unknown component.
    pub fn define_prefab(&mut self, name: &str, prefab: Prefab) -> Result<(), Error> {
        let new = collect_btree([(name.to_owned(), prefab)]);
        serialize::define(&mut self.world.catalog, new).map_err(|(_, error)| error)
    }

    /// Defines the prefabs in a JSON document. Each may have `extends`, `layer` and `components`,
    /// and they may be listed in any order.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "monster")]
    /// struct Monster { speed: u32, damage: u32 }
    ///
    /// engine.define_prefabs(
    ///     r#"{"prefabs": {
    ///         "orc": {"components": {"monster": {"speed": 2, "damage": 3}}},
    ///         "chief": {"extends": "orc", "layer": 1, "components": {"monster": {"damage": 9}}}
    ///     }}"#,
    /// )?;
    /// let chief = engine.spawn_prefab("chief")?;
    /// let monster = engine.get::<Monster>(chief).unwrap();
    /// assert_eq!((monster.speed, monster.damage), (2, 9));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Load`] if the document or any prefab is invalid. No prefab is then defined.
    pub fn define_prefabs(&mut self, text: &str) -> Result<(), Error> {
        serialize::define_from_text(&mut self.world.catalog, text).map_err(Error::Load)
    }

    /// Like [`define_prefabs`](Self::define_prefabs), but reads a file.
    ///
    /// # Errors
    ///
    /// Fails wherever `define_prefabs` does, and if the file can't be read.
    pub fn load_prefabs(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.with_file(path.as_ref(), Self::define_prefabs)
    }

    /// Removes a prefab's definition, and returns whether there was one. A prefab that extends it can no
    /// longer be spawned.
    pub fn remove_prefab(&mut self, name: &str) -> bool {
        Arc::make_mut(&mut self.world.catalog.prefabs).remove(name).is_some()
    }

    /// Returns the prefabs' names, sorted.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.catalog().prefabs.keys().map(String::as_str)
    }

    /// Returns the saved components that an instance of the prefab would have, as a map from save
    /// name to JSON. A component that still lacks a field is returned with the fields that it has.
    ///
    /// # Errors
    ///
    /// Fails if no prefab has this name, or if its values can't be resolved.
    pub fn prefab_json(&self, name: &str) -> Result<BTreeMap<String, String>, Error> {
        let references = serialize::live_references(self.structure());
        serialize::prefab_json(self.catalog(), &name.into(), references)
    }

    /// Spawns an instance of a prefab, and returns its id. Pass a prefab's name, or a [`Prefab`]
    /// that overrides parts of a named one.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// engine.define_prefab("goblin", Prefab::new().with((Health(5), Sword)))?;
    /// let boss = engine.spawn_prefab(Prefab::from("goblin").with(Health(50)))?;
    /// assert_eq!(engine.get::<Health>(boss), Some(&Health(50)));
    /// assert!(engine.has::<Sword>(boss));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the prefab is unknown, or if its JSON doesn't make a valid component.
    #[doc(alias = "instantiate")]
    pub fn spawn_prefab(&mut self, prefab: impl Into<Prefab>) -> Result<EntityId, Error> {
        Ok(self.spawn(build_prefab(self.context(), &prefab.into())?))
    }

    /// Spawns an entity from a flat template of field values, such as `{"x": 0, "health": 100}`.
    /// The entity gets the [declared](Self::declare) components that have those fields. Their other
    /// fields are 0.
    ///
    /// # Errors
    ///
    /// Fails if the template is not an object of numbers, or if a field is unknown, ambiguous or
    /// repeated.
    pub fn spawn_template(&mut self, template: &str) -> Result<EntityId, Error> {
        Ok(self.spawn(Template::parse(self.catalog(), template)?.to_entity()))
    }

    /// Sets the fields in a flat template, and adds any of their declared components that the
    /// entity lacks.
    ///
    /// # Errors
    ///
    /// Fails if the entity is dead, and wherever [`spawn_template`](Self::spawn_template) does. It
    /// also returns the errors of hooks, which don't undo the change.
    pub fn add_template(&mut self, id: EntityId, template: &str) -> Result<(), Error> {
        let template = Template::parse(self.catalog(), template)?;
        self.change_entity(
            id,
            StructuralChange::AddAll(&missing_components(self, id, &template)),
            |storage| template.apply(storage, id),
        )
    }
}

/// Returns the template's components that the entity doesn't have.
fn missing_components(engine: &Engine, id: EntityId, template: &Template) -> Vec<ComponentId> {
    let storage = &engine.world.storage;
    let missing = |(component, requires)| storage.missing_with_required(id, component, requires);
    template.components().flat_map(missing).collect()
}

/// # By name
///
/// These methods check names and values immediately, and queue the change.
impl Queue<'_> {
    /// Queues adding or replacing a whole component, given its save name and its value as JSON.
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown, or if the JSON doesn't fit the type.
    pub fn add_json(&mut self, id: EntityId, name: &str, json: &str) -> Result<(), Error> {
        self.add_boxed(id, self.context().parse(name, json)?);
        Ok(())
    }

    /// Queues removing the component with this save name.
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown to this build. Only [`Engine::remove_named`] can remove such a
    /// component.
    pub fn remove_named(&mut self, id: EntityId, name: &str) -> Result<(), Error> {
        self.discard(id, codec_of(self.catalog, name)?.descriptor.id);
        Ok(())
    }

    /// Queues spawning an instance of a prefab, and returns its id immediately.
    ///
    /// # Errors
    ///
    /// Fails if the prefab is unknown, or if its JSON doesn't make a valid component.
    pub fn spawn_prefab(&mut self, prefab: impl Into<Prefab>) -> Result<EntityId, Error> {
        Ok(self.spawn(build_prefab(self.context(), &prefab.into())?))
    }

    /// Queues spawning an entity from a flat template, and returns its id immediately.
    ///
    /// # Errors
    ///
    /// Fails wherever [`Engine::spawn_template`] does.
    pub fn spawn_template(&mut self, template: &str) -> Result<EntityId, Error> {
        Ok(self.spawn(Template::parse(self.catalog, template)?.to_entity()))
    }

    /// Queues setting the fields in a flat template, and adding any of their declared components
    /// that the entity lacks.
    ///
    /// # Errors
    ///
    /// Fails wherever [`Engine::spawn_template`] does.
    pub fn add_template(&mut self, id: EntityId, template: &str) -> Result<(), Error> {
        let template = Template::parse(self.catalog, template)?;
        self.push_engine_command(&[id], move |engine| {
            let added = missing_components(engine, id, &template);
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

fn build_prefab(context: Context, prefab: &Prefab) -> Result<Entity, Error> {
    let catalog = context.catalog;
    let built = context.resolving(
        "components",
        |_| true,
        |references| serialize::build(catalog, prefab, references, |_| true),
    );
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
