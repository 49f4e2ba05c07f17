//! Allocates entity ids, and recycles their slots.

use super::EntityId;

/// The allocator's whole state is saved, so that a loaded game allocates the same ids.
#[derive(Default)]
pub struct Allocator {
    /// The number of slots that have ever been used.
    pub slots: u32,
    /// The free list. Its last id is allocated next.
    pub free: Vec<EntityId>,
    /// The number of dangling ids created so far, for references to entities outside a scene.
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

    /// Returns the id that `allocate` would return after `skipped` other calls.
    pub fn peek(&self, skipped: usize) -> EntityId {
        match skipped.checked_sub(self.free.len()) {
            Some(fresh) => EntityId::first(self.slots + fresh as u32),
            None => self.free[self.free.len() - 1 - skipped],
        }
    }

    /// Puts the id's slot on the free list, unless its generations are used up.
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
