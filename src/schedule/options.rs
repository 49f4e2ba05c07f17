//! How a subsystem is added.

use std::ops::{Bound, RangeBounds};

use crate::world::Resources;

pub type Condition = Box<dyn Fn(&Resources) -> bool>;
pub type LayerRange = (Bound<i32>, Bound<i32>);

/// A subsystem's name, place, layers and run conditions. None of this is saved.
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
    /// Its own name, last in the order, on all layers, always running.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces its name, so that one type can be added twice.
    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Places it just before a subsystem that was already added.
    pub fn before(mut self, name: &str) -> Self {
        self.before.push(name.to_owned());
        self
    }

    /// Places it just after a subsystem that was already added, and after others placed there.
    pub fn after(mut self, name: &str) -> Self {
        self.after.push(name.to_owned());
        self
    }

    /// Limits its steps to a range of layers. Several limits add up.
    pub fn layers(mut self, layers: impl RangeBounds<i32>) -> Self {
        self.layers.push((layers.start_bound().cloned(), layers.end_bound().cloned()));
        self
    }

    /// Gives it steps and events only while `condition` holds. Several must all hold.
    pub fn run_if(mut self, condition: impl Fn(&Resources) -> bool + 'static) -> Self {
        self.conditions.push(Box::new(condition));
        self
    }
}
