//! The buffer in which events and commands wait.
//!
//! Values wait unboxed, in one lane for each type, and a list of operations keeps their order across
//! lanes. Sealing moves everything that was written onto stacks, in reverse. What a handler writes
//! therefore comes before all older items, with no recursion.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::mem;

use hashbrown::HashMap;

use super::event_log::{EventLog, Origin};
use super::{Applier, RunNext};
use crate::entity::EntityId;

#[derive(Clone, Copy)]
pub enum Op {
    /// Despawns are so frequent and so small that they need no lane.
    Despawn(EntityId),
    /// The next `count` values of a lane.
    Batch { lane: u32, count: usize, sender: Origin },
}

/// Where the values of a lane go.
#[derive(Clone, Copy)]
pub enum Route {
    /// They are events, for the bus's topic with this index.
    Topic(usize),
    /// They are commands, which change the storage.
    Command(Applier),
    /// They need the whole engine. The function pops the lane's next value and applies it.
    Engine(RunNext),
}

struct Lane<V> {
    written: Vec<V>,
    stack: Vec<V>,
    /// The delivered events that wait for the batch handlers, in order.
    batch: Vec<V>,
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
        self.batch.clear();
    }
}

#[derive(Default)]
pub struct CommandBuffer {
    /// The sealed operations. The next one is last.
    pub stack: Vec<Op>,
    /// The lanes that have a batch, in the order of the batches' first events.
    pub batched: Vec<u32>,
    /// How many events of each type there were, while timing is on.
    pub event_counts: Option<BTreeMap<&'static str, u64>>,
    pub log: Option<Box<EventLog>>,
    /// Who is writing. It is kept up to date only while there is a log.
    sender: Origin,
    written: Vec<Op>,
    lanes: Vec<Box<dyn AnyLane>>,
    routes: Vec<Route>,
    by_type: HashMap<TypeId, u32>,
    /// The lane that was written to last, and how many of its values have no operation yet.
    recent: u32,
    open_batch: usize,
}

impl CommandBuffer {
    #[inline]
    pub fn emit<E: 'static>(&mut self, event: E) {
        self.push(event, None);
    }

    #[inline]
    pub fn despawn(&mut self, id: EntityId) {
        self.close_batch();
        self.written.push(Op::Despawn(id));
    }

    /// Appends a value to its type's lane. If there is no such lane, one is created with `route`;
    /// without a route, the value is an event that nobody subscribes to, and is dropped.
    #[inline(always)]
    pub fn push<V: 'static>(&mut self, value: V, route: Option<Route>) {
        let lane = match self.lane::<V>(self.recent) {
            Some(lane) => lane,
            None => match self.switch_lane(route) {
                Some(lane) => lane,
                None => return self.drop_unheard(type_name::<V>(), &value),
            },
        };
        lane.written.push(value);
        self.open_batch += 1;
    }

    /// Works like `push` for each value.
    #[inline]
    pub fn extend<V: 'static>(&mut self, values: impl Iterator<Item = V>, route: Option<Route>) {
        let Some(lane) = self.switch_lane(route) else {
            return values.for_each(|value| self.drop_unheard(type_name::<V>(), &value));
        };
        let before = lane.written.len();
        lane.written.extend(values);
        self.open_batch = lane.written.len() - before;
    }

    fn switch_lane<V: 'static>(&mut self, route: Option<Route>) -> Option<&mut Lane<V>> {
        let known = self.by_type.get(&TypeId::of::<V>()).copied();
        let index = known.or_else(|| Some(self.add_lane::<V>(route?)))?;
        self.close_batch();
        self.recent = index;
        self.lane(index)
    }

    fn drop_unheard(&mut self, type_name: &'static str, event: &dyn Any) {
        self.count_events(type_name, 1);
        if let Some(log) = &mut self.log {
            log.add(type_name, event, self.sender);
        }
    }

    /// Tells the log who writes from now on.
    #[inline]
    pub fn set_sender(&mut self, sender: Origin) {
        if self.log.is_some() {
            self.close_batch();
            self.sender = sender;
        }
    }

    /// Tells the log who sent the items that take effect next.
    #[inline]
    pub fn set_delivering(&mut self, sender: Origin) {
        if let Some(log) = &mut self.log {
            log.delivering = sender;
            self.set_sender(sender);
        }
    }

    /// Tells the log that this subsystem is about to handle the current event.
    #[inline]
    pub fn log_handler(&mut self, position: usize) {
        if let Some(log) = &mut self.log {
            if let Some(entry) = log.current() {
                entry.handlers.push(position);
            }
            self.set_sender(Origin::subsystem(position));
        }
    }

    #[inline]
    fn close_batch(&mut self) {
        if self.open_batch > 0 {
            let count = mem::take(&mut self.open_batch);
            self.written.push(Op::Batch { lane: self.recent, count, sender: self.sender });
        }
    }

    #[inline(always)]
    fn lane<V: 'static>(&mut self, index: u32) -> Option<&mut Lane<V>> {
        (&mut **self.lanes.get_mut(index as usize)? as &mut dyn Any).downcast_mut()
    }

    #[cold]
    pub fn add_lane<V: 'static>(&mut self, route: Route) -> u32 {
        let index = self.lanes.len() as u32;
        self.lanes.push(Box::new(Lane::<V> {
            written: Vec::new(),
            stack: Vec::new(),
            batch: Vec::new(),
        }));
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

    /// Returns a lane's sealed values. The next one is last.
    #[inline]
    pub fn sealed<V: 'static>(&mut self, lane: u32) -> &mut Vec<V> {
        &mut self.lane::<V>(lane).expect("a lane's route knows its type").stack
    }

    /// Returns the batch of `E`, to which the caller must add at least one event.
    pub fn start_batch<E: 'static>(&mut self) -> &mut Vec<E> {
        let lane = self.by_type[&TypeId::of::<E>()];
        if !self.batched.contains(&lane) {
            self.batched.push(lane);
        }
        self.batch(lane)
    }

    pub fn batch<E: 'static>(&mut self, lane: u32) -> &mut Vec<E> {
        &mut self.lane::<E>(lane).expect("a lane's route knows its type").batch
    }

    /// Returns whether anything was written since the last `seal`.
    #[inline]
    pub fn has_written(&self) -> bool {
        self.open_batch | self.written.len() != 0
    }

    /// Returns how many items were written since the last `seal`.
    pub fn written_count(&self) -> usize {
        let count = |op: &Op| if let Op::Batch { count, .. } = op { *count } else { 1 };
        self.open_batch + self.written.iter().map(count).sum::<usize>()
    }

    #[inline]
    pub fn count_events(&mut self, name: &'static str, count: usize) {
        if let Some(counts) = &mut self.event_counts {
            *counts.entry(name).or_default() += count as u64;
        }
    }

    /// Puts the newly written items ahead of all older ones, and returns how many there are.
    #[inline]
    pub fn seal(&mut self) -> usize {
        self.close_batch();
        let mut items = 0;
        for op in self.written.drain(..).rev() {
            items += match op {
                Op::Despawn(_) => 1,
                Op::Batch { lane, count, .. } => {
                    self.lanes[lane as usize].seal();
                    count
                }
            };
            self.stack.push(op);
        }
        items
    }

    /// Pops the next operation if it is a despawn.
    #[inline]
    pub fn pop_despawn(&mut self) -> Option<EntityId> {
        let Op::Despawn(id) = *self.stack.last()? else { return None };
        self.stack.pop();
        Some(id)
    }

    /// Drops the next `count` values of a lane.
    pub fn discard(&mut self, lane: u32, count: usize) {
        self.lanes[lane as usize].discard(count);
    }

    pub fn clear(&mut self) {
        for lane in &mut self.lanes {
            lane.clear();
        }
        self.open_batch = 0;
        self.stack.clear();
        self.batched.clear();
        self.written.clear();
    }
}
