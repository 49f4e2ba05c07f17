//! The working copy of one layer's bodies and colliders, which one tick simulates.

use glam::{Affine2, Vec2};
use venus_ecs::EntityId;

use super::StepContext;
use crate::geometry::{BroadPhase, Hull, Rect, VertexBuffer};
use crate::tiles::TileMap;

/// The index of the body that owns every static fixture.
pub const STATIC_BODY: u32 = 0;

/// A surface is a floor, or the top of a one-way platform, if the dot product of its normal and the
/// up direction is at least this. That allows slopes of about 45°.
pub const MIN_FLOOR_DOT: f32 = 0.7;

/// The state of a [`Body`](super::Body) during one tick.
#[derive(Clone, Copy, Default)]
pub struct SolverBody {
    pub id: EntityId,
    /// The topmost body in its hierarchy. Fixtures with the same root never collide.
    pub root: EntityId,
    /// Whether it has a component to write back to. The static body and the placeholder for a body
    /// on another layer have none.
    pub has_component: bool,
    pub velocity: Vec2,
    /// This is 0 unless the body is dynamic.
    pub inverse_mass: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub walks: bool,
    pub drops: bool,
    /// The entity that it stood on when the previous tick ended.
    pub previous_ground: Option<EntityId>,
    /// How far it has moved in this tick.
    pub displacement: Vec2,
    /// Motion that the sweep adds without changing the velocity: to resolve an overlap, to ride a
    /// platform or to climb a slope.
    pub correction: Vec2,
    /// Whether it rests on a wall, directly or through other bodies.
    pub is_supported: bool,
    pub ground: Option<EntityId>,
}

impl SolverBody {
    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }
}

/// One convex part of a collider, with its body, its material and its collision filter.
///
/// A tile map is a single fixture, which [`PlacedMaps::for_each_part`] splits into tiles on demand.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub entity: EntityId,
    /// An index into [`Simulation::bodies`].
    pub body: u32,
    pub hull: Hull,
    /// For a tile map, an index into [`Simulation::maps`].
    pub map: Option<u32>,
    pub sensor: bool,
    /// For a one-way platform, the normal of its top.
    pub one_way_normal: Option<Vec2>,
    pub restitution: f32,
    pub friction: f32,
    pub category: u32,
    pub mask: u32,
}

/// The bodies and fixtures of one layer, in world space.
#[derive(Default)]
pub struct Simulation {
    /// The first is [`STATIC_BODY`].
    pub bodies: Vec<SolverBody>,
    /// These are sorted by body.
    pub fixtures: Vec<Fixture>,
    pub vertices: VertexBuffer,
    pub maps: PlacedMaps,
    pub index: FixtureIndex,
    /// The error for the first entity that was left out.
    pub error: Option<String>,
    /// Maps an entity's slot to its index in `bodies`. It is never cleared, so an entry is valid
    /// only if that body has the entity's id.
    pub body_by_slot: Vec<u32>,
}

/// A broad phase over a list of fixtures.
#[derive(Default)]
pub struct FixtureIndex {
    pub broad_phase: BroadPhase,
    bounds: Vec<Rect>,
}

impl FixtureIndex {
    /// Indexes each fixture by the bounds of its whole motion over `dt`, grown by `margin`.
    pub fn build(&mut self, fixtures: &[Fixture], bodies: &[SolverBody], dt: f32, margin: f32) {
        self.bounds.clear();
        self.bounds.extend(fixtures.iter().map(|fixture| {
            let motion = bodies[fixture.body as usize].velocity * dt;
            fixture.hull.bounds.swept(motion).grown(Vec2::splat(margin))
        }));
        self.broad_phase.build(&self.bounds);
    }
}

#[derive(Default)]
pub struct PlacedMaps(pub Vec<PlacedMap>);

/// A tile map, with the transforms between its local space and world space.
pub struct PlacedMap {
    pub map: TileMap,
    pub to_world: Affine2,
    pub to_local: Affine2,
    /// How far a tile's shapes can extend beyond its cell.
    pub overhang: Vec2,
}

impl Simulation {
    /// Returns the index of the entity's body, if it has been added.
    #[inline]
    pub fn find_body(&self, id: EntityId) -> Option<u32> {
        let index = *self.body_by_slot.get(id.slot())?;
        (self.bodies.get(index as usize)?.id == id).then_some(index)
    }

    /// Applies gravity and drag, gives each character the motion of the platform that it stands on,
    /// and builds the broad phase.
    pub fn integrate_velocities(&mut self, context: &StepContext) {
        for body in self.bodies.iter_mut().filter(|body| body.is_dynamic()) {
            body.velocity += context.gravity * (body.gravity_scale * context.dt);
            body.velocity /= 1.0 + body.drag * context.dt;
        }
        let up = context.up();
        for index in 0..self.bodies.len() {
            let SolverBody { walks, previous_ground, .. } = self.bodies[index];
            let platform = previous_ground.filter(|_| walks).and_then(|id| self.find_body(id));
            let motion = match platform {
                Some(platform) => self.bodies[platform as usize].velocity * context.dt,
                None => Vec2::ZERO,
            };
            // Only the sideways part is kept. Depenetration and ground snapping do the rest.
            self.bodies[index].correction = motion - up * up.dot(motion);
        }
        self.index.build(&self.fixtures, &self.bodies, context.dt, context.margin);
    }
}

/// Returns the direction in which the top of a shape faces after `transform`.
pub fn top_normal(transform: &Affine2) -> Vec2 {
    (-transform.matrix2.y_axis).normalize_or(Vec2::NEG_Y)
}

impl Fixture {
    /// Returns whether the collision filters match, and the fixtures have different root bodies.
    #[inline]
    pub fn should_collide(&self, other: &Self, bodies: &[SolverBody]) -> bool {
        self.category & other.mask != 0
            && other.category & self.mask != 0
            && bodies[self.body as usize].root != bodies[other.body as usize].root
    }

    /// Returns whether this fixture blocks `other`, which lies in the direction of `normal`. Only a
    /// one-way platform can answer no. `is_outside` says that `other` doesn't overlap it yet.
    #[inline]
    pub fn blocks(&self, other: &SolverBody, normal: Vec2, is_outside: bool) -> bool {
        // A platform that rotates, or whose transform is set directly, rises a little into its rider.
        let is_rider = other.previous_ground == Some(self.entity) && self.map.is_none();
        self.one_way_normal.is_none_or(|top| {
            (is_outside || is_rider) && !other.drops && top.dot(normal) >= MIN_FLOOR_DOT
        })
    }
}

impl PlacedMaps {
    /// Calls `visit` with the fixture itself. For a tile map, it instead calls `visit` with a fixture
    /// for each tile shape that `area` may touch as it moves by `motion`, and appends the vertices of
    /// those shapes to `vertices`.
    #[inline]
    pub fn for_each_part(
        &self,
        fixture: &Fixture,
        area: Rect,
        motion: Vec2,
        vertices: &mut VertexBuffer,
        mut visit: impl FnMut(&Fixture, &VertexBuffer),
    ) {
        let Some(index) = fixture.map else {
            visit(fixture, vertices);
            return;
        };
        let PlacedMap { map, to_world, to_local, overhang } = &self.0[index as usize];
        map.for_each_shape(
            area.transformed(to_local).grown(*overhang),
            to_local.transform_vector2(motion),
            |shape, shape_to_map, one_way| {
                let one_way_normal = one_way.then(|| top_normal(to_world));
                shape.add_hulls(&(*to_world * shape_to_map), vertices, |hull, vertices| {
                    visit(&Fixture { hull, one_way_normal, ..*fixture }, vertices)
                });
            },
        );
    }
}
