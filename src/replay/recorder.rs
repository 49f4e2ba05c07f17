//! Writes a recording.

use std::fs::File;
use std::io::Write;
use std::mem;
use std::path::{Path, PathBuf};

use super::format::{HEADER, Line, Pairs};
use crate::component::{Component, Saving};
use crate::error::Error;
use crate::schedule::{AnySubsystem, Schedule};
use crate::serialize::{self, codec_of, to_json};
use crate::world::{Observer, World};

type Subsystems = Schedule<dyn AnySubsystem>;

/// An open recording. It must be dropped after any method returns `Error::Io`.
pub struct Recorder {
    file: File,
    path: PathBuf,
    /// The subsystems that were disabled when the last line was written.
    disabled: Vec<String>,
    ticks: u64,
    /// Whether the running tick has undone or redone something.
    pub tick_used_history: bool,
}

impl Recorder {
    /// Creates the file and writes the starting state. If the world can't be saved, no file is
    /// created.
    pub fn start(path: &Path, world: &mut World, subsystems: &Subsystems) -> Result<Self, Error> {
        let switches = subsystems.switches().map(|(name, on)| (name.to_owned(), on)).collect();
        let first = Line { switches, ..whole_state(world)? };
        let file = File::create(path).map_err(|cause| write_error(path, cause))?;
        let (path, disabled) = (path.to_owned(), Vec::new());
        let mut recorder = Self { file, path, disabled, ticks: 0, tick_used_history: false };
        recorder.write(HEADER)?;
        recorder.record(first, world, subsystems)?;
        Ok(recorder)
    }

    /// Marks the recording as complete.
    pub fn finish(mut self, world: &mut World, subsystems: &Subsystems) -> Result<(), Error> {
        self.record_edits(world, subsystems)?;
        let checksum = Some(serialize::checksum(world)?);
        self.record(Line { end: true, checksum, ..Line::default() }, world, subsystems)
    }

    /// Records what the game loop has changed by direct calls since the last line.
    pub fn record_edits(
        &mut self,
        world: &mut World,
        subsystems: &Subsystems,
    ) -> Result<(), Error> {
        let edits = match world.resources.unrecorded() {
            Some(resources) if !world.storage.is_changed(Observer::Recorder) => {
                resource_edits(world, &resources)?
            }
            _ => whole_state(world)?,
        };
        let edits = Line { switches: self.new_switches(subsystems), ..edits };
        if edits.state.is_none() && edits.set.is_empty() && edits.switches.is_empty() {
            return Ok(());
        }
        self.record(edits, world, subsystems)
    }

    /// Records a tick, or an `emit`, that has just run.
    pub fn record_input(
        &mut self,
        world: &mut World,
        subsystems: &Subsystems,
        events: Pairs,
        dt: Option<f32>,
        failed: bool,
    ) -> Result<(), Error> {
        self.ticks += u64::from(dt.is_some());
        if mem::take(&mut self.tick_used_history) {
            // The engine that plays the recording has a different undo history, so the line holds
            // the result of the tick.
            let line = Line { dt, switches: self.new_switches(subsystems), ..whole_state(world)? };
            return self.record(line, world, subsystems);
        }
        let interval = u64::from(world.catalog.settings.ticks_per_checksum);
        let is_due = dt.is_some() && self.ticks.checked_rem(interval) == Some(0);
        let checksum = is_due.then(|| serialize::checksum(world)).transpose();
        // The tick has happened, so it is recorded even if the world can't be saved.
        let known = checksum.as_ref().ok().copied().flatten();
        let line = Line { events, dt, failed, checksum: known, ..Line::default() };
        self.record(line, world, subsystems)?;
        checksum.map(drop)
    }

    fn new_switches(&self, subsystems: &Subsystems) -> Vec<(String, bool)> {
        let was_disabled = |name: &str| self.disabled.iter().any(|disabled| disabled == name);
        let switched = subsystems.switches().filter(|&(name, on)| on == was_disabled(name));
        switched.map(|(name, on)| (name.to_owned(), on)).collect()
    }

    fn record(
        &mut self,
        line: Line,
        world: &mut World,
        subsystems: &Subsystems,
    ) -> Result<(), Error> {
        let disabled = subsystems.switches().filter(|&(_, on)| !on);
        self.disabled = disabled.map(|(name, _)| name.to_owned()).collect();
        world.mark_seen(Observer::Recorder);
        self.write(&line.to_string())
    }

    /// The file is unbuffered, so that a crash loses no more than the line being written.
    fn write(&mut self, line: &str) -> Result<(), Error> {
        let written = self.file.write_all(format!("{line}\n").as_bytes());
        written.map_err(|cause| write_error(&self.path, cause))
    }
}

fn whole_state(world: &World) -> Result<Line, Error> {
    let state = serialize::save_world(world)?;
    let checksum = Some(serialize::hash(&state));
    Ok(Line { state: Some(state), checksum, ..Line::default() })
}

/// Returns a line that sets these resources, or the whole state if one can't be set alone.
fn resource_edits(world: &World, resources: &[&dyn Component]) -> Result<Line, Error> {
    let mut line = Line::default();
    for &value in resources {
        let name = match value.__descriptor().saving {
            Saving::Saved(name) => name,
            Saving::Transient => continue,
            _ => return whole_state(world),
        };
        let codec = codec_of(&world.catalog, name)?;
        line.set.push((name.to_owned(), to_json(&codec, value)?));
        let version = codec.descriptor.versions.version();
        if version > 1 {
            line.versions.push((name.to_owned(), version.to_string()));
        }
    }
    Ok(line)
}

fn write_error(path: &Path, cause: std::io::Error) -> Error {
    Error::Io { path: path.to_owned(), writing: true, cause }
}
