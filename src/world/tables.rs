//! Archetype tables: one for each layer and set of dense components.
//!
//! `all` holds them by `TableId`, and `order` lists them in iteration order. A table is created when an
//! entity first needs it, and a batch merges many new ones into the order at once. One that stays empty
//! is recycled, so its id may later name another.
//!
//! Invariants:
//! - Outside a batch, `order` is sorted by layer, then by the components' names.
//! - `epoch` changes whenever a table or a column is added or recycled, so plans can be cached by it.

mod order;

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::ensure;
use hashbrown::HashMap;

use super::Stores;
use crate::component::{ComponentId, TableId};
use crate::entity::EntityId;
use crate::sort::sort_by_key;

/// A whole table, however many rows it has, or a range of its present rows.
#[derive(Clone, Copy)]
pub struct Span {
    pub table: TableId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    fn whole(table: TableId) -> Self {
        Self { table, start: 0, end: u32::MAX }
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.end == u32::MAX
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Clone, Default)]
pub struct Table {
    pub ids: Vec<EntityId>,
    pub layer: i32,
    /// The dense components, sorted by name.
    pub key: Arc<[ComponentId]>,
    /// The sparse components that have a column for this table.
    pub sparse: Vec<ComponentId>,
    /// The table's position in iteration order, as of the last `sort_columns_if_needed`.
    pub rank: u32,
    /// Whether a row has been removed since the last sweep.
    pub recently_used: bool,
    /// Whether the catalog reserves this table, in which case it is never recycled.
    pub reserved: bool,
}

impl Table {
    pub fn components(&self) -> impl Iterator<Item = ComponentId> {
        self.key.iter().chain(&self.sparse).copied()
    }

    /// Returns the dense and sparse components together, sorted by name.
    pub fn by_name(&self, stores: &Stores) -> Vec<ComponentId> {
        let mut all: Vec<_> = self.components().collect();
        sort_by_key(&mut all, |&id| stores.sort_key(id));
        all
    }
}

/// Caches table lookups, so that common structural changes compare no keys.
#[derive(Default)]
pub struct TableCache {
    /// The edges of the archetype graph: the table reached by adding or removing one component.
    pub toggled: HashMap<(TableId, ComponentId), TableId>,
    /// The table for each spawned tuple type and layer.
    pub spawned: HashMap<(TypeId, i32), TableId>,
    pub last_spawned: Option<(TypeId, i32, TableId)>,
    pub last_boxed: Option<TableId>,
    last_toggled: Option<(TableId, ComponentId, TableId)>,
}

impl TableCache {
    fn clear(&mut self) {
        self.toggled.clear();
        self.spawned.clear();
        (self.last_spawned, self.last_boxed, self.last_toggled) = (None, None, None);
    }

    #[inline]
    pub fn toggled(&mut self, from: TableId, component: ComponentId) -> Option<TableId> {
        match self.last_toggled {
            Some((table, toggled, to)) if (table, toggled) == (from, component) => Some(to),
            _ => {
                let to = *self.toggled.get(&(from, component))?;
                self.last_toggled = Some((from, component, to));
                Some(to)
            }
        }
    }
}

#[derive(Default)]
pub struct Tables {
    pub all: Vec<Table>,
    /// One span for each whole table, sorted by layer and then by the components' names.
    pub order: Vec<Span>,
    /// Changes whenever a table or column is added or removed. Equal epochs mean equal tables and
    /// columns, even between two worlds.
    pub epoch: u64,
    pub cache: TableCache,
    /// The number of spans that were moved to make room in `order`.
    #[cfg(test)]
    pub moved_spans: usize,
    /// The tables that the current batch has created, which are not in `order` yet.
    unordered: Vec<Span>,
    is_in_batch: bool,
    /// Finds a table from its component ids in ascending order, followed by its layer.
    by_key: HashMap<Arc<[u32]>, TableId>,
    /// The ids of recycled tables, ready for reuse.
    spare: Vec<TableId>,
    kept_by_last_sweep: usize,
    columns_unsorted: bool,
    scratch: Vec<u32>,
}

impl Tables {
    /// Returns the table for a layer and a set of dense components, in any order. `scratch` is a
    /// buffer to reuse.
    pub fn find(
        &self,
        layer: i32,
        components: &[ComponentId],
        scratch: &mut Vec<u32>,
    ) -> Option<TableId> {
        lookup_key(layer, components, scratch);
        self.by_key.get(scratch.as_slice()).copied()
    }

    /// Returns the table for a layer and a set of dense components, and creates it if necessary.
    /// The components must have stores, and may repeat.
    pub fn find_or_create(
        &mut self,
        layer: i32,
        components: &[ComponentId],
        stores: &mut Stores,
    ) -> TableId {
        lookup_key(layer, components, &mut self.scratch);
        if let Some(&table) = self.by_key.get(self.scratch.as_slice()) {
            return table;
        }
        if !self.is_in_batch {
            self.recycle_if_crowded(stores);
        }
        let table = self.create(layer, components, stores);
        self.by_key.insert(self.scratch.as_slice().into(), table);
        table
    }

    fn create(&mut self, layer: i32, components: &[ComponentId], stores: &mut Stores) -> TableId {
        let mut key = components.to_vec();
        sort_by_key(&mut key, |&id| stores.sort_key(id));
        key.dedup();
        let table = self.spare.pop().unwrap_or_else(|| {
            self.all.push(Table::default());
            TableId(self.all.len() as u32 - 1)
        });
        for &id in &key {
            stores.get_mut(id).add_column(table);
        }
        self.all[table.index()] = Table { layer, key: key.into(), ..Table::default() };
        self.unordered.push(Span::whole(table));
        if !self.is_in_batch {
            self.merge_unordered(stores);
        }
        self.advance_epoch();
        table
    }

    /// Gives `table` a column for a sparse component, unless it already has one.
    pub fn add_sparse_column(
        &mut self,
        table: TableId,
        component: ComponentId,
        stores: &mut Stores,
    ) {
        if stores.get_mut(component).add_column(table) {
            self.all[table.index()].sparse.push(component);
            self.advance_epoch();
        }
    }

    /// Puts the stores' columns in table order, which mutable queries rely on.
    #[inline]
    pub fn sort_columns_if_needed(&mut self, stores: &mut Stores) {
        if self.columns_unsorted {
            self.sort_columns(stores);
        }
    }

    #[cold]
    fn sort_columns(&mut self, stores: &mut Stores) {
        for (rank, span) in self.order.iter().enumerate() {
            self.all[span.table.index()].rank = rank as u32;
        }
        for store in stores.all_mut() {
            store.sort(&|table| self.all[table.index()].rank);
        }
        self.columns_unsorted = false;
    }

    /// Recycles the tables that have stayed empty since the last sweep.
    pub fn sweep(&mut self, stores: &mut Stores) {
        self.recycle(stores, |table| table.ids.is_empty() && !table.recently_used);
        for span in &self.order {
            self.all[span.table.index()].recently_used = false;
        }
    }

    /// Sweeps run during ticks, so an engine that never steps has to recycle tables with this.
    fn recycle_if_crowded(&mut self, stores: &mut Stores) {
        if self.order.len() >= 2 * self.kept_by_last_sweep + 256 {
            self.recycle(stores, |table| table.ids.is_empty());
        }
    }

    fn recycle(&mut self, stores: &mut Stores, is_unused: impl Fn(&Table) -> bool) {
        let is_removed = |table: TableId| {
            let table = &self.all[table.index()];
            !table.reserved && is_unused(table)
        };
        let already_spare = self.spare.len();
        self.spare
            .extend(self.order.extract_if(.., |span| is_removed(span.table)).map(|s| s.table));
        self.kept_by_last_sweep = self.order.len();
        if self.spare.len() == already_spare {
            return;
        }
        self.by_key.retain(|_, table| !is_removed(*table));
        for store in stores.all_mut() {
            store.remove_columns(&is_removed);
        }
        for table in &self.spare[already_spare..] {
            self.all[table.index()] = Table::default();
        }
        self.cache.clear();
        self.advance_epoch();
    }

    fn advance_epoch(&mut self) {
        static EPOCHS: AtomicU64 = AtomicU64::new(1);
        self.epoch = EPOCHS.fetch_add(1, Ordering::Relaxed);
        self.columns_unsorted = true;
    }

    /// Returns the part of `spans` that lies on `layer`.
    pub fn on_layer<'s>(&self, spans: &'s [Span], layer: i32) -> &'s [Span] {
        let layer_of = |span: &Span| self.all[span.table.index()].layer;
        let rest = &spans[spans.partition_point(|span| layer_of(span) < layer)..];
        &rest[..rest.partition_point(|span| layer_of(span) == layer)]
    }

    #[inline(always)]
    pub fn ids(&self, span: Span) -> &[EntityId] {
        let ids = &self.all[span.table.index()].ids;
        &ids[span.start as usize..ids.len().min(span.end as usize)]
    }

    pub(super) fn are_columns_sorted(&self) -> bool {
        !self.columns_unsorted
    }

    pub(super) fn validate(&self, stores: &Stores) -> anyhow::Result<()> {
        let sort_key = |span: &Span| {
            let table = &self.all[span.table.index()];
            (table.layer, table.key.iter().map(|&id| stores.sort_key(id)).collect::<Vec<_>>())
        };
        let keys: Vec<_> = self.order.iter().map(sort_key).collect();
        ensure!(keys.is_sorted_by(|a, b| a < b), "tables are repeated or out of order: {keys:?}");
        ensure!(self.order.len() == self.by_key.len(), "`order` and `by_key` differ in length");
        ensure!(self.order.len() + self.spare.len() == self.all.len(), "a table has leaked");
        for (rank, (span, key)) in self.order.iter().zip(&keys).enumerate() {
            let table = &self.all[span.table.index()];
            let found = self.find(table.layer, &table.key, &mut Vec::new());
            ensure!(found == Some(span.table), "{key:?} can't be found");
            ensure!(key.1.is_sorted(), "the components of {key:?} are out of order");
            ensure!(self.columns_unsorted || table.rank == rank as u32, "{key:?} has a stale rank");
            let is_sparse = |&id: &ComponentId| stores.get(id).descriptor().sparse;
            ensure!(
                !table.key.iter().any(is_sparse) && table.sparse.iter().all(is_sparse),
                "{key:?} mixes up dense and sparse components"
            );
        }
        Ok(())
    }

    pub fn assign(&mut self, source: &Self) {
        let tables_differ = self.epoch != source.epoch;
        if tables_differ {
            self.all.resize_with(source.all.len(), Table::default);
            self.order.clone_from(&source.order);
            self.by_key.clone_from(&source.by_key);
            self.spare.clone_from(&source.spare);
            self.cache.clear();
        }
        for (table, source) in self.all.iter_mut().zip(&source.all) {
            table.ids.clone_from(&source.ids);
            table.rank = source.rank;
            table.reserved = source.reserved;
            table.recently_used = source.recently_used;
            if tables_differ {
                table.layer = source.layer;
                table.key.clone_from(&source.key);
                table.sparse.clone_from(&source.sparse);
            }
        }
        self.epoch = source.epoch;
        self.kept_by_last_sweep = source.kept_by_last_sweep;
        self.columns_unsorted = source.columns_unsorted;
    }
}

/// Writes the key of `Tables::by_key` into `key`.
fn lookup_key(layer: i32, components: &[ComponentId], key: &mut Vec<u32>) {
    key.clear();
    key.extend(components.iter().map(|id| id.index() as u32));
    key.sort_unstable();
    key.dedup();
    key.push(layer as u32);
}
