//! Entities' names, indexed by id and by name. Several entities may have the same name.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use anyhow::ensure;
use hashbrown::HashMap;

use crate::entity::EntityId;

/// Clones share their data until one of them changes, which then copies all of it. So a clone that
/// is only read, such as an id resolver's, should be dropped before the next change.
#[derive(Clone, Default)]
pub struct Names(Arc<Maps>);

#[derive(Clone, Default)]
struct Maps {
    by_id: HashMap<EntityId, Arc<str>>,
    by_name: HashMap<Arc<str>, Named>,
}

/// The entities that have one name.
#[derive(Clone)]
struct Named {
    lowest: EntityId,
    others: BTreeSet<EntityId>,
}

impl Names {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.by_id.is_empty()
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&str> {
        self.0.by_id.get(&id).map(|name| &**name)
    }

    /// Returns the entity with this name. If several have it, returns the lowest id.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        Some(self.0.by_name.get(name)?.lowest)
    }

    /// Returns the entity with this name, or `None` unless exactly one has it.
    pub fn find_unique(&self, name: &str) -> Option<EntityId> {
        let named = self.0.by_name.get(name)?;
        named.others.is_empty().then_some(named.lowest)
    }

    /// Sets or removes an entity's name. The caller must rule out dead entities and empty names.
    pub fn set(&mut self, id: EntityId, name: Option<Arc<str>>) {
        if self.get(id) == name.as_deref() {
            return;
        }
        let maps = Arc::make_mut(&mut self.0);
        maps.remove(id);
        if let Some(name) = name {
            maps.insert(id, name);
        }
    }

    /// Returns the arguments for the calls to `set` that would make these names equal to `other`.
    pub fn changes_to(&self, other: &Self) -> Vec<(EntityId, Option<Arc<str>>)> {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Vec::new();
        }
        let (from, to) = (&self.0.by_id, &other.0.by_id);
        let removed = from.keys().filter(|id| !to.contains_key(*id)).map(|&id| (id, None));
        let new = to.iter().filter(|&(id, name)| from.get(id) != Some(name));
        removed.chain(new.map(|(&id, name)| (id, Some(name.clone())))).collect()
    }

    pub(super) fn validate(&self, is_alive: impl Fn(EntityId) -> bool) -> anyhow::Result<()> {
        let mut count = 0;
        for (name, Named { lowest, others }) in &self.0.by_name {
            ensure!(!name.is_empty(), "the name of {lowest} is empty");
            ensure!(others.iter().all(|id| id > lowest), "{lowest} is not the lowest {name:?}");
            for &id in others.iter().chain([lowest]) {
                ensure!(is_alive(id), "{id} is dead, but is named {name:?}");
                ensure!(self.get(id) == Some(name), "{id} is wrongly listed as {name:?}");
                count += 1;
            }
        }
        ensure!(count == self.0.by_id.len(), "a named entity can't be found by its name");
        Ok(())
    }
}

impl Maps {
    fn insert(&mut self, id: EntityId, name: Arc<str>) {
        self.by_id.insert(id, name.clone());
        let named = self.by_name.entry(name);
        let named = named.or_insert(Named { lowest: id, others: BTreeSet::new() });
        if id < named.lowest {
            named.others.insert(mem::replace(&mut named.lowest, id));
        } else if id > named.lowest {
            named.others.insert(id);
        }
    }

    fn remove(&mut self, id: EntityId) {
        let Some(name) = self.by_id.remove(&id) else {
            return;
        };
        let named = self.by_name.get_mut(&name).expect("every name is indexed");
        if id != named.lowest {
            named.others.remove(&id);
        } else if let Some(next) = named.others.pop_first() {
            named.lowest = next;
        } else {
            self.by_name.remove(&name);
        }
    }
}
