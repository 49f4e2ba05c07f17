//! The editor's side on the game's thread: the level, and whether it is being edited or played.

mod commands;
mod entities;
mod frame;
mod monitor;
mod opening;
mod palette;
mod playing;
mod steps;

pub use commands::Edit;
pub use entities::{entity, resources};
pub use frame::{Framing, places};
pub use monitor::watcher;
use monitor::{Monitor, Watcher};
pub use opening::Source;
pub use palette::{tiles, types};
use serde_json::{Value, json};
use steps::Steps;
use venus_2d::prelude::*;

use crate::refusal::Answer;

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
        let is_on = |name: &&str| engine.is_enabled(name).is_ok_and(|on| on);
        let subsystems = engine.subsystem_names().filter(is_on).map(str::to_owned).collect();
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
