//! The narrow phase: turns the broad phase's pairs into constraints, and later reports the
//! contacts.

use glam::Vec2;

use super::context::StepContext;
use super::fixture_index::FixtureIndex;
use super::simulation::{ContactPlane, Fixture, Simulation, SolverBody};
use super::solver::Constraint;
use super::sweep::Walls;
use super::{Contact, Contacts};
use crate::geometry::{Separation, VertexBuffer, contact_width, separation, shape_cast, sort_key};

/// A contact between a dynamic fixture and a wall.
struct WallContact {
    /// The index of the dynamic fixture.
    fixture: u32,
    wall: Fixture,
    /// Its normal points away from the wall.
    separation: Separation,
    /// Orders a fixture's contacts: the deepest first, and among equals those that are face to
    /// face.
    rank: f32,
    /// Whether two polygons touch only corner to corner, and so can slide past each other.
    is_corner: bool,
}

/// Two dynamic fixtures that are near each other, but aren't expected to collide in this tick.
pub struct NearPair {
    pub plane: ContactPlane,
    pub fixtures: [u32; 2],
}

#[derive(Default)]
pub struct NarrowPhase {
    /// The constraints with walls come last, so that the solver satisfies them best.
    pub constraints: Vec<Constraint>,
    pub near_pairs: Vec<NearPair>,
    wall_contacts: Vec<WallContact>,
    /// Pairs of fixtures that report contacts but have no collision response: one is a sensor, or
    /// neither is dynamic. Only the first of a pair can be a tile map.
    overlap_pairs: Vec<(u32, u32)>,
}

impl NarrowPhase {
    pub fn clear(&mut self) {
        self.constraints.clear();
        self.near_pairs.clear();
        self.wall_contacts.clear();
        self.overlap_pairs.clear();
    }

    /// Examines two fixtures whose bounds overlap. `walls` is the index of all walls.
    #[inline]
    pub fn add_pair(
        &mut self,
        [first, second]: [usize; 2],
        simulation: &mut Simulation,
        walls: &FixtureIndex,
        context: &StepContext,
    ) {
        let Simulation { bodies, fixtures, vertices, maps, jointed, .. } = simulation;
        let (a, b) = (&fixtures[first], &fixtures[second]);
        if !a.should_collide(b, bodies, jointed) {
            return;
        }
        let a_is_dynamic = bodies[a.body as usize].is_dynamic();
        let b_is_dynamic = bodies[b.body as usize].is_dynamic();
        if a.sensor || b.sensor || !(a_is_dynamic || b_is_dynamic) {
            if b.map.is_none() {
                self.overlap_pairs.push((first as u32, second as u32));
            } else if a.map.is_none() {
                self.overlap_pairs.push((second as u32, first as u32));
            }
        } else if a_is_dynamic && b_is_dynamic {
            let mut walls = Walls { fixtures, maps, jointed, index: walls, vertices };
            let start =
                separation(walls.vertices.get(&a.hull), walls.vertices.get(&b.hull), Vec2::ZERO);
            match collide_dynamic_pair([a, b], start, bodies, &mut walls, context) {
                Some(constraint) => self.constraints.push(constraint),
                None if a.one_way_normal.is_some() || b.one_way_normal.is_some() => {}
                None => self.near_pairs.push(NearPair {
                    plane: ContactPlane::new([a, b], start),
                    fixtures: [first as u32, second as u32],
                }),
            }
        } else {
            let (wall, fixture) = if a_is_dynamic { (b, first) } else { (a, second) };
            let (hull, margin) = (&fixtures[fixture].hull, context.margin);
            let body = &bodies[fixtures[fixture].body as usize];
            let area = hull.bounds.grown(Vec2::splat(margin));
            maps.for_each_part(wall, area, Vec2::ZERO, vertices, |wall, vertices| {
                let (wall_shape, shape) = (vertices.get(&wall.hull), vertices.get(hull));
                let separation = separation(wall_shape, shape, Vec2::ZERO);
                let Separation { normal, distance } = separation;
                if distance <= margin && wall.blocks(body, normal, distance >= -margin) {
                    let width = contact_width(wall_shape, shape, Vec2::ZERO, normal);
                    self.wall_contacts.push(WallContact {
                        fixture: fixture as u32,
                        wall: *wall,
                        separation,
                        rank: distance - width.min(margin) / 10.0,
                        is_corner: wall_shape.radius + shape.radius == 0.0
                            && width < context.slop().max(body.step_height),
                    });
                }
            });
        }
    }

    /// Makes the constraints with walls once all pairs are added, and moves bodies out of walls.
    pub fn finish(&mut self, simulation: &mut Simulation, context: &StepContext) {
        let Simulation { bodies, fixtures, vertices, .. } = simulation;
        self.wall_contacts.sort_by_cached_key(|contact| {
            u64::from(contact.fixture) << 32 | u64::from(sort_key(contact.rank))
        });
        for contacts in self.wall_contacts.chunk_by(|a, b| a.fixture == b.fixture) {
            let fixture = &fixtures[contacts[0].fixture as usize];
            let start = self.constraints.len();
            let faces = |count: usize| contacts[..count].iter().filter(|other| !other.is_corner);
            for (position, contact) in contacts.iter().enumerate() {
                let &WallContact { ref wall, separation, is_corner, .. } = contact;
                let is_hidden = faces(position).any(|deeper| {
                    hides(
                        (&deeper.wall, deeper.separation.normal),
                        (wall, separation.normal),
                        vertices,
                        context,
                    )
                });
                // A corner counts only where it continues a face.
                let is_loose = is_corner
                    && !faces(contacts.len())
                        .any(|face| is_parallel(face.separation.normal, separation.normal));
                if !is_hidden && !is_loose {
                    let constraint = Constraint::new([wall, fixture], separation, bodies, context);
                    self.constraints.push(constraint);
                }
            }
            depenetrate(&mut bodies[fixture.body as usize], &self.constraints[start..], context);
        }
    }

    /// Iterates over the planes of the constraints and of `hits`, with their distances as they are
    /// now.
    pub fn planes_at_end<'a>(
        &'a self,
        hits: &'a [ContactPlane],
        bodies: &'a [SolverBody],
    ) -> impl Iterator<Item = ContactPlane> + Clone {
        self.constraints.iter().map(|constraint| &constraint.plane).chain(hits).map(|plane| {
            let distance = plane.current_distance(bodies);
            ContactPlane { separation: Separation { distance, ..plane.separation }, ..*plane }
        })
    }

    /// Adds this tick's contacts to `contacts`, and records the ground that each body stands on. It
    /// runs after all bodies have moved.
    pub fn report_contacts(
        &self,
        simulation: &mut Simulation,
        context: &StepContext,
        previous: &Contacts,
        contacts: &mut Vec<Contact>,
    ) {
        let Simulation { bodies, fixtures, vertices, maps, .. } = simulation;
        for constraint in &self.constraints {
            let distance = constraint.plane.current_distance(bodies);
            constraint.plane.report(distance, constraint.has_impulse(), bodies, context, contacts);
        }
        for &(a, b) in &self.overlap_pairs {
            let (a, b) = (&fixtures[a as usize], &fixtures[b as usize]);
            let motion =
                bodies[b.body as usize].displacement - bodies[a.body as usize].displacement;
            let vertex_count = vertices.len();
            maps.for_each_part(a, b.hull.bounds, motion, vertices, |a, vertices| {
                let (first, second) = (vertices.get(&a.hull), vertices.get(&b.hull));
                let Separation { normal, distance } = separation(first, second, motion);
                let contact = Contact::new(a.entity, b.entity, normal, distance);
                if distance < 0.0 {
                    contacts.push(contact);
                } else if !previous.contains(&contact)
                    && let Some(impact) =
                        shape_cast(first, second, Vec2::ZERO, motion, context.slop())
                {
                    // One passed right through the other during this tick.
                    contacts.push(Contact::new(a.entity, b.entity, impact.normal, 0.0));
                }
            });
            vertices.truncate(vertex_count);
        }
    }
}

pub fn is_parallel(normal: Vec2, other: Vec2) -> bool {
    normal.dot(other) >= 1.0 - 1e-6
}

/// Takes two walls, each with the normal of a body's contact with it. Returns whether the second
/// lies wholly behind the first one's face, and is touched from another side. Such a ghost
/// collision at a seam, as between two tiles, would snag the body.
pub fn hides(
    (front, face): (&Fixture, Vec2),
    (back, normal): (&Fixture, Vec2),
    vertices: &VertexBuffer,
    context: &StepContext,
) -> bool {
    let extent = |wall: &Fixture| vertices.get(&wall.hull).extent(face, front.hull.bounds.min);
    !is_parallel(face, normal) && extent(back) <= extent(front) + context.slop()
}

/// Returns the constraint between two dynamic fixtures. If they are apart but will collide in this
/// tick, it is a speculative contact, which lets them close the gap and no more.
#[inline]
fn collide_dynamic_pair(
    fixtures @ [a, b]: [&Fixture; 2],
    mut separation: Separation,
    bodies: &[SolverBody],
    walls: &mut Walls,
    context: &StepContext,
) -> Option<Constraint> {
    let [shape_a, shape_b] = fixtures.map(|fixture| walls.vertices.get(&fixture.hull));
    let [body_a, body_b] = fixtures.map(|fixture| &bodies[fixture.body as usize]);
    let motion = (body_b.velocity - body_a.velocity) * context.dt;
    if separation.distance > context.margin {
        // A slow pair is left to overlap a little, because speculative contacts would make a body
        // snag on a row of crates.
        let thinnest = a.thinnest(b);
        let is_fast = motion.length_squared() * 16.0 > thinnest * thinnest;
        let is_one_way = a.one_way_normal.is_some() || b.one_way_normal.is_some();
        // Pushing a character out of a steep body would lift it.
        let is_climbing = (body_b.walks && context.is_steep(separation.normal))
            || (body_a.walks && context.is_steep(-separation.normal));
        if !is_fast && !is_one_way && !is_climbing {
            return None;
        }
        let impact = shape_cast(shape_a, shape_b, Vec2::ZERO, motion, context.slop())?;
        let [(motion_a, wall_time_a), (motion_b, wall_time_b)] =
            fixtures.map(|fixture| walls.predict(fixture, bodies, context));
        if impact.time > wall_time_a.min(wall_time_b) {
            // One of them hits a wall first, so they collide only if their deflected paths do too.
            let [shape_a, shape_b] = fixtures.map(|fixture| walls.vertices.get(&fixture.hull));
            shape_cast(shape_a, shape_b, Vec2::ZERO, motion_b - motion_a, context.slop())?;
        }
        separation = Separation {
            normal: impact.normal,
            distance: -impact.normal.dot(motion) * impact.time - context.slop(),
        };
    } else if shape_a.radius + shape_b.radius == 0.0
        && contact_width(shape_a, shape_b, Vec2::ZERO, separation.normal) < context.margin
    {
        // Two polygons that touch only corner to corner don't collide.
        return None;
    }
    let is_outside = separation.distance >= -context.margin;
    let collides = a.blocks(body_b, separation.normal, is_outside)
        && b.blocks(body_a, -separation.normal, is_outside);
    collides.then(|| Constraint::new(fixtures, separation, bodies, context))
}

/// Moves a body out of the walls that it overlaps. This happens all at once, because a sweep that
/// starts inside a wall can't tell a seam from an obstacle.
fn depenetrate(body: &mut SolverBody, walls: &[Constraint], context: &StepContext) {
    for _ in 0..walls.len().min(3) {
        for wall in walls {
            let Separation { normal, distance } = wall.plane.separation;
            let distance = distance + normal.dot(body.displacement);
            if distance < -context.slop() / 2.0 {
                body.displacement -= normal * distance;
            }
        }
    }
}
