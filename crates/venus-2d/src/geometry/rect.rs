//! An axis-aligned rectangle.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};

/// An axis-aligned rectangle.
#[doc(alias("Aabb", "BoundingBox"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// Creates a rectangle from its top left corner and its size.
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: vec2(x, y), max: vec2(x + width, y + height) }
    }

    /// Creates a rectangle from its centre and its size.
    #[doc(alias = "from_center_size")]
    #[inline]
    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    /// Returns the width and the height.
    #[inline]
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Returns the centre.
    #[inline]
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Returns whether the two rectangles overlap or share a point on an edge.
    #[doc(alias("intersects", "overlaps"))]
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// Returns whether the point is in the rectangle or on its edge.
    pub fn contains(&self, point: Vec2) -> bool {
        self.touches(&Self { min: point, max: point })
    }

    /// Returns the smallest rectangle around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns false if the rectangle has a NaN, or if `min` is beyond `max`.
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.touches(self)
    }

    #[inline]
    pub(crate) fn from_points(points: impl IntoIterator<Item = Vec2>) -> Self {
        let empty = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(empty, |rect, point| Self { min: rect.min.min(point), max: rect.max.max(point) })
    }

    /// Returns the corners clockwise, starting at the top left.
    #[inline]
    pub(crate) fn corners(&self) -> [Vec2; 4] {
        [self.min, vec2(self.max.x, self.min.y), self.max, vec2(self.min.x, self.max.y)]
    }

    /// Returns the transform that maps the unit square onto this rectangle.
    pub(crate) fn unit_square_transform(&self) -> Affine2 {
        Affine2::from_translation(self.min) * Affine2::from_scale(self.size())
    }

    pub(crate) fn transformed(&self, transform: &Affine2) -> Self {
        Self::from_points(self.corners().map(|corner| transform.transform_point2(corner)))
    }

    /// Returns the rectangle moved by a vector.
    #[inline]
    #[must_use]
    pub fn translated(&self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Returns the rectangle with each side moved outwards, or inwards for a negative amount.
    #[doc(alias = "inflate")]
    #[inline]
    #[must_use]
    pub fn grown(&self, by: Vec2) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// Returns the bounds of everything that the rectangle covers as it moves by `motion`.
    #[inline]
    pub(crate) fn swept(&self, motion: Vec2) -> Self {
        Self { min: self.min + motion.min(Vec2::ZERO), max: self.max + motion.max(Vec2::ZERO) }
    }

    /// Like `swept`, but only for the part of the motion during which it touches `other`.
    pub(crate) fn swept_within(&self, motion: Vec2, other: &Self) -> Option<Self> {
        let (mut enter, mut leave) = (0.0f32, 1.0f32);
        for axis in 0..2 {
            let ends = [other.min[axis] - self.max[axis], other.max[axis] - self.min[axis]];
            if motion[axis] != 0.0 {
                let [first, second] = ends.map(|end| end / motion[axis]);
                (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
            } else if ends[0] > 0.0 || ends[1] < 0.0 {
                return None;
            }
        }
        (enter <= leave).then(|| self.translated(motion * enter).swept(motion * (leave - enter)))
    }
}
