//! Solves the contacts, four at a time.
//!
//! A contact's two points are solved together. They share one friction constraint, since they lie
//! on one tangent.

use std::array::from_fn;

use glam::{Vec4, Vec4Swizzles};

use super::bodies::Bodies;
use super::contact::RigidContact;
use super::lanes::{Coloring, Lanes, Members, Pairs, inverse_or_zero, max, or_zero};
use super::softness::{Softness, Substep};

/// A body is squeezed if it is between a wall and a body that is this many times as heavy.
const SQUEEZE_RATIO: f32 = 8.0;
/// How many more times the contacts of squeezed bodies are solved. Each time passes on only a small
/// part of the heavy body's momentum.
const SQUEEZE_ITERATIONS: usize = 12;
/// Through how many further bodies along a wall a squeeze is followed.
const SQUEEZE_REACH: usize = 6;
/// The distance of a point that doesn't exist.
const FAR: f32 = 1e18;

/// Four contacts. Arrays of two are by body, unless they are said to be by point.
struct Batch {
    pairs: Pairs,
    normal_x: Vec4,
    normal_y: Vec4,
    /// By point, and then by body.
    levers: [[Vec4; 2]; 2],
    /// By point.
    impulses: [Vec4; 2],
    tangent_levers: [Vec4; 2],
    tangent_impulse: Vec4,
    /// The symmetric matrix of how each point's impulse changes each one's speed: 00, 01 and 11.
    response: [Vec4; 3],
    /// Its inverse, or 0 if the points act alike.
    block_mass: [Vec4; 3],
    /// By point.
    point_masses: [Vec4; 2],
    /// By point, after the displacements so far.
    distances: [Vec4; 2],
    start_distances: [Vec4; 2],
    /// Those of its `Softness`.
    bias_rate: Vec4,
    scale: Vec4,
    tangent_mass: Vec4,
    friction: Vec4,
    total_impulse: Vec4,
    max_push_speed: f32,
}

#[derive(Default)]
pub struct ContactSolver {
    /// Those with walls come last, so that they are satisfied best.
    batches: Vec<Batch>,
    /// The contacts in each batch.
    members: Vec<Members>,
    coloring: Coloring,
    /// The batches that are solved more often, because a body in them is squeezed or lands on a seam.
    repeated: Vec<usize>,
    /// For each body, how many walls it is about to hit.
    impacts: Vec<u8>,
    /// For each body, whether it has a contact with a wall, and whether it is squeezed.
    flags: Vec<[bool; 2]>,
    /// The bodies that are about to count as squeezed.
    row: Vec<usize>,
}

impl ContactSolver {
    pub fn prepare(&mut self, contacts: &[RigidContact], bodies: &Bodies, substep: &Substep) {
        let wall_count = contacts.partition_point(|contact| {
            bodies.list[contact.plane.bodies[0] as usize].inverse_mass == 0.0
        });
        let pairs = || contacts.iter().map(|contact| contact.plane.bodies).enumerate();
        self.members.clear();
        self.coloring.batch(pairs().skip(wall_count), bodies, &mut self.members);
        let first_with_walls = self.members.len();
        self.coloring.batch(pairs().take(wall_count), bodies, &mut self.members);
        self.batches.clear();
        self.batches.extend(self.members.iter().enumerate().map(|(index, &members)| {
            Batch::new(members, index >= first_with_walls, contacts, bodies, substep)
        }));
        self.stiffen_squeezed(contacts, wall_count, bodies, substep.squeezed);
        self.repeat_landings(&contacts[..wall_count], first_with_walls, bodies, substep);
    }

    /// A box that lands flat on two tiles has a contact with each. One pass stops its two ends
    /// unequally, and it would tumble.
    fn repeat_landings(
        &mut self,
        with_walls: &[RigidContact],
        first_batch: usize,
        bodies: &Bodies,
        substep: &Substep,
    ) {
        self.impacts.clear();
        self.impacts.resize(bodies.list.len(), 0);
        for contact in with_walls {
            let [wall, body] = contact.plane.bodies.map(|body| body as usize);
            let closing = (bodies.velocities[wall] - bodies.velocities[body]).xy();
            let is_fast = closing.dot(contact.direction) > substep.max_push_speeds[0];
            self.impacts[body] = self.impacts[body].saturating_add(is_fast.into());
        }
        for (index, members) in self.members.iter().enumerate().skip(first_batch) {
            let impacts =
                |contact: usize| self.impacts[with_walls[contact].plane.bodies[1] as usize];
            if members.iter().any(|(_, contact)| impacts(contact) > 1) {
                self.repeated.push(index);
            }
        }
        self.repeated.sort_unstable();
        self.repeated.dedup();
    }

    fn stiffen_squeezed(
        &mut self,
        contacts: &[RigidContact],
        wall_count: usize,
        bodies: &Bodies,
        softness: Softness,
    ) {
        let pair = |contact: &RigidContact| contact.plane.bodies.map(|body| body as usize);
        self.repeated.clear();
        self.flags.clear();
        self.flags.resize(bodies.list.len(), [false; 2]);
        for [_, body] in contacts[..wall_count].iter().map(pair) {
            self.flags[body][0] = true;
        }
        let mut has_any = false;
        for (light, heavy) in
            contacts[wall_count..].iter().map(pair).flat_map(|[a, b]| [(a, b), (b, a)])
        {
            if self.flags[light][0]
                && bodies.list[light].inverse_mass > SQUEEZE_RATIO * bodies.list[heavy].inverse_mass
            {
                (self.flags[light][1], has_any) = (true, true);
            }
        }
        if !has_any {
            return;
        }
        // The squeeze goes on through a row of crates.
        for _ in 0..SQUEEZE_REACH {
            let pairs = contacts[wall_count..]
                .iter()
                .map(pair)
                .filter(|pair| pair.iter().all(|&body| self.flags[body][0]));
            self.row.extend(pairs.filter(|&[a, b]| self.flags[a][1] != self.flags[b][1]).flatten());
            if self.row.is_empty() {
                break;
            }
            for body in self.row.drain(..) {
                self.flags[body][1] = true;
            }
        }
        for (index, (batch, members)) in self.batches.iter_mut().zip(&self.members).enumerate() {
            for (lane, contact) in members.iter() {
                if pair(&contacts[contact]).iter().any(|&body| self.flags[body][1]) {
                    (batch.bias_rate[lane], batch.scale[lane]) =
                        (softness.bias_rate, softness.scale);
                    self.repeated.push(index);
                }
            }
        }
    }

    pub fn warm_start(&self, bodies: &mut Bodies) {
        for batch in &self.batches {
            let mut velocities = batch.pairs.load(&bodies.velocities);
            batch.push(&mut velocities, batch.impulses);
            batch.rub(&mut velocities, batch.tangent_impulse);
            batch.pairs.store(velocities, &mut bodies.velocities);
        }
    }

    /// Solves the contacts as springs, which push overlaps out.
    pub fn solve(&mut self, bodies: &mut Bodies, substep: &Substep) {
        for index in (0..self.batches.len()).chain(repeats(&self.repeated)) {
            let batch = &mut self.batches[index];
            let mut velocities = batch.pairs.load(&bodies.velocities);
            batch.solve_points(&mut velocities, [batch.bias_rate, batch.scale], substep);
            batch.pairs.store(velocities, &mut bodies.velocities);
        }
    }

    /// Solves the contacts rigidly and with friction, after the bodies have moved.
    pub fn relax(&mut self, bodies: &mut Bodies, substep: &Substep) {
        for index in (0..self.batches.len()).chain(repeats(&self.repeated)) {
            let batch = &mut self.batches[index];
            let openings = batch.openings(&batch.pairs.load(&bodies.displacements));
            batch.distances = from_fn(|point| batch.start_distances[point] + openings[point]);
            let mut velocities = batch.pairs.load(&bodies.velocities);
            batch.solve_points(&mut velocities, [Vec4::ZERO, Vec4::ONE], substep);
            batch.solve_friction(&mut velocities);
            batch.pairs.store(velocities, &mut bodies.velocities);
        }
    }

    pub fn finish(&self, contacts: &mut [RigidContact], substep: &Substep) {
        for (batch, members) in self.batches.iter().zip(&self.members) {
            let impulses = [batch.impulses[0], batch.impulses[1], batch.tangent_impulse];
            // Adding 0 turns -0 into 0.
            let forces = impulses.map(|impulse| (impulse * substep.inverse_dt + 0.0).to_array());
            let totals = batch.total_impulse.to_array();
            for (lane, index) in members.iter() {
                contacts[index].forces = forces.map(|force| force[lane]);
                contacts[index].has_pushed |= totals[lane] > 0.0;
            }
        }
    }
}

fn repeats(batches: &[usize]) -> impl Iterator<Item = usize> {
    std::iter::repeat_n(batches, SQUEEZE_ITERATIONS).flatten().copied()
}

impl Batch {
    #[inline]
    fn new(
        members: Members,
        is_with_walls: bool,
        contacts: &[RigidContact],
        bodies: &Bodies,
        substep: &Substep,
    ) -> Self {
        let softness = if is_with_walls { substep.with_walls } else { substep.between_bodies };
        let lanes = members.of(contacts);
        let each = |field: &dyn Fn(&RigidContact) -> f32| Vec4::from_array(lanes.map(field));
        let pairs = Pairs::new(members, lanes.map(|contact| contact.plane.bodies), bodies);
        let Pairs { inverse_masses, inverse_inertias, .. } = pairs;
        let levers: [[Vec4; 2]; 2] =
            from_fn(|point| from_fn(|side| each(&|contact| contact.points[point].levers[side])));
        let tangent_levers =
            from_fn(|side| each(&|contact| contact.arms[side].dot(contact.direction)));
        let response_of = |first: [Vec4; 2], second: [Vec4; 2]| {
            inverse_masses[0]
                + inverse_masses[1]
                + inverse_inertias[0] * first[0] * second[0]
                + inverse_inertias[1] * first[1] * second[1]
        };
        let response @ [k00, k01, k11] =
            [(0, 0), (0, 1), (1, 1)].map(|(row, column)| response_of(levers[row], levers[column]));
        let has_two = each(&|contact| f32::from(contact.point_count)).cmpgt(Vec4::ONE);
        // Dividing first keeps very heavy and very light bodies within range.
        let point_masses = [k00, k11].map(inverse_or_zero);
        let independence = Vec4::ONE - (k01 * point_masses[0]) * (k01 * point_masses[1]);
        let factor =
            or_zero!(has_two & independence.cmpgt(Vec4::splat(1e-3)), Vec4::ONE / independence);
        let start_distances = [
            each(&|contact| contact.points[0].distance),
            Vec4::select(has_two, each(&|contact| contact.points[1].distance), Vec4::splat(FAR)),
        ];
        let [first, second, tangent_impulse] =
            from_fn(|index| each(&|contact| contact.forces[index]) * substep.dt);
        // When a box rolls over a corner, that corner becomes its other point.
        let [first_is_open, second_is_open] =
            start_distances.map(|distance| distance.cmpgt(Vec4::splat(substep.open_distance)));
        let impulses = [
            or_zero!(!first_is_open, first + or_zero!(second_is_open, second)),
            or_zero!(!second_is_open, second + or_zero!(first_is_open, first)),
        ];
        Self {
            pairs,
            normal_x: each(&|contact| contact.direction.x),
            normal_y: each(&|contact| contact.direction.y),
            levers,
            impulses,
            tangent_levers,
            tangent_impulse,
            response,
            block_mass: [
                point_masses[0],
                -k01 * point_masses[0] * point_masses[1],
                point_masses[1],
            ]
            .map(|entry| entry * factor),
            point_masses,
            distances: start_distances,
            start_distances,
            bias_rate: Vec4::splat(softness.bias_rate),
            scale: Vec4::splat(softness.scale),
            tangent_mass: inverse_or_zero(response_of(tangent_levers, tangent_levers)),
            friction: each(&|contact| contact.friction),
            total_impulse: Vec4::ZERO,
            max_push_speed: substep.max_push_speeds[usize::from(is_with_walls)],
        }
    }

    /// Returns how fast each point opens, or how far it has opened.
    #[inline(always)]
    fn openings(&self, [a, b]: &[Lanes; 2]) -> [Vec4; 2] {
        let linear = self.normal_x * (b.x - a.x) + self.normal_y * (b.y - a.y);
        let at = |[lever_a, lever_b]: [Vec4; 2]| linear + (lever_b * b.angle - lever_a * a.angle);
        [at(self.levers[0]), at(self.levers[1])]
    }

    /// Applies an impulse along the normal at each point.
    #[inline(always)]
    fn push(&self, velocities: &mut [Lanes; 2], [first, second]: [Vec4; 2]) {
        let torque = |side: usize| self.levers[0][side] * first + self.levers[1][side] * second;
        let sum = first + second;
        self.pairs.apply(
            velocities,
            self.normal_x * sum,
            self.normal_y * sum,
            [torque(0), torque(1)],
        );
    }

    /// Applies an impulse along the tangent.
    #[inline(always)]
    fn rub(&self, velocities: &mut [Lanes; 2], impulse: Vec4) {
        let torques = [self.tangent_levers[0] * impulse, self.tangent_levers[1] * impulse];
        self.pairs.apply(velocities, -self.normal_y * impulse, self.normal_x * impulse, torques);
    }

    /// Finds the impulses of 0 or more after which neither point closes too fast. Either both
    /// points push, or only the first, or only the second, or neither.
    #[inline(always)]
    fn solve_points(
        &mut self,
        velocities: &mut [Lanes; 2],
        [bias_rate, scale]: [Vec4; 2],
        substep: &Substep,
    ) {
        let (speeds, old, [k00, k01, k11]) =
            (self.openings(velocities), self.impulses, self.response);
        // This is the speed that each point would lack without any impulse.
        let missing = |distance: Vec4, speed: Vec4, from_impulses: Vec4| {
            let is_open = distance.cmpgt(Vec4::ZERO);
            let push_out = max(distance * bias_rate, Vec4::splat(-self.max_push_speed));
            let allowed = Vec4::select(is_open, distance * substep.inverse_dt, push_out);
            (from_impulses - speed - allowed) * Vec4::select(is_open, Vec4::ONE, scale)
        };
        let first = missing(self.distances[0], speeds[0], k00 * old[0] + k01 * old[1]);
        let second = missing(self.distances[1], speeds[1], k01 * old[0] + k11 * old[1]);

        let [m00, m01, m11] = self.block_mass;
        let both = [m00 * first + m01 * second, m01 * first + m11 * second];
        let both_push = both[0].cmpgt(Vec4::ZERO) & both[1].cmpgt(Vec4::ZERO);
        let alone = [
            max(first * self.point_masses[0], Vec4::ZERO),
            max(second * self.point_masses[1], Vec4::ZERO),
        ];
        let first_suffices = (k01 * alone[0]).cmpge(second);
        self.impulses = [
            Vec4::select(both_push, both[0], or_zero!(first_suffices, alone[0])),
            Vec4::select(both_push, both[1], or_zero!(!first_suffices, alone[1])),
        ];
        self.total_impulse += self.impulses[0] + self.impulses[1];
        self.push(velocities, [self.impulses[0] - old[0], self.impulses[1] - old[1]]);
    }

    #[inline(always)]
    fn solve_friction(&mut self, velocities: &mut [Lanes; 2]) {
        let [a, b] = *velocities;
        let speed = self.normal_x * (b.y - a.y) - self.normal_y * (b.x - a.x)
            + (self.tangent_levers[1] * b.angle - self.tangent_levers[0] * a.angle);
        let (old, limit) =
            (self.tangent_impulse, self.friction * (self.impulses[0] + self.impulses[1]));
        self.tangent_impulse = -max(-max(old - speed * self.tangent_mass, -limit), -limit);
        self.rub(velocities, self.tangent_impulse - old);
    }
}
