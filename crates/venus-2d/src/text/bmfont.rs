//! Reads AngelCode's BMFont format. Its text and XML forms have the same tags and attributes.

use std::collections::BTreeMap;

use venus_ecs::prelude::*;

use super::bitmap::BitmapFace;
use super::face::GlyphImage;
use crate::assets::resolve_relative;
use crate::drawing::Picture;
use crate::geometry::Rect;

struct Tag<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Tag<'a> {
    fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let (name, mut rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mut attributes = Vec::new();
        while let Some((key, after)) = rest.split_once('=') {
            let after = after.trim_start();
            let value;
            (value, rest) = match after.chars().next() {
                Some(quote @ ('"' | '\'')) => after[1..].split_once(quote),
                _ => after.split_once(char::is_whitespace),
            }
            .unwrap_or((after, ""));
            attributes.push((key.split_whitespace().next_back().unwrap_or(""), value));
        }
        Self { name, attributes }
    }

    fn text(&self, key: &str) -> Result<&'a str> {
        let found = self.attributes.iter().find(|attribute| attribute.0 == key);
        Ok(found.with_context(|| format!("`{}` has no `{key}`", self.name))?.1)
    }

    fn number(&self, key: &str) -> Result<f32> {
        let text = self.text(key)?;
        let number = text.parse().ok().filter(|number: &f32| number.abs() < 1e7);
        number.with_context(|| format!("`{key}` is {text:?}: it must be a number"))
    }

    /// An id of -1 is a font's own placeholder, which no character has.
    fn character(&self, key: &str) -> Result<Option<char>> {
        let id = self.number(key)?;
        Ok(char::from_u32(id as u32).filter(|_| id >= 0.0))
    }
}

#[derive(Default)]
struct Reader {
    size: f32,
    face: Option<(BitmapFace, f32)>,
    pages: BTreeMap<u32, Picture>,
    /// The numbers of characters that the file announces and has.
    counts: (usize, usize),
}

pub fn read(text: &str, path: &str) -> Result<BitmapFace> {
    let is_xml = text.trim_start().starts_with('<');
    let (mut reader, mut line) = (Reader::default(), 1);
    for part in text.split_inclusive(if is_xml { &['<'][..] } else { &['\r', '\n'] }) {
        reader.add(&Tag::parse(part), path).with_context(|| format!("line {line}"))?;
        line += part.matches('\n').count();
    }
    let face = reader.face.map(|(face, _)| face).filter(|face| !face.glyphs.is_empty());
    let face = face.context("it isn't a TTF, an OTF or a BMFont file with any characters")?;
    // Some exporters count a character too many.
    let (announced, found) = reader.counts;
    ensure!(
        found + 1 >= announced,
        "it has only {found} of its {announced} characters: export it again, or correct `count`"
    );
    Ok(face)
}

impl Reader {
    fn add(&mut self, tag: &Tag, path: &str) -> Result<()> {
        match (tag.name, &mut self.face) {
            // A negative size is the height of the characters, and not of their cells.
            ("info", _) => self.size = tag.number("size").unwrap_or(0.0).abs(),
            ("common", _) => {
                let (line_height, base) = (tag.number("lineHeight")?, tag.number("base")?);
                ensure!(line_height > 0.0, "`lineHeight` is {line_height}: it must be more than 0");
                ensure!(
                    tag.number("packed").unwrap_or(0.0) == 0.0,
                    "its characters are packed into colour channels: export it without that"
                );
                let size = if self.size > 0.0 { self.size } else { line_height };
                self.face = Some((BitmapFace::new(size, base, line_height), base));
            }
            ("page", _) => {
                let image = resolve_relative(path, &tag.text("file")?.replace("&amp;", "&"));
                self.pages.insert(tag.number("id")? as u32, Picture::new(&image, Rect::default()));
            }
            ("chars", _) => self.counts.0 = tag.number("count").unwrap_or(0.0) as usize,
            ("char", Some((face, base))) => {
                let page = tag.number("page").unwrap_or(0.0) as u32;
                let page =
                    self.pages.get(&page).with_context(|| format!("there is no page {page}"))?;
                let (width, height) = (tag.number("width")?, tag.number("height")?);
                let source = Rect::new(tag.number("x")?, tag.number("y")?, width, height);
                let area = Rect::new(
                    tag.number("xoffset")?,
                    tag.number("yoffset")? - *base,
                    width,
                    height,
                );
                let picture = Picture { source, ..page.clone() };
                let glyph = (GlyphImage { picture, pixels: None, area }, tag.number("xadvance")?);
                face.glyphs.extend(tag.character("id")?.map(|character| (character, glyph)));
                self.counts.1 += 1;
            }
            ("kerning", Some((face, _))) => {
                if let Some(pair) = tag.character("first")?.zip(tag.character("second")?) {
                    face.kerning.insert(pair, tag.number("amount")?);
                }
            }
            ("char" | "kerning", None) => bail!("`{}` must come after `common`", tag.name),
            _ => {}
        }
        Ok(())
    }
}
