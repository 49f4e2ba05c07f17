use std::fs;
use std::path::Path;

use crate::common::*;

fn with_game(folder: &Path, work: impl FnOnce(&mut Game) -> Result<()>) {
    run(folder, "--ticks 0 --data @", work).unwrap();
}

fn save_at(game: &mut Game, slot: &str, count: u32) -> Result<()> {
    game.engine.insert_resource(Count(count));
    game.save(slot)
}

#[test]
fn slots_are_listed_by_their_first_line_alone_and_are_ordinary_saves() {
    let folder = tempfile::tempdir().unwrap();
    with_game(folder.path(), |game| {
        assert_says(game.load("b"), "no such save");
        game.step()?;
        for (slot, count) in [("b", 1), ("b", 2), ("Zoë 1", 3), ("gone", 4), ("gone", 5)] {
            save_at(game, slot, count)?;
        }
        game.delete_slot("gone")?;
        for name in ["", "../up", "a.previous", &"x".repeat(65)] {
            assert_says(game.save(name), "can't name a slot");
        }
        Ok(())
    });
    run(folder.path(), "--ticks 0 --load @/slot-b.json --save @/copy", |_| Ok(())).unwrap();
    assert!(fs::read_to_string(folder.path().join("copy")).unwrap().contains("\"count\": 2"));

    let path = folder.path().join("slot-b.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().lines().next().unwrap()).unwrap();
    with_game(folder.path(), |game| {
        let slots = game.slots()?;
        let listed: Vec<_> =
            slots.iter().map(|slot| (&*slot.name, &*slot.summary, slot.ticks)).collect();
        assert_eq!(listed, [("Zoë 1", "count\n3", 1), ("b", "count\n2", 1)]);
        assert!(slots[0].saved_at.elapsed()?.as_secs() < 3600);
        assert_says(game.load("gone"), "only [\"Zoë 1\", \"b\"]");
        Ok(())
    });
}

#[test]
fn a_damaged_save_falls_back_on_the_previous_one_and_never_replaces_it() {
    let cut = |text: &str| text[..text.len() - 20].to_owned();
    let newer = |text: &str| text.replace("\"count\":", "\"mana\":");
    for damage in [cut as fn(&str) -> String, newer, |_| String::new()] {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        with_game(folder.path(), |game| save_at(game, "a", 1).and_then(|()| save_at(game, "a", 2)));
        let damaged = damage(&fs::read_to_string(file("slot-a.json")).unwrap());
        fs::write(file("slot-a.json"), &damaged).unwrap();
        with_game(folder.path(), |game| {
            game.load("a")?;
            assert_eq!(count(game), 1);
            save_at(game, "a", 3)?;
            assert_eq!(fs::read_to_string(file("slot-a unreadable 1.json"))?, damaged);
            fs::remove_file(file("slot-a.json"))?;
            game.load("a")?;
            assert_eq!(count(game), 1);
            Ok(())
        });
    }
}

#[test]
fn a_save_that_fails_keeps_the_old_one() {
    #[derive(Clone, Component)]
    struct Unsaved;
    let folder = tempfile::tempdir().unwrap();
    with_game(folder.path(), |game| {
        save_at(game, "a", 1)?;
        let id = game.engine.spawn(Unsaved);
        assert_says(save_at(game, "a", 2), "Unsaved");
        game.engine.despawn(id);
        let path = folder.path().join("slot-a.json");
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
        assert_says(save_at(game, "a", 3), "read-only");
        game.load("a")?;
        assert_eq!(count(game), 1);
        Ok(())
    });
}

#[test]
fn a_game_resumes_from_its_autosave_which_a_loaded_file_leaves_alone() {
    let folder = tempfile::tempdir().unwrap();
    let play = |words| run(folder.path(), words, |game| game.resume("auto")).unwrap();
    play("--ticks 1805 --data @ --save @/first");
    let previous = fs::read_to_string(folder.path().join("slot-auto.previous.json")).unwrap();
    assert!(previous.contains("\"ticks\":180"), "{previous}");
    play("--ticks 5 --data @");
    play("--ticks 50 --data @ --load @/first");
    with_game(folder.path(), |game| {
        game.resume("auto")?;
        assert_eq!(count(game), 1810);
        Ok(())
    });
}

#[test]
fn a_subsystem_asks_for_saves_loads_and_the_end_and_a_replay_touches_no_slot() {
    let folder = tempfile::tempdir().unwrap();
    let setup = |game: &mut Game| {
        let mut has_died = false;
        Ok(game.engine.add_subsystem(each_tick("script", move |_, tick| {
            match tick.resource::<Count>()?.0 {
                2 => tick.emit(Request::Save("checkpoint".into())),
                5 if !std::mem::replace(&mut has_died, true) => {
                    tick.emit(Request::Load("checkpoint".into()))
                }
                7 => tick.emit(Request::Quit),
                _ => {}
            }
            Ok(())
        }))?)
    };
    run(folder.path(), "--ticks 10 --record @/run --save @/end", setup).unwrap();
    run(folder.path(), "--headless --replay @/run --data @/data --save @/again", setup).unwrap();
    let [end, again] =
        ["end", "again"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(end.contains("\"count\": 7") && end == again, "{end}");
    assert_eq!(
        venus_ecs::Replay::open(folder.path().join("run")).unwrap().recorded_ticks(),
        0..=10
    );
    assert!(!folder.path().join("data").exists());
}

fn counts(folder: &Path) -> Vec<(String, u32)> {
    let mut counts = Vec::new();
    with_game(folder, |game| {
        for slot in game.slots()? {
            game.load(&slot.name)?;
            counts.push((slot.name, count(game)));
        }
        Ok(())
    });
    counts
}

#[test]
fn saves_that_one_version_cant_load_stay_within_reach_of_the_next() {
    let folder = tempfile::tempdir().unwrap();
    for count in [1, 2] {
        with_game(folder.path(), |game| save_at(game, "auto", 9).and(save_at(game, "auto", count)));
        with_game(folder.path(), |game| {
            let depth = std::mem::replace(&mut game.engine.save_settings_mut().max_depth, 1);
            assert!(game.resume("auto").is_err());
            game.engine.save_settings_mut().max_depth = depth;
            save_at(game, "auto", 7).and(save_at(game, "auto", 8))
        });
    }
    let expected = [("auto", 8), ("auto unreadable 1", 1), ("auto unreadable 2", 2)];
    assert_eq!(counts(folder.path()), expected.map(|(name, count)| (name.into(), count)));
}

#[test]
fn of_two_windows_the_one_that_is_played_keeps_the_autosave_and_neither_is_lost() {
    for (is_played, expected) in [(false, [5, 3700]), (true, [370_000, 5])] {
        let folder = tempfile::tempdir().unwrap();
        run(folder.path(), "--ticks 3700 --data @", |game| {
            game.resume("auto")?;
            game.devices.set_button(0, Key::Space, is_played.into());
            run(folder.path(), "--ticks 5 --data @", |other| other.resume("auto"))
        })
        .unwrap();
        let expected = [("auto".into(), expected[0]), ("auto copy 1".into(), expected[1])];
        assert_eq!(counts(folder.path()), expected);
    }
}

#[test]
fn a_summary_that_fails_stops_no_save() {
    let folder = tempfile::tempdir().unwrap();
    with_game(folder.path(), |game| {
        game.set_summary(|_| bail!("there is no hero"));
        save_at(game, "a", 3)?;
        game.set_summary(|_| Ok(String::new()));
        Ok(())
    });
    assert_eq!(counts(folder.path()), [("a".into(), 3)]);
}

#[test]
fn a_change_without_a_tick_is_autosaved_and_no_change_is_not() {
    let folder = tempfile::tempdir().unwrap();
    with_game(folder.path(), |game| {
        game.resume("Ada")?;
        game.engine.insert_resource(Count(4));
        Ok(())
    });
    with_game(folder.path(), |game| game.autosave("Ada", 1.0));
    run(folder.path(), "--ticks 1 --data @", |game| game.resume("ADA")).unwrap();
    assert_eq!(counts(folder.path()), [("Ada".into(), 5)]);
}

#[test]
fn a_replay_without_a_window_plays_although_the_game_starts_paused() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "--ticks 10 --record @/run", |_| Ok(())).unwrap();
    run(folder.path(), "--headless --replay @/run --save @/end", |game| {
        game.is_paused = true;
        Ok(())
    })
    .unwrap();
    assert!(fs::read_to_string(folder.path().join("end")).unwrap().contains("\"count\": 10"));
}

#[test]
fn a_slot_gets_the_patch_of_its_level_file_and_keeps_a_generated_level() {
    for is_file in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let play = |entities: &str, check: &dyn Fn(&mut Engine)| {
            let text = format!(r#"{{"entities": [{entities}]}}"#);
            std::fs::write(folder.path().join("field.json"), &text).unwrap();
            run(folder.path(), "--ticks 1 --data @", |game| {
                if is_file {
                    game.engine.add_level(&Assets::folder(folder.path()), "field", "field.json")?;
                } else {
                    game.engine.define_level("field", &text)?;
                }
                game.engine.change_level("field", &SceneOptions::new())?;
                game.resume("auto")?;
                check(&mut game.engine);
                Ok(())
            })
            .unwrap();
        };
        play(r#"{"id": "coin"}"#, &|engine| assert!(engine.despawn(engine.find("coin").unwrap())));
        play(r#"{"id": "coin"}, {"id": "gem"}"#, &|engine| {
            assert_eq!(["coin", "gem"].map(|name| engine.find(name).is_some()), [false, is_file]);
        });
    }
}
