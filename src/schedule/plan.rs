//! The calls that one subsystem receives in a tick. They are recomputed only when the set of
//! archetype tables changes.

use std::ops::{Range, RangeInclusive};

use super::Requirements;
use crate::query::{Entities, Group, Mask};
use crate::world::{Span, Tables};

/// One call to `step` or `draw`.
#[derive(Clone)]
pub struct Call {
    /// This is `None` for the single call of a subsystem without requirements.
    pub layer: Option<i32>,
    /// The index of the requirement group.
    round: usize,
    /// A range of `Calls::spans`.
    spans: Range<usize>,
}

#[derive(Default)]
struct Calls {
    calls: Vec<Call>,
    spans: Vec<Span>,
}

impl Calls {
    fn clear(&mut self) {
        self.calls.clear();
        self.spans.clear();
    }

    /// Adds a call for the spans that `fill` appends, unless it appends none.
    fn add(&mut self, layer: Option<i32>, round: usize, fill: impl FnOnce(&mut Vec<Span>)) {
        let start = self.spans.len();
        fill(&mut self.spans);
        if self.spans.len() > start {
            self.calls.push(Call { layer, round, spans: start..self.spans.len() });
        }
    }
}

pub struct Plan {
    groups: Vec<Mask>,
    layers: Vec<RangeInclusive<i64>>,
    epoch: Option<u64>,
    by_table: Calls,
    /// This is set if a group names a sparse component, because the matching rows can then change
    /// in every tick. The `Vec` is scratch space.
    by_row: Option<(Calls, Vec<bool>)>,
}

impl Plan {
    pub fn new(requirements: Requirements, layers: Vec<RangeInclusive<i64>>) -> Self {
        let groups = requirements.groups;
        let by_row = (!groups.iter().all(Mask::is_dense)).then(Default::default);
        Self { groups, layers, epoch: None, by_table: Calls::default(), by_row }
    }

    pub fn covers(&self, layer: i32) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|range| range.contains(&layer.into()))
    }

    #[inline]
    pub fn prepare(&mut self, entities: &Entities) {
        let tables = &entities.structure.tables;
        if self.epoch != Some(tables.epoch) {
            self.match_tables(tables);
        }
        let Some((by_row, keep)) = &mut self.by_row else {
            return;
        };
        by_row.clear();
        for call in &self.by_table.calls {
            by_row.add(call.layer, call.round, |spans| {
                for &span in &self.by_table.spans[call.spans.clone()] {
                    self.groups[call.round].filter_rows(span, tables, entities.stores, keep, spans);
                }
            });
        }
    }

    #[cold]
    fn match_tables(&mut self, tables: &Tables) {
        self.epoch = Some(tables.epoch);
        self.by_table.clear();
        if self.groups.is_empty() {
            self.by_table.calls.push(Call { layer: None, round: 0, spans: 0..0 });
            return;
        }
        let table = |span: &Span| &tables.all[span.table.index()];
        for spans in tables.order.chunk_by(|a, b| table(a).layer == table(b).layer) {
            let layer = table(&spans[0]).layer;
            if self.covers(layer) {
                for (round, mask) in self.groups.iter().enumerate() {
                    self.by_table.add(Some(layer), round, |matching| {
                        matching
                            .extend(spans.iter().filter(|span| mask.matches_table(table(span))));
                    });
                }
            }
        }
    }

    #[inline]
    fn current(&self) -> &Calls {
        self.by_row.as_ref().map_or(&self.by_table, |(by_row, _)| by_row)
    }

    #[inline]
    pub fn calls(&self) -> &[Call] {
        &self.current().calls
    }

    /// Returns the group for a call, or `None` if all its tables are currently empty.
    #[inline]
    pub fn group<'a>(
        &'a self,
        call: &Call,
        calls: usize,
        entities: &'a mut Entities,
    ) -> Option<Group<'a>> {
        let spans = &self.current().spans[call.spans.clone()];
        let structure = entities.structure;
        if call.layer.is_some()
            && spans.iter().all(|span| structure.table(span.table).ids.is_empty())
        {
            return None;
        }
        let entities = Entities { structure, stores: entities.stores, catalog: entities.catalog };
        Some(Group { entities, spans, layer: call.layer.unwrap_or(0), round: call.round, calls })
    }
}
