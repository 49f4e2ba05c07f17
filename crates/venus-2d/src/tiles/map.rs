//! The tile map component.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::cells::{ALL_CELLS, Cells};
use super::memory::ARC_OVERHEAD;
use super::{Grid, Orientation, RenderOrder, Tile, TileInfo, Tileset};
use crate::builders::{builders, is_default};
use crate::drawing::Color;
use crate::geometry::Rect;

/// An unbounded grid of tiles. [`TileMaps`](crate::TileMaps) draws it, and
/// [`Physics`](crate::Physics) collides with it. Clones share their tiles until one of them is
/// changed.
///
/// Its methods take and return points in the entity's local space. To convert a point, see
/// [`Transform::unapply`](crate::Transform::unapply).
///
/// ```
/// # use venus_2d::prelude::*;
/// let size = vec2(16.0, 16.0);
/// let mut floor = TileMap::new(size, [Tileset::grid("tiles.png", size, 8, 6)]).with_solid(true);
/// floor.set(ivec2(2, 5), Tile::new(1));
/// assert!(floor.blocks(floor.cell_at(vec2(40.0, 85.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:tile-map", heap_size = TileMap::heap_size, merge)]
#[serde(default)]
pub struct TileMap {
    /// The width and height of a cell. Both must be more than 0.
    #[component(range = f32::MIN_POSITIVE..)]
    pub cell_size: Vec2,
    /// The position of the top left corner of the cell (0, 0), or of the rectangle around it, before
    /// any stagger shifts it.
    pub origin: Vec2,
    /// The shape and arrangement of the cells.
    #[serde(skip_serializing_if = "is_default")]
    pub orientation: Orientation,
    /// The order in which the tiles are drawn.
    #[serde(skip_serializing_if = "is_default")]
    pub render_order: RenderOrder,
    /// Whether every tile collides, as if its [`TileInfo`] were `solid`.
    pub solid: bool,
    /// Whether every tile that collides is a one-way platform.
    #[serde(skip_serializing_if = "is_default")]
    pub one_way: bool,
    /// The collision categories, as in a [`Collider`](crate::Collider). With 0, no tile collides.
    #[component(mask)]
    pub category: u32,
    /// The restitution, as in a [`Collider`](crate::Collider).
    #[doc(alias = "restitution")]
    #[component(range = 0.0..=1.0)]
    pub bounce: f32,
    /// The coefficient of friction, as in a [`Collider`](crate::Collider).
    pub friction: f32,
    /// The draw order within a layer, as in a [`Sprite`](crate::Sprite).
    pub z: f32,
    /// Whether each tile is y-sorted among the sprites, by the bottom edge of its cell.
    pub y_sort: bool,
    /// How far below that edge a tile counts as being, when it is y-sorted.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(alias = "y_sort_origin")]
    pub y_sort_offset: f32,
    /// Whether each tile is stretched to fill its cell.
    pub stretch: bool,
    /// Whether the map is drawn repeatedly along x and along y, as for a sky. The copies don't
    /// collide.
    pub repeat: [bool; 2],
    /// The colour by which all tiles are multiplied.
    pub tint: Color,
    /// Whether the map is drawn. A hidden map still collides.
    pub visible: bool,
    /// The tilesets. Tile numbers start at 1, and count through each tileset in turn.
    pub tilesets: Arc<[Tileset]>,
    pub(super) cells: Cells,
}

builders!(TileMap {
    with_origin => origin: Vec2,
    with_orientation => orientation: Orientation,
    with_render_order => render_order: RenderOrder,
    with_solid => solid: bool,
    with_one_way => one_way: bool,
    with_category => category: u32,
    #[doc(alias = "with_restitution")]
    with_bounce => bounce: f32,
    with_friction => friction: f32,
    with_z => z: f32,
    with_y_sort => y_sort: bool,
    with_y_sort_offset => y_sort_offset: f32,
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

impl TileMap {
    /// Creates an empty map.
    pub fn new(cell_size: Vec2, tilesets: impl Into<Arc<[Tileset]>>) -> Self {
        Self {
            cell_size,
            origin: Vec2::ZERO,
            orientation: Orientation::Orthogonal,
            render_order: RenderOrder::RightDown,
            solid: false,
            one_way: false,
            category: 1,
            bounce: 0.0,
            friction: 0.0,
            z: 0.0,
            y_sort: false,
            y_sort_offset: 0.0,
            stretch: false,
            repeat: [false; 2],
            tint: Color::WHITE,
            visible: true,
            tilesets: tilesets.into(),
            cells: Cells::default(),
        }
    }

    /// Returns the cell's tile, which is [`Tile::EMPTY`] if there is none.
    pub fn get(&self, cell: IVec2) -> Tile {
        self.cells.get(cell)
    }

    /// Puts a tile in a cell; [`Tile::EMPTY`] clears it.
    pub fn set(&mut self, cell: IVec2, tile: Tile) {
        self.cells.set(cell, tile);
    }

    /// Returns every tile with its cell, row by row.
    pub fn tiles(&self) -> Vec<(IVec2, Tile)> {
        self.cells.within(ALL_CELLS)
    }

    /// Returns the cell that contains a point.
    #[doc(alias = "local_to_map")]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        self.grid().cell_at(point)
    }

    /// Returns the rectangle that a cell covers, or the one around its diamond or hexagon. For an
    /// oblique cell, it is the rectangle that shares its bottom left corner.
    #[doc(alias = "map_to_local")]
    pub fn cell_area(&self, cell: IVec2) -> Rect {
        self.grid().cell_area(cell)
    }

    /// Returns the four or six corners of a cell, clockwise.
    pub fn cell_corners(&self, cell: IVec2) -> Vec<Vec2> {
        let ((corners, count), area) = (self.grid().outline(), self.cell_area(cell));
        corners[..count].iter().map(|&corner| area.min + corner).collect()
    }

    /// Iterates over the cells that share an edge with this one: six on a hexagonal map, and
    /// otherwise four.
    #[doc(alias("neighbours", "adjacent"))]
    pub fn neighbors(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        self.grid().neighbors(cell)
    }

    /// Returns the smallest rectangle around all cells that have a tile, or `None` if the map is
    /// empty.
    pub fn bounds(&self) -> Option<Rect> {
        let cells = self.cells.chunks(ALL_CELLS).flat_map(|chunk| self.cells.in_chunk(chunk));
        let areas = cells.map(|(cell, _)| self.cell_area(cell));
        areas.reduce(Rect::union)
    }

    /// Returns the settings of the cell's tile, such as its class and its properties, if it has any.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// # let size = vec2(16.0, 16.0);
    /// let mut tileset = Tileset::grid("tiles.png", size, 8, 6);
    /// tileset.tiles.insert(0, TileInfo::default().with_class("lava".into()));
    /// let mut map = TileMap::new(size, [tileset]);
    /// map.set(ivec2(2, 5), Tile::new(1));
    /// assert!(map.info(ivec2(2, 5)).is_some_and(|tile| tile.class == "lava"));
    /// ```
    #[doc(alias("class", "properties", "tile_data"))]
    pub fn info(&self, cell: IVec2) -> Option<&TileInfo> {
        self.info_of(self.get(cell))
    }

    /// Returns whether any part of the cell's tile collides, even if only as a one-way platform.
    #[doc(alias = "is_solid")]
    pub fn blocks(&self, cell: IVec2) -> bool {
        let tile = self.get(cell);
        self.category != 0
            && tile.number != 0
            && (self.solid || self.info_of(tile).is_some_and(TileInfo::collides))
    }

    /// Returns whether the cell's tile is a one-way platform.
    pub fn is_one_way(&self, cell: IVec2) -> bool {
        self.blocks(cell) && (self.one_way || self.info(cell).is_some_and(|tile| tile.one_way))
    }

    /// Estimates the heap memory that the map doesn't share with `other`.
    fn heap_size(&self, other: Option<&Self>) -> usize {
        let mut bytes = self.cells.heap_size(other.map(|other| &other.cells));
        if !other.is_some_and(|other| Arc::ptr_eq(&self.tilesets, &other.tilesets)) {
            bytes += ARC_OVERHEAD + self.tilesets.iter().map(Tileset::bytes).sum::<usize>();
        }
        bytes
    }

    #[inline]
    pub(crate) fn grid(&self) -> Grid {
        Grid { orientation: self.orientation, cell_size: self.cell_size, origin: self.origin }
    }

    /// Returns the tile's tileset, and its index in that tileset.
    pub(super) fn find(&self, tile: Tile) -> Option<(&Tileset, u16)> {
        let mut index = tile.number.checked_sub(1)?;
        for tileset in self.tilesets.iter() {
            if index < tileset.count {
                return Some((tileset, index));
            }
            index -= tileset.count;
        }
        None
    }

    pub(super) fn info_of(&self, tile: Tile) -> Option<&TileInfo> {
        self.find(tile).and_then(|(tileset, index)| tileset.tiles.get(&index))
    }

    /// Returns the tiles that may be in `area`, in the order in which they are drawn.
    pub(super) fn tiles_in(&self, area: Rect) -> Vec<(IVec2, Tile)> {
        let grid = self.grid();
        let mut tiles = self.cells.within(grid.cells_in(area));
        if !is_default(&(self.orientation, self.render_order)) {
            tiles.sort_unstable_by_key(|&(cell, _)| grid.draw_order(self.render_order, cell));
        }
        tiles
    }
}
