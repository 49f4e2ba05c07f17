//! Plays a recording.

use std::any::Any;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::Engine;
use super::observed::TickInput;
use crate::component::Saving;
use crate::error::{Error, LoadError, LoadProblem};
use crate::history::Snapshot;
use crate::json::locate;
use crate::replay::{Line, read_lines};
use crate::serialize::{compare, load_world, read_log};
use crate::world::World;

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
    line: usize,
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
    path: PathBuf,
    lines: Vec<Line>,
    first_tick: u64,
    last_tick: u64,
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
    /// Reads a recording. If a crash truncated the file, it is read up to that point.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Io`] if the file can't be read, and [`Error::Load`] if it is not a valid
    /// recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let lines =
            read_lines(&read_log(&path)?).map_err(|error| Error::Load(error).in_file(&path))?;
        let tick = lines[0].state.as_deref().and_then(|state| locate(state, &["tick"]).ok());
        let first_tick: u64 = tick.and_then(|tick| tick.parse().ok()).unwrap_or(0);
        let ticks = lines.iter().filter(|line| line.dt.is_some()).count();
        Ok(Self {
            path,
            lines,
            first_tick,
            last_tick: first_tick.saturating_add(ticks as u64),
            position: Position { line: 0, tick: first_tick, agreed: None },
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
        self.first_tick..=self.last_tick
    }

    /// Returns the tick that playback has reached.
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Returns true if the recording was never stopped, as after a crash.
    #[doc(alias = "is_truncated")]
    pub fn is_cut_short(&self) -> bool {
        !self.lines.last().is_some_and(|line| line.end)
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
        while self.position.line < self.lines.len() {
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
                self.position.line = 0;
                self.position.tick = self.first_tick;
                self.diverged = false;
            }
        }
        engine.rerun(|engine| {
            while self.position.line == 0 || self.position.tick < tick {
                self.play_line(engine)?;
            }
            Ok(())
        })
    }

    /// Plays the next line, and returns true if it was a tick.
    fn play_line(&mut self, engine: &mut Engine) -> Result<bool, Error> {
        let index = self.position.line;
        let is_tick = self.lines[index].dt.is_some();
        self.position.line += 1;
        self.position.tick = self.position.tick.saturating_add(is_tick.into());
        self.apply(engine, index)
            .and_then(|()| self.verify(engine, index))
            .inspect_err(|_| self.diverged = true)?;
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

    fn apply(&mut self, engine: &mut Engine, index: usize) -> Result<(), Error> {
        let line = &self.lines[index];
        if index == 0 {
            // Report an event that this build can't read now, not an hour into playback.
            for line in &self.lines {
                self.events(engine, line)?;
            }
            let state = line.state.as_deref().unwrap_or_default();
            let resources = engine.world.resources.sorted().into_iter();
            let saved =
                resources.filter(|value| matches!(value.__descriptor().saving, Saving::Saved(_)));
            let names = saved.map(|value| value.name().to_owned());
            self.extra_resources =
                names.filter(|name| locate(state, &["resources", name]).is_err()).collect();
        }
        if let Some(state) = &line.state {
            engine
                .load_recorded(state, &self.extra_resources)
                .map_err(|error| self.error_at(line, error))?;
        }
        if let Some(save) = line.set_as_save() {
            engine.insert_recorded_resources(&save).map_err(|error| self.error_at(line, error))?;
        }
        for (name, on) in &line.switches {
            // This fails only for a subsystem that this build no longer has, which is harmless.
            let _ = engine.set_enabled(name, *on);
        }
        if line.state.is_some() || (line.dt.is_none() && line.events.is_empty()) {
            return Ok(());
        }
        match engine.play(TickInput { events: &self.events(engine, line)?, dt: line.dt }) {
            Err(error @ (Error::Poisoned | Error::NestedStep)) => Err(error),
            Err(_) if line.failed => Ok(()),
            result => result,
        }
    }

    fn events(&self, engine: &Engine, line: &Line) -> Result<Vec<Box<dyn Any>>, Error> {
        let events = line.events.iter().map(|(name, json)| engine.event_types.read(name, json));
        events.collect::<Result<_, _>>().map_err(|error| self.error_at(line, error))
    }

    fn verify(&mut self, engine: &Engine, index: usize) -> Result<(), Error> {
        let line = &self.lines[index];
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

    /// Adds the file's path and the line's number to an error.
    fn error_at(&self, line: &Line, error: Error) -> Error {
        let error = match error {
            Error::Load(mut error) => {
                error.line = line.number;
                error
            }
            other => LoadError::on_line(line.number, LoadProblem::Invalid(other.to_string())),
        };
        Error::Load(error).in_file(&self.path)
    }
}

impl Engine {
    /// Inserts the resources of a save that has no entities. Loading them as a save runs their
    /// migrations.
    fn insert_recorded_resources(&mut self, save: &str) -> Result<(), Error> {
        let mut scratch = World { catalog: self.world.catalog.clone(), ..World::default() };
        load_world(&mut scratch, save).map_err(Error::Load)?;
        for value in scratch.resources.sorted() {
            self.world.resources.insert_boxed(value.__clone());
        }
        Ok(())
    }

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
        self.deserialize(state).inspect_err(|_| self.world.assign(&before.world))
    }
}
