//! Sends events to an entity.

use std::any::{Any, type_name};
use std::slice;

use super::Engine;
use crate::bus::{Address, Addressed};
use crate::commands::{EngineCommand, Queue, forward_to_queue};
use crate::entity::EntityId;
use crate::error::Error;

impl<E: 'static> EngineCommand for Addressed<E> {
    fn needs(&self) -> &[EntityId] {
        slice::from_ref(&self.address.target)
    }

    fn event_name() -> Option<&'static str> {
        Some(type_name::<E>())
    }

    fn run(self, engine: &mut Engine) {
        if !engine.over_event_limit {
            engine.deliver_to(self.address, &self.event, Self::event_name());
        }
    }
}

impl Queue<'_> {
    /// Queues an event that is addressed to an entity. It is dropped if that entity is dead by then.
    ///
    /// The type's plain handlers and channels receive it first. Then come the handlers from
    /// [`on_addressed`](crate::Init::on_addressed) whose requirements the entity meets.
    #[doc(alias("trigger_targets", "send_to"))]
    pub fn emit_to<E: 'static>(&mut self, target: EntityId, event: E) {
        Addressed { address: Address { target, rises: false }, event }
            .push(&mut self.commands.buffer);
    }

    /// Like [`emit_to`](Self::emit_to), but the event then rises through the entity's parents until
    /// a handler [stops](crate::EventTarget::stop) it. What the handlers queue takes effect after that.
    #[doc(alias("bubble", "propagate"))]
    pub fn emit_up<E: 'static>(&mut self, target: EntityId, event: E) {
        Addressed { address: Address { target, rises: true }, event }
            .push(&mut self.commands.buffer);
    }
}

forward_to_queue! {
    emit_to<E: Any>(target: EntityId, event: E);
    emit_up<E: Any>(target: EntityId, event: E);
}

/// # Addressed events
impl Engine {
    /// Like [`Queue::emit_to`], but delivers the event immediately.
    ///
    /// # Errors
    ///
    /// Fails wherever [`emit`](Self::emit) does, and if the entity is dead.
    pub fn emit_to<E: 'static>(&mut self, target: EntityId, event: E) -> Result<(), Error> {
        self.emit_addressed(Address { target, rises: false }, event)
    }

    /// Like [`Queue::emit_up`], but delivers the event immediately.
    ///
    /// # Errors
    ///
    /// Fails wherever [`emit`](Self::emit) does, and if the entity is dead.
    pub fn emit_up<E: 'static>(&mut self, target: EntityId, event: E) -> Result<(), Error> {
        self.emit_addressed(Address { target, rises: true }, event)
    }

    fn emit_addressed<E: 'static>(&mut self, address: Address, event: E) -> Result<(), Error> {
        if !self.contains(address.target) {
            return Err(Error::DeadEntity { id: address.target });
        }
        if self.observes_input() {
            let event: Box<dyn Any> = Box::new(event);
            return self.emit_observed::<E>(Box::new(Addressed { address, event }));
        }
        self.run(|engine| {
            Addressed { address, event }.push(&mut engine.commands.buffer);
            engine.flush();
        })
    }

    /// Calls all the event's handlers, and returns the index of its topic, if it has one.
    pub(super) fn deliver_to(
        &mut self,
        address: Address,
        event: &dyn Any,
        type_name: Option<&'static str>,
    ) -> Option<usize> {
        if !self.contains(address.target) {
            return None;
        }
        let topic = self.deliver_to_topic(event);
        if self.commands.buffer.log.is_some() {
            self.log_addressed(address.target, event, type_name, topic.is_some());
        }
        let (delivery, bus, _) = self.delivery();
        bus.deliver_addressed(address, event, delivery);
        topic
    }
}
