//! Interrupts the game of `flow_game.rs` after every tick and every edit from the loop, and expects
//! the saves of a straight run.

use std::sync::LazyLock;

use fastrand::Rng;
use venus_ecs::{Replay, States, TimerOptions};

use super::flow_game::{Happened, game};
use crate::common::*;
use crate::flow_types::*;
use crate::replays::scratch;

const TICKS: u32 = 40;
const SEEDS: u64 = 3;

/// One direct call from the game loop.
fn edit(engine: &mut Engine, rng: &mut Rng) -> Result<()> {
    let ids: Vec<_> = engine.ids().collect();
    let Some((&id, &other)) = rng.choice(&ids).zip(rng.choice(&ids)) else { return Ok(()) };
    let number = rng.i32(0..100);
    match rng.u8(..20) {
        0 => _ = engine.despawn(id),
        1 => _ = engine.take(id),
        2 => _ = engine.spawn((Knight(number), OwnedBy(id))),
        3 => _ = engine.add(id, Aims(other))?,
        4 => _ = engine.add(id, Hearts(number))?,
        5 => _ = engine.remove::<Hearts>(id),
        6 => _ = engine.duplicate(id)?,
        7 | 8 => engine.emit_to(id, Ring(number))?,
        9 => engine.emit_up(id, Ring(number))?,
        10 => _ = engine.emit_after(rng.f32(), Ring(number))?,
        11 => _ = engine.emit_after_with(0.3, Ring(number), TimerOptions::new().owned_by(id))?,
        12 => engine.set_state(Mode::Playing)?,
        13 if *engine.resource::<States<Mode>>()?.current() == Mode::Playing => {
            engine.push_state(Mode::Menu)?;
        }
        14 => engine.remove_handler("greet")?,
        15 => _ = engine.spawn_scene(&engine.serialize_scene([id])?)?,
        // Two of these take each other back, perhaps with a save between them.
        16..19 => {
            if let Some(hearts) = engine.query_mut::<&mut Hearts>().next() {
                hearts.0 ^= 1;
            }
        }
        _ => engine.query_mut::<&mut Mark>().for_each(|mark| mark.0 += i32::from(mark.0 % 2 == 1)),
    }
    Ok(())
}

/// Plays the game, and returns the save after each tick.
fn play(
    engine: &mut Engine,
    seed: u64,
    ticks: u32,
    mut interrupt: impl FnMut(&mut Engine),
) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let mut saves = Vec::new();
    for _ in 0..ticks {
        for _ in 0..rng.u8(..4) {
            edit(engine, &mut rng).unwrap();
            interrupt(engine);
        }
        engine.step(0.1).unwrap();
        saves.push(engine.serialize().unwrap());
        interrupt(engine);
    }
    saves
}

/// Plays something else, which the caller takes back.
fn detour(engine: &mut Engine, rng: &mut Rng) {
    for _ in 0..rng.u8(1..4) {
        if rng.bool() { engine.step(0.2).unwrap() } else { edit(engine, rng).unwrap() }
    }
}

#[track_caller]
fn assert_same_as_straight(seed: u64, saves: &[String]) {
    // The other runs have another volume, which must leave no trace.
    static STRAIGHT: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
        (0..SEEDS).map(|seed| play(&mut game(seed, 0).unwrap(), seed, TICKS, |_| {})).collect()
    });
    let straight = &STRAIGHT[seed as usize];
    for (tick, (save, expected)) in saves.iter().zip(straight).enumerate() {
        let differences = || venus_ecs::compare(expected, save).unwrap();
        assert!(save == expected, "seed {seed}, tick {}: {:#?}", tick + 1, differences());
    }
}

#[track_caller]
fn assert_harmless(prepare: fn(&mut Engine), mut interrupt: impl FnMut(&mut Engine, &mut Rng)) {
    for seed in 0..SEEDS {
        let (mut engine, mut rng) = (game(seed, 1).unwrap(), Rng::with_seed(!seed));
        prepare(&mut engine);
        interrupt(&mut engine, &mut rng);
        let saves = play(&mut engine, seed, TICKS, |engine| interrupt(engine, &mut rng));
        assert_same_as_straight(seed, &saves);
    }
}

#[test]
fn the_game_reaches_every_feature() {
    let (mut happened, mut saves) = (Vec::new(), String::new());
    for seed in 0..SEEDS {
        let mut engine = game(seed, 0).unwrap();
        let receiver = engine.subscribe::<Happened>();
        saves.extend(play(&mut engine, seed, TICKS, |_| {}));
        happened.extend(receiver.try_iter().map(|Happened(what)| what));
    }
    let events = "changes, reinforcement, owner despawned, timer cancelled, timer gone, \
        state exited, addressed, risen, hook removed";
    for event in events.split(", ") {
        assert!(happened.iter().filter(|&&what| what == event).count() >= 3, "{event} is rare");
    }
    for key in "changes rarely below Title flow:mode:scope owner subsystem state greet".split(' ') {
        assert!(saves.matches(&format!("\"{key}\"")).count() >= 3, "few saves have {key:?}");
    }
}

#[test]
fn loading_into_a_new_engine_changes_no_later_byte() {
    assert_harmless(
        |_| {},
        |engine, rng| {
            let save = engine.serialize().unwrap();
            *engine = game(rng.u64(..), rng.i32(..)).unwrap();
            engine.deserialize(&save).unwrap();
        },
    );
}

#[test]
fn loading_after_a_detour_changes_no_later_byte() {
    assert_harmless(
        |_| {},
        |engine, rng| {
            let save = engine.serialize().unwrap();
            detour(engine, rng);
            engine.deserialize(&save).unwrap();
        },
    );
}

#[test]
fn restoring_after_a_detour_changes_no_later_byte() {
    assert_harmless(
        |_| {},
        |engine, rng| {
            let (snapshot, volume) = (engine.snapshot(), Volume(rng.i32(..)));
            detour(engine, rng);
            engine.insert_setting(volume);
            engine.restore(&snapshot);
            assert_eq!(engine.resource::<Volume>().unwrap(), &volume);
        },
    );
}

#[test]
fn a_rollback_reruns_to_the_same_bytes() {
    for seed in 0..SEEDS {
        let mut engine = game(seed, 0).unwrap();
        for round in 0..12 {
            let snapshot = engine.snapshot();
            let first = play(&mut engine, round, 3, |_| {});
            engine.restore(&snapshot);
            let second = engine.rerun(|engine| play(engine, round, 3, |_| {}));
            assert!(first == second, "seed {seed}, round {round}");
        }
    }
}

fn start_history(engine: &mut Engine) {
    engine.start_history(usize::MAX);
}

#[test]
fn undoing_and_redoing_changes_no_later_byte() {
    assert_harmless(start_history, |engine, rng| {
        let undone = (0..rng.u8(1..4)).filter(|_| engine.undo()).count();
        for _ in 0..undone {
            assert!(engine.redo());
        }
    });
}

#[test]
fn undoing_a_detour_changes_no_later_byte() {
    assert_harmless(start_history, |engine, rng| {
        engine.edit("detour", |engine| {
            detour(engine, rng);
            engine.step(0.1).unwrap();
        });
        assert!(engine.undo());
    });
}

#[test]
fn checking_finds_nothing_and_changes_no_byte() {
    // Each checked tick saves the world some thirty times, so this plays less.
    let mut engine = game(0, 1).unwrap();
    engine.set_checking(true);
    assert_same_as_straight(0, &play(&mut engine, 0, TICKS / 2, |_| {}));
}

#[test]
fn a_recording_replays_to_the_same_bytes() {
    let (_folder, path) = scratch();
    for seed in 0..SEEDS {
        let mut engine = game(seed, 1).unwrap();
        engine.start_recording(&path).unwrap();
        let saves =
            play(&mut engine, seed, TICKS, |it| it.resource_mut::<Volume>().unwrap().0 += 1);
        engine.stop_recording().unwrap();
        assert_same_as_straight(seed, &saves);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains("{\"edit\"") && !text.contains("volume"));

        let (mut viewer, mut replay) = (game(!seed, 2).unwrap(), Replay::open(&path).unwrap());
        for (tick, save) in saves.iter().enumerate() {
            assert!(replay.step(&mut viewer).unwrap());
            assert!(viewer.serialize().unwrap() == *save, "seed {seed}, tick {}", tick + 1);
        }
        for tick in [7, 31] {
            replay.seek(&mut viewer, tick as u64).unwrap();
            assert!(viewer.serialize().unwrap() == saves[tick - 1], "seed {seed}, seek to {tick}");
        }
        assert_eq!(viewer.resource::<Volume>().unwrap(), &Volume(2));
    }
}
