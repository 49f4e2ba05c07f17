//! Finds the archetype table that an entity is spawned in or moves to.

use std::any::TypeId;

use super::{Catalog, ComponentSet, EntityStorage, Reservation};
use crate::component::{ComponentId, Descriptor, TableId};

impl EntityStorage {
    /// Runs `change`, which may create many tables, and merges them into the table order once at
    /// the end. `change` must not read that order.
    pub(crate) fn batch_tables<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        /// Also ends the batch if the user's code panics.
        struct Batch<'a>(&'a mut EntityStorage);

        impl Drop for Batch<'_> {
            fn drop(&mut self) {
                self.0.structure.tables.end_batch(&self.0.stores);
            }
        }

        self.structure.tables.begin_batch(&mut self.stores);
        change(Batch(self).0)
    }

    /// Creates the tables that the catalog asks for, with room for their rows.
    pub(crate) fn reserve(&mut self, catalog: &Catalog) {
        self.structure.locations.reserve(catalog.reserved_slots);
        self.batch_tables(|storage| {
            for Reservation { layer, components, rows } in &catalog.reserved {
                let id = storage.table_of(*layer, components.iter().copied());
                let table = &mut storage.structure.tables.all[id.index()];
                table.reserved = true;
                table.ids.reserve_exact(rows.saturating_sub(table.ids.len()));
                for component in table.components() {
                    storage.stores.get_mut(component).reserve(id, *rows);
                }
            }
        });
    }

    /// Returns the table that differs from `from` only by having or lacking a dense `component`.
    #[inline]
    pub(super) fn table_after_toggle(&mut self, from: TableId, component: ComponentId) -> TableId {
        let cached = self.structure.tables.cache.toggled(from, component);
        cached.unwrap_or_else(|| self.find_and_cache_toggle(from, component))
    }

    #[cold]
    fn find_and_cache_toggle(&mut self, from: TableId, component: ComponentId) -> TableId {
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
            _ => self.find_and_cache_set(TypeId::of::<S>(), layer, S::__describe_all),
        }
    }

    fn find_and_cache_set(
        &mut self,
        set: TypeId,
        layer: i32,
        describe: fn(&mut Vec<Descriptor>),
    ) -> TableId {
        let cached = self.structure.tables.cache.spawned.get(&(set, layer)).copied();
        let table = cached.unwrap_or_else(|| {
            let mut descriptors = Vec::new();
            describe(&mut descriptors);
            let table = self.table_of(layer, descriptors.into_iter());
            self.structure.tables.cache.spawned.insert((set, layer), table);
            table
        });
        self.structure.tables.cache.last_spawned = Some((set, layer, table));
        table
    }

    /// Returns the table on `layer` that has a column for each of `descriptors`.
    pub(crate) fn table_of(
        &mut self,
        layer: i32,
        descriptors: impl Iterator<Item = Descriptor>,
    ) -> TableId {
        let (mut dense, mut sparse) = (Vec::new(), Vec::new());
        for descriptor in descriptors {
            self.stores.ensure(&descriptor);
            if descriptor.sparse {
                sparse.push(descriptor.id);
            } else {
                dense.push(descriptor.id);
            }
        }
        let table = self.structure.tables.find_or_create(layer, &dense, &mut self.stores);
        for component in sparse {
            self.structure.tables.add_sparse_column(table, component, &mut self.stores);
        }
        table
    }
}
