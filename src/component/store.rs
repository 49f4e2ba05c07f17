//! Component stores, each of which holds every value of one component type.
//!
//! A `Store<T>` has one column for each archetype table that contains `T`. A value is found from
//! its entity's `Location`: the table id selects the column, and the row selects the cell. Because
//! columns are grouped by type, a query can borrow whole stores and needs no `unsafe`.
//!
//! `AnyStore` is the type-erased interface. `DeclaredStore` and `UnknownStore` also implement it,
//! for components without a Rust type. `dirty.rs` and `copies.rs` track and clone values for undo.
//! `watchers.rs` passes each write on to a tracked type's `Journal` and a relation's `LinkIndex`.
//!
//! Invariants:
//! - `positions` maps each table that has a column to that column, and any other table to none.
//! - A store doesn't know which entity is in a row. Its caller must mirror every row that a table
//!   adds, moves or removes.
//! - A managed value is either in the manager or in its cell, never in both.

mod copies;
mod declared;
mod dirty;
mod journal;
mod link_index;
mod table_map;
mod unknown;
mod watchers;

use std::any::Any;

use copies::{BoxedCopies, TypedCopies};
pub use copies::{Copies, TableRows};
pub use declared::{DeclaredStore, new_declared_store};
pub use dirty::{DirtyBits, DirtyFlags};
pub use journal::{Journal, Touch};
pub use link_index::{LinkIndex, OnTargetDespawn};
use table_map::TableMap;
pub use unknown::new_unknown_store;
pub use watchers::{Watchers, is_watched};

use super::{ColumnCell, Component, Descriptor, Manager, Pools, StorageKind};
use crate::id::EntityId;
use crate::sort::sort_by_key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

impl TableId {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entity's id, with the archetype table and row that hold it.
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
    /// Whether all its values count as dirty, whatever their own flags say.
    pub is_dirty: bool,
    pub cells: Vec<C>,
}

impl<C> Column<C> {
    fn new(table: TableId) -> Self {
        Self { table, is_dirty: false, cells: Vec::new() }
    }
}

pub struct Store<T: Component> {
    /// The position of each table's column in `columns`, or `ABSENT`. It is indexed by table id.
    pub positions: Vec<u32>,
    /// Once sorted, the columns are in table order, so that a query can split them front to back.
    pub columns: Vec<Column<CellOf<T>>>,
    pub manager: ManagerOf<T>,
    /// `put` leaves setting these flags to its callers, since a spawn doesn't need to.
    pub dirty: DirtyFlags,
    pub watchers: Option<Box<Watchers>>,
    descriptor: Descriptor,
}

pub const ABSENT: u32 = u32::MAX;

impl<T: Component> Store<T> {
    pub fn new(descriptor: Descriptor) -> Self {
        let (positions, columns, manager, dirty) = Default::default();
        let watchers = Watchers::new(&descriptor);
        Self { positions, columns, manager, dirty, watchers, descriptor }
    }

    /// Takes on empty columns for the tables of `source`. Its writes are not watched.
    pub fn copy_layout(&mut self, source: &Self) {
        let columns = source.columns.iter().map(|column| Column::new(column.table));
        (self.positions, self.columns) = (source.positions.clone(), columns.collect());
        self.watchers = None;
    }

    /// Tells the watchers, if the type has any.
    #[inline(always)]
    pub fn note(&mut self, id: EntityId, touch: Touch) {
        if is_watched::<T>()
            && let Some(watchers) = &mut self.watchers
        {
            watchers.note(id, touch);
        }
    }

    #[inline(always)]
    fn column(&self, table: TableId) -> Option<&Column<CellOf<T>>> {
        self.columns.get(*self.positions.get(table.index())? as usize)
    }

    #[inline(always)]
    fn column_mut(&mut self, table: TableId) -> Option<&mut Column<CellOf<T>>> {
        self.columns.get_mut(*self.positions.get(table.index())? as usize)
    }

    #[inline(always)]
    pub fn cells(&self, table: TableId) -> Option<&Vec<CellOf<T>>> {
        Some(&self.column(table)?.cells)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self, table: TableId) -> Option<&mut Vec<CellOf<T>>> {
        Some(&mut self.column_mut(table)?.cells)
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
        if is_watched::<T>()
            && let Some(watchers) = &mut self.watchers
        {
            watchers.lend(location.id, value);
        }
        Some(value)
    }

    /// Adds or replaces the entity's value. Its table must have a column in this store.
    #[inline(always)]
    pub fn put(&mut self, location: Location, value: T) -> &mut T {
        let is_new = is_watched::<T>() && self.get(location).is_none();
        self.note(location.id, if is_new { Touch::Added } else { Touch::Changed });
        let (cells, manager) =
            self.cells_and_manager(location.table).expect("the table has a column");
        if !T::__Storage::MANAGED {
            return ColumnCell::put(cells, location.row as usize, value);
        }
        cells.get_mut(location.row as usize).and_then(ColumnCell::<T>::vacate);
        manager.add(location.id, value);
        manager.get_mut(location.id).expect("a `Manager` has the value that it was just given")
    }

    /// Removes a sparse or managed value, and leaves all rows in place.
    #[inline]
    pub fn vacate(&mut self, location: Location) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(location.table)?;
        let cell = cells.get_mut(location.row as usize);
        let value = cell.and_then(ColumnCell::vacate).or_else(|| manager.remove(location.id))?;
        self.dirty.mark(location.id);
        self.note(location.id, Touch::Removed);
        Some(value)
    }

    #[inline]
    pub fn swap_remove(&mut self, location: Location, last: u32) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(location.table)?;
        let value = ColumnCell::swap_remove(cells, location.row as usize, last as usize)
            .or_else(|| manager.remove(location.id))?;
        self.note(location.id, Touch::Removed);
        Some(value)
    }

    fn reindex(&mut self) {
        for (position, column) in self.columns.iter().enumerate() {
            self.positions[column.table.index()] = position as u32;
        }
    }
}

/// A type-erased store. In every method, `last` is the index of the table's last row.
pub trait AnyStore: Any + Send + Sync {
    fn descriptor(&self) -> &Descriptor;
    /// Takes over any save name that the type was given after the store was created.
    fn refresh_descriptor(&mut self) {}
    /// Adds a column for `table`. Returns `false` if it already had one.
    fn add_column(&mut self, table: TableId) -> bool;
    fn reserve(&mut self, table: TableId, rows: usize);
    /// Drops the column of each table for which `is_removed` returns `true`.
    fn remove_columns(&mut self, is_removed: &dyn Fn(TableId) -> bool);
    /// Sorts the columns by the rank of their tables.
    fn sort(&mut self, rank: &dyn Fn(TableId) -> u32);
    /// Returns each column's table and length, in the order of the columns.
    fn column_lengths(&self) -> Vec<(TableId, usize)>;
    fn has(&self, location: Location) -> bool;
    fn value(&self, location: Location) -> Option<&dyn Component>;
    fn put_boxed(&mut self, location: Location, value: Box<dyn Component>);
    /// Drops a sparse value, and leaves all rows in place.
    fn drop_value(&mut self, location: Location, pools: &mut Pools);
    fn take_row(&mut self, location: Location, last: u32) -> Option<Box<dyn Component>>;
    /// Swap-removes several rows of one table in turn. `last` is the last row before any removal.
    fn drop_rows(&mut self, rows: &[Location], last: u32, pools: &mut Pools);
    /// Moves a row's value to another table. It takes pairs of table and row, because a `Location`
    /// would be passed through memory instead of registers.
    fn move_row(&mut self, id: EntityId, from: (TableId, u32), last: u32, to: (TableId, u32));
    /// Returns to the manager the values that mutable queries took out of it.
    fn return_managed<'a>(&mut self, _ids: &dyn Fn(TableId) -> &'a [EntityId]) {}
    /// Copies the state of `source`, which must be a store of the same type, reusing buffers.
    fn assign(&mut self, source: &dyn AnyStore);

    fn dirty(&self) -> &DirtyFlags;
    fn dirty_mut(&mut self) -> &mut DirtyFlags;
    /// Returns whether the table's whole column was lent mutably, which sets none of the `dirty` flags.
    fn is_column_dirty(&self, _table: TableId) -> bool {
        false
    }
    /// Starts tracking writes, with nothing dirty.
    fn reset_dirty(&mut self) {
        self.dirty_mut().reset();
    }
    fn watchers(&self) -> Option<&Watchers> {
        None
    }
    fn watchers_mut(&mut self) -> Option<&mut Watchers> {
        None
    }
    /// Clones the values in `rows`.
    fn copy(&self, rows: TableRows) -> Box<dyn Copies>;

    /// Clears `keep[row]` for each row where the presence of a value differs from `wanted`.
    fn filter_rows(&self, table: TableId, ids: &[EntityId], wanted: bool, keep: &mut [bool]) {
        for ((&id, keep), row) in ids.iter().zip(keep).zip(0..) {
            *keep &= self.has(Location { id, table, row }) == wanted;
        }
    }
}

impl<T: Component + Clone> AnyStore for Store<T> {
    fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    fn refresh_descriptor(&mut self) {
        self.descriptor = self.descriptor.with_registered_name();
    }

    fn add_column(&mut self, table: TableId) -> bool {
        if self.cells(table).is_some() {
            return false;
        }
        if self.positions.len() <= table.index() {
            self.positions.resize(table.index() + 1, ABSENT);
        }
        self.positions[table.index()] = self.columns.len() as u32;
        self.columns.push(Column::new(table));
        true
    }

    fn reserve(&mut self, table: TableId, rows: usize) {
        let cells = self.cells_mut(table).expect("the table has this component");
        cells.reserve_exact(rows.saturating_sub(cells.len()));
    }

    fn remove_columns(&mut self, is_removed: &dyn Fn(TableId) -> bool) {
        self.columns.retain(|column| {
            self.positions[column.table.index()] = ABSENT;
            !is_removed(column.table)
        });
        self.reindex();
    }

    fn sort(&mut self, rank: &dyn Fn(TableId) -> u32) {
        sort_by_key(&mut self.columns, |column| rank(column.table));
        self.reindex();
    }

    fn column_lengths(&self) -> Vec<(TableId, usize)> {
        // This goes through `positions`, so that a stale entry there shows as a wrong length.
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
        if is_watched::<T>() {
            for (removed, &location) in (0..).zip(rows) {
                pools.recycle(self.swap_remove(location, last - removed));
            }
            return;
        }
        let (cells, manager) =
            self.cells_and_manager(rows[0].table).expect("the table has this component");
        for (removed, location) in rows.iter().enumerate() {
            let value: Option<T> =
                ColumnCell::swap_remove(cells, location.row as usize, last as usize - removed);
            pools.recycle(value.or_else(|| manager.remove(location.id)));
        }
    }

    fn move_row(&mut self, id: EntityId, from: (TableId, u32), last: u32, to: (TableId, u32)) {
        let Column { cells, is_dirty, .. } =
            self.column_mut(from.0).expect("the table has this component");
        let was_dirty = *is_dirty;
        if let Some(value) = ColumnCell::<T>::swap_remove(cells, from.1 as usize, last as usize) {
            let cells = self.cells_mut(to.0).expect("the table has a column");
            ColumnCell::put(cells, to.1 as usize, value);
            // The entity may come back to its old row, where nothing else would show the write.
            if was_dirty {
                self.dirty.mark(id);
            }
        }
    }

    fn return_managed<'a>(&mut self, ids: &dyn Fn(TableId) -> &'a [EntityId]) {
        if !T::__Storage::MANAGED {
            return;
        }
        for Column { table, cells, .. } in &mut self.columns {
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

    fn is_column_dirty(&self, table: TableId) -> bool {
        self.column(table).is_some_and(|column| column.is_dirty)
    }

    fn reset_dirty(&mut self) {
        self.dirty.reset();
        for column in &mut self.columns {
            column.is_dirty = false;
        }
    }

    fn watchers(&self) -> Option<&Watchers> {
        self.watchers.as_deref()
    }

    fn watchers_mut(&mut self) -> Option<&mut Watchers> {
        self.watchers.as_deref_mut()
    }

    fn copy(&self, rows: TableRows) -> Box<dyn Copies> {
        Box::new(TypedCopies::new(self, rows))
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        self.dirty.stop();
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.descriptor.saving = source.descriptor.saving;
        self.positions.clone_from(&source.positions);
        self.manager.clone_from(&source.manager);
        if let (Some(watchers), Some(source)) = (&mut self.watchers, &source.watchers) {
            watchers.assign(source);
        }
        self.columns.resize_with(source.columns.len(), || Column::new(TableId::NONE));
        for (column, source) in self.columns.iter_mut().zip(&source.columns) {
            column.table = source.table;
            ColumnCell::<T>::copy(&mut column.cells, &source.cells);
        }
    }
}
