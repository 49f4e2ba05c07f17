//! The editor's state on the game's thread: the level, and whether it is being edited or played.
//!
//! The level is the engine's world itself. `commands` and `prefabs` edit it, with `clipboard`, `hierarchy`,
//! `instances`, `painting` and `references`, and `closed` keeps edits off locked layers. `undo` tracks those
//! edits in the engine's history, `playing` runs the level, `timeline` rewinds it, and `opening` replaces it.
//! The other modules describe it to the page as JSON.
//!
//! # Invariants
//!
//! - An edit is applied completely or not at all. Unless the level is being played, it is one undo
//!   step, or none if it changes nothing.
//! - Stopping play restores the level and its undo history exactly.
//! - `revision` changes whenever the world does, which is how the page knows to refresh.

mod clipboard;
mod closed;
mod commands;
mod frame;
mod hierarchy;
mod inspect;
mod instances;
mod list;
mod maps;
mod monitor;
mod opening;
mod painting;
mod palette;
mod playing;
mod prefabs;
mod references;
mod timeline;
mod undo;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use clipboard::Clipboard;
pub use commands::Edit;
pub use frame::{FrameRequest, positions};
pub use inspect::entity;
pub use maps::{cells, maps, tiles};
pub use monitor::watcher;
use monitor::{Monitor, Watcher};
pub use opening::{Source, Unsaved};
pub use palette::{choices, types};
use serde_json::{Value, json};
use timeline::Timeline;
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
    pub prefab_files: Vec<PathBuf>,
}

impl Default for Setup {
    fn default() -> Self {
        let (templates, watchers, prefab_files) = Default::default();
        Self { dt: 1.0 / 60.0, on_play: None, templates, watchers, prefab_files }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The game's subsystems are disabled, so that no hook mistakes a deleted entity for one that
    /// died.
    Editing,
    /// Every change goes into a branch of the history, which stopping discards.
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
    timeline: Timeline,
    /// A world with the game's resources and no entities.
    empty_world: Snapshot,
    /// The JSON of the resources that the game has inserted, by name.
    game_resources: BTreeMap<String, String>,
    holding_types: OnceCell<Vec<String>>,
    /// While a level with unsaved changes is played, this is that level.
    level_before_play: Option<Snapshot>,
    /// Whether an attached game has run since a level was last opened.
    has_played: bool,
    /// Whether an attached game has opened a level, and `on_play` is still to run.
    awaits_on_play: bool,
    /// The names of the subsystems that the game had enabled.
    subsystems: Vec<String>,
    devices: Devices,
    keys_down: Vec<Key>,
    clipboard: Clipboard,
    listings: list::Listings,
}

impl Session {
    pub fn new(engine: &mut Engine, setup: Setup, is_attached: bool) -> Result<Self> {
        let mut empty_world = Engine::new();
        empty_world.restore(&engine.snapshot());
        empty_world.clear();
        let is_on = |name: &&str| engine.is_enabled(name).is_ok_and(|on| on);
        let subsystems = engine.subsystem_names().filter(is_on).map(str::to_owned).collect();
        let names = engine.types().into_iter().map(|info| info.name);
        let game_resources = names
            .filter_map(|name| Some((name.clone(), engine.resource_json(&name).ok()?)))
            .collect();
        frame::add_outlines(engine)?;

        let session = Self {
            monitor: Monitor::new(engine, &setup.watchers),
            setup,
            mode: if is_attached { Mode::Attached } else { Mode::Editing },
            is_paused: !is_attached,
            requested_ticks: 0,
            revision: 0,
            tick_error: None,
            undo_stack: UndoStack::new(),
            timeline: Timeline::default(),
            empty_world: empty_world.snapshot(),
            game_resources,
            holding_types: OnceCell::new(),
            level_before_play: None,
            has_played: is_attached,
            awaits_on_play: false,
            subsystems,
            devices: Devices::new(),
            keys_down: Vec::new(),
            clipboard: Clipboard::default(),
            listings: list::Listings::default(),
        };
        if !is_attached {
            session.set_subsystems_enabled(engine, false);
            engine.stop_history();
        }
        keep_history(engine);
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
        if self.mode == Mode::Attached {
            self.undo_stack.follow(engine);
        }
        let [undo, redo] = match self.mode {
            Mode::Playing => [None; 2],
            Mode::Editing | Mode::Attached => self.undo_stack.next_labels(engine),
        };
        let layers = engine.layers().map(|layer| {
            let count: usize = engine.slices::<EntityId>().on_layer(layer).map(<[_]>::len).sum();
            json!({"layer": layer, "entities": count})
        });
        json!({
            "mode": mode,
            "paused": self.is_paused,
            "played": self.has_played,
            "recording": self.timeline.recording_name(),
            "revision": self.revision,
            "prefabs": self.undo_stack.prefab_revision,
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
        self.ensure_no_recording()?;
        keep_history(engine);
        let (label, merge, mut outcome) =
            (edit.label(), edit.merge.clone(), commands::Outcome::default());
        let context = commands::Context {
            clipboard: &self.clipboard,
            game_resources: &self.game_resources,
            holding_types: &self.holding_types,
            is_level: self.mode == Mode::Editing,
        };
        let apply = |engine: &mut Engine| {
            with_level_settings(engine, |engine| edit.apply(engine, &context, &mut outcome))
        };
        match self.mode {
            Mode::Playing => drop(undo::step(engine, &label, apply)?),
            Mode::Editing | Mode::Attached => {
                self.undo_stack.record(engine, (label, merge), None, apply)?
            }
        }
        self.revision += 1;
        Ok(json!({"ids": outcome.spawned, "broken": outcome.broken}))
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
        operation: fn(&mut UndoStack, &mut Engine) -> Result<bool>,
    ) -> ApiResult {
        self.ensure_not_playing("undo or redo")?;
        let done = operation(&mut self.undo_stack, engine)?;
        self.is_paused |= done;
        self.revision += 1;
        Ok(json!({"done": done}))
    }
}

/// Starts the history, unless the game has started it with a budget of its own.
fn keep_history(engine: &mut Engine) {
    if !engine.has_history() {
        engine.start_history(HISTORY_BYTES);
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
