//! A subsystem as the engine holds it: with its name, its switches and its plan of calls.

mod options;
mod plan;
mod requirements;
mod roster;
mod timing;

use std::any::Any;

pub use options::Options;
pub use plan::Plan;
pub use requirements::Requirements;
pub use roster::Roster;
pub use timing::{Timing, timed};

use crate::access::{Entities, Group};
use crate::error::Error;
use crate::storage::Resources;
use crate::tick::Tick;

pub struct Member<S: ?Sized> {
    pub name: String,
    pub enabled: bool,
    /// One of its handlers or hooks has run. Only checking reads and clears it.
    pub heard: bool,
    pub plan: Plan,
    /// `None` while timing is off.
    pub timing: Option<Timing>,
    pub state: Box<S>,
    conditions: Vec<options::Condition>,
    /// The name that it was placed after.
    follows: Option<String>,
}

impl<S: ?Sized> Member<S> {
    #[inline]
    pub fn is_active(&self, resources: &Resources) -> bool {
        self.enabled && self.conditions.iter().all(|holds| holds(resources))
    }

    /// Whether it is always active, and untimed.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.enabled && self.conditions.is_empty() && self.timing.is_none()
    }

    #[cold]
    pub fn failure(
        &self,
        layer: Option<i32>,
        event: Option<String>,
        cause: anyhow::Error,
    ) -> Error {
        Error::Subsystem { name: self.name.clone(), layer, event, cause }
    }
}

/// A subsystem, with its type erased.
pub trait Steps: Any {
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> anyhow::Result<()>;
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> anyhow::Result<()>;
    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> anyhow::Result<()>;
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> anyhow::Result<()>;
}

impl Member<dyn Steps> {
    /// One tick's calls. An error ends them.
    #[inline]
    pub fn run(&mut self, entities: Entities, tick: &mut Tick) -> Result<(), Error> {
        let mut timing = self.timing;
        let outcome = timed(&mut timing, |timing| &mut timing.steps, || self.call(entities, tick));
        self.timing = timing;
        outcome
    }

    fn call(&mut self, mut entities: Entities, tick: &mut Tick) -> Result<(), Error> {
        self.state.begin(&mut entities, tick).map_err(|cause| self.failure(None, None, cause))?;
        self.plan.prepare(&entities);
        let mut calls = 0;
        for call in self.plan.calls() {
            if let Some(mut group) = self.plan.group(call, calls, &mut entities) {
                let stepped = self.state.step(&mut group, tick);
                stepped.map_err(|cause| self.failure(call.layer, None, cause))?;
                calls += 1;
            }
        }
        self.state.end(&mut entities, tick).map_err(|cause| self.failure(None, None, cause))
    }
}
