//! Commands that read the world at the moment they are applied, and so need the whole engine.

use super::Engine;
use crate::commands::{Queue, StructuralChange, forward_to_queue};
use crate::component::Component;
use crate::entity::EntityId;
use crate::query::EntityRef;
use crate::serialize::Scene;

impl Queue<'_> {
    /// Queues giving `to` a clone of the `T` that `from` has when the command is applied. If `from`
    /// is dead by then, or has no `T`, the tick returns an error.
    pub fn copy<T: Component + Clone>(&mut self, from: EntityId, to: EntityId) {
        self.push_engine_command(&[from, to], move |engine| match engine.clone_of::<T>(from) {
            Ok(value) => engine.with_hooks(to, StructuralChange::add::<T>(), |engine| {
                engine.world.storage.add(to, value);
            }),
            Err(error) if engine.contains(to) => engine.errors.push(error),
            Err(_) => {}
        });
    }

    /// Queues despawning every entity that exists when the command is applied. No entity counts as
    /// doomed before then.
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Queues despawning every entity that is on `layer` when the command is applied, along with
    /// its descendants on any layer.
    pub fn clear_layer(&mut self, layer: i32) {
        self.push_engine_command(&[], move |engine| {
            engine.despawn_unless_dying(engine.ids_on(layer).collect());
        });
    }

    /// Queues despawning every entity for which `keep` returns false. A kept entity stays even if
    /// its parent is despawned.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool + 'static) {
        self.push_engine_command(&[], move |engine| {
            let doomed = engine.rejected_by(&mut keep);
            engine.detach_survivors(&doomed);
            engine.despawn_unless_dying(doomed);
        });
    }

    /// Queues despawning the remaining entities of a scene instance.
    pub fn despawn_scene(&mut self, scene: &Scene) {
        for &id in scene.ids() {
            self.despawn(id);
        }
    }
}

forward_to_queue! {
    copy<T: Component + Clone>(from: EntityId, to: EntityId);
    clear();
    clear_layer(layer: i32);
    retain(keep: impl FnMut(EntityRef) -> bool + 'static);
    despawn_scene(scene: &Scene);
}

impl Engine {
    /// Skips entities whose death event is still queued. Their own despawn follows that event.
    fn despawn_unless_dying(&mut self, mut ids: Vec<EntityId>) {
        ids.retain(|&id| !self.commands.flags.of(id).has_death_event);
        self.despawn_trees(&ids);
    }
}
