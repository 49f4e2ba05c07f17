//! Builds the JSON of each scene entity from its prefab, its placement in the map and its custom
//! properties, in that order.

use std::collections::BTreeMap;

use tiled::PropertyValue;
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value, json};

use super::entity_spec::{Components, EntitySpec, to_json};
use super::properties::color;
use crate::drawing::Color;
use crate::physics::Collider;

/// Returns one scene entity for each spec, in order. `ids` has the id of each.
pub fn scene_entities(
    specs: &[EntitySpec],
    ids: &[Option<String>],
    engine: &Engine,
) -> Result<Vec<Value>> {
    let objects =
        specs.iter().zip(ids).filter_map(|(spec, id)| Some((spec.object?.0, id.as_deref()?)));
    let types = engine.types().into_iter().map(|info| (info.name, info.default)).collect();
    let mut builder =
        Builder { engine, objects: objects.collect(), types, prefabs: BTreeMap::new() };
    let built = specs.iter().zip(ids).map(|(spec, id)| {
        builder.entity(id.as_deref(), spec).with_context(|| spec.description.clone())
    });
    built.collect()
}

struct Builder<'e> {
    engine: &'e Engine,
    /// Maps Tiled's object ids to those in the scene.
    objects: BTreeMap<u32, &'e str>,
    /// The save name of each registered type, with the JSON of its default value if it has one.
    types: BTreeMap<String, Option<String>>,
    prefabs: BTreeMap<String, Components>,
}

impl Builder<'_> {
    fn prefab(&mut self, name: &str) -> Result<Components> {
        if !self.prefabs.contains_key(name) {
            let texts = self.engine.prefab_json(name)?.into_iter();
            let values = texts.map(|(name, json)| Ok((name, serde_json::from_str(&json)?)));
            self.prefabs.insert(name.to_owned(), values.collect::<Result<_>>()?);
        }
        Ok(self.prefabs[name].clone())
    }

    fn entity(&mut self, id: Option<&str>, spec: &EntitySpec) -> Result<Value> {
        let prefab_components =
            spec.prefab.as_deref().map(|name| self.prefab(name)).transpose()?.unwrap_or_default();
        let mut components = prefab_components.clone();
        merge_placement(&mut components, spec);
        add_tile_or_collider(&mut components, spec)?;
        let mut custom_properties = Map::new();
        for (name, value) in &spec.properties {
            let is_set = self
                .set_field(&mut components, name, value)
                .with_context(|| format!("property {name:?}"))?;
            if !is_set {
                custom_properties.insert(name.clone(), self.json(value, true)?);
            }
        }
        if !custom_properties.is_empty() {
            components.insert("2d:properties".into(), custom_properties.into());
        }
        let has_own_shape = spec
            .properties
            .keys()
            .any(|name| name == "shape" || name.starts_with("2d:collider.shape"));
        if !has_own_shape
            && let Some(region) = &spec.region
            && let Some(Value::Object(collider)) = components.get_mut("2d:collider")
        {
            collider.insert("shape".into(), to_json(&region.shape()?));
            collider.remove("offset");
        }

        // Only the components that differ from the prefab's are written. Each replaces the prefab's
        // value, because a plain JSON object would be merged with it.
        components.retain(|name, value| prefab_components.get(name) != Some(value));
        if spec.prefab.is_some() {
            for value in components.values_mut() {
                *value = json!({"$replace": value});
            }
        }
        let name = Some(&spec.name).filter(|name| !name.is_empty());
        let mut entity = json!({
            "id": id,
            "name": name,
            "layer": spec.layer,
            "prefab": spec.prefab,
            "components": components,
        });
        if let Some(keys) = entity.as_object_mut() {
            keys.retain(|_, value| !value.is_null());
        }
        Ok(entity)
    }

    /// Sets the component or field that a property names. Returns false if it names neither.
    fn set_field(
        &self,
        components: &mut Components,
        name: &str,
        value: &PropertyValue,
    ) -> Result<bool> {
        let mut path: Vec<&str> = name.split('.').collect();
        if !self.types.contains_key(path[0]) {
            let owners: Vec<_> = components
                .iter()
                .filter(|(_, fields)| fields.get(path[0]).is_some())
                .map(|(owner, _)| owner)
                .collect();
            match owners[..] {
                [] if path.len() == 1 => return Ok(false),
                [] => {
                    // This fails for an unknown type, with an error that suggests a similar name.
                    self.engine.mask(&[path[0]], &[])?;
                    return Ok(false);
                }
                [owner] => path.insert(
                    0,
                    self.types
                        .get_key_value(owner)
                        .context("the component that has this field isn't registered")?
                        .0,
                ),
                [first, second, ..] => {
                    bail!("both {first:?} and {second:?} have that field: write \"{first}.{name}\"")
                }
            }
        }
        let default = || serde_json::from_str(self.types.get(path[0])?.as_deref()?).ok();
        let mut target = components.entry(path[0]).or_insert_with(|| default().unwrap_or_default());
        for segment in &path[1..] {
            target = match target {
                Value::Array(items) => {
                    let index =
                        ["x", "y"].iter().position(|axis| axis == segment).or(segment.parse().ok());
                    index
                        .and_then(|index| items.get_mut(index))
                        .with_context(|| format!("the list has no item {segment}"))?
                }
                Value::Object(_) | Value::Null => &mut target[segment],
                _ => bail!("there is no field {segment:?} within {target}"),
            };
        }
        assign(target, self.json(value, false)?);
        Ok(true)
    }

    /// Converts a property's value to JSON. With `tagged`, the result has the form of a `Property`.
    fn json(&self, value: &PropertyValue, tagged: bool) -> Result<Value> {
        let (tag, json) = match value {
            PropertyValue::BoolValue(flag) => ("bool", json!(flag)),
            PropertyValue::IntValue(number) => ("int", json!(number)),
            // The number is converted through a string, so that 0.1 stays 0.1 in an `f64` field and
            // 3 fits an integer field.
            PropertyValue::FloatValue(number) => {
                ("float", number.to_string().parse().context("the number isn't finite")?)
            }
            PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => {
                ("text", json!(text))
            }
            PropertyValue::ColorValue(own) => ("color", to_json(&color(*own))),
            PropertyValue::ObjectValue(0) => ("object", to_json(&EntityId::NONE)),
            PropertyValue::ObjectValue(id) => {
                let target = self.objects.get(id).with_context(|| {
                    format!(
                        "a property refers to object {id}, which isn't in the map: pick another"
                    )
                })?;
                ("object", json!(target))
            }
            PropertyValue::ListValue(items) => {
                ("list", items.iter().map(|item| self.json(item, tagged)).collect::<Result<_>>()?)
            }
            PropertyValue::ClassValue { properties, .. } => {
                let sorted: BTreeMap<_, _> = properties.iter().collect();
                let members = sorted
                    .into_iter()
                    .map(|(name, value)| Ok((name.clone(), self.json(value, tagged)?)));
                ("class", Value::Object(members.collect::<Result<_>>()?))
            }
        };
        Ok(if tagged { json!({tag: json}) } else { json })
    }
}

/// Applies the object's transform, its layer's style and its flips to the prefab's components.
fn merge_placement(components: &mut Components, spec: &EntitySpec) {
    let scale =
        components.get("2d:transform").and_then(|transform| transform.get("scale")).cloned();
    components.extend(spec.components.clone());
    if let Some(scale) = scale {
        components["2d:transform"]["scale"] = scale;
    }
    if let (Some(Value::Object(sprite)), Some((_, style))) =
        (components.get_mut("2d:sprite"), &spec.object)
    {
        let field = |sprite: &Map<_, _>, key: &str| sprite.get(key).cloned().unwrap_or_default();
        if style.z != 0.0 {
            let z = field(sprite, "z").as_f64().unwrap_or(0.0) + f64::from(style.z);
            sprite.insert("z".into(), json!(z));
        }
        if style.tint != Color::WHITE {
            let tint: Color = serde_json::from_value(field(sprite, "tint")).unwrap_or_default();
            sprite.insert("tint".into(), to_json(&(tint * style.tint)));
        }
        if !style.visible {
            sprite.insert("visible".into(), false.into());
        }
        let tile = spec.tile.as_ref().map(|map| map.get(glam::IVec2::ZERO)).unwrap_or_default();
        for (key, is_flipped) in [("flip_x", tile.flip_x), ("flip_y", tile.flip_y)] {
            if is_flipped {
                let toggled = field(sprite, key) != true;
                sprite.insert(key.into(), toggled.into());
            }
        }
    }
}

/// Adds a tile object's tile, or a solid object's collider. A prefab's sprite replaces the tile's
/// picture, and a prefab's collider replaces the tile's shapes.
fn add_tile_or_collider(components: &mut Components, spec: &EntitySpec) -> Result<()> {
    let has_collider = components.contains_key("2d:collider");
    if let Some(mut tile) = spec.tile.clone() {
        if has_collider {
            tile.category = 0;
        }
        tile.visible &= !components.contains_key("2d:sprite");
        if tile.blocks(glam::IVec2::ZERO) || !components.contains_key("2d:sprite") {
            components.insert("2d:tile-map".into(), to_json(&tile));
        }
    } else if !has_collider
        && spec.region.is_some()
        && spec.object.is_some_and(|(_, style)| style.solid == Some(true))
    {
        components.insert("2d:collider".into(), to_json(&Collider::default()));
    } else {
        ensure!(
            has_collider || !spec.is_explicitly_solid,
            "a point can't be solid: draw a shape, or give its prefab a collider"
        );
    }
    Ok(())
}

/// Assigns a property's value. A class sets only its own members. A string is parsed as JSON if the
/// field isn't a string.
fn assign(target: &mut Value, new: Value) {
    match (target, new) {
        (Value::Object(fields), Value::Object(members)) => {
            for (name, member) in members {
                assign(fields.entry(name).or_insert(Value::Null), member);
            }
        }
        (target, Value::String(text))
            if !target.is_string() && (!target.is_null() || text.starts_with(['[', '{'])) =>
        {
            *target = serde_json::from_str(&text).unwrap_or(text.into());
        }
        (target, new) => *target = new,
    }
}
