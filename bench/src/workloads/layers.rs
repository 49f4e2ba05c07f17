//! Moves 100,000 entities a layer at a time. The peers have no layers, so they either filter by a
//! `Layer` component, or keep a list of ids for each layer. Keeping the lists isn't timed.

use bevy_ecs::change_detection::DetectChangesMut;
use shipyard::{Get, IntoIter, View, ViewMut};

use super::moving::{hecs_for_each, move_slices};
use crate::components::*;
use crate::harness::*;

const LAYERS: usize = 8;

/// One world for each layer is as fast as layers, but ids and queries can't span the worlds, and
/// an entity can't keep its id when it changes layer.
pub const SEPARATE_WORLDS: &str = "hecs, 8 worlds";

/// Spawns the entities with `spawn`, and returns their ids by layer.
fn fill<Id>(mut spawn: impl FnMut((Position, Velocity, Layer)) -> Id) -> [Vec<Id>; LAYERS] {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ids: [Vec<Id>; LAYERS] = Default::default();
    for (position, velocity) in (0..100_000).map(mover) {
        let layer = rng.usize(..LAYERS);
        ids[layer].push(spawn((position, velocity, Layer { number: layer as i32 })));
    }
    ids
}

pub fn cases() -> Vec<Case> {
    let mut engine = engine_with(move_all);
    fill(|(position, velocity, layer)| engine.spawn_on(layer.number, (position, velocity)));
    let hecs = || {
        let mut world = hecs::World::new();
        let ids = fill(|components| world.spawn(components));
        (world, ids)
    };
    let mut bevy = bevy_ecs::world::World::new();
    let bevy_ids = fill(|components| bevy.spawn(components).id());
    let mut bevy_query = bevy.query::<(&mut Position, &Velocity)>();
    let shipyard = || {
        let mut world = shipyard::World::new();
        let ids = fill(|components| world.add_entity(components));
        (world, ids)
    };
    let sparsey = || {
        let mut world =
            sparsey_world(|builder| _ = builder.add_group::<(Position, Velocity, Layer)>());
        let ids = fill(|components| world.create(components));
        (world, ids)
    };
    let columns: Vec<(Vec<Position>, Vec<Velocity>)> =
        fill(|(position, velocity, _)| (position, velocity))
            .map(|all| all.into_iter().unzip())
            .into();
    let worlds = fill(|(position, velocity, _)| (position, velocity)).map(|movers| {
        let mut world = hecs::World::new();
        world.spawn_batch(movers);
        world
    });
    let on = |layer: usize| {
        move |(position, velocity, own): (&mut Position, &Velocity, &Layer)| {
            if own.number == layer as i32 {
                position.advance(velocity);
            }
        }
    };
    vec![
        case((VENUS, "layers"), engine, tick, Digest::digest),
        case(
            (SEPARATE_WORLDS, "for_each"),
            worlds,
            |worlds| worlds.iter_mut().for_each(hecs_for_each),
            |worlds| worlds.iter_mut().map(Digest::digest).sum(),
        ),
        case(
            (HECS, "filter"),
            hecs(),
            move |(world, _)| {
                for layer in 0..LAYERS {
                    world
                        .query_mut::<(&mut Position, &Velocity, &Layer)>()
                        .into_iter()
                        .for_each(on(layer));
                }
            },
            Digest::digest,
        ),
        case(
            (HECS, "id lists"),
            hecs(),
            |(world, ids)| {
                let mut view = world.view_mut::<(&mut Position, &Velocity)>();
                for &id in ids.iter().flatten() {
                    let (position, velocity) = view.get_mut(id).unwrap();
                    position.advance(velocity);
                }
            },
            Digest::digest,
        ),
        case(
            (BEVY, "id lists"),
            (bevy, bevy_ids),
            move |(world, ids)| {
                let mut query = bevy_query.query_mut(world);
                for &id in ids.iter().flatten() {
                    let (mut position, velocity) = query.get_mut(id).unwrap();
                    position.bypass_change_detection().advance(velocity);
                }
            },
            Digest::digest,
        ),
        case(
            (SHIPYARD, "filter"),
            shipyard(),
            move |(world, _)| {
                world.run(|mut p: ViewMut<Position>, v: View<Velocity>, l: View<Layer>| {
                    (0..LAYERS).for_each(|layer| (&mut p, &v, &l).iter().for_each(on(layer)));
                });
            },
            Digest::digest,
        ),
        case(
            (SHIPYARD, "id lists"),
            shipyard(),
            |(world, ids)| {
                world.run(|mut p: ViewMut<Position>, v: View<Velocity>| {
                    for &id in ids.iter().flatten() {
                        let (mut position, velocity) = (&mut p, &v).get(id).unwrap();
                        position.advance(velocity);
                    }
                });
            },
            Digest::digest,
        ),
        case(
            (SPARSEY, "filter"),
            sparsey(),
            move |(world, _)| {
                (0..LAYERS).for_each(|layer| {
                    world.for_each::<(&mut Position, &Velocity, &Layer)>(on(layer))
                });
            },
            Digest::digest,
        ),
        case(
            (SPARSEY, "id lists"),
            sparsey(),
            |(world, ids)| {
                let mut query = world.query_one::<(&mut Position, &Velocity)>();
                for &id in ids.iter().flatten() {
                    let (position, velocity) = query.get(id).unwrap();
                    position.advance(velocity);
                }
            },
            Digest::digest,
        ),
        case(
            (VEC, "a pair per layer"),
            columns,
            |layers| layers.iter_mut().for_each(|(p, v)| move_slices(p, v)),
            |layers| layers.iter_mut().map(Digest::digest).sum(),
        ),
    ]
}
