//! Builds the JSON of each scene entity from its prefab, its placement in the map and its custom
//! properties, in that order.

use std::collections::BTreeMap;

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value, json};

use super::entity_spec::{Components, to_json};
use super::fields::{Fields, snake_case};
use super::{EntitySpec, Import, ObjectSpec, Region};
use crate::drawing::Color;
use crate::physics::Collider;

pub struct Builder<'a> {
    import: &'a Import,
    engine: &'a Engine,
    pub fields: Fields<'a>,
    /// Whether pictures at one depth are set slightly apart. Otherwise entity ids order them, and those
    /// of a level differ on each visit.
    separates_ties: bool,
    /// The name and the components of each class's prefab.
    prefabs: BTreeMap<String, Option<(String, Components)>>,
}

impl<'a> Builder<'a> {
    /// `ids` has the scene id for each spec's key.
    pub fn new(
        import: &'a Import,
        engine: &'a Engine,
        ids: BTreeMap<&'a str, String>,
        separates_ties: bool,
    ) -> Self {
        let fields = Fields::new(import, engine, ids);
        Self { import, engine, fields, separates_ties, prefabs: BTreeMap::new() }
    }

    fn prefab(&mut self, class: &str) -> Result<Option<(String, Components)>> {
        if !self.prefabs.contains_key(class) {
            let prefab = self.read_prefab(class)?;
            self.prefabs.insert(class.to_owned(), prefab);
        }
        Ok(self.prefabs[class].clone())
    }

    fn read_prefab(&self, class: &str) -> Result<Option<(String, Components)>> {
        let names = [Some(class.to_owned()), self.import.converts_case.then(|| snake_case(class))];
        let exists = |name: &String| self.engine.prefab_names().any(|other| other == name);
        let Some(name) = names.into_iter().flatten().find(exists) else {
            if !self.import.options.allows_missing_prefabs {
                // The engine's error suggests a similar name.
                self.engine.prefab_json(class).map_err(|error| {
                    anyhow!(
                        "{error} (to load such objects as they are, use \
                         `ImportOptions::allow_missing_prefabs`)"
                    )
                })?;
            }
            return Ok(None);
        };
        let texts = self.engine.prefab_json(&name)?.into_iter();
        let values = texts.map(|(name, json)| Ok((name, serde_json::from_str(&json)?)));
        Ok(Some((name, values.collect::<Result<_>>()?)))
    }

    pub fn entity(&mut self, id: Option<String>, spec: &EntitySpec) -> Result<Value> {
        let class = spec.object.as_ref().map(|it| &it.class).filter(|class| !class.is_empty());
        let (prefab, prefab_components) =
            class.map(|class| self.prefab(class)).transpose()?.flatten().unzip();
        let prefab_components = prefab_components.unwrap_or_default();
        let mut components = prefab_components.clone();
        merge_placement(&mut components, spec);
        if let Some(class) = class.filter(|_| prefab.is_none()) {
            components.insert("2d:class".into(), json!(class));
        }
        let shape = spec.object.as_ref().and_then(|object| {
            self.add_tile(&mut components, object);
            self.add_collider(&mut components, spec, object)
        });
        self.fields.apply(&mut components, spec)?;
        let names = || spec.properties.keys();
        if !names().any(|name| name == "shape" || name.starts_with("2d:collider.shape"))
            && let Some(Value::Object(collider)) = components.get_mut("2d:collider")
            && let Some(shape) = shape.and_then(|region| self.shape(region, spec))
        {
            collider.insert("shape".into(), shape);
            collider.remove("offset");
            let scale = prefab_components.get("2d:transform").and_then(|it| it["scale"].as_f64());
            if let Some(scale) = scale.filter(|&scale| scale != 1.0) {
                let problem = format!(
                    "its collider is {scale} times the size of its outline, because its prefab has that \
                     scale: give the prefab's sprite a `stretch` instead"
                );
                self.fields.warnings.add(&spec.description, problem);
            }
        }

        // Only the components that differ from the prefab's are written. Each replaces the prefab's
        // value, because a plain JSON object would be merged with it.
        components.retain(|name, value| prefab_components.get(name) != Some(value));
        if prefab.is_some() {
            for value in components.values_mut() {
                *value = json!({"$replace": value});
            }
        }
        let name = Some(&spec.name).filter(|name| !name.is_empty());
        let mut entity = json!({
            "id": id,
            "name": name,
            "layer": spec.layer,
            "prefab": prefab,
            "components": components,
        });
        if let Some(keys) = entity.as_object_mut() {
            keys.retain(|_, value| !value.is_null());
        }
        Ok(entity)
    }

    fn shape(&mut self, region: &Region, spec: &EntitySpec) -> Option<Value> {
        let warn = |problem| self.fields.warnings.add(&spec.description, problem);
        region.shape_or_edges(warn).map(|shape| to_json(&shape))
    }

    /// A prefab's sprite replaces the tile's picture, and a prefab's collider replaces the tile's shapes.
    fn add_tile(&self, components: &mut Components, object: &ObjectSpec) {
        let Some(mut tile) = object.tile.clone() else { return };
        let has_sprite = components.contains_key("2d:sprite");
        if components.contains_key("2d:collider") {
            tile.category = 0;
        }
        tile.visible &= !has_sprite;
        if self.separates_ties && tile.y_sort {
            tile.y_sort_offset += object.rank / 8.0;
        } else if self.separates_ties {
            tile.z += object.rank / 2.0;
        }
        if tile.blocks(glam::IVec2::ZERO) || !has_sprite {
            components.insert("2d:tile-map".into(), to_json(&tile));
        }
    }

    /// Gives a solid object a collider. Returns the region that is to be the shape of the entity's
    /// collider, if it has one once its properties are applied.
    fn add_collider<'s>(
        &mut self,
        components: &mut Components,
        spec: &EntitySpec,
        object: &'s ObjectSpec,
    ) -> Option<&'s Region> {
        let region = object.region.as_ref();
        if components.contains_key("2d:collider") {
            // A polyline is the route of something that moves, and not its shape.
            let is_route =
                matches!(region, Some(Region::Line(_))) && components.contains_key("2d:body");
            return region.filter(|_| object.has_own_shape && !is_route);
        }
        match region {
            Some(region) if object.style.solid == Some(true) => {
                self.shape(region, spec)?;
                let collider = Collider { one_way: object.style.one_way, ..Collider::default() };
                components.insert("2d:collider".into(), to_json(&collider));
            }
            None if object.is_explicitly_solid && object.tile.is_none() => {
                self.fields.warnings.add(
                    &spec.description,
                    "a point can't be solid: draw a shape, or give its prefab a collider",
                )
            }
            _ => {}
        }
        region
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
    if let (Some(Value::Object(sprite)), Some(ObjectSpec { style, tile, .. })) =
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
        let tile = tile.as_ref().map(|map| map.get(glam::IVec2::ZERO)).unwrap_or_default();
        for (key, is_flipped) in [("flip_x", tile.flip_x), ("flip_y", tile.flip_y)] {
            if is_flipped {
                let toggled = field(sprite, key) != true;
                sprite.insert(key.into(), toggled.into());
            }
        }
    }
}
