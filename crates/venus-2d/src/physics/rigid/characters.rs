//! Characters among rigid bodies.
//!
//! A character takes part in the substeps as a body that has no friction and doesn't turn. If no
//! dynamic body or joint has pushed it there, that result is dropped, and it moves exactly as under
//! the default solver. Otherwise the substeps give its velocity and its way. In both cases, the
//! default solver's sweep has the last word against walls.

use glam::{Vec2, Vec4Swizzles};

use super::bodies::Bodies;
use super::contact::RigidContact;
use super::joints::Joints;
use super::softness::Substep;
use crate::geometry::Convex;
use crate::physics::context::StepContext;
use crate::physics::fixture_index::FixtureIndex;
use crate::physics::narrow_phase::NarrowPhase;
use crate::physics::simulation::{ContactPlane, Simulation};
use crate::physics::solver;

/// A dynamic body gives way under a character, which then faces the edge of the next body or wall.
/// So it steps up edges that are at most this many margins high.
const STEP_HEIGHT: f32 = 10.0;

#[derive(Default)]
struct Character {
    body: u32,
    /// The sideways velocity of what it stands on, which it has in addition to its own.
    ride: Vec2,
    is_pushed: bool,
    is_held_by_wall: bool,
    /// How far it must rise to follow the slope of the dynamic body that it stands on, if any.
    rise: Option<f32>,
}

/// The awake characters, in the order of their bodies.
#[derive(Default)]
pub struct Characters(Vec<Character>);

impl Characters {
    fn find(&mut self, body: u32) -> Option<&mut Character> {
        let index = self.0.binary_search_by_key(&body, |character| character.body).ok()?;
        Some(&mut self.0[index])
    }

    /// Gives each character the sideways velocity of its ground.
    pub fn prepare(
        &mut self,
        simulation: &Simulation,
        bodies: &mut Bodies,
        contacts: &[RigidContact],
        context: &StepContext,
    ) {
        self.0.clear();
        for body in bodies
            .awake
            .iter()
            .map(|awake| awake.index)
            .filter(|&body| bodies.list[body as usize].is_character)
        {
            let platform = &simulation.bodies[simulation.bodies[body as usize].platform as usize];
            self.0.push(Character {
                body,
                ride: context.sideways(platform.velocity),
                ..Character::default()
            });
        }
        if self.0.is_empty() {
            return;
        }
        self.0.sort_by_key(|character| character.body);
        for contact in contacts {
            let Some(upper) = standing_side(contact, bodies, context) else { continue };
            let (body, floor) =
                (contact.plane.bodies[upper], contact.plane.bodies[1 - upper] as usize);
            if simulation.bodies[body as usize].platform as usize == floor
                && simulation.bodies[floor].is_dynamic()
                && let Some(character) = self.find(body)
            {
                let velocity = bodies.velocities[floor];
                character.ride =
                    context.sideways(velocity.xy() + contact.arms[1 - upper].perp() * velocity.z);
            }
        }
        for character in &self.0 {
            bodies.velocities[character.body as usize] += character.ride.extend(0.0).extend(0.0);
        }
    }

    /// Sets each character's velocity, and the correction that makes up the rest of its way.
    pub fn finish(
        &mut self,
        simulation: &mut Simulation,
        bodies: &mut Bodies,
        contacts: &[RigidContact],
        joints: &Joints,
        context: &StepContext,
        substep: &Substep,
    ) {
        if self.0.is_empty() {
            return;
        }
        for body in joints.constraints.iter().flat_map(|joint| joint.bodies) {
            if let Some(character) = self.find(body) {
                character.is_pushed = true;
            }
        }
        for contact in contacts {
            for (side, body) in contact.plane.bodies.into_iter().enumerate() {
                if bodies.list[body as usize].is_character
                    && let Some(character) = self.find(body)
                {
                    character.meet(contact, side, simulation, bodies, context);
                }
            }
        }
        let up = context.up;
        for character in &self.0 {
            let index = character.body as usize;
            if !character.is_pushed {
                simulation.accelerate(index, context);
                continue;
            }
            let body = &mut simulation.bodies[index];
            let (mut velocity, mut motion) =
                (bodies.velocities[index].xy() - character.ride, bodies.displacements[index].xy());
            if character.is_held_by_wall {
                // A rising lift carries a character without giving it speed.
                velocity -= up * (up.dot(velocity) - up.dot(body.velocity).max(0.0)).max(0.0);
            }
            if let Some(rise) = character.rise {
                motion += up * rise;
                body.step_height = STEP_HEIGHT * context.margin;
            } else if !character.is_held_by_wall {
                // One whole step falls further than several substeps do, and a jump must be the
                // same in both.
                motion += context.gravity
                    * (body.gravity_scale * context.dt * (context.dt - substep.dt) / 2.0);
            }
            (body.velocity, body.correction) = (velocity + 0.0, motion - velocity * context.dt);
        }
    }

    /// Moves the characters, and adds their contacts with walls to `narrow_phase`.
    pub fn sweep(
        &self,
        simulation: &mut Simulation,
        walls: &FixtureIndex,
        narrow_phase: &mut NarrowPhase,
        context: &StepContext,
        hits: &mut Vec<ContactPlane>,
    ) {
        let indices = || self.0.iter().map(|character| character.body as usize);
        for index in indices() {
            for fixture in simulation.details[index].fixtures.clone() {
                if !simulation.fixtures[fixture].sensor {
                    let area = simulation.swept_bounds(&simulation.fixtures[fixture], context);
                    walls.for_each_in(&area, |wall| {
                        narrow_phase.add_pair([wall, fixture], simulation, walls, context)
                    });
                }
            }
        }
        narrow_phase.finish(simulation, context);
        solver::limit_slopes(&narrow_phase.constraints, &mut simulation.bodies, context);
        solver::solve(&mut narrow_phase.constraints, &mut simulation.bodies, context);
        for index in indices() {
            simulation.sweep(index, walls, context, hits);
        }
    }
}

impl Character {
    /// Takes note of a solved contact, in which the character is the body on this `side`.
    fn meet(
        &mut self,
        contact: &RigidContact,
        side: usize,
        simulation: &Simulation,
        bodies: &mut Bodies,
        context: &StepContext,
    ) {
        let (index, other) = (self.body as usize, contact.plane.bodies[1 - side]);
        let stands = standing_side(contact, bodies, context) == Some(side);
        if !simulation.bodies[other as usize].is_dynamic() {
            self.is_held_by_wall |= stands && contact.has_pushed;
            return;
        }
        let speed = contact.opening(&contact.deepest(bodies), &bodies.velocities);
        let snaps = stands
            && simulation.bodies[index].platform == other
            && speed <= context.gravity.length() * context.dt;
        if !contact.has_pushed && !snaps {
            return;
        }
        self.is_pushed = true;
        let away = (if side == 1 { contact.direction } else { -contact.direction })
            .extend(0.0)
            .extend(0.0);
        let distance = contact.current_distance(bodies);
        // A game sets a character's velocity anew in each tick, which would drive it through a
        // light body that can't give way. So it is held back, but only by as much as it has moved
        // itself.
        let min_distance = (contact.plane.separation.distance * 0.8).min(-context.margin);
        if distance < min_distance {
            let advance = -away.dot(bodies.displacements[index]);
            bodies.displacements[index] +=
                away * (min_distance - distance).min(advance + context.margin).max(0.0);
            let approach = (-speed).min(-away.dot(bodies.velocities[index]));
            bodies.velocities[index] += away * approach.max(0.0);
        } else if snaps && distance > 0.0 && !self.is_held_by_wall && self.rise.is_none() {
            bodies.displacements[index] -= away * distance;
        }
        if stands {
            let walk = bodies.displacements[index].xy() - self.ride * context.dt;
            let normal = contact.plane.separation.normal;
            let rise = -normal.dot(context.sideways(walk)) / normal.dot(context.up);
            self.rise = Some(self.rise.map_or(rise, |other| other.max(rise)));
        }
    }
}

/// Returns the face of `shape` that a character can step onto, if it is that low. `offset` moves
/// the character.
pub fn find_step(
    shape: Convex,
    character: Convex,
    offset: Vec2,
    context: &StepContext,
) -> Option<usize> {
    shape.vertices.iter().position(|face| {
        context.is_floor(face.normal)
            && character.extent(-face.normal, face.point - offset) + shape.radius
                < STEP_HEIGHT * context.margin
    })
}

/// Returns which of the contact's two bodies is a character that the other is a floor for.
fn standing_side(contact: &RigidContact, bodies: &Bodies, context: &StepContext) -> Option<usize> {
    let upward = contact.plane.separation.normal.dot(context.up);
    let upper = usize::from(upward > 0.0);
    (upward.abs() >= context.floor_dot
        && bodies.list[contact.plane.bodies[upper] as usize].is_character)
        .then_some(upper)
}
