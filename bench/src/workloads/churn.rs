//! 100,000 particles move and age. In each tick, a tenth are despawned and replaced.

use bevy_ecs::change_detection::DetectChangesMut;
use shipyard::{IntoIter, View, ViewMut};
use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;

type Particle = (Position, Velocity, Health);

fn initial() -> impl ExactSizeIterator<Item = Particle> + Clone {
    (0..100_000).map(creature)
}

fn replacements(count: usize) -> impl ExactSizeIterator<Item = Particle> + Clone {
    (0..count as u32)
        .map(mover)
        .map(|(position, velocity)| (position, velocity, Health { points: 10 }))
}

/// Moves and ages a particle, and returns whether it has expired.
#[inline(always)]
fn age(position: &mut Position, velocity: &Velocity, life: &mut Health) -> bool {
    position.advance(velocity);
    life.points -= 1;
    life.points == 0
}

pub fn step(group: &mut Group, tick: &mut Tick) {
    let mut died = 0;
    group.query_mut::<(EntityId, &mut Position, &Velocity, &mut Health)>().for_each(
        |(id, p, v, life)| {
            if age(p, v, life) {
                tick.despawn(id);
                died += 1;
            }
        },
    );
    replacements(died).for_each(|particle| _ = tick.spawn(particle));
}

fn step_in_bulk(group: &mut Group, tick: &mut Tick) {
    let particles = group.query_mut::<(&mut Position, &Velocity, &mut Health)>();
    let died = tick.despawn_if(particles, |(p, v, life)| age(p, v, life));
    tick.spawn_batch(replacements(died));
}

pub fn cases() -> Vec<Case> {
    let venus = |variant, step: fn(&mut Group, &mut Tick)| {
        let mut engine = engine_with(step);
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
            |(world, dead)| {
                world.for_each::<(sparsey::Entity, &mut Position, &Velocity, &mut Health)>(
                    |(id, p, v, life)| {
                        if age(p, v, life) {
                            dead.push(id);
                        }
                    },
                );
                let died = dead.drain(..).map(|id| world.destroy(id)).filter(|&gone| gone).count();
                world.extend(replacements(died));
            },
            Digest::digest,
        )
    };
    vec![
        venus("singly", step),
        venus("in bulk", step_in_bulk),
        case(
            (HECS, "batch"),
            (hecs, Vec::new()),
            |(world, dead)| {
                let all =
                    world.query_mut::<(hecs::Entity, &mut Position, &Velocity, &mut Health)>();
                all.into_iter().for_each(|(id, p, v, life)| {
                    if age(p, v, life) {
                        dead.push(id);
                    }
                });
                let died = dead.drain(..).filter_map(|id| world.despawn(id).ok()).count();
                world.spawn_batch(replacements(died));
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
                world.spawn_batch(replacements(died));
            },
            Digest::digest,
        ),
        case(
            (SHIPYARD, "bulk"),
            (shipyard, Vec::new()),
            |(world, dead)| {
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
                world.bulk_add_entity(replacements(died));
            },
            Digest::digest,
        ),
        sparsey("grouped", true),
        sparsey("ungrouped", false),
        case(
            (VEC, "retain"),
            initial().collect::<Vec<_>>(),
            |all| {
                all.retain_mut(|(p, v, life)| !age(p, v, life));
                all.extend(replacements(100_000 - all.len()));
            },
            Digest::digest,
        ),
    ]
}
