//! Cursors, which return one store's cells for each range of rows.

use std::mem;

use super::RowRange;
use crate::component::{
    ABSENT, CellOf, Column, ColumnCell, Component, DirtyBits, Manager, ManagerOf, StorageKind,
    Store, TableId, Watchers, is_sparse, is_watched,
};
use crate::entity::EntityId;
use crate::world::Tables;

pub type Rows<'a, T> = <<T as Component>::__Storage as StorageKind<T>>::Rows<'a>;

/// Returns how many cells a column has for `range`, given that `remaining` cells follow the range's
/// start.
#[inline(always)]
fn cell_count<T: Component>(range: RowRange, remaining: usize) -> usize {
    // A dense column has every cell. Saying so lets the compiler see that all terms are equally
    // long.
    if is_sparse::<T>() { remaining.min(range.len) } else { range.len }
}

impl RowRange {
    #[inline(always)]
    pub(super) fn ids(self, tables: &Tables) -> Option<&[EntityId]> {
        tables.all.get(self.table.index())?.ids.get(self.start..self.start + self.len)
    }
}

#[inline(always)]
fn has_column(positions: &[u32], table: TableId) -> bool {
    positions.get(table.index()).is_some_and(|&position| position != ABSENT)
}

/// The cursor of a read-only term.
pub struct ReadCursor<'a, T: Component> {
    positions: &'a [u32],
    columns: &'a [Column<CellOf<T>>],
    managed: Option<(&'a Tables, &'a ManagerOf<T>)>,
}

impl<T: Component> Clone for ReadCursor<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Component> Copy for ReadCursor<'_, T> {}

impl<'a, T: Component> ReadCursor<'a, T> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, store: Option<&'a Store<T>>) -> Self {
        match store {
            Some(Store { positions, columns, manager, .. }) => ReadCursor {
                positions,
                columns,
                managed: T::__Storage::MANAGED.then_some((tables, manager)),
            },
            None => ReadCursor { positions: &[], columns: &[], managed: None },
        }
    }

    #[inline(always)]
    pub fn has_column(&self, table: TableId) -> bool {
        has_column(self.positions, table)
    }

    /// Returns the cells of `range`. The slice is shorter than the range if a sparse column ends
    /// early.
    #[inline(always)]
    pub fn cells(&self, range: RowRange) -> Option<&'a [CellOf<T>]> {
        let position = *self.positions.get(range.table.index())?;
        let cells = &self.columns.get(position as usize)?.cells;
        if range.is_whole {
            return cells.get(..cell_count::<T>(range, cells.len()));
        }
        let start = if is_sparse::<T>() { range.start.min(cells.len()) } else { range.start };
        cells.get(start..start + cell_count::<T>(range, cells.len().wrapping_sub(start)))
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

/// The cursor of a `&mut T` term. It splits cells off the front of the store, so that all the
/// slices that it has returned can be held at once.
pub struct WriteCursor<'a, T: Component> {
    positions: &'a [u32],
    /// The columns that the cursor hasn't reached yet. The first is at `first_position` in the
    /// store.
    columns: &'a mut [Column<CellOf<T>>],
    first_position: usize,
    /// The table of the current column. `rest` is what remains of that column, from `first_row` on.
    table: TableId,
    rest: &'a mut [CellOf<T>],
    first_row: usize,
    tables: &'a Tables,
    manager: Option<&'a mut ManagerOf<T>>,
    dirty: Option<&'a mut DirtyBits>,
    watchers: Option<&'a mut Watchers>,
}

impl<'a, T: Component> WriteCursor<'a, T> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, store: Option<&'a mut Store<T>>) -> Self {
        let (positions, columns, manager, dirty, watchers) = match store {
            Some(Store { positions, columns, manager, dirty, watchers, .. }) => (
                &positions[..],
                &mut columns[..],
                T::__Storage::MANAGED.then_some(manager),
                dirty.bits(),
                watchers.as_deref_mut().filter(|_| is_watched::<T>()),
            ),
            None => Default::default(),
        };
        let (table, rest) = (TableId::NONE, &mut []);
        WriteCursor {
            positions,
            columns,
            first_position: 0,
            table,
            rest,
            first_row: 0,
            tables,
            manager,
            dirty,
            watchers,
        }
    }

    #[inline(always)]
    pub fn has_column(&self, table: TableId) -> bool {
        has_column(self.positions, table)
    }

    #[inline(always)]
    pub fn fork(&mut self) -> WriteCursor<'_, T> {
        let (manager, dirty) = (self.manager.as_deref_mut(), self.dirty.as_deref_mut());
        let watchers = self.watchers.as_deref_mut();
        WriteCursor { columns: self.columns, rest: self.rest, manager, dirty, watchers, ..*self }
    }

    /// Splits off the column of `table`, and drops those before it.
    #[inline(always)]
    fn take_column(&mut self, table: TableId) -> Option<&'a mut Column<CellOf<T>>> {
        let position = *self.positions.get(table.index())? as usize;
        let skipped = position.wrapping_sub(self.first_position);
        if skipped >= self.columns.len() {
            debug_assert!(position == ABSENT as usize, "columns are out of order");
            return None;
        }
        let (column, later) = mem::take(&mut self.columns)[skipped..].split_first_mut()?;
        (self.columns, self.first_position) = (later, position + 1);
        if T::__Storage::MANAGED {
            ColumnCell::<T>::pad(&mut column.cells, self.tables.all[table.index()].ids.len());
        }
        Some(column)
    }

    #[inline(always)]
    fn take_part(&mut self, range: RowRange) -> Option<&'a mut [CellOf<T>]> {
        if range.table != self.table {
            let column = self.take_column(range.table)?;
            (self.table, self.rest, self.first_row) = (range.table, &mut column.cells, 0);
        }
        let rest = mem::take(&mut self.rest).get_mut(range.start - self.first_row..)?;
        let (cells, rest) = rest.split_at_mut_checked(cell_count::<T>(range, rest.len()))?;
        (self.rest, self.first_row) = (rest, range.start + range.len);
        if let Some(dirty) = &mut self.dirty {
            dirty.mark(range.ids(self.tables)?);
        }
        Some(cells)
    }

    #[inline(always)]
    pub fn cells(&mut self, range: RowRange) -> Option<&'a mut [CellOf<T>]> {
        let tables = self.tables;
        let cells = if range.is_whole {
            let Column { cells, is_dirty, .. } = self.take_column(range.table)?;
            *is_dirty = true;
            let count = cell_count::<T>(range, cells.len());
            cells.get_mut(..count)?
        } else {
            self.take_part(range)?
        };
        // Only one value can be borrowed from a manager at a time, so the range's values are moved
        // out of it into the cells.
        if let Some(manager) = self.manager.as_mut().filter(|_| T::__Storage::MANAGED) {
            for (cell, &id) in cells.iter_mut().zip(range.ids(tables)?) {
                if let Some(value) = manager.remove(id) {
                    *cell = ColumnCell::wrap(value);
                }
            }
        }
        if is_watched::<T>()
            && let Some(watchers) = &mut self.watchers
        {
            for (cell, &id) in cells.iter().zip(range.ids(tables)?) {
                if let Some(value) = ColumnCell::<T>::peek(cell) {
                    watchers.lend(id, value);
                }
            }
        }
        Some(cells)
    }
}
