//! The shapes that collide.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{Corners, Hull, Polygon, Rect};
use crate::transform::is_positive;

/// An outline around its own origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A width and a height, both more than 0.
    Box(Vec2),
    /// A radius, more than 0.
    Circle(f32),
    /// Any simple polygon.
    Polygon(Polygon),
}

impl Shape {
    /// A polygon, in either winding. A concave one is split. One with no area, or with edges that
    /// cross, is refused.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Result<Self> {
        Ok(Self::Polygon(Polygon::try_from(Vec::from_iter(points)).map_err(|why| anyhow!(why))?))
    }

    #[inline]
    pub(crate) fn is_sound(&self) -> bool {
        match *self {
            Self::Box(size) => is_positive(size.x) && is_positive(size.y),
            Self::Circle(radius) => is_positive(radius),
            Self::Polygon(_) => true,
        }
    }

    pub(crate) fn bounds(&self) -> Rect {
        match self {
            Self::Box(size) => Rect::around(Vec2::ZERO, *size),
            Self::Circle(radius) => Rect::around(Vec2::ZERO, Vec2::splat(2.0 * radius)),
            Self::Polygon(polygon) => Rect::of_points(polygon.points().iter().copied()),
        }
    }

    /// Adds its convex parts, as `place` maps them. That may mirror, but must not stretch a circle.
    #[inline]
    pub(crate) fn place(
        &self,
        place: &Affine2,
        corners: &mut Corners,
        mut each: impl FnMut(Hull, &Corners),
    ) {
        let mut polygon = |points: &[Vec2]| each(corners.add_polygon(points, place), corners);
        match self {
            Self::Box(_) => polygon(&self.bounds().corners()),
            Self::Polygon(own) => own.parts().for_each(polygon),
            Self::Circle(radius) => {
                each(
                    corners.add_circle(place.translation, radius * place.matrix2.x_axis.length()),
                    corners,
                );
            }
        }
    }
}
