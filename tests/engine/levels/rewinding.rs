use venus_ecs::Replay;

use super::*;

const ROOM: &str = r#"
    {"id": "door", "components": {"spot": [5, 6], "a": 0, "link": "player"}},
    {"components": {"a": 10, "link": "door"}}"#;

/// In each tick it changes values and drops something, and in every third it changes level.
fn engine() -> Engine {
    let mut engine = Game::engine(ROOM);
    let play = venus_ecs::each_tick("play", |entities, tick| {
        entities.query_mut::<&mut A>().for_each(|a| a.0 += 1);
        let hero = entities.find("hero").unwrap();
        let dropped = tick.spawn(A(0));
        tick.add(hero, Link(dropped));
        if tick.ticks() % 3 == 2 {
            let options = SceneOptions::new().bind("player", hero);
            match tick.resource::<Levels>()?.current() {
                Some("room") => tick.change_level("yard", &options),
                _ => tick.change_level("room", &options.arrive_at("door", hero)),
            }
        }
        Ok(())
    });
    engine.add_subsystem(play).unwrap();
    engine.spawn(Entity::new().named("hero"));
    engine
}

fn play(engine: &mut Engine, ticks: usize) -> Vec<String> {
    let step = |_| {
        engine.step(0.1).unwrap();
        engine.serialize().unwrap()
    };
    (0..ticks).map(step).collect()
}

#[test]
fn undo_and_redo_cross_a_change_of_level() {
    let mut engine = engine();
    engine.start_history(usize::MAX);
    let saves = play(&mut engine, 14);
    for save in saves.iter().rev().skip(1) {
        assert!(engine.undo());
        engine.__validate().unwrap();
        assert_eq!(&engine.serialize().unwrap(), save);
    }
    assert!((0..7).all(|_| engine.redo()));
    assert_eq!(play(&mut engine, 6), saves[8..]);
}

#[test]
fn a_rollback_or_a_load_at_any_tick_changes_no_later_byte() {
    let saves = play(&mut engine(), 14);
    let mut rolled = engine();
    rolled.set_checking(true);
    for tick in 0..13 {
        let snapshot = rolled.snapshot();
        play(&mut rolled, 4);
        rolled.restore(&snapshot);
        assert_eq!(play(&mut rolled, 1)[0], saves[tick]);
        let mut loaded = engine();
        loaded.deserialize(&saves[tick]).unwrap();
        assert_eq!(play(&mut loaded, 13 - tick), saves[tick + 1..]);
    }
}

#[test]
fn a_recording_plays_the_changes_of_ticks_and_of_the_game_loop() {
    let folder = tempfile::tempdir().unwrap();
    let (mut recorded, path) = (engine(), folder.path().join("levels.replay"));
    recorded.start_recording(&path).unwrap();
    play(&mut recorded, 7);
    let options = SceneOptions::new().bind("player", recorded.find("hero").unwrap());
    recorded.change_level("room", &options).unwrap();
    play(&mut recorded, 1);
    recorded.reload_level("room").unwrap();
    recorded.forget_level("yard").unwrap();
    let last = play(&mut recorded, 7).pop().unwrap();
    recorded.stop_recording().unwrap();

    let (mut replay, mut engine) = (Replay::open(&path).unwrap(), engine());
    while replay.step(&mut engine).unwrap() {}
    assert_eq!(engine.serialize().unwrap(), last);
}

#[test]
fn an_undo_step_holds_only_the_levels_that_it_changed() {
    let mut game = Game::new(&vec![r#"{"components": {"a": 1}}"#; 2000].join(","));
    game.engine.query_mut::<&mut A>().for_each(|a| a.0 += 1);
    game.go("yard");
    game.engine.start_history(usize::MAX);
    game.engine.edit("again", |engine| engine.reload_level("yard")).unwrap();
    assert!(game.engine.history_bytes() < 2000, "{}", game.engine.history_bytes());
    game.go("room");
    game.engine.step(0.1).unwrap();
    assert!(game.engine.history_bytes() > 200_000);
}
