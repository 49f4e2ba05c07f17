//! Characters against slopes, platforms and crates.

use venus_2d::{Crushed, Joint};

use crate::common::*;

with_both_solvers![
    a_character_stops_at_the_slope_limit,
    a_character_slides_down_a_cliff_that_it_walks_into,
    the_slope_limit_is_a_setting,
    a_character_rides_the_children_of_a_platform,
    a_box_slides_past_a_corner_that_it_touches,
    a_character_pushes_crates_up_to_a_wall_and_no_further,
    a_pushed_row_keeps_its_length,
    a_character_jumps_from_a_crate_as_from_the_floor,
    a_press_crushes_and_a_tight_fit_does_not,
    a_piston_crushes_through_crates,
    a_character_walks_over_a_row_of_crates_in_a_pit,
    a_platform_that_is_moved_by_its_transform_lifts_a_crate,
];

/// A slope that rises to the right from the origin.
fn slope(degrees: f32) -> Collider {
    let top = direction(-degrees.to_radians()) * 1000.0;
    Collider::new(Shape::polygon([Vec2::ZERO, top, vec2(top.x, 0.0)]).unwrap())
}

fn a_character_stops_at_the_slope_limit(solver: Solver) {
    for degrees in [47.0, 60.0, 80.0, 89.0] {
        for (collider, is_dynamic) in
            [Collider::rect(12.0, 16.0), Collider::circle(8.0), Collider::capsule(10.0, 16.0)]
                .into_iter()
                .flat_map(|collider| [(collider.clone(), false), (collider, true)])
        {
            let (mut engine, case) =
                (solver.with_gravity(900.0), format!("{degrees} {collider:?} {is_dynamic}"));
            floor(&mut engine);
            let cliff = engine.spawn((Transform::default(), slope(degrees).with_friction(1.0)));
            if is_dynamic {
                engine
                    .add(cliff, Body::dynamic().with_mass(1e4).with_fixed_rotation(true))
                    .unwrap();
            }
            let hero = engine.spawn((Transform::at(-30.0, -8.0), collider, Body::character()));
            let at = walk(&mut engine, hero, 120.0, 60);
            for _ in 0..30 {
                let now = walk(&mut engine, hero, 120.0, 1);
                assert!(now.y > -8.5 && now.distance(at) < 0.25, "{case}: from {at} to {now}");
                assert!(body(&mut engine, hero).is_grounded(), "{case}");
            }
        }
    }
}

fn a_character_slides_down_a_cliff_that_it_walks_into(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    floor(&mut engine);
    engine.spawn((Transform::default(), slope(70.0)));
    let hero = hero(&mut engine, -6.0, -8.0);
    body(&mut engine, hero).velocity.y = -300.0;
    let heights: Vec<_> = (0..90).map(|_| -8.0 - walk(&mut engine, hero, 120.0, 1).y).collect();
    // A jump in the open is 47.5 high.
    assert_close(heights.iter().copied().fold(0.0, f32::max), 47.5, 0.1);
    assert_close(heights[89], 0.0, 0.1);
}

fn the_slope_limit_is_a_setting(solver: Solver) {
    for (limit, degrees, climbs) in
        [(60.0f32, 60.0, true), (60.0, 62.0, false), (20.0, 20.0, true), (20.0, 25.0, false)]
    {
        let mut engine =
            solver.engine(Physics::new().gravity(vec2(0.0, 900.0)).max_slope(limit.to_radians()));
        floor(&mut engine);
        engine.spawn((Transform::default(), slope(degrees)));
        let hero = hero(&mut engine, -6.0, -8.0);
        let wanted = if climbs { 100.0 } else { 0.0 };
        assert_close(walk(&mut engine, hero, 100.0, 60).x + 6.0, wanted, 0.2);
        for _ in 0..70 {
            walk(&mut engine, hero, -100.0, 1);
            assert!(body(&mut engine, hero).is_grounded(), "{limit} {degrees}");
        }
    }
    for limit in [50.0, -0.1, f32::NAN] {
        assert_says(
            Engine::new().add_plugin(Physics::new().max_slope(limit)),
            &["slope limit", "radians"],
        );
    }
}

fn a_character_rides_the_children_of_a_platform(solver: Solver) {
    for is_map in [false, true] {
        let mut engine = solver.with_gravity(900.0);
        let platform = engine.spawn((Transform::default(), Body::kinematic()));
        let frame = engine.spawn(());
        let deck = match is_map {
            true => engine.spawn(solid_map((-2..2).map(|x| ivec2(x, 0)))),
            false => engine.spawn((Transform::at(0.0, 8.0), Collider::rect(64.0, 16.0))),
        };
        engine.set_parent(deck, frame).unwrap();
        engine.set_parent(frame, platform).unwrap();
        let hero = hero(&mut engine, 0.0, -8.0);
        walk(&mut engine, hero, 0.0, 60);
        body(&mut engine, platform).velocity = vec2(60.0, 90.0);
        assert_near(walk(&mut engine, hero, 0.0, 120), vec2(120.0, 172.0), 0.1);
        assert_eq!(body(&mut engine, hero).ground, Some(deck));
    }
}

fn a_box_slides_past_a_corner_that_it_touches(solver: Solver) {
    for corner in [ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1)] {
        for (way, obstacle) in [corner * IVec2::X, corner * IVec2::Y]
            .into_iter()
            .flat_map(|way| [0, 1, 2].map(|kind| (way.as_vec2(), kind)))
        {
            let mut engine = solver.with_gravity(0.0);
            let block = (Transform::from(corner.as_vec2() * 16.0 + 8.0), Collider::default());
            match obstacle {
                0 => engine.spawn(solid_map([corner])),
                1 => engine.spawn(block),
                _ => engine.spawn((block, Body::dynamic())),
            };
            let id = engine.spawn((
                Transform::at(8.0, 8.0),
                Collider::default(),
                Body::dynamic().with_velocity(way * 60.0),
            ));
            run(&mut engine, 60);
            assert_near(position(&engine, id), way * 60.0 + 8.0, 0.1);
        }
    }
    // It also falls into a shaft that is just as wide as it is.
    let mut engine = solver.with_gravity(900.0);
    engine.spawn(solid_map((1..4).flat_map(|y| [ivec2(-1, y), ivec2(1, y)]).chain([ivec2(0, 4)])));
    let hero = engine.spawn((Transform::at(8.0, 8.0), Collider::default(), Body::character()));
    assert_near(walk(&mut engine, hero, 0.0, 40), vec2(8.0, 56.0), 0.1);
}

/// Returns a hero at the origin, and `count` crates that are 20 apart.
fn row(engine: &mut Engine, count: u8, mass: f32, friction: f32) -> (EntityId, Vec<EntityId>) {
    floor(engine);
    let crates = (0..count).map(|number| {
        let collider = Collider::default().with_friction(friction);
        (
            Transform::at(20.0 + 20.0 * f32::from(number), -8.0),
            collider,
            Body::dynamic().with_mass(mass),
        )
    });
    (hero(engine, 0.0, -8.0), engine.spawn_batch(crates))
}

fn a_character_pushes_crates_up_to_a_wall_and_no_further(solver: Solver) {
    for (count, mass) in [(1, 0.05), (1, 0.01), (1, 1.0), (3, 0.05), (10, 1.0), (10, 0.2)] {
        let mut engine = solver.with_gravity(900.0);
        let (hero, crates) = row(&mut engine, count, mass, 0.0);
        engine.spawn((Transform::at(308.0, -100.0), Collider::rect(16.0, 200.0)));
        let (at, room) = (walk(&mut engine, hero, 120.0, 600), 294.0 - 16.0 * f32::from(count));
        assert!(
            at.distance(vec2(room, -8.0)) < 0.5 + 0.3 * f32::from(count),
            "{count} of {mass}: {at}, not {room}"
        );
        assert_near(position(&engine, *crates.last().unwrap()), vec2(292.0, -8.0), 0.5);
    }
    let mut engine = solver.with_gravity(900.0);
    let (runner, _) = row(&mut engine, 3, 0.1, 0.6);
    engine.spawn((Transform::at(308.0, -100.0), Collider::rect(16.0, 200.0)));
    assert_near(walk(&mut engine, runner, 400.0, 300), vec2(246.0, -8.0), 2.0);
    // One that weighs next to nothing may be pressed into the wall, but not through it.
    let mut engine = solver.with_gravity(900.0);
    let (hero, _) = row(&mut engine, 1, 1e-5, 0.0);
    engine.spawn((Transform::at(308.0, -100.0), Collider::rect(16.0, 200.0)));
    assert_near(walk(&mut engine, hero, 120.0, 600), vec2(278.0, -8.0), 4.5);
}

fn a_pushed_row_keeps_its_length(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let (hero, crates) = row(&mut engine, 12, 0.5, 0.1);
    walk(&mut engine, hero, 120.0, 180);
    let [first, last] = [crates[0], crates[11]].map(|id| position(&engine, id).x);
    assert!(first > 200.0, "the row is at {first}");
    assert_close(last - first, 11.0 * 16.0, 3.5);
}

fn a_character_jumps_from_a_crate_as_from_the_floor(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    floor(&mut engine);
    let block = spawn_crate(&mut engine, 0.0, -8.0);
    let hero = hero(&mut engine, 0.0, -40.0);
    assert_near(walk(&mut engine, hero, 0.0, 90), vec2(0.0, -24.0), 0.2);
    assert_eq!(body(&mut engine, hero).ground, Some(block));
    body(&mut engine, hero).velocity.y = -300.0;
    assert_near(walk(&mut engine, hero, 0.0, 20), vec2(0.0, -24.0 - 47.5), 0.2);
}

fn a_press_crushes_and_a_tight_fit_does_not(solver: Solver) {
    for victim in [Body::character(), Body::dynamic()] {
        let mut engine = solver.with_gravity(900.0);
        let ground = engine.spawn(solid_map((-4..4).map(|x| ivec2(x, 0))));
        let press = engine.spawn((
            Transform::at(0.0, -34.0),
            Collider::rect(60.0, 16.0),
            Body::kinematic(),
        ));
        let victim = engine.spawn((Transform::at(0.0, -8.0), Collider::rect(12.0, 16.0), victim));
        let crushed = engine.subscribe::<Crushed>();
        for (speed, ticks) in [(0.0, 60), (60.0, 10), (0.0, 60)] {
            body(&mut engine, press).velocity.y = speed;
            run(&mut engine, ticks);
        }
        assert!(crushed.is_empty());
        body(&mut engine, press).velocity.y = 60.0;
        run(&mut engine, 3);
        let events: Vec<_> = crushed.try_iter().collect();
        assert_eq!(events.len(), 3, "{events:?}");
        for (event, depth) in events.iter().zip([1.0, 2.0, 3.0]) {
            assert_eq!((event.entity, event.between), (victim, [ground, press]));
            assert_close(event.depth, depth, 0.1);
        }
        body(&mut engine, press).velocity.y = 0.0;
        run(&mut engine, 90);
        assert_eq!(crushed.len(), 90);
    }
}

fn a_piston_crushes_through_crates(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let (hero, crates) = row(&mut engine, 2, 1.0, 0.0);
    engine.spawn((Transform::at(-14.0, -20.0), Collider::rect(16.0, 40.0)));
    let piston = Body::kinematic().with_velocity(vec2(-30.0, 0.0));
    engine.spawn((Transform::at(76.0, -20.0), Collider::rect(16.0, 40.0), piston));
    let crushed = engine.subscribe::<Crushed>();
    // There are 30 pixels to spare.
    run(&mut engine, 60);
    assert!(crushed.is_empty());
    run(&mut engine, 4);
    let victims: Vec<_> = crushed.try_iter().map(|event| event.entity).collect();
    assert!(victims.ends_with(&[hero, crates[0], crates[1]]), "{victims:?}");
}

#[test]
fn a_character_alone_moves_alike_under_both_solvers() {
    let [simple, rigid] = [Solver::Simple, Solver::Rigid].map(|solver| {
        let (mut engine, mut rng) = (solver.with_gravity(900.0), fastrand::Rng::with_seed(1));
        engine
            .spawn(solid_map((-20..20).map(|x| ivec2(x, 0)).chain((-9..0).map(|y| ivec2(-9, y)))));
        engine.spawn((Transform::at(60.0, 0.0), slope(30.0)));
        engine.spawn((Transform::at(-40.0, -30.0), Collider::rect(60.0, 4.0).with_one_way(true)));
        let hero = hero(&mut engine, 0.0, -8.0);
        let steps = (0..120).map(|_| {
            if body(&mut engine, hero).is_grounded() && rng.bool() {
                body(&mut engine, hero).velocity.y = -300.0;
            }
            walk(&mut engine, hero, f32::from(rng.i8(-1..=1)) * 120.0, 10)
        });
        steps.collect::<Vec<_>>()
    });
    assert_eq!(simple, rigid);
}

#[test]
fn a_character_tips_a_seesaw_and_walks_across_it() {
    let mut engine = rigid();
    floor(&mut engine);
    let plank =
        (Transform::at(0.0, -24.0), Collider::rect(160.0, 6.0), Body::dynamic().with_mass(2.0));
    let plank = engine.spawn((plank, Joint::revolute(None)));
    let hero = hero(&mut engine, -50.0, -35.0);
    let rest = walk(&mut engine, hero, 0.0, 120);
    assert_close(rotation(&engine, plank), -0.266, 0.01);
    assert_close(rest.x, -50.0, 3.0);
    assert!(is_asleep(&engine, hero) && is_asleep(&engine, plank));
    for tick in 0..100 {
        let before = position(&engine, hero);
        assert_close(walk(&mut engine, hero, 60.0, 1).x - before.x, 1.0, 0.3);
        assert_eq!(body(&mut engine, hero).ground, Some(plank), "tick {tick}");
        let corners = [-6.0, 6.0].map(|x| {
            Transform::in_world(&engine, plank).unapply(position(&engine, hero) + vec2(x, 8.0)).y
        });
        assert_close(corners[0].max(corners[1]), -3.0, 0.3);
    }
    walk(&mut engine, hero, 0.0, 90);
    assert_close(rotation(&engine, plank), 0.266, 0.01);
}

fn a_character_walks_over_a_row_of_crates_in_a_pit(solver: Solver) {
    for (mass, speed) in [(0.2, 20.0), (0.2, 90.0), (1.0, 90.0), (20.0, 150.0)] {
        let mut engine = solver.with_gravity(900.0);
        let banks = (-2..8).filter(|x| !(0..4).contains(x)).map(|x| ivec2(x, 0));
        engine.spawn(solid_map((0..4).map(|x| ivec2(x, 1)).chain(banks)));
        for x in [8.0, 24.0, 40.0, 56.0] {
            let block = spawn_crate(&mut engine, x, 8.0);
            body(&mut engine, block).mass = mass;
        }
        let hero = hero(&mut engine, -10.0, -8.0);
        walk(&mut engine, hero, 0.0, 40);
        assert_near(walk(&mut engine, hero, speed, (6000.0 / speed) as u32), vec2(90.0, -8.0), 2.5);
    }
}

fn a_platform_that_is_moved_by_its_transform_lifts_a_crate(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let platform = engine.spawn((Transform::at(0.0, 5.0), Collider::rect(100.0, 10.0)));
    let block = spawn_crate(&mut engine, 0.0, -8.0);
    for _ in 0..60 {
        engine.get_mut::<Transform>(platform).unwrap().position.y -= 2.0;
        run(&mut engine, 1);
    }
    assert_near(position(&engine, block), vec2(0.0, -128.0), 3.0);
}

#[test]
fn a_character_crosses_a_bridge_of_light_planks() {
    for (mass, speed) in [(0.2, 40.0), (0.2, 90.0), (0.5, 40.0), (1.0, 40.0), (1.0, 200.0)] {
        let mut engine = rigid();
        let [left, right] = [-50.0, 250.0]
            .map(|x| engine.spawn((Transform::at(x, 10.0), Collider::rect(100.0, 20.0))));
        let last = (0..10u8).fold(left, |previous, number| {
            let plank =
                (Transform::at(10.0 + 20.0 * f32::from(number), 2.0), Collider::rect(20.0, 4.0));
            engine.spawn((
                plank,
                Body::dynamic().with_mass(mass),
                Joint::revolute(previous).with_anchor(vec2(-10.0, 0.0)),
            ))
        });
        let hinge = engine.spawn((Transform::at(10.0, 0.0), Joint::revolute(right)));
        engine.set_parent(hinge, last).unwrap();
        let hero = hero(&mut engine, -20.0, -8.0);
        assert_near(
            walk(&mut engine, hero, speed, (14_400.0 / speed) as u32),
            vec2(220.0, -8.0),
            10.0,
        );
    }
}
