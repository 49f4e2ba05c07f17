//! Contact manifolds: the one or two points at which two convex shapes touch.
//!
//! For two shapes with edges, the reference face is the one along whose normal they are furthest
//! apart. The other shape's nearest edge is clipped to the width of that face.

use glam::Vec2;

use super::convex::{Convex, Separation, Vertex, contact_width, separation};

#[derive(Clone, Copy, Default)]
pub struct ContactPoint {
    /// The point on the surface of the first shape.
    pub position: Vec2,
    /// The distance from there to the second shape, which is negative if they overlap.
    pub distance: f32,
}

/// Where two shapes touch, or would if they moved together along the normal.
#[derive(Clone, Copy)]
pub struct Manifold {
    /// It points from the first shape to the second.
    pub normal: Vec2,
    /// They are in order along the normal's tangent, so that each keeps its place from tick to
    /// tick. If there is only one, it is here twice.
    pub points: [ContactPoint; 2],
    /// This is 0 for two polygons that meet only corner to corner, and so can slide past.
    pub count: u8,
}

impl Manifold {
    /// Collides `a` with `b`, which is moved by `offset`. Lengths below `tolerance` count as 0.
    #[inline]
    pub fn new(a: Convex, b: Convex, offset: Vec2, tolerance: f32) -> Self {
        if a.center().is_some() || b.center().is_some() {
            return Self::at_one_point(a, b, offset, separation(a, b, offset));
        }
        let (face_a, distance_a) = furthest_face(a.vertices, b.vertices, offset);
        let (face_b, distance_b) = furthest_face(b.vertices, a.vertices, -offset);
        // The bias keeps the reference face from flickering between two that are parallel.
        let is_flipped = distance_b > distance_a + tolerance / 20.0;
        let radius = a.radius + b.radius;
        let by_faces = if is_flipped {
            Separation { normal: -b.vertices[face_b].normal, distance: distance_b - radius }
        } else {
            Separation { normal: a.vertices[face_a].normal, distance: distance_a - radius }
        };
        if radius > 0.0 {
            let exact = separation(a, b, offset);
            if exact.distance > by_faces.distance + tolerance / 10.0 {
                return Self::at_one_point(a, b, offset, exact);
            }
        }
        let clipped = if is_flipped {
            Self::on_face(b, face_b, a, -offset).map(|manifold| manifold.flipped(offset))
        } else {
            Self::on_face(a, face_a, b, offset)
        };
        match clipped {
            Some(manifold) if manifold.width() >= tolerance => manifold,
            _ => {
                let is_corner = radius == 0.0
                    && by_faces.distance > -tolerance
                    && contact_width(a, b, offset, by_faces.normal) < tolerance;
                let single = match clipped {
                    Some(manifold) => manifold.deepest_only(),
                    None if is_flipped => {
                        let reversed = Separation { normal: -by_faces.normal, ..by_faces };
                        Self::at_one_point(b, a, -offset, reversed).flipped(offset)
                    }
                    None => Self::at_one_point(a, b, offset, by_faces),
                };
                Self { count: u8::from(!is_corner), ..single }
            }
        }
    }

    /// Clips the nearest edge of `b` to one face of `a`. Returns `None` if it lies beside that
    /// face.
    #[inline]
    pub fn on_face(a: Convex, face: usize, b: Convex, offset: Vec2) -> Option<Self> {
        let next = |shape: Convex, index: usize| {
            shape.vertices.get(index + 1).unwrap_or(&shape.vertices[0]).point
        };
        let Vertex { point: origin, normal } = a.vertices[face];
        let tangent = normal.perp();
        let length = tangent.dot(next(a, face) - origin);
        let (mut edge, mut least) = (0, f32::MAX);
        for (index, vertex) in b.vertices.iter().enumerate() {
            let dot = vertex.normal.dot(normal);
            if dot < least {
                (edge, least) = (index, dot);
            }
        }
        // In the face's frame, x is along it and y is above it. The two edges run in opposite
        // directions.
        let [low, high] = [next(b, edge), b.vertices[edge].point].map(|point| {
            let relative = point - origin + offset;
            Vec2::new(tangent.dot(relative), normal.dot(relative))
        });
        if high.x < 0.0 || low.x > length {
            return None;
        }
        let at = |x: f32| Vec2::new(x, low.y + (high.y - low.y) * (x - low.x) / (high.x - low.x));
        let ends = [
            if low.x < 0.0 { at(0.0) } else { low },
            if high.x > length { at(length) } else { high },
        ];
        let points = ends.map(|end| ContactPoint {
            position: origin + tangent * end.x + normal * a.radius,
            distance: end.y - a.radius - b.radius,
        });
        Some(Self { normal, points, count: 2 })
    }

    /// Makes the manifold of a circle, or else of the vertex of `b` that is nearest to `a`.
    #[inline]
    fn at_one_point(a: Convex, b: Convex, offset: Vec2, separation: Separation) -> Self {
        let Separation { normal, distance } = separation;
        let position = match a.center() {
            Some(center) => center + normal * a.radius,
            None => b.support(-normal) + offset - normal * (b.radius + distance),
        };
        Self { normal, points: [ContactPoint { position, distance }; 2], count: 1 }
    }

    /// Swaps the two shapes, and moves the points by `offset`.
    #[inline]
    pub fn flipped(self, offset: Vec2) -> Self {
        let points = [self.points[1], self.points[0]].map(|point| ContactPoint {
            position: point.position + self.normal * point.distance + offset,
            ..point
        });
        Self { normal: -self.normal, points, ..self }
    }

    fn deepest_only(self) -> Self {
        Self { points: [self.deepest(); 2], count: 1, ..self }
    }

    #[inline]
    fn width(&self) -> f32 {
        self.normal.perp_dot(self.points[1].position - self.points[0].position)
    }

    #[inline]
    pub fn deepest(&self) -> ContactPoint {
        let [first, second] = self.points;
        if second.distance < first.distance { second } else { first }
    }
}

/// Returns the face of `a` that `b` is furthest in front of, and that distance, ignoring radii.
#[inline]
fn furthest_face(a: &[Vertex], b: &[Vertex], offset: Vec2) -> (usize, f32) {
    #[inline(always)]
    fn search(a: &[Vertex], b: &[Vertex], offset: Vec2) -> (usize, f32) {
        let mut best = (0, f32::MIN);
        for (index, face) in a.iter().enumerate() {
            let origin = face.point - offset;
            let distances = b.iter().map(|vertex| face.normal.dot(vertex.point - origin));
            let distance =
                distances.fold(f32::MAX, |min, next| if next < min { next } else { min });
            if distance > best.1 {
                best = (index, distance);
            }
        }
        best
    }
    // Most polygons are boxes, and with known lengths the compiler unrolls both loops.
    if a.len() == 4 && b.len() == 4 {
        search(&a[..4], &b[..4], offset)
    } else {
        search(a, b, offset)
    }
}
