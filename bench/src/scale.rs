//! Measures how costs grow with the number of entities, and with idle layers, types and subsystems.

use std::hint::black_box;

use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;
use crate::workloads::churn;

pub fn report(quick: bool) {
    println!("\n| ns for each entity | 10k | 100k | 1M |\n|---|--:|--:|--:|");
    let sizes = [10_000, 100_000, 1_000_000].map(|count| if quick { count / 100 } else { count });
    let times =
        sizes.map(|count| measure_cases(|| operations(count), 1 + 100_000 / count as usize, quick));
    for (index, name) in
        ["spawn", "move", "get, shuffled", "churn tick", "save", "load"].iter().enumerate()
    {
        let each = times
            .iter()
            .zip(sizes)
            .map(|(times, count)| times[index].best.as_secs_f64() * 1e9 / f64::from(count));
        println!(
            "| {name} | {} |",
            each.map(|ns| format!("{ns:.2}")).collect::<Vec<_>>().join(" | ")
        );
    }

    type Build = fn() -> Engine;
    let worlds: [(&str, Build); 10] = [
        ("100 entities in one table", || with_movers(1)),
        ("the same, after 1,000 other layers were emptied", || {
            let mut engine = with_movers(1001);
            for layer in 1..1001 {
                engine.clear_layer(layer);
            }
            engine
        }),
        ("the same, beside 200 other component types in 200 tables", || {
            let mut engine = with_types(|engine, kind| _ = engine.spawn(kind));
            engine.spawn_batch((0..100).map(mover));
            engine
        }),
        ("the same, with 100 subsystems that match nothing", || {
            let mut engine = with_movers(1);
            for number in 0..100 {
                engine.add_subsystem(each::<&Sprite>(&number.to_string(), |_, _| Ok(()))).unwrap();
            }
            engine
        }),
        ("the same, by each of 100 subsystems", || {
            let mut engine = with_movers(1);
            for number in 1..100 {
                engine
                    .add_subsystem_with(
                        StepWith(move_all),
                        Options::new().named(&number.to_string()),
                    )
                    .unwrap();
            }
            engine
        }),
        ("100 entities in each of 200 tables, of 200 types", || {
            with_types(|engine, kind| {
                for (position, velocity) in (0..100).map(mover) {
                    engine.spawn(kind.clone().with(position).with(velocity));
                }
            })
        }),
        ("100 entities on each of 10 layers", || with_movers(10)),
        ("100 entities on each of 1,000 layers", || with_movers(1000)),
        ("a new layer every tick, from tick 256", scrolling_game),
        ("a new layer every tick, from tick 100,000", || {
            let mut engine = scrolling_game();
            (256..100_000).for_each(|_| tick(&mut engine));
            engine
        }),
    ];
    let cases = || {
        let ticks = |engine: &mut Engine| (0..256).for_each(|_| tick(engine));
        let warm = |build: Build| {
            let mut engine = build();
            ticks(&mut engine);
            engine
        };
        worlds.iter().map(|&(_, build)| case((VENUS, ""), warm(build), ticks, |_| 0)).collect()
    };
    println!("\n| one tick that moves | time |\n|---|--:|");
    for ((name, _), time) in worlds.iter().zip(measure_cases(cases, 3, quick)) {
        println!("| {name} | {} |", format_time(time.best / 256));
    }
}

/// Returns a case for each operation. Their results differ, so only entity counts are compared.
fn operations(count: u32) -> Vec<Case> {
    let filled = |mut engine: Engine| {
        engine.spawn_batch((0..count).map(creature));
        engine
    };
    let size = |engine: &mut Engine| engine.len() as u64;
    let mut ids: Vec<_> = filled(Engine::new()).ids().collect();
    fastrand::Rng::with_seed(3).shuffle(&mut ids);
    let text = filled(Engine::new()).serialize().unwrap();
    let label = (VENUS, "");
    let reset = |engine: &mut Engine| *engine = Engine::new();
    vec![
        case_with_setup(
            label,
            Engine::new(),
            reset,
            move |engine| (0..count).for_each(|n| _ = engine.spawn(creature(n))),
            size,
        ),
        case(label, filled(engine_with(move_all)), tick, size),
        case(
            label,
            filled(Engine::new()),
            move |engine| {
                black_box(
                    ids.iter().map(|&id| engine.get::<Health>(id).unwrap().points).sum::<u32>(),
                );
            },
            size,
        ),
        case(label, filled(engine_with(churn::step)), tick, size),
        case(
            label,
            filled(Engine::new()),
            |engine| drop(black_box(engine.serialize().unwrap())),
            size,
        ),
        case_with_setup(
            label,
            Engine::new(),
            reset,
            move |engine| engine.deserialize(&text).unwrap(),
            size,
        ),
    ]
}

fn with_movers(layers: i32) -> Engine {
    let mut engine = engine_with(move_all);
    for layer in 0..layers {
        engine.spawn_batch_on(layer, (0..100).map(mover));
    }
    engine
}

/// Calls `fill` 200 times, each time with an `Entity` that has a different marker type.
fn with_types(fill: fn(&mut Engine, Entity)) -> Engine {
    let mut engine = engine_with(move_all);
    macro_rules! spawn {
        ($($tens:literal)*) => { $(spawn!($tens: 0 1 2 3 4 5 6 7 8 9);)* };
        ($tens:literal: $($ones:literal)*) => { $(fill(&mut engine, Entity::new().with(Kind::<{ $tens * 10 + $ones }>));)* };
    }
    spawn!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    engine
}

/// Returns a game of ten entities, all of which move up a layer in every tick.
pub fn scrolling_game() -> Engine {
    let mut engine = engine_with(|group, tick| {
        group.ids().for_each(|id| tick.set_layer(id, group.layer() + 1));
    });
    engine.spawn_batch((0..10).map(mover));
    engine
}
