//! Tells which ids have been issued. One that hasn't would come alive at some later spawn.

use crate::entity::{Allocator, EntityId};

/// The last generation that was issued in each slot.
pub struct IssuedIds(Vec<u32>);

impl IssuedIds {
    pub fn new(allocator: &Allocator, alive: impl Iterator<Item = EntityId>) -> Self {
        // A slot that is neither alive nor free is pending, or is never used again.
        let mut last = vec![u32::MAX; allocator.slots as usize];
        for id in alive {
            last[id.slot()] = id.generation.get();
        }
        for id in &allocator.free {
            last[id.slot()] = id.generation.get() - 1;
        }
        Self(last)
    }

    /// A dangling id counts as issued, since it can never come alive.
    pub fn contains(&self, id: EntityId) -> bool {
        id.is_dangling() || self.0.get(id.slot()).is_some_and(|&last| id.generation.get() <= last)
    }
}
