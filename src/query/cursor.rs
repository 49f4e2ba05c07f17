//! Hands out runs of one store's cells.

use std::mem;

use super::Run;
use crate::component::{
    Bits, Cell, Column, Component, Manager, ManagerOf, Slot, Storage, Store, TableId, is_loose,
};
use crate::entity::EntityId;
use crate::storage::Tables;

pub type Rows<'a, T> = <<T as Component>::__Storage as Storage<T>>::Rows<'a>;

/// How many of a run's cells a column has, of which `left` start at the run.
#[inline(always)]
fn present<T: Component>(run: Run, left: usize) -> usize {
    // A dense column has them all. Saying so lets the compiler see that all terms are as long.
    if is_loose::<T>() { left.min(run.len) } else { run.len }
}

impl Run {
    #[inline(always)]
    pub(super) fn ids(self, tables: &Tables) -> Option<&[EntityId]> {
        tables.all.get(self.table.index())?.ids.get(self.start..self.start + self.len)
    }
}

pub struct Reader<'a, T: Component> {
    positions: &'a [u32],
    columns: &'a [Column<Cell<T>>],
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
    pub fn cells(&self, run: Run) -> Option<&'a [Cell<T>]> {
        let position = *self.positions.get(run.table.index())?;
        let cells = &self.columns.get(position as usize)?.cells;
        let start = if is_loose::<T>() { run.start.min(cells.len()) } else { run.start };
        cells.get(start..start + present::<T>(run, cells.len().wrapping_sub(start)))
    }

    #[inline(always)]
    pub fn rows(&self, run: Run) -> Option<Rows<'a, T>> {
        let managed =
            || self.managed.and_then(|(tables, manager)| Some((run.ids(tables)?, manager)));
        Some(T::__Storage::rows(self.cells(run)?, managed))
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
    columns: &'a mut [Column<Cell<T>>],
    first_position: usize,
    /// The column last entered, what is left of it, and the row where that starts.
    table: TableId,
    rest: &'a mut [Cell<T>],
    first_row: usize,
    tables: &'a Tables,
    manager: Option<&'a mut ManagerOf<T>>,
    touched: Option<&'a mut Bits>,
}

impl<'a, T: Component> Writer<'a, T> {
    #[inline(always)]
    pub fn new(tables: &'a Tables, store: Option<&'a mut Store<T>>) -> Self {
        let (positions, columns, manager, touched) = match store {
            Some(Store { positions, columns, manager, touched, .. }) => (
                &positions[..],
                &mut columns[..],
                T::__Storage::MANAGED.then_some(manager),
                touched.bits(),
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
            touched,
        }
    }

    #[inline(always)]
    pub fn fork(&mut self) -> Writer<'_, T> {
        let (manager, touched) = (self.manager.as_deref_mut(), self.touched.as_deref_mut());
        Writer { columns: self.columns, rest: self.rest, manager, touched, ..*self }
    }

    #[inline(always)]
    pub fn cells(&mut self, run: Run) -> Option<&'a mut [Cell<T>]> {
        let tables = self.tables;
        let manager = self.manager.as_mut().filter(|_| T::__Storage::MANAGED);
        if run.start == 0 || run.table != self.table {
            let position = *self.positions.get(run.table.index())? as usize;
            let skipped = position.wrapping_sub(self.first_position);
            if skipped >= self.columns.len() {
                debug_assert!(position == u32::MAX as usize, "columns are out of order");
                return None;
            }
            let (column, later) = mem::take(&mut self.columns)[skipped..].split_first_mut()?;
            if manager.is_some() {
                Slot::<T>::pad(&mut column.cells, tables.all[run.table.index()].ids.len());
            }
            (self.columns, self.first_position) = (later, position + 1);
            (self.table, self.rest, self.first_row) = (run.table, &mut column.cells, 0);
        }
        let rest = mem::take(&mut self.rest).get_mut(run.start - self.first_row..)?;
        let (cells, rest) = rest.split_at_mut_checked(present::<T>(run, rest.len()))?;
        (self.rest, self.first_row) = (rest, run.start + run.len);
        // A manager can lend only one value at a time, so the run's values are taken from it.
        if let Some(manager) = manager {
            for (cell, &id) in cells.iter_mut().zip(run.ids(tables)?) {
                if let Some(value) = manager.remove(id) {
                    *cell = Slot::wrap(value);
                }
            }
        }
        if let Some(touched) = &mut self.touched {
            touched.mark(run.ids(tables)?);
        }
        Some(cells)
    }
}
