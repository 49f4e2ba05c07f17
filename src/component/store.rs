//! All values of one component type: a column for each table that has it.

mod copies;
mod declared;
mod dirty;

use std::any::Any;

use copies::Typed;
pub use copies::{Copies, LocationIter};
pub use declared::{DeclaredStore, new_declared_store};
pub use dirty::{DirtyBits, DirtyFlags};

use super::{ColumnCell, Component, Descriptor, Manager, Pools, StorageKind};
use crate::id::EntityId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

impl TableId {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entity, and where its values lie.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub id: EntityId,
    pub table: TableId,
    pub row: u32,
}

pub type CellOf<T> = <<T as Component>::__Storage as StorageKind<T>>::Cell;
pub type ManagerOf<T> = <<T as Component>::__Storage as StorageKind<T>>::Manager;

pub const fn is_sparse<T: Component>() -> bool {
    <CellOf<T> as ColumnCell<T>>::SPARSE
}

pub struct Column<C> {
    table: TableId,
    pub cells: Vec<C>,
}

pub struct Store<T: Component> {
    /// For each table, the position of its column, or `ABSENT`.
    pub positions: Vec<u32>,
    /// In the order of their tables once sorted, so that a query can split them front to back.
    pub columns: Vec<Column<CellOf<T>>>,
    pub manager: ManagerOf<T>,
    /// `put` leaves it to its callers, since a spawn needs no mark.
    pub dirty: DirtyFlags,
    descriptor: Descriptor,
}

const ABSENT: u32 = u32::MAX;

impl<T: Component> Store<T> {
    pub fn new(descriptor: Descriptor) -> Self {
        let (positions, columns, manager, dirty) = Default::default();
        Self { positions, columns, manager, dirty, descriptor }
    }

    #[inline(always)]
    pub fn cells(&self, table: TableId) -> Option<&Vec<CellOf<T>>> {
        let position = *self.positions.get(table.index())?;
        Some(&self.columns.get(position as usize)?.cells)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self, table: TableId) -> Option<&mut Vec<CellOf<T>>> {
        Some(self.cells_and_manager(table)?.0)
    }

    #[inline(always)]
    fn cells_and_manager(
        &mut self,
        table: TableId,
    ) -> Option<(&mut Vec<CellOf<T>>, &mut ManagerOf<T>)> {
        let position = *self.positions.get(table.index())?;
        Some((&mut self.columns.get_mut(position as usize)?.cells, &mut self.manager))
    }

    #[inline(always)]
    pub fn get(&self, location: Location) -> Option<&T> {
        let cell = self.cells(location.table)?.get(location.row as usize);
        cell.and_then(ColumnCell::peek).or_else(|| self.manager.get(location.id))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, location: Location) -> Option<&mut T> {
        let position = *self.positions.get(location.table.index())?;
        let cell = self.columns.get_mut(position as usize)?.cells.get_mut(location.row as usize);
        let value =
            cell.and_then(ColumnCell::peek_mut).or_else(|| self.manager.get_mut(location.id))?;
        self.dirty.mark(location.id);
        Some(value)
    }

    #[inline(always)]
    pub fn put(&mut self, location: Location, value: T) -> &mut T {
        let (cells, manager) =
            self.cells_and_manager(location.table).expect("the column was opened");
        if !T::__Storage::MANAGED {
            return ColumnCell::put(cells, location.row as usize, value);
        }
        cells.get_mut(location.row as usize).and_then(ColumnCell::<T>::vacate);
        manager.add(location.id, value);
        manager.get_mut(location.id).expect("a `Manager` has the value that it was just given")
    }

    #[inline]
    pub fn vacate(&mut self, location: Location) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(location.table)?;
        let cell = cells.get_mut(location.row as usize);
        let value = cell.and_then(ColumnCell::vacate).or_else(|| manager.remove(location.id))?;
        self.dirty.mark(location.id);
        Some(value)
    }

    #[inline]
    pub fn swap_remove(&mut self, location: Location, last: u32) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(location.table)?;
        ColumnCell::swap_remove(cells, location.row as usize, last as usize)
            .or_else(|| manager.remove(location.id))
    }

    fn reindex(&mut self) {
        for (position, column) in self.columns.iter().enumerate() {
            self.positions[column.table.index()] = position as u32;
        }
    }
}

/// A store, to code that doesn't know its type. `last` is always the table's last row.
pub trait AnyStore: Any + Send + Sync {
    fn descriptor(&self) -> &Descriptor;
    /// Gives `table` a column. False if it had one.
    fn open(&mut self, table: TableId) -> bool;
    fn reserve(&mut self, table: TableId, rows: usize);
    /// Drops the columns of the tables that are `gone`.
    fn close(&mut self, gone: &dyn Fn(TableId) -> bool);
    fn sort(&mut self, rank: &dyn Fn(TableId) -> u32);
    /// Returns each column's table and length, in the order of the columns.
    fn column_lengths(&self) -> Vec<(TableId, usize)>;
    fn has(&self, location: Location) -> bool;
    fn value(&self, location: Location) -> Option<&dyn Component>;
    fn put_boxed(&mut self, location: Location, value: Box<dyn Component>);
    /// Drops a loose value, and leaves all rows in place.
    fn drop_value(&mut self, location: Location, pools: &mut Pools);
    fn take_row(&mut self, location: Location, last: u32) -> Option<Box<dyn Component>>;
    /// Removes rows of one table in turn; `last` is as before the first.
    fn drop_rows(&mut self, rows: &[Location], last: u32, pools: &mut Pools);
    /// Tables and rows, not places, since those would be passed through memory.
    fn move_row(&mut self, from: (TableId, u32), last: u32, to: (TableId, u32));
    /// Gives a manager back what mutable queries took from it.
    fn return_managed<'a>(&mut self, ids: &dyn Fn(TableId) -> &'a [EntityId]);
    /// Becomes a clone of `source`, a store of the same type, reusing buffers.
    fn assign(&mut self, source: &dyn AnyStore);

    fn dirty(&self) -> &DirtyFlags;
    fn dirty_mut(&mut self) -> &mut DirtyFlags;
    /// Clones the values of `count` places.
    fn copy(&self, locations: LocationIter, count: usize) -> Box<dyn Copies>;

    /// Clears `keep[row]` wherever having a value differs from `wanted`.
    fn sieve(&self, table: TableId, ids: &[EntityId], wanted: bool, keep: &mut [bool]) {
        for ((&id, keep), row) in ids.iter().zip(keep).zip(0..) {
            *keep &= self.has(Location { id, table, row }) == wanted;
        }
    }
}

impl<T: Component + Clone> AnyStore for Store<T> {
    fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    fn open(&mut self, table: TableId) -> bool {
        if self.cells(table).is_some() {
            return false;
        }
        if self.positions.len() <= table.index() {
            self.positions.resize(table.index() + 1, ABSENT);
        }
        self.positions[table.index()] = self.columns.len() as u32;
        self.columns.push(Column { table, cells: Vec::new() });
        true
    }

    fn reserve(&mut self, table: TableId, rows: usize) {
        let cells = self.cells_mut(table).expect("the table has this component");
        cells.reserve_exact(rows.saturating_sub(cells.len()));
    }

    fn close(&mut self, gone: &dyn Fn(TableId) -> bool) {
        self.columns.retain(|column| {
            self.positions[column.table.index()] = ABSENT;
            !gone(column.table)
        });
        self.reindex();
    }

    fn sort(&mut self, rank: &dyn Fn(TableId) -> u32) {
        self.columns.sort_unstable_by_key(|column| rank(column.table));
        self.reindex();
    }

    fn column_lengths(&self) -> Vec<(TableId, usize)> {
        // Through `positions`, so that a stale entry there shows as a wrong length.
        let len = |table| self.cells(table).map_or(usize::MAX, Vec::len);
        self.columns.iter().map(|column| (column.table, len(column.table))).collect()
    }

    #[inline]
    fn has(&self, location: Location) -> bool {
        let cell = self.cells(location.table).and_then(|cells| cells.get(location.row as usize));
        cell.and_then(ColumnCell::<T>::peek).is_some() || self.manager.has(location.id)
    }

    fn value(&self, location: Location) -> Option<&dyn Component> {
        Some(self.get(location)?)
    }

    fn put_boxed(&mut self, location: Location, value: Box<dyn Component>) {
        let value = (value as Box<dyn Any>).downcast().expect("values under one id have one type");
        self.dirty.mark(location.id);
        self.put(location, *value);
    }

    fn drop_value(&mut self, location: Location, pools: &mut Pools) {
        pools.recycle(self.vacate(location));
    }

    fn take_row(&mut self, location: Location, last: u32) -> Option<Box<dyn Component>> {
        Some(Box::new(self.swap_remove(location, last)?))
    }

    fn drop_rows(&mut self, rows: &[Location], last: u32, pools: &mut Pools) {
        let (cells, manager) =
            self.cells_and_manager(rows[0].table).expect("the table has this component");
        for (removed, location) in rows.iter().enumerate() {
            let value: Option<T> =
                ColumnCell::swap_remove(cells, location.row as usize, last as usize - removed);
            pools.recycle(value.or_else(|| manager.remove(location.id)));
        }
    }

    fn move_row(&mut self, from: (TableId, u32), last: u32, to: (TableId, u32)) {
        let cells = self.cells_mut(from.0).expect("the table has this component");
        if let Some(value) = ColumnCell::<T>::swap_remove(cells, from.1 as usize, last as usize) {
            ColumnCell::put(
                self.cells_mut(to.0).expect("the column was opened"),
                to.1 as usize,
                value,
            );
        }
    }

    fn return_managed<'a>(&mut self, ids: &dyn Fn(TableId) -> &'a [EntityId]) {
        for Column { table, cells } in self.columns.iter_mut().filter(|_| T::__Storage::MANAGED) {
            for (mut cell, &id) in cells.drain(..).zip(ids(*table)) {
                if let Some(value) = ColumnCell::<T>::vacate(&mut cell) {
                    self.manager.add(id, value);
                }
            }
        }
    }

    fn dirty(&self) -> &DirtyFlags {
        &self.dirty
    }

    fn dirty_mut(&mut self) -> &mut DirtyFlags {
        &mut self.dirty
    }

    fn copy(&self, locations: LocationIter, count: usize) -> Box<dyn Copies> {
        Box::new(Typed::of(self, locations, count))
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        self.dirty.stop();
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.positions.clone_from(&source.positions);
        self.manager.clone_from(&source.manager);
        let empty = || Column { table: TableId::NONE, cells: Vec::new() };
        self.columns.resize_with(source.columns.len(), empty);
        for (column, source) in self.columns.iter_mut().zip(&source.columns) {
            column.table = source.table;
            ColumnCell::<T>::copy(&mut column.cells, &source.cells);
        }
    }
}
