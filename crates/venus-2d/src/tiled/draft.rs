//! An entity, as far as the map alone tells.

use std::collections::BTreeMap;

use serde::Serialize;
use tiled::PropertyValue;
use venus_ecs::serde_json::{self, Map, Value};

use super::region::Region;
use super::style::Style;
use crate::tiles::TileMap;
use crate::transform::Transform;

pub type Components = Map<String, Value>;

pub struct Draft {
    /// For errors.
    pub description: String,
    pub name: String,
    pub layer: Option<i32>,
    pub prefab: Option<String>,
    /// Its id in Tiled.
    pub object: Option<(u32, Style)>,
    pub region: Option<Region>,
    /// It is solid by a property of its own, and not just by its layer's.
    pub insists_on_solid: bool,
    /// Shown unless the prefab has a sprite.
    pub tile: Option<TileMap>,
    pub components: Components,
    pub properties: BTreeMap<String, PropertyValue>,
}

/// A number that isn't finite becomes null, which the scene then refuses.
pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

impl Draft {
    pub fn new(description: String, name: &str, properties: &tiled::Properties) -> Self {
        let (layer, prefab, object, region, insists_on_solid, tile, components) =
            Default::default();
        let properties = properties.clone().into_iter().collect();
        Self {
            description,
            name: name.to_owned(),
            layer,
            prefab,
            object,
            region,
            insists_on_solid,
            tile,
            components,
            properties,
        }
    }

    pub fn add(&mut self, name: &str, component: &impl Serialize) {
        self.components.insert(name.to_owned(), to_json(component));
    }

    pub fn place(&mut self, place: Transform, style: &Style) {
        self.add("2d:transform", &Transform { position: place.position + style.shift(), ..place });
        style.parallax().into_iter().for_each(|parallax| self.add("2d:parallax", &parallax));
        self.layer = style.layer;
    }
}
