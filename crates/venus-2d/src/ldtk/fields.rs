//! Reads the fields of entities and levels.

use std::collections::{BTreeMap, BTreeSet};

use glam::vec2;
use serde::Deserialize;
use venus_ecs::prelude::*;
use venus_ecs::serde_json::Value as Json;

use super::model::{Entity, EntityRef, Field, Level, Point, TileRect};
use super::project::Project;
use crate::import::{Value, Values, Warnings};
use crate::properties::Property;
use crate::transform::Transform;

pub struct Fields<'p> {
    project: &'p Project,
    level: &'p Level,
    /// The ids of the level's entities.
    ids: BTreeSet<&'p str>,
    /// How many entities of each type the level has.
    counts: BTreeMap<&'p str, usize>,
}

impl<'p> Fields<'p> {
    pub fn new(project: &'p Project, level: &'p Level) -> Self {
        let (mut ids, mut counts) = (BTreeSet::new(), BTreeMap::new());
        for entity in level.layer_instances.iter().flatten().flat_map(|it| &it.entity_instances) {
            ids.extend(entity.iid.as_deref());
            *counts.entry(&*entity.identifier).or_default() += 1;
        }
        Self { project, level, ids, counts }
    }

    /// Returns an entity's field `name`, or its type if it is the only one of it.
    pub fn name<'e>(&self, entity: &'e Entity) -> Option<&'e str> {
        let mut fields = entity.field_instances.iter();
        let field = fields.find(|field| field.identifier.eq_ignore_ascii_case("name"));
        let name = field.and_then(|field| field.value.as_str()).filter(|name| !name.is_empty());
        name.or((self.counts[&*entity.identifier] == 1).then_some(&entity.identifier))
    }

    /// `grid` leads from the cells of the entity's layer to the world. A field that has no value is
    /// left out, so that its prefab's stays.
    pub fn values(
        &self,
        fields: &[Field],
        grid: Transform,
        place: &str,
        warnings: &mut Warnings,
    ) -> Values {
        let mut values = Values::new();
        for Field { identifier, kind, value } in fields.iter().filter(|it| !it.value.is_null()) {
            match self.value(kind, value, grid) {
                Ok(value) => drop(values.insert(identifier.clone(), value)),
                Err(error) => {
                    warnings.add(place, error.context(format!("field {identifier:?} is left out")));
                }
            }
        }
        values
    }

    fn value(&self, kind: &str, json: &Json, grid: Transform) -> Result<Value> {
        if let (Some(kind), Json::Array(items)) = (kind.strip_prefix("Array<"), json) {
            let items = items.iter().map(|item| self.value(kind.trim_end_matches('>'), item, grid));
            return items.collect::<Result<_>>().map(Value::List);
        }
        Ok(Value::Plain(match kind {
            _ if json.is_null() => Property::Null,
            "Bool" => Property::Bool(Deserialize::deserialize(json)?),
            "Int" => Property::Int(Deserialize::deserialize(json)?),
            "Float" => Property::Float(Deserialize::deserialize(json)?),
            "Color" => Property::Color(Deserialize::deserialize(json)?),
            "Point" => {
                let Point { cx, cy } = Point::deserialize(json)?;
                Property::Point(grid.apply(vec2(cx, cy) + 0.5))
            }
            "Tile" => Property::Picture(self.project.picture(&TileRect::deserialize(json)?)?),
            "EntityRef" => return self.reference(EntityRef::deserialize(json)?),
            // Strings, paths and the values of enums.
            _ => Property::Text(Deserialize::deserialize(json)?),
        }))
    }

    fn reference(&self, EntityRef { entity_iid, level_iid }: EntityRef) -> Result<Value> {
        let is_level = |level: &Level| level.iid.as_ref() == Some(&level_iid);
        let is_gone = is_level(self.level) && !self.ids.contains(&*entity_iid);
        let level = self.project.levels.iter().find(|it| is_level(&it.level) && !is_gone);
        let level = level.context("it refers to an entity that is gone: pick another")?;
        Ok(Value::Object { key: entity_iid, level: Some(level.name.clone()) })
    }
}
