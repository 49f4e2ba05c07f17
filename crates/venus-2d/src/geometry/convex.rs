//! Convex shapes in world space, and the separating axis test between two of them.

use glam::{Affine2, Vec2};

use super::Rect;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: Vec2,
    /// The outward normal of the edge that starts at this vertex.
    pub normal: Vec2,
}

/// The vertices of many shapes, in one buffer.
#[derive(Default)]
pub struct VertexBuffer(Vec<Vertex>);

/// A handle to one convex shape in a [`VertexBuffer`].
#[derive(Clone, Copy)]
pub struct Hull {
    start: u32,
    end: u32,
    radius: f32,
    pub bounds: Rect,
}

/// A convex polygon, or a circle if it has one vertex, or a capsule if it has two.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub vertices: &'a [Vertex],
    pub radius: f32,
}

impl Hull {
    pub fn vertex_count(&self) -> usize {
        (self.end - self.start) as usize
    }
}

impl VertexBuffer {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[inline]
    pub fn add_circle(&mut self, center: Vec2, radius: f32) -> Hull {
        let start = self.0.len() as u32;
        self.0.push(Vertex { point: center, normal: Vec2::ZERO });
        Hull {
            start,
            end: start + 1,
            radius,
            bounds: Rect::around(center, Vec2::splat(2.0 * radius)),
        }
    }

    /// Adds a convex polygon, whose `points` must be clockwise.
    #[inline]
    pub fn add_polygon(&mut self, points: &[Vec2], transform: &Affine2) -> Hull {
        let (start, last) = (self.0.len(), points.len() - 1);
        let mirrors = transform.matrix2.x_axis.perp_dot(transform.matrix2.y_axis) < 0.0;
        let local = |index: usize| points[if mirrors { last - index } else { index }];
        self.0.extend((0..=last).map(|index| {
            let (from, to) = (local(index), local(if index == last { 0 } else { index + 1 }));
            // The normal comes from the local edge, which is more precise far from the origin.
            let normal = -transform.transform_vector2(to - from).perp().normalize_or(Vec2::X);
            Vertex { point: transform.transform_point2(from), normal }
        }));
        let bounds = Rect::from_points(self.0[start..].iter().map(|vertex| vertex.point));
        Hull { start: start as u32, end: self.0.len() as u32, radius: 0.0, bounds }
    }

    /// Adds a capsule around the segment between `ends`, which is given in local space.
    pub fn add_capsule(&mut self, ends: [Vec2; 2], radius: f32, transform: &Affine2) -> Hull {
        let segment = self.add_polygon(&ends, transform);
        Hull { radius, bounds: segment.bounds.grown(Vec2::splat(radius)), ..segment }
    }

    /// Copies `new` over `old`, which has as many vertices, and returns it in that place.
    #[inline]
    pub fn overwrite(&mut self, old: &Hull, new: &Hull) -> Hull {
        debug_assert_eq!(old.vertex_count(), new.vertex_count());
        self.0.copy_within(new.start as usize..new.end as usize, old.start as usize);
        Hull { start: old.start, end: old.end, ..*new }
    }

    #[inline]
    pub fn get(&self, hull: &Hull) -> Convex<'_> {
        Convex { vertices: &self.0[hull.start as usize..hull.end as usize], radius: hull.radius }
    }
}

impl<'a> Convex<'a> {
    /// Returns the centre of a circle, or `None` for a polygon.
    #[inline]
    pub fn center(self) -> Option<Vec2> {
        if let [only] = self.vertices { Some(only.point) } else { None }
    }

    /// Returns how far the shape extends from `origin` along `axis`.
    #[inline]
    pub fn extent(self, axis: Vec2, origin: Vec2) -> f32 {
        let projections = self.vertices.iter().map(|vertex| axis.dot(vertex.point - origin));
        projections
            .fold(f32::MIN, |max, projection| if projection > max { projection } else { max })
            + self.radius
    }

    /// Returns the centre and radius of a circle that lies inside the shape.
    pub fn inner_circle(self) -> (Vec2, f32) {
        let first = self.vertices[0].point;
        let sum: Vec2 = self.vertices.iter().map(|vertex| vertex.point - first).sum();
        let center = first + sum / self.vertices.len() as f32;
        let depths = self.vertices.iter().map(|vertex| vertex.normal.dot(vertex.point - center));
        (center, depths.fold(f32::MAX, f32::min).max(0.0) + self.radius)
    }

    /// Returns the vertex that is furthest along `axis`.
    pub fn support(self, axis: Vec2) -> Vec2 {
        let points = self.vertices.iter().map(|vertex| vertex.point);
        points.fold(
            self.vertices[0].point,
            |best, point| {
                if axis.dot(point - best) > 0.0 { point } else { best }
            },
        )
    }

    /// Iterates over the edges, each as its first vertex and its end point.
    pub fn edges(self) -> impl Iterator<Item = (Vertex, Vec2)> + 'a {
        let ends = self.vertices[1..].iter().chain(&self.vertices[..1]);
        self.vertices.iter().copied().zip(ends.map(|end| end.point))
    }
}

/// How far apart two shapes are along `normal`, which points from the first to the second. The
/// distance is negative where they overlap.
#[derive(Clone, Copy)]
pub struct Separation {
    pub normal: Vec2,
    pub distance: f32,
}

/// Returns how far the two shapes overlap along the tangent of `normal`, with `b` moved by
/// `offset`.
pub fn contact_width(a: Convex, b: Convex, offset: Vec2, normal: Vec2) -> f32 {
    let origin = a.vertices[0].point;
    let extent = |axis| a.extent(axis, origin).min(b.extent(axis, origin - offset));
    extent(normal.perp()) + extent(-normal.perp())
}

/// Returns the separation along each edge normal of two polygons, with `b` moved by `offset`.
#[inline]
pub fn edge_separations<'a>(
    a: Convex<'a>,
    b: Convex<'a>,
    offset: Vec2,
) -> impl Iterator<Item = Separation> + 'a {
    let from_a = a.vertices.iter().map(move |&Vertex { point, normal }| Separation {
        normal,
        distance: -b.extent(-normal, point - offset),
    });
    from_a.chain(b.vertices.iter().map(move |&Vertex { point, normal }| Separation {
        normal: -normal,
        distance: -a.extent(-normal, point + offset),
    }))
}

/// Returns the separation of two shapes, with `b` moved by `offset`. The distance is an
/// underestimate for two polygons whose closest points are both vertices.
#[inline]
pub fn separation(a: Convex, b: Convex, offset: Vec2) -> Separation {
    let Separation { normal, distance } = match (a.center(), b.center()) {
        (None, None) if a.radius + b.radius > 0.0 => rounded_separation(a, b, offset),
        (None, None) => max_separation(edge_separations(a, b, offset)),
        (_, Some(center)) => point_separation(a, center + offset),
        (Some(center), None) => {
            let Separation { normal, distance } = point_separation(b, center - offset);
            Separation { normal: -normal, distance }
        }
    };
    Separation { normal, distance: distance - a.radius - b.radius }
}

/// Returns the exact separation of two shapes with edges, ignoring their radii. A capsule's end is
/// round, so the separating axis can be one between two vertices.
fn rounded_separation(a: Convex, b: Convex, offset: Vec2) -> Separation {
    let [a, b] = [a, b].map(|shape| Convex { radius: 0.0, ..shape });
    let along = |normal: Vec2| {
        let gap = normal.dot(b.support(-normal) + offset - a.support(normal));
        Separation { normal, distance: gap }
    };
    let by_edges = max_separation(edge_separations(a, b, offset));
    let between_vertices = a
        .vertices
        .iter()
        .flat_map(|from| b.vertices.iter().map(move |to| to.point + offset - from.point));
    let nearest = between_vertices.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    match nearest.and_then(Vec2::try_normalize).map(along) {
        // A tie goes to the edge, whose normal is more precise.
        Some(by_vertices) if by_vertices.distance > by_edges.distance.max(0.0) * 1.0001 => {
            by_vertices
        }
        _ => by_edges,
    }
}

#[inline]
fn max_separation(separations: impl Iterator<Item = Separation>) -> Separation {
    let none = Separation { normal: Vec2::X, distance: f32::NEG_INFINITY };
    separations.fold(none, |best, next| if next.distance > best.distance { next } else { best })
}

/// Returns the separation between a shape and a point, ignoring the shape's radius.
#[inline]
fn point_separation(shape: Convex, point: Vec2) -> Separation {
    let from = |start: Vec2, fallback_normal| {
        let (normal, distance) = (point - start).normalize_and_length();
        Separation { normal: if distance > 0.0 { normal } else { fallback_normal }, distance }
    };
    if let Some(center) = shape.center() {
        return from(center, Vec2::X);
    }
    if let [start, end] = shape.vertices {
        let tangent = start.normal.perp();
        for (end, outward) in [(start, -tangent), (end, tangent)] {
            if outward.dot(point - end.point) > 0.0 {
                return from(end.point, outward);
            }
        }
    }
    let face = |vertex: &Vertex| Separation {
        normal: vertex.normal,
        distance: vertex.normal.dot(point - vertex.point),
    };
    let best_edge = max_separation(shape.vertices.iter().map(face));
    let is_in_edge_region = |(start, end): (Vertex, Vec2)| {
        let tangent = start.normal.perp();
        face(&start).distance > 0.0
            && tangent.dot(point - start.point) >= 0.0
            && tangent.dot(point - end) <= 0.0
    };
    if best_edge.distance <= 0.0 || shape.edges().any(is_in_edge_region) {
        return best_edge;
    }
    let distance = |vertex: &&Vertex| vertex.point.distance_squared(point);
    let nearest = shape.vertices.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.map_or(best_edge, |vertex| from(vertex.point, best_edge.normal))
}
