//! What one cell holds.

use std::fmt;
use std::str::FromStr;

use glam::{Affine2, Vec2};

use crate::geometry::Rect;

/// A tile, in one of 8 orientations. The diagonal flip comes first, as in Tiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// From 1, through all of a map's tilesets in turn. 0 is no tile.
    pub number: u16,
    /// Left to right.
    pub flip_x: bool,
    /// Top to bottom.
    pub flip_y: bool,
    /// Swaps x and y.
    pub flip_diagonal: bool,
}

impl Tile {
    /// No tile.
    pub const EMPTY: Self = Self::new(0);

    /// Not flipped.
    pub const fn new(number: u16) -> Self {
        Self { number, flip_x: false, flip_y: false, flip_diagonal: false }
    }

    /// From the points of a picture of `size` to a cell whose bottom left corner is `foot`.
    pub(super) fn place(self, size: Vec2, foot: Vec2) -> Affine2 {
        let (axes, shown) = match self.flip_diagonal {
            true => ([Vec2::Y, Vec2::X], Vec2::new(size.y, size.x)),
            false => ([Vec2::X, Vec2::Y], size),
        };
        let signs =
            Vec2::from([self.flip_x, self.flip_y].map(|flips| if flips { -1.0 } else { 1.0 }));
        let area = Rect::new(foot.x, foot.y - shown.y, shown.x, shown.y);
        Affine2::from_cols(axes[0] * signs, axes[1] * signs, area.center() - shown * signs / 2.0)
    }
}

/// As a save spells it: the number, and then `x`, `y` and `d` for its flips.
impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        let flips = [(self.flip_x, "x"), (self.flip_y, "y"), (self.flip_diagonal, "d")];
        flips.iter().filter(|(flips, _)| *flips).try_for_each(|(_, letter)| f.write_str(letter))
    }
}

impl FromStr for Tile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (digits, flips) = text.split_at(text.trim_end_matches(['x', 'y', 'd']).len());
        let refusal = |_| {
            format!(
                "{text:?} is no tile: write a number up to 65535, then any of x, y and d to flip it"
            )
        };
        let [flip_x, flip_y, flip_diagonal] = ['x', 'y', 'd'].map(|letter| flips.contains(letter));
        Ok(Self { number: digits.parse().map_err(refusal)?, flip_x, flip_y, flip_diagonal })
    }
}
