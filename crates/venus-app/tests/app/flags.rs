use std::fs;

use crate::common::*;

#[test]
fn a_run_resumes_from_its_save_and_a_recording_repeats_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let play = |words| {
        let jump_at_3 = |game: &mut Game| {
            game.devices.set_button(0, Key::Space, (game.engine.ticks() == 3).into());
            Ok(())
        };
        run(folder.path(), words, |game| {
            game.on_frame(jump_at_3);
            Ok(())
        })
    };
    play("--ticks 10 --save @/whole --record @/keys").unwrap();
    assert!(read("whole").contains("\"count\": 109"));
    play("--ticks 4 --save @/half").unwrap();
    play("--ticks 6 --load @/half --save @/resumed").unwrap();
    assert_eq!(read("resumed"), read("whole"));
    for (words, expected) in [
        ("--headless --replay @/keys --save @/replayed", "whole"),
        ("--ticks 99 --replay @/keys --save @/replayed", "whole"),
        ("--ticks 4 --replay @/keys --save @/replayed", "half"),
    ] {
        run(folder.path(), words, |_| Ok(())).unwrap();
        assert_eq!(read("replayed"), read(expected), "{words}");
    }
}

#[test]
fn a_screenshot_has_the_windows_size_and_what_the_hooks_drew() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "--ticks 0 --screenshot @/shot.png", |game| {
        game.on_draw(|game| {
            game.list.fill(Depth::HUD, Rect::new(0.0, 0.0, 1.0, 1.0), Color::WHITE);
            Ok(())
        });
        Ok(())
    })
    .unwrap();
    let bytes = fs::read(folder.path().join("shot.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    assert_eq!(reader.info().size(), (960, 540));
    assert_eq!(
        reader.next_row().unwrap().unwrap().data()[8..16],
        [255, 255, 255, 255, 0, 0, 0, 255]
    );
}

#[test]
fn a_games_own_flags_are_read_and_mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "--ticks=0 --seed 1 --hard --seed -2", |game| {
        assert_eq!(game.flags.values::<i32>("--seed")?, [1, -2]);
        assert_says(game.flags.value::<u8>("--seed"), "--seed takes a whole number, not \"-2\"");
        assert_says(game.flags.has("hard"), "declare it with `App::flag`");
        assert!(game.flags.has("--hard")? && !game.flags.has("--load")?);
        Ok(())
    })
    .unwrap();
    for (words, complaint) in [
        ("--headless --easy", "unknown flag --easy"),
        ("--seed --headless", "--seed needs a value"),
        ("--headless --hard=yes", "--hard"),
        ("--headless --replay a --load b", "--replay can't be used with --load"),
        ("--headless --load @/absent.json", "absent.json"),
        ("--ticks 0 --save @/no/such.json", "such.json"),
    ] {
        assert_says(run(folder.path(), words, |_| Ok(())), complaint);
    }
}

#[test]
fn mistakes_in_set_up_are_named() {
    let app = || App::new("test").arguments(["--headless"]);
    assert_says(App::new("a/b").run(|_| Ok(())), "\"a/b\" can't name a game");
    assert_says(app().view(0.0, 9.0).run(|_| Ok(())), "0 by 9");
    let controls = |game: &mut Game| Ok(game.engine.add_plugin(Controls::new())?);
    assert_says(app().touch_button("jump").run(controls), "no action \"jump\"");
    assert_says(app().run(|game| Ok(game.engine.emit(PlayMusic::new("a"))?)), "`Sounds` plugin");
    let replace = |game: &mut Game| {
        game.engine = Engine::new();
        Ok(())
    };
    assert_says(app().run(replace), "replaced `game.engine`");
    let failing = each_tick("fragile", |_, _| bail!("it broke"));
    assert_says(app().run(|game| Ok(game.engine.add_subsystem(failing)?)), "it broke");
}

#[test]
fn every_tick_rate_runs_exactly_the_ticks_that_were_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("end.json");
    for rate in [1, 7, 60, 144, 1000] {
        let app = App::new("test").tick_rate(rate);
        app.arguments(["--ticks", "500", "--save", path.to_str().unwrap()])
            .run(|_| Ok(()))
            .unwrap();
        let mut engine = Engine::new();
        engine.load(&path).unwrap();
        assert_eq!(engine.ticks(), 500);
    }
}
