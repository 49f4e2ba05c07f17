use std::path::Path;

use crate::common::*;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "steps")]
struct Steps(u32);

enum Do {
    Press(Key),
    /// Clicks on this text, which must be shown.
    Click(&'static str),
    See(&'static str),
    Check(fn(&mut Game)),
}
use Do::*;

/// Runs a game that counts presses of "jump", and does one thing in every fourth frame.
fn play(data: &Path, flags: &[&str], script: Vec<Do>) -> Result<()> {
    let ticks = (4 * script.len() + 4).to_string();
    let arguments = [&["--ticks", &ticks, "--data", data.to_str().unwrap()], flags].concat();
    App::new("screens").arguments(arguments).run(|game| {
        game.engine.add_plugin(Controls::new().action("jump", [Key::Space, Key::GamepadSouth]))?;
        game.engine.add_subsystem(each::<&mut Steps>("count", |steps, tick| {
            steps.0 += u32::from(Pad::of(tick, 0)?.pressed("jump")?);
            Ok(())
        }))?;
        game.set_summary(|engine| Ok(format!("{} steps", steps(engine).unwrap_or(0))));
        // Input must arrive before the screens run, and the picture is there only afterwards.
        let (presses, pending) = std::sync::mpsc::channel();
        game.on_frame(move |game| {
            for key in pending.try_iter() {
                game.devices.press(key);
                game.devices.release(key);
            }
            Ok(())
        });
        let screens = Screens::new("Walk", |engine| {
            engine.spawn(Steps(0));
            Ok(())
        });
        let credits = |ui: &mut Ui, _: &mut Game| {
            ui.label("By us");
            Ok(())
        };
        screens
            .theme(Theme::default().with_press_sound("click"))
            .page("Credits", credits)
            .skip_title(false)
            .translate(|words| words.replace("Quit", "Fin"))
            .add_to(game)?;
        let (mut script, mut frame) = (script.into_iter().enumerate(), 0);
        game.on_frame(move |game| {
            frame += 1;
            let Some((index, action)) = (frame % 4 == 0).then(|| script.next()).flatten() else {
                return Ok(());
            };
            let find = |text| {
                find_text(&game.list, text).unwrap_or_else(|| panic!("step {index}: no {text:?}"))
            };
            let key = match action {
                Press(key) => key,
                Click(text) => {
                    game.devices.pointer = find(text);
                    Key::MouseLeft
                }
                See(text) => {
                    find(text);
                    return Ok(());
                }
                Check(check) => {
                    check(game);
                    return Ok(());
                }
            };
            Ok(presses.send(key)?)
        });
        Ok(())
    })
}

fn steps(engine: &Engine) -> Option<u32> {
    engine.single::<&Steps>().ok().map(|steps| steps.0)
}

fn keys_of(game: &Game, action: &str) -> Vec<Key> {
    Bindings::of(&game.engine, 0).unwrap().find(|it| it.0 == action).unwrap().1.to_vec()
}

#[test]
fn each_slot_keeps_its_own_game_and_no_menu_key_reaches_it() {
    let data = tempfile::tempdir().unwrap();
    let first = vec![
        See("Fin"),
        Click("Credits"),
        See("By us"),
        Press(Key::Escape),
        Click("Play"),
        Press(Key::Space),
        Check(|game| assert_eq!(steps(&game.engine), Some(0))),
        Press(Key::Space),
        Press(Key::GamepadStart),
        Check(|game| assert!(game.is_paused)),
        Press(Key::Space),
        Check(|game| assert_eq!((steps(&game.engine), game.is_paused), (Some(1), false))),
        Press(Key::Escape),
        Click("Save and leave"),
        Check(|game| assert_eq!(steps(&game.engine), None)),
        Click("Play"),
        See("1 1 steps"),
        Click("3 New game"),
        Press(Key::Space),
        Press(Key::Space),
    ];
    play(data.path(), &[], first).unwrap();
    let second = vec![
        Click("Play"),
        Click("3 2 steps"),
        Check(|game| assert_eq!(steps(&game.engine), Some(2))),
        Check(|game| game.engine.emit(ShowTitle).unwrap()),
        Click("Play"),
        Click("Delete"),
        Press(Key::Enter),
        See("1 1 steps"),
        Click("Delete"),
        Press(Key::Down),
        Press(Key::Enter),
        See("1 New game"),
        See("3 2 steps"),
    ];
    play(data.path(), &[], second).unwrap();
}

#[test]
fn options_and_keys_last_and_a_taken_key_is_swapped() {
    let data = tempfile::tempdir().unwrap();
    let first = vec![
        Click("Options"),
        Press(Key::Down),
        Click("Music"),
        Press(Key::Left),
        Click("Whole pixels"),
        Click("Controls"),
        Click("Jump"),
        See("Press a key"),
        Press(Key::Escape),
        See("Space, Pad South"),
        Click("Move left"),
        Press(Key::Space),
        Click("Jump"),
        Press(Key::GamepadEast),
        See("Controls"),
    ];
    play(data.path(), &[], first).unwrap();
    let second = vec![
        Check(|game| {
            assert_eq!(game.engine.resource::<Volumes>().unwrap().get("music"), 0.9);
            assert_eq!(
                game.engine.resource::<WindowSettings>().unwrap().scaling,
                Scaling::WholePixels
            );
            assert_eq!(keys_of(game, "move.left"), [Key::Space, Key::DPadLeft, Key::LeftStickLeft]);
            assert_eq!(keys_of(game, "jump"), [Key::A, Key::Left, Key::GamepadEast]);
        }),
        Click("Options"),
        Click("Controls"),
        Click("Restore defaults"),
    ];
    play(data.path(), &[], second).unwrap();
    play(
        data.path(),
        &[],
        vec![Check(|game| assert_eq!(keys_of(game, "move.left"), [Key::A, Key::Left]))],
    )
    .unwrap();
}

#[test]
fn a_gamepad_keeps_its_stick_and_no_action_is_left_without_a_button() {
    let script = vec![
        Click("Options"),
        Click("Controls"),
        See("Stick Left, D-pad Left"),
        Click("Move left"),
        Press(Key::GamepadSouth),
        Click("Jump"),
        Press(Key::DPadUp),
        Check(|game| {
            use Key::*;
            assert_eq!(keys_of(game, "move.left"), [A, Left, GamepadSouth, LeftStickLeft]);
            assert_eq!(keys_of(game, "move.up"), [W, Up, LeftStickUp, DPadLeft]);
            assert_eq!(keys_of(game, "jump"), [Space, DPadUp]);
            assert_eq!(Bindings::conflicts(&game.engine).unwrap(), [""; 0]);
        }),
    ];
    play(tempfile::tempdir().unwrap().path(), &[], script).unwrap();
}

#[test]
fn a_recorded_run_saves_as_usual_and_replays_through_the_menus() {
    let data = tempfile::tempdir().unwrap();
    let [recording, played, replayed] =
        ["r", "a", "b"].map(|name| data.path().join(name).display().to_string());
    let script = vec![
        Click("Play"),
        Press(Key::Enter),
        Press(Key::Space),
        Press(Key::Escape),
        Click("Save and leave"),
        Click("Play"),
        Click("1 1 steps"),
        Press(Key::Space),
    ];
    play(data.path(), &["--record", &recording, "--save", &played], script).unwrap();
    play(data.path(), &["--replay", &recording, "--save", &replayed, "--ticks", "999"], Vec::new())
        .unwrap();
    let [played, replayed] = [played, replayed].map(|path| std::fs::read_to_string(path).unwrap());
    assert!(played.contains(r#""steps": 2"#) && played == replayed, "{played}\n{replayed}");
}

#[test]
fn a_damaged_slot_is_never_replaced_and_one_that_was_set_aside_is_listed() {
    let data = tempfile::tempdir().unwrap();
    play(data.path(), &[], vec![Click("Play"), Press(Key::Enter), Press(Key::Space)]).unwrap();
    let file = |slot: &str| data.path().join(format!("slot-{slot}.json"));
    std::fs::rename(file("1"), file("recovery")).unwrap();
    std::fs::write(file("2"), "{ oops").unwrap();
    let script = vec![
        Click("Play"),
        See("recovery 1 steps"),
        See("2 Unknown save"),
        Press(Key::Down),
        Press(Key::Enter),
    ];
    assert!(error_of(play(data.path(), &[], script)).contains("can't load the slot \"2\""));
    assert_eq!(std::fs::read_to_string(file("2")).unwrap(), "{ oops");

    // A world from a file skips the title, and touches no slot.
    let script = vec![
        Press(Key::Space),
        Check(|game| assert_eq!(steps(&game.engine), Some(2))),
        Press(Key::Escape),
        See("Fin"),
    ];
    play(data.path(), &["--load", file("recovery").to_str().unwrap()], script).unwrap();
    assert!(!file("1").exists());
}
