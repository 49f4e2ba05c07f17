//! What users give an entity to make it move and collide.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::builders;
use crate::geometry::Shape;
use crate::transform::is_positive;

/// The resource that pulls every dynamic [`Body`], in pixels a second, each second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:gravity")]
pub struct Gravity(pub Vec2);

/// What moves a [`Body`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing, as with no body at all.
    Static,
    /// Only its velocity. It pushes dynamic bodies, and passes through the others.
    Kinematic,
    /// Its velocity, gravity and collisions.
    #[default]
    Dynamic,
}

/// Makes an entity with a [`Transform`](crate::Transform) move. Collisions never turn it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:body")]
#[serde(default)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// In pixels a second, along the world's axes.
    pub velocity: Vec2,
    /// In radians a second.
    pub spin: f32,
    /// More than 0; 1 at first. It decides who gives way.
    pub mass: f32,
    /// How much of [`Gravity`] it feels; 1 at first.
    pub gravity_scale: f32,
    /// How fast a dynamic body slows by itself: to about a third in `1 / drag` seconds.
    pub drag: f32,
    /// It is a character: it keeps its horizontal speed on slopes, stands still on them, clings to
    /// the ground until it jumps, rides what it stands on, and feels no friction.
    pub walks: bool,
    /// While true, it falls through one-way platforms.
    pub drops: bool,
    /// What it stood on as the last tick ended: a surface within about 45° of facing against gravity,
    /// or up where there is none.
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
    /// One at rest, that gravity and collisions move.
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

    /// One at rest, that only its velocity moves.
    pub const fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic() }
    }

    /// A dynamic one that [`walks`](Self::walks).
    pub const fn character() -> Self {
        Self { walks: true, ..Self::dynamic() }
    }

    /// Whether it has a [`ground`](Self::ground).
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    #[inline]
    pub(super) fn is_sound(&self) -> bool {
        let numbers = [self.velocity.length_squared(), self.spin, self.gravity_scale, self.drag];
        numbers.iter().all(|number| number.is_finite())
            && is_positive(1.0 / self.mass)
            && self.drag >= 0.0
    }
}

/// Makes an entity with a [`Transform`](crate::Transform) collide with others on its layer.
///
/// It is part of the entity's [`Body`], or else of its nearest ancestor's. With neither it is static.
///
/// ```
/// # use venus_2d::prelude::*;
/// # let mut engine = Engine::new();
/// let ball = Collider::circle(4.0).with_bounce(0.8);
/// engine.spawn((Transform::at(0.0, 0.0), ball, Body::dynamic().with_velocity(vec2(60.0, 0.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:collider")]
#[serde(default)]
#[non_exhaustive]
pub struct Collider {
    /// Its outline; a box of 16 at first.
    pub shape: Shape,
    /// Where the shape's origin is, from the entity's.
    pub offset: Vec2,
    /// It reports contacts, and stops nothing.
    pub sensor: bool,
    /// It stops only what comes onto its top.
    pub one_way: bool,
    /// How much speed a collision gives back, from 0 to 1. Of two, the larger counts.
    pub bounce: f32,
    /// How it resists sliding: 0 is ice, and 1 is rubber. Of two, the larger counts.
    pub friction: f32,
    /// The bits that say what it is; 1 at first.
    pub category: u32,
    /// The categories that it meets; all at first. Each of two must be in the other's mask.
    pub mask: u32,
}

builders!(Collider {
    with_offset => offset: Vec2,
    with_sensor => sensor: bool,
    with_one_way => one_way: bool,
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
    /// Solid, without bounce or friction.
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

    /// A box around the entity's position.
    pub const fn rect(width: f32, height: f32) -> Self {
        Self::new(Shape::Box(vec2(width, height)))
    }

    /// A circle around the entity's position.
    pub const fn circle(radius: f32) -> Self {
        Self::new(Shape::Circle(radius))
    }
}
