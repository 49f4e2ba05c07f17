//! What is queued for each entity.

use hashbrown::HashMap;

use super::Work;
use crate::entity::EntityId;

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

/// Queues a change again.
type Held = Box<dyn FnOnce(&mut Work)>;

#[derive(Default)]
pub struct Marks {
    by_slot: Vec<Mark>,
    /// Changes to entities that are still pending.
    held: HashMap<EntityId, Vec<Held>>,
    /// Those whose entities have just arrived.
    pub(super) released: Vec<Held>,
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

    /// Holds the despawn back if the entity is pending, and says so.
    #[inline]
    pub fn holds_despawn(&mut self, id: EntityId) -> bool {
        let is_pending = self.of(id).pending;
        if is_pending {
            self.hold(id, Box::new(move |work| work.despawn(id)));
        }
        is_pending
    }

    /// The entity's spawn takes effect.
    #[inline]
    pub fn arrive(&mut self, id: EntityId) {
        self.by_slot[id.index as usize].pending = false;
        if !self.held.is_empty() {
            self.release(id);
        }
    }

    #[cold]
    fn release(&mut self, id: EntityId) {
        self.released.extend(self.held.remove(&id).into_iter().flatten());
    }

    pub fn doom(&mut self, id: EntityId) {
        self.set(id, Mark { doomed: true, ..self.of(id) });
    }

    /// For when old ids come back: after a load or a restore.
    pub fn clear(&mut self) {
        self.by_slot.clear();
        self.held.clear();
        self.released.clear();
    }
}

impl Mark {
    pub const PENDING: Self =
        Self { generation: 0, pending: true, doomed: false, announced: false };
}
