//! TrueType and OpenType faces, which swash shapes and rasterizes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::vec2;
use hashbrown::HashMap;
use swash::scale::{Render, ScaleContext, Source};
use swash::shape::ShapeContext;
use swash::text::{Codepoint, Script};
use swash::zeno::{Join, Stroke};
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
        let mut render = Render::new(&[Source::Outline]);
        if outline > 0 {
            render.style(*Stroke::new(2.0 * f32::from(outline)).join(Join::Round));
        }
        let image = render.render(&mut scaler, id as u16).filter(|image| !image.data.is_empty())?;
        let opacity = |coverage: u8| if is_smooth { coverage } else { coverage / 128 * 255 };
        let rgba = image.data.iter().map(|&coverage| [255, 255, 255, opacity(coverage)]).collect();
        let at = image.placement;
        let source = Rect::new(0.0, 0.0, at.width as f32, at.height as f32);
        Some(GlyphImage {
            picture: Picture::new(
                &format!("venus:font:{:x}:{id}:{size}:{outline}", self.hash),
                source,
            ),
            pixels: Some(Arc::new(Pixels::new(at.width, at.height, rgba).ok()?)),
            area: source.translated(vec2(at.left as f32, -at.top as f32)),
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
