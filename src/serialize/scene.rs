//! Adds a file's entities to a running world.

use std::rc::Rc;

use super::SaveSettings;
use super::document::{Loaded, with_document};
use super::ids::{References, headings, saved_allocator};
use super::load::{Values, by_layer};
use crate::entity::{EntityId, with_resolver};
use crate::storage::World;

/// The entities that one [`spawn_scene`](crate::Engine::spawn_scene) call added.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    ids: Vec<EntityId>,
    named: Vec<(String, EntityId)>,
}

impl Scene {
    /// Their ids, in the file's order.
    pub fn ids(&self) -> &[EntityId] {
        &self.ids
    }

    /// The first of them that has this name in the file.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.named.iter().find(|(held, _)| held == name).map(|&(_, id)| id)
    }
}

/// All is read before the world is touched.
pub fn spawn_scene(world: &mut World, text: &str, settings: &SaveSettings) -> Loaded<Scene> {
    with_document(text, settings, |document| {
        let outline = &document.outline;
        let values = Values::new(document)?;
        let headings = headings(document)?;
        saved_allocator(document, &headings)?;
        let ids: Vec<_> = (0..headings.len()).map(|index| world.allocator.peek(index)).collect();
        let ghosts = world.allocator.ghosts;
        let references = Rc::new(References::new(document, &headings, &ids, Some(ghosts))?);

        let mut resources = Vec::new();
        let mut buckets = vec![Vec::new(); headings.len()];
        with_resolver(references.clone(), || {
            values.read(outline.resources.clone(), None, &mut resources)?;
            let mut entities = outline.entities.iter().zip(&mut buckets).enumerate();
            entities.try_for_each(|(index, (raw, bucket))| {
                values.read(raw.components.clone(), Some(index), bucket)
            })
        })?;

        world.allocator.ghosts = references.ghosts().unwrap_or(ghosts);
        for _ in &ids {
            world.allocator.allocate();
        }
        for index in by_layer(&headings) {
            world.spawn_boxed(ids[index], headings[index].layer, &mut buckets[index]);
            world.set_name(ids[index], headings[index].name());
        }
        for resource in resources {
            world.open().resources.insert_boxed(resource);
        }
        let named = headings.iter().zip(&ids);
        let named = named.filter_map(|(heading, &id)| Some((heading.name()?.to_owned(), id)));
        Ok(Scene { named: named.collect(), ids })
    })
}
