//! An object's outline.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::geometry::{Rect, Shape};
use crate::transform::Transform;

/// The outline that an object has in Tiled or LDtk, relative to its entity's position. Use it for patrol
/// routes and zones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:region")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Region {
    /// A rectangle with this width and height.
    Box(Vec2),
    /// An ellipse with this width and height.
    Ellipse(Vec2),
    /// A capsule with this width and height.
    Capsule(Vec2),
    /// A polygon with these points. Its edges may cross.
    Polygon(Vec<Vec2>),
    /// A polyline through these points.
    Line(Vec<Vec2>),
}

impl Region {
    /// Returns the outline's points. A curve is approximated by 16.
    pub(crate) fn points(&self) -> Vec<Vec2> {
        let rim = (0..16u8).map(|step| {
            Transform::default().with_rotation((f32::from(step) + 0.5) * TAU / 16.0).direction()
        });
        match *self {
            Self::Box(size) => Rect::around(Vec2::ZERO, size).corners().into(),
            Self::Ellipse(size) => rim.map(|point| point * size / 2.0).collect(),
            Self::Capsule(size) => {
                let radius = size.min_element() / 2.0;
                rim.map(|point| point * radius + point.signum() * (size / 2.0 - radius)).collect()
            }
            Self::Polygon(ref points) | Self::Line(ref points) => points.clone(),
        }
    }

    /// Converts the outline to a collision shape. An ellipse or capsule that isn't a circle is
    /// approximated by a polygon.
    ///
    /// # Errors
    ///
    /// Returns an error for an outline with no area, a polyline with no length, or a polygon that
    /// [`Shape::polygon`] refuses.
    pub fn shape(&self) -> Result<Shape> {
        let shape = match *self {
            Self::Box(size) => Shape::Box(size),
            Self::Ellipse(size) | Self::Capsule(size) if size.x == size.y => {
                Shape::Circle(size.x / 2.0)
            }
            Self::Line(ref points) => Shape::Polyline(points[..].into()),
            _ => Shape::polygon(self.points())?,
        };
        ensure!(
            shape.is_valid(),
            "the shape has no area to collide with: give it a width and a height"
        );
        Ok(shape)
    }

    /// Like `shape`, but falls back to the edges alone, or to nothing, and tells `warn` why.
    pub(crate) fn shape_or_edges(&self, warn: impl FnOnce(String)) -> Option<Shape> {
        let error = match self.shape() {
            Ok(shape) => return Some(shape),
            Err(error) => error,
        };
        let points = self.points();
        let edges = Shape::Polyline(points.iter().chain(points.first()).copied().collect());
        let edges = Some(edges).filter(Shape::is_valid);
        let outcome = if edges.is_some() { "only its edges collide" } else { "it can't collide" };
        warn(format!("{outcome}, because {error}"));
        edges
    }
}
