//! Bodies that move, collide and report their contacts.
//!
//! On each layer: find what touches; lift bodies out of walls; solve velocities; sweep each body to
//! its new place, sliding along walls; look at sensors.

mod components;
mod contacts;
mod gather;
mod narrow;
mod outlines;
mod queries;
mod solver;
mod stage;
mod sweep;

pub use components::{Body, BodyKind, Collider, Gravity};
pub use contacts::{Contact, ContactBegan, ContactEnded, Contacts};
use glam::Vec2;
use narrow::Findings;
pub use outlines::ColliderOutlines;
pub use queries::{RayHit, Space};
use stage::Stage;
use venus_ecs::prelude::*;

use crate::transform::{Transform, is_positive};

/// The plugin that moves every [`Body`] and collides every [`Collider`] and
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
    /// Without gravity, for lengths in pixels.
    pub fn new() -> Self {
        Self::default()
    }

    /// The first value of the [`Gravity`] resource.
    pub fn gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// The gap that still counts as touching; 0.1 at first. For lengths in metres, try 0.005.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }
}

impl Plugin for Physics {
    fn build(self, engine: &mut Engine) -> Result<()> {
        ensure!(
            is_positive(self.tolerance),
            "the tolerance is {}: it must be more than 0",
            self.tolerance
        );
        engine.insert_resource(Gravity(self.gravity));
        engine.insert_resource(Contacts::default());
        let (stage, findings, walls, touches) = Default::default();
        Ok(engine.add_subsystem(Stepper {
            tolerance: self.tolerance,
            stage,
            findings,
            walls,
            touches,
            fault: None,
        })?)
    }
}

/// What one tick works with.
#[derive(Clone, Copy)]
struct Conditions {
    dt: f32,
    gravity: Vec2,
    /// Shapes this near touch.
    margin: f32,
}

impl Conditions {
    /// Shapes may overlap by this much, and still slide past each other.
    fn slack(&self) -> f32 {
        self.margin / 5.0
    }

    fn up(&self) -> Vec2 {
        (-self.gravity).normalize_or(Vec2::NEG_Y)
    }

    /// How fast a shape leaves that came with `speed`. What gravity alone gives doesn't bounce, or
    /// nothing would come to rest.
    fn rebound(&self, speed: f32, bounce: f32) -> f32 {
        if speed > 2.0 * self.gravity.length() * self.dt { speed * bounce } else { 0.0 }
    }
}

/// Its fields are buffers. All that lasts from tick to tick is in the world.
struct Stepper {
    tolerance: f32,
    stage: Stage,
    findings: Findings,
    walls: sweep::WallIndex,
    touches: Vec<Contact>,
    fault: Option<String>,
}

impl Subsystem for Stepper {
    fn name(&self) -> String {
        "physics".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<()>()
    }

    fn begin(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let Gravity(gravity) = tick.resource()?;
        ensure!(gravity.is_finite(), "gravity is {gravity}: it must be finite");
        self.touches.clear();
        self.fault = None;
        let is_first = tick.ticks() == 0;
        let contacts = tick.resource_mut::<Contacts>()?;
        if is_first {
            // A level names no contacts, so a load has kept those of the last world.
            *contacts = Contacts::default();
        }
        contacts.sort();
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let Self { stage, findings, walls, touches, .. } = self;
        let now = Conditions {
            dt: tick.dt(),
            gravity: tick.resource::<Gravity>()?.0,
            margin: self.tolerance,
        };
        stage.gather(group, group.layer());
        self.fault = self.fault.take().or(stage.fault.take());
        if stage.movers.len() == 1 {
            return Ok(());
        }
        stage.accelerate(&now);
        walls.build(stage, &now);
        findings.find(stage, walls, &now);
        solver::solve(&mut findings.constraints, &mut stage.movers, &now);
        sweep::move_all(stage, walls, &now, touches);
        findings.report(stage, &now, tick.resource()?, touches);
        write_back(stage, group, now.dt);
        Ok(())
    }

    fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let (contacts, queue) = tick.split::<&mut Contacts>()?;
        contacts.replace(&mut self.touches, queue);
        self.fault.take().map_or(Ok(()), |fault| Err(anyhow!(fault)))
    }
}

fn write_back(stage: &Stage, group: &mut Group, dt: f32) {
    for mover in stage.movers.iter().filter(|mover| mover.has_body) {
        let shift = match group.parent(mover.id) {
            Some(parent) => Transform::in_world(group, parent).unapply_vector(mover.shift),
            None => mover.shift,
        };
        let Some(body) = group.get_mut::<Body>(mover.id) else { continue };
        (body.velocity, body.ground) = (mover.velocity, mover.ground);
        let turn = body.spin * dt;
        if let Some(transform) = group.get_mut::<Transform>(mover.id) {
            transform.position += shift;
            transform.rotation += turn;
        }
    }
}
