use crate::common::*;

fn shown(list: &mut DrawList, engine: &Engine, fraction: f32, id: EntityId) -> Transform {
    list.interpolate(engine, fraction);
    list.transform(engine, id)
}

fn move_to(engine: &mut Engine, id: EntityId, transform: Transform) {
    *engine.get_mut(id).unwrap() = transform;
    engine.step(DT).unwrap();
}

#[test]
fn sixty_ticks_move_evenly_at_any_frame_rate_and_so_does_the_camera() {
    for rate in [25.0, 60.0, 144.0] {
        let mut engine = Engine::new();
        let walk = each::<(&mut Transform, &Camera)>("walk", |(transform, _), tick| {
            transform.position.x += 120.0 * tick.dt();
            Ok(())
        });
        engine.add_subsystem(walk).unwrap();
        let hero = engine.spawn((Transform::default(), Camera::default()));
        let hat = engine.spawn(());
        engine.set_parent(hat, hero).unwrap();
        let (mut list, mut clock) = (DrawList::new(Vec2::ONE), FixedStep::new(DT).unwrap());
        list.interpolate(&engine, 0.0);
        for frame in 1..100 {
            clock.advance(&mut engine, 1.0 / rate).unwrap();
            let expected = vec2(120.0 * (frame as f32 / rate - DT).max(0.0), 0.0);
            assert_near(shown(&mut list, &engine, clock.fraction(), hat).position, expected, 0.01);
            list.aim(&engine);
            assert_near(list.view().center, expected, 0.01);
        }
    }
}

#[test]
fn jumps_new_parents_reused_slots_pauses_and_undo_do_not_smear() {
    let (mut engine, mut list) = (Engine::new(), DrawList::new(Vec2::ONE));
    engine.start_history(1 << 20);
    let id = engine.spawn(Transform::default());
    list.interpolate(&engine, 0.5);
    let mut halfway = |engine: &mut Engine, id, x| {
        move_to(engine, id, Transform::at(x, 0.0));
        shown(&mut list, engine, 0.5, id).position.x
    };
    assert_eq!([10.0, 100.0, 110.0].map(|x| halfway(&mut engine, id, x)), [5.0, 100.0, 105.0]);
    let parent = engine.spawn(Transform::at(50.0, 0.0));
    engine.set_parent(id, parent).unwrap();
    assert_eq!(halfway(&mut engine, id, 100.0), 150.0);
    engine.despawn(parent);
    let id = engine.spawn(Transform::default());
    assert_eq!([60.0, 62.0].map(|x| halfway(&mut engine, id, x)), [60.0, 61.0]);

    assert_eq!([0.1, 0.6].map(|at| shown(&mut list, &engine, at, id).position.x), [62.0; 2]);
    move_to(&mut engine, id, Transform::at(70.0, 0.0));
    list.interpolate(&engine, 0.7);
    list.teleport(id);
    assert_eq!(shown(&mut list, &engine, 0.8, id).position.x, 70.0);
    assert!(engine.undo() && engine.undo());
    assert_eq!(shown(&mut list, &engine, 0.9, id).position.x, 62.0);
}

#[test]
fn rotation_takes_the_short_way_and_a_change_of_facing_is_sudden() {
    let (mut engine, mut list) = (Engine::new(), DrawList::new(Vec2::ONE));
    let id = engine.spawn(Transform::default().with_rotation(3.0));
    list.interpolate(&engine, 0.5);
    for (rotation, expected) in [(-3.0, Vec2::NEG_X), (0.0, Vec2::X)] {
        move_to(&mut engine, id, Transform::default().with_rotation(rotation));
        assert_near(shown(&mut list, &engine, 0.5, id).direction(), expected, 1e-5);
    }
}
