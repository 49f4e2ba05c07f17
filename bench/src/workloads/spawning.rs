//! Spawns 10,000 entities of four components into a new world. Creating and dropping the world
//! isn't timed.

use shipyard::{EntitiesViewMut, ViewMut};
use venus_ecs::Engine;

use crate::components::*;
use crate::harness::*;

type Actor = (Position, Velocity, Health, Sprite);

#[derive(Default)]
struct Columns((Vec<Position>, Vec<Velocity>, Vec<Health>, Vec<Sprite>));

impl Digest for Columns {
    fn digest(&mut self) -> u64 {
        checksum(self.0.0.iter(), self.0.2.iter())
    }
}

fn actors() -> impl ExactSizeIterator<Item = Actor> + Clone {
    (0..10_000).map(actor)
}

fn in_new_world<W: Digest + 'static>(
    label: (&'static str, &'static str),
    new: fn() -> W,
    run: fn(&mut W),
) -> Case {
    case_with_setup(label, new(), move |world| *world = new(), run, Digest::digest)
}

fn push(Columns((positions, velocities, healths, sprites)): &mut Columns, (p, v, h, s): Actor) {
    positions.push(p);
    velocities.push(v);
    healths.push(h);
    sprites.push(s);
}

pub fn singly() -> Vec<Case> {
    vec![
        in_new_world((VENUS, "spawn"), Engine::new, |engine| {
            actors().for_each(|a| _ = engine.spawn(a))
        }),
        in_new_world((HECS, "spawn"), hecs::World::new, |world| {
            actors().for_each(|a| _ = world.spawn(a))
        }),
        in_new_world((BEVY, "spawn"), bevy_ecs::world::World::new, |world| {
            actors().for_each(|actor| _ = world.spawn(actor));
        }),
        in_new_world((SHIPYARD, "views"), shipyard::World::new, |world| {
            type Views<'v> = (
                ViewMut<'v, Position>,
                ViewMut<'v, Velocity>,
                ViewMut<'v, Health>,
                ViewMut<'v, Sprite>,
            );
            world.run(|mut entities: EntitiesViewMut, (mut p, mut v, mut h, mut s): Views| {
                actors().for_each(|a| _ = entities.add_entity((&mut p, &mut v, &mut h, &mut s), a));
            });
        }),
        in_new_world(
            (SPARSEY, "create"),
            || sparsey_world(|_| {}),
            |world| {
                actors().for_each(|actor| _ = world.create(actor));
            },
        ),
        in_new_world((VEC, "push"), Columns::default, |columns| {
            actors().for_each(|a| push(columns, a))
        }),
    ]
}

pub fn batch() -> Vec<Case> {
    vec![
        in_new_world((VENUS, "batch"), Engine::new, |engine| _ = engine.spawn_batch(actors())),
        in_new_world((HECS, "batch"), hecs::World::new, |world| _ = world.spawn_batch(actors())),
        in_new_world((BEVY, "batch"), bevy_ecs::world::World::new, |world| {
            _ = world.spawn_batch(actors())
        }),
        in_new_world((SHIPYARD, "bulk"), shipyard::World::new, |world| {
            _ = world.bulk_add_entity(actors())
        }),
        in_new_world(
            (SPARSEY, "extend"),
            || sparsey_world(|_| {}),
            |world| _ = world.extend(actors()),
        ),
        in_new_world((VEC, "extend"), Columns::default, |columns| {
            columns.0.extend(actors());
        }),
    ]
}
