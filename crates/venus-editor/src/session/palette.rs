//! What a designer picks from: component types, prefabs and tiles.

use serde_json::{Value, json};
use venus_2d::Picture;
use venus_2d::prelude::*;

use crate::refusal::{Answer, Refusal};

const MOST_TILES: usize = 4096;

fn picture(Picture { image, source, .. }: Picture) -> Value {
    json!({"image": *image, "source": [source.min.x, source.min.y, source.size().x, source.size().y]})
}

pub fn types(engine: &Engine) -> Value {
    let types =
        engine.types().into_iter().map(|info| json!({"name": info.name, "default": info.default}));
    let prefabs = engine
        .prefab_names()
        .map(|name| json!({"name": name, "parts": thumbnail(engine, name).unwrap_or_default()}));
    json!({"types": types.collect::<Value>(), "prefabs": prefabs.collect::<Value>()})
}

/// The first frame of each part of its sprite.
fn thumbnail(engine: &Engine, prefab: &str) -> Option<Vec<Value>> {
    let sprite: Sprite =
        serde_json::from_str(engine.prefab_json(prefab).ok()?.get("2d:sprite")?).ok()?;
    let parts = sprite.parts.iter().filter_map(|part| {
        let sheet = engine.resource::<Sheets>().ok()?.get(&part.sheet)?;
        let mut shown = picture(sheet.picture(sheet.clip(&part.clip)?.frame_at(0.0))?);
        (shown["offset"], shown["tint"]) = (json!(part.offset), json!(sprite.tint * part.tint));
        Some(shown)
    });
    Some(parts.collect())
}

/// A map's tiles in the order of their numbers, and the axes of its cells in the world.
pub fn tiles(engine: &Engine, id: EntityId) -> Answer {
    let map = engine
        .get::<TileMap>(id)
        .ok_or_else(|| Refusal::new(404, format!("entity {id} has no tile map")))?;
    let all = map
        .tilesets
        .iter()
        .flat_map(|tileset| (0..tileset.count).map(|index| picture(tileset.picture(index))));
    let place = Transform::in_world(engine, id);
    let [origin, right, down] =
        [IVec2::ZERO, IVec2::X, IVec2::Y].map(|cell| place.apply(map.cell_area(cell).min));
    Ok(
        json!({"tiles": all.take(MOST_TILES).collect::<Value>(), "origin": origin, "right": right - origin, "down": down - origin}),
    )
}
