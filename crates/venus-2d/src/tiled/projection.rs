//! A map's grid, and where its objects appear on the screen.

use glam::{Affine2, Mat2, Vec2, vec2};
use venus_ecs::prelude::*;

use super::node::Node;
use crate::tiles::{Grid, Orientation, RenderOrder, Stagger};

#[derive(Clone, Copy)]
pub struct Projection {
    pub grid: Grid,
    pub render_order: RenderOrder,
    /// The map's width and height in cells.
    cells: Vec2,
}

impl Projection {
    pub fn of_map(map: &Node) -> Result<Self> {
        let cells = map.vector(["width", "height"], 0.0)?;
        let mut cell_size = vec2(
            map.required::<u32>("tilewidth")? as f32,
            map.required::<u32>("tileheight")? as f32,
        );
        let has_columns = map.get("staggeraxis") == Some("x");
        let stagger = match (has_columns, map.get("staggerindex") == Some("even")) {
            (false, false) => Stagger::OddRows,
            (false, true) => Stagger::EvenRows,
            (true, false) => Stagger::OddColumns,
            (true, true) => Stagger::EvenColumns,
        };
        // Tiled keeps the corners of shifted cells on whole pixels.
        let mut round_for = |side: f32| {
            let sides = if has_columns { vec2(side, 0.0) } else { vec2(0.0, side) };
            cell_size = ((cell_size - sides) / 2.0).trunc() * 2.0 + sides;
        };
        let orientation = match map.get("orientation").unwrap_or("orthogonal") {
            "orthogonal" => Orientation::Orthogonal,
            "isometric" => Orientation::Isometric,
            "oblique" => Orientation::Oblique(map.vector(["skewx", "skewy"], 0.0)?),
            "staggered" => {
                round_for(0.0);
                Orientation::Staggered(stagger)
            }
            "hexagonal" => {
                let side = map.number("hexsidelength", 0.0)?;
                round_for(side);
                Orientation::Hexagonal(stagger, side)
            }
            other => bail!("it has the unknown orientation {other:?}"),
        };
        let render_order = match map.get("renderorder") {
            _ if !matches!(orientation, Orientation::Orthogonal | Orientation::Oblique(_)) => {
                RenderOrder::RightDown
            }
            Some("right-up") => RenderOrder::RightUp,
            Some("left-down") => RenderOrder::LeftDown,
            Some("left-up") => RenderOrder::LeftUp,
            _ => RenderOrder::RightDown,
        };
        Ok(Self { render_order, ..Self::new(orientation, cell_size, cells) })
    }

    pub fn new(orientation: Orientation, cell_size: Vec2, cells: Vec2) -> Self {
        let left = match orientation {
            Orientation::Isometric => (cells.y - 1.0) * cell_size.x / 2.0,
            Orientation::Oblique(skew) => skew.x,
            _ => 0.0,
        };
        let grid = Grid { orientation, cell_size, origin: vec2(left, 0.0) };
        Self { grid, render_order: RenderOrder::RightDown, cells }
    }

    /// Returns the map's size in pixels.
    pub fn size(&self) -> Vec2 {
        let Self { grid: Grid { orientation, cell_size, .. }, cells, .. } = *self;
        match orientation {
            Orientation::Orthogonal => cells * cell_size,
            Orientation::Isometric => cells.element_sum() * cell_size / 2.0,
            Orientation::Oblique(skew) => cells * cell_size + vec2(cells.y, cells.x) * skew.abs(),
            _ => {
                // One of the last two rows and columns is shifted.
                let last = (cells - 1.0).max(Vec2::ZERO).as_ivec2();
                let before = (last - 1).max(glam::IVec2::ZERO);
                let corners = [last, last.with_x(before.x), last.with_y(before.y)];
                corners
                    .map(|cell| self.grid.cell_area(cell).max)
                    .into_iter()
                    .fold(Vec2::ZERO, Vec2::max)
            }
        }
    }

    /// Returns the transform from the coordinates of objects to pixels, unless they are the same.
    pub fn of_objects(&self) -> Option<Affine2> {
        let Vec2 { x: width, y: height } = self.grid.cell_size;
        match self.grid.orientation {
            // Both axes count a cell as being as long as it is high.
            Orientation::Isometric => {
                let across = width / height / 2.0;
                let axes = Mat2::from_cols(vec2(across, 0.5), vec2(-across, 0.5));
                Some(Affine2::from_mat2_translation(axes, vec2(self.cells.y * width / 2.0, 0.0)))
            }
            Orientation::Oblique(skew) => {
                let axes = Mat2::from_cols(vec2(1.0, skew.y / width), vec2(skew.x / height, 1.0));
                Some(Affine2::from_mat2(axes))
            }
            _ => None,
        }
    }
}
