//! Channels that carry events into the engine.

use std::any::{Any, TypeId, type_name};

use crossbeam_channel::{Receiver, Sender};

use crate::tick::Work;

struct Inlet<E> {
    receiver: Receiver<E>,
    /// The sender that all unbounded senders of this type are clones of.
    shared: Option<Sender<E>>,
}

pub trait AnyInlet: Any {
    fn event_type(&self) -> TypeId;
    fn is_waiting(&self) -> bool;
    /// Like `drain`, into a list.
    fn take(&mut self, events: &mut Vec<Box<dyn Any>>) -> bool;
    fn type_name(&self) -> &'static str;
    /// Queues what waits, or drops it without `work`. False once no more can come.
    fn drain(&mut self, work: Option<&mut Work>) -> bool;
}

impl<E: 'static> AnyInlet for Inlet<E> {
    fn type_name(&self) -> &'static str {
        type_name::<E>()
    }

    fn event_type(&self) -> TypeId {
        TypeId::of::<E>()
    }

    fn is_waiting(&self) -> bool {
        !self.receiver.is_empty()
    }

    fn take(&mut self, events: &mut Vec<Box<dyn Any>>) -> bool {
        self.receive(|event| events.push(Box::new(event)))
    }

    fn drain(&mut self, work: Option<&mut Work>) -> bool {
        match work {
            Some(work) => self.receive(|event| work.emit(event)),
            None => self.receive(drop),
        }
    }
}

impl<E> Inlet<E> {
    fn receive(&self, mut take: impl FnMut(E)) -> bool {
        // Counted first, so that a busy sender can't hold the tick up. An empty channel is still
        // asked once, to learn whether it is closed.
        for _ in 0..self.receiver.len().max(1) {
            match self.receiver.try_recv() {
                Ok(event) => take(event),
                Err(reason) => return reason.is_empty(),
            }
        }
        true
    }
}

/// In the order of their types' names, which is the same in every run.
#[derive(Default)]
pub struct Inlets(Vec<Box<dyn AnyInlet>>);

impl Inlets {
    pub fn unbounded<E: 'static>(&mut self) -> Sender<E> {
        let shared = |inlet: &dyn Any| inlet.downcast_ref::<Inlet<E>>()?.shared.clone();
        self.0.iter().find_map(|inlet| shared(&**inlet)).unwrap_or_else(|| {
            let (sender, receiver) = crossbeam_channel::unbounded();
            self.add(receiver, Some(sender.clone()));
            sender
        })
    }

    pub fn bounded<E: 'static>(&mut self, capacity: usize) -> Sender<E> {
        let (sender, receiver) = crossbeam_channel::bounded(capacity.max(1));
        self.add(receiver, None);
        sender
    }

    fn add<E: 'static>(&mut self, receiver: Receiver<E>, shared: Option<Sender<E>>) {
        let position = self.0.partition_point(|inlet| inlet.type_name() <= type_name::<E>());
        self.0.insert(position, Box::new(Inlet { receiver, shared }));
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn AnyInlet> {
        self.0.iter().map(|inlet| &**inlet)
    }

    /// What waits in the channels of the `wanted` types, in the order that `drain` would queue it.
    pub fn take(&mut self, wanted: impl Fn(TypeId) -> bool) -> Vec<Box<dyn Any>> {
        let mut events = Vec::new();
        self.0.retain_mut(|inlet| !wanted(inlet.event_type()) || inlet.take(&mut events));
        events
    }

    pub fn drain(&mut self, mut work: Option<&mut Work>) {
        self.0.retain_mut(|inlet| inlet.drain(work.as_deref_mut()));
    }
}
