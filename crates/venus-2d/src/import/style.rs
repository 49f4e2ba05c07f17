//! The settings that layers and objects inherit.

use glam::Vec2;

use super::ImportOptions;
#[cfg(feature = "tiled")]
use super::Values;
use crate::drawing::{Color, Parallax};
use crate::tiles::TileMap;

/// A layer's settings, combined with those of the groups that contain it.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub layer: Option<i32>,
    pub z: f32,
    pub offset: Vec2,
    pub tint: Color,
    pub visible: bool,
    pub solid: Option<bool>,
    pub one_way: bool,
    pub parallax: Vec2,
    /// The camera position in the world at which parallax shifts nothing.
    pub parallax_origin: Vec2,
}

impl Style {
    pub fn new(parallax_origin: Vec2) -> Self {
        Self {
            layer: None,
            z: 0.0,
            offset: Vec2::ZERO,
            tint: Color::WHITE,
            visible: true,
            solid: None,
            one_way: false,
            parallax: Vec2::ONE,
            parallax_origin,
        }
    }

    /// Returns the offset of the layer's contents, including that from the parallax origin.
    pub fn total_offset(&self) -> Vec2 {
        self.offset - self.parallax_origin * (1.0 - self.parallax)
    }

    pub fn parallax(&self) -> Option<Parallax> {
        (self.parallax != Vec2::ONE).then_some(Parallax(self.parallax))
    }

    /// Makes it solid or one-way if the options say so for one of its names.
    pub fn named(mut self, names: &[&str], options: &ImportOptions) -> Self {
        let is_one_way = names.iter().any(|name| options.is_one_way(name));
        if is_one_way || names.iter().any(|name| options.is_solid(name)) {
            (self.solid, self.one_way) = (Some(true), is_one_way);
        }
        self
    }

    /// Lets a layer's or an object's own `solid` and `one_way` replace those that it inherits.
    #[cfg(feature = "tiled")]
    pub fn overridden(self, solid: Option<bool>, properties: &Values) -> Self {
        let one_way = properties.get("one_way").and_then(|value| value.as_flag());
        Self { solid: solid.or(self.solid), one_way: one_way.unwrap_or(self.one_way), ..self }
    }

    pub fn apply_to(&self, map: &mut TileMap) {
        map.z = self.z;
        map.tint = self.tint;
        map.visible = self.visible;
        map.solid = self.solid == Some(true);
        map.one_way = self.one_way;
        map.category = if self.solid == Some(false) { 0 } else { 1 };
    }
}
