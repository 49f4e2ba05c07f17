use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use venus_ecs::{Added, Changed, Filtered, each_tick};

use crate::common::*;

#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(save = "watched", formerly = "observed", tracked)]
struct Watched(i32);

/// It can't be compared, so every mutable borrow counts.
#[derive(Clone, Component)]
#[component(tracked)]
struct Opaque(i32);

/// Logs the slots that it sees as changed, as added and as removed.
fn watcher<T: venus_ecs::TrackedComponent>(
    name: &'static str,
    log: &Log,
) -> impl Subsystem + use<T> {
    let log = log.clone();
    each_tick(name, move |entities, _| {
        let slots = |ids: Vec<EntityId>| ids.into_iter().map(EntityId::slot).collect::<Vec<_>>();
        let changed = slots(entities.query::<Filtered<EntityId, Changed<T>>>().collect());
        let added = slots(entities.query::<Filtered<EntityId, Added<T>>>().collect());
        log.add(format!("{name} {changed:?} {added:?} {:?}", slots(entities.removed::<T>())))
    })
}

fn seen(engine: &mut Engine, log: &Log) -> String {
    engine.step(0.1).unwrap();
    log.take()
}

/// The writer changes entity 1 in the second tick.
fn game(log: &Log) -> Engine {
    let mut engine = Engine::new();
    engine.add_subsystem(watcher::<Watched>("early", log)).unwrap();
    let write = each::<(EntityId, &mut Watched)>("writer", |(id, value), tick| {
        value.0 += i32::from(id.slot() == 1 && tick.ticks() == 1);
        Ok(())
    });
    engine.add_subsystem(write).unwrap();
    engine.add_subsystem(watcher::<Watched>("late", log)).unwrap();
    engine
}

#[test]
fn each_subsystem_sees_each_change_once_with_or_without_loads() {
    for reloads in [false, true] {
        let log = Log::default();
        let mut engine = game(&log);
        let ids = engine.spawn_batch([0, 0, 0].map(Watched));
        let tick = |engine: &mut Engine| {
            if reloads {
                let save = engine.serialize().unwrap();
                *engine = game(&log);
                engine.deserialize(&save.replace("watched", "observed")).unwrap();
                assert_eq!(engine.serialize().unwrap(), save);
            }
            seen(engine, &log)
        };
        assert_eq!(tick(&mut engine), "early [0, 1, 2] [0, 1, 2] [], late [0, 1, 2] [0, 1, 2] []");
        assert_eq!(tick(&mut engine), "early [] [] [], late [1] [] []");
        assert_eq!(tick(&mut engine), "early [1] [] [], late [] [] []");
        engine.despawn(ids[2]);
        engine.add(ids[0], Watched(0)).unwrap();
        assert_eq!(tick(&mut engine), "early [0] [] [2], late [0] [] [2]");
        assert_eq!(tick(&mut engine), "early [] [] [], late [] [] []");
    }
}

#[test]
fn rows_are_found_at_every_position_of_a_long_table() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(watcher::<Watched>("w", &log)).unwrap();
    let ids = engine.spawn_batch((0..400).map(Watched));
    engine.add(ids[399], A(0)).unwrap();
    seen(&mut engine, &log);
    for rows in [&[0, 63, 64, 65, 127, 128, 398][..], &[62, 320], &[]] {
        for &row in rows {
            engine.get_mut::<Watched>(ids[row]).unwrap().0 += 1;
        }
        assert_eq!(seen(&mut engine, &log), format!("w {rows:?} [] []"));
    }
}

#[test]
fn without_a_comparison_only_the_entities_that_a_query_yields_count() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(watcher::<Opaque>("w", &log)).unwrap();
    let ids = engine.spawn_batch([0, 1, 2, 3].map(Opaque));
    engine.add(ids[2], Sparse(0)).unwrap();
    seen(&mut engine, &log);
    engine.query_mut::<(&mut Opaque, With<Sparse>)>().for_each(|(value, ())| value.0 += 1);
    engine.query_mut::<(&mut Opaque, &A)>().for_each(drop);
    engine.query_mut::<&mut Opaque>().next();
    assert!(engine.query_one_mut::<(&mut Opaque, With<Sparse>)>(ids[3]).is_none());
    assert_eq!(seen(&mut engine, &log), "w [0, 2] [] []");
}

#[test]
fn a_subsystem_can_change_what_it_filters_by_without_triggering_itself() {
    let mut engine = Engine::new();
    let double = each::<Filtered<&mut Watched, Changed<Watched>>>("double", |value, _| {
        value.0 *= 2;
        Ok(())
    });
    engine.add_subsystem(double).unwrap();
    let id = engine.spawn(Watched(1));
    for _ in 0..3 {
        engine.step(0.1).unwrap();
    }
    assert_eq!(engine.get::<Watched>(id).unwrap().0, 2);
}

#[test]
fn a_paused_subsystem_catches_up_and_holds_back_little() {
    let log = Log::default();
    let mut engine = game(&log);
    let [kept, lost] = [0, 0].map(|value| engine.spawn(Watched(value)));
    seen(&mut engine, &log);
    engine.set_enabled("early", false).unwrap();
    engine.despawn(lost);
    for _ in 0..2000 {
        engine.get_mut::<Watched>(kept).unwrap().0 += 1;
        let spark = engine.spawn(Watched(0));
        seen(&mut engine, &log);
        engine.despawn(spark);
    }
    assert!(engine.serialize().unwrap().len() < 500);
    engine.set_enabled("early", true).unwrap();
    assert!(seen(&mut engine, &log).starts_with("early [0] [] [1], "));
}

#[test]
fn a_subsystem_that_failed_sees_the_change_again() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let values = log.clone();
    let picky = each::<Filtered<&Watched, Changed<Watched>>>("picky", move |value, tick| {
        ensure!(tick.ticks() != 1, "not now");
        values.add(value.0)
    });
    engine.add_subsystem(picky).unwrap();
    let id = engine.spawn(Watched(1));
    assert_eq!(seen(&mut engine, &log), "1");
    engine.get_mut::<Watched>(id).unwrap().0 = 2;
    assert!(engine.step(0.1).is_err());
    assert_eq!(seen(&mut engine, &log), "2");
}

#[test]
fn a_filter_outside_a_subsystem_panics_with_the_fix() {
    let mut engine = Engine::new();
    engine.spawn(Watched(0));
    let panic = catch_unwind(AssertUnwindSafe(|| engine.query::<Changed<Watched>>().count()));
    let message = *panic.unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("`Watched`") && message.contains("`step`"), "{message}");
}

#[test]
fn another_hash_order_is_no_change() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "tracked map", tracked)]
    struct Map(HashMap<u32, u32>);
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "tracked set", tracked)]
    struct Set(HashSet<u32>);

    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(watcher::<Map>("map", &log)).unwrap();
    engine.add_subsystem(watcher::<Set>("set", &log)).unwrap();
    let new = |len| (Map((0..len).zip(0..).collect()), Set((0..len).collect()));
    engine.spawn(new(50));
    seen(&mut engine, &log);
    for (len, expected) in
        [(50, "map [] [] [], set [] [] []"), (51, "map [0] [] [], set [0] [] []")]
    {
        let (map, set) = engine.single_mut::<(&mut Map, &mut Set)>().unwrap();
        (*map, *set) = new(len);
        assert_eq!(seen(&mut engine, &log), expected);
    }
}

#[test]
fn a_save_lists_only_saved_types_and_the_subsystems_that_asked_for_them() {
    #[derive(Clone, Component)]
    #[component(transient, tracked)]
    struct Shine;

    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(watcher::<Shine>("show", &log)).unwrap();
    engine.add_subsystem(each_tick("bystander", |_, _| Ok(()))).unwrap();
    engine.spawn(Watched(0));
    engine.spawn((Watched(1), Shine));
    assert_eq!(seen(&mut engine, &log), "show [1] [1] []");
    assert!(!engine.serialize().unwrap().contains("changes"));
    engine.add_subsystem(watcher::<Watched>("w", &log)).unwrap();
    seen(&mut engine, &log);
    assert!(
        engine.serialize().unwrap().contains(r#""changes": {"watched": [{"unseen_by": ["w"]}]}"#)
    );
}

#[test]
fn a_subsystem_that_asks_now_and_then_misses_nothing() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let counts = log.clone();
    let rarely = each_tick("rarely", move |entities, tick| match tick.ticks() % 3 {
        0 => counts.add(entities.query::<Changed<Watched>>().count()),
        _ => Ok(()),
    });
    engine.add_subsystem(rarely).unwrap();
    let ids = engine.spawn_batch([0; 7].map(Watched));
    for id in ids {
        engine.get_mut::<Watched>(id).unwrap().0 += 1;
        engine.step(0.1).unwrap();
    }
    assert_eq!(log.take(), "7, 3, 3");
}

#[test]
fn very_many_writes_between_two_ticks_amount_to_their_result() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(watcher::<Watched>("w", &log)).unwrap();
    let ids = engine.spawn_batch([0; 5].map(Watched));
    engine.remove::<Watched>(ids[4]);
    seen(&mut engine, &log);
    for round in 0..5000 {
        engine.get_mut::<Watched>(ids[0]).unwrap().0 = 0;
        engine.get_mut::<Watched>(ids[1]).unwrap().0 = i32::from(round == 7);
        engine.remove::<Watched>(ids[2]);
        engine.add(ids[2], Watched(0)).unwrap();
        for id in [ids[3], ids[4]] {
            engine.add(id, Watched(0)).unwrap().0 += 1;
            engine.remove::<Watched>(id);
        }
    }
    engine.remove::<Watched>(ids[2]);
    assert_eq!(seen(&mut engine, &log), "w [1] [] [2, 3]");
}
