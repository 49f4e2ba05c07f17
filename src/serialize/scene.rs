//! Adds a file's entities to a running world.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::SaveSettings;
use super::document::{Document, Loaded, with_document};
use super::ids::{Heading, SavedAllocator, by_layer, headings};
use super::references::{Purpose, References};
use super::values::Values;
use crate::entity::{EntityId, with_resolver};
use crate::storage::World;

/// One spawned instance of a scene. Keep it in a component or a resource, and it is saved too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    ids: Vec<EntityId>,
    names: BTreeMap<String, EntityId>,
}

impl Scene {
    /// The entities that it spawned, in the file's order.
    pub fn ids(&self) -> &[EntityId] {
        &self.ids
    }

    /// The entity that a name in the file stands for; of several, the first.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }
}

/// How a scene is spawned.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let mut engine = Engine::new();
/// # let level_two = r#"{"entities": [{}]}"#;
/// let player = engine.spawn(());
/// let next_level = SceneOptions::new().bind("player", player).replace_all_but([]);
/// engine.spawn_scene_with(level_two, &next_level)?;
/// assert!(engine.contains(player));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneOptions {
    layer: Option<i32>,
    pub(crate) bound: Vec<(String, EntityId)>,
    kept: Option<Vec<EntityId>>,
}

impl SceneOptions {
    /// On the file's own layers, beside all that is there.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the scene so that its lowest layer is `layer`.
    pub fn on_layer(mut self, layer: i32) -> Self {
        self.layer = Some(layer);
        self
    }

    /// Leads the references to `name` to a live entity. If the file has an entity of that name, the
    /// live one stands in for it, and it isn't spawned.
    pub fn bind(mut self, name: &str, id: EntityId) -> Self {
        self.bound.retain(|(held, _)| held != name);
        self.bound.push((name.to_owned(), id));
        self
    }

    /// Changes level: once the file has been read, despawns all but `kept` and the bound entities.
    pub fn replace_all_but(mut self, kept: impl IntoIterator<Item = EntityId>) -> Self {
        self.kept.get_or_insert_default().extend(kept);
        self
    }

    fn stand_in(&self, heading: &Heading) -> Option<EntityId> {
        let is_named = |name: &str| {
            [&heading.label, &heading.name].iter().any(|own| own.as_deref() == Some(name))
        };
        self.bound.iter().find(|(name, _)| is_named(name)).map(|&(_, id)| id)
    }

    /// The entities that make way for the scene.
    fn replaced(&self, world: &World) -> Vec<EntityId> {
        let Some(kept) = &self.kept else {
            return Vec::new();
        };
        let kept: hashbrown::HashSet<_> =
            kept.iter().chain(self.bound.iter().map(|(_, id)| id)).collect();
        world.layout.ids(&world.layout.tables.order).filter(|id| !kept.contains(id)).collect()
    }
}

/// All is read before the world is touched.
pub fn spawn_scene(
    world: &mut World,
    text: &str,
    options: &SceneOptions,
    settings: &SaveSettings,
) -> Loaded<Scene> {
    with_document(text, settings, |document| {
        let outline = &document.outline;
        let values = Values::new(document)?;
        SavedAllocator::read(document)?;
        let mut headings = headings(document)?;
        move_layers(document, &mut headings, options.layer)?;
        let mut scene = Scene::default();
        let ids = headings.iter().map(|heading| {
            let id = options.stand_in(heading).unwrap_or_else(|| {
                scene.ids.push(world.allocator.peek(scene.ids.len()));
                scene.ids[scene.ids.len() - 1]
            });
            for name in [&heading.label, &heading.name].into_iter().flatten() {
                scene.names.entry(name.to_string()).or_insert(id);
            }
            id
        });
        let ids: Vec<_> = ids.collect();
        let purpose = Purpose::Scene(world.allocator.ghosts, &options.bound);
        let references = Rc::new(References::new(document, &headings, &ids, purpose)?);

        let mut resources = Vec::new();
        let mut buckets = vec![Vec::new(); headings.len()];
        with_resolver(references.clone(), || {
            values.read(outline.resources.clone(), &references, &mut resources)?;
            let mut entities = outline.entities.iter().zip(&mut buckets);
            entities.try_for_each(|(raw, bucket)| {
                values.read(raw.components.clone(), &references, bucket)
            })
        })?;

        world.allocator.ghosts = references.ghosts().expect("a scene's ids are remapped");
        for _ in &scene.ids {
            world.allocator.allocate();
        }
        world.despawn_all(options.replaced(world).into_iter().rev());
        for index in by_layer(&headings) {
            if options.stand_in(&headings[index]).is_none() {
                world.spawn_boxed(ids[index], headings[index].layer, &mut buckets[index]);
                world.set_name(ids[index], headings[index].name());
            }
        }
        for resource in resources {
            world.open().resources.insert_boxed(resource);
        }
        Ok(scene)
    })
}

fn move_layers(document: &Document, headings: &mut [Heading], to: Option<i32>) -> Loaded<()> {
    let (Some(to), Some(lowest)) = (to, headings.iter().map(|heading| heading.layer).min()) else {
        return Ok(());
    };
    for (index, heading) in headings.iter_mut().enumerate() {
        heading.layer =
            to.checked_add_unsigned(heading.layer.abs_diff(lowest)).ok_or_else(|| {
                let problem =
                    format!("from layer {to} it would pass the highest layer: pick a lower one");
                let part = document.outline.entities[index].layer.unwrap_or(document.start());
                document.invalid(part, Some(index), problem)
            })?;
    }
    Ok(())
}
