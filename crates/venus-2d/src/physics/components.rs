//! The components that make an entity move and collide.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::geometry::Shape;
use crate::transform::is_positive;

/// The resource that accelerates every dynamic [`Body`], in pixels per second squared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:gravity")]
pub struct Gravity(pub Vec2);

/// Determines what moves a [`Body`].
#[doc(alias = "BodyType")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyKind {
    /// The body never moves, as if the entity had no body at all.
    Static,
    /// The body is moved only by its velocity. It pushes dynamic bodies, and passes through static
    /// and kinematic ones.
    Kinematic,
    /// The body is moved by its velocity, by gravity and by collisions.
    #[default]
    Dynamic,
}

/// Makes an entity with a [`Transform`](crate::Transform) move. Collisions never rotate it.
#[doc(alias = "RigidBody")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:body")]
#[serde(default)]
#[non_exhaustive]
pub struct Body {
    /// Whether the body is static, kinematic or dynamic.
    pub kind: BodyKind,
    /// The linear velocity in world space, in pixels per second.
    #[doc(alias = "linear_velocity")]
    pub velocity: Vec2,
    /// The angular velocity, in radians per second.
    #[doc(alias = "angular_velocity")]
    pub spin: f32,
    /// The mass, which must be more than 0 and is 1 by default. In a collision, the lighter body
    /// moves more.
    #[component(range = f32::MIN_POSITIVE..)]
    pub mass: f32,
    /// The factor by which [`Gravity`] is multiplied for this body. It is 1 by default.
    pub gravity_scale: f32,
    /// The linear damping. A dynamic body slows to about a third of its speed in `1 / drag`
    /// seconds.
    #[doc(alias("damping", "linear_damping"))]
    #[component(range = 0.0..)]
    pub drag: f32,
    /// Whether the body is a platformer character. A character keeps its horizontal speed on
    /// slopes, doesn't slide down them, snaps to the ground until it jumps, rides moving platforms,
    /// and has no friction.
    pub walks: bool,
    /// While this is true, the body falls through one-way platforms.
    #[doc(alias = "drop_through")]
    pub drops: bool,
    /// The entity that the body stood on when the last tick ended. A surface counts as ground if
    /// its normal is within about 45° of the direction opposite to gravity, or of up if there is no
    /// gravity.
    #[doc(alias = "floor")]
    pub ground: Option<EntityId>,
}

builders!(Body {
    with_velocity => velocity: Vec2,
    with_spin => spin: f32,
    with_mass => mass: f32,
    with_gravity_scale => gravity_scale: f32,
    with_drag => drag: f32,
    with_drops => drops: bool,
});

impl Default for Body {
    fn default() -> Self {
        Self::dynamic()
    }
}

impl Body {
    /// Creates a dynamic body at rest. Gravity and collisions move it.
    pub const fn dynamic() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            velocity: Vec2::ZERO,
            spin: 0.0,
            mass: 1.0,
            gravity_scale: 1.0,
            drag: 0.0,
            walks: false,
            drops: false,
            ground: None,
        }
    }

    /// Creates a kinematic body at rest. Only its velocity moves it.
    pub const fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic() }
    }

    /// Creates a dynamic body for a platformer character: see [`walks`](Self::walks).
    #[doc(alias("CharacterController", "CharacterBody"))]
    pub const fn character() -> Self {
        Self { walks: true, ..Self::dynamic() }
    }

    /// Returns whether the body stands on any [`ground`](Self::ground).
    #[doc(alias = "is_on_floor")]
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    #[inline]
    pub(super) fn is_valid(&self) -> bool {
        let numbers = [self.velocity.length_squared(), self.spin, self.gravity_scale, self.drag];
        numbers.iter().all(|number| number.is_finite())
            && is_positive(1.0 / self.mass)
            && self.drag >= 0.0
    }
}

/// Makes an entity with a [`Transform`](crate::Transform) collide with others on its layer.
///
/// The collider belongs to the entity's [`Body`], or else to that of its nearest ancestor with one.
/// If there is no such body, the collider is static.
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
}
