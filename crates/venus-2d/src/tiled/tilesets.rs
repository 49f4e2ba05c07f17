//! Converts Tiled's tilesets and tile objects.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, Vec2, vec2};
use tiled::{FillMode, ObjectAlignment, ObjectTile};
use venus_ecs::prelude::*;

use super::properties::{color, flag};
use super::region::Region;
use crate::assets::normalize_path;
use crate::drawing::Picture;
use crate::geometry::{Rect, Shape};
use crate::tiles::{Tile, TileInfo, TileMap, Tileset};
use crate::transform::Transform;

pub fn image_path(image: &tiled::Image) -> Arc<str> {
    let key = image.transparent_colour.map(|key| String::from(color(key)));
    (normalize_path(&image.source.to_string_lossy()) + &key.unwrap_or_default()).into()
}

pub fn convert(source: &tiled::Tileset) -> Result<Tileset> {
    try_convert(source).with_context(|| format!("tileset {:?}", source.name))
}

fn index(id: u32) -> Result<u16> {
    u16::try_from(id).ok().filter(|&index| index < u16::MAX).with_context(|| {
        format!("the tile id {id} is too large: a tileset can have at most 65535 tiles")
    })
}

fn try_convert(source: &tiled::Tileset) -> Result<Tileset> {
    ensure!(
        source.fill_mode == FillMode::Stretch,
        "the fill mode {} isn't supported",
        source.fill_mode
    );
    let mut tileset = Tileset {
        image: source.image.as_ref().map(image_path).unwrap_or_default(),
        tile_size: vec2(source.tile_width as f32, source.tile_height as f32),
        columns: source.columns.try_into()?,
        count: source.tilecount.try_into()?,
        margin: source.margin as f32,
        spacing: source.spacing as f32,
        offset: vec2(source.offset_x as f32, source.offset_y as f32),
        ..Tileset::default()
    };
    let mut tiles: Vec<_> = source.tiles().collect();
    tiles.sort_by_key(|&(id, _)| id);
    for (id, tile) in tiles {
        let info = info(&tile).with_context(|| format!("tile {id}"))?;
        if info != TileInfo::default() {
            // If tiles were deleted from a collection of images, the ids can exceed the count.
            tileset.count = tileset.count.max(index(id)? + 1);
            tileset.tiles.insert(index(id)?, info);
        }
    }
    Ok(tileset)
}

fn info(tile: &tiled::TileData) -> Result<TileInfo> {
    let objects = tile.collision.iter().flat_map(|layer| layer.object_data());
    let shapes = objects.map(|object| {
        let (transform, region) = Region::of(object)?;
        let shape = region.context("a point can't collide: delete it")?.shape()?;
        // A tile's shapes can't store a rotation, so it is applied to their points.
        let rotated = |points: &[Vec2]| {
            Shape::polygon(
                points
                    .iter()
                    .map(|&point| Transform { position: Vec2::ZERO, ..transform }.apply(point)),
            )
        };
        Ok((
            transform.position,
            match shape {
                Shape::Box(_) if transform.rotation != 0.0 => rotated(&shape.bounds().corners())?,
                Shape::Polygon(polygon) => rotated(polygon.points())?,
                other => other,
            },
        ))
    });
    let frames = tile
        .animation
        .iter()
        .flatten()
        .map(|frame| Ok((index(frame.tile_id)?, frame.duration as f32 / 1000.0)));
    let picture = tile.image.as_ref().zip(tile.image_rect).map(|(image, part)| Picture {
        image: image_path(image),
        source: Rect::new(part.x as f32, part.y as f32, part.width as f32, part.height as f32),
    });
    Ok(TileInfo {
        solid: flag(&tile.properties, "solid")?.unwrap_or(false),
        shapes: shapes.collect::<Result<_>>()?,
        one_way: flag(&tile.properties, "one_way")?.unwrap_or(false),
        frames: frames.collect::<Result<_>>()?,
        picture,
    })
}

/// Returns the number of the tile `id` in a map, given the number of its tileset's first tile.
pub fn number(first: u16, id: u32, tileset: &Tileset, name: &str) -> Result<u16> {
    ensure!(
        id < tileset.count.into(),
        "the tileset {name:?} has no tile {id}: was it made smaller?"
    );
    first.checked_add(id as u16).context("its tilesets have more than 65535 tiles: split the layer")
}

/// Converts a tile object to a map of one tile that is centred on the origin. Also returns the
/// offset from the object's position to that centre.
pub fn of_object(tile: &ObjectTile, size: Vec2) -> Result<(TileMap, Vec2)> {
    let source = tile.get_tileset();
    let mut tileset = convert(source)?;
    let number = number(1, tile.id(), &tileset, &source.name)?;
    let frames = tileset.tiles.get(&(number - 1)).into_iter().flat_map(|info| &info.frames);
    let needed: BTreeSet<_> = frames.map(|&(frame, _)| frame).chain([number - 1]).collect();
    tileset.tiles.retain(|index, _| needed.contains(index));
    let size = if size == Vec2::ZERO { tileset.picture(number - 1).source.size() } else { size };
    ensure!(Shape::Box(size).is_valid(), "its width and height must be more than 0");
    let mut map = TileMap::new(size, [tileset]);
    map.origin = -size / 2.0;
    map.stretch = true;
    map.set(
        IVec2::ZERO,
        Tile { number, flip_x: tile.flip_h, flip_y: tile.flip_v, flip_diagonal: tile.flip_d },
    );
    let [x, y]: [i8; 2] = match source.object_alignment {
        ObjectAlignment::TopLeft => [1, 1],
        ObjectAlignment::Top => [0, 1],
        ObjectAlignment::TopRight => [-1, 1],
        ObjectAlignment::Left => [1, 0],
        ObjectAlignment::Center => [0, 0],
        ObjectAlignment::Right => [-1, 0],
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => [1, -1],
        ObjectAlignment::Bottom => [0, -1],
        ObjectAlignment::BottomRight => [-1, -1],
    };
    Ok((map, size * vec2(x.into(), y.into()) / 2.0))
}
