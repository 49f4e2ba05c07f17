//! The platformer is tested tick by tick, under both solvers. Its soles are 7 pixels below its position.

use crate::common::*;

const JUMP: &[&str] = &["jump"];

/// A floor with its top at y = 0 from x = -160 to 32, and a ladder at x = -72 up to planks at y = -64.
fn level(is_rigid: bool, start: Vec2) -> (Engine, EntityId) {
    let physics = Physics::new().gravity(vec2(0.0, 900.0));
    let mut engine = with(if is_rigid { physics.rigid_bodies() } else { physics });
    engine.add_plugin(Controllers::new()).unwrap();
    engine.add_plugin(Controls::new().action("jump", [])).unwrap();
    let map = r#"{"tilesets": [{"count": 4, "tiles": {"0": {"solid": true}, "1": {"one_way": true},
        "2": {"class": "ladder"}, "3": {"class": "Ladder", "one_way": true}}}],
        "cells": {"-10,0": "1*12", "-8,-4": "1 2 2 4", "-5,-3": "3", "-5,-2": "3", "-5,-1": "3"}}"#;
    let ground = engine.spawn(Transform::default());
    engine.add_json(ground, "2d:tile-map", map).unwrap();
    let hero = engine.spawn((
        Transform::from(start - vec2(0.0, 7.0)),
        Collider::rect(10.0, 14.0),
        Platformer::default(),
    ));
    hold(&mut engine, &[], 2);
    (engine, hero)
}

fn both(start: Vec2, test: impl Fn(&mut Engine, EntityId)) {
    for is_rigid in [false, true] {
        let (mut engine, hero) = level(is_rigid, start);
        println!("rigid: {is_rigid}");
        test(&mut engine, hero);
    }
}

fn soles(engine: &Engine, hero: EntityId) -> f32 {
    position(engine, hero).y + 7.0
}

fn body(engine: &Engine, hero: EntityId) -> Body {
    *engine.get(hero).unwrap()
}

fn is_climbing(engine: &Engine, hero: EntityId) -> bool {
    engine.get::<Platformer>(hero).unwrap().is_climbing()
}

#[test]
fn it_runs_up_to_its_speed_even_with_up_held_and_stops() {
    both(vec2(-40.0, 0.0), |engine, hero| {
        let mut speeds = |actions: &[&str]| {
            [(); 7].map(|()| {
                hold(engine, actions, 1);
                body(engine, hero).velocity.x.round()
            })
        };
        assert_eq!(
            speeds(&["move.right", "move.up"]),
            [17.0, 33.0, 50.0, 67.0, 83.0, 100.0, 100.0]
        );
        assert_eq!(speeds(&[]), [83.0, 67.0, 50.0, 33.0, 17.0, 0.0, 0.0]);
    });
}

#[test]
fn a_jump_is_as_high_as_its_button_is_held() {
    both(Vec2::ZERO, |engine, hero| {
        let (jumps, landings) = (engine.subscribe::<Jumped>(), engine.subscribe::<Landed>());
        let heights = [1, 5, 10, 90].map(|held| {
            let heights = (0..100).map(|tick| {
                hold(engine, if tick < held { JUMP } else { &[] }, 1);
                -soles(engine, hero)
            });
            heights.fold(0.0, f32::max).round()
        });
        assert_eq!(heights, [17.0, 35.0, 51.0, 54.0]);
        assert_eq!((jumps.len(), landings.len()), (4, 4));
        assert!((290.0..=320.0).contains(&landings.try_iter().last().unwrap().speed));
    });
}

#[test]
fn coyote_time_lasts_six_ticks_and_gives_no_second_jump() {
    both(Vec2::ZERO, |engine, hero| {
        while body(engine, hero).is_grounded() {
            hold(engine, &["move.right"], 1);
        }
        let (edge, jumps) = (engine.snapshot(), engine.subscribe::<Jumped>());
        for late in 1..=8 {
            engine.restore(&edge);
            hold(engine, &["move.right"], late - 1);
            engine.discard_input();
            for actions in [JUMP, &[], JUMP] {
                hold(engine, actions, 1);
            }
            assert_eq!(jumps.try_iter().count(), usize::from(late <= 6), "{late} ticks late");
        }
    });
}

#[test]
fn a_press_waits_six_ticks_for_the_ground() {
    both(vec2(0.0, -40.0), |engine, hero| {
        let (start, jumps, mut fall) = (engine.snapshot(), engine.subscribe::<Jumped>(), 0);
        while !body(engine, hero).is_grounded() {
            hold(engine, &[], 1);
            fall += 1;
        }
        for early in 0..=8 {
            engine.restore(&start);
            hold(engine, &[], fall - early);
            hold(engine, JUMP, early);
            assert!(jumps.is_empty());
            hold(engine, JUMP, 1);
            assert_eq!(jumps.try_iter().count(), usize::from(early <= 6), "{early} ticks early");
        }
    });
}

#[test]
fn a_fall_stops_getting_faster() {
    both(vec2(200.0, 0.0), |engine, hero| {
        hold(engine, &[], 90);
        assert_eq!(body(engine, hero).velocity.y.round(), 320.0);
    });
}

#[test]
fn it_climbs_a_ladder_stands_on_top_and_climbs_down() {
    both(vec2(-68.0, 0.0), |engine, hero| {
        hold(engine, &["move.up"], 30);
        assert_eq!(
            (position(engine, hero).round(), is_climbing(engine, hero)),
            (vec2(-72.0, -37.0), true)
        );
        hold(engine, &[], 60);
        assert_eq!(soles(engine, hero).round(), -30.0);
        hold(engine, &["move.up"], 60);
        let stands = |engine: &Engine| {
            (
                soles(engine, hero).round(),
                body(engine, hero).is_grounded(),
                is_climbing(engine, hero),
            )
        };
        assert_eq!(stands(engine), (-64.0, true, false));
        hold(engine, &["move.down"], 32);
        assert_eq!(stands(engine), (-32.0, false, true));
        hold(engine, &["move.down"], 40);
        assert_eq!((stands(engine), body(engine, hero).gravity_scale), ((0.0, true, false), 1.0));
    });
}

#[test]
fn it_leaves_a_ladder_by_a_jump_or_sideways_and_climbs_an_entity_too() {
    both(Vec2::ZERO, |engine, hero| {
        engine.spawn((
            Transform::at(2.0, -100.0),
            Collider::rect(12.0, 200.0).with_sensor(true),
            Ladder::default(),
        ));
        hold(engine, &["move.up"], 20);
        hold(engine, &["move.up", "jump"], 10);
        assert!(!is_climbing(engine, hero) && soles(engine, hero) < -55.0);
        hold(engine, &["move.up"], 10);
        assert!(is_climbing(engine, hero));
        let climbing = engine.snapshot();
        hold(engine, &["move.left"], 1);
        assert!(!is_climbing(engine, hero));
        engine.restore(&climbing);
        engine.get_mut::<Body>(hero).unwrap().velocity = vec2(200.0, -200.0);
        hold(engine, &["move.up"], 1);
        assert_eq!(
            (body(engine, hero).velocity.round(), is_climbing(engine, hero)),
            (vec2(188.0, -185.0), false)
        );
    });
}

#[test]
fn down_and_jump_drops_through_a_platform_but_jumps_from_solid_ground() {
    for (x, ends_at) in [(-96.0, 0.0), (-112.0, -64.0), (-120.0, -64.0), (-20.0, 0.0)] {
        both(vec2(x, -64.0), |engine, hero| {
            engine
                .spawn((Transform::at(-20.0, -60.0), Collider::rect(32.0, 8.0).with_one_way(true)));
            engine.get_mut::<Transform>(hero).unwrap().position.y = -72.0;
            hold(engine, &[], 10);
            let jumps = engine.subscribe::<Jumped>();
            hold(engine, &["move.down", "jump"], 60);
            assert_eq!(
                (soles(engine, hero).round(), jumps.len()),
                (ends_at, usize::from(ends_at < 0.0)),
                "at {x}"
            );
        });
    }
}

#[test]
fn random_play_resumes_from_a_save_at_any_tick() {
    for is_rigid in [false, true] {
        assert_resumes(
            || level(is_rigid, vec2(-70.0, 0.0)).0,
            240,
            |engine| {
                let actions = fastrand::Rng::with_seed(engine.ticks() / 7).u64(..32);
                Input::default().with_actions(actions).send(engine, 0);
            },
        );
    }
}

#[test]
fn a_top_down_walk_is_no_faster_on_a_diagonal_and_code_can_steer_it() {
    let mut engine = with(Controls::new());
    engine.add_plugin(Physics::new()).unwrap();
    engine.add_plugin(Controllers::new()).unwrap();
    let (hero, guard) =
        (engine.spawn(TopDown::default()), engine.spawn(TopDown::default().with_player(None)));
    engine.get_mut::<TopDown>(guard).unwrap().direction = vec2(-0.5, 0.0);
    hold(&mut engine, &["move.right", "move.down"], 3);
    assert_eq!(body(&engine, hero).velocity.length().round(), 40.0);
    run(&mut engine, 9);
    assert_eq!(
        (body(&engine, hero).velocity.round(), body(&engine, guard).velocity),
        (vec2(57.0, 57.0), vec2(-40.0, 0.0))
    );
    hold(&mut engine, &[], 7);
    assert_eq!(
        (body(&engine, hero).velocity, engine.get::<TopDown>(hero).unwrap().facing.round()),
        (Vec2::ZERO, Vec2::ONE)
    );
}
