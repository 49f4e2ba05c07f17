//! Keeps restitution from adding energy.
//!
//! Each bouncing constraint asks for a speed that suits its own pair. Where a body has several
//! contacts, those demands can conflict, and meeting them all would add energy. So each group of
//! touching bodies gets only as much of its change of velocity as its energy allows. Scaling all of
//! a group's impulses alike keeps its momentum.

use glam::Vec2;

use super::context::StepContext;
use super::simulation::SolverBody;
use super::solver::Constraint;
use super::union_find::UnionFind;

/// The energy that a set of impulses adds, as a function of a factor `x` that scales them all:
/// `linear * x + quadratic * x * x / 2`.
#[derive(Clone, Copy, Default)]
pub struct EnergyChange {
    pub linear: f32,
    pub quadratic: f32,
}

impl EnergyChange {
    /// Returns the factor at which no energy is added, unless more than rounding errors is at
    /// stake.
    pub fn limit(&self) -> Option<f32> {
        let factor = -2.0 * self.linear / self.quadratic;
        (factor < 0.9999).then(|| factor.max(0.0))
    }
}

#[derive(Clone, Copy, Default)]
struct Group {
    energy: EnergyChange,
    max_restitution: f32,
}

#[derive(Default)]
pub struct EnergyLimit {
    /// The velocities before the constraints were solved. It is empty if nothing bounces.
    velocities: Vec<Vec2>,
    sets: UnionFind,
    groups: Vec<Group>,
}

impl EnergyLimit {
    pub fn before_solving(&mut self, constraints: &[Constraint], bodies: &[SolverBody]) {
        self.velocities.clear();
        if constraints.iter().any(Constraint::bounces) {
            self.velocities.extend(bodies.iter().map(|body| body.velocity));
        }
    }

    pub fn after_solving(
        &mut self,
        constraints: &[Constraint],
        bodies: &mut [SolverBody],
        context: &StepContext,
    ) {
        if self.velocities.is_empty() {
            return;
        }
        let Self { velocities, sets, groups } = self;
        sets.reset(bodies.len());
        groups.clear();
        groups.resize(bodies.len(), Group::default());
        for constraint in constraints {
            if bodies[constraint.plane.bodies[0] as usize].is_dynamic() {
                sets.join(constraint.plane.bodies);
            }
        }
        for constraint in constraints {
            let [first, second] = constraint.plane.bodies;
            let (first, group) = (&bodies[first as usize], &mut groups[sets.find(second) as usize]);
            if constraint.bounces() {
                group.max_restitution = group.max_restitution.max(constraint.restitution);
            }
            if !first.is_dynamic() {
                // A moving wall does work.
                group.energy.linear -= constraint.impulse().dot(first.velocity);
            }
        }
        for ((body, &before), index) in bodies.iter().zip(&*velocities).zip(0..) {
            if body.velocity != before {
                let energy = &mut groups[sets.find(index) as usize].energy;
                let impulse = (body.velocity - before) / body.inverse_mass;
                let half_of_gravity = context.gravity * (body.gravity_scale * context.dt / 2.0);
                energy.linear += impulse.dot(before - half_of_gravity);
                energy.quadratic += impulse.dot(body.velocity - before);
            }
        }
        for ((body, &before), index) in bodies.iter_mut().zip(&*velocities).zip(0..) {
            let Group { energy, max_restitution } = groups[sets.find(index) as usize];
            // A restitution above 1, as of a pinball bumper, is meant to add energy.
            if max_restitution > 0.0
                && max_restitution <= 1.0
                && let Some(factor) = energy.limit()
            {
                body.velocity = before.lerp(body.velocity, factor);
            }
        }
    }
}
