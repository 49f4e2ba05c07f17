//! Checks a polygon, and splits a concave one.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Checking and splitting take up to the cube of this.
const MOST_POINTS: usize = 256;

/// A polygon that has an area, and no edges that cross. It is saved as its points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec2>", into = "Vec<Vec2>")]
pub struct Polygon(Arc<Split>);

#[derive(Debug, PartialEq)]
struct Split {
    given: Vec<Vec2>,
    /// Convex, and clockwise.
    parts: Vec<Vec<Vec2>>,
}

impl Polygon {
    /// Its points, as given.
    pub fn points(&self) -> &[Vec2] {
        &self.0.given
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

    fn try_from(given: Vec<Vec2>) -> Result<Self, String> {
        if given.len() > MOST_POINTS {
            return Err(format!(
                "the polygon has {} points: split it into some of at most {MOST_POINTS}",
                given.len()
            ));
        }
        if let Some(point) = given.iter().find(|point| !point.is_finite()) {
            return Err(format!("the polygon's point {point} isn't finite"));
        }
        let mut outline = given.clone();
        drop_straight_corners(&mut outline);
        if outline.len() < 3 {
            return Err(
                "the polygon has no area: give it three points that aren't in a line".into()
            );
        }
        let crossing =
            || "the polygon's edges cross or touch: draw it as several polygons".to_owned();
        if crosses_itself(&outline) {
            return Err(crossing());
        }
        let area: f64 =
            (2..outline.len()).map(|at| turn(outline[0], outline[at - 1], outline[at])).sum();
        if area < 0.0 {
            outline.reverse();
        }
        Ok(Self(Arc::new(Split { given, parts: split(outline).ok_or_else(crossing)? })))
    }
}

/// Positive where the way from `a` over `b` to `c` turns clockwise.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let wide = |to: Vec2| [f64::from(to.x) - f64::from(a.x), f64::from(to.y) - f64::from(a.y)];
    let ([bx, by], [cx, cy]) = (wide(b), wide(c));
    bx * cy - by * cx
}

/// The point at `index`, between its neighbours.
fn corner(outline: &[Vec2], index: usize) -> [Vec2; 3] {
    [outline.len() - 1, 0, 1].map(|step| outline[(index + step) % outline.len()])
}

fn turn_at(outline: &[Vec2], index: usize) -> f64 {
    let [a, b, c] = corner(outline, index);
    turn(a, b, c)
}

fn drop_straight_corners(outline: &mut Vec<Vec2>) {
    while let Some(straight) = (0..outline.len()).find(|&index| turn_at(outline, index) == 0.0) {
        outline.remove(straight);
    }
}

fn crosses_itself(outline: &[Vec2]) -> bool {
    let edge = |index: usize| [outline[index], outline[(index + 1) % outline.len()]];
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| turn(a, b, c) * turn(a, b, d) <= 0.0;
    let bounds = super::Rect::of_points;
    (0..outline.len()).any(|first| {
        let end = outline.len() - usize::from(first == 0);
        (first + 2..end).map(edge).any(|other| {
            let own = edge(first);
            straddles(own, other) && straddles(other, own) && bounds(own).touches(&bounds(other))
        })
    })
}

/// Cuts ears off until what is left is convex.
fn split(mut outline: Vec<Vec2>) -> Option<Vec<Vec<Vec2>>> {
    let mut parts = Vec::new();
    while (0..outline.len()).any(|index| turn_at(&outline, index) < 0.0) {
        let ear = (0..outline.len()).find(|&index| {
            let ear @ [a, b, c] = corner(&outline, index);
            let covers = |&point: &Vec2| {
                [turn(a, b, point), turn(b, c, point), turn(c, a, point)]
                    .iter()
                    .all(|&side| side >= 0.0)
            };
            turn(a, b, c) > 0.0 && !outline.iter().filter(|point| !ear.contains(point)).any(covers)
        })?;
        parts.push(corner(&outline, ear).to_vec());
        outline.remove(ear);
        drop_straight_corners(&mut outline);
    }
    parts.extend((outline.len() >= 3).then_some(outline));
    Some(parts)
}
