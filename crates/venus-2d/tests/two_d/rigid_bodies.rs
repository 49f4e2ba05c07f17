//! Stacking, rolling and toppling, against the textbook where it has an answer.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::common::*;
use crate::walls::shapes;

#[test]
fn a_pyramid_40_wide_stands_for_a_minute_and_sleeps() {
    let mut engine = rigid();
    floor(&mut engine);
    let places = (0..40u8).flat_map(|row| {
        (row..40).map(move |column| {
            vec2(16.0 * f32::from(column) - 8.0 * f32::from(row), -8.0 - 16.0 * f32::from(row))
        })
    });
    let boxes: Vec<_> =
        places.map(|place| (spawn_crate(&mut engine, place.x, place.y), place)).collect();
    let awake =
        (0..3600).filter(|_| (run(&mut engine, 1), !is_asleep(&engine, boxes[0].0)).1).count();
    assert!(awake < 300, "it was awake for {awake} ticks");
    for (id, place) in boxes {
        assert!(is_asleep(&engine, id));
        assert_near(position(&engine, id), place, 4.0);
        assert_close(rotation(&engine, id), 0.0, 0.02);
    }
}

#[test]
fn a_box_bears_one_that_is_100_times_as_heavy() {
    for (width, drop) in [(16.0, 0.0), (48.0, 0.0), (16.0, 20.0), (48.0, 20.0)] {
        let mut engine = rigid();
        floor(&mut engine);
        let light = spawn_crate(&mut engine, 0.0, -8.0);
        let heavy = (
            Transform::at(2.0, -24.0 - drop),
            Collider::rect(width, 16.0),
            Body::dynamic().with_mass(100.0),
        );
        let heavy = engine.spawn(heavy);
        run(&mut engine, 300);
        assert_near(position(&engine, light), vec2(0.0, -8.0), 1.0);
        assert_near(position(&engine, heavy), vec2(2.0, -24.0), 2.0);
        assert!(is_asleep(&engine, heavy));
    }
}

#[test]
fn a_tower_of_uneven_boxes_stands() {
    let (mut engine, mut rng) = (rigid(), fastrand::Rng::with_seed(1));
    floor(&mut engine);
    let boxes: Vec<_> = (0..12u8)
        .map(|level| spawn_crate(&mut engine, rng.f32() * 2.0, -8.0 - 16.5 * f32::from(level)))
        .collect();
    run(&mut engine, 300);
    assert_near(position(&engine, boxes[11]), vec2(1.0, -184.0), 4.0);
    assert!(is_asleep(&engine, boxes[11]));
}

#[test]
fn a_ball_rolls_down_a_slope_as_in_the_textbook() {
    let Vec2 { x: cosine, y: sine } = direction(0.4);
    // A disc rolls at two thirds of a frictionless one's rate. With too little friction, it slips.
    for (friction, acceleration, angular) in [
        (1.0, sine * 2.0 / 3.0, sine * 2.0 / 3.0),
        (0.0, sine, 0.0),
        (0.1, sine - 0.1 * cosine, 0.2 * cosine),
    ] {
        let (mut engine, slope) = (rigid(), Transform::default().with_rotation(0.4));
        engine.spawn((slope, Collider::rect(4000.0, 20.0).with_friction(friction)));
        let ball = engine.spawn((
            Transform::from(slope.apply(vec2(0.0, -18.0))),
            Collider::circle(8.0),
            Body::dynamic(),
        ));
        run(&mut engine, 120);
        let (at, wanted) = (slope.unapply(position(&engine, ball)), 900.0 * acceleration * 2.0);
        assert_close(at.x, wanted, wanted * 0.005);
        assert_close(at.y, -18.0, 0.05);
        assert_close(body(&mut engine, ball).velocity.length(), wanted, wanted * 0.002);
        assert_close(body(&mut engine, ball).spin * 8.0, 900.0 * angular * 2.0, wanted * 0.002);
        assert!(rotation(&engine, ball).abs() <= PI);
    }
}

#[test]
fn a_box_topples_unless_its_rotation_is_fixed() {
    for (collider, is_fixed, angle, height) in [
        (Collider::rect(8.0, 40.0), false, FRAC_PI_2, 4.0),
        (Collider::capsule(8.0, 40.0), false, FRAC_PI_2, 4.0),
        (Collider::rect(8.0, 40.0), true, 0.3, direction(0.3).dot(vec2(20.0, 4.0))),
    ] {
        let mut engine = rigid();
        floor(&mut engine);
        let post = Body::dynamic().with_fixed_rotation(is_fixed);
        let post = engine.spawn((
            Transform::at(0.0, -21.0).with_rotation(0.3),
            collider.with_friction(0.6),
            post,
        ));
        run(&mut engine, 180);
        assert_close(rotation(&engine, post), angle, 0.01);
        assert_close(position(&engine, post).y, -height, 0.05);
        assert!(is_asleep(&engine, post));
    }
}

#[test]
fn mass_and_inertia_come_from_the_shapes() {
    let corner = [[0, 0], [20, 0], [20, 10], [10, 10], [10, 20], [0, 20]];
    let corner = Shape::polygon(corner.map(|point| IVec2::from(point).as_vec2())).unwrap();
    for shapes in [
        vec![Collider::circle(7.0)],
        vec![Collider::capsule(30.0, 10.0)],
        vec![Collider::new(corner)],
        vec![Collider::rect(10.0, 4.0), Collider::circle(3.0).with_offset(vec2(12.0, 5.0))],
    ] {
        let mut engine = Solver::Rigid.with_gravity(0.0);
        let id = engine.spawn((
            Transform::default().with_rotation(0.7).with_scale(1.5),
            Body::dynamic().with_density(0.5),
        ));
        for collider in shapes.into_iter().chain([Collider::circle(1.0).with_sensor(true)]) {
            let part = engine.spawn((Transform::default(), collider));
            engine.set_parent(part, id).unwrap();
        }
        // The right values come from sampling a grid.
        let space = Space::new(&engine, 0);
        let grid =
            (-150..150).flat_map(|y| (-150..150).map(move |x| (ivec2(x, y).as_vec2() + 0.5) * 0.3));
        let is_solid = |id| !engine.get::<Collider>(id).unwrap().sensor;
        let inside: Vec<_> =
            grid.filter(|&point| space.at(point, u32::MAX).into_iter().any(is_solid)).collect();
        let mass = inside.len() as f32 * 0.09 * 0.5;
        let center = inside.iter().sum::<Vec2>() / inside.len() as f32;
        let inertia =
            inside.iter().map(|point| point.distance_squared(center)).sum::<f32>() * 0.09 * 0.5;

        let local_center = Transform::in_world(&engine, id).unapply(center);
        body(&mut engine, id).apply_torque(inertia * 120.0);
        run(&mut engine, 60);
        assert_close(body(&mut engine, id).mass, mass, mass * 0.01);
        assert_close(body(&mut engine, id).spin, 2.0, 0.03);
        assert_near(Transform::in_world(&engine, id).apply(local_center), center, 0.1);
    }
}

#[test]
fn energy_never_grows_in_a_falling_heap() {
    for (seed, bounce, friction) in
        [(1, 0.0, 0.6), (2, 0.5, 0.3), (3, 1.0, 0.0), (4, 1.0, 1.0), (5, 0.0, 0.0)]
    {
        let (mut engine, mut rng) = (rigid(), fastrand::Rng::with_seed(seed));
        room(&mut engine);
        for number in 0..30 {
            // The two shapes have the same moment of inertia.
            let shape = if number % 2 == 0 {
                Collider::rect(12.0, 12.0)
            } else {
                Collider::circle(48f32.sqrt())
            };
            let at =
                Transform::from(ivec2(number % 8, number / 8).as_vec2() * 22.0 - vec2(80.0, 180.0));
            let thrown = Body::dynamic()
                .with_velocity((vec2(rng.f32(), rng.f32()) - 0.5) * 600.0)
                .with_spin(rng.f32() * 10.0);
            engine.spawn((
                at.with_rotation(rng.f32()),
                shape.with_bounce(bounce).with_friction(friction),
                thrown.with_mass(1.0 + rng.f32() * 3.0),
            ));
        }
        let start = energy(&engine, 24.0);
        let (mut lowest, mut worst) = (start, 0f64);
        for _ in 0..600 {
            run(&mut engine, 1);
            let now = energy(&engine, 24.0);
            worst = worst.max((now - lowest) / start);
            lowest = lowest.min(now);
            assert!(now < start * 1.0001, "seed {seed}: it has {} of its energy", now / start);
        }
        // Pushing out an overlap lifts a body a little.
        assert!(worst < 0.005, "seed {seed}: it gained {worst} of its energy");
    }
}

#[test]
fn newtons_cradle_passes_its_momentum_on() {
    let mut engine = Solver::Rigid.with_gravity(0.0);
    let ball = |x| (Transform::at(x, 0.0), Collider::circle(5.0).with_bounce(1.0), Body::dynamic());
    let balls = engine.spawn_batch([-60.0, 0.0, 10.0, 20.0, 30.0].map(ball));
    body(&mut engine, balls[0]).velocity.x = 80.0;
    run(&mut engine, 60);
    for (ball, speed) in balls.into_iter().zip([0.0, 0.0, 0.0, 0.0, 80.0]) {
        assert_near(body(&mut engine, ball).velocity, vec2(speed, 0.0), 0.01);
    }
}

#[test]
fn nothing_catches_on_the_seams_of_a_floor() {
    let planks = [Shape::Box(vec2(50.0, 16.0)), Shape::Capsule(vec2(40.0, 16.0))];
    for (shape, is_map) in
        shapes().into_iter().chain(planks).flat_map(|shape| [(shape.clone(), false), (shape, true)])
    {
        for (speed, sunk, friction) in [
            (20.0, 0.0, 0.0),
            (-333.3, 0.0, 0.0),
            (1500.0, 0.0, 0.0),
            (240.0, 2.0, 0.0),
            (300.0, 0.0, 0.01),
        ] {
            let (mut engine, case) = (rigid(), format!("{shape:?} {is_map} {speed}"));
            let cells = (-30..100).flat_map(|x| [ivec2(x, 0), ivec2(x, 1)]);
            if is_map {
                engine.spawn(solid_map(cells));
            } else {
                engine.spawn_batch(cells.map(|cell| {
                    (Transform::from(cell.as_vec2() * 16.0 + 8.0), Collider::default())
                }));
            }
            let slider = (
                Transform::at(8.0, sunk - 8.0),
                Collider::new(shape.clone()).with_friction(friction),
            );
            let slider = engine.spawn((slider, Body::dynamic().with_velocity(vec2(speed, 0.0))));
            for tick in 1..=60u8 {
                run(&mut engine, 1);
                let (velocity, at) =
                    (body(&mut engine, slider).velocity, position(&engine, slider));
                let wanted = speed - 900.0 * friction * DT * f32::from(tick);
                assert!(
                    velocity.distance(vec2(wanted, 0.0)) < 1.0 + sunk && at.y > -8.05,
                    "{case}, tick {tick}: {velocity} at {at}"
                );
            }
        }
    }
}

#[test]
fn a_box_that_lands_flat_on_a_seam_stays_where_it_fell() {
    for (x, height) in [(2.0, 30.0), (2.0, 300.0), (5.0, 300.0), (7.5, 900.0)] {
        let mut engine = rigid();
        engine.spawn(solid_map((-3..3).map(|x| ivec2(x, 0))).with_friction(0.6));
        let block = spawn_crate(&mut engine, x, -height);
        run(&mut engine, 150);
        assert_near(position(&engine, block), vec2(x, -8.0), 0.05);
        assert_close(rotation(&engine, block), 0.0, 0.01);
    }
}

#[test]
fn a_spinning_paddle_bats_a_ball() {
    let mut engine = Solver::Rigid.with_gravity(0.0);
    engine.spawn((
        Transform::default(),
        Collider::rect(200.0, 2.0),
        Body::kinematic().with_spin(12.0),
    ));
    let ball = engine.spawn((Transform::at(0.0, 80.0), Collider::circle(3.0), Body::dynamic()));
    run(&mut engine, 9);
    assert_close(body(&mut engine, ball).velocity.x, -960.0, 100.0);
}

#[test]
fn bad_settings_are_named() {
    assert_says(
        Engine::new().add_plugin(Physics::new().rigid_bodies().substeps(0)),
        &["0 substeps", "1 to 64"],
    );
    for broken in [Body::dynamic().with_density(0.0), Body::dynamic().with_angular_drag(-1.0)] {
        let mut engine = rigid();
        let id = engine.spawn((Transform::default(), broken));
        assert_says(engine.step(DT), &[&format!("entity {id}"), "density", "drags"]);
    }
}
