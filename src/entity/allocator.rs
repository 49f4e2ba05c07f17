//! Hands out ids, and recycles their slots.

use super::EntityId;

/// Its whole state is saved, so that a loaded game hands out the same ids.
#[derive(Default)]
pub struct Allocator {
    /// How many slots have ever been used.
    pub slots: u32,
    /// The ids to hand out next, last first.
    pub free: Vec<EntityId>,
    /// How many never-live ids have been made, for references that led out of a scene.
    pub dangling: u32,
}

impl Allocator {
    #[inline]
    pub fn allocate(&mut self) -> EntityId {
        self.free.pop().unwrap_or_else(|| {
            let id = EntityId::first(self.slots);
            self.slots = self.slots.checked_add(1).expect("there are at most 2^32 - 1 slots");
            id
        })
    }

    /// The id that `allocate` would give after `skipped` other calls.
    pub fn peek(&self, skipped: usize) -> EntityId {
        match skipped.checked_sub(self.free.len()) {
            Some(fresh) => EntityId::first(self.slots + fresh as u32),
            None => self.free[self.free.len() - 1 - skipped],
        }
    }

    /// A slot whose generations are used up is never handed out again.
    #[inline]
    pub fn release(&mut self, id: EntityId) {
        if let Some(next) = id.successor() {
            self.free.push(next);
        }
    }

    pub fn assign(&mut self, source: &Self) {
        self.slots = source.slots;
        self.dangling = source.dangling;
        self.free.clone_from(&source.free);
    }
}
