use serde::{Deserialize, Serialize};

use crate::common::*;

#[derive(Clone, Serialize, Deserialize)]
struct Arrive;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Mode {
    Map,
    Battle,
}

fn opacity(engine: &mut Engine) -> u8 {
    drawn(engine).quads().first().map_or(0, |quad| quad.color.0[3])
}

#[test]
fn its_event_comes_while_the_picture_is_covered_even_after_a_load() {
    let build = || {
        let mut engine = with(Fades::new());
        engine.register_event::<Arrive>("arrive").unwrap();
        let leave = venus_ecs::on_event("leave", |(): &(), _, tick| {
            Fade::through(1.0).then(tick, Arrive).map(drop)
        });
        engine.add_subsystem(leave).unwrap();
        (engine.subscribe::<Arrive>(), engine)
    };
    let ((arrivals, mut engine), (loaded_arrivals, mut loaded)) = (build(), build());
    engine.emit(()).unwrap();
    run(&mut engine, 10);
    assert_eq!((opacity(&mut engine), arrivals.len()), (85, 0));
    loaded.deserialize(&engine.serialize().unwrap()).unwrap();
    run(&mut engine, 20);
    run(&mut loaded, 20);
    assert_eq!((opacity(&mut engine), arrivals.len(), loaded_arrivals.len()), (255, 1, 1));
    assert_eq!(engine.checksum().unwrap(), loaded.checksum().unwrap());
    run(&mut engine, 31);
    assert_eq!(opacity(&mut engine), 0);
}

#[test]
fn levels_and_states_start_their_fades() {
    let fade = Fade::reveal(0.1);
    let mut engine = with(Fades::new().on_levels(fade).on_state(Mode::Battle, fade));
    engine.add_states("mode", Mode::Map).unwrap();
    for name in ["a", "b"] {
        engine.define_level(name, r#"{"entities": []}"#).unwrap();
    }
    let mut after = |act: fn(&mut Engine)| {
        run(&mut engine, 10);
        act(&mut engine);
        opacity(&mut engine)
    };
    assert_eq!(after(|engine| drop(engine.change_level("a", &SceneOptions::new()).unwrap())), 255);
    assert_eq!(after(|engine| drop(engine.enter_level("b", &SceneOptions::new()).unwrap())), 0);
    assert_eq!(after(|engine| engine.set_state(Mode::Battle).unwrap()), 255);
    assert_eq!(after(|engine| engine.set_state(Mode::Map).unwrap()), 0);
}
