//! Recordings, and the determinism check that they depend on.
//!
//! A recording is a file of JSON lines: the starting state, and then everything that came from
//! outside the game. That is each tick's `dt` and input events, and whatever the game loop changed by
//! direct calls. `diff` finds those changes by comparing the world with a copy, and `edit` applies them.
//! `engine/playback.rs` feeds the lines to another engine, and compares checksums.
//!
//! Invariants:
//! - After each line is written, the file accounts for everything that has happened to the world.
//! - An event that can't be recorded is not delivered, and no tick runs on a change that can't be.

mod determinism;
mod diff;
mod edit;
mod events;
mod format;
mod reader;
mod recorder;

pub use determinism::{Checkpoint, Outcome, find_divergence};
pub use edit::apply_edits;
pub use events::{read_event, unregistered_event, write_event};
pub use format::{Line, Pairs};
pub use reader::{LineStart, RecordingReader};
pub use recorder::Recorder;
