//! Fills a box with a picture in each of LDtk's ways, as a tile map.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, ivec2, vec2};
use venus_ecs::prelude::*;

use super::model::EntityDef;
use crate::drawing::Picture;
use crate::geometry::{Rect, Shape};
use crate::tiles::{Tile, TileInfo, TileMap, Tileset};

/// The most copies of a picture along one side of its box.
const MAX_REPEATS: f32 = 1024.0;

/// Returns an entity's picture. `pivot` is the point of both that stays together, from (0, 0) to (1, 1).
pub fn fit(mut picture: Picture, area: Rect, pivot: Vec2, entity: &EntityDef) -> Result<TileMap> {
    let (own, size) = (picture.source.size(), area.size());
    let (scale, is_cropped) = match entity.tile_render_mode.as_deref().unwrap_or("FitInside") {
        "Stretch" => return stretched(picture, area),
        "Repeat" => return repeated(&picture, area, Vec2::ZERO),
        "NineSlice" => {
            let borders = <[u16; 4]>::try_from(&entity.nine_slice_borders[..]).unwrap_or_default();
            let [top, right, bottom, left] = borders.map(f32::from);
            return pieced(&picture, area, [vec2(left, top), vec2(right, bottom)], Vec2::ZERO);
        }
        "Cover" => ((size / own).max_element(), true),
        // "Crop" is its name before LDtk 1.0.
        "FullSizeCropped" | "Crop" => (1.0, true),
        "FullSizeUncropped" => (1.0, false),
        _ => ((size / own).min_element(), false),
    };
    if is_cropped {
        let shown = own.min(size / scale);
        let min = picture.source.min + (own - shown) * pivot;
        picture.source = Rect { min, max: min + shown };
    }
    let shown = picture.source.size() * scale;
    let min = area.min + (size - shown) * pivot;
    stretched(picture, Rect { min, max: min + shown })
}

pub fn stretched(mut picture: Picture, area: Rect) -> Result<TileMap> {
    // The back ends take whole pixels of an image.
    let min = picture.source.min.round();
    picture.source = Rect { min, max: picture.source.max.round().max(min + 1.0) };
    check_size(&picture, area)?;
    let mut tileset = Tileset::grid(&picture.image, picture.source.size(), 1, 1);
    tileset.tiles.insert(0, TileInfo::default().with_picture(Some(picture)));
    let mut map = TileMap::new(area.size(), [tileset]).with_origin(area.min).with_stretch(true);
    map.set(IVec2::ZERO, Tile::new(1));
    Ok(map)
}

pub fn repeated(picture: &Picture, area: Rect, pivot: Vec2) -> Result<TileMap> {
    let own = picture.source.size();
    pieced(picture, area, [Vec2::ZERO; 2], ((own - area.size()) * pivot).round().rem_euclid(own))
}

fn check_size(picture: &Picture, area: Rect) -> Result<()> {
    let is_valid = |rect: Rect| Shape::Box(rect.size()).is_valid();
    ensure!(is_valid(picture.source) && is_valid(area), "it has no width or no height");
    Ok(())
}

/// A part of a picture along one axis.
#[derive(Clone, Copy)]
struct Span {
    source: f32,
    length: f32,
    position: f32,
}

/// Draws the borders once, and repeats the middle between them, of which `skipped` is cut off at first.
fn pieced(picture: &Picture, area: Rect, borders: [Vec2; 2], skipped: Vec2) -> Result<TileMap> {
    check_size(picture, area)?;
    let own = picture.source.size();
    let period = own - borders[0] - borders[1];
    ensure!(period.min_element() >= 1.0, "its borders leave no middle");
    let repeats = (area.size() / period).max_element();
    ensure!(repeats <= MAX_REPEATS, "it repeats more than {MAX_REPEATS} times");
    let [columns, rows] = [0, 1]
        .map(|axis| spans(own[axis], area.size()[axis], borders.map(|it| it[axis]), skipped[axis]));
    let (mut map, mut numbers) = (TileMap::new(period, []).with_origin(area.min), BTreeMap::new());
    let mut tileset = Tileset::grid(&picture.image, period, 1, 0);
    for (row, y) in rows.iter().zip(0..) {
        for (column, x) in columns.iter().zip(0..) {
            let min = picture.source.min + vec2(column.source, row.source);
            let size = vec2(column.length, row.length);
            // A map aligns a tile with its cell's bottom left corner.
            let offset =
                vec2(column.position, row.position + size.y) - ivec2(x, y + 1).as_vec2() * period;
            let key = [min, size, offset].map(|it| it.as_ivec2().to_array());
            let number = *numbers.entry(key).or_insert_with(|| {
                let piece = Picture { source: Rect { min, max: min + size }, ..picture.clone() };
                let info = TileInfo::default().with_picture(Some(piece)).with_offset(offset);
                tileset.tiles.insert(tileset.count, info);
                tileset.count += 1;
                tileset.count
            });
            map.set(ivec2(x, y), Tile::new(number));
        }
    }
    map.tilesets = [tileset].into();
    Ok(map)
}

fn spans(own: f32, total: f32, [first, last]: [f32; 2], mut skipped: f32) -> Vec<Span> {
    let (first_shown, last_shown) = (first.min(total), last.min(total));
    let mut spans = vec![Span { source: 0.0, length: first_shown, position: 0.0 }];
    let (mut position, end) = (first, total - last_shown);
    let period = own - first - last;
    for _ in 0..MAX_REPEATS as usize + 2 {
        if position >= end {
            break;
        }
        let length = (period - skipped).min(end - position);
        spans.push(Span { source: first + skipped, length, position });
        (position, skipped) = (position + length, 0.0);
    }
    spans.push(Span { source: own - last_shown, length: last_shown, position: end });
    spans.retain(|span| span.length > 0.0);
    spans
}
