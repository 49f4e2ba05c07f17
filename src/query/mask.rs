//! A filter on the components that an entity must have and must not have.

use crate::component::{ComponentId, Descriptor};
use crate::world::{Span, Stores, Table, Tables};

/// A filter that lists the components that an entity must have and must not have.
///
/// [`Engine::mask`](crate::Engine::mask) creates one from component names. Create it once, and
/// reuse it in requirements, hooks and tests.
#[derive(Clone, Debug, Default)]
#[doc(alias = "filter", alias = "signature")]
pub struct Mask {
    /// Each component is paired with `true` if it is required, or `false` if it is excluded.
    dense: Vec<(ComponentId, bool)>,
    sparse: Vec<(ComponentId, bool)>,
}

impl Mask {
    pub(crate) fn require(&mut self, component: &Descriptor, wanted: bool) {
        let terms = if component.sparse { &mut self.sparse } else { &mut self.dense };
        terms.push((component.id, wanted));
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.dense.extend(&other.dense);
        self.sparse.extend(&other.sparse);
    }

    pub(crate) fn matches(&self, has: impl Fn(ComponentId) -> bool) -> bool {
        self.dense.iter().chain(&self.sparse).all(|&(id, wanted)| has(id) == wanted)
    }

    /// Returns `true` if rows of the archetype table can match.
    pub(crate) fn matches_table(&self, table: &Table) -> bool {
        self.dense.iter().all(|(id, wanted)| table.key.contains(id) == *wanted)
            && self.sparse.iter().all(|(id, wanted)| !wanted || table.sparse.contains(id))
    }

    /// Returns `true` if no archetype table can match both masks.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        self.dense.iter().any(|&(id, wanted)| other.dense.contains(&(id, !wanted)))
    }

    /// Returns `true` if the mask has no sparse terms, so that every row of an admitted table
    /// matches.
    pub(crate) fn is_dense(&self) -> bool {
        self.sparse.is_empty()
    }

    /// Appends the ranges of matching rows to `spans`. `whole` must cover a table that the mask
    /// admits. `keep` is scratch space.
    pub(crate) fn filter_rows(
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
                store.filter_rows(whole.table, tables.ids(whole), wanted, keep);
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
