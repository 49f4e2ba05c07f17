//! What the layout needs from each kind of font.

use std::sync::Arc;

use glam::Vec2;

use crate::drawing::{Picture, Pixels};
use crate::geometry::Rect;

/// A face's measurements, in its own pixels.
#[derive(Clone, Copy)]
pub struct Metrics {
    /// The font size at which one of its pixels is one pixel of the list.
    pub size: f32,
    /// The distance from the top of a line to its baseline.
    pub ascent: f32,
    pub line_height: f32,
    /// Whether its glyphs are made of whole pixels, and are never drawn at another resolution.
    pub is_pixelated: bool,
}

/// A glyph in a run of text, in the face's own pixels.
#[derive(Clone, Copy)]
pub struct Shaped {
    pub id: u32,
    /// Where its character starts in the run.
    pub byte: usize,
    pub offset: Vec2,
    pub advance: f32,
}

#[derive(Clone)]
pub struct GlyphImage {
    pub picture: Picture,
    /// The picture's image, if it is in no file.
    pub pixels: Option<Arc<Pixels>>,
    /// Where the picture is, from the glyph's origin on the baseline, in the picture's pixels.
    pub area: Rect,
}

pub trait Face: Send + Sync {
    fn metrics(&self) -> Metrics;

    /// Returns whether it can draw `character` after `previous`.
    fn has(&self, previous: char, character: char) -> bool;

    fn shape(&self, run: &str, push: &mut dyn FnMut(Shaped));

    /// Returns a glyph at a font size of `size` pixels, or its outline if `outline` isn't 0. A
    /// pixelated face ignores both.
    fn image(&self, id: u32, size: u16, outline: u16) -> Option<GlyphImage>;
}
