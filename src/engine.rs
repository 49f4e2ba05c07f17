//! The `Engine`: the façade that holds every other part, and the loop that drives them.
//!
//! Its public methods are grouped by topic, one file each. The machinery behind them:
//! - `step.rs` has the one tick loop.
//! - `flush.rs` empties the command queue.
//! - `structural.rs` runs hooks around structural changes, and `links.rs` extends despawns along relations.
//! - `level_change.rs` applies a change of level.
//! - `guard.rs` catches a panic in a tick, a handler or a hook, and runs the `after_tick` work.
//! - `observed.rs` adds history, recording and determinism checking around the tick loop.
//!
//! Invariants:
//! - Ticks, handlers, hooks and `after_tick` work run inside `guarded`, so that a panic poisons the world.
//! - A tick without history, recording or checking pays one branch for them, and allocates nothing.

// Rustdoc lists the methods in this order.
mod entities;

mod cloning;

mod resources;

mod subsystems;

mod plugins;

mod states;

mod step;

mod draw;

mod events;

mod addressed;

mod timers;

mod saving;

mod scenes;

mod level_setup;

mod levels;

mod history;

mod recording;

mod bulk_commands;
mod checking;
mod event_log;
mod fixed_step;
mod flush;
mod guard;
mod handlers;
mod level_change;
mod links;
mod observed;
mod playback;
mod read;
mod streaming;
mod structural;
mod timing;

use std::fmt;

pub use event_log::LoggedEvent;
pub use fixed_step::FixedStep;
use history::Trunk;
pub use level_change::{LevelEntered, LevelLeft};
use level_setup::Definitions;
pub use level_setup::LevelSource;
pub use playback::Replay;
pub use plugins::Plugin;
use plugins::Plugins;
pub use read::{ReadEntities, ReadResources};
use states::StateType;
pub use states::{Entered, Exited};
pub use streaming::LevelStreaming;
pub use timers::TimerOptions;

use crate::bus::{Bus, Delivery};
use crate::commands::{CommandQueue, Tick, TickState};
use crate::entity::EntityId;
use crate::error::Errors;
use crate::history::UndoStack;
use crate::replay::Recorder;
use crate::schedule::{AnySubsystem, Schedule};
use crate::subsystem::{AnyDrawer, DrawPass, Hooks};
use crate::world::{Catalog, World};

/// A world of entities and resources, the subsystems that run on it, and the event bus between
/// them.
///
/// An engine stays on the thread that created it, so subsystems and events need not be `Send`.
/// Other threads reach it through [`sender`](Self::sender) and [`subscribe`](Self::subscribe).
///
/// Its methods are grouped by topic: [entities](#entities), [cloning](#cloning),
/// [resources](#resources),
/// [subsystems](#subsystems), [plugins](#plugins), [states](#states), [the loop](#the-loop),
/// [events](#events), [addressed events](#addressed-events), [timers](#timers), [saving](#saving),
/// [scenes](#scenes), [defining](#defining-levels) and [changing levels](#changing-levels),
/// [history](#history), [recording](#recording),
/// [checking](#checking-determinism), [the event log](#the-event-log), [timing](#timing), [names](#by-name) and
/// [prefabs](#prefabs).
///
/// ```
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// struct Age(f32);
///
/// let mut engine = Engine::new();
/// engine.add_subsystem(each::<&mut Age>("ageing", |age, tick| {
///     age.0 += tick.dt();
///     Ok(())
/// }))?;
/// let tree = engine.spawn(Age(0.0));
/// engine.step(0.5)?;
/// assert_eq!(engine.get::<Age>(tree).map(|age| age.0), Some(0.5));
/// # anyhow::Ok(())
/// ```
#[doc(alias("World", "App"))]
pub struct Engine {
    pub(crate) world: World,
    pub(crate) commands: CommandQueue,
    bus: Bus,
    hooks: Hooks,
    subsystems: Schedule<dyn AnySubsystem>,
    drawers: Schedule<dyn AnyDrawer>,
    draw_pass: DrawPass,
    history: Option<Box<UndoStack>>,
    /// The histories that were branched from, the latest last.
    trunks: Vec<Trunk>,
    recorder: Option<Box<Recorder>>,
    plugins: Plugins,
    state_types: Vec<StateType>,
    levels: Definitions,
    /// Whether plugins, subsystems or drawers were added since their requirements were last checked.
    has_unchecked_setup: bool,
    state: TickState,
    /// The errors of the current call.
    errors: Errors,
    /// Errors from calls that return no `Result`. The next `step` returns them.
    deferred_errors: Errors,
    /// Reused, so that a despawn with hooks allocates nothing.
    despawn_buffer: Vec<EntityId>,
    event_limit: usize,
    /// Whether the flush has exceeded the event limit. Commands still apply then, but no handler or
    /// hook runs.
    over_event_limit: bool,
    /// Whether `after_tick` work is running. It may call back into the engine.
    in_after_tick: bool,
}

impl Engine {
    /// Creates an engine with no entities, resources or subsystems.
    pub fn new() -> Self {
        Self {
            world: World::default(),
            commands: CommandQueue::default(),
            bus: Bus::default(),
            hooks: Hooks::default(),
            subsystems: Schedule::default(),
            drawers: Schedule::default(),
            draw_pass: DrawPass::default(),
            history: None,
            trunks: Vec::new(),
            recorder: None,
            plugins: Plugins::default(),
            state_types: Vec::new(),
            levels: Definitions::new(),
            has_unchecked_setup: false,
            state: TickState::default(),
            errors: Errors::default(),
            deferred_errors: Errors::default(),
            despawn_buffer: Vec::new(),
            event_limit: 1_000_000,
            over_event_limit: false,
            in_after_tick: false,
        }
    }

    /// Checks the storage's invariants, for tests and fuzzers. It is not part of the stable API.
    #[doc(hidden)]
    pub fn __validate(&self) -> anyhow::Result<()> {
        let buffer = &self.commands.buffer;
        let is_idle = buffer.stack.is_empty() && buffer.batched.is_empty() && !buffer.has_written();
        anyhow::ensure!(is_idle && !self.commands.flags.is_holding(), "commands are still queued");
        self.world.storage.validate()
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.world.catalog
    }

    /// Borrows everything that a handler or a hook needs, along with the bus and the hooks.
    #[inline(always)]
    fn delivery(&mut self) -> (Delivery<'_>, &mut Bus, &mut Hooks) {
        let (entities, tick) = Tick::new(&mut self.world, &mut self.commands, self.state);
        let (subsystems, errors) = (&mut self.subsystems.entries, &mut self.errors);
        (Delivery { subsystems, entities, tick, errors }, &mut self.bus, &mut self.hooks)
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("ticks", &self.ticks())
            .field("entities", &self.len())
            .field("subsystems", &self.subsystem_names().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
