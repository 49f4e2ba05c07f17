//! An entry of the schedule: a subsystem or drawer with its name, run conditions and plan.

use std::any::{Any, TypeId};

use super::conditions::Condition;
use super::order::Placement;
use super::{Plan, TickPhase, Timing, timed};
use crate::commands::Tick;
use crate::error::Error;
use crate::query::{Entities, Group};
use crate::world::Resources;

pub struct Scheduled<S: ?Sized> {
    pub name: String,
    pub enabled: bool,
    /// Whether one of its handlers or hooks has run. Only the determinism check reads and clears
    /// this.
    pub has_handled: bool,
    pub plan: Plan,
    /// This is `None` while timing is off.
    pub timing: Option<Timing>,
    pub state: Box<S>,
    pub conditions: Vec<Condition>,
    /// Its own phase, or the one that its constraints have put it in.
    pub phase: TickPhase,
    pub handlers: Vec<HandlerInfo>,
    pub(super) placement: Placement,
    /// The name of the entry that it was placed after.
    pub(super) follows: Option<String>,
}

/// A handler or hook, as the schedule lists it.
pub struct HandlerInfo {
    /// This is `None` for a hook.
    pub event: Option<TypeId>,
    pub what: String,
    pub name: Option<String>,
}

impl<S: ?Sized> Scheduled<S> {
    #[inline]
    pub fn is_active(&self, resources: &Resources) -> bool {
        self.enabled && self.conditions.iter().all(|condition| (condition.holds)(resources))
    }

    /// Returns whether it is enabled, has no run conditions and is not being timed.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.enabled && self.conditions.is_empty() && self.timing.is_none()
    }

    #[cold]
    pub fn error(&self, layer: Option<i32>, event: Option<String>, cause: anyhow::Error) -> Error {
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
    /// Makes the calls of one tick, and stops at the first error.
    #[inline]
    pub fn run(&mut self, entities: Entities, tick: &mut Tick) -> Result<(), Error> {
        let mut timing = self.timing;
        let result = timed(&mut timing, |timing| &mut timing.steps, || self.call(entities, tick));
        self.timing = timing;
        result
    }

    fn call(&mut self, mut entities: Entities, tick: &mut Tick) -> Result<(), Error> {
        self.state.begin(&mut entities, tick).map_err(|cause| self.error(None, None, cause))?;
        self.plan.prepare(&entities);
        let mut calls = 0;
        for call in self.plan.calls() {
            if let Some(mut group) = self.plan.group(call, calls, &mut entities) {
                let result = self.state.step(&mut group, tick);
                result.map_err(|cause| self.error(call.layer, None, cause))?;
                calls += 1;
            }
        }
        self.state.end(&mut entities, tick).map_err(|cause| self.error(None, None, cause))
    }
}
