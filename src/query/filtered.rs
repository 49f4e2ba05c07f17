//! A query with a filter that adds nothing to its items.

use std::marker::PhantomData;

use super::{Access, Mask, Query, ReadOnlyQuery, RowRange, SliceQuery};
use crate::world::{MaybeStore, SplitBorrow, Stores, Structure};

/// A query that yields the items of `Q`, for the entities that also match the filter `F`.
///
/// ```
/// # use venus_ecs::{Filtered, prelude::*};
/// # #[derive(Clone, Component)] struct Health(i32);
/// # #[derive(Clone, Component)] struct Enemy;
/// # #[derive(Clone, Component)] struct Flying;
/// # let mut engine = Engine::new();
/// for health in engine.query_mut::<Filtered<&mut Health, (With<Enemy>, Without<Flying>)>>() {
///     health.0 -= 1;
/// }
/// ```
#[doc(alias("QueryFilter", "query_filtered"))]
pub struct Filtered<Q, F>(PhantomData<(Q, F)>);

impl<Q: Query, F: ReadOnlyQuery> Query for Filtered<Q, F> {
    type Item<'a> = Q::Item<'a>;
    type __Cursor<'a> = <(F, Q) as Query>::__Cursor<'a>;
    type __Rows<'a> = <(F, Q) as Query>::__Rows<'a>;
    const __BORROWS: usize = <(F, Q)>::__BORROWS;

    fn __require(mask: &mut Mask) {
        <(F, Q)>::__require(mask);
    }

    fn __access(visit: &mut dyn FnMut(Access)) {
        <(F, Q)>::__access(visit);
    }

    #[inline(always)]
    fn __is_by_row() -> bool {
        <(F, Q)>::__is_by_row()
    }

    #[inline(always)]
    fn __seek(cursor: &Self::__Cursor<'_>, range: RowRange) -> RowRange {
        <(F, Q)>::__seek(cursor, range)
    }

    #[inline(always)]
    fn __borrow<'a>(
        structure: &'a Structure,
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
    ) -> Self::__Cursor<'a> {
        <(F, Q)>::__borrow(structure, split)
    }

    #[inline(always)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
        <(F, Q)>::__fork(cursor)
    }

    #[inline(always)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
        <(F, Q)>::__rows(cursor, range)
    }

    #[inline(always)]
    fn __no_rows<'a>() -> Self::__Rows<'a> {
        <(F, Q)>::__no_rows()
    }

    #[inline(always)]
    fn __item<'a>(row: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
        Some(<(F, Q)>::__item(row)?.1)
    }
}

impl<Q: ReadOnlyQuery, F: ReadOnlyQuery> ReadOnlyQuery for Filtered<Q, F> {
    #[inline(always)]
    fn __share<'a>(structure: &'a Structure, stores: &'a Stores) -> Self::__Cursor<'a> {
        <(F, Q)>::__share(structure, stores)
    }

    #[inline(always)]
    fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
        <(F, Q)>::__copy(cursor)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: SliceQuery, F: ReadOnlyQuery + SliceQuery> SliceQuery for Filtered<Q, F> {
    type Slices<'a> = Q::Slices<'a>;

    #[inline(always)]
    fn __slices<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::Slices<'a>> {
        Some(<(F, Q)>::__slices(cursor, range)?.1)
    }
}
