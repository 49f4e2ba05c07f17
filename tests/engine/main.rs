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
mod faults;
mod flow_types;
mod growth;
mod hierarchy;
mod history;
mod hooks;
mod ignored_fields;
mod migrations;
mod model;
#[cfg(feature = "parallel")]
mod parallel;
mod prefabs;
mod queries;
mod queue;
mod recorded_edits;
mod references;
mod registry;
mod replays;
mod rules;
mod saving;
mod scenes;
mod settings;
mod shared_methods;
mod storage;
mod subsystems;
mod typed_files;
mod values;
