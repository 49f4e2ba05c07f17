//! The values that are constant during one tick.

use glam::Vec2;

/// The cosine of the default slope limit, which is about 45°. It also decides what counts as the
/// top of a one-way platform, and as one body lying on another.
pub const MIN_FLOOR_DOT: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct StepContext {
    pub dt: f32,
    pub gravity: Vec2,
    /// The unit vector against gravity.
    pub up: Vec2,
    /// Shapes that are at most this far apart count as touching.
    pub margin: f32,
    /// The cosine of the slope limit.
    pub floor_dot: f32,
}

impl StepContext {
    /// Returns the linear slop: how far shapes may overlap and still slide past each other.
    pub fn slop(&self) -> f32 {
        self.margin / 5.0
    }

    /// Returns whether a character can stand on a surface with this normal.
    #[inline]
    pub fn is_floor(&self, normal: Vec2) -> bool {
        normal.dot(self.up) >= self.floor_dot
    }

    /// Returns whether a surface faces upwards, but is too steep to walk on.
    #[inline]
    pub fn is_steep(&self, normal: Vec2) -> bool {
        (1e-4..self.floor_dot).contains(&normal.dot(self.up))
    }

    /// Returns the part of a vector that is at right angles to gravity.
    #[inline]
    pub fn sideways(&self, vector: Vec2) -> Vec2 {
        vector - self.up * self.up.dot(vector)
    }

    /// Returns the speed below which an impact doesn't bounce, so that bodies come to rest. It is
    /// two ticks of the gravity that acts on them.
    #[inline]
    pub fn restitution_threshold(&self, gravity_scales: [f32; 2]) -> f32 {
        let scale = gravity_scales.into_iter().map(f32::abs).fold(1.0, f32::max);
        2.0 * self.gravity.length() * self.dt * scale
    }

    /// Returns the speed at which two bodies part, after an impact at `speed` when the fraction
    /// `time` of the tick has passed. `normal` points from the first to the second.
    #[inline]
    pub fn rebound_speed(
        &self,
        speed: f32,
        restitution: f32,
        normal: Vec2,
        gravity_scales: [f32; 2],
        time: f32,
    ) -> f32 {
        if restitution == 0.0 || speed <= self.restitution_threshold(gravity_scales) {
            return 0.0;
        }
        // A velocity is that of the middle of its tick. Reflecting it, instead of the velocity at
        // the moment of impact, would gain or lose energy.
        let closing = normal.dot(self.gravity) * (gravity_scales[0] - gravity_scales[1]);
        let since_middle = closing * self.dt * (time - 0.5);
        ((speed + since_middle) * restitution + since_middle).max(0.0)
    }
}
