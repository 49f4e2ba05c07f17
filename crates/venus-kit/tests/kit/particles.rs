use crate::common::*;

fn fountain() -> Emitter {
    Emitter::default().with_rate(600.0).with_lifetime([0.5, 0.5])
}

#[test]
fn an_emitter_keeps_its_rate_and_a_steady_tick_allocates_nothing() {
    let mut engine = with(Particles::new());
    let id = engine.spawn(fountain().with_lifetime([0.2, 0.8]));
    run(&mut engine, 3);
    let allocations = allocation_counter::measure(|| run(&mut engine, 300)).count_total;
    assert_eq!(allocations, 0);
    assert!((280..330).contains(&Particles::count(&engine)));
    engine.despawn(id);
    run(&mut engine, 6);
    assert!(Particles::count(&engine) > 200);
    run(&mut engine, 48);
    assert_eq!(Particles::count(&engine), 0);
}

#[test]
fn a_particle_moves_grows_and_changes_colour_as_its_data_says() {
    let mut engine = with(Particles::new());
    let json = r##"{"shot": {"burst": 1, "lifetime": [1, 1], "direction": 0, "spread": 0, "speed": [40, 40], // right
        "size": [2, 2], "growth": 3, "colors": ["#ff0000", "#0000ff"], "z": 3,}}"##;
    Particles::define(&mut engine, json).unwrap();
    engine.emit(Burst::new("shot", vec2(100.0, 50.0)).with_layer(2)).unwrap();
    engine.step(0.5).unwrap();
    let list = drawn(&mut engine);
    let [quad] = list.quads()[..] else { panic!() };
    assert_eq!([quad.corners()[0], quad.corners()[2]], [vec2(118.0, 48.0), vec2(122.0, 52.0)]);
    assert_eq!((quad.color, quad.depth), (Color::rgb(128, 0, 128), Depth::new(2, 3.0)));
}

#[test]
fn they_leave_no_trace_in_a_save_and_a_rerun_throws_no_more() {
    let [mut shown, mut plain] = [with(Particles::new()), Engine::new()];
    Particles::define(&mut shown, r#"{"dust": {"burst": 7}}"#).unwrap();
    for engine in [&mut shown, &mut plain] {
        engine.spawn(fountain().with_rate(60.0));
        let dust = venus_ecs::each_tick("dust", |_, tick| {
            tick.emit(Burst::new("dust", Vec2::ZERO));
            Ok(())
        });
        engine.add_subsystem(dust).unwrap();
        engine.set_checking(true);
        run(engine, 10);
    }
    assert_eq!(shown.serialize().unwrap(), plain.serialize().unwrap());
    assert_eq!(Particles::count(&shown), 80);
}

#[test]
fn a_new_level_or_a_load_ends_the_old_weather() {
    let mut engine = with(Particles::new());
    let level = r#"{"entities": [{"components": {"kit:emitter": {"prewarm": true, "rate": 100, "lifetime": [9, 9]}}}]}"#;
    engine.define_level("snow", level).unwrap();
    engine.define_level("cave", r#"{"entities": []}"#).unwrap();
    let empty = engine.serialize().unwrap();
    for by_load in [false, true] {
        engine.change_level("snow", &SceneOptions::new()).unwrap();
        run(&mut engine, 40);
        assert!((870..920).contains(&Particles::count(&engine)));
        if by_load {
            engine.deserialize(&empty).unwrap();
        } else {
            engine.change_level("cave", &SceneOptions::new()).unwrap();
        }
        assert!(drawn(&mut engine).quads().is_empty());
        run(&mut engine, 1);
        assert_eq!(Particles::count(&engine), 0);
    }
}

#[test]
fn mistakes_are_named_and_absurd_numbers_do_no_harm() {
    let mut engine = with(Particles::new());
    let error = error_of(Particles::define(&mut engine, "{\"dust\":\n{\"sped\": [1, 2]}}"));
    assert!(error.contains("line 2") && error.contains("speed"), "{error}");
    engine.emit(Burst::new("dsut", Vec2::ZERO)).unwrap();
    engine.spawn(fountain().with_sheet("smoke"));
    for number in [f32::NAN, -1.0, 0.0, f32::INFINITY] {
        engine.spawn(fountain().with_lifetime([number; 2]).with_drag(number).with_colors(&[]));
        engine.spawn(fountain().with_rate(number).with_speed([number; 2]));
    }
    run(&mut engine, 2);
    let warnings = drawn(&mut engine).warnings().collect::<Vec<_>>().join("\n");
    assert!(
        warnings.contains("no effect \"dsut\"") && warnings.contains("sheet \"smoke\""),
        "{warnings}"
    );
}
