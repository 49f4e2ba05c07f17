//! Snapshots and undo.
//!
//! A `Snapshot` is a clone of the whole world. The `UndoStack` keeps one such clone, as of the last
//! step. To end a step it compares the world with that clone and stores the `Delta` that leads back.
//! So no write needs to know its inverse, and a value that was written many times is stored once.
//!
//! Structure is compared directly. Components need not be `PartialEq`, so a value counts as changed
//! when its dirty flag is set, which any mutable borrow does.
//!
//! Invariants:
//! - Undo and redo restore the order of rows and the id allocator too, so the game goes on exactly
//!   as it would have.
//! - A delta identifies archetype tables by layer and key, never by `TableId`, since those ids are
//!   recycled.

mod delta;
mod snapshot;
mod table_patch;
mod undo;

pub use snapshot::Snapshot;
pub use undo::{Direction, TICK, UNGROUPED_EDITS, UndoStack};
