//! Maps each live entity's id to its archetype table and row.

use crate::component::{Location, TableId};
use crate::entity::EntityId;

#[derive(Clone, Copy)]
struct SlotLocation {
    /// This is 0 while the slot is vacant. No id has that generation.
    generation: u32,
    table: TableId,
    row: u32,
}

const VACANT: SlotLocation = SlotLocation { generation: 0, table: TableId::NONE, row: 0 };

#[derive(Default)]
pub struct Locations {
    /// Indexed by an id's slot.
    slots: Vec<SlotLocation>,
    len: usize,
}

impl Locations {
    /// Returns the number of live entities.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, id: EntityId) -> Option<Location> {
        let &SlotLocation { generation, table, row } = self.slots.get(id.index as usize)?;
        (generation == id.generation.get()).then_some(Location { id, table, row })
    }

    /// Records an entity's location. Its slot must be vacant.
    #[inline(always)]
    pub fn insert(&mut self, location: Location) {
        self.fill(location);
        self.len += 1;
    }

    /// Inserts entities that lie in consecutive rows of `table`.
    #[inline]
    pub fn insert_rows(&mut self, ids: &[EntityId], table: TableId, first_row: u32) {
        let end = ids.last().map_or(0, |id| id.index as usize + 1);
        self.slots.resize(self.slots.len().max(end), VACANT);
        for (&id, row) in ids.iter().zip(first_row..) {
            self.fill(Location { id, table, row });
        }
        self.len += ids.len();
    }

    #[inline(always)]
    fn fill(&mut self, Location { id, table, row }: Location) {
        let filled = SlotLocation { generation: id.generation.get(), table, row };
        match self.slots.get_mut(id.index as usize) {
            Some(slot) => *slot = filled,
            None => {
                if self.slots.len() < id.index as usize {
                    self.slots.resize(id.index as usize, VACANT);
                }
                self.slots.push(filled);
            }
        }
    }

    #[inline(always)]
    pub fn set_row(&mut self, id: EntityId, row: u32) {
        self.slots[id.index as usize].row = row;
    }

    #[inline(always)]
    pub fn remove(&mut self, id: EntityId) {
        self.slots[id.index as usize].generation = 0;
        self.len -= 1;
    }

    /// Reserves capacity for a total of `slots` slots.
    pub fn reserve(&mut self, slots: usize) {
        self.slots.reserve_exact(slots.saturating_sub(self.slots.len()));
    }

    /// Counts the slots in use, without trusting `len`.
    pub fn count_occupied(&self) -> usize {
        self.slots.iter().filter(|slot| slot.generation != 0).count()
    }

    /// Returns the live entity that has this slot, if there is one.
    pub fn occupant(&self, index: u32) -> Option<EntityId> {
        let generation = self.slots.get(index as usize)?.generation.try_into().ok()?;
        Some(EntityId { index, generation })
    }

    pub fn assign(&mut self, source: &Self) {
        self.slots.clone_from(&source.slots);
        self.len = source.len;
    }
}
