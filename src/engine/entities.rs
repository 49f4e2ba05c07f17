//! Spawning, changing and finding entities, with effect at once.

use super::Engine;
use crate::access::{EntityRef, entity_verbs};
use crate::component::Component;
use crate::entity::{Entity, EntityId};
use crate::error::Error;
use crate::names::short_name_of;
use crate::storage::{Bundle, Layout, Span, Stores};

/// # Entities
impl Engine {
    /// Spawns a component, a tuple of them, or an [`Entity`] on its own layer.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityId {
        self.world.spawn(bundle, None)
    }

    /// Spawns on `layer`.
    #[inline]
    pub fn spawn_on(&mut self, layer: i32, bundle: impl Bundle) -> EntityId {
        self.world.spawn(bundle, Some(layer))
    }

    /// Spawns many, faster than one by one, and with the same ids.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        B::__spawn_batch(bundles.into_iter(), &mut self.world, None)
    }

    /// Spawns many on `layer`.
    pub fn spawn_batch_on<B: Bundle>(
        &mut self,
        layer: i32,
        bundles: impl IntoIterator<Item = B>,
    ) -> Vec<EntityId> {
        B::__spawn_batch(bundles.into_iter(), &mut self.world, Some(layer))
    }

    /// Spawns a clone of the entity on the same layer, without its name.
    pub fn clone_entity(&mut self, id: EntityId) -> Result<EntityId, Error> {
        let bucket = self.entity(id).ok_or(Error::DeadEntity { id })?.to_bucket();
        Ok(self.spawn(bucket))
    }

    /// Removes the entity. False if it was dead already.
    #[inline]
    pub fn despawn(&mut self, id: EntityId) -> bool {
        self.world.despawn(id)
    }

    /// Removes the entity, and returns it as a bucket.
    pub fn take(&mut self, id: EntityId) -> Option<Entity> {
        self.world.take(id)
    }

    /// Despawns every entity. Resources stay.
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Despawns every entity on `layer`.
    pub fn clear_layer(&mut self, layer: i32) {
        self.despawn_all(self.ids_on(layer).collect());
    }

    /// Despawns all but the entities that `keep` picks.
    pub fn retain(&mut self, mut keep: impl FnMut(EntityRef) -> bool) {
        self.despawn_all(
            self.ids().filter(|&id| !self.entity(id).is_some_and(&mut keep)).collect(),
        );
    }

    pub(super) fn despawn_all(&mut self, ids: Vec<EntityId>) {
        // From the back, so that no row is moved only to be removed.
        self.world.despawn_all(ids.into_iter().rev());
    }

    /// Adds a component, or replaces one of the same type, and returns it as stored.
    #[inline]
    pub fn add<T: Component>(&mut self, id: EntityId, component: T) -> Result<&mut T, Error> {
        match self.world.add(id, component) {
            Some(stored) => Ok(stored),
            None => Err(Error::DeadEntity { id }),
        }
    }

    /// Like [`add`](Self::add), for a component whose type you don't know.
    pub fn add_boxed(&mut self, id: EntityId, component: Box<dyn Component>) -> Result<(), Error> {
        self.world.add_boxed(id, component).ok_or(Error::DeadEntity { id })
    }

    /// Takes the entity's `T` out.
    #[inline]
    pub fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        self.world.remove(id)
    }

    /// Gives `to` a clone of the `T` that `from` has, and returns it as stored.
    pub fn copy<T: Component + Clone>(
        &mut self,
        from: EntityId,
        to: EntityId,
    ) -> Result<&mut T, Error> {
        let source = self.entity(from).ok_or(Error::DeadEntity { id: from })?;
        let value = source
            .get::<T>()
            .cloned()
            .ok_or_else(|| Error::MissingComponent { id: from, type_name: short_name_of::<T>() })?;
        self.add(to, value)
    }

    /// Moves the entity to another layer. It keeps its id.
    pub fn set_layer(&mut self, id: EntityId, layer: i32) -> Result<(), Error> {
        self.world.set_layer(id, layer).ok_or(Error::DeadEntity { id })
    }

    /// Names the entity, for [`find`](Self::find) and for files. `""` removes the name.
    pub fn set_name(&mut self, id: EntityId, name: &str) -> Result<(), Error> {
        self.world.set_name(id, Some(name)).ok_or(Error::DeadEntity { id })
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.world.layout.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All ids: by layer, then table, then row. To change the engine on the way, collect them.
    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        let (layout, _, spans) = self.scope();
        layout.ids(spans)
    }

    /// The ids on one layer.
    pub fn ids_on(&self, layer: i32) -> impl Iterator<Item = EntityId> {
        self.query::<EntityId>().on_layer(layer)
    }

    /// The layers that have entities, ascending.
    pub fn layers(&self) -> impl Iterator<Item = i32> {
        let (layout, _, spans) = self.scope();
        let mut last = None;
        let tables = spans.iter().map(|span| layout.table(span.table));
        let layers = tables.filter(|table| !table.ids.is_empty()).map(|table| table.layer);
        layers.filter(move |&layer| last.replace(layer) != Some(layer))
    }

    entity_verbs!();

    #[inline(always)]
    fn scope(&self) -> (&Layout, &Stores, &[Span]) {
        (&self.world.layout, &self.world.stores, &self.world.layout.tables.order)
    }

    #[inline(always)]
    fn scope_mut(&mut self) -> (&Layout, &mut Stores, &[Span]) {
        let open = self.world.open();
        (open.layout, open.stores, &open.layout.tables.order)
    }
}
