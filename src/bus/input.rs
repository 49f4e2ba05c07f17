//! Channels that carry events into the engine.

use std::any::{Any, TypeId, type_name};

use crossbeam_channel::{Receiver, Sender};

use crate::commands::CommandBuffer;

struct InputChannel<E> {
    receiver: Receiver<E>,
    /// The sender that is cloned for every unbounded sender of this type. It is `None` for a
    /// bounded channel.
    shared: Option<Sender<E>>,
}

pub trait AnyInputChannel: Any {
    fn event_type(&self) -> TypeId;
    fn is_waiting(&self) -> bool;
    /// Works like `drain`, but appends the events to a list.
    fn take(&mut self, events: &mut Vec<Box<dyn Any>>) -> bool;
    fn type_name(&self) -> &'static str;
    /// Queues the waiting events, or drops them if there is no `buffer`. Returns `false` once the
    /// channel is disconnected.
    fn drain(&mut self, buffer: Option<&mut CommandBuffer>) -> bool;
}

impl<E: 'static> AnyInputChannel for InputChannel<E> {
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

    fn drain(&mut self, buffer: Option<&mut CommandBuffer>) -> bool {
        match buffer {
            Some(buffer) => self.receive(|event| buffer.emit(event)),
            None => self.receive(drop),
        }
    }
}

impl<E> InputChannel<E> {
    fn receive(&self, mut take: impl FnMut(E)) -> bool {
        // The events are counted first, so that a busy sender can't delay the tick. An empty
        // channel is still polled once, to detect that it is disconnected.
        for _ in 0..self.receiver.len().max(1) {
            match self.receiver.try_recv() {
                Ok(event) => take(event),
                Err(reason) => return reason.is_empty(),
            }
        }
        true
    }
}

/// The input channels, sorted by their types' names so that the order is the same in every run.
#[derive(Default)]
pub struct InputChannels(Vec<Box<dyn AnyInputChannel>>);

impl InputChannels {
    pub fn unbounded<E: 'static>(&mut self) -> Sender<E> {
        let shared = |input: &dyn Any| input.downcast_ref::<InputChannel<E>>()?.shared.clone();
        self.0.iter().find_map(|input| shared(&**input)).unwrap_or_else(|| {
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
        let position = self.0.partition_point(|input| input.type_name() <= type_name::<E>());
        self.0.insert(position, Box::new(InputChannel { receiver, shared }));
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn AnyInputChannel> {
        self.0.iter().map(|input| &**input)
    }

    /// Takes the waiting events of the `wanted` types, in the order in which `drain` would queue
    /// them.
    pub fn take(&mut self, wanted: impl Fn(TypeId) -> bool) -> Vec<Box<dyn Any>> {
        let mut events = Vec::new();
        self.0.retain_mut(|input| !wanted(input.event_type()) || input.take(&mut events));
        events
    }

    pub fn drain(&mut self, mut buffer: Option<&mut CommandBuffer>) {
        self.0.retain_mut(|input| input.drain(buffer.as_deref_mut()));
    }
}
