//! Reads and writes a component, a resource or one of their fields, by path.

use crate::access::{Entities, Group};
use crate::component::{Component, Place};
use crate::engine::Engine;
use crate::entity::{EntityId, with_resolver};
use crate::error::Error;
use crate::json::{locate, members, merge_at, splice};
use crate::names::nearest;
use crate::serialize::{
    Codec, check_syntax, codec_of, from_json, live_references, split_path, to_json,
};
use crate::storage::{Layout, Stores};

pub fn parse(layout: &Layout, name: &str, json: &str) -> Result<Box<dyn Component>, Error> {
    let codec = codec_of(&layout.catalog, name)?;
    check_syntax(name, json)?;
    with_resolver(live_references(layout), || from_json(&codec, json, false))
}

/// A path, with its type looked up.
struct Target<'p> {
    path: &'p str,
    codec: Codec,
    steps: Vec<&'p str>,
}

impl<'p> Target<'p> {
    fn new(layout: &Layout, path: &'p str) -> Result<Self, Error> {
        let (name, steps) = split_path(path);
        Ok(Self { path, codec: codec_of(&layout.catalog, name)?, steps })
    }

    fn on_entity<'s>(
        &self,
        layout: &Layout,
        stores: &'s Stores,
        id: EntityId,
    ) -> Result<(Place, &'s dyn Component), Error> {
        let place = layout.place(id).ok_or(Error::DeadEntity { id })?;
        let value = stores.find(self.codec.descriptor.id).and_then(|store| store.value(place));
        let missing =
            || Error::MissingComponent { id, type_name: self.codec.descriptor.name().to_owned() };
        Ok((place, value.ok_or_else(missing)?))
    }

    fn as_resource<'e>(&self, engine: &'e Engine) -> Result<&'e dyn Component, Error> {
        let missing =
            || Error::MissingResource { type_name: self.codec.descriptor.name().to_owned() };
        engine.resources().by_id(self.codec.descriptor.id).ok_or_else(missing)
    }

    fn read(&self, value: &dyn Component) -> Result<String, Error> {
        let json = to_json(&self.codec, value)?;
        locate(&json, &self.steps).map(str::to_owned).map_err(|missing| self.unknown_field(missing))
    }

    /// `old` with `json` at the path.
    fn written(
        &self,
        layout: &Layout,
        old: &dyn Component,
        json: &str,
    ) -> Result<Box<dyn Component>, Error> {
        check_syntax(self.path, json)?;
        let old = to_json(&self.codec, old)?;
        let read = |json: String, merged| {
            with_resolver(live_references(layout), || from_json(&self.codec, &json, merged))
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

macro_rules! named_verbs {
    ($($Scope:ty),*) => {$(
        /// # Values by name
        impl $Scope {
            /// Whether the entity is alive and has the component with this save name.
            pub fn has_named(&self, id: EntityId, name: &str) -> Result<bool, Error> {
                let (layout, stores, _) = self.scope();
                let component = codec_of(&layout.catalog, name)?.descriptor.id;
                Ok(layout.place(id).is_some_and(|place| stores.has(component, place)))
            }

            /// A component, or a field such as `body.pos.x` or `bag.items.0`, as a save writes it.
            pub fn get_json(&self, id: EntityId, path: &str) -> Result<String, Error> {
                let (layout, stores, _) = self.scope();
                let target = Target::new(layout, path)?;
                target.read(target.on_entity(layout, stores, id)?.1)
            }

            /// Replaces a component that the entity has, or one of its fields. The component is
            /// made anew from its JSON, which resets `#[serde(skip)]` fields. An error changes
            /// nothing.
            pub fn set_json(&mut self, id: EntityId, path: &str, json: &str) -> Result<(), Error> {
                let (layout, stores, _) = self.scope_mut();
                let target = Target::new(layout, path)?;
                let (place, old) = target.on_entity(layout, stores, id)?;
                let new = target.written(layout, old, json)?;
                stores.get_mut(target.codec.descriptor.id).put_boxed(place, new);
                Ok(())
            }
        }
    )*};
}
named_verbs!(Engine, Entities<'_>, Group<'_>);

/// # Resources by name
impl Engine {
    /// Like [`get_json`](Self::get_json), for a resource.
    pub fn resource_json(&self, path: &str) -> Result<String, Error> {
        let target = Target::new(self.layout(), path)?;
        target.read(target.as_resource(self)?)
    }

    /// Like [`set_json`](Self::set_json), for a resource. A whole one is inserted if it is missing.
    pub fn set_resource_json(&mut self, path: &str, json: &str) -> Result<(), Error> {
        let target = Target::new(self.layout(), path)?;
        let new = match target.steps[..] {
            [] => parse(self.layout(), path, json)?,
            _ => target.written(self.layout(), target.as_resource(self)?, json)?,
        };
        self.insert_boxed_resource(new);
        Ok(())
    }
}
