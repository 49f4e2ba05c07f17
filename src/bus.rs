//! The event bus: typed publish and subscribe, with one topic for each event type.
//!
//! An emitted event waits in its type's lane of the command buffer. When its turn comes, the topic
//! passes it to each handler, and then clones it into each output channel. Events from other threads
//! wait in input channels until the next tick begins. An event that is addressed to an entity goes to
//! its topic too, and then to the handlers in `addressed.rs`.
//!
//! Invariants:
//! - Handlers run in the order of their subsystems, and then in the order registered.
//! - Every handler sees an event before anything that a handler queued takes effect, and all of that
//!   takes effect before the next event.
//! - A batch handler receives the events that were delivered, in that order, once the queue is empty.
//!   Where a batch ends must not depend on whether the tick is recorded, checked or logged.

mod addressed;
mod input;
mod output;

use std::any::{Any, TypeId, type_name};
use std::mem;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

pub use addressed::{Address, Addressed, AddressedHandler, EventTarget};
use input::InputChannels;
use output::OutputChannel;

use crate::commands::{CommandBuffer, Origin, Route, Tick};
use crate::error::{Error, Errors, short_name_of};
use crate::query::Entities;
use crate::schedule::{AnySubsystem, Scheduled, timed};

/// A handler or hook. It receives its subsystem as `dyn Any`.
pub type Handle<E> =
    Box<dyn FnMut(&mut dyn Any, &E, &mut Entities, &mut Tick) -> anyhow::Result<()>>;

struct Handler<E: ?Sized> {
    /// The subsystem's position in the schedule.
    owner: usize,
    handle: Handle<E>,
}

struct Topic<E> {
    /// Sorted by owner, and then in the order registered.
    handlers: Vec<Handler<E>>,
    /// In the same order.
    batch_handlers: Vec<Handler<[E]>>,
    /// This is set once there is a batch handler, since other events needn't implement `Clone`.
    clone: Option<fn(&E) -> E>,
    outputs: Vec<OutputChannel<E>>,
}

/// The parts of the engine that handlers borrow.
pub struct Delivery<'a> {
    pub subsystems: &'a mut [Scheduled<dyn AnySubsystem>],
    pub entities: Entities<'a>,
    pub tick: Tick<'a>,
    pub errors: &'a mut Errors,
}

pub trait AnyTopic: Any {
    fn event_name(&self) -> String;
    /// Delivers up to `count` events from `lane`, and returns how many it delivered. It stops after
    /// an event whose handlers queued something, because that must take effect first.
    fn deliver(&mut self, lane: u32, count: usize, delivery: Delivery) -> usize;
    /// Delivers an event that is not in the command queue. Only the game's own event types arrive
    /// this way.
    fn deliver_one(&mut self, _event: &dyn Any, _to: Delivery) {}
    /// Calls the batch handlers with the batch of `lane`, unless `may_run` rejects its length, and
    /// empties it.
    fn deliver_batch(&mut self, _lane: u32, _may_run: &mut dyn FnMut(usize) -> bool, _: Delivery) {}
    /// Updates the owners after the schedule has changed. If `position` returns `None`, that
    /// owner's handlers are removed.
    fn renumber(&mut self, _position: &dyn Fn(usize) -> Option<usize>) {}
}

impl<E: 'static> AnyTopic for Topic<E> {
    fn event_name(&self) -> String {
        event_name::<E>()
    }

    fn deliver(&mut self, lane: u32, count: usize, mut delivery: Delivery) -> usize {
        let mut events = mem::take(delivery.tick.commands.buffer.sealed::<E>(lane));
        let batch = &events[events.len() - count..];
        let is_plain = |handler: &Handler<E>| delivery.subsystems[handler.owner].is_plain();
        let unobserved = self.outputs.is_empty()
            && !delivery.tick.state.checking
            && delivery.tick.commands.buffer.log.is_none();
        let delivered = if unobserved && self.handlers.is_empty() {
            count
        } else if unobserved && self.handlers.iter().all(is_plain) {
            self.deliver_each::<true>(batch, &mut delivery)
        } else {
            self.deliver_each::<false>(batch, &mut delivery)
        };
        let kept = events.len() - delivered;
        if !self.batch_handlers.is_empty() {
            delivery.tick.commands.buffer.start_batch().extend(events.drain(kept..).rev());
        }
        events.truncate(kept);
        *delivery.tick.commands.buffer.sealed(lane) = events;
        delivery.tick.commands.buffer.count_events(type_name::<E>(), delivered);
        delivered
    }

    fn deliver_one(&mut self, event: &dyn Any, mut delivery: Delivery) {
        let event = event.downcast_ref().expect("topics are found by type");
        self.deliver_each::<false>(std::slice::from_ref(event), &mut delivery);
        if let Some(clone) = self.clone.filter(|_| !self.batch_handlers.is_empty()) {
            delivery.tick.commands.buffer.start_batch().push(clone(event));
        }
        delivery.tick.commands.buffer.count_events(type_name::<E>(), 1);
    }

    fn deliver_batch(
        &mut self,
        lane: u32,
        may_run: &mut dyn FnMut(usize) -> bool,
        mut delivery: Delivery,
    ) {
        let mut events = mem::take(delivery.tick.commands.buffer.batch::<E>(lane));
        if may_run(events.len()) {
            let Delivery { subsystems, entities, tick, errors } = &mut delivery;
            for Handler { owner, handle } in &mut self.batch_handlers {
                let subsystem = &mut subsystems[*owner];
                if !subsystem.is_active(tick.resources) {
                    continue;
                }
                subsystem.has_handled = true;
                tick.commands.buffer.set_sender(Origin::subsystem(*owner));
                tick.queue.owner = *owner;
                let call = || handle(&mut *subsystem.state, &events, entities, tick);
                if let Err(cause) = timed(&mut subsystem.timing, |time| &mut time.handlers, call) {
                    errors.push(subsystem.error(None, Some(event_name::<E>()), cause));
                }
            }
        }
        events.clear();
        *delivery.tick.commands.buffer.batch(lane) = events;
    }

    fn renumber(&mut self, position: &dyn Fn(usize) -> Option<usize>) {
        renumber(&mut self.handlers, |handler| &mut handler.owner, position);
        renumber(&mut self.batch_handlers, |handler| &mut handler.owner, position);
    }
}

/// Gives each item its owner's new position, or removes it, and sorts the items by owner again.
pub fn renumber<T>(
    items: &mut Vec<T>,
    owner: fn(&mut T) -> &mut usize,
    position: &dyn Fn(usize) -> Option<usize>,
) {
    items.retain_mut(|item| position(*owner(item)).map(|new| *owner(item) = new).is_some());
    // An insertion sort is stable, and std's sorts would be compiled again for every event type.
    for end in 1..items.len() {
        for at in (1..=end).rev() {
            if *owner(&mut items[at - 1]) <= *owner(&mut items[at]) {
                break;
            }
            items.swap(at - 1, at);
        }
    }
}

impl<E: 'static> Topic<E> {
    /// Delivers the events from last to first. `PLAIN` means that there are no disabled subsystems,
    /// run conditions, timing, determinism check, log or output channels to consider.
    #[inline(always)]
    fn deliver_each<const PLAIN: bool>(&mut self, events: &[E], delivery: &mut Delivery) -> usize {
        let Delivery { subsystems, entities, tick, errors } = delivery;
        for (index, event) in events.iter().rev().enumerate() {
            if !PLAIN && let Some(log) = &mut tick.commands.buffer.log {
                log.begin(type_name::<E>(), event);
            }
            for Handler { owner, handle } in &mut self.handlers {
                let subsystem = &mut subsystems[*owner];
                if !PLAIN && !subsystem.is_active(tick.resources) {
                    continue;
                }
                if !PLAIN {
                    subsystem.has_handled = true;
                    tick.commands.buffer.log_handler(*owner);
                }
                tick.queue.owner = *owner;
                let timing = if PLAIN { &mut None } else { &mut subsystem.timing };
                let call = || handle(&mut *subsystem.state, event, entities, tick);
                if let Err(cause) = timed(timing, |timing| &mut timing.handlers, call) {
                    errors.push(subsystem.error(None, Some(event_name::<E>()), cause));
                }
            }
            if !PLAIN && tick.commands.buffer.log.is_some() {
                for &Handler { owner, .. } in &self.batch_handlers {
                    if subsystems[owner].is_active(tick.resources) {
                        tick.commands.buffer.log_handler(owner);
                    }
                }
            }
            if !PLAIN && !tick.is_rerun() {
                let stalled = || Error::StalledReceiver { event: event_name::<E>() };
                self.outputs.retain_mut(|output| output.send(event, || errors.push(stalled())));
            }
            if tick.commands.buffer.has_written() {
                return index + 1;
            }
        }
        events.len()
    }
}

#[cold]
fn event_name<E>() -> String {
    short_name_of::<E>()
}

#[derive(Default)]
pub struct Bus {
    pub topics: Vec<Box<dyn AnyTopic>>,
    pub inputs: InputChannels,
    /// Sorted by owner, and then in the order registered.
    addressed: Vec<AddressedHandler>,
}

impl Bus {
    pub fn add_handler<E: 'static>(
        &mut self,
        buffer: &mut CommandBuffer,
        owner: usize,
        handle: Handle<E>,
    ) {
        let handlers = &mut self.topic::<E>(buffer).handlers;
        let position = handlers.partition_point(|handler| handler.owner <= owner);
        handlers.insert(position, Handler { owner, handle });
    }

    pub fn add_batch_handler<E: Clone + 'static>(
        &mut self,
        buffer: &mut CommandBuffer,
        owner: usize,
        handle: Handle<[E]>,
    ) {
        let Topic { batch_handlers, clone, .. } = self.topic::<E>(buffer);
        *clone = Some(E::clone);
        let position = batch_handlers.partition_point(|handler| handler.owner <= owner);
        batch_handlers.insert(position, Handler { owner, handle });
    }

    pub fn add_output<E: Clone + 'static>(
        &mut self,
        buffer: &mut CommandBuffer,
        (sender, receiver): (Sender<E>, Receiver<E>),
        timeout: Duration,
    ) -> Receiver<E> {
        self.topic::<E>(buffer).outputs.push(OutputChannel::new(sender, timeout));
        receiver
    }

    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        for topic in &mut self.topics {
            topic.renumber(&position);
        }
        renumber(&mut self.addressed, |handler| &mut handler.owner, &position);
    }

    /// Returns the topic for `E`. If there is none, it is created with `new`.
    pub fn ensure_topic<E: 'static>(
        &mut self,
        buffer: &mut CommandBuffer,
        new: fn() -> Box<dyn AnyTopic>,
    ) -> &mut dyn AnyTopic {
        let index = match buffer.route_of(TypeId::of::<E>()) {
            Some(Route::Topic(index)) => index,
            _ => {
                buffer.add_lane::<E>(Route::Topic(self.topics.len()));
                self.topics.push(new());
                self.topics.len() - 1
            }
        };
        &mut *self.topics[index]
    }

    fn topic<E: 'static>(&mut self, buffer: &mut CommandBuffer) -> &mut Topic<E> {
        let topic: &mut dyn Any = self.ensure_topic::<E>(buffer, || {
            let (handlers, batch_handlers, clone, outputs) = Default::default();
            Box::new(Topic::<E> { handlers, batch_handlers, clone, outputs })
        });
        topic.downcast_mut().expect("topics are found by type")
    }
}
