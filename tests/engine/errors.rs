use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::common::*;

#[test]
fn after_a_failed_step_the_queue_takes_effect_and_later_subsystems_wait() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let fragile = steps("fragile", Requirements::group::<Tag>(), |group, tick| {
        group.ids().for_each(|id| assert!(tick.despawn(id)));
        tick.emit(Ping(0));
        tick.after_tick(|engine| Ok(engine.emit(Ping(1))?));
        Err(anyhow!("no disk").context("can't go on"))
    });
    engine.add_subsystem(fragile).unwrap();
    engine.add_subsystem(logs::<Ping>("ear", &log)).unwrap();
    let later = log.clone();
    engine.add_subsystem(once_a_tick("later", move |_, _| later.add("later"))).unwrap();
    engine.spawn_on(4, Tag);

    let error = engine.step(0.0).unwrap_err();
    assert_eq!(error.to_string(), "subsystem \"fragile\" failed on layer 4: can't go on: no disk");
    assert!(matches!(error, Error::Subsystem { layer: Some(4), .. }));
    assert_eq!((log.take(), engine.len()), ("ear Ping(0), ear Ping(1)".into(), 0));
    engine.step(0.0).unwrap();
    assert_eq!((log.take(), engine.ticks()), ("later".into(), 2));
}

#[test]
fn after_a_failed_handler_the_event_reaches_the_others_and_no_error_is_lost() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(handles("deaf", |&Ping(n), _, _| bail!("what {n}"))).unwrap();
    engine.add_subsystem(logs::<Ping>("ear", &log)).unwrap();
    assert_says(engine.emit(Ping(1)), &["\"deaf\" failed while handling `Ping`: what 1"]);
    assert_eq!(log.take(), "ear Ping(1)");
    (0..100).for_each(|n| engine.sender().send(Ping(n)).unwrap());
    assert_says(engine.step(0.0), &["100 errors", "what 0", "what 15", "and 84 more"]);
    engine.step(0.0).unwrap();
}

#[test]
fn after_a_panic_stepping_and_saving_refuse_until_a_load_or_a_restore() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("ear", &log)).unwrap();
    let bomb = each::<(EntityId, &Tag)>("bomb", |(id, _), tick| {
        tick.emit(Ping(1));
        tick.spawn(A(0));
        tick.despawn(id);
        panic!("on purpose")
    });
    engine.add_subsystem(bomb).unwrap();
    let (snapshot, text) = (engine.snapshot(), engine.serialize().unwrap());
    for by_load in [true, false] {
        engine.spawn(Tag);
        assert!(catch_unwind(AssertUnwindSafe(|| engine.step(0.0))).is_err());
        engine.restore(&engine.snapshot());
        assert!(matches!(engine.step(0.0), Err(Error::Poisoned)));
        assert_says(engine.serialize(), &["a panic", "load a save or restore"]);
        if by_load {
            engine.deserialize(&text).unwrap();
        } else {
            engine.restore(&snapshot);
        }
        assert_eq!(engine.serialize().unwrap(), text);
        engine.step(0.0).unwrap();
        assert_eq!((log.take(), engine.len()), (String::new(), 0));
    }
}

#[test]
fn a_batch_whose_iterator_panics_keeps_the_entities_so_far() {
    let mut engine = Engine::new();
    let bundles = (0..5).map(|n| if n < 3 { (A(n), B(n)) } else { panic!("on purpose") });
    assert!(catch_unwind(AssertUnwindSafe(|| engine.spawn_batch(bundles))).is_err());
    engine.spawn((A(9), B(9)));
    assert!(engine.ids().map(|id| engine.get::<B>(id).unwrap().0).eq([0, 1, 2, 9]));
    assert_eq!(values_of_a(&reloaded(&engine)), [0, 1, 2, 9]);
}

#[test]
fn a_failed_reload_leaves_the_load_standing_and_is_the_next_steps_error() {
    struct Cache;
    impl Subsystem for Cache {
        fn reload(&mut self, _: &Entities, resources: &Resources) -> Result<()> {
            Ok(resources.resource::<Score>().map(drop)?)
        }
    }
    let mut engine = Engine::new();
    engine.add_subsystem(Cache).unwrap();
    engine.deserialize(r#"{"entities": [{}]}"#).unwrap();
    assert_says(engine.step(0.0), &["\"Cache\"", "in `reload`", "no resource `Score`"]);
    assert!(engine.step(0.0).is_ok() && engine.len() == 1);
}
