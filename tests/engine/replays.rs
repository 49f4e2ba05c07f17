use std::path::{Path, PathBuf};

use venus_ecs::Replay;

use crate::common::*;
use crate::history::{busy_game, random_edit};

#[derive(Serialize, Deserialize)]
struct Order(String, f32);

fn game() -> Engine {
    let mut engine = busy_game();
    engine.register_event::<Order>("order").unwrap();
    let orders = handles("orders", |order: &Order, _, tick| {
        tick.spawn((A(order.0.len() as i32), Point { x: order.1, y: tick.dt() }));
        ensure!(order.0 != "fail", "on purpose");
        Ok(())
    });
    engine.add_subsystem(orders).unwrap();
    engine
}

pub fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.replay");
    (folder, path)
}

/// Returns the save at the start, and after each tick.
fn record_orders(path: &Path, ticks: u32) -> Vec<String> {
    let mut engine = game();
    engine.start_recording(path).unwrap();
    let mut saves = vec![engine.serialize().unwrap()];
    for number in 0..ticks {
        engine.emit(Order("größer".into(), number as f32)).unwrap();
        engine.step(0.1).unwrap();
        saves.push(engine.serialize().unwrap());
    }
    engine.stop_recording().unwrap();
    saves
}

pub fn play(path: &Path, engine: &mut Engine) -> Result<Replay, Error> {
    let mut replay = Replay::open(path)?;
    while replay.step(engine)? {}
    Ok(replay)
}

#[test]
fn a_replay_holds_all_that_came_from_outside() {
    let (_folder, path) = scratch();
    for seed in 0..12 {
        let (mut rng, mut engine) = (fastrand::Rng::with_seed(seed), game());
        (0..seed).for_each(|_| engine.step(0.1).unwrap());
        engine.start_history(1 << 20);
        let orders = engine.sender::<Order>();
        engine.start_recording(&path).unwrap();
        let mut saves = vec![engine.serialize().unwrap()];
        for _ in 0..250 {
            let order =
                Order(["fail", "", "a\nb"][rng.usize(..3)].into(), [f32::NAN, 0.1][rng.usize(..2)]);
            match rng.u32(0..14) {
                0 => _ = engine.emit(order),
                1 => std::thread::scope(|scope| _ = scope.spawn(|| orders.send(order))),
                2..5 => random_edit(&mut engine, &mut rng),
                5 => _ = engine.undo(),
                6 => _ = engine.redo(),
                7 => engine.set_enabled("churn", rng.bool()).unwrap(),
                _ => {
                    _ = engine.step(rng.f32());
                    saves.push(engine.serialize().unwrap());
                }
            }
        }
        engine.stop_recording().unwrap();

        let mut viewer = game();
        viewer.sender().send(Order("not in the recording".into(), 0.0)).unwrap();
        let mut replay =
            play(&path, &mut viewer).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(viewer.serialize().unwrap(), engine.serialize().unwrap(), "seed {seed}");
        assert_eq!(
            (replay.recorded_ticks(), replay.is_cut_short()),
            (seed..=seed + saves.len() as u64 - 1, false)
        );
        for _ in 0..8 {
            let ticks = rng.usize(..saves.len());
            replay.seek(&mut viewer, seed + ticks as u64).unwrap();
            assert_eq!(viewer.serialize().unwrap(), saves[ticks], "seed {seed}");
        }
    }
}

#[test]
fn a_long_replay_seeks_both_ways_without_sending_events_to_subscribers() {
    let (_folder, path) = scratch();
    let saves = record_orders(&path, 1100);
    let (mut viewer, mut replay) = (game(), Replay::open(&path).unwrap());
    let herald = once_a_tick("herald", |_, tick| {
        tick.emit(Ping(0));
        Ok(())
    });
    viewer.add_subsystem(herald).unwrap();
    let pings = viewer.subscribe::<Ping>();
    for tick in [0, 1100, 61, 61, 0, 1099, 120] {
        replay.seek(&mut viewer, tick).unwrap();
        assert_eq!((replay.tick(), &viewer.serialize().unwrap()), (tick, &saves[tick as usize]));
    }
    assert!(replay.step(&mut viewer).unwrap());
    assert_eq!(pings.len(), 1);
    assert_says(replay.seek(&mut viewer, 1101), &["no tick 1101", "0 to 1100"]);
}

#[test]
fn a_changed_resource_is_recorded_without_the_world() {
    let ((_folder, path), mut engine) = (scratch(), game());
    engine.start_recording(&path).unwrap();
    for number in 0..5 {
        engine.insert_resource(Score(number));
        engine.insert_resource(Glow(number));
        engine.step(0.1).unwrap();
    }
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(
        (text.matches("state").count(), text.matches(r#"{"set": {"score": "#).count()),
        (1, 5)
    );
    assert!(play(&path, &mut game()).unwrap().is_cut_short());
}

#[test]
fn a_desync_names_its_first_tick() {
    let (_folder, path) = scratch();
    let changed_game = || {
        let mut engine = game();
        let patch = once_a_tick("patch", |_, tick| {
            (tick.ticks() >= 6).then(|| tick.spawn(Tag));
            Ok(())
        });
        engine.add_subsystem(patch).unwrap();
        engine
    };
    record_orders(&path, 12);
    assert_says(play(&path, &mut changed_game()).map(drop), &["at tick 7:"]);
    Replay::open(&path).unwrap().ignore_checksums().seek(&mut changed_game(), 12).unwrap();

    let mut richer = game();
    richer.insert_resource(C(1));
    assert_says(
        play(&path, &mut richer).map(drop),
        &["at tick 0", "resource \"c\": nothing against 1"],
    );

    let mut engine = game();
    engine.save_settings_mut().ticks_per_checksum = 5;
    engine.start_recording(&path).unwrap();
    (0..12).for_each(|_| engine.step(0.1).unwrap());
    assert_says(play(&path, &mut changed_game()).map(drop), &["at tick 10, or since tick 5"]);
}

#[test]
fn a_recording_truncated_at_any_byte_plays_up_to_that_point() {
    let (_folder, path) = scratch();
    let saves = record_orders(&path, 3);
    let whole = std::fs::read(&path).unwrap();
    let start = whole.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').nth(1).unwrap().0;
    for end in 0..whole.len() - 1 {
        std::fs::write(&path, &whole[..end]).unwrap();
        let mut viewer = game();
        match play(&path, &mut viewer) {
            Ok(mut replay) => {
                let text = String::from_utf8_lossy(&whole[..end]);
                let ticks = text
                    .lines()
                    .filter(|line| line.starts_with("{\"dt") && line.ends_with('}'))
                    .count();
                assert!(replay.is_cut_short() && replay.tick() == ticks as u64, "cut at {end}");
                replay.seek(&mut viewer, ticks as u64).unwrap();
                assert_eq!(viewer.serialize().unwrap(), saves[ticks]);
            }
            Err(error) => assert!(end < start, "cut at {end}: {error}"),
        }
    }
}

#[test]
fn a_damaged_or_foreign_recording_is_refused_with_its_line() {
    let (_folder, path) = scratch();
    record_orders(&path, 3);
    let whole = std::fs::read_to_string(&path).unwrap();
    for (old, new, parts) in [
        ("\"dt\": 0.1", "\"dt\": -1", ["game.replay:4:", "\"dt\" is damaged"]),
        ("\"dt\"", "\"dr\"", [":4:", "did you mean \"dt\""]),
        ("\"dt\"", "dt", [":4:", "delete it"]),
        ("\"order\"", "\"oder\"", [":3:", "did you mean \"order\""]),
        ("replay\": 1", "replay\": 2", [":1:", "update the game"]),
        ("venus-replay", "venus", [":1:", "not a recording"]),
        ("venus:random", "venus:randem", [":2:", "venus:randem"]),
    ] {
        std::fs::write(&path, whole.replacen(old, new, 1)).unwrap();
        let mut viewer = game();
        let before = viewer.serialize().unwrap();
        assert_says(play(&path, &mut viewer).map(drop), &parts);
        assert_eq!(viewer.serialize().unwrap(), before);
    }
}

#[test]
fn what_cannot_be_recorded_is_refused_by_name() {
    let ((_folder, path), mut engine, log) = (scratch(), game(), Log::default());
    engine.add_subsystem(logs::<Ping>("logger", &log)).unwrap();
    let odd = engine.spawn(NeverRegistered(1));
    assert_says(engine.start_recording(&path), &["NeverRegistered"]);
    assert!(!path.exists());
    engine.despawn(odd);
    engine.start_recording(&path).unwrap();

    assert_says(engine.emit(Ping(1)), &["can't record the event `Ping`", "register_event::<Ping>"]);
    assert_says(engine.add_subsystem(once_a_tick("late", |_, _| Ok(()))), &["adding", "\"late\""]);
    assert_says(engine.remove_subsystem("churn"), &["removing", "\"churn\""]);
    engine.insert_resource(NeverRegistered(2));
    assert_says(engine.step(0.1), &["NeverRegistered"]);
    engine.remove_resource::<NeverRegistered>();
    engine.sender().send(Ping(2)).unwrap();
    assert_says(engine.step(0.1), &["`Ping`"]);
    assert_eq!((engine.ticks(), log.take().as_str()), (0, ""));

    engine.stop_recording().unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "logger Ping(2)");
    assert_says(engine.start_recording(&path), &["`Ping`"]);
    assert_says(engine.register_event::<i32>("order"), &["i32", "`Order` is already"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let mut engine = game();
    assert_says(engine.start_recording("/dev/full"), &["can't write /dev/full"]);
    assert!(!engine.is_recording());
}

#[test]
fn a_recorded_resource_passes_its_migrations_and_keeps_its_ids() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "replays-cents", version = 2, migrate(1 = in_cents))]
    struct Cents(u32);
    fn in_cents(dollars: u32) -> Result<Cents> {
        Ok(Cents(dollars * 100))
    }
    let ((_folder, path), mut engine) = (scratch(), game());
    let id = engine.spawn_batch([Tag; 3])[2];
    engine.start_recording(&path).unwrap();
    engine.insert_resource(Cents(5));
    engine.insert_resource(Link(id));
    engine.stop_recording().unwrap();
    play(&path, &mut game()).unwrap();

    let older = std::fs::read_to_string(&path).unwrap().replace(r#""replays-cents": 2"#, "");
    std::fs::write(&path, older).unwrap();
    let mut viewer = game();
    assert!(!Replay::open(&path).unwrap().ignore_checksums().step(&mut viewer).unwrap());
    assert_eq!(
        (viewer.resource::<Cents>().unwrap().0, viewer.resource::<Link>().unwrap().0),
        (500, id)
    );
}

#[test]
fn switches_and_undos_do_not_depend_on_the_viewer() {
    let with_undo_key = || {
        let mut engine = game();
        let key = once_a_tick("undo key", |_, tick| {
            if tick.dt() > 1.0 {
                tick.after_tick(|engine| {
                    for _ in 0..2 {
                        engine.undo();
                    }
                    Ok(())
                });
            }
            Ok(())
        });
        engine.add_subsystem(key).unwrap();
        engine
    };
    let ((_folder, path), mut engine) = (scratch(), with_undo_key());
    engine.start_history(1 << 20);
    engine.spawn_batch((0..9).map(A));
    engine.step(0.1).unwrap();
    engine.start_recording(&path).unwrap();
    for dt in [2.0, 0.1, 0.1] {
        engine.step(dt).unwrap();
    }
    assert!(engine.undo());

    let mut viewer = with_undo_key();
    viewer.set_enabled("churn", false).unwrap();
    assert_eq!(play(&path, &mut viewer).unwrap().tick(), 4);
    assert_eq!((viewer.ticks(), viewer.serialize().unwrap()), (1, engine.serialize().unwrap()));
}
