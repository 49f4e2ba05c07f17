//! The methods that queue events and commands.

use super::command::{self, Command};
use super::pending::Flags;
use super::{CommandQueue, TickState};
use crate::component::{Component, ComponentId, Pools};
use crate::entity::{Allocator, EntityId};
use crate::query::{Query, QueryIter};
use crate::world::{Bundle, Catalog, Structure};

/// The command queue, which other engines call a command buffer. It holds events and structural
/// changes.
///
/// They take effect in the order written, once the subsystem's `end` has run or all handlers have
/// received the current event. A command for an entity that has been despawned by then is skipped.
///
/// A `Queue` is a [`Tick`](crate::Tick) without its resources. Get one from
/// [`Tick::split`](crate::Tick::split).
#[doc(alias("Commands", "CommandBuffer"))]
pub struct Queue<'w> {
    pub(crate) commands: &'w mut CommandQueue,
    pub(crate) allocator: &'w mut Allocator,
    pub(super) pools: &'w mut Pools,
    pub(crate) structure: &'w Structure,
    pub(crate) catalog: &'w Catalog,
    pub(crate) state: TickState,
    /// The number of completed ticks.
    pub(super) number: u64,
    /// The position of the subsystem whose code is running, or `usize::MAX` for none.
    pub(crate) owner: usize,
}

impl Queue<'_> {
    /// Returns the number of seconds that this tick covers, or 0 outside a tick.
    #[doc(alias("delta", "delta_time"))]
    #[inline]
    pub fn dt(&self) -> f32 {
        self.state.dt
    }

    /// Returns the number of ticks that were completed before this one.
    #[inline]
    pub fn ticks(&self) -> u64 {
        self.number
    }

    /// Returns whether the player has already seen this tick, as in a rollback, a seek or a
    /// determinism check. If so, skip sounds and other effects outside the world. The world itself
    /// must not depend on this value.
    #[inline]
    pub fn is_rerun(&self) -> bool {
        self.state.rerun
    }

    /// Queues an event. An event that has no subscribers is dropped.
    #[doc(alias("send", "send_event", "publish", "trigger", "emit_signal"))]
    #[inline]
    pub fn emit<E: 'static>(&mut self, event: E) {
        self.commands.buffer.emit(event);
    }

    /// Queues each of the events, in order. It is several times as fast as calling
    /// [`emit`](Self::emit) for each.
    #[doc(alias("write_batch", "send_batch"))]
    #[inline]
    pub fn emit_batch<E: 'static>(&mut self, events: impl IntoIterator<Item = E>) {
        self.commands.buffer.extend(events.into_iter(), None);
    }

    /// Queues spawning an entity, and returns its id immediately.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityId {
        self.spawn_one(None, bundle)
    }

    /// Queues spawning an entity on `layer`, and returns its id immediately.
    #[inline]
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle) -> EntityId {
        self.spawn_one(Some(layer), bundle)
    }

    /// Queues spawning an entity for each bundle, and returns their ids immediately.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        self.spawn_all(None, bundles.into_iter())
    }

    /// Queues spawning an entity on `layer` for each bundle, and returns their ids immediately.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        self.spawn_all(Some(layer), bundles.into_iter())
    }

    fn spawn_all<B: Bundle>(
        &mut self,
        layer: Option<i32>,
        bundles: impl Iterator<Item = B>,
    ) -> Vec<EntityId> {
        let mut ids = Vec::with_capacity(bundles.size_hint().0);
        let spawns = bundles.map(|bundle| {
            let id = self.allocator.allocate();
            ids.push(id);
            command::Spawn { id, layer, bundle }
        });
        self.commands.buffer.extend(spawns, Some(command::Spawn::<B>::route()));
        for &id in &ids {
            self.commands.flags.set(id, Flags::PENDING);
        }
        ids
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

    /// Returns whether the entity's spawn is queued and has not yet taken effect.
    #[inline]
    pub fn is_pending(&self, id: EntityId) -> bool {
        self.commands.flags.of(id).pending
    }

    /// Returns whether the entity's despawn is queued and has not yet taken effect.
    #[doc(alias = "is_queued_for_deletion")]
    #[inline]
    pub fn is_doomed(&self, id: EntityId) -> bool {
        self.existing(id).is_some_and(|flags| flags.doomed)
    }

    /// Queues despawning the entity and its descendants.
    ///
    /// Returns `true` only for the first call that queues this entity's despawn, and `false` if the
    /// entity is neither alive nor pending.
    #[doc(alias("destroy", "delete", "queue_free", "despawn_recursive"))]
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        let Some(mut flags) = self.existing(id) else {
            return false;
        };
        // A handler's despawn takes effect before one that is already queued, so queue this one
        // too.
        if !flags.has_death_event {
            self.commands.buffer.despawn(id);
        }
        let was_doomed = std::mem::replace(&mut flags.doomed, true);
        self.commands.flags.set(id, flags);
        !was_doomed
    }

    /// Runs a query, and queues despawning each entity for which `is_done` returns `true`. Returns
    /// how many of them were not already doomed.
    ///
    /// The result is that of a loop that calls [`despawn`](Self::despawn), but this is a little
    /// faster when many entities are despawned at random.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Lifetime(f32);
    /// fn expire(group: &mut Group, tick: &mut Tick) {
    ///     let dt = tick.dt();
    ///     tick.despawn_if(group.query_mut::<&mut Lifetime>(), |lifetime| {
    ///         lifetime.0 -= dt;
    ///         lifetime.0 <= 0.0
    ///     });
    /// }
    /// ```
    #[inline(always)]
    pub fn despawn_if<'q, Q: Query>(
        &mut self,
        query: QueryIter<'q, Q>,
        is_done: impl FnMut(Q::Item<'q>) -> bool,
    ) -> usize {
        let CommandQueue { buffer, flags, picked, .. } = &mut *self.commands;
        flags.despawn_all(query.pick_ids(picked, is_done), buffer)
    }

    /// Works like [`despawn`](Self::despawn), but the call that returns `true` also emits `event`.
    /// The entity stays alive until that event's handlers have run.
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

    /// Returns the flags of an entity that is alive or pending.
    #[inline]
    pub(crate) fn existing(&self, id: EntityId) -> Option<Flags> {
        let flags = self.commands.flags.of(id);
        (flags.pending || self.structure.locate(id).is_some()).then_some(flags)
    }

    /// Queues adding a component, or replacing one of the same type.
    #[doc(alias("insert", "insert_one", "add_component"))]
    #[inline]
    pub fn add(&mut self, id: EntityId, component: impl Component) {
        command::Add { id, component }.push(&mut self.commands.buffer);
    }

    /// Queues removing the entity's `T` component.
    #[doc(alias("remove_one", "remove_component"))]
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.discard(id, T::__id());
    }

    #[inline]
    pub(crate) fn discard(&mut self, id: EntityId, component: ComponentId) {
        command::Remove { id, component }.push(&mut self.commands.buffer);
    }

    /// Works like [`add`](Self::add), for a component whose type is not known at compile time.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) {
        command::AddBoxed { id, component }.push(&mut self.commands.buffer);
    }

    /// Queues making the entity a child of `parent`, or detaching it if `parent` is `None`. If that
    /// would form a cycle, the tick returns [`Error::ParentCycle`](crate::Error::ParentCycle).
    #[doc(alias("add_child", "reparent", "ChildOf"))]
    pub fn set_parent(&mut self, id: EntityId, parent: impl Into<Option<EntityId>>) {
        command::SetParent { id, parent: parent.into() }.push(&mut self.commands.buffer);
    }

    /// Queues setting the entity's name. An empty string removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) {
        command::SetName { id, name: name.into() }.push(&mut self.commands.buffer);
    }

    /// Returns a default value. For a `#[component(pooled)]` type, it resets and reuses a value
    /// from the pool if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.pools.take()
    }

    /// Queues moving the entity to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        command::SetLayer { id, layer }.push(&mut self.commands.buffer);
    }
}
