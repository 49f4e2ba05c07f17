//! What the engine and the model are asked to do, and what they report.

use std::collections::VecDeque;

use venus_ecs::TimerId;

use super::value::{Kind, Value};
use crate::common::*;
use crate::flow_types::Mode;

/// The model counts time in these units, in seconds. No `f32` holds it exactly.
pub const UNIT: f32 = 0.001;

/// The subsystems that look for changes, in their order. The first can be disabled, the second runs
/// while `Playing` is on top, and the third while it is anywhere on the stack.
pub const WATCHERS: [&str; 3] = ["switched", "playing", "in or above"];

/// The name that all hooks share. Each watcher's handler has the watcher's name.
pub const HOOKS: &str = "hooks";

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub hooks: bool,
    pub history: bool,
}

/// What happens between two comparisons.
#[derive(Clone, Debug)]
pub enum Turn {
    /// These are one undo step.
    Do(Vec<Operation>),
    Undo,
    Redo,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// A direct call from the game loop.
    Act(Action),
    /// An event whose handler does these.
    Handle(Vec<Action>),
    /// Each watcher that runs looks for changes, and then does its actions.
    Tick {
        units: i32,
        scripts: [Vec<Action>; 3],
    },
    SetParent(EntityId, EntityId),
    Duplicate(EntityId),
    Take(EntityId),
    RetainAllBut(Vec<EntityId>),
    /// Saves those that are alive as a scene, and spawns it.
    CopyAsScene(Vec<EntityId>),
    /// Replaces the world with a hand-typed level that has one entity.
    LoadLevel(Vec<Value>),
    SetEnabled(bool),
    SetVolume(i32),
    Save,
    Load,
    Snapshot,
    Restore,
}

/// What the loop, a subsystem and a handler can all do.
#[derive(Clone, Debug)]
pub enum Action {
    // These are always immediate.
    Write(Write),
    StartTimer(Timer),
    CancelTimer(TimerId),
    RemoveHandler(&'static str),
    RestoreHandler(&'static str),
    // Inside the engine, these are queued.
    Spawn(Form, Vec<Value>),
    Add(EntityId, Value),
    Remove(EntityId, Kind),
    Despawn(EntityId),
    Emit { target: EntityId, rises: bool, ring: i32 },
    // This waits for the end of the tick.
    Transition(Transition),
}

/// A mutable borrow. Those with a number add 1 to each value that is a multiple of it.
#[derive(Clone, Copy, Debug)]
pub enum Write {
    Set(EntityId, Value),
    QueryMut(i32),
    SparseQueryMut(i32),
    SlicesMut(i32),
    Queries(i32),
    /// Borrows all links of both relations, and moves those to the first entity to the second.
    Retarget(EntityId, EntityId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Boxed,
    /// One value of another kind, and then a `Mark`.
    Tuple,
    /// The same values as `Tuple`.
    Batch,
    /// An instance of a prefab that has `Knight(7)`.
    Prefab,
    /// A hand-typed scene, which only the loop can spawn.
    Level,
}

#[derive(Clone, Copy, Debug)]
pub struct Timer {
    pub units: i32,
    pub ring: i32,
    pub repeats: bool,
    pub while_paused: bool,
    pub owner: Option<EntityId>,
    pub state: Option<Mode>,
}

#[derive(Clone, Copy, Debug)]
pub enum Transition {
    Set(Mode),
    Push(Mode),
    Pop,
    Reset(Mode),
}

/// The ids that the engine gave out in a turn.
#[derive(Default)]
pub struct NewIds {
    pub entities: VecDeque<EntityId>,
    pub timers: VecDeque<TimerId>,
}

#[derive(Debug, PartialEq)]
pub enum Line {
    Saw {
        watcher: usize,
        kind: Kind,
        seen: Seen,
    },
    Rang(i32),
    Reached {
        watcher: usize,
        ring: i32,
        id: EntityId,
        origin: EntityId,
    },
    /// With the number of entities at that moment.
    Entered(Mode, usize),
    Exited(Mode, usize),
    Cancelled(bool),
    /// A call from the loop returned an error, `None` or `false`.
    Failed,
}

/// Each list is sorted.
#[derive(Debug, Default, PartialEq)]
pub struct Seen {
    pub added: Vec<EntityId>,
    pub changed: Vec<EntityId>,
    pub removed: Vec<EntityId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hook {
    /// `Armor` and `Mark`, which an added `Knight` brings only through its requirements.
    Armed,
    /// `Knight` without `Hearts`, which must not be seen halfway through adding requirements.
    Heartless,
    Aiming,
}

#[derive(Default)]
pub struct Report {
    pub lines: Vec<Line>,
    /// Each call, and whether it was an entry. The first model checks their order.
    pub hook_calls: Vec<(EntityId, Hook, bool)>,
}
