//! The resources that say where a game is in its flow: its states, and its removed handlers.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use venus_ecs_macros::Component;

use super::{Levels, Timers};

/// What the save name of every `States` resource begins with.
pub const STATES_PREFIX: &str = "venus:states:";

/// Returns the save name of the `StateScoped` that goes with the `States` of this save name.
pub fn scope_name(states: &str) -> String {
    format!("{}:scope", states.strip_prefix(STATES_PREFIX).unwrap_or(states))
}

/// Returns whether a resource belongs to a running game, so that no scene may replace it.
pub fn is_flow_resource(resource: &dyn crate::component::Component) -> bool {
    resource.is::<Timers>()
        || resource.is::<Levels>()
        || resource.is::<RemovedHandlers>()
        || resource.name().starts_with(STATES_PREFIX)
}

/// Returns whether this is the full name of a `States` or a `StateScoped`.
pub fn is_state_type(type_name: &str) -> bool {
    type_name.starts_with(concat!(module_path!(), "::State"))
}

/// A type whose values are game states, usually an enum. Every type with these traits has this one.
/// See [`Engine::add_states`](crate::Engine::add_states).
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a game state",
    note = "give it `#[derive(Clone, PartialEq, Serialize, Deserialize)]`"
)]
pub trait State: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<S: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> State for S {}

/// The resource that holds the stack of states of type `S`. It is never empty.
///
/// Read it like any resource. Change it with [`set_state`](crate::Engine::set_state) and the
/// methods beside that one.
#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(hints(resource, internal))]
pub struct States<S> {
    pub(crate) current: S,
    /// The lowest comes first.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub(crate) below: Vec<S>,
    /// Whether the first state has yet to be entered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) initial: bool,
}

impl<S: State> States<S> {
    /// Returns the state on top of the stack.
    pub fn current(&self) -> &S {
        &self.current
    }

    /// Returns true if `state` is anywhere on the stack.
    pub fn contains(&self, state: &S) -> bool {
        self.current == *state || self.below.contains(state)
    }
}

/// A component that makes its entity belong to a state. The entity is despawned when that state
/// leaves the stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(sparse)]
#[doc(alias = "DespawnOnExit")]
pub struct StateScoped<S>(pub S);

/// The names of the handlers and hooks that the game has removed.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "venus:removed-handlers", hints(resource, internal))]
pub struct RemovedHandlers(pub BTreeSet<String>);
