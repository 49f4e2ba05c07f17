//! Reads a file's entities, to add them to a running world.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::document::{Document, LoadResult, with_document};
use super::ids::{EntityHeader, SavedAllocator, by_layer, headers};
use super::parents::parent_links;
use super::references::{Purpose, References};
use super::values::Values;
use crate::component::{Component, ComponentId, Descriptor, Saving};
use crate::entity::{Entity, EntityId, with_resolver};
use crate::error::{LoadProblem, nearest};
use crate::serialize::rows;
use crate::world::{Bundle, EntityStorage, UnseenChanges, World, is_flow_resource};

/// One spawned instance of a scene. It is saved if you keep it in a component or a resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    ids: Vec<EntityId>,
    names: BTreeMap<String, EntityId>,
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

/// Options for spawning a scene.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let mut engine = Engine::new();
/// # let level_two = r#"{"entities": [{"id": "player"}]}"#;
/// let player = engine.spawn(());
/// let next_level = SceneOptions::new().bind_strict("player", player).replace_all_but([]);
/// engine.spawn_scene_with(level_two, &next_level)?;
/// assert!(engine.contains(player));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneOptions {
    layer: Option<i32>,
    pub(crate) bound: Vec<(String, EntityId)>,
    /// The bound names that the file must use.
    required: Vec<String>,
    adopted: Vec<ComponentId>,
    kept: Option<Vec<EntityId>>,
}

impl SceneOptions {
    /// Returns the default options: the scene keeps the file's layers, and existing entities stay.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the scene so that its lowest layer is `layer`.
    pub fn on_layer(mut self, layer: i32) -> Self {
        self.layer = Some(layer);
        self
    }

    /// Resolves references to `name` to a live entity. If the file has an entity with that name, it
    /// is not spawned, and the live entity takes its place.
    ///
    /// A name that the file doesn't use is ignored. To catch a misspelt one, use
    /// [`bind_strict`](Self::bind_strict).
    pub fn bind(mut self, name: &str, id: EntityId) -> Self {
        self.bound.retain(|(existing, _)| existing != name);
        self.bound.push((name.to_owned(), id));
        self
    }

    /// Like [`bind`](Self::bind), but spawning fails if the file has no entity with that name and no
    /// reference to it.
    pub fn bind_strict(mut self, name: &str, id: EntityId) -> Self {
        self.required.push(name.to_owned());
        self.bind(name, id)
    }

    /// Gives each bound entity the `T` of the file's entity that it replaces, if that entity has
    /// one. For example, adopt a position to put the player where the level starts.
    ///
    /// The value is used unchanged, and the layer and the parent are not adopted, so the file's
    /// entity should have no parent. If several entities in the file match, the first is used.
    pub fn adopt<T: Component>(mut self) -> Self {
        self.adopted.push(T::__id());
        self
    }

    /// Replaces the current level. Once the file has been read, every entity is despawned except
    /// `kept`, the bound entities, and the descendants of both.
    #[doc(alias = "change_scene")]
    pub fn replace_all_but(mut self, kept: impl IntoIterator<Item = EntityId>) -> Self {
        self.kept.get_or_insert_default().extend(kept);
        self
    }

    fn bound_entity(&self, header: &EntityHeader) -> Option<EntityId> {
        let is_named = |name: &str| {
            [&header.label, &header.name].iter().any(|other| other.as_deref() == Some(name))
        };
        self.bound.iter().find(|(name, _)| is_named(name)).map(|&(_, id)| id)
    }

    /// Returns the entities to despawn before the scene is added.
    pub(crate) fn replaced(&self, world: &World) -> Vec<EntityId> {
        let Some(kept) = &self.kept else {
            return Vec::new();
        };
        let structure = &world.storage.structure;
        let mut survivors = hashbrown::HashSet::new();
        for &id in kept.iter().chain(self.bound.iter().map(|(_, id)| id)) {
            structure.hierarchy.append_tree(id, &mut Vec::new(), |id| survivors.insert(id));
        }
        structure.ids(&structure.tables.order).filter(|id| !survivors.contains(id)).collect()
    }
}

/// A scene that has been read and checked. Adding it to the world can't fail.
pub struct PreparedScene {
    scene: Scene,
    entities: Vec<(EntityId, Entity)>,
    links: Vec<(EntityId, EntityId)>,
    resources: Vec<Box<dyn Component>>,
    /// Components for the bound entities. The engine adds them, because that may run hooks.
    pub adopted: Vec<(EntityId, Box<dyn Component>)>,
    dangling: u32,
}

impl PreparedScene {
    /// Allocates the scene's ids. This must be called before any other id is allocated.
    pub fn claim_ids(&self, world: &mut World) {
        world.storage.allocator.dangling = self.dangling;
        for _ in &self.scene.ids {
            world.storage.allocator.allocate();
        }
    }

    pub fn place(self, world: &mut World) -> Scene {
        world.storage.batch_tables(|storage| {
            for (id, entity) in self.entities {
                entity.__spawn(storage, id, None);
            }
        });
        for (child, parent) in self.links {
            world.storage.structure.hierarchy.link(child, Some(parent));
        }
        for resource in self.resources.into_iter().filter(|value| !is_flow_resource(&**value)) {
            world.resources.insert_loaded(resource);
        }
        self.scene
    }
}

pub fn read_scene(world: &World, text: &str, options: &SceneOptions) -> LoadResult<PreparedScene> {
    with_document(text, &world.catalog.settings, |document| {
        let values = Values::new(document, &world.catalog)?;
        refuse_other_forms(document, &values, world)?;
        // A scene doesn't use these keys, but they must be valid.
        SavedAllocator::read(document)?;
        document.read_or_default::<u64>("tick", document.outline.tick)?;
        document.read_or_default::<Vec<String>>("removed", document.outline.removed)?;
        document.read_or_default::<UnseenChanges>("changes", document.outline.changes)?;
        let mut headers = headers(document, &world.catalog)?;
        move_layers(document, &mut headers, options.layer)?;
        let mut ids: Vec<_> = headers.iter().map(|header| options.bound_entity(header)).collect();
        let mut new: Vec<_> = (0..ids.len()).filter(|&index| ids[index].is_none()).collect();
        // Children are ordered by id. So new ids are assigned in the order of the saved ids, or
        // else in the order of the file.
        let mut unused: Vec<_> =
            (0..new.len()).map(|skipped| world.storage.allocator.peek(skipped)).collect();
        unused.sort_unstable();
        new.sort_unstable_by_key(|&index| (headers[index].saved_id, index));
        for (&index, id) in new.iter().zip(unused) {
            ids[index] = Some(id);
        }
        let ids: Vec<_> = ids.into_iter().flatten().collect();
        let bound: Vec<_> = options.bound.iter().map(|&(_, id)| id).collect();
        let mut scene = Scene::default();
        for (header, &id) in headers.iter().zip(&ids) {
            if !bound.contains(&id) {
                scene.ids.push(id);
            }
            for name in [&header.label, &header.name].into_iter().flatten() {
                scene.names.entry(name.to_string()).or_insert(id);
            }
        }
        let purpose = Purpose::Scene(world.storage.allocator.dangling, &options.bound);
        let references = Rc::new(References::new(document, &headers, &ids, purpose)?);

        let first_indices: Vec<_> =
            bound.iter().map(|id| ids.iter().position(|other| other == id)).collect();
        let (mut entities, mut adopted) = (Vec::new(), Vec::new());
        let resources = with_resolver(references.clone(), || {
            let resources = values.resources(&references)?;
            for index in by_layer(&headers) {
                let (layer, name) = (headers[index].layer, headers[index].name().map(Box::from));
                let mut entity = Entity { layer, name, components: Vec::new() };
                values.components(index, &references, &mut entity.components)?;
                if !bound.contains(&ids[index]) {
                    entities.push((ids[index], entity));
                } else if first_indices.contains(&Some(index)) {
                    let values = entity.into_components().map(|value| (ids[index], value));
                    adopted.extend(
                        values.filter(|(_, value)| options.adopted.contains(&value.__value_id())),
                    );
                }
            }
            LoadResult::Ok(resources)
        })?;
        let links = parent_links(document, &ids, &bound, &*references)?;
        let is_unused = |name: &&String| scene.find(name).is_none() && !references.has_used(name);
        if let Some(name) = options.required.iter().find(is_unused) {
            let hint = match nearest(name, scene.names.keys().map(String::as_str)) {
                Some(nearest) => format!("did you mean {nearest:?}?"),
                None => "correct the name, or use `bind` if it is optional".to_owned(),
            };
            let problem = format!("the bound name {name:?} is not used in the file: {hint}");
            return Err(document.invalid(document.start(), None, problem));
        }
        let dangling = references.dangling();
        Ok(PreparedScene { scene, entities, links, resources, adopted, dangling })
    })
}

fn move_layers(
    document: &Document,
    headers: &mut [EntityHeader],
    to: Option<i32>,
) -> LoadResult<()> {
    let (Some(to), Some(lowest)) = (to, headers.iter().map(|header| header.layer).min()) else {
        return Ok(());
    };
    for (index, header) in headers.iter_mut().enumerate() {
        header.layer = to.checked_add_unsigned(header.layer.abs_diff(lowest)).ok_or_else(|| {
            let problem =
                format!("from layer {to} it would pass the highest layer: pick a lower one");
            let part = document.outline.entities[index].layer.unwrap_or(document.start());
            document.invalid(part, Some(index), problem)
        })?;
    }
    Ok(())
}

/// A save has one version for each name, so the world can't keep an unknown type in two forms. Two
/// stated versions are left for the save to report, since programs may rely on spawning those.
fn refuse_other_forms(document: &Document, values: &Values, world: &World) -> LoadResult<()> {
    if values.unknown_types().next().is_none() {
        return Ok(());
    }
    let has_other_version = |old: &Descriptor, new: &Descriptor| matches!((old.saving, new.saving), (Saving::Unknown(_, Some(a)), Saving::Unknown(_, Some(b))) if a != b);
    let EntityStorage { structure, stores, .. } = &*world.storage;
    let mut kept = hashbrown::HashMap::<&str, Descriptor>::new();
    for &span in &structure.tables.order {
        for store in structure.table(span.table).components().map(|id| stores.get(id)) {
            if let Saving::Unknown(name, _) = store.descriptor().saving
                && rows(world, span).any(|location| store.has(location))
            {
                kept.insert(name, *store.descriptor());
            }
        }
    }
    kept.extend(
        world
            .resources
            .sorted()
            .iter()
            .map(|value| value.__descriptor())
            .map(|descriptor| (descriptor.name(), descriptor)),
    );
    for (new, first) in values.unknown_types() {
        if let Some(old) =
            kept.get(new.name()).filter(|old| old.id != new.id && !has_other_version(old, new))
        {
            let problem = format!(
                "the world holds {}, and this file has {}, so the two couldn't be saved together: \
                 register the type, or make the files agree under \"versions\" and \"sparse\"",
                old.origin(),
                new.origin()
            );
            return Err(document.value_error(first, new.name(), LoadProblem::Invalid(problem)));
        }
    }
    Ok(())
}
