//! The calls that one subsystem gets in a tick, worked out again only when tables change.

use std::ops::{Range, RangeBounds};

use super::Requirements;
use super::options::LayerRange;
use crate::query::{Entities, Group, Mask};
use crate::world::{Span, Tables};

#[derive(Clone)]
pub struct Call {
    /// `None` for the one call of a subsystem without requirements.
    pub layer: Option<i32>,
    round: usize,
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

    /// Makes a call of the spans that `fill` appends, if any.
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
    layers: Vec<LayerRange>,
    epoch: Option<u64>,
    by_table: Calls,
    /// Where a group names a loose component, the rows differ from tick to tick.
    by_row: Option<(Calls, Vec<bool>)>,
}

impl Plan {
    pub fn new(requirements: Requirements, layers: Vec<LayerRange>) -> Self {
        let groups = requirements.groups;
        let by_row = (!groups.iter().all(Mask::is_dense)).then(Default::default);
        Self { groups, layers, epoch: None, by_table: Calls::default(), by_row }
    }

    pub fn covers(&self, layer: i32) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|range| range.contains(&layer))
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
                for &whole in &self.by_table.spans[call.spans.clone()] {
                    self.groups[call.round].sieve(whole, tables, entities.stores, keep, spans);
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
                    self.by_table.add(Some(layer), round, |admitted| {
                        admitted.extend(spans.iter().filter(|span| mask.admits(table(span))));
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

    /// `None` if the call's tables are all empty just now.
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
