//! Tilesets, which give each tile number its picture and its collision shapes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use super::memory::{ARC_OVERHEAD, btree_bytes};
use crate::builders::{builders, is_default};
use crate::drawing::{Color, Picture};
use crate::geometry::{Rect, Shape};
use crate::properties::Properties;

/// An image that is cut into equal tiles, row by row. It is saved with each map that uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tileset {
    /// The path of the image, as in a [`Picture`].
    pub image: Arc<str>,
    /// The size of one tile. A tile that is larger than the map's cells extends up and to the
    /// right.
    pub tile_size: Vec2,
    /// The number of tiles in one row of the image.
    pub columns: u16,
    /// The number of tiles, and so of the tile numbers that this set uses.
    pub count: u16,
    /// The margin around the edge of the image, in pixels.
    pub margin: f32,
    /// The space between two tiles, in pixels.
    pub spacing: f32,
    /// The offset of each tile from its cell.
    pub offset: Vec2,
    /// Whether this set's tiles are stretched to fill their cells, even if the map's other tiles aren't.
    #[serde(skip_serializing_if = "is_default")]
    pub stretch: bool,
    /// Whether a stretched tile keeps its proportions, and is centred in its cell.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_aspect: bool,
    /// The set's class in Tiled.
    #[serde(skip_serializing_if = "is_default")]
    pub class: String,
    /// The set's custom properties.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// The settings of individual tiles, keyed by their index in this set, which starts at 0.
    pub tiles: BTreeMap<u16, TileInfo>,
}

builders!(Tileset {
    with_count => count: u16,
    with_margin => margin: f32,
    with_spacing => spacing: f32,
    with_offset => offset: Vec2,
    with_stretch => stretch: bool,
    with_keep_aspect => keep_aspect: bool,
});

/// The collision, animation, picture and properties of one tile of a [`Tileset`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TileInfo {
    /// Whether the tile's whole cell collides. If the tile has `shapes`, they are used instead.
    #[serde(skip_serializing_if = "is_default")]
    pub solid: bool,
    /// The collision shapes, each with the position of its origin relative to the tile's top left
    /// corner. They flip with the tile.
    #[serde(skip_serializing_if = "is_default")]
    pub shapes: Vec<(Vec2, Shape)>,
    /// Whether the tile is a one-way platform, which blocks only what lands on its top.
    #[serde(skip_serializing_if = "is_default")]
    pub one_way: bool,
    /// The animation frames. Each is the index of a tile in this set, and a duration in seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub frames: Vec<(u16, f32)>,
    /// A picture to use instead of the tile's region of the set's image.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<Picture>,
    /// A colour by which the picture is multiplied. A tile without an image is filled with it.
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<Color>,
    /// The offset of the picture and the shapes from the cell. It is added to the set's.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: Vec2,
    /// The rotation of the picture and the shapes about the picture's centre, after any flips.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: f32,
    /// The tile's class in Tiled, or the name of an IntGrid value in LDtk.
    #[serde(skip_serializing_if = "is_default")]
    pub class: String,
    /// The tile's custom properties.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
}

builders!(TileInfo {
    with_solid => solid: bool,
    with_shapes => shapes: Vec<(Vec2, Shape)>,
    with_one_way => one_way: bool,
    with_frames => frames: Vec<(u16, f32)>,
    with_picture => picture: Option<Picture>,
    with_color => color: Option<Color>,
    with_offset => offset: Vec2,
    with_rotation => rotation: f32,
    with_class => class: String,
    with_properties => properties: Properties,
});

impl TileInfo {
    pub(super) fn collides(&self) -> bool {
        self.solid || self.one_way || !self.shapes.is_empty()
    }

    /// Returns the index of the tile that the animation shows after `time` seconds, if there is one.
    pub(super) fn frame_at(&self, time: f64) -> Option<u16> {
        let &(first, _) = self.frames.first()?;
        let mut time_left =
            time % self.frames.iter().map(|&(_, seconds)| f64::from(seconds)).sum::<f64>();
        for &(frame, seconds) in &self.frames {
            time_left -= f64::from(seconds);
            if time_left < 0.0 {
                return Some(frame);
            }
        }
        Some(first)
    }

    fn heap_size(&self) -> usize {
        // A polygon keeps its points, and again those of its convex parts.
        let polygons = self.shapes.iter().map(|(_, shape)| match shape {
            Shape::Polygon(polygon) => 4 * ARC_OVERHEAD + 4 * size_of_val(polygon.points()),
            Shape::Polyline(points) => ARC_OVERHEAD + size_of_val(&**points),
            _ => 0,
        });
        size_of_val(&self.shapes[..])
            + polygons.sum::<usize>()
            + size_of_val(&self.frames[..])
            + self.class.len()
            + self.properties.heap_size()
            + self.picture.as_ref().map_or(0, |picture| ARC_OVERHEAD + picture.image.len())
    }
}

impl Tileset {
    /// Creates a tileset with no margin, no spacing and no settings for individual tiles.
    pub fn grid(image: &str, tile_size: Vec2, columns: u16, rows: u16) -> Self {
        Self {
            image: image.into(),
            tile_size,
            columns,
            count: columns.saturating_mul(rows),
            ..Self::default()
        }
    }

    /// Returns the picture of the tile with this index, which starts at 0.
    pub fn picture(&self, index: u16) -> Picture {
        if let Some(own) = self.own_picture(index) {
            return own.clone();
        }
        let cell = vec2((index % self.columns.max(1)).into(), (index / self.columns.max(1)).into());
        let min = cell * (self.tile_size + self.spacing) + self.margin;
        Picture {
            image: self.image.clone(),
            source: Rect { min, max: min + self.tile_size },
            rotated: false,
        }
    }

    /// Estimates the memory that the tileset takes, with its heap memory.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + ARC_OVERHEAD
            + self.image.len()
            + self.class.len()
            + self.properties.heap_size()
            + btree_bytes(&self.tiles)
            + self.tiles.values().map(TileInfo::heap_size).sum::<usize>()
    }

    fn own_picture(&self, index: u16) -> Option<&Picture> {
        self.tiles.get(&index)?.picture.as_ref()
    }

    pub(super) fn size_of(&self, index: u16) -> Vec2 {
        self.own_picture(index).map_or(self.tile_size, Picture::size)
    }
}
