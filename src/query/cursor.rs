//! Hands out runs of one store's cells.

use std::mem;

use super::Run;
use crate::component::{Column, Component, Storage, Store, TableId};

pub struct Reader<'a, C> {
    positions: &'a [u32],
    columns: &'a [Column<C>],
}

impl<C> Clone for Reader<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Reader<'_, C> {}

impl<'a, C> Reader<'a, C> {
    #[inline(always)]
    pub fn new<T: Component<__Storage: Storage<T, Cell = C>>>(store: Option<&'a Store<T>>) -> Self {
        match store {
            Some(store) => Reader { positions: &store.positions, columns: &store.columns },
            None => Reader { positions: &[], columns: &[] },
        }
    }

    /// Shorter than the run where a loose column ends early.
    #[inline(always)]
    pub fn cells(&self, run: Run) -> Option<&'a [C]> {
        let position = *self.positions.get(run.table.index())?;
        let rest = self.columns.get(position as usize)?.cells.get(run.start..)?;
        Some(&rest[..rest.len().min(run.len)])
    }
}

/// Splits cells off the front of the store, so that all it has handed out can be held at once.
pub struct Writer<'a, C> {
    positions: &'a [u32],
    /// The columns not yet entered, and the position of the first.
    columns: &'a mut [Column<C>],
    first_position: usize,
    /// The column last entered, what is left of it, and the row where that starts.
    table: TableId,
    rest: &'a mut [C],
    first_row: usize,
}

impl<'a, C> Writer<'a, C> {
    #[inline(always)]
    pub fn new<T: Component<__Storage: Storage<T, Cell = C>>>(
        store: Option<&'a mut Store<T>>,
    ) -> Self {
        let (positions, columns) = match store {
            Some(store) => (&store.positions[..], &mut store.columns[..]),
            None => Default::default(),
        };
        let (table, rest) = (TableId::NONE, &mut []);
        Writer { positions, columns, first_position: 0, table, rest, first_row: 0 }
    }

    #[inline(always)]
    pub fn fork(&mut self) -> Writer<'_, C> {
        Writer { columns: self.columns, rest: self.rest, ..*self }
    }

    #[inline(always)]
    pub fn cells(&mut self, run: Run) -> Option<&'a mut [C]> {
        if run.table != self.table {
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
        let (cells, rest) = rest.split_at_mut(rest.len().min(run.len));
        (self.rest, self.first_row) = (rest, run.start + run.len);
        Some(cells)
    }
}
