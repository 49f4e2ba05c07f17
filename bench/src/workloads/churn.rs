//! 100,000 particles move and age. In each tick, a tenth are despawned and replaced. They live for
//! 10 ticks, or for 1 to 19 at random, so that the processor can't predict which ones expire.

use bevy_ecs::change_detection::DetectChangesMut;
use shipyard::{IntoIter, View, ViewMut};
use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;

type Particle = (Position, Velocity, Health);

fn initial() -> impl ExactSizeIterator<Item = Particle> + Clone {
    (0..100_000).map(creature)
}

fn replacements(count: usize, is_random: bool) -> impl ExactSizeIterator<Item = Particle> + Clone {
    (0..count as u32).map(move |number| {
        let mixed = number.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
        let points = if is_random { 1 + (mixed >> 16) % 19 } else { 10 };
        let (position, velocity) = mover(number);
        (position, velocity, Health { points })
    })
}

/// Moves and ages a particle, and returns whether it has expired.
#[inline(always)]
fn age(position: &mut Position, velocity: &Velocity, life: &mut Health) -> bool {
    position.advance(velocity);
    life.points -= 1;
    life.points == 0
}

pub fn step(group: &mut Group, tick: &mut Tick) {
    step_singly(group, tick, false);
}

fn step_singly(group: &mut Group, tick: &mut Tick, is_random: bool) {
    let mut died = 0;
    group.query_mut::<(EntityId, &mut Position, &Velocity, &mut Health)>().for_each(
        |(id, p, v, life)| {
            if age(p, v, life) {
                tick.despawn(id);
                died += 1;
            }
        },
    );
    replacements(died, is_random).for_each(|particle| _ = tick.spawn(particle));
}

fn step_in_bulk(group: &mut Group, tick: &mut Tick, is_random: bool) {
    let particles = group.query_mut::<(&mut Position, &Velocity, &mut Health)>();
    let died = tick.despawn_if(particles, |(p, v, life)| age(p, v, life));
    tick.spawn_batch(replacements(died, is_random));
}

pub fn cases(is_random: bool) -> Vec<Case> {
    let venus = |variant, step: fn(&mut Group, &mut Tick, bool)| {
        let mut engine = engine_with(move |group, tick| step(group, tick, is_random));
        engine.spawn_batch(initial());
        case((VENUS, variant), engine, tick, Digest::digest)
    };
    let mut hecs = hecs::World::new();
    hecs.spawn_batch(initial());
    let mut bevy = bevy_ecs::world::World::new();
    bevy.spawn_batch(initial());
    let mut bevy_query =
        bevy.query::<(bevy_ecs::entity::Entity, &mut Position, &Velocity, &mut Health)>();
    let mut shipyard = shipyard::World::new();
    shipyard.bulk_add_entity(initial());
    let sparsey = |variant, grouped: bool| {
        let mut world = sparsey_world(|builder| {
            if grouped {
                builder.add_group::<(Position, Velocity, Health)>();
            }
        });
        world.extend(initial());
        case(
            (SPARSEY, variant),
            (world, Vec::new()),
            move |(world, dead)| {
                world.for_each::<(sparsey::Entity, &mut Position, &Velocity, &mut Health)>(
                    |(id, p, v, life)| {
                        if age(p, v, life) {
                            dead.push(id);
                        }
                    },
                );
                let died = dead.drain(..).map(|id| world.destroy(id)).filter(|&gone| gone).count();
                world.extend(replacements(died, is_random));
            },
            Digest::digest,
        )
    };
    vec![
        venus("singly", step_singly),
        venus("in bulk", step_in_bulk),
        case(
            (HECS, "batch"),
            (hecs, Vec::new()),
            move |(world, dead)| {
                let all =
                    world.query_mut::<(hecs::Entity, &mut Position, &Velocity, &mut Health)>();
                all.into_iter().for_each(|(id, p, v, life)| {
                    if age(p, v, life) {
                        dead.push(id);
                    }
                });
                let died = dead.drain(..).filter_map(|id| world.despawn(id).ok()).count();
                world.spawn_batch(replacements(died, is_random));
            },
            Digest::digest,
        ),
        case(
            (BEVY, "batch"),
            (bevy, Vec::new()),
            move |(world, dead)| {
                bevy_query.iter_mut(world).for_each(|(id, mut p, v, mut life)| {
                    if age(p.bypass_change_detection(), v, life.bypass_change_detection()) {
                        dead.push(id);
                    }
                });
                let died = dead.drain(..).filter(|&id| world.despawn(id)).count();
                world.clear_trackers();
                world.spawn_batch(replacements(died, is_random));
            },
            Digest::digest,
        ),
        case(
            (SHIPYARD, "bulk"),
            (shipyard, Vec::new()),
            move |(world, dead)| {
                world.run(
                    |mut p: ViewMut<Position>, v: View<Velocity>, mut life: ViewMut<Health>| {
                        (&mut p, &v, &mut life).iter().with_id().for_each(|(id, (p, v, life))| {
                            if age(p, v, life) {
                                dead.push(id);
                            }
                        });
                    },
                );
                let died = dead.drain(..).filter(|&id| world.delete_entity(id)).count();
                world.bulk_add_entity(replacements(died, is_random));
            },
            Digest::digest,
        ),
        sparsey("grouped", true),
        sparsey("ungrouped", false),
        case(
            (VEC, "retain"),
            initial().collect::<Vec<_>>(),
            move |all| {
                all.retain_mut(|(p, v, life)| !age(p, v, life));
                all.extend(replacements(100_000 - all.len(), is_random));
            },
            Digest::digest,
        ),
    ]
}
