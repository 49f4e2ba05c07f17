//! Copies one layer's bodies and shapes out of the world.

use venus_ecs::prelude::*;

use super::stage::{GROUND, Mover, Piece, PlacedMap, Stage, top_of};
use super::{Body, BodyKind, Collider};
use crate::tiles::TileMap;
use crate::transform::{Transform, ancestors};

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
}

fn moves(entities: &impl ReadEntities, id: EntityId) -> bool {
    entities.get::<Body>(id).is_some_and(|body| body.kind != BodyKind::Static)
}

fn is_sound_surface(bounce: f32, friction: f32) -> bool {
    [bounce, friction].iter().all(|number| (0.0..=f32::MAX).contains(number))
}
