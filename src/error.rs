//! Typed errors. Each message names the culprit and, where there is one, the fix.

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

/// What the engine's own calls return. Users' code returns anyhow's errors, which `?` turns this
/// into. The message includes any cause.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Error {
    /// The id names no live entity.
    #[non_exhaustive]
    DeadEntity { id: EntityId },
    /// The entity lacks a component that the call needs.
    #[non_exhaustive]
    MissingComponent { id: EntityId, type_name: String },
    /// `parent` is `child` itself, or one of its descendants.
    #[non_exhaustive]
    ParentCycle { child: EntityId, parent: EntityId },
    /// Nothing of this `kind`, such as a prefab or a subsystem, has the name; `nearest` is spelt much like it.
    #[non_exhaustive]
    UnknownName { kind: &'static str, name: String, nearest: Option<String> },
    /// JSON doesn't fit the component or field at `path`, or can't be made of it.
    #[non_exhaustive]
    BadValue { path: String, reason: String },
    /// Two declared components have a field of this name.
    #[non_exhaustive]
    AmbiguousField { field: String, components: [String; 2] },
    /// A prefab can't be defined or built.
    #[non_exhaustive]
    Prefab { name: String, reason: String },
    /// No resource of this type is set.
    #[non_exhaustive]
    MissingResource { type_name: String },
    /// A subsystem or drawer has this name already.
    #[non_exhaustive]
    DuplicateSubsystem { name: String },
    /// The subsystem `name` was to come after one that doesn't precede `before`.
    #[non_exhaustive]
    ImpossibleOrder { name: String, after: String, before: String },
    /// There are drawers, but none for this canvas.
    #[non_exhaustive]
    UnknownCanvas { type_name: String },
    /// A time was negative or not finite.
    #[non_exhaustive]
    BadTime { what: &'static str, value: f32, wanted: &'static str },
    /// A subsystem or drawer failed: on a `layer`, in the handler of an `event`, or elsewhere.
    #[non_exhaustive]
    Subsystem { name: String, layer: Option<i32>, event: Option<String>, cause: anyhow::Error },
    /// A change failed: to an `entity` or the world, from a set of `rules` or from `apply_changes`.
    #[non_exhaustive]
    Change { name: String, entity: Option<EntityId>, rules: Option<String>, cause: anyhow::Error },
    /// Checking found that `tick` came out in two ways, through one of `subsystems`.
    #[non_exhaustive]
    NotDeterministic { tick: u64, subsystems: Vec<String>, differences: Vec<Difference> },
    /// A recording can't hold this, so it didn't happen.
    #[non_exhaustive]
    Unrecordable { what: String, fix: String },
    /// A replay's checksum is wrong at `tick`, and was last right at `agreed`. There are
    /// `differences` only where the recording holds the whole state.
    #[non_exhaustive]
    Drift { tick: u64, agreed: Option<u64>, differences: Vec<Difference> },
    /// A replay was asked for a tick that it doesn't have.
    #[non_exhaustive]
    NoSuchTick { tick: u64, recorded: RangeInclusive<u64> },
    /// A plugin's `build` failed.
    #[non_exhaustive]
    Plugin { name: String, cause: anyhow::Error },
    /// Work queued with `after_tick` failed.
    #[non_exhaustive]
    AfterTick { cause: anyhow::Error },
    /// Too much descended from one queued item; `event` is the type whose handlers passed the limit.
    #[non_exhaustive]
    EventLimit { event: String, limit: usize },
    /// A bounded subscription stayed full, and missed an event.
    #[non_exhaustive]
    StalledReceiver { event: String },
    /// `step` was called from `after_tick` work.
    NestedStep,
    /// A panic interrupted a tick.
    Poisoned,
    /// A type can't be registered.
    #[non_exhaustive]
    Register { type_name: String, reason: String },
    /// The world can't be saved as it is. Nothing was written.
    Save(Box<SaveError>),
    /// A save or a scene can't be loaded. The engine is as it was.
    Load(Box<LoadError>),
    /// A file can't be read or written.
    #[non_exhaustive]
    Io { path: PathBuf, writing: bool, cause: io::Error },
    /// More than one error in one call: the first few, and how many more there were.
    #[non_exhaustive]
    Several { errors: Vec<Error>, more: usize },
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
