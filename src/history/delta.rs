//! The difference between two worlds, as the rows and values that turn one into the other.
//!
//! Structure is compared directly. Values can't be, since components need not be `PartialEq`, so
//! any value that was borrowed mutably counts as changed.

use std::sync::Arc;

use super::table_patch::{TablePatch, table_patches};
use crate::component::{
    Component, ComponentId, allocation, heap_size, shared_allocation, vec_bytes,
};
use crate::entity::EntityId;
use crate::world::{UnseenChanges, World};

/// Each part is empty, or `None`, where the two worlds agree.
pub struct Delta {
    tables: Vec<TablePatch>,
    names: Vec<(EntityId, Option<Arc<str>>)>,
    parents: Vec<(EntityId, Option<EntityId>)>,
    allocator: Option<AllocatorPatch>,
    resources: Vec<(ComponentId, Option<Box<dyn Component>>)>,
    removed: Option<Vec<String>>,
    ticks: Option<u64>,
    changes: Option<UnseenChanges>,
}

struct AllocatorPatch {
    slots: u32,
    dangling: u32,
    /// The length of the free list's unchanged prefix. `free` replaces the rest.
    kept: usize,
    free: Vec<EntityId>,
}

impl Delta {
    /// Returns the delta that turns `from` into `to`. `live` is whichever of the two has been
    /// written to, and supplies the dirty flags.
    pub fn between(from: &World, to: &World, live: &World) -> Self {
        let removed = &to.resources.removed;
        let changed = live.resources.changed_since_commit(&from.resources, &to.resources);
        let changes = to.storage.unseen_changes();
        Self {
            tables: table_patches(&from.storage, &to.storage, &live.storage.stores),
            names: from.storage.structure.names.changes_to(&to.storage.structure.names),
            parents: from.storage.structure.hierarchy.changes_to(&to.storage.structure.hierarchy),
            allocator: allocator_patch(from, to),
            resources: changed
                .map(|(id, value)| (id, value.map(|value| value.__clone())))
                .collect(),
            removed: (from.resources.removed != *removed)
                .then(|| removed.iter().cloned().collect()),
            ticks: (from.ticks != to.ticks).then_some(to.ticks),
            changes: (from.storage.unseen_changes() != changes).then_some(changes),
        }
    }

    pub fn is_empty(&self) -> bool {
        let Self { tables, names, parents, allocator, resources, removed, ticks, changes } = self;
        tables.len() + names.len() + parents.len() + resources.len() == 0
            && allocator.is_none()
            && removed.is_none()
            && ticks.is_none()
            && changes.is_none()
    }

    /// Applies the delta. `world` must equal the `from` world that the delta was computed from.
    pub fn apply(self, world: &mut World) {
        // Restoring a value would count as a change, so the log is set even if it doesn't differ.
        let changes = self.changes.unwrap_or_else(|| world.storage.unseen_changes());
        if !self.tables.is_empty() {
            world.storage.batch_tables(|storage| {
                // All rows are removed before any are added, since an entity may change tables.
                for table in &self.tables {
                    table.remove_old_rows(storage);
                }
                for table in self.tables {
                    table.write_new_rows(storage);
                }
            });
        }
        for (id, name) in self.names {
            world.storage.structure.names.set(id, name);
        }
        for (child, parent) in self.parents {
            world.storage.structure.hierarchy.link(child, parent);
        }
        if let Some(AllocatorPatch { slots, dangling, kept, free }) = self.allocator {
            let allocator = &mut world.storage.allocator;
            (allocator.slots, allocator.dangling) = (slots, dangling);
            allocator.free.splice(kept.., free);
        }
        for (id, value) in self.resources {
            world.resources.restore(id, value);
        }
        if let Some(removed) = self.removed {
            world.resources.removed.clear();
            world.resources.removed.extend(removed);
        }
        world.ticks = self.ticks.unwrap_or(world.ticks);
        if world.storage.tracks_changes() || !changes.is_empty() {
            world.storage.set_unseen_changes(&changes);
        }
    }

    /// Estimates the heap memory that the delta owns. `from` and `to` must be as they were when it
    /// was computed.
    pub fn bytes(&self, from: &World, to: &World) -> usize {
        let tables = self.tables.iter().map(|table| table.bytes(&from.storage, &to.storage));
        let names = self.names.iter().filter_map(|(_, name)| name.as_deref());
        let resources = self.resources.iter().filter_map(|(id, value)| {
            let value = value.as_deref()?;
            Some(allocation(size_of_val(value)) + heap_size(value, from.resources.by_id(*id)))
        });
        let removed = self.removed.iter().flatten();
        vec_bytes(&self.tables)
            + tables.sum::<usize>()
            + vec_bytes(&self.names)
            + names.map(|name| shared_allocation(name.len())).sum::<usize>()
            + vec_bytes(&self.parents)
            + self.allocator.as_ref().map_or(0, |allocator| vec_bytes(&allocator.free))
            + vec_bytes(&self.resources)
            + resources.sum::<usize>()
            + self.removed.as_ref().map_or(0, vec_bytes)
            + removed.map(|name| allocation(name.len())).sum::<usize>()
            + self.changes.as_ref().map_or(0, UnseenChanges::bytes)
    }
}

fn allocator_patch(from: &World, to: &World) -> Option<AllocatorPatch> {
    let (from, to) = (&from.storage.allocator, &to.storage.allocator);
    let kept = from.free.iter().zip(&to.free).take_while(|(a, b)| a == b).count();
    let same = (from.slots, from.dangling, from.free.len(), kept)
        == (to.slots, to.dangling, to.free.len(), to.free.len());
    let free = to.free[kept..].to_vec();
    (!same).then_some(AllocatorPatch { slots: to.slots, dangling: to.dangling, kept, free })
}
