//! Flat templates: declared components, given by their fields alone.

use std::collections::BTreeMap;

use super::fields::find_field;
use crate::component::{ComponentId, DeclaredValue, Descriptor};
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::json::{Reader, path_at};
use crate::serialize::{bad_value, check_syntax};
use crate::world::{Catalog, EntityStorage};

/// By name, each component with the values of some of its fields.
pub struct Template(BTreeMap<&'static str, (&'static Descriptor, BTreeMap<usize, f64>)>);

impl Template {
    pub fn parse(catalog: &Catalog, json: &str) -> Result<Self, Error> {
        check_syntax("template", json)?;
        let mut reader = Reader::new(json, 2);
        let fields: BTreeMap<String, f64> = reader.read().map_err(|fault| {
            bad_value(&format!("template.{}", path_at(&json.as_bytes()[..reader.blamed])), fault)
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

    pub fn bucket(&self) -> Entity {
        self.0.values().fold(Entity::new(), |bucket, (owner, values)| {
            bucket.with(filled(DeclaredValue::zeros(**owner), values))
        })
    }

    /// Fields that it doesn't name stay as they are. `None` if the entity is dead.
    pub fn apply(&self, storage: &mut EntityStorage, id: EntityId) -> Option<()> {
        storage.structure.locate(id)?;
        self.0.values().try_for_each(|(owner, values)| {
            let location = storage.structure.locate(id)?;
            let held = storage
                .stores
                .find(owner.id)
                .and_then(|store| store.value(location)?.downcast_ref().cloned());
            storage.add_boxed(
                id,
                Box::new(filled(held.unwrap_or_else(|| DeclaredValue::zeros(**owner)), values)),
            )
        })
    }
}

fn filled(mut record: DeclaredValue, values: &BTreeMap<usize, f64>) -> DeclaredValue {
    values.iter().for_each(|(&index, &value)| record.values[index] = value);
    record
}
