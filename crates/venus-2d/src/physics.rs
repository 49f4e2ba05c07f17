//! Moves bodies, resolves their collisions and reports their contacts.
//!
//! Each tick simulates every layer on its own, in these steps:
//!
//! 1. `gather` copies the layer's components into a `Simulation`: a solver body for each [`Body`],
//!    and a fixture for each convex part of a [`Collider`]. Gravity and drag are then applied.
//! 2. The broad phase finds the pairs of fixtures whose swept bounds overlap. `narrow_phase` turns
//!    them into contact constraints, and moves bodies out of walls. A wall is any static or
//!    kinematic fixture that isn't a sensor.
//! 3. `solver` corrects velocities and overlaps with sequential impulses.
//! 4. `sweep` moves each dynamic body with continuous collision detection against the walls.
//! 5. `narrow_phase` reports the contacts, including those of sensors, and the new positions and
//!    velocities are written back.
//!
//! After the last layer, `contacts` compares the contacts with the previous tick's and emits
//! events.
//!
//! # Invariants
//!
//! - All state that outlasts a tick is in saved components and resources, so a load, an undo or a
//!   rollback continues exactly as the original did.
//! - Only `+ - * /`, square roots and libm are used, so results are the same on every platform.
//!   Recordings depend on the order of the floating-point operations.
//! - An invalid entity is left out. The others still move, and the tick then returns an error.

mod components;
mod contacts;
mod gather;
mod narrow_phase;
mod outlines;
mod queries;
mod simulation;
mod solver;
mod sweep;

pub use components::{Body, BodyKind, Collider, Gravity};
pub use contacts::{Contact, ContactBegan, ContactEnded, Contacts};
use glam::Vec2;
use narrow_phase::NarrowPhase;
pub use outlines::ColliderOutlines;
pub use queries::{RayHit, Space};
use simulation::Simulation;
use venus_ecs::prelude::*;

use crate::transform::{Transform, is_positive};

/// The plugin that moves every [`Body`], and resolves the collisions of every [`Collider`] and
/// [`TileMap`](crate::TileMap), layer by layer. Its subsystem is named `"physics"`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Physics {
    gravity: Vec2,
    tolerance: f32,
}

impl Default for Physics {
    fn default() -> Self {
        Self { gravity: Vec2::ZERO, tolerance: 0.1 }
    }
}

impl Physics {
    /// Creates the plugin with no gravity, and a tolerance that suits lengths in pixels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the initial value of the [`Gravity`] resource.
    pub fn gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// Sets the largest gap at which two shapes count as touching. It must be more than 0, and is
    /// 0.1 by default. For lengths in metres, try 0.005.
    #[doc(alias("slop", "margin", "skin"))]
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }
}

impl Plugin for Physics {
    fn build(self, engine: &mut Engine) -> Result<()> {
        ensure!(
            is_positive(self.tolerance),
            "the physics tolerance is {}: it must be more than 0",
            self.tolerance
        );
        engine.insert_resource(Gravity(self.gravity));
        engine.insert_resource(Contacts::default());
        engine.add_subsystem(PhysicsSubsystem {
            tolerance: self.tolerance,
            ..PhysicsSubsystem::default()
        })?;
        Ok(())
    }
}

/// The values that are constant during one tick.
#[derive(Clone, Copy)]
struct StepContext {
    dt: f32,
    gravity: Vec2,
    /// Shapes that are at most this far apart count as touching.
    margin: f32,
}

impl StepContext {
    /// Returns the linear slop: how far shapes may overlap and still slide past each other.
    fn slop(&self) -> f32 {
        self.margin / 5.0
    }

    fn up(&self) -> Vec2 {
        (-self.gravity).normalize_or(Vec2::NEG_Y)
    }

    /// Returns the speed at which a shape bounces back from an impact at `speed`. Below the
    /// restitution threshold, which is two ticks of gravity, that is 0, so that bodies come to
    /// rest.
    fn rebound_speed(&self, speed: f32, restitution: f32) -> f32 {
        if speed > 2.0 * self.gravity.length() * self.dt { speed * restitution } else { 0.0 }
    }
}

/// The subsystem. Apart from the tolerance, its fields are buffers that are refilled every tick.
#[derive(Default)]
struct PhysicsSubsystem {
    tolerance: f32,
    simulation: Simulation,
    narrow_phase: NarrowPhase,
    walls: sweep::WallIndex,
    new_contacts: Vec<Contact>,
    error: Option<String>,
}

impl Subsystem for PhysicsSubsystem {
    fn name(&self) -> String {
        "physics".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<()>()
    }

    fn begin(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let Gravity(gravity) = tick.resource()?;
        ensure!(gravity.is_finite(), "gravity is {gravity}: it must be finite");
        self.new_contacts.clear();
        self.error = None;
        let is_first_tick = tick.ticks() == 0;
        let contacts = tick.resource_mut::<Contacts>()?;
        if is_first_tick {
            // A level file has no contacts, so loading one keeps those of the previous world.
            *contacts = Contacts::default();
        }
        contacts.tidy();
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let Self { simulation, narrow_phase, walls, new_contacts, .. } = self;
        let context = StepContext {
            dt: tick.dt(),
            gravity: tick.resource::<Gravity>()?.0,
            margin: self.tolerance,
        };
        simulation.gather(group, group.layer());
        self.error = self.error.take().or(simulation.error.take());
        // Only the static body is there, so nothing can move.
        if simulation.bodies.len() == 1 {
            return Ok(());
        }
        simulation.integrate_velocities(&context);
        walls.build(simulation, &context);
        narrow_phase.collide(simulation, walls, &context);
        solver::solve(&mut narrow_phase.constraints, &mut simulation.bodies, &context);
        sweep::integrate_positions(simulation, walls, &context, new_contacts);
        narrow_phase.report_contacts(simulation, &context, tick.resource()?, new_contacts);
        write_back(simulation, group, context.dt);
        Ok(())
    }

    fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let (contacts, queue) = tick.split::<&mut Contacts>()?;
        contacts.replace(&mut self.new_contacts, queue);
        match self.error.take() {
            Some(message) => Err(anyhow!(message)),
            None => Ok(()),
        }
    }
}

/// Copies the simulation's results into the `Body` and `Transform` components.
fn write_back(simulation: &Simulation, group: &mut Group, dt: f32) {
    for solved in simulation.bodies.iter().filter(|solved| solved.has_component) {
        let displacement = match group.parent(solved.id) {
            Some(parent) => Transform::in_world(group, parent).unapply_vector(solved.displacement),
            None => solved.displacement,
        };
        let Some(body) = group.get_mut::<Body>(solved.id) else { continue };
        body.velocity = solved.velocity;
        body.ground = solved.ground;
        let rotation = body.spin * dt;
        if let Some(transform) = group.get_mut::<Transform>(solved.id) {
            transform.position += displacement;
            transform.rotation += rotation;
        }
    }
}
