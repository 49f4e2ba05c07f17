//! Reads the position and outline of an object.

use glam::{Affine2, Vec2, vec2};
use venus_ecs::prelude::*;

use super::node::{Node, finite};
use crate::import::Region;
use crate::transform::Transform;

/// Returns the object's own position on the screen, about which it is rotated.
pub fn anchor(object: &Node, projection: Option<Affine2>) -> Result<Transform> {
    let position = object.vector(["x", "y"], 0.0)?;
    let position = projection.map_or(position, |it| it.transform_point2(position));
    Ok(Transform::from(position).with_rotation(object.number("rotation", 0.0)?.to_radians()))
}

/// Returns the element that gives the object its shape. Without one, it is a rectangle.
pub fn shape(object: &Node) -> Option<&Node> {
    let tags = ["ellipse", "capsule", "polygon", "polyline", "point", "text"];
    object.children.iter().rfind(|child| tags.contains(&&*child.tag))
}

/// Returns the transform of the object's entity, and its outline unless it is a point.
pub fn read(object: &Node, projection: Option<Affine2>) -> Result<(Transform, Option<Region>)> {
    let (mut transform, size) =
        (anchor(object, projection)?, object.vector(["width", "height"], 0.0)?);
    let region = match shape(object).map(|shape| (&*shape.tag, shape)) {
        Some(("point", _)) => return Ok((transform, None)),
        Some(("polygon", shape)) => Region::Polygon(points(shape)?),
        Some(("polyline", shape)) => Region::Line(points(shape)?),
        Some(("ellipse", _)) => Region::Ellipse(size),
        Some(("capsule", _)) => Region::Capsule(size),
        _ => Region::Box(size),
    };
    let project = |vector| projection.map_or(vector, |it| it.transform_vector2(vector));
    if !matches!(region, Region::Polygon(_) | Region::Line(_)) {
        transform.position = transform.apply(project(size / 2.0));
        if size == Vec2::ZERO {
            return Ok((transform, None));
        }
    }
    let projected = || region.points().into_iter().map(project).collect();
    let region = match region {
        _ if projection.is_none() => region,
        Region::Line(_) => Region::Line(projected()),
        _ => Region::Polygon(projected()),
    };
    Ok((transform, Some(region)))
}

fn points(shape: &Node) -> Result<Vec<Vec2>> {
    let points = shape.get_or_empty("points").split_whitespace().map(|point| {
        let numbers = point.split_once(',').and_then(|(x, y)| Some(vec2(finite(x)?, finite(y)?)));
        numbers.with_context(|| format!("its point {point:?} is not two numbers"))
    });
    points.collect()
}
