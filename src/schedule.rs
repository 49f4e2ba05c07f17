//! The schedule: the subsystems, or the drawers, in the order in which they run.
//!
//! Each is wrapped in a `Scheduled`, with its name, its run conditions and its `Plan`. The plan lists
//! the calls of one tick: for each layer and requirement group, the archetype tables that match. It is
//! rebuilt only when tables are created or recycled. A group that names a sparse component is also
//! filtered row by row in every tick.
//!
//! A new entry goes to the end, or beside the entry that its `before` or `after` names. `order.rs` then
//! sorts the list by phases and constraints, which changes nothing if they already hold.
//!
//! Invariant: handlers and hooks refer to their subsystem by its position here, so the engine
//! renumbers them whenever the order changes.

mod conditions;
mod describe;
mod options;
mod order;
mod plan;
mod requirements;
mod scheduled;
mod timing;

pub use options::Options;
use order::Constraint;
pub use order::TickPhase;
use plan::Plan;
pub use requirements::Requirements;
pub use scheduled::{AnySubsystem, HandlerInfo, Scheduled};
pub use timing::{Instant, Timing, timed};

use crate::error::{Error, nearest};
use crate::sort::sort_by_key;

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

/// A new entry's place in a schedule.
pub struct Insertion {
    position: usize,
    /// The final order, as indices into the list with the new entry at `position`.
    order: Vec<(usize, TickPhase)>,
}

impl Insertion {
    /// Returns the new entry's final position, and that of each existing entry.
    pub fn positions(&self) -> (usize, Vec<usize>) {
        let mut positions = vec![0; self.order.len()];
        for (position, &(index, _)) in self.order.iter().enumerate() {
            positions[index] = position;
        }
        (positions.remove(self.position), positions)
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

    /// Finds where a new entry with these options belongs, or says why it fits nowhere.
    pub fn place(
        &self,
        kind: &'static str,
        name: &str,
        options: &Options,
    ) -> Result<Insertion, Error> {
        let position = self.position_for(kind, name, options)?;
        let mut entries: Vec<_> =
            self.entries.iter().map(|entry| (entry.name.as_str(), &entry.placement)).collect();
        entries.insert(position, (name, &options.placement));
        Ok(Insertion { position, order: order::sort(&entries)? })
    }

    fn position_for(
        &self,
        kind: &'static str,
        name: &str,
        options: &Options,
    ) -> Result<usize, Error> {
        let positions = |constraints: &[Constraint]| -> Result<Vec<usize>, Error> {
            let unknown = |name: &str| Error::UnknownName {
                kind,
                name: name.to_owned(),
                nearest: nearest(name, self.names()),
            };
            required_names(constraints)
                .map(|name| self.position(name).ok_or_else(|| unknown(name)))
                .collect()
        };
        let before = positions(&options.placement.before)?.into_iter().min();
        let after = positions(&options.placement.after)?.into_iter().max();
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

    /// Returns the new entry.
    pub fn insert(
        &mut self,
        insertion: &Insertion,
        name: String,
        state: Box<S>,
        requirements: Requirements,
        options: Options,
        is_drawer: bool,
    ) -> &mut Scheduled<S> {
        let conditions = options.all_conditions(is_drawer);
        let Options { placement, layers, .. } = options;
        let follows = required_names(&placement.after).max_by_key(|name| self.position(name));
        let follows = follows.filter(|_| required_names(&placement.before).next().is_none());
        let entry = Scheduled {
            name,
            enabled: true,
            has_handled: false,
            plan: Plan::new(requirements, layers),
            timing: self.timing,
            state,
            conditions,
            phase: TickPhase::Update,
            handlers: Vec::new(),
            follows: follows.map(str::to_owned),
            placement,
        };
        self.entries.insert(insertion.position, entry);
        let mut unsorted: Vec<_> = self.entries.drain(..).map(Some).collect();
        for &(index, phase) in &insertion.order {
            self.entries.extend(unsorted[index].take().map(|entry| Scheduled { phase, ..entry }));
        }
        &mut self.entries[insertion.positions().0]
    }

    /// Returns the names in order, with their phases, for `restore_order`.
    pub fn order(&self) -> Vec<(String, TickPhase)> {
        self.entries.iter().map(|entry| (entry.name.clone(), entry.phase)).collect()
    }

    /// Takes back what a failed plugin's constraints did. Returns each entry's new position.
    pub fn restore_order(&mut self, order: &[(String, TickPhase)]) -> Vec<usize> {
        let old: Vec<_> = self.names().map(str::to_owned).collect();
        let find = |name: &str| order.iter().position(|(other, _)| other == name);
        sort_by_key(&mut self.entries, |entry| find(&entry.name));
        for entry in &mut self.entries {
            entry.phase = find(&entry.name).map_or(entry.phase, |position| order[position].1);
        }
        old.iter().filter_map(|name| self.position(name)).collect()
    }

    /// Removes an entry. A `before` or `after` that named it says nothing about a later namesake.
    pub fn remove(&mut self, position: usize) {
        let name = self.entries.remove(position).name;
        for Scheduled { placement, .. } in &mut self.entries {
            for constraints in [&mut placement.before, &mut placement.after] {
                constraints.retain(|other| other.is_optional || other.name != name);
            }
        }
    }
}

fn required_names(constraints: &[Constraint]) -> impl Iterator<Item = &str> {
    let required = constraints.iter().filter(|constraint| !constraint.is_optional);
    required.map(|constraint| constraint.name.as_str())
}
