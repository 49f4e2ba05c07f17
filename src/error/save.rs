//! The errors of saving a world.

use std::fmt;

use super::{Error, short_type_name};
use crate::id::EntityId;

/// The reason why a world can't be saved.
#[derive(Debug)]
#[non_exhaustive]
pub enum SaveError {
    /// These types in the world have neither `save` nor `transient`. They are sorted by name.
    Unregistered(Vec<Unregistered>),
    /// Several types have the same save name.
    #[non_exhaustive]
    NameClash {
        /// The save name.
        name: String,
        /// The types' full names.
        types: Vec<String>,
    },
    /// The linker dropped the type's registration, so the file wouldn't load.
    #[non_exhaustive]
    NotLinked {
        /// The type's full name.
        type_name: String,
    },
    /// The world holds values under a name that a load would drop.
    #[non_exhaustive]
    Dropped {
        /// The save name.
        name: String,
    },
    /// The file would exceed a limit in the [`SaveSettings`](crate::SaveSettings), so it wouldn't
    /// load.
    #[non_exhaustive]
    OverLimit {
        /// The setting's name.
        setting: &'static str,
        /// The value that the setting would need.
        found: usize,
        /// The setting's value.
        limit: usize,
    },
    /// A value can't be written, or would be different after loading.
    #[non_exhaustive]
    Value {
        /// The entity that has the component, or `None` for a resource.
        entity: Option<EntityId>,
        /// The component's or resource's save name.
        component: String,
        /// The path within the value, such as `pos.x`. It is empty for the whole value.
        field: String,
        /// What is wrong.
        reason: String,
    },
}

/// A type that a save would have lost.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unregistered {
    /// The type's full name.
    pub type_name: String,
    /// How many entities have a component of this type.
    pub entities: usize,
    /// One of those entities.
    pub example: Option<EntityId>,
    /// Whether the world has a resource of this type.
    pub resource: bool,
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("can't save")?;
        match self {
            Self::Unregistered(types) => {
                f.write_str(", since these types were never registered and would be lost:")?;
                for unregistered in types {
                    write!(f, "\n  {unregistered}")?;
                }
                f.write_str("\nTo leave a type out on purpose, add `#[component(transient)]`.")
            }
            Self::NameClash { name, types } => write!(f, ": {}", clash(name, types)),
            Self::NotLinked { type_name } => {
                write!(f, ": the linker dropped a type's entry: call `register::<{type_name}>()`")
            }
            Self::Dropped { name } => {
                write!(
                    f,
                    " {name:?}, which a load would drop: take it out of `SaveSettings::dropped`"
                )
            }
            Self::OverLimit { setting, found, limit } => {
                write!(
                    f,
                    ", since it wouldn't load: raise `{setting}` from {limit} to {found} or more"
                )
            }
            Self::Value { entity, component, field, reason } => {
                match entity {
                    Some(id) => write!(f, " entity {id}, component \"{component}\"")?,
                    None => write!(f, " resource \"{component}\"")?,
                }
                if !field.is_empty() {
                    write!(f, ", field `{field}`")?;
                }
                write!(f, ": {reason}")
            }
        }
    }
}

/// Returns the message for several types that share a save name.
pub fn clash(name: &str, types: &[String]) -> String {
    let types = types.join("` and `");
    format!("`{types}` are saved under one name, \"{name}\": give each its own")
}

impl fmt::Display for Unregistered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.type_name)?;
        match (self.entities, self.example) {
            (1, Some(id)) => write!(f, "on 1 entity, {id}")?,
            (count, Some(id)) => write!(f, "on {count} entities, such as {id}")?,
            (_, None) => {}
        }
        if self.resource {
            f.write_str(if self.entities > 0 { ", and a resource" } else { "a resource" })?;
        }
        let name = snake_case(&short_type_name(&self.type_name));
        f.write_str("): derive Serialize and Deserialize, and ")?;
        if self.type_name.contains('<') {
            write!(f, "call `register_as::<{}>(\"{name}\")`", short_type_name(&self.type_name))
        } else {
            write!(f, "add `#[component(save = \"{name}\")]`")
        }
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut in_word = false;
    for character in name.chars().filter(|character| character.is_alphanumeric()) {
        if character.is_uppercase() && in_word {
            snake.push('_');
        }
        in_word = !character.is_uppercase();
        snake.extend(character.to_lowercase());
    }
    snake
}

impl From<SaveError> for Error {
    fn from(error: SaveError) -> Self {
        Self::Save(Box::new(error))
    }
}
