//! The operations that the test makes, and their results.

use super::prefabs::PrefabInstance;
use super::record::{Kind, Record, Value};
use crate::common::*;

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub hooks: bool,
    pub history: bool,
    pub parents: bool,
}

/// A change that both the `Engine` and the `Tick` can make.
#[derive(Clone, Debug)]
pub enum Edit {
    /// A record with a parent is a spawn and then a `set_parent`.
    Spawn(Record),
    SpawnBatch(i32, Vec<A>, Option<Sparse>),
    SpawnPrefab(PrefabInstance),
    Clone(EntityId),
    Despawn(EntityId),
    Add(EntityId, Value),
    Remove(EntityId, Kind),
    SetLayer(EntityId, i32),
    SetName(EntityId, &'static str),
    SetParent(EntityId, Option<EntityId>),
    ClearLayer(i32),
    Retain(Vec<EntityId>),
}

impl Edit {
    /// Returns how many new ids the call returns.
    pub fn new_ids(&self) -> usize {
        match self {
            Self::Spawn(_) | Self::SpawnPrefab(_) | Self::Clone(_) => 1,
            Self::SpawnBatch(_, values, _) => values.len(),
            _ => 0,
        }
    }
}

/// The choices of a `SceneOptions`.
#[derive(Clone, Debug)]
pub struct Placement {
    pub layer: Option<i32>,
    pub bind: Option<(&'static str, EntityId)>,
    pub adopt_a: bool,
    pub replace_all_but: Option<Vec<EntityId>>,
}

/// Each side keeps its latest save, snapshot, scene file and spawned scene for later operations.
#[derive(Clone, Debug)]
pub enum Operation {
    Direct(Edit),
    /// A tick that counts up the `Score` and each `A` without a `Glow`, and then queues the edits.
    Tick(Vec<Edit>),
    /// An event whose handler queues the edits.
    Emit(Vec<Edit>),
    /// `IDLE_TICKS` ticks that queue nothing.
    Idle,
    Take(EntityId),
    Save,
    Load,
    Snapshot,
    Restore,
    SaveScene(Vec<EntityId>),
    SpawnScene(Placement),
    DespawnScene,
    BeginEdit(&'static str),
    EndEdit,
    DiscardEdit,
    Undo,
    Redo,
}

/// Enough ticks for an empty archetype table to be recycled.
pub const IDLE_TICKS: usize = 130;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// The call returned `false` or `None`.
    Nothing,
    Spawned(Vec<EntityId>),
    Removed(Value),
    Taken(Record),
    DeadEntity,
    MissingComponent,
    ParentCycle,
}

impl From<bool> for Outcome {
    fn from(done: bool) -> Self {
        if done { Self::Done } else { Self::Nothing }
    }
}
