//! Plays a recording.

use std::any::Any;
use std::ops::RangeInclusive;
use std::path::Path;

use super::Engine;
use super::observed::TickInput;
use crate::component::Saving;
use crate::error::Error;
use crate::history::Snapshot;
use crate::json::locate;
use crate::replay::{Line, LineStart, RecordingReader, apply_edits, read_event};
use crate::serialize::{self, compare};

/// When there are this many keyframes, every other one is dropped and the interval doubles.
const MAX_KEYFRAMES: usize = 16;
const INITIAL_KEYFRAME_INTERVAL: u64 = 60;

/// A state from which a seek can start.
struct Keyframe {
    position: Position,
    snapshot: Snapshot,
    switches: Vec<(String, bool)>,
}

#[derive(Clone, Copy)]
struct Position {
    line: LineStart,
    tick: u64,
    /// The last tick whose checksum matched.
    agreed: Option<u64>,
}

/// Plays a recording that [`Engine::start_recording`] wrote, on an engine with the same subsystems
/// and registered events.
///
/// Ticks are numbered consecutively from the starting state's tick. The numbers equal
/// [`Engine::ticks`] unless the recorded game undid or loaded something.
///
/// ```
/// # use venus_ecs::{Replay, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.replay");
/// # let new_game = Engine::new;
/// let mut engine = new_game();
/// engine.start_recording(&path)?;
/// for _ in 0..100 {
///     engine.step(0.01)?;
/// }
/// engine.stop_recording()?;
///
/// let mut viewer = new_game();
/// let mut replay = Replay::open(&path)?;
/// while replay.step(&mut viewer)? {}
/// assert_eq!(viewer.checksum()?, engine.checksum()?);
/// replay.seek(&mut viewer, 40)?;
/// assert_eq!(viewer.ticks(), 40);
/// # anyhow::Ok(())
/// ```
#[doc(alias = "playback")]
pub struct Replay {
    reader: RecordingReader,
    position: Position,
    verify_checksums: bool,
    /// Whether a drift or another error has occurred. A seek must then start from a keyframe.
    diverged: bool,
    /// The resources that this build has and the starting state lacks.
    extra_resources: Vec<String>,
    keyframes: Vec<Keyframe>,
    keyframe_interval: u64,
}

impl Replay {
    /// Opens a recording, and checks its lines. If a crash truncated the file, it plays up to that
    /// point. A long recording is streamed from the file, which must then not change.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Io`] if the file can't be read, and [`Error::Load`] if it is not a valid
    /// recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let reader = RecordingReader::open(path.as_ref())?;
        Ok(Self {
            position: Position { line: reader.start, tick: reader.first_tick, agreed: None },
            reader,
            verify_checksums: true,
            diverged: false,
            extra_resources: Vec::new(),
            keyframes: Vec::new(),
            keyframe_interval: INITIAL_KEYFRAME_INTERVAL,
        })
    }

    /// Turns off checksum verification. Use it for a game whose rules or saved types have changed
    /// since the recording.
    #[must_use]
    pub fn ignore_checksums(mut self) -> Self {
        self.verify_checksums = false;
        self
    }

    /// Returns the ticks that [`seek`](Self::seek) accepts, from the starting state's tick to the
    /// last recorded one.
    pub fn recorded_ticks(&self) -> RangeInclusive<u64> {
        self.reader.first_tick..=self.reader.first_tick.saturating_add(self.reader.ticks)
    }

    /// Returns the tick that playback has reached.
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Returns true if the recording was never stopped, as after a crash.
    #[doc(alias = "is_truncated")]
    pub fn is_cut_short(&self) -> bool {
        !self.reader.is_complete
    }

    /// Returns true if the recorded game panicked or was killed inside its last `step` or `emit`. That
    /// call is in the recording, so playing to the end repeats it.
    pub fn ends_in_crash(&self) -> bool {
        self.reader.ends_in_crash
    }

    /// Plays the next tick and everything recorded before it, and returns true. The first call
    /// loads the starting state. When no tick is left, it plays whatever followed the last one, and
    /// returns false.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Drift`] if a checksum is wrong, and [`Error::Load`] if this build can't
    /// read a recorded state or event. A tick's errors are returned too, unless the recorded tick
    /// also failed.
    pub fn step(&mut self, engine: &mut Engine) -> Result<bool, Error> {
        while self.position.line != self.reader.end {
            if self.play_line(engine)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves forwards or backwards to the state right after `tick`. The ticks on the way run as a
    /// [`rerun`](Engine::rerun).
    ///
    /// # Errors
    ///
    /// Returns [`Error::NoSuchTick`] if `tick` is outside [`recorded_ticks`](Self::recorded_ticks).
    /// It also fails wherever [`step`](Self::step) does.
    pub fn seek(&mut self, engine: &mut Engine, tick: u64) -> Result<(), Error> {
        if !self.recorded_ticks().contains(&tick) {
            return Err(Error::NoSuchTick { tick, recorded: self.recorded_ticks() });
        }
        match self.keyframes.iter().rfind(|keyframe| keyframe.position.tick <= tick) {
            Some(keyframe)
                if self.diverged
                    || !(keyframe.position.tick..tick).contains(&self.position.tick) =>
            {
                engine.restore(&keyframe.snapshot);
                for (name, on) in &keyframe.switches {
                    engine.set_enabled(name, *on)?;
                }
                (self.position, self.diverged) = (keyframe.position, false);
            }
            Some(_) => {}
            None => {
                self.position.line = self.reader.start;
                self.position.tick = self.reader.first_tick;
                self.diverged = false;
            }
        }
        engine.rerun(|engine| {
            while self.position.line == self.reader.start || self.position.tick < tick {
                self.play_line(engine)?;
            }
            Ok(())
        })
    }

    /// Plays the next line, and returns true if it was a tick.
    fn play_line(&mut self, engine: &mut Engine) -> Result<bool, Error> {
        let is_first = self.position.line == self.reader.start;
        let line =
            self.reader.next(&mut self.position.line).inspect_err(|_| self.diverged = true)?;
        let Some(line) = line else {
            return Err(Error::NoSuchTick {
                tick: self.position.tick + 1,
                recorded: self.recorded_ticks(),
            });
        };
        let is_tick = line.dt.is_some();
        self.position.tick = self.position.tick.saturating_add(is_tick.into());
        // This stays set if the line fails, or repeats a panic.
        let had_diverged = std::mem::replace(&mut self.diverged, true);
        if is_first {
            self.prepare(engine, &line)?;
        }
        self.apply(engine, &line)?;
        self.verify(engine, &line)?;
        self.diverged = had_diverged;
        let last = self.keyframes.last().map(|keyframe| keyframe.position.tick);
        if !self.diverged
            && last.is_none_or(|last| {
                is_tick && self.position.tick >= last.saturating_add(self.keyframe_interval)
            })
        {
            self.add_keyframe(engine);
        }
        Ok(is_tick)
    }

    fn prepare(&mut self, engine: &Engine, first: &Line) -> Result<(), Error> {
        // Report an event that this build can't read now, not an hour into playback.
        let mut position = self.reader.start;
        while let Some(line) = self.reader.next(&mut position)? {
            self.events(engine, &line)?;
        }
        let state = first.state.as_deref().unwrap_or_default();
        let resources = engine.world.resources.sorted().into_iter();
        let saved =
            resources.filter(|value| matches!(value.__descriptor().saving, Saving::Saved(_)));
        let names = saved.map(|value| value.name().to_owned());
        self.extra_resources =
            names.filter(|name| locate(state, &["resources", name]).is_err()).collect();
        Ok(())
    }

    fn apply(&mut self, engine: &mut Engine, line: &Line) -> Result<(), Error> {
        if let Some(state) = &line.state {
            engine
                .load_recorded(state, &self.extra_resources)
                .map_err(|error| self.reader.error_at(line, error))?;
        }
        if line.edit.is_some() || !line.set.is_empty() {
            apply_edits(line, &mut engine.world)
                .map_err(|error| self.reader.error_at(line, error))?;
        }
        if line.edit.is_some() {
            engine.reload();
        }
        for (name, on) in &line.switches {
            // This fails only for a subsystem that this build no longer has, which is harmless.
            let _ = engine.set_enabled(name, *on);
        }
        if line.state.is_some()
            || line.edit.is_some()
            || (line.dt.is_none() && line.events.is_empty())
        {
            return Ok(());
        }
        match engine.play(TickInput { events: &self.events(engine, line)?, dt: line.dt }) {
            Err(error @ (Error::Poisoned | Error::NestedStep)) => Err(error),
            Err(_) if line.failed => Ok(()),
            result => result,
        }
    }

    fn events(&self, engine: &Engine, line: &Line) -> Result<Vec<Box<dyn Any>>, Error> {
        let events =
            line.events.iter().map(|(name, json)| read_event(engine.catalog(), name, json));
        events.collect::<Result<_, _>>().map_err(|error| self.reader.error_at(line, error))
    }

    fn verify(&mut self, engine: &Engine, line: &Line) -> Result<(), Error> {
        let Some(recorded) = line.checksum.filter(|_| self.verify_checksums) else {
            return Ok(());
        };
        let Position { tick, agreed, .. } = self.position;
        if engine.checksum()? == recorded {
            self.position.agreed = Some(tick);
            return Ok(());
        }
        let differences = match &line.state {
            Some(state) => compare(state, &engine.serialize()?)?,
            None => Vec::new(),
        };
        Err(Error::Drift { tick, agreed, differences })
    }

    fn add_keyframe(&mut self, engine: &Engine) {
        if self.keyframes.len() == MAX_KEYFRAMES {
            let mut keep = false;
            self.keyframes.retain(|_| {
                keep = !keep;
                keep
            });
            self.keyframe_interval *= 2;
        }
        let switches =
            engine.subsystems.switches().map(|(name, on)| (name.to_owned(), on)).collect();
        self.keyframes.push(Keyframe {
            position: self.position,
            snapshot: engine.snapshot(),
            switches,
        });
    }
}

impl Engine {
    /// Loads a recorded state. A resource that the state doesn't name is removed, unless it is
    /// transient or in `keep`, because an undo removes resources without recording their removal.
    fn load_recorded(&mut self, state: &str, keep: &[String]) -> Result<(), Error> {
        let before = self.snapshot();
        let resources = &mut self.world.resources;
        resources.retain(|value| {
            value.__descriptor().saving == Saving::Transient
                || keep.iter().any(|name| name == value.name())
        });
        resources.removed.clear();
        if let Err(error) = serialize::load_recorded(&mut self.world, state) {
            self.world.assign(&before.world);
            return Err(Error::Load(error));
        }
        self.reload();
        Ok(())
    }
}
