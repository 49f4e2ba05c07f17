//! The bus, from outside a tick.

use std::any::{TypeId, type_name};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::Engine;
use super::observed::TickInput;
use crate::error::Error;
use crate::replay::EventTypes;
use crate::subsystem::{Changes, add_topic, queue_changes};

/// # Events
impl Engine {
    /// Delivers an event at once. All that its handlers queue takes effect before this returns.
    pub fn emit<E: 'static>(&mut self, event: E) -> Result<(), Error> {
        if (self.recorder.is_some() || self.state.checking) && !self.in_after_tick {
            if self.recorder.is_some() && !self.event_types.has(TypeId::of::<E>()) {
                return Err(EventTypes::refusal(type_name::<E>()));
            }
            return self.play(TickInput { events: &[Box::new(event)], dt: None });
        }
        self.run(|engine| {
            engine.commands.buffer.emit(event);
            engine.flush();
        })
    }

    /// Applies changes at once, as the [`Rules`](crate::Rules) that returned them would.
    pub fn apply_changes(&mut self, changes: &Changes) -> Result<(), Error> {
        add_topic(&mut self.bus, &mut self.commands.buffer);
        self.run(|engine| {
            queue_changes(changes, None, &mut engine.commands.buffer);
            engine.flush();
        })
    }

    /// A channel into the engine, for other threads. What waits there when a tick begins is
    /// delivered first: type by type, in the order of the types' names.
    pub fn sender<E: 'static>(&mut self) -> Sender<E> {
        self.bus.inputs.unbounded()
    }

    /// Like [`sender`](Self::sender), but `send` blocks while `capacity` events (at least 1) wait.
    pub fn sender_bounded<E: 'static>(&mut self, capacity: usize) -> Sender<E> {
        self.bus.inputs.bounded(capacity)
    }

    /// Drops what waits in the senders' channels, which a load would otherwise leave there.
    pub fn discard_input(&mut self) {
        self.bus.inputs.drain(None);
    }

    /// A channel that gets a clone of every `E`. Drop it to unsubscribe.
    pub fn subscribe<E: Clone + 'static>(&mut self) -> Receiver<E> {
        self.bus.add_output(
            &mut self.commands.buffer,
            crossbeam_channel::unbounded(),
            Duration::ZERO,
        )
    }

    /// Like [`subscribe`](Self::subscribe), but the engine waits while `capacity` events are unread.
    ///
    /// After `patience` it gives up with [`Error::StalledReceiver`], as it then does at once for
    /// each event until there is room again. So a reader that has stopped can't hang the game.
    pub fn subscribe_bounded<E: Clone + 'static>(
        &mut self,
        capacity: usize,
        patience: Duration,
    ) -> Receiver<E> {
        self.bus.add_output(
            &mut self.commands.buffer,
            crossbeam_channel::bounded(capacity),
            patience,
        )
    }

    /// Sets how many events and changes may descend from one queued item; 1,000,000 at first.
    pub fn set_event_limit(&mut self, limit: usize) {
        self.event_limit = limit;
    }
}
