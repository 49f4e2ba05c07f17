//! Queries, and the views through which users reach entities: `Entities`, `Group` and `EntityRef`.
//!
//! A query borrows the store of each of its terms once, as a cursor. For each range of rows in an
//! archetype table, the cursor yields slice iterators. These are combined with std's `Zip`, which
//! counts with one index and so vectorizes.
//!
//! A mutable cursor needs no `unsafe` because it splits slices off the front of its store, and so
//! can't hand out a row twice.
//!
//! A query that filters by changes, or that may change a tracked type, goes row by row instead. It
//! seeks the next row that all its terms match, and borrows only that one.
//!
//! Invariants:
//! - Rows are requested in iteration order: by layer, then table, then row.
//! - A store's columns are in table order whenever a mutable query starts.

mod changed;
mod cursor;
mod disjoint;
mod entities;
mod entity_ref;
mod filtered;
mod iter;
mod mask;
mod methods;
mod terms;
mod tuples;
mod view;

pub(crate) use changed::removed_method;
pub use changed::{Added, Changed};
use disjoint::Access;
pub use disjoint::{QuerySet, with_views};
pub use entities::{Entities, Group};
pub use entity_ref::EntityRef;
pub use filtered::Filtered;
pub use iter::{QueryIter, Slices, for_each_pair};
pub use mask::Mask;
pub(crate) use methods::{read_methods, write_methods};
pub use terms::{With, Without};
pub use view::View;

use crate::component::TableId;
use crate::world::{MaybeStore, SplitBorrow, Stores, Structure, split_borrow};

/// Describes which entities to match, and what to fetch from each.
///
/// | term | matches | yields |
/// |---|---|---|
/// | `&T`, `&mut T` | entities with a `T` | the reference |
/// | [`EntityId`](crate::EntityId) | all | the id |
/// | `Option<Q>` | all | `Some` where `Q` matches |
/// | [`With<T>`], [`Without<T>`] | entities with, or without, a `T` | `()` |
/// | [`Changed<T>`], [`Added<T>`] | entities whose `T` has changed, or is new | `()` |
/// | a tuple of up to 12 terms | where all match | a tuple |
/// | [`Filtered<Q, F>`] | where both match | what `Q` yields |
///
/// This trait is sealed.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Health(i32);
/// # #[derive(Clone, Component)] struct Armour(i32);
/// # #[derive(Clone, Component)] struct Flying;
/// # let mut engine = Engine::new();
/// let knight = engine.spawn((Health(9), Armour(2)));
/// for (health, armour, ()) in engine.query_mut::<(&mut Health, Option<&Armour>, Without<Flying>)>() {
///     health.0 -= 3 - armour.map_or(0, |armour| armour.0);
/// }
/// assert_eq!(engine.get::<Health>(knight).map(|health| health.0), Some(8));
/// ```
///
/// # Panics
///
/// A query that names one type twice, at least once mutably, panics with that type's name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    note = "a query is `&T`, `&mut T`, `EntityId`, `Option<&T>`, `With<T>`, `Without<T>`, \
            or a tuple of up to 12 of those: is an `&` missing?"
)]
#[doc(alias = "QueryData", alias = "QueryFilter")]
pub trait Query {
    /// What the query yields for one entity.
    type Item<'a>;

    #[doc(hidden)]
    type __Cursor<'a>;
    /// An iterator over a range of rows. Its `size_hint` must be exact.
    #[doc(hidden)]
    type __Rows<'a>: Iterator + Send;
    #[doc(hidden)]
    const __BORROWS: usize;

    #[doc(hidden)]
    fn __require(mask: &mut Mask);
    /// Calls `visit` for each store that the query borrows.
    #[doc(hidden)]
    fn __access(_visit: &mut dyn FnMut(Access)) {}
    /// Returns whether the query goes row by row.
    #[doc(hidden)]
    #[inline(always)]
    fn __is_by_row() -> bool {
        false
    }
    /// Skips rows that can't match at the start of the range, without borrowing any value mutably.
    #[doc(hidden)]
    #[inline(always)]
    fn __seek(_cursor: &Self::__Cursor<'_>, range: RowRange) -> RowRange {
        range
    }
    #[doc(hidden)]
    fn __borrow<'a>(
        structure: &'a Structure,
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
    ) -> Self::__Cursor<'a>;
    /// Reborrows the cursor. The result can advance while the original stays where it is.
    #[doc(hidden)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b>;
    /// Returns `None` if no row of the table can match. Calls must come in iteration order.
    #[doc(hidden)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::__Rows<'a>>;
    #[doc(hidden)]
    fn __no_rows<'a>() -> Self::__Rows<'a>;
    /// Returns `None` if this row doesn't match, which only a sparse component can cause.
    #[doc(hidden)]
    fn __item<'a>(row: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>>;
}

/// A [`Query`] without `&mut` terms. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query",
    note = "for a query with `&mut`, call the `_mut` form, such as `query_mut`",
    note = "a read-only query is `&T`, `EntityId`, `Option<&T>`, `With<T>`, `Without<T>`, \
            or a tuple of up to 12 of those: is an `&` missing?"
)]
#[doc(alias = "ReadOnlyQueryData", alias = "QueryShared")]
pub trait ReadOnlyQuery: Query {
    #[doc(hidden)]
    fn __share<'a>(structure: &'a Structure, stores: &'a Stores) -> Self::__Cursor<'a>;
    #[doc(hidden)]
    fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a>;
}

/// A [`Query`] that names only dense components, and so can yield whole columns as slices. This
/// trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be fetched as slices",
    note = "transient, sparse and managed components don't lie in plain columns: use `query` or `query_mut`"
)]
pub trait SliceQuery: Query {
    /// What the query yields for one archetype table: a slice in place of each reference and id.
    type Slices<'a>;

    #[doc(hidden)]
    fn __slices<'a>(cursor: &mut Self::__Cursor<'a>, range: RowRange) -> Option<Self::Slices<'a>>;
}

/// A range of rows in one table. Unlike a `Span`, it never extends past the last row.
#[derive(Clone, Copy)]
pub struct RowRange {
    table: TableId,
    start: usize,
    len: usize,
    /// Whether it is known to be the whole table, which takes far fewer checks to borrow.
    is_whole: bool,
}

impl RowRange {
    const EMPTY: Self = Self::whole(TableId::NONE, 0);

    #[inline(always)]
    const fn whole(table: TableId, len: usize) -> Self {
        Self { table, start: 0, len, is_whole: true }
    }

    #[inline(always)]
    fn part(table: TableId, start: usize, len: usize) -> Self {
        Self { table, start, len, is_whole: false }
    }

    /// Drops the first `count` rows, or all of them.
    #[inline(always)]
    fn skip(self, count: usize) -> Self {
        let count = count.min(self.len);
        Self::part(self.table, self.start + count, self.len - count)
    }
}

#[inline(always)]
fn borrow<'a, Q: Query>(structure: &'a Structure, stores: &'a mut Stores) -> Q::__Cursor<'a> {
    split_borrow(
        &mut stores.by_id,
        Q::__BORROWS,
        #[inline(always)]
        |split| Q::__borrow(structure, split),
    )
}
