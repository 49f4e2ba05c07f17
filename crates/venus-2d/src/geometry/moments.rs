//! The area, centroid and moment of inertia of shapes.

use std::f32::consts::PI;

use glam::{Affine2, Vec2};

/// How a shape's area is distributed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    pub area: f32,
    pub centroid: Vec2,
    /// The moment of inertia about the centroid, for a mass of 1.
    pub inertia: f32,
}

impl Moments {
    #[inline]
    pub fn of_box(size: Vec2) -> Self {
        Self { area: size.x * size.y, centroid: Vec2::ZERO, inertia: size.length_squared() / 12.0 }
    }

    /// `length` is the distance between the centres of the two half circles.
    #[inline]
    pub fn of_capsule(radius: f32, length: f32) -> Self {
        let middle = Self::of_box(Vec2::new(length, 2.0 * radius));
        // The last term comes from each half circle's centroid, which is 4r / 3π beyond its centre.
        let inertia =
            radius * radius / 2.0 + length * length / 4.0 + length * radius * (4.0 / (3.0 * PI));
        Self { area: PI * radius * radius, centroid: Vec2::ZERO, inertia }.joined(&middle)
    }

    /// Sums a fan of triangles. Those that lie outside a concave `outline` count as negative.
    pub fn of_polygon(outline: &[Vec2]) -> Self {
        let (mut area, mut first_moment, mut second_moment) = (0.0, Vec2::ZERO, 0.0);
        for edge in outline.windows(2) {
            let (a, b) = (edge[0] - outline[0], edge[1] - outline[0]);
            let triangle = a.perp_dot(b) / 2.0;
            area += triangle;
            first_moment += (a + b) * (triangle / 3.0);
            second_moment += (a.dot(a) + a.dot(b) + b.dot(b)) * (triangle / 6.0);
        }
        let centroid = first_moment / area;
        let inertia = second_moment / area - centroid.length_squared();
        Self { area, centroid: outline[0] + centroid, inertia }
    }

    /// Applies a transform whose scale is uniform.
    #[inline]
    pub fn transformed(&self, transform: &Affine2) -> Self {
        let scale_squared = transform.matrix2.x_axis.length_squared();
        Self {
            area: self.area * scale_squared,
            centroid: transform.transform_point2(self.centroid),
            inertia: self.inertia * scale_squared,
        }
    }

    /// Returns the moments of two shapes of the same density.
    #[inline]
    pub fn joined(&self, other: &Self) -> Self {
        if self.area == 0.0 {
            return *other;
        }
        let area = self.area + other.area;
        let (share, between) = (other.area / area, other.centroid - self.centroid);
        let parallel_axis = share * (1.0 - share) * between.length_squared();
        Self {
            area,
            centroid: self.centroid + between * share,
            inertia: self.inertia + (other.inertia - self.inertia) * share + parallel_axis,
        }
    }
}
