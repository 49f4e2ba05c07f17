//! Spawning, changing and finding entities outside a tick. Each change is immediate.

use super::Engine;
use crate::commands::StructuralChange;
use crate::component::Component;
use crate::entity::{Entity, EntityId};
use crate::error::{Error, short_name_of};
use crate::query::{EntityRef, write_methods};
use crate::world::{Bundle, EntityStorage, Span, Stores, Structure};

/// # Entities
impl Engine {
    /// Spawns an entity from a component, a tuple of components or an [`Entity`], and returns its
    /// id. It goes on layer 0, unless it is an `Entity` with a layer of its own.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn((Player, Health(10)));
    /// assert_eq!(engine.get::<Health>(player), Some(&Health(10)));
    /// ```
    #[doc(alias = "create_entity")]
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityId {
        self.spawn_one(None, bundle)
    }

    /// Spawns an entity on `layer`, and returns its id.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn_on(2, Player);
    /// assert_eq!(engine.entity(player).unwrap().layer(), 2);
    /// ```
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

    /// Spawns an entity for each bundle, and returns their ids. It is faster than spawning them one
    /// by one. Hooks run after all of them have been spawned.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
    /// # let mut engine = Engine::new();
    /// let ids = engine.spawn_batch((0..100).map(|x| Position(x as f32)));
    /// assert_eq!(engine.get::<Position>(ids[7]), Some(&Position(7.0)));
    /// ```
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world.storage, None);
        self.finish_spawn(&ids);
        ids
    }

    /// Like [`spawn_batch`](Self::spawn_batch), but spawns the entities on `layer`.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world.storage, Some(layer));
        self.finish_spawn(&ids);
        ids
    }

    /// Despawns the entity and its descendants. Returns false if it was already dead.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// assert!(engine.despawn(player));
    /// assert!(!engine.contains(player));
    /// assert!(!engine.despawn(player));
    /// ```
    #[doc(alias("destroy", "delete", "despawn_recursive"))]
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        if self.hooks.is_empty() && !self.world.storage.has_links() {
            return self.world.storage.despawn(id);
        }
        let was_alive = self.contains(id);
        self.despawn_all(&[id]);
        was_alive
    }

    /// Despawns the entity and returns it as an [`Entity`], or returns `None` if it is dead. Its
    /// children stay, without a parent, and so do the entities that link to it, without their links.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # let mut engine = Engine::new();
    /// let id = engine.spawn(Health(10));
    /// let entity = engine.take(id).unwrap();
    /// assert!(!engine.contains(id));
    /// assert_eq!(entity.get::<Health>(), Some(&Health(10)));
    /// ```
    pub fn take(&mut self, id: EntityId) -> Option<Entity> {
        if !self.contains(id) {
            return None;
        }
        self.direct_call(|engine| {
            engine.unlink_survivors(&[id]);
            engine.run_despawn_hooks(&[id]);
            engine.world.storage.take(id)
        })
    }

    /// Despawns every entity. Resources stay.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// engine.spawn(Player);
    /// engine.clear();
    /// assert!(engine.is_empty());
    /// ```
    #[doc(alias = "clear_entities")]
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Despawns every entity on `layer`, along with its descendants on any layer.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn_on(0, Player);
    /// engine.spawn_on(1, Sword);
    /// engine.clear_layer(1);
    /// assert_eq!(engine.ids().collect::<Vec<_>>(), [player]);
    /// ```
    pub fn clear_layer(&mut self, layer: i32) {
        self.despawn_all(&self.ids_on(layer).collect::<Vec<_>>());
    }

    /// Despawns every entity for which `keep` returns false. A kept entity stays even if its parent,
    /// or the target of one of its relations, is despawned.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// engine.spawn(Sword);
    /// engine.retain(|entity| entity.get::<Player>().is_some());
    /// assert_eq!(engine.ids().collect::<Vec<_>>(), [player]);
    /// ```
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool) {
        let doomed = self.rejected_by(&mut keep);
        self.direct_call(|engine| {
            engine.detach_survivors(&doomed);
            engine.despawn_trees(&doomed);
        });
    }

    pub(super) fn despawn_all(&mut self, ids: &[EntityId]) {
        self.direct_call(|engine| engine.despawn_trees(ids));
    }

    /// Adds a component to the entity, replacing any of the same type, and returns the stored
    /// value.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// engine.add(player, Health(10))?;
    /// assert_eq!(engine.get::<Health>(player), Some(&Health(10)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the entity is dead, or if a hook removes the component again. It also returns the
    /// errors of hooks, which don't undo the change.
    #[doc(alias("insert", "insert_one", "add_component"))]
    #[inline]
    pub fn add<T: Component>(&mut self, id: EntityId, component: T) -> Result<&mut T, Error> {
        if !self.hooks.is_empty() {
            self.change_entity(id, StructuralChange::add::<T>(), |storage| {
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

    /// Like [`add`](Self::add), for a component whose type isn't known at compile time.
    ///
    /// # Errors
    ///
    /// Fails if the entity is dead. It also returns the errors of hooks, which don't undo the
    /// change.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) -> Result<(), Error> {
        self.change_entity(id, StructuralChange::add_boxed(&*component), |storage| {
            storage.add_boxed(id, component)
        })
    }

    /// Removes the entity's `T` and returns it. Returns `None` if the entity is dead or has no `T`.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn((Player, Health(10)));
    /// assert_eq!(engine.remove::<Health>(player), Some(Health(10)));
    /// assert!(!engine.has::<Health>(player));
    /// ```
    #[doc(alias("remove_one", "remove_component"))]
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

    /// Makes the entity a child of `parent`, or detaches it if `parent` is `None`. Despawning a
    /// parent also despawns its children.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// let sword = engine.spawn(Sword);
    /// engine.set_parent(sword, player)?;
    /// assert_eq!(engine.parent(sword), Some(player));
    ///
    /// engine.despawn(player);
    /// assert!(!engine.contains(sword));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::DeadEntity`] if either entity is dead, and [`Error::ParentCycle`] if
    /// `parent` is the entity itself or one of its descendants.
    #[doc(alias("add_child", "reparent", "ChildOf"))]
    pub fn set_parent(
        &mut self,
        id: EntityId,
        parent: impl Into<Option<EntityId>>,
    ) -> Result<(), Error> {
        self.world.storage.set_parent(id, parent.into())
    }

    /// Returns a default `T`. For a `#[component(pooled)]` type, it resets and reuses a value from
    /// the pool if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.world.storage.untracked().pools.take()
    }

    /// Gives `to` a clone of the `T` that `from` has, and returns the stored value.
    ///
    /// # Errors
    ///
    /// Fails if `from` is dead or has no `T`, and wherever [`add`](Self::add) fails.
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
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// engine.set_layer(player, 3)?;
    /// assert_eq!(engine.ids_on(3).collect::<Vec<_>>(), [player]);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the entity is dead. It also returns the errors of hooks, which don't undo the
    /// change.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) -> Result<(), Error> {
        self.change_entity(id, StructuralChange::SetLayer(layer), |storage| {
            storage.set_layer(id, layer)
        })
    }

    /// Sets the entity's name, which [`find`](Self::find) and files use. An empty string removes
    /// the name.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// engine.set_name(player, "hero")?;
    /// assert_eq!(engine.find("hero"), Some(player));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::DeadEntity`] if the entity is dead.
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
