//! The changes that subsystems have yet to see, in a form that is equal for equal games.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ChangeKind, ChangeLog, Entry, TypeLog, append_journal, journal_mut};
use crate::component::{allocation, vec_bytes};
use crate::entity::EntityId;
use crate::world::EntityStorage;

/// The periods between the subsystems' last runs, oldest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct UnseenChanges(Vec<Period>);

type IdsByType = BTreeMap<String, Vec<EntityId>>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Period {
    /// The subsystems that have seen neither this period nor any later one.
    unseen_by: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    removed: IdsByType,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    added: IdsByType,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    changed: IdsByType,
}

impl Period {
    fn lists(&self) -> [(ChangeKind, &IdsByType); 3] {
        use ChangeKind::{Added, Changed, Removed};
        [(Removed, &self.removed), (Added, &self.added), (Changed, &self.changed)]
    }

    fn add(&mut self, kind: ChangeKind, name: &str, ids: impl Iterator<Item = EntityId>) {
        let list = match kind {
            ChangeKind::Removed => &mut self.removed,
            ChangeKind::Added => &mut self.added,
            ChangeKind::Changed => &mut self.changed,
        };
        let ids: Vec<_> = ids.collect();
        if !ids.is_empty() {
            list.insert(name.to_owned(), ids);
        }
    }
}

impl UnseenChanges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the types to which `rename` gives a name, and the entities that `keep` accepts.
    pub fn filtered(
        &self,
        rename: impl Fn(&str) -> Option<&'static str>,
        keep: impl Fn(EntityId) -> bool,
    ) -> Self {
        Self::join_empty_periods(self.0.iter().map(|old| {
            let mut new = Period { unseen_by: old.unseen_by.clone(), ..Period::default() };
            for (kind, list) in old.lists() {
                for (name, ids) in list.iter().filter_map(|(name, ids)| Some((rename(name)?, ids)))
                {
                    new.add(kind, name, ids.iter().copied().filter(|&id| keep(id)));
                }
            }
            new
        }))
    }

    fn join_empty_periods(periods: impl Iterator<Item = Period>) -> Self {
        let mut joined = Vec::<Period>::new();
        for mut period in periods {
            let is_empty = |last: &mut Period| last.lists().iter().all(|(_, list)| list.is_empty());
            period.unseen_by.extend(joined.pop_if(is_empty).into_iter().flat_map(|p| p.unseen_by));
            period.unseen_by.sort_unstable();
            joined.push(period);
        }
        Self(joined)
    }

    /// Estimates the heap memory that it owns.
    pub fn bytes(&self) -> usize {
        let period_bytes = |period: &Period| {
            let lists = period.lists().into_iter().flat_map(|(_, list)| list);
            let lists = lists.map(|(name, ids)| allocation(name.len()) + vec_bytes(ids));
            let names = period.unseen_by.iter().map(|name| allocation(name.len()));
            vec_bytes(&period.unseen_by) + names.chain(lists).sum::<usize>()
        };
        vec_bytes(&self.0) + self.0.iter().map(period_bytes).sum::<usize>()
    }
}

/// Reduces entries to those that some cursor can tell apart. Each gets the stamp that follows the
/// last cursor before it.
pub fn merge(mut entries: Vec<Entry>, cursors: &[(Arc<str>, u64)]) -> Vec<Entry> {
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
        let log = &self.structure.changes;
        if log.cursors.is_empty() {
            return UnseenChanges::default();
        }
        let mut periods = BTreeMap::<u64, Period>::new();
        for (name, cursor) in &log.cursors {
            periods.entry(cursor + 1).or_default().unseen_by.push(name.to_string());
        }
        let mut by_name = BTreeMap::<&str, Vec<Entry>>::new();
        for TypeLog { name, entries, .. } in &log.types {
            by_name.insert(name, entries.clone());
        }
        for store in self.stores.tracked.iter().map(|&component| self.stores.get(component)) {
            let entries = by_name.entry(store.descriptor().name()).or_default();
            append_journal(store, &self.structure, log.clock + 1, entries);
        }
        for (name, entries) in by_name {
            let merged = merge(entries, &log.cursors);
            for list in merged.chunk_by(|a, b| (a.stamp, a.kind) == (b.stamp, b.kind)) {
                let period = periods.get_mut(&list[0].stamp).expect("each stamp follows a cursor");
                period.add(list[0].kind, name, list.iter().map(|entry| entry.id));
            }
        }
        UnseenChanges::join_empty_periods(periods.into_values())
    }

    /// Replaces the log, and discards the journals: they hold the writes that restored the values.
    pub(crate) fn set_unseen_changes(&mut self, unseen: &UnseenChanges) {
        for position in 0..self.stores.tracked.len() {
            journal_mut(self.stores.get_mut(self.stores.tracked[position])).clear();
        }
        let mut log = ChangeLog::default();
        for period in &unseen.0 {
            for name in &period.unseen_by {
                if let Err(position) = log.position(name) {
                    log.cursors.insert(position, (name.as_str().into(), log.clock));
                }
            }
            log.clock += 1;
            let stamp = log.clock;
            for (kind, list) in period.lists() {
                for (name, ids) in list {
                    let entries = ids.iter().map(|&id| Entry { stamp, kind, id });
                    log.type_log(name).entries.extend(entries);
                }
            }
        }
        self.structure.changes = log;
    }
}
