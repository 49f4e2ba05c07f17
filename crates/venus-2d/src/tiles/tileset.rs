//! The pictures and shapes that tiles' numbers stand for.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::builders::builders;
use crate::drawing::Picture;
use crate::geometry::{Rect, Shape};

/// An image cut into equal tiles, row by row. It is saved with each map that has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tileset {
    /// As in a [`Picture`].
    pub image: Arc<str>,
    /// Of one tile. One larger than a map's cell reaches up and to the right.
    pub tile_size: Vec2,
    /// How many tiles a row of the image has.
    pub columns: u16,
    /// How many tile numbers it takes.
    pub count: u16,
    /// The pixels around all tiles.
    pub margin: f32,
    /// The pixels between two tiles.
    pub spacing: f32,
    /// Moves each tile from its cell.
    pub offset: Vec2,
    /// The tiles that are special, by their index in this set, from 0.
    pub tiles: BTreeMap<u16, TileInfo>,
}

builders!(Tileset {
    with_count => count: u16,
    with_margin => margin: f32,
    with_spacing => spacing: f32,
    with_offset => offset: Vec2,
});

/// What is special about one tile of a [`Tileset`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TileInfo {
    /// Its whole cell collides, unless it has `shapes`.
    #[serde(skip_serializing_if = "is_default")]
    pub solid: bool,
    /// What collides, each with its origin, from the tile's top left. They flip with the tile.
    #[serde(skip_serializing_if = "is_default")]
    pub shapes: Vec<(Vec2, Shape)>,
    /// It collides, but stops only what comes onto its top.
    #[serde(skip_serializing_if = "is_default")]
    pub one_way: bool,
    /// The tiles of this set that it shows in turn, each with its seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub frames: Vec<(u16, f32)>,
    /// A picture of its own, in place of its part of the set's image.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<Picture>,
}

builders!(TileInfo {
    with_solid => solid: bool,
    with_shapes => shapes: Vec<(Vec2, Shape)>,
    with_one_way => one_way: bool,
    with_frames => frames: Vec<(u16, f32)>,
    with_picture => picture: Option<Picture>,
});

impl TileInfo {
    pub(super) fn collides(&self) -> bool {
        self.solid || self.one_way || !self.shapes.is_empty()
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Tileset {
    /// Without margins, and with no tile special.
    pub fn grid(image: &str, tile_size: Vec2, columns: u16, rows: u16) -> Self {
        Self {
            image: image.into(),
            tile_size,
            columns,
            count: columns.saturating_mul(rows),
            ..Self::default()
        }
    }

    /// The picture of the tile with this index, from 0.
    pub fn picture(&self, index: u16) -> Picture {
        if let Some(own) = self.own_picture(index) {
            return own.clone();
        }
        let cell = vec2((index % self.columns.max(1)).into(), (index / self.columns.max(1)).into());
        let min = cell * (self.tile_size + self.spacing) + self.margin;
        Picture { image: self.image.clone(), source: Rect { min, max: min + self.tile_size } }
    }

    fn own_picture(&self, index: u16) -> Option<&Picture> {
        self.tiles.get(&index)?.picture.as_ref()
    }

    pub(super) fn size_of(&self, index: u16) -> Vec2 {
        self.own_picture(index).map_or(self.tile_size, |own| own.source.size())
    }

    /// The tile that `index` shows after `time` seconds.
    pub(super) fn shown(&self, index: u16, time: f64) -> u16 {
        let frames = self.tiles.get(&index).map_or(&[][..], |info| &info.frames);
        let mut left = time % frames.iter().map(|&(_, seconds)| f64::from(seconds)).sum::<f64>();
        let current = frames.iter().find(|&&(_, seconds)| {
            left -= f64::from(seconds);
            left < 0.0
        });
        current.or(frames.first()).map_or(index, |&(shown, _)| shown)
    }

    /// How far any tile's picture or shape may reach beyond a cell of `cell_size`.
    pub(super) fn overhang(&self, cell_size: Vec2) -> f32 {
        let own = self.tiles.iter().map(|(&index, info)| {
            let size = self.size_of(index);
            let bounds = info.shapes.iter().map(|(origin, shape)| shape.bounds().moved(*origin));
            let beyond = bounds.map(|bounds| (-bounds.min).max(bounds.max - size).max_element());
            (size.max_element() - cell_size.min_element()).max(0.0) + beyond.fold(0.0, f32::max)
        });
        let plain = self.tile_size.max_element() - cell_size.min_element();
        own.fold(plain.max(0.0), f32::max) + self.offset.abs().max_element()
    }
}
