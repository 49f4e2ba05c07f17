//! The collision shapes of a map's tiles.

use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2};

use super::cells::ALL_CELLS;
use super::placement::PlacedTile;
use super::{Orientation, Tile, TileInfo, TileMap};
use crate::geometry::{Hull, Rect, Shape, VertexBuffer};

/// If a swept area is at most this many cells across, visiting all its cells is faster than
/// following the path.
const SMALL_RANGE: i32 = 8;

/// One collision shape of a tile.
pub struct TileShape<'m> {
    pub cell: IVec2,
    pub one_way: bool,
    outline: Outline<'m>,
    /// The transform from the outline's space to the entity's local space.
    transform: Affine2,
}

enum Outline<'m> {
    Shape(&'m Shape),
    /// The corners of a diamond or a hexagon, for which a `Shape` would allocate.
    Convex(&'m [Vec2]),
}

impl TileShape<'_> {
    /// Adds the shape's convex parts to `vertices`, and calls `visit` with each.
    #[inline]
    pub fn add_hulls(
        &self,
        to_world: &Affine2,
        vertices: &mut VertexBuffer,
        mut visit: impl FnMut(Hull, &VertexBuffer),
    ) {
        let transform = *to_world * self.transform;
        match self.outline {
            Outline::Shape(shape) => shape.add_hulls(&transform, vertices, visit),
            Outline::Convex(corners) => visit(vertices.add_polygon(corners, &transform), vertices),
        }
    }
}

impl TileMap {
    /// Returns whether the map has tiles, and is solid or has a tileset in which some tile collides.
    pub fn collides(&self) -> bool {
        let mut infos = self.tilesets.iter().flat_map(|tileset| tileset.tiles.values());
        self.category != 0
            && !self.cells.is_empty()
            && (self.solid || infos.any(TileInfo::collides))
    }

    /// Returns whether the maps have the same collision shapes, and are cheaply known to.
    pub(crate) fn shares_shapes_with(&self, other: &Self) -> bool {
        let layout = |map: &Self| (map.grid(), map.solid, map.one_way, map.stretch);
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
        self.grid().is_valid()
            && (self.origin + self.overhang()).is_finite()
            && shapes.all(|(_, shape)| shape.is_valid())
    }

    /// Returns a rectangle around everything that may collide.
    pub(crate) fn collision_bounds(&self) -> Rect {
        let corners = self
            .cells
            .chunks(ALL_CELLS)
            .map(|chunk| self.grid().around(chunk))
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
        let grid = self.grid();
        let cells_of = |area: Rect| grid.cells_in(area);
        let mut visit = |cell, tile| self.shapes_of(cell, tile, &mut visit);
        let range @ [first, last] = cells_of(area.swept(motion));
        if last.saturating_sub(first).max_element() < SMALL_RANGE {
            self.cells.for_each(range, visit);
            return;
        }
        for chunk in self.cells.chunks(range) {
            if let Some(touched) = area.swept_within(motion, &grid.around(chunk)).map(cells_of) {
                self.cells.for_each(touched.map(|cell| cell.clamp(chunk[0], chunk[1])), &mut visit);
            }
        }
    }

    fn shapes_of(&self, cell: IVec2, tile: Tile, mut visit: impl FnMut(TileShape)) {
        let info = self.info_of(tile);
        let one_way = self.one_way || info.is_some_and(|info| info.one_way);
        let shapes = info.map_or(&[][..], |info| &info.shapes);
        if !shapes.is_empty()
            && let Some(PlacedTile { transform, .. }) = self.place(cell, tile, None)
        {
            for (origin, shape) in shapes {
                let transform = transform * Affine2::from_translation(*origin);
                visit(TileShape { cell, one_way, outline: Outline::Shape(shape), transform });
            }
        } else if self.solid || info.is_some_and(TileInfo::collides) {
            let area = self.cell_area(cell);
            let mut visit_at = |origin, outline: Outline| {
                let transform = Affine2::from_translation(origin);
                visit(TileShape { cell, one_way, outline, transform });
            };
            if self.orientation == Orientation::Orthogonal {
                visit_at(area.center(), Outline::Shape(&Shape::Box(self.cell_size)));
            } else {
                let (corners, count) = self.grid().outline();
                visit_at(area.min, Outline::Convex(&corners[..count]));
            }
        }
    }
}
