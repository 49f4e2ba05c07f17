//! Copies one layer's bodies, colliders and tile maps from the world into a [`Simulation`].

use venus_ecs::prelude::*;

use super::hierarchy::{Ancestry, Hierarchy, has_moving_body};
use super::simulation::{BodyDetails, Fixture, PlacedMap, STATIC_BODY, Simulation, SolverBody};
use super::{Body, BodyKind, Collider};
use crate::geometry::Moments;
use crate::numbers::{is_not_negative, is_positive};
use crate::tiles::TileMap;
use crate::transform::Transform;

impl Simulation {
    /// Replaces the contents with those of `layer`. An invalid entity is left out, and the first
    /// one is described in `self.error`.
    pub fn gather(&mut self, entities: &impl ReadEntities, layer: i32) {
        self.error = None;
        self.bodies.clear();
        self.bodies.push(SolverBody::default());
        self.details.clear();
        self.details.push(BodyDetails::default());
        self.fixtures.clear();
        self.placements.begin(&mut self.vertices);
        self.maps.0.clear();
        self.jointed.0.clear();
        let hierarchy = &mut Hierarchy::default();
        for (id, body, local) in
            entities.query_all::<(EntityId, &Body, Option<&Transform>)>().on_layer(layer)
        {
            let ancestry = self.locate(entities, hierarchy, id, local);
            let Some(ancestry) = ancestry.filter(|_| body.kind != BodyKind::Static) else {
                continue;
            };
            if body.is_valid() {
                self.add_body(id, &ancestry, Some(body));
            } else {
                self.leave_out(id, || {
                    format!(
                        "its `Body` needs finite numbers, a mass and a density of more than 0, and \
                         drags of 0 or more, but is {body:?}"
                    )
                });
            }
        }
        for (id, collider, local) in
            entities.query_all::<(EntityId, &Collider, Option<&Transform>)>().on_layer(layer)
        {
            if let Some(ancestry) = self.locate(entities, hierarchy, id, local)
                && self.check_collider(id, collider)
                && let Some(body) = self.owning_body(entities, id, &ancestry)
            {
                self.add_collider(id, collider, body, &ancestry.transform);
            }
        }
        let maps = entities.query_all::<(EntityId, &TileMap)>().on_layer(layer);
        for (id, map) in maps.filter(|(_, map)| map.collides()) {
            let local = entities.get::<Transform>(id).copied().unwrap_or_default();
            if let Some(ancestry) = self.locate(entities, hierarchy, id, Some(&local))
                && let Some(body) = self.owning_body(entities, id, &ancestry)
            {
                self.add_map(id, map, body, &ancestry.transform);
            }
        }
        self.index_fixtures();
        self.finish_bodies();
    }

    /// Returns the entity's ancestry, or records an error if its transform is missing or invalid.
    #[inline(always)]
    fn locate(
        &mut self,
        entities: &impl ReadEntities,
        hierarchy: &mut Hierarchy,
        id: EntityId,
        local: Option<&Transform>,
    ) -> Option<Ancestry> {
        let Some(&local) = local else {
            self.leave_out(id, || {
                "it has a `Body` or a `Collider`, so give it a `Transform`".into()
            });
            return None;
        };
        let ancestry = hierarchy.ancestry(entities, id, local);
        if !ancestry.transform.is_valid() {
            let transform = ancestry.transform;
            self.leave_out(id, move || {
                format!("its world transform needs finite numbers and a scale of 0 or more, but is {transform:?}")
            });
            return None;
        }
        Some(ancestry)
    }

    /// Adds a body and returns its index. Without a `component`, it adds a motionless placeholder
    /// for a body that is on another layer.
    #[inline(always)]
    fn add_body(&mut self, id: EntityId, ancestry: &Ancestry, component: Option<&Body>) -> u32 {
        let mut body =
            SolverBody { id, root: ancestry.root.unwrap_or(id), ..SolverBody::default() };
        if let Some(component) = component {
            body.velocity = component.velocity;
            body.walks = component.walks;
            body.drops = component.drops;
            body.previous_ground = component.ground;
            if component.kind == BodyKind::Dynamic {
                body.inverse_mass = 1.0 / component.mass;
                body.gravity_scale = component.gravity_scale;
            }
        }
        let index = self.bodies.len() as u32;
        set_by_slot(&mut self.body_by_slot, id, index);
        self.bodies.push(body);
        // Filling it in where it lies saves a copy of this large value.
        self.details.resize_with(self.bodies.len(), BodyDetails::default);
        let details = &mut self.details[index as usize];
        (details.transform, details.depth) = (ancestry.transform, ancestry.depth);
        details.component = component.copied();
        index
    }

    /// Returns the index of the body that owns the entity's fixtures: its own, its nearest
    /// ancestor's, or the static body. Returns `None` if it has no fixtures, because its own body
    /// was left out or its scale is 0.
    #[inline(always)]
    fn owning_body(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        ancestry: &Ancestry,
    ) -> Option<u32> {
        if ancestry.transform.scale == 0.0 {
            return None;
        }
        if let Some(own) = self.find_body(id) {
            return Some(own);
        }
        if has_moving_body(entities, id) {
            return None;
        }
        Some(match ancestry.owner {
            Some(owner) => {
                self.find_body(owner).unwrap_or_else(|| self.add_body(owner, ancestry, None))
            }
            None => STATIC_BODY,
        })
    }

    #[inline(always)]
    fn check_collider(&mut self, entity: EntityId, collider: &Collider) -> bool {
        let is_valid = collider.shape.is_valid()
            && collider.offset.is_finite()
            && is_not_negative(collider.bounce)
            && is_not_negative(collider.friction);
        if !is_valid {
            self.leave_out(entity, || {
                format!(
                    "its `Collider` needs finite numbers, a size of more than 0, and a `bounce` and \
                     a `friction` of 0 or more, but is {collider:?}"
                )
            });
        }
        is_valid
    }

    #[inline(always)]
    fn add_collider(
        &mut self,
        entity: EntityId,
        collider: &Collider,
        body: u32,
        transform: &Transform,
    ) {
        let &Collider { sensor, one_way, bounce, friction, category, mask, .. } = collider;
        let (placement, hulls) =
            self.placements.place(entity, collider, transform, &mut self.vertices);
        let fixtures =
            if body == STATIC_BODY { &mut self.static_fixtures } else { &mut self.fixtures };
        for (&hull, part) in hulls.iter().zip(0..) {
            fixtures.push(Fixture {
                entity,
                body,
                part,
                hull,
                map: None,
                sensor,
                one_way_normal: one_way.then_some(placement.top),
                restitution: bounce,
                friction,
                category,
                mask,
            });
        }
        if !sensor && self.bodies[body as usize].is_dynamic() {
            let details = &mut self.details[body as usize];
            let from_body = transform.position - details.transform.position;
            let centroid = placement.moments.centroid + from_body;
            details.moments = details.moments.joined(&Moments { centroid, ..placement.moments });
        }
    }

    fn add_map(&mut self, entity: EntityId, map: &TileMap, body: u32, transform: &Transform) {
        if !(map.is_valid() && is_not_negative(map.bounce) && is_not_negative(map.friction)) {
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
        let fixtures =
            if body == STATIC_BODY { &mut self.static_fixtures } else { &mut self.fixtures };
        fixtures.push(Fixture {
            entity,
            body,
            part: 0,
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

    fn index_fixtures(&mut self) {
        if !self.fixtures.is_sorted_by_key(|fixture| fixture.body) {
            self.fixtures.sort_by_key(|fixture| fixture.body);
        }
        self.fixtures.splice(..0, self.static_fixtures.drain(..));
        for (index, fixture) in self.fixtures.iter().enumerate().rev() {
            set_by_slot(&mut self.fixture_by_slot, fixture.entity, index as u32);
            let own = &mut self.details[fixture.body as usize].fixtures;
            *own = index..own.end.max(index + 1);
        }
    }

    /// Sets what depends on the fixtures: masses that come from a density, and characters'
    /// platforms.
    fn finish_bodies(&mut self) {
        for index in 0..self.bodies.len() {
            let details = &mut self.details[index];
            if let Some(component) = &mut details.component
                && let Some(mass) = component.density.map(|density| density * details.moments.area)
                && is_positive(1.0 / mass)
            {
                component.mass = mass;
                self.bodies[index].inverse_mass = 1.0 / mass;
            }
            if let SolverBody { walks: true, previous_ground: Some(ground), .. } =
                self.bodies[index]
            {
                let platform =
                    self.find_body(ground).or_else(|| Some(self.find_fixture(ground)?.body));
                self.bodies[index].platform = platform.unwrap_or(STATIC_BODY);
            }
        }
    }
}

#[inline(always)]
fn set_by_slot(by_slot: &mut Vec<u32>, id: EntityId, index: u32) {
    if by_slot.len() <= id.slot() {
        by_slot.resize(id.slot() + 1, 0);
    }
    by_slot[id.slot()] = index;
}
