//! An upright rectangle.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// From its top left corner and its size.
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: vec2(x, y), max: vec2(x + width, y + height) }
    }

    /// From its centre and its size.
    #[inline]
    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    /// Its width and height.
    #[inline]
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    #[inline]
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Whether they share a point, if only on an edge.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    #[inline]
    pub(crate) fn of_points(points: impl IntoIterator<Item = Vec2>) -> Self {
        let nothing = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        points.into_iter().fold(nothing, |rect, point| Self {
            min: rect.min.min(point),
            max: rect.max.max(point),
        })
    }

    /// Clockwise, from the top left.
    #[inline]
    pub(crate) fn corners(&self) -> [Vec2; 4] {
        [self.min, vec2(self.max.x, self.min.y), self.max, vec2(self.min.x, self.max.y)]
    }

    /// From the square between (0, 0) and (1, 1) to itself.
    pub(crate) fn covering(&self) -> Affine2 {
        Affine2::from_translation(self.min) * Affine2::from_scale(self.size())
    }

    pub(crate) fn mapped(&self, map: &Affine2) -> Self {
        Self::of_points(self.corners().map(|corner| map.transform_point2(corner)))
    }

    #[inline]
    pub(crate) fn moved(&self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    #[inline]
    pub(crate) fn grown(&self, by: Vec2) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// Around all that it covers on its way.
    #[inline]
    pub(crate) fn swept(&self, motion: Vec2) -> Self {
        Self { min: self.min + motion.min(Vec2::ZERO), max: self.max + motion.max(Vec2::ZERO) }
    }

    /// Like `swept`, for the part of the way on which it touches `other`.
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
        (enter <= leave).then(|| self.moved(motion * enter).swept(motion * (leave - enter)))
    }
}
