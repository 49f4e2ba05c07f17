//! Asks what lies along a ray, at a point or in an area.

use glam::Vec2;
use venus_ecs::{EntityId, ReadEntities};

use super::stage::{Piece, Stage};
use crate::geometry::{Corners, Hull, Rect, Shape, cast, gap};
use crate::transform::Transform;

/// One layer's colliders and tiles, as they are when it is made. Making it looks at all of them, so
/// make one for many questions. It borrows nothing, and needs no [`Physics`](crate::Physics).
///
/// Each question takes a mask of the categories that count: `u32::MAX` for all.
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
pub struct Space(Stage);

/// Where a ray first meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The collider's entity, or the tile map's.
    pub entity: EntityId,
    /// Where.
    pub point: Vec2,
    /// The way that the surface faces there.
    pub normal: Vec2,
    /// How far along the ray, from 0 to 1.
    pub fraction: f32,
}

impl Space {
    /// Leaves out what [`Physics`](crate::Physics) would, such as an entity at a NaN.
    pub fn new(entities: &impl ReadEntities, layer: i32) -> Self {
        let mut stage = Stage::default();
        stage.gather(entities, layer);
        stage.index.build(&stage.pieces, &stage.movers, 0.0, 0.0);
        Self(stage)
    }

    /// The first solid thing on the way. A collider that `from` lies in is passed, so a ray can start
    /// at an entity's own position; so are sensors, and one-way platforms from any side but the top.
    pub fn ray(&self, from: Vec2, to: Vec2, mask: u32) -> Option<RayHit> {
        let mut own = Corners::default();
        let (point, motion) = (own.add_circle(from, 0.0), to - from);
        let (mut hits, mut around) = (Vec::new(), Vec::new());
        self.for_each_near(point.bounds, motion, mask, |piece, corners| {
            match cast(corners.get(&piece.hull), own.get(&point), Vec2::ZERO, motion, 0.0) {
                Some(impact) if impact.from_inside => {
                    around.extend(piece.map.is_none().then_some(piece.entity))
                }
                Some(impact)
                    if !piece.sensor && piece.stops(&Default::default(), impact.normal, true) =>
                {
                    let (fraction, normal) = (impact.time, impact.normal);
                    hits.push(RayHit {
                        entity: piece.entity,
                        point: from + motion * fraction,
                        normal,
                        fraction,
                    });
                }
                _ => {}
            }
        });
        // All parts of a concave collider are passed, but a tile map's other tiles aren't.
        hits.retain(|hit| !around.contains(&hit.entity));
        hits.into_iter()
            .min_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.entity.cmp(&b.entity)))
    }

    /// The entities that cover `point`, sensors too, by id.
    pub fn at(&self, point: Vec2, mask: u32) -> Vec<EntityId> {
        let mut own = Corners::default();
        let hull = own.add_circle(point, 0.0);
        self.touching(&[hull], &own, mask)
    }

    /// The entities that touch `shape` at `place`, sensors too, by id.
    pub fn within(&self, shape: &Shape, place: impl Into<Transform>, mask: u32) -> Vec<EntityId> {
        let (mut own, mut hulls, place) = (Corners::default(), Vec::new(), place.into());
        if shape.is_sound() && place.is_sound() {
            shape.place(&place.affine(), &mut own, |hull, _| hulls.push(hull));
        }
        self.touching(&hulls, &own, mask)
    }

    fn touching(&self, hulls: &[Hull], own: &Corners, mask: u32) -> Vec<EntityId> {
        let mut found = Vec::new();
        for hull in hulls {
            self.for_each_near(hull.bounds, Vec2::ZERO, mask, |piece, corners| {
                let distance = gap(corners.get(&piece.hull), own.get(hull), Vec2::ZERO).distance;
                found.extend((distance <= 0.0).then_some(piece.entity));
            });
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub(super) fn for_each_near(
        &self,
        area: Rect,
        motion: Vec2,
        mask: u32,
        mut visit: impl FnMut(&Piece, &Corners),
    ) {
        let Stage { pieces, corners, maps, index, .. } = &self.0;
        if !(area.touches(&area) && motion.is_finite()) {
            return;
        }
        index.rects.for_each_in(&area.swept(motion), |piece| match &pieces[piece] {
            piece if piece.category & mask == 0 => {}
            piece if piece.map.is_none() => visit(piece, corners),
            map => maps.parts(map, area, motion, &mut Corners::default(), &mut visit),
        });
    }
}
