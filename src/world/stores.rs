//! The store of each component type, indexed by component id.

use std::any::Any;

use crate::component::{
    AnyStore, Component, ComponentId, Descriptor, Location, Store, given_name_count,
};

pub type MaybeStore = Option<Box<dyn AnyStore>>;

#[derive(Default)]
pub struct Stores {
    pub by_id: Vec<MaybeStore>,
    /// The types that have a manager.
    pub managed: Vec<ComponentId>,
    pub tracked: Vec<ComponentId>,
    pub relations: Vec<ComponentId>,
    /// The `given_name_count` when the stores' descriptors were last refreshed.
    given_names_seen: u32,
}

/// Downcasts a store to that of `T`.
#[inline(always)]
pub fn typed<T: Component>(entry: &MaybeStore) -> Option<&Store<T>> {
    (entry.as_deref()? as &dyn Any).downcast_ref()
}

#[inline(always)]
pub fn typed_mut<T: Component>(entry: &mut MaybeStore) -> Option<&mut Store<T>> {
    (entry.as_deref_mut()? as &mut dyn Any).downcast_mut()
}

impl Stores {
    #[inline(always)]
    pub fn of<T: Component>(&self) -> Option<&Store<T>> {
        typed(self.by_id.get(T::__id().index())?)
    }

    #[inline(always)]
    pub fn of_mut<T: Component>(&mut self) -> Option<&mut Store<T>> {
        typed_mut(self.by_id.get_mut(T::__id().index())?)
    }

    #[inline]
    pub fn find(&self, id: ComponentId) -> Option<&dyn AnyStore> {
        self.by_id.get(id.index())?.as_deref()
    }

    #[inline]
    pub fn has(&self, id: ComponentId, location: Location) -> bool {
        self.find(id).is_some_and(|store| store.has(location))
    }

    /// Returns the store of a component that some archetype table has. Panics if there is no store.
    #[inline]
    pub fn get(&self, id: ComponentId) -> &dyn AnyStore {
        self.find(id).expect("a table's components have stores")
    }

    #[inline]
    pub fn get_mut(&mut self, id: ComponentId) -> &mut dyn AnyStore {
        self.by_id[id.index()].as_deref_mut().expect("a table's components have stores")
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut dyn AnyStore> {
        self.by_id.iter_mut().flatten().map(|store| &mut **store)
    }

    /// Creates the described type's store if it doesn't exist yet.
    pub fn ensure(&mut self, descriptor: &Descriptor) {
        let index = descriptor.id.index();
        if self.by_id.len() <= index {
            self.by_id.resize_with(index + 1, || None);
        }
        if self.by_id[index].is_none() {
            self.by_id[index] = Some((descriptor.new_store)(descriptor.with_registered_name()));
            if descriptor.managed {
                self.managed.push(descriptor.id);
            }
            if descriptor.tracked {
                self.tracked.push(descriptor.id);
            }
            if descriptor.relation.is_some() {
                self.relations.push(descriptor.id);
            }
        }
    }

    /// Returns the key that components and tables are sorted by. The id only breaks ties between
    /// types that can't be saved.
    pub fn sort_key(&self, id: ComponentId) -> (&str, ComponentId) {
        (self.get(id).descriptor().name(), id)
    }

    /// Returns `true` if a store still has its type name, although the type now has a save name.
    pub(super) fn has_stale_names(&self) -> bool {
        let mut descriptors = self.by_id.iter().flatten().map(|store| store.descriptor());
        self.may_have_stale_names()
            && descriptors.any(|old| old.saving != old.with_registered_name().saving)
    }

    #[inline]
    pub(super) fn may_have_stale_names(&self) -> bool {
        self.given_names_seen != given_name_count()
    }

    /// Gives every store its type's current name. Returns `true` if any name changed.
    pub(super) fn refresh_names(&mut self) -> bool {
        self.given_names_seen = given_name_count();
        let mut has_changed = false;
        for store in self.all_mut() {
            let old = store.descriptor().saving;
            store.refresh_descriptor();
            has_changed |= store.descriptor().saving != old;
        }
        has_changed
    }

    pub fn assign(&mut self, source: &Self) {
        self.managed.clone_from(&source.managed);
        self.tracked.clone_from(&source.tracked);
        self.relations.clone_from(&source.relations);
        self.given_names_seen = source.given_names_seen;
        self.by_id.resize_with(source.by_id.len(), || None);
        for (entry, source) in self.by_id.iter_mut().zip(&source.by_id) {
            match source {
                Some(source) => {
                    let descriptor = *source.descriptor();
                    entry
                        .get_or_insert_with(|| (descriptor.new_store)(descriptor))
                        .assign(&**source);
                }
                None => *entry = None,
            }
        }
    }
}
