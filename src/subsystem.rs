//! The forms that game logic takes.
//!
//! - A `Subsystem` (a system, in other engines) steps over entities in each tick. In `init` it
//!   registers event handlers, and hooks that run when an entity starts or stops matching.
//! - `each`, `each_tick` and `on_event` make a subsystem from a closure.
//! - `Rules` is a subsystem made of pure functions, which return their changes as data.
//! - A `Drawer` only reads the world, once in each frame.
//!
//! Invariant: none of their fields is saved. A load, a restore or an undo runs no hooks, and calls
//! `reload` instead.

mod closures;
mod draw_pass;
mod drawer;
mod hooks;
mod init;
#[cfg(feature = "parallel")]
mod parallel;
mod rules;

use anyhow::Result;

pub use closures::{each, each_tick, on_event};
pub use draw_pass::{AnyDrawer, DrawPass};
pub use drawer::{Drawer, Frame};
pub use hooks::{HookKind, Hooks};
pub use init::Init;
#[cfg(feature = "parallel")]
pub use parallel::Worker;
pub use rules::{
    Before, ChangeTarget, Changes, EntityChange, Rules, SavedEntityChange, SavedWorldChange,
    WorldChange, add_topic, queue_changes,
};

use crate::commands::Tick;
use crate::error::short_name_of;
use crate::query::{Entities, Group};
use crate::schedule::{AnySubsystem, Requirements};
use crate::world::Resources;

/// A unit of game logic, which other engines call a system. Every method is optional.
///
/// In each tick, the engine first calls `begin`. Then, for each layer in ascending order, it calls
/// `step` once for each requirement group that matches an entity there. Finally it calls `end`, and
/// flushes the events and commands that the subsystem queued.
///
/// A subsystem's fields are not saved. Keep state that must survive a load in a resource.
///
/// ```
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// struct Fuse(f32);
/// struct Bang(EntityId);
///
/// struct Bombs;
///
/// impl Subsystem for Bombs {
///     fn requirements(&self) -> Requirements {
///         Requirements::group::<Fuse>()
///     }
///
///     fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
///         for (id, fuse) in group.query_mut::<(EntityId, &mut Fuse)>() {
///             fuse.0 -= tick.dt();
///             if fuse.0 <= 0.0 {
///                 tick.despawn_with(id, Bang(id));
///             }
///         }
///         Ok(())
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a subsystem",
    note = "implement `Subsystem` for it; wrap a closure in `each`; add a `Drawer` with `add_drawer`"
)]
#[doc(alias = "System")]
#[allow(unused_variables)]
pub trait Subsystem: Sized + 'static {
    /// Returns the subsystem's name, which must be unique within an engine. By default, it is the
    /// type's name without its path.
    fn name(&self) -> String {
        short_name_of::<Self>()
    }

    /// Returns which entities the subsystem iterates over. This is called once, when it is added.
    fn requirements(&self) -> Requirements {
        Requirements::none()
    }

    /// Registers event handlers and hooks. This runs once, when the subsystem is added. If it
    /// returns an error, the subsystem is not added.
    #[doc(alias("setup", "ready"))]
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        Ok(())
    }

    /// Runs once in each tick, before any `step`.
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Runs for one group on one layer. Without requirements, it runs once in each tick with no
    /// entities.
    #[doc(alias("update", "run", "process"))]
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Runs once in each tick after every `step`, unless an earlier call failed.
    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Rebuilds the subsystem's caches after a load, a restore or an undo. It runs even while the
    /// subsystem is disabled. The next [`Engine::step`](crate::Engine::step) returns any error.
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Ok(())
    }
}

impl<S: Subsystem> AnySubsystem for S {
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Subsystem::begin(self, entities, tick)
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        Subsystem::step(self, group, tick)
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Subsystem::end(self, entities, tick)
    }

    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Subsystem::reload(self, entities, resources)
    }
}
