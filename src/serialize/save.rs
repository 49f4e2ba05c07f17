//! Writes a world, or a part of it, as text, or says why it can't be.

mod read_back;
mod saved_types;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::FORMAT;
use super::codec::Codec;
use super::load::SavedAllocator;
use super::prefab::{Bases, Instance, Texts};
use super::value::live_references;
use crate::component::{AnyStore, Component, ComponentId, Location, Saving, Store};
use crate::entity::{EntityId, with_resolver};
use crate::error::{Error, SaveError};
use crate::json::{Style, Writer, members, path_at};
use crate::serialize::collect_btree;
use crate::world::{SaveSettings, Span, Transient, World};
use read_back::ReadBack;
use saved_types::{SavedTypes, rows};

/// What a file holds.
struct Contents<'w> {
    /// `None` for a scene.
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
    // To the file, a transient entity has died: references to it stay dead, and its slot is reused.
    let mut free = allocator.free.clone();
    let mut left_out = 0;
    let spans = match world.storage.stores.of::<Transient>() {
        None => structure.tables.order.clone(),
        Some(transient) => spans_of(
            structure.tables.order.iter().flat_map(|&span| rows(world, span)).filter(|&location| {
                let is_transient = transient.get(location).is_some();
                free.extend(location.id.successor().filter(|_| is_transient));
                left_out += usize::from(is_transient);
                !is_transient
            }),
        ),
    };
    let unlisted = allocator.slots as usize - (structure.locations.len() - left_out) - free.len();
    within("max_unlisted_ids", unlisted, settings.max_unlisted_ids)?;
    write(
        world,
        &Contents { ticks: Some(world.ticks), free, resources: world.resources.sorted(), spans },
        settings,
    )
}

/// Reading back changes no byte, so a save that is only compared skips it.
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

/// The entities keep their ids, so those that the file doesn't list are the ones outside it.
pub fn save_scene(world: &World, ids: impl Iterator<Item = EntityId>) -> Result<String, Error> {
    let settings = &world.catalog.settings;
    let placed = ids.map(|id| world.storage.structure.locate(id).ok_or(Error::DeadEntity { id }));
    let mut placed = placed.collect::<Result<Vec<_>, Error>>()?;
    let transient = world.storage.stores.of::<Transient>();
    placed.retain(|&location| transient.and_then(|store| store.get(location)).is_none());
    let order = world.storage.structure.tables.order.iter().enumerate();
    let ranks: HashMap<_, _> = order.map(|(rank, span)| (span.table, rank)).collect();
    placed.sort_unstable_by_key(|location| (ranks[&location.table], location.row));
    placed.dedup_by_key(|location| location.id);
    let spans = spans_of(placed.into_iter());
    write(
        world,
        &Contents { ticks: None, free: Vec::new(), resources: Vec::new(), spans },
        settings,
    )
}

/// Joins neighbouring rows.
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

fn within(setting: &'static str, found: usize, limit: usize) -> Result<(), SaveError> {
    if found > limit { Err(SaveError::OverLimit { setting, found, limit }) } else { Ok(()) }
}

fn write(world: &World, contents: &Contents, settings: &SaveSettings) -> Result<String, Error> {
    if world.poisoned {
        return Err(Error::Poisoned);
    }
    let saved_types = SavedTypes::take(world, &contents.spans, &contents.resources);
    let (versions, sparse) = (saved_types.versions(), saved_types.sparse());
    let codecs = saved_types.into_codecs(|name| settings.dropped.contains(name))?;
    let read_back = settings.read_back.then(|| ReadBack::new(settings.max_depth));
    let mut file = File { out: Writer::new(Style::Json, settings.max_depth), read_back };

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
    // Reading back must take names for references wherever a load would.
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
        file.out.raw(&bases.key());
        file.entities(
            world,
            &contents.spans,
            &codecs,
            instances.map(|instances| (instances, &bases)),
        )
    })?;
    within("max_bytes", file.out.out.len(), settings.max_bytes)?;
    Ok(String::from_utf8(file.out.out).expect("the writer writes UTF-8"))
}

const COMPONENTS: &str = "\"components\": ";

type Codecs = HashMap<ComponentId, Codec>;

struct File {
    out: Writer,
    read_back: Option<ReadBack>,
}

impl File {
    /// One of the file's own values, which no limit applies to.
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
                if let Some(name) = world.storage.structure.names.get(&id) {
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
                    self.shorten(start - 1, |own| bases.keys(world, instance, own));
                }
                self.out.raw("}");
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  ]\n}\n" } else { "]\n}\n" });
        Ok(())
    }

    /// Replaces the key of the components that were written from `start` on.
    fn shorten(&mut self, start: usize, keys: impl FnOnce(&Texts) -> Option<String>) {
        let whole = str::from_utf8(&self.out.out[start..]).expect("the writer writes UTF-8");
        let own =
            members(whole).into_iter().map(|(name, json)| (name.into_owned(), json.to_owned()));
        if let Some(keys) = keys(&collect_btree(own)) {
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
            (Err(fault), _) => Err((path_at(text), fault.to_string())),
        };
        checked.map_err(|(field, reason)| {
            let component = codec.descriptor.name().to_owned();
            SaveError::Value { entity, component, field, reason }
        })
    }
}
