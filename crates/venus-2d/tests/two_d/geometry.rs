use venus_2d::BroadPhase;

use crate::common::*;

#[test]
fn the_broad_phase_agrees_with_all_pairs() {
    let (mut index, mut found_in_all) = (BroadPhase::default(), 0);
    for seed in 0..120 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let world =
            vec2([0.0, 100.0, 3000.0][rng.usize(..3)], [0.0, 100.0, 3000.0][rng.usize(..3)]);
        let mut rect = || {
            // Whole numbers make edges that only touch.
            let [x, y] = [world.x, world.y].map(|side| ((rng.f32() - 0.5) * side).round());
            let most = if rng.u8(..50) == 0 { 2000 } else { 20 };
            let mut rect = Rect::new(x, y, rng.u16(..most).into(), rng.u16(..most).into());
            match rng.u8(..120) {
                0 => rect.min.y = f32::NAN,
                1 => rect.max = Vec2::INFINITY,
                2 => rect.min = Vec2::NEG_INFINITY,
                3 => rect = Rect::new(1e30, -1e30, 1.0, 1.0),
                4 => rect.min.x = rect.max.x + 1.0,
                _ => {}
            }
            rect
        };
        let rects: Vec<_> = (0..seed * 4).map(|_| rect()).collect();
        let touch = |a: &Rect, b: &Rect| a.touches(a) && b.touches(b) && a.touches(b);
        index.build(&rects);

        let mut pairs = Vec::new();
        index.for_each_pair(|a, b| pairs.push((a, b)));
        pairs.sort_unstable();
        let all = (0..rects.len()).flat_map(|a| (a + 1..rects.len()).map(move |b| (a, b)));
        assert!(
            all.filter(|&(a, b)| touch(&rects[a], &rects[b])).eq(pairs.iter().copied()),
            "seed {seed}"
        );
        found_in_all += pairs.len();

        for area in (0..10).map(|_| rect()).filter(|area| area.touches(area)) {
            let mut found = Vec::new();
            index.for_each_in(&area, |index| found.push(index));
            found.sort_unstable();
            assert!(
                (0..rects.len()).filter(|&at| touch(&rects[at], &area)).eq(found),
                "seed {seed}"
            );
        }
    }
    assert!(found_in_all > 10_000);
}

#[test]
fn a_concave_polygon_covers_just_its_own_points() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.u8(4..20);
        let spoke = |step: u8| {
            Transform::default()
                .with_rotation(f32::from(step) / f32::from(count) * std::f32::consts::TAU)
        };
        let mut points: Vec<_> =
            (0..count).map(|step| spoke(step).apply(vec2(10.0 + rng.f32() * 40.0, 0.0))).collect();
        if seed % 2 == 0 {
            points.reverse();
        }
        let mut engine = Engine::new();
        engine
            .spawn((Transform::default(), Collider::new(Shape::polygon(points.clone()).unwrap())));
        let space = Space::new(&engine, 0);
        for _ in 0..200 {
            let point = vec2(rng.f32(), rng.f32()) * 100.0 - 50.0;
            let crossings = points.iter().zip(points.iter().cycle().skip(1)).filter(|(a, b)| {
                (a.y > point.y) != (b.y > point.y)
                    && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
            });
            assert_eq!(
                space.at(point, u32::MAX).len(),
                crossings.count() % 2,
                "seed {seed}, {point}"
            );
        }
    }
}

#[test]
fn a_degenerate_polygon_is_refused_by_name() {
    let polygon = |points: &[[f32; 2]]| Shape::polygon(points.iter().copied().map(Vec2::from));
    assert_says(polygon(&[]), &["no area"]);
    assert_says(polygon(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0], [2.0, 2.0]]), &["no area"]);
    assert_says(polygon(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]), &["edges cross"]);
    assert_says(polygon(&[[0.0, 0.0], [1.0, f32::NAN], [1.0, 0.0]]), &["isn't finite"]);
    polygon(&[[0.0, 0.0], [0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 2.0]]).unwrap();
    let level = r#"{"entities": [{"id": "spike", "components": {"2d:collider": {"shape": {"polygon": [[0, 0], [1, 1]]}}}}]}"#;
    assert_says(Engine::new().deserialize(level), &["spike", "2d:collider", "no area"]);
}

#[test]
fn rays_points_and_areas_find_what_is_there() {
    let mut engine = Engine::new();
    let own = engine.spawn((Transform::default(), Collider::circle(5.0)));
    let sensor =
        engine.spawn((Transform::at(15.0, 0.0), Collider::rect(4.0, 4.0).with_sensor(true)));
    let ball = engine.spawn((Transform::at(30.0, 3.0), Collider::circle(5.0).with_category(2)));
    let diamond = engine.spawn((
        Transform::at(60.0, 0.0).with_rotation(std::f32::consts::FRAC_PI_4),
        Collider::rect(10.0, 10.0),
    ));
    let map = engine.spawn(solid_map([ivec2(0, 10), ivec2(0, 12), ivec2(100_000, 10)]));
    engine.spawn_on(1, (Transform::at(10.0, 0.0), Collider::circle(2.0)));
    let space = Space::new(&engine, 0);

    let hit = space.ray(Vec2::ZERO, vec2(100.0, 0.0), u32::MAX).unwrap();
    assert_eq!(hit.entity, ball);
    assert_near(hit.point, vec2(26.0, 0.0), 1e-3);
    assert_near(hit.normal, vec2(-0.8, -0.6), 1e-3);
    let hit = space.ray(vec2(0.0, 1.0), vec2(100.0, 1.0), 1).unwrap();
    assert_eq!(hit.entity, diamond);
    assert_near(hit.point, vec2(61.0 - 50f32.sqrt(), 1.0), 1e-3);
    assert_eq!(space.ray(Vec2::ZERO, vec2(20.0, 0.0), u32::MAX), None);
    assert_eq!(space.ray(Vec2::ZERO, Vec2::NAN, u32::MAX), None);
    let hit = space.ray(vec2(8.0, 170.0), vec2(8.0, 1e6), u32::MAX).unwrap();
    assert_eq!((hit.entity, hit.point.round(), hit.normal), (map, vec2(8.0, 192.0), Vec2::NEG_Y));

    assert_eq!(space.at(vec2(15.0, 1.0), u32::MAX), [sensor]);
    assert_eq!(space.at(vec2(64.5, 4.5), u32::MAX), []);
    assert_eq!(space.within(&Shape::Circle(26.0), Vec2::ZERO, u32::MAX), [own, sensor, ball]);
    assert_eq!(space.within(&Shape::Box(vec2(4.0, 400.0)), Vec2::ZERO, 1), [own, map]);
}
