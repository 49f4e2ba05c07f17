//! One layer's bodies and shapes, copied out of the world.

use glam::{Affine2, Vec2};
use venus_ecs::ReadEntities;
use venus_ecs::prelude::*;

use super::{Body, BodyKind, Collider, Conditions};
use crate::geometry::{BroadPhase, Corners, Hull, Rect};
use crate::tiles::TileMap;
use crate::transform::{Transform, ancestors};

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
    gravity_scale: f32,
    drag: f32,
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
    mask: u32,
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
    mover_of: Vec<u32>,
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
pub struct Maps(Vec<PlacedMap>);

struct PlacedMap {
    map: TileMap,
    place: Affine2,
    back: Affine2,
    overhang: Vec2,
}

impl Stage {
    pub fn gather(&mut self, entities: &impl ReadEntities, layer: i32) {
        self.movers.clear();
        self.movers.push(Mover::default());
        self.pieces.clear();
        self.corners.truncate(0);
        self.maps.0.clear();
        for (id, body, transform) in
            entities.query_all::<(EntityId, &Body, Option<&Transform>)>().on_layer(layer)
        {
            if self.placed(entities, id, transform).is_none() || body.kind == BodyKind::Static {
                continue;
            } else if body.is_sound() {
                self.add_mover(entities, id, Some(body));
            } else {
                self.leave_out(id, || {
                    format!("its numbers must be finite, and its mass more than 0, in {body:?}")
                });
            }
        }
        for (id, collider, transform) in
            entities.query_all::<(EntityId, &Collider, Option<&Transform>)>().on_layer(layer)
        {
            if let Some(place) = self.placed(entities, id, transform) {
                self.add_collider(entities, id, collider, place);
            }
        }
        for (id, map) in entities
            .query_all::<(EntityId, &TileMap)>()
            .on_layer(layer)
            .filter(|(_, map)| map.collides())
        {
            if let Some(place) =
                self.placed(entities, id, entities.get(id).or(Some(&Transform::default())))
            {
                self.add_map(entities, id, map, place);
            }
        }
        if !self.pieces.is_sorted_by_key(|piece| piece.mover) {
            self.pieces.sort_by_key(|piece| piece.mover);
        }
    }

    #[cold]
    fn leave_out(&mut self, id: EntityId, why: impl FnOnce() -> String) {
        self.fault.get_or_insert_with(|| format!("entity {id} was left out: {}", why()));
    }

    #[inline]
    fn placed(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        own: Option<&Transform>,
    ) -> Option<Transform> {
        match own.map(|own| own.under_ancestors_of(entities, id)) {
            Some(place) if place.is_sound() => return Some(place),
            Some(place) => self.leave_out(id, || {
                format!("its numbers must be finite, and its scale more than 0, in {place:?}")
            }),
            None => self.leave_out(id, || {
                "it has a `Body` or a `Collider`, so give it a `Transform`".into()
            }),
        }
        None
    }

    /// Without a body, it stands in for one on another layer.
    fn add_mover(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        body: Option<&Body>,
    ) -> u32 {
        let family = ancestors(entities, id)
            .filter(|&ancestor| moves(entities, ancestor))
            .last()
            .unwrap_or(id);
        let mut mover = Mover { id, family, ..Mover::default() };
        if let Some(&Body {
            kind, velocity, mass, gravity_scale, drag, walks, drops, ground, ..
        }) = body
        {
            let inverse_mass = if kind == BodyKind::Dynamic { 1.0 / mass } else { 0.0 };
            mover = Mover {
                has_body: true,
                velocity,
                inverse_mass,
                gravity_scale,
                drag,
                walks,
                drops,
                stood_on: ground,
                ..mover
            };
        }
        if self.mover_of.len() <= id.slot() {
            self.mover_of.resize(id.slot() + 1, GROUND);
        }
        self.mover_of[id.slot()] = self.movers.len() as u32;
        self.movers.push(mover);
        self.mover_of[id.slot()]
    }

    #[inline]
    fn known_mover(&self, id: EntityId) -> Option<u32> {
        let mover = *self.mover_of.get(id.slot())?;
        (self.movers.get(mover as usize)?.id == id).then_some(mover)
    }

    /// `None` if its own body was left out.
    #[inline]
    fn owner(&mut self, entities: &impl ReadEntities, id: EntityId) -> Option<u32> {
        self.known_mover(id).or_else(|| {
            let owner = ancestors(entities, id).find(|&ancestor| moves(entities, ancestor));
            (!moves(entities, id)).then(|| match owner {
                Some(owner) => {
                    self.known_mover(owner).unwrap_or_else(|| self.add_mover(entities, owner, None))
                }
                None => GROUND,
            })
        })
    }

    #[inline]
    fn add_collider(
        &mut self,
        entities: &impl ReadEntities,
        entity: EntityId,
        collider: &Collider,
        place: Transform,
    ) {
        let &Collider { ref shape, offset, sensor, one_way, bounce, friction, category, mask } =
            collider;
        if !(shape.is_sound() && offset.is_finite() && is_sound_surface(bounce, friction)) {
            return self.leave_out(entity, || format!("its sizes must be more than 0, and bounce and friction 0 or more, in {collider:?}"));
        }
        let Some(mover) = self.owner(entities, entity) else { return };
        let mut place = place.affine();
        place.translation = place.transform_point2(offset);
        let top = one_way.then(|| top_of(&place));
        shape.place(&place, &mut self.corners, |hull, _| {
            self.pieces.push(Piece {
                entity,
                mover,
                hull,
                map: None,
                sensor,
                top,
                bounce,
                friction,
                category,
                mask,
            });
        });
    }

    fn add_map(
        &mut self,
        entities: &impl ReadEntities,
        entity: EntityId,
        tiles: &TileMap,
        place: Transform,
    ) {
        let TileMap { bounce, friction, category, .. } = *tiles;
        let Some(mover) = self.owner(entities, entity) else { return };
        if !(tiles.is_sound() && is_sound_surface(bounce, friction)) {
            return self.leave_out(entity, || {
                "its tiles' sizes must be more than 0, and bounce and friction 0 or more".into()
            });
        } else if self.movers[mover as usize].is_dynamic() {
            return self.leave_out(entity, || {
                "a tile map that collides can't be part of a dynamic body: make that kinematic"
                    .into()
            });
        }
        let hull = self.corners.add_polygon(&tiles.reach().corners(), &place.affine());
        let (map, mask) = (Some(self.maps.0.len() as u32), u32::MAX);
        let (place, overhang) = (place.affine(), tiles.overhang());
        self.maps.0.push(PlacedMap { map: tiles.clone(), place, back: place.inverse(), overhang });
        self.pieces.push(Piece {
            entity,
            mover,
            hull,
            map,
            sensor: false,
            top: None,
            bounce,
            friction,
            category,
            mask,
        });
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

fn moves(entities: &impl ReadEntities, id: EntityId) -> bool {
    entities.get::<Body>(id).is_some_and(|body| body.kind != BodyKind::Static)
}

fn is_sound_surface(bounce: f32, friction: f32) -> bool {
    [bounce, friction].iter().all(|number| (0.0..=f32::MAX).contains(number))
}

fn top_of(place: &Affine2) -> Vec2 {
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
