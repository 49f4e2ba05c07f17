//! Clones of some of a store's values, which the undo history keeps in order to restore them.

use std::any::Any;
use std::mem::needs_drop;
use std::ops::Range;

use super::{AnyStore, Location, Store, TableId, is_sparse, is_watched};
use crate::component::{ColumnCell, Component, Pools, allocation, heap_size, vec_bytes};
use crate::id::EntityId;

/// Some rows of one archetype table.
#[derive(Clone, Copy)]
pub struct TableRows<'a> {
    pub table: TableId,
    /// The entity in each of the table's rows.
    pub ids: &'a [EntityId],
    /// In ascending order.
    pub ranges: &'a [Range<u32>],
}

impl TableRows<'_> {
    pub fn locations(self) -> impl Iterator<Item = Location> {
        let rows = self.ranges.iter().cloned().flatten();
        rows.map(move |row| Location { id: self.ids[row as usize], table: self.table, row })
    }

    fn len(self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }
}

/// Returns an entity's value on the other side of an undo step.
pub type OtherVersion<'a> = &'a dyn Fn(EntityId) -> Option<&'a dyn Component>;

pub trait Copies {
    /// Restores the value in each row. Where the original had no sparse value, it removes the current
    /// one.
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, rows: TableRows);
    /// Estimates the memory that the copies take. `rows` are those that they were made from.
    fn bytes(&self, rows: TableRows, other: OtherVersion) -> usize;
}

pub struct TypedCopies<T> {
    values: Vec<T>,
    /// The indices of the locations that had no value.
    gaps: Vec<u32>,
}

impl<T: Component + Clone> TypedCopies<T> {
    pub fn new(store: &Store<T>, rows: TableRows) -> Self {
        let mut copies = Self { values: Vec::with_capacity(rows.len()), gaps: Vec::new() };
        if !is_sparse::<T>() {
            let cells = store.cells(rows.table).expect("the table has this component");
            for range in rows.ranges {
                let cells = cells[range.start as usize..range.end as usize].iter();
                copies.values.extend(cells.map(|cell| cell.peek().expect("it is dense").clone()));
            }
            return copies;
        }
        for (location, position) in rows.locations().zip(0..) {
            match store.get(location) {
                Some(value) => copies.values.push(value.clone()),
                None => copies.gaps.push(position),
            }
        }
        copies.values.shrink_to_fit();
        copies.gaps.shrink_to_fit();
        copies
    }
}

impl<T: Component> Copies for TypedCopies<T> {
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, rows: TableRows) {
        let store: &mut Store<T> =
            (store as &mut dyn Any).downcast_mut().expect("one id, one type");
        if !is_sparse::<T>() && !is_watched::<T>() && self.values.len() == rows.ids.len() {
            let column = store.column_mut(rows.table).expect("the table has this component");
            column.is_dirty = true;
            column.cells.clear();
            return column.cells.extend(self.values.into_iter().map(ColumnCell::wrap));
        }
        let (mut values, mut gaps) = (self.values.into_iter(), self.gaps.into_iter().peekable());
        for (location, position) in rows.locations().zip(0..) {
            if gaps.next_if_eq(&position).is_some() {
                store.vacate(location);
            } else {
                store.dirty.mark(location.id);
                store.put(location, values.next().expect("each location has a value or a gap"));
            }
        }
    }

    fn bytes(&self, rows: TableRows, other: OtherVersion) -> usize {
        let mut bytes =
            allocation(size_of::<Self>()) + vec_bytes(&self.values) + vec_bytes(&self.gaps);
        if needs_drop::<T>() {
            let mut gaps = self.gaps.iter().peekable();
            let owners = rows.locations().zip(0..).filter(|(_, at)| gaps.next_if_eq(&at).is_none());
            for (value, (location, _)) in self.values.iter().zip(owners) {
                bytes += heap_size(value, other(location.id));
            }
        }
        bytes
    }
}

/// The copies of a component that has no Rust type, with one entry for each location.
pub struct BoxedCopies(pub Box<[Option<Box<dyn Component>>]>);

impl Copies for BoxedCopies {
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, rows: TableRows) {
        for (location, value) in rows.locations().zip(self.0) {
            match value {
                Some(value) => store.put_boxed(location, value),
                None => store.drop_value(location, &mut Pools::default()),
            }
        }
    }

    fn bytes(&self, _: TableRows, _: OtherVersion) -> usize {
        let values = self.0.iter().filter_map(Option::as_deref);
        allocation(size_of::<Self>())
            + allocation(size_of_val(&*self.0))
            + values
                .map(|value| allocation(size_of_val(value)) + heap_size(value, None))
                .sum::<usize>()
    }
}
