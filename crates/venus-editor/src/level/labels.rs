//! Decides what a file calls each entity, so that its references load.
//!
//! A file with the key `"ids"` can use an entity's id. In any other file, an `"id"` is a name, and a
//! reference to an entity that has none needs one to be made up.

use std::collections::{HashMap, HashSet};

use venus_ecs::EntityId;

use super::save::{Save, SavedEntity, slot};
use crate::text::json::{self, parse_id};

/// A reference to a deleted entity is written with this added to its slot. A load renumbers it from 1,
/// which shows that it is a reference, and not some text such as "2v2".
pub const DELETED: u32 = 1_000_000;

/// The strings that look like ids but have turned out to be text, each with the entity that has it.
pub type Texts = HashSet<(Option<EntityId>, EntityId)>;

/// An entity's `"id"` and `"name"` in a file.
#[derive(Clone, Default, PartialEq)]
pub struct Label {
    pub id: Option<String>,
    pub name: Option<String>,
}

impl Label {
    pub fn read(typed: &str) -> Self {
        let keys = json::members(typed);
        let [id, name] = ["id", "name"].map(|key| json::string(keys.get(key)?));
        Self { id, name }
    }
}

pub struct Labels {
    pub has_saved_ids: bool,
    by_id: HashMap<EntityId, Label>,
    /// The entities that a typed reference may no longer find: the deleted, the renamed, and those whose
    /// name another has taken too.
    pub stale: HashSet<EntityId>,
    pub texts: Texts,
}

impl Labels {
    /// `typed` has the labels of the entities that are in the file.
    pub fn new(
        typed: &HashMap<EntityId, Label>,
        has_saved_ids: bool,
        old: &Save,
        new: &Save,
        texts: Texts,
    ) -> Self {
        let mut uses = HashMap::<&str, u32>::new();
        for name in new.entities.iter().filter_map(|entity| entity.name.as_deref()) {
            *uses.entry(name).or_default() += 1;
        }
        let is_stale = |before: &&SavedEntity| {
            new.entity(before.id).is_none_or(|now| {
                now.name != before.name || now.name.as_deref().is_some_and(|name| uses[name] > 1)
            })
        };
        let stale: HashSet<_> =
            old.entities.iter().filter(is_stale).map(|entity| entity.id).collect();
        let mut needed = HashSet::new();
        for entity in &new.entities {
            let is_edited = old.entity(entity.id).is_none_or(|before| {
                !before.has_values_of(entity) || before.parent != entity.parent
            });
            let references = json::ids_in(entity.components.get())
                .filter(|&id| !texts.contains(&(Some(entity.id), id)));
            needed.extend(
                references.chain(entity.parent).filter(|id| is_edited || stale.contains(id)),
            );
        }
        needed.extend(
            new.resources
                .values()
                .flat_map(|json| json::ids_in(json))
                .filter(|&id| !texts.contains(&(None, id))),
        );

        let mut taken: HashSet<String> = uses.keys().map(|name| (*name).to_owned()).collect();
        taken.extend(typed.values().filter_map(|label| label.id.clone()));
        let mut by_id = HashMap::new();
        for entity in &new.entities {
            let is_unique = entity
                .name
                .as_deref()
                .is_some_and(|name| uses[name] == 1 && parse_id(name).is_none());
            let mut label = match (typed.get(&entity.id), old.entity(entity.id)) {
                (Some(label), Some(before)) if before.name == entity.name => label.clone(),
                (Some(label), _) => renamed(label, entity, is_unique, has_saved_ids),
                (None, _) if has_saved_ids => {
                    Label { id: Some(entity.id.to_string()), name: entity.name.clone() }
                }
                (None, _) if is_unique => Label { id: entity.name.clone(), name: None },
                (None, _) => Label { id: None, name: entity.name.clone() },
            };
            if label.id.is_none() && !is_unique && needed.contains(&entity.id) {
                label.id = Some(if has_saved_ids {
                    entity.id.to_string()
                } else {
                    made_up(entity, &mut taken)
                });
            }
            by_id.insert(entity.id, label);
        }
        Self { has_saved_ids, by_id, stale, texts }
    }

    pub fn of(&self, id: EntityId) -> &Label {
        &self.by_id[&id]
    }

    /// Returns how the file refers to an entity, unless that is by its id.
    pub fn spell(&self, id: EntityId) -> Option<String> {
        match self.by_id.get(&id) {
            Some(label) => label.id.clone().or(label.name.clone()),
            None if self.has_saved_ids || id == EntityId::NONE => None,
            None => Some(format!("{}v0", DELETED.saturating_add(slot(id)))),
        }
    }
}

/// Puts the new name where the old one was, if it can be there.
fn renamed(typed: &Label, entity: &SavedEntity, is_unique: bool, has_saved_ids: bool) -> Label {
    let name = entity.name.clone();
    let is_id = typed.id.as_deref().is_some_and(|id| parse_id(id).is_some());
    match &typed.id {
        Some(_) if is_id && (has_saved_ids || name.is_some()) => {
            Label { id: typed.id.clone(), name }
        }
        Some(_) if is_unique => Label { name: typed.name.as_ref().and(name.clone()), id: name },
        _ => Label { id: None, name },
    }
}

/// Returns an `"id"` that nothing has. Only one that looks like an id can stand beside a `"name"`.
fn made_up(entity: &SavedEntity, taken: &mut HashSet<String>) -> String {
    let mut candidates = (slot(entity.id)..).map(|number| match entity.name {
        Some(_) => format!("{number}v1"),
        None => format!("{} {number}", entity.prefab.as_deref().unwrap_or("entity")),
    });
    candidates.find(|label| taken.insert(label.clone())).unwrap_or_default()
}
