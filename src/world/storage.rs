//! The storage of entities, and every structural change to an existing entity.

use std::sync::Arc;

use super::{Stores, Structure};
use crate::component::{Component, ComponentId, Descriptor, Location, Pools, TableId, is_sparse};
use crate::entity::{Allocator, Entity, EntityId};
use crate::error::Error;

#[derive(Default)]
pub struct EntityStorage {
    pub(crate) structure: Structure,
    pub(crate) stores: Stores,
    pub(crate) allocator: Allocator,
    pub(crate) pools: Pools,
}

impl EntityStorage {
    /// Copies the state of `source`, reusing buffers.
    pub(super) fn assign(&mut self, source: &Self) {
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

    /// Gives managers back what mutable queries took from them.
    #[inline]
    pub(crate) fn return_managed(&mut self) {
        for position in 0..self.stores.managed.len() {
            let store = self.stores.get_mut(self.stores.managed[position]);
            store.return_managed(&|table| &self.structure.table(table).ids);
        }
    }

    #[inline]
    pub(crate) fn despawn(&mut self, id: EntityId) -> bool {
        let Some(location) = self.structure.locate(id) else {
            return false;
        };
        let last = self.retire(id, location);
        self.drop_rows(&[location], last);
        true
    }

    /// Like `despawn` for each, with one call to a store for many rows of one table.
    #[inline]
    pub(crate) fn despawn_all(
        &mut self,
        ids: impl Iterator<Item = EntityId>,
        mut absent: impl FnMut(EntityId),
    ) {
        let mut rows = [Location { id: EntityId::NONE, table: TableId::NONE, row: 0 }; 16];
        let (mut count, mut first_last) = (0, 0);
        for id in ids {
            let Some(location) = self.structure.locate(id) else {
                absent(id);
                continue;
            };
            if count > 0 && (location.table != rows[0].table || count == rows.len()) {
                self.drop_rows(&rows[..std::mem::take(&mut count)], first_last);
            }
            let last = self.retire(id, location);
            if count == 0 {
                first_last = last;
            }
            rows[count] = location;
            count += 1;
        }
        if count > 0 {
            self.drop_rows(&rows[..count], first_last);
        }
    }

    #[inline]
    fn drop_rows(&mut self, rows: &[Location], last: u32) {
        let held = self.structure.table(rows[0].table).components();
        held.for_each(|held| self.stores.get_mut(held).drop_rows(rows, last, &mut self.pools));
    }

    pub(crate) fn take(&mut self, id: EntityId) -> Option<Entity> {
        let location = self.structure.locate(id)?;
        let name = self.structure.names.get(&id).map(|name| Box::from(&**name));
        let last = self.retire(id, location);
        let table = self.structure.table(location.table);
        let held = table.by_name(&self.stores).into_iter();
        let components =
            held.filter_map(|held| self.stores.get_mut(held).take_row(location, last)).collect();
        Some(Entity { layer: table.layer, name, components })
    }

    /// Removes all of an entity but its values. Returns the row that must fill the gap.
    #[inline(always)]
    fn retire(&mut self, id: EntityId, location: Location) -> u32 {
        if !(self.structure.names.is_empty() && self.structure.hierarchy.is_empty()) {
            self.forget_name_and_links(id);
        }
        self.allocator.release(id);
        self.structure.remove_row(location)
    }

    #[inline(never)]
    fn forget_name_and_links(&mut self, id: EntityId) {
        self.set_name(id, None);
        self.structure.hierarchy.forget(id);
    }

    /// `None` if the entity is dead.
    #[inline]
    pub(crate) fn add<T: Component>(&mut self, id: EntityId, value: T) -> Option<&mut T> {
        let mut location = self.structure.locate(id)?;
        let table = self.structure.table(location.table);
        let columns = if is_sparse::<T>() { &table.sparse[..] } else { &table.key };
        let component = T::__id();
        if !columns.contains(&component) {
            location = self.make_room(id, location, T::__id(), T::__describe);
        } else if T::__reset().is_some() && self.stores.has(T::__id(), location) {
            let stored = self.stores.of_mut::<T>()?.get_mut(location)?;
            self.pools.recycle(Some(std::mem::replace(stored, value)));
            return Some(stored);
        }
        let store = self.stores.of_mut::<T>()?;
        store.dirty.mark(id);
        Some(store.put(location, value))
    }

    pub(crate) fn add_boxed(&mut self, id: EntityId, value: Box<dyn Component>) -> Option<()> {
        let mut location = self.structure.locate(id)?;
        let component = value.__value_id();
        if !self.structure.table(location.table).components().any(|held| held == component) {
            location = self.make_room(id, location, component, || value.__descriptor());
        }
        self.stores.get_mut(component).put_boxed(location, value);
        Some(())
    }

    /// Gets the entity into a table that has a column for `component`.
    #[inline]
    fn make_room(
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
                self.toggled(location.table, component)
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
        let to = self.toggled(location.table, T::__id());
        self.move_row(id, location, to, Some(T::__id()));
        Some(value)
    }

    /// Like `remove`, where nobody wants the value. False if there was none.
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
            let to = self.toggled(location.table, component);
            self.move_row(id, location, to, Some(component));
        }
        true
    }

    pub(crate) fn set_parent(
        &mut self,
        child: EntityId,
        parent: Option<EntityId>,
    ) -> Result<(), Error> {
        if let Some(id) =
            [child].into_iter().chain(parent).find(|&id| self.structure.locate(id).is_none())
        {
            return Err(Error::DeadEntity { id });
        }
        if let Some(parent) =
            parent.filter(|&parent| self.structure.hierarchy.would_close_cycle(child, parent))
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

    pub(crate) fn set_name(&mut self, id: EntityId, name: Option<&str>) -> Option<()> {
        self.structure.locate(id)?;
        let names = &mut self.structure.names;
        match name {
            Some(name) if !name.is_empty() => _ = Arc::make_mut(names).insert(id, name.into()),
            _ if names.contains_key(&id) => _ = Arc::make_mut(names).remove(&id),
            _ => {}
        }
        Some(())
    }

    /// Moves an entity and all its values, but for the one already `taken`.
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
        let left = self.structure.table(from.table);
        for &held in left.key.iter().filter(|&&held| Some(held) != taken) {
            self.stores.get_mut(held).move_row((from.table, from.row), last, (table, to.row));
        }
        for &held in &left.sparse {
            self.stores.get_mut(held).move_row((from.table, from.row), last, (table, to.row));
        }
        to
    }

    /// Gives `table` a column for each loose value that the entity has.
    #[inline(never)]
    fn add_sparse_columns_for(&mut self, from: Location, table: TableId) {
        for position in 0..self.structure.table(from.table).sparse.len() {
            let held = self.structure.table(from.table).sparse[position];
            if self.stores.has(held, from) {
                self.structure.tables.add_sparse_column(table, held, &mut self.stores);
            }
        }
    }
}
