//! Bodies against what doesn't give way.

use venus_2d::TileInfo;

use crate::common::*;

with_both_solvers![
    a_character_slides_along_100_tiles_on_all_four_sides,
    a_runner_stays_grounded_and_stops_in_a_corner,
    a_one_way_platform_holds_only_from_above,
    a_bullet_does_not_pass_a_wall_of_one_pixel,
    nothing_escapes_a_closed_room,
    a_kinematic_platform_lifts_carries_and_pushes,
    a_fast_body_hits_what_is_before_a_wall_and_not_what_is_behind,
    a_one_way_platform_keeps_its_rider_however_it_moves,
    a_character_keeps_to_hills_and_lifts_until_it_jumps,
];

pub fn shapes() -> [Shape; 4] {
    let octagon = [[-8, -4], [-4, -8], [4, -8], [8, -4], [8, 4], [4, 8], [-4, 8], [-8, 4]];
    [
        Shape::Box(Vec2::splat(16.0)),
        Shape::Circle(8.0),
        Shape::Capsule(vec2(16.0, 16.01)),
        Shape::polygon(octagon.map(|[x, y]| ivec2(x, y).as_vec2())).unwrap(),
    ]
}

fn a_character_slides_along_100_tiles_on_all_four_sides(solver: Solver) {
    for (side, shape, is_map, way) in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
        .into_iter()
        .flat_map(|side| shapes().map(|shape| (side, shape)))
        .flat_map(|(side, shape)| {
            [(true, 1), (true, -1), (false, 1), (false, -1)]
                .map(|(is_map, way)| (side, shape.clone(), is_map, way))
        })
    {
        // Exactly on the grid; a little off it; sunk in; and far from the origin.
        for (speed, gap, corner) in
            [(240.0, 0.0, 0), (333.3, 1.7, 0), (900.0, -3.0, 0), (271.0, 0.0, 1000)]
        {
            let (mut engine, along) = (solver.with_gravity(0.0), side.perp() * way);
            let cells = (0..100).map(|step| side + along * step + corner);
            if is_map {
                engine.spawn(solid_map(cells));
            } else {
                engine.spawn_batch(cells.map(|cell| {
                    (Transform::from(cell.as_vec2() * 16.0 + 8.0), Collider::rect(16.0, 16.0))
                }));
            }
            let (side, along, flush) =
                (side.as_vec2(), along.as_vec2(), Vec2::splat(corner as f32 * 16.0 + 8.0));
            let hero = engine.spawn((
                Transform::from(flush - side * gap),
                Collider::new(shape.clone()),
                solver.swept_body(),
            ));
            let ended = engine.subscribe::<ContactEnded>();
            for tick in 0..(98.0 * 16.0 / (speed * DT)) as u32 {
                let before = position(&engine, hero);
                body(&mut engine, hero).velocity = along * speed + side * 150.0;
                run(&mut engine, 1);
                let (now, case) = (
                    position(&engine, hero),
                    format!("{side} {along} {shape:?} {is_map} {speed}, tick {tick}"),
                );
                assert!(
                    ((now - before).dot(along) - speed * DT).abs() < 0.01,
                    "it snagged: {case}"
                );
                assert!((now - flush).dot(side).abs() < 0.03, "it left the wall: {case}");
            }
            assert!(!is_map || ended.is_empty());
        }
    }
}

fn a_runner_stays_grounded_and_stops_in_a_corner(solver: Solver) {
    for shape in shapes() {
        let mut engine = solver.with_gravity(900.0);
        let map = engine
            .spawn(solid_map((0..40).map(|x| ivec2(x, 1)).chain((-5..2).map(|y| ivec2(40, y)))));
        let hero =
            engine.spawn((Transform::at(8.0, -30.0), Collider::new(shape), solver.swept_body()));
        run(&mut engine, 5);
        assert!(!body(&mut engine, hero).is_grounded());
        run(&mut engine, 30);
        for _ in 0..300 {
            body(&mut engine, hero).velocity.x = 200.0;
            run(&mut engine, 1);
            assert_eq!(body(&mut engine, hero).ground, Some(map));
        }
        assert_near(position(&engine, hero), vec2(632.0, 8.0), 0.03);
        // Pressed against the wall, it jumps as high as in the open, and isn't grounded on the way.
        body(&mut engine, hero).velocity.y = -300.0;
        for _ in 0..20 {
            body(&mut engine, hero).velocity.x = 200.0;
            run(&mut engine, 1);
            assert!(!body(&mut engine, hero).is_grounded());
        }
        assert_near(position(&engine, hero), vec2(632.0, 8.0 - 47.5), 0.05);
    }
}

fn a_one_way_platform_holds_only_from_above(solver: Solver) {
    for is_map in [false, true] {
        let mut engine = solver.with_gravity(900.0);
        let mut tileset = Tileset::grid("tiles.png", Vec2::splat(16.0), 1, 1);
        tileset.tiles.insert(0, TileInfo::default().with_one_way(true));
        let mut map = TileMap::new(Vec2::splat(16.0), [tileset]);
        (-2..2).for_each(|x| map.set(ivec2(x, 0), Tile::new(1)));
        let platform = match is_map {
            true => engine.spawn(map),
            false => engine
                .spawn((Transform::at(0.0, 8.0), Collider::rect(64.0, 16.0).with_one_way(true))),
        };
        let jumper = |speed: f32| {
            (
                Transform::at(0.0, 40.0),
                Collider::rect(10.0, 10.0),
                Body::dynamic().with_velocity(vec2(0.0, -speed)),
            )
        };

        // A jump that ends inside it falls back.
        let short = engine.spawn(jumper(270.0));
        run(&mut engine, 60);
        assert!(position(&engine, short).y > 40.0);
        let walker = Body::dynamic().with_velocity(vec2(120.0, 0.0)).with_gravity_scale(0.0);
        let walker = engine.spawn((Transform::at(-60.0, 6.0), Collider::circle(5.0), walker));
        run(&mut engine, 60);
        assert_near(position(&engine, walker), vec2(60.0, 6.0), 0.01);

        let hero = engine.spawn(jumper(400.0));
        run(&mut engine, 90);
        assert_near(position(&engine, hero), vec2(0.0, -5.0), 0.03);
        assert_eq!(body(&mut engine, hero).ground, Some(platform));
        body(&mut engine, hero).drops = true;
        run(&mut engine, 30);
        assert!(position(&engine, hero).y > 40.0);
    }
}

fn a_bullet_does_not_pass_a_wall_of_one_pixel(solver: Solver) {
    for seed in 0..600 {
        let (mut rng, mut engine) = (fastrand::Rng::with_seed(seed), solver.with_gravity(0.0));
        let frame = Transform::at(rng.f32() * 500.0, 0.0).with_rotation(rng.f32() * 7.0);
        let wall = engine.spawn((frame, Collider::rect(1.0, 1e5)));
        match seed % 3 {
            0 => {}
            1 => _ = engine.add(wall, Body::kinematic().with_velocity(-frame.direction() * 300.0)),
            _ => _ = engine.add(wall, Body::dynamic().with_mass(1e6)),
        }
        let shape = if rng.bool() { Shape::Circle(0.5) } else { Shape::Box(vec2(1.0, 2.0)) };
        let velocity =
            frame.direction().rotate(vec2(1.0, rng.f32() - 0.5)) * [3e3, 3e4, 3e5][rng.usize(..3)];
        let start = Transform::from(frame.apply(vec2(-2.0 - rng.f32() * 100.0, 0.0)));
        let bullet = engine.spawn((
            start,
            Collider::new(shape).with_bounce(f32::from(rng.u8(..2))),
            // Only against a static or kinematic wall is it safe for a bullet to spin.
            Body::dynamic().with_velocity(velocity).with_fixed_rotation(seed % 3 == 2),
        ));
        let began = engine.subscribe::<ContactBegan>();
        run(&mut engine, 5);
        assert!(
            Transform::in_world(&engine, wall).unapply(position(&engine, bullet)).x < 0.0,
            "seed {seed}"
        );
        assert_near(began.try_recv().unwrap().0.normal, -frame.direction(), 0.01);
    }
}

fn nothing_escapes_a_closed_room(solver: Solver) {
    for seed in 0..6 {
        let (mut rng, mut engine) = (
            fastrand::Rng::with_seed(seed),
            solver.with_gravity(if seed % 2 == 0 { 900.0 } else { 0.0 }),
        );
        for (x, y, width, height) in [
            (0.0, 100.0, 201.0, 1.0),
            (0.0, -100.0, 201.0, 1.0),
            (100.0, 0.0, 1.0, 201.0),
            (-100.0, 0.0, 1.0, 201.0),
        ] {
            engine.spawn((Transform::at(x, y), Collider::rect(width, height)));
        }
        let ids = engine.spawn_batch((0..50).map(|number| {
            let place = Transform::at(rng.f32() * 160.0 - 80.0, rng.f32() * 160.0 - 80.0)
                .with_rotation(rng.f32());
            let collider = Collider::new(shapes()[number % 4].clone())
                .with_bounce(rng.f32())
                .with_friction(rng.f32() / 2.0);
            let velocity =
                (vec2(rng.f32(), rng.f32()) - 0.5) * if number % 10 == 0 { 4e4 } else { 400.0 };
            (
                place,
                collider,
                Body::dynamic().with_velocity(velocity).with_mass(0.1 + rng.f32() * 10.0),
            )
        }));
        // A rigid body that is struck may overlap a wall for a moment, but its centre stays inside.
        let room = if solver == Solver::Rigid { 99.0 } else { 95.0 };
        for tick in 0..200 {
            run(&mut engine, 1);
            assert!(
                ids.iter().all(|&id| position(&engine, id).abs().max_element() < room),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

fn a_kinematic_platform_lifts_carries_and_pushes(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let rough = Collider::rect(100.0, 10.0).with_friction(1.0);
    let lift = engine.spawn((
        Transform::at(0.0, 10.0),
        rough,
        Body::kinematic().with_velocity(vec2(30.0, -60.0)),
    ));
    let rider = engine.spawn((Transform::default(), Collider::rect(10.0, 10.0), Body::dynamic()));
    let ram = engine.spawn((
        Transform::at(0.0, 500.0),
        Collider::rect(1.0, 50.0),
        Body::kinematic().with_velocity(vec2(6000.0, 0.0)),
    ));
    let victim = engine.spawn((
        Transform::at(250.0, 500.0),
        Collider::circle(2.0),
        Body::dynamic().with_gravity_scale(0.0),
    ));
    run(&mut engine, 120);
    assert_near(position(&engine, lift), vec2(60.0, -110.0), 0.01);
    assert_near(position(&engine, rider), vec2(60.0, -120.0), 0.5);
    assert_eq!(body(&mut engine, rider).ground, Some(lift));
    assert!(position(&engine, victim).x > position(&engine, ram).x);
}

fn a_fast_body_hits_what_is_before_a_wall_and_not_what_is_behind(solver: Solver) {
    for (speed, target_x) in
        [600.0, 3000.0, 12_000.0].into_iter().flat_map(|speed| [(speed, 106.0), (speed, 80.0)])
    {
        for (start, bounce) in (0..20u8).map(|step| (f32::from(step) * 2.7, f32::from(step % 2))) {
            let mut engine = solver.with_gravity(0.0);
            engine.spawn((Transform::at(100.0, 0.0), Collider::rect(1.0, 100.0)));
            let target = engine.spawn((
                Transform::at(target_x, 0.0),
                Collider::rect(4.0, 20.0),
                Body::dynamic(),
            ));
            let began = engine.subscribe::<ContactBegan>();
            engine.spawn((
                Transform::at(start, 0.0),
                Collider::circle(1.0).with_bounce(bounce),
                Body::dynamic().with_velocity(vec2(speed, 0.0)),
            ));
            run(&mut engine, 12);
            assert_eq!(
                began.try_iter().any(|began| began.0.a == target),
                target_x < 100.0,
                "{speed} from {start}"
            );
        }
    }
}

fn a_one_way_platform_keeps_its_rider_however_it_moves(solver: Solver) {
    for case in 0..3 {
        let mut engine = solver.with_gravity(900.0);
        let platform = engine
            .spawn((Transform::at(0.0, 10.0), Collider::rect(200.0, 10.0).with_one_way(true)));
        let hero = engine.spawn((
            Transform::at(40.0, -5.0),
            Collider::rect(10.0, 10.0),
            Body::character(),
        ));
        if case == 0 {
            engine.add(platform, Body::dynamic().with_gravity_scale(0.0).with_mass(1e6)).unwrap();
        }
        run(&mut engine, 20);
        for _ in 0..60 {
            let place = engine.get_mut::<Transform>(platform).unwrap();
            match case {
                1 => place.position.y -= 0.5,
                2 => place.rotation -= 0.005,
                _ => {}
            }
            run(&mut engine, 1);
            assert_eq!(body(&mut engine, hero).ground, Some(platform), "case {case}");
        }
    }
}

fn a_character_keeps_to_hills_and_lifts_until_it_jumps(solver: Solver) {
    for shape in shapes() {
        let mut engine = solver.with_gravity(900.0);
        let hill = [
            [-400, 0],
            [0, 0],
            [100, -100],
            [150, -100],
            [250, 0],
            [900, 0],
            [900, 50],
            [-400, 50],
        ];
        let hill = Shape::polygon(hill.map(|point| IVec2::from(point).as_vec2())).unwrap();
        engine.spawn((Transform::default(), Collider::new(hill).with_friction(1.0)));
        let hero = engine.spawn((
            Transform::at(-50.0, -8.0),
            Collider::new(shape.clone()),
            Body::character(),
        ));
        run(&mut engine, 2);
        for tick in 0..200 {
            // It rests half way up.
            let (speed, before) =
                (if (30..90).contains(&tick) { 0.0 } else { 200.0 }, position(&engine, hero));
            body(&mut engine, hero).velocity.x = speed;
            run(&mut engine, 1);
            assert!(body(&mut engine, hero).is_grounded(), "{shape:?}, tick {tick}");
            assert!(
                (position(&engine, hero).x - before.x - speed * DT).abs() < 0.05,
                "{shape:?}, tick {tick}"
            );
        }
        body(&mut engine, hero).velocity.y = -200.0;
        run(&mut engine, 10);
        assert!(position(&engine, hero).y < -25.0);

        let lift = engine.spawn((
            Transform::at(0.0, -500.0),
            Collider::rect(60.0, 10.0),
            Body::kinematic(),
        ));
        let rider =
            engine.spawn((Transform::at(0.0, -513.0), Collider::new(shape), Body::character()));
        run(&mut engine, 2);
        for tick in 0..240 {
            body(&mut engine, lift).velocity =
                vec2(40.0, 60.0) * if tick / 60 % 2 == 0 { -1.0 } else { 1.0 };
            run(&mut engine, 1);
            assert_eq!(body(&mut engine, rider).ground, Some(lift), "tick {tick}");
            assert_near(position(&engine, rider) - position(&engine, lift), vec2(0.0, -13.0), 0.1);
        }
    }
}
