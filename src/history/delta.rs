//! The difference between two worlds, as the rows and values that turn one into the other.
//!
//! Shape is compared. Values can't be, since components needn't be `PartialEq`, so those that were
//! borrowed mutably count as changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::heap_size::heap_size;
use super::table_patch::{TablePatch, table_patches};
use crate::component::{Component, ComponentId};
use crate::entity::EntityId;
use crate::world::{Names, World};

/// Each part is empty, or `None`, where the two worlds agree.
pub struct Delta {
    tables: Vec<TablePatch>,
    names: Vec<(EntityId, Option<Arc<str>>)>,
    parents: Vec<(EntityId, Option<EntityId>)>,
    ids: Option<IdsPatch>,
    resources: Vec<(ComponentId, Option<Box<dyn Component>>)>,
    removed: Option<BTreeSet<String>>,
    ticks: Option<u64>,
}

struct IdsPatch {
    slots: u32,
    dangling: u32,
    /// How much of the free list stays, and what follows it.
    kept: usize,
    free: Vec<EntityId>,
}

impl Delta {
    /// What turns `from` into `to`. `live` is whichever of the two has been written to.
    pub fn between(from: &World, to: &World, live: &World) -> Self {
        let removed = &to.resources.removed;
        let changed = live.resources.changed_since_commit(&from.resources, &to.resources);
        Self {
            tables: table_patches(&from.storage, &to.storage, &live.storage.stores),
            names: names_patch(&from.storage.structure.names, &to.storage.structure.names),
            parents: from.storage.structure.hierarchy.changes_to(&to.storage.structure.hierarchy),
            ids: ids_patch(from, to),
            resources: changed
                .map(|(id, value)| (id, value.map(|value| value.__clone())))
                .collect(),
            removed: (from.resources.removed != *removed).then(|| removed.clone()),
            ticks: (from.ticks != to.ticks).then_some(to.ticks),
        }
    }

    pub fn is_empty(&self) -> bool {
        let Self { tables, names, parents, ids, resources, removed, ticks } = self;
        tables.len() + names.len() + parents.len() + resources.len() == 0
            && ids.is_none()
            && removed.is_none()
            && ticks.is_none()
    }

    /// `world` must equal the one that it was made from.
    pub fn apply(self, world: &mut World) {
        // All leave before any arrive, since an entity may do both.
        self.tables.iter().for_each(|table| table.vacate(&mut world.storage));
        self.tables.into_iter().for_each(|table| table.fill(&mut world.storage));
        for (id, name) in self.names {
            let names = Arc::make_mut(&mut world.storage.structure.names);
            match name {
                Some(name) => names.insert(id, name),
                None => names.remove(&id),
            };
        }
        self.parents
            .into_iter()
            .for_each(|(child, parent)| world.storage.structure.hierarchy.link(child, parent));
        if let Some(IdsPatch { slots, dangling, kept, free }) = self.ids {
            let allocator = &mut world.storage.allocator;
            (allocator.slots, allocator.dangling) = (slots, dangling);
            allocator.free.splice(kept.., free);
        }
        self.resources.into_iter().for_each(|(id, value)| _ = world.resources.replace(id, value));
        if let Some(removed) = self.removed {
            world.resources.removed = removed;
        }
        world.ticks = self.ticks.unwrap_or(world.ticks);
    }

    pub fn bytes(&self) -> usize {
        fn of<T>(list: &Vec<T>) -> usize {
            list.capacity() * size_of::<T>()
        }
        let names = self.names.iter().filter_map(|(_, name)| name.as_deref());
        let resources = self.resources.iter().filter_map(|(_, value)| value.as_deref());
        of(&self.tables)
            + self.tables.iter().map(TablePatch::bytes).sum::<usize>()
            + of(&self.names)
            + names.map(str::len).sum::<usize>()
            + of(&self.parents)
            + self.ids.as_ref().map_or(0, |ids| of(&ids.free))
            + of(&self.resources)
            + resources.map(|value| size_of_val(value) + heap_size(value)).sum::<usize>()
    }
}

fn names_patch(from: &Arc<Names>, to: &Arc<Names>) -> Vec<(EntityId, Option<Arc<str>>)> {
    if Arc::ptr_eq(from, to) {
        return Vec::new();
    }
    let gone = from.keys().filter(|id| !to.contains_key(*id)).map(|&id| (id, None));
    let new = to.iter().filter(|&(id, name)| from.get(id) != Some(name));
    gone.chain(new.map(|(&id, name)| (id, Some(name.clone())))).collect()
}

fn ids_patch(from: &World, to: &World) -> Option<IdsPatch> {
    let (from, to) = (&from.storage.allocator, &to.storage.allocator);
    let kept = from.free.iter().zip(&to.free).take_while(|(a, b)| a == b).count();
    let same = (from.slots, from.dangling, from.free.len(), kept)
        == (to.slots, to.dangling, to.free.len(), to.free.len());
    let free = to.free[kept..].to_vec();
    (!same).then_some(IdsPatch { slots: to.slots, dangling: to.dangling, kept, free })
}
