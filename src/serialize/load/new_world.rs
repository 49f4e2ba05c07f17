//! A world that has been read from a file, and how it replaces the running one.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::levels::check_levels;
use super::timers::check_timers;
use super::{Components, Document, LoadResult};
use crate::component::{Component, unknown_json};
use crate::entity::EntityId;
use crate::error::{LoadError, LoadProblem};
use crate::serialize::{current_name, remap_ids};
use crate::sort::collect_btree;
use crate::world::{Catalog, EntityStorage, Levels, RemovedHandlers, Timers, UnseenChanges, World};

pub struct NewWorld {
    storage: EntityStorage,
    ticks: u64,
    resources: Components,
    removed: BTreeSet<String>,
    /// Whether the file is a whole save, and not a level or a scene.
    is_save: bool,
}

impl NewWorld {
    pub fn new(
        document: &Document,
        catalog: &Catalog,
        mut storage: EntityStorage,
        mut resources: Components,
    ) -> LoadResult<Self> {
        let tick = document.outline.tick;
        let ticks = document.read_or_default("tick", tick)?;
        let removed = removed_names(document, catalog, &resources)?;
        if let Some(timers) = resources.iter_mut().find_map(|value| value.downcast_mut()) {
            check_timers(document, catalog, timers)?;
        }
        if let Some(levels) = resources.iter().find_map(|value| value.downcast_ref()) {
            check_levels(document, catalog, levels)?;
        }
        storage.add_required_transients();
        let changes: UnseenChanges =
            document.read_or_default("changes", document.outline.changes)?;
        storage.set_unseen_changes(&changes.filtered(|name| current_name(catalog, name), |_| true));
        Ok(Self { storage, ticks, resources, removed, is_save: tick.is_some() })
    }

    /// An unknown resource belongs to the file that it came from, not to the game. The engine creates
    /// some resources on demand, so a save that lacks them had no timers, levels or removed handlers.
    fn keeps(&self, resource: &dyn Component) -> bool {
        let is_stale = resource.is::<Timers>()
            || resource.is::<Levels>()
            || (self.is_save && resource.is::<RemovedHandlers>());
        unknown_json(resource).is_none() && !is_stale && !self.removed.contains(resource.name())
    }

    /// Makes the ids dangle in the resources that stay from `old`. They would name other entities now.
    /// Those that dangle already are numbered anew, since the count comes from the file.
    pub fn invalidate_kept_ids(&mut self, old: &World) -> LoadResult<()> {
        let (mut dangling, mut copies) = (HashMap::new(), Vec::new());
        let first = self.storage.allocator.dangling;
        for resource in old.resources.sorted() {
            let is_replaced =
                self.resources.iter().any(|new| new.__value_id() == resource.__value_id());
            if is_replaced || !self.keeps(resource) {
                continue;
            }
            let copy = remap_ids(&old.catalog, resource, &mut |id| {
                let next = EntityId::dangling(first + dangling.len() as u32 + 1);
                (id != EntityId::NONE).then(|| *dangling.entry(id).or_insert(next))
            });
            copies.extend(copy.map_err(|error| {
                let problem = format!(
                    "a resource that this file lacks holds ids, which can't be cleared: {error}: \
                     remove the resource before the load"
                );
                LoadError::on_line(1, LoadProblem::Invalid(problem))
            })?);
        }
        if !copies.is_empty() {
            self.storage.allocator.dangling += dangling.len() as u32;
            self.resources.append(&mut copies);
        }
        Ok(())
    }

    pub fn replace(self, world: &mut World) {
        let mut resources = std::mem::take(&mut world.resources);
        let next_id = resources.get::<Timers>().map(|timers| timers.next_id);
        let has_levels = resources.get::<Levels>().is_some();
        resources.retain(|resource| self.keeps(resource));
        if has_levels {
            resources.insert(Levels::default());
        }
        // A level keeps the game's resources, whose timer ids must not name new timers.
        if let (Some(next_id), false) = (next_id, self.is_save) {
            resources.insert(Timers { next_id, ..Timers::NONE });
        }
        // A save says all that its game had removed. A level only adds to that.
        if self.is_save {
            resources.removed.clear();
        }
        resources.removed.extend(self.removed);
        for resource in self.resources {
            resources.insert_loaded(resource);
        }
        let mut new = World { resources, ticks: self.ticks, ..World::default() };
        *new.storage = self.storage;
        new.inherit(world);
        *world = new;
    }
}

/// Returns the current names of the resources that the file lists as removed.
fn removed_names(
    document: &Document,
    catalog: &Catalog,
    resources: &[Box<dyn Component>],
) -> LoadResult<BTreeSet<String>> {
    let Some(json) = document.outline.removed else {
        return Ok(BTreeSet::new());
    };
    let listed: Vec<String> = document.read("removed", json, None)?;
    let kept = listed.into_iter().filter(|name| !document.settings.dropped.contains(name));
    let removed = kept.map(|name| current_name(catalog, &name).map_or(name, str::to_owned));
    let removed: BTreeSet<String> = collect_btree(removed);
    match resources.iter().find(|value| removed.contains(value.name())) {
        Some(conflict) => {
            let problem = format!("{:?} is both a resource and removed: keep one", conflict.name());
            Err(document.invalid(json, None, problem))
        }
        None => Ok(removed),
    }
}
