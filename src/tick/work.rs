//! The queue's buffers.
//!
//! Values wait unboxed, in a lane for each type; a list of ops keeps their order across lanes.
//! Sealing moves what was written, reversed, onto stacks. What handlers write thereby comes before
//! the older items, with no recursion.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::mem;

use hashbrown::HashMap;

use super::changes::{Change, Edit};
use super::marks::Marks;
use crate::entity::EntityId;
use crate::error::Errors;
use crate::storage::World;

#[derive(Clone, Copy)]
pub enum Op {
    Despawn(EntityId),
    /// The next `count` values of a lane.
    Run {
        lane: u32,
        count: usize,
    },
}

/// What becomes of a lane's values.
#[derive(Clone, Copy)]
pub enum Route {
    Topic(usize),
    Apply(Applier),
    /// The engine knows their type, and runs them one by one.
    Errand,
}

/// The functions that know a lane's type of change.
#[derive(Clone, Copy)]
pub struct Applier {
    /// Describes the lane's next change.
    pub peek: fn(&mut Work, u32) -> (EntityId, Edit<'static>),
    /// Applies that many.
    pub apply: fn(&mut Work, u32, usize, &mut World, &mut Errors),
}

struct Lane<V> {
    written: Vec<V>,
    stack: Vec<V>,
}

trait AnyLane: Any {
    fn seal(&mut self);
    fn discard(&mut self, count: usize);
    fn clear(&mut self);
}

impl<V: 'static> AnyLane for Lane<V> {
    fn seal(&mut self) {
        self.stack.extend(self.written.drain(..).rev());
    }

    fn discard(&mut self, count: usize) {
        self.stack.truncate(self.stack.len() - count);
    }

    fn clear(&mut self) {
        self.written.clear();
        self.stack.clear();
    }
}

#[derive(Default)]
pub struct Work {
    pub marks: Marks,
    /// Boxed work for after the tick. Its type belongs to the engine, which imports this module.
    pub later: Vec<Box<dyn Any>>,
    /// Sealed ops, the next one last.
    pub stack: Vec<Op>,
    /// Each tick is run twice.
    pub checking: bool,
    /// The tick has been seen before.
    pub rerun: bool,
    /// The save setting, as of the present call.
    pub keeps_prefabs: bool,
    /// By type name, while timing is on.
    pub event_counts: Option<BTreeMap<&'static str, u64>>,
    written: Vec<Op>,
    lanes: Vec<Box<dyn AnyLane>>,
    routes: Vec<Route>,
    by_type: HashMap<TypeId, u32>,
    /// The lane last written to, and how many of its values are still to be noted as an op.
    recent: u32,
    run: usize,
}

impl Work {
    #[inline]
    pub fn emit<E: 'static>(&mut self, event: E) {
        self.push(event, None);
    }

    #[inline]
    pub(super) fn change<C: Change>(&mut self, change: C) {
        self.push(
            change,
            Some(Route::Apply(Applier { peek: Self::peek::<C>, apply: Self::apply::<C> })),
        );
    }

    pub fn errand<V: 'static>(&mut self, errand: V) {
        self.push(errand, Some(Route::Errand));
    }

    #[inline]
    pub(super) fn despawn(&mut self, id: EntityId) {
        self.end_run();
        self.written.push(Op::Despawn(id));
    }

    /// A value with neither a lane nor a `route` for a new one is dropped.
    #[inline(always)]
    fn push<V: 'static>(&mut self, value: V, route: Option<Route>) {
        let lane = match self.lane::<V>(self.recent) {
            Some(lane) => lane,
            None => match self.switch_lane(route) {
                Some(lane) => lane,
                None => return,
            },
        };
        lane.written.push(value);
        self.run += 1;
    }

    fn switch_lane<V: 'static>(&mut self, route: Option<Route>) -> Option<&mut Lane<V>> {
        let known = self.by_type.get(&TypeId::of::<V>()).copied();
        let Some(index) = known.or_else(|| Some(self.add_lane::<V>(route?))) else {
            self.count_events(type_name::<V>(), 1);
            return None;
        };
        self.end_run();
        self.recent = index;
        self.lane(index)
    }

    #[inline]
    fn end_run(&mut self) {
        if self.run > 0 {
            self.written.push(Op::Run { lane: self.recent, count: mem::take(&mut self.run) });
        }
    }

    #[inline(always)]
    fn lane<V: 'static>(&mut self, index: u32) -> Option<&mut Lane<V>> {
        (&mut **self.lanes.get_mut(index as usize)? as &mut dyn Any).downcast_mut()
    }

    #[cold]
    pub fn add_lane<V: 'static>(&mut self, route: Route) -> u32 {
        let index = self.lanes.len() as u32;
        self.lanes.push(Box::new(Lane::<V> { written: Vec::new(), stack: Vec::new() }));
        self.routes.push(route);
        self.by_type.insert(TypeId::of::<V>(), index);
        index
    }

    pub fn route_of(&self, value: TypeId) -> Option<Route> {
        self.by_type.get(&value).map(|&lane| self.route(lane))
    }

    #[inline]
    pub fn route(&self, lane: u32) -> Route {
        self.routes[lane as usize]
    }

    /// A lane's sealed values, the next one last.
    #[inline]
    pub fn sealed<V: 'static>(&mut self, lane: u32) -> &mut Vec<V> {
        &mut self.lane::<V>(lane).expect("a lane's route knows its type").stack
    }

    #[inline]
    pub fn has_written(&self) -> bool {
        self.run | self.written.len() != 0
    }

    #[inline]
    pub fn count_events(&mut self, name: &'static str, count: usize) {
        if let Some(counts) = &mut self.event_counts {
            *counts.entry(name).or_default() += count as u64;
        }
    }

    pub fn written_count(&self) -> usize {
        let count = |op: &Op| if let Op::Run { count, .. } = op { *count } else { 1 };
        self.run + self.written.iter().map(count).sum::<usize>()
    }

    /// Puts what was written ahead of all older items, and counts it.
    #[inline]
    pub fn seal(&mut self) -> usize {
        self.end_run();
        let mut items = 0;
        for op in self.written.drain(..).rev() {
            items += match op {
                Op::Despawn(_) => 1,
                Op::Run { lane, count } => {
                    self.lanes[lane as usize].seal();
                    count
                }
            };
            self.stack.push(op);
        }
        items
    }

    fn peek<C: Change>(&mut self, lane: u32) -> (EntityId, Edit<'static>) {
        self.sealed::<C>(lane).last().expect("an op has its values").describe()
    }

    fn apply<C: Change>(
        &mut self,
        lane: u32,
        count: usize,
        world: &mut World,
        errors: &mut Errors,
    ) {
        let mut changes = mem::take(self.sealed::<C>(lane));
        C::apply_last(&mut changes, count, world, &mut self.marks, errors);
        *self.sealed(lane) = changes;
        self.queue_released();
    }

    /// Queues the changes that were waiting for entities which have now arrived.
    #[inline]
    pub fn queue_released(&mut self) {
        if !self.marks.released.is_empty() {
            mem::take(&mut self.marks.released)
                .into_iter()
                .for_each(|queue_again| queue_again(self));
        }
    }

    /// Despawns `first`, and those that directly follow it on the stack.
    #[inline]
    pub fn apply_despawns(&mut self, first: EntityId, world: &mut World) {
        let mut first = Some(first);
        let ids = std::iter::from_fn(|| {
            first.take().or_else(|| match *self.stack.last()? {
                Op::Despawn(id) => self.stack.pop().map(|_| id),
                Op::Run { .. } => None,
            })
        });
        // Only one that isn't there can be pending, so the others' marks stay out of the cache.
        world.despawn_all(ids, |id| _ = self.marks.holds_despawn(id));
    }

    pub fn discard(&mut self, lane: u32, count: usize) {
        self.lanes[lane as usize].discard(count);
    }

    /// Forgets all that a panic left behind.
    pub fn clear(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.clear());
        self.marks.clear();
        self.later.clear();
        self.run = 0;
        self.stack.clear();
        self.written.clear();
    }
}
