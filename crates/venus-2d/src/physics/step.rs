//! What the two solvers have in common: their interface, and the first and last steps of a tick.

use glam::Vec2;
use venus_ecs::prelude::*;

use super::body::Load;
use super::context::StepContext;
use super::hierarchy::Hierarchy;
use super::simulation::{BodyDetails, Simulation, SolverBody};
use super::{Body, Contact, Crushed};
use crate::transform::Transform;

/// What the layers report in one tick. It becomes events after the last of them.
#[derive(Default)]
pub struct Reports {
    pub contacts: Vec<Contact>,
    pub crushed: Vec<Crushed>,
}

pub trait Solver {
    /// Runs before the first layer. Returns false if the tick must change nothing.
    fn begin(&mut self, _: &mut Tick) -> Result<bool> {
        Ok(true)
    }

    /// Simulates one layer, which has just been gathered, and writes the results to its entities.
    fn step(
        &mut self,
        simulation: &mut Simulation,
        group: &mut Group,
        tick: &mut Tick,
        context: &StepContext,
        reports: &mut Reports,
    ) -> Result<()>;
}

impl Simulation {
    /// Applies a whole tick of forces, gravity and drag to a dynamic body. A character also gets
    /// the motion of the platform that it stands on.
    #[inline]
    pub fn accelerate(&mut self, index: usize, context: &StepContext) {
        let (dt, details) = (context.dt, &mut self.details[index]);
        let platform_motion = self.bodies[self.bodies[index].platform as usize].velocity * dt;
        let body = &mut self.bodies[index];
        let (center, inverse_inertia) = (details.moments.centroid, details.inverse_inertia(body));
        let Some(component) = &mut details.component else { return };
        for (load, duration) in [(component.impulse, 1.0), (component.force, dt)] {
            if load != Load::default() {
                let (linear, angular) = load.about(center);
                body.velocity += linear * (duration * body.inverse_mass);
                component.spin += angular * duration * inverse_inertia;
            }
        }
        body.velocity += context.gravity * (body.gravity_scale * dt);
        body.velocity /= 1.0 + component.drag * dt;
        component.spin /= 1.0 + component.angular_drag * dt;
        // Only the sideways part is kept. Depenetration and ground snapping do the rest.
        body.correction = context.sideways(platform_motion);
    }

    /// Copies a body's results into its `Body` and `Transform`. A parent that moves carries it
    /// along.
    #[inline]
    pub fn write_back(&self, index: usize, group: &mut Group, hierarchy: &mut Hierarchy) {
        let (solved, details) = (&self.bodies[index], &self.details[index]);
        let displacement = match (details.depth > 0).then(|| group.parent(solved.id)).flatten() {
            Some(parent) => match hierarchy.ancestry_of(group, parent).transform {
                Transform { scale: 0.0, .. } => Vec2::ZERO,
                outer => outer.unapply_vector(solved.displacement),
            },
            None => solved.displacement,
        };
        if let Some(transform) = write_body(solved, details, group) {
            transform.position += displacement;
            transform.rotation += details.turn;
        }
    }
}

/// Copies a body's results into its `Body`, and returns its `Transform`.
#[inline]
pub fn write_body<'g>(
    solved: &SolverBody,
    details: &BodyDetails,
    group: &'g mut Group,
) -> Option<&'g mut Transform> {
    let (force, impulse) = Default::default();
    let component = details.component?;
    *group.get_mut(solved.id)? = Body {
        velocity: solved.velocity,
        ground: solved.ground,
        force,
        impulse,
        asleep: false,
        ..component
    };
    group.get_mut(solved.id)
}
