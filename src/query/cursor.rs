//! Hands out runs of one store's cells.

use std::mem;

use super::RowRange;
use crate::component::{
    CellOf, Column, ColumnCell, Component, DirtyBits, Manager, ManagerOf, StorageKind, Store,
    TableId, is_sparse,
};
use crate::entity::EntityId;
use crate::world::Tables;

pub type Rows<'a, T> = <<T as Component>::__Storage as StorageKind<T>>::Rows<'a>;

/// How many of a run's cells a column has, of which `left` start at the run.
#[inline(always)]
fn present<T: Component>(range: RowRange, left: usize) -> usize {
    // A dense column has them all. Saying so lets the compiler see that all terms are as long.
    if is_sparse::<T>() { left.min(range.len) } else { range.len }
}

impl RowRange {
    #[inline(always)]
    pub(super) fn ids(self, tables: &Tables) -> Option<&[EntityId]> {
        tables.all.get(self.table.index())?.ids.get(self.start..self.start + self.len)
    }
}

pub struct Reader<'a, T: Component> {
    positions: &'a [u32],
    columns: &'a [Column<CellOf<T>>],
    managed: Option<(&'a Tables, &'a ManagerOf<T>)>,
}

impl<T: Component> Clone for Reader<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Component> Copy for Reader<'_, T> {}

impl<'a, T: Component> Reader<'a, T> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, store: Option<&'a Store<T>>) -> Self {
        match store {
            Some(Store { positions, columns, manager, .. }) => Reader {
                positions,
                columns,
                managed: T::__Storage::MANAGED.then_some((tables, manager)),
            },
            None => Reader { positions: &[], columns: &[], managed: None },
        }
    }

    /// Shorter than the run where a loose column ends early.
    #[inline(always)]
    pub fn cells(&self, range: RowRange) -> Option<&'a [CellOf<T>]> {
        let position = *self.positions.get(range.table.index())?;
        let cells = &self.columns.get(position as usize)?.cells;
        let start = if is_sparse::<T>() { range.start.min(cells.len()) } else { range.start };
        cells.get(start..start + present::<T>(range, cells.len().wrapping_sub(start)))
    }

    #[inline(always)]
    pub fn rows(&self, range: RowRange) -> Option<Rows<'a, T>> {
        let managed =
            || self.managed.and_then(|(tables, manager)| Some((range.ids(tables)?, manager)));
        Some(T::__Storage::rows(self.cells(range)?, managed))
    }

    #[inline(always)]
    pub fn no_rows() -> Rows<'a, T> {
        T::__Storage::rows(&[], || None)
    }
}

/// Splits cells off the front of the store, so that all it has handed out can be held at once.
pub struct Writer<'a, T: Component> {
    positions: &'a [u32],
    /// The columns not yet entered, and the position of the first.
    columns: &'a mut [Column<CellOf<T>>],
    first_position: usize,
    /// The column last entered, what is left of it, and the row where that starts.
    table: TableId,
    rest: &'a mut [CellOf<T>],
    first_row: usize,
    tables: &'a Tables,
    manager: Option<&'a mut ManagerOf<T>>,
    dirty: Option<&'a mut DirtyBits>,
}

impl<'a, T: Component> Writer<'a, T> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, store: Option<&'a mut Store<T>>) -> Self {
        let (positions, columns, manager, dirty) = match store {
            Some(Store { positions, columns, manager, dirty, .. }) => (
                &positions[..],
                &mut columns[..],
                T::__Storage::MANAGED.then_some(manager),
                dirty.bits(),
            ),
            None => Default::default(),
        };
        let (table, rest) = (TableId::NONE, &mut []);
        Writer {
            positions,
            columns,
            first_position: 0,
            table,
            rest,
            first_row: 0,
            tables,
            manager,
            dirty,
        }
    }

    #[inline(always)]
    pub fn fork(&mut self) -> Writer<'_, T> {
        let (manager, dirty) = (self.manager.as_deref_mut(), self.dirty.as_deref_mut());
        Writer { columns: self.columns, rest: self.rest, manager, dirty, ..*self }
    }

    #[inline(always)]
    pub fn cells(&mut self, range: RowRange) -> Option<&'a mut [CellOf<T>]> {
        let tables = self.tables;
        let manager = self.manager.as_mut().filter(|_| T::__Storage::MANAGED);
        if range.start == 0 || range.table != self.table {
            let position = *self.positions.get(range.table.index())? as usize;
            let skipped = position.wrapping_sub(self.first_position);
            if skipped >= self.columns.len() {
                debug_assert!(position == u32::MAX as usize, "columns are out of order");
                return None;
            }
            let (column, later) = mem::take(&mut self.columns)[skipped..].split_first_mut()?;
            if manager.is_some() {
                ColumnCell::<T>::pad(&mut column.cells, tables.all[range.table.index()].ids.len());
            }
            (self.columns, self.first_position) = (later, position + 1);
            (self.table, self.rest, self.first_row) = (range.table, &mut column.cells, 0);
        }
        let rest = mem::take(&mut self.rest).get_mut(range.start - self.first_row..)?;
        let (cells, rest) = rest.split_at_mut_checked(present::<T>(range, rest.len()))?;
        (self.rest, self.first_row) = (rest, range.start + range.len);
        // A manager can lend only one value at a time, so the run's values are taken from it.
        if let Some(manager) = manager {
            for (cell, &id) in cells.iter_mut().zip(range.ids(tables)?) {
                if let Some(value) = manager.remove(id) {
                    *cell = ColumnCell::wrap(value);
                }
            }
        }
        if let Some(dirty) = &mut self.dirty {
            dirty.mark(range.ids(tables)?);
        }
        Some(cells)
    }
}
