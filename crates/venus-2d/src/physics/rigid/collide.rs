//! Finds the contacts of the awake bodies.

use glam::Vec2;

use super::bodies::{Bodies, SPECULATIVE_DISTANCE, Status};
use super::contact::{RigidContact, rank};
use super::meeting::{Meeting, is_blocked, meet, reach};
use crate::geometry::Manifold;
use crate::physics::Contacts;
use crate::physics::context::StepContext;
use crate::physics::fixture_index::FixtureIndex;
use crate::physics::narrow_phase::{NarrowPhase, hides, is_parallel};
use crate::physics::simulation::{Fixture, STATIC_BODY, Simulation};

#[derive(Default)]
pub struct Collisions {
    /// Those with walls come first.
    pub contacts: Vec<RigidContact>,
    pub walls: FixtureIndex,
    /// The fixtures of sleeping bodies that aren't sensors.
    sleepers: FixtureIndex,
    /// All others, except for static walls.
    active: FixtureIndex,
    /// The active fixtures, in the order of their entities' ids.
    ranked: Vec<u32>,
    /// Each has two indices into `ranked`.
    pairs: Vec<u64>,
    /// The walls that one fixture meets.
    meetings: Vec<(Fixture, Meeting)>,
    touched: Vec<u32>,
}

impl Collisions {
    pub fn clear(&mut self) {
        self.contacts.clear();
    }

    pub fn index_walls(&mut self, simulation: &Simulation, bodies: &Bodies, context: &StepContext) {
        let is_wall = |(_, fixture): &(usize, &Fixture)| {
            !fixture.sensor
                && matches!(
                    bodies.list[fixture.body as usize].status,
                    Status::Still | Status::Driven
                )
        };
        let walls = simulation.fixtures.iter().enumerate().filter(is_wall);
        self.walls.build(walls.map(|(index, wall)| (index, bodies.swept_bounds(wall, context))));
    }

    /// Adds the contacts with walls for the awake bodies, except for the first `skipped` of them.
    pub fn collide_with_walls(
        &mut self,
        skipped: usize,
        simulation: &mut Simulation,
        bodies: &mut Bodies,
        previous: &Contacts,
        context: &StepContext,
    ) {
        if self.walls.is_empty() {
            return;
        }
        for position in skipped..bodies.awake.len() {
            let (index, start) = (bodies.awake[position].index as usize, self.contacts.len());
            let mut first_time = 1.0f32;
            for fixture in simulation.details[index].fixtures.clone() {
                let vertex_count = simulation.vertices.len();
                self.meet_walls(fixture, simulation, bodies, previous, context);
                if let Some((_, first)) = self.meetings.first() {
                    first_time = first_time.min(first.time);
                    self.add_visible_walls(
                        &simulation.fixtures[fixture],
                        simulation,
                        bodies,
                        context,
                    );
                    simulation.vertices.truncate(vertex_count);
                }
            }
            if self.contacts.len() > start {
                let mut motion = bodies.list[index].motion;
                for plane in self.contacts[start..].iter().map(|contact| contact.plane) {
                    let (wall, normal) =
                        (&bodies.list[plane.bodies[0] as usize], plane.separation.normal);
                    motion -= normal
                        * (plane.separation.distance.max(0.0) + normal.dot(motion - wall.motion))
                            .min(0.0);
                    let is_driven = wall.status == Status::Driven;
                    bodies.list[index].is_restless |= is_driven;
                }
                let body = &mut bodies.list[index];
                (body.motion_to_wall, body.deflected_motion) = (body.motion * first_time, motion);
            }
        }
    }

    /// Fills `meetings`, with the first and then the deepest in front. The vertices of their tiles
    /// stay in the buffer.
    #[inline]
    fn meet_walls(
        &mut self,
        fixture: usize,
        simulation: &mut Simulation,
        bodies: &Bodies,
        previous: &Contacts,
        context: &StepContext,
    ) {
        let Simulation { bodies: solver_bodies, fixtures, vertices, maps, jointed, .. } =
            simulation;
        let fixture = &fixtures[fixture];
        self.meetings.clear();
        if fixture.sensor {
            return;
        }
        self.walls.for_each_in(&bodies.swept_bounds(fixture, context), |wall| {
            let wall = &fixtures[wall];
            if !wall.should_collide(fixture, solver_bodies, jointed) {
                return;
            }
            let reach = reach([wall, fixture], bodies, context);
            let [wall_motion, motion] =
                [wall, fixture].map(|fixture| bodies.list[fixture.body as usize].motion);
            let motions = [motion - wall_motion, -wall_motion];
            let area = fixture.hull.bounds.grown(Vec2::splat(reach));
            maps.for_each_part(wall, area, motions[0], vertices, |wall, vertices| {
                let shapes = [wall, fixture].map(|fixture| vertices.get(&fixture.hull));
                let body = &solver_bodies[fixture.body as usize];
                let steps = solver_bodies[body.platform as usize].is_dynamic();
                if let Some(meeting) = meet(shapes, reach, &motions, context)
                    && let Some(meeting) =
                        if steps { meeting.or_step(shapes, 1, context) } else { Some(meeting) }
                    && is_blocked([wall, fixture], &meeting, solver_bodies, previous, context)
                {
                    self.meetings.push((*wall, meeting));
                }
            });
        });
        // Among equally deep ones, a face goes before a corner.
        let depth = |manifold: &Manifold| {
            manifold.deepest().distance - f32::from(manifold.count) * context.slop() / 2.0
        };
        self.meetings.sort_by(|(_, a), (_, b)| {
            a.time.total_cmp(&b.time).then(depth(&a.manifold).total_cmp(&depth(&b.manifold)))
        });
    }

    /// Turns `meetings` into contacts. A wall that is behind an earlier one's face can only push
    /// along that face's normal, so that nothing catches on a seam.
    fn add_visible_walls(
        &mut self,
        fixture: &Fixture,
        simulation: &Simulation,
        bodies: &Bodies,
        context: &StepContext,
    ) {
        let shape_of = |fixture: &Fixture| simulation.vertices.get(&fixture.hull);
        let mut kept = 0;
        for index in 0..self.meetings.len() {
            let (wall, mut meeting) = self.meetings[index];
            let (shape, wall_shape) = (shape_of(fixture), shape_of(&wall));
            let hiding = self.meetings[..kept].iter().find(|(front, Meeting { manifold, .. })| {
                hides(
                    (front, manifold.normal),
                    (&wall, meeting.manifold.normal),
                    &simulation.vertices,
                    context,
                )
            });
            if let Some((_, front)) = hiding {
                let face = wall_shape
                    .vertices
                    .iter()
                    .position(|face| is_parallel(face.normal, front.manifold.normal));
                let face = face.filter(|_| shape.center().is_none());
                let Some(manifold) = face
                    .and_then(|face| Manifold::on_face(wall_shape, face, shape, meeting.offset))
                else {
                    continue;
                };
                meeting.manifold = manifold;
            } else {
                self.meetings[kept] = (wall, meeting);
                kept += 1;
            }
            let Meeting { manifold, offset, .. } = meeting;
            self.contacts.push(RigidContact::new(
                [&wall, fixture],
                &manifold,
                offset,
                simulation,
                bodies,
                context,
            ));
        }
    }

    /// Returns the sleeping bodies that an awake body or a moving wall touches.
    pub fn touched_sleepers(
        &mut self,
        simulation: &mut Simulation,
        bodies: &Bodies,
        previous: &Contacts,
        context: &StepContext,
    ) -> &[u32] {
        let Simulation {
            bodies: solver_bodies, details, fixtures, vertices, maps, jointed, ..
        } = simulation;
        let sleepers = fixtures.iter().enumerate().filter(|(_, fixture)| {
            bodies.list[fixture.body as usize].status == Status::Asleep && !fixture.sensor
        });
        self.sleepers.build(sleepers.map(|(index, fixture)| (index, fixture.hull.bounds)));
        self.touched.clear();
        if self.sleepers.is_empty() {
            return &[];
        }
        let moving = bodies.awake.iter().map(|awake| &awake.index).chain(&bodies.driven);
        let moving = moving.flat_map(|&body| &fixtures[details[body as usize].fixtures.clone()]);
        for fixture in moving.filter(|fixture| !fixture.sensor) {
            let body = &bodies.list[fixture.body as usize];
            let motions = if body.status == Status::Driven {
                [-body.motion; 2]
            } else {
                [-body.motion_to_wall, -body.deflected_motion]
            };
            let area = bodies
                .swept_bounds(fixture, context)
                .grown(Vec2::splat(SPECULATIVE_DISTANCE / 2.0 * context.margin));
            self.sleepers.for_each_in(&area, |sleeper| {
                let sleeper = &fixtures[sleeper];
                if !fixture.should_collide(sleeper, solver_bodies, jointed) {
                    return;
                }
                let (reach, vertex_count) =
                    (reach([fixture, sleeper], bodies, context), vertices.len());
                let area = sleeper.hull.bounds.grown(Vec2::splat(reach));
                maps.for_each_part(fixture, area, motions[0], vertices, |part, vertices| {
                    let shapes = [part, sleeper].map(|fixture| vertices.get(&fixture.hull));
                    if meet(shapes, reach, &motions, context).is_some_and(|meeting| {
                        is_blocked([part, sleeper], &meeting, solver_bodies, previous, context)
                    }) {
                        self.touched.push(sleeper.body);
                    }
                });
                vertices.truncate(vertex_count);
            });
        }
        &self.touched
    }

    /// Adds the contacts between awake bodies. The pairs that only report overlaps go to
    /// `overlaps`.
    pub fn collide_pairs(
        &mut self,
        simulation: &mut Simulation,
        bodies: &Bodies,
        overlaps: &mut NarrowPhase,
        previous: &Contacts,
        context: &StepContext,
    ) {
        self.contacts.sort_by_key(|contact| contact.id().key());
        let Self { walls, sleepers, active, ranked, pairs, .. } = self;
        let status = |fixture: &Fixture| bodies.list[fixture.body as usize].status;
        let fixtures = &simulation.fixtures;
        ranked.clear();
        ranked.extend(fixtures.iter().zip(0..).filter_map(|(fixture, index)| {
            (fixture.sensor || (fixture.body != STATIC_BODY && status(fixture) != Status::Asleep))
                .then_some(index)
        }));
        ranked.sort_by_key(|&index| {
            rank(fixtures[index as usize].entity, fixtures[index as usize].part)
        });
        active.build(
            ranked
                .iter()
                .map(|&index| bodies.swept_bounds(&fixtures[index as usize], context))
                .enumerate(),
        );
        pairs.clear();
        active.for_each_pair(|a, b| pairs.push((a as u64) << 32 | b as u64));
        pairs.sort_unstable();

        let is_solid_and_awake =
            |fixture: &Fixture| !fixture.sensor && status(fixture) == Status::Awake;
        for pair in pairs
            .iter()
            .map(|pair| [pair >> 32, pair & 0xffff_ffff].map(|rank| ranked[rank as usize] as usize))
        {
            let fixtures @ [a, b] = pair.map(|index| &simulation.fixtures[index]);
            match (is_solid_and_awake(a), is_solid_and_awake(b)) {
                (true, true) => self
                    .contacts
                    .extend(collide_bodies(fixtures, simulation, bodies, previous, context)),
                (false, false) => overlaps.add_pair(pair, simulation, walls, context),
                _ if a.sensor || b.sensor => overlaps.add_pair(pair, simulation, walls, context),
                // That is a kinematic wall.
                _ => {}
            }
        }
        for index in ranked.iter().map(|&index| index as usize) {
            let fixture = &simulation.fixtures[index];
            if is_solid_and_awake(fixture) {
                continue;
            }
            let (area, is_sensor, is_static) = (
                bodies.swept_bounds(fixture, context),
                fixture.sensor,
                fixture.body == STATIC_BODY,
            );
            if !is_static {
                walls.for_each_in(&area, |wall| {
                    if simulation.fixtures[wall].body == STATIC_BODY {
                        overlaps.add_pair([wall, index], simulation, walls, context);
                    }
                });
            }
            if is_sensor {
                sleepers.for_each_in(&area, |sleeper| {
                    if status(&simulation.fixtures[sleeper]) == Status::Asleep {
                        overlaps.add_pair([sleeper, index], simulation, walls, context);
                    }
                });
            }
        }
    }
}

#[inline]
fn collide_bodies(
    fixtures @ [a, b]: [&Fixture; 2],
    simulation: &Simulation,
    bodies: &Bodies,
    previous: &Contacts,
    context: &StepContext,
) -> Option<RigidContact> {
    if !a.should_collide(b, &simulation.bodies, &simulation.jointed) {
        return None;
    }
    let shapes = fixtures.map(|fixture| simulation.vertices.get(&fixture.hull));
    let mut meeting = Meeting::at(shapes, Vec2::ZERO, 0.0, context);
    if !meeting.is_within(SPECULATIVE_DISTANCE * context.margin) {
        let [first, second] = fixtures.map(|fixture| &bodies.list[fixture.body as usize]);
        // Either body may be stopped by a third, as in a falling stack.
        let motions = [
            second.deflected_motion - first.deflected_motion,
            second.motion_to_wall,
            -first.motion_to_wall,
            second.deflected_motion,
            -first.deflected_motion,
        ];
        meeting = meeting.or_later(shapes, reach(fixtures, bodies, context), &motions, context)?;
    }
    for (side, fixture) in fixtures.into_iter().enumerate() {
        if bodies.list[fixture.body as usize].is_character {
            meeting = meeting.or_step(shapes, side, context)?;
        }
    }
    is_blocked(fixtures, &meeting, &simulation.bodies, previous, context).then(|| {
        RigidContact::new(fixtures, &meeting.manifold, meeting.offset, simulation, bodies, context)
    })
}
