//! Text that is part of the world.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{Color, Depth, DrawList, Parallax, Quad, font};
use crate::builders::builders;
use crate::geometry::Rect;

/// The height of a line, in the pixels of the built-in font.
const LINE_HEIGHT: f32 = 8.0;

/// Draws text in a box that is centred on the entity, with the built-in font. It needs the
/// [`TileMaps`](crate::TileMaps) plugin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:text")]
#[serde(default)]
#[non_exhaustive]
pub struct Text {
    /// The text, which may have several lines.
    pub text: String,
    /// The height of a line, in pixels.
    pub font_size: f32,
    /// The width and height of the box. Text that doesn't fit extends beyond it.
    pub area: Vec2,
    /// Where the lines are in the box, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub align: Vec2,
    /// Whether a line that is wider than the box is broken between two words.
    pub wrap: bool,
    /// The text's colour.
    pub color: Color,
    /// The draw order within a layer, as in a [`Sprite`](crate::Sprite).
    pub z: f32,
    /// Whether the text is drawn.
    pub visible: bool,
}

builders!(Text {
    with_font_size => font_size: f32,
    with_area => area: Vec2,
    with_align => align: Vec2,
    with_wrap => wrap: bool,
    with_color => color: Color,
    with_z => z: f32,
    with_visible => visible: bool,
});

impl Default for Text {
    fn default() -> Self {
        Self::new("")
    }
}

impl Text {
    /// Creates white text that is centred on its entity.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            font_size: LINE_HEIGHT,
            area: Vec2::ZERO,
            align: Vec2::splat(0.5),
            wrap: false,
            color: Color::WHITE,
            z: 0.0,
            visible: true,
        }
    }

    fn scale(&self) -> f32 {
        self.font_size / LINE_HEIGHT
    }

    fn width(&self, line: &str) -> f32 {
        font::lay_out(line, drop) * self.scale()
    }

    fn lines(&self) -> Vec<&str> {
        let mut lines = Vec::new();
        for paragraph in self.text.lines() {
            let (mut start, mut end) = (0, 0);
            for word in paragraph.split_inclusive(' ') {
                let longer = paragraph[start..end + word.len()].trim_end();
                if self.wrap && end > start && self.width(longer) > self.area.x {
                    lines.push(paragraph[start..end].trim_end());
                    start = end;
                }
                end += word.len();
            }
            lines.push(&paragraph[start..]);
        }
        lines
    }
}

pub struct TextDrawer;

impl Drawer for TextDrawer {
    type Canvas = DrawList;

    fn name(&self) -> String {
        "2d:text".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Text>()
    }

    fn begin(&mut self, entities: &Entities, _: &Frame, list: &mut DrawList) -> Result<()> {
        list.aim(entities);
        Ok(())
    }

    fn draw(&mut self, group: &Group, _: &Frame, list: &mut DrawList) -> Result<()> {
        for (entity, text, parallax) in
            group.query::<(EntityId, &Text, Option<&Parallax>)>().filter(|item| item.1.visible)
        {
            let to_screen = list.view().project(&list.transform(group, entity), parallax);
            let depth = Depth::new(group.layer(), text.z).with_entity(entity);
            let (lines, scale) = (text.lines(), text.scale());
            for (index, line) in lines.iter().enumerate() {
                let size = vec2(text.width(line), lines.len() as f32 * text.font_size);
                let corner = (text.area - size) * text.align - text.area / 2.0
                    + vec2(0.0, index as f32 * text.font_size + 2.0 * scale);
                font::lay_out(line, |run| {
                    let run = Rect { min: corner + run.min * scale, max: corner + run.max * scale };
                    let place = to_screen * run.unit_square_transform();
                    list.push(Quad::new(depth, place).with_color(text.color));
                });
            }
        }
        Ok(())
    }
}
