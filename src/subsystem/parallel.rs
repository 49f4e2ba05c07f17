//! Queries on rayon's threads.

use anyhow::Result;
use rayon::prelude::*;

use crate::commands::{Queue, Tick};
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::{Group, Query, QueryIter, ReadOnlyQuery};
use crate::world::{Bundle, Resources};

/// Enough pieces that a thread which finishes early finds more.
const PIECES_PER_THREAD: usize = 16;

type Deferred = Box<dyn FnOnce(&mut Queue) + Send>;

/// The [`Tick`], as one thread of a parallel query has it.
///
/// What it queues joins the tick's queue when the query ends, in the order that a serial loop would
/// have written it. So `spawn` can't return an id, nor `despawn` an answer.
pub struct Worker<'w> {
    resources: &'w Resources,
    dt: f32,
    ticks: u64,
    deferred: Vec<Deferred>,
}

impl<'w> Worker<'w> {
    /// The seconds that this tick covers.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// How many ticks were complete before this one.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The resource `T`, or an error that names it.
    pub fn resource<T: Component>(&self) -> Result<&'w T, Error> {
        self.resources.resource()
    }

    /// Queues an event.
    pub fn emit<E: Send + 'static>(&mut self, event: E) {
        self.defer(move |queue| queue.emit(event));
    }

    /// Queues a spawn.
    pub fn spawn(&mut self, bundle: impl Bundle + Send) {
        self.defer(move |queue| queue.spawn(bundle));
    }

    /// Queues a spawn on `layer`.
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle + Send) {
        self.defer(move |queue| queue.spawn_on(layer, bundle));
    }

    /// Queues a despawn.
    pub fn despawn(&mut self, id: EntityId) {
        self.defer(move |queue| queue.despawn(id));
    }

    /// Queues a despawn, and `event` if that is what dooms the entity.
    pub fn despawn_with<E: Send + 'static>(&mut self, id: EntityId, event: E) {
        self.defer(move |queue| queue.despawn_with(id, event));
    }

    /// Queues adding a component, or replacing one of the same type.
    pub fn add(&mut self, id: EntityId, component: impl Component) {
        self.defer(move |queue| queue.add(id, component));
    }

    /// Queues removing the entity's `T`.
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.defer(move |queue| queue.remove::<T>(id));
    }

    /// Queues a move to another layer.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) {
        self.defer(move |queue| queue.set_layer(id, layer));
    }

    /// Queues making the entity a child of `parent`, or of `None`.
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
    /// Like [`par_for_each_mut`](Self::par_for_each_mut), so that `visit` can read the group too.
    pub fn par_for_each<Q: ReadOnlyQuery>(
        &self,
        tick: &mut Tick,
        visit: impl Fn(Q::Item<'_>, &mut Worker) -> Result<()> + Sync,
    ) -> Result<()> {
        for_each(self.len(), self.query::<Q>(), tick, visit)
    }

    /// Visits each entity that matches `Q`, on rayon's threads. The outcome doesn't depend on how
    /// many there are: every entity is visited, and the first error in the serial order is returned.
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
    let piece_len = len.div_ceil(rayon::current_num_threads() * PIECES_PER_THREAD).max(1);
    let (resources, dt, ticks) = (&*tick.resources, tick.dt(), tick.ticks());
    let pieces = query.into_pieces(piece_len).into_par_iter().map(|rows| {
        let mut worker = Worker { resources, dt, ticks, deferred: Vec::new() };
        let items = rows.filter_map(Q::__item);
        let outcome = items.map(|item| visit(item, &mut worker)).fold(Ok(()), Result::and);
        (worker.deferred, outcome)
    });
    let mut first_error = Ok(());
    for (deferred, outcome) in pieces.collect::<Vec<_>>() {
        deferred.into_iter().for_each(|call| call(tick));
        first_error = first_error.and(outcome);
    }
    first_error
}
