//! The position, rotation and scale of an entity.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::Positioned;
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::numbers::is_not_negative;

/// The position, rotation and scale of an entity. They are relative to its parent, if it has one,
/// so children follow their parents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:transform", position)]
#[serde(default)]
#[non_exhaustive]
pub struct Transform {
    /// The position in pixels. The y axis points down.
    #[doc(alias = "translation")]
    pub position: Vec2,
    /// The rotation in radians, clockwise.
    #[doc(alias = "angle")]
    pub rotation: f32,
    /// The uniform scale of the entity's sprite, collider and children. It must not be negative. At
    /// 0, they are invisible and collide with nothing.
    #[component(range = 0.0..)]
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

impl Positioned for Transform {
    fn position(&self) -> [f32; 2] {
        self.position.into()
    }

    fn set_position(&mut self, position: [f32; 2]) {
        self.position = position.into();
    }
}

impl Transform {
    /// Creates a transform at this position, with no rotation and a scale of 1.
    #[doc(alias = "from_xy")]
    pub const fn at(x: f32, y: f32) -> Self {
        Self { position: vec2(x, y), rotation: 0.0, scale: 1.0 }
    }

    /// Returns the entity's world transform, which combines its own with those of all its
    /// ancestors. An entity without a `Transform` is where its parent is.
    #[doc(alias("GlobalTransform", "world_transform"))]
    pub fn in_world(entities: &impl ReadEntities, id: EntityId) -> Self {
        entities.get::<Self>(id).copied().unwrap_or_default().to_world(entities, id)
    }

    /// Converts the local transform of the entity `id` to its world transform.
    #[inline]
    pub(crate) fn to_world(self, entities: &impl ReadEntities, id: EntityId) -> Self {
        let ancestor_transforms =
            ancestors(entities, id).filter_map(|ancestor| entities.get::<Self>(ancestor));
        ancestor_transforms.fold(self, Self::within)
    }

    /// Converts a transform that is relative to `outer` to the space that `outer` is in.
    #[inline]
    pub(crate) fn within(self, outer: &Self) -> Self {
        Self {
            position: outer.apply(self.position),
            rotation: outer.rotation + self.rotation,
            scale: outer.scale * self.scale,
        }
    }

    /// Returns the unit vector along the local x axis. The result is the same on every platform,
    /// unlike those of `f32::sin` and glam's `from_angle`.
    #[inline]
    pub fn direction(&self) -> Vec2 {
        if self.rotation == 0.0 {
            return Vec2::X;
        }
        let (sine, cosine) = libm::sincosf(self.rotation);
        vec2(cosine, sine)
    }

    /// Sets the rotation so that the local x axis points along `direction`.
    #[doc(alias = "look_at")]
    pub fn face(&mut self, direction: Vec2) {
        self.rotation = libm::atan2f(direction.y, direction.x);
    }

    /// Transforms a point from local space to the parent's space.
    #[doc(alias = "transform_point")]
    #[inline]
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.position + self.direction().rotate(point * self.scale)
    }

    /// Transforms a point from the parent's space to local space. It is the inverse of
    /// [`apply`](Self::apply).
    #[doc(alias = "inverse_transform_point")]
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

    pub(crate) fn is_valid(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && is_not_negative(self.scale)
    }
}

/// Iterates over the entity's ancestors, starting with its parent.
#[inline]
pub fn ancestors(entities: &impl ReadEntities, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(entities.parent(id), |&id| entities.parent(id))
}
