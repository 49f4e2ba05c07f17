//! Walks a query over spans of rows.

use std::iter::FusedIterator;
use std::slice;

use super::{Query, ReadOnlyQuery, Run, SliceQuery, borrow};
use crate::storage::{Layout, Span, Stores, Tables};

#[derive(Clone)]
struct Runs<'a> {
    tables: &'a Tables,
    spans: slice::Iter<'a, Span>,
}

impl<'a> Runs<'a> {
    #[inline(always)]
    fn new(layout: &'a Layout, spans: &'a [Span]) -> Self {
        Self { tables: &layout.tables, spans: spans.iter() }
    }
}

impl Iterator for Runs<'_> {
    type Item = Run;

    #[inline(always)]
    fn next(&mut self) -> Option<Run> {
        loop {
            let span = self.spans.next()?;
            let end = self.tables.all[span.table.index()].ids.len().min(span.end as usize);
            let start = span.start as usize;
            if start < end {
                return Some(Run { table: span.table, start, len: end - start });
            }
        }
    }
}

/// The entities that match a [`Query`]: by layer, then table, then row.
///
/// `for_each` runs as fast as a loop over slices, and a `for` loop somewhat slower.
#[must_use = "a query does nothing until it is iterated"]
pub struct QueryIter<'a, Q: Query> {
    runs: Runs<'a>,
    cursor: Q::__Cursor<'a>,
    rows: Q::__Rows<'a>,
    /// The run that `rows` came from.
    entered: Option<Run>,
}

impl<'a, Q: Query> QueryIter<'a, Q> {
    #[inline(always)]
    pub(crate) fn shared(layout: &'a Layout, stores: &'a Stores, spans: &'a [Span]) -> Self
    where
        Q: ReadOnlyQuery,
    {
        Self::new(Runs::new(layout, spans), Q::__share(layout, stores))
    }

    #[inline(always)]
    pub(crate) fn exclusive(layout: &'a Layout, stores: &'a mut Stores, spans: &'a [Span]) -> Self {
        Self::new(Runs::new(layout, spans), borrow::<Q>(layout, stores))
    }

    #[inline(always)]
    fn new(runs: Runs<'a>, cursor: Q::__Cursor<'a>) -> Self {
        Self { runs, cursor, rows: Q::__no_rows(), entered: None }
    }

    #[inline(always)]
    fn refill(&mut self) -> Option<()> {
        rarely();
        loop {
            let run = self.runs.next()?;
            if let Some(rows) = Q::__rows(&mut self.cursor, run)
                && rows.size_hint().0 > 0
            {
                (self.rows, self.entered) = (rows, Some(run));
                return Some(());
            }
        }
    }

    /// Calls `fold` itself: through std's `FnMut` for `&mut F`, a large closure isn't inlined.
    #[inline(always)]
    fn fold_rows<B>(
        rows: Q::__Rows<'a>,
        first: B,
        fold: &mut impl FnMut(B, Q::Item<'a>) -> B,
    ) -> B {
        rows.fold(first, |sum, row| match Q::__item(row) {
            Some(item) => (*fold)(sum, item),
            None => sum,
        })
    }

    /// All rows, in order, in pieces of at most `len`.
    #[cfg(feature = "parallel")]
    pub(crate) fn into_pieces(mut self, len: usize) -> Vec<Q::__Rows<'a>> {
        let pieces = self.runs.flat_map(|run| {
            let end = run.start + run.len;
            (run.start..end).step_by(len).map(move |start| Run {
                start,
                len: len.min(end - start),
                ..run
            })
        });
        pieces.filter_map(|piece| Q::__rows(&mut self.cursor, piece)).collect()
    }

    /// Keeps only the entities on `layer`. Other layers cost nothing to skip.
    #[inline]
    pub fn on_layer(mut self, layer: i32) -> Self {
        let tables = self.runs.tables;
        self.runs.spans = tables.on_layer(self.runs.spans.as_slice(), layer).iter();
        if self.entered.is_some_and(|run| tables.all[run.table.index()].layer != layer) {
            self.rows = Q::__no_rows();
        }
        self
    }
}

/// Tells the compiler to lay its caller's branch out of the way.
#[cold]
#[inline(always)]
fn rarely() {}

impl<'a, Q: Query> Iterator for QueryIter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // Refilling first leaves one way out with an item, which compiles to the tightest loop.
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
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, first: B, mut fold: F) -> B {
        let mut sum = first;
        if self.entered.is_some() {
            sum = Self::fold_rows(self.rows, sum, &mut fold);
        }
        for run in self.runs {
            if let Some(rows) = Q::__rows(&mut self.cursor, run) {
                sum = Self::fold_rows(rows, sum, &mut fold);
            }
        }
        sum
    }
}

impl<Q: Query> FusedIterator for QueryIter<'_, Q> {}

/// The columns that match a [`SliceQuery`], a table at a time. All slices of one item are equally
/// long, and none is empty.
#[must_use = "a query does nothing until it is iterated"]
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
        self.0.runs.find_map(|run| Q::__slices(&mut self.0.cursor, run))
    }
}

/// Calls `visit` once for each two entities, the earlier one first.
pub fn for_each_pair<Q: Query>(
    unstarted: QueryIter<'_, Q>,
    mut visit: impl FnMut(Q::Item<'_>, Q::Item<'_>),
) {
    let QueryIter { mut runs, mut cursor, .. } = unstarted;
    while let Some(run) = runs.next() {
        if Q::__rows(&mut Q::__fork(&mut cursor), run).is_none() {
            continue;
        }
        for row in run.start..run.start + run.len {
            let first = Run { start: row, len: 1, ..run };
            let rest = Run { start: row + 1, len: run.start + run.len - row - 1, ..run };
            for later in [rest].into_iter().chain(runs.clone()) {
                if later.len == 0 || Q::__rows(&mut Q::__fork(&mut cursor), later).is_none() {
                    continue;
                }
                // An item with `&mut` is used up by each call, so each pair is fetched anew.
                for other in later.start..later.start + later.len {
                    let second = Run { start: other, len: 1, ..later };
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
