//! The editor's state on the game's thread: the level, and whether it is being edited or played.
//!
//! The level is the engine's world itself. `commands` edits it, `undo` tracks those edits in the
//! engine's history, `playing` runs it, and `opening` replaces it. The other modules describe it to
//! the page as JSON.
//!
//! # Invariants
//!
//! - An edit is applied completely or not at all. Unless the level is being played, it is one undo
//!   step.
//! - Stopping play restores the level and its undo history exactly.
//! - `revision` changes whenever the world does, which is how the page knows to refresh.

mod commands;
mod entities;
mod frame;
mod monitor;
mod opening;
mod palette;
mod playing;
mod undo;

pub use commands::Edit;
pub use entities::{entity, resources};
pub use frame::{FrameRequest, positions};
pub use monitor::watcher;
use monitor::{Monitor, Watcher};
pub use opening::Source;
pub use palette::{tiles, types};
use serde_json::{Value, json};
use undo::UndoStack;
use venus_2d::prelude::*;

use crate::error::ApiResult;

const HISTORY_BYTES: usize = 256 << 20;

type Callback = Box<dyn FnMut(&mut Engine) -> Result<()>>;

pub struct Setup {
    pub dt: f32,
    pub on_play: Option<Callback>,
    pub templates: Vec<(String, Callback)>,
    pub watchers: Vec<fn(&mut Engine) -> Watcher>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { dt: 1.0 / 60.0, on_play: None, templates: Vec::new(), watchers: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The game's subsystems are disabled, so that no hook mistakes a deleted entity for one that
    /// died.
    Editing,
    /// Every change goes into one open edit group of the history, which stopping discards.
    Playing,
    /// The game's own loop runs the ticks.
    Attached,
}

pub struct Session {
    pub monitor: Monitor,
    setup: Setup,
    mode: Mode,
    is_paused: bool,
    requested_ticks: u32,
    /// It changes whenever the world does.
    revision: u64,
    /// The error of the last tick, if it failed.
    tick_error: Option<String>,
    undo_stack: UndoStack,
    /// A world with the game's resources and no entities.
    empty_world: Snapshot,
    /// The names of the subsystems that the game had enabled.
    subsystems: Vec<String>,
    devices: Devices,
    keys_down: Vec<Key>,
    search: entities::Search,
}

impl Session {
    pub fn new(engine: &mut Engine, setup: Setup, is_attached: bool) -> Result<Self> {
        let mut empty_world = Engine::new();
        empty_world.restore(&engine.snapshot());
        empty_world.clear();
        let is_on = |name: &&str| engine.is_enabled(name).is_ok_and(|on| on);
        let subsystems = engine.subsystem_names().filter(is_on).map(str::to_owned).collect();
        frame::add_outlines(engine)?;

        let mode = if is_attached { Mode::Attached } else { Mode::Editing };
        let monitor = Monitor::new(engine, &setup.watchers);
        let session = Self {
            monitor,
            setup,
            mode,
            is_paused: !is_attached,
            requested_ticks: 0,
            revision: 0,
            tick_error: None,
            undo_stack: UndoStack::default(),
            empty_world: empty_world.snapshot(),
            subsystems,
            devices: Devices::new(),
            keys_down: Vec::new(),
            search: entities::Search::default(),
        };
        if !is_attached {
            session.set_subsystems_enabled(engine, false);
            engine.stop_history();
            engine.start_history(HISTORY_BYTES);
        }
        Ok(session)
    }

    fn set_subsystems_enabled(&self, engine: &mut Engine, on: bool) {
        for name in &self.subsystems {
            // This fails only if the game has removed the subsystem since.
            let _ = engine.set_enabled(name, on);
        }
    }

    pub fn state(&mut self, engine: &Engine) -> Value {
        let mode = match self.mode {
            Mode::Editing => "editing",
            Mode::Playing => "playing",
            Mode::Attached => "attached",
        };
        let (undo, redo) = self.undo_stack.next_labels();
        let [undo, redo] = [undo, redo].map(|name| name.filter(|_| self.mode != Mode::Playing));
        let layers = engine.layers().map(|layer| {
            let count: usize = engine.slices::<EntityId>().on_layer(layer).map(<[_]>::len).sum();
            json!({"layer": layer, "entities": count})
        });
        json!({
            "mode": mode,
            "paused": self.is_paused,
            "revision": self.revision,
            "tick": engine.ticks(),
            "failure": self.tick_error,
            "entities": engine.len(),
            "layers": layers.collect::<Value>(),
            "unsaved": self.undo_stack.is_unsaved(),
            "undo": undo,
            "redo": redo,
        })
    }

    /// Applies all of an edit's commands as one undo step, or none of them if one fails.
    pub fn edit(&mut self, engine: &mut Engine, edit: Edit) -> ApiResult {
        let label = edit.label();
        let apply = |engine: &mut Engine| with_level_settings(engine, |engine| edit.apply(engine));
        let ids = match self.mode {
            Mode::Playing => {
                let before = engine.snapshot();
                apply(engine).inspect_err(|_| engine.restore(&before))?
            }
            Mode::Editing | Mode::Attached => {
                if !engine.has_history() {
                    engine.start_history(HISTORY_BYTES);
                }
                self.undo_stack.record(engine, &label, apply)?
            }
        };
        self.revision += 1;
        Ok(json!({"ids": ids}))
    }

    pub fn undo(&mut self, engine: &mut Engine) -> ApiResult {
        self.move_in_history(engine, UndoStack::undo)
    }

    pub fn redo(&mut self, engine: &mut Engine) -> ApiResult {
        self.move_in_history(engine, UndoStack::redo)
    }

    fn move_in_history(
        &mut self,
        engine: &mut Engine,
        operation: fn(&mut UndoStack, &mut Engine) -> bool,
    ) -> ApiResult {
        self.ensure_not_playing("undo or redo")?;
        let done = operation(&mut self.undo_stack, engine);
        self.is_paused |= done;
        self.revision += 1;
        Ok(json!({"done": done}))
    }
}

/// Runs `work` with the save settings that keep prefab references and unknown components. The
/// game's own settings are restored afterwards.
fn with_level_settings<R>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> R) -> R {
    let previous = engine.save_settings().clone();
    let settings = engine.save_settings_mut();
    settings.keep_prefabs = true;
    settings.keep_unknown = true;
    let result = work(engine);
    *engine.save_settings_mut() = previous;
    result
}
