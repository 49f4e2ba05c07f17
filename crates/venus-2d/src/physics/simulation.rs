//! The working copy of one layer's bodies and colliders, which one tick simulates.

use std::ops::Range;

use glam::{Affine2, Vec2};
use hashbrown::HashSet;
use venus_ecs::EntityId;

use super::context::{MIN_FLOOR_DOT, StepContext};
use super::fixture_index::FixtureIndex;
use super::placements::{Placements, top_normal};
use super::{Body, Contact};
use crate::geometry::{Hull, Moments, Rect, Separation, VertexBuffer};
use crate::tiles::{TileMap, TileShape};
use crate::transform::Transform;

/// The index of the body that owns every static fixture.
pub const STATIC_BODY: u32 = 0;

/// The state of a [`Body`] during one tick.
#[derive(Clone, Copy, Default)]
pub struct SolverBody {
    pub id: EntityId,
    /// The topmost body in its hierarchy. Fixtures with the same root never collide.
    pub root: EntityId,
    pub velocity: Vec2,
    /// This is 0 unless the body is dynamic.
    pub inverse_mass: f32,
    /// This too is 0 unless the body is dynamic.
    pub gravity_scale: f32,
    pub walks: bool,
    pub drops: bool,
    /// The entity that it stood on when the previous tick ended.
    pub previous_ground: Option<EntityId>,
    /// For a character, the body that its previous ground belongs to.
    pub platform: u32,
    /// The height of the ledges that it steps onto. Only a character on a dynamic body has any.
    pub step_height: f32,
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

/// What else is known of a body. It is kept apart, so that the solvers' loops touch less memory.
#[derive(Clone, Default)]
pub struct BodyDetails {
    /// The component, with its mass computed if it has a density. The static body and the
    /// placeholder for a body on another layer have none.
    pub component: Option<Body>,
    /// The world transform at the start of the tick.
    pub transform: Transform,
    /// The number of its ancestors.
    pub depth: u32,
    /// The angle by which it has turned in this tick.
    pub turn: f32,
    /// Those of its solid colliders. The centroid is relative to the entity's position.
    pub moments: Moments,
    pub fixtures: Range<usize>,
}

impl BodyDetails {
    /// Returns 0 for a body that nothing can turn.
    #[inline]
    pub fn inverse_inertia(&self, body: &SolverBody) -> f32 {
        let inverse = body.inverse_mass / self.moments.inertia;
        let turns = self.component.as_ref().is_some_and(|body| !body.fixed_rotation && !body.walks);
        if turns && inverse.is_finite() { inverse.max(0.0) } else { 0.0 }
    }
}

/// The plane that separates two shapes, which touch or are about to.
#[derive(Clone, Copy)]
pub struct ContactPlane {
    pub entities: [EntityId; 2],
    /// The second is always dynamic.
    pub bodies: [u32; 2],
    /// The separation at the start of the tick.
    pub separation: Separation,
}

impl ContactPlane {
    #[inline]
    pub fn new([a, b]: [&Fixture; 2], separation: Separation) -> Self {
        Self { entities: [a.entity, b.entity], bodies: [a.body, b.body], separation }
    }

    /// Returns the distance between the two shapes after the displacements so far.
    #[inline]
    pub fn current_distance(&self, bodies: &[SolverBody]) -> f32 {
        let [a, b] = self.bodies.map(|body| bodies[body as usize].displacement);
        self.separation.distance + self.separation.normal.dot(b - a)
    }

    /// Returns the contact of two shapes that met while moving.
    pub fn touching(&self) -> Contact {
        Contact::new(self.entities[0], self.entities[1], self.separation.normal, 0.0)
    }

    /// Adds the contact if the shapes have touched in this tick, and records the ground if they
    /// still do. `distance` is the one at the end of the tick.
    #[inline]
    pub fn report(
        &self,
        distance: f32,
        has_pushed: bool,
        bodies: &mut [SolverBody],
        context: &StepContext,
        contacts: &mut Vec<Contact>,
    ) {
        let Self { entities: [a, b], separation, .. } = *self;
        let still_touches = distance <= context.margin;
        if still_touches || has_pushed || separation.distance < -context.margin {
            contacts.push(Contact::new(a, b, separation.normal, separation.distance));
        }
        if still_touches {
            self.set_ground(bodies, context);
        }
    }

    /// Records the lower shape as the ground of the upper one's body, unless it is too steep.
    #[inline]
    fn set_ground(&self, bodies: &mut [SolverBody], context: &StepContext) {
        let upward = self.separation.normal.dot(context.up);
        if upward.abs() >= context.floor_dot {
            let upper = usize::from(upward > 0.0);
            let body = &mut bodies[self.bodies[upper] as usize];
            if body.ground.is_none() && body.is_dynamic() {
                body.ground = Some(self.entities[1 - upper]);
            }
        }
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
    /// Tells this part from the entity's others, from one tick to the next.
    pub part: u32,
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
    /// There is one for each of `bodies`.
    pub details: Vec<BodyDetails>,
    /// These are sorted by body.
    pub fixtures: Vec<Fixture>,
    /// They wait here during `gather`, so that the others are usually sorted already.
    pub static_fixtures: Vec<Fixture>,
    pub vertices: VertexBuffer,
    pub placements: Placements,
    pub maps: PlacedMaps,
    pub jointed: JointedPairs,
    /// The broad phase of spatial queries. Only they keep it up to date.
    pub query_index: FixtureIndex,
    /// The error for the first entity that was left out.
    pub error: Option<String>,
    /// Maps an entity's slot to its index in `bodies`. It is never cleared, so an entry is valid
    /// only if that body has the entity's id.
    pub body_by_slot: Vec<u32>,
    /// The same for an entity's first fixture.
    pub fixture_by_slot: Vec<u32>,
}

/// The pairs that a joint keeps from colliding. Each side is a body's entity, or a static
/// collider's.
#[derive(Default)]
pub struct JointedPairs(pub HashSet<[u32; 2]>);

impl JointedPairs {
    pub fn key(ids: [EntityId; 2]) -> [u32; 2] {
        let [a, b] = ids.map(|id| id.slot() as u32);
        [a.min(b), a.max(b)]
    }

    fn has(&self, fixtures: [&Fixture; 2], bodies: &[SolverBody]) -> bool {
        let ids = fixtures.map(|fixture| match fixture.body {
            STATIC_BODY => fixture.entity,
            body => bodies[body as usize].id,
        });
        !fixtures.iter().any(|fixture| fixture.sensor) && self.0.contains(&Self::key(ids))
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

    /// Returns the entity's first fixture, if it has any.
    #[inline]
    pub fn find_fixture(&self, id: EntityId) -> Option<&Fixture> {
        let index = *self.fixture_by_slot.get(id.slot())?;
        self.fixtures.get(index as usize).filter(|fixture| fixture.entity == id)
    }

    /// Returns whether the fixture is a wall: one that is solid, and static or kinematic.
    #[inline]
    pub fn is_wall(&self, fixture: &Fixture) -> bool {
        !fixture.sensor && !self.bodies[fixture.body as usize].is_dynamic()
    }

    /// Returns the bounds of the fixture's whole motion in this tick, grown by the margin.
    #[inline]
    pub fn swept_bounds(&self, fixture: &Fixture, context: &StepContext) -> Rect {
        let motion = self.bodies[fixture.body as usize].velocity * context.dt;
        fixture.hull.bounds.swept(motion).grown(Vec2::splat(context.margin))
    }

    #[cold]
    pub fn leave_out(&mut self, id: EntityId, reason: impl FnOnce() -> String) {
        self.error.get_or_insert_with(|| format!("entity {id} was left out: {}", reason()));
    }
}

impl Fixture {
    /// Returns whether the collision filters match, and the fixtures have different root bodies
    /// that no joint connects.
    #[inline]
    pub fn should_collide(
        &self,
        other: &Self,
        bodies: &[SolverBody],
        jointed: &JointedPairs,
    ) -> bool {
        self.category & other.mask != 0
            && other.category & self.mask != 0
            && bodies[self.body as usize].root != bodies[other.body as usize].root
            && (jointed.0.is_empty() || !jointed.has([self, other], bodies))
    }

    /// Returns the shortest side of the two fixtures' bounds.
    #[inline]
    pub fn thinnest(&self, other: &Self) -> f32 {
        self.hull.bounds.size().min(other.hull.bounds.size()).min_element()
    }

    /// Returns whether this fixture blocks `other`, which lies in the direction of `normal`. Only a
    /// one-way platform can answer no. `is_outside` says that `other` doesn't overlap it yet.
    #[inline]
    pub fn blocks(&self, other: &SolverBody, normal: Vec2, is_outside: bool) -> bool {
        // A platform that rotates, or whose transform is set directly, rises a little into its
        // rider.
        let is_rider = other.previous_ground == Some(self.entity) && self.map.is_none();
        self.one_way_normal.is_none_or(|top| {
            (is_outside || is_rider) && !other.drops && top.dot(normal) >= MIN_FLOOR_DOT
        })
    }
}

impl PlacedMaps {
    /// Calls `visit` with the fixture itself. For a tile map, it instead calls `visit` with a
    /// fixture for each tile shape that `area` may touch as it moves by `motion`, and appends the
    /// vertices of those shapes to `vertices`.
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
        let mut previous = None;
        map.for_each_shape(
            area.transformed(to_local).grown(*overhang),
            to_local.transform_vector2(motion),
            |shape @ TileShape { cell, one_way, .. }| {
                let one_way_normal = one_way.then(|| top_normal(to_world));
                shape.add_hulls(to_world, vertices, |hull, vertices| {
                    // Cells that are 4096 apart share numbers, but one body hardly touches both.
                    let part = match previous {
                        Some((same, part)) if same == cell => u32::wrapping_add(part, 1 << 24),
                        _ => (cell.y as u32 % 4096) << 12 | (cell.x as u32 % 4096),
                    };
                    previous = Some((cell, part));
                    visit(&Fixture { part, hull, one_way_normal, ..*fixture }, vertices)
                });
            },
        );
    }
}
