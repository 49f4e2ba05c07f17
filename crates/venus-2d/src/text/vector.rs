//! TrueType and OpenType faces, which swash shapes and rasterizes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::vec2;
use hashbrown::HashMap;
use swash::scale::{Render, ScaleContext, Source};
use swash::shape::ShapeContext;
use swash::text::{Codepoint, Script};
use swash::{CacheKey, FontRef};
use venus_ecs::prelude::*;

use super::built_in;
use super::face::{Face, GlyphImage, Metrics, Shaped};
use crate::drawing::{Picture, Pixels};
use crate::geometry::Rect;

/// A glyph that reaches further than this many times the font size is damaged.
const MAX_REACH: f32 = 16.0;

pub struct VectorFace {
    bytes: Vec<u8>,
    offset: u32,
    key: CacheKey,
    /// It is in the names of the images, so that a changed file gets new ones.
    hash: u64,
    metrics: Metrics,
    caches: Mutex<Caches>,
}

#[derive(Default)]
struct Caches {
    shapes: ShapeContext,
    scales: ScaleContext,
    images: HashMap<(u32, u16, u16), Option<GlyphImage>>,
}

impl VectorFace {
    /// With a `pixel_size`, glyphs are drawn at that size only, and aren't smoothed.
    pub fn new(bytes: Vec<u8>, pixel_size: Option<u16>) -> Result<Self> {
        let font = FontRef::from_index(&bytes, 0).context("the file is damaged")?;
        check_rules(font)?;
        let size = pixel_size.map_or(built_in::SIZE, f32::from);
        let own = font.metrics(&[]).scale(size);
        let has_outlines = ScaleContext::new().builder(font).build().has_outlines();
        let mut line = vec2(own.ascent + own.leading / 2.0, own.ascent + own.descent + own.leading);
        ensure!(
            has_outlines && line.is_finite() && line.y > 0.0,
            "the file is damaged, or has only pictures and no outlines"
        );
        if pixel_size.is_some() {
            line = line.round().max(vec2(0.0, 1.0));
        }
        let is_pixelated = pixel_size.is_some();
        Ok(Self {
            offset: font.offset,
            key: font.key,
            hash: xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, is_pixelated.into()),
            metrics: Metrics { size, ascent: line.x, line_height: line.y, is_pixelated },
            caches: Mutex::default(),
            bytes,
        })
    }

    fn font(&self) -> FontRef<'_> {
        FontRef { data: &self.bytes, offset: self.offset, key: self.key }
    }

    fn caches(&self) -> MutexGuard<'_, Caches> {
        self.caches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rasterize(
        &self,
        scales: &mut ScaleContext,
        (id, size, outline): (u32, u16, u16),
    ) -> Option<GlyphImage> {
        let is_smooth = !self.metrics.is_pixelated;
        let mut scaler = scales.builder(self.font()).size(size.into()).hint(is_smooth).build();
        let bounds = scaler.scale_outline(id as u16)?.bounds();
        if bounds.width().max(bounds.height()) > MAX_REACH * f32::from(size) {
            return None;
        }
        let image = Render::new(&[Source::Outline]).render(&mut scaler, id as u16)?;
        let (at, margin) = (image.placement, u32::from(outline));
        let coverage = dilate(&image.data, at.width as usize, outline.into())?;
        let opacity = |coverage: u8| if is_smooth { coverage } else { coverage / 128 * 255 };
        let rgba =
            coverage.into_iter().map(|coverage| [255, 255, 255, opacity(coverage)]).collect();
        let (width, height) = (at.width + 2 * margin, at.height + 2 * margin);
        let source = Rect::new(0.0, 0.0, width as f32, height as f32);
        Some(GlyphImage {
            picture: Picture::new(
                &format!("venus:font:{:x}:{id}:{size}:{outline}", self.hash),
                source,
            ),
            pixels: Some(Arc::new(Pixels::new(width, height, rgba).ok()?)),
            area: source.translated(vec2(at.left as f32, -at.top as f32) - f32::from(outline)),
        })
    }
}

impl Face for VectorFace {
    fn metrics(&self) -> Metrics {
        self.metrics
    }

    fn has(&self, _: char, character: char) -> bool {
        self.font().charmap().map(character) != 0
    }

    fn shape(&self, run: &str, push: &mut dyn FnMut(Shaped)) {
        let mut scripts = run.chars().map(Codepoint::script);
        let script = scripts.find(|script| !matches!(script, Script::Common | Script::Inherited));
        let mut caches = self.caches();
        let builder = caches.shapes.builder(self.font()).script(script.unwrap_or(Script::Latin));
        // Each letter of a ligature couldn't be coloured, or typed out, by itself.
        let mut shaper = builder.size(self.metrics.size).features([("liga", 0)]).build();
        shaper.add_str(run);
        let fit = |length: f32| if self.metrics.is_pixelated { length.round() } else { length };
        shaper.shape_with(|cluster| {
            for glyph in cluster.glyphs {
                push(Shaped {
                    id: glyph.id.into(),
                    byte: cluster.source.start as usize,
                    offset: vec2(fit(glyph.x), fit(-glyph.y)),
                    advance: fit(glyph.advance),
                });
            }
        });
    }

    fn image(&self, id: u32, size: u16, outline: u16) -> Option<GlyphImage> {
        let own_size = self.metrics.size as u16;
        let key = if self.metrics.is_pixelated { (id, own_size, 0) } else { (id, size, outline) };
        let Caches { scales, images, .. } = &mut *self.caches();
        images.entry(key).or_insert_with(|| self.rasterize(scales, key)).clone()
    }
}

/// Damage to the tables of shaping rules can keep swash busy for minutes, so this tests their checksums.
fn check_rules(font: FontRef) -> Result<()> {
    let directory = font.data.get(font.offset as usize..).unwrap_or_default();
    let count = directory.get(4..6).map_or(0, |count| u16::from_be_bytes([count[0], count[1]]));
    for record in
        directory.get(12..).unwrap_or_default().as_chunks::<16>().0.iter().take(count.into())
    {
        let [tag, checksum, ..] = record.as_chunks::<4>().0 else { continue };
        if let (b"GDEF" | b"GPOS" | b"GSUB", Some(table)) =
            (tag, font.table(u32::from_be_bytes(*tag)))
        {
            let words = table.iter().zip([24, 16, 8, 0].iter().cycle());
            let sum =
                words.fold(0u32, |sum, (&byte, shift)| sum.wrapping_add(u32::from(byte) << shift));
            ensure!(
                sum == u32::from_be_bytes(*checksum),
                "its table {} is damaged: get the file again, or save it anew with a font editor",
                tag.escape_ascii()
            );
        }
    }
    Ok(())
}

/// Grows a glyph's coverage by `radius` on each side, or returns `None` if it is empty. A stroke of its
/// contours would leave holes around dots.
fn dilate(coverage: &[u8], width: usize, radius: usize) -> Option<Vec<u8>> {
    let height = coverage.len().checked_div(width).filter(|&height| height > 0)?;
    let (stride, side) = (width + 2 * radius, 2 * radius + 1);
    let mut grown = vec![0; stride * (height + 2 * radius)];
    for (index, &own) in coverage.iter().enumerate().filter(|(_, own)| **own > 0) {
        let (x, y) = (index % width, index / width);
        let is_inside = (1..width - 1).contains(&x)
            && (1..height - 1).contains(&y)
            && [index - 1, index + 1, index - width, index + width]
                .iter()
                .all(|&at| coverage[at] >= own);
        // Only the edge reaches further than its neighbours do.
        let reach = if is_inside { radius..radius + 1 } else { 0..side };
        for (column, row) in
            reach.clone().flat_map(|row| reach.clone().map(move |column| (column, row)))
        {
            let distance = (vec2(column as f32, row as f32) - radius as f32).length();
            let pixel = &mut grown[(y + row) * stride + x + column];
            *pixel = (((radius as f32 - distance) * 255.0 + f32::from(own)) as u8).max(*pixel);
        }
    }
    Some(grown)
}
