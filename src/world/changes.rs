//! Change detection: which values of tracked types each subsystem has yet to see.
//!
//! A store notes in its `Journal` each value that it lends, gains or loses. Before and after a
//! subsystem runs, `settle` compares the lent values with their digests, and moves what has really
//! changed into the `ChangeLog`, with a stamp. Each subsystem has a cursor: the stamp at which it
//! last finished. Its `Changed` and `Added` filters match the entries after that cursor.
//!
//! Stamps, and how far the journals have been settled, differ between a running game and its loaded
//! save. `unseen.rs` has the form without them, which saves, undo and recordings use.
//!
//! Invariants:
//! - The log has no cursors until a subsystem runs while an entity has a tracked component.
//! - A subsystem without a cursor sees every value as added.
//! - The log doesn't change while a subsystem runs.

mod row_set;
mod unseen;

use std::mem;
use std::sync::Arc;

use row_set::LazyRowSet;
pub use row_set::RowSet;
pub use unseen::UnseenChanges;

use super::{EntityStorage, Structure};
use crate::component::{AnyStore, Descriptor, Journal};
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

/// It is found by name, since a loaded save may list the removals of a type that has no store.
#[derive(Default)]
struct TypeLog {
    name: String,
    /// Sorted by stamp.
    entries: Vec<Entry>,
    /// The length of `entries` after they were last merged.
    merged_len: usize,
    /// The rows that match for the running subsystem.
    added: LazyRowSet,
    changed: LazyRowSet,
}

#[derive(Default)]
pub struct ChangeLog {
    /// The latest stamp.
    clock: u64,
    /// Sorted by the subsystems' names.
    cursors: Vec<(Arc<str>, u64)>,
    types: Vec<TypeLog>,
    /// The cursor of the subsystem that is running.
    since: Option<u64>,
}

impl ChangeLog {
    fn position(&self, subsystem: &str) -> Result<usize, usize> {
        self.cursors.binary_search_by(|(name, _)| (**name).cmp(subsystem))
    }

    fn type_log(&mut self, name: &str) -> &mut TypeLog {
        let position = self.types.iter().position(|log| log.name == name).unwrap_or_else(|| {
            self.types.push(TypeLog { name: name.to_owned(), ..TypeLog::default() });
            self.types.len() - 1
        });
        &mut self.types[position]
    }

    /// Drops the entries that every subsystem has seen.
    fn drop_seen(&mut self) {
        let oldest = self.cursors.iter().map(|&(_, cursor)| cursor).min().unwrap_or(u64::MAX);
        for log in &mut self.types {
            log.entries.drain(..log.entries.partition_point(|entry| entry.stamp <= oldest));
            // A paused subsystem holds entries back, so those of one entity must be merged.
            if log.entries.len() > 2 * log.merged_len + 1024 {
                log.entries = unseen::merge(mem::take(&mut log.entries), &self.cursors);
                log.merged_len = log.entries.len();
            }
        }
    }

    pub fn retain_subsystems(&mut self, keep: impl Fn(&str) -> bool) {
        self.cursors.retain(|(name, _)| keep(name));
    }

    pub(super) fn assign(&mut self, source: &Self) {
        (self.clock, self.since) = (source.clock, None);
        self.cursors.clone_from(&source.cursors);
        self.types.resize_with(source.types.len(), TypeLog::default);
        for (log, source) in self.types.iter_mut().zip(&source.types) {
            log.name.clone_from(&source.name);
            log.entries.clone_from(&source.entries);
            log.merged_len = source.merged_len;
        }
    }
}

impl Structure {
    /// Returns a type's log, and its entries that the running subsystem hasn't seen.
    fn unseen_entries(&self, component: &Descriptor) -> Option<(&TypeLog, &[Entry])> {
        let Some(since) = self.changes.since else {
            // While no tracked type has a store, the engine doesn't note which subsystem runs.
            assert!(
                self.rows_with_column(component.id).next().is_none(),
                "only a subsystem's `begin`, `step` and `end` can ask for the changes of `{}`: \
                 move the query there, or use an event or a hook",
                short_type_name(component.type_name)
            );
            return None;
        };
        let log = self.changes.types.iter().find(|log| log.name == component.name())?;
        Some((log, &log.entries[log.entries.partition_point(|entry| entry.stamp <= since)..]))
    }

    /// Returns the rows whose value was added, or added or changed, since the subsystem last ran.
    pub fn changed_rows(&self, component: &Descriptor, wanted: ChangeKind) -> Option<&RowSet> {
        let (log, entries) = self.unseen_entries(component)?;
        let rows = if wanted == ChangeKind::Added { &log.added } else { &log.changed };
        Some(rows.get_or_fill(&self.tables, |rows| {
            for entry in entries.iter().filter(|entry| entry.kind <= wanted) {
                if let Some(location) = self.locate(entry.id) {
                    rows.set(location, entry.kind != ChangeKind::Removed);
                }
            }
        }))
    }

    /// Returns the entities that have lost the value which they had when the subsystem last ran.
    pub fn removals(&self, component: &Descriptor) -> Vec<EntityId> {
        let entries = self.unseen_entries(component).map_or(&[][..], |(_, entries)| entries);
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
        self.stores.tracked.len() | self.structure.changes.cursors.len() != 0
    }

    pub(crate) fn begin_reading_changes(&mut self, subsystem: &str) {
        self.settle();
        let Self { structure, stores, .. } = self;
        let log = &mut structure.changes;
        for TypeLog { added, changed, .. } in &mut log.types {
            added.reset();
            changed.reset();
        }
        let cursor = log.position(subsystem).ok().map(|position| log.cursors[position].1);
        log.since = Some(cursor.unwrap_or(u64::MAX));
        if cursor.is_some() {
            return;
        }
        for &component in &stores.tracked {
            let store = stores.get(component);
            let (log, _) = structure.unseen_entries(store.descriptor()).expect("it was settled");
            for rows in [&log.added, &log.changed] {
                rows.get_or_fill(&structure.tables, |rows| {
                    for location in structure.rows_with_column(component) {
                        rows.set(location, store.has(location));
                    }
                });
            }
        }
    }

    /// A subsystem that failed may have missed changes, so it gets them again.
    pub(crate) fn end_reading_changes(&mut self, subsystem: &str, has_failed: bool) {
        self.settle();
        self.structure.changes.since = None;
        if has_failed || (self.structure.changes.cursors.is_empty() && !self.has_tracked_values()) {
            return;
        }
        let log = &mut self.structure.changes;
        match log.position(subsystem) {
            Ok(position) => log.cursors[position].1 = log.clock,
            Err(position) => log.cursors.insert(position, (subsystem.into(), log.clock)),
        }
    }

    pub(crate) fn drop_seen_changes(&mut self) {
        self.settle();
        self.structure.changes.drop_seen();
    }

    fn has_tracked_values(&self) -> bool {
        self.stores.tracked.iter().any(|&component| {
            let mut rows = self.structure.rows_with_column(component);
            rows.any(|location| self.stores.has(component, location))
        })
    }

    /// Empties the journals into the log.
    fn settle(&mut self) {
        let Self { structure, stores, .. } = self;
        structure.changes.clock += 1;
        for position in 0..stores.tracked.len() {
            let store = stores.get_mut(stores.tracked[position]);
            let name = store.descriptor().name();
            let mut entries = mem::take(&mut structure.changes.type_log(name).entries);
            append_journal(store, structure, structure.changes.clock, &mut entries);
            journal_mut(store).clear();
            structure.changes.type_log(name).entries = entries;
        }
    }
}

fn journal_mut(store: &mut dyn AnyStore) -> &mut Journal {
    let journal = store.watchers_mut().and_then(|watchers| watchers.journal.as_mut());
    journal.expect("a tracked type has a journal")
}

/// Appends the entries that a store's journal amounts to.
fn append_journal(
    store: &dyn AnyStore,
    structure: &Structure,
    stamp: u64,
    entries: &mut Vec<Entry>,
) {
    let journal = store.watchers().and_then(|watchers| watchers.journal.as_ref());
    for touch in &journal.expect("a tracked type has a journal").touches {
        let mut push = |kind| entries.push(Entry { stamp, kind, id: touch.id });
        if touch.is_removed {
            push(ChangeKind::Removed);
        }
        match structure.locate(touch.id).and_then(|location| store.value(location)) {
            Some(_) if touch.is_added => push(ChangeKind::Added),
            Some(value) if touch.has_changed(value) => push(ChangeKind::Changed),
            _ => {}
        }
    }
}
