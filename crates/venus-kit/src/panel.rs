//! The backgrounds of menus and buttons.

use venus_2d::Picture;
use venus_2d::prelude::*;

/// A background of any size: a flat colour with a border, or a picture whose corners keep their size.
#[doc(alias("NineSlice", "NinePatch", "StyleBox"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    kind: Kind,
    scale: f32,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Flat {
        fill: Color,
        border: Color,
    },
    /// `center` is relative to the upright picture.
    Sliced {
        picture: Picture,
        center: Rect,
    },
}

impl Panel {
    /// A panel that draws nothing.
    pub const NONE: Self = Self::flat(Color([0; 4]), Color([0; 4]));

    /// Creates a panel of one colour, with a border of one pixel.
    pub const fn flat(fill: Color, border: Color) -> Self {
        Self { kind: Kind::Flat { fill, border }, scale: 1.0 }
    }

    /// Creates a nine-slice panel from a picture whose frame is `border` pixels wide.
    pub fn nine_slice(picture: Picture, border: f32) -> Self {
        let whole = Rect { min: Vec2::ZERO, max: picture.size() };
        let border = Vec2::splat(border).min((whole.max - 1.0) / 2.0).floor().max(Vec2::ZERO);
        Self { kind: Kind::Sliced { picture, center: whole.grown(-border) }, scale: 1.0 }
    }

    /// Creates a nine-slice panel from a slice that was made in Aseprite, in a sheet's first frame.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such slice, or it has no centre.
    pub fn from_slice(sheet: &Sheet, name: &str) -> Result<Self> {
        let (slice, picture) =
            sheet.slice(name, 0).zip(sheet.slice_picture(name, 0)).with_context(|| {
                let names: Vec<_> = sheet.slices(0).map(|slice| &slice.name).collect();
                format!("the sheet has no slice {name:?}, only {names:?}")
            })?;
        let center = slice
            .center
            .with_context(|| format!("the slice {name:?} has no centre: turn on its 9-slices"))?;
        // Trimming may have cut the picture.
        let Rect { min, max } = center.translated(-slice.bounds.min.max(sheet.frames()[0].offset));
        let [min, max] = [min, max].map(|corner| corner.max(Vec2::ZERO).min(picture.size()));
        Ok(Self { kind: Kind::Sliced { picture, center: Rect { min, max } }, scale: 1.0 })
    }

    /// Returns the panel with its border and corners enlarged.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// Draws the panel over a rectangle in the list's pixels.
    pub fn draw(&self, list: &mut DrawList, depth: Depth, area: Rect) {
        let (size, center) = match &self.kind {
            Kind::Flat { .. } => (Vec2::splat(3.0), Rect::new(1.0, 1.0, 1.0, 1.0)),
            Kind::Sliced { picture, center } => (picture.size(), *center),
        };
        // In an area that is too small for them, the corners shrink.
        let fit =
            (area.size() / (size - center.size())).min(Vec2::splat(self.scale)).max(Vec2::ZERO);
        let from = [Vec2::ZERO, center.min, center.max, size];
        let to =
            [area.min, area.min + center.min * fit, area.max - (size - center.max) * fit, area.max];
        for (column, row) in (0..9).map(|index| (index % 3, index / 3)) {
            let [part, place] = [from, to].map(|lines| Rect {
                min: vec2(lines[column].x, lines[row].y),
                max: vec2(lines[column + 1].x, lines[row + 1].y),
            });
            match &self.kind {
                _ if part.size().min(place.size()).min_element() <= 0.0 => {}
                Kind::Flat { fill, .. } if (column, row) == (1, 1) => {
                    list.fill(depth, place, *fill)
                }
                Kind::Flat { border, .. } => list.fill(depth, place, *border),
                Kind::Sliced { picture, .. } => {
                    list.picture(depth, place, picture.part(part), Color::WHITE)
                }
            }
        }
    }
}
