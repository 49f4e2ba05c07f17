//! A subsystem as the engine holds it: with its name, its switches and its plan of calls.

use std::any::Any;

use super::options::Condition;
use super::{Plan, Timing, timed};
use crate::commands::Tick;
use crate::error::Error;
use crate::query::{Entities, Group};
use crate::world::Resources;

pub struct Scheduled<S: ?Sized> {
    pub name: String,
    pub enabled: bool,
    /// One of its handlers or hooks has run. Only checking reads and clears it.
    pub has_handled: bool,
    pub plan: Plan,
    /// `None` while timing is off.
    pub timing: Option<Timing>,
    pub state: Box<S>,
    pub(super) conditions: Vec<Condition>,
    /// The name that it was placed after.
    pub(super) follows: Option<String>,
}

impl<S: ?Sized> Scheduled<S> {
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
pub trait AnySubsystem: Any {
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> anyhow::Result<()>;
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> anyhow::Result<()>;
    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> anyhow::Result<()>;
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> anyhow::Result<()>;
}

impl Scheduled<dyn AnySubsystem> {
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
