//! Cameras, which choose the part of the world that is shown.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::geometry::Rect;
use crate::transform::Transform;

/// A camera, which centres the view on its entity. To follow a player, put it on the player or on a
/// child of the player. The view doesn't rotate with the entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:camera")]
#[serde(default)]
#[non_exhaustive]
pub struct Camera {
    /// The number of draw list pixels for each world pixel. It is 1 by default.
    pub zoom: f32,
    /// The area of the world that the view stays within. If the area is smaller than the view, it
    /// is centred.
    #[doc(alias = "limits")]
    pub bounds: Option<Rect>,
}

builders!(Camera {
    with_zoom => zoom: f32,
    with_bounds => bounds: Option<Rect>,
});

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, bounds: None }
    }
}

/// Overrides what its entity's [`Camera`] shows, for effects that are only for show, such as smooth
/// following. It is never saved, and is [interpolated](crate::DrawList::interpolate) as a transform is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component)]
#[component(transient)]
#[non_exhaustive]
pub struct Framing {
    /// The world position at the centre of the view, in place of the entity's.
    pub center: Option<Vec2>,
    /// The zoom, in place of the camera's.
    pub zoom: Option<f32>,
    /// The area that the view stays within, in place of the camera's bounds.
    pub bounds: Option<Rect>,
    /// A shift of the view that the bounds don't limit, such as a shake.
    pub offset: Vec2,
}

/// Makes a sprite or a tile map scroll at a different rate: a factor of 0 moves it with the camera,
/// and 1 with the world. It is drawn at its own position when the camera is at the origin.
/// Collisions ignore parallax.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:parallax")]
pub struct Parallax(pub Vec2);

impl Default for Parallax {
    fn default() -> Self {
        Self(Vec2::ONE)
    }
}

/// Selects the camera of a [`DrawList`](crate::DrawList).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// Uses the [`Camera`] with the lowest id. If there is none, the world's origin is at the top
    /// left.
    #[default]
    FirstCamera,
    /// Uses this entity's camera, for example to follow one of several players.
    Camera(EntityId),
    /// Uses a fixed view and ignores all cameras. Create it with [`Lens::fixed`].
    #[non_exhaustive]
    Fixed {
        /// The world position at the centre of the view.
        center: Vec2,
        /// The zoom, as in [`Camera::zoom`].
        zoom: f32,
    },
}

impl Lens {
    /// Creates a lens that is centred on `center` and ignores all cameras.
    pub fn fixed(center: Vec2, zoom: f32) -> Self {
        Self::Fixed { center, zoom }
    }
}

/// The view of one frame, which converts between world space and the draw list's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewport {
    /// The world position at the centre of the view.
    pub center: Vec2,
    /// The zoom, as in [`Camera::zoom`].
    pub zoom: f32,
    /// The size of the draw list, in pixels.
    pub size: Vec2,
}

impl Viewport {
    pub(super) fn without_camera(size: Vec2) -> Self {
        Self { center: size / 2.0, zoom: 1.0, size }
    }

    /// `shown` gives the world position and the framing with which an entity is shown.
    pub(super) fn from_lens(
        lens: Lens,
        entities: &impl ReadEntities,
        size: Vec2,
        shown: impl FnOnce(EntityId) -> (Vec2, Framing),
    ) -> Self {
        let id = match lens {
            Lens::Fixed { center, zoom } => return Self { center, zoom, size },
            Lens::Camera(id) => Some(id),
            Lens::FirstCamera => {
                entities.query_all::<(EntityId, &Camera)>().map(|(id, _)| id).min()
            }
        };
        let Some(id) = id else {
            return Self::without_camera(size);
        };
        let Camera { zoom, bounds } = entities.get(id).copied().unwrap_or_default();
        let (position, framing) = shown(id);
        let (mut center, zoom) = (framing.center.unwrap_or(position), framing.zoom.unwrap_or(zoom));
        if let Some(bounds) = framing.bounds.or(bounds) {
            let max_offset = ((bounds.size() - size / zoom) / 2.0).max(Vec2::ZERO);
            center = center.max(bounds.center() - max_offset).min(bounds.center() + max_offset);
        }
        Self { center: center + framing.offset, zoom, size }
    }

    /// Returns the visible area of the world.
    pub fn area(&self) -> Rect {
        Rect::around(self.center, self.size / self.zoom)
    }

    /// Converts a point from world space to the draw list's pixels.
    #[doc(alias = "world_to_screen")]
    pub fn to_screen(&self, point: Vec2) -> Vec2 {
        (point - self.center) * self.zoom + self.size / 2.0
    }

    /// Converts a point from the draw list's pixels to world space.
    #[doc(alias = "screen_to_world")]
    pub fn to_world(&self, point: Vec2) -> Vec2 {
        (point - self.size / 2.0) / self.zoom + self.center
    }

    /// Returns the transform from an entity's local space to the draw list's pixels.
    pub(crate) fn project(&self, transform: &Transform, parallax: Option<&Parallax>) -> Affine2 {
        let shifted = Self {
            center: self.center * parallax.map_or(Vec2::ONE, |parallax| parallax.0),
            ..*self
        };
        Transform {
            position: shifted.to_screen(transform.position),
            scale: transform.scale * self.zoom,
            ..*transform
        }
        .affine()
    }
}
