//! Reads one component of 100,000 entities by id, in shuffled order.

use shipyard::{Get, View};
use venus_ecs::Engine;

use crate::components::*;
use crate::harness::*;

fn lookup<W: 'static, Id: Copy + 'static>(
    label: (&'static str, &'static str),
    mut world: W,
    spawn: fn(&mut W, (Position, Velocity, Health)) -> Id,
    run: fn(&mut W, &[Id]) -> u32,
) -> Case {
    let mut ids: Vec<Id> = (0..100_000).map(|number| spawn(&mut world, creature(number))).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut ids);
    case(label, (world, 0), move |(world, sum)| *sum = run(world, &ids), |(_, sum)| (*sum).into())
}

pub fn cases() -> Vec<Case> {
    let venus =
        |variant, run| lookup((VENUS, variant), Engine::new(), |engine, c| engine.spawn(c), run);
    let hecs =
        |variant, run| lookup((HECS, variant), hecs::World::new(), |world, c| world.spawn(c), run);
    vec![
        venus("single", |engine, ids| {
            ids.iter().map(|&id| engine.get::<Health>(id).unwrap().points).sum()
        }),
        venus("view", |engine, ids| {
            let view = engine.view::<&Health>();
            ids.iter().map(|&id| view.get(id).unwrap().points).sum()
        }),
        hecs("single get", |world, ids| {
            ids.iter().map(|&id| world.get::<&Health>(id).unwrap().points).sum()
        }),
        hecs("single query", |world, ids| {
            ids.iter().map(|&id| world.query_one_mut::<&Health>(id).unwrap().points).sum()
        }),
        hecs("view", |world, ids| {
            let view = world.view_mut::<&Health>();
            ids.iter().map(|&id| view.get(id).unwrap().points).sum()
        }),
        lookup(
            (BEVY, "single"),
            bevy_ecs::world::World::new(),
            |world, c| world.spawn(c).id(),
            |world, ids| ids.iter().map(|&id| world.get::<Health>(id).unwrap().points).sum(),
        ),
        lookup(
            (BEVY, "view"),
            bevy_ecs::world::World::new(),
            |world, c| world.spawn(c).id(),
            |world, ids| {
                let mut state = world.query::<&Health>();
                let query = state.query(world);
                ids.iter().map(|&id| query.get(id).unwrap().points).sum()
            },
        ),
        lookup(
            (SHIPYARD, "single"),
            shipyard::World::new(),
            |world, c| world.add_entity(c),
            |world, ids| ids.iter().map(|&id| world.get::<&Health>(id).unwrap().points).sum(),
        ),
        lookup(
            (SPARSEY, "single"),
            sparsey_world(|_| {}),
            |world, c| world.create(c),
            |world, ids| {
                ids.iter().map(|&id| world.query_one::<&Health>().get(id).unwrap().points).sum()
            },
        ),
        lookup(
            (SHIPYARD, "view"),
            shipyard::World::new(),
            |world, c| world.add_entity(c),
            |world, ids| {
                world.run(|view: View<Health>| {
                    ids.iter().map(|&id| view.get(id).unwrap().points).sum()
                })
            },
        ),
        lookup(
            (SPARSEY, "view"),
            sparsey_world(|_| {}),
            |world, c| world.create(c),
            |world, ids| {
                let view = world.borrow::<Health>();
                ids.iter().map(|&id| view.get(id).unwrap().points).sum()
            },
        ),
        lookup(
            (VEC, "index"),
            Vec::new(),
            |column, (_, _, health)| {
                column.push(health);
                column.len() - 1
            },
            |column, ids| ids.iter().map(|&id| column[id].points).sum(),
        ),
    ]
}
