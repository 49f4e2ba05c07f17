//! Measures the undo history in a world of 100,000 entities. Memory use is exact, so missing its
//! target fails the run.

use crate::components::*;
use crate::counting::count;
use crate::harness::{format_time, frame_target, timed};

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
    let with = (0..20).map(|_| timed(|| tick(&mut engine))).min().unwrap();
    engine.stop_history();
    let without = (0..20).map(|_| timed(|| tick(&mut engine))).min().unwrap();
    println!(
        "| a tick that moves every entity: with history; without | {}; {} | |",
        format_time(with),
        format_time(without)
    );
}
