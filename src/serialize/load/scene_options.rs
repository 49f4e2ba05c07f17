//! The options for spawning a scene or entering a level.

use super::ids::EntityHeader;
use crate::component::{Component, ComponentId};
use crate::entity::EntityId;
use crate::world::World;

/// Options for spawning a scene, or for [entering a level](crate::Engine::change_level).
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
    pub(super) layer: Option<i32>,
    /// What to add to each layer, if `layer` is not set.
    pub(crate) layer_shift: i32,
    pub(crate) bound: Vec<(String, EntityId)>,
    /// The bound names that the file must use.
    pub(super) required: Vec<String>,
    pub(super) adopted: Vec<ComponentId>,
    kept: Option<Vec<EntityId>>,
    /// Each entry's name, with the entity that arrives there.
    pub(crate) arrivals: Vec<(String, EntityId)>,
    /// Whether the file is only being checked, so that any name may be bound later.
    pub(crate) binds_all_names: bool,
    /// What the level's source says of itself.
    pub(crate) has_stable_ids: bool,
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

    /// Moves a live entity to the position of the file's entity named `entry`, and keeps it if the level
    /// is replaced. The position is that of a [`Positioned`](crate::Positioned) component, and the entry
    /// must have no parent.
    ///
    /// In a level that was visited before, the entry is where the player left it. If it is gone, it is
    /// where the file has it.
    #[doc(alias("entry", "spawn_point"))]
    pub fn arrive_at(mut self, entry: &str, id: EntityId) -> Self {
        self.arrivals.push((entry.to_owned(), id));
        self
    }

    /// Replaces the current level. Once the file has been read, every entity is despawned except
    /// `kept`, the bound entities, and the descendants of both.
    #[doc(alias = "change_scene")]
    pub fn replace_all_but(mut self, kept: impl IntoIterator<Item = EntityId>) -> Self {
        self.kept.get_or_insert_default().extend(kept);
        self
    }

    pub(super) fn bound_entity(&self, header: &EntityHeader) -> Option<EntityId> {
        let is_named = |name: &str| {
            [&header.label, &header.name].iter().any(|other| other.as_deref() == Some(name))
        };
        self.bound.iter().find(|(name, _)| is_named(name)).map(|&(_, id)| id)
    }

    /// Iterates over the entities that are kept, bound or arriving.
    pub(crate) fn travellers(&self) -> impl Iterator<Item = EntityId> {
        let named = self.bound.iter().chain(&self.arrivals).map(|&(_, id)| id);
        self.kept.iter().flatten().copied().chain(named)
    }

    /// Returns the entities to despawn before the scene is added.
    pub(crate) fn replaced(&self, world: &World) -> Vec<EntityId> {
        if self.kept.is_none() {
            return Vec::new();
        }
        let structure = &world.storage.structure;
        let mut survivors = hashbrown::HashSet::new();
        for id in self.travellers() {
            structure.hierarchy.append_tree(id, &mut Vec::new(), |id| survivors.insert(id));
        }
        structure.ids(&structure.tables.order).filter(|id| !survivors.contains(id)).collect()
    }
}
