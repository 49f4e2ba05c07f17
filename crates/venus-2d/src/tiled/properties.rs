//! Tiled's custom properties.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tiled::PropertyValue;
use venus_ecs::prelude::*;

use crate::drawing::Color;

/// The properties of a Tiled object, layer or map that set no field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:properties")]
pub struct Properties(pub BTreeMap<String, Property>);

/// One of [`Properties`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are Tiled's types")]
pub enum Property {
    Bool(bool),
    Int(i32),
    Float(f32),
    /// Also a file, as the map spells it.
    Text(String),
    Color(Color),
    Object(EntityId),
    List(Vec<Property>),
    Class(BTreeMap<String, Property>),
}

pub fn color(color: tiled::Color) -> Color {
    Color([color.red, color.green, color.blue, color.alpha])
}

pub fn flag(properties: &tiled::Properties, name: &str) -> Result<Option<bool>> {
    match properties.get(name) {
        Some(&PropertyValue::BoolValue(flag)) => Ok(Some(flag)),
        Some(_) => bail!("its property {name:?} must be a bool"),
        None => Ok(None),
    }
}
