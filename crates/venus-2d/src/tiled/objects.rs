//! Makes the entity spec of one object.

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::entity_spec::EntitySpec;
use super::region::Region;
use super::style::Style;
use super::tilesets;
use crate::transform::Transform;

pub fn describe(object: &tiled::ObjectData) -> String {
    let name = (!object.name.is_empty()).then(|| format!(" {:?}", object.name));
    format!("object {}{}", object.id(), name.unwrap_or_default())
}

pub fn spec(object: &tiled::Object, style: &Style, sorts_by_y: bool) -> Result<EntitySpec> {
    let mut spec = EntitySpec::new(describe(object), &object.name, &object.properties);
    let (mut transform, region) = Region::of(object)?;
    let mut class = object.user_type.clone();
    let style = style.of_object(object)?;
    if let Some(tile) = object.get_tile() {
        let size = if let Some(Region::Box(size)) = region { size } else { Vec2::ZERO };
        let (mut map, center) = tilesets::of_object(&tile, size)?;
        transform.position =
            Transform { position: vec2(object.x, object.y), ..transform }.apply(center);
        style.apply_to(&mut map);
        map.y_sort = sorts_by_y;
        // A tile's class and properties are its objects' defaults.
        if let Some(data) = tile.get_tile() {
            if class.is_empty() {
                class = data.user_type.clone();
            }
            for (name, value) in data.properties.iter().filter(|(name, _)| *name != "one_way") {
                spec.properties.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        spec.tile = Some(map);
    } else if let Some(region) = region {
        spec.add("2d:region", &region);
        spec.region = Some(region);
    }
    spec.is_explicitly_solid =
        spec.properties.remove("solid").is_some() && style.solid == Some(true);
    spec.object = Some((object.id(), style));
    spec.prefab = Some(class).filter(|class| !class.is_empty());
    spec.place(transform, &style);
    Ok(spec)
}
