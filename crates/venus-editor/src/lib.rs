//! A level editor in the browser, for any game built on [venus-ecs](venus_ecs). Start at [`Editor`].
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod editor;
mod levels;
mod link;
mod refusal;
mod rewrite;
mod running;
mod server;
mod session;

pub use editor::Editor;
pub use running::{Attached, Standalone};
