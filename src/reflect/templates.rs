//! Flat templates, which describe declared components by their fields' names alone.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::fields::find_field;
use crate::component::{Component, ComponentId, DeclaredValue, Descriptor, Required};
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::json::{Reader, members, path_at};
use crate::serialize::{bad_value, check_syntax, codec_of, from_json, read_value};
use crate::world::{Catalog, EntityStorage};

/// The key whose value lists the components that are given without fields.
const TAGS: &str = "_";

pub struct Template {
    /// By name, each declared component with the values of some of its fields.
    declared: BTreeMap<&'static str, (&'static Descriptor, BTreeMap<usize, f64>)>,
    /// The tags that are Rust types.
    tags: Vec<Box<dyn Component>>,
}

impl Template {
    pub fn parse(catalog: &Catalog, json: &str) -> Result<Self, Error> {
        check_syntax("template", json)?;
        let read_error = |reader: &Reader, error| {
            bad_value(
                &format!("template.{}", path_at(&json.as_bytes()[..reader.error_offset])),
                error,
            )
        };
        let mut reader = Reader::new(json, 3);
        reader
            .read::<BTreeMap<String, IgnoredAny>>()
            .map_err(|error| read_error(&reader, error))?;
        let (mut components, mut tags, mut fields) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
        for (name, json) in members(json) {
            let path = format!("template.{name}");
            // A declared component may have a field with the same name as the key.
            if name != TAGS || (!json.starts_with('[') && find_field(catalog, TAGS).is_ok()) {
                fields.insert(name, read_value::<f64>(&path, json, 1)?);
                continue;
            }
            for tag in read_value::<Vec<String>>(&path, json, 1)? {
                if let Some(&owner) = catalog.declared.get(tag.as_str()) {
                    components.entry(owner.name()).or_insert((owner, BTreeMap::new()));
                    continue;
                }
                let codec = codec_of(catalog, &tag)?;
                let not_a_tag = |_| {
                    bad_value(
                        &path,
                        format!("{tag:?} has fields, so it is not a tag: add it with `add_json`"),
                    )
                };
                tags.push(from_json(&codec, "null").map_err(not_a_tag)?);
            }
        }
        for (name, value) in fields {
            let (owner, index) = find_field(catalog, &name)?;
            let (_, values) = components.entry(owner.name()).or_insert((owner, BTreeMap::new()));
            if values.insert(index, value).is_some() {
                return Err(bad_value(&format!("template.{name}"), "it is given twice: keep one"));
            }
        }
        Ok(Self { declared: components, tags })
    }

    pub fn components(&self) -> impl Iterator<Item = (ComponentId, &'static [Required])> {
        let declared = self.declared.values().map(|(owner, _)| (owner.id, owner.requires));
        declared.chain(self.tags.iter().map(|tag| (tag.__value_id(), tag.__required())))
    }

    pub fn to_entity(&self) -> Entity {
        let mut entity = Entity::from_iter(self.tags.iter().cloned());
        for (owner, values) in self.declared.values() {
            entity = entity.with(with_values(DeclaredValue::zeros(**owner), values));
        }
        entity
    }

    /// Sets the template's fields, and leaves the others unchanged. Returns `None` if the entity is
    /// dead.
    pub fn apply(&self, storage: &mut EntityStorage, id: EntityId) -> Option<()> {
        storage.structure.locate(id)?;
        for (owner, values) in self.declared.values() {
            let location = storage.structure.locate(id)?;
            let store = storage.stores.find(owner.id);
            let existing = store.and_then(|store| store.value(location)?.downcast_ref().cloned());
            let record = existing.unwrap_or_else(|| DeclaredValue::zeros(**owner));
            storage.add_boxed(id, Box::new(with_values(record, values)))?;
        }
        for tag in &self.tags {
            storage.add_boxed(id, tag.clone())?;
        }
        Some(())
    }
}

fn with_values(mut record: DeclaredValue, values: &BTreeMap<usize, f64>) -> DeclaredValue {
    for (&index, &value) in values {
        record.values[index] = value;
    }
    record
}
