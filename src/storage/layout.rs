//! Which entity lies where. It holds no values, and stays still during a step.

use std::sync::Arc;

use hashbrown::HashMap;

use super::family::Family;
use super::{Catalog, Span, Table, Tables};
use crate::component::{Place, TableId};
use crate::entity::EntityId;

#[derive(Clone, Copy)]
pub struct Slot {
    /// 0, which no id has, while the slot is vacant.
    generation: u32,
    table: TableId,
    row: u32,
}

const VACANT: Slot = Slot { generation: 0, table: TableId::NONE, row: 0 };

pub type Names = HashMap<EntityId, Arc<str>>;

#[derive(Default)]
pub struct Layout {
    pub tables: Tables,
    /// Shared with snapshots and readers until it changes.
    pub names: Arc<Names>,
    pub family: Family,
    /// Here because steps read it, and nothing changes it during one.
    pub catalog: Catalog,
    pub len: usize,
    /// A recording knows of all that has happened to entities. Every write clears it.
    pub recorded: bool,
    slots: Vec<Slot>,
}

impl Layout {
    #[inline(always)]
    pub fn place(&self, id: EntityId) -> Option<Place> {
        let slot = self.slots.get(id.index as usize)?;
        (slot.generation == id.generation.get()).then_some(Place {
            id,
            table: slot.table,
            row: slot.row,
        })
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
        if std::ptr::eq(spans, &self.tables.order[..]) {
            return self.len;
        }
        spans.iter().map(|&span| self.tables.ids(span).len()).sum()
    }

    pub fn layers<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = i32> + use<'a> {
        let mut last = None;
        let filled = spans.iter().filter(|&&span| !self.tables.ids(span).is_empty());
        let layers = filled.map(|span| self.table(span.table).layer);
        layers.filter(move |&layer| last.replace(layer) != Some(layer))
    }

    /// Gives `id` the next row of `table`.
    #[inline(always)]
    pub(super) fn push_row(&mut self, id: EntityId, table: TableId) -> Place {
        let ids = &mut self.tables.all[table.index()].ids;
        let place = Place { id, table, row: ids.len() as u32 };
        ids.push(id);
        Self::fill(&mut self.slots, place);
        self.len += 1;
        self.recorded = false;
        place
    }

    /// Gives a row that `forget_slot` has freed, or the next one, to an entity.
    pub(super) fn set_row(&mut self, place: Place) {
        let ids = &mut self.tables.all[place.table.index()].ids;
        match ids.get_mut(place.row as usize) {
            Some(held) => *held = place.id,
            None => ids.push(place.id),
        }
        Self::fill(&mut self.slots, place);
        self.len += 1;
    }

    /// Leaves the entity's row for `set_row` to fill.
    pub(super) fn forget_slot(&mut self, id: EntityId) {
        self.slots[id.index as usize].generation = 0;
        self.len -= 1;
    }

    /// Like `push_row` for each. The slots are filled in a pass of their own, which is faster.
    #[inline]
    pub(super) fn push_rows(&mut self, table: TableId, ids: impl Iterator<Item = EntityId>) {
        /// Also runs if the user's iterator panics, so that the rows so far are whole entities.
        struct Fill<'a>(&'a mut Layout, TableId, u32);
        impl Drop for Fill<'_> {
            fn drop(&mut self) {
                let Self(Layout { tables, slots, len, .. }, table, first) = self;
                let new = &tables.all[table.index()].ids[*first as usize..];
                let end = new.last().map_or(0, |id| id.index as usize + 1);
                slots.resize(slots.len().max(end), VACANT);
                for (&id, row) in new.iter().zip(*first..) {
                    Layout::fill(slots, Place { id, table: *table, row });
                }
                *len += new.len();
            }
        }
        self.recorded = false;
        let first = self.table(table).ids.len() as u32;
        Fill(self, table, first).0.tables.all[table.index()].ids.extend(ids);
    }

    #[inline(always)]
    fn fill(slots: &mut Vec<Slot>, Place { id, table, row }: Place) {
        let filled = Slot { generation: id.generation.get(), table, row };
        match slots.get_mut(id.index as usize) {
            Some(slot) => *slot = filled,
            None => {
                if slots.len() < id.index as usize {
                    slots.resize(id.index as usize, VACANT);
                }
                slots.push(filled);
            }
        }
    }

    /// Moves the table's last row into `place`, and returns which row that was.
    #[inline]
    pub(super) fn remove_row(&mut self, place: Place) -> u32 {
        let table = &mut self.tables.all[place.table.index()];
        table.recently_used = true;
        let removed = table.ids.swap_remove(place.row as usize);
        if let Some(moved) = table.ids.get(place.row as usize) {
            self.slots[moved.index as usize].row = place.row;
        }
        self.slots[removed.index as usize].generation = 0;
        self.len -= 1;
        self.recorded = false;
        table.ids.len() as u32
    }

    pub(super) fn reserve_slots(&mut self) {
        self.slots.reserve_exact(self.catalog.reserved_slots.saturating_sub(self.slots.len()));
    }

    /// The entity with this name; of several, the one with the lowest id.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.iter().filter(|(_, held)| ***held == *name).map(|(&id, _)| id).min()
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.tables.assign(&source.tables);
        self.names.clone_from(&source.names);
        self.slots.clone_from(&source.slots);
        self.family.assign(&source.family);
        self.len = source.len;
        self.recorded = false;
    }
}
