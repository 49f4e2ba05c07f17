//! Which components an entity must have and lack.

use crate::component::{ComponentId, Descriptor};
use crate::world::{Span, Stores, Table, Tables};

/// Components that an entity must have and lack, made from their names by
/// [`Engine::mask`](crate::Engine::mask). Make it once, and use it in requirements, hooks and tests.
#[derive(Clone, Debug, Default)]
pub struct Mask {
    /// Each with whether it is wanted.
    dense: Vec<(ComponentId, bool)>,
    sparse: Vec<(ComponentId, bool)>,
}

impl Mask {
    pub(crate) fn require(&mut self, component: &Descriptor, wanted: bool) {
        if component.sparse { &mut self.sparse } else { &mut self.dense }
            .push((component.id, wanted));
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.dense.extend(&other.dense);
        self.sparse.extend(&other.sparse);
    }

    pub(crate) fn matches(&self, has: impl Fn(ComponentId) -> bool) -> bool {
        self.dense.iter().chain(&self.sparse).all(|&(id, wanted)| has(id) == wanted)
    }

    /// Whether rows of the table can match.
    pub(crate) fn admits(&self, table: &Table) -> bool {
        self.dense.iter().all(|(id, wanted)| table.key.contains(id) == *wanted)
            && self.sparse.iter().all(|(id, wanted)| !wanted || table.sparse.contains(id))
    }

    /// Whether every row of an admitted table matches.
    pub(crate) fn is_dense(&self) -> bool {
        self.sparse.is_empty()
    }

    /// Appends the runs of matching rows in `whole`, an admitted table.
    pub(crate) fn sieve(
        &self,
        whole: Span,
        tables: &Tables,
        stores: &Stores,
        keep: &mut Vec<bool>,
        spans: &mut Vec<Span>,
    ) {
        keep.clear();
        keep.resize(tables.ids(whole).len(), true);
        for &(id, wanted) in &self.sparse {
            if let Some(store) = stores.find(id) {
                store.sieve(whole.table, tables.ids(whole), wanted, keep);
            }
        }
        let mut start = 0;
        for range in keep.chunk_by(|a, b| a == b) {
            let end = start + range.len() as u32;
            if range[0] {
                spans.push(Span { table: whole.table, start, end });
            }
            start = end;
        }
    }
}
