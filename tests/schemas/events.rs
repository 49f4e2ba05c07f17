//! Timers put events into saves, and states are saved too, but neither has migrations.

use super::*;

saved! {
    struct Old { fuse: u8 }
    struct Widened { fuse: u32, #[serde(default)] loud: bool }
    struct Broken { fuse: u8, radius: f32 }
    enum Mode { Title, Playing }
}

fn with_event<E: serde::Serialize + serde::de::DeserializeOwned + 'static>() -> Engine {
    let mut engine = Engine::new();
    engine.register_event::<E>("bang").unwrap();
    engine
}

#[test]
fn a_changed_or_missing_event_fails_the_check() {
    let old = || serde_json::json!({"event.bang": recorded(&with_event::<Old>())["event.bang"]});
    assert_eq!(problems_with(&with_event::<Widened>(), old()), [""; 0]);

    let broken = problems_with(&with_event::<Broken>(), old()).concat();
    assert!(broken.contains("`event.bang.radius`") && broken.contains("a new name"), "{broken}");

    let mut without = Engine::new();
    assert!(problems_with(&without, old()).concat().contains("no event has the name \"bang\""));
    without.save_settings_mut().dropped.insert("bang".into());
    assert_eq!(problems_with(&without, old()), [""; 0]);
}

#[test]
fn a_removed_state_fails_the_check_without_asking_for_a_migration() {
    let mut engine = Engine::new();
    engine.add_states("mode", Mode::Title).unwrap();
    let old = serde_json::json!({"mode:scope": recorded(&engine)["mode:scope"]}).to_string();
    let problems = problems_with(&engine, old.replace("Title", "Menu").parse().unwrap()).concat();
    assert!(problems.contains("Menu") && problems.contains("no migrations"), "{problems}");
}
