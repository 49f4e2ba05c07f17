//! Solves one joint.
//!
//! Each kind is put together from rows. A row constrains one number: the distance along a
//! direction, or the angle between the bodies. Keeping two anchors together is left to
//! `pin_solver`.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::softness::{Softness, Substep};
use crate::physics::{JointKind, Motor};

/// The accumulated impulses of one substep.
#[derive(Clone, Copy, Default)]
pub struct Impulses {
    /// Between the anchors. A joint that slides uses x across its axis, and a rod uses x along it.
    pub linear: Vec2,
    /// It keeps the angle fixed.
    angular: f32,
    spring: f32,
    motor: f32,
    limits: [f32; 2],
}

impl Impulses {
    #[inline(always)]
    pub fn from_forces(&[x, y, angular, spring, motor, lower, upper]: &[f32; 7], dt: f32) -> Self {
        Self {
            linear: Vec2::new(x, y) * dt,
            angular: angular * dt,
            spring: spring * dt,
            motor: motor * dt,
            limits: [lower * dt, upper * dt],
        }
    }

    #[inline(always)]
    pub fn to_forces(self, inverse_dt: f32) -> [f32; 7] {
        let Self { linear, angular, spring, motor, limits: [lower, upper] } = self;
        // Adding 0 turns -0 into 0.
        [linear.x, linear.y, angular, spring, motor, lower, upper]
            .map(|impulse| impulse * inverse_dt + 0.0)
    }

    /// Returns the sum of the spring's and the limits'.
    #[inline]
    fn restoring(&self) -> f32 {
        self.spring + self.limits[0] - self.limits[1]
    }
}

/// How the two bodies stand to each other, in world space.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    /// From each body's centre of mass to its anchor.
    pub arms: [Vec2; 2],
    /// From the first anchor to the second.
    pub gap: Vec2,
    pub axis: Vec2,
    pub angle: f32,
}

/// A joint during one tick. Its first body is the other entity's.
#[derive(Clone, Copy, Default)]
pub struct JointConstraint {
    pub kind: JointKind,
    pub bodies: [u32; 2],
    pub inverse_masses: [f32; 2],
    pub inverse_inertias: [f32; 2],
    pub start: Pose,
    /// After the displacements so far.
    pub pose: Pose,
    pub length: f32,
    pub limits: Option<[f32; 2]>,
    pub motor: Option<Motor>,
    pub spring: Option<Softness>,
    pub impulses: Impulses,
    /// The sums of the substeps' linear and angular impulses.
    pub total: (Vec2, f32),
}

#[derive(Clone, Copy)]
struct Row {
    direction: Vec2,
    levers: [f32; 2],
    /// The constrained number.
    position: f32,
}

/// The two bodies, while a joint changes their velocities.
struct Pair {
    linear: [Vec2; 2],
    angular: [f32; 2],
    inverse_masses: [f32; 2],
    inverse_inertias: [f32; 2],
}

impl JointConstraint {
    pub fn is_pinned(&self) -> bool {
        matches!(self.kind, JointKind::Revolute | JointKind::Weld)
    }

    pub fn has_rows(&self) -> bool {
        self.kind != JointKind::Revolute || !self.is_free()
    }

    /// `motions` has each body's displacement, and the cosine and sine of its turn.
    #[inline]
    pub fn update_pose(&mut self, displacements: &[Vec4], motions: &[Vec4]) {
        let ([a, b], start) = (self.bodies.map(|body| body as usize), &self.start);
        let arms = [motions[a].zw().rotate(start.arms[0]), motions[b].zw().rotate(start.arms[1])];
        let moved = displacements[b] - displacements[a];
        self.pose = Pose {
            arms,
            gap: start.gap + moved.xy() + ((arms[1] - start.arms[1]) - (arms[0] - start.arms[0])),
            axis: motions[a].zw().rotate(start.axis),
            angle: start.angle + moved.z,
        };
    }

    #[inline]
    fn angle_row(&self) -> Row {
        Row { direction: Vec2::ZERO, levers: [1.0; 2], position: self.pose.angle }
    }

    /// Returns the row along a direction that is fixed to the first body.
    #[inline]
    fn row_along(&self, direction: Vec2) -> Row {
        let Pose { arms, gap, .. } = self.pose;
        Row {
            direction,
            levers: [(arms[0] + gap).perp_dot(direction), arms[1].perp_dot(direction)],
            position: direction.dot(gap),
        }
    }

    /// Returns the row of the motion that the joint allows.
    #[inline]
    fn free_row(&self) -> Row {
        match self.kind {
            JointKind::Revolute | JointKind::Weld => self.angle_row(),
            JointKind::Prismatic | JointKind::Wheel => self.row_along(self.pose.axis),
            JointKind::Distance => self.row_along(self.pose.gap.normalize_or(Vec2::X)),
        }
    }

    #[inline]
    fn is_free(&self) -> bool {
        self.spring.is_none() && self.motor.is_none() && self.limits.is_none()
    }

    /// Drops the impulses of the parts that the joint doesn't have, since it may have been changed.
    #[inline]
    pub fn drop_unused_impulses(&mut self) {
        let (is_free, impulses) = (self.is_free(), &mut self.impulses);
        let keep = |impulse: f32, is_used: bool| if is_used { impulse } else { 0.0 };
        let is_locked =
            self.kind == JointKind::Prismatic || (self.kind == JointKind::Weld && is_free);
        impulses.angular = keep(impulses.angular, is_locked);
        impulses.spring = keep(impulses.spring, self.spring.is_some());
        impulses.motor = keep(impulses.motor, self.motor.is_some());
        impulses.limits = impulses.limits.map(|impulse| keep(impulse, self.limits.is_some()));
        impulses.linear.x = keep(impulses.linear.x, self.kind != JointKind::Distance || is_free);
    }

    /// Returns the rows' impulses as one at the second body's anchor, and a torque.
    #[inline]
    fn resultant(&self) -> (Vec2, f32) {
        let (impulses @ Impulses { linear, angular, motor, .. }, axis) =
            (self.impulses, self.pose.axis);
        match self.kind {
            JointKind::Revolute | JointKind::Weld => {
                (Vec2::ZERO, angular + impulses.restoring() + motor)
            }
            JointKind::Prismatic => {
                (axis.perp() * linear.x + axis * (impulses.restoring() + motor), angular)
            }
            JointKind::Wheel => (axis.perp() * linear.x + axis * impulses.restoring(), motor),
            JointKind::Distance => {
                (self.free_row().direction * (linear.x + impulses.restoring() + motor), 0.0)
            }
        }
    }

    #[inline]
    pub fn add_to_total(&mut self) {
        let (linear, angular) = self.resultant();
        self.total = (self.total.0 + linear, self.total.1 + angular);
    }

    #[inline]
    pub fn warm_start(&self, velocities: &mut [Vec4]) {
        let (mut pair, (linear, angular), Pose { arms, gap, .. }) =
            (self.load(velocities), self.resultant(), self.pose);
        let torques = [arms[0] + gap, arms[1]].map(|arm| arm.perp_dot(linear) + angular);
        pair.apply(linear, torques);
        self.store(&pair, velocities);
    }

    /// `softness` is that of the parts that are meant to be rigid. The most important ones come
    /// last.
    #[inline]
    pub fn solve(&mut self, velocities: &mut [Vec4], softness: Softness, substep: &Substep) {
        let mut pair = self.load(velocities);
        let is_free = self.is_free();
        if !is_free {
            self.solve_free_motion(&mut pair, softness, substep);
        }
        let mut impulses = self.impulses;
        let any = [f32::NEG_INFINITY, f32::INFINITY];
        if self.kind == JointKind::Prismatic || (self.kind == JointKind::Weld && is_free) {
            let row = self.angle_row();
            pair.solve_row(
                &row,
                row.position * softness.bias_rate,
                softness.scale,
                any,
                &mut impulses.angular,
            );
        }
        match self.kind {
            JointKind::Prismatic | JointKind::Wheel => {
                let row = self.row_along(self.pose.axis.perp());
                pair.solve_row(
                    &row,
                    row.position * softness.bias_rate,
                    softness.scale,
                    any,
                    &mut impulses.linear.x,
                );
            }
            JointKind::Distance if is_free => {
                let row = self.free_row();
                let bias = (row.position - self.length) * softness.bias_rate;
                pair.solve_row(&row, bias, softness.scale, any, &mut impulses.linear.x);
            }
            _ => {}
        }
        self.impulses = impulses;
        self.store(&pair, velocities);
    }

    fn solve_free_motion(&mut self, pair: &mut Pair, softness: Softness, substep: &Substep) {
        let (row, angle_row, impulses) = (self.free_row(), self.angle_row(), &mut self.impulses);
        if let Some(spring) = self.spring {
            let bias = (row.position - self.length) * spring.bias_rate;
            pair.solve_row(
                &row,
                bias,
                spring.scale,
                [f32::NEG_INFINITY, f32::INFINITY],
                &mut impulses.spring,
            );
        }
        if let Some(Motor { speed, max_force }) = self.motor {
            let (row, max) = (
                if self.kind == JointKind::Wheel { &angle_row } else { &row },
                max_force * substep.dt,
            );
            pair.solve_row(row, -speed, 1.0, [-max, max], &mut impulses.motor);
        }
        let Some([min, max]) = self.limits else { return };
        let reversed = Row {
            direction: -row.direction,
            levers: row.levers.map(|lever| -lever),
            position: max - row.position,
        };
        for (row, impulse) in
            [Row { position: row.position - min, ..row }, reversed].iter().zip(&mut impulses.limits)
        {
            // Like a speculative contact, a limit lets the joint reach it and no more.
            let Softness { bias_rate, scale } = if row.position > 0.0 {
                Softness { bias_rate: substep.inverse_dt, scale: 1.0 }
            } else {
                softness
            };
            pair.solve_row(row, row.position * bias_rate, scale, [0.0, f32::INFINITY], impulse);
        }
    }

    #[inline(always)]
    fn load(&self, velocities: &[Vec4]) -> Pair {
        let [a, b] = self.bodies.map(|body| velocities[body as usize]);
        Pair {
            linear: [a.xy(), b.xy()],
            angular: [a.z, b.z],
            inverse_masses: self.inverse_masses,
            inverse_inertias: self.inverse_inertias,
        }
    }

    #[inline(always)]
    fn store(&self, pair: &Pair, velocities: &mut [Vec4]) {
        for side in 0..2 {
            velocities[self.bodies[side] as usize] =
                pair.linear[side].extend(pair.angular[side]).extend(0.0);
        }
    }
}

impl Pair {
    #[inline(always)]
    fn apply(&mut self, linear: Vec2, torques: [f32; 2]) {
        self.linear[0] -= linear * self.inverse_masses[0];
        self.linear[1] += linear * self.inverse_masses[1];
        self.angular[0] -= torques[0] * self.inverse_inertias[0];
        self.angular[1] += torques[1] * self.inverse_inertias[1];
    }

    /// Drives the row's speed towards `-bias`, with an accumulated impulse that stays within a
    /// range.
    #[inline]
    fn solve_row(
        &mut self,
        row: &Row,
        bias: f32,
        scale: f32,
        [min, max]: [f32; 2],
        impulse: &mut f32,
    ) {
        let Row { direction, levers, .. } = *row;
        let response = (self.inverse_masses[0] + self.inverse_masses[1])
            * direction.length_squared()
            + self.inverse_inertias[0] * levers[0] * levers[0]
            + self.inverse_inertias[1] * levers[1] * levers[1];
        let speed = direction.dot(self.linear[1] - self.linear[0]) + levers[1] * self.angular[1]
            - levers[0] * self.angular[0];
        let wanted =
            if response > 0.0 { (*impulse - (speed + bias) / response) * scale } else { 0.0 };
        let change = wanted.clamp(min, max) - *impulse;
        *impulse += change;
        self.apply(direction * change, levers.map(|lever| lever * change));
    }
}
