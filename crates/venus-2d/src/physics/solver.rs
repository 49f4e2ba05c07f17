//! The default solver's contact constraints.
//!
//! It uses sequential impulses: each iteration visits every constraint and corrects the velocities
//! of its two bodies, and the accumulated impulse is clamped so that a contact never pulls.
//! Position iterations then reduce overlaps without adding velocity. Last, one pass of shock
//! propagation from the bottom up keeps stacks from sinking. There is no warm starting, so nothing
//! outlasts a tick.

use glam::Vec2;

use super::context::{MIN_FLOOR_DOT, StepContext};
use super::simulation::{ContactPlane, Fixture, SolverBody};
use crate::geometry::{Separation, sort_key};

const VELOCITY_ITERATIONS: usize = 6;
const POSITION_ITERATIONS: usize = 2;
/// The fraction of an overlap between two dynamic bodies that one iteration removes. A larger one
/// makes crowds jitter.
const BAUMGARTE: f32 = 0.5;

/// A contact constraint between two bodies.
pub struct Constraint {
    pub plane: ContactPlane,
    pub restitution: f32,
    pub thinnest: f32,
    /// The minimum relative speed along the normal. It is negative while there is a gap to close.
    min_normal_speed: f32,
    friction: f32,
    effective_mass: f32,
    /// The pair's position along gravity, which orders shock propagation.
    stack_depth: f32,
    /// The accumulated impulse along the normal.
    normal_impulse: f32,
    /// The accumulated friction impulse.
    tangent_impulse: f32,
}

impl Constraint {
    #[inline]
    pub fn new(
        fixtures @ [a, b]: [&Fixture; 2],
        separation: Separation,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> Self {
        let [body_a, body_b] = fixtures.map(|fixture| &bodies[fixture.body as usize]);
        let Separation { normal, distance } = separation;
        let approach_speed = normal.dot(body_a.velocity - body_b.velocity);
        let speed_to_close_gap = if distance > 0.0 { distance / context.dt } else { 0.0 };
        let restitution = a.restitution.max(b.restitution);
        let scales = [body_a.gravity_scale, body_b.gravity_scale];
        let rebound_speed = context.rebound_speed(approach_speed, restitution, normal, scales, 0.0);
        let is_character_on_floor =
            body_b.walks && !body_a.is_dynamic() && context.is_floor(normal);
        let min_normal_speed = if is_character_on_floor {
            // The sweep moves a character along its floor. An impulse would slide it down a slope.
            f32::NEG_INFINITY
        } else if rebound_speed > 0.0 && approach_speed > speed_to_close_gap {
            rebound_speed
        } else {
            -speed_to_close_gap
        };
        Self {
            plane: ContactPlane::new(fixtures, separation),
            restitution,
            thinnest: a.thinnest(b),
            min_normal_speed,
            friction: if body_a.walks || body_b.walks { 0.0 } else { a.friction.max(b.friction) },
            effective_mass: 1.0 / (body_a.inverse_mass + body_b.inverse_mass),
            stack_depth: context.gravity.dot(a.hull.bounds.center() + b.hull.bounds.center()),
            normal_impulse: 0.0,
            tangent_impulse: 0.0,
        }
    }

    pub fn has_impulse(&self) -> bool {
        self.normal_impulse > 0.0
    }

    pub fn bounces(&self) -> bool {
        self.min_normal_speed > 0.0
    }

    /// Returns the impulse on the second body.
    pub fn impulse(&self) -> Vec2 {
        self.plane.separation.normal.rotate(Vec2::new(self.normal_impulse, self.tangent_impulse))
    }

    /// Stops a character from moving sideways into a surface that is too steep, which would
    /// otherwise lift it.
    #[inline]
    fn prevent_climbing(&self, bodies: &mut [SolverBody], context: &StepContext) {
        let [a, b] = self.pair(bodies);
        let normal = self.plane.separation.normal;
        let (slope, character, normal) =
            if normal.dot(context.up) > 0.0 { (a, b, normal) } else { (b, a, -normal) };
        if character.walks && character.is_dynamic() && context.is_steep(normal) {
            if character.is_supported && character.velocity.dot(context.sideways(normal)) < 0.0 {
                // At the foot of the slope, gravity must not make it slide back.
                character.velocity -= context.up * context.up.dot(character.velocity).min(0.0);
            }
            // What a dynamic slope has gained from gravity, its own floor is about to take away.
            let falling =
                if slope.is_dynamic() { context.up.dot(slope.velocity).min(0.0) } else { 0.0 };
            let velocity = character.velocity - slope.velocity + context.up * falling;
            let change = sideways_stop(velocity, normal, self.min_normal_speed.min(0.0), context);
            character.velocity += change * (character.inverse_mass * self.effective_mass);
            slope.velocity -= change * (slope.inverse_mass * self.effective_mass);
        }
    }

    #[inline]
    fn pair<'b>(&self, bodies: &'b mut [SolverBody]) -> [&'b mut SolverBody; 2] {
        bodies
            .get_disjoint_mut(self.plane.bodies.map(|body| body as usize))
            .expect("the fixtures of one body never collide with each other")
    }

    #[inline]
    fn solve_velocity(&mut self, bodies: &mut [SolverBody]) {
        let [a, b] = self.pair(bodies);
        let normal = self.plane.separation.normal;
        let tangent = normal.perp();
        let relative_velocity = b.velocity - a.velocity;

        let missing_speed = self.min_normal_speed - normal.dot(relative_velocity);
        let normal_impulse = (self.normal_impulse + missing_speed * self.effective_mass).max(0.0);
        let max_friction = self.friction * normal_impulse;
        let sliding_speed = tangent.dot(relative_velocity);
        let tangent_impulse = (self.tangent_impulse - sliding_speed * self.effective_mass)
            .max(-max_friction)
            .min(max_friction);

        let impulse = normal * (normal_impulse - self.normal_impulse)
            + tangent * (tangent_impulse - self.tangent_impulse);
        self.normal_impulse = normal_impulse;
        self.tangent_impulse = tangent_impulse;
        a.velocity -= impulse * a.inverse_mass;
        b.velocity += impulse * b.inverse_mass;
    }

    /// Returns the overlap, beyond the slop, that remains after the corrections so far.
    #[inline]
    fn penetration(&self, [a, b]: [&SolverBody; 2], context: &StepContext) -> f32 {
        let moved = b.displacement + b.correction - a.displacement - a.correction;
        (-self.plane.separation.distance - self.plane.separation.normal.dot(moved) - context.slop())
            .max(0.0)
    }

    #[inline]
    fn solve_position(&self, bodies: &mut [SolverBody], context: &StepContext) {
        let [a, b] = self.pair(bodies);
        let fraction = if a.is_dynamic() { BAUMGARTE } else { 1.0 };
        let penetration = self.penetration([a, b], context);
        let change = self.plane.separation.normal * (penetration * fraction * self.effective_mass);
        a.correction -= change * a.inverse_mass;
        b.correction += change * b.inverse_mass;
    }

    /// Treats the lower body as immovable if it is a wall or is supported. Only the upper body is
    /// then corrected, and it becomes supported in turn.
    fn propagate_shock(&self, bodies: &mut [SolverBody], context: &StepContext) {
        let [a, b] = self.pair(bodies);
        let normal = self.plane.separation.normal;
        let upward = normal.dot(context.up);
        let penetration = self.penetration([a, b], context);
        let (lower, upper, normal) = if upward > 0.0 { (a, b, normal) } else { (b, a, -normal) };
        if upward.abs() >= MIN_FLOOR_DOT
            && upper.is_dynamic()
            && (lower.is_supported || !lower.is_dynamic())
        {
            let missing_speed = self.min_normal_speed - normal.dot(upper.velocity - lower.velocity);
            upper.is_supported = true;
            upper.velocity += normal * missing_speed.max(0.0);
            upper.correction += normal * (penetration * BAUMGARTE);
        }
    }
}

/// Returns the sideways change of `velocity` that brings its speed along `normal` up to
/// `min_speed`, or as near to that as stopping its sideways motion does.
#[inline]
pub fn sideways_stop(velocity: Vec2, normal: Vec2, min_speed: f32, context: &StepContext) -> Vec2 {
    let (away, slant) = context.sideways(normal).normalize_and_length();
    let needed = (min_speed - normal.dot(velocity)) / slant;
    away * needed.min(-away.dot(velocity)).max(0.0)
}

/// Applies the slope limit to characters, before the constraints are solved.
pub fn limit_slopes(constraints: &[Constraint], bodies: &mut [SolverBody], context: &StepContext) {
    let on_floors =
        || constraints.iter().filter(|constraint| constraint.min_normal_speed == f32::NEG_INFINITY);
    for constraint in on_floors() {
        bodies[constraint.plane.bodies[1] as usize].is_supported = true;
    }
    for constraint in constraints {
        constraint.prevent_climbing(bodies, context);
    }
    for constraint in on_floors() {
        bodies[constraint.plane.bodies[1] as usize].is_supported = false;
    }
}

/// Solves the constraints. Those with walls must come last, each with the wall as its first body.
pub fn solve(constraints: &mut [Constraint], bodies: &mut [SolverBody], context: &StepContext) {
    for _ in 0..VELOCITY_ITERATIONS {
        for constraint in constraints.iter_mut() {
            constraint.solve_velocity(bodies);
        }
    }
    for _ in 0..POSITION_ITERATIONS {
        for constraint in constraints.iter() {
            constraint.solve_position(bodies, context);
        }
    }
    // A few iterations can't hold up a tall stack, or a heavy body on a light one. One pass from
    // the bottom up can.
    let first_wall = constraints
        .partition_point(|constraint| bodies[constraint.plane.bodies[0] as usize].is_dynamic());
    let (between_bodies, with_walls) = constraints.split_at_mut(first_wall);
    if context.gravity != Vec2::ZERO && !with_walls.is_empty() {
        // Inverting the key puts the lowest pair first.
        between_bodies.sort_by_cached_key(|constraint| !sort_key(constraint.stack_depth));
        for constraint in with_walls.iter().chain(between_bodies.iter()) {
            constraint.propagate_shock(bodies, context);
        }
    }
}
