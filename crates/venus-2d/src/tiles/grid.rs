//! The geometry of a map's cells: where they are, which shape they have, and which touch.
//!
//! It matches Tiled's. In a staggered or hexagonal grid, cells have offset coordinates: every other
//! row or column is shifted by half a cell.

use glam::{IVec2, Mat2, Vec2, Vec2Swizzles, ivec2, vec2};
use serde::{Deserialize, Serialize};

use crate::geometry::Rect;

/// The shape and arrangement of the cells of a [`TileMap`](crate::TileMap).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles, in rows and columns.
    #[default]
    Orthogonal,
    /// Diamonds. The x axis points down and to the right, and the y axis down and to the left.
    Isometric,
    /// Parallelograms. Each row is shifted by the vector's x, and each column by its y.
    Oblique(Vec2),
    /// Diamonds, in zigzag rows or columns.
    Staggered(Stagger),
    /// Hexagons. The number is the length of the two sides that are vertical if rows are shifted, and
    /// horizontal if columns are.
    Hexagonal(Stagger, f32),
}

/// Which rows of a grid are shifted to the right by half a cell, or which columns are shifted down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Stagger {
    OddRows,
    EvenRows,
    OddColumns,
    EvenColumns,
}

/// The order in which the tiles of an orthogonal or oblique map are drawn: along each row, and then
/// from row to row. It shows where tiles overlap. Other maps are always drawn from the top down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum RenderOrder {
    #[default]
    RightDown,
    RightUp,
    LeftDown,
    LeftUp,
}

impl Stagger {
    /// Swaps x and y if columns are shifted, so that one formula serves rows and columns.
    fn as_rows<V: Vec2Swizzles>(self, vector: V) -> V {
        if matches!(self, Self::OddRows | Self::EvenRows) { vector } else { vector.yx() }
    }

    fn shifts(self, row: i32) -> bool {
        (row & 1 == 1) == matches!(self, Self::OddRows | Self::OddColumns)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    pub orientation: Orientation,
    pub cell_size: Vec2,
    pub origin: Vec2,
}

/// A grid of shifted rows. For shifted columns, its x and y are swapped.
struct Rows {
    stagger: Stagger,
    size: Vec2,
    side: f32,
}

impl Rows {
    fn row_height(&self) -> f32 {
        (self.size.y + self.side) / 2.0
    }

    fn corner(&self, cell: IVec2) -> Vec2 {
        let shift = if self.stagger.shifts(cell.y) { 0.5 } else { 0.0 };
        vec2((cell.x as f32 + shift) * self.size.x, cell.y as f32 * self.row_height())
    }

    /// Rows overlap, so a point is in the row that starts above it, or in the one before.
    fn cell_at(&self, point: Vec2) -> IVec2 {
        let last_row = (point.y / self.row_height()).floor() as i32;
        let [upper, lower] = [last_row.saturating_sub(1), last_row].map(|row| {
            let column = (point.x - self.corner(ivec2(0, row)).x) / self.size.x;
            ivec2(column.floor() as i32, row)
        });
        let from_center = (point - self.corner(lower) - self.size / 2.0).abs();
        let slope = (self.size.y - self.side) / self.size.x;
        let is_above = point.y - self.corner(lower).y < from_center.x * slope;
        if is_above { upper } else { lower }
    }
}

impl Grid {
    fn rows(&self) -> Option<Rows> {
        let (stagger, side) = match self.orientation {
            Orientation::Staggered(stagger) => (stagger, 0.0),
            Orientation::Hexagonal(stagger, side) => (stagger, side),
            _ => return None,
        };
        let size = stagger.as_rows(self.cell_size);
        Some(Rows { stagger, size, side: side.max(0.0).min(size.y) })
    }

    /// For a grid without shifted rows, returns the steps from a cell to the next along x and y, and
    /// the position of the first corner of the cell (0, 0).
    fn axes(&self) -> (Mat2, Vec2) {
        let Vec2 { x: width, y: height } = self.cell_size;
        match self.orientation {
            Orientation::Isometric => (
                Mat2::from_cols(vec2(width, height) / 2.0, vec2(-width, height) / 2.0),
                vec2(width / 2.0, 0.0),
            ),
            Orientation::Oblique(skew) => {
                (Mat2::from_cols(vec2(width, skew.y), vec2(skew.x, height)), vec2(-skew.x, 0.0))
            }
            _ => (Mat2::from_diagonal(self.cell_size), Vec2::ZERO),
        }
    }

    pub fn is_valid(&self) -> bool {
        let is_finite = match self.orientation {
            Orientation::Hexagonal(_, side) => side.is_finite(),
            Orientation::Oblique(skew) => skew.is_finite() && self.axes().0.determinant() > 0.0,
            _ => true,
        };
        is_finite && self.cell_size.min_element() > 0.0 && self.cell_size.is_finite()
    }

    #[inline]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        if self.orientation != Orientation::Orthogonal {
            return self.slanted_cell_at(point - self.origin);
        }
        let exact = (point - self.origin) / self.cell_size;
        // This avoids `floor`, which is a slow call on baseline x86-64, because physics calls this
        // for every body.
        let truncated = exact.as_ivec2();
        truncated.saturating_sub(IVec2::from(truncated.as_vec2().cmpgt(exact)))
    }

    fn slanted_cell_at(&self, point: Vec2) -> IVec2 {
        if let Some(rows) = self.rows() {
            return rows.stagger.as_rows(rows.cell_at(rows.stagger.as_rows(point)));
        }
        let (axes, corner) = self.axes();
        let point = point - corner;
        let scaled = vec2(point.perp_dot(axes.y_axis), axes.x_axis.perp_dot(point));
        (scaled / axes.determinant()).floor().as_ivec2()
    }

    /// Returns the rectangle that a tile of the cell's size is drawn in.
    #[inline]
    pub fn cell_area(&self, cell: IVec2) -> Rect {
        if self.orientation == Orientation::Orthogonal {
            return self.around([cell; 2]);
        }
        let corner = match self.rows() {
            Some(rows) => rows.stagger.as_rows(rows.corner(rows.stagger.as_rows(cell))),
            None => self.axes().0 * cell.as_vec2(),
        };
        Rect { min: self.origin + corner, max: self.origin + corner + self.cell_size }
    }

    /// How far a cell's outline or area can be from its area or outline, or from that of a cell in
    /// the same column of another row.
    fn margin(&self) -> Vec2 {
        let skew =
            if let Orientation::Oblique(skew) = self.orientation { skew } else { Vec2::ZERO };
        self.cell_size / 2.0 + skew.abs()
    }

    /// Returns a rectangle around all cells from `first` to `last`.
    #[inline]
    pub fn around(&self, [first, last]: [IVec2; 2]) -> Rect {
        if self.orientation == Orientation::Orthogonal {
            let corner = |cell: Vec2| self.origin + cell * self.cell_size;
            return Rect { min: corner(first.as_vec2()), max: corner(last.as_vec2() + 1.0) };
        }
        let corners = [first, first.with_x(last.x), last, last.with_x(first.x)];
        let areas = corners.map(|cell| self.cell_area(cell));
        Rect::from_points(areas.iter().flat_map(|area| [area.min, area.max])).grown(self.margin())
    }

    /// Returns the first and last cell of a range that has every cell that touches `area`.
    #[inline]
    pub fn cells_in(&self, area: Rect) -> [IVec2; 2] {
        if self.orientation == Orientation::Orthogonal {
            return [area.min, area.max].map(|point| self.cell_at(point));
        }
        let cells = area.grown(self.margin()).corners().map(|corner| self.cell_at(corner));
        let slack = IVec2::splat(self.rows().is_some().into());
        [
            cells.into_iter().fold(IVec2::MAX, IVec2::min).saturating_sub(slack),
            cells.into_iter().fold(IVec2::MIN, IVec2::max).saturating_add(slack),
        ]
    }

    /// Returns the corners of every cell relative to the top left of its area, clockwise, and how many
    /// of the six there are.
    pub fn outline(&self) -> ([Vec2; 6], usize) {
        let quad = |[a, b, c, d]: [Vec2; 4]| ([a, b, c, d, d, d], 4);
        let Some(Rows { stagger, size, side }) = self.rows() else {
            let (axes, corner) = self.axes();
            let (x_axis, y_axis) = (axes.x_axis, axes.y_axis);
            return quad([Vec2::ZERO, x_axis, x_axis + y_axis, y_axis].map(|step| corner + step));
        };
        if side == 0.0 {
            return Self { orientation: Orientation::Isometric, ..*self }.outline();
        }
        if side == size.y {
            return quad(Rect { min: Vec2::ZERO, max: self.cell_size }.corners());
        }
        let (middle, top, bottom) = (size.x / 2.0, (size.y - side) / 2.0, (size.y + side) / 2.0);
        let right = [vec2(middle, 0.0), vec2(size.x, top), vec2(size.x, bottom)];
        let mut corners: [Vec2; 6] = std::array::from_fn(|index| {
            stagger.as_rows(if index < 3 { right[index] } else { size - right[index - 3] })
        });
        if stagger.as_rows(Vec2::X) != Vec2::X {
            corners.reverse();
        }
        (corners, 6)
    }

    /// Iterates over the cells that share an edge with `cell`.
    pub fn neighbors(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let (steps, count) = match self.rows() {
            None => ([IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::ZERO, IVec2::ZERO], 4),
            Some(Rows { stagger, side, .. }) => {
                let right = i32::from(stagger.shifts(stagger.as_rows(cell).y));
                let steps =
                    [(right, -1), (right, 1), (right - 1, 1), (right - 1, -1), (1, 0), (-1, 0)];
                (steps.map(|step| stagger.as_rows(step.into())), if side > 0.0 { 6 } else { 4 })
            }
        };
        steps.into_iter().take(count).filter_map(move |step| cell.checked_add(step))
    }

    /// Returns a key that sorts cells in the order in which they are drawn.
    pub fn draw_order(&self, order: RenderOrder, cell: IVec2) -> [i64; 2] {
        let [x, y] = cell.to_array().map(i64::from);
        match (self.orientation, self.rows()) {
            (
                _,
                Some(Rows {
                    stagger: stagger @ (Stagger::OddColumns | Stagger::EvenColumns), ..
                }),
            ) => [2 * y + i64::from(stagger.shifts(cell.x)), x],
            (_, Some(_)) => [y, x],
            (Orientation::Isometric, _) => [x + y, x],
            _ => match order {
                RenderOrder::RightDown => [y, x],
                RenderOrder::RightUp => [-y, x],
                RenderOrder::LeftDown => [y, -x],
                RenderOrder::LeftUp => [-y, -x],
            },
        }
    }
}
