//! Finds the two bodies that a joint holds.

use glam::Vec2;
use venus_ecs::prelude::*;

use crate::physics::hierarchy::{Ancestry, Hierarchy, has_moving_body};
use crate::physics::simulation::{STATIC_BODY, Simulation};
use crate::physics::{Body, Joint};
use crate::transform::Transform;

/// One end of a joint.
#[derive(Clone, Copy)]
pub struct End {
    pub body: u32,
    /// The entity of the body, or the static entity itself.
    pub id: EntityId,
    frame: u32,
}

/// The world transform of an entity that an anchor is relative to, with the direction of its x
/// axis.
pub struct Frame {
    pub transform: Transform,
    pub direction: Vec2,
}

impl Frame {
    fn new(transform: Transform) -> Self {
        Self { transform, direction: transform.direction() }
    }
}

#[derive(Default)]
pub struct EndFinder {
    /// Those of the bodies come first. The static body's is the world's.
    frames: Vec<Frame>,
    hierarchy: Hierarchy,
}

impl EndFinder {
    pub fn reset(&mut self, simulation: &Simulation) {
        self.hierarchy = Hierarchy::default();
        self.frames.clear();
        self.frames.extend(simulation.details.iter().map(|details| Frame::new(details.transform)));
    }

    #[inline]
    pub fn frame(&self, end: End) -> &Frame {
        &self.frames[end.frame as usize]
    }

    /// Returns the other end and the joint's own. Returns `None` if the joint has nothing to move
    /// just now, or if it is invalid, which is then recorded in the simulation.
    #[inline(always)]
    pub fn find(
        &mut self,
        id: EntityId,
        joint: &Joint,
        simulation: &mut Simulation,
        group: &Group,
    ) -> Option<[End; 2]> {
        if let Some(problem) = joint.problem() {
            return refuse(id, simulation, || problem.into());
        }
        let other = match joint.other {
            Some(other) => self.end(other, id, simulation, group)?,
            None => End { body: STATIC_BODY, id: EntityId::NONE, frame: STATIC_BODY },
        };
        let own = self.end(id, id, simulation, group)?;
        if other.id == own.id {
            return refuse(id, simulation, || {
                "has the same body at both ends: set `other` to another entity".into()
            });
        }
        let has_no_body = |end: End| end.body == STATIC_BODY && !group.has::<Body>(end.id);
        if has_no_body(own) && has_no_body(other) {
            return refuse(id, simulation, || {
                "has no `Body` at either end: put it on the entity of the body, or on a child of that".into()
            });
        }
        let is_dynamic = |end: End| simulation.bodies[end.body as usize].is_dynamic();
        let has_size = |end: End| self.frame(end).transform.scale > 0.0;
        ((is_dynamic(own) || is_dynamic(other)) && has_size(own) && has_size(other))
            .then_some([other, own])
    }

    /// Returns the end at the entity `id`, for the joint of the entity `joint`.
    #[inline(always)]
    fn end(
        &mut self,
        id: EntityId,
        joint: EntityId,
        simulation: &mut Simulation,
        group: &Group,
    ) -> Option<End> {
        if let Some(end) = at_body(id, simulation) {
            return Some(end);
        }
        // The usual second joint is on a child that is just where its body is.
        if !group.has::<Body>(id)
            && group.get::<Transform>(id).is_none_or(|local| *local == Transform::default())
            && let Some(end) = group.parent(id).and_then(|parent| at_body(parent, simulation))
        {
            return Some(end);
        }
        self.through_ancestors(id, joint, simulation, group)
    }

    fn through_ancestors(
        &mut self,
        id: EntityId,
        joint: EntityId,
        simulation: &mut Simulation,
        group: &Group,
    ) -> Option<End> {
        if !group.contains(id) {
            return None;
        }
        let Ancestry { transform, owner, .. } = self.hierarchy.ancestry_of(group, id);
        if !transform.is_valid() {
            return refuse(joint, simulation, || {
                format!(
                    "needs valid transforms at both ends, but that of entity {id} is {transform:?}"
                )
            });
        }
        let frame = self.frames.len() as u32;
        self.frames.push(Frame::new(transform));
        let Some(owner) = has_moving_body(group, id).then_some(id).or(owner) else {
            return Some(End { body: STATIC_BODY, id, frame });
        };
        at_body(owner, simulation).map(|end| End { frame, ..end }).or_else(|| {
            refuse(joint, simulation, || format!("holds the body of entity {owner}, which is invalid or on another layer: put all on one layer"))
        })
    }
}

/// Returns the end at the entity's own body, if that is on this layer and valid.
#[inline(always)]
fn at_body(id: EntityId, simulation: &Simulation) -> Option<End> {
    let body = simulation.find_body(id)?;
    simulation.details[body as usize].component.is_some().then_some(End { body, id, frame: body })
}

#[cold]
fn refuse<T>(
    joint: EntityId,
    simulation: &mut Simulation,
    problem: impl FnOnce() -> String,
) -> Option<T> {
    simulation.leave_out(joint, || format!("its `Joint` {}", problem()));
    None
}
