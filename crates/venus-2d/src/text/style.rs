//! How a text looks, and the calls that measure and draw it.

use std::ops::Range;

use glam::{Affine2, Vec2, vec2};

use super::Font;
use super::layout::Layout;
use super::markup::Plain;
use super::paint::Pen;
use crate::builders::builders;
use crate::drawing::{Color, Depth, DrawList};

/// The look of a text, which measures and draws it. Within a text, `[color=#ffcc00]` and `[/color]`
/// change the colour.
///
/// ```
/// # use venus_2d::{TextStyle, prelude::*};
/// # let mut list = DrawList::new(vec2(320.0, 180.0));
/// let style = TextStyle::default().with_outline(1.0).with_align(vec2(0.5, 0.0));
/// style.draw(&mut list, Depth::HUD, vec2(160.0, 4.0), "Crème [color=#ffcc00]brûlée[/color]");
/// assert_eq!(style.measure("two\nlines").y, 24.0);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextStyle {
    /// The font.
    pub font: Font,
    /// The font size in the list's pixels. By default it is the [font's own](Font::size).
    pub font_size: Option<f32>,
    /// The colour outside any tags. Its opacity applies to the whole text.
    pub color: Color,
    /// The width of the outline, which is 0 by default. It doesn't count in measurements.
    pub outline: f32,
    /// The colour of the outline, which is black by default.
    pub outline_color: Color,
    /// The point of the text that is at the given position, from (0, 0) at its top left to (1, 1) at its
    /// bottom right. Its x also aligns the lines.
    #[doc(alias("anchor", "justify"))]
    pub align: Vec2,
    /// The width at which lines are broken.
    pub wrap: Option<f32>,
    /// The factor of the distance between lines, which is 1 by default.
    pub line_spacing: f32,
    /// Whether colour tags are read, as they are by default. Turn it off for what players type.
    #[doc(alias = "bbcode")]
    pub markup: bool,
    /// If it is set, only this many characters are drawn, each where it is in the whole text.
    #[doc(alias = "typewriter")]
    pub visible_characters: Option<usize>,
    /// If it is set, only these lines are drawn, counted from 0 after wrapping. Use it to scroll.
    pub visible_lines: Option<Range<usize>>,
}

builders!(TextStyle {
    with_font => font: Font,
    with_color => color: Color,
    with_outline => outline: f32,
    with_outline_color => outline_color: Color,
    with_align => align: Vec2,
    with_line_spacing => line_spacing: f32,
    with_markup => markup: bool,
});

impl Default for TextStyle {
    fn default() -> Self {
        Self {
            font: Font::default(),
            font_size: None,
            color: Color::WHITE,
            outline: 0.0,
            outline_color: Color::BLACK,
            align: Vec2::ZERO,
            wrap: None,
            line_spacing: 1.0,
            markup: true,
            visible_characters: None,
            visible_lines: None,
        }
    }
}

impl TextStyle {
    /// Returns the style with a new [`font_size`](#structfield.font_size).
    #[must_use]
    pub fn with_font_size(self, size: f32) -> Self {
        Self { font_size: Some(size), ..self }
    }

    /// Returns the style with its lines broken at this width.
    #[must_use]
    pub fn with_wrap(self, width: f32) -> Self {
        Self { wrap: Some(width), ..self }
    }

    /// Returns its [`font_size`](#structfield.font_size), or else its font's own.
    pub fn font_size(&self) -> f32 {
        self.font_size.unwrap_or(self.font.size())
    }

    /// Returns the width and height of a text, in the list's pixels.
    #[doc(alias = "text_size")]
    pub fn measure(&self, text: &str) -> Vec2 {
        self.size_of(&self.lay_out(&Plain::new(text, self.markup)))
    }

    /// Returns the number of characters in a text, as
    /// [`visible_characters`](Self::visible_characters) counts them: without its tags.
    pub fn count_characters(&self, text: &str) -> usize {
        Plain::new(text, self.markup).text.chars().count()
    }

    /// Draws a text at a position in the list's pixels. A character that the font lacks is a box, and a
    /// warning.
    #[doc(alias = "draw_text")]
    pub fn draw(&self, list: &mut DrawList, depth: Depth, at: Vec2, text: &str) {
        self.draw_in(list, depth, Affine2::from_translation(at), text);
    }

    /// `place` is the transform from the text's space to the list's pixels.
    pub(super) fn draw_in(&self, list: &mut DrawList, depth: Depth, place: Affine2, text: &str) {
        if !(self.font_size() > 0.0 && place.is_finite()) {
            return;
        }
        let plain = Plain::new(text, self.markup);
        let layout = self.lay_out(&plain);
        let hidden = self.visible_characters.and_then(|count| plain.text.char_indices().nth(count));
        let end = hidden.map_or(usize::MAX, |(byte, _)| byte);
        let top = self.snap(-self.size_of(&layout).y * self.align.y);
        let baseline = top + self.font.metrics().ascent * self.scale();
        let opacity = Color([255, 255, 255, self.color.0[3]]);
        // Outlines overlap each other and lie under the letters, so they must fade sooner.
        let outline_color = self.outline_color * opacity * opacity;
        let lines = self.visible_lines.clone().unwrap_or(0..usize::MAX);
        let mut pen = Pen { list, font: &self.font, size: self.font_size(), depth, place };
        // All outlines come first, so that none covers the letter before it.
        for outline in (self.outline > 0.0).then_some(self.outline).into_iter().chain([0.0]) {
            for (row, (glyphs, width)) in
                layout.lines.iter().enumerate().take(lines.end).skip(lines.start)
            {
                let y = baseline + row as f32 * self.line_distance();
                let mut at = vec2(self.snap(-width * self.align.x), y);
                for glyph in layout.glyphs[glyphs.clone()].iter().filter(|glyph| glyph.byte < end) {
                    let own = if outline > 0.0 {
                        Some(outline_color)
                    } else {
                        plain.color_at(glyph.byte)
                    };
                    pen.draw(glyph, at, own.map_or(self.color, |own| own * opacity), outline);
                    at.x += glyph.advance;
                }
            }
        }
    }

    fn lay_out(&self, plain: &Plain) -> Layout {
        Layout::new(&plain.text, &self.font, self.font_size(), self.wrap.unwrap_or(f32::INFINITY))
    }

    fn size_of(&self, layout: &Layout) -> Vec2 {
        let last_line = self.font.metrics().line_height * self.scale();
        vec2(layout.width(), (layout.lines.len() - 1) as f32 * self.line_distance() + last_line)
    }

    fn scale(&self) -> f32 {
        self.font_size() / self.font.size()
    }

    fn line_distance(&self) -> f32 {
        self.snap(self.font.metrics().line_height * self.scale() * self.line_spacing)
    }

    /// Keeps a pixel font on the grid of the list's pixels, or of its own if those are smaller.
    fn snap(&self, length: f32) -> f32 {
        let step = self.scale().min(1.0);
        if self.font.metrics().is_pixelated && step > 0.0 {
            (length / step).round() * step
        } else {
            length
        }
    }
}
