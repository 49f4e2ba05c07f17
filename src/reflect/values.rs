//! Reads and writes a component, a resource or one of their fields, by path.

use hashbrown::HashSet;

use super::context::Context;
use crate::commands::Tick;
use crate::component::{Component, Location};
use crate::engine::Engine;
use crate::entity::{EntityId, with_resolver};
use crate::error::{Error, nearest};
use crate::json::{ids_in, locate, members, merge_at, splice};
use crate::query::{Entities, Group, Mask};
use crate::serialize::{
    Codec, check_syntax, codec_of, ignored_field_error, read_unchecked, split_path,
    to_checked_json, to_json,
};
use crate::subsystem::Before;
use crate::world::{Catalog, Resources, Stores, Structure};

/// A path, with its type looked up.
struct Target<'p> {
    path: &'p str,
    codec: Codec,
    steps: Vec<&'p str>,
}

impl<'p> Target<'p> {
    fn new(catalog: &Catalog, path: &'p str) -> Result<Self, Error> {
        let (name, steps) = split_path(path);
        Ok(Self { path, codec: codec_of(catalog, name)?, steps })
    }

    fn on_entity<'s>(
        &self,
        structure: &Structure,
        stores: &'s Stores,
        id: EntityId,
    ) -> Result<(Location, &'s dyn Component), Error> {
        let location = structure.locate(id).ok_or(Error::DeadEntity { id })?;
        let value = stores.find(self.codec.descriptor.id).and_then(|store| store.value(location));
        let missing =
            || Error::MissingComponent { id, type_name: self.codec.descriptor.name().to_owned() };
        Ok((location, value.ok_or_else(missing)?))
    }

    fn as_resource<'r>(&self, resources: &'r Resources) -> Result<&'r dyn Component, Error> {
        let missing =
            || Error::MissingResource { type_name: self.codec.descriptor.name().to_owned() };
        resources.by_id(self.codec.descriptor.id).ok_or_else(missing)
    }

    fn read(&self, value: &dyn Component) -> Result<String, Error> {
        let json = to_json(&self.codec, value)?;
        locate(&json, &self.steps).map(str::to_owned).map_err(|missing| self.unknown_field(missing))
    }

    /// Returns a copy of `old` that has `json` at the path.
    fn with_json(
        &self,
        context: Context,
        old: &dyn Component,
        json: &str,
    ) -> Result<Box<dyn Component>, Error> {
        check_syntax(self.path, json)?;
        // The rest of the value goes through JSON, so it must survive that.
        let checks = context.catalog.settings.read_back && !self.steps.is_empty();
        let old = match checks.then(|| to_checked_json(&self.codec, old)) {
            Some(Err(Error::BadValue { path, .. })) if path.starts_with(self.path) => {
                to_json(&self.codec, old)?
            }
            Some(checked) => checked?,
            None => to_json(&self.codec, old)?,
        };
        let given_ids: HashSet<_> = ids_in(json).collect();
        // An old field that a new tag has made obsolete is no error.
        let is_new = |path: &[String]| {
            path.len() > self.steps.len()
                && self
                    .steps
                    .iter()
                    .zip(path)
                    .all(|(step, key)| step == key || matches!(*step, "x" | "y" | "z"))
        };
        let read = |whole: String, merged| {
            context.resolving(
                self.path,
                |id| given_ids.contains(&id),
                |references| {
                    with_resolver(references, || {
                        let (value, reader) = read_unchecked(&self.codec, &whole, merged)?;
                        match self.codec.ignored_field(&reader, &*value, &is_new) {
                            Some(field) => Err(ignored_field_error(&self.codec, field)),
                            None => Ok(value),
                        }
                    })
                },
            )
        };
        match locate(&old, &self.steps) {
            Ok(part) => read(splice(&old, part, json), false),
            Err(missing @ (outer, _)) if !outer.starts_with(['{', '"']) => {
                Err(self.unknown_field(missing))
            }
            // The path may name a map's new key, another variant, or a field omitted while empty.
            Err(missing) => {
                let new = read(merge_at(&old, &self.steps, json, 1), true)?;
                self.read(&*new).map(|_| new).map_err(|_| self.unknown_field(missing))
            }
        }
    }

    fn unknown_field(&self, (outer, steps): (&str, usize)) -> Error {
        let keys = members(outer);
        let nearest = nearest(self.steps[steps], keys.iter().map(|(key, _)| &**key));
        let within = |last: &str| {
            [&[self.codec.descriptor.name()], &self.steps[..steps], &[last]].concat().join(".")
        };
        Error::UnknownName {
            kind: "field",
            name: within(self.steps[steps]),
            nearest: nearest.as_deref().map(within),
        }
    }
}

macro_rules! read_by_name {
    ($($Scope:ty),*) => {$(
        /// # Values by name
        impl $Scope {
            /// Returns a reusable mask that matches the entities with all components in `with` and
            /// none in `without`, given by save name.
            ///
            /// # Errors
            ///
            /// Fails if a name is unknown.
            pub fn mask(&self, with: &[&str], without: &[&str]) -> Result<Mask, Error> {
                let mut mask = Mask::default();
                for (names, wanted) in [(with, true), (without, false)] {
                    for name in names {
                        mask.require(&codec_of(self.catalog(), name)?.descriptor, wanted);
                    }
                }
                Ok(mask)
            }

            /// Returns true if the entity is alive and has the component with this save name.
            ///
            /// # Errors
            ///
            /// Fails if the name is unknown.
            pub fn has_named(&self, id: EntityId, name: &str) -> Result<bool, Error> {
                let (structure, stores, _) = self.scope();
                let component = codec_of(self.catalog(), name)?.descriptor.id;
                Ok(structure.locate(id).is_some_and(|location| stores.has(component, location)))
            }

            /// Returns a component or one of its fields as JSON, as a save would write it. `path`
            /// is a save name, optionally followed by fields, such as `body.pos.x` or
            /// `bag.items.0`.
            ///
            /// ```
            /// # use venus_ecs::prelude::*;
            /// # let mut engine = Engine::new();
            /// # engine.declare(r#"{"Components": {"Point": ["x", "y"]}}"#)?;
            /// let id = engine.spawn(());
            /// engine.add_json(id, "Point", r#"{"x": 1.5, "y": 2.5}"#)?;
            /// assert_eq!(engine.get_json(id, "Point.y")?, "2.5");
            /// # anyhow::Ok(())
            /// ```
            ///
            /// # Errors
            ///
            /// Fails if the path is unknown, if the entity is dead or lacks the component, or if
            /// the value can't be serialized.
            #[doc(alias = "reflect")]
            pub fn get_json(&self, id: EntityId, path: &str) -> Result<String, Error> {
                let (structure, stores, _) = self.scope();
                let target = Target::new(self.catalog(), path)?;
                target.read(target.on_entity(structure, stores, id)?.1)
            }
        }
    )*};
}

read_by_name!(Engine, Entities<'_>, Group<'_>, Before<'_>);

macro_rules! write_by_name {
    ($($Scope:ty),*) => {$(
        impl $Scope {
            /// Replaces a component that the entity has, or one of its fields, with a JSON value.
            /// The component is rebuilt from its JSON, which resets its `#[serde(skip)]` fields.
            ///
            /// ```
            /// # use venus_ecs::prelude::*;
            /// # let mut engine = Engine::new();
            /// # engine.declare(r#"{"Components": {"Point": ["x", "y"]}}"#)?;
            /// # let id = engine.spawn_template(r#"{"x": 0}"#)?;
            /// engine.set_json(id, "Point.x", "4.5")?;
            /// assert_eq!(engine.get_json(id, "Point.x")?, "4.5");
            /// # anyhow::Ok(())
            /// ```
            ///
            /// # Errors
            ///
            /// Fails if the path is unknown, if the entity is dead or lacks the component, or if
            /// the JSON doesn't fit. Nothing is then changed.
            pub fn set_json(&mut self, id: EntityId, path: &str, json: &str) -> Result<(), Error> {
                let target = Target::new(self.catalog(), path)?;
                let (structure, stores, _) = self.scope();
                let (location, old) = target.on_entity(structure, stores, id)?;
                let new = target.with_json(self.context(), old, json)?;
                self.scope_mut().1.get_mut(target.codec.descriptor.id).put_boxed(location, new);
                Ok(())
            }
        }
    )*};
}
write_by_name!(Engine, Entities<'_>, Group<'_>);

fn resource_json(catalog: &Catalog, resources: &Resources, path: &str) -> Result<String, Error> {
    let target = Target::new(catalog, path)?;
    target.read(target.as_resource(resources)?)
}

fn resource_with(
    context: Context,
    resources: &Resources,
    path: &str,
    json: &str,
) -> Result<Box<dyn Component>, Error> {
    let target = Target::new(context.catalog, path)?;
    match target.steps[..] {
        [] => context.parse(path, json),
        _ => target.with_json(context, target.as_resource(resources)?, json),
    }
}

impl Engine {
    /// Like [`get_json`](Self::get_json), for a resource.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "weather")]
    /// struct Weather { wind: i32 }
    ///
    /// engine.insert_resource(Weather { wind: 3 });
    /// assert_eq!(engine.resource_json("weather.wind")?, "3");
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the path is unknown, if the resource is missing, or if it can't be serialized.
    pub fn resource_json(&self, path: &str) -> Result<String, Error> {
        resource_json(self.catalog(), &self.world.resources, path)
    }

    /// Like [`set_json`](Self::set_json), for a resource. If `path` names a whole resource that is
    /// missing, it is inserted.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "difficulty")]
    /// struct Difficulty(u32);
    ///
    /// engine.set_resource_json("difficulty", "2")?;
    /// assert_eq!(engine.resource::<Difficulty>()?.0, 2);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the path is unknown, if it names a field of a missing resource, or if the JSON
    /// doesn't fit. Nothing is then changed.
    pub fn set_resource_json(&mut self, path: &str, json: &str) -> Result<(), Error> {
        let new = resource_with(self.context(), &self.world.resources, path, json)?;
        self.world.resources.insert_boxed(new);
        Ok(())
    }
}

impl Tick<'_> {
    /// Returns a resource or one of its fields as JSON.
    ///
    /// # Errors
    ///
    /// Fails wherever [`Engine::resource_json`] does.
    pub fn resource_json(&self, path: &str) -> Result<String, Error> {
        resource_json(self.catalog, self.resources, path)
    }

    /// Sets a resource or one of its fields from JSON. The change is immediate, not queued.
    ///
    /// # Errors
    ///
    /// Fails wherever [`Engine::set_resource_json`] does.
    pub fn set_resource_json(&mut self, path: &str, json: &str) -> Result<(), Error> {
        self.resources.insert_boxed(resource_with(self.context(), self.resources, path, json)?);
        Ok(())
    }
}
