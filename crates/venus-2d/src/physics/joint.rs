//! The component that connects two bodies.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::builders::{builders, is_default};
use crate::numbers::{is_not_negative, is_positive};
use crate::transform::Transform;

/// Determines which motion a [`Joint`] allows. Its limits, motor and spring act on that motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointKind {
    /// The anchors stay `length` apart, as if on a rod. Limits, a motor or a spring let that
    /// distance change.
    Distance,
    /// The anchors stay together, and the bodies turn about them.
    #[default]
    #[doc(alias("hinge", "pin"))]
    Revolute,
    /// The body slides along `axis`, and doesn't turn.
    #[doc(alias = "slider")]
    Prismatic,
    /// The bodies move as one. With a spring, the joint bends.
    #[doc(alias = "fixed")]
    Weld,
    /// The body slides along `axis`, within the limits and against the spring. It also turns, and
    /// the motor drives that.
    Wheel,
}

/// Drives a [`Joint`] at a speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// The speed to reach, in pixels or radians per second. At 0, the motor is a brake.
    pub speed: f32,
    /// The largest force or torque that it uses.
    #[doc(alias = "max_torque")]
    pub max_force: f32,
}

/// Pulls a [`Joint`] back to its length, its angle or its anchor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spring {
    /// How many times a second it swings, whatever the bodies' masses are.
    #[doc(alias("hertz", "stiffness"))]
    pub frequency: f32,
    /// The damping ratio: at 0 it swings on and on, and at 1 it just doesn't overshoot.
    pub damping: f32,
}

/// Connects the entity's body to another body, or to the world. It needs
/// [`Physics::rigid_bodies`](crate::Physics::rigid_bodies).
///
/// Like a collider, a joint belongs to the entity's own [`Body`](crate::Body), or else to that of
/// its nearest ancestor. So for a body's second joint, give it a child. The joint's first tick
/// fills in `other_anchor`, `angle` and `length` from where the bodies are then, unless you have
/// set them.
///
/// ```
/// # use venus_2d::{Joint, prelude::*};
/// # let mut engine = Engine::new();
/// # engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0)).rigid_bodies())?;
/// // A trapdoor, whose left end is hinged to the world.
/// let hinge = Joint::revolute(None).with_anchor(vec2(-20.0, 0.0)).with_limits(0.0, 1.0);
/// let door = engine.spawn((Transform::at(20.0, 0.0), Collider::rect(40.0, 4.0), Body::dynamic(), hinge));
/// for _ in 0..60 {
///     engine.step(1.0 / 60.0)?;
/// }
/// assert!((Transform::in_world(&engine, door).rotation - 1.0).abs() < 0.01);
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias = "constraint")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:joint")]
#[serde(default)]
#[non_exhaustive]
pub struct Joint {
    /// Which motion the joint allows.
    pub kind: JointKind,
    /// The entity at the other end, or `None` for the world. While that entity doesn't exist, the
    /// joint does nothing.
    pub other: Option<EntityId>,
    /// Where the joint holds this entity, in its local space.
    pub anchor: Vec2,
    /// Where the joint holds the other entity, in that one's local space. By default, it is where
    /// `anchor` is. For a distance joint, it is the other entity's position.
    pub other_anchor: Option<Vec2>,
    /// This entity's rotation relative to the other's, from which the joint's angle is measured.
    #[doc(alias = "reference_angle")]
    pub angle: Option<f32>,
    /// The length of a distance joint, or of its spring at rest.
    #[serde(skip_serializing_if = "is_default")]
    pub length: Option<f32>,
    /// The direction in which a prismatic or wheel joint slides, in the other entity's local space.
    #[serde(skip_serializing_if = "is_default")]
    pub axis: Vec2,
    /// The least and the greatest distance, angle or position along the axis.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: Option<[f32; 2]>,
    /// The motor, if any.
    #[serde(skip_serializing_if = "is_default")]
    pub motor: Option<Motor>,
    /// The spring, if any.
    #[serde(skip_serializing_if = "is_default")]
    pub spring: Option<Spring>,
    /// The force above which the joint breaks: see [`JointBroke`].
    #[serde(skip_serializing_if = "is_default")]
    pub break_force: Option<f32>,
    /// The torque above which the joint breaks.
    #[serde(skip_serializing_if = "is_default")]
    pub break_torque: Option<f32>,
    /// Whether the two bodies collide with each other.
    #[doc(alias = "collide_connected")]
    #[serde(skip_serializing_if = "is_default")]
    pub collides: bool,
    /// The last tick's force and torque. Physics sets this.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) reaction: [f32; 2],
    /// The force in each of its constraints, from which the next tick starts. Physics sets this.
    #[serde(skip_serializing_if = "is_default")]
    #[component(internal)]
    pub(super) warm_start: [f32; 7],
}

builders!(Joint {
    with_anchor => anchor: Vec2,
    with_collides => collides: bool,
});

/// The event for a joint that has broken. Its entity has lost the component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroke {
    /// The entity that had the joint.
    pub entity: EntityId,
    /// The joint, with the [`force`](Joint::force) or [`torque`](Joint::torque) that broke it.
    pub joint: Joint,
}

/// The values that a joint's first tick fills in.
pub struct Resolved {
    pub other_anchor: Vec2,
    pub angle: f32,
    pub length: Option<f32>,
}

impl Joint {
    fn new(kind: JointKind, other: impl Into<Option<EntityId>>) -> Self {
        Self { kind, other: other.into(), ..Self::default() }
    }

    /// Creates a rod to `other`. Add a [spring](Self::with_spring) to make it one.
    #[doc(alias("rod", "spring"))]
    pub fn distance(other: impl Into<Option<EntityId>>) -> Self {
        Self::new(JointKind::Distance, other)
    }

    /// Creates a distance joint that can go slack, but is never longer than `length`.
    pub fn rope(other: impl Into<Option<EntityId>>, length: f32) -> Self {
        Self::distance(other).with_limits(0.0, length)
    }

    /// Creates a hinge.
    pub fn revolute(other: impl Into<Option<EntityId>>) -> Self {
        Self::new(JointKind::Revolute, other)
    }

    /// Creates a slider along [`axis`](#structfield.axis).
    pub fn prismatic(other: impl Into<Option<EntityId>>, axis: Vec2) -> Self {
        Self { axis, ..Self::new(JointKind::Prismatic, other) }
    }

    /// Creates a joint that allows no motion.
    pub fn weld(other: impl Into<Option<EntityId>>) -> Self {
        Self::new(JointKind::Weld, other)
    }

    /// Creates the joint of a wheel, whose suspension is along the y axis of `chassis`. It has a
    /// spring with a frequency of 4 and a damping of 0.7.
    pub fn wheel(chassis: impl Into<Option<EntityId>>) -> Self {
        Self { axis: Vec2::Y, ..Self::new(JointKind::Wheel, chassis) }.with_spring(4.0, 0.7)
    }

    /// Returns the joint with an [`other_anchor`](#structfield.other_anchor).
    #[must_use]
    pub fn with_other_anchor(self, other_anchor: Vec2) -> Self {
        Self { other_anchor: Some(other_anchor), ..self }
    }

    /// Returns the joint with a [`length`](#structfield.length).
    #[must_use]
    pub fn with_length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Returns the joint with [`limits`](#structfield.limits).
    #[must_use]
    pub fn with_limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Returns the joint with a [`Motor`].
    #[must_use]
    pub fn with_motor(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some(Motor { speed, max_force }), ..self }
    }

    /// Returns the joint with a [`Spring`].
    #[must_use]
    pub fn with_spring(self, frequency: f32, damping: f32) -> Self {
        Self { spring: Some(Spring { frequency, damping }), ..self }
    }

    /// Returns the joint with a [`break_force`](#structfield.break_force).
    #[must_use]
    pub fn with_break_force(self, force: f32) -> Self {
        Self { break_force: Some(force), ..self }
    }

    /// Returns the joint with a [`break_torque`](#structfield.break_torque).
    #[must_use]
    pub fn with_break_torque(self, torque: f32) -> Self {
        Self { break_torque: Some(torque), ..self }
    }

    /// Returns the size of the force that the joint exerted, averaged over the last tick. A body
    /// that hangs from it takes its mass times gravity.
    #[doc(alias = "reaction_force")]
    pub fn force(&self) -> f32 {
        self.reaction[0]
    }

    /// Returns the size of the torque that the joint exerted, averaged over the last tick.
    pub fn torque(&self) -> f32 {
        self.reaction[1]
    }

    /// Takes the world transforms of the two entities.
    #[inline(always)]
    pub(super) fn resolved(&self, own: &Transform, other: &Transform) -> Resolved {
        let is_distance = self.kind == JointKind::Distance;
        let other_anchor = self.other_anchor.unwrap_or_else(|| match self.other {
            Some(_) if is_distance => Vec2::ZERO,
            _ => other.unapply(own.apply(self.anchor)),
        });
        let measure = || own.apply(self.anchor).distance(other.apply(other_anchor));
        Resolved {
            other_anchor,
            angle: self.angle.unwrap_or(own.rotation - other.rotation),
            length: self.length.or_else(|| is_distance.then(measure)),
        }
    }

    /// Returns what is wrong with the joint, if anything is.
    #[inline]
    pub(super) fn problem(&self) -> Option<&'static str> {
        let Self { kind, anchor, other_anchor, angle, length, axis, limits, motor, spring, .. } =
            *self;
        let slides = matches!(kind, JointKind::Prismatic | JointKind::Wheel);
        let sum = (anchor + other_anchor.unwrap_or_default() + axis).element_sum()
            + angle.unwrap_or(0.0)
            + motor.map_or(0.0, |motor| motor.speed)
            + self.warm_start.iter().sum::<f32>();
        let at_least_0 = |number: Option<f32>| number.is_none_or(|number| number >= 0.0);
        Some(if !sum.is_finite() {
            "needs finite numbers"
        } else if slides && !is_positive(axis.length_squared()) {
            "needs an `axis` to slide along, such as [0, 1]"
        } else if !slides && axis != Vec2::ZERO {
            "has an `axis`, which only a prismatic or a wheel joint uses"
        } else if length.is_some() && kind != JointKind::Distance {
            "has a `length`, which only a distance joint uses"
        } else if kind == JointKind::Distance && self.other.is_none() && other_anchor.is_none() {
            "needs an `other` entity, or an `other_anchor` in the world, to keep its distance from"
        } else if kind == JointKind::Weld && (limits.is_some() || motor.is_some()) {
            "is a weld, which can't have limits or a motor: make it a revolute joint"
        } else if limits.is_some_and(|[min, max]| !(min <= max && min < f32::MAX && max > f32::MIN))
        {
            "needs `limits` whose first number is no greater than the second"
        } else if kind == JointKind::Distance && limits.is_some_and(|[min, _]| min < 0.0) {
            "needs `limits` of 0 or more, since they are distances"
        } else if kind == JointKind::Revolute && limits.is_some_and(|[min, max]| max - min >= TAU) {
            "needs `limits` in radians, less than a whole turn apart"
        } else if !spring
            .is_none_or(|spring| is_positive(spring.frequency) && is_not_negative(spring.damping))
        {
            "needs a spring with a `frequency` of more than 0, and a `damping` of 0 or more"
        } else if !(length.is_none_or(is_not_negative)
            && [motor.map(|motor| motor.max_force), self.break_force, self.break_torque]
                .into_iter()
                .all(at_least_0))
        {
            "needs a `length`, a `max_force`, a `break_force` and a `break_torque` of 0 or more"
        } else {
            return None;
        })
    }
}
