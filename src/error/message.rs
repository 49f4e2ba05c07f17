//! The wording of each error.

use std::fmt;

use super::{Error, difference};

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeadEntity { id } => {
                write!(f, "entity {id} is not alive: check `contains` first")
            }
            Self::MissingComponent { id, type_name } => {
                write!(f, "entity {id} has no `{type_name}`: check `has` first")
            }
            Self::NoMatch { query } => {
                write!(f, "no entity matches `{query}`, and one must: spawn it, or use `query`")
            }
            Self::SeveralMatches { query, count } => write!(
                f,
                "{count} entities match `{query}`, and only one may: add a filter, or use `query`"
            ),
            Self::ParentCycle { child, parent } => write!(
                f,
                "{parent} can't be the parent of {child}, which would be its own ancestor: \
                 detach {parent} first"
            ),
            Self::UnknownName { kind, name, nearest: Some(nearest) } => {
                write!(f, "there is no {kind} {name:?}: did you mean {nearest:?}?")
            }
            Self::UnknownName { kind: kind @ ("subsystem" | "drawer"), name, nearest: None } => {
                write!(f, "there is no {kind} {name:?}: add it, or its plugin, first")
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
            Self::Level { name, cause } => write!(f, "level {name:?}: {cause:#}"),
            Self::BadEntry { name, reason } => write!(f, "{name:?} can't be an entry: {reason}"),
            Self::MissingResource { type_name } => {
                write!(f, "there is no resource `{type_name}`: set it with `insert_resource`")
            }
            Self::DuplicateSubsystem { name } => write!(
                f,
                "a subsystem is already named \"{name}\": \
                 add the second one with `Options::new().named(..)`"
            ),
            Self::ImpossibleOrder { name, after, before } => write!(
                f,
                "\"{name}\" can't run after \"{after}\" and before \"{before}\", \
                 since those don't run in that order: drop one of the two"
            ),
            Self::OrderCycle { names } => {
                let cycle: Vec<_> = names.iter().chain(names.first()).cloned().collect();
                write!(
                    f,
                    "no order has \"{}\": drop one of these constraints",
                    cycle.join("\" before \"")
                )
            }
            Self::PhaseOrder { names: [first, second], phases: [later, earlier] } => write!(
                f,
                "\"{first}\" must run before \"{second}\", but its phase {later} comes after \
                 {earlier}: change a phase, or drop the constraint"
            ),
            Self::MissingPlugin { plugin, needed_by } => write!(
                f,
                "{needed_by} requires the plugin `{plugin}`: add it with `add_plugin` before the \
                 first tick"
            ),
            Self::MissingStates { type_name, needed_by } => {
                write!(f, "{needed_by} needs the states `{type_name}`: add them with `add_states`")
            }
            Self::LastState { type_name } => write!(
                f,
                "the only `{type_name}` on the stack can't be popped: replace it with `set_state`"
            ),
            Self::Timer { event, reason } => write!(f, "a timer for `{event}` failed: {reason}"),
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
                if let Some(id) = entity {
                    write!(f, " to entity {id}")?;
                }
                if let Some(rules) = rules {
                    write!(f, " from the rules {rules:?}")?;
                }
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
                    write!(f, ", or since tick {agreed}, the last whose checksum matched")?;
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
            Self::Schemas { path, problems } => {
                write!(f, "the schema check against {} failed:", path.display())?;
                for problem in problems {
                    write!(f, "\n  {problem}")?;
                }
                Ok(())
            }
            Self::Several { errors, more } => {
                write!(f, "{} errors:", errors.len() + more)?;
                for error in errors {
                    write!(f, "\n  {error}")?;
                }
                if *more > 0 {
                    write!(f, "\n  and {more} more")?;
                }
                Ok(())
            }
        }
    }
}
