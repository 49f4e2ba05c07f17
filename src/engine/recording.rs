//! Starting and stopping a recording. `replay/recorder.rs` decides what is written.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Engine;
use crate::error::Error;
use crate::replay::{EventTypes, Recorder};
use crate::schedule::{AnySubsystem, Schedule};
use crate::world::World;

/// # Recording
impl Engine {
    /// Names an event type, so that a recording can hold it. Only events from outside need it: those
    /// given to [`emit`](Self::emit) or sent through a [`sender`](Self::sender).
    pub fn register_event<E: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
    ) -> Result<(), Error> {
        self.event_types.add::<E>(name)
    }

    /// Writes the world to a new file, and from then on each tick and all that comes from outside.
    /// [`Replay`](crate::Replay) plays it. A recording that is under way is stopped first.
    ///
    /// What can't be recorded is refused by name, and doesn't happen. If the file can't be written,
    /// the call that finds out returns the error, and recording stops.
    pub fn start_recording(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        if self.in_after_tick {
            let fix = "start it from the game loop".to_owned();
            return Err(Error::Unrecordable { what: "from inside `after_tick`".to_owned(), fix });
        }
        self.stop_recording()?;
        self.refuse_unregistered_senders(false)?;
        let recorder = Recorder::start(path.as_ref(), &mut self.world, &self.subsystems)?;
        self.recorder = Some(Box::new(recorder));
        Ok(())
    }

    /// Marks the recording as whole, and closes it. One that is never stopped plays up to its last
    /// tick or event.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        match self.recorder.take() {
            Some(recorder) => recorder.finish(&mut self.world, &self.subsystems),
            None => Ok(()),
        }
    }

    /// Whether a recording is under way.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(super) fn refuse_unregistered_senders(&self, only_if_waiting: bool) -> Result<(), Error> {
        let mut inputs =
            self.bus.inputs.all().filter(|input| !only_if_waiting || input.is_waiting());
        let unregistered = inputs.find(|input| !self.event_types.has(input.event_type()));
        unregistered.map_or(Ok(()), |input| Err(EventTypes::refusal(input.type_name())))
    }

    /// For set-up that a recording can't hold.
    pub(super) fn refuse_while_recording(
        &self,
        what: impl FnOnce() -> String,
    ) -> Result<(), Error> {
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
            // While recording goes on, the next tick meets the same error again, and returns it.
            Some(_) => match self.record_edits() {
                Err(error) if self.recorder.is_none() => self.deferred_errors.push(error),
                _ => {}
            },
            None => {}
        }
    }

    /// Calls `record` if a recording is under way. Recording stops if the file can't be written.
    pub(super) fn with_recorder(
        &mut self,
        record: impl FnOnce(&mut Recorder, &mut World, &Schedule<dyn AnySubsystem>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let outcome = record(recorder, &mut self.world, &self.subsystems);
        if let Err(Error::Io { .. }) = outcome {
            self.recorder = None;
        }
        outcome
    }
}
