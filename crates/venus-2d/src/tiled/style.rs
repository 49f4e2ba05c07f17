//! The settings that layers and objects inherit.

use glam::{Vec2, vec2};
use tiled::PropertyValue;
use venus_ecs::prelude::*;

use super::properties::{color, flag};
use crate::drawing::{Color, Parallax};
use crate::tiles::TileMap;

/// A layer's settings, combined with those of the groups that contain it.
#[derive(Clone, Copy)]
pub struct Style {
    pub layer: Option<i32>,
    pub z: f32,
    offset: Vec2,
    pub tint: Color,
    pub visible: bool,
    pub solid: Option<bool>,
    parallax: Vec2,
    parallax_origin: Vec2,
}

impl Style {
    pub fn of_map(map: &tiled::Map) -> Self {
        let parallax_origin = vec2(map.parallax_origin_x, map.parallax_origin_y);
        let (offset, tint, parallax) = (Vec2::ZERO, Color::WHITE, Vec2::ONE);
        Self {
            layer: None,
            z: 0.0,
            offset,
            tint,
            visible: true,
            solid: None,
            parallax,
            parallax_origin,
        }
    }

    pub fn of_object(self, object: &tiled::ObjectData) -> Result<Self> {
        let solid = flag(&object.properties, "solid")?.or(self.solid);
        Ok(Self {
            tint: self.tint.faded(object.opacity),
            visible: self.visible && object.visible,
            solid,
            ..self
        })
    }

    /// Returns the offset of the layer's contents, including that from the map's parallax origin.
    pub fn total_offset(&self) -> Vec2 {
        self.offset - self.parallax_origin * (1.0 - self.parallax)
    }

    pub fn parallax(&self) -> Option<Parallax> {
        (self.parallax != Vec2::ONE).then_some(Parallax(self.parallax))
    }

    /// Returns the style of `layer`, given that `self` is the style of its group or map.
    pub fn of_layer(self, layer: &tiled::Layer) -> Result<Self> {
        ensure!(
            layer.blend_mode == "normal",
            "the blend mode {:?} isn't supported",
            layer.blend_mode
        );
        let own_layer = match layer.properties.get("layer") {
            Some(&PropertyValue::IntValue(number)) => Some(number),
            Some(_) => bail!("its property \"layer\" must be an int"),
            None => None,
        };
        Ok(Self {
            layer: own_layer.or(self.layer),
            offset: self.offset + vec2(layer.offset_x, layer.offset_y),
            tint: self.tint * layer.tint_color.map_or(Color::WHITE, color).faded(layer.opacity),
            visible: self.visible && layer.visible,
            solid: flag(&layer.properties, "solid")?.or(self.solid),
            parallax: self.parallax * vec2(layer.parallax_x, layer.parallax_y),
            ..self
        })
    }

    pub fn apply_to(&self, map: &mut TileMap) {
        map.z = self.z;
        map.tint = self.tint;
        map.visible = self.visible;
        map.solid = self.solid == Some(true);
        map.category = if self.solid == Some(false) { 0 } else { 1 };
    }
}
