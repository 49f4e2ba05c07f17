//! Queued changes that look at the world when their turn comes, and so need the whole engine.

use super::Engine;
use crate::commands::{CommandQueue, Queue, StructuralChange, forward_to_queue};
use crate::component::Component;
use crate::entity::EntityId;
use crate::query::EntityRef;
use crate::serialize::Scene;

impl Queue<'_> {
    /// Queues cloning the entity with its descendants, as they are by then, and returns the id at
    /// once. If the entity has died by then, so has that id.
    pub fn clone_entity(&mut self, id: EntityId) -> EntityId {
        let clone = self.pending_id();
        self.push_engine_command(&[id], move |engine| {
            let CommandQueue { buffer, flags, .. } = &mut engine.commands;
            flags.mark_spawned(clone);
            flags.requeue_released(buffer);
            if engine.contains(id) {
                let clones = engine.world.storage.clone_tree(id, clone);
                engine.run_spawn_hooks(&clones);
            } else {
                engine.world.storage.allocator.release(clone);
            }
        });
        clone
    }

    /// Queues giving `to` a clone of the `T` that `from` has by then. If it has none, or has died,
    /// that is the tick's error.
    pub fn copy<T: Component + Clone>(&mut self, from: EntityId, to: EntityId) {
        self.push_engine_command(&[from, to], move |engine| match engine.clone_of::<T>(from) {
            Ok(value) => engine.with_hooks(to, StructuralChange::Add(T::__id()), |engine| {
                engine.world.storage.add(to, value);
            }),
            Err(error) if engine.contains(to) => engine.errors.push(error),
            Err(_) => {}
        });
    }

    /// Queues despawning every entity that is there by then. None is doomed before that.
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Queues despawning every entity that is on `layer` by then, with its descendants on any.
    pub fn clear_layer(&mut self, layer: i32) {
        self.push_engine_command(&[], move |engine| {
            engine.despawn_unless_awaited(engine.ids_on(layer).collect());
        });
    }

    /// Queues despawning all but the entities that `keep` picks. Those stay even if their parents go.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool + 'static) {
        self.push_engine_command(&[], move |engine| {
            let others = engine.prepare_retain(&mut keep);
            engine.despawn_unless_awaited(others);
        });
    }

    /// Queues despawning what is left of a scene's instance.
    pub fn despawn_scene(&mut self, scene: &Scene) {
        for &id in scene.ids() {
            self.despawn(id);
        }
    }
}

forward_to_queue! {
    clone_entity(id: EntityId) -> EntityId;
    copy<T: Component + Clone>(from: EntityId, to: EntityId);
    clear();
    clear_layer(layer: i32);
    retain(keep: impl FnMut(EntityRef) -> bool + 'static);
    despawn_scene(scene: &Scene);
}

impl Engine {
    /// One whose death event is still to come stays for it, and goes by its own despawn.
    fn despawn_unless_awaited(&mut self, mut ids: Vec<EntityId>) {
        ids.retain(|&id| !self.commands.flags.of(id).has_death_event);
        self.despawn_trees(&ids);
    }
}
