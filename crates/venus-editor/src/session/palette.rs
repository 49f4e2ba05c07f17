//! The contents of the palette and of the pickers: types, prefabs, clips and levels.

use serde_json::{Map, Value, json};
use venus_2d::Picture;
use venus_2d::prelude::*;

pub fn picture(Picture { image, source, rotated, .. }: Picture) -> Value {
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
    let prefabs = engine.prefab_names().map(|name| {
        let components = engine.prefab_json(name).unwrap_or_default();
        let parts = components.get("2d:sprite").and_then(|sprite| thumbnail(engine, sprite));
        let map =
            components.get("2d:tile-map").and_then(|map| serde_json::from_str::<TileMap>(map).ok());
        let cell_size = map.filter(|map| !map.stretch).map(|map| map.cell_size);
        json!({"name": name, "parts": parts.unwrap_or_default(), "cell_size": cell_size})
    });
    json!({"types": types.collect::<Value>(), "prefabs": prefabs.collect::<Value>()})
}

/// Returns the first frame of each part of a sprite.
fn thumbnail(engine: &Engine, sprite: &str) -> Option<Vec<Value>> {
    let sprite: Sprite = serde_json::from_str(sprite).ok()?;
    let parts = sprite.parts.iter().filter_map(|part| {
        let sheet = engine.resource::<Sheets>().ok()?.get(&part.sheet)?;
        let mut json_part = picture(sheet.picture(sheet.clip(&part.clip)?.frame_at(0.0))?);
        json_part["offset"] = json!(part.offset);
        json_part["tint"] = json!(sprite.tint * part.tint);
        Some(json_part)
    });
    Some(parts.collect())
}

/// Returns what a field's `picker` hint can offer, apart from files.
pub fn choices(engine: &Engine) -> Value {
    let sheets = engine.resource::<Sheets>().into_iter().flat_map(Sheets::iter);
    let clips =
        Map::from_iter(sheets.map(|(name, sheet)| (name.to_owned(), json!(sheet.clip_names()))));
    json!({"clips": clips, "levels": Vec::from_iter(engine.level_names()), "prefabs": Vec::from_iter(engine.prefab_names())})
}
