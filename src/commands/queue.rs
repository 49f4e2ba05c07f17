//! The verbs that queue events and changes.

use super::command::{self, Command};
use super::pending::Flags;
use super::{CommandQueue, TickState};
use crate::component::{Component, ComponentId, Pools};
use crate::entity::{Allocator, EntityId};
use crate::world::{Bundle, Catalog, Structure};

/// Events and changes that take effect, in the order written, once the subsystem's `end` has run
/// or all handlers have seen the event. A change to an entity that has died by then is skipped.
///
/// It is a [`Tick`](crate::Tick) without its resources, from [`Tick::split`](crate::Tick::split).
pub struct Queue<'w> {
    pub(crate) commands: &'w mut CommandQueue,
    pub(super) allocator: &'w mut Allocator,
    pub(super) pools: &'w mut Pools,
    pub(crate) structure: &'w Structure,
    pub(crate) catalog: &'w Catalog,
    pub(crate) state: TickState,
    pub(super) number: u64,
}

impl Queue<'_> {
    /// The seconds that this tick covers; 0 outside a tick.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.state.dt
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
        self.state.rerun
    }

    /// Queues an event. One that nobody subscribes to is dropped.
    #[inline]
    pub fn emit<E: 'static>(&mut self, event: E) {
        self.commands.buffer.emit(event);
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
        command::Spawn { id, layer, bundle }.push(&mut self.commands.buffer);
        id
    }

    #[inline]
    pub(crate) fn pending_id(&mut self) -> EntityId {
        let id = self.allocator.allocate();
        self.commands.flags.set(id, Flags::PENDING);
        id
    }

    /// Whether the entity's spawn is queued and has yet to take effect.
    #[inline]
    pub fn is_pending(&self, id: EntityId) -> bool {
        self.commands.flags.of(id).pending
    }

    /// Whether the entity's despawn is queued and has yet to take effect.
    #[inline]
    pub fn is_doomed(&self, id: EntityId) -> bool {
        self.existing(id).is_some_and(|flags| flags.doomed)
    }

    /// Queues a despawn, which takes the children too. True only for the call that dooms the entity.
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        let Some(mut flags) = self.existing(id) else {
            return false;
        };
        // A handler's despawn comes before one that waits further down the queue, so it counts too.
        if !flags.has_death_event {
            self.commands.buffer.despawn(id);
        }
        let doomed_before = std::mem::replace(&mut flags.doomed, true);
        self.commands.flags.set(id, flags);
        !doomed_before
    }

    /// Like [`despawn`](Self::despawn), but the call that dooms the entity also emits `event`. The
    /// entity stays until that event's handlers have read it.
    pub fn despawn_with<E: 'static>(&mut self, id: EntityId, event: E) -> bool {
        let Some(mut flags) = self.existing(id).filter(|flags| !flags.doomed) else {
            return self.despawn(id);
        };
        (flags.doomed, flags.has_death_event) = (true, true);
        self.commands.flags.set(id, flags);
        self.commands.buffer.emit(event);
        self.commands.buffer.despawn(id);
        true
    }

    /// The mark of an entity that is alive or pending.
    #[inline]
    fn existing(&self, id: EntityId) -> Option<Flags> {
        let flags = self.commands.flags.of(id);
        (flags.pending || self.structure.locate(id).is_some()).then_some(flags)
    }

    /// Queues adding a component, or replacing one of the same type.
    #[inline]
    pub fn add(&mut self, id: EntityId, component: impl Component) {
        command::Add { id, component }.push(&mut self.commands.buffer);
    }

    /// Queues removing the entity's `T`.
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.discard(id, T::__id());
    }

    #[inline]
    pub(crate) fn discard(&mut self, id: EntityId, component: ComponentId) {
        command::Remove { id, component }.push(&mut self.commands.buffer);
    }

    /// Like [`add`](Self::add), for a component whose type you don't know.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) {
        command::AddBoxed { id, component }.push(&mut self.commands.buffer);
    }

    /// Queues making the entity a child of `parent`, or of `None`. A cycle is the tick's error.
    pub fn set_parent(&mut self, id: EntityId, parent: impl Into<Option<EntityId>>) {
        command::SetParent { id, parent: parent.into() }.push(&mut self.commands.buffer);
    }

    /// Queues naming the entity. `""` removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) {
        command::SetName { id, name: name.into() }.push(&mut self.commands.buffer);
    }

    /// A default value. For a `#[component(pooled)]` type it is an old one, reset, if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.pools.take()
    }

    /// Queues a move to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        command::SetLayer { id, layer }.push(&mut self.commands.buffer);
    }
}
