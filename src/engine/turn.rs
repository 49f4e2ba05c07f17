//! A tick or an `emit`, the slow way: with history, a recording or checking looking on.

use std::any::Any;

use super::Engine;
use crate::bus::Delivery;
use crate::error::Error;
use crate::journal::{LOOSE_EDITS, TICK};
use crate::recording::Pairs;
use crate::tick::{Route, Tick};

/// What comes from outside. Its events are delivered by reference, so that it can be played twice.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub events: &'a [Box<dyn Any>],
    /// `None` for an `emit`.
    pub dt: Option<f32>,
}

/// A part of a turn that has just run.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Events,
    /// A subsystem's own calls, and then what they queued.
    Calls(usize),
    Queue(usize),
}

impl Engine {
    #[cold]
    pub(super) fn step_observed(&mut self, dt: f32) -> Result<(), Error> {
        let is_recording = self.recorder.is_some();
        if is_recording {
            self.refuse_unregistered_senders(true)?;
        }
        self.prepare_turn()?;
        let mut events = self.bus.inlets.take(|id| !is_recording || self.event_types.has(id));
        let written = self.written_events(&mut events);
        self.take_turn(Turn { events: &events, dt: Some(dt) }, written)
    }

    /// Plays these events in place of those that wait in channels. They must be registered.
    #[cold]
    pub(crate) fn play(&mut self, turn: Turn) -> Result<(), Error> {
        if self.finishing {
            return Err(Error::NestedStep);
        }
        let recorded = turn.events.iter().filter(|_| self.recorder.is_some());
        let written = recorded.map(|event| self.event_types.write(&**event));
        let written = written.collect::<Result<_, _>>()?;
        self.prepare_turn()?;
        self.take_turn(turn, written)
    }

    fn prepare_turn(&mut self) -> Result<(), Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.record_edits()
    }

    fn take_turn(&mut self, turn: Turn, written: Pairs) -> Result<(), Error> {
        if turn.dt.is_some() {
            self.commit(LOOSE_EDITS);
        }
        self.guarded(|engine| match engine.work.checking {
            true => engine.run_twice(turn),
            false => engine.run_turn(turn, &mut |_, _| {}),
        });
        if turn.dt.is_some() {
            self.commit(TICK);
        }
        if let Err(error) = self.record_turn(written, turn.dt, self.errors.halt_the_tick()) {
            self.errors.push(error);
        }
        if turn.dt.is_some() {
            self.errors.absorb(&mut self.owed_errors);
        }
        self.errors.take()
    }

    /// Calls `after` after each stage.
    pub(super) fn run_turn(&mut self, turn: Turn, after: &mut dyn FnMut(&mut Self, Stage)) {
        for event in turn.events {
            self.deliver_by_reference(&**event, turn.dt.unwrap_or(0.0));
        }
        after(self, Stage::Events);
        let Some(dt) = turn.dt else {
            return;
        };
        for position in 0..self.subsystems.members.len() {
            if !self.errors.halt_the_tick() && self.call_subsystem(position, dt) {
                after(self, Stage::Calls(position));
                self.flush_after(position, dt);
                after(self, Stage::Queue(position));
            }
        }
        self.end_tick();
    }

    fn deliver_by_reference(&mut self, event: &dyn Any, dt: f32) {
        if let Some(Route::Topic(topic)) = self.work.route_of(event.type_id()) {
            let (entities, tick) = Tick::open(&mut self.world, &mut self.work, dt);
            let (members, errors) = (&mut self.subsystems.members, &mut self.errors);
            self.bus.topics[topic].deliver_one(event, Delivery { members, entities, tick, errors });
            self.flush_descendants(topic, dt);
        }
    }
}
