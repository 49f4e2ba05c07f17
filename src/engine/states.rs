//! Game states: a stack of the user's own values, and the transitions between them.
//!
//! The stack is a saved resource. A transition that a tick asks for is `after_tick` work, so every
//! subsystem in one tick sees the same state.

use std::any::TypeId;

use super::Engine;
use super::timers::state_key;
use crate::commands::{Queue, forward_to_queue};
use crate::component::{Component, Saving};
use crate::entity::EntityId;
use crate::error::{Error, is_valid_name, short_name_of};
use crate::json::Reader;
use crate::serialize::register_as;
use crate::world::{
    Levels, Resources, STATES_PREFIX, State, StateKey, StateScoped, States, Timers, scope_name,
};

/// The event that says that a state has been entered. It is sent once the state is on top.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "OnEnter")]
pub struct Entered<S>(pub S);

/// The event that says that a state is leaving the stack. It is sent while the state is still on
/// top, and its entities are still alive. Pushing another state above it sends none.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "OnExit")]
pub struct Exited<S>(pub S);

/// What the engine does with one type of states, without knowing the type.
pub struct StateType {
    pub id: TypeId,
    resource: &'static str,
    enter_initial: fn(&mut Engine),
    /// Returns whether the state with this JSON is on top.
    is_on_top: fn(&Resources, &str) -> bool,
}

enum Transition<S> {
    Set(S),
    Push(S),
    Pop,
    Reset(S),
}

/// # States
impl Engine {
    /// Adds a stack of game states of type `S`, usually an enum, with `initial` on it. The first tick
    /// begins by entering that state.
    ///
    /// [`Options::in_state`](crate::Options::in_state) says when a subsystem, a drawer or a plugin
    /// runs. Each transition sends [`Exited`] and [`Entered`] events, and despawns the entities that
    /// are [`StateScoped`] to a state that ends. The stack is the resource [`States<S>`]. In files, that
    /// is `"venus:states:NAME"`, and a `StateScoped<S>` is `"NAME:scope"`.
    ///
    /// ```
    /// # use serde::{Deserialize, Serialize};
    /// # use venus_ecs::{StateScoped, States, prelude::*};
    /// #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    /// enum Mode { Playing, Paused }
    ///
    /// let mut engine = Engine::new();
    /// engine.add_states("mode", Mode::Playing)?;
    /// engine.push_state(Mode::Paused)?;
    /// let menu = engine.spawn(StateScoped(Mode::Paused));
    ///
    /// engine.pop_state::<Mode>()?;
    /// assert_eq!(engine.resource::<States<Mode>>()?.current(), &Mode::Playing);
    /// assert!(!engine.contains(menu));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Register`] if this engine already has states of type `S`, if `name` is not a
    /// valid save name, or if the program has paired the type or the name with another.
    #[doc(alias("init_state", "insert_state", "state_machine"))]
    pub fn add_states<S: State>(&mut self, name: &str, initial: S) -> Result<(), Error> {
        let fail = |reason: &str| Error::Register {
            type_name: short_name_of::<S>(),
            reason: reason.into(),
        };
        if self.state_types.iter().any(|added| added.id == TypeId::of::<S>()) {
            return Err(fail("its states were already added: add them once"));
        }
        if !is_valid_name(name) {
            return Err(fail("a save name can't be empty, or hold a dot or a control character"));
        }
        let resource = register_named::<States<S>>(format!("{STATES_PREFIX}{name}"))?;
        register_named::<StateScoped<S>>(scope_name(resource))?;
        self.insert_resource(States { current: initial, below: Vec::new(), initial: true });
        self.state_types.push(StateType {
            id: TypeId::of::<S>(),
            resource,
            enter_initial: Self::enter_initial::<S>,
            is_on_top: |resources, json| {
                let state = Reader::new(json, usize::MAX).read::<S>().ok();
                resources
                    .get::<States<S>>()
                    .is_some_and(|states| state.as_ref() == Some(&states.current))
            },
        });
        Ok(())
    }

    /// Exits the state on top of the stack, and enters `state` in its place, even if the two are
    /// equal. This takes effect immediately.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingStates`] if `S` was never [added](Self::add_states). It also returns
    /// the errors of handlers and hooks, which don't undo the transition.
    #[doc(alias = "NextState")]
    pub fn set_state<S: State>(&mut self, state: S) -> Result<(), Error> {
        self.transition("`set_state`", Transition::Set(state))
    }

    /// Enters `state` above the present one, which pauses that one without exiting it.
    ///
    /// # Errors
    ///
    /// Fails wherever [`set_state`](Self::set_state) does.
    pub fn push_state<S: State>(&mut self, state: S) -> Result<(), Error> {
        self.transition("`push_state`", Transition::Push(state))
    }

    /// Exits the state on top of the stack, so that the one below goes on.
    ///
    /// # Errors
    ///
    /// Fails wherever [`set_state`](Self::set_state) does, and returns [`Error::LastState`] if no state
    /// is below.
    pub fn pop_state<S: State>(&mut self) -> Result<(), Error> {
        self.transition::<S>("`pop_state`", Transition::Pop)
    }

    /// Exits every state on the stack, from the top down, and enters `state`. Use it to quit from a
    /// pause menu to the title screen.
    ///
    /// # Errors
    ///
    /// Fails wherever [`set_state`](Self::set_state) does.
    pub fn reset_state<S: State>(&mut self, state: S) -> Result<(), Error> {
        self.transition("`reset_state`", Transition::Reset(state))
    }

    fn transition<S: State>(&mut self, call: &str, transition: Transition<S>) -> Result<(), Error> {
        let type_name = short_name_of::<S>;
        let Some(states) = self.world.resources.get::<States<S>>() else {
            return Err(Error::MissingStates {
                type_name: type_name(),
                needed_by: call.to_owned(),
            });
        };
        let (entered, pops) = match transition {
            Transition::Push(state) => return self.run(|engine| engine.push(state)),
            Transition::Pop if states.below.is_empty() => {
                return Err(Error::LastState { type_name: type_name() });
            }
            Transition::Pop => (None, 1),
            Transition::Set(state) => (Some(state), 0),
            Transition::Reset(state) => (Some(state), states.below.len()),
        };
        self.run(|engine| {
            engine.enter_initial::<S>();
            for _ in 0..pops {
                engine.exit::<S>(|states| states.below.pop());
            }
            if let Some(state) = entered {
                engine.exit(|_| Some(state.clone()));
                engine.emit_and_flush(Entered(state));
            }
        })
    }

    fn push<S: State>(&mut self, state: S) {
        self.enter_initial::<S>();
        if let Ok(states) = self.resource_mut::<States<S>>() {
            let paused = std::mem::replace(&mut states.current, state.clone());
            states.below.push(paused);
            self.emit_and_flush(Entered(state));
        }
    }

    /// Exits the top state, and puts the one from `next` in its place.
    fn exit<S: State>(&mut self, next: impl FnOnce(&mut States<S>) -> Option<S>) {
        let Some(states) = self.world.resources.get::<States<S>>() else { return };
        let (state, ends) = (states.current.clone(), !states.below.contains(&states.current));
        self.emit_and_flush(Exited(state.clone()));
        if ends {
            let scoped = self.query::<(EntityId, &StateScoped<S>)>();
            let scoped: Vec<_> =
                scoped.filter(|(_, scope)| scope.0 == state).map(|(id, _)| id).collect();
            self.despawn_trees(&scoped);
            self.flush();
            self.cancel_timers_of_top_state(TypeId::of::<S>());
            self.end_state_in_left_levels(&state);
        }
        if let Ok(states) = self.resource_mut::<States<S>>()
            && let Some(next) = next(states)
        {
            states.current = next;
        }
    }

    fn end_state_in_left_levels<S: State>(&mut self, state: &S) {
        let Some(levels) = self.world.resources.get::<Levels>() else { return };
        if let Some(new) = state_key(state).ok().and_then(|key| levels.after_end_of(&key)) {
            self.insert_resource(new);
        }
    }

    fn cancel_timers_of_top_state(&mut self, id: TypeId) {
        let Some(timers) = self.world.resources.get::<Timers>() else { return };
        let mut kept = timers.clone();
        kept.clocks.retain(|clock| {
            let key = clock.runs_with.state.as_ref();
            !key.is_some_and(|key| {
                self.state_type(key).is_some_and(|of| of.id == id) && self.is_on_top(key)
            })
        });
        self.insert_resource(kept);
    }

    fn state_type(&self, key: &StateKey) -> Option<&StateType> {
        self.state_types.iter().find(|added| added.resource == key.0)
    }

    pub(super) fn is_on_top(&self, key: &StateKey) -> bool {
        self.state_type(key).is_some_and(|of| (of.is_on_top)(&self.world.resources, &key.1.0))
    }

    pub(super) fn enter_initial_states(&mut self) {
        for position in 0..self.state_types.len() {
            (self.state_types[position].enter_initial)(self);
        }
    }

    fn enter_initial<S: State>(&mut self) {
        if self.world.resources.get::<States<S>>().is_some_and(|states| states.initial)
            && let Ok(states) = self.resource_mut::<States<S>>()
        {
            states.initial = false;
            let state = states.current.clone();
            self.emit_and_flush(Entered(state));
        }
    }
}

/// Gives `T` a save name. The name is leaked, but only once for each type.
fn register_named<T>(name: String) -> Result<&'static str, Error>
where
    T: Component + serde::Serialize + serde::de::DeserializeOwned,
{
    let name = match T::__describe().saving {
        Saving::Saved(given) if given == name => given,
        _ => name.leak(),
    };
    register_as::<T>(name).map(|()| name)
}

impl Queue<'_> {
    /// Asks for [`Engine::set_state`] once the tick is over. Transitions and other
    /// [`after_tick`](Self::after_tick) work run in the order queued.
    pub fn set_state<S: State>(&mut self, state: S) {
        self.after_tick(|engine| Ok(engine.set_state(state)?));
    }

    /// Asks for [`Engine::push_state`] once the tick is over.
    pub fn push_state<S: State>(&mut self, state: S) {
        self.after_tick(|engine| Ok(engine.push_state(state)?));
    }

    /// Asks for [`Engine::pop_state`] once the tick is over.
    pub fn pop_state<S: State>(&mut self) {
        self.after_tick(|engine| Ok(engine.pop_state::<S>()?));
    }

    /// Asks for [`Engine::reset_state`] once the tick is over.
    pub fn reset_state<S: State>(&mut self, state: S) {
        self.after_tick(|engine| Ok(engine.reset_state(state)?));
    }
}

forward_to_queue! {
    set_state<S: State>(state: S);
    push_state<S: State>(state: S);
    pop_state<S: State>();
    reset_state<S: State>(state: S);
}
