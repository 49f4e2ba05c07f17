//! Text that belongs to an entity.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{Font, Fonts, TextStyle};
use crate::builders::builders;
use crate::drawing::{Color, Depth, DrawList, Parallax};

const DRAWER: &str = "2d:text";

/// Draws text in a box that is centred on the entity. It needs the [`Texts`] plugin.
#[doc(alias("Label", "Text2d"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:text")]
#[serde(default)]
#[non_exhaustive]
pub struct Text {
    /// The text, which may have several lines, and colour tags as in a [`TextStyle`].
    pub text: String,
    /// The name of the font in [`Fonts`]. An empty one is the default font.
    pub font: String,
    /// The font size in pixels. By default it is the font's own.
    pub font_size: Option<f32>,
    /// The width and height of the box. Text that doesn't fit extends beyond it.
    pub area: Vec2,
    /// Where the lines are in the box, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub align: Vec2,
    /// Whether a line that is wider than the box is broken.
    pub wrap: bool,
    /// The text's colour.
    pub color: Color,
    /// The width of the outline, which is 0 by default.
    #[component(range = 0.0..)]
    pub outline: f32,
    /// The colour of the outline.
    pub outline_color: Color,
    /// Whether the entity's position is in the draw list's pixels, and the text is above every layer.
    #[doc(alias = "hud")]
    pub on_screen: bool,
    /// The draw order within a layer, as in a [`Sprite`](crate::Sprite).
    pub z: f32,
    /// Whether the text is drawn.
    pub visible: bool,
}

builders!(Text {
    with_area => area: Vec2,
    with_align => align: Vec2,
    with_wrap => wrap: bool,
    with_color => color: Color,
    with_outline => outline: f32,
    with_outline_color => outline_color: Color,
    with_on_screen => on_screen: bool,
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
            font: String::new(),
            font_size: None,
            area: Vec2::ZERO,
            align: Vec2::splat(0.5),
            wrap: false,
            color: Color::WHITE,
            outline: 0.0,
            outline_color: Color::BLACK,
            on_screen: false,
            z: 0.0,
            visible: true,
        }
    }

    /// Returns the text with a new [`font`](Self::font).
    #[must_use]
    pub fn with_font(self, name: &str) -> Self {
        Self { font: name.to_owned(), ..self }
    }

    /// Returns the text with a new [`font_size`](Self::font_size).
    #[must_use]
    pub fn with_font_size(self, size: f32) -> Self {
        Self { font_size: Some(size), ..self }
    }

    fn style(&self, font: Font) -> TextStyle {
        TextStyle {
            font,
            font_size: self.font_size,
            color: self.color,
            outline: self.outline,
            outline_color: self.outline_color,
            align: self.align,
            wrap: (self.wrap && self.area.x > 0.0).then_some(self.area.x),
            ..TextStyle::default()
        }
    }
}

/// The plugin that draws every [`Text`], through the drawer `"2d:text"`, and inserts [`Fonts`].
/// [`TileMaps`](crate::TileMaps) includes it, and adding it again does nothing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Texts;

impl Texts {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for Texts {
    fn build(self, engine: &mut Engine) -> Result<()> {
        if engine.resource::<Fonts>().is_err() {
            engine.insert_setting(Fonts::default());
        }
        if engine.is_enabled(DRAWER).is_err() {
            engine.add_drawer(TextDrawer)?;
        }
        Ok(())
    }
}

struct TextDrawer;

impl Drawer for TextDrawer {
    type Canvas = DrawList;

    fn name(&self) -> String {
        DRAWER.into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Text>()
    }

    fn begin(&mut self, entities: &Entities, _: &Frame, list: &mut DrawList) -> Result<()> {
        list.aim(entities);
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let fonts = frame.resource::<Fonts>()?;
        for (entity, text, parallax) in
            group.query::<(EntityId, &Text, Option<&Parallax>)>().filter(|item| item.1.visible)
        {
            let font = fonts.get(&text.font).unwrap_or_else(|| {
                list.warn(format!("there is no font {:?}: add it to `Fonts`", text.font));
                Font::default()
            });
            let transform = list.transform(group, entity);
            let (layer, place) = if text.on_screen {
                (Depth::HUD.layer, transform.affine())
            } else {
                (group.layer(), list.view().project(&transform, parallax))
            };
            let place = place * Affine2::from_translation(text.area * (text.align - 0.5));
            let depth = Depth::new(layer, text.z).with_entity(entity);
            text.style(font).draw_in(list, depth, place, &text.text);
        }
        Ok(())
    }
}
