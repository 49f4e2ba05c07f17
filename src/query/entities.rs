//! `Entities` and `Group`, through which subsystems and handlers access entities.

use super::methods::write_methods;
use crate::world::{Catalog, Span, Stores, Structure};

/// Gives a handler access to every entity. Component values can be changed directly. Structural
/// changes are queued on the [`Tick`](crate::Tick).
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Health(i32);
/// fn earthquake(entities: &mut Entities, tick: &mut Tick) {
///     for (id, health) in entities.query_mut::<(EntityId, &mut Health)>().on_layer(0) {
///         health.0 -= 1;
///         if health.0 <= 0 {
///             tick.despawn(id);
///         }
///     }
/// }
/// ```
#[doc(alias = "World")]
pub struct Entities<'w> {
    pub(crate) structure: &'w Structure,
    pub(crate) stores: &'w mut Stores,
    pub(crate) catalog: &'w Catalog,
}

impl<'w> Entities<'w> {
    write_methods!('w);

    pub(crate) fn structure(&self) -> &'w Structure {
        self.structure
    }

    pub(crate) fn catalog(&self) -> &'w Catalog {
        self.catalog
    }

    fn spans(&self) -> &'w [Span] {
        &self.structure.tables.order
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Structure, &Stores, &[Span]) {
        (self.structure, self.stores, &self.structure.tables.order)
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Structure, &mut Stores, &[Span]) {
        (self.structure, self.stores, &self.structure.tables.order)
    }
}

/// The entities on one layer that match one requirement group.
///
/// Methods that iterate (`query`, `slices`, `ids`, `for_each_pair_mut`) cover only the group.
/// Methods that take an id can access any entity, on any layer.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Position(f32);
/// # #[derive(Clone, Component)] struct Target(EntityId);
/// fn home_in(missiles: &mut Group) {
///     for id in missiles.ids() {
///         let Some(&Target(target)) = missiles.get(id) else { continue };
///         if let Some((missile, goal)) = missiles.query_pair_mut::<&mut Position>(id, target) {
///             missile.0 += (goal.0 - missile.0).clamp(-1.0, 1.0);
///         }
///     }
/// }
/// ```
#[doc(alias = "Query")]
pub struct Group<'w> {
    pub(crate) entities: Entities<'w>,
    pub(crate) spans: &'w [Span],
    pub(crate) layer: i32,
    pub(crate) round: usize,
    pub(crate) calls: usize,
}

impl<'w> Group<'w> {
    write_methods!('w);

    /// Returns the layer being stepped, or 0 for a subsystem without requirements.
    pub fn layer(&self) -> i32 {
        self.layer
    }

    /// Returns the index of the requirement group being stepped.
    pub fn round(&self) -> usize {
        self.round
    }

    /// Returns the number of earlier calls to this subsystem in the current tick or frame.
    pub fn calls(&self) -> usize {
        self.calls
    }

    /// Returns all entities, for queries beyond the group.
    pub fn entities(&self) -> &Entities<'w> {
        &self.entities
    }

    /// Returns all entities, for mutable queries beyond the group.
    pub fn entities_mut(&mut self) -> &mut Entities<'w> {
        &mut self.entities
    }

    pub(crate) fn structure(&self) -> &'w Structure {
        self.entities.structure
    }

    pub(crate) fn catalog(&self) -> &'w Catalog {
        self.entities.catalog
    }

    fn spans(&self) -> &'w [Span] {
        self.spans
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Structure, &Stores, &[Span]) {
        (self.entities.structure, self.entities.stores, self.spans)
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Structure, &mut Stores, &[Span]) {
        (self.entities.structure, self.entities.stores, self.spans)
    }
}
