//! Shape casts: the time of impact of a moving shape with another.

use glam::Vec2;

use super::convex::{Convex, edge_separations, separation};

#[derive(Clone, Copy)]
pub struct Impact {
    /// The fraction of the motion, from 0 to 1. It is 0 if the shapes overlap from the start.
    pub time: f32,
    /// It points from the first shape to the second.
    pub normal: Vec2,
    pub from_inside: bool,
}

/// Returns the first impact of `b` with `a`, when `b` starts at `offset` and moves by `motion`.
///
/// The shapes must overlap by `slop` to count as hitting, so that a shape that slides along a row
/// of others doesn't catch on their seams.
pub fn shape_cast(a: Convex, b: Convex, offset: Vec2, motion: Vec2, slop: f32) -> Option<Impact> {
    let start = separation(a, b, offset);
    if start.distance < -slop {
        return Some(Impact { time: 0.0, normal: start.normal, from_inside: true });
    }
    // There is no impact if the current separating axis separates them throughout the motion.
    if start.distance + start.normal.dot(motion).min(0.0) > -slop || start.normal.dot(motion) >= 0.0
    {
        return None;
    }
    let radius = (a.radius + b.radius - slop).max(0.0);
    let (time, normal) = match (a.center(), b.center()) {
        (None, None) if a.radius + b.radius > 0.0 => cast_rounded(a, b, radius, offset, motion)?,
        (None, None) => cast_polygons(a, b, offset, motion, slop)?,
        (_, Some(center)) => cast_point(a, radius, center + offset, motion)?,
        (Some(center), None) => {
            cast_point(b, radius, center - offset, -motion).map(|(time, normal)| (time, -normal))?
        }
    };
    (time <= 1.0).then_some(Impact { time: time.max(0.0), normal, from_inside: false })
}

/// The swept separating axis test: two polygons overlap while they overlap on every axis. Returns
/// the time of impact and the normal.
fn cast_polygons(
    a: Convex,
    b: Convex,
    offset: Vec2,
    motion: Vec2,
    slop: f32,
) -> Option<(f32, Vec2)> {
    let (mut enter, mut leave) = ((f32::NEG_INFINITY, Vec2::ZERO), f32::INFINITY);
    for axis in edge_separations(a, b, offset) {
        let (distance, approach) = (axis.distance + slop, -axis.normal.dot(motion));
        if approach > 0.0 && distance / approach > enter.0 {
            enter = (distance / approach, axis.normal);
        } else if approach < 0.0 {
            leave = leave.min(distance / approach);
        } else if approach == 0.0 && distance > 0.0 {
            return None;
        }
    }
    (enter.0 <= leave).then_some(enter)
}

/// Casts two shapes with edges, at least one of them a capsule. At the first impact, a vertex of
/// one is `radius` away from the other.
fn cast_rounded(
    a: Convex,
    b: Convex,
    radius: f32,
    offset: Vec2,
    motion: Vec2,
) -> Option<(f32, Vec2)> {
    let onto_a =
        b.vertices.iter().filter_map(|vertex| cast_point(a, radius, vertex.point + offset, motion));
    let onto_b = a.vertices.iter().filter_map(|vertex| {
        cast_point(b, radius, vertex.point - offset, -motion).map(|(time, normal)| (time, -normal))
    });
    onto_a.chain(onto_b).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Casts a point against a shape that is inflated by `radius`. Returns the time of impact and the
/// normal.
fn cast_point(shape: Convex, radius: f32, start: Vec2, motion: Vec2) -> Option<(f32, Vec2)> {
    let edges = shape.edges().filter_map(|(vertex, end)| {
        let (distance, approach) =
            (vertex.normal.dot(start - vertex.point), -vertex.normal.dot(motion));
        let time = (distance - radius) / approach;
        let (position, tangent) = (start + motion * time.max(0.0), vertex.normal.perp());
        let is_within =
            tangent.dot(position - vertex.point) >= 0.0 && tangent.dot(position - end) <= 0.0;
        (approach > 0.0 && distance >= 0.0 && is_within).then_some((time, vertex.normal))
    });
    let (direction, length) = motion.normalize_and_length();
    let vertices = shape.vertices.iter().filter_map(|vertex| {
        // This uses the closest approach, because the usual quadratic formula loses too much
        // precision for a small circle on a long path.
        let towards = vertex.point - start;
        let (ahead, aside) = (direction.dot(towards), direction.perp_dot(towards));
        let half_chord_squared = radius * radius - aside * aside;
        (ahead > 0.0 && half_chord_squared >= 0.0).then(|| {
            let normal = (-direction * half_chord_squared.sqrt() - direction.perp() * aside)
                .normalize_or(-direction);
            ((ahead - half_chord_squared.sqrt()) / length, normal)
        })
    });
    edges.chain(vertices).min_by(|a, b| a.0.total_cmp(&b.0))
}
