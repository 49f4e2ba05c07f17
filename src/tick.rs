//! What a subsystem or handler is handed besides entities: time, resources and the queue.

mod changes;
mod marks;
mod work;

use std::any::Any;
use std::ops::{Deref, DerefMut};

pub use changes::Edit;
use marks::Mark;
pub use work::{Applier, Op, Route, Work};

use crate::access::Entities;
use crate::component::{Component, ComponentId, Pools};
use crate::entity::{Allocator, EntityId};
use crate::error::Error;
use crate::storage::{Bundle, Layout, ResourceQuery, Resources, World};

/// The resources, and through `Deref` the [`Queue`].
pub struct Tick<'w> {
    pub(crate) resources: &'w mut Resources,
    queue: Queue<'w>,
}

/// Events and changes that take effect, in the order written, once the subsystem's `end` has run
/// or all handlers have seen the event. A change to an entity that has died by then is skipped.
pub struct Queue<'w> {
    pub(crate) work: &'w mut Work,
    allocator: &'w mut Allocator,
    pools: &'w mut Pools,
    pub(crate) layout: &'w Layout,
    dt: f32,
    number: u64,
}

impl<'w> Tick<'w> {
    #[inline]
    pub(crate) fn open(world: &'w mut World, work: &'w mut Work, dt: f32) -> (Entities<'w>, Self) {
        let number = world.ticks;
        let open = world.open();
        let queue = Queue {
            work,
            allocator: open.allocator,
            pools: open.pools,
            layout: open.layout,
            dt,
            number,
        };
        let entities = Entities { layout: open.layout, stores: open.stores };
        (entities, Self { resources: open.resources, queue })
    }

    /// The resource `T`, or an error that names it.
    #[inline]
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.resources.resource()
    }

    /// The resource `T`, or an error that names it. To keep it while you call `dt` or `emit`, get
    /// it from [`split`](Self::split).
    #[inline]
    pub fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.resources.resource_mut()
    }

    /// Sets the resource `T` at once, and returns the value that it replaces.
    pub fn insert_resource<T: Component>(&mut self, value: T) -> Option<T> {
        self.resources.insert(value)
    }

    /// Takes the resource `T` out at once.
    pub fn remove_resource<T: Component>(&mut self) -> Option<T> {
        self.resources.remove()
    }

    /// One resource or several, and the queue, to be held at the same time.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Score(u32);
    /// # #[derive(Clone, Component)] struct Bonus(u32);
    /// # struct Scored;
    /// fn reward(tick: &mut Tick) -> Result<()> {
    ///     let ((score, bonus), queue) = tick.split::<(&mut Score, &Bonus)>()?;
    ///     queue.emit(Scored);
    ///     score.0 += bonus.0;
    ///     Ok(())
    /// }
    /// ```
    #[inline]
    pub fn split<Q: ResourceQuery>(&mut self) -> Result<(Q::Item<'_>, &mut Queue<'w>), Error> {
        Ok((self.resources.several::<Q>()?, &mut self.queue))
    }
}

/// Repeats methods of the queue. Through `DerefMut`, their arguments couldn't read the tick, as in
/// `tick.spawn(Born(tick.ticks()))`.
macro_rules! as_on_the_queue {
    ($($verb:ident($($name:ident: $Type:ty),*) $(-> $Output:ty)?;)*) => {
        impl Tick<'_> {$(
            #[doc = concat!("As [`Queue::", stringify!($verb), "`].")]
            #[inline]
            pub fn $verb(&mut self, $($name: $Type),*) $(-> $Output)? {
                self.queue.$verb($($name),*)
            }
        )*}
    };
}

as_on_the_queue! {
    emit(event: impl Any);
    spawn(bundle: impl Bundle) -> EntityId;
    spawn_on(layer: i32, bundle: impl Bundle) -> EntityId;
    despawn(id: EntityId) -> bool;
    despawn_with(id: EntityId, event: impl Any) -> bool;
    add(id: EntityId, component: impl Component);
    set_layer(id: EntityId, layer: i32);
}

impl<'w> Deref for Tick<'w> {
    type Target = Queue<'w>;

    #[inline]
    fn deref(&self) -> &Queue<'w> {
        &self.queue
    }
}

impl DerefMut for Tick<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.queue
    }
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
        self.reserve(None, bundle)
    }

    /// Queues a spawn on `layer`, and returns the id at once.
    #[inline]
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle) -> EntityId {
        self.reserve(Some(layer), bundle)
    }

    #[inline]
    fn reserve(&mut self, layer: Option<i32>, bundle: impl Bundle) -> EntityId {
        let id = self.allocator.allocate();
        self.work.marks.set(id, Mark::PENDING);
        self.work.change(changes::Spawn { id, layer, bundle });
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

    /// A default value. For a `#[component(pooled)]` type it is an old one, reset, if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.pools.take()
    }

    /// Queues a move to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        self.work.change(changes::SetLayer { id, layer });
    }
}
