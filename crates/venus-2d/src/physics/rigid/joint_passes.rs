//! Runs each part of a substep over all joints.
//!
//! In a chain, each joint bears the whole load beyond it, and one pass carries a pull over only a
//! link or two. So the joints between bodies that have at most two are solved several times, which
//! lets them be stiffer.

use glam::{Vec2, Vec4};

use super::bodies::Bodies;
use super::joint_solver::JointConstraint;
use super::pin_solver::PinSolver;
use super::softness::{Softness, Substep};
use crate::transform::Transform;

const CHAIN_ITERATIONS: usize = 4;

#[derive(Default)]
struct Set {
    pins: PinSolver,
    /// The joints that do more than keep two anchors together.
    with_rows: Vec<usize>,
}

#[derive(Default)]
pub struct JointPasses {
    chains: Set,
    others: Set,
    /// For each dynamic body, how many joints it has.
    counts: Vec<u8>,
    /// Each body's displacement in this tick, and the cosine and sine of its turn.
    motions: Vec<Vec4>,
}

impl Set {
    fn solve(
        &mut self,
        joints: &mut [JointConstraint],
        bodies: &mut Bodies,
        softness: Softness,
        substep: &Substep,
    ) {
        for &index in &self.with_rows {
            joints[index].solve(&mut bodies.velocities, softness, substep);
        }
        self.pins.solve(&mut bodies.velocities, softness);
    }
}

impl JointPasses {
    pub fn prepare(&mut self, joints: &[JointConstraint], bodies: &Bodies) {
        let Self { chains, others, counts, .. } = self;
        counts.clear();
        counts.resize(bodies.list.len(), 0);
        for joint in joints {
            for (body, inverse_mass) in joint.bodies.into_iter().zip(joint.inverse_masses) {
                counts[body as usize] =
                    counts[body as usize].saturating_add((inverse_mass > 0.0).into());
            }
        }
        for (set, is_chain) in [(chains, true), (others, false)] {
            let members = joints.iter().enumerate().filter(|(_, joint)| {
                joint.bodies.iter().all(|&body| counts[body as usize] <= 2) == is_chain
            });
            set.with_rows.clear();
            let members = members
                .inspect(|&(index, joint)| set.with_rows.extend(joint.has_rows().then_some(index)));
            let pinned = members
                .filter(|(_, joint)| joint.is_pinned())
                .map(|(index, joint)| (index, joint.bodies));
            set.pins.prepare(pinned, joints, bodies);
        }
    }

    pub fn warm_start(&self, joints: &[JointConstraint], bodies: &mut Bodies) {
        for set in [&self.chains, &self.others] {
            for &index in &set.with_rows {
                joints[index].warm_start(&mut bodies.velocities);
            }
            set.pins.warm_start(&mut bodies.velocities);
        }
    }

    /// Solves the joints as springs, which pull errors back.
    pub fn solve(
        &mut self,
        joints: &mut [JointConstraint],
        bodies: &mut Bodies,
        substep: &Substep,
    ) {
        self.others.solve(joints, bodies, substep.joints, substep);
        for _ in 0..CHAIN_ITERATIONS {
            self.chains.solve(joints, bodies, substep.chains, substep);
        }
    }

    /// Solves the joints rigidly, after the bodies have moved.
    pub fn relax(
        &mut self,
        joints: &mut [JointConstraint],
        bodies: &mut Bodies,
        substep: &Substep,
    ) {
        if joints.is_empty() {
            return;
        }
        self.motions.clear();
        self.motions.extend(bodies.displacements.iter().map(|moved| {
            let rotation = rotation(moved.z);
            Vec4::new(moved.x, moved.y, rotation.x, rotation.y)
        }));
        for (set, iterations) in [(&mut self.others, 1), (&mut self.chains, CHAIN_ITERATIONS)] {
            for &index in &set.with_rows {
                joints[index].update_pose(&bodies.displacements, &self.motions);
            }
            set.pins.update(&self.motions);
            for _ in 0..iterations {
                set.solve(joints, bodies, Softness::RIGID, substep);
            }
            for &index in &set.with_rows {
                joints[index].add_to_total();
            }
            set.pins.add_to_total();
        }
    }

    pub fn finish(&self, joints: &mut [JointConstraint]) {
        self.chains.pins.finish(joints);
        self.others.pins.finish(joints);
    }
}

/// Returns the unit vector at an angle. Most bodies turn little in a tick, and a series is faster
/// there.
#[inline]
fn rotation(angle: f32) -> Vec2 {
    let squared = angle * angle;
    if squared > 0.04 {
        return Transform::default().with_rotation(angle).direction();
    }
    let cosine = 1.0 - squared * (0.5 - squared * (1.0 / 24.0));
    Vec2::new(cosine, angle * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0))))
}
