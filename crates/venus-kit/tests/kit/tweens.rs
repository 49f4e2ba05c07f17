use serde::{Deserialize, Serialize};

use crate::common::*;

const X: &str = "2d:transform.position.x";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "gauge")]
struct Gauge {
    score: u32,
    level: f32,
    range: [f64; 2],
    tint: Color,
    label: String,
}

fn playing(tween: Tween) -> (Engine, EntityId) {
    let mut engine = with(Tweens::new());
    let id = engine.spawn((Transform::at(10.0, 0.0), Gauge::default(), tween));
    (engine, id)
}

fn xs(tween: Tween, dt: f32, ticks: usize) -> Vec<f32> {
    let (mut engine, id) = playing(tween);
    (0..ticks).map(|_| engine.step(dt).map(|()| position(&engine, id).x).unwrap()).collect()
}

#[test]
fn each_curve_runs_from_0_to_1_without_a_jump() {
    let families = ["sine", "quad", "cubic", "back", "elastic", "bounce"];
    let names = families
        .iter()
        .flat_map(|family| ["in", "out", "in_out"].map(|end| format!("\"{family}_{end}\"")));
    let curves: Vec<Ease> =
        names.filter_map(|name| venus_ecs::serde_json::from_str(&name).ok()).collect();
    assert_eq!(curves.len(), 16);
    for ease in curves {
        let values: Vec<_> =
            (0..=1000u16).map(|step| ease.apply(f32::from(step) / 1000.0)).collect();
        assert_eq!([values[0], values[1000], ease.apply(f32::NAN)], [0.0, 1.0, 0.0]);
        assert!(values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.02), "{ease:?}");
    }
    assert_eq!(
        [Ease::QuadIn, Ease::QuadOut, Ease::CubicInOut].map(|ease| ease.apply(0.25)),
        [0.0625, 0.4375, 0.0625]
    );
}

#[test]
fn it_changes_numbers_lists_and_colours_of_any_component_and_ends_on_time() {
    let tween = Tween::step(1.0, Ease::Linear).to("gauge.score", 20_000_001).to("gauge.level", 0.1);
    let (mut engine, id) =
        playing(tween.by("gauge.range", [2.0, -4.0]).to("gauge.tint", Color::BLACK).named("fill"));
    let ends = engine.subscribe::<TweenEnded>();
    engine.step(0.25).unwrap();
    let gauge = |score, level, range, grey| Gauge {
        score,
        level,
        range,
        tint: Color::rgb(grey, grey, grey),
        label: "".into(),
    };
    assert_eq!(engine.get(id), Some(&gauge(5_000_000, 0.025, [0.5, -1.0], 191)));
    run(&mut engine, 44);
    assert!(ends.is_empty());
    run(&mut engine, 1);
    assert_eq!(engine.get(id), Some(&gauge(20_000_001, 0.1, [2.0, -4.0], 0)));
    assert_eq!(
        ends.try_iter().map(|end| (end.entity, end.name)).collect::<Vec<_>>(),
        [(id, "fill".into())]
    );
    assert!(!engine.has::<Tween>(id));
}

#[test]
fn sequences_repeat_and_turn_round_and_no_step_is_skipped() {
    let tween =
        || Tween::step(1.0, Ease::Linear).by(X, 4.0).wait(0.5).then(0.5, Ease::Linear).to(X, 0.0);
    assert_eq!(xs(tween().times(2), 0.5, 9), [12.0, 14.0, 14.0, 0.0, 12.0, 14.0, 14.0, 0.0, 0.0]);
    assert_eq!(
        xs(tween().ping_pong(), 0.5, 9),
        [12.0, 14.0, 14.0, 0.0, 14.0, 14.0, 12.0, 10.0, 10.0]
    );
    assert_eq!(xs(tween().looping(), 2.25, 3), [11.0, 12.0, 13.0]);
    assert_eq!(
        xs(Tween::step(0.0, Ease::Linear).to(X, 1.0).then(1.0, Ease::Linear).by(X, 2.0), 0.5, 2),
        [2.0, 3.0]
    );
    assert_eq!(xs(Tween::step(1.0, Ease::Linear).between(X, 2.0, 4.0), 0.5, 2), [3.0, 4.0]);
}

#[test]
fn overshooting_leaves_no_field_invalid() {
    let (mut engine, id) = playing(
        Tween::step(0.5, Ease::BackOut).between("gauge.score", 9, 0).to("2d:transform.scale", 0.0),
    );
    for _ in 0..30 {
        run(&mut engine, 1);
        assert!(engine.get::<Transform>(id).unwrap().scale >= 0.0);
    }
}

#[test]
fn a_tween_on_another_entity_ends_with_it() {
    let (mut engine, id) = playing(Tween::default());
    let holder = engine.spawn(Tween::step(1.0, Ease::Linear).to(X, 20.0).on(id).despawning());
    engine.step(0.5).unwrap();
    assert_eq!(position(&engine, id).x, 15.0);
    engine.despawn(id);
    run(&mut engine, 1);
    assert!(!engine.contains(holder));
}

#[test]
fn a_mistake_is_an_error_that_names_it() {
    let step = || Tween::step(1.0, Ease::Linear);
    for (tween, words) in [
        (step().to("gauge.scroe", 1), "gauge.score"),
        (step().to("gauge.label", 1), "not numbers or a colour"),
        (step().to("gauge.range", 1), "it is [0,0], so 1 doesn't fit"),
        (step().to("2d:body.mass", 1), "2d:body"),
        (step().to("gauge.level", f32::NAN), "must be finite"),
        (step().wait(-1.0), "-1 seconds"),
        (Tween::step(0.0, Ease::Linear).looping(), "takes no time"),
    ] {
        let error = error_of(playing(tween).0.step(DT).map_err(venus_ecs::anyhow::Error::from));
        assert!(error.contains(words) && error.contains("0v1"), "{error}");
    }
}

#[test]
fn a_typed_tween_resumes_from_a_save_at_any_tick() {
    let build = || {
        let (mut engine, id) = playing(Tween::default());
        let json = r##"{"times": 2, "ping_pong": true, "steps": [
            {"seconds": 0.11, "ease": "back_out", "changes": [{"path": "2d:transform.position", "by": [3, 7]}]},
            {"seconds": 0.07, "changes": [{"path": "gauge.tint", "to": "#10203040"}, {"path": "gauge.score", "to": 9}]}]}"##;
        engine.add_json(id, "kit:tween", json).unwrap();
        engine
    };
    assert_resumes(build, 50, |_| {});
}
