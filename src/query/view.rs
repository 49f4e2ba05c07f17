//! Random access to a query's items by entity id.

use super::{Query, ReadOnlyQuery, RowRange, borrow};
use crate::component::Location;
use crate::entity::EntityId;
use crate::world::{Stores, Structure};

impl RowRange {
    #[inline(always)]
    fn of(location: Location) -> Self {
        Self { table: location.table, start: location.row as usize, len: 1 }
    }

    /// Returns the item for the first row of the range.
    #[inline(always)]
    pub(super) fn fetch<'a, Q: Query>(self, cursor: &mut Q::__Cursor<'a>) -> Option<Q::Item<'a>> {
        Q::__item(Q::__rows(cursor, self)?.next()?)
    }
}

/// A [`Query`] that borrows its stores once, which makes many lookups by id cheaper.
#[doc(alias = "ComponentLookup")]
pub struct View<'a, Q: Query> {
    structure: &'a Structure,
    cursor: Q::__Cursor<'a>,
}

impl<'a, Q: Query> View<'a, Q> {
    #[inline(always)]
    pub(crate) fn shared(structure: &'a Structure, stores: &'a Stores) -> Self
    where
        Q: ReadOnlyQuery,
    {
        Self { structure, cursor: Q::__share(structure, stores) }
    }

    #[inline(always)]
    pub(crate) fn exclusive(structure: &'a Structure, stores: &'a mut Stores) -> Self {
        Self { structure, cursor: borrow::<Q>(structure, stores) }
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
