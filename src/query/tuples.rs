//! Implements the query traits for tuples of terms.

use std::iter::Zip;

use super::{Access, Mask, Query, ReadOnlyQuery, RowRange, SliceQuery};
use crate::world::{MaybeStore, SplitBorrow, Stores, Structure, for_tuples};

/// Nests `a, b, c` as `(a, (b, c))`, in a type, an expression or a pattern.
macro_rules! zipped {
    (type $last:ty) => { $last };
    (type $head:ty, $($tail:ty),+) => { Zip<$head, zipped!(type $($tail),+)> };
    (value $last:expr) => { $last };
    (value $head:expr, $($tail:expr),+) => { $head.zip(zipped!(value $($tail),+)) };
    (pattern $last:ident) => { $last };
    (pattern $head:ident, $($tail:ident),+) => { ($head, zipped!(pattern $($tail),+)) };
}

macro_rules! tuple_query {
    ($($Term:ident $term:ident)+) => {
        #[allow(clippy::needless_question_mark, reason = "only a tuple of one has no zip")]
        impl<$($Term: Query),+> Query for ($($Term,)+) {
            type Item<'a> = ($($Term::Item<'a>,)+);
            type __Cursor<'a> = ($($Term::__Cursor<'a>,)+);
            type __Rows<'a> = zipped!(type $($Term::__Rows<'a>),+);
            const __BORROWS: usize = 0 $(+ $Term::__BORROWS)+;

            fn __require(mask: &mut Mask) {
                $($Term::__require(mask);)+
            }

            fn __access(visit: &mut dyn FnMut(Access)) {
                $($Term::__access(visit);)+
            }

            #[inline(always)]
            fn __is_by_row() -> bool {
                $($Term::__is_by_row())||+
            }

            #[inline]
            fn __seek(($($term,)+): &Self::__Cursor<'_>, mut range: RowRange) -> RowRange {
                loop {
                    let start = range.start;
                    $(range = $Term::__seek($term, range);)+
                    if range.start == start || range.len == 0 {
                        return range;
                    }
                }
            }

            #[inline(always)]
            fn __borrow<'a>(
                structure: &'a Structure,
                split: &mut SplitBorrow<'a, '_, MaybeStore>,
            ) -> Self::__Cursor<'a> {
                ($($Term::__borrow(structure, split),)+)
            }

            #[inline(always)]
            fn __fork<'b>(($($term,)+): &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
                ($($Term::__fork($term),)+)
            }

            #[inline(always)]
            fn __rows<'a>(($($term,)+): &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>> {
                Some(zipped!(value $($Term::__rows($term, range)?),+))
            }

            #[inline(always)]
            fn __no_rows<'a>() -> Self::__Rows<'a> {
                zipped!(value $($Term::__no_rows()),+)
            }

            #[inline(always)]
            fn __item<'a>(row: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
                let zipped!(pattern $($term),+) = row;
                Some(($($Term::__item($term)?,)+))
            }
        }

        impl<$($Term: ReadOnlyQuery),+> ReadOnlyQuery for ($($Term,)+) {
            #[inline(always)]
            fn __share<'a>(structure: &'a Structure, stores: &'a Stores) -> Self::__Cursor<'a> {
                ($($Term::__share(structure, stores),)+)
            }

            #[inline(always)]
            fn __copy<'a>(($($term,)+): &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
                ($($Term::__copy($term),)+)
            }
        }

        impl<$($Term: SliceQuery),+> SliceQuery for ($($Term,)+) {
            type Slices<'a> = ($($Term::Slices<'a>,)+);

            #[inline(always)]
            fn __slices<'a>(($($term,)+): &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::Slices<'a>> {
                Some(($($Term::__slices($term, range)?,)+))
            }
        }
    };
}
for_tuples!(tuple_query);
