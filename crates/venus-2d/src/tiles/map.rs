//! The tile map component.

use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::cells::{ALL_CELLS, Cells};
use super::memory::ARC_OVERHEAD;
use super::{Tile, TileInfo, Tileset};
use crate::builders::builders;
use crate::drawing::Color;
use crate::geometry::{Rect, Shape};

/// If a swept area is at most this many cells across, visiting all its cells is faster than
/// following the path.
const SMALL_RANGE: i32 = 8;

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
    /// The position of the top left corner of the cell (0, 0).
    pub origin: Vec2,
    /// Whether every tile collides, as if its [`TileInfo`] were `solid`.
    pub solid: bool,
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
    with_solid => solid: bool,
    with_category => category: u32,
    #[doc(alias = "with_restitution")]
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

/// A tile's picture, and its position in the map.
pub struct PlacedTile<'m> {
    pub tileset: &'m Tileset,
    pub index: u16,
    pub size: Vec2,
    /// The transform from the picture's pixels to the entity's local space.
    pub transform: Affine2,
}

/// One collision shape of a tile.
pub struct TileShape<'m> {
    pub cell: IVec2,
    pub shape: &'m Shape,
    /// The transform from the shape's space to the entity's local space.
    pub transform: Affine2,
    pub one_way: bool,
}

impl TileMap {
    /// Creates an empty map.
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
        let exact = (point - self.origin) / self.cell_size;
        // This avoids `floor`, which is a slow call on baseline x86-64, because physics calls this
        // for every body.
        let truncated = exact.as_ivec2();
        truncated.saturating_sub(IVec2::from(truncated.as_vec2().cmpgt(exact)))
    }

    /// Returns the rectangle that a cell covers.
    #[doc(alias = "map_to_local")]
    pub fn cell_area(&self, cell: IVec2) -> Rect {
        self.area([cell; 2])
    }

    /// Returns the smallest rectangle around all cells that have a tile, or `None` if the map is
    /// empty.
    pub fn bounds(&self) -> Option<Rect> {
        let cells = self
            .cells
            .chunks(ALL_CELLS)
            .flat_map(|chunk| self.cells.in_chunk(chunk))
            .map(|(cell, _)| [cell; 2]);
        cells
            .reduce(|[first, last], [cell, _]| [first.min(cell), last.max(cell)])
            .map(|range| self.area(range))
    }

    /// Returns whether any part of the cell's tile collides. Use it for path finding.
    #[doc(alias = "is_solid")]
    pub fn blocks(&self, cell: IVec2) -> bool {
        let tile = self.get(cell);
        let info = self.find(tile).and_then(|(tileset, index)| tileset.tiles.get(&index));
        self.category != 0
            && tile.number != 0
            && (self.solid || info.is_some_and(TileInfo::collides))
    }

    /// Estimates the heap memory that the map doesn't share with `other`.
    fn heap_size(&self, other: Option<&Self>) -> usize {
        let mut bytes = self.cells.heap_size(other.map(|other| &other.cells));
        if !other.is_some_and(|other| Arc::ptr_eq(&self.tilesets, &other.tilesets)) {
            bytes += ARC_OVERHEAD + self.tilesets.iter().map(Tileset::bytes).sum::<usize>();
        }
        bytes
    }

    fn area(&self, [first, last]: [IVec2; 2]) -> Rect {
        let corner = |cell: Vec2| self.origin + cell * self.cell_size;
        Rect { min: corner(first.as_vec2()), max: corner(last.as_vec2() + 1.0) }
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

    /// Positions a tile in its cell. With a `time`, it uses that frame of the tile's animation.
    /// Returns `None` if no tileset has the tile.
    pub(super) fn place(
        &self,
        cell: IVec2,
        tile: Tile,
        time: Option<f64>,
    ) -> Option<PlacedTile<'_>> {
        let (tileset, index) = self.find(tile)?;
        let index = time.map_or(index, |time| tileset.animation_frame(index, time));
        let (area, size) = (self.cell_area(cell), tileset.size_of(index));
        let transform = if self.stretch {
            area.unit_square_transform()
                * tile.transform(Vec2::ONE, Vec2::Y)
                * Affine2::from_scale(size.recip())
        } else {
            tile.transform(size, area.corners()[3])
        };
        Some(PlacedTile {
            tileset,
            index,
            size,
            transform: Affine2::from_translation(tileset.offset) * transform,
        })
    }

    /// Returns how far any tile's picture or shapes can extend beyond its cell.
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

    /// Returns whether the maps have the same collision shapes, and are cheaply known to.
    pub(crate) fn shares_shapes_with(&self, other: &Self) -> bool {
        let layout = |map: &Self| (map.cell_size, map.origin, map.solid, map.stretch);
        layout(self) == layout(other)
            && Arc::ptr_eq(&self.tilesets, &other.tilesets)
            && self.cells.is_clone_of(&other.cells)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let mut shapes = self
            .tilesets
            .iter()
            .flat_map(|tileset| tileset.tiles.values())
            .flat_map(|info| &info.shapes);
        Shape::Box(self.cell_size).is_valid()
            && (self.origin + self.overhang()).is_finite()
            && shapes.all(|(_, shape)| shape.is_valid())
    }

    /// Returns a rectangle around everything that may collide.
    pub(crate) fn collision_bounds(&self) -> Rect {
        let corners = self
            .cells
            .chunks(ALL_CELLS)
            .map(|chunk| self.area(chunk))
            .flat_map(|area| [area.min, area.max]);
        Rect::from_points(corners).grown(self.overhang())
    }

    /// Calls `visit` with each collision shape in the cells that `area` touches as it moves by
    /// `motion`. However long the motion is, only the cells along it are visited.
    pub(crate) fn for_each_shape(
        &self,
        area: Rect,
        motion: Vec2,
        mut visit: impl FnMut(TileShape),
    ) {
        let cells_of = |area: Rect| [area.min, area.max].map(|point| self.cell_at(point));
        let mut visit = |cell, tile| self.shapes_of(cell, tile, &mut visit);
        let range @ [first, last] = cells_of(area.swept(motion));
        if last.saturating_sub(first).max_element() < SMALL_RANGE {
            self.cells.for_each(range, visit);
            return;
        }
        for chunk in self.cells.chunks(range) {
            if let Some(touched) = area.swept_within(motion, &self.area(chunk)).map(cells_of) {
                self.cells.for_each(touched.map(|cell| cell.clamp(chunk[0], chunk[1])), &mut visit);
            }
        }
    }

    fn shapes_of(&self, cell: IVec2, tile: Tile, mut visit: impl FnMut(TileShape)) {
        let info = self.find(tile).and_then(|(tileset, index)| tileset.tiles.get(&index));
        let one_way = info.is_some_and(|info| info.one_way);
        let shapes = info.map_or(&[][..], |info| &info.shapes);
        if !shapes.is_empty()
            && let Some(PlacedTile { transform, .. }) = self.place(cell, tile, None)
        {
            for (origin, shape) in shapes {
                let transform = transform * Affine2::from_translation(*origin);
                visit(TileShape { cell, shape, transform, one_way });
            }
        } else if self.solid || info.is_some_and(TileInfo::collides) {
            let transform = Affine2::from_translation(self.cell_area(cell).center());
            visit(TileShape { cell, shape: &Shape::Box(self.cell_size), transform, one_way });
        }
    }
}
