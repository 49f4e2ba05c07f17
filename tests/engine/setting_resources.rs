use venus_ecs::Replay;

use crate::common::*;

fn volume(engine: &Engine) -> i32 {
    engine.resource::<A>().unwrap().0
}

#[test]
fn saves_and_checksums_leave_a_setting_out() {
    let mut engine = Engine::new();
    engine.insert_setting(A(1));
    engine.insert_setting(NeverRegistered(1));
    assert_eq!(engine.checksum().unwrap(), Engine::new().checksum().unwrap());
    assert_eq!(engine.snapshot().serialize().unwrap(), Engine::new().serialize().unwrap());
    assert_eq!(engine.resource_json("a").unwrap(), "1");
    engine.remove_resource::<A>();
    assert_eq!(engine.serialize().unwrap(), Engine::new().serialize().unwrap());
}

#[test]
fn nothing_that_replaces_the_world_touches_a_setting() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.replay");
    // In this older game, the type was an ordinary resource.
    let mut old = Engine::new();
    old.insert_resource(A(1));
    old.start_recording(&path).unwrap();
    old.insert_resource(A(2));
    old.step(0.1).unwrap();
    let (save, snapshot) = (old.serialize().unwrap(), old.snapshot());
    old.remove_resource::<A>();
    old.stop_recording().unwrap();

    let mut engine = Engine::new();
    engine.start_history(1 << 20);
    engine.edit("before it was a setting", |engine| engine.insert_resource(A(0)));
    engine.insert_setting(A(7));
    engine.deserialize(&save).unwrap();
    engine.spawn_scene(&save).unwrap();
    engine.deserialize(&old.serialize().unwrap()).unwrap();
    engine.restore(&snapshot);
    engine.restore(&Engine::new().snapshot());
    let mut replay = Replay::open(&path).unwrap().ignore_checksums();
    while replay.step(&mut engine).unwrap() {}
    while engine.undo() {}
    assert_eq!(volume(&engine), 7);
}

#[test]
fn changing_a_setting_is_no_undo_step() {
    let mut engine = Engine::new();
    engine.insert_setting(A(1));
    engine.start_history(1 << 20);
    engine.set_resource_json("a", "2").unwrap();
    engine.resource_mut::<A>().unwrap().0 += 1;
    assert!(!engine.undo());
    assert_eq!(volume(&engine), 3);
}
