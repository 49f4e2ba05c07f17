//! The contents of the palette: component types, prefabs and tiles.

use serde_json::{Value, json};
use venus_2d::Picture;
use venus_2d::prelude::*;

use crate::error::{ApiError, ApiResult};

const MAX_TILES: usize = 4096;

fn picture(Picture { image, source, rotated, .. }: Picture) -> Value {
    let (min, size) = (source.min, source.size());
    let mut picture = json!({"image": *image, "source": [min.x, min.y, size.x, size.y]});
    if rotated {
        picture["rotated"] = true.into();
    }
    picture
}

pub fn types(engine: &Engine) -> Value {
    let types =
        engine.types().into_iter().map(|info| json!({"name": info.name, "default": info.default}));
    let prefabs = engine
        .prefab_names()
        .map(|name| json!({"name": name, "parts": thumbnail(engine, name).unwrap_or_default()}));
    json!({"types": types.collect::<Value>(), "prefabs": prefabs.collect::<Value>()})
}

/// Returns the first frame of each part of the prefab's sprite.
fn thumbnail(engine: &Engine, prefab: &str) -> Option<Vec<Value>> {
    let sprite: Sprite =
        serde_json::from_str(engine.prefab_json(prefab).ok()?.get("2d:sprite")?).ok()?;
    let parts = sprite.parts.iter().filter_map(|part| {
        let sheet = engine.resource::<Sheets>().ok()?.get(&part.sheet)?;
        let mut json_part = picture(sheet.picture(sheet.clip(&part.clip)?.frame_at(0.0))?);
        json_part["offset"] = json!(part.offset);
        json_part["tint"] = json!(sprite.tint * part.tint);
        Some(json_part)
    });
    Some(parts.collect())
}

/// Returns a map's tiles in the order of their numbers, and its grid in world space.
///
/// The box of a cell starts at `origin + x * right + y * down`, plus `oddColumn` if x is odd and
/// `oddRow` if y is. Its `sides` and the cell's `outline` are relative to that corner.
pub fn tiles(engine: &Engine, id: EntityId) -> ApiResult {
    let map = engine
        .get::<TileMap>(id)
        .ok_or_else(|| ApiError::new(404, format!("entity {id} has no tile map")))?;
    let all = map
        .tilesets
        .iter()
        .flat_map(|tileset| (0..tileset.count).map(|index| picture(tileset.picture(index))));
    let transform = Transform::in_world(engine, id);
    let corner = |x, y| transform.apply(map.cell_area(ivec2(x, y)).min);
    let (origin, area) = (corner(0, 0), map.cell_area(IVec2::ZERO));
    let [right, down] = [corner(2, 0), corner(0, 2)].map(|it| (it - origin) / 2.0);
    let relative = |point| transform.apply(point) - origin;
    Ok(json!({
        "tiles": all.take(MAX_TILES).collect::<Value>(),
        "origin": origin,
        "right": right,
        "down": down,
        "oddColumn": corner(1, 0) - origin - right,
        "oddRow": corner(0, 1) - origin - down,
        "sides": [relative(area.min.with_x(area.max.x)), relative(area.min.with_y(area.max.y))],
        "outline": Vec::from_iter(map.cell_corners(IVec2::ZERO).into_iter().map(relative)),
    }))
}
