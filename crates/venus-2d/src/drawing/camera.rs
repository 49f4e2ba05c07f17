//! Which part of the world is shown.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::geometry::Rect;
use crate::transform::Transform;

/// Shows the world around its entity. To follow a player, put it on the player or on a child. It
/// doesn't turn with them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:camera")]
#[serde(default)]
#[non_exhaustive]
pub struct Camera {
    /// How many of a draw list's pixels one of the world's takes; 1 at first.
    pub zoom: f32,
    /// It shows nothing beyond these, unless they are smaller than the view.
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

/// Makes a sprite or a tile map scroll at another rate: 0 stays with the camera, and 1 with the
/// world. It is at its own position while the camera is at the origin. Collisions ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:parallax")]
pub struct Parallax(pub Vec2);

impl Default for Parallax {
    fn default() -> Self {
        Self(Vec2::ONE)
    }
}

/// How a [`DrawList`](crate::DrawList) finds its view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// The [`Camera`] with the lowest id. With none, the world's origin is at the top left.
    #[default]
    FirstCamera,
    /// This entity's camera: for one player of several.
    Camera(EntityId),
    /// No camera at all, from [`Lens::fixed`].
    #[non_exhaustive]
    Fixed {
        /// The point of the world in the middle.
        center: Vec2,
        /// As [`Camera::zoom`].
        zoom: f32,
    },
}

impl Lens {
    /// One that has `center` in the middle, whatever cameras there are.
    pub fn fixed(center: Vec2, zoom: f32) -> Self {
        Self::Fixed { center, zoom }
    }
}

/// What one frame shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewport {
    /// The point of the world in the middle.
    pub center: Vec2,
    /// As [`Camera::zoom`].
    pub zoom: f32,
    /// Of the draw list.
    pub size: Vec2,
}

impl Viewport {
    pub(super) fn plain(size: Vec2) -> Self {
        Self { center: size / 2.0, zoom: 1.0, size }
    }

    pub(super) fn through(lens: Lens, entities: &impl ReadEntities, size: Vec2) -> Self {
        let id = match lens {
            Lens::Fixed { center, zoom } => return Self { center, zoom, size },
            Lens::Camera(id) => Some(id),
            Lens::FirstCamera => {
                entities.query_all::<(EntityId, &Camera)>().map(|(id, _)| id).min()
            }
        };
        let Some(id) = id else {
            return Self::plain(size);
        };
        let Camera { zoom, bounds } = entities.get(id).copied().unwrap_or_default();
        let mut center = Transform::in_world(entities, id).position;
        if let Some(bounds) = bounds {
            let room = ((bounds.size() - size / zoom) / 2.0).max(Vec2::ZERO);
            center = center.max(bounds.center() - room).min(bounds.center() + room);
        }
        Self { center, zoom, size }
    }

    /// The part of the world that it shows.
    pub fn area(&self) -> Rect {
        Rect::around(self.center, self.size / self.zoom)
    }

    /// Where a point of the world is in the draw list.
    pub fn to_screen(&self, point: Vec2) -> Vec2 {
        (point - self.center) * self.zoom + self.size / 2.0
    }

    /// The inverse of [`to_screen`](Self::to_screen).
    pub fn to_world(&self, point: Vec2) -> Vec2 {
        (point - self.size / 2.0) / self.zoom + self.center
    }

    /// From an entity's own points to the draw list's.
    pub(crate) fn project(&self, place: &Transform, parallax: Option<&Parallax>) -> Affine2 {
        let seen = Self {
            center: self.center * parallax.map_or(Vec2::ONE, |parallax| parallax.0),
            ..*self
        };
        Transform {
            position: seen.to_screen(place.position),
            scale: place.scale * self.zoom,
            ..*place
        }
        .affine()
    }
}
