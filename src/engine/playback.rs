//! Plays a recording.

use std::path::{Path, PathBuf};

use super::Engine;
use super::observed::TickInput;
use crate::component::Saving;
use crate::error::{Error, LoadError, LoadProblem};
use crate::history::Snapshot;
use crate::replay::{Line, read_lines};
use crate::serialize::{compare, load_world, read_log};
use crate::world::World;

/// When there are this many, every other one is dropped, and the gap doubles.
const MAX_KEYFRAMES: usize = 16;
const FIRST_GAP: u64 = 60;

/// A place to seek from.
struct Keyframe {
    position: Position,
    snapshot: Snapshot,
    switches: Vec<(String, bool)>,
}

#[derive(Clone, Copy)]
struct Position {
    line: usize,
    tick: u64,
    /// The last tick whose checksum was right.
    agreed: Option<u64>,
}

/// Plays what [`Engine::start_recording`] wrote, on an engine with the same subsystems and
/// registered events.
///
/// Its ticks are numbered on from the starting state's, and so equal [`Engine::ticks`] unless the
/// game undid or loaded something.
///
/// ```
/// # use venus_ecs::{Replay, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.replay");
/// # let new_game = Engine::new;
/// let mut engine = new_game();
/// engine.start_recording(&path)?;
/// (0..100).try_for_each(|_| engine.step(0.01))?;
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
pub struct Replay {
    path: PathBuf,
    lines: Vec<Line>,
    first_tick: u64,
    last_tick: u64,
    position: Position,
    verifies: bool,
    /// Since a drift or another error, the engine is no place to seek from.
    diverged: bool,
    /// The resources that this build has, and the starting state lacks.
    own_resources: Vec<String>,
    keyframes: Vec<Keyframe>,
    gap: u64,
}

impl Replay {
    /// Reads a recording. One that a crash cut short is read up to the cut.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let lines =
            read_lines(&read_log(&path)?).map_err(|error| Error::Load(error).in_file(&path))?;
        let tick =
            lines[0].state.as_deref().and_then(|state| crate::json::locate(state, &["tick"]).ok());
        let first_tick: u64 = tick.and_then(|tick| tick.parse().ok()).unwrap_or(0);
        let ticks = lines.iter().filter(|line| line.dt.is_some()).count();
        Ok(Self {
            path,
            lines,
            first_tick,
            last_tick: first_tick.saturating_add(ticks as u64),
            position: Position { line: 0, tick: first_tick, agreed: None },
            verifies: true,
            diverged: false,
            own_resources: Vec::new(),
            keyframes: Vec::new(),
            gap: FIRST_GAP,
        })
    }

    /// Plays on whatever the checksums say: for a game whose rules or saved types have changed.
    #[must_use]
    pub fn ignore_checksums(mut self) -> Self {
        self.verifies = false;
        self
    }

    /// The ticks that can be sought: from the starting state's to the last that was recorded.
    pub fn recorded_ticks(&self) -> std::ops::RangeInclusive<u64> {
        self.first_tick..=self.last_tick
    }

    /// The tick that has been played up to.
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Whether the recording was never stopped, as after a crash.
    pub fn is_cut_short(&self) -> bool {
        !self.lines.last().is_some_and(|line| line.end)
    }

    /// Plays the next tick, and what led up to it; the first call loads the starting state. When no
    /// tick is left, it plays what followed the last, and gives false.
    ///
    /// A wrong checksum is an [`Error::Drift`]. Errors that the recorded game also had are passed over.
    pub fn step(&mut self, engine: &mut Engine) -> Result<bool, Error> {
        while self.position.line < self.lines.len() {
            if self.play_line(engine)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the world what it was right after `tick`, forwards or backwards. The ticks on the way
    /// are a [`rerun`](Engine::rerun).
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
                (self.position.line, self.position.tick, self.diverged) =
                    (0, self.first_tick, false)
            }
        }
        engine.rerun(|engine| {
            while self.position.line == 0 || self.position.tick < tick {
                self.play_line(engine)?;
            }
            Ok(())
        })
    }

    /// Says whether the line was a tick.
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
            && last
                .is_none_or(|last| is_tick && self.position.tick >= last.saturating_add(self.gap))
        {
            self.add_keyframe(engine);
        }
        Ok(is_tick)
    }

    fn apply(&mut self, engine: &mut Engine, index: usize) -> Result<(), Error> {
        let line = &self.lines[index];
        if index == 0 {
            // An event that this build can't read is better told now than an hour in.
            self.lines.iter().try_for_each(|line| self.events(engine, line).map(drop))?;
            let state = line.state.as_deref().unwrap_or_default();
            let held = engine.world.resources.sorted().into_iter();
            let saved =
                held.filter(|value| matches!(value.__descriptor().saving, Saving::Saved(_)));
            let names = saved.map(|value| value.name().to_owned());
            self.own_resources = names
                .filter(|name| crate::json::locate(state, &["resources", name]).is_err())
                .collect();
        }
        if let Some(state) = &line.state {
            engine
                .load_recorded(state, &self.own_resources)
                .map_err(|error| self.at(line, error))?;
        }
        if let Some(save) = line.set_as_save() {
            engine.set_recorded(&save).map_err(|error| self.at(line, error))?;
        }
        for (name, on) in &line.switches {
            // A subsystem that this build has dropped needs no switch.
            let _ = engine.set_enabled(name, *on);
        }
        if line.state.is_some() || (line.dt.is_none() && line.events.is_empty()) {
            return Ok(());
        }
        match engine.play(TickInput { events: &self.events(engine, line)?, dt: line.dt }) {
            Err(refusal @ (Error::Poisoned | Error::NestedStep)) => Err(refusal),
            Err(_) if line.failed => Ok(()),
            outcome => outcome,
        }
    }

    fn events(&self, engine: &Engine, line: &Line) -> Result<Vec<Box<dyn std::any::Any>>, Error> {
        let events = line.events.iter().map(|(name, json)| engine.event_types.read(name, json));
        events.collect::<Result<_, _>>().map_err(|error| self.at(line, error))
    }

    fn verify(&mut self, engine: &Engine, index: usize) -> Result<(), Error> {
        let line = &self.lines[index];
        let Some(recorded) = line.checksum.filter(|_| self.verifies) else {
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
            self.gap *= 2;
        }
        let switches =
            engine.subsystems.switches().map(|(name, on)| (name.to_owned(), on)).collect();
        self.keyframes.push(Keyframe {
            position: self.position,
            snapshot: engine.snapshot(),
            switches,
        });
    }

    /// The error, as one in a line of the file.
    fn at(&self, line: &Line, error: Error) -> Error {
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
    /// Sets the resources of a save that has no entities. As a save, they pass their migrations.
    fn set_recorded(&mut self, save: &str) -> Result<(), Error> {
        let mut scratch = World::default();
        scratch.catalog = self.world.catalog.clone();
        load_world(&mut scratch, save).map_err(Error::Load)?;
        for value in scratch.resources.sorted() {
            self.world.resources.insert_boxed(value.__clone());
        }
        Ok(())
    }

    /// Loads a recorded state. Of the resources that it doesn't name, only those in `own` stay, and
    /// the transient ones: an undo takes a resource away without a record of its removal.
    fn load_recorded(&mut self, state: &str, own: &[String]) -> Result<(), Error> {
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
