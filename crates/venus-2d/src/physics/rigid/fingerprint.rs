//! Hashes of everything that a sleeping body's motion depends on.
//!
//! Nothing tells physics about a write to a component. So a sleeping island keeps these hashes, and
//! wakes when they differ. They are saved, so that a write just before a save isn't missed. That
//! makes them part of the format: a change here wakes the islands of old saves, and breaks old
//! recordings.

use glam::Vec2;
use venus_ecs::EntityId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::joint_solver::JointConstraint;
use crate::geometry::VertexBuffer;
use crate::physics::body::Load;
use crate::physics::simulation::{Fixture, Simulation};
use crate::physics::{Body, Joint};

#[inline(always)]
fn hash<const N: usize>(seed: u64, words: [u32; N]) -> u64 {
    xxh3_64_with_seed(words.map(u32::to_le_bytes).as_flattened(), seed)
}

/// Adding 0 makes -0 equal to 0, so that a game can write either to a body at rest.
#[inline(always)]
fn hash_numbers<const N: usize>(seed: u64, numbers: [f32; N]) -> u64 {
    hash(seed, numbers.map(|number| (number + 0.0).to_bits()))
}

#[inline(always)]
fn id_bits(id: EntityId) -> u64 {
    (id.slot() as u64) << 32 | u64::from(id.generation())
}

/// Hashes a body with its fixtures.
#[inline]
pub fn of_body(index: usize, simulation: &Simulation, gravity: Vec2) -> u64 {
    let (solver_body, details) = (&simulation.bodies[index], &simulation.details[index]);
    let Some(body) = &details.component else { return 0 };
    let &Body {
        velocity,
        spin,
        mass,
        gravity_scale,
        walks,
        drops,
        fixed_rotation,
        stays_awake,
        asleep,
        ..
    } = body;
    let is_pushed = body.force != Load::default() || body.impulse != Load::default();
    let flags = [walks, drops, fixed_rotation, stays_awake, asleep, is_pushed];
    let flags = flags.into_iter().fold(0u8, |bits, flag| bits << 1 | u8::from(flag));
    let (position, gravity) = (details.transform.position, gravity * gravity_scale);
    let numbers = [
        position.x,
        position.y,
        details.transform.rotation,
        velocity.x,
        velocity.y,
        spin,
        mass,
        gravity.x,
        gravity.y,
        flags.into(),
        body.drag,
        body.angular_drag,
    ];
    let fixtures =
        simulation.fixtures[details.fixtures.clone()].iter().filter(|fixture| !fixture.sensor);
    fixtures.fold(hash_numbers(id_bits(solver_body.root), numbers), |sum, fixture| {
        sum.wrapping_add(of_fixture(fixture, &simulation.vertices))
    })
}

#[inline]
pub fn of_fixture(fixture: &Fixture, vertices: &VertexBuffer) -> u64 {
    let shape = vertices.get(&fixture.hull);
    let one_way = fixture.one_way_normal.map_or(0, |top| (top.x + 2.0 * top.y + 4.0).to_bits());
    let words = [
        fixture.category,
        fixture.mask,
        one_way,
        shape.radius.to_bits(),
        fixture.friction.to_bits(),
        fixture.part,
    ];
    shape.vertices.chunks(4).fold(hash(id_bits(fixture.entity), words), |seed, chunk| {
        let [a, b, c, d] =
            std::array::from_fn(|index| chunk.get(index).map_or(Vec2::ZERO, |vertex| vertex.point));
        hash_numbers(seed, [a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y])
    })
}

/// Hashes a joint's settings, and where and how fast its two ends are.
pub fn of_joint(joint: &Joint, constraint: &JointConstraint, simulation: &Simulation) -> u64 {
    let JointConstraint { start, length, bodies, .. } = *constraint;
    let absent = f32::INFINITY;
    let [min, max] = joint.limits.unwrap_or([absent; 2]);
    let (speed, max_force) =
        joint.motor.map_or((absent, 0.0), |motor| (motor.speed, motor.max_force));
    let (frequency, damping) =
        joint.spring.map_or((absent, 0.0), |spring| (spring.frequency, spring.damping));
    let [break_force, break_torque] =
        [joint.break_force, joint.break_torque].map(|max| max.unwrap_or(absent));
    let settings =
        [length, min, max, speed, max_force, frequency, damping, break_force, break_torque];
    let seed = hash(joint.other.map_or(0, id_bits), [joint.kind as u32, joint.collides.into()]);
    let seed = hash_numbers(seed, settings);
    let seed =
        hash_numbers(seed, [start.gap.x, start.gap.y, start.axis.x, start.axis.y, start.angle]);
    bodies.into_iter().zip(start.arms).fold(seed, |seed, (index, arm)| {
        let body = &simulation.bodies[index as usize];
        let spin =
            simulation.details[index as usize].component.as_ref().map_or(0.0, |body| body.spin);
        hash_numbers(
            seed ^ id_bits(body.id),
            [arm.x, arm.y, body.velocity.x, body.velocity.y, spin, body.inverse_mass],
        )
    })
}
