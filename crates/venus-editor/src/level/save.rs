//! Reads what the engine has saved, without knowing any of its types.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::value::RawValue;
use venus_ecs::prelude::*;

use crate::text::json::{self, Members};
use crate::text::update::overridden;

/// The resource in which a game remembers its levels. It changes as the game runs, but is never edited.
pub const LEVELS: &str = "venus:levels";

/// Whole values, by save name.
pub type Values = BTreeMap<String, String>;

pub struct Save<'s> {
    pub text: &'s str,
    pub keys: Members<'s>,
    pub prefabs: Members<'s>,
    pub resources: Values,
    pub entities: Vec<SavedEntity<'s>>,
    positions: HashMap<EntityId, usize>,
}

#[derive(Deserialize)]
pub struct SavedEntity<'s> {
    pub id: EntityId,
    pub name: Option<String>,
    pub parent: Option<EntityId>,
    pub layer: i32,
    pub prefab: Option<String>,
    #[serde(default)]
    pub without: Vec<String>,
    /// For an instance, these are its overrides.
    #[serde(borrow)]
    pub components: &'s RawValue,
}

impl SavedEntity<'_> {
    pub fn has_values_of(&self, other: &Self) -> bool {
        (&self.prefab, &self.without, self.components.get())
            == (&other.prefab, &other.without, other.components.get())
    }

    pub fn references(&self) -> impl Iterator<Item = EntityId> {
        json::ids_in(self.components.get()).chain(self.parent)
    }
}

impl<'s> Save<'s> {
    pub fn parse(text: &'s str) -> Result<Self> {
        let keys = json::members(text);
        let entities: Vec<SavedEntity> =
            serde_json::from_str(keys.get("entities").unwrap_or(&"[]"))?;
        let positions =
            entities.iter().enumerate().map(|(position, entity)| (entity.id, position)).collect();
        let prefabs = json::members(keys.get("prefabs").unwrap_or(&""));
        let resources = json::items(keys.get("resources").unwrap_or(&""))
            .into_iter()
            .filter(|item| item.key != LEVELS);
        let resources = resources.map(|item| (item.key, item.value.to_owned())).collect();
        Ok(Self { text, keys, prefabs, resources, entities, positions })
    }

    pub fn entity(&self, id: EntityId) -> Option<&SavedEntity<'s>> {
        self.positions.get(&id).map(|&position| &self.entities[position])
    }

    /// Returns the components of an entity's prefab.
    pub(super) fn inherited(&self, entity: &SavedEntity) -> Values {
        let prefab = entity.prefab.as_ref().and_then(|name| self.prefabs.get(name));
        json::items(prefab.unwrap_or(&""))
            .into_iter()
            .map(|item| (item.key, item.value.to_owned()))
            .collect()
    }

    pub(super) fn components(&self, entity: &SavedEntity) -> Values {
        let mut all = self.inherited(entity);
        all.retain(|name, _| !entity.without.contains(name));
        for item in json::items(entity.components.get()) {
            let whole = all
                .get(&item.key)
                .map_or(item.value.to_owned(), |inherited| overridden(inherited, item.value));
            all.insert(item.key, whole);
        }
        all
    }

    pub(super) fn has_other_prefabs(&self, other: &Self) -> bool {
        self.prefabs
            .iter()
            .any(|(name, own)| other.prefabs.get(name).is_some_and(|theirs| theirs != own))
    }

    /// Returns the entities in the order of the file that they were loaded from, or `None` if it has another
    /// number of them.
    pub(super) fn in_order_of(&self, file: &str) -> Option<Vec<(EntityId, Option<String>)>> {
        let keys = json::members(file);
        let saved_id = |entity| json::parse_id(&json::string(json::get(entity, "id")?)?);
        let entities = json::items(keys.get("entities")?).into_iter();
        let saved =
            Vec::from_iter(entities.map(|item| keys.get("ids").and_then(|_| saved_id(item.value))));
        // The others got the ids of the free list, from its end, and then new ones.
        let taken: HashSet<_> = saved.iter().flatten().collect();
        let free = keys.get("ids").and_then(|ids| json::get(ids, "free")).unwrap_or_default();
        let ranks: HashMap<_, _> = json::ids_in(free).zip(1..).collect();
        let mut others = Vec::from_iter(
            self.entities.iter().map(|entity| entity.id).filter(|id| !taken.contains(id)),
        );
        others.sort_by_key(|&id| (std::cmp::Reverse(ranks.get(&id).unwrap_or(&0)), slot(id)));
        let mut others = others.into_iter();
        let order = saved.iter().map(|saved| {
            let entity = self.entity(saved.or_else(|| others.next())?)?;
            Some((entity.id, entity.name.clone()))
        });
        order.collect::<Option<Vec<_>>>().filter(|order| order.len() == self.entities.len())
    }
}

/// Returns the number that an id is written with, before its `v`.
pub fn slot(id: EntityId) -> u32 {
    if id.slot() == EntityId::NONE.slot() { id.generation() - 1 } else { id.slot() as u32 }
}
