//! Writes down all that comes from outside a game.

use std::any::Any;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Engine;
use crate::component::{Component, Saving};
use crate::error::Error;
use crate::recording::{EventTypes, Line, Pairs, Recorder};
use crate::serialize::{self, codec_of, to_json};
use crate::storage::World;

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
        if self.finishing {
            let fix = "start it from the game loop".to_owned();
            return Err(Error::Unrecordable { what: "from inside `after_tick`".to_owned(), fix });
        }
        self.stop_recording()?;
        self.refuse_unregistered_senders(false)?;
        self.world.layout.recorded = false;
        let switches = self.switches().map(|(name, on)| (name.to_owned(), on)).collect();
        let edits = Line { switches, ..self.edits(&[])? };
        self.recorder = Some(Box::new(Recorder::create(path.as_ref())?));
        self.write_edits(edits)
    }

    /// Marks the recording as whole, and closes it. One that is never stopped plays up to its last
    /// tick or event.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        if self.recorder.is_none() {
            return Ok(());
        }
        let ended = self.record_edits().and_then(|()| {
            self.record(Line { end: true, checksum: Some(self.checksum()?), ..Line::default() })
        });
        self.recorder = None;
        ended
    }

    /// Whether a recording is under way.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(super) fn refuse_unregistered_senders(&self, only_if_waiting: bool) -> Result<(), Error> {
        let mut inlets =
            self.bus.inlets.all().filter(|inlet| !only_if_waiting || inlet.is_waiting());
        let unregistered = inlets.find(|inlet| !self.event_types.has(inlet.event_type()));
        unregistered.map_or(Ok(()), |inlet| Err(EventTypes::refusal(inlet.type_name())))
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

    /// Records what the loop has changed by direct calls.
    pub(super) fn record_edits(&mut self) -> Result<(), Error> {
        match &self.recorder {
            Some(recorder) => self.write_edits(self.edits(&recorder.off)?),
            None => Ok(()),
        }
    }

    fn edits(&self, off: &[String]) -> Result<Line, Error> {
        let members = self.subsystems.members.iter();
        let switched = members.filter(|member| member.enabled == off.contains(&member.name));
        let switches = switched.map(|member| (member.name.clone(), member.enabled)).collect();
        let resources = self.world.resources.unrecorded();
        let saving = |value: &&dyn Component| value.__descriptor().saving;
        let is_plain = |value| matches!(saving(value), Saving::Saved(_) | Saving::Transient);
        if !self.world.layout.recorded || !resources.iter().all(is_plain) {
            let state = self.serialize()?;
            let checksum = Some(serialize::hash(&state));
            return Ok(Line { state: Some(state), switches, checksum, ..Line::default() });
        }
        let mut line = Line { switches, ..Line::default() };
        for value in resources.into_iter().filter(|value| saving(value) != Saving::Transient) {
            let (name, codec) = (value.name(), codec_of(&self.layout().catalog, value.name())?);
            line.set.push((name.to_owned(), to_json(&codec, value)?));
            let version = Some(codec.descriptor.lineage.version()).filter(|&version| version > 1);
            line.versions.extend(version.map(|version| (name.to_owned(), version.to_string())));
        }
        Ok(line)
    }

    /// After an undo or the like. An error waits for the next tick, which would meet it again.
    pub(super) fn record_travel(&mut self) {
        match &mut self.recorder {
            Some(recorder) if self.finishing => recorder.has_travelled = true,
            Some(_) => match self.record_edits() {
                Err(error) if self.recorder.is_none() => self.owed_errors.push(error),
                _ => {}
            },
            None => {}
        }
    }

    fn write_edits(&mut self, edits: Line) -> Result<(), Error> {
        let is_empty = edits.state.is_none() && edits.set.is_empty() && edits.switches.is_empty();
        if is_empty { Ok(()) } else { self.record(edits) }
    }

    /// Takes out the events that can't be written, and leaves their errors for this call.
    pub(super) fn written_events(&mut self, events: &mut Vec<Box<dyn Any>>) -> Pairs {
        let mut written = Vec::new();
        if self.recorder.is_some() {
            events.retain(|event| {
                let outcome = self.event_types.write(&**event);
                outcome
                    .map(|pair| written.push(pair))
                    .map_err(|error| self.owed_errors.push(error))
                    .is_ok()
            });
        }
        written
    }

    /// Records a tick, or an `emit`, that has run.
    pub(super) fn record_turn(
        &mut self,
        events: Pairs,
        dt: Option<f32>,
        failed: bool,
    ) -> Result<(), Error> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        recorder.ticks += u64::from(dt.is_some());
        if std::mem::take(&mut recorder.has_travelled) {
            // A player's history is another, so it gets the outcome in place of the turn.
            self.world.layout.recorded = false;
            let off = recorder.off.clone();
            return self.record(Line { dt, ..self.edits(&off)? });
        }
        let every = u64::from(self.save_settings.ticks_per_checksum);
        let is_due = dt.is_some() && recorder.ticks.checked_rem(every) == Some(0);
        let checksum = is_due.then(|| self.checksum()).transpose();
        let known = checksum.as_ref().ok().copied().flatten();
        self.record(Line { events, dt, failed, checksum: known, ..Line::default() })?;
        checksum.map(drop)
    }

    /// After it, the file knows all that has happened.
    fn record(&mut self, line: Line) -> Result<(), Error> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let off = self.subsystems.members.iter().filter(|member| !member.enabled);
        recorder.off = off.map(|member| member.name.clone()).collect();
        self.world.layout.recorded = true;
        self.world.resources.mark_recorded();
        recorder.write(&line.to_string()).inspect_err(|_| self.recorder = None)
    }

    /// Sets the resources of a save that has no entities. As a save, they pass their migrations.
    pub(crate) fn set_recorded(&mut self, save: &str) -> Result<(), Error> {
        let mut scratch = World::default();
        scratch.layout.catalog = self.world.layout.catalog.clone();
        serialize::load_world(&mut scratch, save, &self.save_settings).map_err(Error::Load)?;
        scratch
            .resources
            .sorted()
            .into_iter()
            .for_each(|value| self.insert_boxed_resource(value.__clone()));
        Ok(())
    }

    /// Loads a recorded state. Of the resources that it doesn't name, only those in `own` stay, and
    /// the transient ones: an undo takes a resource away without a record of its removal.
    pub(crate) fn load_recorded(&mut self, state: &str, own: &[String]) -> Result<(), Error> {
        let before = self.snapshot();
        let resources = &mut self.world.resources;
        resources.retain(|value| {
            value.__descriptor().saving == Saving::Transient
                || own.iter().any(|name| name == value.name())
        });
        resources.removed.clear();
        self.deserialize(state).inspect_err(|_| self.world.assign(&before.world))
    }
}
