use std::path::Path;
use std::process::Command;

use venus_kit::prelude::*;

fn summit(folder: &Path, flags: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_summit"))
        .args(flags.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Calls `check` with the game, after set-up.
fn inspect(check: impl FnOnce(&mut Game) -> Result<()>) {
    let app = summit::app().arguments(["--ticks", "0"]);
    app.run(|game| summit::setup(game).and_then(|()| check(game))).unwrap();
}

#[test]
fn the_bot_wins_and_resumes_to_the_byte_with_nothing_missing_from_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let straight = summit(folder.path(), "--headless --bot --ticks 6000 --save straight");
    assert!(straight.starts_with("won\n"), "{straight}");
    summit(folder.path(), "--bot --ticks 75 --save resumed");
    for _ in 0..15 {
        summit(
            folder.path(),
            "--bot --ticks 395 --load resumed --save resumed --screenshot picture.png",
        );
        inspect(|Game { engine, .. }| {
            engine.load(folder.path().join("resumed"))?;
            for level in ["foothills", "mine", "peak"] {
                assert_eq!(engine.patch_level(level)?, None, "nothing was patched");
            }
            Ok(())
        });
    }
    let [straight, resumed] = ["straight", "resumed"]
        .map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(straight, resumed);
}

#[test]
fn the_levels_have_all_the_gems_and_each_exit_and_talker_leads_somewhere() {
    inspect(|Game { engine, .. }| {
        let (mut gems, mut exits) = (0, Vec::new());
        for level in ["foothills", "mine", "peak"] {
            engine.change_level(level, &SceneOptions::new())?;
            for id in engine.ids().collect::<Vec<_>>() {
                let text = |engine: &Engine, path| {
                    engine
                        .get_json(id, path)
                        .ok()?
                        .strip_prefix('"')?
                        .strip_suffix('"')
                        .map(str::to_owned)
                };
                gems += u32::from(text(engine, "pickup").is_some_and(|kind| kind == "gem"));
                exits.extend(text(engine, "exit.to").zip(text(engine, "exit.entry")));
                for name in ["talker.conversation", "talker.greeting"]
                    .map(|path| text(engine, path))
                    .iter()
                    .flatten()
                {
                    engine.emit(StartDialogue::new(name))?;
                }
            }
        }
        assert_eq!((gems, exits.len()), (summit::GEMS, 6));
        for (level, entry) in exits {
            engine.change_level(&level, &SceneOptions::new())?;
            assert!(engine.find(&entry).is_some(), "{level} has no {entry}");
        }
        Ok(())
    });
}

#[test]
fn the_door_holds_without_the_key() {
    inspect(|Game { engine, .. }| {
        engine.change_level("foothills", &SceneOptions::new())?;
        engine.step(1.0 / 60.0)?;
        let door = Transform::in_world(engine, engine.find("door 1").unwrap()).position;
        for has_key in [false, true] {
            let (hero, at) = engine.single_mut::<(&mut summit::Hero, &mut Transform)>()?;
            (hero.has_key, at.position) = (has_key, door - vec2(20.0, -8.0));
            Input::holding(engine, ["move.right"])?.send(engine, 0);
            for _ in 0..100 {
                engine.step(1.0 / 60.0)?;
            }
            assert_eq!(
                engine.single::<(&summit::Hero, &Transform)>()?.1.position.x > door.x,
                has_key
            );
        }
        Ok(())
    });
}

#[test]
fn no_enemy_reaches_a_hero_who_comes_back_to_a_camp() {
    inspect(|Game { engine, .. }| {
        for level in ["foothills", "mine", "peak"] {
            engine.change_level(level, &SceneOptions::new())?;
            engine.step(1.0 / 60.0)?;
            let places = |engine: &Engine, name| {
                let ids = engine.ids().filter(|&id| engine.has_named(id, name).unwrap());
                ids.map(|id| Transform::in_world(engine, id).position).collect::<Vec<_>>()
            };
            for camp in places(engine, "camp") {
                // The hero is caught by the nearest enemy, which is then on the hunt.
                let enemies = places(engine, "enemy").into_iter();
                let nearest = enemies.min_by_key(|at| at.distance(camp) as u32).unwrap();
                let (hero, at) = engine.single_mut::<(&mut summit::Hero, &mut Transform)>()?;
                (hero.checkpoint, hero.tumbles, at.position) = (camp, 0, nearest + vec2(0.0, 2.0));
                for _ in 0..400 {
                    engine.step(1.0 / 60.0)?;
                }
                assert_eq!(engine.single::<&summit::Hero>()?.tumbles, 1, "{level}, at {camp}");
            }
        }
        Ok(())
    });
}

#[test]
fn old_saves_still_load() {
    inspect(|game| Ok(game.engine.check_schemas("tests/schemas.json")?));
}

#[test]
fn the_source_has_no_platform_code_and_at_most_60_lines_of_plumbing() {
    let mut plumbing = 0;
    for entry in std::fs::read_dir("src").unwrap() {
        let path = entry.unwrap().path();
        let code = std::fs::read_to_string(&path).unwrap().replace("forbid(unsafe_code)", "");
        for word in ["unsafe", "cfg(", "cfg!", "include_bytes"] {
            assert!(!code.contains(word), "{path:?} has {word}");
        }
        if path.ends_with("main.rs") || path.ends_with("plumbing.rs") {
            plumbing += code.lines().count();
        }
    }
    assert!((1..=60).contains(&plumbing), "{plumbing}");
}
