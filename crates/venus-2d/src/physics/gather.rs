//! Copies one layer's bodies, colliders and tile maps from the world into a [`Simulation`].

use venus_ecs::prelude::*;

use super::simulation::{Fixture, PlacedMap, STATIC_BODY, Simulation, SolverBody, top_normal};
use super::{Body, BodyKind, Collider};
use crate::tiles::TileMap;
use crate::transform::{Transform, ancestors};

impl Simulation {
    /// Replaces the contents with those of `layer`. An invalid entity is left out, and the first one
    /// is described in `self.error`.
    pub fn gather(&mut self, entities: &impl ReadEntities, layer: i32) {
        self.bodies.clear();
        self.bodies.push(SolverBody::default());
        self.fixtures.clear();
        self.vertices.truncate(0);
        self.maps.0.clear();
        for (id, body, local) in
            entities.query_all::<(EntityId, &Body, Option<&Transform>)>().on_layer(layer)
        {
            if self.world_transform(entities, id, local).is_none() || body.kind == BodyKind::Static
            {
                continue;
            }
            if body.is_valid() {
                self.add_body(entities, id, Some(body));
            } else {
                self.leave_out(id, || {
                    format!(
                        "its `Body` needs finite numbers, a mass of more than 0 and a drag of 0 or \
                         more, but is {body:?}"
                    )
                });
            }
        }
        for (id, collider, local) in
            entities.query_all::<(EntityId, &Collider, Option<&Transform>)>().on_layer(layer)
        {
            if let Some(transform) = self.world_transform(entities, id, local) {
                self.add_collider(entities, id, collider, transform);
            }
        }
        let maps = entities.query_all::<(EntityId, &TileMap)>().on_layer(layer);
        for (id, map) in maps.filter(|(_, map)| map.collides()) {
            let local = entities.get::<Transform>(id).copied().unwrap_or_default();
            if let Some(transform) = self.world_transform(entities, id, Some(&local)) {
                self.add_map(entities, id, map, transform);
            }
        }
        if !self.fixtures.is_sorted_by_key(|fixture| fixture.body) {
            self.fixtures.sort_by_key(|fixture| fixture.body);
        }
    }

    #[cold]
    fn leave_out(&mut self, id: EntityId, reason: impl FnOnce() -> String) {
        self.error.get_or_insert_with(|| format!("entity {id} was left out: {}", reason()));
    }

    /// Returns the entity's world transform, or records an error if it is missing or invalid.
    #[inline]
    fn world_transform(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        local: Option<&Transform>,
    ) -> Option<Transform> {
        let Some(local) = local else {
            self.leave_out(id, || {
                "it has a `Body` or a `Collider`, so give it a `Transform`".into()
            });
            return None;
        };
        let transform = local.to_world(entities, id);
        if !transform.is_valid() {
            self.leave_out(id, || {
                format!(
                    "its world transform needs finite numbers and a scale of more than 0, but is \
                     {transform:?}"
                )
            });
            return None;
        }
        Some(transform)
    }

    /// Adds a body and returns its index. Without a `component`, it adds a motionless placeholder for
    /// a body that is on another layer.
    fn add_body(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        component: Option<&Body>,
    ) -> u32 {
        let root = ancestors(entities, id)
            .filter(|&ancestor| has_moving_body(entities, ancestor))
            .last()
            .unwrap_or(id);
        let placeholder = SolverBody { id, root, ..SolverBody::default() };
        let body = match component {
            Some(body) => SolverBody {
                has_component: true,
                velocity: body.velocity,
                inverse_mass: if body.kind == BodyKind::Dynamic { 1.0 / body.mass } else { 0.0 },
                gravity_scale: body.gravity_scale,
                drag: body.drag,
                walks: body.walks,
                drops: body.drops,
                previous_ground: body.ground,
                ..placeholder
            },
            None => placeholder,
        };
        if self.body_by_slot.len() <= id.slot() {
            self.body_by_slot.resize(id.slot() + 1, STATIC_BODY);
        }
        let index = self.bodies.len() as u32;
        self.body_by_slot[id.slot()] = index;
        self.bodies.push(body);
        index
    }

    /// Returns the index of the body that owns the entity's fixtures: its own, its nearest
    /// ancestor's, or the static body. Returns `None` if its own body was left out.
    #[inline]
    fn owning_body(&mut self, entities: &impl ReadEntities, id: EntityId) -> Option<u32> {
        if let Some(own) = self.find_body(id) {
            return Some(own);
        }
        if has_moving_body(entities, id) {
            return None;
        }
        let owner = ancestors(entities, id).find(|&ancestor| has_moving_body(entities, ancestor));
        Some(match owner {
            Some(owner) => {
                self.find_body(owner).unwrap_or_else(|| self.add_body(entities, owner, None))
            }
            None => STATIC_BODY,
        })
    }

    #[inline]
    fn add_collider(
        &mut self,
        entities: &impl ReadEntities,
        entity: EntityId,
        collider: &Collider,
        transform: Transform,
    ) {
        let &Collider { ref shape, offset, sensor, one_way, bounce, friction, category, mask } =
            collider;
        if !(shape.is_valid() && offset.is_finite() && is_valid_material(bounce, friction)) {
            self.leave_out(entity, || {
                format!(
                    "its `Collider` needs finite numbers, a size of more than 0, and a `bounce` and \
                     a `friction` of 0 or more, but is {collider:?}"
                )
            });
            return;
        }
        let Some(body) = self.owning_body(entities, entity) else { return };
        let mut to_world = transform.affine();
        to_world.translation = to_world.transform_point2(offset);
        let one_way_normal = one_way.then(|| top_normal(&to_world));
        shape.add_hulls(&to_world, &mut self.vertices, |hull, _| {
            self.fixtures.push(Fixture {
                entity,
                body,
                hull,
                map: None,
                sensor,
                one_way_normal,
                restitution: bounce,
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
        map: &TileMap,
        transform: Transform,
    ) {
        let Some(body) = self.owning_body(entities, entity) else { return };
        if !(map.is_valid() && is_valid_material(map.bounce, map.friction)) {
            self.leave_out(entity, || {
                "its `TileMap` needs finite numbers, cell and shape sizes of more than 0, and a \
                 `bounce` and a `friction` of 0 or more"
                    .into()
            });
            return;
        }
        if self.bodies[body as usize].is_dynamic() {
            self.leave_out(entity, || {
                "a tile map that collides can't be part of a dynamic body: make the body kinematic"
                    .into()
            });
            return;
        }
        let to_world = transform.affine();
        self.fixtures.push(Fixture {
            entity,
            body,
            hull: self.vertices.add_polygon(&map.collision_bounds().corners(), &to_world),
            map: Some(self.maps.0.len() as u32),
            sensor: false,
            one_way_normal: None,
            restitution: map.bounce,
            friction: map.friction,
            category: map.category,
            mask: u32::MAX,
        });
        self.maps.0.push(PlacedMap {
            map: map.clone(),
            to_world,
            to_local: to_world.inverse(),
            overhang: map.overhang(),
        });
    }
}

fn has_moving_body(entities: &impl ReadEntities, id: EntityId) -> bool {
    entities.get::<Body>(id).is_some_and(|body| body.kind != BodyKind::Static)
}

fn is_valid_material(restitution: f32, friction: f32) -> bool {
    [restitution, friction].iter().all(|number| (0.0..=f32::MAX).contains(number))
}
