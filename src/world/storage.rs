//! The storage of entities, and every structural change to an existing entity.

use std::sync::Arc;

use super::{Stores, Structure};
use crate::component::{
    Component, ComponentId, Descriptor, Location, Pools, Required, TableId, Touch, is_sparse,
};
use crate::entity::{Allocator, Entity, EntityId};
use crate::error::Error;

const DESPAWN_CHUNK: usize = 32;

#[derive(Default)]
pub struct EntityStorage {
    pub(crate) structure: Structure,
    pub(crate) stores: Stores,
    pub(crate) allocator: Allocator,
    pub(crate) pools: Pools,
    /// Reused, so that adding required components allocates nothing.
    pub(crate) required_buffer: Vec<(ComponentId, &'static Required)>,
}

impl EntityStorage {
    /// Copies the state of `source`, reusing buffers.
    pub(crate) fn assign(&mut self, source: &Self) {
        self.structure.assign(&source.structure);
        self.stores.assign(&source.stores);
        self.allocator.assign(&source.allocator);
    }

    /// Borrows the storage for changing values in place. Mutable queries must start here, since
    /// they rely on the columns being in table order.
    #[inline(always)]
    pub(crate) fn for_writing(&mut self) -> &mut Self {
        self.structure.tables.sort_columns_if_needed(&mut self.stores);
        self
    }

    /// Returns to each manager the values that mutable queries took out of it.
    #[inline]
    pub(crate) fn return_managed(&mut self) {
        for position in 0..self.stores.managed.len() {
            let store = self.stores.get_mut(self.stores.managed[position]);
            store.return_managed(&|table| &self.structure.table(table).ids);
        }
    }

    pub(crate) fn value(&self, id: EntityId, component: ComponentId) -> Option<&dyn Component> {
        self.stores.find(component)?.value(self.structure.locate(id)?)
    }

    /// Despawns one entity, without its children. Returns `false` if it is not alive.
    #[inline]
    pub(crate) fn despawn(&mut self, id: EntityId) -> bool {
        let Some(location) = self.structure.locate(id) else {
            return false;
        };
        let last = self.remove_entity(id, location);
        self.drop_rows(&[location], last);
        true
    }

    /// Despawns each entity, and calls `absent` for those that are not alive. Consecutive entities
    /// of one archetype table are batched into one call to each store.
    #[inline]
    pub(crate) fn despawn_all(
        &mut self,
        mut ids: impl Iterator<Item = EntityId>,
        mut absent: impl FnMut(EntityId),
    ) {
        let (mut chunk, mut len) = ([EntityId::NONE; DESPAWN_CHUNK], DESPAWN_CHUNK);
        while len == DESPAWN_CHUNK {
            len = 0;
            for (slot, id) in chunk.iter_mut().zip(&mut ids) {
                *slot = id;
                len += 1;
            }
            self.despawn_chunk(&chunk[..len], &mut absent);
        }
    }

    fn despawn_chunk(&mut self, mut ids: &[EntityId], absent: &mut dyn FnMut(EntityId)) {
        let mut rows =
            [Location { id: EntityId::NONE, table: TableId::NONE, row: 0 }; DESPAWN_CHUNK];
        while let [first, rest @ ..] = ids {
            let Some(Location { table, .. }) = self.structure.locate(*first) else {
                absent(*first);
                ids = rest;
                continue;
            };
            let last = self.structure.table(table).ids.len() as u32 - 1;
            let count = self.structure.remove_rows(table, ids, &mut rows);
            let removed;
            (removed, ids) = ids.split_at(count);
            if self.has_names_or_parents() {
                removed.iter().for_each(|&id| self.remove_name_and_links(id));
            }
            removed.iter().for_each(|&id| self.allocator.release(id));
            self.drop_rows(&rows[..count], last);
        }
    }

    #[inline]
    fn drop_rows(&mut self, rows: &[Location], last: u32) {
        let components = self.structure.table(rows[0].table).components();
        components.for_each(|component| {
            self.stores.get_mut(component).drop_rows(rows, last, &mut self.pools)
        });
    }

    /// Despawns an entity and returns its layer, name and components.
    pub(crate) fn take(&mut self, id: EntityId) -> Option<Entity> {
        let location = self.structure.locate(id)?;
        let name = self.structure.names.get(id).map(Box::from);
        let last = self.remove_entity(id, location);
        let table = self.structure.table(location.table);
        let sorted = table.by_name(&self.stores).into_iter();
        let components = sorted
            .filter_map(|component| self.stores.get_mut(component).take_row(location, last))
            .collect();
        Some(Entity { layer: table.layer, name, components })
    }

    /// Removes an entity's name, links, id and row, but not its component values. Returns the index
    /// of the table's last row, whose values must fill the gap.
    #[inline(always)]
    fn remove_entity(&mut self, id: EntityId, location: Location) -> u32 {
        if self.has_names_or_parents() {
            self.remove_name_and_links(id);
        }
        self.allocator.release(id);
        self.structure.remove_row(location)
    }

    #[inline(always)]
    fn has_names_or_parents(&self) -> bool {
        !(self.structure.names.is_empty() && self.structure.hierarchy.is_empty())
    }

    #[inline(never)]
    fn remove_name_and_links(&mut self, id: EntityId) {
        self.structure.names.set(id, None);
        self.structure.hierarchy.unlink_all(id);
    }

    /// Adds or replaces a component, and adds those that it requires. Returns `None` if the entity
    /// is not alive.
    #[inline]
    pub(crate) fn add<T: Component>(&mut self, id: EntityId, value: T) -> Option<&mut T> {
        if T::__requires().is_empty() {
            return self.add_alone(id, value);
        }
        self.add_alone(id, value)?;
        self.add_required(id, T::__requires());
        self.stores.of_mut::<T>()?.get_mut(self.structure.locate(id)?)
    }

    #[inline]
    fn add_alone<T: Component>(&mut self, id: EntityId, value: T) -> Option<&mut T> {
        let mut location = self.structure.locate(id)?;
        let table = self.structure.table(location.table);
        let columns = if is_sparse::<T>() { &table.sparse[..] } else { &table.key };
        let component = T::__id();
        if !columns.contains(&component) {
            location = self.ensure_column(id, location, T::__id(), T::__describe);
        } else if T::__reset().is_some() && self.stores.has(T::__id(), location) {
            let store = self.stores.of_mut::<T>()?;
            store.note(id, Touch::Changed);
            let stored = store.get_mut(location)?;
            self.pools.recycle(Some(std::mem::replace(stored, value)));
            return Some(stored);
        }
        let store = self.stores.of_mut::<T>()?;
        store.dirty.mark(id);
        Some(store.put(location, value))
    }

    pub(crate) fn add_boxed(&mut self, id: EntityId, value: Box<dyn Component>) -> Option<()> {
        let requires = value.__required();
        self.add_boxed_alone(id, value)?;
        self.add_required(id, requires);
        Some(())
    }

    /// Leaves out the required components, for an entity that must equal another.
    pub(crate) fn add_boxed_alone(
        &mut self,
        id: EntityId,
        value: Box<dyn Component>,
    ) -> Option<()> {
        let mut location = self.structure.locate(id)?;
        let component = value.__value_id();
        if !self.structure.table(location.table).components().any(|existing| existing == component)
        {
            location = self.ensure_column(id, location, component, || value.__descriptor());
        }
        self.stores.get_mut(component).put_boxed(location, value);
        Some(())
    }

    /// Ensures that the entity's table has a column for `component`, and returns the entity's
    /// location. A dense component moves the entity to another table.
    #[inline]
    pub(super) fn ensure_column(
        &mut self,
        id: EntityId,
        location: Location,
        component: ComponentId,
        describe: impl FnOnce() -> Descriptor,
    ) -> Location {
        let to = match self.structure.tables.cache.toggled(location.table, component) {
            Some(to) => to,
            None => {
                let descriptor = describe();
                self.stores.ensure(&descriptor);
                if descriptor.sparse {
                    self.structure.tables.add_sparse_column(
                        location.table,
                        component,
                        &mut self.stores,
                    );
                    return location;
                }
                self.table_after_toggle(location.table, component)
            }
        };
        self.move_row(id, location, to, None)
    }

    #[inline]
    pub(crate) fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        let location = self.structure.locate(id)?;
        let store = self.stores.of_mut::<T>()?;
        if is_sparse::<T>() {
            return store.vacate(location);
        }
        let last = self.structure.table(location.table).ids.len() as u32 - 1;
        let value = store.swap_remove(location, last)?;
        let to = self.table_after_toggle(location.table, T::__id());
        self.move_row(id, location, to, Some(T::__id()));
        Some(value)
    }

    /// Removes a component and drops or recycles its value. Returns `false` if there was none.
    pub(crate) fn discard(&mut self, id: EntityId, component: ComponentId) -> bool {
        let Some(location) = self.structure.locate(id).filter(|&at| self.stores.has(component, at))
        else {
            return false;
        };
        let store = self.stores.get_mut(component);
        if store.descriptor().sparse {
            store.drop_value(location, &mut self.pools);
        } else {
            let last = self.structure.table(location.table).ids.len() as u32 - 1;
            store.drop_rows(&[location], last, &mut self.pools);
            let to = self.table_after_toggle(location.table, component);
            self.move_row(id, location, to, Some(component));
        }
        true
    }

    pub(crate) fn set_parent(
        &mut self,
        child: EntityId,
        parent: Option<EntityId>,
    ) -> Result<(), Error> {
        for id in [child].into_iter().chain(parent) {
            if self.structure.locate(id).is_none() {
                return Err(Error::DeadEntity { id });
            }
        }
        if let Some(parent) = parent
            && self.structure.hierarchy.would_close_cycle(child, parent)
        {
            return Err(Error::ParentCycle { child, parent });
        }
        self.structure.hierarchy.link(child, parent);
        Ok(())
    }

    pub(crate) fn set_layer(&mut self, id: EntityId, layer: i32) -> Option<()> {
        let location = self.structure.locate(id)?;
        let table = self.structure.table(location.table);
        if table.layer != layer {
            let key = table.key.clone();
            let to = self.structure.tables.find_or_create(layer, &key, &mut self.stores);
            self.move_row(id, location, to, None);
        }
        Some(())
    }

    /// Exchanges a row with the last row of its table.
    pub(crate) fn swap_with_last(&mut self, id: EntityId) {
        if let Some(location) = self.structure.locate(id) {
            self.move_row(id, location, location.table, None);
        }
    }

    /// Sets the entity's name. An empty name or `None` removes it.
    pub(crate) fn set_name(&mut self, id: EntityId, name: Option<&str>) -> Option<()> {
        self.structure.locate(id)?;
        self.structure.names.set(id, name.filter(|name| !name.is_empty()).map(Arc::from));
        Some(())
    }

    /// Moves an entity and its values to `table`, except for the component that was already
    /// `taken`.
    #[inline(always)]
    fn move_row(
        &mut self,
        id: EntityId,
        from: Location,
        table: TableId,
        taken: Option<ComponentId>,
    ) -> Location {
        if !self.structure.table(from.table).sparse.is_empty() {
            self.add_sparse_columns_for(from, table);
        }
        let last = self.structure.remove_row(from);
        let to = self.structure.push_row(id, table);
        let source = self.structure.table(from.table);
        for &component in source.key.iter().filter(|&&component| Some(component) != taken) {
            self.stores.get_mut(component).move_row(
                id,
                (from.table, from.row),
                last,
                (table, to.row),
            );
        }
        for &component in &source.sparse {
            self.stores.get_mut(component).move_row(
                id,
                (from.table, from.row),
                last,
                (table, to.row),
            );
        }
        to
    }

    /// Gives `table` a column for each sparse component that the entity has.
    #[inline(never)]
    fn add_sparse_columns_for(&mut self, from: Location, table: TableId) {
        for position in 0..self.structure.table(from.table).sparse.len() {
            let component = self.structure.table(from.table).sparse[position];
            if self.stores.has(component, from) {
                self.structure.tables.add_sparse_column(table, component, &mut self.stores);
            }
        }
    }
}
