//! What layers and objects inherit.

use glam::{Vec2, vec2};
use tiled::PropertyValue;
use venus_ecs::prelude::*;

use super::properties::{color, flag};
use crate::drawing::{Color, Parallax};
use crate::tiles::TileMap;

/// What a layer has from itself and its groups.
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

    pub fn shift(&self) -> Vec2 {
        self.offset - self.parallax_origin * (1.0 - self.parallax)
    }

    pub fn parallax(&self) -> Option<Parallax> {
        (self.parallax != Vec2::ONE).then_some(Parallax(self.parallax))
    }

    pub fn within(self, layer: &tiled::Layer) -> Result<Self> {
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

    pub fn dress(&self, map: &mut TileMap) {
        (map.z, map.tint, map.visible) = (self.z, self.tint, self.visible);
        (map.solid, map.category) =
            (self.solid == Some(true), u32::from(self.solid != Some(false)));
    }
}
