//! The verbs that queue events and changes.

use super::marks::Mark;
use super::{Work, changes};
use crate::component::{Component, ComponentId, Pools};
use crate::entity::{Allocator, EntityId};
use crate::storage::{Bundle, Layout};

/// Events and changes that take effect, in the order written, once the subsystem's `end` has run
/// or all handlers have seen the event. A change to an entity that has died by then is skipped.
///
/// It is a [`Tick`](crate::Tick) without its resources, from [`Tick::split`](crate::Tick::split).
pub struct Queue<'w> {
    pub(crate) work: &'w mut Work,
    pub(super) allocator: &'w mut Allocator,
    pub(super) pools: &'w mut Pools,
    pub(crate) layout: &'w Layout,
    pub(super) dt: f32,
    pub(super) number: u64,
}

impl Queue<'_> {
    /// The seconds that this tick covers; 0 outside a tick.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// How many ticks were complete before this one.
    #[inline]
    pub fn ticks(&self) -> u64 {
        self.number
    }

    /// Whether the player has already seen this tick, as in a rollback, a seek or a check. Skip
    /// sounds and other effects outside the world then; the world must not depend on it.
    #[inline]
    pub fn is_rerun(&self) -> bool {
        self.work.rerun
    }

    /// Queues an event. One that nobody subscribes to is dropped.
    #[inline]
    pub fn emit<E: 'static>(&mut self, event: E) {
        self.work.emit(event);
    }

    /// Queues a spawn, and returns the id at once.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityId {
        self.spawn_one(None, bundle)
    }

    /// Queues a spawn on `layer`, and returns the id at once.
    #[inline]
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle) -> EntityId {
        self.spawn_one(Some(layer), bundle)
    }

    /// Queues a spawn of each, and returns their ids at once.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        bundles.into_iter().map(|bundle| self.spawn(bundle)).collect()
    }

    /// Queues a spawn of each on `layer`, and returns their ids at once.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        bundles.into_iter().map(|bundle| self.spawn_on(layer, bundle)).collect()
    }

    #[inline]
    fn spawn_one(&mut self, layer: Option<i32>, bundle: impl Bundle) -> EntityId {
        let id = self.pending_id();
        self.work.change(changes::Spawn { id, layer, bundle });
        id
    }

    #[inline]
    pub(crate) fn pending_id(&mut self) -> EntityId {
        let id = self.allocator.allocate();
        self.work.marks.set(id, Mark::PENDING);
        id
    }

    /// Whether the entity's spawn is queued and has yet to take effect.
    #[inline]
    pub fn is_pending(&self, id: EntityId) -> bool {
        self.work.marks.of(id).pending
    }

    /// Whether the entity's despawn is queued and has yet to take effect.
    #[inline]
    pub fn is_doomed(&self, id: EntityId) -> bool {
        self.existing(id).is_some_and(|mark| mark.doomed)
    }

    /// Queues a despawn, which takes the children too. True only for the call that dooms the entity.
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        let Some(mut mark) = self.existing(id) else {
            return false;
        };
        // A handler's despawn comes before one that waits further down the queue, so it counts too.
        if !mark.announced {
            self.work.despawn(id);
        }
        let doomed_before = std::mem::replace(&mut mark.doomed, true);
        self.work.marks.set(id, mark);
        !doomed_before
    }

    /// Like [`despawn`](Self::despawn), but the call that dooms the entity also emits `event`. The
    /// entity stays until that event's handlers have read it.
    pub fn despawn_with<E: 'static>(&mut self, id: EntityId, event: E) -> bool {
        let Some(mut mark) = self.existing(id).filter(|mark| !mark.doomed) else {
            return self.despawn(id);
        };
        (mark.doomed, mark.announced) = (true, true);
        self.work.marks.set(id, mark);
        self.work.emit(event);
        self.work.despawn(id);
        true
    }

    /// The mark of an entity that is alive or pending.
    #[inline]
    fn existing(&self, id: EntityId) -> Option<Mark> {
        let mark = self.work.marks.of(id);
        (mark.pending || self.layout.place(id).is_some()).then_some(mark)
    }

    /// Queues adding a component, or replacing one of the same type.
    #[inline]
    pub fn add(&mut self, id: EntityId, component: impl Component) {
        self.work.change(changes::Add { id, component });
    }

    /// Queues removing the entity's `T`.
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.discard(id, T::__id());
    }

    #[inline]
    pub(crate) fn discard(&mut self, id: EntityId, component: ComponentId) {
        self.work.change(changes::Remove { id, component });
    }

    /// Like [`add`](Self::add), for a component whose type you don't know.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) {
        self.work.change(changes::AddBoxed { id, component });
    }

    /// Queues making the entity a child of `parent`, or of `None`. A cycle is the tick's error.
    pub fn set_parent(&mut self, id: EntityId, parent: impl Into<Option<EntityId>>) {
        self.work.change(changes::SetParent { id, parent: parent.into() });
    }

    /// Queues naming the entity. `""` removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) {
        self.work.change(changes::SetName { id, name: name.into() });
    }

    /// A default value. For a `#[component(pooled)]` type it is an old one, reset, if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.pools.take()
    }

    /// Queues a move to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        self.work.change(changes::SetLayer { id, layer });
    }
}
