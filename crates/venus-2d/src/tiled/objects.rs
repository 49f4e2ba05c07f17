//! Drafts the entity of one object.

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::draft::Draft;
use super::region::Region;
use super::style::Style;
use super::tilesets;
use crate::transform::Transform;

pub fn describe(object: &tiled::ObjectData) -> String {
    let name = (!object.name.is_empty()).then(|| format!(" {:?}", object.name));
    format!("object {}{}", object.id(), name.unwrap_or_default())
}

pub fn draft(object: &tiled::Object, style: &Style, sorts_by_y: bool) -> Result<Draft> {
    let mut draft = Draft::new(describe(object), &object.name, &object.properties);
    let (mut place, region) = Region::of(object)?;
    let mut class = object.user_type.clone();
    let style = style.of_object(object)?;
    if let Some(tile) = object.get_tile() {
        let size = if let Some(Region::Box(size)) = region { size } else { Vec2::ZERO };
        let (mut map, middle) = tilesets::of_object(&tile, size)?;
        place.position = Transform { position: vec2(object.x, object.y), ..place }.apply(middle);
        style.dress(&mut map);
        map.y_sort = sorts_by_y;
        // A tile's class and properties are its objects' defaults.
        if let Some(data) = tile.get_tile() {
            class = if class.is_empty() { data.user_type.clone() } else { class };
            let defaults = data.properties.iter().filter(|(name, _)| *name != "one_way");
            defaults.for_each(|(name, value)| {
                _ = draft.properties.entry(name.clone()).or_insert_with(|| value.clone())
            });
        }
        draft.tile = Some(map);
    } else if let Some(region) = region {
        draft.add("2d:region", &region);
        draft.region = Some(region);
    }
    draft.insists_on_solid =
        draft.properties.remove("solid").is_some() && style.solid == Some(true);
    (draft.object, draft.prefab) =
        (Some((object.id(), style)), Some(class).filter(|class| !class.is_empty()));
    draft.place(place, &style);
    Ok(draft)
}
