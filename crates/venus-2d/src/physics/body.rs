//! The component that makes an entity move, and the gravity that acts on it.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::{builders, is_default};
use crate::numbers::{is_not_negative, is_positive};

/// The resource that accelerates every dynamic [`Body`], in pixels per second squared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:gravity", hints(resource))]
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

/// Makes an entity with a [`Transform`](crate::Transform) move. Collisions rotate it only with
/// [`Physics::rigid_bodies`](crate::Physics::rigid_bodies).
#[doc(alias = "RigidBody")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:body")]
#[serde(default)]
#[non_exhaustive]
pub struct Body {
    /// Whether the body is static, kinematic or dynamic.
    pub kind: BodyKind,
    /// The linear velocity of its centre of mass in world space, in pixels per second.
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
    /// it is no steeper than [`Physics::max_slope`](crate::Physics::max_slope).
    #[doc(alias = "floor")]
    pub ground: Option<EntityId>,
    /// The mass of one square pixel. If it is set, each tick computes `mass` from the area of the
    /// body's solid colliders.
    #[serde(skip_serializing_if = "is_default")]
    pub density: Option<f32>,
    /// The angular damping, which slows a dynamic body's `spin` as `drag` slows its velocity.
    #[doc(alias = "angular_damping")]
    #[component(range = 0.0..)]
    #[serde(skip_serializing_if = "is_default")]
    pub angular_drag: f32,
    /// Whether collisions, joints and torques leave its `spin` alone, as they do a character's.
    #[doc(alias = "lock_rotation")]
    #[serde(skip_serializing_if = "is_default")]
    pub fixed_rotation: bool,
    /// Whether it never [sleeps](Self::is_asleep), and so keeps all that it touches awake.
    #[doc(alias = "can_sleep")]
    #[serde(skip_serializing_if = "is_default")]
    pub stays_awake: bool,
    /// The forces for the next tick.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) force: Load,
    /// The impulses for the next tick.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) impulse: Load,
    /// For how many seconds it has been nearly still. Physics sets this.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) rest_time: f32,
    /// Whether it sleeps. Physics sets this.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) asleep: bool,
}

/// A sum of forces, or of impulses. A `Body` doesn't know its centre of mass, so those that act
/// there are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Load {
    pub at_center: Vec2,
    pub at_position: Vec2,
    pub torque: f32,
}

impl Load {
    fn add_at(&mut self, amount: Vec2, offset: Vec2) {
        self.at_position += amount;
        self.torque += offset.perp_dot(amount);
    }

    /// Returns the linear part, and the angular part about a centre of mass that is at `center`
    /// from the entity's position.
    #[inline]
    pub fn about(&self, center: Vec2) -> (Vec2, f32) {
        (self.at_center + self.at_position, self.torque - center.perp_dot(self.at_position))
    }

    #[inline]
    fn sum(&self) -> f32 {
        (self.at_center + self.at_position).element_sum() + self.torque
    }
}

builders!(Body {
    with_velocity => velocity: Vec2,
    with_spin => spin: f32,
    with_mass => mass: f32,
    with_gravity_scale => gravity_scale: f32,
    with_drag => drag: f32,
    with_drops => drops: bool,
    with_angular_drag => angular_drag: f32,
    with_fixed_rotation => fixed_rotation: bool,
    with_stays_awake => stays_awake: bool,
});

impl Default for Body {
    fn default() -> Self {
        Self::dynamic()
    }
}

impl Body {
    /// Creates a dynamic body at rest. Gravity and collisions move it.
    pub const fn dynamic() -> Self {
        let none = Load { at_center: Vec2::ZERO, at_position: Vec2::ZERO, torque: 0.0 };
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
            density: None,
            angular_drag: 0.0,
            fixed_rotation: false,
            stays_awake: false,
            force: none,
            impulse: none,
            rest_time: 0.0,
            asleep: false,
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

    /// Returns the body with a [`density`](#structfield.density), from which its mass follows.
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Returns whether the body has come to rest, and is no longer simulated. Only
    /// [rigid bodies](crate::Physics::rigid_bodies) sleep. Any change to the body, or to what it
    /// touches, wakes it in the next tick.
    #[doc(alias = "is_sleeping")]
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// Pushes a dynamic body at its centre of mass, throughout the next tick.
    pub fn apply_force(&mut self, force: Vec2) {
        self.force.at_center += force;
    }

    /// Pushes a dynamic body throughout the next tick, at a point that is `offset` from the
    /// entity's position. Both vectors are along the world's axes.
    pub fn apply_force_at(&mut self, force: Vec2, offset: Vec2) {
        self.force.add_at(force, offset);
    }

    /// Turns a dynamic body clockwise throughout the next tick.
    pub fn apply_torque(&mut self, torque: f32) {
        self.force.torque += torque;
    }

    /// Changes a dynamic body's momentum, at the start of the next tick.
    pub fn apply_impulse(&mut self, impulse: Vec2) {
        self.impulse.at_center += impulse;
    }

    /// Like [`apply_impulse`](Self::apply_impulse), but at a point that is `offset` from the
    /// entity's position, along the world's axes.
    pub fn apply_impulse_at(&mut self, impulse: Vec2, offset: Vec2) {
        self.impulse.add_at(impulse, offset);
    }

    #[inline]
    pub(super) fn is_valid(&self) -> bool {
        let loads = self.force.sum() + self.impulse.sum();
        let numbers = [self.velocity.length_squared(), self.spin, self.gravity_scale, loads];
        numbers.iter().all(|number| number.is_finite())
            && is_positive(1.0 / self.mass)
            && self.density.is_none_or(is_positive)
            && is_not_negative(self.drag)
            && is_not_negative(self.angular_drag)
    }
}
