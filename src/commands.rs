//! The command queue, and the `Tick` and `Queue` through which users write to it.
//!
//! While a subsystem runs, the world's structure is borrowed. So its events and its structural
//! changes (spawn, despawn, add, remove and the like) are queued, and the engine flushes them when
//! the subsystem returns.
//!
//! 1. A method in `queue.rs` pushes a value into the `CommandBuffer`. A spawn allocates its id at
//!    once, and flags that id as pending. The methods that need the engine to be applied are with
//!    it, in `engine` and `reflect.rs`.
//! 2. `engine/flush.rs` pops each operation and follows its `Route`: to an event's topic, to a
//!    command's `apply` in `command.rs`, or to an engine command's `run`.
//!
//! Invariants:
//! - Items take effect in the order written. What a handler or hook queues takes effect before any
//!   older item.
//! - A command for an entity that is still pending is held until its spawn is applied.
//! - The queue is empty whenever a call to the `Engine` returns.

mod buffer;
mod command;
mod engine_command;
mod event_log;
mod pending;
mod queue;
mod tick;

pub use buffer::{CommandBuffer, Op, Route};
pub use command::{Applier, StructuralChange};
pub use engine_command::{AfterTick, EngineCommand, RunNext};
pub use event_log::Origin;
use pending::PendingFlags;
pub use queue::Queue;
pub(crate) use tick::forward_to_queue;
pub use tick::{Tick, TickState};

use crate::entity::EntityId;

#[derive(Default)]
pub struct CommandQueue {
    pub buffer: CommandBuffer,
    pub flags: PendingFlags,
    /// Closures to run once the tick is over, in the order queued.
    pub after_tick: Vec<AfterTick>,
    /// Reused, so that `despawn_if` allocates nothing.
    picked: Vec<EntityId>,
}

impl CommandQueue {
    /// Discards everything that a panic left behind.
    pub fn clear(&mut self) {
        self.buffer.clear();
        self.flags.clear();
        self.after_tick.clear();
    }
}
