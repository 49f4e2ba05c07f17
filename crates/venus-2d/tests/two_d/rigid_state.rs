//! A save, a restore or an undo at any tick changes no later byte.

use venus_2d::Joint;

use crate::common::*;
use crate::walls::shapes;

const TICKS: usize = 260;

/// Has every shape and joint, on two layers, and a script that wakes what has fallen asleep.
fn game() -> Engine {
    let mut engine = rigid();
    let script = venus_ecs::each_tick("script", |entities, tick| {
        let [map, hero, top] = ["map", "hero", "top"].map(|name| entities.find(name).unwrap());
        entities.get_mut::<Body>(hero).unwrap().velocity.x =
            if tick.ticks() > 200 { 90.0 } else { 0.0 };
        match tick.ticks() {
            120 => {
                entities.get_mut::<Body>(top).unwrap().apply_impulse_at(vec2(200.0, 0.0), Vec2::Y)
            }
            170 => entities.get_mut::<TileMap>(map).unwrap().set(ivec2(-6, 0), Tile::EMPTY),
            190 => {
                _ = tick.spawn((
                    Transform::at(-300.0, -12.0),
                    Collider::circle(3.0),
                    Body::dynamic().with_velocity(vec2(4000.0, 0.0)),
                ))
            }
            _ => {}
        }
        // These must not disturb the shapes that physics keeps.
        let below = Space::of(entities, tick, 0).ray(
            Transform::in_world(entities, hero).position,
            vec2(0.0, 50.0),
            1,
        );
        ensure!(below.is_some(), "the hero has left the map");
        Ok(())
    });
    // A write after physics is in the save before physics has seen it.
    engine.add_subsystem(script).unwrap();
    engine
}

fn start() -> Engine {
    let mut engine = game();
    let map = engine.spawn(solid_map((-20..20).map(|x| ivec2(x, 0))).with_friction(0.6));
    let hero = hero(&mut engine, -40.0, -8.0);
    let tower = [-8.0, -24.0, -40.0].map(|y| spawn_crate(&mut engine, 0.0, y));
    for (id, name) in [(map, "map"), (hero, "hero"), (tower[2], "top")] {
        engine.set_name(id, name).unwrap();
    }
    engine.spawn((Transform::at(-88.0, -5.0), Collider::rect(10.0, 10.0), Body::dynamic()));
    engine.spawn_on(1, (Transform::at(0.0, 10.0), Collider::rect(400.0, 20.0)));
    for (number, shape) in (0..8u8).zip(shapes().into_iter().cycle()) {
        let place = Transform::at(f32::from(number % 3) * 9.0, -10.0 - 18.0 * f32::from(number))
            .with_rotation(0.3);
        let collider = Collider::new(shape).with_friction(0.5).with_bounce(0.3);
        engine.spawn_on(
            1,
            (place, collider, Body::dynamic().with_density(0.01).with_angular_drag(4.0)),
        );
    }
    let joints: [fn(Option<EntityId>) -> Joint; 5] = [
        |other| Joint::revolute(other).with_anchor(vec2(-10.0, 0.0)).with_limits(-1.0, 1.0),
        |other| Joint::weld(other).with_break_force(9000.0),
        |other| Joint::prismatic(other, Vec2::X).with_limits(0.0, 5.0).with_motor(0.0, 100.0),
        Joint::wheel,
        |other| Joint::rope(other, 25.0),
    ];
    let mut last = None;
    for (joint, x) in joints.into_iter().zip([60.0, 80.0, 100.0, 120.0, 140.0]) {
        last = Some(engine.spawn((
            Transform::at(x, -30.0),
            Collider::rect(14.0, 6.0),
            Body::dynamic(),
            joint(last),
        )));
    }
    engine
}

/// Returns the save before each tick, and after the last.
fn saves() -> Vec<String> {
    let mut engine = start();
    let mut saves = vec![engine.serialize().unwrap()];
    saves.extend((0..TICKS).map(|_| (run(&mut engine, 1), engine.serialize().unwrap()).1));
    let sleepers = |tick: usize| saves[tick].matches("asleep").count();
    assert!(
        sleepers(120) > 4 && sleepers(122) < sleepers(120),
        "{} and {}",
        sleepers(120),
        sleepers(122)
    );
    saves
}

#[test]
fn a_load_at_any_tick_goes_on_to_the_byte() {
    let saves = saves();
    // One engine has no caches, and the other has those of another tick.
    let mut used = game();
    for tick in (0..TICKS).map(|step| step * 37 % TICKS) {
        for engine in [&mut game(), &mut used] {
            engine.deserialize(&saves[tick]).unwrap();
            run(engine, 1);
            assert_eq!(engine.serialize().unwrap(), saves[tick + 1], "tick {tick}");
        }
    }
}

#[test]
fn a_rollback_and_an_undo_at_any_tick_go_on_to_the_byte() {
    let (saves, mut engine) = (saves(), start());
    let top = engine.find("top").unwrap();
    for (tick, save) in saves[1..].iter().enumerate() {
        let snapshot = engine.snapshot();
        engine.stop_history();
        engine.start_history(16 << 20);
        // A wrong prediction
        body(&mut engine, top).velocity.x += 50.0;
        run(&mut engine, 2);
        if tick % 2 == 0 {
            engine.restore(&snapshot);
        } else {
            while engine.undo() {}
        }
        run(&mut engine, 1);
        assert_eq!(&engine.serialize().unwrap(), save, "tick {tick}");
    }
}

#[test]
fn a_level_that_was_left_still_stands() {
    let mut engine = rigid();
    floor(&mut engine);
    for y in [-8.0, -24.0, -40.0] {
        spawn_crate(&mut engine, 0.0, y);
    }
    let hook = engine.spawn(Transform::at(100.0, -80.0));
    engine.spawn((
        Transform::at(100.0, -40.0),
        Collider::circle(4.0),
        Body::dynamic(),
        Joint::distance(hook),
    ));
    let yard = engine.serialize_scene(engine.ids()).unwrap();

    let mut engine = rigid();
    engine.define_level("yard", &yard).unwrap();
    engine.define_level("void", r#"{"entities": []}"#).unwrap();
    for level in ["yard", "void", "yard"] {
        engine.change_level(level, &SceneOptions::new()).unwrap();
        run(&mut engine, 60);
    }
    let mut heights: Vec<_> = engine
        .query::<(&Body, &Transform)>()
        .map(|(body, at)| (body.is_asleep(), at.position.y.round() as i32))
        .collect();
    heights.sort_unstable();
    assert_eq!(heights, [-40, -40, -24, -8].map(|y| (true, y)));
}

#[test]
fn fields_that_saves_leave_out_can_be_set_by_name_and_are_remembered() {
    let yard = r#"{"entities": [{"id": "door", "components": {
        "2d:transform": {}, "2d:collider": {}, "2d:body": {"stays_awake": true}, "2d:joint": {"limits": [0, 1]}}}]}"#;
    let mut engine = rigid();
    engine.define_level("yard", yard).unwrap();
    engine.define_level("void", r#"{"entities": []}"#).unwrap();
    engine.change_level("yard", &SceneOptions::new()).unwrap();
    let door = engine.find("door").unwrap();
    for (path, json) in [
        ("2d:body.stays_awake", "false"),
        ("2d:body.density", "0.5"),
        ("2d:joint.limits", "null"),
        ("2d:joint.motor", r#"{"speed": 1, "max_force": 2}"#),
    ] {
        engine.set_json(door, path, json).unwrap();
    }
    for level in ["void", "yard"] {
        engine.change_level(level, &SceneOptions::new()).unwrap();
    }
    let (body, joint) = engine.single::<(&Body, &Joint)>().unwrap();
    assert_eq!(*body, Body::dynamic().with_density(0.5));
    assert_eq!(*joint, Joint::revolute(None).with_motor(1.0, 2.0));
}
