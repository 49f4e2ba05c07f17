//! The narrow phase: turns the broad phase's pairs into constraints, and later reports the contacts.

use glam::Vec2;

use super::simulation::{Fixture, MIN_FLOOR_DOT, Simulation, SolverBody};
use super::solver::Constraint;
use super::sweep::{WallIndex, Walls};
use super::{Contact, Contacts, StepContext};
use crate::geometry::{Convex, Separation, VertexBuffer, separation, shape_cast, sort_key};

/// A contact between a dynamic fixture and a wall.
struct WallContact {
    /// The index of the dynamic fixture.
    fixture: u32,
    wall: Fixture,
    /// Its normal points away from the wall.
    separation: Separation,
    /// Orders a fixture's contacts: the deepest first, and among equals those that are face to face.
    rank: f32,
}

#[derive(Default)]
pub struct NarrowPhase {
    /// The constraints with walls come last, so that the solver satisfies them best.
    pub constraints: Vec<Constraint>,
    wall_contacts: Vec<WallContact>,
    /// Pairs of fixtures that report contacts but have no collision response: one is a sensor, or
    /// neither is dynamic. Only the first of a pair can be a tile map.
    overlap_pairs: Vec<(u32, u32)>,
}

impl NarrowPhase {
    /// Makes a constraint for each pair that touches or is about to, and moves bodies out of walls.
    pub fn collide(
        &mut self,
        simulation: &mut Simulation,
        walls: &WallIndex,
        context: &StepContext,
    ) {
        let Simulation { bodies, fixtures, vertices, maps, index, .. } = simulation;
        let margin = context.margin;
        self.constraints.clear();
        self.wall_contacts.clear();
        self.overlap_pairs.clear();
        index.broad_phase.for_each_pair(|first, second| {
            let (a, b) = (&fixtures[first], &fixtures[second]);
            if !a.should_collide(b, bodies) {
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
                let mut walls = walls.with(maps, vertices);
                if let Some(constraint) = collide_dynamic_pair([a, b], bodies, &mut walls, context)
                {
                    self.constraints.push(constraint);
                }
            } else {
                let (wall, fixture) = if a_is_dynamic { (b, first) } else { (a, second) };
                let hull = &fixtures[fixture].hull;
                let body = &bodies[fixtures[fixture].body as usize];
                let area = hull.bounds.grown(Vec2::splat(margin));
                maps.for_each_part(wall, area, Vec2::ZERO, vertices, |wall, vertices| {
                    let shapes = [vertices.get(&wall.hull), vertices.get(hull)];
                    let separation = separation(shapes[0], shapes[1], Vec2::ZERO);
                    let Separation { normal, distance } = separation;
                    if distance <= margin && wall.blocks(body, normal, distance >= -margin) {
                        self.wall_contacts.push(WallContact {
                            fixture: fixture as u32,
                            wall: *wall,
                            separation,
                            rank: distance - contact_width(shapes, normal).min(margin) / 10.0,
                        });
                    }
                });
            }
        });
        self.wall_contacts.sort_by_cached_key(|contact| {
            u64::from(contact.fixture) << 32 | u64::from(sort_key(contact.rank))
        });
        for contacts in self.wall_contacts.chunk_by(|a, b| a.fixture == b.fixture) {
            let fixture = &fixtures[contacts[0].fixture as usize];
            let start = self.constraints.len();
            for (position, &WallContact { ref wall, separation, .. }) in contacts.iter().enumerate()
            {
                let is_hidden = contacts[..position]
                    .iter()
                    .any(|deeper| deeper.hides(wall, separation.normal, vertices, context));
                if !is_hidden {
                    let constraint = Constraint::new([wall, fixture], separation, bodies, context);
                    self.constraints.push(constraint);
                }
            }
            depenetrate(&mut bodies[fixture.body as usize], &self.constraints[start..], context);
        }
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
            let [a, b] = constraint.entities;
            let Separation { normal, distance } = constraint.separation;
            let still_touches = constraint.current_distance(bodies) <= context.margin;
            if still_touches || constraint.has_impulse() || distance < -context.margin {
                contacts.push(Contact::new(a, b, normal, distance));
            }
            let upward = normal.dot(context.up());
            if still_touches && upward.abs() >= MIN_FLOOR_DOT {
                let (upper, lower) = if upward > 0.0 { (1, a) } else { (0, b) };
                let upper = &mut bodies[constraint.bodies[upper] as usize];
                if upper.ground.is_none() && upper.is_dynamic() {
                    upper.ground = Some(lower);
                }
            }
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

impl WallContact {
    /// Returns whether `other` lies wholly behind this wall's face, and is touched from another side.
    /// Such a contact is a ghost collision at the seam between two tiles, and would snag the body.
    fn hides(
        &self,
        other: &Fixture,
        normal: Vec2,
        vertices: &VertexBuffer,
        context: &StepContext,
    ) -> bool {
        let (face, origin) = (self.separation.normal, self.wall.hull.bounds.min);
        let [own_extent, other_extent] =
            [&self.wall, other].map(|fixture| vertices.get(&fixture.hull).extent(face, origin));
        face.dot(normal) < 1.0 - 1e-6 && other_extent <= own_extent + context.slop()
    }
}

/// Returns how far the two shapes overlap along the tangent of `normal`.
fn contact_width(shapes: [Convex; 2], normal: Vec2) -> f32 {
    let origin = shapes[0].vertices[0].point;
    let extent = |axis| shapes[0].extent(axis, origin).min(shapes[1].extent(axis, origin));
    extent(normal.perp()) + extent(-normal.perp())
}

/// Returns the constraint between two dynamic fixtures. If they are apart but will collide in this
/// tick, it is a speculative contact, which lets them close the gap and no more.
#[inline]
fn collide_dynamic_pair(
    fixtures @ [a, b]: [&Fixture; 2],
    bodies: &[SolverBody],
    walls: &mut Walls,
    context: &StepContext,
) -> Option<Constraint> {
    let shapes @ [shape_a, shape_b] = fixtures.map(|fixture| walls.vertices.get(&fixture.hull));
    let [body_a, body_b] = fixtures.map(|fixture| &bodies[fixture.body as usize]);
    let motion = (body_b.velocity - body_a.velocity) * context.dt;
    let mut separation = separation(shape_a, shape_b, Vec2::ZERO);
    if separation.distance > context.margin {
        // A slow pair is left to overlap a little, because speculative contacts would make a body
        // snag on a row of crates.
        let thinnest = a.hull.bounds.size().min(b.hull.bounds.size()).min_element();
        let is_fast = motion.length_squared() * 16.0 > thinnest * thinnest;
        let is_one_way = a.one_way_normal.is_some() || b.one_way_normal.is_some();
        if !is_fast && !is_one_way {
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
        && contact_width(shapes, separation.normal) < context.margin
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
            let Separation { normal, distance } = wall.separation;
            let distance = distance + normal.dot(body.displacement);
            if distance < -context.slop() / 2.0 {
                body.displacement -= normal * distance;
            }
        }
    }
}
