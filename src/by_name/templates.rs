//! Flat templates: declared components, given by their fields alone.

use std::collections::BTreeMap;

use super::numbers::find_field;
use crate::component::{ComponentId, Descriptor, Record};
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::json::{Reader, path_at};
use crate::serialize::{bad_value, check_syntax};
use crate::storage::{Catalog, World};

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
            bucket.with(filled(Record::zeros(**owner), values))
        })
    }

    /// Fields that it doesn't name stay as they are. `None` if the entity is dead.
    pub fn apply(&self, world: &mut World, id: EntityId) -> Option<()> {
        world.layout.place(id)?;
        self.0.values().try_for_each(|(owner, values)| {
            let place = world.layout.place(id)?;
            let held = world
                .stores
                .find(owner.id)
                .and_then(|store| store.value(place)?.downcast_ref().cloned());
            world.add_boxed(
                id,
                Box::new(filled(held.unwrap_or_else(|| Record::zeros(**owner)), values)),
            )
        })
    }
}

fn filled(mut record: Record, values: &BTreeMap<usize, f64>) -> Record {
    values.iter().for_each(|(&index, &value)| record.values[index] = value);
    record
}
