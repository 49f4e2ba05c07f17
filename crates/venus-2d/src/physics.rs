//! Moves bodies, resolves their collisions and reports their contacts.
//!
//! Each tick simulates every layer on its own. `gather` copies the layer's components into a
//! `Simulation`: a solver body for each [`Body`], and a fixture for each convex part of a
//! [`Collider`]. A wall is any static or kinematic fixture that isn't a sensor. One of two solvers
//! then moves the bodies: `simple`, or `rigid`, which also rotates them. After the last layer,
//! `contacts` compares the contacts with the previous tick's and emits events.
//!
//! # Invariants
//!
//! - All state that outlasts a tick is in saved components and resources, so a load, an undo or a
//!   rollback continues exactly as the original did. A cache is checked against the world before
//!   each use.
//! - Only `+ - * /`, square roots and libm are used, so results are the same on every platform.
//!   Recordings depend on the order of the floating-point operations.
//! - An invalid entity is left out. The others still move, and the tick then returns an error.

mod body;
mod collider;
mod contacts;
mod context;
mod crush;
mod energy;
mod fixture_index;
mod gather;
mod hierarchy;
mod impact_zones;
mod joint;
mod narrow_phase;
mod outlines;
mod per_layer;
mod placements;
mod queries;
mod rigid;
mod shared;
mod simple;
mod simulation;
mod solver;
mod step;
mod sweep;
mod union_find;

use std::f32::consts::FRAC_PI_2;

pub use body::{Body, BodyKind, Gravity};
pub use collider::Collider;
pub use contacts::{Contact, ContactBegan, ContactEnded, Contacts};
use context::{MIN_FLOOR_DOT, StepContext};
pub use crush::Crushed;
use glam::Vec2;
pub use joint::{Joint, JointBroke, JointKind, Motor, Spring};
pub use outlines::ColliderOutlines;
pub use queries::{RayHit, Space};
use rigid::RigidSolver;
use shared::SharedSimulations;
use simple::SimpleSolver;
use step::{Reports, Solver};
use venus_ecs::prelude::*;

use crate::numbers::is_positive;

const MAX_SUBSTEPS: u32 = 64;

/// The plugin that moves every [`Body`], and resolves the collisions of every [`Collider`] and
/// [`TileMap`](crate::TileMap), layer by layer. Its subsystem is named `"physics"`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Physics {
    gravity: Vec2,
    tolerance: f32,
    max_slope: Option<f32>,
    substeps: u32,
    /// This is a function, so that a game that doesn't choose the other solver doesn't link it.
    rigid_solver: Option<NewSolver>,
}

type NewSolver = fn(&mut Engine, u32) -> Box<dyn Solver>;

impl Default for Physics {
    fn default() -> Self {
        Self {
            gravity: Vec2::ZERO,
            tolerance: 0.1,
            max_slope: None,
            substeps: 8,
            rigid_solver: None,
        }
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

    /// Sets the steepest slope that counts as [ground](Body::ground), in radians. A character walks
    /// up no steeper one, and slides down it. By default it is a little over 45°.
    #[doc(alias("slope_limit", "floor_max_angle"))]
    pub fn max_slope(self, radians: f32) -> Self {
        Self { max_slope: Some(radians), ..self }
    }

    /// Chooses the rigid body solver, in which bodies topple, roll and sleep, and [`Joint`]s work.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// let mut engine = Engine::new();
    /// engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0)).rigid_bodies())?;
    /// let slope = Transform::at(0.0, 20.0).with_rotation(0.2);
    /// engine.spawn((slope, Collider::rect(400.0, 10.0).with_friction(0.6)));
    /// let ball = engine.spawn((Transform::default(), Collider::circle(8.0), Body::dynamic()));
    /// for _ in 0..60 {
    ///     engine.step(1.0 / 60.0)?;
    /// }
    /// assert!(engine.get::<Body>(ball).unwrap().spin > 10.0);
    /// # venus_ecs::anyhow::Ok(())
    /// ```
    #[doc(alias("solver", "dynamics"))]
    pub fn rigid_bodies(self) -> Self {
        Self {
            rigid_solver: Some(|engine, substeps| Box::new(RigidSolver::new(engine, substeps))),
            ..self
        }
    }

    /// Sets into how many substeps the [rigid body solver](Self::rigid_bodies) divides a tick, from
    /// 1 to 64. The default is 8. More make stacks and joints stiffer, and take longer.
    #[doc(alias = "iterations")]
    pub fn substeps(self, substeps: u32) -> Self {
        Self { substeps, ..self }
    }
}

impl Plugin for Physics {
    fn build(self, engine: &mut Engine) -> Result<()> {
        let Self { gravity, tolerance, max_slope, substeps, rigid_solver } = self;
        ensure!(
            is_positive(tolerance),
            "the physics tolerance is {tolerance}: it must be more than 0"
        );
        ensure!(
            (1..=MAX_SUBSTEPS).contains(&substeps),
            "physics has {substeps} substeps: give it from 1 to {MAX_SUBSTEPS}"
        );
        let floor_dot = match max_slope {
            Some(angle) => {
                ensure!(
                    (0.0..FRAC_PI_2).contains(&angle),
                    "the slope limit is {angle}: it must be 0 or more and less than a right angle, in \
                     radians, such as `50f32.to_radians()`"
                );
                // Rounding errors must not make a slope of just this angle too steep.
                libm::cosf(angle) * 0.9999
            }
            None => MIN_FLOOR_DOT,
        };
        engine.insert_resource(Gravity(gravity));
        engine.insert_resource(Contacts::default());
        engine.insert_resource(SharedSimulations::default());
        let solver = match rigid_solver {
            Some(new) => new(engine, substeps),
            None => Box::new(SimpleSolver::default()),
        };
        engine.add_subsystem(PhysicsSubsystem {
            tolerance,
            floor_dot,
            solver,
            is_running: false,
            reports: Reports::default(),
            error: None,
        })?;
        Ok(())
    }
}

/// The subsystem. Apart from the settings, nothing in it matters beyond one tick.
struct PhysicsSubsystem {
    tolerance: f32,
    floor_dot: f32,
    solver: Box<dyn Solver>,
    is_running: bool,
    reports: Reports,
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
        self.reports.contacts.clear();
        self.reports.crushed.clear();
        self.error = None;
        let is_first_tick = tick.ticks() == 0;
        let contacts = tick.resource_mut::<Contacts>()?;
        if is_first_tick {
            // A level file has no contacts, so loading one keeps those of the previous world.
            *contacts = Contacts::default();
        }
        contacts.tidy();
        self.is_running = self.solver.begin(tick)?;
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        if !self.is_running {
            return Ok(());
        }
        let &Gravity(gravity) = tick.resource()?;
        let context = StepContext {
            dt: tick.dt(),
            gravity,
            up: (-gravity).normalize_or(Vec2::NEG_Y),
            margin: self.tolerance,
            floor_dot: self.floor_dot,
        };
        let mut result = Ok(());
        let shared = tick.resource::<SharedSimulations>().cloned().unwrap_or_default();
        shared.update(group.layer(), |simulation| {
            simulation.gather(group, group.layer());
            result = self.solver.step(simulation, group, tick, &context, &mut self.reports);
            self.error = self.error.take().or(simulation.error.take());
        });
        result
    }

    fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        if !self.is_running {
            return Ok(());
        }
        let (contacts, queue) = tick.split::<&mut Contacts>()?;
        contacts.replace(&mut self.reports.contacts, queue);
        for &event in &self.reports.crushed {
            queue.emit(event);
        }
        match self.error.take() {
            Some(message) => Err(anyhow!(message)),
            None => Ok(()),
        }
    }
}
