//! The ways in which users reach entities: all of them, a group, or one.

mod entity_ref;
mod verbs;

pub use entity_ref::EntityRef;
pub(crate) use verbs::{entity_verbs, read_verbs};

use crate::storage::{Layout, Span, Stores};

/// Every entity, as a handler sees them: values can change, and all else is queued on the
/// [`Tick`](crate::Tick).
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
pub struct Entities<'w> {
    pub(crate) layout: &'w Layout,
    pub(crate) stores: &'w mut Stores,
}

impl<'w> Entities<'w> {
    entity_verbs!('w);

    pub(crate) fn layout(&self) -> &'w Layout {
        self.layout
    }

    fn spans(&self) -> &'w [Span] {
        &self.layout.tables.order
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Layout, &Stores, &[Span]) {
        (self.layout, self.stores, &self.layout.tables.order)
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Layout, &mut Stores, &[Span]) {
        (self.layout, self.stores, &self.layout.tables.order)
    }
}

/// The entities on one layer that match one requirement group.
///
/// Methods that walk (`query`, `slices`, `ids`, `for_each_pair_mut`) cover the group. Methods that
/// take an id reach any entity, on any layer.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Position(f32);
/// # #[derive(Clone, Component)] struct Target(EntityId);
/// fn home_in(missiles: &mut Group) {
///     for id in missiles.ids() {
///         let Some(&Target(target)) = missiles.get(id) else { continue };
///         if let Some((own, other)) = missiles.query_pair_mut::<&mut Position>(id, target) {
///             own.0 += (other.0 - own.0).clamp(-1.0, 1.0);
///         }
///     }
/// }
/// ```
pub struct Group<'w> {
    pub(crate) entities: Entities<'w>,
    pub(crate) spans: &'w [Span],
    pub(crate) layer: i32,
    pub(crate) round: usize,
    pub(crate) calls: usize,
}

impl<'w> Group<'w> {
    entity_verbs!('w);

    /// The layer being stepped; 0 for a subsystem without requirements.
    pub fn layer(&self) -> i32 {
        self.layer
    }

    /// The index of the requirement group being stepped.
    pub fn round(&self) -> usize {
        self.round
    }

    /// How many calls this subsystem has had in this tick or frame, before this one.
    pub fn calls(&self) -> usize {
        self.calls
    }

    /// Every entity, for a walk beyond the group.
    pub fn entities(&self) -> &Entities<'w> {
        &self.entities
    }

    /// Every entity, for a walk beyond the group.
    pub fn entities_mut(&mut self) -> &mut Entities<'w> {
        &mut self.entities
    }

    pub(crate) fn layout(&self) -> &'w Layout {
        self.entities.layout
    }

    fn spans(&self) -> &'w [Span] {
        self.spans
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Layout, &Stores, &[Span]) {
        (self.entities.layout, self.entities.stores, self.spans)
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Layout, &mut Stores, &[Span]) {
        (self.entities.layout, self.entities.stores, self.spans)
    }
}
