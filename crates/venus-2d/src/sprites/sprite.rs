//! The sprite component.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::drawing::Color;

/// Draws one animation clip, or a stack of them, at the entity's [`Transform`](crate::Transform).
#[doc(alias = "AnimatedSprite")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:sprite", nested(Part))]
#[serde(default)]
#[non_exhaustive]
pub struct Sprite {
    /// The parts, which are drawn in order, so the last one is on top.
    pub parts: Vec<Part>,
    /// The draw order within a layer. A sprite with a higher `z` is drawn on top.
    #[doc(alias = "z_index")]
    pub z: f32,
    /// Whether the sprite is sorted by its y position among those with the same `z`, so that it
    /// covers the ones further up the screen.
    pub y_sort: bool,
    /// The point of a frame that is placed at the entity's position, from (0, 0) at the top left to
    /// (1, 1) at the bottom right. By default it is the centre, and then a frame's own
    /// [`pivot`](crate::SheetFrame::pivot) takes its place.
    #[doc(alias("pivot", "origin"))]
    pub anchor: Vec2,
    /// The sprite's scale along its own axes. It doesn't affect the entity's collider or children.
    #[doc(alias = "scale")]
    pub stretch: Vec2,
    /// Whether the sprite is mirrored horizontally about its anchor.
    pub flip_x: bool,
    /// Whether the sprite is mirrored vertically about its anchor.
    pub flip_y: bool,
    /// The colour by which all parts are multiplied.
    #[doc(alias("color", "modulate"))]
    pub tint: Color,
    /// Whether the sprite is drawn. A hidden sprite is still animated.
    pub visible: bool,
}

builders!(Sprite {
    with_z => z: f32,
    with_y_sort => y_sort: bool,
    with_anchor => anchor: Vec2,
    with_stretch => stretch: Vec2,
    with_flip_x => flip_x: bool,
    with_flip_y => flip_y: bool,
    with_tint => tint: Color,
    with_visible => visible: bool,
});

impl Default for Sprite {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            z: 0.0,
            y_sort: false,
            anchor: Vec2::splat(0.5),
            stretch: Vec2::ONE,
            flip_x: false,
            flip_y: false,
            tint: Color::WHITE,
            visible: true,
        }
    }
}

impl Sprite {
    /// Creates a sprite with one part, which plays `clip` from `sheet`.
    pub fn new(sheet: &str, clip: &str) -> Self {
        Self::default().with_part(Part::new(sheet, clip))
    }

    /// Adds a part on top of the others.
    #[must_use]
    pub fn with_part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Calls [`Part::play`] on every part.
    pub fn play(&mut self, clip: &str) {
        for part in &mut self.parts {
            part.play(clip);
        }
    }
}

/// One clip of a [`Sprite`], and how far it has played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[serde(default)]
#[non_exhaustive]
pub struct Part {
    /// The name of the sheet in [`Sheets`](crate::Sheets).
    #[component(picker = "sheet")]
    pub sheet: Arc<str>,
    /// The name of the clip in that sheet.
    #[component(picker = "clip")]
    pub clip: Arc<str>,
    /// The playback position, in seconds.
    pub time: f32,
    /// The playback speed. It is 1 by default, and 0 pauses the clip. A negative speed plays it
    /// backwards, from its end if it hasn't begun, and it then ends at the time 0.
    pub speed: f32,
    /// Whether a clip that doesn't loop has reached its end.
    pub ended: bool,
    /// The offset from the entity's position. It is mirrored with the sprite.
    pub offset: Vec2,
    /// The colour by which this part is multiplied.
    pub tint: Color,
}

builders!(Part {
    with_time => time: f32,
    with_speed => speed: f32,
    with_offset => offset: Vec2,
    with_tint => tint: Color,
});

impl Default for Part {
    fn default() -> Self {
        Self::new("", "")
    }
}

impl Part {
    /// Creates a part at the start of its clip.
    pub fn new(sheet: &str, clip: &str) -> Self {
        Self {
            sheet: sheet.into(),
            clip: clip.into(),
            time: 0.0,
            speed: 1.0,
            ended: false,
            offset: Vec2::ZERO,
            tint: Color::WHITE,
        }
    }

    /// Starts a clip, unless it is already the current one. It is therefore safe to call in every
    /// tick.
    pub fn play(&mut self, clip: &str) {
        if *self.clip != *clip {
            self.clip = clip.into();
            self.restart();
        }
    }

    /// Restarts the current clip.
    pub fn restart(&mut self) {
        self.time = 0.0;
        self.ended = false;
    }
}
