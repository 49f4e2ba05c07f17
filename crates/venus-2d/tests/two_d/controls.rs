use venus_ecs::Replay;

use crate::common::*;

fn game() -> (Engine, Devices) {
    let mut engine = Engine::new();
    engine.add_plugin(Controls::new().action("fire", [Key::Space, Key::MouseLeft])).unwrap();
    (engine, Devices::new())
}

/// A letter for each tick: pressed, held, released or nothing.
fn ticks(engine: &mut Engine, devices: &mut Devices, count: u32) -> String {
    let events = engine.subscribe::<Action>();
    let letters = (0..count).map(|_| {
        devices.feed(engine, 2).unwrap();
        engine.step(DT).unwrap();
        let pad = Pad::of(engine, 0).unwrap();
        let phase = events
            .try_iter()
            .find(|action| (action.player, &*action.name) == (0, "fire"))
            .map(|action| action.phase);
        match (
            phase,
            [pad.pressed("fire"), pad.held("fire"), pad.released("fire")].map(Result::unwrap),
        ) {
            (Some(Phase::Pressed), [true, true, false]) => 'P',
            (Some(Phase::Held), [false, true, false]) => 'H',
            (Some(Phase::Released), [false, false, true]) => 'R',
            (None, [false, false, false]) => '.',
            other => panic!("the state and the event disagree: {other:?}"),
        }
    });
    letters.collect()
}

#[test]
fn a_tap_is_seen_by_exactly_one_tick_however_many_a_frame_has() {
    let (mut engine, mut devices) = game();
    let tap = |devices: &mut Devices| (devices.press(Key::Space), devices.release(Key::Space));
    tap(&mut devices);
    assert_eq!(ticks(&mut engine, &mut devices, 0), "");
    assert_eq!(ticks(&mut engine, &mut devices, 5), "PR...");
    for _ in 0..2 {
        tap(&mut devices);
    }
    assert_eq!(ticks(&mut engine, &mut devices, 5), "PRPR.");
    tap(&mut devices);
    assert_eq!(ticks(&mut engine, &mut devices, 1), "P");
    devices.press(Key::MouseLeft);
    devices.release(Key::MouseLeft);
    assert_eq!(ticks(&mut engine, &mut devices, 3), "RPR");
    (0..2).for_each(|_| devices.press(Key::MouseLeft));
    assert_eq!(ticks(&mut engine, &mut devices, 3), "PHH");
    devices.release(Key::MouseLeft);
    devices.press(Key::MouseLeft);
    assert_eq!(ticks(&mut engine, &mut devices, 3), "RPH");
    devices.release_all();
    assert_eq!(ticks(&mut engine, &mut devices, 2), "R.");
}

#[test]
fn diagonals_are_no_faster_and_opposites_cancel() {
    let (mut engine, mut devices) = game();
    devices.pointer = vec2(3.0, 4.0);
    let half = 0.5f32.sqrt();
    for (key, expected) in [
        (Key::W, Vec2::NEG_Y),
        (Key::Up, Vec2::NEG_Y),
        (Key::Right, vec2(half, -half)),
        (Key::S, Vec2::X),
        (Key::A, Vec2::ZERO),
    ] {
        devices.press(key);
        ticks(&mut engine, &mut devices, 1);
        assert_near(Pad::of(&engine, 0).unwrap().axis("move").unwrap(), expected, 1e-6);
    }
    let pad = Pad::of(&engine, 0).unwrap();
    assert_eq!(pad.pointer(), vec2(3.0, 4.0));
    assert_says(pad.held("fier"), &["no action \"fier\"", "\"fire\""]);
    assert_says(pad.axis("aim"), &["no axis \"aim\""]);
    assert_says(Pad::of(&Engine::new(), 0), &["`Controls` plugin"]);
}

#[test]
fn new_keys_are_saved_and_an_old_save_gets_new_actions() {
    let (mut engine, mut devices) = game();
    devices.press(Key::F);
    let chosen = devices.take_any_press().unwrap();
    Bindings::bind(&mut engine, 0, "fire", [chosen]).unwrap();
    Bindings::bind(&mut engine, 1, "move.up", [Key::Space]).unwrap();
    assert_says(Bindings::bind(&mut engine, 0, "jump", [Key::J]), &["no action \"jump\""]);

    let (mut newer, mut devices) = (Engine::new(), Devices::new());
    newer
        .add_plugin(Controls::new().action("dash", [Key::Q]).action("fire", [Key::Space]))
        .unwrap();
    newer.deserialize(&engine.serialize().unwrap()).unwrap();
    for key in [Key::Space, Key::Q] {
        devices.press(key);
    }
    assert_eq!(ticks(&mut newer, &mut devices, 1), ".");
    assert!(Pad::of(&newer, 0).unwrap().held("dash").unwrap());
    assert_eq!(Pad::of(&newer, 1).unwrap().axis("move").unwrap(), Vec2::NEG_Y);
    devices.press(Key::F);
    assert_eq!(ticks(&mut newer, &mut devices, 1), "P");
}

#[test]
fn input_is_small_and_is_recorded() {
    let (folder, (mut engine, _)) = (tempfile::tempdir().unwrap(), game());
    let path = folder.path().join("keys.replay");
    engine.start_recording(&path).unwrap();
    Input::holding(&engine, ["fire", "move.left"]).unwrap().send(&mut engine, 3);
    engine.step(DT).unwrap();
    let mut viewer = game().0;
    assert!(Replay::open(&path).unwrap().step(&mut viewer).unwrap());
    let pad = Pad::of(&viewer, 3).unwrap();
    assert_eq!(
        (pad.pressed("fire").unwrap(), pad.axis("move").unwrap(), size_of::<Input>()),
        (true, Vec2::NEG_X, 32)
    );
}

#[test]
fn a_press_that_the_loop_took_reaches_no_tick_however_long_it_is_held() {
    let (mut engine, mut devices) = game();
    devices.press(Key::Space);
    assert!(devices.take_press(Key::Space) && devices.is_down(Key::Space));
    devices.press(Key::Space);
    assert_eq!(ticks(&mut engine, &mut devices, 3), "...");
    devices.release(Key::Space);
    devices.press(Key::Space);
    assert_eq!(ticks(&mut engine, &mut devices, 2), "PH");
    assert!(!devices.take_press(Key::Space));
    assert_eq!(ticks(&mut engine, &mut devices, 1), "H");
}

#[test]
fn a_press_is_seen_after_a_load_or_an_undo_that_brings_back_a_held_key() {
    for by_undo in [false, true] {
        let (mut engine, mut devices) = game();
        engine.start_history(1 << 20);
        devices.press(Key::Space);
        ticks(&mut engine, &mut devices, 1);
        let save = engine.serialize().unwrap();
        devices.release(Key::Space);
        ticks(&mut engine, &mut devices, 2);
        if by_undo {
            assert!(engine.undo() && engine.undo());
        } else {
            engine.deserialize(&save).unwrap();
        }
        devices.press(Key::Space);
        assert_eq!(ticks(&mut engine, &mut devices, 3), "RPH");
    }
}

#[test]
fn a_menu_and_a_text_entry_keep_their_keys_out_of_play() {
    let (mut engine, mut devices) = game();
    devices.set_captured(true);
    devices.press(Key::Space);
    assert_eq!(ticks(&mut engine, &mut devices, 2), "..");
    devices.press(Key::MouseLeft);
    devices.release(Key::MouseLeft);
    devices.set_captured(false);
    assert_eq!(ticks(&mut engine, &mut devices, 2), "..");
    devices.release(Key::Space);

    devices.type_text("early");
    devices.start_text_entry("Zo");
    devices.press(Key::Space);
    devices.type_text("é\u{8}ë \r\t");
    assert_eq!(ticks(&mut engine, &mut devices, 1), ".");
    assert_eq!(devices.end_text_entry().as_deref(), Some("Zoë "));
    assert_eq!((&*ticks(&mut engine, &mut devices, 1), devices.text()), (".", None));
    devices.press(Key::MouseLeft);
    assert_eq!(ticks(&mut engine, &mut devices, 1), "P");
}

#[test]
fn a_stick_has_a_round_dead_zone_and_presses_only_the_way_that_it_leans() {
    let (mut engine, mut devices) = game();
    let mut lean = |x, y| {
        devices.set_sticks(0, vec2(x, y), Vec2::ZERO);
        ticks(&mut engine, &mut devices, 1);
        let pad = Pad::of(&engine, 0).unwrap();
        (pad.axis("move").unwrap(), ["move.right", "move.up"].map(|name| pad.held(name).unwrap()))
    };
    for (position, expected, held) in [
        ([0.14, -0.14], Vec2::ZERO, [false, false]),
        ([0.4, 0.0], vec2(0.25, 0.0), [false, false]),
        ([0.96, -0.28], vec2(0.96, -0.28), [true, false]),
        ([0.56, 0.0], vec2(0.45, 0.0), [true, false]),
        ([1.0, -1.0], vec2(0.707, -0.707), [true, true]),
        ([f32::NAN, 0.0], Vec2::ZERO, [false, false]),
    ] {
        let (axis, found) = lean(position[0], position[1]);
        assert_near(axis, expected, 0.005);
        assert_eq!(found, held, "{position:?}");
    }
}

#[test]
fn each_gamepad_keeps_its_player_while_others_come_and_go() {
    let (mut engine, mut devices) = (Engine::new(), Devices::new());
    let controls = Controls::new()
        .action("fire", [Key::Space, Key::GamepadSouth])
        .axis_1d("throttle", [[Key::LeftTrigger], [Key::RightTrigger]]);
    engine.add_plugin(controls).unwrap();
    let mut firing = |devices: &mut Devices| {
        ticks_of_two(&mut engine, devices).map(|pad| pad.held("fire").unwrap())
    };
    assert_eq!([(); 2].map(|()| devices.connect_gamepad()), [0, 1]);
    devices.set_button(1, Key::GamepadSouth, 1.0);
    devices.disconnect_gamepad(0);
    assert_eq!(firing(&mut devices), [false, true]);
    assert_eq!((devices.connect_gamepad(), devices.gamepads().count()), (0, 2));
    devices.press(Key::Space);
    devices.disconnect_gamepad(1);
    assert_eq!(firing(&mut devices), [true, false]);

    devices.set_button(1, Key::LeftTrigger, 0.2);
    devices.set_action("throttle.positive", 1.0);
    let pads = ticks_of_two(&mut engine, &mut devices);
    assert_says(pads[0].axis_1d("move"), &["one-dimensional axis \"move\"", "axis_1d"]);
    assert_eq!(pads.map(|pad| pad.axis_1d("throttle").unwrap()), [1.0, -0.2]);
}

fn ticks_of_two(engine: &mut Engine, devices: &mut Devices) -> [Pad; 2] {
    devices.feed(engine, 2).unwrap();
    engine.step(DT).unwrap();
    [0, 1].map(|player| Pad::of(engine, player).unwrap())
}

#[test]
fn strengths_are_saved_and_recorded_and_cost_a_keyboard_game_nothing() {
    let (folder, (mut engine, mut devices)) = (tempfile::tempdir().unwrap(), game());
    let path = folder.path().join("stick.replay");
    engine.start_recording(&path).unwrap();
    devices.press(Key::W);
    ticks(&mut engine, &mut devices, 1);
    assert!(!engine.serialize().unwrap().contains("strengths"));
    Input::default().with_strength(&engine, "fire", 0.4).unwrap().send(&mut engine, 0);
    engine.step(DT).unwrap();

    let (mut viewer, mut loaded, mut replay) = (game().0, game().0, Replay::open(&path).unwrap());
    while replay.step(&mut viewer).unwrap() {}
    let save = engine.serialize().unwrap();
    loaded.deserialize(&save).unwrap();
    for world in [&viewer, &loaded] {
        let pad = Pad::of(world, 0).unwrap();
        assert_eq!((pad.strength("fire").unwrap(), pad.held("fire").unwrap()), (0.4, false));
    }
    assert_says(loaded.deserialize(&save.replace("102", "255")), &["from 1 to 254"]);
}

#[test]
fn only_a_chosen_key_that_does_two_things_is_a_conflict() {
    let mut engine = Engine::new();
    let controls = Controls::new().action("jump", [Key::Up, Key::GamepadSouth]).action("fire", []);
    engine.add_plugin(controls).unwrap();
    Bindings::bind(&mut engine, 0, "jump", [Key::Up, Key::J]).unwrap();
    Bindings::bind(&mut engine, 0, "fire", [Key::GamepadSouth]).unwrap();
    assert_eq!(Bindings::conflicts(&engine).unwrap(), [""; 0]);
    Bindings::bind(&mut engine, 1, "fire", [Key::J, Key::DPadUp]).unwrap();
    assert_eq!(
        Bindings::conflicts(&engine).unwrap(),
        [
            r#"J is bound to both "jump" and player 1's "fire""#,
            r#"DPadUp is bound to both player 1's "fire" and player 1's "move.up""#
        ]
    );
}
