use venus_2d::Teleported;

use crate::common::*;

fn following(follow: CameraFollow) -> (Engine, EntityId) {
    let mut engine = with(Cameras::new());
    let hero = engine.spawn((Transform::at(500.0, 500.0), follow));
    run(&mut engine, 1);
    (engine, hero)
}

fn walk(engine: &mut Engine, hero: EntityId, velocity: Vec2, ticks: u32) {
    for _ in 0..ticks {
        engine.get_mut::<Transform>(hero).unwrap().position += velocity * DT;
        run(engine, 1);
    }
}

/// Returns how far the view's centre is from the hero.
fn lead(engine: &mut Engine, hero: EntityId) -> Vec2 {
    (drawn(engine).view().center - position(engine, hero)).round()
}

#[test]
fn a_steady_target_stands_still_on_the_screen_at_any_frame_rate() {
    let follow =
        CameraFollow::default().with_dead_zone(vec2(20.0, 20.0)).with_look_ahead(Vec2::splat(0.4));
    for rate in [47.0, 60.0, 75.0, 144.0] {
        let (mut engine, hero) = following(follow);
        let velocity = vec2(103.0, -31.0);
        walk(&mut engine, hero, velocity, 400);
        let (mut list, mut clock, mut seen) =
            (DrawList::new(VIEW), FixedStep::new(DT).unwrap(), Vec::new());
        for _ in 0..100 {
            for _ in 0..clock.due(1.0 / rate).unwrap() {
                walk(&mut engine, hero, velocity, 1);
                list.interpolate(&engine, clock.fraction());
            }
            list.interpolate(&engine, clock.fraction());
            list.aim(&engine);
            seen.push((
                list.view().center,
                list.view().to_screen(list.transform(&engine, hero).position),
            ));
        }
        for pair in seen[10..].windows(2) {
            assert!(pair[0].1.distance(pair[1].1) < 0.01, "the hero jitters at {rate}: {pair:?}");
            assert!(
                (pair[1].0 - pair[0].0).distance(velocity / rate) < 0.01,
                "the view jerks at {rate}"
            );
        }
    }
}

#[test]
fn the_view_rests_in_the_dead_zone_and_leads_outside_it() {
    let follow = CameraFollow::default().with_smoothing(0.0).with_dead_zone(vec2(40.0, 0.0));
    let (mut engine, hero) =
        following(follow.with_look_ahead(vec2(0.5, 0.0)).with_offset(vec2(0.0, -9.0)));
    walk(&mut engine, hero, vec2(60.0, 0.0), 19);
    assert_eq!(drawn(&mut engine).view().center, vec2(500.0, 491.0));
    walk(&mut engine, hero, vec2(120.0, 0.0), 300);
    assert_eq!(lead(&mut engine, hero), vec2(60.0 - 20.0, -9.0));
}

#[test]
fn position_and_zoom_cover_two_thirds_in_the_smoothing_time_at_any_tick_rate() {
    for ticks in [6, 24] {
        let (mut engine, hero) = following(CameraFollow::default().with_smoothing(0.2));
        engine.get_mut::<Transform>(hero).unwrap().position.x += 50.0;
        engine.get_mut::<Camera>(hero).unwrap().zoom = 2.0;
        for _ in 0..ticks {
            engine.step(0.2 / ticks as f32).unwrap();
        }
        let view = drawn(&mut engine).view();
        assert_eq!([view.center.x, view.zoom * 100.0].map(f32::round), [532.0, 163.0]);
    }
}

#[test]
fn it_cuts_at_a_teleport_and_keeps_to_the_maps_of_a_new_level() {
    let (mut engine, hero) = following(CameraFollow::default().with_within_maps(true));
    engine.get_mut::<Transform>(hero).unwrap().position.x += 20.0;
    engine.emit(Teleported(hero)).unwrap();
    assert_eq!(lead(&mut engine, hero), Vec2::ZERO);

    let level = r#"{"entities": [{"id": "door", "components": {"2d:transform": {"position": [8, 8]}}},
        {"components": {"2d:tile-map": {"cells": {"0,0": "1", "39,19": "1"}}}},
        {"components": {"2d:tile-map": {"cells": {"-90,0": "1"}}, "2d:parallax": [0, 0]}}]}"#;
    engine.define_level("cave", level).unwrap();
    engine.change_level("cave", &SceneOptions::new().arrive_at("door", hero)).unwrap();
    assert_eq!(drawn(&mut engine).view().center, VIEW / 2.0);
    engine.remove::<CameraFollow>(hero);
    run(&mut engine, 1);
    assert_eq!(lead(&mut engine, hero), Vec2::ZERO);
}

#[test]
fn a_shake_moves_even_a_bounded_camera_dies_away_and_is_in_no_save() {
    let [mut shaken, mut calm] = [(); 2].map(|()| {
        let mut engine = with(Cameras::new());
        engine.spawn(Camera::default().with_bounds(Some(Rect::around(Vec2::ZERO, VIEW))));
        run(&mut engine, 1);
        engine
    });
    shaken.emit(Shake::new(8.0, 0.5)).unwrap();
    shaken.emit(Shake::new(0.1, 9.0)).unwrap();
    let mut reach = Vec::new();
    for _ in 0..33 {
        run(&mut shaken, 1);
        run(&mut calm, 1);
        reach.push(drawn(&mut shaken).view().center.abs().max_element());
        assert_eq!(shaken.serialize().unwrap(), calm.serialize().unwrap());
    }
    assert!(
        reach[..10].iter().any(|&reach| reach > 4.0) && reach.iter().all(|&reach| reach <= 8.0)
    );
    assert_eq!(reach[32], 0.0);
}
