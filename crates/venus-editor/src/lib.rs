//! A level editor in the browser, for any game built on [venus-ecs](venus_ecs).
//!
//! ```no_run
//! use venus_2d::prelude::*;
//! use venus_editor::Editor;
//!
//! let engine = Engine::new(); // with the game's plugins and prefabs
//! Editor::new("levels").assets(Assets::folder("assets")).run(engine)?;
//! # venus_ecs::anyhow::Ok(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod editor;
mod levels;
mod link;
mod refusal;
mod rewrite;
mod server;
mod session;

pub use editor::{Editor, Running};

/// The manual's code is compiled with the other doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/editor.md")]
mod manual {}
