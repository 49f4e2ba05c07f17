//! Continuous collision detection: sweeps each dynamic body against the walls in its path, and
//! slides it along those that it hits. A wall is any static or kinematic fixture that isn't a
//! sensor.

use glam::Vec2;

use super::context::StepContext;
use super::fixture_index::FixtureIndex;
use super::simulation::{ContactPlane, Fixture, JointedPairs, PlacedMaps, Simulation, SolverBody};
use super::solver::sideways_stop;
use crate::geometry::{Separation, VertexBuffer, shape_cast};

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

/// A layer's walls, with the geometry that a sweep against them needs.
pub struct Walls<'s> {
    /// All of the layer's fixtures, among which `index` finds the walls.
    pub fixtures: &'s [Fixture],
    pub maps: &'s PlacedMaps,
    pub jointed: &'s JointedPairs,
    pub index: &'s FixtureIndex,
    pub vertices: &'s mut VertexBuffer,
}

impl Simulation {
    /// Moves one body by its velocity and its correction, and adds each wall that it hits to
    /// `hits`.
    #[inline]
    pub fn sweep(
        &mut self,
        index: usize,
        walls: &FixtureIndex,
        context: &StepContext,
        hits: &mut Vec<ContactPlane>,
    ) {
        let Self { bodies, details, fixtures, vertices, maps, jointed, .. } = self;
        let body = &mut bodies[index];
        if !walls.is_empty() && body.is_dynamic() {
            let mut walls = Walls { fixtures, maps, jointed, index: walls, vertices };
            let own = &fixtures[details[index].fixtures.clone()];
            let body = *body;
            bodies[index] = if body.step_height > 0.0 {
                walls.step_over(body, own, bodies, context, hits)
            } else {
                walls.move_and_slide(body, own, bodies, context, hits)
            };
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
    pub fn move_and_slide(
        &mut self,
        mut body: SolverBody,
        fixtures: &[Fixture],
        bodies: &[SolverBody],
        context: &StepContext,
        hits: &mut Vec<ContactPlane>,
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
            hits.push(hit.resolve(&mut body, 1.0 - time_left, bodies, context));
        }
        let up = context.up;
        if body.walks && body.previous_ground.is_some() && up.dot(body.velocity) <= 0.0 {
            // Snap the character to the ground. The ground may have dropped by the steepest slope,
            // plus the descent of the platform that the character stood on.
            let StepContext { floor_dot, dt, .. } = *context;
            let steepest = (1.0 - floor_dot * floor_dot).sqrt() / floor_dot;
            let slope_drop = (1.05 * steepest).max(1.1) * up.perp_dot(body.displacement).abs();
            let platform_drop = (-up.dot(bodies[body.platform as usize].velocity) * dt).max(0.0);
            let down = -up * (slope_drop + platform_drop + context.margin);
            if let Some(hit) = self.first_hit(&body, fixtures, down, 0.0, bodies, context)
                && context.is_floor(hit.normal)
            {
                body.displacement += down * hit.time;
                hits.push(hit.resolve(&mut body, 1.0, bodies, context));
            }
        }
        body
    }

    /// Like `move_and_slide`, but lifts the body by its step height first, and then lowers it
    /// again.
    fn step_over(
        &mut self,
        mut body: SolverBody,
        fixtures: &[Fixture],
        bodies: &[SolverBody],
        context: &StepContext,
        hits: &mut Vec<ContactPlane>,
    ) -> SolverBody {
        let lift = context.up * body.step_height;
        let lift = lift
            * self
                .first_hit(&body, fixtures, lift, 0.0, bodies, context)
                .map_or(1.0, |hit| hit.time);
        body.displacement += lift;
        let mut body = self.move_and_slide(
            SolverBody { previous_ground: None, ..body },
            fixtures,
            bodies,
            context,
            hits,
        );
        let hit = self.first_hit(&body, fixtures, -lift, 0.0, bodies, context);
        body.displacement -= lift * hit.as_ref().map_or(1.0, |hit| hit.time);
        hits.extend(hit.map(|hit| hit.resolve(&mut body, 1.0, bodies, context)));
        body
    }

    /// Returns how much of `motion` the walls allow, for a body that has finished its sweep.
    pub fn clip(
        &mut self,
        body: &SolverBody,
        fixtures: &[Fixture],
        motion: Vec2,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> Vec2 {
        let Some(hit) = self.first_hit(body, fixtures, motion, 0.0, bodies, context) else {
            return motion;
        };
        let moved = SolverBody { displacement: body.displacement + motion * hit.time, ..*body };
        let slide = (motion * (1.0 - hit.time)).reject_from_normalized(hit.normal);
        let second = self.first_hit(&moved, fixtures, slide, 0.0, bodies, context);
        motion * hit.time + slide * second.map_or(1.0, |hit| hit.time)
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
            self.index.for_each_in(&path, |wall| {
                let wall = &self.fixtures[wall];
                if !fixture.should_collide(wall, bodies, self.jointed) {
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
                    // A rounding error must not stop a body that slides along a wall that it
                    // overlaps.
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
    /// Applies the collision response, so that the body bounces off the wall or slides along it.
    /// `time` is the fraction of the tick that has passed.
    fn resolve(
        &self,
        body: &mut SolverBody,
        time: f32,
        bodies: &[SolverBody],
        context: &StepContext,
    ) -> ContactPlane {
        let &Self { normal, ref fixture, ref wall, .. } = self;
        let up = context.up;
        let wall_velocity = bodies[wall.body as usize].velocity;
        let approach = |body: &SolverBody| normal.dot(wall_velocity - body.velocity).max(0.0);
        let restitution = fixture.restitution.max(wall.restitution);
        let scales = [0.0, body.gravity_scale];
        let rebound_speed =
            context.rebound_speed(approach(body), restitution, normal, scales, time);
        if body.walks && rebound_speed == 0.0 && context.is_steep(normal) {
            body.velocity += sideways_stop(body.velocity - wall_velocity, normal, 0.0, context);
            body.correction += sideways_stop(body.correction, normal, 0.0, context);
        }
        let approach_speed = approach(body);
        let lands = rebound_speed == 0.0 && context.is_floor(normal);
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
        let distance = normal.dot(wall_velocity * context.dt * time - body.displacement);
        ContactPlane::new([wall, fixture], Separation { normal, distance })
    }
}
