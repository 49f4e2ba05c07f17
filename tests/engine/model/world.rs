//! The model of what a snapshot holds: entities, their order, and the hierarchy.

use std::collections::BTreeMap;

use super::ids::Ids;
use super::record::{Kind, Record};
use crate::common::*;

/// An archetype table is a layer and a set of dense components. Tables are ordered by both.
type TableKey = (i32, Vec<Kind>);

fn table_of(record: &Record) -> TableKey {
    (record.layer, record.values.keys().copied().filter(|kind| kind.is_dense()).collect())
}

#[derive(Clone, Default, PartialEq)]
pub struct World {
    pub records: BTreeMap<EntityId, Record>,
    tables: BTreeMap<TableKey, Vec<EntityId>>,
    pub ids: Ids,
    pub ticks: u64,
    pub score: i32,
}

impl World {
    pub fn contains(&self, id: EntityId) -> bool {
        self.records.contains_key(&id)
    }

    /// Returns the ids in iteration order: by layer, then table, then row.
    pub fn order(&self) -> Vec<EntityId> {
        self.tables.values().flatten().copied().collect()
    }

    /// Returns the children in the order of their ids.
    pub fn children(&self, parent: EntityId) -> Vec<EntityId> {
        let children = self.records.iter().filter(|(_, record)| record.parent == Some(parent));
        children.map(|(&id, _)| id).collect()
    }

    /// Returns `root` and its descendants, children before their parents.
    pub fn tree(&self, root: EntityId) -> Vec<EntityId> {
        self.children(root).into_iter().flat_map(|child| self.tree(child)).chain([root]).collect()
    }

    /// A new entity takes the last row of its table.
    pub fn insert(&mut self, id: EntityId, record: Record) {
        self.tables.entry(table_of(&record)).or_default().push(id);
        assert!(self.records.insert(id, record).is_none(), "the model spawned {id} twice");
    }

    /// An entity moves only if its table changes.
    pub fn replace(&mut self, id: EntityId, record: Record) {
        if table_of(&record) == table_of(&self.records[&id]) {
            self.records.insert(id, record);
        } else {
            self.remove_row(id);
            self.insert(id, record);
        }
    }

    /// Removes one entity. Its children lose their parent.
    pub fn remove(&mut self, id: EntityId) -> Record {
        for record in self.records.values_mut() {
            record.parent.take_if(|parent| *parent == id);
        }
        self.ids.release(id);
        self.remove_row(id)
    }

    /// The last row of the table takes the place of the one that leaves.
    fn remove_row(&mut self, id: EntityId) -> Record {
        let record = self.records.remove(&id).unwrap();
        let rows = self.tables.get_mut(&table_of(&record)).unwrap();
        rows.swap_remove(rows.iter().position(|&row| row == id).unwrap());
        self.tables.retain(|_, rows| !rows.is_empty());
        record
    }

    /// Returns what a save brings back: everything but transient components.
    pub fn saved(&self) -> Self {
        let mut saved = self.clone();
        for record in saved.records.values_mut() {
            record.values.remove(&Kind::Glow);
        }
        saved
    }
}
