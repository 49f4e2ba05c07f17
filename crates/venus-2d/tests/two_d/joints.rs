use std::f32::consts::{FRAC_PI_2, TAU};

use venus_2d::{Joint, JointBroke};

use crate::common::*;

fn ball(engine: &mut Engine, x: f32, y: f32, joint: Joint) -> EntityId {
    engine.spawn((Transform::at(x, y), Collider::circle(4.0), Body::dynamic(), joint))
}

fn plank(engine: &mut Engine, joint: Joint) -> EntityId {
    let joint = joint.with_anchor(vec2(-20.0, 0.0));
    engine.spawn((Transform::at(20.0, 0.0), Collider::rect(40.0, 4.0), Body::dynamic(), joint))
}

fn joint(engine: &mut Engine, id: EntityId) -> &mut Joint {
    engine.get_mut(id).unwrap()
}

/// Returns the mean time between the moments at which `measure` rises through 0.
fn period(engine: &mut Engine, measure: impl Fn(&Engine) -> f32) -> f32 {
    let values: Vec<_> = (0..600).map(|_| (run(engine, 1), measure(engine)).1).collect();
    let rising = values.windows(2).zip(0u16..).filter(|(pair, _)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<_> =
        rising.map(|(pair, tick)| (f32::from(tick) + pair[0] / (pair[0] - pair[1])) * DT).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32
}

#[test]
fn a_pendulum_has_the_textbook_period() {
    let start = direction(-0.1).rotate(vec2(0.0, 100.0));
    let rod = Joint::distance(None).with_other_anchor(Vec2::ZERO);
    let rope = Joint::rope(None, 100.0).with_other_anchor(Vec2::ZERO);
    // On a hinge the bob turns too, which adds its own moment of inertia.
    for (joint, length) in
        [(rod, 100.0f32), (rope, 100.0), (Joint::revolute(None).with_anchor(-start), 100.08)]
    {
        let mut engine = rigid();
        let bob = ball(&mut engine, start.x, start.y, joint);
        let wanted = TAU * (length / 900.0).sqrt() * (1.0 + 0.1 * 0.1 / 16.0);
        assert_close(period(&mut engine, |engine| position(engine, bob).x), wanted, wanted * 0.001);
    }
}

#[test]
fn a_spring_has_its_frequency_and_sags_by_its_stiffness() {
    let springs = [
        Joint::distance(None).with_other_anchor(Vec2::ZERO),
        Joint::prismatic(None, Vec2::Y),
        Joint::wheel(None),
    ];
    for joint in springs.map(|joint| joint.with_spring(1.0, 0.0)) {
        let mut engine = rigid();
        let bob = ball(&mut engine, 0.0, 100.0, joint);
        let rest = 100.0 + 900.0 / (TAU * TAU);
        assert_close(period(&mut engine, |engine| position(engine, bob).y - rest), 1.0, 0.005);
        self::joint(&mut engine, bob).spring.as_mut().unwrap().damping = 1.0;
        run(&mut engine, 180);
        assert_near(position(&engine, bob), vec2(0.0, rest), 0.1);
        assert_close(self::joint(&mut engine, bob).force(), 900.0, 5.0);
    }
}

/// Returns 50 links of 10 pixels, which hang from the origin along `direction`.
fn chain(engine: &mut Engine, direction: Vec2) -> Vec<EntityId> {
    let mut links = Vec::new();
    for number in 0..50u8 {
        let mut place = Transform::from(direction * (5.0 + 10.0 * f32::from(number)));
        place.face(direction);
        let joint = Joint::revolute(links.last().copied()).with_anchor(vec2(-5.0, 0.0));
        links.push(engine.spawn((
            place,
            Collider::rect(10.0, 4.0).with_mask(0),
            Body::dynamic(),
            joint,
        )));
    }
    links
}

#[test]
fn a_chain_of_50_links_does_not_stretch_or_gain_energy() {
    for direction in [Vec2::Y, Vec2::X] {
        let mut engine = rigid();
        let links = chain(&mut engine, direction);
        let (start, mut worst, mut gain) = (energy(&engine, 116.0 / 12.0), 0f32, 0f64);
        for _ in 0..600 {
            run(&mut engine, 1);
            let ends =
                |link| [-5.0, 5.0].map(|x| Transform::in_world(&engine, link).apply(vec2(x, 0.0)));
            let points: Vec<_> =
                [Vec2::ZERO].into_iter().chain(links.iter().flat_map(|&link| ends(link))).collect();
            let stretch =
                points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / 500.0 - 1.0;
            worst = worst.max(stretch);
            gain = gain.max((energy(&engine, 116.0 / 12.0) - start) / (50.0 * 900.0 * 250.0));
        }
        assert!(worst < 0.02, "along {direction}, it stretched by {worst}");
        assert!(gain < 1e-4, "along {direction}, it gained {gain}");
    }
}

#[test]
fn a_rope_goes_slack_and_a_rod_does_not() {
    for (joint, wanted) in [
        (Joint::rope(None, 50.0), 50.0),
        (Joint::distance(None), -30.0),
        (Joint::distance(None).with_length(45.0), -45.0),
    ] {
        let mut engine = rigid();
        let bob = ball(&mut engine, 0.0, -30.0, joint.with_other_anchor(Vec2::ZERO));
        run(&mut engine, 90);
        assert_near(position(&engine, bob), vec2(0.0, wanted), 0.1);
    }
}

#[test]
fn limits_stop_a_hinge_and_a_slider() {
    for (gravity, angle, travel) in [(900.0, 0.5, 30.0), (-900.0, -0.2, -10.0)] {
        let mut engine = Solver::Rigid.with_gravity(gravity);
        let door = plank(&mut engine, Joint::revolute(None).with_limits(-0.2, 0.5));
        let slider = ball(
            &mut engine,
            100.0,
            0.0,
            Joint::prismatic(None, vec2(3.0, 4.0)).with_limits(-10.0, 30.0),
        );
        let wheel = ball(
            &mut engine,
            200.0,
            0.0,
            Joint::wheel(None).with_spring(0.1, 0.0).with_limits(-10.0, 30.0),
        );
        body(&mut engine, slider).spin = 5.0;
        run(&mut engine, 90);
        assert_close(rotation(&engine, door), angle, 0.005);
        assert_near(position(&engine, slider), vec2(100.0, 0.0) + vec2(0.6, 0.8) * travel, 0.05);
        assert_close(rotation(&engine, slider), 0.0, 0.001);
        assert_near(position(&engine, wheel), vec2(200.0, travel), 0.05);
    }
}

#[test]
fn a_motor_reaches_its_speed_if_it_is_strong_enough() {
    // The plank's weight has a torque of 18,000.
    for (strength, is_enough) in [(1.1, true), (0.9, false)] {
        let mut engine = rigid();
        let arm = plank(&mut engine, Joint::revolute(None).with_motor(-0.01, 18_000.0 * strength));
        let lift = ball(
            &mut engine,
            100.0,
            0.0,
            Joint::prismatic(None, Vec2::NEG_Y).with_motor(20.0, 900.0 * strength),
        );
        let winch = Joint::distance(None)
            .with_other_anchor(vec2(200.0, -100.0))
            .with_motor(-20.0, 900.0 * strength);
        let load = ball(&mut engine, 200.0, 0.0, winch);
        run(&mut engine, 60);
        assert_eq!((rotation(&engine, arm) + 0.01).abs() < 2e-3, is_enough);
        for id in [lift, load] {
            assert_close(
                body(&mut engine, id).velocity.y,
                if is_enough { -20.0 } else { 90.0 },
                0.1,
            );
        }
    }
}

#[test]
fn a_weld_holds_a_beam_level_and_reports_its_load() {
    let mut engine = rigid();
    let beam = plank(&mut engine, Joint::weld(None));
    run(&mut engine, 60);
    assert_near(position(&engine, beam), vec2(20.0, 0.0), 0.1);
    assert_close(joint(&mut engine, beam).force(), 900.0, 2.0);
    assert_close(joint(&mut engine, beam).torque(), 18_000.0, 40.0);
    *joint(&mut engine, beam) = joint(&mut engine, beam).with_spring(2.0, 1.0);
    run(&mut engine, 120);
    assert!((0.2..FRAC_PI_2).contains(&rotation(&engine, beam)), "{}", rotation(&engine, beam));
}

#[test]
fn a_joint_breaks_above_its_force_or_torque() {
    let weld = Joint::weld(None);
    for (joint, breaks) in [
        (weld.with_break_force(1000.0).with_break_torque(20_000.0), false),
        (weld.with_break_force(800.0), true),
        (weld.with_break_torque(16_000.0), true),
    ] {
        let mut engine = rigid();
        let (beam, broke) = (plank(&mut engine, joint), engine.subscribe::<JointBroke>());
        run(&mut engine, 60);
        let events: Vec<_> = broke.try_iter().map(|event| event.entity).collect();
        assert_eq!(events, Vec::from_iter(breaks.then_some(beam)));
        assert_eq!(
            (engine.has::<Joint>(beam), position(&engine, beam).y > 100.0),
            (!breaks, breaks)
        );
    }
}

const CAR: &str = r#"{"entities": [
    {"id": "car", "components": {
        "2d:transform": {"position": [0, -20]}, "2d:collider": {"shape": {"box": [60, 16]}}, "2d:body": {"mass": 4}}},
    {"id": "rear", "parent": "car", "prefab": "wheel", "components": {"2d:transform": {"position": [-20, 10]}, "2d:joint": {"other": "car"}}},
    {"id": "front", "parent": "car", "prefab": "wheel", "components": {"2d:transform": {"position": [20, 10]}, "2d:joint": {"other": "car"}}}
]}"#;

const WHEEL: &str = r#"{"prefabs": {"wheel": {"components": {
    "2d:collider": {"shape": {"circle": 10}, "friction": 1}, "2d:body": {},
    "2d:joint": {"kind": "wheel", "axis": [0, 1], "spring": {"frequency": 6, "damping": 0.7}, "motor": {"speed": 10, "max_force": 9000}}
}}}}"#;

#[test]
fn cars_from_a_scene_drive_each_on_its_own_wheels() {
    let mut engine = rigid();
    floor(&mut engine);
    engine.define_prefabs(WHEEL).unwrap();
    let cars = [0.0, 200.0].map(|x| {
        let scene = engine.spawn_scene(CAR).unwrap();
        engine.get_mut::<Transform>(scene.find("car").unwrap()).unwrap().position.x = x;
        scene
    });
    engine.set_json(cars[0].find("rear").unwrap(), "2d:joint.motor.speed", "-10").unwrap();
    engine.set_json(cars[0].find("front").unwrap(), "2d:joint.motor.speed", "-10").unwrap();
    run(&mut engine, 180);
    for (scene, speed) in cars.iter().zip([-100.0, 100.0]) {
        let [car, front] = ["car", "front"].map(|name| scene.find(name).unwrap());
        assert_near(body(&mut engine, car).velocity, vec2(speed, 0.0), 0.5);
        assert_near(engine.get::<Transform>(front).unwrap().position, vec2(20.0, 8.5), 0.5);
        assert_close(position(&engine, front).y, -10.0, 0.1);
    }
}

#[test]
fn jointed_bodies_collide_only_if_asked_to() {
    for (collides, is_static) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut engine = rigid();
        let block = engine.spawn((Transform::at(0.0, 30.0), Collider::rect(40.0, 20.0)));
        if !is_static {
            engine.add(block, Body::dynamic().with_mass(1e6).with_gravity_scale(0.0)).unwrap();
        }
        let bob = ball(&mut engine, 0.0, 0.0, Joint::rope(block, 50.0).with_collides(collides));
        run(&mut engine, 90);
        assert_close(position(&engine, bob).y, if collides { 16.0 } else { 80.0 }, 0.1);
    }
}

#[test]
fn a_child_gives_a_body_its_second_joint_and_a_despawn_frees_it() {
    let mut engine = rigid();
    let hook = engine.spawn(Transform::at(40.0, -30.0));
    let beam = plank(&mut engine, Joint::revolute(None));
    let end = engine.spawn((Transform::at(20.0, 0.0), Joint::distance(hook)));
    engine.set_parent(end, beam).unwrap();
    run(&mut engine, 60);
    assert_close(rotation(&engine, beam), 0.0, 0.002);
    assert_close(joint(&mut engine, end).force(), 450.0, 2.0);
    engine.despawn(hook);
    run(&mut engine, 15);
    assert!(rotation(&engine, beam) > 0.5);
}

#[test]
fn a_wrong_joint_is_named_with_its_fix() {
    type Make = fn(EntityId, EntityId) -> Joint;
    let cases: [(Make, &str); 10] = [
        (|own, _| Joint::weld(own), "same body at both ends"),
        (|_, far| Joint::weld(far), "another layer"),
        (|_, _| Joint::distance(None), "`other_anchor`"),
        (|_, _| Joint::prismatic(None, Vec2::ZERO), "`axis`"),
        (|_, _| Joint::revolute(None).with_anchor(Vec2::NAN), "finite"),
        (|_, _| Joint::revolute(None).with_limits(1.0, 0.0), "`limits`"),
        (|_, _| Joint::revolute(None).with_limits(-45.0, 45.0), "radians"),
        (|_, _| Joint::revolute(None).with_spring(0.0, 1.0), "`frequency`"),
        (|_, _| Joint::revolute(None).with_motor(1.0, f32::NAN), "`max_force`"),
        (|_, _| Joint::weld(None).with_motor(1.0, 1.0), "revolute"),
    ];
    for (make, words) in cases {
        let mut engine = rigid();
        let (own, far) = (
            spawn_crate(&mut engine, 0.0, 0.0),
            engine.spawn_on(1, (Transform::default(), Body::dynamic())),
        );
        engine.add(own, make(own, far)).unwrap();
        assert_says(engine.step(DT), &[&format!("entity {own}"), words]);
        assert!(position(&engine, own).y > 0.0);
    }
    let mut engine = rigid();
    engine.spawn(Joint::revolute(None));
    assert_says(engine.step(DT), &["no `Body` at either end"]);
    let mut engine = with_gravity(900.0);
    plank(&mut engine, Joint::revolute(None));
    assert_says(engine.step(DT), &["Joint", "rigid_bodies()"]);
}
