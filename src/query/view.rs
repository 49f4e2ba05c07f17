//! Fetches a query for entities by id.

use super::{Query, ReadOnlyQuery, Run, borrow};
use crate::component::Place;
use crate::entity::EntityId;
use crate::storage::{Layout, Stores};

impl Run {
    #[inline(always)]
    fn of(place: Place) -> Self {
        Self { table: place.table, start: place.row as usize, len: 1 }
    }

    /// The item of its first row.
    #[inline(always)]
    pub(super) fn fetch<'a, Q: Query>(self, cursor: &mut Q::__Cursor<'a>) -> Option<Q::Item<'a>> {
        Q::__item(Q::__rows(cursor, self)?.next()?)
    }
}

/// A [`Query`] held ready for many look-ups by id, which makes each one cheaper.
pub struct View<'a, Q: Query> {
    layout: &'a Layout,
    cursor: Q::__Cursor<'a>,
}

impl<'a, Q: Query> View<'a, Q> {
    #[inline(always)]
    pub(crate) fn shared(layout: &'a Layout, stores: &'a Stores) -> Self
    where
        Q: ReadOnlyQuery,
    {
        Self { layout, cursor: Q::__share(layout, stores) }
    }

    #[inline(always)]
    pub(crate) fn exclusive(layout: &'a Layout, stores: &'a mut Stores) -> Self {
        Self { layout, cursor: borrow::<Q>(layout, stores) }
    }

    /// The entity's item, if it is alive and matches.
    #[inline(always)]
    pub fn get(&self, id: EntityId) -> Option<Q::Item<'a>>
    where
        Q: ReadOnlyQuery,
    {
        Run::of(self.layout.place(id)?).fetch::<Q>(&mut Q::__copy(&self.cursor))
    }

    /// The entity's item, if it is alive and matches.
    #[inline(always)]
    pub fn get_mut(&mut self, id: EntityId) -> Option<Q::Item<'_>> {
        Run::of(self.layout.place(id)?).fetch::<Q>(&mut Q::__fork(&mut self.cursor))
    }

    #[inline(always)]
    pub(crate) fn into_one(mut self, id: EntityId) -> Option<Q::Item<'a>> {
        Run::of(self.layout.place(id)?).fetch::<Q>(&mut self.cursor)
    }

    pub(crate) fn into_pair(
        mut self,
        a: EntityId,
        b: EntityId,
    ) -> Option<(Q::Item<'a>, Q::Item<'a>)> {
        if a == b {
            return None;
        }
        let (a, b) = (self.layout.place(a)?, self.layout.place(b)?);
        let position = |place: Place| (self.layout.table(place.table).rank, place.row);
        let in_order = position(a) < position(b);
        let mut fetch = |place| Run::of(place).fetch::<Q>(&mut self.cursor);
        if in_order {
            Some((fetch(a)?, fetch(b)?))
        } else {
            let second = fetch(b)?;
            Some((fetch(a)?, second))
        }
    }
}
