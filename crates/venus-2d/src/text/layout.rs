//! Turns a text into lines of glyphs.

use std::ops::Range;

use glam::Vec2;

use super::Font;

/// Text that is as wide as its own measurement fits, in spite of rounding errors.
const TOLERANCE: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Glyph {
    pub character: char,
    /// Where its character starts in the text.
    pub byte: usize,
    /// The index of its face and its id there, or `None` if no face has it.
    pub source: Option<(usize, u32)>,
    pub offset: Vec2,
    pub advance: f32,
}

pub struct Layout {
    pub glyphs: Vec<Glyph>,
    /// Each line's glyphs and its width.
    pub lines: Vec<(Range<usize>, f32)>,
}

impl Layout {
    pub fn new(text: &str, font: &Font, size: f32, max_width: f32) -> Self {
        let (mut layout, mut start) = (Self { glyphs: Vec::new(), lines: Vec::new() }, 0);
        for paragraph in text.split('\n') {
            let first = layout.glyphs.len();
            layout.shape(paragraph, start, font, size);
            layout.wrap(first, max_width + TOLERANCE);
            start += paragraph.len() + 1;
        }
        layout
    }

    pub fn width(&self) -> f32 {
        self.lines.iter().map(|line| line.1).fold(0.0, f32::max)
    }

    /// Adds the glyphs of a paragraph that begins at the byte `start`, in runs that each have one face.
    fn shape(&mut self, paragraph: &str, start: usize, font: &Font, size: f32) {
        let mut previous = ' ';
        let faces = paragraph.char_indices().map(|(byte, character)| {
            let before = std::mem::replace(&mut previous, character);
            (byte, character, font.faces.iter().position(|face| face.has(before, character)))
        });
        for run in faces.collect::<Vec<_>>().chunk_by(|a, b| a.2 == b.2 && a.2.is_some()) {
            let ((from, character, face), last) = (run[0], run[run.len() - 1]);
            let Some(index) = face else {
                let (byte, offset) = (start + from, Vec2::ZERO);
                let advance = size * if character.is_whitespace() { 0.25 } else { 0.5 };
                self.glyphs.push(Glyph { character, byte, source: None, offset, advance });
                continue;
            };
            let (face, text) = (&font.faces[index], &paragraph[from..last.0 + last.1.len_utf8()]);
            let scale = size / face.metrics().size;
            face.shape(text, &mut |shaped| {
                let rest = text.get(shaped.byte..).unwrap_or_default();
                self.glyphs.push(Glyph {
                    character: rest.chars().next().unwrap_or(character),
                    byte: start + from + shaped.byte,
                    source: Some((index, shaped.id)),
                    offset: shaped.offset * scale,
                    advance: shaped.advance * scale,
                });
            });
        }
    }

    /// Breaks the glyphs from `start` on into lines. A word that is too wide by itself is broken anywhere.
    fn wrap(&mut self, mut start: usize, max_width: f32) {
        let (mut index, mut width, mut last_break) = (start, 0.0, None);
        while let Some(glyph) = self.glyphs.get(index) {
            if index > start && can_break(self.glyphs[index - 1].character, glyph.character) {
                last_break = Some(index);
            }
            width += glyph.advance;
            if width > max_width && index > start && glyph.character != ' ' && glyph.advance > 0.0 {
                index = last_break.take().unwrap_or(index);
                let spaces = self.glyphs[start..index].iter().rev();
                self.add_line(start..index - spaces.take_while(|it| it.character == ' ').count());
                (start, width) = (index, 0.0);
            } else {
                index += 1;
            }
        }
        self.add_line(start..index);
    }

    fn add_line(&mut self, glyphs: Range<usize>) {
        let width = self.glyphs[glyphs.clone()].iter().map(|glyph| glyph.advance).sum();
        self.lines.push((glyphs, width));
    }
}

fn can_break(before: char, after: char) -> bool {
    // Chinese and Japanese have no spaces, and break anywhere but beside some punctuation.
    let is_wide =
        |character| matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ff60}');
    let is_joined = "（「『".contains(before)
        || " 、。，！？：；）」』ーぁぃぅぇぉっゃゅょァィゥェォッャュョ々".contains(after);
    let is_after_dash = "-–—".contains(before) && after.is_alphabetic();
    !is_joined && (before == ' ' || is_after_dash || is_wide(before) || is_wide(after))
}
