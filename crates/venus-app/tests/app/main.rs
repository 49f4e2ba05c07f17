//! The app through its public API, without a window.

mod common;
mod flags;
mod settings;
mod slots;
