//! Tiled's custom properties.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tiled::PropertyValue;
use venus_ecs::prelude::*;

use crate::drawing::Color;

/// The custom properties of a Tiled object, layer or map that don't set a component's field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:properties")]
pub struct Properties(pub BTreeMap<String, Property>);

/// The value of one of the [`Properties`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are Tiled's types")]
pub enum Property {
    Bool(bool),
    Int(i32),
    Float(f32),
    /// A string, or a file path as the map writes it.
    Text(String),
    Color(Color),
    Object(EntityId),
    List(Vec<Property>),
    Class(BTreeMap<String, Property>),
}

pub fn color(color: tiled::Color) -> Color {
    Color([color.red, color.green, color.blue, color.alpha])
}

/// Returns the value of a bool property, if it is set.
pub fn flag(properties: &tiled::Properties, name: &str) -> Result<Option<bool>> {
    match properties.get(name) {
        Some(&PropertyValue::BoolValue(flag)) => Ok(Some(flag)),
        Some(_) => bail!("its property {name:?} must be a bool"),
        None => Ok(None),
    }
}
