//! The rows in which one archetype table differs between two worlds.
//!
//! Tables are compared row by row, so that a patch also restores the order of the entities.

use std::ops::Range;
use std::sync::Arc;

use crate::component::{
    ComponentId, Copies, Descriptor, Location, TableId, TableRows, allocation, shared_allocation,
    vec_bytes,
};
use crate::entity::EntityId;
use crate::world::{EntityStorage, Stores, Table};

/// A patch identifies its table by layer and key, since table ids are recycled.
pub struct TablePatch {
    layer: i32,
    key: Arc<[ComponentId]>,
    len: u32,
    /// The rows that get a different entity. `ids` lists those entities.
    moved: RowRanges,
    ids: Box<[EntityId]>,
    columns: Vec<ColumnPatch>,
}

struct ColumnPatch {
    descriptor: Descriptor,
    rows: RowRanges,
    /// This is `None` for a sparse component that none of the rows has.
    values: Option<Box<dyn Copies>>,
}

/// A set of rows, as ranges in ascending order.
#[derive(Clone)]
struct RowRanges(Vec<Range<u32>>);

impl RowRanges {
    fn matching(ids: &[EntityId], predicate: impl Fn(usize, EntityId) -> bool) -> Self {
        let rows = (0..).zip(ids).filter(|&(row, &id)| predicate(row as usize, id));
        Self::of(rows.map(|(row, _)| row))
    }

    fn all(ids: &[EntityId]) -> Self {
        Self(std::iter::once(0..ids.len() as u32).collect())
    }

    /// Returns the rows of `new` that hold another entity in `old`, or that it lacks.
    fn differing(old: &[EntityId], new: &[EntityId]) -> Self {
        const CHUNK: usize = 64;
        let bits = |id: &EntityId| u64::from(id.generation()) << 32 | u64::from(id.index);
        // Without an early exit, the comparison is vectorized.
        let differs = |&(start, new): &(usize, &[EntityId])| {
            old.get(start..start + new.len()).is_none_or(|old| {
                old.iter().zip(new).fold(0, |sum, (old, new)| sum | (bits(old) ^ bits(new))) != 0
            })
        };
        let chunks = (0..).step_by(CHUNK).zip(new.chunks(CHUNK)).filter(differs);
        let rows = chunks.flat_map(|(start, chunk)| start..start + chunk.len());
        Self::of(rows.filter(|&row| old.get(row) != Some(&new[row])).map(|row| row as u32))
    }

    /// Collects rows that are in ascending order.
    fn of(rows: impl Iterator<Item = u32>) -> Self {
        let mut ranges = Vec::<Range<u32>>::new();
        for row in rows {
            match ranges.last_mut() {
                Some(range) if range.end == row => range.end += 1,
                _ => ranges.push(row..row + 1),
            }
        }
        ranges.shrink_to_fit();
        Self(ranges)
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().cloned().flatten()
    }

    fn of_table<'a>(&'a self, table: TableId, ids: &'a [EntityId]) -> TableRows<'a> {
        TableRows { table, ids, ranges: &self.0 }
    }
}

fn non_empty_tables(storage: &EntityStorage) -> impl Iterator<Item = (TableId, &Table)> {
    let tables = storage.structure.tables.order.iter();
    tables
        .map(|span| (span.table, storage.structure.table(span.table)))
        .filter(|(_, table)| !table.ids.is_empty())
}

/// One side of a comparison: a table in one of the two worlds. If that world lacks the table, it
/// has no rows.
#[derive(Clone, Copy)]
struct Side<'w> {
    stores: &'w Stores,
    table: TableId,
    ids: &'w [EntityId],
    sparse: &'w [ComponentId],
}

impl<'w> Side<'w> {
    fn new(storage: &'w EntityStorage, found: Option<(TableId, &'w Table)>) -> Self {
        let stores = &storage.stores;
        match found {
            Some((table, Table { ids, sparse, .. })) => Self { stores, table, ids, sparse },
            None => Self { stores, table: TableId::NONE, ids: &[], sparse: &[] },
        }
    }

    fn holds(self, row: usize, id: EntityId) -> bool {
        self.ids.get(row) == Some(&id)
    }

    fn has(self, component: ComponentId, row: usize, id: EntityId) -> bool {
        self.holds(row, id)
            && self.stores.has(component, Location { id, table: self.table, row: row as u32 })
    }
}

impl ColumnPatch {
    fn new(
        component: ComponentId,
        [old, new]: [Side; 2],
        moved: &RowRanges,
        live: Side,
    ) -> Option<Self> {
        let source = new.stores.find(component);
        let descriptor = *source.unwrap_or_else(|| old.stores.get(component)).descriptor();
        // Without flags, every value counts as dirty.
        let flagged =
            live.stores.find(component).filter(|store| !store.is_column_dirty(live.table));
        let dirty = flagged.map(|store| store.dirty());
        let may_differ = |row, id| dirty.is_none_or(|dirty| dirty.has(id)) || !old.holds(row, id);
        let either_has_value = |row, id| new.has(component, row, id) || old.has(component, row, id);
        let rows = match dirty {
            Some(dirty) if !dirty.any() && descriptor.sparse => RowRanges::of(
                moved.iter().filter(|&row| either_has_value(row as usize, new.ids[row as usize])),
            ),
            Some(dirty) if !dirty.any() => moved.clone(),
            _ if descriptor.sparse => RowRanges::matching(new.ids, |row, id| {
                may_differ(row, id) && either_has_value(row, id)
            }),
            None => RowRanges::all(new.ids),
            Some(_) => RowRanges::matching(new.ids, may_differ),
        };
        if rows.0.is_empty() {
            return None;
        }
        let values = source.map(|store| store.copy(rows.of_table(new.table, new.ids)));
        Some(Self { descriptor, rows, values })
    }
}

/// Returns the patches that turn the tables of `from` into those of `to`. `live` supplies the dirty
/// flags.
pub fn table_patches(from: &EntityStorage, to: &EntityStorage, live: &Stores) -> Vec<TablePatch> {
    let (mut patches, mut scratch) = (Vec::new(), Vec::new());
    let mut is_matched = vec![false; from.structure.tables.all.len()];
    for (id, table) in non_empty_tables(to) {
        // Equal keys may be in different orders, if a type got its save name in between.
        let old = from.structure.tables.find(table.layer, &table.key, &mut scratch);
        if let Some(old) = old {
            is_matched[old.index()] = true;
        }
        let before = Side::new(from, old.map(|old| (old, from.structure.table(old))));
        let sides = [before, Side::new(to, Some((id, table)))];
        let live = sides[usize::from(std::ptr::eq(live, &to.stores))];
        let moved = RowRanges::differing(before.ids, &table.ids);
        let ids_differ = !moved.0.is_empty() || before.ids.len() != table.ids.len();
        let removed_sparse = before.sparse.iter().copied().filter(|id| !table.sparse.contains(id));
        let columns = table.components().chain(removed_sparse);
        let mut columns: Vec<_> = columns
            .filter_map(|component| ColumnPatch::new(component, sides, &moved, live))
            .collect();
        columns.shrink_to_fit();
        if ids_differ || !columns.is_empty() {
            let ids = moved.iter().map(|row| table.ids[row as usize]).collect();
            let (layer, key, len) = (table.layer, table.key.clone(), table.ids.len() as u32);
            patches.push(TablePatch { layer, key, len, moved, ids, columns });
        }
    }
    let emptied = non_empty_tables(from).filter(|(id, _)| !is_matched[id.index()]);
    patches.extend(emptied.map(|(_, table)| TablePatch {
        layer: table.layer,
        key: table.key.clone(),
        len: 0,
        moved: RowRanges(Vec::new()),
        ids: Box::default(),
        columns: Vec::new(),
    }));
    patches.shrink_to_fit();
    patches
}

impl TablePatch {
    fn find_or_create_table(&self, storage: &mut EntityStorage) -> TableId {
        for column in &self.columns {
            storage.stores.ensure(&column.descriptor);
        }
        storage.structure.tables.find_or_create(self.layer, &self.key, &mut storage.stores)
    }

    /// Removes the locations and sparse values of the entities that leave their rows, and drops the
    /// rows past the table's new end.
    pub fn remove_old_rows(&self, storage: &mut EntityStorage) {
        let table = self.find_or_create_table(storage);
        let EntityStorage { structure, stores, pools, .. } = storage;
        let old_len = structure.table(table).ids.len() as u32;
        for row in self.moved.iter().take_while(|&row| row < old_len) {
            let location = Location { id: structure.table(table).ids[row as usize], table, row };
            for &sparse in &structure.table(table).sparse {
                stores.get_mut(sparse).drop_value(location, pools);
            }
            structure.locations.remove(location.id);
        }
        for row in (self.len..old_len).rev() {
            let location = Location { id: structure.table(table).ids[row as usize], table, row };
            structure.remove_row(location);
            for component in structure.table(table).components() {
                stores.get_mut(component).drop_rows(&[location], row, pools);
            }
        }
    }

    /// Writes the new entities and values. Every patch's `remove_old_rows` must have run first.
    pub fn write_new_rows(self, storage: &mut EntityStorage) {
        if self.len == 0 {
            return;
        }
        let table = self.find_or_create_table(storage);
        let EntityStorage { structure, stores, pools, .. } = storage;
        for (row, id) in self.moved.iter().zip(self.ids) {
            structure.set_row(Location { id, table, row });
        }
        for ColumnPatch { descriptor, rows, values } in self.columns {
            if descriptor.sparse {
                structure.tables.add_sparse_column(table, descriptor.id, stores);
            }
            let store = stores.get_mut(descriptor.id);
            let rows = rows.of_table(table, &structure.table(table).ids);
            match values {
                Some(values) => values.restore(store, rows),
                None => {
                    for location in rows.locations() {
                        store.drop_value(location, pools);
                    }
                }
            }
        }
    }

    /// Estimates the heap memory that the patch owns. `from` and `to` must be as they were when it
    /// was computed.
    pub fn bytes(&self, from: &EntityStorage, to: &EntityStorage) -> usize {
        let mut bytes = shared_allocation(size_of_val(&*self.key))
            + vec_bytes(&self.moved.0)
            + allocation(size_of_val(&*self.ids))
            + vec_bytes(&self.columns);
        let table = to.structure.tables.find(self.layer, &self.key, &mut Vec::new());
        for ColumnPatch { descriptor, rows, values } in &self.columns {
            bytes += vec_bytes(&rows.0);
            if let (Some(values), Some(table)) = (values, table) {
                let other = |id| from.stores.find(descriptor.id)?.value(from.structure.locate(id)?);
                bytes += values.bytes(rows.of_table(table, &to.structure.table(table).ids), &other);
            }
        }
        bytes
    }
}
