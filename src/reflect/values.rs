//! Reads and writes a component, a resource or one of their fields, by path.

use crate::commands::{Queue, Tick};
use crate::component::{Component, Location};
use crate::engine::Engine;
use crate::entity::{Allocator, EntityId, with_resolver};
use crate::error::{Error, nearest};
use crate::json::{ids_in, locate, members, merge_at, splice};
use crate::query::{Entities, Group, Mask};
use crate::serialize::{
    Codec, bad_value, check_syntax, codec_of, from_json, ignored_field_error, live_references,
    read_unchecked, remap_ids, split_path, to_json,
};
use crate::subsystem::Before;
use crate::world::{Catalog, IssuedIds, Resources, Stores, Structure};

/// What a name or an id in a value refers to.
#[derive(Clone, Copy)]
pub struct Context<'w> {
    structure: &'w Structure,
    catalog: &'w Catalog,
    /// `Entities` and `Group` have none, since the `Tick` beside them borrows it.
    allocator: Option<&'w Allocator>,
}

impl Context<'_> {
    /// Reads a whole component.
    pub fn parse(self, name: &str, json: &str) -> Result<Box<dyn Component>, Error> {
        let codec = codec_of(self.catalog, name)?;
        check_syntax(name, json)?;
        let value = with_resolver(live_references(self.structure), || from_json(&codec, json))?;
        self.refuse_unissued_ids(name, json, &*value).map(|()| value)
    }

    /// Fails if `json` has given `value` an id that a later spawn could bring to life.
    fn refuse_unissued_ids(
        self,
        path: &str,
        json: &str,
        value: &dyn Component,
    ) -> Result<(), Error> {
        let Self { structure, catalog, allocator: Some(allocator) } = self else { return Ok(()) };
        let mut dead: Vec<_> = ids_in(json)
            .filter(|&id| !id.is_dangling() && structure.locate(id).is_none())
            .collect();
        if !dead.is_empty() {
            let issued = IssuedIds::new(allocator, structure.ids(&structure.tables.order));
            dead.retain(|&id| !issued.contains(id));
        }
        for unissued in dead {
            if remap_ids(catalog, value, &mut |id| (id == unissued).then_some(id))?.is_some() {
                let reason = format!(
                    "no entity has had the id {unissued}: give an entity's id or name, or \"0v0\" for none"
                );
                return Err(bad_value(path, reason));
            }
        }
        Ok(())
    }
}

impl Engine {
    pub(super) fn context(&self) -> Context<'_> {
        let allocator = Some(&self.world.storage.allocator);
        Context { structure: self.structure(), catalog: self.catalog(), allocator }
    }
}

impl Queue<'_> {
    pub(super) fn context(&self) -> Context<'_> {
        Context {
            structure: self.structure,
            catalog: self.catalog,
            allocator: Some(self.allocator),
        }
    }
}

impl Entities<'_> {
    fn context(&self) -> Context<'_> {
        Context { structure: self.structure, catalog: self.catalog, allocator: None }
    }
}

impl Group<'_> {
    fn context(&self) -> Context<'_> {
        self.entities.context()
    }
}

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
        let old = to_json(&self.codec, old)?;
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
            let value = with_resolver(live_references(context.structure), || {
                let (value, reader) = read_unchecked(&self.codec, &whole, merged)?;
                match self.codec.ignored_field(&reader, &*value, &is_new) {
                    Some(field) => Err(ignored_field_error(&self.codec, field)),
                    None => Ok(value),
                }
            })?;
            context.refuse_unissued_ids(self.path, json, &*value).map(|()| value)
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
