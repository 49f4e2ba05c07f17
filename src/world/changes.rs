//! Change detection: which values of tracked types each subsystem has yet to see.
//!
//! A store notes in its `Journal` each value that it lends, gains or loses. Before and after a
//! subsystem runs, `settle` compares the lent values with their digests, and moves what has really
//! changed into the type's log, with a stamp. A subsystem that asks for a type's changes gets a cursor
//! in that log: the stamp at which it then finished. Its next filters match the entries after that.
//!
//! Stamps, and how far the journals have been settled, differ between a running game and its loaded
//! save. `unseen.rs` has the form without them, which saves, undo and recordings use.
//!
//! Invariants:
//! - A subsystem without a cursor sees every value as added. So it needs none while there are no values.
//! - A log without cursors has no entries.
//! - No log changes while a subsystem runs.

mod row_set;
mod unseen;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use row_set::LazyRowSet;
pub use row_set::RowSet;
pub use unseen::UnseenChanges;

use super::{EntityStorage, Structure};
use crate::component::{AnyStore, Descriptor, Journal, Touch};
use crate::entity::EntityId;
use crate::error::short_type_name;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Removed,
    Added,
    Changed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    stamp: u64,
    kind: ChangeKind,
    id: EntityId,
}

/// A subsystem's name, and the last stamp that it has seen.
type Cursor = (Arc<str>, u64);

/// It is found by name, since a loaded save may list the removals of a type that has no store.
#[derive(Default)]
struct TypeLog {
    name: String,
    cursors: Vec<Cursor>,
    /// Sorted by stamp.
    entries: Vec<Entry>,
    /// The length of `entries` after they were last merged.
    merged_len: usize,
    /// For a sparse type, whether each slot's entity has a value. A filter can't borrow the store.
    holders: Vec<bool>,
    /// Whether the running subsystem has asked, and the rows that match for it.
    is_asked: AtomicBool,
    added: LazyRowSet,
    changed: LazyRowSet,
}

impl TypeLog {
    /// Returns the entries that a subsystem hasn't seen, or `None` if it has no cursor.
    fn unseen_by(&self, subsystem: &str) -> Option<&[Entry]> {
        let &(_, since) = self.cursors.iter().find(|(name, _)| **name == *subsystem)?;
        Some(&self.entries[self.entries.partition_point(|entry| entry.stamp <= since)..])
    }

    /// Drops the entries that every subsystem has seen.
    fn drop_seen(&mut self) {
        let oldest = self.cursors.iter().map(|&(_, cursor)| cursor).min().unwrap_or(u64::MAX);
        self.entries.drain(..self.entries.partition_point(|entry| entry.stamp <= oldest));
        // A paused subsystem holds entries back, so those of one entity must be merged.
        if self.entries.len() > 2 * self.merged_len + 1024 {
            self.entries = unseen::merge(mem::take(&mut self.entries), &self.cursors);
            self.merged_len = self.entries.len();
        }
    }
}

#[derive(Default)]
pub struct ChangeLog {
    /// The latest stamp.
    clock: u64,
    types: Vec<TypeLog>,
    /// The name of the subsystem that runs, while `is_running` is set.
    subsystem: String,
    is_running: bool,
}

impl ChangeLog {
    fn position(&mut self, name: &str) -> usize {
        self.types.iter().position(|log| log.name == name).unwrap_or_else(|| {
            self.types.push(TypeLog { name: name.to_owned(), ..TypeLog::default() });
            self.types.len() - 1
        })
    }

    pub fn retain_subsystems(&mut self, keep: impl Fn(&str) -> bool) {
        for log in &mut self.types {
            log.cursors.retain(|(name, _)| keep(name));
        }
    }

    pub(super) fn assign(&mut self, source: &Self) {
        (self.clock, self.is_running) = (source.clock, false);
        self.types.resize_with(source.types.len(), TypeLog::default);
        for (log, source) in self.types.iter_mut().zip(&source.types) {
            log.name.clone_from(&source.name);
            log.cursors.clone_from(&source.cursors);
            log.entries.clone_from(&source.entries);
            log.merged_len = source.merged_len;
            log.holders.clone_from(&source.holders);
        }
    }
}

impl Structure {
    /// Returns a type's log, and notes that the running subsystem has asked for it.
    fn ask(&self, component: &Descriptor) -> Option<&TypeLog> {
        // While no tracked type has a store, the engine doesn't note which subsystem runs.
        assert!(
            self.changes.is_running || self.rows_with_column(component.id).next().is_none(),
            "only a subsystem's `begin`, `step` and `end` can ask for the changes of `{}`: \
             move the query there, or use an event or a hook",
            short_type_name(component.type_name)
        );
        let log = self.changes.types.iter().find(|log| log.name == component.name());
        log.filter(|_| self.changes.is_running)
            .inspect(|log| log.is_asked.store(true, Ordering::Relaxed))
    }

    /// Returns the rows whose value was added, or added or changed, since the subsystem last asked.
    pub fn changed_rows(&self, component: &Descriptor, wanted: ChangeKind) -> Option<&RowSet> {
        let log = self.ask(component)?;
        let rows = if wanted == ChangeKind::Added { &log.added } else { &log.changed };
        Some(rows.get_or_fill(&self.tables, |rows| {
            let Some(entries) = log.unseen_by(&self.changes.subsystem) else {
                for location in self.rows_with_column(component.id) {
                    let is_holder = log.holders.get(location.id.slot()) == Some(&true);
                    rows.set(location, is_holder || !component.sparse);
                }
                return;
            };
            for entry in entries.iter().filter(|entry| entry.kind <= wanted) {
                if let Some(location) = self.locate(entry.id) {
                    rows.set(location, entry.kind != ChangeKind::Removed);
                }
            }
        }))
    }

    /// Returns the entities that have lost the value which they had when the subsystem last asked.
    pub fn removals(&self, component: &Descriptor) -> Vec<EntityId> {
        let entries = self.ask(component).and_then(|log| log.unseen_by(&self.changes.subsystem));
        let entries = entries.unwrap_or_default();
        if entries.iter().all(|entry| entry.kind != ChangeKind::Removed) {
            return Vec::new();
        }
        let mut firsts: Vec<_> =
            entries.iter().filter(|entry| entry.kind != ChangeKind::Changed).collect();
        firsts.sort_by_key(|entry| entry.id);
        firsts.dedup_by_key(|entry| entry.id);
        let removed = firsts.iter().filter(|entry| entry.kind == ChangeKind::Removed);
        removed.map(|entry| entry.id).collect()
    }
}

impl EntityStorage {
    /// Returns whether subsystems must run between `begin_reading_changes` and its `end`.
    #[inline(always)]
    pub(crate) fn tracks_changes(&self) -> bool {
        self.stores.tracked.len() | self.structure.changes.types.len() != 0
    }

    pub(crate) fn begin_reading_changes(&mut self, subsystem: &str) {
        self.settle();
        let changes = &mut self.structure.changes;
        for TypeLog { is_asked, added, changed, .. } in &mut changes.types {
            *is_asked.get_mut() = false;
            added.reset();
            changed.reset();
        }
        subsystem.clone_into(&mut changes.subsystem);
        changes.is_running = true;
    }

    /// A subsystem that failed may have missed changes, so it gets them again.
    pub(crate) fn end_reading_changes(&mut self, has_failed: bool) {
        self.settle();
        self.structure.changes.is_running = false;
        for position in 0..self.structure.changes.types.len() {
            let ChangeLog { clock, types, subsystem, .. } = &self.structure.changes;
            let (clock, log) = (*clock, &types[position]);
            if has_failed || !log.is_asked.load(Ordering::Relaxed) {
                continue;
            }
            let own = log.cursors.iter().position(|(name, _)| **name == **subsystem);
            let new =
                (own.is_none() && self.has_values(&log.name)).then(|| subsystem.as_str().into());
            let cursors = &mut self.structure.changes.types[position].cursors;
            match own {
                Some(own) => cursors[own].1 = clock,
                None => cursors.extend(new.map(|name| (name, clock))),
            }
        }
    }

    pub(crate) fn drop_seen_changes(&mut self) {
        self.settle();
        for log in &mut self.structure.changes.types {
            log.drop_seen();
        }
    }

    fn tracked_store(&self, name: &str) -> Option<&dyn AnyStore> {
        let mut stores = self.stores.tracked.iter().map(|&component| self.stores.get(component));
        stores.find(|store| store.descriptor().name() == name)
    }

    fn has_values(&self, name: &str) -> bool {
        self.tracked_store(name)
            .is_some_and(|store| self.structure.rows_with_value(store).next().is_some())
    }

    /// Empties the journals into the logs.
    fn settle(&mut self) {
        let Self { structure, stores, .. } = self;
        structure.changes.clock += 1;
        for tracked in 0..stores.tracked.len() {
            let store = stores.get_mut(stores.tracked[tracked]);
            let position = structure.changes.position(store.descriptor().name());
            if journal(store).touches.is_empty() {
                continue;
            }
            let mut log = mem::take(&mut structure.changes.types[position]);
            if !log.cursors.is_empty() {
                append_journal(store, structure, structure.changes.clock, &mut log.entries);
            }
            if store.descriptor().sparse {
                update_holders(store, structure, &mut log.holders);
            }
            structure.changes.types[position] = log;
            if let Some(journal) = store.watchers_mut().and_then(|all| all.journal.as_mut()) {
                journal.touches.clear();
            }
        }
    }
}

fn journal(store: &dyn AnyStore) -> &Journal {
    let journal = store.watchers().and_then(|watchers| watchers.journal.as_ref());
    journal.expect("a tracked type has a journal")
}

fn update_holders(store: &dyn AnyStore, structure: &Structure, holders: &mut Vec<bool>) {
    for (id, _) in &journal(store).touches {
        holders.resize(holders.len().max(id.slot() + 1), false);
        let occupant = structure.locations.occupant(id.index);
        holders[id.slot()] =
            occupant.and_then(|id| structure.locate(id)).is_some_and(|at| store.has(at));
    }
}

/// Appends the entries that a store's journal amounts to.
fn append_journal(
    store: &dyn AnyStore,
    structure: &Structure,
    stamp: u64,
    entries: &mut Vec<Entry>,
) {
    for &(id, touch) in &journal(store).touches {
        let value = || store.value(structure.locate(id)?);
        let kind = match touch {
            Touch::Lent(before) if value().is_none_or(|now| now.__digest() == Some(before)) => {
                continue;
            }
            Touch::Lent(_) | Touch::Changed => ChangeKind::Changed,
            Touch::Added => ChangeKind::Added,
            Touch::Removed => ChangeKind::Removed,
        };
        entries.push(Entry { stamp, kind, id });
    }
}
