//! Writes a world, or some of its entities, as JSON text.
//!
//! `saved_types` first lists every type that the file would hold, and fails if any of them can't be
//! saved. The header, the resources and the entities are then written, one entity on each line.
//! `read_back` deserializes each value as it is written, and compares it with the original.
//!
//! Invariants:
//! - No entity, component or resource is left out unless it is marked as transient.
//! - Entities are written in iteration order, and their components in name order. So equal worlds
//!   give equal bytes, and a load restores the iteration order.
//! - The file is within the limits that a load with the same settings enforces.

mod saved_types;
mod writer;

use hashbrown::HashMap;

use saved_types::SavedTypes;
pub use saved_types::rows;
use writer::SaveWriter;

use super::FORMAT;
use super::load::SavedAllocator;
use super::prefab::{Bases, Instance};
use super::registry::current_name;
use super::value::live_references;
use crate::component::{Component, Location};
use crate::entity::{EntityId, with_resolver};
use crate::error::{Error, SaveError};
use crate::world::{EntityStorage, Span, Transient, UnseenChanges, World};

/// The parts of the world to write.
struct Contents<'w> {
    /// This is `None` for a scene.
    ticks: Option<u64>,
    free: Vec<EntityId>,
    resources: Vec<&'w dyn Component>,
    spans: Vec<Span>,
}

pub fn save_world(world: &World) -> Result<String, Error> {
    save_with(world, world.catalog.settings.read_back)
}

fn save_with(world: &World, read_back: bool) -> Result<String, Error> {
    let (structure, allocator) = (&world.storage.structure, &world.storage.allocator);
    // The file treats a transient entity as despawned: references to it stay invalid, and its slot
    // is reused.
    let mut free = allocator.free.clone();
    let mut transient_count = 0;
    let order = world.storage.saved_order();
    let spans = match world.storage.stores.of::<Transient>() {
        None => order.into_owned(),
        Some(transient) => {
            spans_of(order.iter().flat_map(|&span| rows(world, span)).filter(|&location| {
                let is_transient = transient.get(location).is_some();
                free.extend(location.id.successor().filter(|_| is_transient));
                transient_count += usize::from(is_transient);
                !is_transient
            }))
        }
    };
    let unlisted =
        allocator.slots as usize - (structure.locations.len() - transient_count) - free.len();
    check_limit("max_unlisted_ids", unlisted, world.catalog.settings.max_unlisted_ids)?;
    write(
        world,
        &Contents { ticks: Some(world.ticks), free, resources: world.resources.sorted(), spans },
        read_back,
    )
}

/// Saves without reading values back. The bytes are the same, so this suits a save that is only
/// compared.
pub fn save_unchecked(world: &World) -> Result<String, Error> {
    save_with(world, false)
}

pub fn hash(save: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(save.as_bytes())
}

pub fn checksum(world: &World) -> Result<u64, Error> {
    Ok(hash(&save_unchecked(world)?))
}

/// Writes some entities as a scene. They keep their ids, so any id that the file doesn't list
/// refers to an entity outside the scene.
pub fn save_scene(world: &World, ids: impl Iterator<Item = EntityId>) -> Result<String, Error> {
    let read_back = world.catalog.settings.read_back;
    let locations =
        ids.map(|id| world.storage.structure.locate(id).ok_or(Error::DeadEntity { id }));
    let mut locations = locations.collect::<Result<Vec<_>, Error>>()?;
    let transient = world.storage.stores.of::<Transient>();
    locations.retain(|&location| transient.and_then(|store| store.get(location)).is_none());
    let order = world.storage.saved_order();
    let ranks: HashMap<_, _> =
        order.iter().enumerate().map(|(rank, span)| (span.table, rank)).collect();
    locations.sort_unstable_by_key(|location| (ranks[&location.table], location.row));
    locations.dedup_by_key(|location| location.id);
    let spans = spans_of(locations.into_iter());
    write(
        world,
        &Contents { ticks: None, free: Vec::new(), resources: Vec::new(), spans },
        read_back,
    )
}

/// Joins adjacent rows into spans.
fn spans_of(rows: impl Iterator<Item = Location>) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    for Location { table, row, .. } in rows {
        match spans.last_mut() {
            Some(last) if last.table == table && last.end == row => last.end += 1,
            _ => spans.push(Span { table, start: row, end: row + 1 }),
        }
    }
    spans
}

/// Returns the unseen changes of the types and entities that a save holds.
fn saved_changes(world: &World) -> UnseenChanges {
    let EntityStorage { structure, stores, .. } = &*world.storage;
    let is_transient =
        |id| structure.locate(id).is_some_and(|at| stores.has(Transient::__id(), at));
    let unseen = world.storage.unseen_changes();
    unseen.filtered(|name| current_name(&world.catalog, name), |id| !is_transient(id))
}

fn check_limit(setting: &'static str, found: usize, limit: usize) -> Result<(), SaveError> {
    if found > limit { Err(SaveError::OverLimit { setting, found, limit }) } else { Ok(()) }
}

fn write(world: &World, contents: &Contents, read_back: bool) -> Result<String, Error> {
    if world.poisoned {
        return Err(Error::Poisoned);
    }
    let saved_types = SavedTypes::collect(world, &contents.spans, &contents.resources);
    let (versions, sparse) = (saved_types.versions(), saved_types.sparse());
    let codecs = saved_types.into_codecs(&world.catalog)?;
    let settings = &world.catalog.settings;
    let mut file = SaveWriter::new(settings.max_depth, read_back);

    file.out.raw("{\n");
    file.line("venus", &FORMAT);
    if let Some(ticks) = contents.ticks {
        file.line("tick", &ticks);
    }
    let (slots, outside) = (world.storage.allocator.slots, world.storage.allocator.dangling);
    file.line("ids", &SavedAllocator { slots, free: contents.free.clone(), outside });
    if !versions.is_empty() {
        file.line("versions", &versions);
    }
    if !sparse.is_empty() {
        file.line("sparse", &sparse);
    }
    // Reading back must resolve names as references wherever a load would.
    with_resolver(live_references(&world.storage.structure), || {
        if contents.ticks.is_some() {
            file.resources(&contents.resources, &codecs)?;
            if !world.resources.removed.is_empty() {
                file.line("removed", &world.resources.removed);
            }
            let changes = saved_changes(world);
            if !changes.is_empty() {
                file.line("changes", &changes);
            }
        }
        let instances = world.storage.stores.of::<Instance>().filter(|_| settings.keep_prefabs);
        let bases = instances.map(|instances| Bases::of(world, instances, &contents.spans));
        if let Some(bases) = &bases {
            file.out.raw(&bases.prefabs_entry());
        }
        file.entities(world, &contents.spans, &codecs, bases.as_ref())
    })?;
    check_limit("max_bytes", file.out.out.len(), settings.max_bytes)?;
    Ok(file.out.into_string())
}
