//! The three storage kinds: dense, sparse and managed.

use std::marker::PhantomData;
use std::slice;

use crate::id::EntityId;

/// Your own storage for a component type, chosen with `#[component(manager = Type)]`.
///
/// The engine passes only the ids of live entities, removes an entity's value when it is despawned,
/// and clones the manager for a snapshot. A manager has no effect on iteration order. A query with
/// `&mut` borrows many values at once, so it takes them out with `remove`. They are put back with
/// `add` when the tick ends.
///
/// `examples/particles/bit_set.rs` keeps a tag in one bit for each entity.
#[doc(alias = "Storage")]
pub trait Manager<T>: Clone + Default + Send + Sync + 'static {
    /// Returns the entity's value, if it has one.
    fn get(&self, id: EntityId) -> Option<&T>;

    /// Returns a mutable reference to the entity's value, if it has one.
    fn get_mut(&mut self, id: EntityId) -> Option<&mut T>;

    /// Adds or replaces the entity's value.
    #[doc(alias = "insert")]
    fn add(&mut self, id: EntityId, value: T);

    /// Removes the entity's value and returns it, if it has one.
    fn remove(&mut self, id: EntityId) -> Option<T>;

    /// Returns `true` if the entity has a value.
    #[doc(alias = "contains")]
    fn has(&self, id: EntityId) -> bool {
        self.get(id).is_some()
    }
}

/// The manager type of dense and sparse components. Its calls compile to nothing.
#[derive(Clone, Default)]
pub struct Unmanaged;

impl<T> Manager<T> for Unmanaged {
    #[inline(always)]
    fn get(&self, _: EntityId) -> Option<&T> {
        None
    }

    #[inline(always)]
    fn get_mut(&mut self, _: EntityId) -> Option<&mut T> {
        None
    }

    fn add(&mut self, _: EntityId, _: T) {
        unreachable!("only a managed type's values leave their columns")
    }

    #[inline(always)]
    fn remove(&mut self, _: EntityId) -> Option<T> {
        None
    }
}

/// What a column holds for one row.
pub trait ColumnCell<T>: Send + Sync + Sized + 'static {
    /// Whether a row may lack a value, and the column may be shorter than its archetype table. Such
    /// a type is not part of a table's key.
    const SPARSE: bool;

    fn wrap(value: T) -> Self;
    fn peek(&self) -> Option<&T>;
    fn peek_mut(&mut self) -> Option<&mut T>;
    /// Takes the value out of a sparse cell. Returns `None` for a dense cell, which can't be empty.
    fn vacate(&mut self) -> Option<T>;
    /// Adds or replaces the value of `row`.
    fn put(cells: &mut Vec<Self>, row: usize, value: T) -> &mut T;
    /// Removes the value of `row`, and moves the value of the table's `last` row into the gap.
    fn swap_remove(cells: &mut Vec<Self>, row: usize, last: usize) -> Option<T>;
    /// Pads a sparse column with empty cells until it is as long as its table.
    fn pad(cells: &mut Vec<Self>, rows: usize);
    fn copy(cells: &mut Vec<Self>, source: &[Self])
    where
        T: Clone;
}

impl<T: Send + Sync + 'static> ColumnCell<T> for T {
    const SPARSE: bool = false;

    #[inline(always)]
    fn wrap(value: T) -> T {
        value
    }

    #[inline(always)]
    fn peek(&self) -> Option<&T> {
        Some(self)
    }

    #[inline(always)]
    fn peek_mut(&mut self) -> Option<&mut T> {
        Some(self)
    }

    fn vacate(&mut self) -> Option<T> {
        None
    }

    #[inline(always)]
    fn put(cells: &mut Vec<T>, row: usize, value: T) -> &mut T {
        let len = cells.len();
        if row < len {
            cells[row] = value;
            return &mut cells[row];
        }
        cells.push(value);
        &mut cells[len]
    }

    #[inline]
    fn swap_remove(cells: &mut Vec<T>, row: usize, _: usize) -> Option<T> {
        Some(cells.swap_remove(row))
    }

    fn pad(_: &mut Vec<T>, _: usize) {}

    fn copy(cells: &mut Vec<T>, source: &[T])
    where
        T: Clone,
    {
        source.clone_into(cells);
    }
}

impl<T: Send + Sync + 'static> ColumnCell<T> for Option<T> {
    const SPARSE: bool = true;

    #[inline(always)]
    fn wrap(value: T) -> Self {
        Some(value)
    }

    #[inline(always)]
    fn peek(&self) -> Option<&T> {
        self.as_ref()
    }

    #[inline(always)]
    fn peek_mut(&mut self) -> Option<&mut T> {
        self.as_mut()
    }

    #[inline]
    fn vacate(&mut self) -> Option<T> {
        self.take()
    }

    #[inline]
    fn put(cells: &mut Vec<Self>, row: usize, value: T) -> &mut T {
        if row >= cells.len() {
            cells.resize_with(row + 1, || None);
        }
        cells[row].insert(value)
    }

    #[inline]
    fn swap_remove(cells: &mut Vec<Self>, row: usize, last: usize) -> Option<T> {
        if last < cells.len() { cells.swap_remove(row) } else { cells.get_mut(row)?.take() }
    }

    fn pad(cells: &mut Vec<Self>, rows: usize) {
        cells.resize_with(rows, || None);
    }

    fn copy(cells: &mut Vec<Self>, source: &[Self])
    where
        T: Clone,
    {
        source.clone_into(cells);
    }
}

/// Selects how a component type's values are stored.
pub trait StorageKind<T: 'static>: 'static {
    type Cell: ColumnCell<T>;
    type Manager: Manager<T>;
    /// A read-only iterator over a range of rows. Its `size_hint` is exact.
    type Rows<'a>: Iterator + Send;
    const MANAGED: bool = false;

    fn rows<'a>(
        cells: &'a [Self::Cell],
        managed: impl FnOnce() -> Option<(&'a [EntityId], &'a Self::Manager)>,
    ) -> Self::Rows<'a>;
    fn read<'a>(row: <Self::Rows<'a> as Iterator>::Item) -> Option<&'a T>;
}

/// Dense storage: every row of a table has a value, and the type is part of the table's key.
pub struct Dense;

/// Sparse storage: each row may or may not have a value.
pub struct Sparse;

macro_rules! in_columns {
    ($($Kind:ident: $Cell:ty),*) => {$(
        impl<T: Send + Sync + 'static> StorageKind<T> for $Kind {
            type Cell = $Cell;
            type Manager = Unmanaged;
            type Rows<'a> = slice::Iter<'a, $Cell>;

            #[inline(always)]
            fn rows<'a>(
                cells: &'a [Self::Cell],
                _: impl FnOnce() -> Option<(&'a [EntityId], &'a Self::Manager)>,
            ) -> Self::Rows<'a> {
                cells.iter()
            }

            #[inline(always)]
            fn read<'a>(cell: <Self::Rows<'a> as Iterator>::Item) -> Option<&'a T> {
                ColumnCell::<T>::peek(cell)
            }
        }
    )*};
}
in_columns!(Dense: T, Sparse: Option<T>);

/// Managed storage: a `Manager` holds the values. The columns hold only those that a mutable query
/// has taken out.
pub struct Managed<M>(PhantomData<M>);

pub struct ManagedRows<'a, T, M> {
    taken_out: slice::Iter<'a, Option<T>>,
    ids: slice::Iter<'a, EntityId>,
    manager: Option<&'a M>,
}

impl<'a, T, M: Manager<T>> Iterator for ManagedRows<'a, T, M> {
    type Item = Option<&'a T>;

    fn next(&mut self) -> Option<Self::Item> {
        let (id, manager) = (*self.ids.next()?, self.manager?);
        Some(self.taken_out.next().and_then(Option::as_ref).or_else(|| manager.get(id)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }
}

impl<T: Send + Sync + 'static, M: Manager<T>> StorageKind<T> for Managed<M> {
    type Cell = Option<T>;
    type Manager = M;
    type Rows<'a> = ManagedRows<'a, T, M>;
    const MANAGED: bool = true;

    fn rows<'a>(
        cells: &'a [Self::Cell],
        managed: impl FnOnce() -> Option<(&'a [EntityId], &'a Self::Manager)>,
    ) -> Self::Rows<'a> {
        let (ids, manager) = managed().unzip();
        ManagedRows { taken_out: cells.iter(), ids: ids.unwrap_or_default().iter(), manager }
    }

    fn read<'a>(value: <Self::Rows<'a> as Iterator>::Item) -> Option<&'a T> {
        value
    }
}
