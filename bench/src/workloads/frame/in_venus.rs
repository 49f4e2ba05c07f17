//! The shooter in venus-ecs.

use std::collections::BTreeSet;

use venus_ecs::prelude::*;
use venus_ecs::{each_tick, on_event};

use super::game::*;

#[derive(Clone, Component)]
struct Enemies(Grid<EntityId>);

#[derive(Clone, Component)]
struct Score(u64);

pub fn new() -> Engine {
    let mut engine = Engine::new();
    engine.insert_resource(Enemies(Grid::new()));
    engine.insert_resource(Score(0));
    add_subsystems(&mut engine).unwrap();
    populate!(|parts| engine.spawn(parts));
    engine
}

fn add_subsystems(engine: &mut Engine) -> Result<()> {
    macro_rules! add {
        ($name:ident, $a:ident: $A:ident $(, $b:ident: $B:ident)*) => {
            engine.add_subsystem(each::<(&mut $A, $(&$B),*)>(stringify!($name), |($a, $($b),*), _| {
                $name($a $(, $b)*);
                Ok(())
            }))?
        };
    }
    for_plain_systems!(add);

    engine.add_subsystem(each::<(&Weapon, &Position, &Angle)>(
        "fire",
        |(weapon, &position, &angle), tick| {
            if weapon.wait == 0 {
                with_kind!(weapon.kind, |parts| tick.spawn(parts), bullet(position, angle));
            }
            Ok(())
        },
    ))?;
    engine.add_subsystem(each_tick("index", |entities, tick| {
        let Enemies(grid) = tick.resource_mut()?;
        grid.clear();
        for (id, position, ()) in entities.query::<(EntityId, &Position, With<Enemy>)>() {
            grid.insert(id, position);
        }
        Ok(())
    }))?;
    engine.add_subsystem(each_tick("collide", |entities, tick| {
        let (Enemies(grid), queue) = tick.split::<&Enemies>()?;
        for (id, position, bullet) in entities.query::<(EntityId, &Position, &Bullet)>() {
            if grid.collide(position, bullet, |hit| queue.emit(hit)) {
                queue.despawn(id);
            }
        }
        Ok(())
    }))?;
    engine.add_subsystem(on_event("damage", |hit: &Hit<EntityId>, entities, _| {
        if let Some(health) = entities.get_mut::<Health>(hit.target) {
            health.points = health.points.saturating_sub(hit.damage);
        }
        Ok(())
    }))?;
    engine.add_subsystem(each::<(EntityId, &Health, &Position, &Enemy)>(
        "die",
        |(id, health, &position, enemy), tick| {
            if health.points == 0 {
                tick.despawn_with(id, Died { position, number: enemy.number });
            }
            Ok(())
        },
    ))?;
    engine.add_subsystem(on_event("burst", |died: &Died, _, tick| {
        burst!(died, |parts| tick.spawn(parts));
        Ok(())
    }))?;
    engine.add_subsystem(on_event("score", |died: &Died, _, tick| {
        tick.resource_mut::<Score>()?.0 += u64::from(died.number);
        Ok(())
    }))?;
    engine.add_subsystem(each::<(EntityId, &Lifetime)>("expire", |(id, lifetime), tick| {
        if lifetime.frames == 0 {
            tick.despawn(id);
        }
        Ok(())
    }))?;
    Ok(())
}

pub fn score(engine: &Engine) -> u64 {
    engine.resource::<Score>().unwrap().0
}

/// Checks that the game has the size that the results claim.
pub fn check_size(frames: usize) {
    let mut engine = new();
    (0..frames).for_each(|_| crate::components::tick(&mut engine));
    let archetype = |id| engine.entity(id).unwrap().components().map(|c| c.name()).collect();
    let archetypes: BTreeSet<Vec<_>> = engine.ids().map(archetype).collect();
    assert_eq!((engine.subsystem_names().count(), archetypes.len()), (30, 50));
    assert!((19_000..21_000).contains(&engine.len()), "there are {} entities", engine.len());
}
