//! Loads fonts, and keeps them by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::bitmap::BitmapFace;
use super::face::{Face, GlyphImage, Metrics};
use super::{bmfont, built_in};
use crate::assets::Assets;
use crate::drawing::Picture;
use crate::geometry::Rect;

/// A font. The default is a pixel font of size 12, for the Latin alphabets of Europe. Clones share
/// their glyphs.
///
/// ```no_run
/// # use venus_2d::{Font, prelude::*};
/// # let assets = Assets::new();
/// let font = Font::load(&assets, "fonts/runes.fnt")?.or(&Font::default());
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Font {
    pub(super) name: Arc<str>,
    /// A character comes from the first of these that has it.
    pub(super) faces: Arc<[Arc<dyn Face>]>,
}

impl Default for Font {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Font> = LazyLock::new(|| Font::new("default", built_in::face()));
        BUILT_IN.clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Font").field(&self.name).finish()
    }
}

impl Font {
    fn new(name: &str, face: impl Face + 'static) -> Self {
        Self { name: name.into(), faces: Arc::new([Arc::new(face)]) }
    }

    /// Loads a TTF or OTF file, which needs the feature `ttf`, or a BMFont file in its text or XML form.
    ///
    /// # Errors
    ///
    /// Returns an error that names the file if it can't be read, is damaged or has another format.
    #[doc(alias("ttf", "otf", "bmfont"))]
    pub fn load(assets: &Assets, path: &str) -> Result<Self> {
        Self::read(assets, path, None)
    }

    /// Loads a TTF or OTF file that imitates pixels, and was designed for the font size `size`. Its
    /// glyphs are never smoothed, and are enlarged as a bitmap font's are.
    ///
    /// # Errors
    ///
    /// Fails as [`load`](Self::load) does, and also unless `size` is from 1 to 256.
    pub fn load_pixelated(assets: &Assets, path: &str, size: u16) -> Result<Self> {
        ensure!((1..=256).contains(&size), "the font {path} has the size {size}: use 1 to 256");
        Self::read(assets, path, Some(size))
    }

    #[cfg_attr(not(feature = "ttf"), expect(unused_variables))]
    fn read(assets: &Assets, path: &str, pixel_size: Option<u16>) -> Result<Self> {
        let bytes = assets.read(path)?;
        let read = || match bytes.first_chunk().unwrap_or(&[0; 4]) {
            b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf" => {
                #[cfg(feature = "ttf")]
                return Ok(Self::new(
                    path,
                    super::vector::VectorFace::new(bytes.to_vec(), pixel_size)?,
                ));
                #[cfg(not(feature = "ttf"))]
                bail!("TTF and OTF files need the feature \"ttf\" of venus-app or venus-2d")
            }
            b"wOFF" | b"wOF2" => bail!("it is a web font: use the TTF or OTF file of that font"),
            b"BMF\x03" => bail!("it is in BMFont's binary form: export it as text or XML"),
            b"\x89PNG" => bail!("it is an image: load its .fnt file, or use `Font::grid`"),
            _ => Ok(Self::new(path, bmfont::read(&assets.text(path)?, path)?)),
        };
        read().with_context(|| format!("can't load the font {path}"))
    }

    /// Creates a font from an image whose glyphs are in equal cells. Each line of `characters` lists one
    /// row of the image. The font's own size is the height of a cell.
    ///
    /// # Errors
    ///
    /// Returns an error if a side of a cell is less than 1.
    pub fn grid(image: &str, cell_size: Vec2, characters: &str) -> Result<Self> {
        ensure!(
            cell_size.is_finite() && cell_size.min_element() >= 1.0,
            "the cells of the font {image} are {cell_size}: both sides must be at least 1"
        );
        let height = cell_size.y;
        let mut face = BitmapFace::new(height, height, height);
        let cell = Rect { min: Vec2::ZERO, max: cell_size };
        let glyph = |source: Rect| {
            let area = Rect { min: Vec2::ZERO, max: source.size() }.translated(vec2(0.0, -height));
            (GlyphImage { picture: Picture::new(image, source), pixels: None, area }, cell_size.x)
        };
        face.glyphs.insert(' ', glyph(Rect::default()));
        for (y, row) in characters.lines().enumerate() {
            for (x, character) in row.chars().enumerate() {
                let source = cell.translated(vec2(x as f32, y as f32) * cell_size);
                face.glyphs.entry(character).or_insert_with(|| glyph(source));
            }
        }
        Ok(Self::new(image, face))
    }

    /// Returns a font that takes the characters that this one lacks from `other`.
    #[doc(alias = "fallback")]
    #[must_use]
    pub fn or(self, other: &Self) -> Self {
        Self { faces: self.faces.iter().chain(&*other.faces).cloned().collect(), ..self }
    }

    /// Returns the size that the font has by default. A pixel font is sharp at its whole multiples.
    pub fn size(&self) -> f32 {
        self.metrics().size
    }

    pub(super) fn metrics(&self) -> Metrics {
        self.faces[0].metrics()
    }
}

/// The resource that holds the fonts of [`Text`](crate::Text) components, by name. Like sprite sheets,
/// they aren't saved. The name `""` is the default font.
#[derive(Clone, Debug, Default, Component)]
#[component(transient)]
pub struct Fonts(Arc<BTreeMap<String, Font>>);

impl Fonts {
    /// Adds a font, or replaces the one of that name.
    pub fn insert(&mut self, name: &str, font: Font) {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), font);
    }

    /// Returns the font with this name.
    pub fn get(&self, name: &str) -> Option<Font> {
        self.0.get(name).cloned().or_else(|| name.is_empty().then(Font::default))
    }
}
