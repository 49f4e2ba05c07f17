//! Writes a recording.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::mem;
use std::path::{Path, PathBuf};

use super::diff::Baseline;
use super::format::{HEADER, Line, Pairs};
use crate::error::Error;
use crate::schedule::{AnySubsystem, Schedule};
use crate::serialize;
use crate::world::World;

type Subsystems = Schedule<dyn AnySubsystem>;

/// After an `Error::Io` from any method, the recorder must be dropped.
pub struct Recorder {
    /// It is unbuffered, so that a crash loses no more than the line being written.
    file: File,
    path: PathBuf,
    /// Whether a line can be taken back, which it can't in a pipe.
    is_seekable: bool,
    len: u64,
    /// The offset of the line that marks the running call as crashed, until that call returns.
    provisional: Option<u64>,
    baseline: Baseline,
    /// The length of the last whole save that was written.
    state_len: usize,
    /// The subsystems that are disabled, as far as the file knows.
    disabled: Vec<String>,
    ticks: u64,
    /// Whether the running tick has undone or redone something.
    pub tick_used_history: bool,
    /// Whether the world has been loaded since the last line.
    pub has_loaded: bool,
}

impl Recorder {
    /// Creates the file, and writes the starting state. A world that can't be saved creates none.
    pub fn start(path: &Path, world: &mut World, subsystems: &Subsystems) -> Result<Self, Error> {
        let switches = subsystems.switches().map(|(name, on)| (name.to_owned(), on)).collect();
        let first = Line { switches, ..whole_state(world)? };
        let file = File::create(path).map_err(|cause| write_error(path, cause))?;
        let mut recorder = Self {
            is_seekable: file.metadata().is_ok_and(|metadata| metadata.is_file()),
            file,
            path: path.to_owned(),
            len: 0,
            provisional: None,
            baseline: Baseline::new(world),
            state_len: 0,
            disabled: Vec::new(),
            ticks: 0,
            tick_used_history: false,
            has_loaded: false,
        };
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
        let line = self.edits(world, subsystems)?;
        if line.state.is_none()
            && line.edit.is_none()
            && line.set.is_empty()
            && line.switches.is_empty()
        {
            self.baseline.update(world);
            return Ok(());
        }
        self.record(line, world, subsystems)
    }

    /// Writes down a tick, or an `emit`, before it runs. The line stays only if the call never returns.
    pub fn begin_input(&mut self, events: &Pairs, dt: Option<f32>) -> Result<(), Error> {
        if self.is_seekable {
            let start = self.len;
            self.write(
                &Line { events: events.clone(), dt, crashed: true, ..Line::default() }.to_string(),
            )?;
            self.provisional = Some(start);
        }
        Ok(())
    }

    /// Keeps the line of the call that has just panicked.
    pub fn keep_crashed_input(&mut self) {
        (self.provisional, self.tick_used_history) = (None, false);
    }

    /// Records a tick, or an `emit`, that has just run.
    pub fn end_input(
        &mut self,
        world: &mut World,
        subsystems: &Subsystems,
        events: Pairs,
        dt: Option<f32>,
        failed: bool,
    ) -> Result<(), Error> {
        self.take_back_provisional()?;
        self.ticks += u64::from(dt.is_some());
        let mut line = Line { events, dt, failed, ..Line::default() };
        if mem::take(&mut self.tick_used_history) {
            // The engine that plays it has another history, so it gets the tick's result instead.
            line = Line { dt, ..self.edits(world, subsystems)? };
            if line.state.is_none() {
                line.edit.get_or_insert_with(|| "{}".to_owned());
            }
        }
        let interval = u64::from(world.catalog.settings.ticks_per_checksum);
        let is_due =
            dt.is_some() && self.ticks.checked_rem(interval) == Some(0) && line.checksum.is_none();
        let checksum = is_due.then(|| serialize::checksum(world)).transpose();
        // The tick has happened, so it is recorded even if the world can't be saved.
        line.checksum = line.checksum.or(checksum.as_ref().ok().copied().flatten());
        self.record(line, world, subsystems)?;
        checksum.map(drop)
    }

    /// Returns the differences from the last line, or the whole world if that is shorter.
    fn edits(&self, world: &World, subsystems: &Subsystems) -> Result<Line, Error> {
        let len = |line: &Line| line.edit.as_ref().map_or(0, String::len);
        let values_len = |line: &Line| {
            line.set.iter().map(|(name, json)| name.len() + json.len()).sum::<usize>()
        };
        let diff = if self.has_loaded { None } else { self.baseline.diff(world) };
        let line = match diff
            .filter(|line| len(line) + values_len(line) < world.catalog.settings.max_bytes / 2)
        {
            Some(line) if len(&line) <= self.state_len => line,
            Some(line) => match whole_state(world)? {
                whole if whole.state.as_ref().is_some_and(|state| state.len() < len(&line)) => {
                    whole
                }
                _ => line,
            },
            None => whole_state(world)?,
        };
        let was_disabled = |name: &str| self.disabled.iter().any(|disabled| disabled == name);
        let switched = subsystems.switches().filter(|&(name, on)| on == was_disabled(name));
        Ok(Line { switches: switched.map(|(name, on)| (name.to_owned(), on)).collect(), ..line })
    }

    fn record(
        &mut self,
        line: Line,
        world: &mut World,
        subsystems: &Subsystems,
    ) -> Result<(), Error> {
        let disabled = subsystems.switches().filter(|&(_, on)| !on);
        self.disabled = disabled.map(|(name, _)| name.to_owned()).collect();
        self.state_len = line.state.as_ref().map_or(self.state_len, String::len);
        self.has_loaded = false;
        self.baseline.update(world);
        self.write(&line.to_string())
    }

    fn take_back_provisional(&mut self) -> Result<(), Error> {
        if let Some(start) = self.provisional.take() {
            let cut =
                self.file.set_len(start).and_then(|()| self.file.seek(SeekFrom::Start(start)));
            self.len = cut.map_err(|cause| write_error(&self.path, cause))?;
        }
        Ok(())
    }

    fn write(&mut self, line: &str) -> Result<(), Error> {
        self.take_back_provisional()?;
        let line = format!("{line}\n");
        self.len += line.len() as u64;
        self.file.write_all(line.as_bytes()).map_err(|cause| write_error(&self.path, cause))
    }
}

fn whole_state(world: &World) -> Result<Line, Error> {
    let state = serialize::save_world(world)?;
    let checksum = Some(serialize::hash(&state));
    Ok(Line { state: Some(state), checksum, ..Line::default() })
}

fn write_error(path: &Path, cause: io::Error) -> Error {
    Error::Io { path: path.to_owned(), writing: true, cause }
}
