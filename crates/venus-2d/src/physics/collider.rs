//! The component that makes an entity collide.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::geometry::Shape;

/// Makes an entity with a [`Transform`](crate::Transform) collide with others on its layer.
///
/// The collider belongs to the entity's [`Body`](crate::Body), or else to that of its nearest
/// ancestor with one. If there is no such body, the collider is static.
///
/// ```
/// # use venus_2d::prelude::*;
/// # let mut engine = Engine::new();
/// let ball = Collider::circle(4.0).with_bounce(0.8);
/// engine.spawn((Transform::at(0.0, 0.0), ball, Body::dynamic().with_velocity(vec2(60.0, 0.0))));
/// ```
#[doc(alias("Fixture", "hitbox"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:collider")]
#[serde(default)]
#[non_exhaustive]
pub struct Collider {
    /// The collision shape. By default it is a box of 16 by 16.
    pub shape: Shape,
    /// The position of the shape's origin, relative to the entity.
    pub offset: Vec2,
    /// Whether the collider is a sensor, which reports contacts but blocks nothing.
    #[doc(alias = "trigger")]
    pub sensor: bool,
    /// Whether the collider is a one-way platform, which blocks only what lands on its top.
    pub one_way: bool,
    /// The restitution: the fraction of its speed that a body keeps when it bounces, from 0 to 1. A
    /// collision uses the larger value of its two colliders.
    #[doc(alias("restitution", "elasticity"))]
    #[component(range = 0.0..=1.0)]
    pub bounce: f32,
    /// The coefficient of friction: 0 is like ice, and 1 is like rubber. A collision uses the
    /// larger value of its two colliders.
    pub friction: f32,
    /// The collision categories that this collider belongs to, as bits. It is 1 by default.
    #[doc(alias("category_bits", "collision_layer"))]
    #[component(mask)]
    pub category: u32,
    /// The categories that this collider collides with, which by default are all of them. Two
    /// colliders collide only if each one's category has a bit in the other's mask.
    #[doc(alias("mask_bits", "collision_mask"))]
    #[component(mask)]
    pub mask: u32,
}

builders!(Collider {
    with_offset => offset: Vec2,
    with_sensor => sensor: bool,
    with_one_way => one_way: bool,
    #[doc(alias = "with_restitution")]
    with_bounce => bounce: f32,
    with_friction => friction: f32,
    with_category => category: u32,
    with_mask => mask: u32,
});

impl Default for Collider {
    fn default() -> Self {
        Self::rect(16.0, 16.0)
    }
}

impl Collider {
    /// Creates a solid collider with no restitution and no friction.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Vec2::ZERO,
            sensor: false,
            one_way: false,
            bounce: 0.0,
            friction: 0.0,
            category: 1,
            mask: u32::MAX,
        }
    }

    /// Creates a box collider that is centred on the entity's position.
    pub const fn rect(width: f32, height: f32) -> Self {
        Self::new(Shape::Box(vec2(width, height)))
    }

    /// Creates a circle collider that is centred on the entity's position.
    pub const fn circle(radius: f32) -> Self {
        Self::new(Shape::Circle(radius))
    }

    /// Creates a capsule collider of this whole size, which is centred on the entity's position.
    pub const fn capsule(width: f32, height: f32) -> Self {
        Self::new(Shape::Capsule(vec2(width, height)))
    }
}
