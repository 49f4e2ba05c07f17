//! The changes that subsystems have yet to see, in a form that is equal for equal games.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ChangeKind, Cursor, Entry, append_journal};
use crate::component::{allocation, vec_bytes};
use crate::entity::EntityId;
use crate::world::EntityStorage;

/// For each type's name, the periods between the subsystems' cursors, oldest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct UnseenChanges(BTreeMap<String, Vec<Period>>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Period {
    /// The subsystems that have seen neither this period nor any later one.
    unseen_by: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<EntityId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    added: Vec<EntityId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed: Vec<EntityId>,
}

impl Period {
    fn lists(&self) -> [(ChangeKind, &Vec<EntityId>); 3] {
        use ChangeKind::{Added, Changed, Removed};
        [(Removed, &self.removed), (Added, &self.added), (Changed, &self.changed)]
    }

    fn list_mut(&mut self, kind: ChangeKind) -> &mut Vec<EntityId> {
        match kind {
            ChangeKind::Removed => &mut self.removed,
            ChangeKind::Added => &mut self.added,
            ChangeKind::Changed => &mut self.changed,
        }
    }
}

fn join_empty_periods(periods: impl Iterator<Item = Period>) -> Vec<Period> {
    let mut joined = Vec::<Period>::new();
    for mut period in periods {
        let is_empty = |last: &mut Period| last.lists().iter().all(|(_, list)| list.is_empty());
        period
            .unseen_by
            .extend(joined.pop_if(is_empty).into_iter().flat_map(|last| last.unseen_by));
        period.unseen_by.sort_unstable();
        joined.push(period);
    }
    joined
}

impl UnseenChanges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the types to which `rename` gives a name, and the entities that `keep` accepts.
    pub fn filtered(
        self,
        rename: impl Fn(&str) -> Option<&'static str>,
        keep: impl Fn(EntityId) -> bool,
    ) -> Self {
        let mut filtered = Self::default();
        for (name, mut periods) in self.0 {
            let Some(name) = rename(&name) else { continue };
            for Period { removed, added, changed, .. } in &mut periods {
                for list in [removed, added, changed] {
                    list.retain(|&id| keep(id));
                }
            }
            filtered.0.insert(name.to_owned(), join_empty_periods(periods.into_iter()));
        }
        filtered
    }

    /// Estimates the heap memory that it owns.
    pub fn bytes(&self) -> usize {
        let period_bytes = |period: &Period| {
            let lists = period.lists().map(|(_, ids)| vec_bytes(ids));
            let names = period.unseen_by.iter().map(|name| allocation(name.len()));
            vec_bytes(&period.unseen_by) + names.chain(lists).sum::<usize>()
        };
        let types = self.0.iter().map(|(name, periods)| {
            allocation(name.len())
                + vec_bytes(periods)
                + periods.iter().map(period_bytes).sum::<usize>()
        });
        // A B-tree's smallest node has room for 11 entries.
        allocation(11 * size_of::<(String, Vec<Period>)>()) + types.sum::<usize>()
    }
}

/// Reduces entries to those that some cursor can tell apart. Each gets the stamp that follows the
/// last cursor before it.
pub fn merge(mut entries: Vec<Entry>, cursors: &[Cursor]) -> Vec<Entry> {
    let mut cursors: Vec<_> = cursors.iter().map(|&(_, cursor)| cursor).collect();
    cursors.sort_unstable();
    entries.retain_mut(|entry| {
        let before = cursors[..cursors.partition_point(|&cursor| cursor < entry.stamp)].last();
        before.inspect(|&cursor| entry.stamp = cursor + 1).is_some()
    });
    entries.sort_by_key(|entry| entry.id);
    let mut merged = Vec::new();
    for of_entity in entries.chunk_by(|a, b| a.id == b.id) {
        let mut is_added = false;
        for period in of_entity.chunk_by(|a, b| a.stamp == b.stamp) {
            // A value that came and went within one period was seen by nobody.
            let structural = period.iter().filter(|entry| entry.kind != ChangeKind::Changed);
            let (first, last) = (structural.clone().next(), structural.clone().next_back());
            let added = last.filter(|entry| entry.kind == ChangeKind::Added);
            merged.extend(first.filter(|entry| entry.kind == ChangeKind::Removed));
            merged.extend(added);
            is_added = added.is_some();
        }
        merged
            .extend(of_entity.last().filter(|last| last.kind == ChangeKind::Changed && !is_added));
    }
    merged.sort_unstable();
    merged
}

impl EntityStorage {
    pub(crate) fn unseen_changes(&self) -> UnseenChanges {
        let changes = &self.structure.changes;
        let mut unseen = UnseenChanges::default();
        for log in changes.types.iter().filter(|log| !log.cursors.is_empty()) {
            let mut periods = BTreeMap::<u64, Period>::new();
            for (name, cursor) in &log.cursors {
                periods.entry(cursor + 1).or_default().unseen_by.push(name.to_string());
            }
            let mut entries = log.entries.clone();
            if let Some(store) = self.tracked_store(&log.name) {
                append_journal(store, &self.structure, changes.clock + 1, &mut entries);
            }
            for Entry { stamp, kind, id } in merge(entries, &log.cursors) {
                periods
                    .get_mut(&stamp)
                    .expect("each stamp follows a cursor")
                    .list_mut(kind)
                    .push(id);
            }
            unseen.0.insert(log.name.clone(), join_empty_periods(periods.into_values()));
        }
        unseen
    }

    /// Replaces the cursors and entries. The writes that restored the values so count as no change.
    pub(crate) fn set_unseen_changes(&mut self, unseen: &UnseenChanges) {
        self.settle();
        let changes = &mut self.structure.changes;
        for log in &mut changes.types {
            log.cursors.clear();
            log.entries.clear();
        }
        for (name, periods) in &unseen.0 {
            let position = changes.position(name);
            let log = &mut changes.types[position];
            for period in periods {
                let names = period.unseen_by.iter();
                log.cursors.extend(names.map(|name| (name.as_str().into(), changes.clock)));
                changes.clock += 1;
                for (kind, ids) in period.lists() {
                    log.entries.extend(ids.iter().map(|&id| Entry {
                        stamp: changes.clock,
                        kind,
                        id,
                    }));
                }
            }
        }
    }
}
