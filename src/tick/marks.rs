//! What is queued for each entity.

use hashbrown::HashMap;

use crate::entity::EntityId;
use crate::storage::World;

/// The generation keeps a mark from passing to the slot's next owner.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    generation: u32,
    pub pending: bool,
    /// It stays set once the entity is dead.
    pub doomed: bool,
    /// An event waits to read the entity before it goes.
    pub announced: bool,
}

type Held = Box<dyn FnOnce(&mut World)>;

#[derive(Default)]
pub struct Marks {
    by_slot: Vec<Mark>,
    /// Changes to entities that are still pending.
    held: HashMap<EntityId, Vec<Held>>,
}

impl Marks {
    #[inline]
    pub fn of(&self, id: EntityId) -> Mark {
        let mark = self.by_slot.get(id.index as usize).copied();
        mark.filter(|mark| mark.generation == id.generation.get()).unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, id: EntityId, mark: Mark) {
        let index = id.index as usize;
        if self.by_slot.len() <= index {
            self.grow(index);
        }
        self.by_slot[index] = Mark { generation: id.generation.get(), ..mark };
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.by_slot.resize((index + 1).next_multiple_of(64), Mark::default());
    }

    #[cold]
    pub fn hold(&mut self, id: EntityId, change: Held) {
        self.held.entry(id).or_default().push(change);
    }

    /// The entity's spawn has taken effect.
    #[inline]
    pub fn arrive(&mut self, id: EntityId) {
        self.by_slot[id.index as usize].pending = false;
    }

    #[inline]
    pub fn holds_any(&self) -> bool {
        !self.held.is_empty()
    }

    /// Applies the changes that waited for the entity.
    #[inline]
    pub fn release(&mut self, id: EntityId, world: &mut World) {
        if self.holds_any() {
            self.held.remove(&id).into_iter().flatten().for_each(|change| change(world));
        }
    }

    /// For when old ids come back: after a load or a restore.
    pub fn clear(&mut self) {
        self.by_slot.clear();
        self.held.clear();
    }
}

impl Mark {
    pub const PENDING: Self =
        Self { generation: 0, pending: true, doomed: false, announced: false };
}
