//! Writes a world as text, or says why it can't be.

use std::collections::BTreeMap;

use serde::Serialize;

use super::read_back::ReadBack;
use super::registry::{self, Entry, Lookup};
use super::{FORMAT, SaveSettings};
use crate::component::{AnyStore, Component, Descriptor, Place, Saving};
use crate::entity::{Allocator, EntityId};
use crate::error::{Error, SaveError, Unregistered};
use crate::json::{Style, Writer, path_at};
use crate::storage::{Span, World};

pub fn save_world(world: &World, settings: &SaveSettings) -> Result<String, Error> {
    if world.poisoned {
        return Err(Error::Poisoned);
    }
    let resources = world.resources.sorted();
    let spans = &world.layout.tables.order;
    let types = Census::take(world, spans, &resources).into_entries()?;
    let read_back = settings.read_back.then(|| ReadBack::new(settings.max_depth));
    let mut file = File { out: Writer::new(Style::Json, settings.max_depth), read_back, types };
    file.out.raw(&format!("{{\n  \"venus\": {FORMAT},\n  \"tick\": {},\n", world.ticks));
    file.allocator(&world.allocator);
    file.resources(&resources)?;
    if !world.resources.removed.is_empty() {
        file.out.raw("  \"removed\": ");
        file.plain(&world.resources.removed);
        file.out.raw(",\n");
    }
    file.entities(world, spans)?;
    let unlisted = world.allocator.slots as usize - world.layout.len - world.allocator.free.len();
    for (setting, found, limit) in [
        ("max_bytes", file.out.out.len(), settings.max_bytes),
        ("max_unlisted_ids", unlisted, settings.max_unlisted_ids),
    ] {
        if found > limit {
            return Err(SaveError::OverLimit { setting, found, limit }.into());
        }
    }
    Ok(String::from_utf8(file.out.out).expect("the writer writes UTF-8"))
}

/// The types that a save would hold, by name.
#[derive(Default)]
struct Census {
    saved: BTreeMap<&'static str, Descriptor>,
    unregistered: BTreeMap<&'static str, Unregistered>,
}

impl Census {
    fn take(world: &World, spans: &[Span], resources: &[&dyn Component]) -> Self {
        let mut census = Self::default();
        for &span in spans {
            for held in world.layout.table(span.table).components() {
                let store = world.stores.get(held);
                let mut holders = rows(world, span).filter(|&(_, at)| store.value(at).is_some());
                if store.descriptor().saving != Saving::Transient
                    && let Some((first, _)) = holders.next()
                    && let Some(unregistered) = census.note(store.descriptor())
                {
                    unregistered.entities += 1 + holders.count();
                    unregistered.example.get_or_insert(first);
                }
            }
        }
        for resource in resources {
            if let Some(unregistered) = census.note(&resource.__descriptor()) {
                unregistered.resource = true;
            }
        }
        census
    }

    fn note(&mut self, descriptor: &Descriptor) -> Option<&mut Unregistered> {
        match descriptor.saving {
            Saving::Saved(name) => drop(self.saved.insert(name, *descriptor)),
            Saving::Transient => {}
            Saving::Unregistered => {
                let type_name = descriptor.type_name.to_owned();
                let new = Unregistered { type_name, entities: 0, example: None, resource: false };
                return Some(self.unregistered.entry(descriptor.type_name).or_insert(new));
            }
        }
        None
    }

    fn into_entries(self) -> Result<BTreeMap<&'static str, Entry>, SaveError> {
        if !self.unregistered.is_empty() {
            return Err(SaveError::Unregistered(self.unregistered.into_values().collect()));
        }
        let entries =
            self.saved.into_iter().map(|(name, descriptor)| match registry::look_up(name) {
                Lookup::Found(entry) => Ok((name, entry)),
                Lookup::Clash(types) => Err(SaveError::NameClash { name: name.to_owned(), types }),
                Lookup::Unknown => Ok((name, Entry::new(descriptor))),
            });
        entries.collect()
    }
}

fn rows(world: &World, span: Span) -> impl Iterator<Item = (EntityId, Place)> {
    let ids = world.layout.tables.ids(span).iter().zip(span.start..);
    ids.map(move |(&id, row)| (id, Place { table: span.table, row }))
}

struct File {
    out: Writer,
    read_back: Option<ReadBack>,
    types: BTreeMap<&'static str, Entry>,
}

impl File {
    /// One of the file's own values, which no limit applies to.
    fn plain(&mut self, value: &impl Serialize) {
        let mut writer = Writer::new(Style::Json, usize::MAX);
        value.serialize(&mut writer).expect("lists of names can be written");
        self.out.out.append(&mut writer.out);
    }

    fn allocator(&mut self, allocator: &Allocator) {
        self.out.raw(&format!("  \"ids\": {{\"slots\": {}, \"free\": ", allocator.slots));
        self.plain(&allocator.free);
        if allocator.ghosts > 0 {
            self.out.raw(&format!(", \"outside\": {}", allocator.ghosts));
        }
        self.out.raw("},\n");
    }

    fn resources(&mut self, resources: &[&dyn Component]) -> Result<(), SaveError> {
        self.out.raw("  \"resources\": {");
        let mut separator = "\n    ";
        for &value in resources {
            if let Some(entry) = self.entry(&value.__descriptor()) {
                self.out.raw(std::mem::replace(&mut separator, ",\n    "));
                self.value(None, &entry, value)?;
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  },\n" } else { "},\n" });
        Ok(())
    }

    fn entities(&mut self, world: &World, spans: &[Span]) -> Result<(), SaveError> {
        self.out.raw("  \"entities\": [");
        let mut separator = "\n    {\"id\": \"";
        for &span in spans {
            let table = world.layout.table(span.table);
            let stores = table.by_name(&world.stores).into_iter().map(|id| world.stores.get(id));
            let columns: Vec<(&dyn AnyStore, Entry)> =
                stores.filter_map(|store| Some((store, self.entry(store.descriptor())?))).collect();
            let layer = format!(", \"layer\": {}, \"components\": {{", table.layer);
            for (id, place) in rows(world, span) {
                self.out.raw(std::mem::replace(&mut separator, ",\n    {\"id\": \""));
                self.out.raw(id.spell(&mut [0; 21]));
                self.out.raw("\"");
                if let Some(name) = world.layout.names.get(&id) {
                    self.out.raw(", \"name\": ");
                    self.out.quoted(name);
                }
                self.out.raw(&layer);
                let start = self.out.out.len();
                for (store, entry) in &columns {
                    if let Some(value) = store.value(place) {
                        if self.out.out.len() > start {
                            self.out.raw(", ");
                        }
                        self.value(Some(id), entry, value)?;
                    }
                }
                self.out.raw("}}");
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  ]\n}\n" } else { "]\n}\n" });
        Ok(())
    }

    fn entry(&self, descriptor: &Descriptor) -> Option<Entry> {
        self.types
            .get(descriptor.name())
            .filter(|entry| entry.descriptor.id == descriptor.id)
            .cloned()
    }

    #[inline]
    fn value(
        &mut self,
        entity: Option<EntityId>,
        entry: &Entry,
        value: &dyn Component,
    ) -> Result<(), SaveError> {
        let start = self.out.out.len();
        self.out.types = 0;
        let written = entry.write(value, &mut self.out);
        let text = &self.out.out[start..];
        let checked = match (written, &mut self.read_back) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(read_back)) => read_back.check(entry, value, text, self.out.types),
            (Err(fault), _) => Err((path_at(text), fault.to_string())),
        };
        checked.map_err(|(field, reason)| {
            let component = entry.descriptor.name().to_owned();
            SaveError::Value { entity, component, field, reason }
        })
    }
}
