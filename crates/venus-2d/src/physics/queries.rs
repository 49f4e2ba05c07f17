//! Spatial queries: ray casts, point queries and shape overlap tests.

use glam::Vec2;
use venus_ecs::{EntityId, ReadEntities};

use super::simulation::{Fixture, Simulation, SolverBody};
use crate::geometry::{Hull, Rect, Shape, VertexBuffer, separation, shape_cast};
use crate::transform::Transform;

/// A copy of one layer's colliders and tiles, for ray casts and overlap tests.
///
/// Creating a `Space` visits every collider, so reuse one for many queries. It doesn't borrow the
/// world or follow later changes to it, and it works without the [`Physics`](crate::Physics)
/// plugin.
///
/// Each query takes a mask of the categories to include. Pass `u32::MAX` for all of them.
///
/// ```
/// # use venus_2d::prelude::*;
/// # let mut engine = Engine::new();
/// let wall = engine.spawn((Transform::at(50.0, 0.0), Collider::rect(20.0, 20.0)));
/// let space = Space::new(&engine, 0);
/// let hit = space.ray(vec2(0.0, 0.0), vec2(80.0, 0.0), u32::MAX).unwrap();
/// assert_eq!((hit.entity, hit.point, hit.normal), (wall, vec2(40.0, 0.0), vec2(-1.0, 0.0)));
/// assert_eq!(space.at(vec2(55.0, 5.0), u32::MAX), [wall]);
/// ```
#[doc(alias = "SpatialQuery")]
pub struct Space(Simulation);

/// The first intersection of a ray with a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity of the collider or tile map.
    pub entity: EntityId,
    /// The point of intersection, in world space.
    pub point: Vec2,
    /// The surface normal at that point.
    pub normal: Vec2,
    /// How far along the ray the point is, from 0 to 1.
    pub fraction: f32,
}

impl Space {
    /// Copies the colliders and tiles of `layer`. Like [`Physics`](crate::Physics), it leaves out
    /// invalid entities, such as one whose position is NaN.
    pub fn new(entities: &impl ReadEntities, layer: i32) -> Self {
        let mut simulation = Simulation::default();
        simulation.gather(entities, layer);
        simulation.index.build(&simulation.fixtures, &simulation.bodies, 0.0, 0.0);
        Self(simulation)
    }

    /// Casts a ray from `from` to `to`, and returns the first solid collider that it hits.
    ///
    /// The ray ignores sensors, and hits a one-way platform only on its top. It also ignores a
    /// collider that contains `from`, so it can start at an entity's own position.
    #[doc(alias("raycast", "ray_cast", "cast_ray"))]
    pub fn ray(&self, from: Vec2, to: Vec2, mask: u32) -> Option<RayHit> {
        let mut query_vertices = VertexBuffer::default();
        let (point, motion) = (query_vertices.add_circle(from, 0.0), to - from);
        let (mut hits, mut containing) = (Vec::new(), Vec::new());
        self.for_each_near(point.bounds, motion, mask, |fixture, vertices| {
            match shape_cast(
                vertices.get(&fixture.hull),
                query_vertices.get(&point),
                Vec2::ZERO,
                motion,
                0.0,
            ) {
                Some(impact) if impact.from_inside && fixture.map.is_none() => {
                    containing.push(fixture.entity);
                }
                Some(impact)
                    if !impact.from_inside
                        && !fixture.sensor
                        && fixture.blocks(&SolverBody::default(), impact.normal, true) =>
                {
                    let (fraction, normal) = (impact.time, impact.normal);
                    hits.push(RayHit {
                        entity: fixture.entity,
                        point: from + motion * fraction,
                        normal,
                        fraction,
                    });
                }
                _ => {}
            }
        });
        // A ray that starts in a concave collider ignores all of its parts. One that starts in a
        // tile still hits the map's other tiles.
        hits.retain(|hit| !containing.contains(&hit.entity));
        hits.into_iter()
            .min_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.entity.cmp(&b.entity)))
    }

    /// Returns the entities whose colliders contain `point`, including sensors, sorted by id.
    #[doc(alias("point_query", "test_point"))]
    pub fn at(&self, point: Vec2, mask: u32) -> Vec<EntityId> {
        let mut query_vertices = VertexBuffer::default();
        let hull = query_vertices.add_circle(point, 0.0);
        self.touching(&[hull], &query_vertices, mask)
    }

    /// Returns the entities whose colliders touch `shape` when it is at `place`, including sensors,
    /// sorted by id.
    #[doc(alias("overlap", "intersect_shape"))]
    pub fn within(&self, shape: &Shape, place: impl Into<Transform>, mask: u32) -> Vec<EntityId> {
        let (mut query_vertices, mut hulls, place) =
            (VertexBuffer::default(), Vec::new(), place.into());
        if shape.is_valid() && place.is_valid() {
            shape.add_hulls(&place.affine(), &mut query_vertices, |hull, _| hulls.push(hull));
        }
        self.touching(&hulls, &query_vertices, mask)
    }

    fn touching(&self, hulls: &[Hull], query_vertices: &VertexBuffer, mask: u32) -> Vec<EntityId> {
        let mut found = Vec::new();
        for hull in hulls {
            self.for_each_near(hull.bounds, Vec2::ZERO, mask, |fixture, vertices| {
                let distance =
                    separation(vertices.get(&fixture.hull), query_vertices.get(hull), Vec2::ZERO)
                        .distance;
                if distance <= 0.0 {
                    found.push(fixture.entity);
                }
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Calls `visit` with each fixture and tile shape that `area` may touch as it moves by
    /// `motion`.
    pub(super) fn for_each_near(
        &self,
        area: Rect,
        motion: Vec2,
        mask: u32,
        mut visit: impl FnMut(&Fixture, &VertexBuffer),
    ) {
        let Simulation { fixtures, vertices, maps, index, .. } = &self.0;
        if !(area.is_valid() && motion.is_finite()) {
            return;
        }
        index.broad_phase.for_each_in(&area.swept(motion), |index| {
            let fixture = &fixtures[index];
            if fixture.category & mask == 0 {
                return;
            }
            if fixture.map.is_some() {
                maps.for_each_part(fixture, area, motion, &mut VertexBuffer::default(), &mut visit);
            } else {
                visit(fixture, vertices);
            }
        });
    }
}
