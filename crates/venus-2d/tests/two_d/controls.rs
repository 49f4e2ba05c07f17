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
        (true, Vec2::NEG_X, 16)
    );
}
