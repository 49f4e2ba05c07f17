//! Where a tile's picture and shapes are, relative to its cell.

use glam::{Affine2, IVec2, Vec2};

use super::{Tile, TileMap, Tileset};
use crate::drawing::{Color, Picture};
use crate::geometry::Rect;
use crate::transform::Transform;

/// A tile's picture, and its position in the map.
pub struct PlacedTile<'m> {
    tileset: &'m Tileset,
    index: u16,
    pub color: Option<Color>,
    pub size: Vec2,
    /// The transform from the picture's pixels to the entity's local space.
    pub transform: Affine2,
}

impl PlacedTile<'_> {
    /// Returns `None` for a tile that is a plain colour.
    pub fn picture(&self) -> Option<Picture> {
        let picture = self.tileset.picture(self.index);
        (self.color.is_none() || !picture.image.is_empty()).then_some(picture)
    }
}

impl TileMap {
    /// Positions a tile in its cell. With a `time`, it uses that frame of the tile's animation.
    /// Returns `None` if no tileset has the tile.
    pub(super) fn place(
        &self,
        cell: IVec2,
        tile: Tile,
        time: Option<f64>,
    ) -> Option<PlacedTile<'_>> {
        let (tileset, index) = self.find(tile)?;
        let info = tileset.tiles.get(&index);
        let index = info.zip(time).and_then(|(info, time)| info.frame_at(time)).unwrap_or(index);
        let (mut area, size) = (self.cell_area(cell), tileset.size_of(index));
        let mut transform = if self.stretch || tileset.stretch {
            if tileset.keep_aspect {
                area = Rect::around(area.center(), size * (self.cell_size / size).min_element());
            }
            area.unit_square_transform()
                * tile.transform(Vec2::ONE, Vec2::Y)
                * Affine2::from_scale(size.recip())
        } else {
            tile.transform(size, area.corners()[3])
        };
        if let Some(info) = info.filter(|info| info.rotation != 0.0) {
            let center = transform.transform_point2(size / 2.0);
            let turn = Transform::from(center).with_rotation(info.rotation).affine();
            transform = turn * Affine2::from_translation(-center) * transform;
        }
        let offset = tileset.offset + info.map_or(Vec2::ZERO, |info| info.offset);
        Some(PlacedTile {
            tileset,
            index,
            color: info.and_then(|info| info.color),
            size,
            transform: Affine2::from_translation(offset) * transform,
        })
    }

    /// Returns how far any tile's picture or shapes can extend beyond its cell.
    pub(crate) fn overhang(&self) -> Vec2 {
        let each = self.tilesets.iter().map(|tileset| overhang(tileset, self.cell_size));
        Vec2::splat(each.fold(0.0, f32::max))
    }
}

fn overhang(tileset: &Tileset, cell_size: Vec2) -> f32 {
    let own = tileset.tiles.iter().map(|(&index, info)| {
        let size = tileset.size_of(index);
        let bounds = info.shapes.iter().map(|(origin, shape)| shape.bounds().translated(*origin));
        let beyond = bounds.map(|bounds| (-bounds.min).max(bounds.max - size).max_element());
        let beyond = beyond.fold(0.0, f32::max);
        let turned = if info.rotation == 0.0 { 0.0 } else { size.max(cell_size).length() + beyond };
        (size.max_element() - cell_size.min_element()).max(0.0)
            + beyond
            + (turned / 2.0 + info.offset.abs().max_element())
    });
    let plain = tileset.tile_size.max_element() - cell_size.min_element();
    own.fold(plain.max(0.0), f32::max) + tileset.offset.abs().max_element()
}
