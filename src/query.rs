//! Typed walks over entities.
//!
//! A query borrows its stores once, as a cursor. For each span of rows the cursor gives slice
//! iterators, zipped with std's `Zip`, which then counts with one index and vectorizes.

mod cursor;
mod iter;
mod mask;
mod terms;
mod tuples;
mod view;

pub use iter::{QueryIter, Slices, for_each_pair};
pub use mask::Mask;
pub use terms::{With, Without};
pub use view::View;

use crate::component::TableId;
use crate::storage::{Layout, Lender, StoreSlot, Stores, lend};

/// What to fetch from each entity.
///
/// | term | matches | yields |
/// |---|---|---|
/// | `&T`, `&mut T` | entities with a `T` | the reference |
/// | [`EntityId`](crate::EntityId) | all | the id |
/// | `Option<Q>` | all | `Some` where `Q` matches |
/// | [`With<T>`], [`Without<T>`] | entities with, or without, a `T` | `()` |
/// | a tuple of up to 12 terms | where all match | a tuple |
///
/// A query that names one type twice, once mutably, panics with that type's name. The trait is sealed.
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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    note = "a query is `&T`, `&mut T`, `EntityId`, `Option<&T>`, `With<T>`, `Without<T>`, \
            or a tuple of up to 12 of those: is an `&` missing?"
)]
pub trait Query {
    /// What it yields for one entity.
    type Item<'a>;

    #[doc(hidden)]
    type __Cursor<'a>;
    /// Its `size_hint` must be exact.
    #[doc(hidden)]
    type __Rows<'a>: Iterator + Send;
    #[doc(hidden)]
    const __LOANS: usize;

    #[doc(hidden)]
    fn __require(mask: &mut Mask);
    #[doc(hidden)]
    fn __borrow<'a>(
        layout: &'a Layout,
        lender: &mut Lender<'a, '_, StoreSlot>,
    ) -> Self::__Cursor<'a>;
    /// A copy that can move on while the original stays.
    #[doc(hidden)]
    fn __fork<'b>(cursor: &'b mut Self::__Cursor<'_>) -> Self::__Cursor<'b>;
    /// `None` if no row of the table can match. Calls must come in iteration order.
    #[doc(hidden)]
    fn __rows<'a>(cursor: &mut Self::__Cursor<'a>, run: Run) -> Option<Self::__Rows<'a>>;
    #[doc(hidden)]
    fn __no_rows<'a>() -> Self::__Rows<'a>;
    /// `None` if this row doesn't match, which only a loose component can cause.
    #[doc(hidden)]
    fn __item<'a>(row: <Self::__Rows<'a> as Iterator>::Item) -> Option<Self::Item<'a>>;
}

/// A [`Query`] without `&mut`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query",
    note = "for a query with `&mut`, call the `_mut` form, such as `query_mut`",
    note = "a read-only query is `&T`, `EntityId`, `Option<&T>`, `With<T>`, `Without<T>`, \
            or a tuple of up to 12 of those: is an `&` missing?"
)]
pub trait ReadOnlyQuery: Query {
    #[doc(hidden)]
    fn __share<'a>(layout: &'a Layout, stores: &'a Stores) -> Self::__Cursor<'a>;
    #[doc(hidden)]
    fn __copy<'a>(cursor: &Self::__Cursor<'a>) -> Self::__Cursor<'a>;
}

/// A [`Query`] that can yield whole columns: it names only dense components. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be fetched as slices",
    note = "transient, sparse and managed components don't lie in plain columns: use `query` or `query_mut`"
)]
pub trait SliceQuery: Query {
    /// The query's shape, with a slice for each reference and id.
    type Slices<'a>;

    #[doc(hidden)]
    fn __slices<'a>(cursor: &mut Self::__Cursor<'a>, run: Run) -> Option<Self::Slices<'a>>;
}

/// Rows that all exist.
#[derive(Clone, Copy)]
pub struct Run {
    table: TableId,
    start: usize,
    len: usize,
}

#[inline(always)]
fn borrow<'a, Q: Query>(layout: &'a Layout, stores: &'a mut Stores) -> Q::__Cursor<'a> {
    lend(
        &mut stores.slots,
        Q::__LOANS,
        #[inline(always)]
        |lender| Q::__borrow(layout, lender),
    )
}
