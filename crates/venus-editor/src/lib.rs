//! A level editor that runs in the browser, for any game built on [venus-ecs](venus_ecs). Start at
//! [`Editor`].
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bridge;
mod editor;
mod error;
mod folder;
mod level;
mod prefab_file;
mod running;
mod server;
mod session;
mod text;

pub use editor::Editor;
pub use running::{Attached, Standalone};
