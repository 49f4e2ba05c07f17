//! What is queued for each entity.

use hashbrown::HashMap;

use super::CommandBuffer;
use crate::entity::EntityId;

/// The generation keeps a mark from passing to the slot's next owner.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    generation: u32,
    pub pending: bool,
    /// It stays set once the entity is dead.
    pub doomed: bool,
    /// An event waits to read the entity before it goes.
    pub has_death_event: bool,
}

/// Queues a change again.
type Held = Box<dyn FnOnce(&mut CommandBuffer)>;

#[derive(Default)]
pub struct PendingFlags {
    by_slot: Vec<Flags>,
    /// Changes to entities that are still pending.
    held: HashMap<EntityId, Vec<Held>>,
    /// Those whose entities have just arrived.
    released: Vec<Held>,
}

impl PendingFlags {
    #[inline]
    pub fn of(&self, id: EntityId) -> Flags {
        let flags = self.by_slot.get(id.index as usize).copied();
        flags.filter(|flags| flags.generation == id.generation.get()).unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, id: EntityId, flags: Flags) {
        let index = id.index as usize;
        if self.by_slot.len() <= index {
            self.grow(index);
        }
        self.by_slot[index] = Flags { generation: id.generation.get(), ..flags };
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.by_slot.resize((index + 1).next_multiple_of(64), Flags::default());
    }

    #[cold]
    pub fn hold(&mut self, id: EntityId, change: Held) {
        self.held.entry(id).or_default().push(change);
    }

    /// Holds the despawn back if the entity is pending, and says so.
    #[inline]
    pub fn hold_despawn_if_pending(&mut self, id: EntityId) -> bool {
        let is_pending = self.of(id).pending;
        if is_pending {
            self.hold(id, Box::new(move |buffer| buffer.despawn(id)));
        }
        is_pending
    }

    /// The entity's spawn takes effect.
    #[inline]
    pub fn mark_spawned(&mut self, id: EntityId) {
        self.by_slot[id.index as usize].pending = false;
        if !self.held.is_empty() {
            self.release(id);
        }
    }

    #[cold]
    fn release(&mut self, id: EntityId) {
        self.released.extend(self.held.remove(&id).into_iter().flatten());
    }

    /// Queues the held commands again whose entities have now been spawned.
    #[inline]
    pub fn requeue_released(&mut self, buffer: &mut CommandBuffer) {
        if !self.released.is_empty() {
            for requeue in std::mem::take(&mut self.released) {
                requeue(buffer);
            }
        }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty() || !self.released.is_empty()
    }

    pub fn mark_doomed(&mut self, id: EntityId) {
        self.set(id, Flags { doomed: true, ..self.of(id) });
    }

    /// For when old ids come back: after a load or a restore.
    pub fn clear(&mut self) {
        self.by_slot.clear();
        self.held.clear();
        self.released.clear();
    }
}

impl Flags {
    pub const PENDING: Self =
        Self { generation: 0, pending: true, doomed: false, has_death_event: false };
}
