//! Spawning, changing and finding entities, with effect at once.

use hashbrown::HashSet;

use super::Engine;
use crate::access::{EntityRef, entity_verbs};
use crate::component::Component;
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::names::short_name_of;
use crate::storage::{Bundle, Layout, Span, Stores, World};
use crate::tick::Edit;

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
        let id = self.world.spawn(bundle, layer);
        if !self.hooks.is_empty() {
            self.announce_at_once(&[id]);
        }
        id
    }

    #[inline(never)]
    fn announce_at_once(&mut self, ids: &[EntityId]) {
        self.at_once(|engine| engine.announce(ids, 0.0));
    }

    /// Spawns many, faster than one by one. Hooks run once all are in place.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world, None);
        self.announce_at_once(&ids);
        ids
    }

    /// Spawns many on `layer`.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        let ids = B::__spawn_batch(bundles.into_iter(), &mut self.world, Some(layer));
        self.announce_at_once(&ids);
        ids
    }

    /// Spawns a clone of the entity, with the same parent, and of its descendants. Names aren't
    /// copied, and ids inside components are copied as they are.
    pub fn clone_entity(&mut self, id: EntityId) -> Result<EntityId, Error> {
        self.entity(id).ok_or(Error::DeadEntity { id })?;
        let clone = self.world.allocator.allocate();
        let clones = self.world.clone_tree(id, clone);
        self.announce_at_once(&clones);
        Ok(clone)
    }

    /// Removes the entity and its descendants. False if it was dead already.
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        if self.hooks.is_empty() && self.world.layout.family.is_empty() {
            return self.world.despawn(id);
        }
        let was_alive = self.contains(id);
        self.despawn_all(&[id]);
        was_alive
    }

    /// Removes the entity, and returns it as a bucket. Its children stay, without a parent.
    pub fn take(&mut self, id: EntityId) -> Option<Entity> {
        self.contains(id).then_some(())?;
        self.at_once(|engine| {
            engine.take_leave(&[id], 0.0);
            engine.world.take(id)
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
        let others = self.part_with_all_but(&mut keep);
        self.despawn_all(&others);
    }

    /// The entities that `keep` doesn't pick, which are no longer parents of those that it does.
    pub(super) fn part_with_all_but(
        &mut self,
        keep: &mut dyn FnMut(EntityRef) -> bool,
    ) -> Vec<EntityId> {
        let others = self.ids().filter(|&id| !self.entity(id).is_some_and(&mut *keep));
        let others: Vec<_> = others.collect();
        self.spare_children_of(&others);
        others
    }

    /// Detaches the children of `doomed` that aren't doomed themselves.
    pub(super) fn spare_children_of(&mut self, doomed: &[EntityId]) {
        let family = &mut self.world.layout.family;
        if !family.is_empty() {
            let is_doomed: HashSet<_> = doomed.iter().collect();
            let children = doomed.iter().flat_map(|&id| family.children(id));
            let spared: Vec<_> = children.filter(|child| !is_doomed.contains(child)).collect();
            spared.into_iter().for_each(|child| family.link(child, None));
        }
    }

    pub(super) fn despawn_all(&mut self, ids: &[EntityId]) {
        self.at_once(|engine| engine.despawn_trees(ids, Some(0.0)));
    }

    /// Adds a component, or replaces one of the same type, and returns it as stored. It is an error
    /// if a hook has taken it away again.
    #[inline]
    pub fn add<T: Component>(&mut self, id: EntityId, component: T) -> Result<&mut T, Error> {
        if !self.hooks.is_empty() {
            self.edit_entity(id, Edit::Add(T::__id()), |world| world.add(id, component).map(drop))?;
            let missing = || Error::MissingComponent { id, type_name: short_name_of::<T>() };
            return self.get_mut(id).ok_or_else(missing);
        }
        match self.world.add(id, component) {
            Some(stored) => Ok(stored),
            None => Err(Error::DeadEntity { id }),
        }
    }

    /// Like [`add`](Self::add), for a component whose type you don't know.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) -> Result<(), Error> {
        self.edit_entity(id, Edit::Add(component.__value_id()), |world| {
            world.add_boxed(id, component)
        })
    }

    /// Takes the entity's `T` out.
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        if self.hooks.is_empty() {
            return self.world.remove(id);
        }
        self.at_once(|engine| {
            engine.reshape(id, Edit::Remove(T::__id()), 0.0, |engine| engine.world.remove(id))
        })
    }

    /// `change` gives `None` if the entity is dead.
    #[inline(never)]
    pub(crate) fn edit_entity<R>(
        &mut self,
        id: EntityId,
        edit: Edit,
        change: impl FnOnce(&mut World) -> Option<R>,
    ) -> Result<R, Error> {
        let changed = self.try_at_once(|engine| {
            engine.reshape(id, edit, 0.0, |engine| change(&mut engine.world))
        });
        changed?.ok_or(Error::DeadEntity { id })
    }

    /// Makes the entity a child of `parent`, or of `None`. Despawning a parent takes its children.
    pub fn set_parent(
        &mut self,
        id: EntityId,
        parent: impl Into<Option<EntityId>>,
    ) -> Result<(), Error> {
        self.world.set_parent(id, parent.into())
    }

    /// A default value. For a `#[component(pooled)]` type it is an old one, reset, if there is one.
    pub fn fresh<T: Component + Default>(&mut self) -> T {
        self.world.pools.take()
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
        self.edit_entity(id, Edit::SetLayer(layer), |world| world.set_layer(id, layer))
    }

    /// Names the entity, for [`find`](Self::find) and for files. `""` removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) -> Result<(), Error> {
        self.world.set_name(id, Some(name)).ok_or(Error::DeadEntity { id })
    }

    entity_verbs!('_);

    fn spans(&self) -> &[Span] {
        &self.world.layout.tables.order
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.world.layout
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Layout, &Stores, &[Span]) {
        (&self.world.layout, &self.world.stores, &self.world.layout.tables.order)
    }

    #[inline(always)]
    pub(crate) fn scope_mut(&mut self) -> (&Layout, &mut Stores, &[Span]) {
        let open = self.world.open();
        (open.layout, open.stores, &open.layout.tables.order)
    }
}
