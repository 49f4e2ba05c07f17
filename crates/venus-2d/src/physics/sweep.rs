//! Continuous collision detection: sweeps each dynamic body against the walls in its path, and slides
//! it along those that it hits. A wall is any static or kinematic fixture that isn't a sensor.

use glam::Vec2;

use super::simulation::{Fixture, FixtureIndex, MIN_FLOOR_DOT, PlacedMaps, Simulation, SolverBody};
use super::{Contact, StepContext};
use crate::geometry::{BroadPhase, VertexBuffer, shape_cast};

/// A body that hits this many walls in one tick stops at the last of them.
const MAX_HITS: usize = 8;

struct Hit {
    /// The fraction of the motion after which the two shapes touch.
    time: f32,
    /// It points away from the wall.
    normal: Vec2,
    fixture: Fixture,
    wall: Fixture,
}

/// The walls of a layer. They have a broad phase of their own, because there are usually far fewer
/// of them than of dynamic fixtures.
#[derive(Default)]
pub struct WallIndex {
    fixtures: Vec<Fixture>,
    index: FixtureIndex,
}

/// A [`WallIndex`], with the geometry that a sweep against it needs.
pub struct Walls<'s> {
    fixtures: &'s [Fixture],
    maps: &'s PlacedMaps,
    broad_phase: &'s BroadPhase,
    pub vertices: &'s mut VertexBuffer,
}

impl WallIndex {
    pub fn build(&mut self, simulation: &Simulation, context: &StepContext) {
        let Simulation { fixtures, bodies, .. } = simulation;
        let is_wall =
            |fixture: &&Fixture| !fixture.sensor && !bodies[fixture.body as usize].is_dynamic();
        self.fixtures.clear();
        self.fixtures.extend(fixtures.iter().filter(is_wall));
        self.index.build(&self.fixtures, bodies, context.dt, context.margin);
    }

    pub fn with<'s>(&'s self, maps: &'s PlacedMaps, vertices: &'s mut VertexBuffer) -> Walls<'s> {
        Walls { fixtures: &self.fixtures, maps, broad_phase: &self.index.broad_phase, vertices }
    }
}

/// Moves every body by its velocity and its correction, and adds a contact for each wall that is hit.
pub fn integrate_positions(
    simulation: &mut Simulation,
    walls: &WallIndex,
    context: &StepContext,
    contacts: &mut Vec<Contact>,
) {
    let Simulation { bodies, fixtures, vertices, maps, .. } = simulation;
    let mut walls = walls.with(maps, vertices);
    let mut later_fixtures = &fixtures[..];
    for index in 0..bodies.len() {
        let count =
            later_fixtures.iter().take_while(|fixture| fixture.body as usize == index).count();
        let (own_fixtures, rest) = later_fixtures.split_at(count);
        later_fixtures = rest;
        let body = &mut bodies[index];
        if !walls.fixtures.is_empty() && body.is_dynamic() {
            bodies[index] = walls.move_and_slide(*body, own_fixtures, bodies, context, contacts);
        } else {
            body.displacement += body.velocity * context.dt + body.correction;
        }
    }
}

impl Walls<'_> {
    /// Returns how far the walls will let a fixture move in this tick, and the fraction of the tick
    /// that passes before it hits the first.
    pub fn predict(
        &mut self,
        fixture: &Fixture,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> (Vec2, f32) {
        let body = bodies[fixture.body as usize];
        let fixtures = std::slice::from_ref(fixture);
        let hit = self.first_hit(&body, fixtures, body.velocity * context.dt, 1.0, bodies, context);
        let moved = self.move_and_slide(body, fixtures, bodies, context, &mut Vec::new());
        (moved.displacement, hit.map_or(1.0, |hit| hit.time))
    }

    /// Returns the body as it is after this tick's motion. `fixtures` are its own.
    fn move_and_slide(
        &mut self,
        mut body: SolverBody,
        fixtures: &[Fixture],
        bodies: &[SolverBody],
        context: &StepContext,
        contacts: &mut Vec<Contact>,
    ) -> SolverBody {
        let mut time_left = 1.0;
        for _ in 0..MAX_HITS {
            let motion = (body.velocity * context.dt + body.correction) * time_left;
            let Some(hit) = self.first_hit(&body, fixtures, motion, time_left, bodies, context)
            else {
                body.displacement += motion;
                break;
            };
            body.displacement += motion * hit.time;
            time_left *= 1.0 - hit.time;
            contacts.push(hit.resolve(&mut body, bodies, context));
        }
        let up = context.up();
        if body.walks && body.previous_ground.is_some() && up.dot(body.velocity) <= 0.0 {
            // Snap the character to the ground. The ground may have dropped by the steepest slope,
            // plus the descent of the platform that the character stood on.
            let slope_drop = 1.1 * up.perp_dot(body.displacement).abs();
            let platform_drop = bodies
                .iter()
                .filter(|other| Some(other.id) == body.previous_ground)
                .map(|platform| -up.dot(platform.velocity) * context.dt)
                .fold(0.0, f32::max);
            let down = -up * (slope_drop + platform_drop + context.margin);
            if let Some(hit) = self.first_hit(&body, fixtures, down, 0.0, bodies, context)
                && hit.is_floor(context)
            {
                body.displacement += down * hit.time;
                contacts.push(hit.resolve(&mut body, bodies, context));
            }
        }
        body
    }

    /// Returns the first wall that any of the body's `fixtures` hits as it moves by `motion`. That
    /// motion takes the last `time_left` of the tick, as a fraction.
    #[inline]
    fn first_hit(
        &mut self,
        body: &SolverBody,
        fixtures: &[Fixture],
        motion: Vec2,
        time_left: f32,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> Option<Hit> {
        let slop = context.slop();
        let mut first: Option<(f32, Hit)> = None;
        for fixture in fixtures.iter().filter(|fixture| !fixture.sensor) {
            let path = fixture.hull.bounds.translated(body.displacement).swept(motion);
            self.broad_phase.for_each_in(&path, |wall| {
                let wall = &self.fixtures[wall];
                if !fixture.should_collide(wall, bodies) {
                    return;
                }
                // The wall may move too, so the cast is relative to it.
                let wall_motion = bodies[wall.body as usize].velocity * context.dt;
                let offset = body.displacement - wall_motion * (1.0 - time_left);
                let motion = motion - wall_motion * time_left;
                let area = fixture.hull.bounds.translated(offset);
                let vertex_count = self.vertices.len();
                self.maps.for_each_part(wall, area, motion, self.vertices, |wall, vertices| {
                    let (wall_shape, shape) =
                        (vertices.get(&wall.hull), vertices.get(&fixture.hull));
                    let Some(impact) = shape_cast(wall_shape, shape, offset, motion, slop) else {
                        return;
                    };
                    let approach = -impact.normal.dot(motion);
                    // A rounding error must not stop a body that slides along a wall that it overlaps.
                    let min_approach = if impact.from_inside { slop / 8.0 } else { 0.0 };
                    let is_first = first.as_ref().is_none_or(|(time, _)| impact.time < *time);
                    if is_first
                        && approach > min_approach
                        && wall.blocks(body, impact.normal, !impact.from_inside)
                    {
                        // At the impact they overlap by the slop. Back up to where they only touch.
                        let time = (impact.time - slop / approach).max(0.0);
                        let hit =
                            Hit { time, normal: impact.normal, fixture: *fixture, wall: *wall };
                        first = Some((impact.time, hit));
                    }
                });
                self.vertices.truncate(vertex_count);
            });
        }
        first.map(|(_, hit)| hit)
    }
}

impl Hit {
    fn is_floor(&self, context: &StepContext) -> bool {
        self.normal.dot(context.up()) >= MIN_FLOOR_DOT
    }

    /// Applies the collision response, so that the body bounces off the wall or slides along it.
    fn resolve(
        &self,
        body: &mut SolverBody,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> Contact {
        let &Self { normal, ref fixture, ref wall, .. } = self;
        let up = context.up();
        let wall_velocity = bodies[wall.body as usize].velocity;
        let approach_speed = normal.dot(wall_velocity - body.velocity).max(0.0);
        let rebound_speed =
            context.rebound_speed(approach_speed, fixture.restitution.max(wall.restitution));
        let lands = rebound_speed == 0.0 && self.is_floor(context);
        if lands && body.walks {
            // A character climbs by a correction, so it has no upward velocity left at the top.
            body.velocity -= up * up.dot(body.velocity).min(0.0);
            let inward = normal.dot((wall_velocity - body.velocity) * context.dt - body.correction);
            body.correction += up * (inward.max(0.0) / normal.dot(up));
        } else {
            let normal_change = approach_speed + rebound_speed;
            let max_friction =
                if body.walks { 0.0 } else { fixture.friction.max(wall.friction) * normal_change };
            let sliding_speed = normal.perp().dot(body.velocity - wall_velocity);
            let tangent_change = sliding_speed.max(-max_friction).min(max_friction);
            body.velocity += normal * normal_change - normal.perp() * tangent_change;
            body.correction -= normal * normal.dot(body.correction).min(0.0);
        }
        if lands {
            body.ground = Some(wall.entity);
        }
        Contact::new(wall.entity, fixture.entity, normal, 0.0)
    }
}
