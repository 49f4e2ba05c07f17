//! Turns a layer's `Joint` components into constraints, and writes their forces back.

use glam::Vec2;
use venus_ecs::prelude::*;

use super::bodies::{Bodies, Status, wrap};
use super::fingerprint;
use super::joint_ends::{End, EndFinder, Frame};
use super::joint_solver::{Impulses, JointConstraint, Pose};
use super::softness::{Softness, Substep};
use crate::physics::context::StepContext;
use crate::physics::joint::Resolved;
use crate::physics::simulation::{JointedPairs, STATIC_BODY, Simulation};
use crate::physics::{Joint, JointBroke, JointKind};

#[derive(Default)]
pub struct Joints {
    pub constraints: Vec<JointConstraint>,
    /// The entity of each constraint.
    entities: Vec<EntityId>,
    /// Each sleeping body with the fingerprint of one of its joints.
    pub fingerprints: Vec<(u32, u64)>,
    ends: EndFinder,
}

impl Joints {
    /// Reads the group's joints, and fills in the defaults of new ones.
    pub fn gather(&mut self, simulation: &mut Simulation, group: &mut Group, substep: &Substep) {
        self.constraints.clear();
        self.entities.clear();
        self.fingerprints.clear();
        if group.query::<&Joint>().next().is_none() {
            return;
        }
        let mut new = Vec::new();
        self.ends.reset(simulation);
        for (id, joint) in group.query::<(EntityId, &Joint)>() {
            let Some(ends) = self.ends.find(id, joint, simulation, group) else { continue };
            let frames = [self.ends.frame(ends[0]), self.ends.frame(ends[1])];
            let resolved = joint.resolved(&frames[1].transform, &frames[0].transform);
            self.constraints.push(constraint(joint, &resolved, ends, frames, simulation, substep));
            self.entities.push(id);
            for End { body, .. } in ends {
                if simulation.details[body as usize]
                    .component
                    .as_ref()
                    .is_some_and(|body| body.asleep)
                {
                    let constraint = &self.constraints[self.constraints.len() - 1];
                    self.fingerprints
                        .push((body, fingerprint::of_joint(joint, constraint, simulation)));
                }
            }
            if !joint.collides && joint.other.is_some() {
                simulation.jointed.0.insert(JointedPairs::key([ends[0].id, ends[1].id]));
            }
            if joint.other_anchor.is_none()
                || joint.angle.is_none()
                || joint.length != resolved.length
            {
                new.push((id, resolved));
            }
        }
        for (id, Resolved { other_anchor, angle, length }) in new {
            if let Some(joint) = group.get_mut::<Joint>(id) {
                (joint.other_anchor, joint.angle, joint.length) =
                    (Some(other_anchor), Some(angle), length);
            }
        }
    }

    /// Drops the constraints of sleeping bodies, and gives the others their masses.
    pub fn keep_awake_ones(&mut self, bodies: &mut Bodies) {
        let mut kept = 0;
        for index in 0..self.constraints.len() {
            let joint = &mut self.constraints[index];
            let pair = joint.bodies.map(|body| &bodies.list[body as usize]);
            if pair.iter().all(|body| body.status != Status::Awake) {
                continue;
            }
            joint.drop_unused_impulses();
            joint.inverse_masses = pair.map(|body| body.inverse_mass);
            joint.inverse_inertias = pair.map(|body| body.inverse_inertia);
            if pair.iter().any(|body| body.status == Status::Driven)
                || joint.motor.is_some_and(|motor| motor.speed != 0.0)
            {
                keep_awake(joint, bodies);
            }
            if kept < index {
                (self.constraints[kept], self.entities[kept]) =
                    (self.constraints[index], self.entities[index]);
            }
            kept += 1;
        }
        self.constraints.truncate(kept);
        self.entities.truncate(kept);
    }

    /// Stores each joint's forces, and breaks those that bore too much.
    pub fn write_back(
        &self,
        bodies: &mut Bodies,
        group: &mut Group,
        tick: &mut Tick,
        context: &StepContext,
        substep: &Substep,
    ) {
        for (constraint, &entity) in self.constraints.iter().zip(&self.entities) {
            let Some(joint) = group.get_mut::<Joint>(entity) else { continue };
            let (linear, angular) = constraint.total;
            joint.reaction = [linear.length() / context.dt, angular.abs() / context.dt];
            joint.warm_start = constraint.impulses.to_forces(substep.inverse_dt);
            if joint.break_force.is_some_and(|max| joint.force() > max)
                || joint.break_torque.is_some_and(|max| joint.torque() > max)
            {
                keep_awake(constraint, bodies);
                tick.remove::<Joint>(entity);
                tick.emit(JointBroke { entity, joint: *joint });
            }
        }
    }
}

fn keep_awake(joint: &JointConstraint, bodies: &mut Bodies) {
    for body in joint.bodies {
        bodies.list[body as usize].is_restless = true;
    }
}

#[inline(always)]
fn constraint(
    joint: &Joint,
    resolved: &Resolved,
    ends: [End; 2],
    frames: [&Frame; 2],
    simulation: &Simulation,
    substep: &Substep,
) -> JointConstraint {
    let [other, own] = frames;
    // These are relative to the entities, which is more precise far from the origin.
    let offset =
        |frame: &Frame, anchor: Vec2| frame.direction.rotate(anchor * frame.transform.scale);
    let offsets = [offset(other, resolved.other_anchor), offset(own, joint.anchor)];
    let arm = |side: usize| {
        let details = &simulation.details[ends[side].body as usize];
        let from_body =
            frames[side].transform.position - details.transform.position + offsets[side];
        if ends[side].body == STATIC_BODY {
            Vec2::ZERO
        } else {
            from_body - details.moments.centroid
        }
    };
    // An angle is measured the shorter way round from the middle of its limits.
    let middle = match joint.limits {
        Some([min, max]) if joint.kind == JointKind::Revolute => min.midpoint(max),
        _ => 0.0,
    };
    let start = Pose {
        arms: [arm(0), arm(1)],
        gap: own.transform.position - other.transform.position + (offsets[1] - offsets[0]),
        axis: if joint.axis == Vec2::ZERO {
            Vec2::ZERO
        } else {
            other.direction.rotate(joint.axis).normalize()
        },
        angle: wrap(own.transform.rotation - other.transform.rotation - resolved.angle - middle)
            + middle,
    };
    JointConstraint {
        kind: joint.kind,
        bodies: [ends[0].body, ends[1].body],
        inverse_masses: [0.0; 2],
        inverse_inertias: [0.0; 2],
        start,
        pose: start,
        length: resolved.length.unwrap_or(0.0),
        limits: joint.limits,
        motor: joint.motor,
        spring: joint
            .spring
            .map(|spring| Softness::new(spring.frequency, spring.damping, substep.dt)),
        impulses: Impulses::from_forces(&joint.warm_start, substep.dt),
        total: (Vec2::ZERO, 0.0),
    }
}
