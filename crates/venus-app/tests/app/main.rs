//! The app through its public API, without a window.

mod common;
mod flags;
mod release_2;
mod settings;
mod slots;
