//! The types that a save would hold, and those that it would lose.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::component::{Component, ComponentId, Descriptor, Location, Saving};
use crate::error::{SaveError, Unregistered};
use crate::serialize::Codec;
use crate::serialize::registry::{self, Lookup};
use crate::sort::collect_btree;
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
    pub fn collect(world: &World, spans: &[Span], resources: &[&dyn Component]) -> Self {
        let mut saved_types = Self::default();
        for &span in spans {
            for component in world.storage.structure.table(span.table).components() {
                let store = world.storage.stores.get(component);
                let mut locations = rows(world, span).filter(|&at| store.has(at));
                if store.descriptor().saving != Saving::Transient
                    && let Some(first) = locations.next()
                    && let Some(unregistered) =
                        saved_types.add(store.descriptor().with_registered_name())
                {
                    unregistered.entities += 1 + locations.count();
                    unregistered.example.get_or_insert(first.id);
                }
            }
        }
        for resource in resources {
            if let Some(unregistered) = saved_types.add(resource.__descriptor()) {
                unregistered.resource = true;
            }
        }
        saved_types
    }

    /// Adds a type. If it is unregistered, returns its entry for the caller to fill in.
    fn add(&mut self, descriptor: Descriptor) -> Option<&mut Unregistered> {
        match descriptor.saving {
            Saving::Transient => {}
            Saving::Unregistered => {
                let type_name = descriptor.type_name.to_owned();
                let new = Unregistered { type_name, entities: 0, example: None, resource: false };
                return Some(self.unregistered.entry(descriptor.type_name).or_insert(new));
            }
            _ => {
                self.saved.insert((descriptor.name(), descriptor.id), descriptor);
            }
        }
        None
    }

    /// Returns the versions that a file must list, which are all except version 1.
    pub fn versions(&self) -> BTreeMap<&'static str, Option<u32>> {
        let versions = self.saved.values().map(|descriptor| match descriptor.saving {
            Saving::Unknown(name, version) => (name, version),
            _ => (descriptor.name(), Some(descriptor.versions.version())),
        });
        collect_btree(versions.filter(|&(_, version)| version != Some(1)))
    }

    /// Returns the names of the sparse types. A tool that lacks these types must know that they
    /// don't affect which archetype table an entity is in.
    pub fn sparse(&self) -> Vec<&'static str> {
        self.saved.values().filter(|descriptor| descriptor.sparse).map(Descriptor::name).collect()
    }

    pub fn into_codecs(self, catalog: &Catalog) -> Result<HashMap<ComponentId, Codec>, SaveError> {
        if !self.unregistered.is_empty() {
            return Err(SaveError::Unregistered(self.unregistered.into_values().collect()));
        }
        let saved: Vec<_> = self.saved.into_values().collect();
        // A declared type comes with its values, so only Rust types are looked up.
        let without_declared = Catalog { settings: catalog.settings.clone(), ..Catalog::default() };
        let mut codecs = HashMap::new();
        for same_name in saved.chunk_by(|a, b| a.name() == b.name()) {
            let (descriptor, name) = (same_name[0], same_name[0].name().to_owned());
            let codec = match registry::look_up(&without_declared, &name) {
                _ if catalog.settings.dropped.contains(&name) => {
                    return Err(SaveError::Dropped { name });
                }
                Lookup::Clash(types) => return Err(SaveError::NameClash { name, types }),
                _ if same_name.len() > 1 => {
                    let types = same_name.iter().map(Descriptor::origin).collect();
                    return Err(SaveError::NameClash { name, types });
                }
                _ if matches!(descriptor.saving, Saving::Unknown(..) | Saving::Declared(..)) => {
                    Codec::new(descriptor, catalog.settings.max_depth)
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
