//! Remembers where entities were a tick ago, so that a frame can show them between two ticks.
//!
//! This is only for show: nothing here enters the world.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::mem;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::Framing;
use crate::transform::Transform;

/// A longer gap between two frames is a load or a seek, and not a slow frame.
const MAX_TICKS: u64 = 8;

#[derive(Clone, Copy, Debug)]
struct Pose {
    id: EntityId,
    parent: Option<EntityId>,
    transform: Transform,
}

#[derive(Clone, Debug, Default)]
pub struct Interpolation {
    /// The poses at the last two ticks that were seen, by slot.
    before: Vec<Option<Pose>>,
    latest: Vec<Option<Pose>>,
    framings_before: Vec<(EntityId, Framing)>,
    latest_framings: Vec<(EntityId, Framing)>,
    tick: u64,
    /// The number of ticks from `before` to `latest`.
    span: f32,
    fraction: f32,
}

impl Interpolation {
    pub fn update(&mut self, engine: &Engine, fraction: f32) {
        let span = engine.ticks().wrapping_sub(self.tick);
        // If the clock passed a tick that never ran, the game is paused, and must stand still.
        if span > 0 || fraction < self.fraction || self.latest.is_empty() {
            mem::swap(&mut self.before, &mut self.latest);
            mem::swap(&mut self.framings_before, &mut self.latest_framings);
            self.capture(engine);
            self.span = span as f32;
            if !(1..=MAX_TICKS).contains(&span) {
                self.before.clear();
                self.framings_before.clear();
            }
        }
        (self.tick, self.fraction) = (engine.ticks(), fraction);
    }

    fn capture(&mut self, engine: &Engine) {
        self.latest_framings.clear();
        let framings = engine.query::<(EntityId, &Framing)>();
        self.latest_framings.extend(framings.map(|(id, &framing)| (id, framing)));
        self.latest.clear();
        for (id, &transform) in engine.query::<(EntityId, &Transform)>() {
            if self.latest.len() <= id.slot() {
                self.latest.resize(id.slot() + 1, None);
            }
            self.latest[id.slot()] = Some(Pose { id, parent: engine.parent(id), transform });
        }
    }

    pub fn forget(&mut self, id: EntityId) {
        self.framings_before.retain(|framing| framing.0 != id);
        if let Some(pose) = self.before.get_mut(id.slot()) {
            pose.take_if(|pose| pose.id == id);
        }
    }

    /// Returns the local transform to show for an entity whose present one is `now`.
    #[inline]
    pub fn blend(
        &self,
        id: EntityId,
        parent: Option<EntityId>,
        now: Transform,
        max_step: f32,
    ) -> Transform {
        let before = match self.before.get(id.slot()) {
            Some(Some(pose)) if pose.id == id && pose.parent == parent => pose.transform,
            _ => return now,
        };
        let (step, max_step) = (now.position - before.position, max_step * self.span);
        let is_smooth = step.length_squared() <= max_step * max_step;
        if !is_smooth {
            return now;
        }
        let behind = self.behind();
        Transform {
            position: now.position - step * behind,
            rotation: now.rotation - turn(before.rotation, now.rotation) * behind,
            scale: now.scale - (now.scale - before.scale) * behind,
        }
    }

    /// Like `blend`, for a camera's framing.
    pub fn blend_framing(&self, id: EntityId, now: Framing, max_step: f32) -> Framing {
        let Some((_, before)) = self.framings_before.iter().find(|framing| framing.0 == id) else {
            return now;
        };
        let step = now.center.zip(before.center).map_or(Vec2::ZERO, |(now, before)| now - before);
        if step.length() > max_step * self.span {
            return now;
        }
        let behind = self.behind();
        Framing {
            center: now.center.map(|center| center - step * behind),
            zoom: now.zoom.map(|zoom| zoom - (zoom - before.zoom.unwrap_or(zoom)) * behind),
            offset: now.offset - (now.offset - before.offset) * behind,
            ..now
        }
    }

    pub fn lag(&self) -> f32 {
        if self.before.is_empty() { 0.0 } else { 1.0 - self.fraction }
    }

    /// Blending counts back from the present, so that an entity at rest is exactly where it is.
    #[inline]
    fn behind(&self) -> f32 {
        (1.0 - self.fraction) / self.span
    }
}

/// Returns the shorter turn between two angles, or 0 if that is a sudden change of facing.
#[inline]
fn turn(from: f32, to: f32) -> f32 {
    if from == to {
        return 0.0;
    }
    let turn = (to - from + PI).rem_euclid(TAU) - PI;
    if turn.abs() < FRAC_PI_2 * 0.99 { turn } else { 0.0 }
}
