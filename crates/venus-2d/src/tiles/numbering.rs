//! Finds a tile again in another version of a map, by the picture that its number stands for.

use glam::Vec2;

use super::{Tile, TileInfo, TileMap, Tileset};
use crate::drawing::Color;

/// What tells a tile from all others, apart from its image. A size isn't part of it, since an image may grow.
#[derive(PartialEq)]
enum Look {
    /// The row and column in its set's image.
    Cell(u16, u16),
    /// It has a picture of its own: that picture's corner, and its rotation, offset and colour.
    Own(Vec2, f32, Vec2, Option<Color>),
}

fn look(tileset: &Tileset, index: u16) -> (&str, Look) {
    match tileset.tiles.get(&index) {
        Some(TileInfo { picture: Some(picture), rotation, offset, color, .. }) => {
            (&picture.image, Look::Own(picture.source.min, *rotation, *offset, *color))
        }
        _ => {
            let columns = tileset.columns.max(1);
            (&tileset.image, Look::Cell(index / columns, index % columns))
        }
    }
}

/// Iterates over the tilesets, each with the number of its first tile.
fn numbered(map: &TileMap) -> impl Iterator<Item = (u16, &Tileset)> {
    map.tilesets.iter().scan(Some(1), |next: &mut Option<u16>, tileset| {
        let first = (*next)?;
        *next = first.checked_add(tileset.count);
        Some((first, tileset))
    })
}

/// Returns the map's tilesets with only what [`renumbered`] needs for the numbers that are used.
pub fn outlines(map: &TileMap, is_used: impl Fn(u16) -> bool) -> Vec<Tileset> {
    let outline = |(first, tileset): (u16, &Tileset)| {
        let Tileset { image, count, columns, tiles, .. } = tileset;
        let own = tiles.iter().filter(|(index, info)| {
            info.picture.is_some() && is_used(first.saturating_add(**index))
        });
        let tiles = own.map(|(&index, TileInfo { picture, rotation, offset, color, .. })| {
            let info = TileInfo::default().with_picture(picture.clone()).with_rotation(*rotation);
            (index, info.with_offset(*offset).with_color(*color))
        });
        let (image, tiles) = (image.clone(), tiles.collect());
        Tileset { image, count: *count, columns: *columns, tiles, ..Tileset::default() }
    };
    numbered(map).map(outline).collect()
}

/// Returns the number that a tile of the map `from` has in the map `to`, if exactly one has its picture.
pub fn renumbered(number: u16, from: &TileMap, to: &TileMap) -> Option<u16> {
    let [old, same_number] =
        [from, to].map(|map| map.find(Tile::new(number)).map(|(set, index)| look(set, index)));
    if old == same_number {
        return Some(number);
    }
    let (image, wanted) = old?;
    let mut candidates = Vec::new();
    for (first, tileset) in numbered(to) {
        let in_grid = match wanted {
            Look::Cell(row, column) => {
                row.checked_mul(tileset.columns.max(1)).and_then(|it| it.checked_add(column))
            }
            Look::Own(..) => None,
        };
        let own = tileset.tiles.iter().filter(|(_, info)| info.picture.is_some());
        for index in own.map(|(&index, _)| index).chain(in_grid).filter(|&it| it < tileset.count) {
            let (image, look) = look(tileset, index);
            candidates.extend(first.checked_add(index).filter(|_| look == wanted).zip(Some(image)));
        }
    }
    let only = |is_same: &dyn Fn(&str) -> bool| {
        let mut found = candidates.iter().filter(|(_, image)| is_same(image));
        found.next().filter(|_| found.next().is_none()).map(|&(number, _)| number)
    };
    // The image may have been moved to another folder.
    let name = image.rsplit('/').next();
    only(&|other| other == image).or_else(|| only(&|other| other.rsplit('/').next() == name))
}
