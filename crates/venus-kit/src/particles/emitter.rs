//! The description of a particle effect.

use std::f32::consts::{FRAC_PI_2, TAU};

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::setters::setters;

/// Throws particles from its entity. It needs the [`Particles`](crate::Particles) plugin. Once thrown,
/// they are in world space, and they outlive their emitter.
///
/// A pair of numbers is a range, from which each particle gets its own.
#[doc(alias("ParticleSystem", "ParticleEmitter"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:emitter")]
#[serde(default)]
#[non_exhaustive]
pub struct Emitter {
    /// The particles that an entity throws in a second. It is 20 by default, and 0 turns it off.
    #[component(range = 0.0..)]
    pub rate: f32,
    /// The particles that one [`Burst`](crate::Burst) throws, which is 10 by default.
    pub burst: u32,
    /// Whether it starts as if it had been running, as falling snow should.
    #[doc(alias = "preprocess")]
    pub prewarm: bool,
    /// The seconds that a particle lives.
    pub lifetime: [f32; 2],
    /// The size of the box around the entity in which particles start.
    pub area: Vec2,
    /// The direction in which they are thrown, in radians. It is up by default.
    pub direction: f32,
    /// The width of the fan around that direction, in radians. It is a whole circle by default.
    pub spread: f32,
    /// Their speed at the start, in pixels per second.
    pub speed: [f32; 2],
    /// Their acceleration, in pixels per second squared.
    pub gravity: Vec2,
    /// How quickly they slow down, as in [`Body::drag`].
    #[component(range = 0.0..)]
    pub drag: f32,
    /// How fast they turn, in radians per second.
    pub spin: [f32; 2],
    /// The side of a particle's square, or the scale of its picture.
    pub size: [f32; 2],
    /// The factor by which that has changed at the end of its life.
    #[component(range = 0.0..)]
    pub growth: f32,
    /// The colours that a particle passes through, evenly spaced over its life.
    pub colors: Vec<Color>,
    /// The name of a sprite sheet. Without one, particles are squares.
    pub sheet: String,
    /// The clip of that sheet, which plays once over a particle's life.
    pub clip: String,
    /// The draw order within a layer, as in a [`Sprite`].
    pub z: f32,
}

setters!(Emitter:
    with_rate(rate: f32),
    with_burst(burst: u32),
    with_prewarm(prewarm: bool),
    with_lifetime(lifetime: [f32; 2]),
    with_area(area: Vec2),
    with_direction(direction: f32),
    with_spread(spread: f32),
    with_speed(speed: [f32; 2]),
    with_gravity(gravity: Vec2),
    with_drag(drag: f32),
    with_spin(spin: [f32; 2]),
    with_size(size: [f32; 2]),
    with_growth(growth: f32),
    with_colors(colors: &[Color]),
    with_sheet(sheet: &str),
    with_clip(clip: &str),
    with_z(z: f32),
);

impl Default for Emitter {
    fn default() -> Self {
        Self {
            rate: 20.0,
            burst: 10,
            prewarm: false,
            lifetime: [0.5, 1.0],
            area: Vec2::ZERO,
            direction: -FRAC_PI_2,
            spread: TAU,
            speed: [20.0, 40.0],
            gravity: Vec2::ZERO,
            drag: 0.0,
            spin: [0.0; 2],
            size: [1.0; 2],
            growth: 1.0,
            colors: vec![Color::WHITE],
            sheet: String::new(),
            clip: String::new(),
            z: 0.0,
        }
    }
}

impl Emitter {
    pub(super) fn color_at(&self, age: f32) -> Color {
        let Some(last) = self.colors.len().checked_sub(1) else { return Color::WHITE };
        let place = age * last as f32;
        let index = (place as usize).min(last);
        let (Color(from), Color(to)) = (self.colors[index], self.colors[(index + 1).min(last)]);
        let part = place - index as f32;
        Color(std::array::from_fn(|channel| {
            (f32::from(from[channel]) * (1.0 - part) + f32::from(to[channel]) * part + 0.5) as u8
        }))
    }
}
