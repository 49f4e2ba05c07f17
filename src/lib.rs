//! An entity-component engine for hobby 2D games, in safe Rust. Entities lie in ordered layers,
//! subsystems step over them and talk through a typed bus, and a save either holds the whole world or
//! tells you what it would have lost.
//!
//! Import the [`prelude`], and start at [`Engine`]. The manual and the tutorial are in the `docs` folder.
//!
//! | to | see |
//! |---|---|
//! | declare data | [`Component`](trait@Component), [`Entity`], [`Prefab`] |
//! | write game logic | [`Subsystem`] or [`each`], with a [`Group`] and a [`Tick`]; or [`Rules`] |
//! | find entities | [`Requirements`], [`Query`] |
//! | hear of events | [`Init::on`], [`Engine::subscribe`] |
//! | run and draw | [`Engine::step`], [`FixedStep`], [`Drawer`] |
//! | save and load | [`Engine::save`], [`SceneOptions`], [`Snapshot`] |
//! | undo and replay | [`Engine::start_history`], [`Replay`] |
//! | share code | [`Plugin`] |
//!
//! The feature `parallel` runs queries and rules on rayon's threads.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// The derive names the crate, and is used here too.
extern crate self as venus_ecs;

// A module imports only from the groups above its own. ARCHITECTURE.md says what each holds.
mod id;
mod names;
mod ordered;

mod json;

mod component;

mod entity;

mod error;
mod random;

mod storage;

mod journal;
mod query;
mod serialize;

mod access;
mod recording;
mod snapshot;

mod tick;

mod member;
#[cfg(feature = "parallel")]
mod parallel;

mod bus;
mod draw;

mod hooks;

mod subsystem;

mod rules;

mod engine;

mod by_name;
mod fixed_step;
mod reading;
mod replay;

pub use access::{Entities, EntityRef, Group};
pub use by_name::{Field, TypeInfo};
pub use component::{Component, Manager};
pub use draw::{Drawer, Frame};
pub use engine::{Engine, Plugin};
pub use entity::{Entity, EntityId};
pub use error::{Difference, Error, LoadError, LoadProblem, SaveError, UnknownName, Unregistered};
pub use fixed_step::FixedStep;
pub use member::{Options, Timing};
#[cfg(feature = "parallel")]
pub use parallel::Worker;
pub use query::{Mask, Query, QueryIter, ReadOnlyQuery, SliceQuery, Slices, View, With, Without};
pub use random::Random;
pub use reading::{ReadEntities, ReadResources};
pub use replay::Replay;
pub use rules::{Before, ChangeTarget, Changes, EntityChange, Rules, WorldChange};
pub use serialize::{
    Instance, SaveSettings, Scene, SceneOptions, Transient, compare, register, register_as,
};
pub use snapshot::Snapshot;
pub use storage::{Bundle, ComponentSet, Prefab, ResourceQuery, Resources};
pub use subsystem::{Init, Requirements, Subsystem, each};
pub use tick::{Queue, Tick};
pub use venus_ecs_macros::{Component, change};
pub use {anyhow, crossbeam_channel, serde_json};

/// What a game needs: `use venus_ecs::prelude::*;`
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

/// What the derive expands to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use {inventory, typetag};

    pub use crate::component::{
        ComponentId, Dense, Descriptor, IdCache, Lineage, Loose, Managed, Probe, Registration,
        Saved, Saving, TypeProbe, WithDebug, WithDefault, WithoutDebug, WithoutDefault, migrate,
    };
    pub use crate::rules::{SavedEntityChange, SavedWorldChange};
}
