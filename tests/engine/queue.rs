use crate::common::*;

#[test]
fn what_is_queued_takes_effect_in_the_order_written_before_the_next_subsystem() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let (seen, next) = (log.clone(), log.clone());
    let look = handles("look", move |id: &EntityId, entities, _| {
        seen.add(entities.entity(*id).map_or("absent".into(), |entity| format!("{entity:?}")))
    });
    let write = once_a_tick("write", |group, tick| {
        let id = tick.spawn(A(1));
        assert!(tick.is_pending(id) && !group.contains(id));
        tick.emit(id);
        tick.add(id, B(2));
        tick.remove::<A>(id);
        tick.set_layer(id, 3);
        tick.emit(id);
        assert!(tick.despawn(id) && tick.is_doomed(id));
        tick.add(id, C(0));
        tick.set_layer(id, 4);
        tick.emit(id);
        tick.spawn_on(9, Link(id));
        Ok(())
    });
    let read = steps("read", Requirements::group::<Link>(), move |group, tick| {
        let (id, link) = group.query::<(EntityId, &Link)>().next().unwrap();
        assert!(!tick.is_pending(id) && !tick.is_pending(link.0) && !tick.is_doomed(link.0));
        assert!(!tick.despawn(link.0));
        next.add("next")
    });
    engine.add_subsystem(look).unwrap();
    engine.add_subsystem(write).unwrap();
    engine.add_subsystem(read).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "0v1 on layer 0: [A(1)], 0v1 on layer 3: [B(2)], absent, next");
    assert_eq!(engine.len(), 1);
}

#[test]
fn an_entity_that_moves_up_a_layer_is_stepped_once() {
    let mut engine = Engine::new();
    let climb = steps("climb", Requirements::group::<A>(), |group, tick| {
        let above = group.layer() + 1;
        for (id, a) in group.query_mut::<(EntityId, &mut A)>() {
            a.0 += 1;
            tick.set_layer(id, above);
        }
        Ok(())
    });
    engine.add_subsystem(climb).unwrap();
    engine.spawn(A(0));
    engine.spawn_on(1, A(0));
    // Long enough for emptied tables to be recycled.
    (0..500).for_each(|_| engine.step(0.0).unwrap());
    assert_eq!(values_of_a(&engine), [500, 500]);
    assert!(engine.layers().eq([500, 501]));
}

#[test]
fn resources_can_be_held_while_emitting() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.insert_resource(Score(1));
    engine.add_subsystem(logs::<Ping>("ear", &log)).unwrap();
    let hold = once_a_tick("hold", |_, tick| {
        tick.insert_resource(A(10));
        let ((score, bonus), queue) = tick.split::<(&mut Score, &A)>()?;
        queue.emit(Ping(score.0));
        score.0 += bonus.0;
        assert_eq!(tick.remove_resource(), Some(A(10)));
        Ok(())
    });
    engine.add_subsystem(hold).unwrap();
    (0..2).for_each(|_| engine.step(0.0).unwrap());
    assert_eq!(log.take(), "ear Ping(1), ear Ping(11)");
}

#[test]
fn work_after_the_tick_saves_a_whole_tick_and_can_load_a_level() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let saved = log.clone();
    let door = once_a_tick("door", move |_, tick| {
        let saved = saved.clone();
        tick.after_tick(move |engine| saved.add(engine.serialize()?));
        tick.after_tick(|engine| {
            Ok(engine.deserialize(r#"{"entities": [{"components": {"a": 9}}]}"#)?)
        });
        Ok(())
    });
    engine.add_subsystem(door).unwrap();
    let later = once_a_tick("later", |_, tick| {
        tick.spawn(A(1));
        Ok(())
    });
    engine.add_subsystem(later).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(values_of_a(&engine), [9]);
    engine.deserialize(&log.take()).unwrap();
    assert_eq!((engine.ticks(), values_of_a(&engine)), (1, vec![1]));
}

#[test]
fn work_after_the_tick_can_neither_step_nor_loop_forever() {
    let mut engine = Engine::new();
    let again = handles("again", |&Ping(n), _, tick| {
        tick.after_tick(move |engine| {
            Ok(if n == 0 { engine.step(0.0) } else { engine.emit(Ping(n)) }?)
        });
        Ok(())
    });
    engine.add_subsystem(again).unwrap();
    engine.set_event_limit(50_000);
    assert_says(engine.emit(Ping(0)), &["work after the tick failed", "`step` can't run inside"]);
    assert_says(engine.emit(Ping(1)), &["more than 50000", "after_tick"]);
    engine.step(0.0).unwrap();
}

#[test]
fn a_handlers_change_to_a_pending_entity_waits_for_its_spawn() {
    let mut engine = Engine::new();
    let early = handles("early", |_: &Tag, entities, tick| {
        let [kept, doomed] = entities.query::<&Link>().map(|link| link.0).collect::<Vec<_>>()[..]
        else {
            bail!("there are two links")
        };
        tick.add(kept, B(1));
        tick.remove::<A>(kept);
        tick.set_layer(kept, 4);
        assert!(tick.is_pending(doomed) && tick.despawn(doomed));
        Ok(())
    });
    let spawn = steps("spawn", Requirements::group::<Link>(), |group, tick| {
        tick.emit(Tag);
        group.query_mut::<&mut Link>().for_each(|link| link.0 = tick.spawn(A(0)));
        Ok(())
    });
    engine.add_subsystem(early).unwrap();
    engine.add_subsystem(spawn).unwrap();
    engine.spawn_batch([Link(EntityId::NONE); 2]);
    engine.step(0.0).unwrap();
    let targets = engine.query::<&Link>().map(|link| engine.entity(link.0));
    assert_eq!(
        format!("{:?}", targets.collect::<Vec<_>>()),
        "[Some(2v1 on layer 4: [B(1)]), None]"
    );
}

#[test]
fn an_entity_that_a_restore_brings_back_can_be_doomed_again() {
    let mut engine = Engine::new();
    let reap = each::<EntityId>("reap", |id, tick| {
        assert!(!tick.is_doomed(id) && tick.despawn_with(id, Tag));
        Ok(())
    });
    engine.add_subsystem(reap).unwrap();
    engine.spawn(());
    let alive = engine.snapshot();
    for _ in 0..2 {
        engine.restore(&alive);
        engine.step(0.0).unwrap();
        assert!(engine.is_empty());
    }
}

#[test]
fn long_runs_of_spawns_and_despawns_equal_single_calls() {
    let filled = || {
        let mut engine = Engine::new();
        let mut ids = engine.spawn_batch((0..150).map(|n| (A(n), Glow(n))));
        ids.extend(engine.spawn_batch((0..50).map(B)));
        fastrand::Rng::with_seed(1).shuffle(&mut ids[100..]);
        (engine, ids.into_iter().skip(1).step_by(2).chain([EntityId::NONE]))
    };
    let (mut singly, doomed) = filled();
    for n in 0..40 {
        singly.spawn_on(2, (B(n), C(n)));
    }
    for n in 0..40 {
        singly.spawn((A(n), Glow(n)));
    }
    for id in doomed {
        singly.despawn(id);
    }

    let (mut queued, doomed) = filled();
    let all = once_a_tick("all", move |_, tick| {
        for n in 0..40 {
            tick.spawn_on(2, (B(n), C(n)));
        }
        for n in 0..40 {
            tick.spawn((A(n), Glow(n)));
        }
        for id in doomed.clone() {
            tick.despawn(id);
        }
        Ok(())
    });
    queued.add_subsystem(all).unwrap();
    queued.step(0.0).unwrap();
    singly.step(0.0).unwrap();
    assert_eq!(queued.serialize().unwrap(), singly.serialize().unwrap());
    assert!(queued.query::<(&A, Option<&Glow>)>().all(|(a, glow)| glow == Some(&Glow(a.0))));
    assert!(queued.query::<(EntityId, &A)>().all(|(id, a)| queued.get(id) == Some(a)));
}
