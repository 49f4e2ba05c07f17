//! Collision shapes.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{Hull, Moments, Polygon, Rect, VertexBuffer};
use crate::numbers::is_positive;

/// A collision shape, in its own local space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A box that is centred on the origin. Its width and height must be more than 0.
    Box(Vec2),
    /// A circle that is centred on the origin. Its radius must be more than 0.
    Circle(f32),
    /// A simple polygon, which may be concave.
    Polygon(Polygon),
    /// A box whose two shorter sides are half circles. It is centred on the origin, and its whole
    /// width and height must be more than 0.
    Capsule(Vec2),
    /// Line segments through these points, for walls and ground. They block from both sides, and have
    /// no inside. At least two of the points must differ.
    #[doc(alias("chain", "edge", "segment"))]
    Polyline(Arc<[Vec2]>),
}

impl Shape {
    /// Creates a polygon from points in either winding order. A concave polygon is split into
    /// convex parts.
    ///
    /// # Errors
    ///
    /// Returns an error if the polygon has no area, edges that cross or touch, a point that isn't
    /// finite, or more than 256 points.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Result<Self> {
        Ok(Self::Polygon(
            Polygon::try_from(Vec::from_iter(points)).map_err(|reason| anyhow!(reason))?,
        ))
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Box(size) | Self::Capsule(size) => is_positive(size.x) && is_positive(size.y),
            Self::Circle(radius) => is_positive(radius),
            Self::Polygon(_) => true,
            Self::Polyline(ref points) => {
                points.iter().all(|point| point.is_finite()) && segments(points).next().is_some()
            }
        }
    }

    /// Returns the smallest rectangle around the shape.
    #[doc(alias = "aabb")]
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Box(size) | Self::Capsule(size) => Rect::around(Vec2::ZERO, *size),
            Self::Circle(radius) => Rect::around(Vec2::ZERO, Vec2::splat(2.0 * radius)),
            Self::Polygon(polygon) => Rect::from_points(polygon.points().iter().copied()),
            Self::Polyline(points) => Rect::from_points(points.iter().copied()),
        }
    }

    /// Returns whether the shapes are equal, and are cheaply known to be.
    #[inline]
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Polygon(polygon), Self::Polygon(other)) => polygon.is_clone_of(other),
            (Self::Polyline(points), Self::Polyline(other)) => Arc::ptr_eq(points, other),
            _ => self == other,
        }
    }

    #[inline]
    pub(crate) fn moments(&self) -> Moments {
        match self {
            Self::Box(size) => Moments::of_box(*size),
            Self::Circle(radius) => Moments::of_capsule(*radius, 0.0),
            Self::Polygon(polygon) => polygon.moments(),
            Self::Capsule(size) => {
                let width = size.min_element();
                Moments::of_capsule(width / 2.0, size.max_element() - width)
            }
            // A body needs a mass, so a polyline counts as the box around it.
            Self::Polyline(_) => {
                let bounds = self.bounds();
                Moments {
                    centroid: bounds.center(),
                    ..Moments::of_box(bounds.size().max(Vec2::ONE))
                }
            }
        }
    }

    /// Adds the shape's convex parts to `vertices`, and calls `visit` with each. `transform` may
    /// mirror the shape, but must scale a circle or a capsule uniformly.
    #[inline]
    pub(crate) fn add_hulls(
        &self,
        transform: &Affine2,
        vertices: &mut VertexBuffer,
        mut visit: impl FnMut(Hull, &VertexBuffer),
    ) {
        match self {
            Self::Box(_) => {
                let hull = vertices.add_polygon(&self.bounds().corners(), transform);
                visit(hull, vertices);
            }
            Self::Polygon(polygon) => {
                for part in polygon.parts() {
                    let hull = vertices.add_polygon(part, transform);
                    visit(hull, vertices);
                }
            }
            Self::Polyline(points) => {
                for ends in segments(points) {
                    let hull = vertices.add_polygon(ends, transform);
                    visit(hull, vertices);
                }
            }
            Self::Circle(radius) => {
                let radius = radius * transform.matrix2.x_axis.length();
                let hull = vertices.add_circle(transform.translation, radius);
                visit(hull, vertices);
            }
            Self::Capsule(size) => {
                let end = (*size - size.min_element()) / 2.0;
                let radius = size.min_element() / 2.0 * transform.matrix2.x_axis.length();
                let hull = if end == Vec2::ZERO {
                    vertices.add_circle(transform.translation, radius)
                } else {
                    vertices.add_capsule([-end, end], radius, transform)
                };
                visit(hull, vertices);
            }
        }
    }
}

fn segments(points: &[Vec2]) -> impl Iterator<Item = &[Vec2]> {
    points.windows(2).filter(|ends| ends[0] != ends[1])
}
