//! Iterates a query over spans of rows.

use std::iter::FusedIterator;
use std::{mem, slice};

use super::{Query, ReadOnlyQuery, RowRange, SliceQuery, borrow};
use crate::entity::EntityId;
use crate::error::{Error, short_name_of};
use crate::world::{Span, Stores, Structure, Tables};

/// Gives each span of a whole table that table's length, and skips the empty ones.
#[derive(Clone)]
struct RowRanges<'a> {
    tables: &'a Tables,
    spans: slice::Iter<'a, Span>,
}

impl<'a> RowRanges<'a> {
    #[inline(always)]
    fn new(structure: &'a Structure, spans: &'a [Span]) -> Self {
        Self { tables: &structure.tables, spans: spans.iter() }
    }
}

impl Iterator for RowRanges<'_> {
    type Item = RowRange;

    #[inline(always)]
    fn next(&mut self) -> Option<RowRange> {
        loop {
            let span = self.spans.next()?;
            let len = self.tables.all[span.table.index()].ids.len();
            if len > 0 {
                if span.is_whole() {
                    return Some(RowRange::whole(span.table, len));
                }
                cold_path();
                return Some(RowRange::part(span.table, span.start as usize, span.len()));
            }
        }
    }
}

/// An iterator over the entities that match a [`Query`], ordered by layer, then archetype table,
/// then row.
///
/// `for_each` runs as fast as a loop over slices. A `for` loop is somewhat slower.
#[must_use = "a query does nothing until it is iterated"]
pub struct QueryIter<'a, Q: Query> {
    ranges: RowRanges<'a>,
    cursor: Q::__Cursor<'a>,
    rows: Q::__Rows<'a>,
    /// The range that `rows` came from.
    current: Option<RowRange>,
    /// For a query that goes row by row, the rest of that range.
    rest: RowRange,
}

impl<'a, Q: Query> QueryIter<'a, Q> {
    #[inline(always)]
    pub(crate) fn shared(structure: &'a Structure, stores: &'a Stores, spans: &'a [Span]) -> Self
    where
        Q: ReadOnlyQuery,
    {
        Self::new(RowRanges::new(structure, spans), Q::__share(structure, stores))
    }

    #[inline(always)]
    pub(crate) fn exclusive(
        structure: &'a Structure,
        stores: &'a mut Stores,
        spans: &'a [Span],
    ) -> Self {
        Self::new(RowRanges::new(structure, spans), borrow::<Q>(structure, stores))
    }

    #[inline(always)]
    fn new(ranges: RowRanges<'a>, cursor: Q::__Cursor<'a>) -> Self {
        Self { ranges, cursor, rows: Q::__no_rows(), current: None, rest: RowRange::EMPTY }
    }

    #[inline(always)]
    pub(super) fn from_cursor(
        structure: &'a Structure,
        cursor: Q::__Cursor<'a>,
        spans: &'a [Span],
    ) -> Self {
        Self::new(RowRanges::new(structure, spans), cursor)
    }

    /// Returns the only item.
    pub(crate) fn single(mut self) -> Result<Q::Item<'a>, Error> {
        let Some(item) = self.next() else {
            return Err(Error::NoMatch { query: short_name_of::<Q>() });
        };
        match self.count() {
            0 => Ok(item),
            more => Err(Error::SeveralMatches { query: short_name_of::<Q>(), count: 1 + more }),
        }
    }

    #[inline(always)]
    fn next_range(&mut self) -> Option<RowRange> {
        if !Q::__is_by_row() {
            return self.ranges.next();
        }
        loop {
            if self.rest.len == 0 {
                self.rest = self.ranges.next()?;
            }
            let found = Q::__seek(&self.cursor, self.rest);
            self.rest = found.skip(1);
            if found.len > 0 {
                return Some(RowRange::part(found.table, found.start, 1));
            }
        }
    }

    /// Advances to the next range that has matching rows. Returns `None` at the end.
    #[inline(always)]
    fn refill(&mut self) -> Option<()> {
        cold_path();
        loop {
            let range = self.next_range()?;
            if let Some(rows) = Q::__rows(&mut self.cursor, range)
                && rows.size_hint().0 > 0
            {
                (self.rows, self.current) = (rows, Some(range));
                return Some(());
            }
        }
    }

    /// Calls `fold` directly, because a large closure isn't inlined through std's `FnMut` impl for
    /// `&mut F`.
    #[inline(always)]
    fn fold_rows<B>(rows: Q::__Rows<'a>, init: B, fold: &mut impl FnMut(B, Q::Item<'a>) -> B) -> B {
        rows.fold(init, |acc, row| match Q::__item(row) {
            Some(item) => (*fold)(acc, item),
            None => acc,
        })
    }

    /// Calls `pick` for each item, and returns the ids of those that it picked, as part of `buffer`.
    #[inline(always)]
    pub(crate) fn pick_ids<'b>(
        mut self,
        buffer: &'b mut Vec<EntityId>,
        mut pick: impl FnMut(Q::Item<'a>) -> bool,
    ) -> &'b [EntityId] {
        let mut count = 0;
        while self.rows.size_hint().0 > 0 || self.refill().is_some() {
            let rows = mem::replace(&mut self.rows, Q::__no_rows());
            let ids = self.current.and_then(|range| range.ids(self.ranges.tables));
            let ids = ids.expect("rows come from a range");
            let ids = &ids[ids.len() - rows.size_hint().0..];
            if buffer.len() < count + ids.len() {
                buffer.resize(count + ids.len(), EntityId::NONE);
            }
            let buffer = &mut buffer[..];
            // Every id is written and only the count depends on the answer, so there is no branch to
            // mispredict.
            count = rows.zip(ids).fold(count, |count, (row, &id)| {
                buffer[count] = id;
                match Q::__item(row) {
                    Some(item) => count + usize::from(pick(item)),
                    None => count,
                }
            });
        }
        &buffer[..count]
    }

    /// Splits all rows, in order, into chunks of at most `len`.
    #[cfg(feature = "parallel")]
    pub(crate) fn into_chunks(mut self, len: usize) -> Vec<Q::__Rows<'a>> {
        let chunks = self.ranges.flat_map(|range| {
            let end = range.start + range.len;
            let part = move |start| RowRange::part(range.table, start, len.min(end - start));
            (range.start..end).step_by(len).map(part)
        });
        chunks.filter_map(|chunk| Q::__rows(&mut self.cursor, chunk)).collect()
    }

    /// Keeps only the entities on `layer`. Other layers cost nothing to skip.
    #[inline]
    pub fn on_layer(mut self, layer: i32) -> Self {
        let tables = self.ranges.tables;
        self.ranges.spans = tables.on_layer(self.ranges.spans.as_slice(), layer).iter();
        if self.current.is_some_and(|range| tables.all[range.table.index()].layer != layer) {
            (self.rows, self.rest) = (Q::__no_rows(), RowRange::EMPTY);
        }
        self
    }
}

/// Marks the calling branch as unlikely, so that the compiler moves it out of the hot loop.
#[cold]
#[inline(always)]
fn cold_path() {}

impl<'a, Q: Query> Iterator for QueryIter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // Refilling first leaves only one exit that returns an item, which compiles to the tightest
        // loop.
        loop {
            if self.rows.size_hint().0 == 0 {
                self.refill()?;
            }
            if let Some(item) = Q::__item(self.rows.next()?) {
                return Some(item);
            }
        }
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, init: B, mut fold: F) -> B {
        let mut acc = init;
        if self.current.is_some() {
            acc = Self::fold_rows(self.rows, acc, &mut fold);
        }
        if Q::__is_by_row() {
            self.rows = Q::__no_rows();
            while let Some(range) = self.next_range() {
                if let Some(rows) = Q::__rows(&mut self.cursor, range) {
                    acc = Self::fold_rows(rows, acc, &mut fold);
                }
            }
            return acc;
        }
        for range in self.ranges {
            if let Some(rows) = Q::__rows(&mut self.cursor, range) {
                acc = Self::fold_rows(rows, acc, &mut fold);
            }
        }
        acc
    }
}

impl<Q: Query> FusedIterator for QueryIter<'_, Q> {}

/// An iterator over the columns that match a [`SliceQuery`], one archetype table at a time. All
/// slices of one item have the same length, and none is empty.
#[must_use = "a query does nothing until it is iterated"]
#[doc(alias = "chunks", alias = "columns", alias = "archetype")]
pub struct Slices<'a, Q: SliceQuery>(QueryIter<'a, Q>);

impl<'a, Q: SliceQuery> Slices<'a, Q> {
    #[inline(always)]
    pub(crate) fn new(unstarted: QueryIter<'a, Q>) -> Self {
        Self(unstarted)
    }

    /// Keeps only the tables on `layer`.
    pub fn on_layer(self, layer: i32) -> Self {
        Self(self.0.on_layer(layer))
    }
}

impl<'a, Q: SliceQuery> Iterator for Slices<'a, Q> {
    type Item = Q::Slices<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.ranges.find_map(|range| Q::__slices(&mut self.0.cursor, range))
    }
}

/// Calls `visit` once for each pair of matching entities, with the earlier one first.
pub fn for_each_pair<Q: Query>(
    unstarted: QueryIter<'_, Q>,
    mut visit: impl FnMut(Q::Item<'_>, Q::Item<'_>),
) {
    let QueryIter { mut ranges, mut cursor, .. } = unstarted;
    while let Some(range) = ranges.next() {
        if Q::__rows(&mut Q::__fork(&mut cursor), range).is_none() {
            continue;
        }
        for row in range.start..range.start + range.len {
            let first = RowRange::part(range.table, row, 1);
            let rest = range.skip(row + 1 - range.start);
            for later in [rest].into_iter().chain(ranges.clone()) {
                if later.len == 0 || Q::__rows(&mut Q::__fork(&mut cursor), later).is_none() {
                    continue;
                }
                // Each call consumes its items, which may hold `&mut`, so each pair is fetched
                // again.
                for other in later.start..later.start + later.len {
                    let second = RowRange::part(later.table, other, 1);
                    let mut fork = Q::__fork(&mut cursor);
                    let Some(a) = first.fetch::<Q>(&mut fork) else { break };
                    if let Some(b) = second.fetch::<Q>(&mut fork) {
                        visit(a, b);
                    }
                }
            }
        }
    }
}
