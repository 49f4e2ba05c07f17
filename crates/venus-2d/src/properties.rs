//! What a level editor says about an entity or a tile, for the game to read.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::drawing::{Color, Picture};

/// The custom properties of an object, layer, map or tile from Tiled or LDtk. An entity has only
/// those that don't set a component's field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:properties")]
pub struct Properties(pub BTreeMap<String, Property>);

/// The value of one of the [`Properties`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the editors' types")]
pub enum Property {
    Bool(bool),
    Int(i32),
    Float(f32),
    /// A string, an enum's value, or a file path as the map writes it.
    Text(String),
    Color(Color),
    Object(EntityId),
    List(Vec<Property>),
    Class(BTreeMap<String, Property>),
    /// A position in the world.
    Point(Vec2),
    Picture(Picture),
    /// An item of a list that has no value.
    Null,
}

/// The class of a layer or map from Tiled, or of an object whose class
/// [has no prefab](crate::ImportOptions::allow_missing_prefabs).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Component)]
#[component(save = "2d:class")]
pub struct Class(pub String);

impl Properties {
    pub(crate) fn heap_size(&self) -> usize {
        members_size(&self.0)
    }
}

/// A node of a `BTreeMap` has room for 11 entries, and holds at least 5.
fn members_size(members: &BTreeMap<String, Property>) -> usize {
    let contents = members.iter().map(|(name, value)| name.len() + value.heap_size());
    members.len().div_ceil(5) * 11 * size_of::<(String, Property)>() + contents.sum::<usize>()
}

impl Property {
    fn heap_size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => {
                size_of_val(&items[..]) + items.iter().map(Self::heap_size).sum::<usize>()
            }
            Self::Class(members) => members_size(members),
            _ => 0,
        }
    }
}
