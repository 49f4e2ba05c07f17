//! Spatial queries: ray and shape casts, point queries and shape overlap tests.

use std::sync::Arc;

use glam::Vec2;
use venus_ecs::{EntityId, ReadEntities, ReadResources};

use super::shared::SharedSimulations;
use super::simulation::{Fixture, Simulation, SolverBody};
use crate::geometry::{Hull, Manifold, Rect, Shape, VertexBuffer, separation, shape_cast};
use crate::transform::Transform;

/// One layer's colliders and tiles, for casts and overlap tests.
///
/// Getting a `Space` visits every collider, so use one for many queries. It doesn't borrow the
/// world or follow later changes to it.
///
/// Each query takes a mask of the categories to include. Pass `u32::MAX` for all of them.
///
/// ```
/// # use venus_2d::prelude::*;
/// # let mut engine = Engine::new();
/// let wall = engine.spawn((Transform::at(50.0, 0.0), Collider::rect(20.0, 20.0)));
/// let space = Space::of(&engine, &engine, 0);
/// let hit = space.ray(vec2(0.0, 0.0), vec2(80.0, 0.0), u32::MAX).unwrap();
/// assert_eq!((hit.entity, hit.point, hit.normal), (wall, vec2(40.0, 0.0), vec2(-1.0, 0.0)));
/// assert_eq!(space.at(vec2(55.0, 5.0), u32::MAX), [wall]);
/// ```
#[doc(alias = "SpatialQuery")]
pub struct Space(Arc<Simulation>);

/// The first intersection of a ray, or of a moving shape, with a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity of the collider or tile map.
    pub entity: EntityId,
    /// The point of intersection, in world space.
    pub point: Vec2,
    /// The surface normal at that point.
    pub normal: Vec2,
    /// How far along its way the ray or the shape has come, from 0 to 1.
    pub fraction: f32,
}

/// The shape that a query looks for, in world space.
#[derive(Default)]
struct Query {
    hulls: Vec<Hull>,
    vertices: VertexBuffer,
}

impl Query {
    fn point(point: Vec2) -> Self {
        let mut vertices = VertexBuffer::default();
        Self { hulls: vec![vertices.add_circle(point, 0.0)], vertices }
    }

    /// An invalid shape, or one at scale 0, has no hulls.
    fn of(shape: &Shape, place: Transform) -> Self {
        let mut query = Self::default();
        if shape.is_valid() && place.is_valid() && place.scale > 0.0 {
            shape.add_hulls(&place.affine(), &mut query.vertices, |hull, _| query.hulls.push(hull));
        }
        query
    }
}

impl Space {
    /// Returns the colliders and tiles of `layer` as they are now. It shares them with
    /// [`Physics`](crate::Physics), and computes only those again that have changed. Drop it before
    /// the next tick of physics, which otherwise has to start afresh.
    ///
    /// In a subsystem, write `Space::of(group, tick, group.layer())`. Like physics, it leaves out
    /// invalid entities, such as one whose position is NaN. It also works without the plugin.
    pub fn of(entities: &impl ReadEntities, resources: &impl ReadResources, layer: i32) -> Self {
        match resources.resource() {
            Ok(shared) => Self::from_shared(shared, entities, layer),
            Err(_) => Self::new(entities, layer),
        }
    }

    /// Like [`of`](Self::of), but it copies every shape. Use it for a `Space` that you keep.
    pub fn new(entities: &impl ReadEntities, layer: i32) -> Self {
        Self::from_shared(&SharedSimulations::default(), entities, layer)
    }

    fn from_shared(shared: &SharedSimulations, entities: &impl ReadEntities, layer: i32) -> Self {
        Self(shared.update(layer, |simulation| {
            simulation.gather(entities, layer);
            let bounds = simulation.fixtures.iter().map(|fixture| fixture.hull.bounds);
            simulation.query_index.build(bounds.enumerate());
        }))
    }

    /// Casts a ray from `from` to `to`, and returns the first solid collider that it hits.
    ///
    /// The ray ignores sensors, and hits a one-way platform only on its top. It also ignores a
    /// collider that contains `from`, so it can start at an entity's own position.
    #[doc(alias("raycast", "ray_cast", "cast_ray"))]
    pub fn ray(&self, from: Vec2, to: Vec2, mask: u32) -> Option<RayHit> {
        self.ray_all(from, to, mask).first().copied()
    }

    /// Like [`ray`](Self::ray), but returns every collider on the way, nearest first. Each collider
    /// and each tile map is listed once, where the ray first enters it.
    #[doc(alias("raycast_all", "intersect_ray"))]
    pub fn ray_all(&self, from: Vec2, to: Vec2, mask: u32) -> Vec<RayHit> {
        self.hits(&Query::point(from), to - from, 0.0, mask)
    }

    /// Moves `shape` in a straight line from `from` to the position `to`, and returns the first
    /// solid collider that it hits. At the hit's `fraction` of the way, the two touch.
    ///
    /// It ignores what a [`ray`](Self::ray) does, including the colliders that the shape overlaps
    /// at the start. So it can start with an entity's own shape and transform, and can slide along
    /// a floor.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// # let mut engine = Engine::new();
    /// let wall = engine.spawn((Transform::at(50.0, 0.0), Collider::rect(20.0, 20.0)));
    /// let space = Space::of(&engine, &engine, 0);
    /// let hit = space.cast(&Shape::Circle(8.0), vec2(0.0, 0.0), vec2(64.0, 0.0), u32::MAX).unwrap();
    /// assert!(hit.entity == wall && (hit.fraction - 0.5).abs() < 1e-4);
    /// ```
    #[doc(alias("shape_cast", "cast_shape", "sweep"))]
    pub fn cast(
        &self,
        shape: &Shape,
        from: impl Into<Transform>,
        to: Vec2,
        mask: u32,
    ) -> Option<RayHit> {
        let from = from.into();
        // A shape that rests on the floor overlaps it slightly, and must not hit the next tile.
        let slop = shape.bounds().size().min_element() * from.scale / 200.0;
        self.hits(&Query::of(shape, from), to - from.position, slop, mask).first().copied()
    }

    /// Returns each entity's first hit, nearest first.
    fn hits(&self, query: &Query, motion: Vec2, slop: f32, mask: u32) -> Vec<RayHit> {
        let (mut hits, mut containing) = (Vec::new(), Vec::new());
        for hull in &query.hulls {
            let shape = query.vertices.get(hull);
            self.for_each_near(hull.bounds, motion, mask, |fixture, vertices| {
                let other = vertices.get(&fixture.hull);
                let Some(impact) = shape_cast(other, shape, Vec2::ZERO, motion, slop) else {
                    return;
                };
                let normal = impact.normal;
                if impact.from_inside {
                    containing.extend(fixture.map.is_none().then_some(fixture.entity));
                } else if !fixture.sensor && fixture.blocks(&SolverBody::default(), normal, true) {
                    let (fraction, point) = if slop == 0.0 {
                        (impact.time, shape.vertices[0].point + motion * impact.time)
                    } else {
                        // At the impact they overlap by the slop. Back up to where they only touch.
                        let fraction =
                            (impact.time + slop / normal.dot(motion)).clamp(0.0, impact.time);
                        let [first, second] =
                            Manifold::new(other, shape, motion * fraction, slop).points;
                        let is_level = (first.distance - second.distance).abs() < slop;
                        let deepest = if first.distance < second.distance { first } else { second };
                        (
                            fraction,
                            if is_level {
                                first.position.midpoint(second.position)
                            } else {
                                deepest.position
                            },
                        )
                    };
                    hits.push(RayHit { entity: fixture.entity, point, normal, fraction });
                }
            });
        }
        // What starts in a concave collider ignores all of its parts. What starts in a tile still
        // hits the map's other tiles.
        hits.retain(|hit| !containing.contains(&hit.entity));
        hits.sort_by(|a, b| a.entity.cmp(&b.entity).then(a.fraction.total_cmp(&b.fraction)));
        hits.dedup_by_key(|hit| hit.entity);
        hits.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
        hits
    }

    /// Returns the entities whose colliders contain `point`, including sensors, sorted by id.
    #[doc(alias("point_query", "test_point"))]
    pub fn at(&self, point: Vec2, mask: u32) -> Vec<EntityId> {
        self.touching(&Query::point(point), mask)
    }

    /// Returns the entities whose colliders touch `shape` when it is at `place`, including sensors,
    /// sorted by id.
    #[doc(alias("overlap", "intersect_shape"))]
    pub fn within(&self, shape: &Shape, place: impl Into<Transform>, mask: u32) -> Vec<EntityId> {
        self.touching(&Query::of(shape, place.into()), mask)
    }

    fn touching(&self, query: &Query, mask: u32) -> Vec<EntityId> {
        let mut found = Vec::new();
        for hull in &query.hulls {
            self.for_each_near(hull.bounds, Vec2::ZERO, mask, |fixture, vertices| {
                let distance =
                    separation(vertices.get(&fixture.hull), query.vertices.get(hull), Vec2::ZERO)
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

    pub(super) fn body_of(&self, fixture: &Fixture) -> EntityId {
        self.0.bodies[fixture.body as usize].id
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
        let Simulation { fixtures, vertices, maps, query_index, .. } = &*self.0;
        if !(area.is_valid() && motion.is_finite()) {
            return;
        }
        query_index.for_each_in(&area.swept(motion), |index| {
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
