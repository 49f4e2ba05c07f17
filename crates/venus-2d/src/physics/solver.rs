//! Changes velocities until no two bodies that touch move into each other: sequential impulses.

use glam::Vec2;
use venus_ecs::EntityId;

use super::Conditions;
use super::stage::{Mover, Piece, UPRIGHT};
use crate::geometry::{Gap, sortable};

const VELOCITY_ROUNDS: usize = 6;
const OVERLAP_ROUNDS: usize = 2;
/// How much of an overlap between two bodies one round removes. More would make a crowd tremble.
const STIFFNESS: f32 = 0.5;

pub struct Constraint {
    pub entities: [EntityId; 2],
    pub movers: [u32; 2],
    /// As the tick began.
    pub gap: Gap,
    /// The least speed at which they may part; negative while there is a gap to close.
    least_speed: f32,
    friction: f32,
    mass: f32,
    /// How far down the pair lies.
    depth: f32,
    /// So far: along the normal, and across it.
    impulse: f32,
    grip: f32,
}

impl Constraint {
    #[inline]
    pub fn new(pieces @ [a, b]: [&Piece; 2], gap: Gap, movers: &[Mover], now: &Conditions) -> Self {
        let [first, second] = pieces.map(|piece| &movers[piece.mover as usize]);
        let closing = gap.normal.dot(first.velocity - second.velocity);
        let free = if gap.distance > 0.0 { gap.distance / now.dt } else { 0.0 };
        let rebound = now.rebound(closing, a.bounce.max(b.bounce));
        // The sweep takes a character along its floor, where an impulse would make it slide.
        let is_walked_on =
            second.walks && !first.is_dynamic() && gap.normal.dot(now.up()) >= UPRIGHT;
        let least_speed = match rebound > 0.0 && closing > free {
            _ if is_walked_on => f32::NEG_INFINITY,
            true => rebound,
            false => -free,
        };
        Self {
            entities: [a.entity, b.entity],
            movers: [a.mover, b.mover],
            gap,
            least_speed,
            friction: if first.walks || second.walks { 0.0 } else { a.friction.max(b.friction) },
            mass: 1.0 / (first.inverse_mass + second.inverse_mass),
            depth: now.gravity.dot(a.hull.bounds.center() + b.hull.bounds.center()),
            impulse: 0.0,
            grip: 0.0,
        }
    }

    pub fn has_pushed(&self) -> bool {
        self.impulse > 0.0
    }

    /// The gap after what has been moved so far.
    #[inline]
    pub fn distance(&self, movers: &[Mover]) -> f32 {
        let [a, b] = self.movers.map(|mover| movers[mover as usize].shift);
        self.gap.distance + self.gap.normal.dot(b - a)
    }

    #[inline]
    fn pair<'m>(&self, movers: &'m mut [Mover]) -> [&'m mut Mover; 2] {
        movers
            .get_disjoint_mut(self.movers.map(|mover| mover as usize))
            .expect("one mover's pieces never meet")
    }

    #[inline]
    fn solve_velocity(&mut self, movers: &mut [Mover]) {
        let ([a, b], normal) = (self.pair(movers), self.gap.normal);
        let relative = b.velocity - a.velocity;
        let impulse =
            (self.impulse + (self.least_speed - normal.dot(relative)) * self.mass).max(0.0);
        let most = self.friction * impulse;
        let grip = (self.grip - normal.perp().dot(relative) * self.mass).max(-most).min(most);
        let change = normal * (impulse - self.impulse) + normal.perp() * (grip - self.grip);
        (self.impulse, self.grip) = (impulse, grip);
        a.velocity -= change * a.inverse_mass;
        b.velocity += change * b.inverse_mass;
    }

    /// What the pushes so far leave of the overlap.
    #[inline]
    fn overlap(&self, [a, b]: [&Mover; 2], now: &Conditions) -> f32 {
        let moved = b.shift + b.push - a.shift - a.push;
        (-self.gap.distance - self.gap.normal.dot(moved) - now.slack()).max(0.0)
    }

    #[inline]
    fn solve_overlap(&self, movers: &mut [Mover], now: &Conditions) {
        let [a, b] = self.pair(movers);
        let stiffness = if a.is_dynamic() { STIFFNESS } else { 1.0 };
        let change = self.gap.normal * (self.overlap([a, b], now) * stiffness * self.mass);
        a.push -= change * a.inverse_mass;
        b.push += change * b.inverse_mass;
    }

    /// If the lower body is carried, only the upper one gives way, and is carried in turn.
    fn carry(&self, movers: &mut [Mover], now: &Conditions) {
        let ([a, b], upward) = (self.pair(movers), self.gap.normal.dot(now.up()));
        let overlap = self.overlap([a, b], now);
        let (lower, upper, normal) =
            if upward > 0.0 { (a, b, self.gap.normal) } else { (b, a, -self.gap.normal) };
        if upward.abs() >= UPRIGHT
            && upper.is_dynamic()
            && (lower.is_carried || !lower.is_dynamic())
        {
            upper.is_carried = true;
            upper.velocity +=
                normal * (self.least_speed - normal.dot(upper.velocity - lower.velocity)).max(0.0);
            upper.push += normal * (overlap * STIFFNESS);
        }
    }
}

/// The constraints with walls come last, with the wall first in each.
pub fn solve(constraints: &mut [Constraint], movers: &mut [Mover], now: &Conditions) {
    for _ in 0..VELOCITY_ROUNDS {
        constraints.iter_mut().for_each(|constraint| constraint.solve_velocity(movers));
    }
    for _ in 0..OVERLAP_ROUNDS {
        constraints.iter().for_each(|constraint| constraint.solve_overlap(movers, now));
    }
    // A few rounds can't hold up a tall stack, or a heavy body on a light one. One pass upwards can.
    let walls = constraints
        .partition_point(|constraint| movers[constraint.movers[0] as usize].is_dynamic());
    if now.gravity != Vec2::ZERO && walls < constraints.len() {
        constraints[..walls].sort_by_cached_key(|constraint| !sortable(constraint.depth));
        let (between_bodies, at_walls) = constraints.split_at(walls);
        at_walls.iter().chain(between_bodies).for_each(|constraint| constraint.carry(movers, now));
    }
}
