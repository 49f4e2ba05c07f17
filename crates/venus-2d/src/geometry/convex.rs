//! Convex shapes in world space, and how far apart two are, by separating axes.

use glam::{Affine2, Vec2};

use super::Rect;

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: Vec2,
    /// Outward, of the edge that starts here.
    pub normal: Vec2,
}

/// The corners of many shapes, in one buffer.
#[derive(Default)]
pub struct Corners(Vec<Corner>);

/// One shape within `Corners`.
#[derive(Clone, Copy)]
pub struct Hull {
    start: u32,
    end: u32,
    radius: f32,
    pub bounds: Rect,
}

/// A polygon, or with one corner a circle.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub corners: &'a [Corner],
    pub radius: f32,
}

impl Corners {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[inline]
    pub fn add_circle(&mut self, center: Vec2, radius: f32) -> Hull {
        let start = self.0.len() as u32;
        self.0.push(Corner { point: center, normal: Vec2::ZERO });
        Hull {
            start,
            end: start + 1,
            radius,
            bounds: Rect::around(center, Vec2::splat(2.0 * radius)),
        }
    }

    /// `points` are clockwise.
    #[inline]
    pub fn add_polygon(&mut self, points: &[Vec2], place: &Affine2) -> Hull {
        let (start, last) = (self.0.len(), points.len() - 1);
        let mirrors = place.matrix2.x_axis.perp_dot(place.matrix2.y_axis) < 0.0;
        let local = |index: usize| points[if mirrors { last - index } else { index }];
        self.0.extend((0..=last).map(|index| {
            let (from, to) = (local(index), local(if index == last { 0 } else { index + 1 }));
            // From the local edge, which far from the origin is the more exact.
            let normal = -place.transform_vector2(to - from).perp().normalize_or(Vec2::X);
            Corner { point: place.transform_point2(from), normal }
        }));
        let bounds = Rect::of_points(self.0[start..].iter().map(|corner| corner.point));
        Hull { start: start as u32, end: self.0.len() as u32, radius: 0.0, bounds }
    }

    #[inline]
    pub fn get(&self, hull: &Hull) -> Convex<'_> {
        Convex { corners: &self.0[hull.start as usize..hull.end as usize], radius: hull.radius }
    }
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn center(self) -> Option<Vec2> {
        if let [only] = self.corners { Some(only.point) } else { None }
    }

    /// How far it reaches along `axis`, seen from `origin`.
    #[inline]
    pub fn reach(self, axis: Vec2, origin: Vec2) -> f32 {
        let lengths = self.corners.iter().map(|corner| axis.dot(corner.point - origin));
        lengths.fold(f32::MIN, |most, length| if length > most { length } else { most })
            + self.radius
    }

    /// Each corner, with the point where its edge ends.
    pub fn edges(self) -> impl Iterator<Item = (Corner, Vec2)> + 'a {
        let ends = self.corners[1..].iter().chain(&self.corners[..1]);
        self.corners.iter().copied().zip(ends.map(|end| end.point))
    }
}

/// How far apart two shapes are along `normal`, which points from the first to the second. The
/// distance is negative where they overlap.
#[derive(Clone, Copy)]
pub struct Gap {
    pub normal: Vec2,
    pub distance: f32,
}

/// The gap along each edge's normal of two polygons, with `b` moved by `offset`.
#[inline]
pub fn axes<'a>(a: Convex<'a>, b: Convex<'a>, offset: Vec2) -> impl Iterator<Item = Gap> + 'a {
    let own = a.corners.iter().map(move |&Corner { point, normal }| Gap {
        normal,
        distance: -b.reach(-normal, point - offset),
    });
    own.chain(b.corners.iter().map(move |&Corner { point, normal }| Gap {
        normal: -normal,
        distance: -a.reach(-normal, point + offset),
    }))
}

/// With `b` moved by `offset`. For two polygons that are apart, corner to corner, it is too small.
#[inline]
pub fn gap(a: Convex, b: Convex, offset: Vec2) -> Gap {
    let Gap { normal, distance } = match (a.center(), b.center()) {
        (None, None) => widest(axes(a, b, offset)),
        (_, Some(center)) => to_point(a, center + offset),
        (Some(center), None) => {
            let Gap { normal, distance } = to_point(b, center - offset);
            Gap { normal: -normal, distance }
        }
    };
    Gap { normal, distance: distance - a.radius - b.radius }
}

#[inline]
fn widest(gaps: impl Iterator<Item = Gap>) -> Gap {
    let none = Gap { normal: Vec2::X, distance: f32::NEG_INFINITY };
    gaps.fold(none, |widest, gap| if gap.distance > widest.distance { gap } else { widest })
}

/// Radii aside.
#[inline]
fn to_point(shape: Convex, point: Vec2) -> Gap {
    let from = |start: Vec2, otherwise| {
        let (normal, distance) = (point - start).normalize_and_length();
        Gap { normal: if distance > 0.0 { normal } else { otherwise }, distance }
    };
    if let Some(center) = shape.center() {
        return from(center, Vec2::X);
    }
    let face = |corner: &Corner| Gap {
        normal: corner.normal,
        distance: corner.normal.dot(point - corner.point),
    };
    let widest = widest(shape.corners.iter().map(face));
    let faces_it = |(start, end): (Corner, Vec2)| {
        let along = start.normal.perp();
        face(&start).distance > 0.0
            && along.dot(point - start.point) >= 0.0
            && along.dot(point - end) <= 0.0
    };
    if widest.distance <= 0.0 || shape.edges().any(faces_it) {
        return widest;
    }
    let distance = |corner: &&Corner| corner.point.distance_squared(point);
    let nearest = shape.corners.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.map_or(widest, |corner| from(corner.point, widest.normal))
}
