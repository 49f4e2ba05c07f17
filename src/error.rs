//! Typed errors. Each message names the culprit and, where there is one, the fix.

mod collector;
mod difference;
mod load;
mod save;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::{fmt, io};

pub use collector::Errors;
pub use difference::Difference;
pub use load::{LoadError, LoadProblem, UnknownName};
pub use save::{SaveError, Unregistered, clash};

use crate::entity::EntityId;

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
    /// No component, field or prefab (the `kind`) has this name; `nearest` is spelt much like it.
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
    /// No subsystem has this name; `nearest` is one that is spelt much like it.
    #[non_exhaustive]
    UnknownSubsystem { name: String, nearest: Option<String> },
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
    /// A change failed: to an `entity` or the world, from a set of `rules` or from `apply`.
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeadEntity { id } => {
                write!(f, "entity {id} is not alive: check `contains` first")
            }
            Self::MissingComponent { id, type_name } => {
                write!(f, "entity {id} has no `{type_name}`: check `has` first")
            }
            Self::ParentCycle { child, parent } => write!(
                f,
                "{parent} can't be the parent of {child}, which would be its own ancestor: \
                 detach {parent} first"
            ),
            Self::UnknownName { kind, name, nearest: Some(nearest) } => {
                write!(f, "there is no {kind} {name:?}: did you mean {nearest:?}?")
            }
            Self::UnknownName { kind, name, nearest: None } => {
                write!(f, "there is no {kind} {name:?}")
            }
            Self::BadValue { path, reason } => write!(f, "`{path}`: {reason}"),
            Self::AmbiguousField { field, components: [first, second] } => write!(
                f,
                "both {first:?} and {second:?} have a field {field:?}: write \"{first}.{field}\""
            ),
            Self::Prefab { name, reason } => write!(f, "prefab {name:?}: {reason}"),
            Self::MissingResource { type_name } => {
                write!(f, "there is no resource `{type_name}`: set it with `insert_resource`")
            }
            Self::DuplicateSubsystem { name } => write!(
                f,
                "a subsystem is already named \"{name}\": \
                 add the second one with `Options::new().named(..)`"
            ),
            Self::UnknownSubsystem { name, nearest: Some(nearest) } => {
                write!(f, "no subsystem is named \"{name}\": did you mean \"{nearest}\"?")
            }
            Self::UnknownSubsystem { name, nearest: None } => {
                write!(
                    f,
                    "no subsystem is named \"{name}\": add it first; drawers are placed only among drawers"
                )
            }
            Self::ImpossibleOrder { name, after, before } => write!(
                f,
                "\"{name}\" can't run after \"{after}\" and before \"{before}\", \
                 since those don't run in that order: drop one of the two"
            ),
            Self::UnknownCanvas { type_name } => {
                write!(f, "no drawer paints a `{type_name}`: pass `&mut` a drawer's `Canvas` type")
            }
            Self::BadTime { what, value, wanted } => {
                write!(f, "{what} is {value}: it must be finite, and {wanted}")
            }
            Self::Subsystem { name, layer, event, cause } => {
                write!(f, "subsystem \"{name}\" failed")?;
                if let Some(layer) = layer {
                    write!(f, " on layer {layer}")?;
                }
                if let Some(event) = event {
                    write!(f, " while handling `{event}`")?;
                }
                write!(f, ": {cause:#}")
            }
            Self::Change { name, entity, rules, cause } => {
                write!(f, "change {name:?}")?;
                entity.iter().try_for_each(|id| write!(f, " to entity {id}"))?;
                rules.iter().try_for_each(|rules| write!(f, " from the rules {rules:?}"))?;
                write!(f, " failed: {cause:#}")
            }
            Self::NotDeterministic { tick, subsystems, differences } => {
                write!(
                    f,
                    "subsystem \"{}\" isn't deterministic: tick {tick} came out differently when run \
                     again. Keep its state in a resource, read no clock, and let each `combine` be exact",
                    subsystems.join("\" or \"")
                )?;
                difference::list(f, differences)
            }
            Self::Unrecordable { what, fix } => write!(f, "can't record {what}: {fix}"),
            Self::Drift { tick, agreed, differences } => {
                write!(f, "the replay differs from the recording at tick {tick}")?;
                if let Some(agreed) = agreed.filter(|agreed| agreed.saturating_add(1) < *tick) {
                    write!(f, ", or since tick {agreed}, the last with a right checksum")?;
                }
                f.write_str(
                    ": play it with the build that made it, or find the cause with `set_checking`",
                )?;
                difference::list(f, differences)
            }
            Self::NoSuchTick { tick, recorded } => {
                write!(
                    f,
                    "the recording has no tick {tick}: pick one from {} to {}",
                    recorded.start(),
                    recorded.end()
                )
            }
            Self::Plugin { name, cause } => write!(f, "plugin `{name}` failed: {cause:#}"),
            Self::AfterTick { cause } => write!(f, "work after the tick failed: {cause:#}"),
            Self::EventLimit { event, limit } => write!(
                f,
                "more than {limit} events and changes descend from one queued item, the last \
                 through `{event}`, so its other events and hooks were dropped: break the cycle, or raise \
                 `set_event_limit`"
            ),
            Self::StalledReceiver { event } => write!(
                f,
                "a bounded subscription to `{event}` is full and missed an event: \
                 read it, drop it, or raise its capacity"
            ),
            Self::NestedStep => {
                f.write_str("`step` can't run inside `after_tick`: call it from the game loop")
            }
            Self::Poisoned => f.write_str(
                "a panic left the world half way through a tick: load a save or restore a snapshot",
            ),
            Self::Register { type_name, reason } => {
                write!(f, "can't register `{type_name}`: {reason}")
            }
            Self::Save(error) => error.fmt(f),
            Self::Load(error) => error.fmt(f),
            Self::Io { path, writing, cause } => {
                let verb = if *writing { "write" } else { "read" };
                write!(f, "can't {verb} {}: {cause}", path.display())
            }
            Self::Several { errors, more } => {
                write!(f, "{} errors:", errors.len() + more)?;
                errors.iter().try_for_each(|error| write!(f, "\n  {error}"))?;
                if *more > 0 {
                    write!(f, "\n  and {more} more")?;
                }
                Ok(())
            }
        }
    }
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
