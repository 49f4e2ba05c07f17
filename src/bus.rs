//! Typed publish and subscribe: a topic for each event type, with handlers and channel ends.

mod inlet;
mod outlet;

use std::any::{Any, TypeId, type_name};
use std::mem;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use inlet::Inlets;
use outlet::Outlet;

use crate::access::Entities;
use crate::error::{Error, Errors};
use crate::member::{Member, Steps, timed};
use crate::names::short_name_of;
use crate::tick::{Route, Tick, Work};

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
    outlets: Vec<Outlet<E>>,
}

/// All that handlers need.
pub struct Delivery<'a> {
    pub members: &'a mut [Member<dyn Steps>],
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
        let mut events = mem::take(to.tick.work.sealed::<E>(lane));
        let due = &events[events.len() - count..];
        let is_plain = |handler: &Handler<E>| to.members[handler.owner].is_plain();
        let unobserved = self.outlets.is_empty() && !to.tick.work.checking;
        let delivered = if unobserved && self.handlers.iter().all(is_plain) {
            self.deliver_each::<true>(due, &mut to)
        } else {
            self.deliver_each::<false>(due, &mut to)
        };
        events.truncate(events.len() - delivered);
        *to.tick.work.sealed(lane) = events;
        to.tick.work.count_events(type_name::<E>(), delivered);
        delivered
    }

    fn deliver_one(&mut self, event: &dyn Any, mut to: Delivery) {
        let event = event.downcast_ref().expect("topics are found by type");
        self.deliver_each::<false>(std::slice::from_ref(event), &mut to);
        to.tick.work.count_events(type_name::<E>(), 1);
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
        let Delivery { members, entities, tick, errors } = to;
        for (earlier, event) in events.iter().rev().enumerate() {
            for Handler { owner, handle } in &mut self.handlers {
                let member = &mut members[*owner];
                if !PLAIN && !member.is_active(tick.resources) {
                    continue;
                }
                if !PLAIN {
                    member.heard = true;
                }
                let timing = if PLAIN { &mut None } else { &mut member.timing };
                let call = || handle(&mut *member.state, event, entities, tick);
                if let Err(cause) = timed(timing, |timing| &mut timing.handlers, call) {
                    errors.push(member.failure(None, Some(event_name::<E>()), cause));
                }
            }
            if !PLAIN && !tick.is_rerun() {
                let stalled = || Error::StalledReceiver { event: event_name::<E>() };
                self.outlets.retain_mut(|outlet| outlet.send(event, || errors.push(stalled())));
            }
            if tick.work.has_written() {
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
    pub inlets: Inlets,
}

impl Bus {
    pub fn add_handler<E: 'static>(&mut self, work: &mut Work, owner: usize, handle: Handle<E>) {
        let handlers = &mut self.topic::<E>(work).handlers;
        let position = handlers.partition_point(|handler| handler.owner <= owner);
        handlers.insert(position, Handler { owner, handle });
    }

    pub fn add_outlet<E: Clone + 'static>(
        &mut self,
        work: &mut Work,
        (sender, receiver): (Sender<E>, Receiver<E>),
        patience: Duration,
    ) -> Receiver<E> {
        self.topic::<E>(work).outlets.push(Outlet::new(sender, patience));
        receiver
    }

    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.topics.iter_mut().for_each(|topic| topic.renumber(&position));
    }

    /// The topic of `E`, made with `new` if there is none.
    pub fn ensure_topic<E: 'static>(
        &mut self,
        work: &mut Work,
        new: fn() -> Box<dyn AnyTopic>,
    ) -> &mut dyn AnyTopic {
        let index = match work.route_of(TypeId::of::<E>()) {
            Some(Route::Topic(index)) => index,
            _ => {
                work.add_lane::<E>(Route::Topic(self.topics.len()));
                self.topics.push(new());
                self.topics.len() - 1
            }
        };
        &mut *self.topics[index]
    }

    fn topic<E: 'static>(&mut self, work: &mut Work) -> &mut Topic<E> {
        let topic: &mut dyn Any = self
            .ensure_topic::<E>(work, || Box::new(Topic::<E> { handlers: vec![], outlets: vec![] }));
        topic.downcast_mut().expect("topics are found by type")
    }
}
