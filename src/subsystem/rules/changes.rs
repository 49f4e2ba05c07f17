//! A list of changes.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EntityChange, SavedEntityChange, SavedWorldChange, WorldChange};
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::{read_value, write_value};
use crate::world::DEFAULT_MAX_DEPTH;

/// The list of changes that a rule returns. Changes are immutable, so a clone of the list shares
/// them.
///
/// Entity changes are applied first, in order of entity id, and in list order for each entity.
/// World changes follow, in list order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Changes {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    entities: Vec<(EntityId, Arc<dyn SavedEntityChange>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) world: Vec<Arc<dyn SavedWorldChange>>,
}

impl Changes {
    /// Creates an empty list.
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

    /// Appends the changes in `later`. Its entity changes are also applied before every world
    /// change.
    pub fn append(&mut self, mut later: Self) {
        self.entities.append(&mut later.entities);
        self.world.append(&mut later.world);
    }

    /// Returns the number of changes.
    pub fn len(&self) -> usize {
        self.entities.len() + self.world.len()
    }

    /// Returns whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns a list with the same effect, in which changes that would be applied consecutively
    /// are merged wherever their type's `combine` allows it.
    #[must_use]
    pub fn combined(&self) -> Self {
        let (mut entities, mut world) = (self.by_entity(), self.world.clone());
        entities.dedup_by(|(id, next), (kept_id, kept)| {
            if id != kept_id {
                return false;
            }
            let Some(both) = kept.__combine(&**next) else { return false };
            *kept = both;
            true
        });
        world.dedup_by(|next, kept| {
            let Some(both) = kept.__combine(&**next) else { return false };
            *kept = both;
            true
        });
        Self { entities, world }
    }

    /// Returns the list as one line of JSON, in the lossless form that saves use.
    ///
    /// # Errors
    ///
    /// Returns [`Error::BadValue`] if a change can't be written, or can't be read back.
    pub fn to_json(&self) -> Result<String, Error> {
        write_value("changes", self, DEFAULT_MAX_DEPTH)
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    ///
    /// Returns [`Error::BadValue`] if the text is not JSON, names an unknown change, or has a value
    /// that doesn't fit its change.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        read_value("changes", json, DEFAULT_MAX_DEPTH)
    }

    /// Returns the entity changes sorted by id. Combining then never moves a change past another
    /// entity's change, which could reorder rows.
    pub(super) fn by_entity(&self) -> Vec<(EntityId, Arc<dyn SavedEntityChange>)> {
        let mut entities = self.entities.clone();
        entities.sort_by_key(|&(id, _)| id);
        entities
    }
}

impl<C: EntityChange> FromIterator<(EntityId, C)> for Changes {
    fn from_iter<I: IntoIterator<Item = (EntityId, C)>>(changes: I) -> Self {
        let mut all = Self::new();
        for (id, change) in changes {
            all.push(id, change);
        }
        all
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json().unwrap_or_else(|error| error.to_string()))
    }
}
