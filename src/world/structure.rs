//! Which entities exist and where they are, without their component values.

use super::hierarchy::Hierarchy;
use super::locations::Locations;
use super::{ChangeLog, Names, Span, Table, Tables};
use crate::component::{AnyStore, ComponentId, Location, TableId};
use crate::entity::EntityId;

/// Everything that only a structural change can alter. It is read-only while a subsystem runs.
#[derive(Default)]
pub struct Structure {
    pub tables: Tables,
    pub locations: Locations,
    pub names: Names,
    pub hierarchy: Hierarchy,
    pub changes: ChangeLog,
}

impl Structure {
    /// Returns `None` if the entity is not alive.
    #[inline(always)]
    pub fn locate(&self, id: EntityId) -> Option<Location> {
        self.locations.get(id)
    }

    #[inline(always)]
    pub fn table(&self, table: TableId) -> &Table {
        &self.tables.all[table.index()]
    }

    #[inline]
    pub fn ids<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = EntityId> + use<'a> {
        spans.iter().flat_map(|&span| self.tables.ids(span)).copied()
    }

    #[inline]
    pub fn count(&self, spans: &[Span]) -> usize {
        // This keeps `Engine::len` constant in time.
        if std::ptr::eq(spans, &self.tables.order[..]) {
            return self.locations.len();
        }
        spans.iter().map(|&span| self.tables.ids(span).len()).sum()
    }

    pub fn layers<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = i32> + use<'a> {
        let mut last = None;
        let non_empty = spans.iter().filter(|&&span| !self.tables.ids(span).is_empty());
        let layers = non_empty.map(|span| self.table(span.table).layer);
        layers.filter(move |&layer| last.replace(layer) != Some(layer))
    }

    /// Iterates over the rows of the tables that have a column for `component`.
    pub fn rows_with_column(&self, component: ComponentId) -> impl Iterator<Item = Location> {
        let tables = self.tables.order.iter().map(|span| (span.table, self.table(span.table)));
        let tables = tables.filter(move |(_, table)| table.components().any(|id| id == component));
        tables.flat_map(|(table, Table { ids, .. })| {
            ids.iter().zip(0..).map(move |(&id, row)| Location { id, table, row })
        })
    }

    /// Iterates over the rows that have a value in `store`.
    pub fn rows_with_value(&self, store: &dyn AnyStore) -> impl Iterator<Item = Location> {
        self.rows_with_column(store.descriptor().id).filter(|&location| store.has(location))
    }

    /// Returns the entity with this name. If several have it, returns the lowest id.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.find(name)
    }

    /// Appends a row for `id` to `table`.
    #[inline(always)]
    pub fn push_row(&mut self, id: EntityId, table: TableId) -> Location {
        let ids = &mut self.tables.all[table.index()].ids;
        let location = Location { id, table, row: ids.len() as u32 };
        ids.push(id);
        self.locations.insert(location);
        location
    }

    /// Appends a row for each id. Their locations are set in a second pass, which is faster.
    #[inline]
    pub fn push_rows(&mut self, table: TableId, ids: impl Iterator<Item = EntityId>) {
        /// Also runs if the user's iterator panics, so that the rows so far are valid entities.
        struct SetLocations<'a>(&'a mut Structure, TableId, u32);

        impl Drop for SetLocations<'_> {
            fn drop(&mut self) {
                let Self(Structure { tables, locations, .. }, table, first) = self;
                let new = &tables.all[table.index()].ids[*first as usize..];
                locations.insert_rows(new, *table, *first);
            }
        }

        let first = self.table(table).ids.len() as u32;
        SetLocations(self, table, first).0.tables.all[table.index()].ids.extend(ids);
    }

    /// Puts an entity into the table's next row, or into one whose entity has lost its location.
    pub fn set_row(&mut self, location: Location) {
        let ids = &mut self.tables.all[location.table.index()].ids;
        match ids.get_mut(location.row as usize) {
            Some(existing) => *existing = location.id,
            None => ids.push(location.id),
        }
        self.locations.insert(location);
    }

    /// Removes a row by moving the table's last row into it. Returns the index that the last row had.
    #[inline]
    pub fn remove_row(&mut self, location: Location) -> u32 {
        let table = &mut self.tables.all[location.table.index()];
        table.recently_used = true;
        let removed = table.ids.swap_remove(location.row as usize);
        if let Some(&moved) = table.ids.get(location.row as usize) {
            self.locations.set_row(moved, location.row);
        }
        self.locations.remove(removed);
        table.ids.len() as u32
    }

    /// Works like `remove_row` for the first of `ids` that are in `table`, as far as `rows` has room
    /// for their locations. Returns how many it removed.
    #[inline(never)]
    pub fn remove_rows(
        &mut self,
        table: TableId,
        ids: &[EntityId],
        rows: &mut [Location],
    ) -> usize {
        let (Table { ids: all, recently_used, .. }, mut count) =
            (&mut self.tables.all[table.index()], 0);
        *recently_used = true;
        // A slice keeps its length in a register.
        let mut remaining = &mut all[..];
        for (&id, row) in ids.iter().zip(rows) {
            let Some(location) = self.locations.get(id).filter(|at| at.table == table) else {
                break;
            };
            let [before @ .., last] = remaining else {
                unreachable!("the entity is in this table")
            };
            if let Some(gap) = before.get_mut(location.row as usize) {
                *gap = *last;
                self.locations.set_row(*last, location.row);
            }
            self.locations.remove(id);
            (remaining, *row) = (before, location);
            count += 1;
        }
        all.truncate(all.len() - count);
        count
    }

    pub fn assign(&mut self, source: &Self) {
        self.tables.assign(&source.tables);
        self.locations.assign(&source.locations);
        self.names.clone_from(&source.names);
        self.hierarchy.assign(&source.hierarchy);
        self.changes.assign(&source.changes);
    }
}
