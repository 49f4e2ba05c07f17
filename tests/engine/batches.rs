//! Events and despawns in bulk.

use std::fmt::Debug;

use venus_ecs::{Replay, each_tick};

use crate::common::*;

type Handle<E> = Box<dyn FnMut(&[E], &mut Entities, &mut Tick) -> Result<()>>;

struct Batches<E>(&'static str, Handle<E>);

fn batches<E>(
    name: &'static str,
    handle: impl FnMut(&[E], &mut Entities, &mut Tick) -> Result<()> + 'static,
) -> Batches<E> {
    Batches(name, Box::new(handle))
}

impl<E: Clone + 'static> Subsystem for Batches<E> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.named(self.0).on_batch(|own, events, entities, tick| own.1(events, entities, tick));
        Ok(())
    }
}

fn logs_batches<E: Debug>(name: &'static str, log: &Log) -> Batches<E> {
    let log = log.clone();
    batches(name, move |events, _, _| log.add(format!("{name} {events:?}")))
}

#[test]
fn a_batch_has_every_event_in_the_order_of_delivery_and_comes_before_the_next_subsystem() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs_batches::<Ping>("early", &log)).unwrap();
    let send = each_tick("send", |_, tick| {
        tick.emit(Pong(0));
        tick.emit_batch([Ping(1), Ping(2)]);
        tick.emit_batch::<Ping>([]);
        tick.spawn(Tag);
        tick.emit(Ping(3));
        Ok(())
    });
    let echo = handles("echo", |&Ping(n), _, tick| {
        tick.emit_batch((n == 1).then_some(Ping(10)));
        Ok(())
    });
    let next = log.clone();
    engine.add_subsystem(send).unwrap();
    engine.add_subsystem(echo).unwrap();
    engine.add_subsystem(each_tick("next", move |_, _| next.add("next"))).unwrap();
    engine.add_subsystem(logs_batches::<Ping>("late", &log)).unwrap();
    engine.add_subsystem(logs_batches::<Pong>("other", &log)).unwrap();
    let pings = "[Ping(1), Ping(10), Ping(2), Ping(3)]";
    for _ in 0..2 {
        engine.step(0.0).unwrap();
        assert_eq!(log.take(), format!("other [Pong(0)], early {pings}, late {pings}, next"));
    }
    engine.set_enabled("early", false).unwrap();
    engine.emit(Ping(7)).unwrap();
    let target = engine.spawn(());
    engine.emit_to(target, Ping(8)).unwrap();
    engine.remove_handler("late").unwrap();
    engine.emit(Ping(9)).unwrap();
    assert_eq!(log.take(), "late [Ping(7)], late [Ping(8)]");
    engine.__validate().unwrap();
}

#[derive(Clone, Serialize, Deserialize)]
struct Coin(i32);

/// Each batch becomes an entity, so the world shows where the batches ended.
fn counting_game() -> Engine {
    let mut engine = Engine::new();
    engine.register_event::<Coin>("coin").unwrap();
    let count = batches("count", |coins: &[Coin], _, tick| {
        tick.spawn(A(coins.iter().fold(0, |digits, coin| digits * 10 + coin.0)));
        tick.emit_batch((coins.len() == 3).then_some(Coin(9)));
        Ok(())
    });
    engine.add_subsystem(count).unwrap();
    engine
}

#[test]
fn batches_end_in_the_same_places_however_the_tick_is_observed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("coins.replay");
    let observers: [&dyn Fn(&mut Engine); 6] = [
        &|_| {},
        &|engine| engine.start_history(1 << 20),
        &|engine| engine.set_event_log(true),
        &|engine| engine.set_timing(true),
        &|engine| engine.set_checking(true),
        &|engine| engine.start_recording(&path).unwrap(),
    ];
    for observe in observers {
        let mut engine = counting_game();
        engine.emit_after(0.05, Coin(4)).unwrap();
        engine.emit_after(0.06, Coin(5)).unwrap();
        observe(&mut engine);
        (1..4).for_each(|value| engine.sender().send(Coin(value)).unwrap());
        engine.step(0.1).unwrap();
        engine.emit(Coin(6)).unwrap();
        engine.emit(Coin(7)).unwrap();
        engine.step(0.1).unwrap();
        assert_eq!(values_of_a(&engine), [123, 9, 45, 6, 7]);
    }
    let mut engine = counting_game();
    let mut replay = Replay::open(&path).unwrap();
    while replay.step(&mut engine).unwrap() {}
    assert_eq!(values_of_a(&engine), [123, 9, 45, 6, 7]);
}

#[test]
fn the_event_limit_stops_a_batch_that_feeds_itself_but_not_a_large_one() {
    let mut engine = Engine::new();
    engine.set_event_limit(50);
    let again = batches("again", |pings: &[Ping], _, tick| {
        tick.spawn_batch(pings.iter().map(|_| Tag));
        tick.emit_batch(pings.iter().copied().filter(|ping| ping.0 < 0));
        Ok(())
    });
    engine.add_subsystem(again).unwrap();
    (0..200).for_each(|n| engine.sender().send(Ping(n)).unwrap());
    engine.step(0.0).unwrap();
    assert_eq!(engine.len(), 200);
    assert_says(engine.emit(Ping(-1)), &["Ping", "50"]);
    assert_eq!(engine.len(), 251);
    engine.__validate().unwrap();
}

#[test]
fn a_batch_handler_is_logged_and_named_in_its_error() {
    let mut engine = Engine::new();
    engine.add_subsystem(batches("picky", |_: &[Ping], _, _| bail!("no thanks"))).unwrap();
    engine.set_event_log(true);
    assert_says(engine.emit(Ping(1)), &["picky", "Ping"]);
    assert_eq!(engine.take_event_log()[0].handlers, ["picky"]);
}

#[test]
fn despawn_if_gives_the_world_that_a_loop_gives() {
    let play = |seed, in_bulk: bool| {
        let (mut engine, mut rng) = (Engine::new(), fastrand::Rng::with_seed(seed));
        let ids: Vec<_> =
            (0..300).map(|_| engine.spawn_on(rng.i32(0..2), A(rng.i32(1..6)))).collect();
        for &id in &ids {
            match rng.u32(0..30) {
                0..5 => _ = engine.add(id, B(0)),
                5..15 => _ = engine.add(id, Sparse(0)),
                15 if seed % 2 == 0 => _ = engine.set_parent(id, ids[rng.usize(..300)]),
                16 => _ = engine.set_name(id, "named"),
                _ => {}
            }
        }
        engine.insert_resource(Score(0));
        let age = each_tick("age", move |entities, tick| {
            for (id, ()) in entities.query::<(EntityId, With<B>)>().take(4) {
                tick.despawn_with(id, Ping(0));
            }
            let mut query = entities.query_mut::<(EntityId, &mut A, Without<Sparse>)>();
            query.nth(seed as usize);
            let is_done = |a: &mut A| {
                a.0 -= 1;
                a.0 == 0
            };
            let count = if in_bulk {
                tick.despawn_if(query, |(_, a, ())| is_done(a))
            } else {
                query.map(|(id, a, ())| usize::from(is_done(a) && tick.despawn(id))).sum()
            };
            let doomed = entities.ids().filter(|&id| tick.is_doomed(id)).count();
            tick.spawn_batch((0..count).map(|_| A(3)));
            tick.resource_mut::<Score>()?.0 += (count * 1000 + doomed) as i32;
            Ok(())
        });
        engine.add_subsystem(age).unwrap();
        (0..6).for_each(|_| engine.step(0.0).unwrap());
        engine.__validate().unwrap();
        assert!(engine.resource::<Score>().unwrap().0 > 100_000);
        engine.serialize().unwrap()
    };
    for seed in 0..8 {
        assert_eq!(play(seed, true), play(seed, false), "seed {seed}");
    }
}
