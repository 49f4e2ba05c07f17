//! The query terms that filter by changes, and the list of removals.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Entities, Group, Mask, Query, ReadOnlyQuery, RowRange};
use crate::component::TrackedComponent;
use crate::world::{ChangeKind, MaybeStore, RowSet, SplitBorrow, Stores, Structure};

/// A query term that matches the entities whose `T` was added or changed since the subsystem last
/// asked, and yields `()`. `T` needs `#[component(tracked)]`.
///
/// A value has changed if it was replaced, or if a mutable borrow altered what a save would hold.
/// For a type that is generic or lacks `Serialize`, every mutable borrow counts. In its first run, a
/// subsystem sees every value as added, and no subsystem sees what it wrote in its own `begin`, `step` or
/// `end`.
///
/// ```
/// # use venus_ecs::{Changed, prelude::*};
/// # use serde::{Deserialize, Serialize};
/// #[derive(Clone, Serialize, Deserialize, Component)]
/// #[component(save = "hearts", tracked)]
/// struct Hearts(u32);
/// #[derive(Clone)]
/// struct Redraw(u32);
///
/// let mut engine = Engine::new();
/// engine.add_subsystem(each::<(&Hearts, Changed<Hearts>)>("hud", |(hearts, ()), tick| {
///     tick.emit(Redraw(hearts.0));
///     Ok(())
/// }))?;
/// let redraws = engine.subscribe::<Redraw>();
/// engine.spawn(Hearts(3));
/// engine.step(0.1)?;
/// engine.step(0.1)?;
/// engine.single_mut::<&mut Hearts>()?.0 -= 1;
/// engine.step(0.1)?;
/// assert!(redraws.try_iter().map(|redraw| redraw.0).eq([3, 2]));
/// # anyhow::Ok(())
/// ```
///
/// # Panics
///
/// A query with this term panics outside a subsystem's `begin`, `step` and `end`, since a handler,
/// a drawer or the game loop has no last run to compare with.
#[doc(alias = "change_detection")]
pub struct Changed<T>(PhantomData<T>);

/// Like [`Changed`], but matches only the entities that have gained a `T`.
pub struct Added<T>(PhantomData<T>);

/// Yields whether each of a table's `rows` is in a set.
pub struct RowBits<'a> {
    words: &'a [u64],
    rows: Range<usize>,
}

impl Iterator for RowBits<'_> {
    type Item = bool;

    #[inline(always)]
    fn next(&mut self) -> Option<bool> {
        self.rows.next().map(|row| self.words[row / 64] >> (row % 64) & 1 == 1)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

/// Returns the number of rows in `range` before the first that is in the set.
#[inline]
fn rows_before_first(set: &RowSet, range: RowRange) -> Option<usize> {
    let (first, later) = set.words(range.table).get(range.start / 64..)?.split_first()?;
    let (offset, first) = (range.start % 64, first >> (range.start % 64));
    if first != 0 {
        return Some(first.trailing_zeros() as usize);
    }
    let position = later.iter().take(range.len.div_ceil(64)).position(|&word| word != 0)?;
    Some(64 - offset + 64 * position + later[position].trailing_zeros() as usize)
}

macro_rules! change_filters {
    ($($Term:ident)*) => {$(
        impl<T: TrackedComponent> Query for $Term<T> {
            type Item<'a> = ();
            type __Cursor<'a> = Option<&'a RowSet>;
            type __Rows<'a> = RowBits<'a>;
            // The log is not in a store, so the query may also have `&mut T`.
            const __BORROWS: usize = 0;

            fn __require(mask: &mut Mask) {
                mask.require(&T::__describe(), true);
            }

            #[inline(always)]
            fn __is_by_row() -> bool {
                true
            }

            #[inline(always)]
            fn __seek(set: &Self::__Cursor<'_>, range: RowRange) -> RowRange {
                range.skip(set.and_then(|set| rows_before_first(set, range)).unwrap_or(range.len))
            }

            fn __borrow<'a>(
                structure: &'a Structure,
                _: &mut SplitBorrow<'a, '_, MaybeStore>,
            ) -> Self::__Cursor<'a> {
                structure.changed_rows(&T::__describe(), ChangeKind::$Term)
            }

            #[inline(always)]
            fn __fork<'b>(set: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b> {
                *set
            }

            #[inline(always)]
            fn __rows<'a>(set: &mut Self::__Cursor<'a>, range: RowRange) -> Option<RowBits<'a>> {
                let rows = range.start..range.start + range.len;
                Some(RowBits { words: (*set)?.words(range.table), rows })
            }

            #[inline(always)]
            fn __no_rows<'a>() -> Self::__Rows<'a> {
                RowBits { words: &[], rows: 0..0 }
            }

            #[inline(always)]
            fn __item<'a>(is_in_set: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>> {
                is_in_set.then_some(())
            }
        }

        impl<T: TrackedComponent> ReadOnlyQuery for $Term<T> {
            fn __share<'a>(structure: &'a Structure, _: &'a Stores) -> Self::__Cursor<'a> {
                structure.changed_rows(&T::__describe(), ChangeKind::$Term)
            }

            #[inline(always)]
            fn __copy<'a>(set: &Self::__Cursor<'a>) -> Self::__Cursor<'a> {
                *set
            }
        }
    )*};
}
change_filters!(Changed Added);

/// Defines `removed`, for a type that has `scope`.
macro_rules! removed_method {
    () => {
        /// Returns the entities that had a `T` when the subsystem last asked, and have since lost it or
        /// been despawned, in the order of their ids. It covers the whole world, so call it once in
        /// a tick, as in `begin`.
        ///
        /// # Panics
        ///
        /// Panics outside a subsystem's `begin`, `step` and `end`.
        #[doc(alias = "RemovedComponents")]
        pub fn removed<T: $crate::TrackedComponent>(&self) -> Vec<$crate::EntityId> {
            self.scope().0.removals(&T::__describe())
        }
    };
}
pub(crate) use removed_method;

impl Entities<'_> {
    removed_method!();
}

impl Group<'_> {
    removed_method!();
}
