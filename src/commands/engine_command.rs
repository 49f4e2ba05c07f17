//! Queued commands that need the whole engine.
//!
//! The engine holds the queue and these commands take the engine, so this file names `Engine`. It is
//! the only import in the crate that points upwards.

use super::{CommandBuffer, CommandQueue, Queue, Route, forward_to_queue};
use crate::engine::Engine;
use crate::entity::EntityId;

/// It returns the command's `event_name`.
pub type RunNext = fn(&mut Engine, u32) -> Option<&'static str>;

/// A command that needs the whole engine when its turn comes.
pub trait EngineCommand: Sized + 'static {
    /// The command is held while any of these entities is pending.
    fn needs(&self) -> &[EntityId];
    fn run(self, engine: &mut Engine);

    /// Returns the type name of the event that it delivers, if it does.
    fn event_name() -> Option<&'static str> {
        None
    }

    fn push(self, buffer: &mut CommandBuffer) {
        buffer.push(self, Some(Route::Engine(run_next::<Self>)));
    }
}

fn run_next<C: EngineCommand>(engine: &mut Engine, lane: u32) -> Option<&'static str> {
    let CommandQueue { buffer, flags, .. } = &mut engine.commands;
    let command: C = buffer.sealed(lane).pop().expect("an operation has its values");
    match command.needs().iter().copied().find(|&id| flags.of(id).pending) {
        Some(id) => flags.hold(id, Box::new(|buffer| command.push(buffer))),
        None => command.run(engine),
    }
    C::event_name()
}

/// A closure that looks at the world when its turn comes, such as a clone or a `retain`.
struct QueuedClosure {
    needs: Vec<EntityId>,
    run: Box<dyn FnOnce(&mut Engine)>,
}

impl EngineCommand for QueuedClosure {
    fn needs(&self) -> &[EntityId] {
        &self.needs
    }

    fn run(self, engine: &mut Engine) {
        (self.run)(engine);
    }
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
        QueuedClosure { needs: needs.to_vec(), run: Box::new(run) }.push(&mut self.commands.buffer);
    }
}

forward_to_queue! {
    after_tick(callback: impl FnOnce(&mut Engine) -> anyhow::Result<()> + 'static);
}
