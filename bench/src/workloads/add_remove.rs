//! Adds a component to each of 10,000 entities, then removes it from each.

use shipyard::{AddComponent, Remove, ViewMut};
use venus_ecs::Engine;

use crate::components::*;
use crate::harness::*;

/// Creates a case whose result is the sum of the removed values.
fn add_remove<W: 'static, Id: Copy + 'static>(
    label: (&'static str, &'static str),
    mut world: W,
    mut spawn: impl FnMut(&mut W, (Position, Velocity)) -> Id,
    mut run: impl FnMut(&mut W, &[Id]) -> u32 + 'static,
) -> Case {
    let ids: Vec<Id> = (0..10_000).map(|number| spawn(&mut world, mover(number))).collect();
    case(label, (world, 0), move |(world, sum)| *sum = run(world, &ids), |(_, sum)| (*sum).into())
}

fn with_health<Id: Copy>(ids: &[Id]) -> impl Iterator<Item = (Id, Health)> {
    ids.iter().copied().zip((0..).map(|points| Health { points }))
}

#[derive(Clone, venus_ecs::Component)]
#[component(sparse)]
struct Sparse(Health);

pub fn cases() -> Vec<Case> {
    vec![
        add_remove(
            (VENUS, "sparse"),
            Engine::new(),
            |engine, mover| engine.spawn(mover),
            |engine, ids| {
                with_health(ids)
                    .for_each(|(id, health)| _ = engine.add(id, Sparse(health)).unwrap());
                ids.iter().map(|&id| engine.remove::<Sparse>(id).unwrap().0.points).sum()
            },
        ),
        add_remove(
            (VENUS, "dense"),
            Engine::new(),
            |engine, mover| engine.spawn(mover),
            |engine, ids| {
                with_health(ids).for_each(|(id, health)| _ = engine.add(id, health).unwrap());
                ids.iter().map(|&id| engine.remove::<Health>(id).unwrap().points).sum()
            },
        ),
        add_remove(
            (HECS, "one"),
            hecs::World::new(),
            |world, mover| world.spawn(mover),
            |world, ids| {
                with_health(ids).for_each(|(id, health)| world.insert_one(id, health).unwrap());
                ids.iter().map(|&id| world.remove_one::<Health>(id).unwrap().points).sum()
            },
        ),
        add_remove(
            (BEVY, "table"),
            bevy_ecs::world::World::new(),
            |world, mover| world.spawn(mover).id(),
            |world, ids| {
                world.clear_trackers();
                world.insert_batch(with_health(ids));
                ids.iter().map(|&id| world.entity_mut(id).take::<Health>().unwrap().points).sum()
            },
        ),
        add_remove(
            (SHIPYARD, "view"),
            shipyard::World::new(),
            |world, mover| world.add_entity(mover),
            |world, ids| {
                world.run(|mut view: ViewMut<Health>| {
                    with_health(ids)
                        .for_each(|(id, health)| view.add_component_unchecked(id, health));
                    ids.iter().map(|&id| view.remove(id).unwrap().points).sum()
                })
            },
        ),
        add_remove(
            (SPARSEY, "ungrouped"),
            sparsey_world(|_| {}),
            |world, mover| world.create(mover),
            |world, ids| {
                with_health(ids).for_each(|(id, health)| assert!(world.insert(id, (health,))));
                ids.iter().map(|&id| world.remove::<(Health,)>(id).0.unwrap().points).sum()
            },
        ),
        add_remove(
            (VEC, "of options"),
            Vec::<Option<Health>>::new(),
            |column, _| {
                column.push(None);
                column.len() - 1
            },
            |column, ids| {
                with_health(ids).for_each(|(id, health)| column[id] = Some(health));
                ids.iter().map(|&id| column[id].take().unwrap().points).sum()
            },
        ),
    ]
}
