//! The `Engine`. Its methods lie in one file for each topic.

// Rustdoc lists them in this order.
mod entities;
mod resources;
mod subsystems;

mod step;

mod events;
mod saving;
mod scenes;

mod history;
mod recording;

mod checking;
mod errands;
mod flush;
mod reshape;
mod timing;
mod turn;

use std::fmt;
use std::sync::Arc;

pub use subsystems::Plugin;
pub(crate) use turn::Turn;

use crate::bus::Bus;
use crate::draw::{Draws, Painter};
use crate::entity::EntityId;
use crate::error::Errors;
use crate::hooks::Hooks;
use crate::journal::Journal;
use crate::member::{Roster, Steps};
use crate::recording::{EventTypes, Recorder};
use crate::serialize::SaveSettings;
use crate::storage::{Catalog, World};
use crate::tick::Work;

/// A world of entities and resources, the subsystems that run on it, and the bus between them.
///
/// It stays on the thread that made it, so subsystems and events needn't be `Send`. Other threads
/// reach it through [`sender`](Self::sender) and [`subscribe`](Self::subscribe).
///
/// Its methods go by topic: [entities](#entities), [resources](#resources),
/// [subsystems](#subsystems), [the loop](#the-loop), [events](#events), [saving](#saving),
/// [scenes](#scenes), [history](#history), [recording](#recording),
/// [checking](#checking-determinism), [timing](#timing) and [names](#by-name).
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
pub struct Engine {
    world: World,
    work: Work,
    bus: Bus,
    hooks: Hooks,
    subsystems: Roster<dyn Steps>,
    drawers: Roster<dyn Draws>,
    painter: Painter,
    journal: Option<Box<Journal>>,
    recorder: Option<Box<Recorder>>,
    event_types: EventTypes,
    errors: Errors,
    /// From hooks of calls that have no `Result`.
    owed_errors: Errors,
    /// A buffer, so that a despawn with hooks allocates nothing.
    doomed: Vec<EntityId>,
    event_limit: usize,
    save_settings: Arc<SaveSettings>,
    /// Work for after the tick is running, and may call back in.
    finishing: bool,
}

impl Engine {
    /// An empty engine.
    pub fn new() -> Self {
        Self {
            world: World::default(),
            work: Work::default(),
            bus: Bus::default(),
            subsystems: Roster::default(),
            drawers: Roster::default(),
            painter: Painter::default(),
            hooks: Hooks::default(),
            journal: None,
            recorder: None,
            event_types: EventTypes::default(),
            errors: Errors::default(),
            owed_errors: Errors::default(),
            doomed: Vec::new(),
            event_limit: 1_000_000,
            save_settings: Arc::default(),
            finishing: false,
        }
    }

    pub(crate) fn event_types(&self) -> &EventTypes {
        &self.event_types
    }

    pub(crate) fn catalog_mut(&mut self) -> &mut Catalog {
        &mut self.world.layout.catalog
    }

    pub(crate) fn reserve(&mut self) {
        self.world.reserve();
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
