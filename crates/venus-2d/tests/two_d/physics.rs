use venus_2d::Gravity;

use crate::common::*;

with_both_solvers![
    a_ball_bounces_to_the_square_of_its_bounce_and_comes_to_rest,
    friction_stops_a_crate_where_it_should_and_holds_it_on_a_slope,
    two_bodies_keep_their_momentum,
    a_sensor_reports_once_with_normal_and_depth_and_stops_nothing,
    masks_and_layers_keep_things_apart_and_a_despawn_ends_a_contact,
    children_follow_their_parents_and_collide_for_them,
    what_is_unsound_is_named_and_the_others_move_on,
    a_load_goes_on_to_the_byte_and_repeats_no_event,
    a_perfect_ball_keeps_its_height,
    a_bouncy_body_comes_to_rest_under_any_gravity,
    bouncing_balls_gain_no_energy,
    a_restitution_above_1_adds_speed,
    dropped_boxes_keep_their_order_at_30_ticks_a_second,
    a_collider_at_scale_0_collides_with_nothing,
    a_long_chain_of_colliders_belongs_to_its_body,
    forces_and_impulses_follow_newton,
];

fn a_ball_bounces_to_the_square_of_its_bounce_and_comes_to_rest(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    floor(&mut engine);
    let ball = engine.spawn((
        Transform::at(0.0, -205.0),
        Collider::circle(5.0).with_bounce(0.5),
        Body::dynamic(),
    ));
    run(&mut engine, 42);
    let heights = (0..40).map(|_| {
        run(&mut engine, 1);
        -position(&engine, ball).y - 5.0
    });
    let peak = heights.fold(0.0, f32::max);
    assert!((46.0..54.0).contains(&peak), "{peak}");
    run(&mut engine, 200);
    assert_near(position(&engine, ball), vec2(0.0, -5.0), 0.03);
    assert_near(body(&mut engine, ball).velocity, Vec2::ZERO, 0.01);
}

fn friction_stops_a_crate_where_it_should_and_holds_it_on_a_slope(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    floor(&mut engine);
    let rough = |friction| Collider::rect(10.0, 10.0).with_friction(friction);
    let slider = engine.spawn((
        Transform::at(0.0, -5.0),
        rough(0.5),
        Body::dynamic().with_velocity(vec2(300.0, 0.0)),
    ));
    let slope = Transform::at(0.0, -1000.0).with_rotation(0.4);
    engine.spawn((slope, Collider::rect(1000.0, 10.0)));
    let [held, slipping] = [(-100.0, 0.5), (100.0, 0.3)].map(|(x, friction)| {
        engine.spawn((
            slope.with_position(slope.apply(vec2(x, -10.0))),
            rough(friction),
            Body::dynamic(),
        ))
    });
    run(&mut engine, 90);
    assert_near(position(&engine, slider), vec2(100.0, -5.0), 3.0);
    assert_near(slope.unapply(position(&engine, held)), vec2(-100.0, -10.0), 0.3);
    assert_near(slope.unapply(position(&engine, slipping)), vec2(215.0, -10.0), 3.0);
}

fn two_bodies_keep_their_momentum(solver: Solver) {
    for (bounce, speeds) in [(0.0, [25.0, 25.0]), (1.0, [-50.0, 50.0])] {
        let mut engine = solver.with_gravity(0.0);
        let ball = Collider::circle(5.0).with_bounce(bounce);
        let light = engine.spawn((
            Transform::at(0.0, 0.0),
            ball.clone(),
            Body::dynamic().with_velocity(vec2(100.0, 0.0)),
        ));
        let heavy = engine.spawn((Transform::at(30.0, 0.0), ball, Body::dynamic().with_mass(3.0)));
        run(&mut engine, 60);
        assert_near(
            Vec2::from([light, heavy].map(|id| body(&mut engine, id).velocity.x)),
            speeds.into(),
            0.01,
        );
    }
}

#[test]
fn a_tall_stack_stands_with_a_heavy_top() {
    let mut engine = with_gravity(900.0);
    floor(&mut engine);
    let crates = engine.spawn_batch((0..20).map(|level| {
        let body = Body::dynamic().with_mass(if level == 19 { 100.0 } else { 1.0 });
        (Transform::at(0.0, -6.0 - 11.0 * level as f32), Collider::rect(10.0, 10.0), body)
    }));
    run(&mut engine, 200);
    let ended = engine.subscribe::<ContactEnded>();
    run(&mut engine, 200);
    assert_near(position(&engine, crates[19]), vec2(0.0, -195.0), 1.0);
    assert_eq!((body(&mut engine, crates[19]).ground, ended.len()), (Some(crates[18]), 0));
}

fn a_sensor_reports_once_with_normal_and_depth_and_stops_nothing(solver: Solver) {
    let mut engine = solver.with_gravity(0.0);
    let zone =
        engine.spawn((Transform::at(20.0, 0.0), Collider::rect(10.0, 100.0).with_sensor(true)));
    let walker = engine.spawn((
        Transform::at(0.0, 0.0),
        Collider::circle(2.0),
        Body::dynamic().with_velocity(vec2(240.0, 0.0)),
    ));
    let (began, ended) = (engine.subscribe::<ContactBegan>(), engine.subscribe::<ContactEnded>());
    let counts: Vec<_> =
        (0..8).map(|_| (engine.step(DT).unwrap(), [began.len(), ended.len()]).1).collect();
    assert_eq!(counts, [[0, 0], [0, 0], [0, 0], [1, 0], [1, 0], [1, 0], [1, 1], [1, 1]]);
    let ContactBegan(contact) = began.try_recv().unwrap();
    assert_eq!(
        (contact.a, contact.b, contact.normal, contact.depth.round()),
        (zone, walker, Vec2::NEG_X, 3.0)
    );

    // One that passes right through in a tick is noticed too.
    body(&mut engine, walker).velocity.x = -1e4;
    run(&mut engine, 3);
    assert_eq!([began.len(), ended.len()], [1, 2]);
}

fn masks_and_layers_keep_things_apart_and_a_despawn_ends_a_contact(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let ground = floor(&mut engine);
    let faller = |x, collider| (Transform::at(x, -20.0), collider, Body::dynamic());
    let masked = engine.spawn(faller(0.0, Collider::default().with_mask(2)));
    let above = engine.spawn_on(1, faller(50.0, Collider::default()));
    let usual = engine.spawn(faller(100.0, Collider::default().with_category(4)));
    run(&mut engine, 40);
    assert_eq!([masked, above, usual].map(|id| position(&engine, id).y > 0.0), [true, true, false]);
    let contacts: Vec<_> = engine
        .resource::<Contacts>()
        .unwrap()
        .of(usual)
        .map(|contact| (contact.b, contact.normal))
        .collect();
    assert_eq!(contacts, [(ground, Vec2::Y)]);
    let ended = engine.subscribe::<ContactEnded>();
    engine.despawn(usual);
    run(&mut engine, 2);
    assert_eq!(ended.try_iter().map(|ended| ended.0.b).collect::<Vec<_>>(), [usual]);
}

fn children_follow_their_parents_and_collide_for_them(solver: Solver) {
    let mut engine = solver.with_gravity(0.0);
    let turned = Transform::at(0.0, 0.0).with_rotation(std::f32::consts::FRAC_PI_2).with_scale(2.0);
    let tank = engine.spawn((
        turned,
        Collider::circle(3.0),
        Body::dynamic().with_velocity(vec2(0.0, 120.0)),
    ));
    let barrel = engine.spawn((Transform::at(5.0, 0.0), Collider::rect(10.0, 1.0)));
    let drone =
        engine.spawn((Transform::at(0.0, 20.0), Body::kinematic().with_velocity(vec2(-30.0, 0.0))));
    for child in [barrel, drone] {
        engine.set_parent(child, tank).unwrap();
    }
    let wall = engine.spawn((Transform::at(0.0, 105.0), Collider::rect(20.0, 10.0)));
    let began = engine.subscribe::<ContactBegan>();
    run(&mut engine, 60);
    assert_near(position(&engine, tank), vec2(0.0, 80.0), 0.03);
    assert_near(position(&engine, barrel), vec2(0.0, 90.0), 0.03);
    assert_near(position(&engine, drone), vec2(-70.0, 80.0), 0.03);
    assert_eq!(
        began.try_iter().map(|began| (began.0.a, began.0.b)).collect::<Vec<_>>(),
        [(barrel, wall)]
    );
}

fn what_is_unsound_is_named_and_the_others_move_on(solver: Solver) {
    let at = Transform::at;
    let cases = [
        (at(f32::NAN, 0.0), Collider::default(), Body::dynamic(), "NaN"),
        (at(0.0, f32::INFINITY), Collider::default(), Body::dynamic(), "inf"),
        (at(0.0, 0.0), Collider::default(), Body::dynamic().with_velocity(Vec2::NAN), "NaN"),
        (at(0.0, 0.0), Collider::default(), Body::dynamic().with_mass(0.0), "mass: 0.0"),
        (at(0.0, 0.0), Collider::circle(-1.0), Body::dynamic(), "Circle(-1.0)"),
    ];
    for (place, collider, broken, word) in cases {
        let mut engine = solver.with_gravity(0.0);
        engine.spawn(solid_map([ivec2(5, 5)]));
        let id = engine.spawn((place, collider, broken));
        let valid = engine.spawn((
            at(0.0, 0.0),
            Collider::default(),
            Body::dynamic().with_velocity(vec2(60.0, 0.0)),
        ));
        assert_says(engine.step(DT), &["physics", &format!("entity {id}"), word]);
        assert_near(position(&engine, valid), Vec2::X, 0.001);
    }
    let mut engine = solver.with_gravity(900.0);
    engine.spawn(solid_map((0..50).map(|x| ivec2(x, 5))));
    for huge in [1e9, 1e18] {
        engine.spawn((
            at(0.0, 0.0),
            Collider::circle(1.0),
            Body::dynamic().with_velocity(vec2(huge, huge)),
        ));
        engine.spawn((at(-huge, huge), Collider::rect(huge, huge), Body::dynamic()));
    }
    run(&mut engine, 3);
    engine.step(0.0).unwrap();
    engine.spawn(Body::dynamic());
    assert_says(engine.step(DT), &["give it a `Transform`"]);
}

fn a_load_goes_on_to_the_byte_and_repeats_no_event(solver: Solver) {
    let (mut rng, mut engine) = (fastrand::Rng::with_seed(1), solver.with_gravity(900.0));
    engine.spawn(solid_map((-9..9).map(|x| ivec2(x, 3))));
    for number in 0..60 {
        let collider =
            if number % 2 == 0 { Collider::circle(6.0) } else { Collider::rect(9.0, 12.0) };
        let place = Transform::at(rng.f32() * 100.0, -rng.f32() * 200.0);
        engine.spawn((
            place,
            collider.with_bounce(0.3).with_friction(0.2).with_sensor(number % 9 == 0),
            Body::dynamic().with_spin(rng.f32()),
        ));
    }
    run(&mut engine, 50);
    let mut loaded = solver.with_gravity(0.0);
    loaded.deserialize(&engine.serialize().unwrap()).unwrap();
    assert_eq!(loaded.resource::<Gravity>().unwrap().0.y, 900.0);
    let [first, second] = [engine, loaded].map(|mut engine| {
        let began = engine.subscribe::<ContactBegan>();
        run(&mut engine, 40);
        engine.set_checking(true);
        run(&mut engine, 5);
        (engine.serialize().unwrap(), began.try_iter().collect::<Vec<_>>())
    });
    assert!(first.1.len() > 10 && first == second);
}

#[test]
fn a_loaded_level_starts_without_the_last_worlds_contacts() {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new()).unwrap();
    let sensor = r#""2d:transform": {}, "2d:collider": {"sensor": true}"#;
    let level = format!(
        r#"{{"entities": [{{"components": {{{sensor}}}}}, {{"components": {{{sensor}, "2d:body": {{}}}}}}]}}"#
    );
    let (began, ended) = (engine.subscribe::<ContactBegan>(), engine.subscribe::<ContactEnded>());
    for (level, expected) in [(&*level, 1), (&level, 1), (r#"{"entities": [{}, {}]}"#, 0)] {
        engine.deserialize(level).unwrap();
        engine.step(0.01).unwrap();
        assert_eq!((began.try_iter().count(), ended.try_iter().count()), (expected, 0));
    }
    // The same holds if physics is paused in the level's first tick.
    engine.deserialize(&level).unwrap();
    engine.step(0.01).unwrap();
    engine.deserialize(r#"{"entities": []}"#).unwrap();
    for is_running in [false, true] {
        engine.set_enabled("physics", is_running).unwrap();
        engine.step(0.01).unwrap();
    }
    assert!(ended.is_empty());
}

#[test]
fn one_axis_can_be_set_where_a_prefab_leaves_the_vector_to_its_default() {
    let mut engine = Engine::new();
    let prefabs =
        r#"{"prefabs": {"bare": {}, "big": {"components": {"2d:transform": {"scale": 2}}}}}"#;
    engine.define_prefabs(prefabs).unwrap();
    for (name, scale) in [("bare", 1.0), ("big", 2.0)] {
        let id = engine.spawn_prefab(Prefab::from(name).set_json("2d:transform.position.y", 5));
        assert_eq!(engine.get(id.unwrap()), Some(&Transform::at(0.0, 5.0).with_scale(scale)));
    }
}

fn a_perfect_ball_keeps_its_height(solver: Solver) {
    for (height, gravity_scale) in [(50.0, 1.0), (123.4, 1.0), (200.0, 1.0), (200.0, 3.0)] {
        let mut engine = solver.with_gravity(900.0);
        floor(&mut engine);
        let ball = Body::dynamic().with_gravity_scale(gravity_scale);
        let ball = engine.spawn((
            Transform::at(0.0, -5.0 - height),
            Collider::circle(5.0).with_bounce(1.0),
            ball,
        ));
        let heights: Vec<_> =
            (0..400).map(|_| (run(&mut engine, 1), -5.0 - position(&engine, ball).y).1).collect();
        let peak = |heights: &[f32]| heights.iter().copied().fold(0.0, f32::max) / height;
        assert!(peak(&heights) < 1.005, "{height}: it rose to {}", peak(&heights));
        assert!(peak(&heights[300..]) > 0.95, "{height}: it sank to {}", peak(&heights[300..]));
    }
}

fn a_bouncy_body_comes_to_rest_under_any_gravity(solver: Solver) {
    for gravity_scale in [0.5, 1.0, 2.5, 10.0] {
        let mut engine = solver.with_gravity(900.0);
        floor(&mut engine);
        let ball = Body::dynamic().with_gravity_scale(gravity_scale);
        let ball =
            engine.spawn((Transform::at(0.0, -50.0), Collider::circle(5.0).with_bounce(0.7), ball));
        run(&mut engine, 240);
        for _ in 0..10 {
            run(&mut engine, 1);
            assert_near(body(&mut engine, ball).velocity, Vec2::ZERO, 0.01);
        }
    }
}

fn bouncing_balls_gain_no_energy(solver: Solver) {
    for (seed, count, speed) in [(1, 20, 3000.0), (2, 20, 300.0), (3, 60, 1000.0)] {
        let (mut engine, mut rng) = (solver.with_gravity(900.0), fastrand::Rng::with_seed(seed));
        room(&mut engine);
        for number in 0..count {
            let at =
                Transform::from(ivec2(number % 9, number / 9).as_vec2() * 20.0 - vec2(80.0, 180.0));
            let ball =
                Body::dynamic().with_velocity((vec2(rng.f32(), rng.f32()) * 2.0 - 1.0) * speed);
            engine.spawn((
                at,
                Collider::circle(8.0).with_bounce(1.0),
                ball.with_mass(1.0 + (seed as f32 - 1.0) * rng.f32()),
            ));
        }
        let start = energy(&engine, 0.0);
        for tick in 0..600 {
            run(&mut engine, 1);
            let ratio = energy(&engine, 0.0) / start;
            assert!(ratio < 1.03, "seed {seed}, tick {tick}: {ratio} times the energy");
        }
    }
}

fn a_restitution_above_1_adds_speed(solver: Solver) {
    let mut engine = solver.with_gravity(0.0);
    engine.spawn((Transform::at(20.0, 0.0), Collider::circle(10.0).with_bounce(1.5)));
    let ball = Body::dynamic().with_velocity(vec2(100.0, 0.0));
    let ball = engine.spawn((Transform::at(5.0, 0.0), Collider::circle(5.0), ball));
    run(&mut engine, 5);
    assert_near(body(&mut engine, ball).velocity, vec2(-150.0, 0.0), 0.01);
}

fn dropped_boxes_keep_their_order_at_30_ticks_a_second(solver: Solver) {
    for (drop, gap) in [(1.0, 2.0), (100.0, 0.0), (300.0, 5.0)] {
        let mut engine = solver.with_gravity(900.0);
        floor(&mut engine);
        let place = |level: u8| Transform::at(0.0, -8.0 - drop - f32::from(level) * (16.0 + gap));
        let upright = Body::dynamic().with_fixed_rotation(true);
        let boxes =
            engine.spawn_batch((0..20).map(|level| (place(level), Collider::default(), upright)));
        for tick in 0..300 {
            engine.step(1.0 / 30.0).unwrap();
            let heights: Vec<_> = boxes.iter().map(|&id| -position(&engine, id).y).collect();
            assert!(heights.is_sorted(), "{drop}, tick {tick}: {heights:.0?}");
        }
        assert_close(position(&engine, boxes[19]).y, -312.0, 8.0);
    }
}

fn a_collider_at_scale_0_collides_with_nothing(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let tiny = Transform::default().with_scale(0.0);
    let wall = engine.spawn((tiny, Collider::rect(100.0, 10.0)));
    engine.spawn((tiny, solid_map([ivec2(0, 0), ivec2(-1, 0)])));
    let child = engine.spawn((Transform::default(), Collider::default(), Body::dynamic()));
    engine.set_parent(child, wall).unwrap();
    let ball = engine.spawn((Transform::at(0.0, -20.0), Collider::circle(5.0), Body::dynamic()));
    let ghost = engine.spawn((tiny, Collider::default(), Body::dynamic().with_density(1.0)));
    let began = engine.subscribe::<ContactBegan>();
    run(&mut engine, 30);
    assert!(
        began.is_empty() && position(&engine, ball).y > 50.0 && position(&engine, ghost).y > 50.0
    );
    assert!(Space::new(&engine, 0).at(Vec2::ZERO, u32::MAX).is_empty());
    for scale in [1e-30, 1e-6, 1.0] {
        for id in [wall, ghost] {
            engine.get_mut::<Transform>(id).unwrap().scale = scale;
        }
        run(&mut engine, 2);
    }
    assert!(Space::new(&engine, 0).at(vec2(40.0, 0.0), u32::MAX).contains(&wall));
    engine.get_mut::<Transform>(wall).unwrap().scale = -1.0;
    assert_says(engine.step(DT), &["a scale of 0 or more"]);
}

fn a_long_chain_of_colliders_belongs_to_its_body(solver: Solver) {
    let mut engine = solver.with_gravity(0.0);
    let link = Transform::at(10.0, 0.0).with_rotation(0.01);
    let links = engine.spawn_batch((0..200).map(|_| (link, Collider::circle(4.0))));
    for pair in links.windows(2) {
        engine.set_parent(pair[1], pair[0]).unwrap();
    }
    engine.add(links[0], Body::kinematic().with_velocity(vec2(0.0, 60.0))).unwrap();
    let space = Space::new(&engine, 0);
    for &link in &links {
        assert_eq!(space.at(position(&engine, link) + vec2(3.9, 0.0), u32::MAX), [link]);
    }
    let ball = Transform::from(position(&engine, links[199]) + vec2(0.0, 10.0));
    let ball = engine.spawn((ball, Collider::circle(4.0), Body::dynamic()));
    run(&mut engine, 5);
    assert_near(body(&mut engine, ball).velocity, vec2(0.0, 60.0), 1.0);
}

fn forces_and_impulses_follow_newton(solver: Solver) {
    let mut engine = solver.with_gravity(0.0);
    // Its mass is 6, its centre of mass is 10 to the right, and its moment of inertia is 650.
    let plank = (Transform::default(), Collider::rect(30.0, 20.0).with_offset(vec2(10.0, 0.0)));
    let plank = engine.spawn((plank, Body::dynamic().with_density(0.01)));
    body(&mut engine, plank).apply_impulse(vec2(6.0, 0.0));
    body(&mut engine, plank).apply_impulse_at(vec2(0.0, 65.0), vec2(15.0, 0.0));
    // A save keeps what hasn't been applied yet.
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    run(&mut engine, 2);
    let state = |engine: &mut Engine| (body(engine, plank).velocity, body(engine, plank).spin);
    let (velocity, spin) = state(&mut engine);
    assert_close(body(&mut engine, plank).mass, 6.0, 1e-4);
    assert_near(velocity, vec2(1.0, 65.0 / 6.0), 1e-3);
    assert_close(spin, 0.5, 1e-4);
    for _ in 0..60 {
        body(&mut engine, plank).apply_force(vec2(-6.0, -65.0));
        body(&mut engine, plank).apply_torque(-325.0);
        run(&mut engine, 1);
    }
    let (velocity, spin) = state(&mut engine);
    assert_near(velocity, Vec2::ZERO, 1e-3);
    assert_close(spin, 0.0, 1e-4);

    *engine.get_mut(plank).unwrap() = Transform::default();
    body(&mut engine, plank).apply_force_at(vec2(0.0, 60.0 * 65.0), vec2(15.0, 0.0));
    run(&mut engine, 1);
    assert_close(state(&mut engine).1, 0.5, 1e-3);
}
