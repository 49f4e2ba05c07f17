//! The types that a save would hold, and those that it would lose.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::component::{Component, ComponentId, Descriptor, Location, Saving};
use crate::error::{SaveError, Unregistered};
use crate::serialize::registry::{self, Lookup};
use crate::serialize::{Codec, collect_btree};
use crate::world::{Catalog, Span, World};

pub fn rows(world: &World, span: Span) -> impl Iterator<Item = Location> {
    let ids = world.storage.structure.tables.ids(span).iter().zip(span.start..);
    ids.map(move |(&id, row)| Location { id, table: span.table, row })
}

#[derive(Default)]
pub struct SavedTypes {
    saved: BTreeMap<(&'static str, ComponentId), Descriptor>,
    unregistered: BTreeMap<&'static str, Unregistered>,
}

impl SavedTypes {
    pub fn take(world: &World, spans: &[Span], resources: &[&dyn Component]) -> Self {
        let mut saved_types = Self::default();
        for &span in spans {
            for held in world.storage.structure.table(span.table).components() {
                let store = world.storage.stores.get(held);
                let mut holders = rows(world, span).filter(|&at| store.has(at));
                if store.descriptor().saving != Saving::Transient
                    && let Some(first) = holders.next()
                    && let Some(unregistered) = saved_types.note(store.descriptor().refreshed())
                {
                    unregistered.entities += 1 + holders.count();
                    unregistered.example.get_or_insert(first.id);
                }
            }
        }
        for resource in resources {
            if let Some(unregistered) = saved_types.note(resource.__descriptor()) {
                unregistered.resource = true;
            }
        }
        saved_types
    }

    fn note(&mut self, descriptor: Descriptor) -> Option<&mut Unregistered> {
        match descriptor.saving {
            Saving::Transient => {}
            Saving::Unregistered => {
                let type_name = descriptor.type_name.to_owned();
                let new = Unregistered { type_name, entities: 0, example: None, resource: false };
                return Some(self.unregistered.entry(descriptor.type_name).or_insert(new));
            }
            _ => drop(self.saved.insert((descriptor.name(), descriptor.id), descriptor)),
        }
        None
    }

    /// Those that a file must list: all but the first version.
    pub fn versions(&self) -> BTreeMap<&'static str, Option<u32>> {
        let versions = self.saved.values().map(|held| match held.saving {
            Saving::Kept(name, version) => (name, version),
            _ => (held.name(), Some(held.versions.version())),
        });
        collect_btree(versions.filter(|&(_, version)| version != Some(1)))
    }

    /// A tool that lacks these types must know that they are no part of a table's key.
    pub fn sparse(&self) -> Vec<&'static str> {
        self.saved.values().filter(|held| held.sparse).map(Descriptor::name).collect()
    }

    pub fn into_codecs(
        self,
        dropped: impl Fn(&str) -> bool,
    ) -> Result<HashMap<ComponentId, Codec>, SaveError> {
        if !self.unregistered.is_empty() {
            return Err(SaveError::Unregistered(self.unregistered.into_values().collect()));
        }
        let saved: Vec<_> = self.saved.into_values().collect();
        let mut codecs = HashMap::new();
        for namesakes in saved.chunk_by(|a, b| a.name() == b.name()) {
            let (descriptor, name) = (namesakes[0], namesakes[0].name().to_owned());
            let codec = match registry::look_up(&Catalog::default(), &name) {
                _ if dropped(&name) => return Err(SaveError::Dropped { name }),
                Lookup::Clash(types) => return Err(SaveError::NameClash { name, types }),
                _ if namesakes.len() > 1 => {
                    let types = namesakes.iter().map(Descriptor::origin).collect();
                    return Err(SaveError::NameClash { name, types });
                }
                _ if matches!(descriptor.saving, Saving::Kept(..) | Saving::Declared(..)) => {
                    Codec::new(descriptor, None)
                }
                Lookup::Found(codec) if codec.descriptor.id == descriptor.id => codec,
                _ => {
                    return Err(SaveError::NotLinked {
                        type_name: descriptor.type_name.to_owned(),
                    });
                }
            };
            codecs.insert(descriptor.id, codec);
        }
        Ok(codecs)
    }
}
