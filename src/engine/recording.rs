//! Starting and stopping a recording. `replay/recorder.rs` decides what is written.

use std::any::TypeId;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Engine;
use crate::error::{Error, short_name_of};
use crate::json::Trace;
use crate::replay::{Recorder, unregistered_event};
use crate::schedule::{AnySubsystem, Schedule};
use crate::serialize::{read_value, write_value};
use crate::world::{EventType, World};

/// # Recording
impl Engine {
    /// Gives an event type a name, so that a recording or a [timer](crate::Tick::emit_after) can
    /// store it.
    ///
    /// A recording needs names only for events from outside: those passed to [`emit`](Self::emit) or
    /// sent through a [`sender`](Self::sender).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// # let path = folder.path().join("game.replay");
    /// #[derive(Serialize, Deserialize)]
    /// struct Jump;
    ///
    /// engine.start_recording(&path)?;
    /// assert!(engine.emit(Jump).is_err());
    /// engine.register_event::<Jump>("jump")?;
    /// assert!(engine.emit(Jump).is_ok());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Register`] if the type has another name, if another type has this name, or
    /// if the name is empty or contains a dot or a control character.
    pub fn register_event<E: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
    ) -> Result<(), Error> {
        self.world.catalog.events.add(EventType {
            id: TypeId::of::<E>(),
            name: name.into(),
            type_name: short_name_of::<E>(),
            write: |name, event, max_depth| {
                let event = event.downcast_ref::<E>().expect("the writer was found by type id");
                write_value(name, event, max_depth)
            },
            read: |name, json, max_depth| Ok(Box::new(read_value::<E>(name, json, max_depth)?)),
            trace: Trace::of::<E>(),
        })
    }

    /// Starts recording to a new file, which [`Replay`](crate::Replay) can play. It writes the
    /// world, and then each tick and all input from outside. A recording that is in progress is
    /// stopped first.
    ///
    /// While recording, a call that can't be recorded has no effect, and returns an error that
    /// names the cause. If the file can't be written, the call that discovers this returns the
    /// error, and recording stops.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let mut engine = Engine::new();
    /// # use venus_ecs::Replay;
    /// # let path = folder.path().join("game.replay");
    /// engine.start_recording(&path)?;
    /// engine.step(0.1)?;
    /// engine.step(0.1)?;
    /// engine.stop_recording()?;
    /// assert_eq!(Replay::open(&path)?.recorded_ticks(), 0..=2);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the world can't be saved, if the file can't be written, if a sender's event type is
    /// not [registered](Self::register_event), or if it is called from `after_tick` work.
    pub fn start_recording(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        if self.in_after_tick {
            let fix = "start it from the game loop".to_owned();
            return Err(Error::Unrecordable { what: "from inside `after_tick`".to_owned(), fix });
        }
        self.stop_recording()?;
        self.check_senders_registered(false)?;
        let recorder = Recorder::start(path.as_ref(), &mut self.world, &self.subsystems)?;
        self.recorder = Some(Box::new(recorder));
        Ok(())
    }

    /// Marks the recording as complete, and closes it. A recording that is never stopped still
    /// plays up to its last tick or event.
    ///
    /// # Errors
    ///
    /// Fails if the latest changes can't be recorded, or if the file can't be written.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        match self.recorder.take() {
            Some(recorder) => recorder.finish(&mut self.world, &self.subsystems),
            None => Ok(()),
        }
    }

    /// Returns true if a recording is in progress.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(super) fn check_senders_registered(&self, only_if_waiting: bool) -> Result<(), Error> {
        let mut inputs =
            self.bus.inputs.all().filter(|input| !only_if_waiting || input.is_waiting());
        match inputs.find(|input| self.catalog().events.get(input.event_type()).is_none()) {
            Some(input) => Err(unregistered_event(input.type_name())),
            None => Ok(()),
        }
    }

    /// Fails if a recording is in progress. It guards configuration that a recording can't store.
    pub(super) fn check_not_recording(&self, what: impl FnOnce() -> String) -> Result<(), Error> {
        if self.recorder.is_none() {
            return Ok(());
        }
        let fix = "do it before recording starts, and switch it with `set_enabled`".to_owned();
        Err(Error::Unrecordable { what: what(), fix })
    }

    /// Records what the game loop has changed by direct calls.
    pub(super) fn record_edits(&mut self) -> Result<(), Error> {
        self.with_recorder(Recorder::record_edits)
    }

    /// Records an undo, a redo or a discarded edit.
    pub(super) fn record_history_move(&mut self) {
        match &mut self.recorder {
            Some(recorder) if self.in_after_tick => recorder.tick_used_history = true,
            // If recording continues, the next tick hits the same error and returns it.
            Some(_) => match self.record_edits() {
                Err(error) if self.recorder.is_none() => self.deferred_errors.push(error),
                _ => {}
            },
            None => {}
        }
    }

    /// Calls `record` if a recording is in progress. Recording stops if the file can't be written.
    pub(super) fn with_recorder(
        &mut self,
        record: impl FnOnce(&mut Recorder, &mut World, &Schedule<dyn AnySubsystem>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let result = record(recorder, &mut self.world, &self.subsystems);
        if let Err(Error::Io { .. }) = result {
            self.recorder = None;
        }
        result
    }
}
