//! Finds where two shapes meet in this tick.
//!
//! Shapes that are near each other always get a contact. Shapes that are further apart get one only
//! if a cast finds that they will meet. Either way the contact is speculative: it lets them close
//! the gap, and no more.

use glam::Vec2;

use super::bodies::{Bodies, SPECULATIVE_DISTANCE};
use super::characters::find_step;
use crate::geometry::{Convex, Manifold, shape_cast};
use crate::physics::context::StepContext;
use crate::physics::simulation::{Fixture, SolverBody};
use crate::physics::{Contact, Contacts};

/// A manifold that was found with the second shape moved by `offset`, at the fraction `time` of the
/// tick.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub manifold: Manifold,
    pub offset: Vec2,
    pub time: f32,
}

/// Returns where two shapes meet: now if they are within `reach`, or else after one of these
/// motions of the second.
#[inline]
pub fn meet(
    shapes: [Convex; 2],
    reach: f32,
    motions: &[Vec2],
    context: &StepContext,
) -> Option<Meeting> {
    Meeting::at(shapes, Vec2::ZERO, 0.0, context).or_later(shapes, reach, motions, context)
}

impl Meeting {
    #[inline]
    pub fn at([a, b]: [Convex; 2], offset: Vec2, time: f32, context: &StepContext) -> Self {
        Self { manifold: Manifold::new(a, b, offset, context.margin), offset, time }
    }

    #[inline]
    pub fn is_within(&self, reach: f32) -> bool {
        self.manifold.count > 0 && self.manifold.deepest().distance <= reach
    }

    /// If the character on this `side` meets a low edge, returns its meeting with the floor beyond
    /// that edge instead. It has none until it is above that floor.
    pub fn or_step(self, shapes: [Convex; 2], side: usize, context: &StepContext) -> Option<Self> {
        let (shape, character, sign) =
            (shapes[1 - side], shapes[side], if side == 1 { 1.0 } else { -1.0 });
        let offset = self.offset * sign;
        let face = find_step(shape, character, offset, context);
        let Some(face) = face
            .filter(|_| character.radius == 0.0 && !context.is_floor(self.manifold.normal * sign))
        else {
            return Some(self);
        };
        let manifold = Manifold::on_face(shape, face, character, offset)?;
        Some(Self {
            manifold: if side == 1 { manifold } else { manifold.flipped(self.offset) },
            ..self
        })
    }

    #[inline]
    pub fn or_later(
        self,
        shapes: [Convex; 2],
        reach: f32,
        motions: &[Vec2],
        context: &StepContext,
    ) -> Option<Self> {
        if self.is_within(reach) {
            return Some(self);
        }
        let (normal, distance) = (self.manifold.normal, self.manifold.deepest().distance);
        // The manifold's points are clipped to a face, so the shapes may be nearer than they say.
        let gap = -shapes[1].extent(-normal, shapes[0].vertices[0].point)
            - shapes[0].extent(normal, shapes[0].vertices[0].point);
        motions.iter().filter(|&&motion| -normal.dot(motion) > gap.min(distance).max(0.0)).find_map(
            |&motion| {
                let impact = shape_cast(shapes[0], shapes[1], Vec2::ZERO, motion, context.slop())?;
                Some(Self::at(shapes, motion * impact.time, impact.time, context))
                    .filter(|meeting| meeting.manifold.count > 0)
            },
        )
    }
}

/// Returns false if one fixture is a one-way platform that lets the other pass.
#[inline]
pub fn is_blocked(
    [a, b]: [&Fixture; 2],
    Meeting { manifold, offset, .. }: &Meeting,
    bodies: &[SolverBody],
    previous: &Contacts,
    context: &StepContext,
) -> bool {
    if a.one_way_normal.is_none() && b.one_way_normal.is_none() {
        return true;
    }
    // Contacts are soft, so what rests on a platform sinks in a little.
    let was_touching = previous.contains(&Contact::new(a.entity, b.entity, Vec2::ZERO, 0.0));
    let rider = if a.one_way_normal.is_some() { b } else { a };
    let max_depth =
        if was_touching { rider.hull.bounds.size().min_element() / 4.0 } else { context.margin };
    let is_outside = manifold.deepest().distance - manifold.normal.dot(*offset) >= -max_depth;
    a.blocks(&bodies[b.body as usize], manifold.normal, is_outside)
        && b.blocks(&bodies[a.body as usize], -manifold.normal, is_outside)
}

/// Returns the distance within which two fixtures have a contact, however they move.
#[inline]
pub fn reach([a, b]: [&Fixture; 2], bodies: &Bodies, context: &StepContext) -> f32 {
    SPECULATIVE_DISTANCE * context.margin + bodies.turning_reach(a) + bodies.turning_reach(b)
}
