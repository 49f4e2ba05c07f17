//! The default font, for the Latin alphabets of Europe.
//!
//! Each line of `glyphs.txt` has a character and its rows, from the top of a capital. A letter with an
//! accent is made from its two parts.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, ivec2};

use super::bitmap::BitmapFace;
use super::face::GlyphImage;
use crate::drawing::{Picture, Pixels};
use crate::geometry::Rect;

pub const SIZE: f32 = 12.0;
const CELL: IVec2 = ivec2(10, 12);
const COLUMNS: i32 = 24;
/// The rows above a capital are for its accent.
const CAP_TOP: i32 = 3;
const BASELINE: i32 = 10;
const SPACE_ADVANCE: f32 = 3.0;

/// Each combining accent with its rows, the letters that take it, and the characters that they make.
const ACCENTS: [(char, &str, &str, &str); 14] = [
    ('\u{300}', "#. .#", "AEIOUaeiou", "ÀÈÌÒÙàèìòù"),
    ('\u{301}', ".# #.", "AEIOUYCLNRSZaeiouyclnrsz", "ÁÉÍÓÚÝĆĹŃŔŚŹáéíóúýćĺńŕśź"),
    ('\u{302}', ".#. #.#", "AEIOUCGHJSWYaeioucghjswy", "ÂÊÎÔÛĈĜĤĴŜŴŶâêîôûĉĝĥĵŝŵŷ"),
    ('\u{303}', ".#.# #.#.", "ANOIUanoiu", "ÃÑÕĨŨãñõĩũ"),
    ('\u{304}', "###", "AEIOUaeiou", "ĀĒĪŌŪāēīōū"),
    ('\u{306}', "#..# .##.", "AEGIOUaegiou", "ĂĔĞĬŎŬăĕğĭŏŭ"),
    ('\u{307}', "#", "CEGIZcegz", "ĊĖĠİŻċėġż"),
    ('\u{308}', "#.#", "AEIOUYaeiouy", "ÄËÏÖÜŸäëïöüÿ"),
    ('\u{30a}', ".#. #.# .#.", "AUau", "ÅŮåů"),
    ('\u{30b}', ".#.# .#.#", "OUou", "ŐŰőű"),
    ('\u{30c}', "#.# .#.", "CDENRSTZcenrsz", "ČĎĚŇŘŠŤŽčěňřšž"),
    ('\u{326}', ".. .#", "STst", "ȘȚșț"),
    ('\u{327}', ".# ##", "CGKLNRSTcklnrst", "ÇĢĶĻŅŖŞŢçķļņŗşţ"),
    ('\u{328}', "#. ##", "AEIUaeiu", "ĄĘĮŲąęįų"),
];

/// The letters that move a pixel closer to those that follow.
const KERNING: [(&str, &str); 3] = [("TY", "acdegmnopqrsuvwxyz.,"), ("FPr", ".,"), ("L", "TY")];

#[derive(Clone)]
struct Glyph {
    dots: Vec<IVec2>,
    width: i32,
}

impl Glyph {
    fn parse(rows: &str, top: i32) -> Self {
        let mut glyph = Self { dots: Vec::new(), width: 0 };
        for (row, y) in rows.split_whitespace().zip(top..) {
            glyph.width = glyph.width.max(row.len() as i32);
            let filled = row.bytes().zip(0..).filter(|&(dot, _)| dot == b'#');
            glyph.dots.extend(filled.map(|(_, x)| ivec2(x, y)));
        }
        glyph
    }

    fn with_accent(&self, rows: &str, is_below: bool) -> Self {
        let height = rows.split_whitespace().count() as i32;
        let top = self.dots.iter().map(|dot| dot.y).min().unwrap_or(CAP_TOP);
        let accent = Self::parse(rows, if is_below { BASELINE } else { (top - 1 - height).max(0) });
        let width = self.width.max(accent.width);
        let mut dots = self.dots.clone();
        dots.extend(accent.dots.iter().map(|&dot| {
            // A symmetric accent of odd width is stretched to be centred on an even letter.
            let spare = width - accent.width;
            let is_stretched = spare == 1 && dot.x > 0 && rows == "#.#";
            dot + ivec2(spare / 2 + i32::from(is_stretched), 0)
        }));
        Self { dots, width }
    }
}

pub fn face() -> BitmapFace {
    let mut face = BitmapFace::new(SIZE, BASELINE as f32, CELL.y as f32);
    let mut glyphs = BTreeMap::new();
    for line in include_str!("glyphs.txt").lines() {
        let mut rest = line.chars();
        if let Some(character) = rest.next() {
            glyphs.insert(character, Glyph::parse(rest.as_str(), CAP_TOP));
        }
    }
    for (mark, rows, letters, wholes) in ACCENTS {
        let is_below = mark > '\u{320}';
        for (letter, whole) in letters.chars().zip(wholes.chars()) {
            let base = match letter {
                'i' if !is_below => 'ı',
                'j' => 'ȷ',
                _ => letter,
            };
            glyphs.insert(whole, glyphs[&base].with_accent(rows, is_below));
            face.composed.insert((letter, mark), whole);
        }
    }
    // Its comma is above, since there is no room below.
    glyphs.insert('ģ', glyphs[&'g'].with_accent(".# #.", false));
    for (firsts, seconds) in KERNING {
        for first in firsts.chars() {
            face.kerning.extend(seconds.chars().map(|second| ((first, second), -1.0)));
        }
    }
    add_glyphs(&mut face, &glyphs);
    face
}

/// Packs the glyphs into one image.
fn add_glyphs(face: &mut BitmapFace, glyphs: &BTreeMap<char, Glyph>) {
    let corner = |index: i32| ivec2(index % COLUMNS, index / COLUMNS) * CELL;
    let size = ivec2(COLUMNS, glyphs.len() as i32 / COLUMNS + 1) * CELL;
    let mut rgba = vec![[0; 4]; size.element_product() as usize];
    for (glyph, index) in glyphs.values().zip(0..) {
        for dot in glyph.dots.iter().map(|&dot| corner(index) + dot) {
            rgba[(dot.y * size.x + dot.x) as usize] = [255; 4];
        }
    }
    let pixels = Arc::new(Pixels { width: size.x as u32, height: size.y as u32, rgba });
    let sheet = Picture::new("venus:font", Rect::default());
    let image = |index, width| {
        let area = Rect::new(0.0, 0.0, width, CELL.y as f32);
        GlyphImage {
            picture: Picture { source: area.translated(corner(index).as_vec2()), ..sheet.clone() },
            pixels: Some(pixels.clone()),
            area: area.translated(ivec2(0, -BASELINE).as_vec2()),
        }
    };
    for ((&character, glyph), index) in glyphs.iter().zip(0..) {
        let width = glyph.width as f32;
        face.glyphs.insert(character, (image(index, width), width + 1.0));
    }
    face.glyphs.insert(' ', (image(0, 0.0), SPACE_ADVANCE));
}

#[cfg(test)]
mod tests {
    use crate::text::built_in::*;

    #[test]
    fn each_accent_lists_as_many_characters_as_letters_and_all_of_latin_1_is_there() {
        for (_, _, letters, wholes) in ACCENTS {
            assert_eq!(letters.chars().count(), wholes.chars().count(), "{wholes}");
        }
        let face = face();
        let latin_1 = (' '..='~').chain('¡'..='ÿ').filter(|&character| character != '\u{ad}');
        let missing: String = latin_1.filter(|it| !face.glyphs.contains_key(it)).collect();
        assert_eq!(missing, "");
        assert!(face.glyphs.values().all(|(_, advance)| *advance < CELL.x as f32));
    }
}
