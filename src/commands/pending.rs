//! Flags that record what is queued for each entity, and the commands that wait for a spawn.

use hashbrown::HashMap;

use super::CommandBuffer;
use crate::entity::EntityId;

/// The flags of one entity. The generation keeps them from passing to the next entity in its slot.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    generation: u32,
    /// Its spawn is queued.
    pub pending: bool,
    /// Its despawn was queued. This stays set after the despawn.
    pub doomed: bool,
    /// An event from `despawn_with` must be delivered before the entity is despawned.
    pub has_death_event: bool,
}

/// A closure that queues a held command again.
type HeldCommand = Box<dyn FnOnce(&mut CommandBuffer)>;

#[derive(Default)]
pub struct PendingFlags {
    by_slot: Vec<Flags>,
    /// The commands for entities that are still pending.
    held: HashMap<EntityId, Vec<HeldCommand>>,
    /// The held commands whose entities have just been spawned.
    released: Vec<HeldCommand>,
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
    pub fn hold(&mut self, id: EntityId, command: HeldCommand) {
        self.held.entry(id).or_default().push(command);
    }

    /// Holds the despawn if the entity is pending, and returns whether it did.
    #[inline]
    pub fn hold_despawn_if_pending(&mut self, id: EntityId) -> bool {
        let is_pending = self.of(id).pending;
        if is_pending {
            self.hold(id, Box::new(move |buffer| buffer.despawn(id)));
        }
        is_pending
    }

    /// Clears the entity's pending flag, and releases the commands that waited for it.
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

    /// Queues the released commands again.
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

    /// Dooms live entities and queues their despawns. Returns how many were not doomed before.
    pub fn despawn_all(&mut self, ids: &[EntityId], buffer: &mut CommandBuffer) -> usize {
        let mut newly_doomed = 0;
        for &id in ids {
            let flags = self.of(id);
            newly_doomed += usize::from(!flags.doomed);
            self.set(id, Flags { doomed: true, ..flags });
            if !flags.has_death_event {
                buffer.despawn(id);
            }
        }
        newly_doomed
    }

    pub fn mark_doomed(&mut self, id: EntityId) {
        self.set(id, Flags { doomed: true, ..self.of(id) });
    }

    /// Clears the flags of an entity that comes back under its old id.
    pub fn revive(&mut self, id: EntityId) {
        if self.of(id).doomed {
            self.set(id, Flags::default());
        }
    }

    /// Clears all flags. A load or a restore needs this, because it brings old ids back.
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
