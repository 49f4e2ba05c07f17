//! Every change to which entities exist, what they hold and where they lie.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Bundle, ComponentSet, Layout, Resources, Stores, World, lend};
use crate::component::{Component, ComponentId, Descriptor, Place, Pools, TableId, is_loose};
use crate::entity::{Allocator, Entity, EntityId};
use crate::error::Error;

/// A world whose values can change while its shape can't.
pub struct Open<'a> {
    pub layout: &'a Layout,
    pub stores: &'a mut Stores,
    pub allocator: &'a mut Allocator,
    pub resources: &'a mut Resources,
    pub pools: &'a mut Pools,
}

impl World {
    /// The only way to change entities' values in place.
    #[inline(always)]
    pub(crate) fn open(&mut self) -> Open<'_> {
        self.layout.tables.settle(&mut self.stores);
        self.layout.recorded = false;
        let Self { layout, stores, allocator, resources, pools, .. } = self;
        Open { layout, stores, allocator, resources, pools }
    }

    /// Gives managers back what mutable queries took from them.
    #[inline]
    pub(crate) fn hand_back(&mut self) {
        for position in 0..self.stores.managed.len() {
            let store = self.stores.get_mut(self.stores.managed[position]);
            store.hand_back(&|table| &self.layout.table(table).ids);
        }
    }

    #[inline(always)]
    pub(crate) fn spawn(&mut self, bundle: impl Bundle, layer: Option<i32>) -> EntityId {
        let id = self.allocator.allocate();
        bundle.__spawn(self, id, layer);
        id
    }

    #[inline(always)]
    pub(super) fn spawn_set<S: ComponentSet>(&mut self, id: EntityId, layer: i32, set: S) {
        let table = self.table_of_set::<S>(layer);
        let place = self.layout.push_row(id, table);
        set.__put(&mut self.stores, place);
    }

    /// Returns the ids. A set without one gets a new one.
    pub(super) fn spawn_sets<S: ComponentSet>(
        &mut self,
        layer: i32,
        sets: impl Iterator<Item = (Option<EntityId>, S)>,
    ) -> &[EntityId] {
        let table = self.table_of_set::<S>(layer);
        let first = self.layout.table(table).ids.len();
        let Self { layout, stores, allocator, .. } = self;
        let expected = sets.size_hint().0;
        let sets = sets.map(|(id, set)| (id.unwrap_or_else(|| allocator.allocate()), set));
        if layout.table(table).key.len() == S::__LEN {
            let mut columns =
                lend(&mut stores.slots, S::__LEN, |lender| S::__columns(lender, table, expected));
            layout.push_rows(
                table,
                sets.map(|(id, set)| {
                    set.__push(&mut columns);
                    id
                }),
            );
        } else {
            // Some member is loose, or there twice.
            sets.for_each(|(id, set)| set.__put(stores, layout.push_row(id, table)));
        }
        &self.layout.table(table).ids[first..]
    }

    /// Drains `values`, so that a loader can reuse the buffer.
    pub(crate) fn spawn_boxed(
        &mut self,
        id: EntityId,
        layer: i32,
        values: &mut Vec<Box<dyn Component>>,
    ) {
        let components = values.iter().map(|value| value.__value_id());
        // A file lists a table's entities together, each with its components in the table's order.
        let fits = |table: &TableId| {
            let table = self.layout.table(*table);
            table.layer == layer && components.eq(table.key.iter().copied())
        };
        let table = self.layout.tables.routes.last_boxed.filter(fits).unwrap_or_else(|| {
            self.table_of(layer, values.iter().map(|value| value.__descriptor()))
        });
        self.layout.tables.routes.last_boxed = Some(table);
        let place = self.layout.push_row(id, table);
        for value in values.drain(..) {
            self.stores.get_mut(value.__value_id()).put_boxed(place, value);
        }
    }

    /// Spawns a clone of a live entity under the id `clone`, and clones of its descendants.
    pub(crate) fn clone_tree(&mut self, root: EntityId, clone: EntityId) -> Vec<EntityId> {
        let mut descendants: Vec<_> = self.layout.family.tree(root).skip(1).collect();
        let mut ids: Vec<_> = descendants.iter().map(|_| self.allocator.allocate()).collect();
        // Ids in the originals' order keep the children in theirs.
        descendants.sort_unstable();
        ids.sort_unstable();
        let pairs: Vec<_> =
            [(root, clone)].into_iter().chain(descendants.into_iter().zip(ids)).collect();
        let clone_of: HashMap<_, _> = pairs.iter().copied().collect();
        for &(original, clone) in &pairs {
            let place = self.layout.place(original).expect("no link names a dead entity");
            let table = self.layout.table(place.table);
            let values = table.components().filter_map(|held| self.stores.get(held).value(place));
            self.spawn_boxed(
                clone,
                table.layer,
                &mut values.map(|value| value.__clone()).collect(),
            );
            let parent = self.layout.family.parent(original);
            self.layout
                .family
                .link(clone, parent.map(|parent| *clone_of.get(&parent).unwrap_or(&parent)));
        }
        pairs.into_iter().map(|(_, clone)| clone).collect()
    }

    #[inline]
    pub(crate) fn despawn(&mut self, id: EntityId) -> bool {
        let Some(place) = self.layout.place(id) else {
            return false;
        };
        let last = self.retire(id, place);
        self.drop_rows(&[place], last);
        true
    }

    /// Like `despawn` for each, with one call to a store for many rows of one table.
    #[inline]
    pub(crate) fn despawn_all(
        &mut self,
        ids: impl Iterator<Item = EntityId>,
        mut absent: impl FnMut(EntityId),
    ) {
        let mut rows = [Place { id: EntityId::NONE, table: TableId::NONE, row: 0 }; 16];
        let (mut count, mut first_last) = (0, 0);
        for id in ids {
            let Some(place) = self.layout.place(id) else {
                absent(id);
                continue;
            };
            if count > 0 && (place.table != rows[0].table || count == rows.len()) {
                self.drop_rows(&rows[..std::mem::take(&mut count)], first_last);
            }
            let last = self.retire(id, place);
            if count == 0 {
                first_last = last;
            }
            rows[count] = place;
            count += 1;
        }
        if count > 0 {
            self.drop_rows(&rows[..count], first_last);
        }
    }

    #[inline]
    fn drop_rows(&mut self, rows: &[Place], last: u32) {
        let held = self.layout.table(rows[0].table).components();
        held.for_each(|held| self.stores.get_mut(held).drop_rows(rows, last, &mut self.pools));
    }

    pub(crate) fn take(&mut self, id: EntityId) -> Option<Entity> {
        let place = self.layout.place(id)?;
        let name = self.layout.names.get(&id).map(|name| Box::from(&**name));
        let last = self.retire(id, place);
        let table = self.layout.table(place.table);
        let held = table.by_name(&self.stores).into_iter();
        let components =
            held.filter_map(|held| self.stores.get_mut(held).take_row(place, last)).collect();
        Some(Entity { layer: table.layer, name, components })
    }

    /// Removes all of an entity but its values. Returns the row that must fill the gap.
    #[inline(always)]
    fn retire(&mut self, id: EntityId, place: Place) -> u32 {
        if !(self.layout.names.is_empty() && self.layout.family.is_empty()) {
            self.forget_name_and_links(id);
        }
        self.allocator.release(id);
        self.layout.remove_row(place)
    }

    #[inline(never)]
    fn forget_name_and_links(&mut self, id: EntityId) {
        self.set_name(id, None);
        self.layout.family.forget(id);
    }

    /// `None` if the entity is dead.
    #[inline]
    pub(crate) fn add<T: Component>(&mut self, id: EntityId, value: T) -> Option<&mut T> {
        let mut place = self.layout.place(id)?;
        self.layout.recorded = false;
        let table = self.layout.table(place.table);
        let columns = if is_loose::<T>() { &table.loose[..] } else { &table.key };
        let component = T::__id();
        if !columns.contains(&component) {
            place = self.make_room(id, place, T::__id(), T::__describe);
        } else if T::__reset().is_some() && self.stores.has(T::__id(), place) {
            let stored = self.stores.of_mut::<T>()?.get_mut(place)?;
            self.pools.recycle(Some(std::mem::replace(stored, value)));
            return Some(stored);
        }
        let store = self.stores.of_mut::<T>()?;
        store.touched.mark(id);
        Some(store.put(place, value))
    }

    pub(crate) fn add_boxed(&mut self, id: EntityId, value: Box<dyn Component>) -> Option<()> {
        let mut place = self.layout.place(id)?;
        self.layout.recorded = false;
        let component = value.__value_id();
        if !self.layout.table(place.table).components().any(|held| held == component) {
            place = self.make_room(id, place, component, || value.__descriptor());
        }
        self.stores.get_mut(component).put_boxed(place, value);
        Some(())
    }

    /// Gets the entity into a table that has a column for `component`.
    #[inline]
    fn make_room(
        &mut self,
        id: EntityId,
        place: Place,
        component: ComponentId,
        describe: impl FnOnce() -> Descriptor,
    ) -> Place {
        let to = match self.layout.tables.routes.toggled(place.table, component) {
            Some(to) => to,
            None => {
                let descriptor = describe();
                self.stores.ensure(&descriptor);
                if descriptor.loose {
                    self.layout.tables.open_loose(place.table, component, &mut self.stores);
                    return place;
                }
                self.toggled(place.table, component)
            }
        };
        self.move_row(id, place, to, None)
    }

    #[inline]
    pub(crate) fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        let place = self.layout.place(id)?;
        let store = self.stores.of_mut::<T>()?;
        if is_loose::<T>() {
            self.layout.recorded = false;
            return store.vacate(place);
        }
        let last = self.layout.table(place.table).ids.len() as u32 - 1;
        let value = store.swap_remove(place, last)?;
        let to = self.toggled(place.table, T::__id());
        self.move_row(id, place, to, Some(T::__id()));
        Some(value)
    }

    /// Like `remove`, where nobody wants the value. False if there was none.
    pub(crate) fn discard(&mut self, id: EntityId, component: ComponentId) -> bool {
        let Some(place) = self.layout.place(id).filter(|&at| self.stores.has(component, at)) else {
            return false;
        };
        let store = self.stores.get_mut(component);
        if store.descriptor().loose {
            self.layout.recorded = false;
            store.drop_value(place, &mut self.pools);
        } else {
            let last = self.layout.table(place.table).ids.len() as u32 - 1;
            store.drop_rows(&[place], last, &mut self.pools);
            let to = self.toggled(place.table, component);
            self.move_row(id, place, to, Some(component));
        }
        true
    }

    pub(crate) fn set_parent(
        &mut self,
        child: EntityId,
        parent: Option<EntityId>,
    ) -> Result<(), Error> {
        if let Some(id) =
            [child].into_iter().chain(parent).find(|&id| self.layout.place(id).is_none())
        {
            return Err(Error::DeadEntity { id });
        }
        if let Some(parent) =
            parent.filter(|&parent| self.layout.family.would_close_cycle(child, parent))
        {
            return Err(Error::ParentCycle { child, parent });
        }
        self.layout.recorded = false;
        self.layout.family.link(child, parent);
        Ok(())
    }

    pub(crate) fn set_layer(&mut self, id: EntityId, layer: i32) -> Option<()> {
        let place = self.layout.place(id)?;
        let table = self.layout.table(place.table);
        if table.layer != layer {
            let key = table.key.clone();
            let to = self.layout.tables.find_or_create(layer, &key, &mut self.stores);
            self.move_row(id, place, to, None);
        }
        Some(())
    }

    pub(crate) fn set_name(&mut self, id: EntityId, name: Option<&str>) -> Option<()> {
        self.layout.place(id)?;
        self.layout.recorded = false;
        let names = &mut self.layout.names;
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
        from: Place,
        table: TableId,
        taken: Option<ComponentId>,
    ) -> Place {
        if !self.layout.table(from.table).loose.is_empty() {
            self.open_loose_like(from, table);
        }
        let last = self.layout.remove_row(from);
        let to = self.layout.push_row(id, table);
        let left = self.layout.table(from.table);
        for &held in left.key.iter().filter(|&&held| Some(held) != taken) {
            self.stores.get_mut(held).move_row((from.table, from.row), last, (table, to.row));
        }
        for &held in &left.loose {
            self.stores.get_mut(held).move_row((from.table, from.row), last, (table, to.row));
        }
        to
    }

    /// Gives `table` a column for each loose value that the entity has.
    #[inline(never)]
    fn open_loose_like(&mut self, from: Place, table: TableId) {
        for position in 0..self.layout.table(from.table).loose.len() {
            let held = self.layout.table(from.table).loose[position];
            if self.stores.has(held, from) {
                self.layout.tables.open_loose(table, held, &mut self.stores);
            }
        }
    }
}
