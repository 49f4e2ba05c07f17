//! The editor's side on the game's thread: the level, and whether it is being edited or played.

mod commands;
mod entities;
mod frame;
mod monitor;
mod palette;
mod steps;

pub use commands::Edit;
pub use entities::{entity, resources};
pub use frame::{Framing, places};
pub use monitor::watcher;
use monitor::{Monitor, Watcher};
pub use palette::{tiles, types};
use serde::Deserialize;
use serde_json::{Value, json};
use steps::Steps;
use venus_2d::prelude::*;
use venus_ecs::Snapshot;

use crate::refusal::{Answer, Refusal};

const HISTORY_BYTES: usize = 256 << 20;

type Prepare = Box<dyn FnMut(&mut Engine) -> Result<()>>;

pub struct Setup {
    pub dt: f32,
    pub on_play: Option<Prepare>,
    pub templates: Vec<(String, Prepare)>,
    pub watchers: Vec<fn(&mut Engine) -> Watcher>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { dt: 1.0 / 60.0, on_play: None, templates: Vec::new(), watchers: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The game's subsystems are off, so that no hook takes a deletion for a death.
    Editing,
    /// All that happens lies in one open group of the history, which stopping discards.
    Playing,
    /// The game's own loop runs the ticks.
    Attached,
}

pub enum Source {
    Text(String),
    Template(Option<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    down: Vec<Key>,
}

pub struct Session {
    pub monitor: Monitor,
    setup: Setup,
    mode: Mode,
    is_paused: bool,
    ticks_asked: u32,
    /// It changes whenever the world does.
    revision: u64,
    /// What the last tick failed with.
    failure: Option<String>,
    steps: Steps,
    /// The game's resources, with no level.
    blank: Snapshot,
    subsystems: Vec<String>,
    devices: Devices,
    keys_down: Vec<Key>,
    search: entities::Search,
}

impl Session {
    pub fn new(engine: &mut Engine, setup: Setup, is_attached: bool) -> Result<Self> {
        let mut blank = Engine::new();
        blank.restore(&engine.snapshot());
        blank.clear();
        let is_subsystem = |name: &&str| {
            engine.drawer_names().all(|drawer| drawer != *name)
                && engine.is_enabled(name).is_ok_and(|on| on)
        };
        let subsystems = engine.subsystem_names().filter(is_subsystem).map(str::to_owned).collect();
        frame::add_outlines(engine)?;
        let (steps, devices, keys_down, search) = Default::default();
        let mode = if is_attached { Mode::Attached } else { Mode::Editing };
        let monitor = Monitor::new(engine, &setup.watchers);
        let session = Self {
            monitor,
            setup,
            mode,
            is_paused: !is_attached,
            ticks_asked: 0,
            revision: 0,
            failure: None,
            steps,
            blank: blank.snapshot(),
            subsystems,
            devices,
            keys_down,
            search,
        };
        if !is_attached {
            session.switch_subsystems(engine, false);
            engine.stop_history();
            engine.start_history(HISTORY_BYTES);
        }
        Ok(session)
    }

    fn switch_subsystems(&self, engine: &mut Engine, on: bool) {
        // One that the game has removed since needs no switch.
        self.subsystems.iter().for_each(|name| _ = engine.set_enabled(name, on));
    }

    pub fn state(&mut self, engine: &Engine) -> Value {
        let mode = match self.mode {
            Mode::Editing => "editing",
            Mode::Playing => "playing",
            Mode::Attached => "attached",
        };
        let (undo, redo) = self.steps.next();
        let [undo, redo] = [undo, redo].map(|name| name.filter(|_| self.mode != Mode::Playing));
        let layers = engine.layers().map(|layer| {
            let count: usize = engine.slices::<EntityId>().on_layer(layer).map(<[_]>::len).sum();
            json!({"layer": layer, "entities": count})
        });
        json!({
            "mode": mode, "paused": self.is_paused, "revision": self.revision, "tick": engine.ticks(), "failure": self.failure,
            "entities": engine.len(), "layers": layers.collect::<Value>(), "unsaved": self.steps.is_unsaved(), "undo": undo, "redo": redo,
        })
    }

    pub fn template_names(&self) -> Vec<String> {
        self.setup.templates.iter().map(|(name, _)| name.clone()).collect()
    }

    /// All of it, as one step, or none.
    pub fn edit(&mut self, engine: &mut Engine, edit: Edit) -> Answer {
        let label = edit.label();
        let apply = |engine: &mut Engine| as_a_level(engine, |engine| edit.apply(engine));
        let ids = match self.mode {
            Mode::Playing => {
                let before = engine.snapshot();
                apply(engine).inspect_err(|_| engine.restore(&before))?
            }
            Mode::Editing | Mode::Attached => {
                if !engine.has_history() {
                    engine.start_history(HISTORY_BYTES);
                }
                self.steps.make(engine, &label, apply)?
            }
        };
        self.revision += 1;
        Ok(json!({"ids": ids}))
    }

    pub fn travel(&mut self, engine: &mut Engine, is_undo: bool) -> Answer {
        self.ensure_not_playing("undo or redo")?;
        let done = if is_undo { self.steps.undo(engine) } else { self.steps.redo(engine) };
        self.is_paused |= done;
        self.revision += 1;
        Ok(json!({"done": done}))
    }

    fn ensure_not_playing(&self, verb: &str) -> Answer<()> {
        match self.mode {
            Mode::Playing => {
                Err(Refusal::new(409, format!("the level is being played: stop it, then {verb}")))
            }
            Mode::Editing | Mode::Attached => Ok(()),
        }
    }

    /// Runs on, or with `ticks` runs just those and pauses.
    pub fn play(&mut self, engine: &mut Engine, ticks: Option<u32>) -> Answer<()> {
        if self.mode == Mode::Editing {
            engine.begin_edit("play");
            self.mode = Mode::Playing;
            self.switch_subsystems(engine, true);
            // As after a load, so that subsystems build their caches.
            engine.restore(&engine.snapshot());
            self.monitor.restart(engine);
            (self.devices, self.keys_down) = Default::default();
            self.setup
                .on_play
                .as_mut()
                .map_or(Ok(()), |prepare| prepare(engine))
                .inspect_err(|_| self.stop(engine))?;
        }
        (self.is_paused, self.failure) = (ticks.is_some(), None);
        self.ticks_asked += ticks.unwrap_or(0);
        self.revision += 1;
        if self.mode == Mode::Playing {
            (0..std::mem::take(&mut self.ticks_asked)).for_each(|_| self.tick(engine));
        }
        Ok(())
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        if self.mode == Mode::Playing {
            self.switch_subsystems(engine, false);
            engine.discard_edit();
            engine.end_edit();
            engine.discard_input();
            (self.mode, self.is_paused, self.failure) = (Mode::Editing, true, None);
            self.revision += 1;
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused
    }

    pub fn ticks_to_run(&mut self, due: u32) -> u32 {
        let ticks = std::mem::take(&mut self.ticks_asked) + if self.is_paused { 0 } else { due };
        self.revision += u64::from(ticks);
        ticks
    }

    /// A failure pauses the level, and a panic doesn't take the unsaved work with it.
    pub fn tick(&mut self, engine: &mut Engine) {
        if self.failure.is_some() {
            return;
        }
        // A game without controls takes no keys.
        let _ = self.devices.feed(engine, 1);
        let step = std::panic::AssertUnwindSafe(|| {
            engine.step(self.setup.dt).map_err(|error| error.to_string())
        });
        let outcome = std::panic::catch_unwind(step)
            .unwrap_or_else(|_| Err("the game panicked: its output says why".into()));
        self.failure = outcome.err();
        self.is_paused |= self.failure.is_some();
        self.monitor.collect(engine);
    }

    pub fn set_keys(&mut self, Keys { down }: Keys) {
        self.keys_down
            .iter()
            .filter(|key| !down.contains(key))
            .for_each(|&key| self.devices.release(key));
        down.iter().for_each(|&key| self.devices.press(key));
        self.keys_down = down;
    }

    /// Replaces the level, and returns it as it was opened. After an error, the old one is as it was.
    pub fn open(
        &mut self,
        engine: &mut Engine,
        source: Source,
        force: &[String],
    ) -> Answer<Snapshot> {
        Refusal::unless_forced(
            self.steps.is_unsaved(),
            "unsaved",
            force,
            "the present level has unsaved changes",
        )?;
        self.stop(engine);
        // Or the last level's resources would stay.
        let fill = |engine: &mut Engine| {
            engine.restore(&self.blank);
            match &source {
                Source::Text(text) => Ok(engine.deserialize(text)?),
                Source::Template(None) => Ok(()),
                Source::Template(Some(wanted)) => {
                    match self.setup.templates.iter_mut().find(|(name, _)| name == wanted) {
                        Some((_, fill)) => fill(engine),
                        None => bail!("there is no template {wanted:?}"),
                    }
                }
            }
        };
        let before = engine.snapshot();
        engine.begin_edit("open");
        let filled = as_a_level(engine, fill);
        match (&filled, engine.has_history()) {
            (Ok(()), _) => {}
            (Err(_), true) => engine.discard_edit(),
            (Err(_), false) => engine.restore(&before),
        }
        engine.end_edit();
        filled?;
        if self.mode == Mode::Editing {
            engine.stop_history();
            engine.start_history(HISTORY_BYTES);
        }
        self.steps.restart();
        self.revision += 1;
        Ok(as_a_level(engine, |engine| engine.snapshot()))
    }

    /// The level, to be written on another thread; and what to tell `mark_saved` then.
    pub fn snapshot_level(&mut self, engine: &mut Engine) -> Answer<(Snapshot, u64)> {
        self.ensure_not_playing("save")?;
        Ok((as_a_level(engine, |engine| engine.snapshot()), self.steps.present()))
    }

    pub fn mark_saved(&mut self, step: u64) {
        self.steps.saved = step;
    }
}

/// With the settings under which a level loses nothing. The game's own saves keep theirs.
fn as_a_level<R>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> R) -> R {
    let usual = engine.save_settings().clone();
    let settings = engine.save_settings_mut();
    (settings.keep_prefabs, settings.keep_unknown) = (true, true);
    let outcome = work(engine);
    *engine.save_settings_mut() = usual;
    outcome
}
