//! A scene that has been read, and how it is added to the world.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use crate::component::Component;
use crate::entity::{Entity, EntityId};
use crate::error::{Error, nearest};
use crate::world::{World, is_flow_resource};

/// One spawned instance of a scene. It is saved if you keep it in a component or a resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub(super) ids: Vec<EntityId>,
    pub(super) names: BTreeMap<String, EntityId>,
}

impl Scene {
    /// Returns the entities that were spawned, in the order of the file.
    pub fn ids(&self) -> &[EntityId] {
        &self.ids
    }

    /// Returns the entity that has this name in the file. If several have it, returns the first.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }
}

/// A scene that has been read and checked. Adding it to the world can't fail.
#[derive(Default)]
pub struct PreparedScene {
    pub(super) scene: Scene,
    /// The id of each entity in the file, also of those that are bound.
    pub file_ids: Vec<EntityId>,
    pub further_ids: Vec<EntityId>,
    /// They have their required components.
    pub entities: Vec<(EntityId, Entity)>,
    /// Each child with its parent.
    pub links: Vec<(EntityId, EntityId)>,
    pub resources: Vec<Box<dyn Component>>,
    /// Components for the bound entities. The engine adds them, because that may run hooks.
    pub adopted: Vec<(EntityId, Box<dyn Component>)>,
    pub arrivals: Vec<Arrival>,
    /// What was added to each layer of the file.
    pub layer_shift: i32,
    /// The file's entities that bound ones replace.
    pub stand_ins: Vec<(EntityId, Entity)>,
    pub(super) new_id_count: usize,
    pub(super) dangling: u32,
}

pub struct Arrival {
    pub traveller: EntityId,
    pub entry: EntityId,
    /// The entry's components that hold a position.
    pub positions: Vec<Box<dyn Component>>,
}

impl Arrival {
    pub fn positions_of(entry: &Entity) -> Vec<Box<dyn Component>> {
        let positions = entry.components.iter().filter(|value| value.__position().is_some());
        positions.cloned().collect()
    }
}

impl PreparedScene {
    /// Returns an id that `claim_ids` will allocate.
    pub(super) fn new_id(&mut self, world: &World) -> EntityId {
        self.new_id_count += 1;
        world.storage.allocator.peek(self.new_id_count - 1)
    }

    /// Adds an entity that is not in the file.
    pub fn push(&mut self, id: EntityId, entity: Entity) {
        self.scene.ids.push(id);
        if let Some(name) = entity.name() {
            self.scene.names.entry(name.to_owned()).or_insert(id);
        }
        self.entities.push((id, entity));
    }

    pub fn remove(&mut self, ids: &HashSet<EntityId>) {
        self.entities.retain(|(id, _)| !ids.contains(id));
        self.links.retain(|(child, _)| !ids.contains(child));
        self.scene.ids.retain(|id| !ids.contains(id));
        self.scene.names.retain(|_, id| !ids.contains(id));
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.scene.names.contains_key(name)
    }

    pub(super) fn add_arrival(&mut self, name: &str, traveller: EntityId) -> Result<(), Error> {
        let all = || self.entities.iter().chain(&self.stand_ins);
        let found = self.scene.find(name).and_then(|id| all().find(|(other, _)| *other == id));
        let Some((entry, entity)) = found else {
            let nearest = nearest(name, self.scene.names.keys().map(String::as_str));
            return Err(Error::UnknownName { kind: "entry", name: name.to_owned(), nearest });
        };
        let positions = Arrival::positions_of(entity);
        let reason = if positions.is_empty() {
            "it has no position: give it a component whose type has `#[component(position)]`"
        } else if self.links.iter().any(|(child, _)| child == entry) {
            "its position is relative to its parent: take away its \"parent\""
        } else {
            self.arrivals.push(Arrival { traveller, entry: *entry, positions });
            return Ok(());
        };
        Err(Error::BadEntry { name: name.to_owned(), reason })
    }

    /// Allocates the scene's ids. This must be called before any other id is allocated.
    pub fn claim_ids(&self, world: &mut World) {
        world.storage.allocator.dangling = self.dangling;
        for _ in 0..self.new_id_count {
            world.storage.allocator.allocate();
        }
    }

    pub fn place(self, world: &mut World) -> Scene {
        world.storage.batch_tables(|storage| {
            for (id, mut entity) in self.entities {
                storage.spawn_boxed(id, entity.layer, &mut entity.components);
                storage.set_name(id, entity.name.as_deref());
            }
        });
        let structure = &mut world.storage.structure;
        for (child, parent) in self.links {
            // A hook may have despawned an entity that is not the scene's.
            if structure.locate(parent).and(structure.locate(child)).is_some() {
                structure.hierarchy.link(child, Some(parent));
            }
        }
        for resource in self.resources.into_iter().filter(|value| !is_flow_resource(&**value)) {
            world.resources.insert_loaded(resource);
        }
        self.scene
    }
}
