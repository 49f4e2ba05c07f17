//! The quads that a frame is made of, and their order.

use std::sync::Arc;

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::EntityId;

use super::Color;
use crate::builders::{builders, is_default};
use crate::geometry::Rect;

/// A quad's position in the draw order. Depths are compared field by field. If two are equal, the
/// quad that was added later is on top.
#[doc(alias("z_order", "sort_key"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// The entity's layer.
    pub layer: i32,
    /// The `z` of the sprite or tile map.
    pub z: f32,
    /// The world y position if the quad is y-sorted, and otherwise negative infinity.
    pub y: f32,
    /// The entity that the quad belongs to. It breaks ties, so that spawning or despawning one
    /// entity never reorders the others.
    pub entity: EntityId,
}

builders!(Depth {
    with_y => y: f32,
    with_entity => entity: EntityId,
});

impl Depth {
    /// A depth on top of every layer.
    pub const HUD: Self = Self::new(i32::MAX, f32::INFINITY);

    /// Creates a depth for a quad that belongs to no entity.
    pub const fn new(layer: i32, z: f32) -> Self {
        Self { layer, z, y: f32::NEG_INFINITY, entity: EntityId::NONE }
    }

    /// Returns the layer, `z` and `y` as one integer, which sorts faster than they do.
    pub(super) fn sort_key(&self) -> u128 {
        const SIGN: u32 = 1 << 31;
        let ordered = |number: f32| {
            // Adding 0 makes -0 equal to 0.
            let bits = (number + 0.0).to_bits();
            u128::from(if bits & SIGN == 0 { bits | SIGN } else { !bits })
        };
        u128::from(self.layer as u32 ^ SIGN) << 64 | ordered(self.z) << 32 | ordered(self.y)
    }
}

/// A rectangular region of an image.
#[doc(alias = "TextureRegion")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    /// The path of a PNG, a JPEG or an Aseprite file in the [`Assets`](crate::Assets). Append
    /// `#rrggbb` to make that colour transparent.
    pub image: Arc<str>,
    /// The region, in the image's pixels.
    pub source: Rect,
    /// Whether a packer turned the picture a quarter clockwise to fit it into the image. A draw list
    /// turns its quad back and clears this, so a back end never sees it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotated: bool,
}

impl Picture {
    /// Creates a picture of the region `source` of `image`.
    pub fn new(image: &str, source: Rect) -> Self {
        Self { image: image.into(), source, rotated: false }
    }

    /// Returns a part of the picture, which is measured from the upright picture's top left.
    #[doc(alias = "crop")]
    #[must_use]
    pub fn part(&self, Rect { min, max }: Rect) -> Self {
        let part = if self.rotated {
            Rect::new(self.size().y - max.y, min.x, max.y - min.y, max.x - min.x)
        } else {
            Rect { min, max }
        };
        Self { source: part.translated(self.source.min), ..self.clone() }
    }

    /// Returns the picture's width and height when it is upright.
    pub fn size(&self) -> Vec2 {
        let size = self.source.size();
        if self.rotated { vec2(size.y, size.x) } else { size }
    }
}

/// A parallelogram that is filled with a colour or a picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// The quad's position in the draw order.
    pub depth: Depth,
    /// The transform from the unit square to the list's pixels. It may rotate and mirror.
    #[doc(alias = "transform")]
    pub place: Affine2,
    /// The picture that fills the quad, if any.
    pub picture: Option<Picture>,
    /// The picture's tint, or the fill colour if there is no picture.
    pub color: Color,
}

builders!(Quad {
    with_picture => picture: Option<Picture>,
    with_color => color: Color,
});

impl Quad {
    /// Creates a white quad with no picture.
    pub fn new(depth: Depth, place: Affine2) -> Self {
        Self { depth, place, picture: None, color: Color::WHITE }
    }

    /// Returns the positions of the picture's top left, top right, bottom right and bottom left
    /// corners.
    pub fn corners(&self) -> [Vec2; 4] {
        Rect::new(0.0, 0.0, 1.0, 1.0).corners().map(|corner| self.place.transform_point2(corner))
    }
}
