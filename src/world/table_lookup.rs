//! Finds the table that an entity is headed for.

use std::any::TypeId;

use super::{Catalog, ComponentSet, EntityStorage};
use crate::component::{ComponentId, Descriptor, TableId};

impl EntityStorage {
    /// Makes the tables that the catalog asks for, with room for their rows.
    pub(crate) fn reserve(&mut self, catalog: &Catalog) {
        self.structure.locations.reserve(catalog.reserved_slots);
        for reservation in &catalog.reserved {
            let id = self.table_of(reservation.layer, reservation.components.iter().copied());
            let table = &mut self.structure.tables.all[id.index()];
            table.reserved = true;
            table.ids.reserve_exact(reservation.rows.saturating_sub(table.ids.len()));
            table
                .components()
                .for_each(|held| self.stores.get_mut(held).reserve(id, reservation.rows));
        }
    }

    /// The table with one dense component more or less.
    #[inline]
    pub(super) fn toggled(&mut self, from: TableId, component: ComponentId) -> TableId {
        let known = self.structure.tables.cache.toggled(from, component);
        known.unwrap_or_else(|| self.route_toggled(from, component))
    }

    #[cold]
    fn route_toggled(&mut self, from: TableId, component: ComponentId) -> TableId {
        let table = self.structure.table(from);
        let mut key: Vec<_> = table.key.iter().copied().filter(|&id| id != component).collect();
        if key.len() == table.key.len() {
            key.push(component);
        }
        let to = self.structure.tables.find_or_create(table.layer, &key, &mut self.stores);
        self.structure.tables.cache.toggled.insert((from, component), to);
        to
    }

    #[inline(always)]
    pub(super) fn table_of_set<S: ComponentSet>(&mut self, layer: i32) -> TableId {
        match self.structure.tables.cache.last_spawned {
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
        let known = self.structure.tables.cache.spawned.get(&(set, layer)).copied();
        let table = known.unwrap_or_else(|| {
            let mut members = Vec::new();
            describe(&mut members);
            let table = self.table_of(layer, members.into_iter());
            self.structure.tables.cache.spawned.insert((set, layer), table);
            table
        });
        self.structure.tables.cache.last_spawned = Some((set, layer, table));
        table
    }

    /// The table with a column for each of `members`.
    pub(super) fn table_of(
        &mut self,
        layer: i32,
        members: impl Iterator<Item = Descriptor>,
    ) -> TableId {
        let (mut dense, mut sparse) = (Vec::new(), Vec::new());
        for member in members {
            self.stores.ensure(&member);
            if member.sparse { &mut sparse } else { &mut dense }.push(member.id);
        }
        let table = self.structure.tables.find_or_create(layer, &dense, &mut self.stores);
        for component in sparse {
            self.structure.tables.add_sparse_column(table, component, &mut self.stores);
        }
        table
    }
}
