//! Defining, reading and spawning prefabs.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Context;
use crate::commands::{Queue, forward_to_queue};
use crate::component::Component;
use crate::engine::Engine;
use crate::entity::{Entity, EntityId};
use crate::error::{Error, short_name_of};
use crate::serialize::{self, Instance};
use crate::sort::collect_btree;
use crate::world::Prefab;

/// # Prefabs
impl Engine {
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

    /// Returns the `T` that an instance of the prefab would have, such as a tower's price.
    ///
    /// # Errors
    ///
    /// Fails if the prefab is unknown or has no `T`, or if its JSON doesn't make a valid one.
    pub fn prefab_component<T: Component>(&self, name: &str) -> Result<T, Error> {
        build_component(self.context(), name)
    }

    /// Returns what is wrong with the prefabs' values, such as a field that was renamed. Otherwise that
    /// shows only when an instance is spawned.
    ///
    /// A missing field is no mistake, since an instance may supply it. A prefab that another extends is
    /// checked only through that one.
    pub fn prefab_errors(&self) -> Vec<Error> {
        serialize::prefab_errors(self.catalog())
    }
}

/// # Prefabs
impl Queue<'_> {
    /// Queues spawning an instance of a prefab, and returns its id immediately.
    ///
    /// # Errors
    ///
    /// Fails if the prefab is unknown, or if its JSON doesn't make a valid component.
    pub fn spawn_prefab(&mut self, prefab: impl Into<Prefab>) -> Result<EntityId, Error> {
        Ok(self.spawn(build_prefab(self.context(), &prefab.into())?))
    }

    /// The same as [`Engine::prefab_component`].
    ///
    /// # Errors
    ///
    /// Fails if the prefab is unknown or has no valid `T`.
    pub fn prefab_component<T: Component>(&self, name: &str) -> Result<T, Error> {
        build_component(self.context(), name)
    }
}

forward_to_queue! {
    spawn_prefab(prefab: impl Into<Prefab>) -> Result<EntityId, Error>;
}

fn build_component<T: Component>(context: Context, name: &str) -> Result<T, Error> {
    let wanted = T::__describe().name();
    let mut built = build_parts(context, &name.into(), &|other| other == wanted)?.components;
    let value = built.pop().and_then(|value| value.downcast().ok()).ok_or_else(|| {
        let reason = format!("it has no `{}`", short_name_of::<T>());
        Error::Prefab { name: name.to_owned(), reason }
    })?;
    Ok(*value)
}

fn build_prefab(context: Context, prefab: &Prefab) -> Result<Entity, Error> {
    let built = build_parts(context, prefab, &|_| true)?;
    Ok(match prefab.extends.as_deref() {
        Some(name) if context.catalog.settings.keep_prefabs => built.with(Instance(name.into())),
        _ => built,
    })
}

fn build_parts(
    context: Context,
    prefab: &Prefab,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<Entity, Error> {
    let build = |references| serialize::build(context.catalog, prefab, references, wanted);
    context.resolving("components", |_| true, build).map_err(|error| match &prefab.extends {
        Some(name) => serialize::blame_prefab(name, error),
        None => error,
    })
}
