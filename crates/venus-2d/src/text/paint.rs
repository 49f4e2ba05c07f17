//! Adds the quads of glyphs to a draw list.

use glam::{Affine2, Vec2, vec2};

use super::Font;
use super::face::GlyphImage;
use super::layout::Glyph;
use crate::drawing::{Color, Depth, DrawList, Quad};
use crate::geometry::Rect;

/// Up to this size in the back end's pixels, a smooth font is rasterized at every whole size. Above it
/// there are fewer, so that zooming doesn't fill the memory.
const MAX_EXACT_SIZE: f32 = 64.0;
const MAX_SIZE: f32 = 512.0;
/// In the back end's pixels. The time to rasterize an outline grows with its square.
const MAX_SMOOTH_OUTLINE: f32 = 48.0;
/// A pixel font's outline is made of shifted copies, whose number grows with its square.
const MAX_PIXEL_OUTLINE: f32 = 4.0;
/// The sides of the box that stands for a missing glyph, in twelfths of the font size.
const PLACEHOLDER: [[f32; 4]; 4] =
    [[0.0, -7.0, 5.0, 1.0], [0.0, -1.0, 5.0, 1.0], [0.0, -6.0, 1.0, 5.0], [4.0, -6.0, 1.0, 5.0]];

pub struct Pen<'a> {
    pub list: &'a mut DrawList,
    pub font: &'a Font,
    pub size: f32,
    pub depth: Depth,
    /// The transform from the text's space to the list's pixels.
    pub place: Affine2,
}

impl Pen<'_> {
    /// Draws a glyph whose origin is `at`, or its outline if `outline` is more than 0.
    pub fn draw(&mut self, glyph: &Glyph, at: Vec2, color: Color, outline: f32) {
        let place = self.place * Affine2::from_translation(at + glyph.offset);
        let Some((face, id)) = glyph.source else {
            if outline == 0.0 && !glyph.character.is_whitespace() {
                self.placeholder(glyph.character, place, color);
            }
            return;
        };
        let face = &self.font.faces[face];
        if face.metrics().is_pixelated {
            let Some(image) = face.image(id, 0, 0) else { return };
            let scale = self.size / face.metrics().size;
            let place = place * Affine2::from_scale(Vec2::splat(scale));
            for shift in shifts(outline / scale) {
                self.push(&image, place * Affine2::from_translation(shift), color);
            }
        } else {
            let zoom = (place.x_axis * self.list.pixel_scale).length();
            let (exact, size) = (self.size * zoom, raster_size(self.size * zoom));
            let outline = (outline * zoom * size / exact).ceil().min(MAX_SMOOTH_OUTLINE);
            if let Some(image) = face.image(id, size as u16, outline as u16) {
                self.push(&image, self.fit(place, size, exact), color);
            }
        }
    }

    /// Returns the transform from the pixels of a glyph that was rasterized at `size`. If it can, it puts
    /// each of them on one pixel of the back end.
    fn fit(&self, place: Affine2, size: f32, exact: f32) -> Affine2 {
        let scale = self.list.pixel_scale;
        let is_upright = place.x_axis.y == 0.0 && place.x_axis.x > 0.0;
        if is_upright && (size - exact).abs() <= (exact / 16.0).max(0.5) {
            Affine2::from_scale(scale.recip())
                * Affine2::from_translation((place.translation * scale).round())
        } else {
            place * Affine2::from_scale(Vec2::splat(self.size / size))
        }
    }

    fn push(&mut self, image: &GlyphImage, place: Affine2, color: Color) {
        if let Some(pixels) = &image.pixels {
            self.list.add_image(&image.picture.image, pixels);
        }
        let (place, picture) = (place * image.area.unit_square_transform(), image.picture.clone());
        self.list.push(Quad { depth: self.depth, place, picture: Some(picture), color });
    }

    fn placeholder(&mut self, character: char, place: Affine2, color: Color) {
        let (name, code) = (&self.font.name, u32::from(character));
        self.list.warn(format!(
            "the font {name:?} has no {character:?} (U+{code:04X}): add a font that has it with `Font::or`"
        ));
        let place = place * Affine2::from_scale(Vec2::splat(self.size / 12.0));
        for [x, y, width, height] in PLACEHOLDER {
            let place = place * Rect::new(x, y, width, height).unit_square_transform();
            self.list.push(Quad::new(self.depth, place).with_color(color));
        }
    }
}

fn raster_size(exact: f32) -> f32 {
    let step = if exact > MAX_EXACT_SIZE { 4.0 * (exact / MAX_EXACT_SIZE).floor() } else { 1.0 };
    ((exact / step).round() * step).clamp(1.0, MAX_SIZE)
}

/// Iterates over the shifts whose copies make an outline this wide, or only over none for a width of 0.
fn shifts(width: f32) -> impl Iterator<Item = Vec2> {
    let reach = if width > 0.0 { width.round().clamp(1.0, MAX_PIXEL_OUTLINE) as i32 } else { 0 };
    let square = (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| (x, y)));
    square
        .filter(move |&(x, y)| {
            x * x + y * y <= reach * (reach + 1) && (reach == 0 || (x, y) != (0, 0))
        })
        .map(|(x, y)| vec2(x as f32, y as f32))
}
