//! The tags `[color=#rrggbb]` and `[/color]`. Anything else in brackets is ordinary text.

use crate::drawing::Color;

/// A text without its tags and its invisible characters.
#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// The byte from which each colour holds. `None` is the style's own.
    colors: Vec<(usize, Option<Color>)>,
}

impl Plain {
    pub fn new(mut rest: &str, has_tags: bool) -> Self {
        let (mut plain, mut open) = (Self::default(), Vec::new());
        while let Some(character) = rest.chars().next() {
            if has_tags && let Some(after) = take_tag(rest, &mut open) {
                plain.colors.push((plain.text.len(), open.last().copied()));
                rest = after;
                continue;
            }
            rest = &rest[character.len_utf8()..];
            match character {
                '\t' => plain.text.push_str("    "),
                '\r' if !rest.starts_with('\n') => plain.text.push('\n'),
                '\r' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{fe0f}' | '\u{feff}' => {}
                _ => plain.text.push(character),
            }
        }
        plain
    }

    pub fn color_at(&self, byte: usize) -> Option<Color> {
        self.colors[..self.colors.partition_point(|span| span.0 <= byte)].last()?.1
    }
}

/// If `text` starts with a tag, applies it to the colours that are open, and returns the rest.
fn take_tag<'a>(text: &'a str, open: &mut Vec<Color>) -> Option<&'a str> {
    if let Some(rest) = text.strip_prefix("[/color]") {
        return open.pop().map(|_| rest);
    }
    let (color, rest) = text.strip_prefix("[color=")?.split_once(']')?;
    open.push(Color::try_from(color.to_owned()).ok()?);
    Some(rest)
}
