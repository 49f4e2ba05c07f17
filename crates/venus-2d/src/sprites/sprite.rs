//! The component that shows clips.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::drawing::Color;

/// Shows one clip, or several stacked, at the entity's [`Transform`](crate::Transform).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:sprite")]
#[serde(default)]
#[non_exhaustive]
pub struct Sprite {
    /// From the bottom up.
    pub parts: Vec<Part>,
    /// Within a layer, higher ones cover lower ones.
    pub z: f32,
    /// Among those of one `z`, it covers the ones further up.
    pub y_sort: bool,
    /// The point of a frame that is at the entity's position: from (0, 0) at the top left to (1, 1).
    /// At first the middle.
    pub anchor: Vec2,
    /// Scales it along its own axes, but not its collider or children.
    pub stretch: Vec2,
    /// Mirrors it about the anchor, left to right.
    pub flip_x: bool,
    /// Mirrors it about the anchor, top to bottom.
    pub flip_y: bool,
    /// Of all parts.
    pub tint: Color,
    /// While false it isn't drawn, but plays on.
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
    /// With one part.
    pub fn new(sheet: &str, clip: &str) -> Self {
        Self::default().with_part(Part::new(sheet, clip))
    }

    /// The same, with one more part on top.
    #[must_use]
    pub fn with_part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Calls [`Part::play`] on every part.
    pub fn play(&mut self, clip: &str) {
        self.parts.iter_mut().for_each(|part| part.play(clip));
    }
}

/// One clip of a [`Sprite`], and how far it has played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Part {
    /// Its name in [`Sheets`](crate::Sheets).
    pub sheet: Arc<str>,
    /// Its name in that sheet.
    pub clip: Arc<str>,
    /// In seconds.
    pub time: f32,
    /// 1 at first; 0 pauses it.
    pub speed: f32,
    /// A clip that stops has done so.
    pub ended: bool,
    /// From the entity's position. It is mirrored with the sprite.
    pub offset: Vec2,
    /// Of this part.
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
    /// At the clip's start.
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

    /// Starts a clip, unless it is the present one: so call it in every tick, if you like.
    pub fn play(&mut self, clip: &str) {
        if *self.clip != *clip {
            self.clip = clip.into();
            self.restart();
        }
    }

    /// Starts the present clip again.
    pub fn restart(&mut self) {
        (self.time, self.ended) = (0.0, false);
    }
}
