use venus_2d::Region;

use crate::common::*;

fn visits(path: PathFollower, ticks: usize) -> (Vec<[f32; 2]>, usize) {
    let mut engine = with(Paths::new());
    let (id, ends) =
        (engine.spawn((Transform::at(1.0, 1.0), path)), engine.subscribe::<PathEnded>());
    let places = (0..ticks)
        .map(|_| engine.step(1.0).map(|()| (position(&engine, id) - 1.0).to_array()).unwrap());
    (places.collect(), ends.len())
}

#[test]
fn each_mode_visits_the_points_at_the_speed_and_rests_at_them() {
    let path = PathFollower::new([vec2(8.0, 0.0), vec2(8.0, 6.0)]).with_speed(4.0);
    let out = [[4.0, 0.0], [8.0, 0.0], [8.0, 4.0]];
    assert_eq!(
        visits(path.clone(), 8).0,
        [&out[..], &[[8.0, 4.0], [8.0, 0.0], [4.0, 0.0], [0.0, 0.0], [4.0, 0.0]]].concat()
    );
    assert_eq!(visits(path.clone().with_mode(PathMode::Loop), 7).0[5..], [[0.0, 0.0], [4.0, 0.0]]);
    let (places, ends) = visits(path.with_mode(PathMode::Once).with_wait(1.0), 7);
    assert_eq!(
        (&places[1..], ends),
        (&[[8.0, 0.0], [8.0, 0.0], [8.0, 4.0], [8.0, 6.0], [8.0, 6.0], [8.0, 6.0]][..], 1)
    );
    assert_eq!(visits(PathFollower::new([Vec2::ZERO]), 1).0, [[0.0, 0.0]]);
    assert_eq!(visits(PathFollower::default(), 1).0, [[0.0, 0.0]]);
}

fn lift() -> Engine {
    let mut engine = with(Physics::new().gravity(vec2(0.0, 900.0)));
    engine.add_plugin(Paths::new()).unwrap();
    let path = PathFollower::new([vec2(30.0, -20.0)])
        .with_speed(70.0)
        .with_wait(0.1)
        .with_ease(Ease::SineInOut);
    engine.spawn((Transform::at(0.0, 12.0), Collider::rect(32.0, 8.0), Body::kinematic(), path));
    engine.spawn((Transform::default(), Collider::rect(10.0, 16.0), Body::character()));
    engine
}

#[test]
fn a_platform_carries_its_rider_never_drifts_and_resumes_from_a_save() {
    let mut engine = lift();
    let ids: Vec<_> = engine.ids().collect();
    let (platform, rider) =
        if engine.has::<PathFollower>(ids[0]) { (ids[0], ids[1]) } else { (ids[1], ids[0]) };
    let mut lowest = 0.0f32;
    for tick in 0..6000 {
        run(&mut engine, 1);
        let at = position(&engine, platform);
        assert!((position(&engine, rider) - at).distance(vec2(0.0, -12.0)) < 2.0, "tick {tick}");
        lowest = if tick > 5900 { lowest.max(at.y) } else { 0.0 };
    }
    assert!((lowest - 12.0).abs() < 1e-3);
    assert_resumes(lift, 90, |_| {});
}

#[test]
fn it_follows_a_line_from_a_map_and_refuses_a_negative_speed() {
    let mut engine = with(Paths::new());
    let line = Region::Line(vec![vec2(-40.0, 0.0), vec2(40.0, 0.0)]);
    let id = engine.spawn((Transform::at(100.0, 5.0), line, PathFollower::default()));
    engine.step(0.5).unwrap();
    assert_eq!(position(&engine, id), vec2(80.0, 5.0));
    engine.get_mut::<PathFollower>(id).unwrap().speed = -1.0;
    assert!(
        error_of(engine.step(DT).map_err(venus_ecs::anyhow::Error::from))
            .contains("speed and wait 0 or more")
    );
}
