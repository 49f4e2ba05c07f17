//! Random access to a query's items by entity id.

use super::{Query, QueryIter, ReadOnlyQuery, RowRange, borrow};
use crate::component::Location;
use crate::entity::EntityId;
use crate::error::Error;
use crate::world::{Span, Stores, Structure};

impl RowRange {
    #[inline(always)]
    fn of(location: Location) -> Self {
        Self::part(location.table, location.row as usize, 1)
    }

    /// Returns the item for the first row of the range.
    #[inline(always)]
    pub(super) fn fetch<'a, Q: Query>(self, cursor: &mut Q::__Cursor<'a>) -> Option<Q::Item<'a>> {
        if Q::__is_by_row() && Q::__seek(cursor, self).len == 0 {
            return None;
        }
        Q::__item(Q::__rows(cursor, self)?.next()?)
    }
}

/// A [`Query`] that borrows its stores once, which makes many lookups by id cheaper. It can also be
/// iterated any number of times.
#[doc(alias = "ComponentLookup")]
pub struct View<'a, Q: Query> {
    pub(super) structure: &'a Structure,
    pub(super) cursor: Q::__Cursor<'a>,
    /// The rows that iterating covers.
    pub(super) spans: &'a [Span],
}

impl<'a, Q: Query> View<'a, Q> {
    #[inline(always)]
    pub(crate) fn shared(structure: &'a Structure, stores: &'a Stores, spans: &'a [Span]) -> Self
    where
        Q: ReadOnlyQuery,
    {
        Self { structure, cursor: Q::__share(structure, stores), spans }
    }

    #[inline(always)]
    pub(crate) fn exclusive(
        structure: &'a Structure,
        stores: &'a mut Stores,
        spans: &'a [Span],
    ) -> Self {
        Self { structure, cursor: borrow::<Q>(structure, stores), spans }
    }

    /// Returns the entity's item, or `None` if it is not alive or doesn't match.
    #[inline(always)]
    pub fn get(&self, id: EntityId) -> Option<Q::Item<'a>>
    where
        Q: ReadOnlyQuery,
    {
        RowRange::of(self.structure.locate(id)?).fetch::<Q>(&mut Q::__copy(&self.cursor))
    }

    /// Returns the entity's item for a query that may have `&mut` terms, or `None` if the entity is
    /// not alive or doesn't match.
    #[inline(always)]
    pub fn get_mut(&mut self, id: EntityId) -> Option<Q::Item<'_>> {
        RowRange::of(self.structure.locate(id)?).fetch::<Q>(&mut Q::__fork(&mut self.cursor))
    }

    /// Iterates over the entities that match a read-only query.
    #[inline(always)]
    pub fn iter(&self) -> QueryIter<'a, Q>
    where
        Q: ReadOnlyQuery,
    {
        QueryIter::from_cursor(self.structure, Q::__copy(&self.cursor), self.spans)
    }

    /// Iterates over the entities that match a query that may have `&mut` terms.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> QueryIter<'_, Q> {
        QueryIter::from_cursor(self.structure, Q::__fork(&mut self.cursor), self.spans)
    }

    /// Returns the item of the only entity that matches a read-only query.
    ///
    /// # Errors
    ///
    /// Returns [`Error::NoMatch`] or [`Error::SeveralMatches`] unless exactly one entity matches.
    pub fn single(&self) -> Result<Q::Item<'a>, Error>
    where
        Q: ReadOnlyQuery,
    {
        self.iter().single()
    }

    /// Like [`single`](Self::single), for a query that may have `&mut` terms.
    ///
    /// # Errors
    ///
    /// Fails unless exactly one entity matches.
    pub fn single_mut(&mut self) -> Result<Q::Item<'_>, Error> {
        self.iter_mut().single()
    }

    #[inline(always)]
    pub(crate) fn into_one(mut self, id: EntityId) -> Option<Q::Item<'a>> {
        RowRange::of(self.structure.locate(id)?).fetch::<Q>(&mut self.cursor)
    }

    pub(crate) fn into_pair(
        mut self,
        a: EntityId,
        b: EntityId,
    ) -> Option<(Q::Item<'a>, Q::Item<'a>)> {
        if a == b {
            return None;
        }
        let (a, b) = (self.structure.locate(a)?, self.structure.locate(b)?);
        // A mutable cursor only moves forward, so the earlier row must be fetched first.
        let position =
            |location: Location| (self.structure.table(location.table).rank, location.row);
        let in_order = position(a) < position(b);
        let mut fetch = |location| RowRange::of(location).fetch::<Q>(&mut self.cursor);
        if in_order {
            Some((fetch(a)?, fetch(b)?))
        } else {
            let second = fetch(b)?;
            Some((fetch(a)?, second))
        }
    }
}
