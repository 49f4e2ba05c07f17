//! The options for adding a subsystem or a drawer.

use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::rc::Rc;

use super::conditions::{Condition, StateCondition};
use super::order::{Constraint, Placement, TickPhase};
use crate::world::{Resources, State};

/// A subsystem's name, position in the schedule, layers, states and run conditions. Drawers and
/// plugins take the same options. Options are not saved.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Paused(bool);
/// # struct Physics; impl Subsystem for Physics {}
/// # struct Wind; impl Subsystem for Wind {}
/// # let mut engine = Engine::new();
/// engine.add_subsystem(Physics)?;
/// let unpaused = |resources: &Resources| !matches!(resources.resource(), Ok(Paused(true)));
/// engine.add_subsystem_with(Wind, Options::new().before("Physics").layers(1..).run_if(unpaused))?;
/// assert!(engine.subsystem_names().eq(["Wind", "Physics"]));
/// # anyhow::Ok(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Options {
    pub(crate) name: Option<String>,
    pub(crate) placement: Placement,
    pub(super) layers: Vec<RangeInclusive<i64>>,
    pub(super) conditions: Vec<Condition>,
    pub(super) states: Vec<StateCondition>,
}

impl Options {
    /// Returns the default options: the subsystem keeps its own name, runs last in its phase, covers
    /// all layers and has no run conditions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the subsystem's name, so that one type can be added more than once.
    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Places the subsystem directly before the one called `name`, which must already have been
    /// added.
    pub fn before(mut self, name: &str) -> Self {
        self.placement.before.push(Constraint { name: name.to_owned(), is_optional: false });
        self
    }

    /// Places the subsystem after the one called `name`, which must already have been added. It
    /// also follows any others that were placed after that one.
    pub fn after(mut self, name: &str) -> Self {
        self.placement.after.push(Constraint { name: name.to_owned(), is_optional: false });
        self
    }

    /// Makes the subsystem run before the one called `name`, which may be added later or never.
    pub fn before_optional(mut self, name: &str) -> Self {
        self.placement.before.push(Constraint { name: name.to_owned(), is_optional: true });
        self
    }

    /// Makes the subsystem run after the one called `name`, which may be added later or never.
    pub fn after_optional(mut self, name: &str) -> Self {
        self.placement.after.push(Constraint { name: name.to_owned(), is_optional: true });
        self
    }

    /// Puts the subsystem in a phase of the tick. By default it is in [`TickPhase::Update`], or in the
    /// nearest phase that its constraints allow.
    #[doc(alias("in_set", "stage"))]
    pub fn phase(mut self, phase: TickPhase) -> Self {
        self.placement.phase = Some(phase);
        self
    }

    /// Runs the subsystem only while `state` is on top of its stack. A drawer also runs while it is
    /// lower down, so that a pause menu can be drawn over the game. If this is called with several
    /// states of one type, any of them will do. See [`Engine::add_states`](crate::Engine::add_states).
    pub fn in_state<S: State>(mut self, state: S) -> Self {
        self.states.push(StateCondition::new(state, false));
        self
    }

    /// Like [`in_state`](Self::in_state), but the subsystem also runs while other states are above
    /// `state`.
    pub fn in_or_above_state<S: State>(mut self, state: S) -> Self {
        self.states.push(StateCondition::new(state, true));
        self
    }

    /// Limits the subsystem's steps to a range of layers. If this is called several times, the
    /// subsystem covers all of the ranges.
    pub fn layers(mut self, layers: impl RangeBounds<i32>) -> Self {
        let limit = |bound: Bound<&i32>, inwards: i64| match bound {
            Bound::Included(&layer) => i64::from(layer),
            Bound::Excluded(&layer) => i64::from(layer) + inwards,
            Bound::Unbounded => -inwards * i64::MAX,
        };
        self.layers.push(limit(layers.start_bound(), 1)..=limit(layers.end_bound(), -1));
        self
    }

    /// Adds a run condition. The subsystem runs and receives events only while all its conditions
    /// return `true`.
    #[doc(alias = "run_condition")]
    pub fn run_if(mut self, condition: impl Fn(&Resources) -> bool + 'static) -> Self {
        self.conditions.push(Condition::new(Rc::new(condition)));
        self
    }

    /// Adds the options of a plugin that is being built. `has` tells whether a name is in the
    /// schedule that these options are for.
    pub(crate) fn inherit(&mut self, plugin: &Self, is_drawer: bool, has: impl Fn(&str) -> bool) {
        let (own, shared) = (&mut self.placement, &plugin.placement);
        let applies = |constraint: &&Constraint| constraint.is_optional || has(&constraint.name);
        own.before.extend(shared.before.iter().filter(applies).cloned());
        own.after.extend(shared.after.iter().filter(applies).cloned());
        own.phase = own.phase.or(shared.phase);
        self.conditions.extend(plugin.all_conditions(is_drawer));
        if self.layers.is_empty() {
            self.layers.clone_from(&plugin.layers);
        } else if !plugin.layers.is_empty() {
            let pairs = self.layers.iter().flat_map(|a| plugin.layers.iter().map(move |b| (a, b)));
            self.layers =
                pairs.map(|(a, b)| *a.start().max(b.start())..=*a.end().min(b.end())).collect();
        }
    }

    pub(super) fn all_conditions(&self, is_drawer: bool) -> Vec<Condition> {
        [StateCondition::join(&self.states, is_drawer), self.conditions.clone()].concat()
    }
}
