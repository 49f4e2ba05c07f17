//! One layer's bodies and shapes, as a tick works on them.

use glam::{Affine2, Vec2};
use venus_ecs::EntityId;

use super::Conditions;
use crate::geometry::{BroadPhase, Corners, Hull, Rect};
use crate::tiles::TileMap;

/// The mover of all that is static.
pub const GROUND: u32 = 0;

/// A surface is a floor, or the top of a one-way platform, if its normal has this much of "up".
pub const UPRIGHT: f32 = 0.7;

#[derive(Clone, Copy, Default)]
pub struct Mover {
    pub id: EntityId,
    /// The topmost body above it. Shapes of one family pass through each other.
    pub family: EntityId,
    pub has_body: bool,
    pub velocity: Vec2,
    /// 0 unless it is dynamic.
    pub inverse_mass: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub walks: bool,
    pub drops: bool,
    /// The last tick's ground.
    pub stood_on: Option<EntityId>,
    /// How far it has moved in this tick.
    pub shift: Vec2,
    /// How far it is still to move, to get out of other bodies.
    pub push: Vec2,
    /// It rests on something fixed, if only through other bodies.
    pub is_carried: bool,
    pub ground: Option<EntityId>,
}

impl Mover {
    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }
}

/// A convex part of a collider; or a whole tile map, which is cut into such parts where needed.
#[derive(Clone, Copy)]
pub struct Piece {
    pub entity: EntityId,
    pub mover: u32,
    pub hull: Hull,
    pub map: Option<u32>,
    pub sensor: bool,
    /// For a one-way platform, where its top faces.
    pub top: Option<Vec2>,
    pub bounce: f32,
    pub friction: f32,
    pub category: u32,
    pub mask: u32,
}

#[derive(Default)]
pub struct Stage {
    pub movers: Vec<Mover>,
    /// Those of one mover lie together.
    pub pieces: Vec<Piece>,
    pub corners: Corners,
    pub maps: Maps,
    pub index: PieceIndex,
    /// Of the first entity that was left out.
    pub fault: Option<String>,
    /// By an id's slot. Stale entries are told by the mover's id.
    pub mover_of: Vec<u32>,
}

#[derive(Default)]
pub struct PieceIndex {
    pub rects: BroadPhase,
    bounds: Vec<Rect>,
}

impl PieceIndex {
    /// Indexes each piece with all of its way.
    pub fn build(&mut self, pieces: &[Piece], movers: &[Mover], dt: f32, margin: f32) {
        self.bounds.clear();
        self.bounds.extend(pieces.iter().map(|piece| {
            piece
                .hull
                .bounds
                .swept(movers[piece.mover as usize].velocity * dt)
                .grown(Vec2::splat(margin))
        }));
        self.rects.build(&self.bounds);
    }
}

#[derive(Default)]
pub struct Maps(pub Vec<PlacedMap>);

pub struct PlacedMap {
    pub map: TileMap,
    pub place: Affine2,
    pub back: Affine2,
    pub overhang: Vec2,
}

impl Stage {
    #[inline]
    pub fn known_mover(&self, id: EntityId) -> Option<u32> {
        let mover = *self.mover_of.get(id.slot())?;
        (self.movers.get(mover as usize)?.id == id).then_some(mover)
    }

    /// Applies gravity and drag, and indexes the pieces.
    pub fn accelerate(&mut self, now: &Conditions) {
        for mover in self.movers.iter_mut().filter(|mover| mover.is_dynamic()) {
            mover.velocity += now.gravity * (mover.gravity_scale * now.dt);
            mover.velocity /= 1.0 + mover.drag * now.dt;
        }
        for number in 0..self.movers.len() {
            let Mover { walks, stood_on, .. } = self.movers[number];
            let ground = stood_on.filter(|_| walks).and_then(|ground| self.known_mover(ground));
            let way =
                ground.map_or(Vec2::ZERO, |ground| self.movers[ground as usize].velocity * now.dt);
            // Only sideways: lifting and clinging do the rest.
            self.movers[number].push = way - now.up() * now.up().dot(way);
        }
        self.index.build(&self.pieces, &self.movers, now.dt, now.margin);
    }
}

pub fn top_of(place: &Affine2) -> Vec2 {
    (-place.matrix2.y_axis).normalize_or(Vec2::NEG_Y)
}

impl Piece {
    #[inline]
    pub fn meets(&self, other: &Self, movers: &[Mover]) -> bool {
        self.category & other.mask != 0
            && other.category & self.mask != 0
            && movers[self.mover as usize].family != movers[other.mover as usize].family
    }

    /// Whether it stops `other`, which lies along `normal` and is `is_outside` it.
    #[inline]
    pub fn stops(&self, other: &Mover, normal: Vec2, is_outside: bool) -> bool {
        // A platform that is moved by hand, or turns, rises a little into its rider.
        let is_outside = is_outside || (other.stood_on == Some(self.entity) && self.map.is_none());
        self.top.is_none_or(|top| is_outside && !other.drops && top.dot(normal) >= UPRIGHT)
    }
}

impl Maps {
    /// Calls `visit` with the piece; or for a tile map, with the tiles that `area` may meet on its way.
    #[inline]
    pub fn parts(
        &self,
        piece: &Piece,
        area: Rect,
        motion: Vec2,
        corners: &mut Corners,
        mut visit: impl FnMut(&Piece, &Corners),
    ) {
        let Some(PlacedMap { map, place, back, overhang }) =
            piece.map.map(|map| &self.0[map as usize])
        else {
            return visit(piece, corners);
        };
        map.for_each_shape(
            area.mapped(back).grown(*overhang),
            back.transform_vector2(motion),
            |shape, within, one_way| {
                let top = one_way.then(|| top_of(place));
                shape.place(&(*place * within), corners, |hull, corners| {
                    visit(&Piece { hull, top, ..*piece }, corners)
                });
            },
        );
    }
}
