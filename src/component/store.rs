//! All values of one component type: a column for each table that has it.

use std::any::Any;

use super::{Component, Descriptor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

impl TableId {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where an entity's values lie.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub table: TableId,
    pub row: u32,
}

/// How a column holds values of `T`.
pub trait Storage<T>: 'static {
    type Cell: Send + Sync + 'static;
    const LOOSE: bool;

    fn wrap(value: T) -> Self::Cell;
    fn peek(cell: &Self::Cell) -> Option<&T>;
    fn peek_mut(cell: &mut Self::Cell) -> Option<&mut T>;
    /// Adds or replaces the value of `row`.
    fn put(cells: &mut Vec<Self::Cell>, row: usize, value: T) -> &mut T;
    /// Takes the value of `row`, and moves that of the table's `last` row into the gap.
    fn swap_remove(cells: &mut Vec<Self::Cell>, row: usize, last: usize) -> Option<T>;
    /// Takes the value of `row`, where that leaves all rows in place.
    fn vacate(cell: &mut Self::Cell) -> Option<T>;
    fn copy(cells: &mut Vec<Self::Cell>, source: &[Self::Cell])
    where
        T: Clone;
}

pub type Cell<T> = <<T as Component>::__Storage as Storage<T>>::Cell;

/// Part of the table's key: every row has a value.
pub struct Dense;

impl<T: Send + Sync + 'static> Storage<T> for Dense {
    type Cell = T;
    const LOOSE: bool = false;

    #[inline(always)]
    fn wrap(value: T) -> T {
        value
    }

    #[inline(always)]
    fn peek(cell: &T) -> Option<&T> {
        Some(cell)
    }

    #[inline(always)]
    fn peek_mut(cell: &mut T) -> Option<&mut T> {
        Some(cell)
    }

    #[inline(always)]
    fn put(cells: &mut Vec<T>, row: usize, value: T) -> &mut T {
        if row < cells.len() {
            cells[row] = value;
        } else {
            cells.push(value);
        }
        &mut cells[row]
    }

    #[inline]
    fn swap_remove(cells: &mut Vec<T>, row: usize, _: usize) -> Option<T> {
        Some(cells.swap_remove(row))
    }

    fn vacate(_: &mut T) -> Option<T> {
        None
    }

    fn copy(cells: &mut Vec<T>, source: &[T])
    where
        T: Clone,
    {
        source.clone_into(cells);
    }
}

/// Outside the table's key: any row may lack a value, and the column may end early.
pub struct Loose;

impl<T: Send + Sync + 'static> Storage<T> for Loose {
    type Cell = Option<T>;
    const LOOSE: bool = true;

    #[inline(always)]
    fn wrap(value: T) -> Option<T> {
        Some(value)
    }

    #[inline(always)]
    fn peek(cell: &Option<T>) -> Option<&T> {
        cell.as_ref()
    }

    #[inline(always)]
    fn peek_mut(cell: &mut Option<T>) -> Option<&mut T> {
        cell.as_mut()
    }

    #[inline]
    fn put(cells: &mut Vec<Option<T>>, row: usize, value: T) -> &mut T {
        if row >= cells.len() {
            cells.resize_with(row + 1, || None);
        }
        cells[row].insert(value)
    }

    #[inline]
    fn swap_remove(cells: &mut Vec<Option<T>>, row: usize, last: usize) -> Option<T> {
        if last < cells.len() { cells.swap_remove(row) } else { cells.get_mut(row)?.take() }
    }

    #[inline]
    fn vacate(cell: &mut Option<T>) -> Option<T> {
        cell.take()
    }

    fn copy(cells: &mut Vec<Option<T>>, source: &[Option<T>])
    where
        T: Clone,
    {
        source.clone_into(cells);
    }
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
    descriptor: Descriptor,
}

const ABSENT: u32 = u32::MAX;

impl<T: Component> Store<T> {
    pub fn new(descriptor: Descriptor) -> Self {
        Self { positions: Vec::new(), columns: Vec::new(), descriptor }
    }

    #[inline(always)]
    pub fn cells(&self, table: TableId) -> Option<&Vec<Cell<T>>> {
        let position = *self.positions.get(table.index())?;
        Some(&self.columns.get(position as usize)?.cells)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self, table: TableId) -> Option<&mut Vec<Cell<T>>> {
        let position = *self.positions.get(table.index())?;
        Some(&mut self.columns.get_mut(position as usize)?.cells)
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> Option<&T> {
        T::__Storage::peek(self.cells(place.table)?.get(place.row as usize)?)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, place: Place) -> Option<&mut T> {
        T::__Storage::peek_mut(self.cells_mut(place.table)?.get_mut(place.row as usize)?)
    }

    #[inline(always)]
    pub fn put(&mut self, place: Place, value: T) -> &mut T {
        let cells = self.cells_mut(place.table).expect("the column was opened");
        T::__Storage::put(cells, place.row as usize, value)
    }

    #[inline]
    pub fn vacate(&mut self, place: Place) -> Option<T> {
        T::__Storage::vacate(self.cells_mut(place.table)?.get_mut(place.row as usize)?)
    }

    #[inline]
    pub fn swap_remove(&mut self, place: Place, last: u32) -> Option<T> {
        T::__Storage::swap_remove(self.cells_mut(place.table)?, place.row as usize, last as usize)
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
    /// Drops the columns of the tables that are `gone`.
    fn close(&mut self, gone: &dyn Fn(TableId) -> bool);
    fn sort(&mut self, rank: &dyn Fn(TableId) -> u32);
    fn value(&self, place: Place) -> Option<&dyn Component>;
    fn put_boxed(&mut self, place: Place, value: Box<dyn Component>);
    fn take_row(&mut self, place: Place, last: u32) -> Option<Box<dyn Component>>;
    /// Removes each of `rows` in turn; `last` is as before the first.
    fn drop_rows(&mut self, table: TableId, rows: &[u32], last: u32);
    fn move_row(&mut self, from: Place, last: u32, to: Place);
    /// Clears `keep[row]` wherever having a value differs from `wanted`.
    fn sieve(&self, table: TableId, wanted: bool, keep: &mut [bool]);
    /// Becomes a clone of `source`, a store of the same type, reusing buffers.
    fn assign(&mut self, source: &dyn AnyStore);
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

    fn value(&self, place: Place) -> Option<&dyn Component> {
        Some(self.get(place)?)
    }

    fn put_boxed(&mut self, place: Place, value: Box<dyn Component>) {
        let value = (value as Box<dyn Any>).downcast().expect("values under one id have one type");
        self.put(place, *value);
    }

    fn take_row(&mut self, place: Place, last: u32) -> Option<Box<dyn Component>> {
        Some(Box::new(self.swap_remove(place, last)?))
    }

    fn drop_rows(&mut self, table: TableId, rows: &[u32], last: u32) {
        let cells = self.cells_mut(table).expect("the table has this component");
        for (removed, &row) in rows.iter().enumerate() {
            T::__Storage::swap_remove(cells, row as usize, last as usize - removed);
        }
    }

    fn move_row(&mut self, from: Place, last: u32, to: Place) {
        if let Some(value) = self.swap_remove(from, last) {
            self.put(to, value);
        }
    }

    fn sieve(&self, table: TableId, wanted: bool, keep: &mut [bool]) {
        let cells = self.cells(table).map_or(&[][..], Vec::as_slice);
        for (row, keep) in keep.iter_mut().enumerate() {
            *keep &= cells.get(row).and_then(T::__Storage::peek).is_some() == wanted;
        }
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.descriptor.clone_from(&source.descriptor);
        self.positions.clone_from(&source.positions);
        let empty = || Column { table: TableId::NONE, cells: Vec::new() };
        self.columns.resize_with(source.columns.len(), empty);
        for (column, source) in self.columns.iter_mut().zip(&source.columns) {
            column.table = source.table;
            T::__Storage::copy(&mut column.cells, &source.cells);
        }
    }
}
