//! Validates a polygon, and decomposes a concave one into convex parts.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Moments;

/// Validation and decomposition take up to cubic time in the number of points.
const MAX_POINTS: usize = 256;

/// A simple polygon: it has an area, and its edges don't cross. It is saved as its points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec2>", into = "Vec<Vec2>")]
pub struct Polygon(Arc<Decomposition>);

#[derive(Debug)]
struct Decomposition {
    points: Vec<Vec2>,
    /// Each part is convex and clockwise.
    parts: Vec<Vec<Vec2>>,
    moments: Moments,
}

impl PartialEq for Decomposition {
    fn eq(&self, other: &Self) -> bool {
        self.points == other.points
    }
}

impl Polygon {
    /// Returns the points as they were given.
    pub fn points(&self) -> &[Vec2] {
        &self.0.points
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn moments(&self) -> Moments {
        self.0.moments
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &[Vec2]> {
        self.0.parts.iter().map(Vec::as_slice)
    }
}

impl From<Polygon> for Vec<Vec2> {
    fn from(polygon: Polygon) -> Self {
        polygon.points().to_vec()
    }
}

impl TryFrom<Vec<Vec2>> for Polygon {
    type Error = String;

    fn try_from(points: Vec<Vec2>) -> Result<Self, String> {
        if points.len() > MAX_POINTS {
            return Err(format!(
                "the polygon has {} points: split it into polygons of at most {MAX_POINTS} points",
                points.len()
            ));
        }
        if let Some(point) = points.iter().find(|point| !point.is_finite()) {
            return Err(format!("the polygon's point {point} isn't finite"));
        }
        let mut outline = points.clone();
        remove_collinear_points(&mut outline);
        if outline.len() < 3 {
            return Err(
                "the polygon has no area: give it three points that aren't in a line".into()
            );
        }
        let crossing_error =
            || "the polygon's edges cross or touch: draw it as several polygons".to_owned();
        if is_self_intersecting(&outline) {
            return Err(crossing_error());
        }
        let area: f64 =
            (2..outline.len()).map(|i| cross(outline[0], outline[i - 1], outline[i])).sum();
        if area < 0.0 {
            outline.reverse();
        }
        Ok(Self(Arc::new(Decomposition {
            points,
            moments: Moments::of_polygon(&outline),
            parts: decompose(outline).ok_or_else(crossing_error)?,
        })))
    }
}

/// Returns the cross product of `b - a` and `c - a`. It is positive if the path from `a` through
/// `b` to `c` turns clockwise.
fn cross(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let from_a = |to: Vec2| [f64::from(to.x) - f64::from(a.x), f64::from(to.y) - f64::from(a.y)];
    let ([bx, by], [cx, cy]) = (from_a(b), from_a(c));
    bx * cy - by * cx
}

/// Returns the point at `index`, between its two neighbours.
fn corner(outline: &[Vec2], index: usize) -> [Vec2; 3] {
    [outline.len() - 1, 0, 1].map(|step| outline[(index + step) % outline.len()])
}

fn cross_at(outline: &[Vec2], index: usize) -> f64 {
    let [a, b, c] = corner(outline, index);
    cross(a, b, c)
}

fn remove_collinear_points(outline: &mut Vec<Vec2>) {
    while let Some(collinear) = (0..outline.len()).find(|&index| cross_at(outline, index) == 0.0) {
        outline.remove(collinear);
    }
}

fn is_self_intersecting(outline: &[Vec2]) -> bool {
    let edge = |index: usize| [outline[index], outline[(index + 1) % outline.len()]];
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| cross(a, b, c) * cross(a, b, d) <= 0.0;
    let bounds = super::Rect::from_points;
    (0..outline.len()).any(|first| {
        let end = outline.len() - usize::from(first == 0);
        (first + 2..end).map(edge).any(|other| {
            let own = edge(first);
            straddles(own, other) && straddles(other, own) && bounds(own).touches(&bounds(other))
        })
    })
}

/// Decomposes a polygon by ear clipping, until the remainder is convex.
fn decompose(mut outline: Vec<Vec2>) -> Option<Vec<Vec<Vec2>>> {
    let mut parts = Vec::new();
    while (0..outline.len()).any(|index| cross_at(&outline, index) < 0.0) {
        let ear = (0..outline.len()).find(|&index| {
            let ear @ [a, b, c] = corner(&outline, index);
            let covers = |&point: &Vec2| {
                [cross(a, b, point), cross(b, c, point), cross(c, a, point)]
                    .iter()
                    .all(|&side| side >= 0.0)
            };
            cross(a, b, c) > 0.0 && !outline.iter().filter(|point| !ear.contains(point)).any(covers)
        })?;
        parts.push(corner(&outline, ear).to_vec());
        outline.remove(ear);
        remove_collinear_points(&mut outline);
    }
    if outline.len() >= 3 {
        parts.push(outline);
    }
    Some(parts)
}
