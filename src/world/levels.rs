//! The resource that says which levels are present, and remembers those that were left.
//!
//! Everything in it is shared between clones, so a snapshot costs the same however many levels were visited.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use venus_ecs_macros::Component;

use super::level_records::{Changes, EntityKey, EntityRecord, ValueTexts};
use super::{Clock, StateKey, scope_name};
use crate::component::{allocation, shared_allocation, vec_bytes};
use crate::entity::EntityId;
use crate::json::RawJson;
use crate::sort::collect_btree;

/// A marker component for an entity that no level remembers, and whose descendants none does.
///
/// An entity from the level's definition respawns at each entry, as defined. Any other is gone once
/// its level is left. To mark every entity of a type, give that type `#[component(requires(NotRemembered))]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "venus:not-remembered", sparse)]
#[doc(alias = "respawn")]
pub struct NotRemembered;

/// A marker component for an entity that belongs to no level. It and its descendants stay when any
/// level is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "venus:persistent", sparse)]
#[doc(alias = "DontDestroyOnLoad")]
pub struct Persistent;

/// The resource that holds the present levels, and what the player changed in those that were left.
///
/// [`define_level`](crate::Engine::define_level) inserts it. Read it like any resource.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "venus:levels", heap_size = Levels::heap_size, hints(resource, internal))]
#[serde(default)]
pub struct Levels {
    /// In the order of their entry.
    pub(crate) present: Arc<Vec<Arc<PresentLevel>>>,
    pub(crate) left: Arc<BTreeMap<String, Arc<LeftLevel>>>,
    /// The ids of absent entities that something refers to. Their slots are neither used nor free.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) reserved: Arc<BTreeSet<EntityId>>,
}

impl Levels {
    /// Returns the level that has been present for longest. After
    /// [`change_level`](crate::Engine::change_level), that is the only one.
    pub fn current(&self) -> Option<&str> {
        self.present().next()
    }

    /// Iterates over the levels that are present, in the order in which they were entered.
    pub fn present(&self) -> impl Iterator<Item = &str> {
        self.present.iter().map(|level| &*level.name)
    }

    /// Returns true if the level is present, or was left and has not been forgotten.
    pub fn has_visited(&self, name: &str) -> bool {
        self.find(name).is_some() || self.left.get(name).is_some_and(|level| !level.forgotten)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Arc<PresentLevel>> {
        self.present.iter().find(|level| level.name == name)
    }

    /// Returns the resource with this name for the level with this id, or `None` if nothing changes. A
    /// level with another id that has the name is called by its id, until it gets a name of its own.
    pub(crate) fn with_name(&self, id: &str, name: &str) -> Option<Self> {
        let new_name = |old: &str, own: &Option<String>| match own.as_deref()? {
            own if own == id => (old != name).then(|| name.to_owned()),
            own => (old == name).then(|| own.to_owned()),
        };
        let present = self.present.iter().map(|level| (&level.name, &level.id));
        let all = present.chain(self.left.iter().map(|(name, level)| (name, &level.id)));
        // What a level without an id remembers under that name must not be overwritten.
        if all.clone().any(|(old, own)| old == name && own.is_none())
            || all.clone().all(|(old, own)| new_name(old, own).is_none())
        {
            return None;
        }
        let mut new = self.clone();
        for level in Arc::make_mut(&mut new.present) {
            if let Some(name) = new_name(&level.name, &level.id) {
                Arc::make_mut(level).name = name;
            }
        }
        let left = self.left.iter().map(|(old, level)| {
            (new_name(old, &level.id).unwrap_or_else(|| old.clone()), level.clone())
        });
        new.left = Arc::new(collect_btree(left));
        Some(new)
    }

    /// Returns the resource with a note of this state's end in each level that it may affect, or `None`
    /// if there is no such level.
    pub(crate) fn after_end_of(&self, state: &StateKey) -> Option<Self> {
        let (scope, mut new) = (scope_name(&state.0), None::<Self>);
        for (name, level) in self.left.iter().filter(|(_, it)| !it.ended_states.contains(state)) {
            let has_timer =
                level.timers.iter().any(|it| it.runs_with.state.as_ref() == Some(state));
            if has_timer || level.entities.0.contains(&scope) {
                let mut level = LeftLevel::clone(level);
                level.ended_states.push(state.clone());
                let left = &mut new.get_or_insert_with(|| self.clone()).left;
                Arc::make_mut(left).insert(name.clone(), level.into());
            }
        }
        new
    }

    fn heap_size(&self, other: Option<&Self>) -> usize {
        let empty = Self::default();
        let other = other.unwrap_or(&empty);
        let is_shared = |level| other.present.iter().any(|other| Arc::ptr_eq(level, other));
        let present = self.present.iter().filter(|level| !is_shared(level));
        let mut bytes = present.map(|level| level.heap_size()).sum();
        if !Arc::ptr_eq(&self.left, &other.left) {
            for (name, level) in self.left.iter() {
                bytes += allocation(name.len()) + 2 * size_of::<(String, Arc<LeftLevel>)>();
                if !other.left.get(name).is_some_and(|other| Arc::ptr_eq(level, other)) {
                    bytes += size_of::<LeftLevel>() + level.entities.0.len();
                }
            }
        }
        if !Arc::ptr_eq(&self.reserved, &other.reserved) {
            bytes += 2 * size_of::<EntityId>() * self.reserved.len();
        }
        bytes
    }
}

impl std::fmt::Debug for Levels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let present: Vec<_> = self.present().collect();
        f.debug_struct("Levels")
            .field("present", &present)
            .field("left", &self.left.keys())
            .finish()
    }
}

/// The version of each type that is beyond version 1, as under a save's `"versions"`.
pub type TypeVersions = BTreeMap<String, Option<u32>>;

/// A level that is in the world, with its definition as it was at entry. Leaving compares with that, so
/// a patch that has come in between isn't mistaken for the player's doing.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PresentLevel {
    pub name: String,
    /// What `LevelSource::id` returned.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: [f32; 2],
    /// What `SceneOptions::on_layer` added to each layer.
    #[serde(skip_serializing_if = "is_default")]
    pub layer_shift: i32,
    #[serde(skip_serializing_if = "is_default")]
    pub bound: BTreeMap<String, EntityId>,
    /// The entities that arrived at an entry.
    #[serde(skip_serializing_if = "is_default")]
    pub arrived: Vec<EntityId>,
    /// Whether it took the place of all other levels.
    #[serde(skip_serializing_if = "is_default")]
    pub replaced_all: bool,
    /// Whether `forget_level` was called during this visit.
    #[serde(skip_serializing_if = "is_default")]
    pub forgotten: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub versions: TypeVersions,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: ValueTexts,
    /// The values that its `resources` had when another level, which names them too, was entered.
    #[serde(skip_serializing_if = "is_default")]
    pub replaced_resources: ValueTexts,
    pub defined: Arc<Vec<DefinedEntity>>,
    /// The entities that were left here on earlier visits.
    #[serde(skip_serializing_if = "is_default")]
    pub added: Vec<EntityId>,
    /// Whether this build wrote the values, so that equal values have equal text.
    #[serde(skip)]
    pub is_own_text: bool,
}

impl PresentLevel {
    fn heap_size(&self) -> usize {
        // A B-tree's smallest node has room for 11 entries.
        const NODE: usize = 11 * size_of::<(Arc<str>, RawJson)>();
        let values = self.defined.iter().flat_map(|entity| entity.components.values());
        vec_bytes(&self.defined)
            + self.defined.len() * allocation(NODE)
            + values.map(|value| shared_allocation(value.0.len())).sum::<usize>()
    }
}

/// An entity as its level defines it, with the ids of this visit.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DefinedEntity {
    pub in_file: EntityKey,
    pub entity: EntityId,
    /// Whether it had left the level before this visit.
    #[serde(skip_serializing_if = "is_default")]
    pub away: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub not_remembered: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub layer: i32,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Box<str>>,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<EntityId>,
    pub components: ValueTexts,
}

/// What differs from a level's definition. Its values hold the ids of the last visit.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct LeftLevel {
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: [f32; 2],
    #[serde(skip_serializing_if = "is_default")]
    pub bound: BTreeMap<String, EntityId>,
    /// Whether the level counts as unvisited, and is only listed for the sake of references.
    #[serde(skip_serializing_if = "is_default")]
    pub forgotten: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub versions: TypeVersions,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resources: Changes,
    /// A list of `EntityRecord`s. As text, it takes a tenth of the memory.
    pub entities: RawJson,
    /// The timers that its entities own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub timers: Vec<Clock>,
    /// The states that have ended since it was left, as far as its entities or timers may belong to them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ended_states: Vec<StateKey>,
    /// The ids that must stay valid for its sake.
    #[serde(skip_serializing_if = "is_default")]
    pub refers_to: BTreeSet<EntityId>,
}

impl LeftLevel {
    /// Returns whether the game had scoped the entity to a state that has ended since.
    pub fn has_ended_scope(&self, record: &EntityRecord) -> bool {
        self.ended_states.iter().any(|StateKey(states, state)| {
            record.components.get(&*scope_name(states)).is_some_and(|change| change.now == *state)
        })
    }
}

impl Default for LeftLevel {
    fn default() -> Self {
        let (offset, bound, forgotten, versions, resources) = Default::default();
        let (entities, (timers, ended_states, refers_to)) =
            (RawJson("[]".into()), Default::default());
        Self {
            id: None,
            offset,
            bound,
            forgotten,
            versions,
            resources,
            entities,
            timers,
            ended_states,
            refers_to,
        }
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
