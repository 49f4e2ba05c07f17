//! Spawning, changing and finding entities, with effect at once.

use super::Engine;
use crate::commands::StructuralChange;
use crate::component::Component;
use crate::entity::{Entity, EntityId};
use crate::error::{Error, short_name_of};
use crate::query::{EntityRef, write_methods};
use crate::world::{Bundle, EntityStorage, Span, Stores, Structure};

/// # Entities
impl Engine {
    /// Spawns a component, a tuple of them, or an [`Entity`] on its own layer.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityId {
        self.spawn_one(None, bundle)
    }

    /// Spawns on `layer`.
    #[inline]
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle) -> EntityId {
        self.spawn_one(Some(layer), bundle)
    }

    #[inline(always)]
    fn spawn_one(&mut self, layer: Option<i32>, bundle: impl Bundle) -> EntityId {
        let id = self.world.storage.spawn(bundle, layer);
        if !self.hooks.is_empty() {
            self.finish_spawn(&[id]);
        }
        id
    }

    #[inline(never)]
    fn finish_spawn(&mut self, ids: &[EntityId]) {
        self.direct_call(|engine| engine.run_spawn_hooks(ids));
    }

    /// Spawns many, faster than one by one. Hooks run once all are in place.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world.storage, None);
        self.finish_spawn(&ids);
        ids
    }

    /// Spawns many on `layer`.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world.storage, Some(layer));
        self.finish_spawn(&ids);
        ids
    }

    /// Spawns a clone of the entity, with the same parent, and of its descendants. Names aren't
    /// copied, and ids inside components are copied as they are.
    pub fn clone_entity(&mut self, id: EntityId) -> Result<EntityId, Error> {
        self.entity(id).ok_or(Error::DeadEntity { id })?;
        let clone = self.world.storage.allocator.allocate();
        let clones = self.world.storage.clone_tree(id, clone);
        self.finish_spawn(&clones);
        Ok(clone)
    }

    /// Removes the entity and its descendants. False if it was dead already.
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        if self.hooks.is_empty() && self.world.storage.structure.hierarchy.is_empty() {
            return self.world.storage.despawn(id);
        }
        let was_alive = self.contains(id);
        self.despawn_all(&[id]);
        was_alive
    }

    /// Removes the entity, and returns it as a bucket. Its children stay, without a parent.
    pub fn take(&mut self, id: EntityId) -> Option<Entity> {
        self.contains(id).then_some(())?;
        self.direct_call(|engine| {
            engine.run_despawn_hooks(&[id]);
            engine.world.storage.take(id)
        })
    }

    /// Despawns every entity. Resources stay.
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Despawns every entity on `layer`, with its descendants on any.
    pub fn clear_layer(&mut self, layer: i32) {
        self.despawn_all(&self.ids_on(layer).collect::<Vec<_>>());
    }

    /// Despawns all but the entities that `keep` picks. Those stay even if their parents go.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool) {
        let others = self.prepare_retain(&mut keep);
        self.despawn_all(&others);
    }

    pub(super) fn despawn_all(&mut self, ids: &[EntityId]) {
        self.direct_call(|engine| engine.despawn_trees(ids));
    }

    /// Adds a component, or replaces one of the same type, and returns it as stored. It is an error
    /// if a hook has taken it away again.
    #[inline]
    pub fn add<T: Component>(&mut self, id: EntityId, component: T) -> Result<&mut T, Error> {
        if !self.hooks.is_empty() {
            self.change_entity(id, StructuralChange::Add(T::__id()), |storage| {
                storage.add(id, component).map(drop)
            })?;
            let missing = || Error::MissingComponent { id, type_name: short_name_of::<T>() };
            return self.get_mut(id).ok_or_else(missing);
        }
        match self.world.storage.add(id, component) {
            Some(stored) => Ok(stored),
            None => Err(Error::DeadEntity { id }),
        }
    }

    /// Like [`add`](Self::add), for a component whose type you don't know.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) -> Result<(), Error> {
        self.change_entity(id, StructuralChange::Add(component.__value_id()), |storage| {
            storage.add_boxed(id, component)
        })
    }

    /// Takes the entity's `T` out.
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        if self.hooks.is_empty() {
            return self.world.storage.remove(id);
        }
        self.direct_call(|engine| {
            engine.with_hooks(id, StructuralChange::Remove(T::__id()), |engine| {
                engine.world.storage.remove(id)
            })
        })
    }

    /// Makes the entity a child of `parent`, or of `None`. Despawning a parent takes its children.
    pub fn set_parent(
        &mut self,
        id: EntityId,
        parent: impl Into<Option<EntityId>>,
    ) -> Result<(), Error> {
        self.world.storage.set_parent(id, parent.into())
    }

    /// A default value. For a `#[component(pooled)]` type it is an old one, reset, if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.world.storage.untracked().pools.take()
    }

    /// Gives `to` a clone of the `T` that `from` has, and returns it as stored.
    pub fn copy<T: Component + Clone>(
        &mut self,
        from: EntityId,
        to: EntityId,
    ) -> Result<&mut T, Error> {
        self.add(to, self.clone_of::<T>(from)?)
    }

    pub(super) fn clone_of<T: Component + Clone>(&self, id: EntityId) -> Result<T, Error> {
        let value = self.entity(id).ok_or(Error::DeadEntity { id })?.get::<T>().cloned();
        value.ok_or_else(|| Error::MissingComponent { id, type_name: short_name_of::<T>() })
    }

    /// Moves the entity to another layer. It keeps its id.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) -> Result<(), Error> {
        self.change_entity(id, StructuralChange::SetLayer(layer), |storage| {
            storage.set_layer(id, layer)
        })
    }

    /// Names the entity, for [`find`](Self::find) and for files. `""` removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) -> Result<(), Error> {
        self.world.storage.set_name(id, Some(name)).ok_or(Error::DeadEntity { id })
    }

    write_methods!('_);

    fn spans(&self) -> &[Span] {
        &self.world.storage.structure.tables.order
    }

    pub(crate) fn structure(&self) -> &Structure {
        &self.world.storage.structure
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Structure, &Stores, &[Span]) {
        (
            &self.world.storage.structure,
            &self.world.storage.stores,
            &self.world.storage.structure.tables.order,
        )
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Structure, &mut Stores, &[Span]) {
        let EntityStorage { structure, stores, .. } = self.world.storage.for_writing();
        (structure, stores, &structure.tables.order)
    }
}
