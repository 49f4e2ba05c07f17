//! What a level that was left remembers of one entity.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::levels::is_default;
use crate::entity::EntityId;
use crate::json::RawJson;

/// Values by save name.
pub type ValueTexts = BTreeMap<Arc<str>, RawJson>;
pub type Changes = BTreeMap<Arc<str>, ValueChange>;

/// What finds an entity again in another version of its level's file.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct EntityKey {
    /// Its name, if no other entity in the file has that.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Box<str>>,
    /// Its `"id"`, unless that is its name.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<Box<str>>,
    /// The hash of its text, and how many before it have the same. Only an entity without a unique name
    /// has this, and only if it has no id, or one that may be another's in the next version of the file.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<(u64, u32)>,
}

impl EntityKey {
    pub fn is_called(&self, name: &str) -> bool {
        [&self.name, &self.id].iter().any(|own| own.as_deref() == Some(name))
    }

    pub fn label(&self) -> Option<&str> {
        self.name.as_deref().or(self.id.as_deref())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whereabouts {
    #[default]
    Here,
    Gone,
    /// It has left the level, and lives on under its id.
    Away,
    /// Like `Away`, but it respawns if it is not in the world at entry.
    AwayUntilGone,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EntityRecord {
    /// `None` for an entity that was added to the level.
    #[serde(skip_serializing_if = "is_default")]
    pub in_file: Option<EntityKey>,
    #[serde(skip_serializing_if = "is_default")]
    pub is: Whereabouts,
    /// Its id on the last visit, if anything refers to that.
    #[serde(skip_serializing_if = "is_default")]
    pub entity: Option<EntityId>,
    #[serde(skip_serializing_if = "is_default")]
    pub layer: Option<i32>,
    /// It is empty if the entity has lost its name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Box<str>>,
    /// Given if the entity had a parent in the definition or at leaving, since its position depends on it.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<ParentChange>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub components: Changes,
    /// For an entity that is away, its values in the definition that it was spawned from.
    #[serde(skip_serializing_if = "is_default")]
    pub defined: ValueTexts,
    #[serde(skip_serializing_if = "is_default")]
    pub without: Vec<Arc<str>>,
}

impl EntityRecord {
    /// Returns whether the entity stayed in the level, and differs from its definition.
    pub fn has_changes(&self) -> bool {
        self.layer.is_some()
            || self.name.is_some()
            || self.parent.is_some_and(|parent| parent.was != parent.now)
            || !self.components.is_empty()
            || !self.without.is_empty()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ParentChange {
    pub was: Option<EntityId>,
    pub now: Option<EntityId>,
}

/// A changed value. It has the whole of the old one, since a migration takes only whole values.
#[derive(Clone, Serialize, Deserialize)]
pub struct ValueChange {
    /// `None` for a value that the definition lacked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<RawJson>,
    /// The fields that differ from `was`, as in an override of a prefab. Without `was`, the whole value.
    pub now: RawJson,
    /// Whether both went through `json::shorten`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shortened: bool,
}
