//! Recordings, and the determinism check that they depend on.
//!
//! A recording is a file of JSON lines: the starting state, and then everything that came from
//! outside the game. That is each tick's `dt` and input events, and whatever the game loop changed by
//! direct calls. `engine/playback.rs` feeds those lines to another engine, and compares checksums.
//!
//! Invariants:
//! - After each line is written, the file accounts for everything that has happened to the world.
//! - An action that can't be recorded returns an error, and is not performed.

mod determinism;
mod diff;
mod edit;
mod event_types;
mod format;
mod reader;
mod recorder;

pub use determinism::{Checkpoint, Outcome, find_divergence};
pub use edit::apply_edits;
pub use event_types::EventTypes;
pub use format::{Line, Pairs};
pub use reader::{LineStart, RecordingReader};
pub use recorder::Recorder;
