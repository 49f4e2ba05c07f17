//! An engine's configuration: save settings, declared components, tables to reserve, prefabs, the
//! settings of levels, and the names of events, subsystems and handlers.
//!
//! Like the subsystems, the catalog is neither saved nor restored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ComponentSet, EventTypes, SaveSettings};
use crate::component::{Component, ComponentId, Descriptor};

#[derive(Clone, Default)]
pub struct Catalog {
    pub declared: BTreeMap<&'static str, &'static Descriptor>,
    pub reserved: Vec<Reservation>,
    pub reserved_slots: usize,
    pub settings: Arc<SaveSettings>,
    /// The prefabs are shared with snapshots, whose saves may refer to them.
    pub prefabs: Arc<BTreeMap<String, Prefab>>,
    pub events: EventTypes,
    pub level_areas: BTreeMap<String, LevelArea>,
    pub unremembered_levels: BTreeSet<String>,
    pub unremembered_types: Vec<ComponentId>,
    /// In the order of the schedule, which a `Tick` can't reach.
    pub subsystem_names: Vec<String>,
    pub handler_names: Vec<String>,
}

impl Catalog {
    /// Copies from `source` the parts that a save needs.
    pub fn copy_for_saving(&mut self, source: &Self) {
        self.settings.clone_from(&source.settings);
        self.prefabs.clone_from(&source.prefabs);
        if !self.declared.keys().eq(source.declared.keys()) {
            self.declared.clone_from(&source.declared);
        }
    }
}

/// The rectangle of the world that a level covers.
#[derive(Clone, Copy, Default)]
pub struct LevelArea {
    pub offset: [f32; 2],
    pub size: [f32; 2],
    pub floor: i32,
}

impl LevelArea {
    pub fn contains(&self, point: [f32; 2]) -> bool {
        (0..2).all(|axis| (0.0..self.size[axis]).contains(&(point[axis] - self.offset[axis])))
    }

    /// Returns how far the point is outside the area, along the axis on which that is more.
    pub fn distance_to(&self, point: [f32; 2]) -> f32 {
        let [x, y] = [0, 1].map(|axis| {
            let within = point[axis] - self.offset[axis];
            (-within).max(within - self.size[axis])
        });
        x.max(y)
    }
}

/// An archetype table to create in advance, with capacity for `rows` entities.
#[derive(Clone)]
pub struct Reservation {
    pub layer: i32,
    pub components: Vec<Descriptor>,
    pub rows: usize,
}

/// A template for entities. A prefab can extend a named prefab, and override it field by field.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Serialize, Deserialize, Component)]
/// #[component(save = "stats")]
/// struct Stats { speed: f32, damage: u32 }
///
/// let mut engine = Engine::new();
/// engine.define_prefab("goblin", Prefab::new().on_layer(1).with(Stats { speed: 2.0, damage: 1 }))?;
/// engine.define_prefab("chief", Prefab::from("goblin").set_json("stats.damage", 5))?;
///
/// let id = engine.spawn_prefab(Prefab::from("chief").set_json("stats.speed", 0.5))?;
/// assert_eq!(engine.get_json(id, "stats")?, r#"{"speed": 0.5, "damage": 5}"#);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "template", alias = "blueprint", alias = "PackedScene")]
pub struct Prefab {
    pub(crate) extends: Option<String>,
    pub(crate) layer: Option<i32>,
    /// Later parts override earlier ones.
    pub(crate) parts: Vec<PrefabPart>,
}

#[derive(Clone, Debug)]
pub enum PrefabPart {
    Value(Box<dyn Component>),
    /// `version` is `None` for the type's current version.
    Json {
        path: String,
        json: String,
        version: Option<u32>,
    },
}

impl PrefabPart {
    /// Returns the name of the component, or the path of the field, that it sets.
    pub fn path(&self) -> &str {
        match self {
            Self::Value(value) => value.name(),
            Self::Json { path, .. } => path,
        }
    }
}

impl Prefab {
    /// Creates an empty prefab. To extend a named prefab, use `Prefab::from("name")`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the layer that the prefab's entities are spawned on.
    pub fn on_layer(mut self, layer: i32) -> Self {
        self.layer = Some(layer);
        self
    }

    /// Adds a component or a tuple of components. Each one completely replaces any earlier value of
    /// its type. Every spawned entity gets its own clones.
    #[doc(alias = "insert", alias = "add")]
    pub fn with(mut self, components: impl ComponentSet) -> Self {
        components.__boxed(&mut |component| self.parts.push(PrefabPart::Value(component)));
        self
    }

    /// Sets a component or a field, such as `"body.pos.x"`, to the JSON in `json.to_string()`. A
    /// JSON string must include its quotes. An object overrides only the fields that it names.
    pub fn set_json(mut self, path: &str, json: impl ToString) -> Self {
        self.parts.push(PrefabPart::Json {
            path: path.to_owned(),
            json: json.to_string(),
            version: None,
        });
        self
    }
}

impl From<&str> for Prefab {
    fn from(name: &str) -> Self {
        Self { extends: Some(name.to_owned()), ..Self::default() }
    }
}
