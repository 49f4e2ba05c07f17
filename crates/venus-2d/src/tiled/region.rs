//! An object's outline.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use tiled::ObjectShape;
use venus_ecs::prelude::*;

use crate::geometry::Shape;
use crate::transform::Transform;

/// The outline that an object has in Tiled, around its entity's position: for patrol routes and zones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:region")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Region {
    /// A width and a height.
    Box(Vec2),
    /// A width and a height.
    Ellipse(Vec2),
    /// A width and a height.
    Capsule(Vec2),
    /// Its points. The edges may cross.
    Polygon(Vec<Vec2>),
    /// Its points.
    Line(Vec<Vec2>),
}

impl Region {
    /// Where the object's entity is, and unless it is a point its outline.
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
        let mut place =
            Transform::at(object.x, object.y).with_rotation(object.rotation.to_radians());
        if let Some(Self::Box(size) | Self::Ellipse(size) | Self::Capsule(size)) = region {
            place.position = place.apply(size / 2.0);
            return Ok((place, region.filter(|_| size != Vec2::ZERO)));
        }
        Ok((place, region))
    }

    /// As a collider's. What is rounded but no circle becomes a polygon, and a line is refused.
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
            Self::Line(_) => bail!("a polyline can't collide: close it to a polygon"),
        };
        ensure!(shape.is_sound(), "it has no area to collide with: give it a width and a height");
        Ok(shape)
    }
}
