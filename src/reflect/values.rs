//! Reads and writes a component, a resource or one of their fields, by path.

use crate::commands::Tick;
use crate::component::{Component, Location};
use crate::engine::Engine;
use crate::entity::{EntityId, with_resolver};
use crate::error::{Error, nearest};
use crate::json::{locate, members, merge_at, splice};
use crate::query::{Entities, Group, Mask};
use crate::serialize::{
    Codec, check_syntax, codec_of, from_json, live_references, split_path, to_json,
};
use crate::subsystem::Before;
use crate::world::{Catalog, Resources, Stores, Structure};

pub fn parse(
    structure: &Structure,
    catalog: &Catalog,
    name: &str,
    json: &str,
) -> Result<Box<dyn Component>, Error> {
    let codec = codec_of(catalog, name)?;
    check_syntax(name, json)?;
    with_resolver(live_references(structure), || from_json(&codec, json, false))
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

    /// `old` with `json` at the path.
    fn written(
        &self,
        structure: &Structure,
        old: &dyn Component,
        json: &str,
    ) -> Result<Box<dyn Component>, Error> {
        check_syntax(self.path, json)?;
        let old = to_json(&self.codec, old)?;
        let read = |json: String, merged| {
            with_resolver(live_references(structure), || from_json(&self.codec, &json, merged))
        };
        match locate(&old, &self.steps) {
            Ok(part) => read(splice(&old, part, json), false),
            Err(missing @ (outer, _)) if !outer.starts_with(['{', '"']) => {
                Err(self.unknown_field(missing))
            }
            // It may be a map's new key, another variant, or a field that is left out while empty.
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
            /// A reusable mask: the entities that have all of `with`, and none of `without`.
            pub fn mask(&self, with: &[&str], without: &[&str]) -> Result<Mask, Error> {
                let mut mask = Mask::default();
                for (names, wanted) in [(with, true), (without, false)] {
                    for name in names {
                        mask.require(&codec_of(self.catalog(), name)?.descriptor, wanted);
                    }
                }
                Ok(mask)
            }

            /// Whether the entity is alive and has the component with this save name.
            pub fn has_named(&self, id: EntityId, name: &str) -> Result<bool, Error> {
                let (structure, stores, _) = self.scope();
                let component = codec_of(self.catalog(), name)?.descriptor.id;
                Ok(structure.locate(id).is_some_and(|location| stores.has(component, location)))
            }

            /// A component, or a field such as `body.pos.x` or `bag.items.0`, as a save writes it.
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
            /// Replaces a component that the entity has, or one of its fields. The component is
            /// made anew from its JSON, which resets `#[serde(skip)]` fields. An error changes
            /// nothing.
            pub fn set_json(&mut self, id: EntityId, path: &str, json: &str) -> Result<(), Error> {
                let target = Target::new(self.catalog(), path)?;
                let (structure, stores, _) = self.scope_mut();
                let (location, old) = target.on_entity(structure, stores, id)?;
                let new = target.written(structure, old, json)?;
                stores.get_mut(target.codec.descriptor.id).put_boxed(location, new);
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
    structure: &Structure,
    catalog: &Catalog,
    resources: &Resources,
    path: &str,
    json: &str,
) -> Result<Box<dyn Component>, Error> {
    let target = Target::new(catalog, path)?;
    match target.steps[..] {
        [] => parse(structure, catalog, path, json),
        _ => target.written(structure, target.as_resource(resources)?, json),
    }
}

impl Engine {
    /// Like [`get_json`](Self::get_json), for a resource.
    pub fn resource_json(&self, path: &str) -> Result<String, Error> {
        resource_json(self.catalog(), &self.world.resources, path)
    }

    /// Like [`set_json`](Self::set_json), for a resource. A whole one is inserted if it is missing.
    pub fn set_resource_json(&mut self, path: &str, json: &str) -> Result<(), Error> {
        let new =
            resource_with(self.structure(), self.catalog(), &self.world.resources, path, json)?;
        self.world.resources.insert_boxed(new);
        Ok(())
    }
}

impl Tick<'_> {
    /// As [`Engine::resource_json`].
    pub fn resource_json(&self, path: &str) -> Result<String, Error> {
        resource_json(self.catalog, self.resources, path)
    }

    /// As [`Engine::set_resource_json`], at once.
    pub fn set_resource_json(&mut self, path: &str, json: &str) -> Result<(), Error> {
        self.resources.insert_boxed(resource_with(
            self.structure,
            self.catalog,
            self.resources,
            path,
            json,
        )?);
        Ok(())
    }
}
