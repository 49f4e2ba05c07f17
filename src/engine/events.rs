//! Sending and receiving events from outside a tick.

use std::any::{Any, TypeId, type_name};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::Engine;
use super::observed::TickInput;
use crate::error::Error;
use crate::replay::unregistered_event;
use crate::subsystem::{Changes, add_topic, queue_changes};

/// # Events
impl Engine {
    /// Delivers an event immediately. Everything that its handlers queue takes effect before this
    /// returns.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// struct CoinCollected(u32);
    ///
    /// struct Scoring;
    ///
    /// impl Subsystem for Scoring {
    ///     fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
    ///         init.on::<CoinCollected>(|_, coin, _, tick| {
    ///             tick.resource_mut::<Score>()?.0 += coin.0;
    ///             Ok(())
    ///         });
    ///         Ok(())
    ///     }
    /// }
    ///
    /// engine.insert_resource(Score(0));
    /// engine.add_subsystem(Scoring)?;
    /// engine.emit(CoinCollected(5))?;
    /// assert_eq!(engine.resource::<Score>()?, &Score(5));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns the errors of the handlers and of what they queue. Nothing is delivered if a panic
    /// has poisoned the world, or if a recording is in progress and `E` is not
    /// [registered](Self::register_event).
    /// An event that `after_tick` work emits needs no registration.
    #[doc(alias("trigger", "send_event", "emit_signal"))]
    pub fn emit<E: 'static>(&mut self, event: E) -> Result<(), Error> {
        if self.observes_input() {
            return self.emit_observed::<E>(Box::new(event));
        }
        self.run(|engine| engine.emit_and_flush(event))
    }

    pub(super) fn emit_and_flush<E: 'static>(&mut self, event: E) {
        self.commands.buffer.emit(event);
        self.flush();
    }

    /// Returns whether an event from outside must be recorded, or checked for determinism.
    pub(super) fn observes_input(&self) -> bool {
        (self.recorder.is_some() || self.state.checking) && !self.in_after_tick
    }

    /// `event` is an `E`, with or without an address.
    pub(super) fn emit_observed<E: 'static>(&mut self, event: Box<dyn Any>) -> Result<(), Error> {
        if self.recorder.is_some() && self.catalog().events.get(TypeId::of::<E>()).is_none() {
            return Err(unregistered_event(type_name::<E>()));
        }
        self.play(TickInput { events: &[event], dt: None })
    }

    /// Applies changes immediately, as the [`Rules`](crate::Rules) that returned them would.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Change`] if a change fails, and [`Error::Poisoned`] if a panic has poisoned
    /// the world. It also returns the errors of the handlers and hooks that the changes trigger.
    pub fn apply_changes(&mut self, changes: &Changes) -> Result<(), Error> {
        add_topic(&mut self.bus, &mut self.commands.buffer);
        self.run(|engine| {
            queue_changes(changes, None, &mut engine.commands.buffer);
            engine.flush();
        })
    }

    /// Returns a channel that sends events into the engine, for other threads.
    ///
    /// The events that are waiting when a tick begins are delivered first. They are delivered type
    /// by type, in the order of the types' names.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// #[derive(Clone, Debug, PartialEq)]
    /// struct Jump;
    ///
    /// let sender = engine.sender::<Jump>();
    /// let jumps = engine.subscribe::<Jump>();
    /// std::thread::spawn(move || sender.send(Jump)).join().unwrap()?;
    /// assert!(jumps.is_empty());
    ///
    /// engine.step(0.1)?;
    /// assert_eq!(jumps.try_recv(), Ok(Jump));
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias = "EventWriter")]
    pub fn sender<E: 'static>(&mut self) -> Sender<E> {
        self.bus.inputs.unbounded()
    }

    /// Like [`sender`](Self::sender), but `send` blocks while `capacity` events are waiting. A
    /// capacity of 0 counts as 1.
    pub fn sender_bounded<E: 'static>(&mut self, capacity: usize) -> Sender<E> {
        self.bus.inputs.bounded(capacity)
    }

    /// Drops the events that are waiting in the senders' channels. A load leaves them there.
    pub fn discard_input(&mut self) {
        self.bus.inputs.drain(None);
    }

    /// Returns a channel that receives a clone of every event of type `E`. Drop it to unsubscribe.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// #[derive(Clone, Debug, PartialEq)]
    /// struct GameOver;
    ///
    /// let receiver = engine.subscribe::<GameOver>();
    /// engine.emit(GameOver)?;
    /// assert_eq!(receiver.try_recv(), Ok(GameOver));
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias = "EventReader")]
    pub fn subscribe<E: Clone + 'static>(&mut self) -> Receiver<E> {
        self.bus.add_output(
            &mut self.commands.buffer,
            crossbeam_channel::unbounded(),
            Duration::ZERO,
        )
    }

    /// Like [`subscribe`](Self::subscribe), but the engine waits while `capacity` events are
    /// unread.
    ///
    /// After `timeout`, the engine gives up and reports [`Error::StalledReceiver`]. It then does so
    /// without waiting for each further event, until the channel has room again. A reader that has
    /// stopped therefore can't hang the game.
    pub fn subscribe_bounded<E: Clone + 'static>(
        &mut self,
        capacity: usize,
        timeout: Duration,
    ) -> Receiver<E> {
        self.bus.add_output(
            &mut self.commands.buffer,
            crossbeam_channel::bounded(capacity),
            timeout,
        )
    }

    /// Sets the maximum number of events and changes that one queued item may cause, directly or
    /// indirectly. The default is 1,000,000. Exceeding it is an [`Error::EventLimit`].
    pub fn set_event_limit(&mut self, limit: usize) {
        self.event_limit = limit;
    }
}
