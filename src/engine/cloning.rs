//! Clones an entity with its descendants.

use hashbrown::HashMap;

use super::Engine;
use crate::commands::{CommandQueue, Queue, forward_to_queue};
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::remap_ids;

/// # Cloning
impl Engine {
    /// Spawns a clone of the entity and of its descendants, and returns the clone's id.
    ///
    /// The clone has the same parent. Names aren't copied, and ids inside components are copied
    /// unchanged: to have them follow the clones, use [`duplicate`](Self::duplicate).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # let mut engine = Engine::new();
    /// let original = engine.spawn(Health(10));
    /// let clone = engine.clone_entity(original)?;
    /// assert_ne!(clone, original);
    /// assert_eq!(engine.get::<Health>(clone), Some(&Health(10)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::DeadEntity`] if the entity is dead.
    pub fn clone_entity(&mut self, id: EntityId) -> Result<EntityId, Error> {
        self.clone_now(id, false)
    }

    /// Like [`clone_entity`](Self::clone_entity), but a reference to an entity in the cloned tree now
    /// names that entity's clone. References to other entities stay as they are.
    ///
    /// A component that holds such a reference is rebuilt from its JSON, which resets its
    /// `#[serde(skip)]` fields. The ids in a type without a save name can't be seen, and stay,
    /// except for a relation's target.
    ///
    /// ```
    /// # use serde::{Deserialize, Serialize};
    /// # use venus_ecs::prelude::*;
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "wields")]
    /// struct Wields(EntityId);
    ///
    /// let mut engine = Engine::new();
    /// let sword = engine.spawn(());
    /// let knight = engine.spawn(Wields(sword));
    /// engine.set_parent(sword, knight)?;
    ///
    /// let twin = engine.duplicate(knight)?;
    /// assert_eq!(engine.get::<Wields>(twin).map(|wields| wields.0), engine.children(twin).next());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::DeadEntity`] if the entity is dead. Returns [`Error::BadValue`], and spawns
    /// nothing, if a component with such a reference can't be read back or is of an unknown type.
    pub fn duplicate(&mut self, id: EntityId) -> Result<EntityId, Error> {
        self.clone_now(id, true)
    }

    fn clone_now(&mut self, id: EntityId, remaps: bool) -> Result<EntityId, Error> {
        if !self.contains(id) {
            return Err(Error::DeadEntity { id });
        }
        let clone = self.world.storage.allocator.allocate();
        let clones = self.clone_tree(id, clone, remaps)?;
        self.direct_call(|engine| engine.run_spawn_hooks(&clones));
        Ok(clone)
    }

    /// Returns the clones' ids. No hook has run yet.
    fn clone_tree(
        &mut self,
        root: EntityId,
        clone: EntityId,
        remaps: bool,
    ) -> Result<Vec<EntityId>, Error> {
        let pairs = self.world.storage.clone_tree(root, clone);
        let clones: Vec<_> = pairs.iter().map(|&(_, clone)| clone).collect();
        if remaps && let Err(error) = self.remap_clones(&clones, &pairs.into_iter().collect()) {
            self.world.storage.despawn_all(clones.into_iter().rev(), drop);
            return Err(error);
        }
        Ok(clones)
    }

    fn remap_clones(
        &mut self,
        clones: &[EntityId],
        clone_of: &HashMap<EntityId, EntityId>,
    ) -> Result<(), Error> {
        for &clone in clones {
            let mut copies = Vec::new();
            for value in self.entity(clone).iter().flat_map(|entity| entity.components()) {
                // A relation's target is known even if the type has no save name.
                if let Some(&target) = value.__target().and_then(|id| clone_of.get(&id)) {
                    let mut copy = value.__clone();
                    copy.__set_target(target);
                    copies.push(copy);
                }
                copies.extend(remap_ids(self.catalog(), value, &mut |id| {
                    clone_of.get(&id).copied()
                })?);
            }
            for copy in copies {
                self.world.storage.add_boxed_alone(clone, copy);
            }
        }
        Ok(())
    }
}

impl Queue<'_> {
    /// Queues cloning the entity and its descendants, and returns the clone's id immediately.
    ///
    /// The entities are cloned as they are when the command is applied. If the original is dead by
    /// then, the returned id is dead too.
    pub fn clone_entity(&mut self, id: EntityId) -> EntityId {
        self.queue_clone(id, false)
    }

    /// Like [`clone_entity`](Self::clone_entity), but references follow the clones as in
    /// [`Engine::duplicate`]. If that fails, it is the tick's error, and the returned id is dead.
    pub fn duplicate(&mut self, id: EntityId) -> EntityId {
        self.queue_clone(id, true)
    }

    fn queue_clone(&mut self, id: EntityId, remaps: bool) -> EntityId {
        let clone = self.pending_id();
        self.push_engine_command(&[id], move |engine| {
            let CommandQueue { buffer, flags, .. } = &mut engine.commands;
            flags.mark_spawned(clone);
            flags.requeue_released(buffer);
            if !engine.contains(id) {
                return engine.world.storage.allocator.release(clone);
            }
            match engine.clone_tree(id, clone, remaps) {
                Ok(clones) => engine.run_spawn_hooks(&clones),
                Err(error) => engine.errors.push(error),
            }
        });
        clone
    }
}

forward_to_queue! {
    clone_entity(id: EntityId) -> EntityId;
    duplicate(id: EntityId) -> EntityId;
}
