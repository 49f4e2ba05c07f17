use crate::common::*;
use crate::walls::shapes;

#[test]
fn a_ray_lists_everything_on_its_way_once() {
    let mut engine = Engine::new();
    let far = engine.spawn((Transform::at(200.0, 8.0), Collider::capsule(10.0, 40.0)));
    let map = engine.spawn(solid_map((5..9).map(|x| ivec2(x, 0))));
    let near = engine.spawn((Transform::at(40.0, 8.0), Collider::circle(10.0)));
    engine.spawn((Transform::at(60.0, 8.0), Collider::default().with_sensor(true)));
    engine.spawn((Transform::at(170.0, 8.0), Collider::default().with_category(2)));
    engine.spawn((Transform::at(0.0, 8.0), Collider::default()));
    let hits = Space::new(&engine, 0).ray_all(vec2(0.0, 8.0), vec2(300.0, 8.0), 1);
    let hits: Vec<_> =
        hits.iter().map(|hit| (hit.entity, hit.point.x.round(), hit.normal)).collect();
    assert_eq!(
        hits,
        [(near, 30.0, Vec2::NEG_X), (map, 80.0, Vec2::NEG_X), (far, 195.0, Vec2::NEG_X)]
    );
}

#[test]
fn a_cast_slides_along_the_floor_and_stops_at_a_wall() {
    for shape in shapes() {
        let mut engine = rigid();
        let map = engine.spawn(solid_map((0..20).map(|x| ivec2(x, 0)).chain([ivec2(19, -1)])));
        let own =
            engine.spawn((Transform::at(8.0, -9.0), Collider::new(shape.clone()), Body::dynamic()));
        run(&mut engine, 60);
        let (space, from) = (Space::of(&engine, &engine, 0), Transform::in_world(&engine, own));
        let hit = space.cast(&shape, from, from.position + vec2(400.0, 0.0), u32::MAX).unwrap();
        assert_eq!((hit.entity, hit.normal), (map, Vec2::NEG_X), "{shape:?}");
        assert_near(hit.point, vec2(304.0, -8.0), 0.1);
        assert_close(hit.fraction * 400.0, 288.0, 0.05);
        assert_eq!(space.cast(&shape, from, from.position + vec2(280.0, 0.0), u32::MAX), None);
    }
}

#[test]
fn a_cast_ends_where_the_shapes_touch() {
    let mut rng = fastrand::Rng::with_seed(1);
    let all: Vec<_> = shapes()
        .into_iter()
        .chain([Shape::Capsule(vec2(40.0, 8.0)), Shape::Capsule(vec2(6.0, 30.0))])
        .collect();
    let mut count = 0;
    for case in 0..600 {
        let [target, shape] = [0; 2].map(|_| &all[rng.usize(..all.len())]);
        let mut engine = Engine::new();
        engine.spawn((
            Transform::default().with_rotation(rng.f32() * 7.0),
            Collider::new(target.clone()),
        ));
        let from = Transform::at(-60.0, rng.f32() * 60.0 - 30.0).with_rotation(rng.f32() * 7.0);
        let (space, to) = (Space::new(&engine, 0), vec2(60.0, rng.f32() * 60.0 - 30.0));
        let overlaps = |fraction: f32, scale| {
            let place = from.with_position(from.position.lerp(to, fraction)).with_scale(scale);
            !space.within(shape, place, u32::MAX).is_empty()
        };
        let hit = space.cast(shape, from, to, u32::MAX);
        let end = hit.map_or(1.0, |hit| hit.fraction);
        assert!(
            (0..=40u8).all(|step| !overlaps(end * f32::from(step) / 40.0, 0.97)),
            "case {case}"
        );
        if let Some(hit) = hit {
            assert!(overlaps(end, 1.05), "case {case}");
            let inside = space.within(&Shape::Circle(0.2), hit.point, u32::MAX);
            assert_eq!(inside, [hit.entity], "case {case}");
            count += 1;
        }
    }
    assert!((200..590).contains(&count), "{count} hits");
}

#[test]
fn the_shared_space_is_always_current() {
    let (mut engine, mut rng) = (with_gravity(900.0), fastrand::Rng::with_seed(1));
    floor(&mut engine);
    let (mut ids, mut snapshot, mut held) = (Vec::new(), engine.snapshot(), None);
    for round in 0..400 {
        let (place, shape) =
            (vec2(rng.f32() * 200.0, rng.f32() * -100.0), shapes()[rng.usize(..4)].clone());
        let id = rng.choice(&ids).copied().filter(|&id| engine.has::<Collider>(id));
        match (rng.u8(..10), id) {
            (0, Some(id)) => _ = engine.despawn(id),
            (1, Some(id)) => engine.get_mut::<Collider>(id).unwrap().shape = shape,
            (2, Some(id)) => engine.get_mut::<Collider>(id).unwrap().offset.x += 3.0,
            (3, Some(id)) => engine.get_mut::<Transform>(id).unwrap().rotation += 1.0,
            (4, Some(id)) => _ = engine.add(id, Body::dynamic()),
            (5, _) if rng.bool() => snapshot = engine.snapshot(),
            (5, _) => engine.restore(&snapshot),
            (6 | 7, _) => run(&mut engine, 1),
            _ => ids.push(engine.spawn((Transform::from(place), Collider::new(shape)))),
        }
        let rays = |space: &Space| {
            [-4.0, -30.0, -60.0]
                .map(|y| space.ray_all(vec2(-50.0, y), vec2(250.0, y + 5.0), u32::MAX))
        };
        let shared = Space::of(&engine, &engine, 0);
        assert_eq!(rays(&shared), rays(&Space::new(&engine, 0)), "round {round}");
        // One that is kept doesn't change.
        if let Some((old, hits)) = held.take() {
            assert_eq!(rays(&old), hits);
        }
        held = (round % 7 == 0).then(|| rays(&shared)).map(|hits| (shared, hits));
    }
}

#[test]
fn a_query_of_the_shared_space_copies_nothing() {
    let mut engine = with_gravity(900.0);
    floor(&mut engine);
    for number in 0..200u8 {
        spawn_crate(&mut engine, f32::from(number) * 20.0 - 2000.0, -20.0);
    }
    for tick in 0..3 {
        run(&mut engine, 1);
        let allocations = allocation_counter::measure(|| drop(Space::of(&engine, &engine, 0)));
        assert!(tick == 0 || allocations.count_total == 0, "{allocations:?}");
    }
}
