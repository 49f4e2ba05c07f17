//! Works on four constraints at once, whose numbers lie side by side in the lanes of `Vec4`s.
//!
//! A greedy graph colouring sorts the constraints so that no two of one colour share a dynamic
//! body. Each colour is then cut into batches of four.

use std::array::from_fn;

use glam::{Mat4, Vec4};

use super::bodies::Bodies;

/// A constraint that finds no free colour gets a batch to itself.
const COLORS: usize = 32;
/// Marks a lane without a constraint.
const EMPTY: u32 = u32::MAX;

/// The indices of the constraints in a batch.
#[derive(Clone, Copy)]
pub struct Members([u32; 4]);

impl Members {
    /// Returns each lane's constraint. An empty lane repeats the first.
    #[inline(always)]
    pub fn of<T>(self, constraints: &[T]) -> [&T; 4] {
        self.0.map(|member| {
            constraints.get(member as usize).unwrap_or(&constraints[self.0[0] as usize])
        })
    }

    /// Iterates over the lanes that aren't empty, each with the index of its constraint.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        self.0
            .into_iter()
            .take_while(|&member| member != EMPTY)
            .map(|member| member as usize)
            .enumerate()
    }
}

#[derive(Default)]
pub struct Coloring {
    /// The constraints of each colour, and then those that have none.
    colors: Vec<Vec<u32>>,
    /// For each body, a bit for each colour that it has.
    used: Vec<u32>,
}

impl Coloring {
    /// Appends the batches for some constraints, each of which is given with its two bodies.
    pub fn batch(
        &mut self,
        constraints: impl Iterator<Item = (usize, [u32; 2])>,
        bodies: &Bodies,
        batches: &mut Vec<Members>,
    ) {
        self.colors.resize_with(COLORS + 1, Vec::new);
        self.used.clear();
        for (index, pair) in constraints {
            self.used.resize(bodies.list.len(), 0);
            let [a, b] = pair.map(|body| body as usize);
            let color = (self.used[a] | self.used[b]).trailing_ones();
            for body in [a, b].into_iter().filter(|&body| bodies.list[body].inverse_mass > 0.0) {
                self.used[body] |= 1u32.checked_shl(color).unwrap_or(0);
            }
            self.colors[color as usize].push(index as u32);
        }
        for (color, indices) in self.colors.iter_mut().enumerate() {
            let chunks = indices.chunks(if color < COLORS { 4 } else { 1 });
            batches.extend(
                chunks.map(|chunk| {
                    Members(from_fn(|lane| chunk.get(lane).copied().unwrap_or(EMPTY)))
                }),
            );
            indices.clear();
        }
    }
}

/// The velocities or the displacements of four bodies.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub x: Vec4,
    pub y: Vec4,
    pub angle: Vec4,
}

/// The two bodies of each constraint in a batch. An empty lane has the static body twice.
pub struct Pairs {
    indices: [[u32; 4]; 2],
    pub inverse_masses: [Vec4; 2],
    pub inverse_inertias: [Vec4; 2],
}

impl Pairs {
    #[inline(always)]
    pub fn new(members: Members, pairs: [[u32; 2]; 4], bodies: &Bodies) -> Self {
        let side = |side: usize| {
            from_fn(|lane| if members.0[lane] == EMPTY { 0 } else { pairs[lane][side] })
        };
        let indices: [[u32; 4]; 2] = [side(0), side(1)];
        let rigid = indices.map(|side| side.map(|body| &bodies.list[body as usize]));
        Self {
            indices,
            inverse_masses: rigid.map(|side| Vec4::from_array(side.map(|body| body.inverse_mass))),
            inverse_inertias: rigid
                .map(|side| Vec4::from_array(side.map(|body| body.inverse_inertia))),
        }
    }

    /// Returns each side's four states, with one of their numbers in each column.
    #[inline(always)]
    pub fn gather(&self, states: &[Vec4]) -> [Mat4; 2] {
        let gather = |[a, b, c, d]: [u32; 4]| {
            Mat4::from_cols(
                states[a as usize],
                states[b as usize],
                states[c as usize],
                states[d as usize],
            )
            .transpose()
        };
        [gather(self.indices[0]), gather(self.indices[1])]
    }

    #[inline(always)]
    pub fn load(&self, states: &[Vec4]) -> [Lanes; 2] {
        let [a, b] = self.gather(states);
        [
            Lanes { x: a.x_axis, y: a.y_axis, angle: a.z_axis },
            Lanes { x: b.x_axis, y: b.y_axis, angle: b.z_axis },
        ]
    }

    #[inline(always)]
    pub fn store(&self, lanes: [Lanes; 2], states: &mut [Vec4]) {
        for (Lanes { x, y, angle }, [a, b, c, d]) in lanes.into_iter().zip(self.indices) {
            let columns = Mat4::from_cols(x, y, angle, Vec4::ZERO).transpose();
            states[a as usize] = columns.x_axis;
            states[b as usize] = columns.y_axis;
            states[c as usize] = columns.z_axis;
            states[d as usize] = columns.w_axis;
        }
    }

    /// Applies an impulse to the second bodies, and its opposite to the first.
    #[inline(always)]
    pub fn apply(&self, [a, b]: &mut [Lanes; 2], x: Vec4, y: Vec4, torques: [Vec4; 2]) {
        a.x -= x * self.inverse_masses[0];
        a.y -= y * self.inverse_masses[0];
        a.angle -= torques[0] * self.inverse_inertias[0];
        b.x += x * self.inverse_masses[1];
        b.y += y * self.inverse_masses[1];
        b.angle += torques[1] * self.inverse_inertias[1];
    }
}

/// `Vec4::max` treats -0 and NaN differently on different processors.
#[inline(always)]
pub fn max(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::select(a.cmpgt(b), a, b)
}

/// This is a macro because the type of a mask depends on glam's features.
macro_rules! or_zero {
    ($condition:expr, $value:expr $(,)?) => {
        Vec4::select($condition, $value, Vec4::ZERO)
    };
}
pub(super) use or_zero;

#[inline(always)]
pub fn inverse_or_zero(value: Vec4) -> Vec4 {
    or_zero!(value.cmpgt(Vec4::splat(f32::MIN_POSITIVE)), Vec4::ONE / value)
}
