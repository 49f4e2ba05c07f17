//! The terms that a query is made of.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use super::cursor::{ReadCursor, Rows, WriteCursor};
use super::{Access, Mask, Query, ReadOnlyQuery, RowRange, SliceQuery};
use crate::component::{CellOf, ColumnCell, Component, Dense, StorageKind, is_sparse};
use crate::entity::EntityId;
use crate::world::{MaybeStore, SplitBorrow, Stores, Structure, Tables, typed, typed_mut};

/// A query term that matches entities with a `T`, and yields `()`.
pub struct With<T>(PhantomData<T>);

/// A query term that matches entities without a `T`, and yields `()`.
pub struct Without<T>(PhantomData<T>);

/// The parts that `&T`, `With<T>` and `Without<T>` have in common.
macro_rules! reads_one_store {
    (wanted: $wanted:literal) => {
        type __Cursor<'a> = ReadCursor<'a, T>;
        const __BORROWS: usize = 1;

        fn __require(mask: &mut Mask) {
            mask.require(&T::__describe(), $wanted);
        }

        fn __access(visit: &mut dyn FnMut(Access)) {
            visit(Access::of::<T>(false));
        }

        #[inline(always)]
        fn __seek(cursor: &Self::__Cursor<'_>, range: RowRange) -> RowRange {
            let rows = Self::__rows(&mut { *cursor }, range);
            let first = rows.and_then(|mut rows| rows.position(|row| Self::__item(row).is_some()));
            range.skip(first.unwrap_or(range.len))
        }

        #[inline(always)]
        fn __borrow<'a>(structure: &'a Structure, split: &mut SplitBorrow<'a, '_, MaybeStore>) -> Self::__Cursor<'a> {
            ReadCursor::new(&structure.tables, split.shared::<T>().and_then(typed::<T>))
        }

        #[inline(always)]
        fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
            *cursor
        }
    };
    ($($Term:ty),*) => {$(
        impl<T: Component> ReadOnlyQuery for $Term {
            #[inline(always)]
            fn __share<'a>(structure: &'a Structure, stores: &'a Stores) -> Self::__Cursor<'a> {
                ReadCursor::new(&structure.tables, stores.of::<T>())
            }

            #[inline(always)]
            fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
                *cursor
            }
        }
    )*};
}
reads_one_store!(&T, With<T>, Without<T>);

impl<T: Component> Query for &T {
    type Item<'a> = &'a T;
    type __Rows<'a> = Rows<'a, T>;
    reads_one_store!(wanted: true);

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        cursor.rows(range)
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        ReadCursor::<T>::no_rows()
    }

    #[inline(always)]
    fn __item<'a>(cell: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        T::__Storage::read(cell)
    }
}

impl<T: Component> Query for With<T> {
    type Item<'a> = ();
    type __Rows<'a> = Rows<'a, T>;
    reads_one_store!(wanted: true);

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        <&T>::__rows(cursor, range)
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        ReadCursor::<T>::no_rows()
    }

    #[inline(always)]
    fn __item<'a>(cell: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        T::__Storage::read(cell).map(|_| ())
    }
}

impl<T: Component> Query for Without<T> {
    type Item<'a> = ();
    type __Rows<'a> = Padded<Rows<'a, T>>;
    reads_one_store!(wanted: false);

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        if !is_sparse::<T>() && cursor.has_column(range.table) {
            return None;
        }
        let rows = if is_sparse::<T>() { cursor.rows(range) } else { None };
        let rows = rows.unwrap_or_else(ReadCursor::<T>::no_rows);
        Some(Padded { rows, indices: 0..range.len })
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        <Option<&T>>::__no_rows()
    }

    #[inline(always)]
    fn __item<'a>(cell: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        cell.and_then(T::__Storage::read).is_none().then_some(())
    }
}

impl<T: Component> Query for &mut T {
    type Item<'a> = &'a mut T;
    type __Cursor<'a> = WriteCursor<'a, T>;
    type __Rows<'a> = slice::IterMut<'a, CellOf<T>>;
    const __BORROWS: usize = 1;

    fn __require(mask: &mut Mask) {
        mask.require(&T::__describe(), true);
    }

    fn __access(visit: &mut dyn FnMut(Access)) {
        visit(Access::of::<T>(true));
    }

    #[inline(always)]
    fn __is_by_row() -> bool {
        T::__is_tracked()
    }

    #[inline(always)]
    fn __seek(cursor: &Self::__Cursor<'_>, range: RowRange) -> RowRange {
        if cursor.has_column(range.table) { range } else { range.skip(range.len) }
    }

    #[inline(always)]
    fn __borrow<'a>(
        structure: &'a Structure,
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
    ) -> Self::__Cursor<'a> {
        WriteCursor::new(&structure.tables, split.exclusive::<T>().and_then(typed_mut::<T>))
    }

    #[inline(always)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
        cursor.fork()
    }

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        Some(cursor.cells(range)?.iter_mut())
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        [].iter_mut()
    }

    #[inline(always)]
    fn __item<'a>(cell: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        ColumnCell::peek_mut(cell)
    }
}

impl Query for EntityId {
    type Item<'a> = EntityId;
    type __Cursor<'a> = &'a Tables;
    type __Rows<'a> = slice::Iter<'a, EntityId>;
    const __BORROWS: usize = 0;

    fn __require(_: &mut Mask) {}

    #[inline(always)]
    fn __borrow<'a>(
        structure: &'a Structure,
        _: &mut SplitBorrow<'a, '_, MaybeStore>,
    ) -> Self::__Cursor<'a> {
        &structure.tables
    }

    #[inline(always)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
        cursor
    }

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        Some(Self::__slices(cursor, range)?.iter())
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        [].iter()
    }

    #[inline(always)]
    fn __item<'a>(id: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        Some(*id)
    }
}

impl ReadOnlyQuery for EntityId {
    #[inline(always)]
    fn __share<'a>(structure: &'a Structure, _: &'a Stores) -> Self::__Cursor<'a> {
        &structure.tables
    }

    #[inline(always)]
    fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
        cursor
    }
}

/// Yields each item of `rows` as `Some`, and then `None` for the remaining indices.
pub struct Padded<I> {
    rows: I,
    indices: Range<usize>,
}

impl<I: Iterator> Iterator for Padded<I> {
    type Item = Option<I::Item>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.indices.next().map(|_| self.rows.next())
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<Q: Query> Query for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type __Cursor<'a> = Q::__Cursor<'a>;
    type __Rows<'a> = Padded<Q::__Rows<'a>>;
    const __BORROWS: usize = Q::__BORROWS;

    fn __require(_: &mut Mask) {}

    fn __access(visit: &mut dyn FnMut(Access)) {
        Q::__access(visit);
    }

    #[inline(always)]
    fn __is_by_row() -> bool {
        Q::__is_by_row()
    }

    #[inline(always)]
    fn __borrow<'a>(
        structure: &'a Structure,
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
    ) -> Self::__Cursor<'a> {
        Q::__borrow(structure, split)
    }

    #[inline(always)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
        Q::__fork(cursor)
    }

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        Some(Padded {
            rows: Q::__rows(cursor, range).unwrap_or_else(Q::__no_rows),
            indices: 0..range.len,
        })
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        Padded { rows: Q::__no_rows(), indices: 0..0 }
    }

    #[inline(always)]
    fn __item<'a>(row: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        Some(row.and_then(Q::__item))
    }
}

impl<Q: ReadOnlyQuery> ReadOnlyQuery for Option<Q> {
    #[inline(always)]
    fn __share<'a>(structure: &'a Structure, stores: &'a Stores) -> Self::__Cursor<'a> {
        Q::__share(structure, stores)
    }

    #[inline(always)]
    fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
        Q::__copy(cursor)
    }
}

/// Implements `SliceQuery` for a term, as `type => slices, |cursor, range| body`.
macro_rules! slice_query {
    ([$($generics:tt)*] $Term:ty => $Slices:ty, |$cursor:ident, $range:ident| $body:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> SliceQuery for $Term {
            type Slices<'a> = $Slices;

            #[inline(always)]
            fn __slices<'a>($cursor: &mut Self::__Cursor<'a>, $range: RowRange) -> Option<Self::Slices<'a>> {
                $body
            }
        }
    };
}
slice_query!([T: Component<__Storage = Dense>] &T => &'a [T], |cursor, range| cursor.cells(range));
slice_query!([T: Component<__Storage = Dense>] &mut T => &'a mut [T], |cursor, range| {
    cursor.cells(range)
});
slice_query!([T: Component<__Storage = Dense>] With<T> => (), |cursor, range| {
    cursor.cells(range).map(|_| ())
});
slice_query!([T: Component<__Storage = Dense>] Without<T> => (), |cursor, range| {
    (!cursor.has_column(range.table)).then_some(())
});
slice_query!([Q: SliceQuery] Option<Q> => Option<Q::Slices<'a>>, |cursor, range| {
    Some(Q::__slices(cursor, range))
});
slice_query!([] EntityId => &'a [EntityId], |tables, range| range.ids(tables));
