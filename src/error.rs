//! The engine's error types.
//!
//! Every fallible call returns `Error`, whose messages are in `message.rs`. `LoadError` and
//! `SaveError` add the place in the file or in the world. A tick goes on after some errors, so
//! `Errors` collects them until the call returns.
//!
//! Invariants:
//! - A message names the culprit and, where there is one, the fix.
//! - A message includes its cause, so `Error` has no `source`, and nothing is printed twice.
//! - Errors hold only names, ids and causes, so this module depends on nothing but `id`.

mod collector;
mod difference;
mod load;
mod message;
mod names;
mod save;

use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use collector::Errors;
pub use difference::Difference;
pub use load::{LoadError, LoadProblem, UnknownName};
pub use names::{is_valid_name, nearest, short_name_of, short_type_name, unknown};
pub use save::{SaveError, Unregistered, clash};

use crate::id::EntityId;

/// The error that the engine's methods return. Its message includes any cause.
///
/// Your own code returns [`anyhow::Error`], and `?` converts this type to that one.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Error {
    /// No live entity has this id.
    #[non_exhaustive]
    DeadEntity { id: EntityId },
    /// The entity lacks a component that the call needs.
    #[non_exhaustive]
    MissingComponent { id: EntityId, type_name: String },
    /// No entity matches a query that exactly one must match.
    #[non_exhaustive]
    NoMatch { query: String },
    /// `count` entities match a query that exactly one must match.
    #[non_exhaustive]
    SeveralMatches { query: String, count: usize },
    /// `parent` is `child` itself, or one of its descendants.
    #[non_exhaustive]
    ParentCycle { child: EntityId, parent: EntityId },
    /// Nothing of this `kind`, such as a prefab or a subsystem, has the name. `nearest` is a known
    /// name with a similar spelling.
    #[non_exhaustive]
    UnknownName { kind: &'static str, name: String, nearest: Option<String> },
    /// The component or field at `path` can't be read from the given JSON, or can't be written as
    /// JSON.
    #[non_exhaustive]
    BadValue { path: String, reason: String },
    /// Two declared components have a field of this name.
    #[non_exhaustive]
    AmbiguousField { field: String, components: [String; 2] },
    /// A prefab can't be defined or built.
    #[non_exhaustive]
    Prefab { name: String, reason: String },
    /// The level can't be defined, entered or left. The engine is unchanged. `cause` is often another
    /// `Error`, such as a [`Load`](Self::Load).
    #[non_exhaustive]
    Level { name: String, cause: anyhow::Error },
    /// Nothing can arrive at the entity of this name.
    #[non_exhaustive]
    BadEntry { name: String, reason: &'static str },
    /// The world has no resource of this type.
    #[non_exhaustive]
    MissingResource { type_name: String },
    /// Another subsystem or drawer already has this name.
    #[non_exhaustive]
    DuplicateSubsystem { name: String },
    /// The subsystem `name` must run after `after` and before `before`, but those two don't run in
    /// that order.
    #[non_exhaustive]
    ImpossibleOrder { name: String, after: String, before: String },
    /// Each of these subsystems or drawers must run before the next, and the last before the first.
    #[non_exhaustive]
    OrderCycle { names: Vec<String> },
    /// The first of `names` must run before the second, but its phase is later.
    #[non_exhaustive]
    PhaseOrder { names: [String; 2], phases: [String; 2] },
    /// `needed_by` requires the plugin `plugin`, which was never added.
    #[non_exhaustive]
    MissingPlugin { plugin: String, needed_by: String },
    /// `needed_by` uses states of a type that was never passed to
    /// [`add_states`](crate::Engine::add_states).
    #[non_exhaustive]
    MissingStates { type_name: String, needed_by: String },
    /// The only state on a stack can't be popped.
    #[non_exhaustive]
    LastState { type_name: String },
    /// A timer for this event can't be started, or its event can't be delivered.
    #[non_exhaustive]
    Timer { event: String, reason: String },
    /// There are drawers, but none for this canvas.
    #[non_exhaustive]
    UnknownCanvas { type_name: String },
    /// A time, which `what` names, is outside the range that `wanted` describes, or is not finite.
    #[non_exhaustive]
    BadTime { what: &'static str, value: f32, wanted: &'static str },
    /// A subsystem or drawer returned an error. `layer` is set if it failed on a layer, and `event`
    /// if it failed in an event handler.
    #[non_exhaustive]
    Subsystem { name: String, layer: Option<i32>, event: Option<String>, cause: anyhow::Error },
    /// A change returned an error. `entity` is `None` for a change to the world, and `rules` is
    /// `None` if the change came from `apply_changes`.
    #[non_exhaustive]
    Change { name: String, entity: Option<EntityId>, rules: Option<String>, cause: anyhow::Error },
    /// The determinism check ran `tick` twice and got different results. One of `subsystems` is the
    /// cause.
    #[non_exhaustive]
    NotDeterministic { tick: u64, subsystems: Vec<String>, differences: Vec<Difference> },
    /// An action can't be recorded, so it was not performed.
    #[non_exhaustive]
    Unrecordable { what: String, fix: String },
    /// A replay has diverged from its recording: the checksum differs at `tick`, and last matched
    /// at `agreed`. `differences` is empty unless the recording holds the whole state there.
    #[doc(alias = "desync")]
    #[non_exhaustive]
    Drift { tick: u64, agreed: Option<u64>, differences: Vec<Difference> },
    /// A replay was asked for a tick that it doesn't have.
    #[non_exhaustive]
    NoSuchTick { tick: u64, recorded: RangeInclusive<u64> },
    /// A plugin's `build` failed.
    #[non_exhaustive]
    Plugin { name: String, cause: anyhow::Error },
    /// A closure that was queued with `after_tick` returned an error.
    #[non_exhaustive]
    AfterTick { cause: anyhow::Error },
    /// One queued item caused more than `limit` further events and commands. `event` is the type
    /// whose handlers exceeded the limit.
    #[non_exhaustive]
    EventLimit { event: String, limit: usize },
    /// A bounded subscription stayed full, and missed an event.
    #[non_exhaustive]
    StalledReceiver { event: String },
    /// `step` was called from an `after_tick` closure.
    NestedStep,
    /// A panic interrupted a tick. Load a save or restore a snapshot to continue.
    Poisoned,
    /// A type can't be registered.
    #[non_exhaustive]
    Register { type_name: String, reason: String },
    /// The world can't be saved as it is. Nothing was written.
    Save(Box<SaveError>),
    /// A save or a scene can't be loaded. The engine is unchanged.
    Load(Box<LoadError>),
    /// A file can't be read or written.
    #[non_exhaustive]
    Io { path: PathBuf, writing: bool, cause: io::Error },
    /// One call had several errors. `errors` holds the first few, and `more` counts the rest.
    #[non_exhaustive]
    Several { errors: Vec<Error>, more: usize },
    /// [`check_schemas`](crate::Engine::check_schemas) failed for the file at `path`. Each of the
    /// `problems` says what to do about it.
    #[non_exhaustive]
    Schemas { path: PathBuf, problems: Vec<String> },
}

impl std::error::Error for Error {}

impl Error {
    #[inline]
    pub(crate) fn check_time(what: &'static str, value: f32) -> Result<(), Self> {
        if value >= 0.0 && value.is_finite() {
            return Ok(());
        }
        Err(Self::BadTime { what, value, wanted: "0 or more" })
    }
}
