//! Keeps the anchors of revolute and weld joints together, four joints at a time.

use std::array::from_fn;

use glam::{Vec2, Vec4};

use super::bodies::Bodies;
use super::joint_solver::JointConstraint;
use super::lanes::{Coloring, Lanes, Members, Pairs, inverse_or_zero, max};
use super::softness::Softness;

/// Four vectors: their x, and their y.
type Vectors = [Vec4; 2];

struct Batch {
    pairs: Pairs,
    /// From each body's centre of mass to its anchor.
    arms: [Vectors; 2],
    impulse: Vectors,
    /// From the first anchor to the second.
    gap: Vectors,
    /// The symmetric matrix of the impulse for a change of velocity: xx, xy and yy.
    mass: [Vec4; 3],
    start_arms: [Vectors; 2],
    start_gap: Vectors,
    total_impulse: Vectors,
}

#[derive(Default)]
pub struct PinSolver {
    batches: Vec<Batch>,
    members: Vec<Members>,
    coloring: Coloring,
}

impl PinSolver {
    /// `pinned` has the index and the bodies of each joint to solve.
    pub fn prepare(
        &mut self,
        pinned: impl Iterator<Item = (usize, [u32; 2])>,
        joints: &[JointConstraint],
        bodies: &Bodies,
    ) {
        self.members.clear();
        self.coloring.batch(pinned, bodies, &mut self.members);
        self.batches.clear();
        self.batches
            .extend(self.members.iter().map(|&members| Batch::new(members, joints, bodies)));
    }

    pub fn warm_start(&self, velocities: &mut [Vec4]) {
        for batch in &self.batches {
            let mut lanes = batch.pairs.load(velocities);
            batch.apply(&mut lanes, batch.impulse);
            batch.pairs.store(lanes, velocities);
        }
    }

    pub fn solve(&mut self, velocities: &mut [Vec4], softness: Softness) {
        for batch in &mut self.batches {
            batch.solve(velocities, softness);
        }
    }

    /// `motions` has each body's displacement, and the cosine and sine of its turn.
    pub fn update(&mut self, motions: &[Vec4]) {
        for batch in &mut self.batches {
            batch.update(motions);
        }
    }

    pub fn add_to_total(&mut self) {
        for batch in &mut self.batches {
            batch.total_impulse = from_fn(|axis| batch.total_impulse[axis] + batch.impulse[axis]);
        }
    }

    pub fn finish(&self, joints: &mut [JointConstraint]) {
        for (batch, members) in self.batches.iter().zip(&self.members) {
            for (lane, index) in members.iter() {
                let vector = |[x, y]: &Vectors| Vec2::new(x[lane], y[lane]);
                joints[index].impulses.linear = vector(&batch.impulse);
                joints[index].total.0 = vector(&batch.total_impulse);
            }
        }
    }
}

impl Batch {
    #[inline(always)]
    fn new(members: Members, joints: &[JointConstraint], bodies: &Bodies) -> Self {
        let lanes = members.of(joints);
        let vectors = |[a, b, c, d]: [Vec2; 4]| {
            [Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y)]
        };
        let arms = [0, 1].map(|side| vectors(lanes.map(|joint| joint.start.arms[side])));
        let gap = vectors(lanes.map(|joint| joint.start.gap));
        let mut batch = Self {
            pairs: Pairs::new(members, lanes.map(|joint| joint.bodies), bodies),
            arms,
            impulse: vectors(lanes.map(|joint| joint.impulses.linear)),
            gap,
            mass: [Vec4::ZERO; 3],
            start_arms: arms,
            start_gap: gap,
            total_impulse: [Vec4::ZERO; 2],
        };
        batch.update_mass();
        batch
    }

    #[inline(always)]
    fn update(&mut self, motions: &[Vec4]) {
        let [a, b] = self.pairs.gather(motions);
        let rotate = |[x, y]: Vectors, cosine: Vec4, sine: Vec4| {
            [x * cosine - y * sine, x * sine + y * cosine]
        };
        self.arms = [
            rotate(self.start_arms[0], a.z_axis, a.w_axis),
            rotate(self.start_arms[1], b.z_axis, b.w_axis),
        ];
        let gap = |axis: usize, moved: Vec4| {
            let turned = |side: usize| self.arms[side][axis] - self.start_arms[side][axis];
            self.start_gap[axis] + moved + (turned(1) - turned(0))
        };
        self.gap = [gap(0, b.x_axis - a.x_axis), gap(1, b.y_axis - a.y_axis)];
        self.update_mass();
    }

    #[inline(always)]
    fn update_mass(&mut self) {
        let ([[ax, ay], [bx, by]], pairs) = (self.arms, &self.pairs);
        // Dividing by the masses first keeps the determinant within range.
        let mass = inverse_or_zero(pairs.inverse_masses[0] + pairs.inverse_masses[1]);
        let [a, b] = [pairs.inverse_inertias[0] * mass, pairs.inverse_inertias[1] * mass];
        let xx = a * ay * ay + b * by * by + 1.0;
        let xy = a * ax * ay + b * bx * by;
        let yy = a * ax * ax + b * bx * bx + 1.0;
        let factor = mass / max(xx * yy - xy * xy, Vec4::ONE);
        self.mass = [yy * factor, xy * factor, xx * factor];
    }

    #[inline(always)]
    fn apply(&self, lanes: &mut [Lanes; 2], [x, y]: Vectors) {
        let torque = |[arm_x, arm_y]: Vectors| arm_x * y - arm_y * x;
        self.pairs.apply(lanes, x, y, [torque(self.arms[0]), torque(self.arms[1])]);
    }

    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Vec4], softness: Softness) {
        let mut lanes @ [a, b] = self.pairs.load(velocities);
        let ([[ax, ay], [bx, by]], [xx, xy, yy], old) = (self.arms, self.mass, self.impulse);
        let x = (b.x - by * b.angle) - (a.x - ay * a.angle) + self.gap[0] * softness.bias_rate;
        let y = (b.y + bx * b.angle) - (a.y + ax * a.angle) + self.gap[1] * softness.bias_rate;
        self.impulse = [
            (old[0] - (xx * x + xy * y)) * softness.scale,
            (old[1] - (xy * x + yy * y)) * softness.scale,
        ];
        self.apply(&mut lanes, [self.impulse[0] - old[0], self.impulse[1] - old[1]]);
        self.pairs.store(lanes, velocities);
    }
}
