//! A contact between two fixtures, during one tick.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};
use venus_ecs::EntityId;

use super::bodies::Bodies;
use crate::geometry::{Manifold, Separation};
use crate::physics::Contact;
use crate::physics::context::StepContext;
use crate::physics::simulation::{ContactPlane, Fixture, Simulation};

/// Tells a contact from one tick to the next: each of its two entities, with the number of its
/// part.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactId(EntityId, u32, EntityId, u32);

impl ContactId {
    /// Orders contacts by their first fixture's `rank`, and then by their second's.
    #[inline]
    pub fn key(&self) -> u128 {
        u128::from(rank(self.0, self.1)) << 64 | u128::from(rank(self.2, self.3))
    }
}

#[inline]
pub fn rank(entity: EntityId, part: u32) -> u64 {
    (entity.slot() as u64) << 32 | u64::from(part)
}

/// One point of a contact, which keeps its direction and its levers throughout the tick.
#[derive(Clone, Copy, Default)]
pub struct Point {
    /// At the start of the tick.
    pub distance: f32,
    /// For each body, how far the point moves along the direction as the body turns by one radian.
    pub levers: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct RigidContact {
    /// Only its first body can be a wall's.
    pub plane: ContactPlane,
    parts: [u32; 2],
    /// The direction in which it pushes the second body. It differs from the normal only for a
    /// character.
    pub direction: Vec2,
    pub points: [Point; 2],
    pub point_count: u8,
    /// From each body's centre of mass to its deepest point.
    pub arms: [Vec2; 2],
    pub friction: f32,
    pub restitution: f32,
    /// The forces at the two points, and that of friction.
    pub forces: [f32; 3],
    pub has_pushed: bool,
    /// The distance at the end of the tick, once the contact has been reported.
    end_distance: Option<f32>,
}

impl RigidContact {
    /// `manifold` was found with the second fixture moved by `offset`.
    #[inline]
    pub fn new(
        fixtures @ [a, b]: [&Fixture; 2],
        manifold: &Manifold,
        offset: Vec2,
        simulation: &Simulation,
        bodies: &Bodies,
        context: &StepContext,
    ) -> Self {
        let (normal, deepest) = (manifold.normal, manifold.deepest());
        let travel = normal.dot(offset);
        let plane =
            ContactPlane::new(fixtures, Separation { normal, distance: deepest.distance - travel });
        let has_character =
            fixtures.iter().any(|fixture| bodies.list[fixture.body as usize].is_character);
        let direction = if has_character {
            character_direction(&plane, simulation, bodies, context)
        } else {
            normal
        };
        let centers = plane.bodies.map(|body| bodies.list[body as usize].center);
        let arms = |position: Vec2, distance: f32| {
            [position - centers[0], position - centers[1] - offset + normal * distance]
        };
        let mut points = manifold.points.map(|point| Point {
            distance: point.distance - travel,
            levers: arms(point.position, point.distance).map(|arm| arm.perp_dot(direction)),
        });
        if has_character {
            let is_wall = !simulation.bodies[a.body as usize].is_dynamic();
            for point in &mut points {
                // The sweep moves a character out of walls.
                point.distance = if is_wall { point.distance.max(0.0) } else { point.distance }
                    / normal.dot(direction);
            }
        }
        Self {
            plane,
            parts: [a.part, b.part],
            direction,
            points,
            point_count: manifold.count,
            arms: arms(deepest.position, deepest.distance),
            friction: if has_character { 0.0 } else { a.friction.max(b.friction) },
            restitution: a.restitution.max(b.restitution),
            forces: [0.0; 3],
            has_pushed: false,
            end_distance: None,
        }
    }

    #[inline]
    pub fn id(&self) -> ContactId {
        ContactId(self.plane.entities[0], self.parts[0], self.plane.entities[1], self.parts[1])
    }

    /// Returns how fast a point opens, given the bodies' velocities, or how far it has opened,
    /// given their displacements.
    #[inline]
    pub fn opening(&self, point: &Point, states: &[Vec4]) -> f32 {
        let [a, b] = self.plane.bodies.map(|body| states[body as usize]);
        self.direction.dot(Vec2::new(b.x - a.x, b.y - a.y)) + point.levers[1] * b.z
            - point.levers[0] * a.z
    }

    /// Returns the point that is deepest after the displacements so far.
    pub fn deepest(&self, bodies: &Bodies) -> Point {
        let [first, second] =
            self.points.map(|point| point.distance + self.opening(&point, &bodies.displacements));
        self.points[usize::from(second < first)]
    }

    /// Returns the distance after the displacements so far.
    #[inline]
    pub fn current_distance(&self, bodies: &Bodies) -> f32 {
        let [first, second] =
            self.points.map(|point| point.distance + self.opening(&point, &bodies.displacements));
        if first < second { first } else { second }
    }

    /// Adds the contact to `contacts` if the shapes have touched, and records the ground.
    #[inline]
    pub fn report(
        &mut self,
        simulation: &mut Simulation,
        bodies: &Bodies,
        context: &StepContext,
        contacts: &mut Vec<Contact>,
    ) {
        let [first, second] = self.plane.bodies;
        if bodies.list[second as usize].is_character
            && bodies.list[first as usize].inverse_mass == 0.0
        {
            // The sweep reports these.
            return;
        }
        let distance = self.current_distance(bodies);
        self.end_distance = Some(distance);
        self.plane.report(distance, self.has_pushed, &mut simulation.bodies, context, contacts);
    }

    #[inline]
    pub fn plane_at_end(&self) -> Option<ContactPlane> {
        let separation = Separation { distance: self.end_distance?, ..self.plane.separation };
        Some(ContactPlane { separation, ..self.plane })
    }
}

/// A floor pushes a character straight up, so that it doesn't slide. A steep surface that it walks
/// into pushes it straight back, so that it doesn't climb.
fn character_direction(
    plane: &ContactPlane,
    simulation: &Simulation,
    bodies: &Bodies,
    context: &StepContext,
) -> Vec2 {
    let normal = plane.separation.normal;
    let (sign, upper) = if normal.dot(context.up) > 0.0 { (1.0, 1) } else { (-1.0, 0) };
    let [character, surface] = [upper, 1 - upper].map(|side| plane.bodies[side] as usize);
    if !bodies.list[character].is_character {
        return normal;
    }
    if context.is_floor(normal * sign) {
        return context.up * sign;
    }
    let [character, surface] = [character, surface].map(|body| &simulation.bodies[body]);
    let (velocity, away) =
        ((character.velocity - surface.velocity) * sign, context.sideways(normal));
    let is_falling_onto = (normal - away).dot(velocity) < away.dot(velocity).min(0.0)
        && character.previous_ground.is_none();
    if context.is_steep(normal * sign) && !is_falling_onto {
        away.normalize_or(normal)
    } else {
        normal
    }
}
