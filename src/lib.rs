//! An entity-component engine for hobby 2D games, in safe Rust. Entities are on ordered layers.
//! Subsystems (systems) update them and communicate through a typed event bus. A save either contains
//! the whole world or tells you what it would have lost.
//!
//! Import the [`prelude`], and start at [`Engine`]. The manual and the tutorial are in the `docs` folder.
//!
//! | to | see |
//! |---|---|
//! | declare data | [`Component`](trait@Component), [`Entity`], [`Prefab`] |
//! | write game logic | [`Subsystem`], [`each`] or [`each_tick`], with a [`Group`] and a [`Tick`]; or [`Rules`] |
//! | find entities | [`Requirements`], [`Query`], [`Changed`], [`Relation`] |
//! | receive events | [`Init::on`], [`on_event`], [`Init::on_addressed`], [`Engine::subscribe`] |
//! | control the game's flow | [`Engine::add_states`], [`Tick::emit_after`], [`Options`], [`TickPhase`] |
//! | run and draw | [`Engine::step`], [`FixedStep`], [`Drawer`] |
//! | save and load | [`Engine::save`], [`SceneOptions`], [`Snapshot`] |
//! | go from level to level | [`Engine::define_level`], [`Engine::change_level`], [`LevelStreaming`] |
//! | describe types, and keep old saves loading | [`Schema`], [`Engine::check_schemas`] |
//! | undo and replay | [`Engine::start_history`], [`Replay`] |
//! | share code | [`Plugin`] |
//!
//! The feature `parallel` runs queries and rules on rayon's threads, and `web-clock` lets
//! [`Engine::set_timing`] work in a browser.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// The derive macro refers to this crate by name, and is also used inside it.
extern crate self as venus_ecs;

// A module imports only from the groups above its own. ARCHITECTURE.md says what each contains.
mod id;
mod sort;

mod error;

mod json;

mod component;

mod entity;

mod world;

mod query;
mod serialize;

mod commands;
mod history;
mod levels;

mod schedule;

mod bus;

mod replay;

mod subsystem;

mod engine;

mod reflect;

pub use anyhow;
pub use bus::EventTarget;
pub use commands::{Queue, Tick};
pub use component::{Component, Manager, Merge, Positioned, Relation, TrackedComponent};
pub use crossbeam_channel;
pub use engine::{
    Engine, Entered, Exited, FixedStep, LevelEntered, LevelLeft, LevelSource, LevelStreaming,
    LoggedEvent, Plugin, ReadEntities, ReadResources, Replay, TimerOptions,
};
pub use entity::{Entity, EntityId};
pub use error::{Difference, Error, LoadError, LoadProblem, SaveError, UnknownName, Unregistered};
pub use history::Snapshot;
pub use levels::LevelConflict;
pub use query::{
    Added, Changed, Entities, EntityRef, Filtered, Group, Mask, Query, QueryIter, QuerySet,
    ReadOnlyQuery, SliceQuery, Slices, View, With, Without,
};
pub use reflect::{Field, Schema, SchemaField, SchemaKind, SchemaVariant, TypeInfo};
pub use schedule::{Options, Requirements, TickPhase, Timing};
pub use serde_json;
pub use serialize::{
    Instance, Scene, SceneOptions, compare, register, register_as, write_atomically,
};
#[cfg(feature = "parallel")]
pub use subsystem::Worker;
pub use subsystem::{
    Before, ChangeTarget, Changes, Drawer, EntityChange, Frame, Init, Rules, Subsystem,
    WorldChange, each, each_tick, on_event,
};
pub use venus_ecs_macros::{Component, change};
pub use world::{
    Bundle, ComponentSet, Levels, NotRemembered, Persistent, Prefab, Random, ResourceQuery,
    Resources, SaveSettings, State, StateScoped, States, TimerId, Transient,
};

/// The items that most games need. Import them with `use venus_ecs::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use anyhow::{Context as _, Result, anyhow, bail, ensure};

    #[doc(no_inline)]
    pub use crate::{
        Before, ChangeTarget, Changes, Component, Drawer, Engine, Entities, Entity, EntityChange,
        EntityId, Field, FixedStep, Frame, Group, Init, Options, Plugin, Prefab, Queue, Random,
        ReadEntities, ReadResources, Requirements, Resources, Rules, Scene, SceneOptions, Snapshot,
        Subsystem, Tick, Transient, With, Without, WorldChange, change, each,
    };
}

/// The items that the macros expand to. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use typetag;

    pub use crate::component::{
        Annotations, ComponentId, Dense, Descriptor, Hint, IdCache, Managed, Member, MergeFns,
        OnTargetDespawn, Probe, Required, Saved, Saving, Sparse, TypeProbe, Versions, WithDebug,
        WithDefault, WithDigest, WithoutDebug, WithoutDefault, WithoutDigest, migrate,
    };
    pub use crate::json::Trace;
    pub use crate::serialize::{Direct, Registration};
    pub use crate::subsystem::{SavedEntityChange, SavedWorldChange};
}
