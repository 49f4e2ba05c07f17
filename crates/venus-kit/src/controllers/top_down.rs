//! The controller of a character that is seen from above.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::setters::setters;

/// Walks a [`Body`] in any direction. It needs the [`Controllers`](crate::Controllers) plugin. A push
/// from elsewhere, such as a knock-back, dies away at its acceleration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:top-down", requires(Transform, Body))]
#[serde(default)]
#[non_exhaustive]
pub struct TopDown {
    /// The player who steers it, which is 0 by default. Without one, your code sets `direction`.
    pub player: Option<u8>,
    /// Its top speed, in pixels per second. It is 80 by default, on a diagonal too.
    #[component(range = 0.0..)]
    pub speed: f32,
    /// How quickly it starts and stops, in pixels per second squared. It is 800 by default.
    #[component(range = 0.0..)]
    pub acceleration: f32,
    /// Where it is asked to go. A length below 1 is slower.
    pub direction: Vec2,
    /// The unit vector in which it was last asked to go.
    pub facing: Vec2,
}

setters!(TopDown:
    with_player(player: Option<u8>),
    with_speed(speed: f32),
    with_acceleration(acceleration: f32),
);

impl Default for TopDown {
    fn default() -> Self {
        Self {
            player: Some(0),
            speed: 80.0,
            acceleration: 800.0,
            direction: Vec2::ZERO,
            facing: Vec2::Y,
        }
    }
}

impl TopDown {
    pub(super) fn drive(&mut self, body: &mut Body, dt: f32) {
        self.facing = self.direction.normalize_or(self.facing);
        let goal = self.direction.clamp_length_max(1.0) * self.speed;
        body.velocity = body.velocity.move_towards(goal, (self.acceleration * dt).max(0.0));
    }
}
