//! When a moving shape first meets another.

use glam::Vec2;

use super::convex::{Convex, axes, gap};

#[derive(Clone, Copy)]
pub struct Impact {
    /// From 0 to 1. It is 0 if they overlap from the start.
    pub time: f32,
    /// From the first shape to the second.
    pub normal: Vec2,
    pub from_inside: bool,
}

/// `b` starts moved by `offset`, and goes on by `motion`. It counts as meeting `a` only once they
/// overlap by `slack`: so a shape that slides along a row of others passes their seams.
pub fn cast(a: Convex, b: Convex, offset: Vec2, motion: Vec2, slack: f32) -> Option<Impact> {
    let start = gap(a, b, offset);
    if start.distance < -slack {
        return Some(Impact { time: 0.0, normal: start.normal, from_inside: true });
    }
    // Whatever separates them now goes on doing so.
    if start.distance + start.normal.dot(motion).min(0.0) > -slack
        || start.normal.dot(motion) >= 0.0
    {
        return None;
    }
    let radius = (a.radius + b.radius - slack).max(0.0);
    let (time, normal) = match (a.center(), b.center()) {
        (None, None) => polygons(a, b, offset, motion, slack)?,
        (_, Some(center)) => point(a, radius, center + offset, motion)?,
        (Some(center), None) => {
            point(b, radius, center - offset, -motion).map(|(time, normal)| (time, -normal))?
        }
    };
    (time <= 1.0).then_some(Impact { time: time.max(0.0), normal, from_inside: false })
}

/// They overlap while they do on every axis.
fn polygons(a: Convex, b: Convex, offset: Vec2, motion: Vec2, slack: f32) -> Option<(f32, Vec2)> {
    let (mut enter, mut leave) = ((f32::NEG_INFINITY, Vec2::ZERO), f32::INFINITY);
    for axis in axes(a, b, offset) {
        let (distance, closing) = (axis.distance + slack, -axis.normal.dot(motion));
        if closing > 0.0 && distance / closing > enter.0 {
            enter = (distance / closing, axis.normal);
        } else if closing < 0.0 {
            leave = leave.min(distance / closing);
        } else if closing == 0.0 && distance > 0.0 {
            return None;
        }
    }
    (enter.0 <= leave).then_some(enter)
}

/// A point against a shape that is grown by `radius`.
fn point(shape: Convex, radius: f32, start: Vec2, motion: Vec2) -> Option<(f32, Vec2)> {
    let edges = shape.edges().filter_map(|(corner, end)| {
        let (distance, closing) =
            (corner.normal.dot(start - corner.point), -corner.normal.dot(motion));
        let time = (distance - radius) / closing;
        let (at, along) = (start + motion * time.max(0.0), corner.normal.perp());
        let is_within = along.dot(at - corner.point) >= 0.0 && along.dot(at - end) <= 0.0;
        (closing > 0.0 && distance >= 0.0 && is_within).then_some((time, corner.normal))
    });
    let (direction, length) = motion.normalize_and_length();
    let corners = shape.corners.iter().filter_map(|corner| {
        // By the nearest approach, since the usual quadratic loses a small circle on a long way.
        let towards = corner.point - start;
        let (ahead, aside) = (direction.dot(towards), direction.perp_dot(towards));
        let room = radius * radius - aside * aside;
        (ahead > 0.0 && room >= 0.0).then(|| {
            let normal =
                (-direction * room.sqrt() - direction.perp() * aside).normalize_or(-direction);
            ((ahead - room.sqrt()) / length, normal)
        })
    });
    edges.chain(corners).min_by(|a, b| a.0.total_cmp(&b.0))
}
