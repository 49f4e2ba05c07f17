//! A tick or an `emit` with history, a recording or determinism checking turned on.
//!
//! These use the same tick loop as any other tick, but collect the input first, so that it can be
//! recorded and played twice.

use std::any::Any;

use super::Engine;
use crate::commands::Origin;
use crate::error::Error;
use crate::history::{TICK, UNGROUPED_EDITS};
use crate::replay::{Checkpoint, Pairs, write_event};

/// Everything that one `step` or `emit` receives from outside.
#[derive(Clone, Copy)]
pub struct TickInput<'a> {
    pub events: &'a [Box<dyn Any>],
    /// `None` for an `emit`, which runs no subsystems.
    pub dt: Option<f32>,
}

impl Engine {
    #[cold]
    pub(super) fn step_observed(&mut self, dt: f32) -> Result<(), Error> {
        let is_recording = self.recorder.is_some();
        if is_recording {
            self.check_senders_registered(true)?;
        }
        self.prepare_input()?;
        let catalog = &self.world.catalog;
        let mut events =
            self.bus.inputs.take(|id| !is_recording || catalog.events.get(id).is_some());
        let mut serialized = Vec::new();
        if is_recording {
            // An event that can't be recorded is dropped, and this call returns its error.
            events.retain(|event| match write_event(catalog, &**event) {
                Ok(pair) => {
                    serialized.push(pair);
                    true
                }
                Err(error) => {
                    self.deferred_errors.push(error);
                    false
                }
            });
        }
        self.run_observed(TickInput { events: &events, dt: Some(dt) }, serialized)
    }

    /// Plays the given input, and leaves the input channels alone. While recording, its events must
    /// be registered.
    #[cold]
    pub(super) fn play(&mut self, input: TickInput) -> Result<(), Error> {
        if self.in_after_tick {
            return Err(Error::NestedStep);
        }
        let mut serialized = Vec::new();
        if self.recorder.is_some() {
            for event in input.events {
                serialized.push(write_event(self.catalog(), &**event)?);
            }
        }
        self.prepare_input()?;
        self.run_observed(input, serialized)
    }

    fn prepare_input(&mut self) -> Result<(), Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.record_edits()
    }

    /// Runs the input, and updates the history and the recording. `serialized` holds the input's
    /// events in the recording's format.
    fn run_observed(&mut self, input: TickInput, serialized: Pairs) -> Result<(), Error> {
        let is_tick = input.dt.is_some();
        if let Err(error) =
            self.with_recorder(|recorder, _, _| recorder.begin_input(&serialized, input.dt))
        {
            // The input has been taken from its channels, so it must run even though recording has stopped.
            self.errors.push_non_halting(error);
        }
        if is_tick {
            self.commit(UNGROUPED_EDITS);
        }
        self.guarded(|engine| {
            if engine.state.checking {
                engine.run_twice(input);
            } else {
                engine.run_input(input, &mut |_, _| {});
            }
        });
        if is_tick {
            self.commit(TICK);
        }
        let failed = self.errors.halts_tick();
        let recorded = self.with_recorder(|recorder, world, subsystems| {
            recorder.end_input(world, subsystems, serialized, input.dt, failed)
        });
        if let Err(error) = recorded {
            self.errors.push(error);
        }
        if is_tick {
            self.errors.absorb(&mut self.deferred_errors);
        }
        self.errors.take()
    }

    pub(super) fn run_input(
        &mut self,
        input: TickInput,
        observe: &mut dyn FnMut(&mut Self, Checkpoint),
    ) {
        let deliver = |engine: &mut Self| {
            for event in input.events {
                engine.deliver_borrowed(&**event, Origin::OUTSIDE);
            }
            engine.flush();
        };
        match input.dt {
            Some(dt) => self.run_tick(dt, deliver, observe),
            None => {
                deliver(self);
                observe(self, Checkpoint::Input);
            }
        }
    }
}
