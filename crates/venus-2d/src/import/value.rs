//! The value of a custom property, before its references are resolved.

use std::collections::BTreeMap;

use crate::properties::Property;

pub type Values = BTreeMap<String, Value>;

#[derive(Clone, Debug)]
pub enum Value {
    /// Anything that has no parts.
    Plain(Property),
    /// A reference to the entity whose spec has this key.
    Object {
        key: String,
        /// The level that has it, in an editor whose references can lead to other levels.
        level: Option<String>,
    },
    List(Vec<Value>),
    Class(Values),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Plain(Property::Text(text.to_owned()))
    }

    /// Returns whether it has a reference from an editor whose references can lead to other levels.
    pub fn may_leave_level(&self) -> bool {
        match self {
            Self::Object { level, .. } => level.is_some(),
            Self::List(items) => items.iter().any(Self::may_leave_level),
            _ => false,
        }
    }

    /// Reads the value as a bool. Old maps have only strings, so "true" and 1 count too.
    pub fn as_flag(&self) -> Option<bool> {
        match self {
            Self::Plain(Property::Bool(flag)) => Some(*flag),
            Self::Plain(Property::Int(number @ (0 | 1))) => Some(*number == 1),
            Self::Plain(Property::Text(text)) => match &*text.trim().to_ascii_lowercase() {
                "true" | "1" => Some(true),
                "false" | "0" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}
