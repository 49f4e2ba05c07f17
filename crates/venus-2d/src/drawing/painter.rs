//! Paints a draw list without a display, through tiny-skia.

use glam::{Affine2, Vec2};
use tiny_skia::{
    ColorU8, FillRule, FilterQuality, Paint, PathBuilder, Pattern, Pixmap, SpreadMode,
};
use venus_ecs::prelude::*;

use super::images::Images;
use super::{Color, DrawList, Picture, Pixels};
use crate::assets::Assets;
use crate::geometry::Rect;

const MAX_PIXELS: f32 = 1e8;

/// Paints draw lists to PNGs, with no display. It needs the `png` feature.
///
/// A missing image is a magenta placeholder, and a warning that goes once to standard error.
pub struct Painter(Images<Pixels>);

impl Painter {
    /// Creates a painter that loads its images from `assets`.
    pub fn new(assets: Assets) -> Self {
        Self(Images::new(assets))
    }

    /// Paints the list and returns the bytes of a PNG file. Each of the list's pixels becomes
    /// `scale` pixels wide.
    ///
    /// # Errors
    ///
    /// Returns an error if the image would be empty, or have more than 100 million pixels.
    #[doc(alias = "screenshot")]
    pub fn png(&mut self, list: &DrawList, scale: f32) -> Result<Vec<u8>> {
        let size = (list.view().size * scale).round();
        let canvas = if size.element_product() <= MAX_PIXELS {
            Pixmap::new(size.x as u32, size.y as u32)
        } else {
            None
        };
        let Some(mut canvas) = canvas else {
            bail!(
                "can't paint {} by {} pixels: the image must have from 1 to {MAX_PIXELS} pixels",
                size.x,
                size.y
            );
        };
        canvas.fill(skia_color(list.background));
        let fit = list.fit_to_pixels(Vec2::splat(scale));
        self.0.for_each(list, Ok, |quad, picture| {
            paint(&mut canvas, fit(quad), quad.color, picture);
        });
        for warning in self.0.take_warnings() {
            eprintln!("warning: {warning}");
        }
        Ok(canvas.encode_png()?)
    }

    /// Iterates over the warnings so far about missing images, sheets, clips and tiles.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.0.warnings()
    }
}

fn skia_color(Color([red, green, blue, alpha]): Color) -> tiny_skia::Color {
    tiny_skia::Color::from_rgba8(red, green, blue, alpha)
}

/// Paints one quad, unless it has no area.
fn paint(
    canvas: &mut Pixmap,
    (place, area): (Affine2, Rect),
    color: Color,
    picture: Option<(&Pixels, &Picture)>,
) {
    // Smoothed edges would show the seams between tiles.
    let mut paint = Paint { anti_alias: false, ..Paint::default() };
    let region;
    match picture {
        None => paint.set_color(skia_color(color)),
        Some((pixels, picture)) => {
            let Some(copy) = tinted_copy(pixels, picture, color) else { return };
            region = copy;
            let texel = Vec2::new(region.width() as f32, region.height() as f32).recip();
            let [a, b, c, d, x, y] = (place * Affine2::from_scale(texel)).to_cols_array();
            let place = tiny_skia::Transform::from_row(a, b, c, d, x, y);
            paint.shader =
                Pattern::new(region.as_ref(), SpreadMode::Pad, FilterQuality::Nearest, 1.0, place);
        }
    }
    let [first, others @ ..] = area.corners().map(|corner| place.transform_point2(corner));
    let mut path = PathBuilder::new();
    path.move_to(first.x, first.y);
    for corner in others {
        path.line_to(corner.x, corner.y);
    }
    path.close();
    if let Some(path) = path.finish() {
        canvas.fill_path(&path, &paint, FillRule::Winding, tiny_skia::Transform::identity(), None);
    }
}

/// Returns a tinted copy of the picture's region. A tiny-skia pattern has no tint, and would sample
/// the neighbouring pixels of the whole image.
fn tinted_copy(pixels: &Pixels, Picture { source, .. }: &Picture, tint: Color) -> Option<Pixmap> {
    let [left, top] = source.min.to_array().map(|edge| edge as usize);
    let mut region = Pixmap::new(source.size().x as u32, source.size().y as u32)?;
    let width = region.width() as usize;
    for (row, from) in region
        .pixels_mut()
        .chunks_mut(width)
        .zip(pixels.rgba.chunks(pixels.width as usize).skip(top))
    {
        for (pixel, &from) in row.iter_mut().zip(&from[left..]) {
            let Color([red, green, blue, alpha]) = Color(from) * tint;
            *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
        }
    }
    Some(region)
}
