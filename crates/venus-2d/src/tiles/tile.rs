//! The contents of one cell.

use std::fmt;
use std::str::FromStr;

use glam::{Affine2, Vec2};

use crate::geometry::Rect;

/// A tile in one of 8 orientations. The diagonal flip is applied first, as in Tiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// The tile's number. Numbers start at 1 and count through each of a map's tilesets in turn. 0
    /// means no tile.
    #[doc(alias = "gid")]
    pub number: u16,
    /// Whether the tile is mirrored horizontally.
    pub flip_x: bool,
    /// Whether the tile is mirrored vertically.
    pub flip_y: bool,
    /// Whether the tile's x and y axes are swapped.
    pub flip_diagonal: bool,
}

impl Tile {
    /// The contents of an empty cell.
    pub const EMPTY: Self = Self::new(0);

    /// Creates a tile that isn't flipped.
    pub const fn new(number: u16) -> Self {
        Self { number, flip_x: false, flip_y: false, flip_diagonal: false }
    }

    /// Returns the transform from the pixels of a picture of `size` to a cell with this bottom left
    /// corner.
    pub(super) fn transform(self, size: Vec2, bottom_left: Vec2) -> Affine2 {
        let (axes, shown_size) = if self.flip_diagonal {
            ([Vec2::Y, Vec2::X], Vec2::new(size.y, size.x))
        } else {
            ([Vec2::X, Vec2::Y], size)
        };
        let signs =
            Vec2::from([self.flip_x, self.flip_y].map(|flips| if flips { -1.0 } else { 1.0 }));
        let area =
            Rect::new(bottom_left.x, bottom_left.y - shown_size.y, shown_size.x, shown_size.y);
        Affine2::from_cols(
            axes[0] * signs,
            axes[1] * signs,
            area.center() - shown_size * signs / 2.0,
        )
    }
}

/// Writes the tile as a save does: its number, followed by `x`, `y` and `d` for its flips.
impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        for (is_flipped, suffix) in
            [(self.flip_x, "x"), (self.flip_y, "y"), (self.flip_diagonal, "d")]
        {
            if is_flipped {
                f.write_str(suffix)?;
            }
        }
        Ok(())
    }
}

impl FromStr for Tile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (digits, flips) = text.split_at(text.trim_end_matches(['x', 'y', 'd']).len());
        let error = |_| {
            format!(
                "{text:?} is not a valid tile: write a number up to 65535, then any of x, y and d to flip it"
            )
        };
        let [flip_x, flip_y, flip_diagonal] = ['x', 'y', 'd'].map(|suffix| flips.contains(suffix));
        Ok(Self { number: digits.parse().map_err(error)?, flip_x, flip_y, flip_diagonal })
    }
}
