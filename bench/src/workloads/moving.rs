//! Adds each velocity to its position.

use bevy_ecs::change_detection::DetectChangesMut;
use shipyard::{IntoIter, View, ViewMut};
use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;

pub fn cases(count: u32) -> Vec<Case> {
    let movers = move || (0..count).map(mover);
    let venus = |variant, step: fn(&mut Group, &mut Tick)| {
        let mut engine = engine_with(step);
        engine.spawn_batch(movers());
        case((VENUS, variant), engine, tick, Digest::digest)
    };
    let hecs = |variant, run: fn(&mut hecs::World)| {
        let mut world = hecs::World::new();
        world.spawn_batch(movers());
        case((HECS, variant), world, run, Digest::digest)
    };
    let bevy = |variant, run: fn(&mut (bevy_ecs::world::World, BevyQuery))| {
        let mut world = bevy_ecs::world::World::new();
        world.spawn_batch(movers());
        let query = world.query();
        case((BEVY, variant), (world, query), run, Digest::digest)
    };
    let shipyard = |variant, system: fn(ViewMut<Position>, View<Velocity>)| {
        let mut world = shipyard::World::new();
        world.bulk_add_entity(movers());
        case((SHIPYARD, variant), world, move |world| world.run(system), Digest::digest)
    };
    let sparsey = |variant, run: fn(&mut sparsey::World)| {
        let mut world = sparsey_world(|builder| _ = builder.add_group::<(Position, Velocity)>());
        world.extend(movers());
        case((SPARSEY, variant), world, run, Digest::digest)
    };
    let columns: (Vec<Position>, Vec<Velocity>) = movers().unzip();
    vec![
        venus("for_each", move_all),
        venus("slices", |group, _| {
            for (positions, velocities) in group.slices_mut::<(&mut Position, &Velocity)>() {
                move_slices(positions, velocities);
            }
        }),
        venus("loop", |group, _| {
            for (position, velocity) in group.query_mut::<(&mut Position, &Velocity)>() {
                position.advance(velocity);
            }
        }),
        hecs("for_each", hecs_for_each),
        hecs("slices", hecs_slices),
        hecs("loop", hecs_loop),
        bevy("for_each", |(world, query)| {
            query.iter_mut(world).for_each(|(mut p, v)| p.bypass_change_detection().advance(v));
        }),
        bevy("slices", |(world, query)| {
            for (mut positions, velocities) in query.contiguous_iter_mut(world).unwrap() {
                move_slices(positions.bypass_change_detection(), velocities);
            }
        }),
        bevy("loop", |(world, query)| {
            for (mut position, velocity) in query.iter_mut(world) {
                position.bypass_change_detection().advance(velocity);
            }
        }),
        shipyard("for_each", |mut p, v| (&mut p, &v).iter().for_each(|(p, v)| p.advance(v))),
        shipyard("loop", |mut positions, velocities| {
            for (position, velocity) in (&mut positions, &velocities).iter() {
                position.advance(velocity);
            }
        }),
        sparsey("for_each", |world| {
            world.for_each::<(&mut Position, &Velocity)>(|(p, v)| p.advance(v))
        }),
        sparsey("slices", |world| {
            let mut query = world.query_all::<(&mut Position, &Velocity)>();
            let (positions, velocities) = query.slice().unwrap();
            move_slices(positions, velocities);
        }),
        sparsey("loop", |world| {
            for (position, velocity) in world.query_all::<(&mut Position, &Velocity)>().iter() {
                position.advance(velocity);
            }
        }),
        case((VEC, "zip"), columns, |(p, v)| move_slices(p, v), Digest::digest),
    ]
}

type BevyQuery = bevy_ecs::query::QueryState<(&'static mut Position, &'static Velocity)>;

#[inline(always)]
pub fn move_slices(positions: &mut [Position], velocities: &[Velocity]) {
    positions.iter_mut().zip(velocities).for_each(|(p, v)| p.advance(v));
}

pub fn hecs_for_each(world: &mut hecs::World) {
    world.query_mut::<(&mut Position, &Velocity)>().into_iter().for_each(|(p, v)| p.advance(v));
}

fn hecs_loop(world: &mut hecs::World) {
    for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
        position.advance(velocity);
    }
}

fn hecs_slices(world: &mut hecs::World) {
    for table in world.archetypes() {
        if let (Some(mut p), Some(v)) = (table.get::<&mut Position>(), table.get::<&Velocity>()) {
            move_slices(&mut p, &v);
        }
    }
}

/// Moves 26 archetype tables of 20 entities 100 times, since a single pass is too short to time.
pub fn small_tables() -> Vec<Case> {
    fn hundred<S>(mut run: impl FnMut(&mut S)) -> impl FnMut(&mut S) {
        move |state| (0..100).for_each(|_| run(std::hint::black_box(state)))
    }
    macro_rules! filled {
        ($world:expr, $spawn:ident) => {
            filled!($world, $spawn, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
        };
        ($world:expr, $spawn:ident, $($kind:literal)*) => {{
            let mut world = $world;
            $(for (position, velocity) in (0..20).map(|number| mover($kind * 20 + number)) {
                world.$spawn((position, velocity, Kind::<$kind>));
            })*
            world
        }};
    }
    let hecs = |variant, run: fn(&mut hecs::World)| {
        case((HECS, variant), filled!(hecs::World::new(), spawn), hundred(run), Digest::digest)
    };
    let prepared = hecs::PreparedQuery::<(&mut Position, &Velocity)>::new();
    let mut bevy = filled!(bevy_ecs::world::World::new(), spawn);
    let bevy_query: BevyQuery = bevy.query();
    let mut sparsey = sparsey_world(|builder| _ = builder.add_group::<(Position, Velocity)>());
    // Sparse sets have no tables, so other components make no difference to them.
    sparsey.extend((0..26 * 20).map(mover));
    let mut shipyard = shipyard::World::new();
    shipyard.bulk_add_entity((0..26 * 20).map(mover));
    let columns: (Vec<Position>, Vec<Velocity>) = (0..26 * 20).map(mover).unzip();
    vec![
        case(
            (VENUS, "for_each"),
            filled!(engine_with(move_all), spawn),
            hundred(tick),
            Digest::digest,
        ),
        hecs("for_each", hecs_for_each),
        hecs("loop", hecs_loop),
        hecs("slices", hecs_slices),
        case(
            (HECS, "prepared"),
            (filled!(hecs::World::new(), spawn), prepared),
            hundred(
                |(world, query): &mut (
                    hecs::World,
                    hecs::PreparedQuery<(&mut Position, &Velocity)>,
                )| {
                    query.query_mut(world).for_each(|(p, v)| p.advance(v));
                },
            ),
            Digest::digest,
        ),
        case(
            (BEVY, "for_each"),
            (bevy, bevy_query),
            hundred(|(world, query): &mut (bevy_ecs::world::World, BevyQuery)| {
                query.iter_mut(world).for_each(|(mut p, v)| p.bypass_change_detection().advance(v));
            }),
            Digest::digest,
        ),
        case(
            (SHIPYARD, "for_each"),
            shipyard,
            hundred(|world: &mut shipyard::World| {
                world.run(|mut p: ViewMut<Position>, v: View<Velocity>| {
                    (&mut p, &v).iter().for_each(|(p, v)| p.advance(v));
                });
            }),
            Digest::digest,
        ),
        case(
            (SPARSEY, "for_each"),
            sparsey,
            hundred(|world: &mut sparsey::World| {
                world.for_each::<(&mut Position, &Velocity)>(|(p, v)| p.advance(v));
            }),
            Digest::digest,
        ),
        case(
            (VEC, "zip"),
            columns,
            hundred(|(p, v): &mut (Vec<Position>, Vec<Velocity>)| move_slices(p, v)),
            Digest::digest,
        ),
    ]
}
