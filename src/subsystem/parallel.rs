//! Runs queries on rayon's threads.

use anyhow::Result;
use rayon::prelude::*;

use crate::commands::{Queue, Tick};
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::{Group, Query, QueryIter, ReadOnlyQuery};
use crate::world::{Bundle, Resources};

/// There are enough chunks that a thread which finishes early can take more.
const CHUNKS_PER_THREAD: usize = 16;

type Deferred = Box<dyn FnOnce(&mut Queue) + Send>;

/// The part of the [`Tick`] that one thread of a parallel query can use.
///
/// Its events and commands join the tick's command queue when the query ends, in the order in which
/// a serial loop would have written them. So `spawn` and `despawn` return nothing.
#[doc(alias = "ParallelCommands")]
pub struct Worker<'w> {
    resources: &'w Resources,
    dt: f32,
    ticks: u64,
    deferred: Vec<Deferred>,
}

impl<'w> Worker<'w> {
    /// Returns the number of seconds that this tick covers.
    #[doc(alias("delta", "delta_time"))]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Returns the number of ticks that were completed before this one.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the resource `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no `T`.
    pub fn resource<T: Component>(&self) -> Result<&'w T, Error> {
        self.resources.resource()
    }

    /// Queues an event.
    pub fn emit<E: Send + 'static>(&mut self, event: E) {
        self.defer(move |queue| queue.emit(event));
    }

    /// Queues spawning an entity.
    pub fn spawn(&mut self, bundle: impl Bundle + Send) {
        self.defer(move |queue| queue.spawn(bundle));
    }

    /// Queues spawning an entity on `layer`.
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle + Send) {
        self.defer(move |queue| queue.spawn_on(layer, bundle));
    }

    /// Queues despawning the entity and its descendants.
    pub fn despawn(&mut self, id: EntityId) {
        self.defer(move |queue| queue.despawn(id));
    }

    /// Queues a despawn, and also `event` if this is the first call to despawn the entity. See
    /// [`Queue::despawn_with`].
    pub fn despawn_with<E: Send + 'static>(&mut self, id: EntityId, event: E) {
        self.defer(move |queue| queue.despawn_with(id, event));
    }

    /// Queues adding a component, or replacing one of the same type.
    #[doc(alias = "insert")]
    pub fn add(&mut self, id: EntityId, component: impl Component) {
        self.defer(move |queue| queue.add(id, component));
    }

    /// Queues removing the entity's `T` component.
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.defer(move |queue| queue.remove::<T>(id));
    }

    /// Queues moving the entity to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        self.defer(move |queue| queue.set_layer(id, layer));
    }

    /// Queues making the entity a child of `parent`, or detaching it if `parent` is `None`.
    pub fn set_parent(&mut self, id: EntityId, parent: impl Into<Option<EntityId>>) {
        let parent = parent.into();
        self.defer(move |queue| queue.set_parent(id, parent));
    }

    fn defer<R>(&mut self, call: impl FnOnce(&mut Queue) -> R + Send + 'static) {
        self.deferred.push(Box::new(|queue| drop(call(queue))));
    }
}

/// # With the `parallel` feature
impl Group<'_> {
    /// Works like [`par_for_each_mut`](Self::par_for_each_mut) for a read-only query, so `visit`
    /// can also read the group.
    ///
    /// # Errors
    ///
    /// Returns the error from `visit` that comes first in serial order. Every entity is still
    /// visited.
    #[doc(alias = "par_iter")]
    pub fn par_for_each<Q: ReadOnlyQuery>(
        &self,
        tick: &mut Tick,
        visit: impl Fn(Q::Item<'_>, &mut Worker) -> Result<()> + Sync,
    ) -> Result<()> {
        for_each(self.len(), self.query::<Q>(), tick, visit)
    }

    /// Calls `visit` for each entity that matches `Q`, on rayon's threads. The result doesn't
    /// depend on the number of threads.
    ///
    /// # Errors
    ///
    /// Returns the error from `visit` that comes first in serial order. Every entity is still
    /// visited.
    ///
    /// # Examples
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Path(Vec<u32>);
    /// # struct Stuck(EntityId);
    /// fn plan(group: &mut Group, tick: &mut Tick) -> Result<()> {
    ///     group.par_for_each_mut::<(EntityId, &mut Path)>(tick, |(id, path), worker| {
    ///         if path.0.pop().is_none() {
    ///             worker.emit(Stuck(id));
    ///         }
    ///         Ok(())
    ///     })
    /// }
    /// ```
    #[doc(alias = "par_iter_mut")]
    pub fn par_for_each_mut<Q: Query>(
        &mut self,
        tick: &mut Tick,
        visit: impl Fn(Q::Item<'_>, &mut Worker) -> Result<()> + Sync,
    ) -> Result<()> {
        for_each(self.len(), self.query_mut::<Q>(), tick, visit)
    }
}

fn for_each<Q: Query>(
    len: usize,
    query: QueryIter<'_, Q>,
    tick: &mut Tick,
    visit: impl Fn(Q::Item<'_>, &mut Worker) -> Result<()> + Sync,
) -> Result<()> {
    let chunk_len = len.div_ceil(rayon::current_num_threads() * CHUNKS_PER_THREAD).max(1);
    let (resources, dt, ticks) = (&*tick.resources, tick.dt(), tick.ticks());
    let chunks = query.into_chunks(chunk_len).into_par_iter().map(|rows| {
        let mut worker = Worker { resources, dt, ticks, deferred: Vec::new() };
        let items = rows.filter_map(Q::__item);
        let result = items.map(|item| visit(item, &mut worker)).fold(Ok(()), Result::and);
        (worker.deferred, result)
    });
    let mut first_error = Ok(());
    for (deferred, result) in chunks.collect::<Vec<_>>() {
        for call in deferred {
            call(tick);
        }
        first_error = first_error.and(result);
    }
    first_error
}
