use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::common::*;

#[test]
fn an_event_reaches_every_handler_once_the_senders_too() {
    struct Loud(Log);
    impl Subsystem for Loud {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on(|own, ping: &Ping, _, _| own.0.add(format!("own {ping:?}")));
            Ok(())
        }

        fn end(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
            tick.emit(Ping(1));
            tick.emit(Ping(2));
            self.0.add("end")
        }
    }
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("early", &log)).unwrap();
    engine.add_subsystem(Loud(log.clone())).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "end, early Ping(1), own Ping(1), early Ping(2), own Ping(2)");
}

#[test]
fn what_handlers_queue_comes_after_all_have_seen_the_event_and_before_the_next() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let split = handles("split", |&Ping(n), _, tick| {
        if n < 10 {
            tick.emit(Ping(n * 10));
            tick.emit(Pong(n));
            tick.emit(Ping(n * 10 + 1));
        }
        Ok(())
    });
    engine.add_subsystem(split).unwrap();
    engine.add_subsystem(logs::<Ping>("i", &log)).unwrap();
    engine.add_subsystem(logs::<Pong>("o", &log)).unwrap();
    for n in [1, 50, 2] {
        engine.sender().send(Ping(n)).unwrap();
    }
    engine.step(0.0).unwrap();
    assert_eq!(
        log.take(),
        "i Ping(1), i Ping(10), o Pong(1), i Ping(11), i Ping(50), \
         i Ping(2), i Ping(20), o Pong(2), i Ping(21)"
    );
}

#[test]
fn a_bullet_is_gone_by_its_second_hit() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let bullet = engine.spawn(Tag);
    for name in ["first", "second"] {
        let log = log.clone();
        let hit = handles(name, move |id: &EntityId, entities, tick| {
            log.add(format!("{} {}", entities.contains(*id), tick.despawn(*id)))
        });
        engine.add_subsystem(hit).unwrap();
    }
    (0..2).for_each(|_| engine.sender().send(bullet).unwrap());
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "true true, true false, false false, false false");
}

#[test]
fn two_barrels_that_blow_each_other_up_die_once_each() {
    struct Died(EntityId);
    let (mut engine, log) = (Engine::new(), Log::default());
    let first = engine.spawn(A(1));
    let second = engine.spawn((A(2), Link(first)));
    engine.add(first, Link(second)).unwrap();
    let deaths = log.clone();
    let blast = handles("blast", move |&Died(id), entities, tick| {
        let (a, &Link(other)) = entities.query_one::<(&A, &Link)>(id).unwrap();
        tick.despawn_with(other, Died(other));
        deaths.add(a.0)
    });
    engine.add_subsystem(blast).unwrap();
    let light = once_a_tick("light", move |_, tick| {
        assert!(tick.despawn_with(first, Died(first)));
        Ok(())
    });
    engine.add_subsystem(light).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!((log.take(), engine.len()), ("1, 2".into(), 0));
}

#[test]
fn a_runaway_event_ends_in_an_error_at_the_default_limit() {
    for fan_out in [1, 2] {
        let mut engine = Engine::new();
        let echo = handles("echo", move |&Ping(n), _, tick| {
            (0..fan_out).for_each(|_| tick.emit(Ping(n)));
            Ok(())
        });
        engine.add_subsystem(echo).unwrap();
        assert_says(engine.emit(Ping(0)), &["more than 1000000", "`Ping`", "set_event_limit"]);
        engine.step(0.0).unwrap();
    }
}

#[test]
fn the_limit_counts_each_queued_item_alone_and_drops_only_its_events() {
    let mut engine = Engine::new();
    engine.set_event_limit(6);
    let count_down = handles("count down", |&Ping(n), _, tick| {
        if n > 0 {
            tick.emit(Ping(n - 1));
            tick.spawn(A(n));
        }
        Ok(())
    });
    engine.add_subsystem(count_down).unwrap();
    for n in [3, 3] {
        engine.sender().send(Ping(n)).unwrap();
    }
    engine.step(0.0).unwrap();
    engine.clear();
    for n in [9, 2] {
        engine.sender().send(Ping(n)).unwrap();
    }
    assert!(matches!(engine.step(0.0), Err(Error::EventLimit { limit: 6, .. })));
    assert_eq!(values_of_a(&engine), [6, 7, 8, 9, 1, 2]);
}

#[test]
fn nothing_piles_up_without_a_subscriber() {
    let mut engine = Engine::new();
    let (local, shared) = (Rc::new(()), Arc::new(()));
    engine.emit(local.clone()).unwrap();
    engine.sender().send(shared.clone()).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!((Rc::strong_count(&local), Arc::strong_count(&shared)), (1, 1));

    let receiver = engine.subscribe::<Arc<()>>();
    engine.emit(shared.clone()).unwrap();
    assert_eq!(Arc::strong_count(&shared), 2);
    drop(receiver);
    engine.emit(shared.clone()).unwrap();
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn only_input_that_waited_when_the_tick_began_is_delivered_by_type_name() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let (pongs, pings) = (engine.sender::<Pong>(), engine.sender::<Ping>());
    pongs.send(Pong(0)).unwrap();
    pings.send(Ping(0)).unwrap();
    let relay = handles("relay", move |&Ping(n), _, _| Ok(pongs.send(Pong(n + 1))?));
    engine.add_subsystem(relay).unwrap();
    engine.add_subsystem(logs::<Pong>("o", &log)).unwrap();
    engine.add_subsystem(logs::<Ping>("i", &log)).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "i Ping(0), o Pong(0)");
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "o Pong(1)");
}

#[test]
fn waiting_input_is_not_saved_and_outlives_a_load_unless_discarded() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("i", &log)).unwrap();
    let before = engine.serialize().unwrap();
    engine.sender().send(Ping(1)).unwrap();
    assert_eq!(engine.serialize().unwrap(), before);
    engine.deserialize(&before).unwrap();
    engine.step(0.0).unwrap();
    engine.sender().send(Ping(2)).unwrap();
    engine.discard_input();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "i Ping(1)");
}

#[test]
fn a_bounded_sender_blocks_its_thread() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("i", &log)).unwrap();
    let sender = engine.sender_bounded(1);
    sender.send(Ping(1)).unwrap();
    assert!(sender.try_send(Ping(2)).unwrap_err().is_full());
    engine.step(0.0).unwrap();
    sender.try_send(Ping(3)).unwrap();
    drop(sender);
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "i Ping(1), i Ping(3)");
}

#[test]
fn a_bounded_subscription_blocks_the_engine_but_cannot_hang_it() {
    let mut engine = Engine::new();
    let receiver = engine.subscribe_bounded::<Ping>(1, Duration::from_secs(60));
    let reader =
        std::thread::spawn(move || receiver.iter().take(200).map(|ping| ping.0).eq(0..200));
    (0..200).for_each(|n| engine.emit(Ping(n)).unwrap());
    assert!(reader.join().unwrap());

    let unread = engine.subscribe_bounded::<Ping>(1, Duration::from_millis(1));
    engine.emit(Ping(1)).unwrap();
    assert_says(engine.emit(Ping(2)), &["subscription to `Ping` is full"]);
    assert_eq!(unread.recv(), Ok(Ping(1)));
    engine.emit(Ping(3)).unwrap();
    assert_eq!(unread.recv(), Ok(Ping(3)));
}

#[test]
fn a_later_despawn_neither_keeps_a_bullet_alive_nor_hides_a_death() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let [bullet, barrel] = [engine.spawn(Tag), engine.spawn(Tag)];
    let seen = log.clone();
    let hit = handles("hit", move |id: &EntityId, entities, tick| {
        assert!(!tick.despawn(*id) && !tick.despawn(barrel));
        seen.add(entities.contains(*id))
    });
    let fire = once_a_tick("fire", move |_, tick| {
        tick.emit(bullet);
        tick.emit(bullet);
        tick.despawn(bullet);
        tick.despawn_with(barrel, barrel);
        Ok(())
    });
    engine.add_subsystem(hit).unwrap();
    engine.add_subsystem(fire).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!((log.take(), engine.len()), ("true, false, true".into(), 0));
}

#[test]
fn a_stalled_receiver_is_reported_and_changes_nothing_in_the_game() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let _unread = engine.subscribe_bounded::<Tag>(0, Duration::ZERO);
    let later = log.clone();
    engine.add_subsystem(once_a_tick("later", move |_, _| later.add("ran"))).unwrap();
    engine.sender().send(Tag).unwrap();
    assert!(matches!(engine.step(0.0), Err(Error::StalledReceiver { .. })));
    assert_eq!(log.take(), "ran");
}

#[test]
fn events_are_counted_while_timing_is_on() {
    let mut engine = Engine::new();
    engine.add_subsystem(logs::<Ping>("logger", &Log::default())).unwrap();
    engine.emit(Ping(0)).unwrap();
    engine.set_timing(true);
    (0..2).for_each(|_| engine.emit(Ping(0)).unwrap());
    engine.emit(Pong(0)).unwrap();
    assert_eq!(Vec::from_iter(engine.event_counts()), [("Ping".into(), 2), ("Pong".into(), 1)]);
}
