//! What the game loop changed between two lines of a recording, and how playback applies it.
//!
//! An edit names entities by id and components by save name, so it still applies after the game's
//! types have been migrated. It also applies to a world that has drifted: what no longer fits is skipped.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::format::Line;
use crate::component::{Component, TableId};
use crate::entity::EntityId;
use crate::error::Error;
use crate::json::{Reader, locate, members, plain_json};
use crate::serialize::{Instance, bad_value, codec_of, current_name, read_values};
use crate::serialize::{TOO_MANY_SLOTS, container_depth, read_container};
use crate::world::{Catalog, EntityStorage, Transient, UnseenChanges, World};

/// Each part is left out where nothing has changed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<AllocatorEdit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub despawn: Vec<EntityId>,
    /// The resources that are gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    /// A save's key of this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<BTreeSet<String>>,
    /// A save's key of this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<UnseenChanges>,
    /// These are written by `to_json`, with their components.
    #[serde(skip_serializing)]
    pub entities: Vec<EntityEdit>,
}

#[derive(Serialize, Deserialize)]
pub struct AllocatorEdit {
    pub slots: u32,
    pub outside: u32,
    /// How many ids stay on the free list. `free` follows them.
    pub keep: usize,
    pub free: Vec<EntityId>,
}

/// An entity that is new or differs in any way. All but its components are given in full.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EntityEdit {
    pub id: EntityId,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
    pub layer: i32,
    pub row: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<EntityId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefab: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transient: bool,
    /// The components that it has lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// The JSON object of the components that are new or have changed.
    #[serde(skip_serializing, deserialize_with = "skip")]
    pub components: String,
}

/// Components are taken from the text, since only their own types can read them exactly.
fn skip<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| String::new())
}

impl Edit {
    pub fn to_json(&self) -> String {
        let entities =
            self.entities.iter().map(|entity| with_entry(entity, "components", &entity.components));
        match entities.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => plain_json(self),
            entities => with_entry(self, "entities", &format!("[{entities}]")),
        }
    }

    fn from_json(json: &str, catalog: &Catalog) -> Result<Self, Error> {
        let mut edit: Self = read_container("edit", Reader::new(json, container_depth(catalog)))?;
        let texts = locate(json, &["entities"]).map(members).unwrap_or_default();
        for (entity, (_, text)) in edit.entities.iter_mut().zip(texts) {
            entity.components = locate(text, &["components"]).unwrap_or("{}").to_owned();
        }
        Ok(edit)
    }
}

/// Writes a struct with one more entry, whose value is JSON already.
fn with_entry(object: &impl Serialize, key: &str, json: &str) -> String {
    let object = plain_json(object);
    let comma = if object == "{}" { "" } else { ", " };
    format!("{}{comma}\"{key}\": {json}}}", &object[..object.len() - 1])
}

/// Applies a line's `edit` and `set`. It runs no hooks, and after an error `world` is unchanged.
pub fn apply_edits(line: &Line, world: &mut World) -> Result<(), Error> {
    let edit =
        line.edit.as_deref().map(|json| Edit::from_json(json, &world.catalog)).transpose()?;
    let entities = edit.iter().flat_map(|edit| &edit.entities);
    let save = line.values_as_save(entities.map(|entity| entity.components.as_str()));
    let (resources, components) = read_values(&save, &world.catalog).map_err(Error::Load)?;
    if let Some(edit) = edit {
        edit.check_slots(world)?;
        edit.apply(components, world);
    }
    for resource in resources {
        world.resources.insert_loaded(resource);
    }
    Ok(())
}

impl Edit {
    /// Refuses slots that no edit of this size could have reached, before memory is taken for them.
    fn check_slots(&self, world: &World) -> Result<(), Error> {
        let old = world.storage.allocator.slots;
        let (slots, freed) = self.ids.as_ref().map_or((old, 0), |ids| (ids.slots, ids.free.len()));
        let listed = old as usize + freed + self.entities.len();
        let limit = listed
            .saturating_add(world.catalog.settings.max_unlisted_ids)
            .min(u32::MAX as usize / 2);
        let new_slots =
            self.entities.iter().filter(|entity| entity.new).map(|entity| entity.id.slot());
        if new_slots.chain([slots as usize]).any(|slot| slot > limit) {
            return Err(bad_value("edit.ids", TOO_MANY_SLOTS));
        }
        Ok(())
    }

    fn apply(self, components: Vec<Vec<Box<dyn Component>>>, world: &mut World) {
        let World { storage, resources, catalog, ticks, .. } = world;
        let storage: &mut EntityStorage = storage;
        // Every removal moves a row. So the rows are noted first, and are put back in order last.
        let order = &storage.structure.tables.order;
        let tables = order.iter().map(|span| &storage.structure.table(span.table).ids);
        let mut rows: HashMap<EntityId, u32> =
            tables.flat_map(|ids| ids.iter().copied().zip(0..)).collect();
        let mut free = storage.allocator.free.clone();
        let changes = match self.changes {
            Some(changes) => changes.filtered(|name| current_name(catalog, name), |_| true),
            None => storage.unseen_changes(),
        };

        storage.despawn_all(self.despawn.iter().copied(), drop);
        for (entity, components) in self.entities.iter().zip(components) {
            rows.insert(entity.id, entity.row);
            entity.apply(components, storage, catalog);
        }
        // All links are cut before any is made, since two entities may have changed places.
        for parents in [false, true] {
            for entity in &self.entities {
                // This fails only in a world that has drifted.
                let _ = storage.set_parent(entity.id, entity.parent.filter(|_| parents));
            }
        }
        sort_rows(storage, &rows);
        storage.add_required_transients();
        storage.set_unseen_changes(&changes);

        if let Some(ids) = self.ids {
            free.truncate(ids.keep);
            free.extend(ids.free);
            (storage.allocator.slots, storage.allocator.dangling) = (ids.slots, ids.outside);
        }
        set_free_list(storage, free);
        *ticks = self.tick.unwrap_or(*ticks);
        let unset: Vec<_> =
            self.unset.iter().filter_map(|name| codec_of(catalog, name).ok()).collect();
        if !unset.is_empty() {
            resources.retain(|value| {
                unset.iter().all(|codec| codec.descriptor.id != value.__value_id())
            });
        }
        if let Some(removed) = self.removed {
            resources.removed = removed;
        }
    }
}

impl EntityEdit {
    fn apply(
        &self,
        mut components: Vec<Box<dyn Component>>,
        storage: &mut EntityStorage,
        catalog: &Catalog,
    ) {
        let id = self.id;
        if self.new {
            if let Some(occupant) = storage.structure.locations.occupant(id.index) {
                storage.despawn(occupant);
            }
            storage.spawn_boxed(id, self.layer, &mut components);
        }
        for codec in self.without.iter().filter_map(|name| codec_of(catalog, name).ok()) {
            storage.discard(id, codec.descriptor.id);
        }
        for component in components {
            storage.add_boxed_alone(id, component);
        }
        storage.discard(id, Instance::__id());
        storage.discard(id, Transient::__id());
        if let Some(prefab) = &self.prefab {
            storage.add(id, Instance(prefab.as_str().into()));
        }
        if self.transient {
            storage.add(id, Transient);
        }
        storage.set_layer(id, self.layer);
        storage.set_name(id, self.name.as_deref());
    }
}

/// Puts each table's entities in the order of their `rows`.
fn sort_rows(storage: &mut EntityStorage, rows: &HashMap<EntityId, u32>) {
    let tables: Vec<TableId> =
        storage.structure.tables.order.iter().map(|span| span.table).collect();
    for table in tables {
        let mut wanted = storage.structure.table(table).ids.clone();
        wanted.sort_by_cached_key(|id| rows.get(id).copied());
        for (row, id) in wanted.into_iter().enumerate() {
            let present = storage.structure.table(table).ids[row];
            if present != id {
                storage.swap_with_last(id);
                storage.swap_with_last(present);
            }
        }
    }
}

/// Keeps the allocator valid, even in a world that has drifted.
fn set_free_list(storage: &mut EntityStorage, mut free: Vec<EntityId>) {
    let EntityStorage { structure, allocator, .. } = storage;
    let used = structure.ids(&structure.tables.order).map(|id| id.index + 1).max();
    allocator.slots = allocator.slots.max(used.unwrap_or(0));
    let mut seen = HashSet::new();
    free.retain(|id| {
        id.index < allocator.slots
            && structure.locations.occupant(id.index).is_none()
            && seen.insert(id.index)
    });
    allocator.free = free;
}
