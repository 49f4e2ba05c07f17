//! The shooter in hecs, where a system is a loop and events are `Vec`s.

use hecs::{CommandBuffer, Entity, With, World};

use super::game::*;
use super::visit;

pub struct Rest {
    commands: CommandBuffer,
    grid: Grid<Entity>,
    hits: Vec<Hit<Entity>>,
    deaths: Vec<Died>,
    score: u64,
}

pub fn new() -> (World, Rest) {
    let mut world = World::new();
    populate!(|parts| world.spawn(parts));
    let (commands, hits, deaths, score) = Default::default();
    (world, Rest { commands, grid: Grid::new(), hits, deaths, score })
}

pub fn frame<const TUNED: bool>((world, rest): &mut (World, Rest)) {
    macro_rules! run {
        ($name:ident, $a:ident: $A:ident $(, $b:ident: $B:ident)*) => {
            visit::<TUNED, _>(world.query_mut::<(&mut $A, $(&$B),*)>(), |($a, $($b),*)| $name($a $(, $b)*))
        };
    }
    for_plain_systems!(run);

    let Rest { commands, grid, hits, deaths, score } = rest;
    let turrets = world.query_mut::<(&Weapon, &Position, &Angle)>();
    visit::<TUNED, _>(turrets, |(weapon, &position, &angle)| {
        if weapon.wait == 0 {
            with_kind!(weapon.kind, |parts| commands.spawn(parts), bullet(position, angle));
        }
    });
    commands.run_on(world);

    grid.clear();
    let enemies = world.query_mut::<With<(Entity, &Position), &Enemy>>();
    visit::<TUNED, _>(enemies, |(id, position)| grid.insert(id, position));

    let bullets = world.query_mut::<(Entity, &Position, &Bullet)>();
    visit::<TUNED, _>(bullets, |(id, position, bullet)| {
        if grid.collide(position, bullet, |hit| hits.push(hit)) {
            commands.despawn(id);
        }
    });
    commands.run_on(world);

    for hit in hits.drain(..) {
        if let Ok(health) = world.query_one_mut::<&mut Health>(hit.target) {
            health.points = health.points.saturating_sub(hit.damage);
        }
    }

    let enemies = world.query_mut::<(Entity, &Health, &Position, &Enemy)>();
    visit::<TUNED, _>(enemies, |(id, health, &position, enemy)| {
        if health.points == 0 {
            deaths.push(Died { position, number: enemy.number });
            commands.despawn(id);
        }
    });
    commands.run_on(world);

    for died in deaths.iter() {
        burst!(died, |parts| world.spawn(parts));
    }
    for died in deaths.drain(..) {
        *score += u64::from(died.number);
    }

    visit::<TUNED, _>(world.query_mut::<(Entity, &Lifetime)>(), |(id, lifetime)| {
        if lifetime.frames == 0 {
            commands.despawn(id);
        }
    });
    commands.run_on(world);
}

pub fn score((_, rest): &(World, Rest)) -> u64 {
    rest.score
}
