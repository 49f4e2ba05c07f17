//! The model of entity ids: the `ids` key of a save.

use crate::common::*;

#[derive(Clone, Default, PartialEq)]
pub struct Ids {
    /// The latest generation of each slot.
    generations: Vec<u32>,
    /// The slots to use next, last first.
    free: Vec<usize>,
    /// How many never-live ids were made.
    outside: usize,
}

fn id(slot: usize, generation: u32) -> EntityId {
    venus_ecs::serde_json::from_value(format!("{slot}v{generation}").into()).unwrap()
}

impl Ids {
    pub fn allocate(&mut self) -> EntityId {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.generations.push(1);
            self.generations.len() - 1
        });
        id(slot, self.generations[slot])
    }

    pub fn allocate_many(&mut self, count: usize) -> Vec<EntityId> {
        (0..count).map(|_| self.allocate()).collect()
    }

    /// Pinned: the slot that was freed last is used first, with its next generation.
    pub fn release(&mut self, id: EntityId) {
        self.generations[id.slot()] += 1;
        self.free.push(id.slot());
    }

    pub fn never_live(&mut self) -> EntityId {
        self.outside += 1;
        id(self.outside, 0)
    }

    /// Returns the id that died last in each slot.
    pub fn dead(&self) -> Vec<EntityId> {
        let reused = self.generations.iter().enumerate().filter(|&(_, &latest)| latest > 1);
        reused.map(|(slot, latest)| id(slot, latest - 1)).collect()
    }
}
