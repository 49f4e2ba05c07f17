//! The engine through its public API, a module for each topic. One binary links faster than many.

mod by_name;
mod checking;
mod common;
mod declared;
mod determinism;
mod drawing;
mod entities;
mod errors;
mod events;
mod family;
mod faults;
mod growth;
mod history;
mod hooks;
mod migrations;
mod model;
#[cfg(feature = "parallel")]
mod parallel;
mod prefabs;
mod queries;
mod queue;
mod registry;
mod replays;
mod rules;
mod saving;
mod scenes;
mod storage;
mod subsystems;
mod typed_files;
mod values;
mod verbs;
