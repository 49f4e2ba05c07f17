//! Queued closures that need the whole engine.
//!
//! The engine holds the queue and these closures take the engine, so this file names `Engine`. It is
//! the only import in the crate that points upwards.

use super::{Queue, Route, forward_to_queue};
use crate::engine::Engine;
use crate::entity::EntityId;

/// A command that looks at the world when its turn comes, such as a clone or a `retain`.
pub struct EngineCommand {
    /// The command is held while any of these entities is pending.
    pub needs: Vec<EntityId>,
    pub run: Box<dyn FnOnce(&mut Engine)>,
}

pub type AfterTick = Box<dyn FnOnce(&mut Engine) -> anyhow::Result<()>>;

impl Queue<'_> {
    /// Queues a closure that needs the whole engine, for example to load a level or to save. Such
    /// closures run at the end of the `step` or `emit` call, in the order queued.
    #[doc(alias = "exclusive_system")]
    pub fn after_tick(
        &mut self,
        callback: impl FnOnce(&mut Engine) -> anyhow::Result<()> + 'static,
    ) {
        self.commands.after_tick.push(Box::new(callback));
    }

    pub(crate) fn push_engine_command(
        &mut self,
        needs: &[EntityId],
        run: impl FnOnce(&mut Engine) + 'static,
    ) {
        let command = EngineCommand { needs: needs.to_vec(), run: Box::new(run) };
        self.commands.buffer.push(command, Some(Route::Engine));
    }
}

forward_to_queue! {
    after_tick(callback: impl FnOnce(&mut Engine) -> anyhow::Result<()> + 'static);
}
