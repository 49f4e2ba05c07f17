//! Paints a draw list without a display, through tiny-skia.

use glam::{Affine2, Vec2};
use tiny_skia::{
    ColorU8, FillRule, FilterQuality, Paint, PathBuilder, Pattern, Pixmap, SpreadMode,
};
use venus_ecs::prelude::*;

use super::images::{Images, Pixels};
use super::{Color, DrawList, Picture, Quad};
use crate::assets::Assets;

const MOST_PIXELS: f32 = 1e8;

/// Paints draw lists to PNGs, with no display. It needs the `png` feature.
///
/// A missing image is a magenta placeholder, and a warning that goes once to standard error.
pub struct Painter(Images<Pixels>);

impl Painter {
    /// One that takes its images from `assets`.
    pub fn new(assets: Assets) -> Self {
        Self(Images::new(assets, |pixels| pixels, |warning| eprintln!("warning: {warning}")))
    }

    /// The list as a PNG file's bytes, with `scale` pixels for each of its own.
    pub fn png(&mut self, list: &DrawList, scale: f32) -> Result<Vec<u8>> {
        let size = (list.view().size * scale).round();
        let canvas = (size.element_product() <= MOST_PIXELS)
            .then(|| Pixmap::new(size.x as u32, size.y as u32));
        let mut canvas = canvas
            .flatten()
            .with_context(|| format!("can't paint {} by {} pixels", size.x, size.y))?;
        canvas.fill(skia_color(list.background));
        self.0.for_each(list, list.quads(), |quad, picture| {
            _ = paint(&mut canvas, quad, picture, scale)
        });
        Ok(canvas.encode_png()?)
    }

    /// All that it has found missing.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.0.warnings.iter().map(String::as_str)
    }
}

fn skia_color(Color([red, green, blue, alpha]): Color) -> tiny_skia::Color {
    tiny_skia::Color::from_rgba8(red, green, blue, alpha)
}

/// `None` for a quad with no area.
fn paint(
    canvas: &mut Pixmap,
    quad: &Quad,
    picture: Option<(&Pixels, &Picture)>,
    scale: f32,
) -> Option<()> {
    // Smoothed edges would show the seams between tiles.
    let mut paint = Paint { anti_alias: false, ..Paint::default() };
    let cut;
    match picture {
        None => paint.set_color(skia_color(quad.color)),
        Some((pixels, picture)) => {
            cut = cut_out(pixels, picture, quad.color)?;
            let texel = Vec2::new(cut.width() as f32, cut.height() as f32).recip();
            let place =
                Affine2::from_scale(Vec2::splat(scale)) * quad.place * Affine2::from_scale(texel);
            let [a, b, c, d, x, y] = place.to_cols_array();
            let place = tiny_skia::Transform::from_row(a, b, c, d, x, y);
            paint.shader =
                Pattern::new(cut.as_ref(), SpreadMode::Pad, FilterQuality::Nearest, 1.0, place);
        }
    }
    let (mut path, [first, others @ ..]) =
        (PathBuilder::new(), quad.corners().map(|corner| corner * scale));
    path.move_to(first.x, first.y);
    others.iter().for_each(|corner| path.line_to(corner.x, corner.y));
    path.close();
    canvas.fill_path(
        &path.finish()?,
        &paint,
        FillRule::Winding,
        tiny_skia::Transform::identity(),
        None,
    );
    Some(())
}

/// A copy, since a pattern has no tint, and would take in its neighbours' pixels.
fn cut_out(pixels: &Pixels, Picture { source, .. }: &Picture, tint: Color) -> Option<Pixmap> {
    let [left, top] = source.min.to_array().map(|edge| edge as usize);
    let mut cut = Pixmap::new(source.size().x as u32, source.size().y as u32)?;
    let width = cut.width() as usize;
    for (row, from) in
        cut.pixels_mut().chunks_mut(width).zip(pixels.rgba.chunks(pixels.width as usize).skip(top))
    {
        for (pixel, &from) in row.iter_mut().zip(&from[left..]) {
            let Color([red, green, blue, alpha]) = Color(from) * tint;
            *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
        }
    }
    Some(cut)
}
