//! A list of changes.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EntityChange, SavedEntityChange, SavedWorldChange, WorldChange};
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::{read_value, write_value};

/// What rules return. A clone shares the changes, which are immutable.
///
/// They are applied in one order: entity changes first, by id, and for one entity as listed; then
/// world changes, as listed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Changes {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    entities: Vec<(EntityId, Arc<dyn SavedEntityChange>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) world: Vec<Arc<dyn SavedWorldChange>>,
}

impl Changes {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a change to one entity.
    pub fn push(&mut self, id: EntityId, change: impl EntityChange) {
        self.entities.push((id, Arc::new(change)));
    }

    /// Adds a change to the world.
    pub fn push_world(&mut self, change: impl WorldChange) {
        self.world.push(Arc::new(change));
    }

    /// Adds all of `later`. Its entity changes, too, will come before every world change.
    pub fn append(&mut self, mut later: Self) {
        self.entities.append(&mut later.entities);
        self.world.append(&mut later.world);
    }

    /// How many changes there are.
    pub fn len(&self) -> usize {
        self.entities.len() + self.world.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A list with the same outcome, in which changes that would be applied one right after the
    /// other are one, wherever their type's `combine` agrees.
    #[must_use]
    pub fn combined(&self) -> Self {
        let (mut entities, mut world) = (self.by_entity(), self.world.clone());
        entities.dedup_by(|(id, next), (kept_id, kept)| {
            id == kept_id && kept.__combine(&**next).map(|both| *kept = both).is_some()
        });
        world.dedup_by(|next, kept| kept.__combine(&**next).map(|both| *kept = both).is_some());
        Self { entities, world }
    }

    /// One line of JSON, as lossless as a save's. It is an error if it wouldn't be read again.
    pub fn to_json(&self) -> Result<String, Error> {
        let json = write_value("changes", self)?;
        Self::from_json(&json).map(|_| json)
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        read_value("changes", json)
    }

    /// By id, so that combining moves no change past another entity's: that could reorder rows.
    pub(super) fn by_entity(&self) -> Vec<(EntityId, Arc<dyn SavedEntityChange>)> {
        let mut entities = self.entities.clone();
        entities.sort_by_key(|&(id, _)| id);
        entities
    }
}

impl<C: EntityChange> FromIterator<(EntityId, C)> for Changes {
    fn from_iter<I: IntoIterator<Item = (EntityId, C)>>(changes: I) -> Self {
        let mut all = Self::new();
        changes.into_iter().for_each(|(id, change)| all.push(id, change));
        all
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json().unwrap_or_else(|error| error.to_string()))
    }
}
