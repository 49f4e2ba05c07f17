//! Changes files that people have typed, and keeps every byte that a change doesn't concern.
//!
//! `json` finds the parts of a JSON text, `splice` replaces, adds and removes such parts, and `update`
//! decides which to change so that a typed value means a new one. All three work on slices of text, so
//! no number is ever rounded.

pub mod json;
pub mod splice;
pub mod update;
