//! Spawning: finds the entity's archetype table, appends a row, and puts each value in its column.

use hashbrown::HashMap;

use super::{ComponentSet, EntityStorage, split_borrow};
use crate::component::{Component, TableId, add_required_values};
use crate::entity::{Entity, EntityId};

/// A value that can be spawned: a [`ComponentSet`] or an [`Entity`].
///
/// If a tuple holds the same type twice, the later value wins. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be spawned",
    note = "spawn a component, a tuple of components or an `Entity`; \
            each component's type needs `#[derive(Clone, Component)]`"
)]
pub trait Bundle: Sized + 'static {
    /// Spawns the bundle under `id`. If `layer` is `None`, it uses the bundle's own layer.
    #[doc(hidden)]
    fn __spawn(self, storage: &mut EntityStorage, id: EntityId, layer: Option<i32>);

    #[doc(hidden)]
    fn __spawn_batch(
        bundles: impl Iterator<Item = Self>,
        storage: &mut EntityStorage,
        layer: Option<i32>,
    ) -> Vec<EntityId> {
        bundles.map(|bundle| storage.spawn(bundle, layer)).collect()
    }

    /// Spawns bundles whose ids are already allocated.
    #[doc(hidden)]
    fn __spawn_all(
        bundles: impl Iterator<Item = (EntityId, Self)>,
        storage: &mut EntityStorage,
        layer: Option<i32>,
    ) {
        bundles.for_each(|(id, bundle)| bundle.__spawn(storage, id, layer));
    }
}

#[diagnostic::do_not_recommend]
impl<S: ComponentSet> Bundle for S {
    #[inline(always)]
    fn __spawn(self, storage: &mut EntityStorage, id: EntityId, layer: Option<i32>) {
        storage.spawn_set(id, layer.unwrap_or(0), self);
    }

    fn __spawn_batch(
        sets: impl Iterator<Item = Self>,
        storage: &mut EntityStorage,
        layer: Option<i32>,
    ) -> Vec<EntityId> {
        if !S::__is_plain() {
            return sets.map(|set| storage.spawn(set, layer)).collect();
        }
        let sets = sets.map(|set| (None, set));
        storage.spawn_sets(layer.unwrap_or(0), sets).to_vec()
    }

    fn __spawn_all(
        sets: impl Iterator<Item = (EntityId, Self)>,
        storage: &mut EntityStorage,
        layer: Option<i32>,
    ) {
        if !S::__is_plain() {
            return sets.for_each(|(id, set)| set.__spawn(storage, id, layer));
        }
        storage.spawn_sets(layer.unwrap_or(0), sets.map(|(id, set)| (Some(id), set)));
    }
}

#[diagnostic::do_not_recommend]
impl Bundle for Entity {
    fn __spawn(mut self, storage: &mut EntityStorage, id: EntityId, layer: Option<i32>) {
        add_required_values(&mut self.components);
        storage.spawn_boxed(id, layer.unwrap_or(self.layer), &mut self.components);
        storage.set_name(id, self.name.as_deref());
    }
}

impl EntityStorage {
    #[inline(always)]
    pub(crate) fn spawn(&mut self, bundle: impl Bundle, layer: Option<i32>) -> EntityId {
        let id = self.allocator.allocate();
        bundle.__spawn(self, id, layer);
        id
    }

    #[inline(always)]
    fn spawn_set<S: ComponentSet>(&mut self, id: EntityId, layer: i32, set: S) {
        let table = self.table_of_set::<S>(layer);
        let location = self.structure.push_row(id, table);
        set.__put(&mut self.stores, location);
        S::__each_requirement(&mut |requires| self.add_required(id, requires));
    }

    /// Spawns a batch and returns its ids. It allocates an id for each set that has none.
    fn spawn_sets<S: ComponentSet>(
        &mut self,
        layer: i32,
        sets: impl Iterator<Item = (Option<EntityId>, S)>,
    ) -> &[EntityId] {
        let table = self.table_of_set::<S>(layer);
        let first = self.structure.table(table).ids.len();
        let Self { structure, stores, allocator, .. } = self;
        let expected = sets.size_hint().0;
        let sets = sets.map(|(id, set)| (id.unwrap_or_else(|| allocator.allocate()), set));
        if structure.table(table).key.len() == S::__LEN {
            let mut columns = split_borrow(&mut stores.by_id, S::__LEN, |split| {
                S::__columns(split, table, expected)
            });
            structure.push_rows(
                table,
                sets.map(|(id, set)| {
                    set.__push(&mut columns);
                    id
                }),
            );
        } else {
            // The set has a sparse component, or the same type twice.
            sets.for_each(|(id, set)| set.__put(stores, structure.push_row(id, table)));
        }
        &self.structure.table(table).ids[first..]
    }

    /// Spawns an entity with exactly these components. It drains `values`, so that a loader can reuse the
    /// buffer.
    pub(crate) fn spawn_boxed(
        &mut self,
        id: EntityId,
        layer: i32,
        values: &mut Vec<Box<dyn Component>>,
    ) {
        let components = values.iter().map(|value| value.__value_id());
        // A file lists a table's entities together, each with its components in the table's order,
        // so the previous entity's table usually fits.
        let fits = |table: &TableId| {
            let table = self.structure.table(*table);
            table.layer == layer && components.eq(table.key.iter().copied())
        };
        let table = self.structure.tables.cache.last_boxed.filter(fits).unwrap_or_else(|| {
            self.table_of(layer, values.iter().map(|value| value.__descriptor()))
        });
        self.structure.tables.cache.last_boxed = Some(table);
        let location = self.structure.push_row(id, table);
        for value in values.drain(..) {
            self.stores.get_mut(value.__value_id()).put_boxed(location, value);
        }
    }

    /// Spawns a clone of a live entity under the id `clone`, along with clones of its descendants.
    /// Returns the id of each original with that of its clone.
    pub(crate) fn clone_tree(
        &mut self,
        root: EntityId,
        clone: EntityId,
    ) -> Vec<(EntityId, EntityId)> {
        let mut descendants: Vec<_> = self.structure.hierarchy.tree(root).skip(1).collect();
        let mut ids: Vec<_> = descendants.iter().map(|_| self.allocator.allocate()).collect();
        // Children are ordered by id, so sorting both lists keeps the clones in the same order.
        descendants.sort_unstable();
        ids.sort_unstable();
        let pairs: Vec<_> =
            [(root, clone)].into_iter().chain(descendants.into_iter().zip(ids)).collect();
        let clone_of: HashMap<_, _> = pairs.iter().copied().collect();
        for &(original, clone) in &pairs {
            let location =
                self.structure.locate(original).expect("the hierarchy has only live entities");
            let table = self.structure.table(location.table);
            let values = table
                .components()
                .filter_map(|component| self.stores.get(component).value(location));
            self.spawn_boxed(
                clone,
                table.layer,
                &mut values.map(|value| value.__clone()).collect(),
            );
            let parent = self.structure.hierarchy.parent(original);
            self.structure
                .hierarchy
                .link(clone, parent.map(|parent| *clone_of.get(&parent).unwrap_or(&parent)));
        }
        pairs
    }
}
