//! Describes tile maps: where they are, their tilesets and grids, and their cells.

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;

use super::list::label;
use super::painting::rectangle;
use super::palette::picture;
use crate::error::{ApiError, ApiResult};

/// An empty map is shown as a rectangle of this many cells.
const EMPTY_CELLS: Vec2 = vec2(12.0, 8.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellQuery {
    id: EntityId,
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

fn map_of(engine: &Engine, id: EntityId) -> ApiResult<&TileMap> {
    engine
        .get::<TileMap>(id)
        .ok_or_else(|| ApiError::new(404, format!("entity {id} has no tile map")))
}

/// Lists the tile layers, in the order in which they are drawn. A stretched map is a tile object instead.
pub fn maps(engine: &Engine) -> Value {
    let layers = engine.query::<(EntityId, &TileMap)>().filter(|(_, map)| !map.stretch);
    let mut layers =
        Vec::from_iter(layers.filter_map(|(id, map)| Some((engine.entity(id)?.layer(), map, id))));
    layers.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.z.total_cmp(&b.1.z)).then(a.2.cmp(&b.2)));
    let described = layers.into_iter().map(|(layer, map, id)| {
        let (transform, bounds) = (Transform::in_world(engine, id), map.bounds());
        let Rect { min, max } = bounds.unwrap_or(Rect { min: map.origin, max: map.origin + map.cell_size * EMPTY_CELLS });
        json!({
            "id": id,
            "label": label(engine, id),
            "layer": layer,
            "is_empty": bounds.is_none(),
            "corners": ([min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| transform.apply(corner))),
            "origin": transform.apply(map.origin),
            "cell_size": map.cell_size * transform.scale,
            "parallax": engine.get::<Parallax>(id).map_or(Vec2::ONE, |parallax| parallax.0),
        })
    });
    described.collect()
}

/// Returns the tiles in a rectangle of cells, row by row.
pub fn cells(engine: &Engine, CellQuery { id, left, top, right, bottom }: CellQuery) -> ApiResult {
    let (map, cells) = (map_of(engine, id)?, rectangle([ivec2(left, top), ivec2(right, bottom)])?);
    let rows = cells.chunk_by(|a, b| a.y == b.y);
    Ok(rows
        .map(|row| row.iter().map(|&cell| map.get(cell).to_string()).collect::<Value>())
        .collect())
}

/// Returns a map's tiles in the order of their numbers, and its grid in world space.
///
/// The box of a cell starts at `origin + x * right + y * down`, plus `oddColumn` if x is odd and
/// `oddRow` if y is. Its `sides` and the cell's `outline` are relative to that corner.
pub fn tiles(engine: &Engine, id: EntityId) -> ApiResult {
    let map = map_of(engine, id)?;
    let all = map.tilesets.iter().flat_map(|tileset| {
        (0..tileset.count).map(|index| {
            let mut tile = picture(tileset.picture(index));
            if let Some(color) = tileset.tiles.get(&index).and_then(|info| info.color) {
                tile["tint"] = json!(color);
            }
            tile
        })
    });
    let tilesets = map.tilesets.iter().map(|Tileset { image, columns, count, .. }| json!({"image": **image, "columns": columns, "count": count}));
    let transform = Transform::in_world(engine, id);
    let corner = |x, y| transform.apply(map.cell_area(ivec2(x, y)).min);
    let (origin, area) = (corner(0, 0), map.cell_area(IVec2::ZERO));
    let [right, down] = [corner(2, 0), corner(0, 2)].map(|it| (it - origin) / 2.0);
    let relative = |point| transform.apply(point) - origin;
    Ok(json!({
        "tiles": all.take(u16::MAX.into()).collect::<Value>(),
        "tilesets": tilesets.collect::<Value>(),
        "origin": origin,
        "right": right,
        "down": down,
        "oddColumn": corner(1, 0) - origin - right,
        "oddRow": corner(0, 1) - origin - down,
        "sides": [relative(area.min.with_x(area.max.x)), relative(area.min.with_y(area.max.y))],
        "outline": Vec::from_iter(map.cell_corners(IVec2::ZERO).into_iter().map(relative)),
    }))
}
