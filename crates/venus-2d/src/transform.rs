//! Where an entity is.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;

/// Where an entity is: relative to its parent, if it has one, so that children follow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:transform")]
#[serde(default)]
#[non_exhaustive]
pub struct Transform {
    /// In pixels; y points down.
    pub position: Vec2,
    /// In radians, clockwise.
    pub rotation: f32,
    /// Of its sprite, its collider and its children. It must be more than 0.
    pub scale: f32,
}

builders!(Transform {
    with_position => position: Vec2,
    with_rotation => rotation: f32,
    with_scale => scale: f32,
});

impl Default for Transform {
    fn default() -> Self {
        Self::at(0.0, 0.0)
    }
}

impl From<Vec2> for Transform {
    fn from(position: Vec2) -> Self {
        Self::at(position.x, position.y)
    }
}

impl Transform {
    /// Not rotated, and not scaled.
    pub const fn at(x: f32, y: f32) -> Self {
        Self { position: vec2(x, y), rotation: 0.0, scale: 1.0 }
    }

    /// Where the entity is in the world, after all its ancestors. One without a `Transform` is
    /// where its parent is.
    pub fn in_world(entities: &impl ReadEntities, id: EntityId) -> Self {
        entities.get::<Self>(id).copied().unwrap_or_default().under_ancestors_of(entities, id)
    }

    #[inline]
    pub(crate) fn under_ancestors_of(self, entities: &impl ReadEntities, id: EntityId) -> Self {
        let frames = ancestors(entities, id).filter_map(|ancestor| entities.get::<Self>(ancestor));
        frames.fold(self, |inner, outer| Self {
            position: outer.apply(inner.position),
            rotation: outer.rotation + inner.rotation,
            scale: outer.scale * inner.scale,
        })
    }

    /// Where its x axis points. It is the same on every platform, which `f32::sin` and glam's
    /// `from_angle` are not.
    #[inline]
    pub fn direction(&self) -> Vec2 {
        if self.rotation == 0.0 {
            return Vec2::X;
        }
        let (sine, cosine) = libm::sincosf(self.rotation);
        vec2(cosine, sine)
    }

    /// Turns it so that its x axis points along `direction`.
    pub fn face(&mut self, direction: Vec2) {
        self.rotation = libm::atan2f(direction.y, direction.x);
    }

    /// One of its own points, as its parent sees it.
    #[inline]
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.position + self.direction().rotate(point * self.scale)
    }

    /// The inverse of [`apply`](Self::apply).
    pub fn unapply(&self, point: Vec2) -> Vec2 {
        self.unapply_vector(point - self.position)
    }

    pub(crate) fn unapply_vector(&self, vector: Vec2) -> Vec2 {
        (self.direction() * vec2(1.0, -1.0)).rotate(vector) / self.scale
    }

    pub(crate) fn affine(&self) -> Affine2 {
        let x_axis = self.direction() * self.scale;
        Affine2::from_cols(x_axis, x_axis.perp(), self.position)
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && is_positive(self.scale)
    }
}

pub fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_finite()
}

/// The nearest first.
#[inline]
pub fn ancestors(entities: &impl ReadEntities, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(entities.parent(id), |&id| entities.parent(id))
}
