//! Bounces, which are applied before the substep in which the shapes would meet.
//!
//! This follows Poisson's model: it finds the impulses that stop all colliding points together, and
//! then adds each one again times its restitution.

use glam::Vec2;

use super::bodies::Bodies;
use super::contact::{Point, RigidContact};
use super::softness::Substep;
use crate::physics::context::StepContext;
use crate::physics::energy::EnergyChange;
use crate::physics::simulation::Simulation;

/// One bounce can cause another at once, as in Newton's cradle.
const MAX_ROUNDS: usize = 8;
const ITERATIONS: usize = 6;

/// A point that collides.
struct Impact {
    contact: usize,
    point: Point,
    time: f32,
    speed_before: f32,
    impulse: f32,
}

#[derive(Default)]
pub struct Restitution {
    /// The index of each contact that can bounce, with the speed that it takes.
    bouncy: Vec<(usize, f32)>,
    impacts: Vec<Impact>,
    /// For each body that has impacts, the time of its first.
    first_times: Vec<f32>,
}

impl Restitution {
    pub fn prepare(
        &mut self,
        contacts: &[RigidContact],
        simulation: &Simulation,
        context: &StepContext,
    ) {
        let bouncy = contacts.iter().enumerate().filter(|(_, contact)| contact.restitution > 0.0);
        self.bouncy.clear();
        self.bouncy.extend(bouncy.map(|(index, contact)| {
            let scales =
                contact.plane.bodies.map(|body| simulation.bodies[body as usize].gravity_scale);
            (index, context.restitution_threshold(scales).max(context.slop() / context.dt))
        }));
    }

    pub fn bounce(
        &mut self,
        contacts: &mut [RigidContact],
        bodies: &mut Bodies,
        substep: &Substep,
    ) {
        for _ in 0..MAX_ROUNDS {
            self.find_impacts(contacts, bodies, substep);
            if self.impacts.is_empty() {
                return;
            }
            self.stop(contacts, bodies);
            self.rebound(contacts, bodies);
        }
    }

    /// Finds the points that collide within a substep, and keeps those that come first for both
    /// bodies.
    fn find_impacts(&mut self, contacts: &[RigidContact], bodies: &Bodies, substep: &Substep) {
        self.impacts.clear();
        for &(index, threshold) in &self.bouncy {
            let contact = &contacts[index];
            for &point in &contact.points[..contact.point_count.into()] {
                let speed = contact.opening(&point, &bodies.velocities);
                if speed >= -threshold {
                    continue;
                }
                let time = (point.distance + contact.opening(&point, &bodies.displacements))
                    .max(0.0)
                    / -speed;
                if time < substep.dt {
                    self.impacts.push(Impact {
                        contact: index,
                        point,
                        time,
                        speed_before: speed,
                        impulse: 0.0,
                    });
                }
            }
        }
        let Self { impacts, first_times, .. } = self;
        let moving = |impact: &Impact| {
            let pair = contacts[impact.contact].plane.bodies.map(|body| body as usize);
            pair.into_iter().filter(|&body| bodies.list[body].inverse_mass > 0.0)
        };
        first_times.resize(bodies.list.len(), 0.0);
        for body in impacts.iter().flat_map(moving) {
            first_times[body] = substep.dt;
        }
        for impact in &*impacts {
            for body in moving(impact) {
                first_times[body] = first_times[body].min(impact.time);
            }
        }
        impacts.retain(|impact| {
            moving(impact).all(|body| {
                (impact.time - first_times[body]) * -impact.speed_before < substep.open_distance
            })
        });
    }

    fn stop(&mut self, contacts: &[RigidContact], bodies: &mut Bodies) {
        for _ in 0..ITERATIONS {
            for Impact { contact, point, impulse, .. } in &mut self.impacts {
                let contact = &contacts[*contact];
                let speed = contact.opening(point, &bodies.velocities);
                let change = (-speed * mass(contact, point.levers, bodies)).max(-*impulse);
                *impulse += change;
                apply(contact, contact.direction, point.levers, change, bodies);
            }
        }
    }

    fn rebound(&mut self, contacts: &mut [RigidContact], bodies: &mut Bodies) {
        for Impact { contact, point, impulse, .. } in &mut self.impacts {
            let contact = &mut contacts[*contact];
            apply(contact, contact.direction, point.levers, *impulse * contact.restitution, bodies);
            *impulse *= 1.0 + contact.restitution;
            contact.has_pushed |= *impulse > 0.0;
        }
        // The iterations may not have converged, and the restitutions may differ. Either can add
        // energy. A restitution above 1 is meant to.
        let limited =
            || self.impacts.iter().filter(|impact| contacts[impact.contact].restitution <= 1.0);
        let mut energy = EnergyChange::default();
        for Impact { contact, point, speed_before, impulse, .. } in limited() {
            energy.linear += impulse * speed_before;
            energy.quadratic +=
                impulse * (contacts[*contact].opening(point, &bodies.velocities) - speed_before);
        }
        if let Some(factor) = energy.limit().filter(|_| energy.quadratic > 0.0) {
            for Impact { contact, point, impulse, .. } in limited() {
                let contact = &contacts[*contact];
                apply(contact, contact.direction, point.levers, impulse * (factor - 1.0), bodies);
            }
        }
        for Impact { contact, impulse, .. } in &self.impacts {
            let contact = &contacts[*contact];
            let (tangent, levers) =
                (contact.direction.perp(), contact.arms.map(|arm| arm.dot(contact.direction)));
            let [a, b] = contact.plane.bodies.map(|body| bodies.velocities[body as usize]);
            let speed =
                tangent.dot(Vec2::new(b.x - a.x, b.y - a.y)) + levers[1] * b.z - levers[0] * a.z;
            let limit = contact.friction * impulse;
            apply(
                contact,
                tangent,
                levers,
                (-speed * mass(contact, levers, bodies)).max(-limit).min(limit),
                bodies,
            );
        }
    }
}

/// Returns the impulse that changes the speed at a point by 1.
fn mass(contact: &RigidContact, levers: [f32; 2], bodies: &Bodies) -> f32 {
    let response = |side: usize| {
        let body = &bodies.list[contact.plane.bodies[side] as usize];
        body.inverse_mass + body.inverse_inertia * levers[side] * levers[side]
    };
    1.0 / (response(0) + response(1))
}

fn apply(
    contact: &RigidContact,
    direction: Vec2,
    levers: [f32; 2],
    impulse: f32,
    bodies: &mut Bodies,
) {
    for (side, impulse) in [(0, -impulse), (1, impulse)] {
        let index = contact.plane.bodies[side] as usize;
        let body = &bodies.list[index];
        let change = (direction * body.inverse_mass).extend(levers[side] * body.inverse_inertia);
        bodies.velocities[index] += change.extend(0.0) * impulse;
    }
}
