//! The bodies as the substeps see them: their masses, velocities and displacements.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Vec2, Vec4, Vec4Swizzles};
use venus_ecs::prelude::*;

use super::softness::Substep;
use crate::geometry::Rect;
use crate::physics::body::Load;
use crate::physics::context::StepContext;
use crate::physics::hierarchy::Hierarchy;
use crate::physics::simulation::{Fixture, Simulation};
use crate::physics::step::write_body;
use crate::transform::Transform;

/// Shapes that are at most this many margins apart have a contact, even if they are at rest.
pub const SPECULATIVE_DISTANCE: f32 = 4.0;
/// The most that a dynamic body turns in one substep. Its contacts' levers would be wrong beyond
/// that.
const MAX_TURN: f32 = FRAC_PI_4;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    /// It is static, or kinematic and at rest.
    #[default]
    Still,
    /// It is kinematic, and moves.
    Driven,
    Asleep,
    /// It is dynamic, and is to be added to `Bodies::awake`.
    Waking,
    Awake,
}

#[derive(Clone, Copy, Default)]
pub struct RigidBody {
    pub status: Status,
    pub is_character: bool,
    /// Whether something other than its own speed keeps it from falling asleep.
    pub is_restless: bool,
    /// The centre of mass at the start of the tick, in world space.
    pub center: Vec2,
    pub inverse_mass: f32,
    pub inverse_inertia: f32,
    /// How far it is expected to move and to turn in this tick, if nothing is in its way.
    pub motion: Vec2,
    pub turn: f32,
    /// The part of `motion` that comes before the first wall.
    pub motion_to_wall: Vec2,
    /// What is left of `motion` if it slides along the walls.
    pub deflected_motion: Vec2,
}

/// What one substep does to an awake body's velocity.
pub struct Awake {
    pub index: u32,
    start_velocity: Vec4,
    acceleration: Vec4,
    damping: Vec4,
}

/// Its lists have an element for each of the simulation's bodies, except for `awake` and `driven`.
#[derive(Default)]
pub struct Bodies {
    pub list: Vec<RigidBody>,
    /// Each has the linear velocity in x and y, and the angular velocity in z.
    pub velocities: Vec<Vec4>,
    /// How far each centre of mass has moved in this tick, with the angle in z.
    pub displacements: Vec<Vec4>,
    pub awake: Vec<Awake>,
    pub driven: Vec<u32>,
}

impl Bodies {
    /// Sets up the kinematic bodies, and marks the dynamic ones as waking.
    pub fn reset(&mut self, simulation: &Simulation, context: &StepContext) {
        let count = simulation.bodies.len();
        for states in [&mut self.velocities, &mut self.displacements] {
            states.clear();
            states.resize(count, Vec4::ZERO);
        }
        self.awake.clear();
        self.driven.clear();
        self.list.clear();
        self.list.extend(simulation.bodies.iter().zip(&simulation.details).enumerate().map(
            |(index, (body, details))| {
                let center = details.transform.position + details.moments.centroid;
                let mut rigid = RigidBody { center, ..RigidBody::default() };
                let spin = details.component.as_ref().map_or(0.0, |body| body.spin);
                if body.is_dynamic() {
                    (rigid.status, rigid.is_character) = (Status::Waking, body.walks);
                } else if body.velocity != Vec2::ZERO || spin != 0.0 {
                    (rigid.status, rigid.motion, rigid.turn) =
                        (Status::Driven, body.velocity * context.dt, spin * context.dt);
                    self.velocities[index] = Vec4::new(body.velocity.x, body.velocity.y, spin, 0.0);
                    self.driven.push(index as u32);
                }
                rigid
            },
        ));
    }

    /// Sets up the waking bodies, and appends them to `awake`.
    pub fn start_awake(
        &mut self,
        simulation: &mut Simulation,
        context: &StepContext,
        substep: &Substep,
    ) {
        for (index, rigid) in
            self.list.iter_mut().enumerate().filter(|(_, rigid)| rigid.status == Status::Waking)
        {
            let (body, details) = (&simulation.bodies[index], &mut simulation.details[index]);
            (rigid.inverse_mass, rigid.inverse_inertia) =
                (body.inverse_mass, details.inverse_inertia(body));
            let Some(component) = &mut details.component else { continue };
            let change = |load: &Load| {
                let (linear, angular) = load.about(details.moments.centroid);
                (linear * rigid.inverse_mass).extend(angular * rigid.inverse_inertia).extend(0.0)
            };
            let mut velocity = body.velocity.extend(component.spin).extend(0.0);
            let mut acceleration = (context.gravity * body.gravity_scale).extend(0.0).extend(0.0);
            let is_pushed =
                component.force != Load::default() || component.impulse != Load::default();
            if is_pushed {
                velocity += change(&component.impulse);
                acceleration += change(&component.force);
            }
            if component.asleep {
                component.rest_time = 0.0;
            }
            let motion = (velocity + acceleration * context.dt) * context.dt;
            rigid.status = Status::Awake;
            let is_turned_by_game = rigid.inverse_inertia == 0.0 && component.spin != 0.0;
            rigid.is_restless = is_pushed || is_turned_by_game || component.stays_awake;
            (rigid.motion, rigid.turn) = (motion.xy(), motion.z);
            (rigid.motion_to_wall, rigid.deflected_motion) = (motion.xy(), motion.xy());
            self.velocities[index] = velocity;
            let drag = Vec4::new(component.drag, component.drag, component.angular_drag, 0.0);
            self.awake.push(Awake {
                index: index as u32,
                start_velocity: velocity,
                acceleration: acceleration * substep.dt,
                damping: Vec4::ONE / (drag * substep.dt + 1.0),
            });
        }
    }

    /// Returns the distance from the centre of mass to the fixture's furthest vertex, or somewhat
    /// more. Turning moves no more than that: the outline of a circle stays as it is.
    #[inline]
    pub fn radius(&self, fixture: &Fixture) -> f32 {
        let (bounds, center) = (fixture.hull.bounds, self.list[fixture.body as usize].center);
        let own = if fixture.hull.vertex_count() == 1 { Vec2::ZERO } else { bounds.size() / 2.0 };
        ((bounds.center() - center).abs() + own).length()
    }

    /// Returns how far the fixture's outline may move in this tick because its body turns.
    #[inline]
    pub fn turning_reach(&self, fixture: &Fixture) -> f32 {
        match self.list[fixture.body as usize].turn.abs() {
            0.0 => 0.0,
            turn => turn.min(1.0) * self.radius(fixture),
        }
    }

    /// Returns the area in which the fixture may find contacts, if the other shape's is grown
    /// likewise.
    #[inline]
    pub fn swept_bounds(&self, fixture: &Fixture, context: &StepContext) -> Rect {
        let reach = SPECULATIVE_DISTANCE / 2.0 * context.margin + self.turning_reach(fixture);
        fixture.hull.bounds.swept(self.list[fixture.body as usize].motion).grown(Vec2::splat(reach))
    }

    pub fn integrate_velocities(&mut self) {
        for Awake { index, acceleration, damping, .. } in &self.awake {
            let velocity = &mut self.velocities[*index as usize];
            *velocity = (*velocity + *acceleration) * *damping;
        }
    }

    pub fn integrate_positions(&mut self, substep: &Substep) {
        let max_spin = MAX_TURN * substep.inverse_dt;
        for &Awake { index, .. } in &self.awake {
            let velocity = &mut self.velocities[index as usize];
            if velocity.z.abs() > max_spin {
                velocity.z = max_spin.copysign(velocity.z);
            }
            self.displacements[index as usize] += *velocity * substep.dt;
        }
        for &index in &self.driven {
            self.displacements[index as usize] += self.velocities[index as usize] * substep.dt;
        }
    }

    /// Copies the substeps' results into the simulation, except for those of characters.
    pub fn finish(&self, simulation: &mut Simulation, substep: &Substep) {
        for &Awake { index, start_velocity, acceleration, .. } in &self.awake {
            let index = index as usize;
            let (velocity, mut displacement) = (self.velocities[index], self.displacements[index]);
            let free_change = (acceleration * substep.count as f32).xy();
            if (velocity - start_velocity).xy().distance_squared(free_change)
                < free_change.length_squared() * 1e-4
            {
                // In free flight, this makes the path an exact parabola, so that no energy is lost.
                displacement -= (free_change * (substep.dt / 2.0)).extend(0.0).extend(0.0);
            }
            let (body, details) = (&mut simulation.bodies[index], &mut simulation.details[index]);
            details.turn = displacement.z;
            if let Some(component) = details.component.as_mut().filter(|_| !body.walks) {
                // Adding 0 turns -0 into 0.
                (body.velocity, component.spin) = (velocity.xy() + 0.0, velocity.z + 0.0);
                body.displacement = displacement.xy();
            }
        }
    }

    /// Moves the kinematic bodies. Sweeps expect them to be where they were, so this comes last.
    pub fn move_driven(&self, simulation: &mut Simulation) {
        for index in self.driven.iter().map(|&index| index as usize) {
            simulation.bodies[index].displacement = self.list[index].motion;
            simulation.details[index].turn = self.list[index].turn;
        }
    }

    /// Writes every body that isn't asleep to its components.
    pub fn write_back(&self, simulation: &mut Simulation, group: &mut Group) {
        let (hierarchy, mut nested) = (&mut Hierarchy::default(), Vec::new());
        for (index, rigid) in
            self.list.iter().enumerate().filter(|(_, rigid)| rigid.status != Status::Asleep)
        {
            let (body, details) = (&mut simulation.bodies[index], &mut simulation.details[index]);
            let centroid = details.moments.centroid;
            if centroid != Vec2::ZERO {
                // It has turned about its centre of mass, and not about the entity's position.
                body.displacement +=
                    centroid - Transform::default().with_rotation(details.turn).apply(centroid);
            }
            if rigid.inverse_inertia > 0.0 && (details.transform.rotation + details.turn).abs() > PI
            {
                // A wheel's angle would otherwise grow until it is too coarse.
                let angle = details.transform.rotation + details.turn;
                details.turn += wrap(angle) - angle;
            }
            if body.is_dynamic() && body.root != body.id {
                nested.push(index);
            } else {
                simulation.write_back(index, group, hierarchy);
            }
        }
        // A dynamic body below another is where the solver has put it, however its parent has
        // moved.
        nested.sort_by_key(|&index| simulation.details[index].depth);
        let hierarchy = &mut Hierarchy::default();
        for (body, details) in
            nested.into_iter().map(|index| (&simulation.bodies[index], &simulation.details[index]))
        {
            let outer =
                group.parent(body.id).map(|parent| hierarchy.ancestry_of(group, parent).transform);
            if let Some(transform) = write_body(body, details, group)
                && let Some(outer) = outer.filter(|outer| outer.scale > 0.0)
            {
                transform.position = outer.unapply(details.transform.position + body.displacement);
                transform.rotation = details.transform.rotation + details.turn - outer.rotation;
            }
        }
    }
}

/// Returns the same direction as an angle from -π to π.
#[inline]
pub fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { libm::remainderf(angle, TAU) }
}
