#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// The derive names the crate, and is used here too.
extern crate self as venus_ecs;

mod access;
mod bus;
mod by_name;
mod component;
mod draw;
mod engine;
mod entity;
mod error;
mod fixed_step;
mod hooks;
mod id;
mod journal;
mod json;
mod member;
mod names;
#[cfg(feature = "parallel")]
mod parallel;
mod query;
mod random;
mod reading;
mod recording;
mod replay;
mod rules;
mod serialize;
mod snapshot;
mod storage;
mod subsystem;
mod tick;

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
pub use rules::{Before, Changes, EntityChange, Rules, Target, WorldChange};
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
    pub use anyhow::{Result, anyhow, bail, ensure};

    #[doc(no_inline)]
    pub use crate::{
        Before, Changes, Component, Drawer, Engine, Entities, Entity, EntityChange, EntityId,
        Field, FixedStep, Frame, Group, Init, Options, Plugin, Prefab, Random, Requirements,
        Resources, Rules, SceneOptions, Subsystem, Target, Tick, Transient, With, Without,
        WorldChange, change, each,
    };
}

/// What the derive expands to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use {inventory, typetag};

    pub use crate::component::{
        ComponentId, Dense, Descriptor, History, IdCache, Loose, Managed, Probe, Registration,
        Saved, Saving, TypeProbe, WithDebug, WithDefault, WithoutDebug, WithoutDefault, migrate,
    };
    pub use crate::rules::{SavedEntityChange, SavedWorldChange};
}

/// The manual's code is compiled and run with the other doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages!(entities subsystems events saving data rules history performance);
}
