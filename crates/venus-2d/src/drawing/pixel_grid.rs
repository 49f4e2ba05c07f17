//! Decides which of a back end's pixels each quad fills, so that no seam shows between tiles.
//!
//! Two tiles each compute the edge that they share, and their results differ by a rounding error. If a
//! row of pixel centres falls between the two, neither tile fills it, or both do. Rounding each edge
//! alone only moves that case elsewhere. So the grid first notes where the frame's edges cross each
//! column and row of pixels, and then rounds at a point that separates no two edges that nearly meet.

use glam::{Affine2, Vec2};

use super::Quad;
use crate::geometry::Rect;

/// A pixel is divided into this many steps.
const STEPS: u32 = u64::BITS;

/// Edges that are at most this many steps apart are rounded alike.
const TOLERANCE: u32 = 4;

/// Everything moves by this part of a pixel. At a round zoom, pixel centres would otherwise fall
/// exactly between texels, and tiles that interlock, as isometric ones do, would leave holes.
const BIAS: f32 = 0.0037;

/// A slanted edge can't be rounded, so such pictures overlap by this part of a pixel.
const OVERLAP: f32 = 1.0 / 32.0;

/// This bounds the memory for an absurd size. Edges beyond it are simply rounded.
const MAX_SIDE: usize = 1 << 16;

pub struct PixelGrid {
    scale: Vec2,
    /// For each column and then each row, the step from which an edge is rounded up.
    thresholds: [Vec<u32>; 2],
}

impl PixelGrid {
    pub fn new(quads: &[Quad], size: Vec2, scale: Vec2) -> Self {
        let sides = (size * scale).ceil().to_array();
        let mut crossed = sides.map(|side| vec![0u64; (side as usize).min(MAX_SIDE)]);
        for place in quads.iter().map(|quad| in_pixels(quad, scale)) {
            for (axis, start, length) in upright_sides(&place).into_iter().flatten() {
                for (pixel, step) in [start, start + length].into_iter().filter_map(locate) {
                    if let Some(steps) = crossed[axis].get_mut(pixel) {
                        *steps |= 1 << step;
                    }
                }
            }
        }
        Self { scale, thresholds: crossed.map(|all| all.into_iter().map(threshold).collect()) }
    }

    pub fn fit(&self, quad: &Quad) -> (Affine2, Rect) {
        let place = in_pixels(quad, self.scale);
        let mut area = Rect::new(0.0, 0.0, 1.0, 1.0);
        if let Some(sides) = upright_sides(&place) {
            for (side, (axis, start, length)) in sides.into_iter().enumerate() {
                area.min[side] = (self.round(axis, start) - start) / length;
                area.max[side] = (self.round(axis, start + length) - start) / length;
            }
        } else if quad.picture.is_some() && quad.color.0[3] == u8::MAX {
            let lengths = Vec2::new(place.x_axis.length(), place.y_axis.length());
            area = area.grown(OVERLAP / lengths.max(Vec2::ONE));
        }
        (place, area)
    }

    fn round(&self, axis: usize, edge: f32) -> f32 {
        let rounded = locate(edge).and_then(|(pixel, step)| {
            Some(pixel + usize::from(step >= *self.thresholds[axis].get(pixel)?))
        });
        rounded.map_or_else(|| edge.round(), |pixel| pixel as f32)
    }
}

fn in_pixels(quad: &Quad, scale: Vec2) -> Affine2 {
    let Affine2 { matrix2, translation } = quad.place;
    Affine2::from_cols(matrix2.x_axis * scale, matrix2.y_axis * scale, translation * scale + BIAS)
}

/// If both sides of a quad follow the grid, returns the axis, the start and the length of each.
fn upright_sides(place: &Affine2) -> Option<[(usize, f32, f32); 2]> {
    let along = |side: Vec2, axis: usize| {
        // A quarter turn leaves a trace of slant.
        let is_along = side[1 - axis].abs() < 1e-3 && side[axis].abs() >= 1e-3;
        is_along.then(|| (axis, place.translation[axis], side[axis]))
    };
    let axis = usize::from(place.x_axis.y.abs() > place.x_axis.x.abs());
    Some([along(place.x_axis, axis)?, along(place.y_axis, 1 - axis)?])
}

/// Returns the pixel that an edge crosses, and the step within it.
fn locate(edge: f32) -> Option<(usize, u32)> {
    let steps = (edge * STEPS as f32) as u32;
    (edge >= 0.0).then_some(((steps / STEPS) as usize, steps % STEPS))
}

/// Returns the step nearest to a pixel's centre that has a wide gap between the edges on its two
/// sides, or else the one with the widest gap. `crossed` has a bit for each step that has an edge.
fn threshold(crossed: u64) -> u32 {
    let gap = |step: u32| {
        (crossed >> step).trailing_zeros() + (crossed << (STEPS - step)).leading_zeros()
    };
    let mut best = STEPS / 2;
    for step in (1..=2 * TOLERANCE).flat_map(|away| [STEPS / 2 - away, STEPS / 2 + away]) {
        if gap(best) >= TOLERANCE {
            break;
        }
        if gap(step) > gap(best) {
            best = step;
        }
    }
    best
}
