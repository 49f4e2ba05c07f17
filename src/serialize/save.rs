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

mod read_back;
mod saved_types;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use read_back::ReadBack;
use saved_types::{SavedTypes, rows};

use super::FORMAT;
use super::codec::Codec;
use super::load::SavedAllocator;
use super::prefab::{Bases, Instance, JsonByName};
use super::value::live_references;
use crate::component::{AnyStore, Component, ComponentId, Location, Saving, Store};
use crate::entity::{EntityId, with_resolver};
use crate::error::{Error, SaveError};
use crate::json::{Style, Writer, members, path_at};
use crate::serialize::collect_btree;
use crate::world::{SaveSettings, Span, Transient, World};

/// The parts of the world to write.
struct Contents<'w> {
    /// This is `None` for a scene.
    ticks: Option<u64>,
    free: Vec<EntityId>,
    resources: Vec<&'w dyn Component>,
    spans: Vec<Span>,
}

pub fn save_world(world: &World) -> Result<String, Error> {
    save_with(world, &world.catalog.settings)
}

fn save_with(world: &World, settings: &SaveSettings) -> Result<String, Error> {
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
    check_limit("max_unlisted_ids", unlisted, settings.max_unlisted_ids)?;
    write(
        world,
        &Contents { ticks: Some(world.ticks), free, resources: world.resources.sorted(), spans },
        settings,
    )
}

/// Saves without reading values back. The bytes are the same, so this suits a save that is only
/// compared.
pub fn save_unchecked(world: &World) -> Result<String, Error> {
    save_with(
        world,
        &SaveSettings { read_back: false, ..SaveSettings::clone(&world.catalog.settings) },
    )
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
    let settings = &world.catalog.settings;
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
        settings,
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

fn check_limit(setting: &'static str, found: usize, limit: usize) -> Result<(), SaveError> {
    if found > limit { Err(SaveError::OverLimit { setting, found, limit }) } else { Ok(()) }
}

fn write(world: &World, contents: &Contents, settings: &SaveSettings) -> Result<String, Error> {
    if world.poisoned {
        return Err(Error::Poisoned);
    }
    let saved_types = SavedTypes::collect(world, &contents.spans, &contents.resources);
    let (versions, sparse) = (saved_types.versions(), saved_types.sparse());
    let codecs = saved_types.into_codecs(|name| settings.dropped.contains(name))?;
    let read_back = settings.read_back.then(|| ReadBack::new(settings.max_depth));
    let mut file = SaveWriter { out: Writer::new(Style::Json, settings.max_depth), read_back };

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
        }
        let instances = world.storage.stores.of::<Instance>().filter(|_| settings.keep_prefabs);
        let locations =
            instances.iter().flat_map(|_| &contents.spans).flat_map(|&span| rows(world, span));
        let bases = Bases::of(world, locations.filter_map(|location| instances?.get(location)));
        file.out.raw(&bases.prefabs_entry());
        file.entities(
            world,
            &contents.spans,
            &codecs,
            instances.map(|instances| (instances, &bases)),
        )
    })?;
    check_limit("max_bytes", file.out.out.len(), settings.max_bytes)?;
    Ok(String::from_utf8(file.out.out).expect("the writer writes UTF-8"))
}

const COMPONENTS: &str = "\"components\": ";

type Codecs = HashMap<ComponentId, Codec>;

struct SaveWriter {
    out: Writer,
    read_back: Option<ReadBack>,
}

impl SaveWriter {
    /// Writes a top-level key of the file format. The depth limit does not apply to its value.
    fn line(&mut self, key: &str, value: &impl Serialize) {
        let mut writer = Writer::new(Style::Json, usize::MAX);
        value.serialize(&mut writer).expect("numbers and names can be written");
        self.out.raw(&format!("  \"{key}\": "));
        self.out.out.append(&mut writer.out);
        self.out.raw(",\n");
    }

    fn resources(
        &mut self,
        resources: &[&dyn Component],
        codecs: &Codecs,
    ) -> Result<(), SaveError> {
        self.out.raw("  \"resources\": {");
        let mut separator = "\n    ";
        for &value in resources {
            if let Some(codec) = codecs.get(&value.__value_id()) {
                self.out.raw(std::mem::replace(&mut separator, ",\n    "));
                self.value(None, codec, value)?;
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  },\n" } else { "},\n" });
        Ok(())
    }

    fn entities(
        &mut self,
        world: &World,
        spans: &[Span],
        codecs: &Codecs,
        prefabs: Option<(&Store<Instance>, &Bases)>,
    ) -> Result<(), SaveError> {
        let hierarchy = &world.storage.structure.hierarchy;
        let ids = (!hierarchy.is_empty()).then(|| world.storage.structure.ids(spans));
        let in_file: HashSet<_> = ids.into_iter().flatten().collect();
        self.out.raw("  \"entities\": [");
        let mut separator = "\n    {\"id\": \"";
        for spans in spans.chunk_by(|a, b| a.table == b.table) {
            let table = world.storage.structure.table(spans[0].table);
            let columns = table
                .components()
                .filter_map(|id| Some((world.storage.stores.get(id), codecs.get(&id)?)));
            let mut columns: Vec<(&dyn AnyStore, &Codec)> = columns.collect();
            columns.sort_unstable_by_key(|(_, codec)| codec.descriptor.name());
            let layer = format!(", \"layer\": {}, {COMPONENTS}{{", table.layer);
            for location @ Location { id, .. } in spans.iter().flat_map(|&span| rows(world, span)) {
                self.out.raw(std::mem::replace(&mut separator, ",\n    {\"id\": \""));
                self.out.raw(id.spell(&mut [0; 21]));
                self.out.raw("\"");
                if let Some(name) = world.storage.structure.names.get(id) {
                    self.out.raw(", \"name\": ");
                    self.out.quoted(name);
                }
                if let Some(parent) = hierarchy.parent(id).filter(|parent| in_file.contains(parent))
                {
                    self.out.raw(", \"parent\": ");
                    self.out.quoted(parent.spell(&mut [0; 21]));
                }
                self.out.raw(&layer);
                let start = self.out.out.len();
                for (store, codec) in &columns {
                    if let Some(value) = store.value(location) {
                        if self.out.out.len() > start {
                            self.out.raw(", ");
                        }
                        self.value(Some(id), codec, value)?;
                    }
                }
                self.out.raw("}");
                if let Some((instances, bases)) = prefabs
                    && let Some(instance) = instances.get(location)
                {
                    self.write_as_instance(start - 1, |components| {
                        bases.instance_entries(world, instance, components)
                    });
                }
                self.out.raw("}");
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  ]\n}\n" } else { "]\n}\n" });
        Ok(())
    }

    /// Replaces the `"components"` entry, whose value begins at `start`, with the result of `keys`.
    fn write_as_instance(
        &mut self,
        start: usize,
        keys: impl FnOnce(&JsonByName) -> Option<String>,
    ) {
        let whole = str::from_utf8(&self.out.out[start..]).expect("the writer writes UTF-8");
        let components =
            members(whole).into_iter().map(|(name, json)| (name.into_owned(), json.to_owned()));
        if let Some(keys) = keys(&collect_btree(components)) {
            self.out.out.truncate(start - COMPONENTS.len());
            self.out.raw(&keys);
        }
    }

    #[inline]
    fn value(
        &mut self,
        entity: Option<EntityId>,
        codec: &Codec,
        value: &dyn Component,
    ) -> Result<(), SaveError> {
        let start = self.out.out.len();
        self.out.types = 0;
        let written = codec.write(value, &mut self.out);
        let text = &self.out.out[start..];
        let checked = match (written, &mut self.read_back) {
            (Ok(()), Some(read_back)) if matches!(codec.descriptor.saving, Saving::Saved(_)) => {
                read_back.check(codec, value, text, self.out.types)
            }
            (Ok(()), _) => Ok(()),
            (Err(error), _) => Err((path_at(text), error.to_string())),
        };
        checked.map_err(|(field, reason)| {
            let component = codec.descriptor.name().to_owned();
            SaveError::Value { entity, component, field, reason }
        })
    }
}
