//! The schedule: the subsystems, or the drawers, in the order in which they run.
//!
//! Each is wrapped in a `Scheduled`, with its name, its run conditions and its `Plan`. The plan lists
//! the calls of one tick: for each layer and requirement group, the archetype tables that match. It is
//! rebuilt only when tables are created or recycled. A group that names a sparse component is also
//! filtered row by row in every tick.
//!
//! Invariant: handlers and hooks refer to their subsystem by its position here, so the engine
//! renumbers them whenever the order changes.

mod options;
mod plan;
mod requirements;
mod scheduled;
mod timing;

pub use options::Options;
use plan::Plan;
pub use requirements::Requirements;
pub use scheduled::{AnySubsystem, Scheduled};
pub use timing::{Timing, timed};

use crate::error::{Error, nearest};

pub struct Schedule<S: ?Sized> {
    pub entries: Vec<Scheduled<S>>,
    /// The timing that a new entry starts with.
    timing: Option<Timing>,
}

impl<S: ?Sized> Default for Schedule<S> {
    fn default() -> Self {
        Self { entries: Vec::new(), timing: None }
    }
}

impl Options {
    pub(crate) fn name_or(&self, default: impl FnOnce() -> String) -> String {
        self.name.clone().unwrap_or_else(default)
    }
}

impl<S: ?Sized> Schedule<S> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|existing| existing == name)
    }

    /// Returns each entry's name, and whether it is enabled.
    pub fn switches(&self) -> impl Iterator<Item = (&str, bool)> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.enabled))
    }

    pub fn set_timing(&mut self, timing: Option<Timing>) {
        self.timing = timing;
        for entry in &mut self.entries {
            entry.timing = timing;
        }
    }

    pub fn timings(&self) -> impl Iterator<Item = (&str, Timing)> {
        self.entries.iter().filter_map(|entry| Some((entry.name.as_str(), entry.timing?)))
    }

    /// Returns the position at which a new entry with these options belongs.
    pub fn position_for(
        &self,
        kind: &'static str,
        name: &str,
        options: &Options,
    ) -> Result<usize, Error> {
        let positions = |names: &[String]| -> Result<Vec<usize>, Error> {
            let unknown = |name: &str| Error::UnknownName {
                kind,
                name: name.to_owned(),
                nearest: nearest(name, self.names()),
            };
            names.iter().map(|name| self.position(name).ok_or_else(|| unknown(name))).collect()
        };
        let before = positions(&options.before)?.into_iter().min();
        let after = positions(&options.after)?.into_iter().max();
        match (after, before) {
            (Some(after), Some(before)) if after >= before => Err(Error::ImpossibleOrder {
                name: name.to_owned(),
                after: self.entries[after].name.clone(),
                before: self.entries[before].name.clone(),
            }),
            (_, Some(before)) => Ok(before),
            (Some(after), None) => Ok(self.end_of_followers(after)),
            (None, None) => Ok(self.entries.len()),
        }
    }

    /// Returns the position after `anchor` and every entry that was placed after it, so that those
    /// entries stay in the order added.
    fn end_of_followers(&self, anchor: usize) -> usize {
        let mut chain = vec![&self.entries[anchor].name];
        let mut end = anchor + 1;
        for (position, entry) in self.entries.iter().enumerate().skip(end) {
            if entry.follows.as_ref().is_some_and(|name| chain.contains(&name)) {
                chain.push(&entry.name);
                end = position + 1;
            }
        }
        end
    }

    pub fn insert(
        &mut self,
        position: usize,
        name: String,
        state: Box<S>,
        requirements: Requirements,
        options: Options,
    ) {
        let Options { before, after, layers, conditions, .. } = options;
        let follows = after.into_iter().max_by_key(|name| self.position(name));
        let follows = follows.filter(|_| before.is_empty());
        let plan = Plan::new(requirements, layers);
        let timing = self.timing;
        let entry = Scheduled {
            name,
            enabled: true,
            has_handled: false,
            plan,
            timing,
            state,
            conditions,
            follows,
        };
        self.entries.insert(position, entry);
    }
}
