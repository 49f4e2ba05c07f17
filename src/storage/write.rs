//! Every change to which entities exist, what they hold and where they lie.

use std::any::TypeId;

use super::{Bundle, ComponentSet, Layout, Resources, Stores, World, lend};
use crate::component::{Component, ComponentId, Descriptor, Place, Storage, TableId};
use crate::entity::{Allocator, Entity, EntityId};

/// A world whose values can change while its shape can't.
pub struct Open<'a> {
    pub layout: &'a Layout,
    pub stores: &'a mut Stores,
    pub allocator: &'a mut Allocator,
    pub resources: &'a mut Resources,
}

impl World {
    /// The only way to change values in place.
    #[inline(always)]
    pub(crate) fn open(&mut self) -> Open<'_> {
        self.layout.tables.settle(&mut self.stores);
        let Self { layout, stores, allocator, resources, .. } = self;
        Open { layout, stores, allocator, resources }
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

    #[inline]
    pub(crate) fn despawn(&mut self, id: EntityId) -> bool {
        let Some(place) = self.layout.place(id) else {
            return false;
        };
        let last = self.retire(id, place);
        self.drop_rows(place.table, &[place.row], last);
        true
    }

    /// Like `despawn` for each, with one call to a store for many rows of one table.
    #[inline]
    pub(crate) fn despawn_all(&mut self, ids: impl Iterator<Item = EntityId>) {
        let (mut rows, mut count) = ([0; 32], 0);
        let (mut table, mut first_last) = (TableId::NONE, 0);
        for id in ids {
            let Some(place) = self.layout.place(id) else { continue };
            if count > 0 && (place.table != table || count == rows.len()) {
                self.drop_rows(table, &rows[..std::mem::take(&mut count)], first_last);
            }
            let last = self.retire(id, place);
            if count == 0 {
                (table, first_last) = (place.table, last);
            }
            rows[count] = place.row;
            count += 1;
        }
        if count > 0 {
            self.drop_rows(table, &rows[..count], first_last);
        }
    }

    #[inline]
    fn drop_rows(&mut self, table: TableId, rows: &[u32], last: u32) {
        let held = self.layout.table(table).components();
        held.for_each(|held| self.stores.get_mut(held).drop_rows(table, rows, last));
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
    #[inline]
    fn retire(&mut self, id: EntityId, place: Place) -> u32 {
        if !self.layout.names.is_empty() {
            self.layout.names.remove(&id);
        }
        self.allocator.release(id);
        self.layout.remove_row(place)
    }

    /// `None` if the entity is dead.
    #[inline]
    pub(crate) fn add<T: Component>(&mut self, id: EntityId, value: T) -> Option<&mut T> {
        let mut place = self.layout.place(id)?;
        if self.stores.of::<T>().and_then(|store| store.cells(place.table)).is_none() {
            place = self.make_room(id, place, T::__id(), T::__describe);
        }
        Some(self.stores.of_mut::<T>()?.put(place, value))
    }

    pub(crate) fn add_boxed(&mut self, id: EntityId, value: Box<dyn Component>) -> Option<()> {
        let mut place = self.layout.place(id)?;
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
                self.route_toggled(place.table, component)
            }
        };
        self.move_row(id, place, to, None)
    }

    #[inline]
    pub(crate) fn remove<T: Component>(&mut self, id: EntityId) -> Option<T> {
        let place = self.layout.place(id)?;
        let store = self.stores.of_mut::<T>()?;
        if T::__Storage::LOOSE {
            return store.vacate(place);
        }
        let last = self.layout.table(place.table).ids.len() as u32 - 1;
        let value = store.swap_remove(place, last)?;
        let to = match self.layout.tables.routes.toggled(place.table, T::__id()) {
            Some(to) => to,
            None => self.route_toggled(place.table, T::__id()),
        };
        self.move_row(id, place, to, Some(T::__id()));
        Some(value)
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
        match name {
            Some(name) if !name.is_empty() => self.layout.names.insert(id, name.into()),
            _ => self.layout.names.remove(&id),
        };
        Some(())
    }

    /// Moves an entity and all its values, but for the one already `taken`.
    #[inline]
    fn move_row(
        &mut self,
        id: EntityId,
        from: Place,
        table: TableId,
        taken: Option<ComponentId>,
    ) -> Place {
        for position in 0..self.layout.table(from.table).loose.len() {
            let held = self.layout.table(from.table).loose[position];
            if self.stores.get(held).value(from).is_some() {
                self.layout.tables.open_loose(table, held, &mut self.stores);
            }
        }
        let last = self.layout.remove_row(from);
        let to = self.layout.push_row(id, table);
        let left = self.layout.table(from.table);
        for &held in left.key.iter().filter(|&&held| Some(held) != taken) {
            self.stores.get_mut(held).move_row(from, last, to);
        }
        for &held in &left.loose {
            self.stores.get_mut(held).move_row(from, last, to);
        }
        to
    }

    #[cold]
    fn route_toggled(&mut self, from: TableId, component: ComponentId) -> TableId {
        let table = self.layout.table(from);
        let mut key: Vec<_> = table.key.iter().copied().filter(|&id| id != component).collect();
        if key.len() == table.key.len() {
            key.push(component);
        }
        let to = self.layout.tables.find_or_create(table.layer, &key, &mut self.stores);
        self.layout.tables.routes.toggled.insert((from, component), to);
        to
    }

    #[inline(always)]
    fn table_of_set<S: ComponentSet>(&mut self, layer: i32) -> TableId {
        match self.layout.tables.routes.last_spawned {
            Some((set, on, table)) if set == TypeId::of::<S>() && on == layer => table,
            _ => self.route_spawned(TypeId::of::<S>(), layer, S::__describe_all),
        }
    }

    fn route_spawned(
        &mut self,
        set: TypeId,
        layer: i32,
        describe: fn(&mut Vec<Descriptor>),
    ) -> TableId {
        let known = self.layout.tables.routes.spawned.get(&(set, layer)).copied();
        let table = known.unwrap_or_else(|| {
            let mut members = Vec::new();
            describe(&mut members);
            let table = self.table_of(layer, members.into_iter());
            self.layout.tables.routes.spawned.insert((set, layer), table);
            table
        });
        self.layout.tables.routes.last_spawned = Some((set, layer, table));
        table
    }

    /// The table with a column for each of `members`.
    fn table_of(&mut self, layer: i32, members: impl Iterator<Item = Descriptor>) -> TableId {
        let (mut dense, mut loose) = (Vec::new(), Vec::new());
        for member in members {
            self.stores.ensure(&member);
            if member.loose { &mut loose } else { &mut dense }.push(member.id);
        }
        let table = self.layout.tables.find_or_create(layer, &dense, &mut self.stores);
        for component in loose {
            self.layout.tables.open_loose(table, component, &mut self.stores);
        }
        table
    }
}
