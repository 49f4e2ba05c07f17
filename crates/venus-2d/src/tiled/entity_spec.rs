//! The description of an entity that comes from the map alone, before its prefab is applied.

use std::collections::BTreeMap;

use serde::Serialize;
use tiled::PropertyValue;
use venus_ecs::serde_json::{self, Map, Value};

use super::region::Region;
use super::style::Style;
use crate::tiles::TileMap;
use crate::transform::Transform;

/// The JSON of an entity's components, by save name.
pub type Components = Map<String, Value>;

#[derive(Default)]
pub struct EntitySpec {
    /// Names the layer or object in error messages.
    pub description: String,
    pub name: String,
    pub layer: Option<i32>,
    pub prefab: Option<String>,
    /// For a layer, its id in Tiled.
    pub layer_id: u32,
    /// For an object, its id in Tiled and its style.
    pub object: Option<(u32, Style)>,
    pub region: Option<Region>,
    /// Whether the object is solid because of its own property, and not only its layer's.
    pub is_explicitly_solid: bool,
    /// A tile object's tile, which is drawn unless the prefab has a sprite.
    pub tile: Option<TileMap>,
    pub components: Components,
    pub properties: BTreeMap<String, PropertyValue>,
}

/// Converts a value to JSON. A number that isn't finite becomes null, which the scene loader then
/// refuses.
pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

impl EntitySpec {
    pub fn new(description: String, name: &str, properties: &tiled::Properties) -> Self {
        let properties = properties.clone().into_iter().collect();
        Self { description, name: name.to_owned(), properties, ..Self::default() }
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
