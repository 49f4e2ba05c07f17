//! Flat templates, which describe declared components by their fields' names alone.

use std::collections::BTreeMap;

use super::fields::find_field;
use crate::component::{ComponentId, DeclaredValue, Descriptor};
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::json::{Reader, path_at};
use crate::serialize::{bad_value, check_syntax};
use crate::world::{Catalog, EntityStorage};

/// A map from each component's name to its descriptor and the values of some of its fields.
pub struct Template(BTreeMap<&'static str, (&'static Descriptor, BTreeMap<usize, f64>)>);

impl Template {
    pub fn parse(catalog: &Catalog, json: &str) -> Result<Self, Error> {
        check_syntax("template", json)?;
        let mut reader = Reader::new(json, 2);
        let fields: BTreeMap<String, f64> = reader.read().map_err(|error| {
            bad_value(&format!("template.{}", path_at(&json.as_bytes()[..reader.blamed])), error)
        })?;
        let mut components = BTreeMap::new();
        for (name, value) in fields {
            let (owner, index) = find_field(catalog, &name)?;
            let (_, values) = components.entry(owner.name()).or_insert((owner, BTreeMap::new()));
            if values.insert(index, value).is_some() {
                return Err(bad_value(&format!("template.{name}"), "it is given twice: keep one"));
            }
        }
        Ok(Self(components))
    }

    pub fn components(&self) -> impl Iterator<Item = ComponentId> {
        self.0.values().map(|(owner, _)| owner.id)
    }

    pub fn to_entity(&self) -> Entity {
        let mut entity = Entity::new();
        for (owner, values) in self.0.values() {
            entity = entity.with(with_values(DeclaredValue::zeros(**owner), values));
        }
        entity
    }

    /// Sets the template's fields, and leaves the others unchanged. Returns `None` if the entity is
    /// dead.
    pub fn apply(&self, storage: &mut EntityStorage, id: EntityId) -> Option<()> {
        storage.structure.locate(id)?;
        for (owner, values) in self.0.values() {
            let location = storage.structure.locate(id)?;
            let store = storage.stores.find(owner.id);
            let existing = store.and_then(|store| store.value(location)?.downcast_ref().cloned());
            let record = existing.unwrap_or_else(|| DeclaredValue::zeros(**owner));
            storage.add_boxed(id, Box::new(with_values(record, values)))?;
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
