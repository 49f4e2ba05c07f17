//! A prefab that is resolved once, for a level that has many instances of it.
//!
//! An instance gets clones of the components that it doesn't override. That is only right while every
//! name refers to the same entity, so a template serves one reading of one file.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::merge::Merger;
use super::{ancestry, hides_earlier_parts, parts_by_component};
use crate::component::Component;
use crate::entity::Resolve;
use crate::error::Error;
use crate::serialize::placeholders::Placeholders;
use crate::serialize::{Codec, check_syntax, codec_of};
use crate::sort::collect_btree;
use crate::world::{Catalog, PrefabPart};

pub struct Template<'c> {
    catalog: &'c Catalog,
    placeholders: Rc<Placeholders>,
    components: BTreeMap<&'static str, Slot<'c>>,
}

/// A component that the prefab has, or that an instance has added.
#[derive(Default)]
struct Slot<'c> {
    parts: Vec<&'c PrefabPart>,
    merger: Option<Merger>,
    /// The value without an override.
    inherited: Option<Box<dyn Component>>,
}

impl<'c> Template<'c> {
    /// The prefab must exist.
    pub fn new(
        catalog: &'c Catalog,
        name: &str,
        references: Rc<dyn Resolve>,
    ) -> Result<Self, Error> {
        let parts =
            parts_by_component(catalog, &ancestry(&catalog.prefabs, &catalog.prefabs[name])?)?;
        let components =
            parts.into_iter().map(|(name, parts)| (name, Slot { parts, ..Slot::default() }));
        Ok(Self {
            catalog,
            placeholders: Placeholders::new(references),
            components: collect_btree(components),
        })
    }

    /// Gives the same components as `prefab::build`. Each override is of a whole component.
    pub fn build(
        &mut self,
        overrides: &[PrefabPart],
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Box<dyn Component>>, Error> {
        for part in overrides {
            if let PrefabPart::Json { path, json, .. } = part {
                check_syntax(path, json)?;
            }
            if !self.components.contains_key(part.path()) {
                let name = codec_of(self.catalog, part.path())?.descriptor.name();
                self.components.insert(name, Slot::default());
            }
        }
        let mut values = Vec::with_capacity(self.components.len());
        for (&name, slot) in self.components.iter_mut().filter(|(name, _)| wanted(name)) {
            let own = overrides.iter().find(|part| part.path() == name);
            if own.is_none() && (slot.parts.is_empty() || slot.inherited.is_some()) {
                values.extend(slot.inherited.clone());
                continue;
            }
            let inherited =
                slot.parts.iter().copied().filter(|_| !own.is_some_and(hides_earlier_parts));
            let parts: Vec<_> = inherited.chain(own).collect();
            let value = match (&parts[..], &mut slot.merger) {
                ([PrefabPart::Value(value)], _) => value.clone(),
                (_, Some(merger)) => merger.build(&parts)?,
                (_, merger) => {
                    // The type's own functions read several times as fast as typetag.
                    let codec = Codec { is_in_typetag: false, ..codec_of(self.catalog, name)? };
                    merger.insert(Merger::new(codec, &self.placeholders)).build(&parts)?
                }
            };
            if own.is_none() {
                slot.inherited = Some(value.clone());
            }
            values.push(value);
        }
        Ok(values)
    }
}
