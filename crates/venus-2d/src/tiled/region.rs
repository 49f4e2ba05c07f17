//! An object's outline.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use tiled::ObjectShape;
use venus_ecs::prelude::*;

use crate::geometry::Shape;
use crate::transform::Transform;

/// The outline that an object has in Tiled, relative to its entity's position. Use it for patrol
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
    /// Returns the transform of the object's entity, and its outline unless it is a point.
    pub(super) fn of(object: &tiled::ObjectData) -> Result<(Transform, Option<Self>)> {
        let points = |points: &[(f32, f32)]| points.iter().map(|&point| point.into()).collect();
        let region = match object.shape {
            ObjectShape::Rect { width, height } => Some(Self::Box(vec2(width, height))),
            ObjectShape::Ellipse { width, height } => Some(Self::Ellipse(vec2(width, height))),
            ObjectShape::Capsule { width, height } => Some(Self::Capsule(vec2(width, height))),
            ObjectShape::Polygon { points: ref own } => Some(Self::Polygon(points(own))),
            ObjectShape::Polyline { points: ref own } => Some(Self::Line(points(own))),
            ObjectShape::Point(..) => None,
            ObjectShape::Text { .. } => {
                bail!("text objects aren't supported: use a point with a property")
            }
        };
        let mut transform =
            Transform::at(object.x, object.y).with_rotation(object.rotation.to_radians());
        if let Some(Self::Box(size) | Self::Ellipse(size) | Self::Capsule(size)) = region {
            transform.position = transform.apply(size / 2.0);
            return Ok((transform, region.filter(|_| size != Vec2::ZERO)));
        }
        Ok((transform, region))
    }

    /// Converts the outline to a collision shape. An ellipse or capsule that isn't a circle is
    /// approximated by a polygon.
    ///
    /// # Errors
    ///
    /// Returns an error for a polyline, an outline with no area, or a polygon that
    /// [`Shape::polygon`] refuses.
    pub fn shape(&self) -> Result<Shape> {
        let rim = (0..16u8).map(|step| {
            Transform::default().with_rotation((f32::from(step) + 0.5) * TAU / 16.0).direction()
        });
        let shape = match *self {
            Self::Box(size) => Shape::Box(size),
            Self::Ellipse(size) | Self::Capsule(size) if size.x == size.y => {
                Shape::Circle(size.x / 2.0)
            }
            Self::Ellipse(size) => Shape::polygon(rim.map(|point| point * size / 2.0))?,
            Self::Capsule(size) => {
                let radius = size.min_element() / 2.0;
                Shape::polygon(
                    rim.map(|point| point * radius + point.signum() * (size / 2.0 - radius)),
                )?
            }
            Self::Polygon(ref points) => Shape::polygon(points.iter().copied())?,
            Self::Line(_) => bail!("a polyline can't collide: close it to make a polygon"),
        };
        ensure!(
            shape.is_valid(),
            "the object has no area to collide with: give it a width and a height"
        );
        Ok(shape)
    }
}
