//! The store of a component type that is unknown to this build.
//!
//! A file can name thousands of such types, and no query asks for one. So this store gives up dense
//! columns, and takes memory only for the values that it holds.

use std::any::Any;

use hashbrown::{HashMap, HashSet};

use super::{AnyStore, BoxedCopies, Copies, DirtyFlags, Location, TableId, TableRows};
use crate::component::runtime::Unknown;
use crate::component::{Component, Descriptor, Pools};
use crate::id::EntityId;

struct UnknownStore {
    descriptor: Descriptor,
    /// The archetype tables that count as having a column.
    tables: HashSet<TableId>,
    /// The values by table and row.
    values: HashMap<(TableId, u32), Unknown>,
    dirty: DirtyFlags,
}

pub fn new_unknown_store(descriptor: Descriptor) -> Box<dyn AnyStore> {
    let (tables, values, dirty) = Default::default();
    Box::new(UnknownStore { descriptor, tables, values, dirty })
}

impl UnknownStore {
    fn swap_remove(&mut self, (table, row): (TableId, u32), last: u32) -> Option<Unknown> {
        let removed = self.values.remove(&(table, row));
        if let Some(moved) = self.values.remove(&(table, last)) {
            self.values.insert((table, row), moved);
        }
        removed
    }
}

impl AnyStore for UnknownStore {
    fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    fn add_column(&mut self, table: TableId) -> bool {
        self.tables.insert(table)
    }

    fn reserve(&mut self, _: TableId, _: usize) {}

    /// Only empty tables are removed, so they have no values to drop.
    fn remove_columns(&mut self, is_removed: &dyn Fn(TableId) -> bool) {
        self.tables.retain(|&table| !is_removed(table));
    }

    fn sort(&mut self, _: &dyn Fn(TableId) -> u32) {}

    fn column_lengths(&self) -> Vec<(TableId, usize)> {
        let mut lengths: HashMap<_, _> = self.tables.iter().map(|&table| (table, 0)).collect();
        for &(table, row) in self.values.keys() {
            let len = lengths.entry(table).or_insert(usize::MAX);
            *len = (row as usize + 1).max(*len);
        }
        lengths.into_iter().collect()
    }

    fn has(&self, location: Location) -> bool {
        self.value(location).is_some()
    }

    fn value(&self, location: Location) -> Option<&dyn Component> {
        Some(self.values.get(&(location.table, location.row))?)
    }

    fn put_boxed(&mut self, location: Location, value: Box<dyn Component>) {
        self.dirty.mark(location.id);
        let value = value.downcast().expect("one id, one type");
        self.values.insert((location.table, location.row), *value);
    }

    fn drop_value(&mut self, location: Location, _: &mut Pools) {
        if self.values.remove(&(location.table, location.row)).is_some() {
            self.dirty.mark(location.id);
        }
    }

    fn take_row(&mut self, location: Location, last: u32) -> Option<Box<dyn Component>> {
        Some(Box::new(self.swap_remove((location.table, location.row), last)?))
    }

    fn drop_rows(&mut self, rows: &[Location], last: u32, _: &mut Pools) {
        for (location, removed) in rows.iter().zip(0..) {
            self.swap_remove((location.table, location.row), last - removed);
        }
    }

    fn move_row(&mut self, _: EntityId, from: (TableId, u32), last: u32, to: (TableId, u32)) {
        if let Some(value) = self.swap_remove(from, last) {
            self.values.insert(to, value);
        }
    }

    fn dirty(&self) -> &DirtyFlags {
        &self.dirty
    }

    fn dirty_mut(&mut self) -> &mut DirtyFlags {
        &mut self.dirty
    }

    fn copy(&self, rows: TableRows) -> Box<dyn Copies> {
        Box::new(BoxedCopies(rows.locations().map(|at| Some(self.value(at)?.__clone())).collect()))
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        self.dirty.stop();
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.tables.clone_from(&source.tables);
        self.values.clone_from(&source.values);
    }
}
