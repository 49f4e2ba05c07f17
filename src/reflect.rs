//! Access to components by name, as JSON: the one layer for scripts, consoles and editors.
//!
//! A path such as `body.pos.x` names a type by its save name, and then a place in that type's JSON.
//! A read serializes the value. A write edits that JSON and deserializes a new value, so it passes the
//! same checks as a load. Components can also be declared in data, with numeric fields and no Rust
//! type; a `Field` handle reaches their columns directly. Each type has a `Schema` of its JSON.
//! Prefabs are defined and spawned here too, since their values are JSON that names entities.
//!
//! Invariant: a call that rejects a name or a value has changed nothing.

mod context;
mod declare;
mod fields;
mod prefabs;
mod schema;
mod templates;
mod values;

use std::fmt;
use std::path::Path;

use context::Context;
pub use fields::Field;
use schema::Source;
pub use schema::{Schema, SchemaField, SchemaKind, SchemaVariant};
use templates::Template;

use crate::commands::{Queue, StructuralChange, forward_to_queue};
use crate::component::{ComponentId, Saving};
use crate::engine::Engine;
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::{self, codec_of, to_json};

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
    spawn_template(template: &str) -> Result<EntityId, Error>;
    add_template(id: EntityId, template: &str) -> Result<(), Error>;
}
