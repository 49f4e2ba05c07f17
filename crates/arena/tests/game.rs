use std::process::Command;

use arena::{DT, Hero, Progress, VIEW, bot, level};
use venus_app::prelude::*;

fn game(path: &str) -> Engine {
    let mut engine = arena::engine(&arena::assets(".")).unwrap();
    level::begin(&mut engine, &arena::assets("."), path, 1).unwrap();
    engine
}

fn play(engine: &mut Engine, ticks: u32) {
    for _ in 0..ticks {
        bot::input(engine, 0).unwrap().send(engine, 0);
        engine.step(DT).unwrap();
    }
}

/// Its exit code, and all that it printed.
fn run(display: &str, words: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_arena"))
        .args(words)
        .env("DISPLAY", display)
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_bot_clears_both_levels_and_nothing_is_missing_on_the_way() {
    let (mut engine, mut painter, mut levels) =
        (game(level::FIRST), Painter::new(arena::assets(".")), Vec::new());
    while levels.len() < 3 && engine.ticks() < 6000 {
        play(&mut engine, 100);
        let mut list = DrawList::new(VIEW);
        engine.draw(&mut list, 0.0).unwrap();
        painter.png(&list, 0.25).unwrap();
        levels.push(engine.resource::<Progress>().unwrap().level.clone());
        levels.dedup();
    }
    assert_eq!(levels, [level::FIRST, "arena/crypt.tmx", level::FIRST]);
    assert_eq!(Vec::from_iter(painter.warnings()), [""; 0]);
}

#[test]
fn the_door_behind_the_heroes_leads_back_to_the_garden_as_they_left_it() {
    let level = |engine: &Engine| engine.resource::<Progress>().unwrap().level.clone();
    let pickups = |engine: &Engine| {
        engine.ids().filter(|&id| engine.has_named(id, "pickup").unwrap()).count()
    };
    let mut engine = game(level::FIRST);
    assert!(pickups(&engine) > 5);
    while level(&engine) == level::FIRST {
        play(&mut engine, 1);
    }
    let save = engine.serialize().unwrap();
    let mut engine = game(level::FIRST);
    engine.deserialize(&save).unwrap();
    for _ in 0..60 {
        let keys = (level(&engine) != level::FIRST).then_some("move.down");
        Input::holding(&engine, keys).unwrap().send(&mut engine, 0);
        engine.step(DT).unwrap();
    }
    assert_eq!((level(&engine), pickups(&engine)), (level::FIRST.to_owned(), 0));
    let hero = engine.single::<(&Hero, &Transform)>().unwrap().1.position;
    assert!(hero.distance(vec2(392.0, 56.0)) < 16.0, "{hero}");
}

#[test]
fn slimes_chase_and_bite_a_hero_who_stands_still() {
    let mut engine = game(level::FIRST);
    let hero = engine.query::<(&Hero, &Transform)>().next().unwrap().1.position;
    engine
        .spawn_prefab(Prefab::from("slime").with(Transform::from(hero + vec2(0.0, -60.0))))
        .unwrap();
    let is_hurt = (0..100)
        .any(|_| engine.step(DT).is_ok() && engine.query::<&Hero>().any(|hero| hero.hearts < 5));
    assert!(is_hurt);
}

#[test]
fn it_is_deterministic_and_rewinds_to_the_byte() {
    let mut engine = game("arena/crypt.tmx");
    play(&mut engine, 100);
    let before = engine.serialize().unwrap();
    engine.start_history(usize::MAX);
    play(&mut engine, 200);
    assert_eq!(engine.undo_names(), ["tick"; 200]);
    while engine.undo() {}
    assert_eq!(engine.serialize().unwrap(), before);
    engine.set_checking(true);
    play(&mut engine, 6);
}

#[test]
fn a_save_goes_on_in_another_process_as_the_game_would_have() {
    let folder = tempfile::tempdir().unwrap();
    let [save, shot] =
        ["half.json", "shot.png"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    assert_eq!(run("", &["--headless", "--bot", "--ticks", "300", "--save", &save]).0, Some(0));
    let whole = run("", &["--headless", "--bot"]);
    assert!(whole.1.starts_with("tick 600"), "{whole:?}");
    assert_eq!(
        run("", &["--bot", "--ticks", "300", "--level", &save, "--screenshot", &shot]),
        whole
    );
    assert!(std::fs::read(shot).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn mistakes_and_a_missing_display_are_told_without_a_panic() {
    let mut cases = vec![
        ("", vec!["--headless", "--level", "nowhere.tmx"], "nowhere.tmx"),
        ("", vec!["--ticks", "many"], "--ticks takes a whole number"),
        ("", vec!["--level"], "--level needs a value"),
        ("", vec!["--fast"], "unknown flag --fast"),
    ];
    if cfg!(target_os = "linux") {
        cases.extend([("", vec![], "no display"), ("not a display", vec![], "no display")]);
    }
    for (display, words, complaint) in cases {
        let (code, printed) = run(display, &words);
        assert!(
            code == Some(1) && printed.contains(complaint) && !printed.contains("panic"),
            "{printed}"
        );
    }
}
