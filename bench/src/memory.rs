//! Counts bytes and allocations. The counts are exact, so a missed target fails the run.

use venus_ecs::prelude::*;

use crate::components::*;
use crate::counting::count;
use crate::scale::scrolling_game;
use crate::workloads::{changes, churn, events, timers};

pub fn report(quick: bool) {
    println!("\n| memory | measured | target |\n|---|--:|--:|");
    let line = |what: &str, measured: f64, target: f64| {
        println!("| {what} | {measured:.0} | {target} |");
        assert!(measured <= target, "{what}: over the target");
    };

    // A power of two, so that no buffer has spare capacity.
    const ENTITIES: u32 = 1 << 17;
    let overhead = |bytes: isize| {
        bytes as f64 / f64::from(ENTITIES) - size_of::<(Position, Velocity)>() as f64
    };
    let (spawned, mut engine) = count(|| {
        let mut engine = engine_with(|group, tick| _ = tick.despawn(group.ids().last().unwrap()));
        for number in 0..ENTITIES {
            engine.spawn(mover(number));
        }
        engine
    });
    line("bytes of overhead for each entity", overhead(spawned.kept), 32.0);
    let queued = count(|| tick(&mut engine)).0;
    line("the same, once subsystems despawn", overhead(spawned.kept + queued.kept), 32.0);

    let mut engine = engine_with(churn::step);
    engine.spawn_batch((0..10_000).map(creature));
    events::add_emitter_and_readers(&mut engine, 1000);
    let toggle = each::<(EntityId, &Health)>("toggle", |(id, health), tick| {
        match health.points {
            7 => tick.add(id, Sprite { sheet: 0, frame: 0 }),
            3 => tick.remove::<Sprite>(id),
            _ => {}
        }
        Ok(())
    });
    engine.add_subsystem(toggle).unwrap();
    (0..200).for_each(|_| tick(&mut engine));
    let steady = count(|| (0..1000).for_each(|_| tick(&mut engine))).0;
    line(
        "allocations in 1,000 steady ticks with events, churn, adds and removes",
        steady.allocations as f64,
        0.0,
    );

    let mut engine = changes::game(changes::write_through_view);
    timers::start(&mut engine);
    (0..200).for_each(|_| tick(&mut engine));
    let steady = count(|| (0..1000).for_each(|_| tick(&mut engine))).0;
    line(
        "allocations in 1,000 steady ticks with change detection and waiting timers",
        steady.allocations as f64,
        0.0,
    );

    let mut engine = scrolling_game();
    (0..10_240).for_each(|_| tick(&mut engine));
    let later =
        count(|| (0..if quick { 10_240 } else { 102_400 }).for_each(|_| tick(&mut engine))).0;
    line("bytes gained by a game that takes a new layer every tick", later.kept.max(0) as f64, 0.0);

    for entities in [100_000, 1_000_000] {
        let mut engine = Engine::new();
        engine.spawn_batch((0..entities).map(creature));
        engine.save_settings_mut().read_back = false;
        let text = engine.serialize().unwrap();
        let peak = count(|| Engine::new().deserialize(&text).unwrap()).0.peak as f64;
        println!(
            "| peak bytes of a load for each byte of the file, {entities} entities | {:.1} | |",
            peak / text.len() as f64
        );
    }
}
