//! Checks the invariants of the entity storage, for tests and fuzzers.

use anyhow::{Context, Result, ensure};
use hashbrown::HashSet;

use super::EntityStorage;
use crate::component::{Saving, TableId};

impl EntityStorage {
    /// Returns an error that names the first broken invariant. It must be called between ticks.
    pub(crate) fn validate(&self) -> Result<()> {
        self.structure.tables.validate(&self.stores)?;
        self.validate_rows()?;
        self.validate_columns()?;
        self.validate_allocator()?;
        let is_alive = |id| self.structure.locate(id).is_some();
        self.structure.names.validate(is_alive)?;
        self.structure.hierarchy.validate(is_alive)
    }

    fn validate_rows(&self) -> Result<()> {
        let structure = &self.structure;
        let mut rows = 0;
        for span in &structure.tables.order {
            for (&id, row) in structure.table(span.table).ids.iter().zip(0..) {
                let found =
                    structure.locate(id).with_context(|| format!("{id} has no location"))?;
                ensure!((found.table, found.row) == (span.table, row), "{id} is not at {found:?}");
                ensure!(id.index < self.allocator.slots, "{id} was never allocated");
                rows += 1;
            }
        }
        let (len, occupied) = (structure.locations.len(), structure.locations.count_occupied());
        ensure!(len == rows && occupied == rows, "{rows} rows, {occupied} locations, len {len}");
        Ok(())
    }

    fn validate_columns(&self) -> Result<()> {
        let tables = &self.structure.tables;
        for store in self.stores.by_id.iter().flatten() {
            let descriptor = store.descriptor();
            let name = descriptor.name();
            let columns = store.column_lengths();
            for &(table, len) in &columns {
                let listed = tables.all.get(table.index());
                let listed =
                    listed.filter(|table| table.components().any(|id| id == descriptor.id));
                let rows = listed.with_context(|| format!("{table:?} lacks {name}"))?.ids.len();
                let fits = if descriptor.sparse { len <= rows } else { len == rows };
                ensure!(fits, "{name} has {len} values for the {rows} rows of {table:?}");
            }
            let listing = tables.order.iter().map(|span| self.structure.table(span.table));
            let listing = listing.filter(|table| table.components().any(|id| id == descriptor.id));
            ensure!(listing.count() == columns.len(), "a table has no column for {name}");

            let rank = |&(table, _): &(TableId, usize)| self.structure.table(table).rank;
            let is_queried =
                !matches!(descriptor.saving, Saving::Declared(..) | Saving::Unknown(..));
            ensure!(
                !tables.are_columns_sorted() || !is_queried || columns.iter().map(rank).is_sorted(),
                "the columns of {name} are not in table order"
            );
        }
        Ok(())
    }

    fn validate_allocator(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for id in &self.allocator.free {
            ensure!(id.index < self.allocator.slots, "the free id {id} was never allocated");
            ensure!(seen.insert(id.index), "the slot of {id} is on the free list twice");
            let is_occupied = self.structure.locations.occupant(id.index).is_some();
            ensure!(!is_occupied, "the slot of the free id {id} is in use");
        }
        Ok(())
    }
}
