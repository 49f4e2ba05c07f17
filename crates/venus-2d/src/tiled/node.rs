//! The tree that a Tiled file is read into, and typed access to its attributes.

use std::collections::BTreeMap;

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use crate::drawing::Color;

/// Groups and properties are read recursively, so deeper nesting could overflow the stack.
pub const MAX_DEPTH: usize = 48;

#[derive(Clone, Default)]
pub struct Node {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    pub text: String,
    /// The tiles of a layer or chunk that JSON has as a list of numbers.
    pub gids: Option<Vec<u32>>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.attributes.insert(name.to_owned(), value.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    pub fn get_or_empty(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().rfind(|child| child.tag == tag)
    }

    pub fn all<'n>(&'n self, tag: &'n str) -> impl Iterator<Item = &'n Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// Tiled 1.9 wrote "class" where its other versions write "type".
    pub fn class(&self) -> &str {
        self.get("class").or(self.get("type")).unwrap_or_default()
    }

    pub fn number(&self, name: &str, default: f32) -> Result<f32> {
        let Some(text) = self.get(name) else { return Ok(default) };
        finite(text).with_context(|| format!("its {name} is {text:?}, which is not a number"))
    }

    pub fn vector(&self, [x, y]: [&str; 2], default: f32) -> Result<Vec2> {
        Ok(vec2(self.number(x, default)?, self.number(y, default)?))
    }

    /// Reads a whole number. Other tools than Tiled may write it as `16.0`.
    pub fn integer<T: TryFrom<i64>>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.get(name) else { return Ok(None) };
        let whole = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
        let whole = whole
            .with_context(|| format!("its {name} is {text:?}, which is not a whole number"))?;
        let number = T::try_from(whole as i64).ok();
        number.map(Some).with_context(|| format!("its {name} is {text}, which is out of range"))
    }

    pub fn required<T: TryFrom<i64>>(&self, name: &str) -> Result<T> {
        self.integer(name)?.with_context(|| format!("it has no {name}"))
    }

    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.get(name).map_or(default, |text| matches!(text.trim(), "1" | "true"))
    }

    pub fn color(&self, name: &str) -> Result<Option<Color>> {
        let Some(text) = self.get(name).filter(|text| !text.is_empty()) else { return Ok(None) };
        color(text)
            .map(Some)
            .with_context(|| format!("its {name} is {text:?}, which is not a colour"))
    }
}

pub fn finite(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

/// Reads `#rrggbb` or `#aarrggbb`, where the `#` is optional.
pub fn color(text: &str) -> Option<Color> {
    let digits = text.trim().trim_start_matches('#');
    let Color(mut channels) = Color::try_from(format!("#{digits}")).ok()?;
    if digits.len() == 8 {
        channels.rotate_left(1);
    }
    Some(Color(channels))
}
