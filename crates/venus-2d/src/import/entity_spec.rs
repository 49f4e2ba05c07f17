//! The description of a map's entities that comes from the map alone, before prefabs are applied.

use serde::Serialize;
use venus_ecs::serde_json::{self, Map};

use super::{ImportOptions, Region, Style, Values, Warnings};
use crate::tiles::TileMap;
use crate::transform::Transform;

/// The JSON of an entity's components, by save name.
pub type Components = Map<String, serde_json::Value>;

/// A map or a level that has been read.
#[derive(Debug, Default)]
pub struct Import {
    /// Names the file in messages.
    pub path: String,
    pub options: ImportOptions,
    /// Whether `MaxSpeed` also names the field or prefab `max_speed`.
    pub converts_case: bool,
    pub specs: Vec<EntitySpec>,
    pub warnings: Warnings,
}

#[derive(Debug, Default)]
pub struct EntitySpec {
    /// Names the layer or object in messages.
    pub description: String,
    /// A scene id that stays the same when the map is edited.
    pub key: Option<String>,
    pub name: String,
    pub layer: Option<i32>,
    pub object: Option<ObjectSpec>,
    pub components: Components,
    pub properties: Values,
    /// Properties that the importer has made up, and that set no field.
    pub facts: Values,
}

#[derive(Debug)]
pub struct ObjectSpec {
    /// The name of its prefab, unless it is empty.
    pub class: String,
    pub style: Style,
    pub region: Option<Region>,
    /// Whether its region also replaces the shape of a prefab's collider.
    pub has_own_shape: bool,
    /// Whether it is solid because of its own property, and not only its layer's.
    pub is_explicitly_solid: bool,
    /// Its picture, which is drawn unless the prefab has a sprite.
    pub tile: Option<TileMap>,
    /// Its place among the pictures that are drawn at the same depth, from -1 for the back to 0.
    pub rank: f32,
}

impl ObjectSpec {
    pub fn new(class: &str, style: Style) -> Self {
        Self {
            class: class.to_owned(),
            style,
            region: None,
            has_own_shape: true,
            is_explicitly_solid: false,
            tile: None,
            rank: 0.0,
        }
    }

    /// Ranks objects that are at one depth, given in the order in which they are drawn.
    pub fn rank(ties: &mut [&mut Self]) {
        let count = ties.len() as f32;
        for (index, object) in ties.iter_mut().rev().enumerate() {
            object.rank = -(index as f32) / count;
        }
    }
}

/// Converts a value to JSON. A number that isn't finite becomes null, which the scene loader then
/// refuses.
pub fn to_json(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}

impl EntitySpec {
    pub fn new(description: String, name: &str) -> Self {
        Self { description, name: name.to_owned(), ..Self::default() }
    }

    pub fn add(&mut self, name: &str, component: &impl Serialize) {
        self.components.insert(name.to_owned(), to_json(component));
    }

    /// Sets the entity's transform, parallax and layer.
    pub fn place(&mut self, transform: Transform, style: &Style) {
        let position = transform.position + style.total_offset();
        self.add("2d:transform", &Transform { position, ..transform });
        if let Some(parallax) = style.parallax() {
            self.add("2d:parallax", &parallax);
        }
        self.layer = style.layer;
    }
}
