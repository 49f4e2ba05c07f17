//! Hands out runs of one store's cells.

use std::mem;

use super::Run;
use crate::component::{Cell, Column, Component, Storage, Store, TableId};

/// How many of a run's cells a column has, of which `left` start at the run.
#[inline(always)]
fn present<T: Component>(run: Run, left: usize) -> usize {
    // A dense column has them all. Saying so lets the compiler see that all terms are as long.
    if T::__Storage::LOOSE { left.min(run.len) } else { run.len }
}

pub struct Reader<'a, T: Component> {
    positions: &'a [u32],
    columns: &'a [Column<Cell<T>>],
}

impl<T: Component> Clone for Reader<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Component> Copy for Reader<'_, T> {}

impl<'a, T: Component> Reader<'a, T> {
    #[inline(always)]
    pub fn new(store: Option<&'a Store<T>>) -> Self {
        match store {
            Some(store) => Reader { positions: &store.positions, columns: &store.columns },
            None => Reader { positions: &[], columns: &[] },
        }
    }

    /// Shorter than the run where a loose column ends early.
    #[inline(always)]
    pub fn cells(&self, run: Run) -> Option<&'a [Cell<T>]> {
        let position = *self.positions.get(run.table.index())?;
        let cells = &self.columns.get(position as usize)?.cells;
        cells.get(run.start..run.start + present::<T>(run, cells.len().saturating_sub(run.start)))
    }
}

/// Splits cells off the front of the store, so that all it has handed out can be held at once.
pub struct Writer<'a, T: Component> {
    positions: &'a [u32],
    /// The columns not yet entered, and the position of the first.
    columns: &'a mut [Column<Cell<T>>],
    first_position: usize,
    /// The column last entered, what is left of it, and the row where that starts.
    table: TableId,
    rest: &'a mut [Cell<T>],
    first_row: usize,
}

impl<'a, T: Component> Writer<'a, T> {
    #[inline(always)]
    pub fn new(store: Option<&'a mut Store<T>>) -> Self {
        let (positions, columns) = match store {
            Some(store) => (&store.positions[..], &mut store.columns[..]),
            None => Default::default(),
        };
        let (table, rest) = (TableId::NONE, &mut []);
        Writer { positions, columns, first_position: 0, table, rest, first_row: 0 }
    }

    #[inline(always)]
    pub fn fork(&mut self) -> Writer<'_, T> {
        Writer { columns: self.columns, rest: self.rest, ..*self }
    }

    #[inline(always)]
    pub fn cells(&mut self, run: Run) -> Option<&'a mut [Cell<T>]> {
        if run.start == 0 || run.table != self.table {
            let position = *self.positions.get(run.table.index())? as usize;
            let skipped = position.wrapping_sub(self.first_position);
            if skipped >= self.columns.len() {
                debug_assert!(position == u32::MAX as usize, "columns are out of order");
                return None;
            }
            let (column, later) = mem::take(&mut self.columns)[skipped..].split_first_mut()?;
            (self.columns, self.first_position) = (later, position + 1);
            (self.table, self.rest, self.first_row) = (run.table, &mut column.cells, 0);
        }
        let rest = mem::take(&mut self.rest).get_mut(run.start - self.first_row..)?;
        let (cells, rest) = rest.split_at_mut_checked(present::<T>(run, rest.len()))?;
        (self.rest, self.first_row) = (rest, run.start + run.len);
        Some(cells)
    }
}
