//! All values of one component type: a column for each table that has it.

use std::any::Any;

use super::copies::Typed;
use super::{Component, Copies, Descriptor, Manager, Places, Pools, Slot, Storage, Touched};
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
pub struct Place {
    pub id: EntityId,
    pub table: TableId,
    pub row: u32,
}

pub type Cell<T> = <<T as Component>::__Storage as Storage<T>>::Cell;
pub type ManagerOf<T> = <<T as Component>::__Storage as Storage<T>>::Manager;

pub const fn is_loose<T: Component>() -> bool {
    <Cell<T> as Slot<T>>::LOOSE
}

pub struct Column<C> {
    table: TableId,
    pub cells: Vec<C>,
}

pub struct Store<T: Component> {
    /// For each table, the position of its column, or `ABSENT`.
    pub positions: Vec<u32>,
    /// In the order of their tables once sorted, so that a query can split them front to back.
    pub columns: Vec<Column<Cell<T>>>,
    pub manager: ManagerOf<T>,
    /// `put` leaves it to its callers, since a spawn needs no mark.
    pub touched: Touched,
    descriptor: Descriptor,
}

const ABSENT: u32 = u32::MAX;

impl<T: Component> Store<T> {
    pub fn new(descriptor: Descriptor) -> Self {
        let (positions, columns, manager, touched) = Default::default();
        Self { positions, columns, manager, touched, descriptor }
    }

    #[inline(always)]
    pub fn cells(&self, table: TableId) -> Option<&Vec<Cell<T>>> {
        let position = *self.positions.get(table.index())?;
        Some(&self.columns.get(position as usize)?.cells)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self, table: TableId) -> Option<&mut Vec<Cell<T>>> {
        Some(self.cells_and_manager(table)?.0)
    }

    #[inline(always)]
    fn cells_and_manager(
        &mut self,
        table: TableId,
    ) -> Option<(&mut Vec<Cell<T>>, &mut ManagerOf<T>)> {
        let position = *self.positions.get(table.index())?;
        Some((&mut self.columns.get_mut(position as usize)?.cells, &mut self.manager))
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> Option<&T> {
        let cell = self.cells(place.table)?.get(place.row as usize);
        cell.and_then(Slot::peek).or_else(|| self.manager.get(place.id))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, place: Place) -> Option<&mut T> {
        let position = *self.positions.get(place.table.index())?;
        let cell = self.columns.get_mut(position as usize)?.cells.get_mut(place.row as usize);
        let value = cell.and_then(Slot::peek_mut).or_else(|| self.manager.get_mut(place.id))?;
        self.touched.mark(place.id);
        Some(value)
    }

    #[inline(always)]
    pub fn put(&mut self, place: Place, value: T) -> &mut T {
        let (cells, manager) = self.cells_and_manager(place.table).expect("the column was opened");
        if !T::__Storage::MANAGED {
            return Slot::put(cells, place.row as usize, value);
        }
        cells.get_mut(place.row as usize).and_then(Slot::<T>::vacate);
        manager.add(place.id, value);
        manager.get_mut(place.id).expect("a `Manager` has the value that it was just given")
    }

    #[inline]
    pub fn vacate(&mut self, place: Place) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(place.table)?;
        let cell = cells.get_mut(place.row as usize);
        let value = cell.and_then(Slot::vacate).or_else(|| manager.remove(place.id))?;
        self.touched.mark(place.id);
        Some(value)
    }

    #[inline]
    pub fn swap_remove(&mut self, place: Place, last: u32) -> Option<T> {
        let (cells, manager) = self.cells_and_manager(place.table)?;
        Slot::swap_remove(cells, place.row as usize, last as usize)
            .or_else(|| manager.remove(place.id))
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
    fn has(&self, place: Place) -> bool;
    fn value(&self, place: Place) -> Option<&dyn Component>;
    fn put_boxed(&mut self, place: Place, value: Box<dyn Component>);
    /// Drops a loose value, and leaves all rows in place.
    fn drop_value(&mut self, place: Place, pools: &mut Pools);
    fn take_row(&mut self, place: Place, last: u32) -> Option<Box<dyn Component>>;
    /// Removes rows of one table in turn; `last` is as before the first.
    fn drop_rows(&mut self, rows: &[Place], last: u32, pools: &mut Pools);
    /// Tables and rows, not places, since those would be passed through memory.
    fn move_row(&mut self, from: (TableId, u32), last: u32, to: (TableId, u32));
    /// Gives a manager back what mutable queries took from it.
    fn hand_back<'a>(&mut self, ids: &dyn Fn(TableId) -> &'a [EntityId]);
    /// Becomes a clone of `source`, a store of the same type, reusing buffers.
    fn assign(&mut self, source: &dyn AnyStore);

    fn touched(&self) -> &Touched;
    fn touched_mut(&mut self) -> &mut Touched;
    /// Clones the values of `count` places.
    fn copy(&self, places: Places, count: usize) -> Box<dyn Copies>;

    /// Clears `keep[row]` wherever having a value differs from `wanted`.
    fn sieve(&self, table: TableId, ids: &[EntityId], wanted: bool, keep: &mut [bool]) {
        for ((&id, keep), row) in ids.iter().zip(keep).zip(0..) {
            *keep &= self.has(Place { id, table, row }) == wanted;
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

    #[inline]
    fn has(&self, place: Place) -> bool {
        let cell = self.cells(place.table).and_then(|cells| cells.get(place.row as usize));
        cell.and_then(Slot::<T>::peek).is_some() || self.manager.has(place.id)
    }

    fn value(&self, place: Place) -> Option<&dyn Component> {
        Some(self.get(place)?)
    }

    fn put_boxed(&mut self, place: Place, value: Box<dyn Component>) {
        let value = (value as Box<dyn Any>).downcast().expect("values under one id have one type");
        self.touched.mark(place.id);
        self.put(place, *value);
    }

    fn drop_value(&mut self, place: Place, pools: &mut Pools) {
        pools.recycle(self.vacate(place));
    }

    fn take_row(&mut self, place: Place, last: u32) -> Option<Box<dyn Component>> {
        Some(Box::new(self.swap_remove(place, last)?))
    }

    fn drop_rows(&mut self, rows: &[Place], last: u32, pools: &mut Pools) {
        let (cells, manager) =
            self.cells_and_manager(rows[0].table).expect("the table has this component");
        for (removed, place) in rows.iter().enumerate() {
            let value: Option<T> =
                Slot::swap_remove(cells, place.row as usize, last as usize - removed);
            pools.recycle(value.or_else(|| manager.remove(place.id)));
        }
    }

    fn move_row(&mut self, from: (TableId, u32), last: u32, to: (TableId, u32)) {
        let cells = self.cells_mut(from.0).expect("the table has this component");
        if let Some(value) = Slot::<T>::swap_remove(cells, from.1 as usize, last as usize) {
            Slot::put(self.cells_mut(to.0).expect("the column was opened"), to.1 as usize, value);
        }
    }

    fn hand_back<'a>(&mut self, ids: &dyn Fn(TableId) -> &'a [EntityId]) {
        for Column { table, cells } in self.columns.iter_mut().filter(|_| T::__Storage::MANAGED) {
            for (mut cell, &id) in cells.drain(..).zip(ids(*table)) {
                if let Some(value) = Slot::<T>::vacate(&mut cell) {
                    self.manager.add(id, value);
                }
            }
        }
    }

    fn touched(&self) -> &Touched {
        &self.touched
    }

    fn touched_mut(&mut self) -> &mut Touched {
        &mut self.touched
    }

    fn copy(&self, places: Places, count: usize) -> Box<dyn Copies> {
        Box::new(Typed::of(self, places, count))
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        self.touched.stop();
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.positions.clone_from(&source.positions);
        self.manager.clone_from(&source.manager);
        let empty = || Column { table: TableId::NONE, cells: Vec::new() };
        self.columns.resize_with(source.columns.len(), empty);
        for (column, source) in self.columns.iter_mut().zip(&source.columns) {
            column.table = source.table;
            Slot::<T>::copy(&mut column.cells, &source.cells);
        }
    }
}
