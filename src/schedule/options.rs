//! The options for adding a subsystem or a drawer.

use std::ops::{Bound, RangeBounds};

use crate::world::Resources;

pub type Condition = Box<dyn Fn(&Resources) -> bool>;
pub type LayerRange = (Bound<i32>, Bound<i32>);

/// A subsystem's name, position in the schedule, layers and run conditions. Options are not saved.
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
    pub(super) name: Option<String>,
    pub(super) before: Vec<String>,
    pub(super) after: Vec<String>,
    pub(super) layers: Vec<LayerRange>,
    pub(super) conditions: Vec<Condition>,
}

impl Options {
    /// Returns the default options: the subsystem keeps its own name, runs last, covers all layers
    /// and has no run conditions.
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
        self.before.push(name.to_owned());
        self
    }

    /// Places the subsystem after the one called `name`, which must already have been added. It
    /// also follows any others that were placed after that one.
    pub fn after(mut self, name: &str) -> Self {
        self.after.push(name.to_owned());
        self
    }

    /// Limits the subsystem's steps to a range of layers. If this is called several times, the
    /// subsystem covers all of the ranges.
    pub fn layers(mut self, layers: impl RangeBounds<i32>) -> Self {
        self.layers.push((layers.start_bound().cloned(), layers.end_bound().cloned()));
        self
    }

    /// Adds a run condition. The subsystem runs and receives events only while all its conditions
    /// return `true`.
    #[doc(alias = "run_condition")]
    pub fn run_if(mut self, condition: impl Fn(&Resources) -> bool + 'static) -> Self {
        self.conditions.push(Box::new(condition));
        self
    }
}
