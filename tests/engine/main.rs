//! The engine through its public API, a module for each topic. One binary links faster than many.

mod common;
mod determinism;
mod drawing;
mod entities;
mod errors;
mod events;
mod faults;
mod migrations;
mod model;
#[cfg(feature = "parallel")]
mod parallel;
mod queries;
mod queue;
mod registry;
mod saving;
mod scenes;
mod subsystems;
mod typed_files;
mod values;
