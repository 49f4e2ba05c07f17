//! The tile map component.

use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::cells::{Cells, EVERYWHERE};
use super::{Tile, TileInfo, Tileset};
use crate::builders::builders;
use crate::drawing::Color;
use crate::geometry::{Rect, Shape};

/// Up to so many cells across, looking at them all is quicker than following the way.
const SHORT_WAY: i32 = 8;

/// An endless grid of tiles. [`TileMaps`](crate::TileMaps) draws it, and
/// [`Physics`](crate::Physics) collides with it. Clones share their tiles until one changes.
///
/// Points here are the entity's own: see [`Transform::unapply`](crate::Transform::unapply).
///
/// ```
/// # use venus_2d::prelude::*;
/// let size = vec2(16.0, 16.0);
/// let mut floor = TileMap::new(size, [Tileset::grid("tiles.png", size, 8, 6)]).with_solid(true);
/// floor.set(ivec2(2, 5), Tile::new(1));
/// assert!(floor.blocks(floor.cell_at(vec2(40.0, 85.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:tile-map")]
#[serde(default)]
pub struct TileMap {
    /// Both more than 0.
    pub cell_size: Vec2,
    /// The top left of the cell (0, 0).
    pub origin: Vec2,
    /// Every tile collides, as if its [`TileInfo`] were `solid`.
    pub solid: bool,
    /// As a [`Collider`](crate::Collider)'s. With 0, nothing of it collides.
    pub category: u32,
    /// As a collider's.
    pub bounce: f32,
    /// As a collider's.
    pub friction: f32,
    /// As a [`Sprite`](crate::Sprite)'s.
    pub z: f32,
    /// Each tile is sorted among sprites, by its cell's bottom edge.
    pub y_sort: bool,
    /// Each tile is stretched over its cell.
    pub stretch: bool,
    /// Along x and y: its tiles are drawn again and again, as for a sky. The copies don't collide.
    pub repeat: [bool; 2],
    /// Of all tiles.
    pub tint: Color,
    /// While false it isn't drawn, but still collides.
    pub visible: bool,
    /// What tiles' numbers count through.
    pub tilesets: Arc<[Tileset]>,
    cells: Cells,
}

builders!(TileMap {
    with_origin => origin: Vec2,
    with_solid => solid: bool,
    with_category => category: u32,
    with_bounce => bounce: f32,
    with_friction => friction: f32,
    with_z => z: f32,
    with_y_sort => y_sort: bool,
    with_stretch => stretch: bool,
    with_repeat => repeat: [bool; 2],
    with_tint => tint: Color,
    with_visible => visible: bool,
});

impl Default for TileMap {
    fn default() -> Self {
        Self::new(Vec2::splat(16.0), [])
    }
}

/// A tile in its cell.
pub struct Placed<'m> {
    pub tileset: &'m Tileset,
    pub index: u16,
    pub size: Vec2,
    /// From its picture's points to the entity's.
    pub place: Affine2,
}

impl TileMap {
    /// With no tiles yet.
    pub fn new(cell_size: Vec2, tilesets: impl Into<Arc<[Tileset]>>) -> Self {
        Self {
            cell_size,
            origin: Vec2::ZERO,
            solid: false,
            category: 1,
            bounce: 0.0,
            friction: 0.0,
            z: 0.0,
            y_sort: false,
            stretch: false,
            repeat: [false; 2],
            tint: Color::WHITE,
            visible: true,
            tilesets: tilesets.into(),
            cells: Cells::default(),
        }
    }

    /// The cell's tile, or [`Tile::EMPTY`].
    pub fn get(&self, cell: IVec2) -> Tile {
        self.cells.get(cell)
    }

    /// Puts a tile in a cell; [`Tile::EMPTY`] clears it.
    pub fn set(&mut self, cell: IVec2, tile: Tile) {
        self.cells.set(cell, tile);
    }

    /// Every tile with its cell, row by row.
    pub fn tiles(&self) -> Vec<(IVec2, Tile)> {
        self.cells.within(EVERYWHERE)
    }

    /// The cell that a point lies in.
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        let exact = (point - self.origin) / self.cell_size;
        // `floor` is a slow call on plain x86-64, and physics asks this for every body.
        let cut = exact.as_ivec2();
        cut.saturating_sub(IVec2::from(cut.as_vec2().cmpgt(exact)))
    }

    /// The points of a cell.
    pub fn cell_area(&self, cell: IVec2) -> Rect {
        self.area([cell; 2])
    }

    /// The smallest rectangle around all cells that have a tile.
    pub fn bounds(&self) -> Option<Rect> {
        let cells = self
            .cells
            .chunks(EVERYWHERE)
            .flat_map(|chunk| self.cells.in_chunk(chunk))
            .map(|(cell, _)| [cell; 2]);
        cells
            .reduce(|[first, last], [cell, _]| [first.min(cell), last.max(cell)])
            .map(|range| self.area(range))
    }

    /// Whether any of the cell's tile collides: for path finding.
    pub fn blocks(&self, cell: IVec2) -> bool {
        let tile = self.get(cell);
        let info = self.find(tile).and_then(|(tileset, index)| tileset.tiles.get(&index));
        self.category != 0
            && tile.number != 0
            && (self.solid || info.is_some_and(TileInfo::collides))
    }

    fn area(&self, [first, last]: [IVec2; 2]) -> Rect {
        let corner = |cell: Vec2| self.origin + cell * self.cell_size;
        Rect { min: corner(first.as_vec2()), max: corner(last.as_vec2() + 1.0) }
    }

    fn find(&self, tile: Tile) -> Option<(&Tileset, u16)> {
        let mut index = tile.number.checked_sub(1)?;
        for tileset in self.tilesets.iter() {
            if index < tileset.count {
                return Some((tileset, index));
            }
            index -= tileset.count;
        }
        None
    }

    /// With a `time`, the frame of its animation. `None` if no tileset has the tile.
    pub(super) fn place(&self, cell: IVec2, tile: Tile, time: Option<f64>) -> Option<Placed<'_>> {
        let (tileset, index) = self.find(tile)?;
        let index = time.map_or(index, |time| tileset.shown(index, time));
        let (area, size) = (self.cell_area(cell), tileset.size_of(index));
        let place = match self.stretch {
            true => {
                area.covering() * tile.place(Vec2::ONE, Vec2::Y) * Affine2::from_scale(size.recip())
            }
            false => tile.place(size, area.corners()[3]),
        };
        Some(Placed {
            tileset,
            index,
            size,
            place: Affine2::from_translation(tileset.offset) * place,
        })
    }

    pub(crate) fn overhang(&self) -> Vec2 {
        Vec2::splat(
            self.tilesets
                .iter()
                .map(|tileset| tileset.overhang(self.cell_size))
                .fold(0.0, f32::max),
        )
    }

    pub(super) fn tiles_in(&self, area: Rect) -> Vec<(IVec2, Tile)> {
        self.cells.within([area.min, area.max].map(|point| self.cell_at(point)))
    }

    pub(crate) fn collides(&self) -> bool {
        let mut infos = self.tilesets.iter().flat_map(|tileset| tileset.tiles.values());
        self.category != 0
            && !self.cells.is_empty()
            && (self.solid || infos.any(TileInfo::collides))
    }

    pub(crate) fn is_sound(&self) -> bool {
        let mut shapes = self
            .tilesets
            .iter()
            .flat_map(|tileset| tileset.tiles.values())
            .flat_map(|info| &info.shapes);
        Shape::Box(self.cell_size).is_sound()
            && (self.origin + self.overhang()).is_finite()
            && shapes.all(|(_, shape)| shape.is_sound())
    }

    /// Around all that may collide.
    pub(crate) fn reach(&self) -> Rect {
        let corners = self
            .cells
            .chunks(EVERYWHERE)
            .map(|chunk| self.area(chunk))
            .flat_map(|area| [area.min, area.max]);
        Rect::of_points(corners).grown(self.overhang())
    }

    /// Calls `visit` with each shape of the tiles whose cells `area` meets on its way: with its place,
    /// and whether it is one-way. However long the way, only the cells along it are looked at.
    pub(crate) fn for_each_shape(
        &self,
        area: Rect,
        motion: Vec2,
        mut visit: impl FnMut(&Shape, Affine2, bool),
    ) {
        let cells_of = |area: Rect| [area.min, area.max].map(|point| self.cell_at(point));
        let mut visit = |cell, tile| self.shapes_of(cell, tile, &mut visit);
        let range @ [first, last] = cells_of(area.swept(motion));
        if last.saturating_sub(first).max_element() < SHORT_WAY {
            return self.cells.for_each(range, visit);
        }
        for chunk in self.cells.chunks(range) {
            if let Some(met) = area.swept_within(motion, &self.area(chunk)).map(cells_of) {
                self.cells.for_each(met.map(|cell| cell.clamp(chunk[0], chunk[1])), &mut visit);
            }
        }
    }

    fn shapes_of(&self, cell: IVec2, tile: Tile, mut visit: impl FnMut(&Shape, Affine2, bool)) {
        let info = self.find(tile).and_then(|(tileset, index)| tileset.tiles.get(&index));
        let one_way = info.is_some_and(|info| info.one_way);
        let shapes = info.map_or(&[][..], |info| &info.shapes);
        if !shapes.is_empty()
            && let Some(Placed { place, .. }) = self.place(cell, tile, None)
        {
            for (origin, shape) in shapes {
                visit(shape, place * Affine2::from_translation(*origin), one_way);
            }
        } else if self.solid || info.is_some_and(TileInfo::collides) {
            let place = Affine2::from_translation(self.cell_area(cell).center());
            visit(&Shape::Box(self.cell_size), place, one_way);
        }
    }
}
