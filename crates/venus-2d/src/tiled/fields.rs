//! Turns drafts into a scene's entities: a prefab, what Tiled knows of it, and its properties.

use std::collections::BTreeMap;

use tiled::PropertyValue;
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value, json};

use super::draft::{Components, Draft, to_json};
use super::properties::color;
use crate::drawing::Color;
use crate::physics::Collider;

/// One for each draft, in order, with the id `INDEXv1`.
pub fn entities(drafts: &[Draft], engine: &Engine) -> Result<Vec<Value>> {
    let objects =
        drafts.iter().enumerate().filter_map(|(index, draft)| Some((draft.object?.0, index)));
    let types = engine.types().into_iter().map(|info| (info.name, info.default)).collect();
    let mut builder =
        Builder { engine, objects: objects.collect(), types, prefabs: BTreeMap::new() };
    let built = drafts.iter().enumerate().map(|(index, draft)| {
        builder.entity(index, draft).with_context(|| draft.description.clone())
    });
    built.collect()
}

struct Builder<'e> {
    engine: &'e Engine,
    /// From Tiled's ids to drafts.
    objects: BTreeMap<u32, usize>,
    /// With their defaults.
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

    fn entity(&mut self, index: usize, draft: &Draft) -> Result<Value> {
        let base =
            draft.prefab.as_deref().map(|name| self.prefab(name)).transpose()?.unwrap_or_default();
        let mut all = base.clone();
        merge_placement(&mut all, draft);
        add_tile_or_collider(&mut all, draft)?;
        let mut kept = Map::new();
        for (name, value) in &draft.properties {
            let set =
                self.set(&mut all, name, value).with_context(|| format!("property {name:?}"))?;
            if !set {
                kept.insert(name.clone(), self.json(value, true)?);
            }
        }
        if !kept.is_empty() {
            all.insert("2d:properties".into(), kept.into());
        }
        let has_own_shape = draft
            .properties
            .keys()
            .any(|name| name == "shape" || name.starts_with("2d:collider.shape"));
        if let (Some(region), Some(Value::Object(collider)), false) =
            (&draft.region, all.get_mut("2d:collider"), has_own_shape)
        {
            collider.insert("shape".into(), to_json(&region.shape()?));
            collider.remove("offset");
        }

        // Whole, since an object would be merged with the prefab's.
        all.retain(|name, value| base.get(name) != Some(value));
        all.values_mut()
            .filter(|_| draft.prefab.is_some())
            .for_each(|value| *value = json!({"$replace": value}));
        let name = Some(&draft.name).filter(|name| !name.is_empty());
        let mut entity = json!({"id": format!("{index}v1"), "name": name, "layer": draft.layer, "prefab": draft.prefab, "components": all});
        entity
            .as_object_mut()
            .into_iter()
            .for_each(|keys| keys.retain(|_, value| !value.is_null()));
        Ok(entity)
    }

    /// False for a property that names neither a component nor a field.
    fn set(&self, all: &mut Components, name: &str, value: &PropertyValue) -> Result<bool> {
        let mut path: Vec<&str> = name.split('.').collect();
        if !self.types.contains_key(path[0]) {
            let owners: Vec<_> = all
                .iter()
                .filter(|(_, fields)| fields.get(path[0]).is_some())
                .map(|(owner, _)| owner)
                .collect();
            match owners[..] {
                [] if path.len() == 1 => return Ok(false),
                // For its suggestion.
                [] => return self.engine.mask(&[path[0]], &[]).map(|_| false).map_err(Into::into),
                [owner] => path.insert(
                    0,
                    self.types.get_key_value(owner).context("the prefab's types are registered")?.0,
                ),
                [first, second, ..] => {
                    bail!("both {first:?} and {second:?} have that field: write \"{first}.{name}\"")
                }
            }
        }
        let default = || serde_json::from_str(self.types.get(path[0])?.as_deref()?).ok();
        let mut place = all.entry(path[0]).or_insert_with(|| default().unwrap_or_default());
        for step in &path[1..] {
            place = match place {
                Value::Array(items) => {
                    let index =
                        ["x", "y"].iter().position(|axis| axis == step).or(step.parse().ok());
                    index
                        .and_then(|index| items.get_mut(index))
                        .with_context(|| format!("the list has no item {step}"))?
                }
                Value::Object(_) | Value::Null => &mut place[step],
                _ => bail!("there is no field {step:?} within {place}"),
            };
        }
        assign(place, self.json(value, false)?);
        Ok(true)
    }

    /// `tagged` gives the form of a `Property`.
    fn json(&self, value: &PropertyValue, tagged: bool) -> Result<Value> {
        let (tag, json) = match value {
            PropertyValue::BoolValue(flag) => ("bool", json!(flag)),
            PropertyValue::IntValue(number) => ("int", json!(number)),
            // Through text, so that 0.1 stays 0.1 in an f64, and 3 fits a whole number's field.
            PropertyValue::FloatValue(number) => {
                ("float", number.to_string().parse().context("the number isn't finite")?)
            }
            PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => {
                ("text", json!(text))
            }
            PropertyValue::ColorValue(own) => ("color", to_json(&color(*own))),
            PropertyValue::ObjectValue(0) => ("object", to_json(&EntityId::NONE)),
            PropertyValue::ObjectValue(id) => {
                let index = self.objects.get(id).with_context(|| {
                    format!("a property names object {id}, which is gone: pick another")
                })?;
                ("object", json!(format!("{index}v1")))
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

/// Adds what the object's place in the map says to its prefab's components.
fn merge_placement(all: &mut Components, draft: &Draft) {
    let scale = all.get("2d:transform").and_then(|transform| transform.get("scale")).cloned();
    all.extend(draft.components.clone());
    if let Some(scale) = scale {
        all["2d:transform"]["scale"] = scale;
    }
    if let (Some(Value::Object(sprite)), Some((_, style))) =
        (all.get_mut("2d:sprite"), &draft.object)
    {
        let own = |key: &str| sprite.get(key).cloned().unwrap_or_default();
        let flips = draft.tile.as_ref().map(|map| map.get(glam::IVec2::ZERO)).unwrap_or_default();
        let tint: Color = serde_json::from_value(own("tint")).unwrap_or_default();
        let changes = [
            (
                "z",
                (style.z != 0.0)
                    .then(|| json!(own("z").as_f64().unwrap_or(0.0) + f64::from(style.z))),
            ),
            ("tint", (style.tint != Color::WHITE).then(|| to_json(&(tint * style.tint)))),
            ("visible", (!style.visible).then_some(false.into())),
            ("flip_x", flips.flip_x.then(|| json!(own("flip_x") != true))),
            ("flip_y", flips.flip_y.then(|| json!(own("flip_y") != true))),
        ];
        sprite
            .extend(changes.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    }
}

/// A prefab's sprite stands in for the tile's picture, and its collider for the tile's shapes.
fn add_tile_or_collider(all: &mut Components, draft: &Draft) -> Result<()> {
    let has_collider = all.contains_key("2d:collider");
    if let Some(mut tile) = draft.tile.clone() {
        tile.category = if has_collider { 0 } else { tile.category };
        tile.visible &= !all.contains_key("2d:sprite");
        if tile.blocks(glam::IVec2::ZERO) || !all.contains_key("2d:sprite") {
            all.insert("2d:tile-map".into(), to_json(&tile));
        }
    } else if !has_collider
        && draft.region.is_some()
        && draft.object.is_some_and(|(_, style)| style.solid == Some(true))
    {
        all.insert("2d:collider".into(), to_json(&Collider::default()));
    } else {
        ensure!(
            has_collider || !draft.insists_on_solid,
            "a point can't be solid: draw a shape, or give its prefab a collider"
        );
    }
    Ok(())
}

/// A class sets only its members. Text for a field that is none is read as JSON.
fn assign(place: &mut Value, new: Value) {
    match (place, new) {
        (Value::Object(fields), Value::Object(members)) => {
            members.into_iter().for_each(|(name, member)| {
                assign(fields.entry(name).or_insert(Value::Null), member)
            });
        }
        (place, Value::String(text))
            if !place.is_string() && (!place.is_null() || text.starts_with(['[', '{'])) =>
        {
            *place = serde_json::from_str(&text).unwrap_or(text.into());
        }
        (place, new) => *place = new,
    }
}
