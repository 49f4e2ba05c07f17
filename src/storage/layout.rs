//! Which entity lies where. It holds no values, and stays still during a step.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Span, Table, Tables};
use crate::component::{Place, TableId};
use crate::entity::EntityId;

#[derive(Clone, Copy)]
pub struct Slot {
    /// 0, which no id has, while the slot is vacant.
    generation: u32,
    place: Place,
}

const VACANT: Slot = Slot { generation: 0, place: Place { table: TableId::NONE, row: 0 } };

#[derive(Default)]
pub struct Layout {
    pub tables: Tables,
    pub names: HashMap<EntityId, Arc<str>>,
    pub len: usize,
    slots: Vec<Slot>,
}

impl Layout {
    #[inline(always)]
    pub fn place(&self, id: EntityId) -> Option<Place> {
        let slot = self.slots.get(id.index as usize)?;
        (slot.generation == id.generation.get()).then_some(slot.place)
    }

    #[inline(always)]
    pub fn table(&self, table: TableId) -> &Table {
        &self.tables.all[table.index()]
    }

    #[inline]
    pub fn ids<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = EntityId> + use<'a> {
        spans.iter().flat_map(|&span| self.tables.ids(span)).copied()
    }

    /// Gives `id` the next row of `table`.
    #[inline(always)]
    pub(super) fn push_row(&mut self, id: EntityId, table: TableId) -> Place {
        let ids = &mut self.tables.all[table.index()].ids;
        let place = Place { table, row: ids.len() as u32 };
        ids.push(id);
        let filled = Slot { generation: id.generation.get(), place };
        match self.slots.get_mut(id.index as usize) {
            Some(slot) => *slot = filled,
            None => {
                if self.slots.len() < id.index as usize {
                    self.slots.resize(id.index as usize, VACANT);
                }
                self.slots.push(filled);
            }
        }
        self.len += 1;
        place
    }

    /// Moves the table's last row into `place`, and returns which row that was.
    #[inline]
    pub(super) fn remove_row(&mut self, place: Place) -> u32 {
        let table = &mut self.tables.all[place.table.index()];
        table.recently_used = true;
        let removed = table.ids.swap_remove(place.row as usize);
        if let Some(moved) = table.ids.get(place.row as usize) {
            self.slots[moved.index as usize].place.row = place.row;
        }
        self.slots[removed.index as usize].generation = 0;
        self.len -= 1;
        table.ids.len() as u32
    }

    pub(super) fn reserve(&mut self, table: TableId, rows: usize, slots: usize) {
        self.tables.all[table.index()].ids.reserve(rows);
        self.slots.reserve(slots);
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.tables.assign(&source.tables);
        self.names.clone_from(&source.names);
        self.slots.clone_from(&source.slots);
        self.len = source.len;
    }
}
