//! The event bus: typed publish and subscribe, with one topic for each event type.
//!
//! An emitted event waits in its type's lane of the command buffer. When its turn comes, the topic
//! passes it to each handler, and then clones it into each output channel. Events from other threads
//! wait in input channels until the next tick begins.
//!
//! Invariants:
//! - Handlers run in the order of their subsystems, and then in the order registered.
//! - Every handler sees an event before anything that a handler queued takes effect, and all of that
//!   takes effect before the next event.

mod input;
mod output;

use std::any::{Any, TypeId, type_name};
use std::mem;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use input::InputChannels;
use output::OutputChannel;

use crate::commands::{CommandBuffer, Route, Tick};
use crate::error::{Error, Errors, short_name_of};
use crate::query::Entities;
use crate::schedule::{AnySubsystem, Scheduled, timed};

/// Takes its subsystem as `dyn Any`.
pub type Handle<E> =
    Box<dyn FnMut(&mut dyn Any, &E, &mut Entities, &mut Tick) -> anyhow::Result<()>>;

struct Handler<E> {
    /// The subsystem's position in the order.
    owner: usize,
    handle: Handle<E>,
}

struct Topic<E> {
    /// By owner, then in the order registered.
    handlers: Vec<Handler<E>>,
    outputs: Vec<OutputChannel<E>>,
}

/// All that handlers need.
pub struct Delivery<'a> {
    pub subsystems: &'a mut [Scheduled<dyn AnySubsystem>],
    pub entities: Entities<'a>,
    pub tick: Tick<'a>,
    pub errors: &'a mut Errors,
}

pub trait AnyTopic: Any {
    fn event_name(&self) -> String;
    /// Delivers up to `count` events of `lane`, and says how many. It stops after an event whose
    /// handlers queued something, since that must take effect first.
    fn deliver(&mut self, lane: u32, count: usize, to: Delivery) -> usize;
    /// Delivers an event of its type that isn't in the queue. Only users' types come that way.
    fn deliver_one(&mut self, _event: &dyn Any, _to: Delivery) {}
    /// Follows a change in the order of subsystems. `None` drops the owner's handlers.
    fn renumber(&mut self, _position: &dyn Fn(usize) -> Option<usize>) {}
}

impl<E: 'static> AnyTopic for Topic<E> {
    fn event_name(&self) -> String {
        event_name::<E>()
    }

    fn deliver(&mut self, lane: u32, count: usize, mut to: Delivery) -> usize {
        let mut events = mem::take(to.tick.commands.buffer.sealed::<E>(lane));
        let due = &events[events.len() - count..];
        let is_plain = |handler: &Handler<E>| to.subsystems[handler.owner].is_plain();
        let unobserved = self.outputs.is_empty() && !to.tick.state.checking;
        let delivered = if unobserved && self.handlers.iter().all(is_plain) {
            self.deliver_each::<true>(due, &mut to)
        } else {
            self.deliver_each::<false>(due, &mut to)
        };
        events.truncate(events.len() - delivered);
        *to.tick.commands.buffer.sealed(lane) = events;
        to.tick.commands.buffer.count_events(type_name::<E>(), delivered);
        delivered
    }

    fn deliver_one(&mut self, event: &dyn Any, mut to: Delivery) {
        let event = event.downcast_ref().expect("topics are found by type");
        self.deliver_each::<false>(std::slice::from_ref(event), &mut to);
        to.tick.commands.buffer.count_events(type_name::<E>(), 1);
    }

    fn renumber(&mut self, position: &dyn Fn(usize) -> Option<usize>) {
        self.handlers.retain_mut(|handler| {
            position(handler.owner).map(|owner| handler.owner = owner).is_some()
        });
    }
}

impl<E: 'static> Topic<E> {
    /// The last event first. `PLAIN` says that there are no switches, clocks or channels to mind.
    #[inline(always)]
    fn deliver_each<const PLAIN: bool>(&mut self, events: &[E], to: &mut Delivery) -> usize {
        let Delivery { subsystems, entities, tick, errors } = to;
        for (earlier, event) in events.iter().rev().enumerate() {
            for Handler { owner, handle } in &mut self.handlers {
                let subsystem = &mut subsystems[*owner];
                if !PLAIN && !subsystem.is_active(tick.resources) {
                    continue;
                }
                if !PLAIN {
                    subsystem.has_handled = true;
                }
                let timing = if PLAIN { &mut None } else { &mut subsystem.timing };
                let call = || handle(&mut *subsystem.state, event, entities, tick);
                if let Err(cause) = timed(timing, |timing| &mut timing.handlers, call) {
                    errors.push(subsystem.failure(None, Some(event_name::<E>()), cause));
                }
            }
            if !PLAIN && !tick.is_rerun() {
                let stalled = || Error::StalledReceiver { event: event_name::<E>() };
                self.outputs.retain_mut(|output| output.send(event, || errors.push(stalled())));
            }
            if tick.commands.buffer.has_written() {
                return earlier + 1;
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

    pub fn add_output<E: Clone + 'static>(
        &mut self,
        buffer: &mut CommandBuffer,
        (sender, receiver): (Sender<E>, Receiver<E>),
        patience: Duration,
    ) -> Receiver<E> {
        self.topic::<E>(buffer).outputs.push(OutputChannel::new(sender, patience));
        receiver
    }

    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.topics.iter_mut().for_each(|topic| topic.renumber(&position));
    }

    /// The topic of `E`, made with `new` if there is none.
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
            Box::new(Topic::<E> { handlers: vec![], outputs: vec![] })
        });
        topic.downcast_mut().expect("topics are found by type")
    }
}
