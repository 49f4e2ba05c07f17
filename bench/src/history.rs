//! Measures the undo history in a world of 100,000 entities. Memory use is exact, so missing its
//! target fails the run.

use std::time::Duration;

use crate::components::*;
use crate::counting::count;
use crate::harness::{format_time, frame_target, timed};

const TICK_TARGET: Duration = Duration::from_micros(500);

pub fn report(_: bool) {
    let mut engine = engine_with(move_all);
    let ids = engine.spawn_batch((0..100_000).map(actor));
    let (copy, before) = (count(|| engine.snapshot()).0.kept, engine.checksum().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    let (history, ()) = count(|| {
        engine.start_history(usize::MAX);
        for (number, &id) in (0..1000).zip(ids.iter().step_by(97)) {
            engine.edit("edit", |engine| match number % 5 {
                0 => engine.get_mut::<Position>(id).unwrap().x = rng.f32(),
                1 => _ = engine.remove::<Sprite>(id),
                2 => engine.set_layer(id, rng.i32(1..4)).unwrap(),
                3 => _ = engine.clone_entity(id),
                _ => _ = engine.despawn(id),
            });
        }
    });
    let counted = engine.history_bytes();
    let mut undos: Vec<_> = (0..1000).map(|_| timed(|| assert!(engine.undo()))).collect();
    assert_eq!(engine.checksum().unwrap(), before, "undo didn't restore the world");
    undos.sort();

    let copies = history.kept as f64 / copy as f64;
    assert!(copies < 3.0, "history takes {copies} copies of the world");
    println!("\n| history, in a world of 100k | measured | target |\n|---|--:|--:|");
    println!("| memory after 1,000 edits by id, in copies of the world | {copies:.2} | 3 |");
    println!("| bytes for each edit, as the budget counts them | {} | |", counted / 1000);
    println!(
        "| one undo: median; slowest | {}; {} | {} |",
        format_time(undos[500]),
        format_time(undos[999]),
        frame_target(undos[999])
    );
    engine.start_history(64 << 20);
    let mut fastest = |ticks| (0..ticks).map(|_| timed(|| tick(&mut engine))).min().unwrap();
    // The budget holds about 80 ticks. Until it is full, each one takes new memory from the system.
    let (growing, full) = (fastest(20), fastest(200));
    engine.stop_history();
    let without = (0..20).map(|_| timed(|| tick(&mut engine))).min().unwrap();
    for (label, time) in [("while history grows", growing), ("once its budget is full", full)] {
        let verdict = if time > TICK_TARGET { ", **missed**" } else { "" };
        let (time, target) = (format_time(time), format_time(TICK_TARGET));
        println!("| a tick that moves every entity, {label} | {time} | {target}{verdict} |");
    }
    println!("| the same, without history | {} | |", format_time(without));
}
