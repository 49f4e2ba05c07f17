//! A face whose glyphs are parts of images.

use glam::Vec2;
use hashbrown::HashMap;

use super::face::{Face, GlyphImage, Metrics, Shaped};

pub struct BitmapFace {
    metrics: Metrics,
    /// Each character's picture and advance.
    pub glyphs: HashMap<char, (GlyphImage, f32)>,
    pub kerning: HashMap<(char, char), f32>,
    /// The character for a letter that is followed by a combining accent.
    pub composed: HashMap<(char, char), char>,
}

impl BitmapFace {
    pub fn new(size: f32, ascent: f32, line_height: f32) -> Self {
        Self {
            metrics: Metrics { size, ascent, line_height, is_pixelated: true },
            glyphs: HashMap::new(),
            kerning: HashMap::new(),
            composed: HashMap::new(),
        }
    }
}

impl Face for BitmapFace {
    fn metrics(&self) -> Metrics {
        self.metrics
    }

    fn has(&self, previous: char, character: char) -> bool {
        self.glyphs.contains_key(&character) || self.composed.contains_key(&(previous, character))
    }

    fn shape(&self, run: &str, push: &mut dyn FnMut(Shaped)) {
        let mut characters = run.char_indices().peekable();
        while let Some((byte, mut character)) = characters.next() {
            if let Some(&whole) =
                characters.peek().and_then(|&(_, mark)| self.composed.get(&(character, mark)))
            {
                character = whole;
                characters.next();
            }
            let advance = self.glyphs.get(&character).map_or(0.0, |glyph| glyph.1);
            let kerning =
                characters.peek().and_then(|&(_, next)| self.kerning.get(&(character, next)));
            let advance = advance + kerning.unwrap_or(&0.0);
            push(Shaped { id: character.into(), byte, offset: Vec2::ZERO, advance });
        }
    }

    fn image(&self, id: u32, _: u16, _: u16) -> Option<GlyphImage> {
        let (image, _) = self.glyphs.get(&char::from_u32(id)?)?;
        (image.area.size().min_element() > 0.0).then(|| image.clone())
    }
}
