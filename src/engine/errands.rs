//! Queued changes that look at the world when their turn comes, and so need the whole engine.

use super::Engine;
use crate::access::EntityRef;
use crate::component::Component;
use crate::entity::EntityId;
use crate::serialize::Scene;
use crate::storage::World;
use crate::tick::{Edit, Queue, as_on_the_queue};

/// It gets the `dt` for hooks, or `None` past the event limit, where none may run.
type Run = Box<dyn FnOnce(&mut Engine, Option<f32>)>;

struct Errand {
    /// It waits while any of these is pending.
    needs: Vec<EntityId>,
    run: Run,
}

impl Queue<'_> {
    /// Queues cloning the entity with its descendants, as they are by then, and returns the id at
    /// once. If the entity has died by then, so has that id.
    pub fn clone_entity(&mut self, id: EntityId) -> EntityId {
        let clone = self.pending_id();
        self.errand(&[id], move |engine, heard| {
            engine.work.marks.arrive(clone);
            engine.work.queue_released();
            if engine.contains(id) {
                let clones = engine.world.clone_tree(id, clone);
                heard.into_iter().for_each(|dt| engine.announce(&clones, dt));
            } else {
                engine.world.allocator.release(clone);
            }
        });
        clone
    }

    /// Queues giving `to` a clone of the `T` that `from` has by then. If it has none, or has died,
    /// that is the tick's error.
    pub fn copy<T: Component + Clone>(&mut self, from: EntityId, to: EntityId) {
        self.errand(&[from, to], move |engine, heard| match engine.clone_of::<T>(from) {
            Ok(value) => engine
                .edit_queued(to, Edit::Add(T::__id()), heard, |world| _ = world.add(to, value)),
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
        self.errand(&[], move |engine, heard| {
            engine.despawn_unannounced(engine.ids_on(layer).collect(), heard);
        });
    }

    /// Queues despawning all but the entities that `keep` picks. Those stay even if their parents go.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool + 'static) {
        self.errand(&[], move |engine, heard| {
            let others = engine.part_with_all_but(&mut keep);
            engine.despawn_unannounced(others, heard);
        });
    }

    /// Queues despawning what is left of a scene's instance.
    pub fn despawn_scene(&mut self, scene: &Scene) {
        scene.ids().iter().for_each(|&id| _ = self.despawn(id));
    }

    pub(crate) fn errand(
        &mut self,
        needs: &[EntityId],
        run: impl FnOnce(&mut Engine, Option<f32>) + 'static,
    ) {
        self.work.errand(Errand { needs: needs.to_vec(), run: Box::new(run) });
    }
}

as_on_the_queue! {
    clone_entity(id: EntityId) -> EntityId;
    copy<T: Component + Clone>(from: EntityId, to: EntityId);
    clear();
    clear_layer(layer: i32);
    retain(keep: impl FnMut(EntityRef) -> bool + 'static);
    despawn_scene(scene: &Scene);
}

impl Engine {
    /// Says how many it has dealt with, as the queue's other routes do.
    #[cold]
    pub(super) fn run_errand(&mut self, lane: u32, heard: Option<f32>) -> usize {
        let errand = self.work.sealed::<Errand>(lane).pop().expect("an op has its values");
        match errand.needs.iter().copied().find(|&id| self.work.marks.of(id).pending) {
            Some(id) => self.work.marks.hold(id, Box::new(|work| work.errand(errand))),
            None => (errand.run)(self, heard),
        }
        1
    }

    pub(crate) fn edit_queued(
        &mut self,
        id: EntityId,
        edit: Edit,
        heard: Option<f32>,
        change: impl FnOnce(&mut World),
    ) {
        match heard {
            Some(dt) => self.reshape(id, edit, dt, |engine| change(&mut engine.world)),
            None => change(&mut self.world),
        }
    }

    /// One whose death event is still to come stays for it, and goes by its own despawn.
    fn despawn_unannounced(&mut self, mut ids: Vec<EntityId>, heard: Option<f32>) {
        ids.retain(|&id| !self.work.marks.of(id).announced);
        self.despawn_trees(&ids, heard);
    }
}
