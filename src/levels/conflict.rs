//! The report of a remembered change that a patch has left no place for.

use std::fmt;

/// A change that the player made to a level, and that doesn't fit its patched definition. The level
/// was entered without it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "misfit")]
pub struct LevelConflict {
    /// The entity's name or id in the level's file. It is `None` for a resource, and for an entity
    /// that has neither.
    pub entity: Option<String>,
    /// The save name of the component or resource, and the field within it, as in `chest.items.3`.
    /// It is empty for the whole entity.
    pub path: String,
    /// Why the change doesn't fit.
    pub reason: String,
    /// The JSON that the save held of the entity or the resource, from which a game can make amends.
    pub remembered: String,
}

impl fmt::Display for LevelConflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.entity, &*self.path) {
            (Some(entity), "") => write!(f, "entity {entity:?}"),
            (Some(entity), path) => write!(f, "entity {entity:?}, `{path}`"),
            (None, "") => f.write_str("an entity without a name"),
            (None, path) => write!(f, "`{path}`"),
        }?;
        write!(f, ": {}", self.reason)
    }
}

/// A conflict's path and reason.
pub type Misfit = (String, String);

/// Returns the conflicts for the misfits of one entity or resource, of which the save held `remembered`.
pub fn conflicts(
    entity: Option<&str>,
    remembered: &impl serde::Serialize,
    misfits: Vec<Misfit>,
) -> impl Iterator<Item = LevelConflict> {
    misfits.into_iter().map(move |(path, reason)| LevelConflict {
        entity: entity.map(str::to_owned),
        path,
        reason,
        remembered: crate::json::plain_json(remembered),
    })
}
