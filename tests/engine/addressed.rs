use venus_ecs::{each_tick, on_event};

use crate::common::*;

/// Logs each `Ping` that reaches an entity with an `A`, and stops it at the one with that value.
struct Listener(Log);

impl Subsystem for Listener {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_addressed(
            Requirements::group::<A>(),
            |this, ping: &Ping, target, entities, tick| {
                let a = entities.get::<A>(target.id()).unwrap().0;
                if a == ping.0 {
                    target.stop();
                }
                if ping.0 < 0 {
                    tick.despawn(target.id());
                }
                this.0.add(format!("{a} from {}", target.origin()))
            },
        );
        Ok(())
    }
}

/// Returns a chain from the root down, in which the second entity has no `A`.
fn chain(log: &Log) -> (Engine, [EntityId; 4]) {
    let mut engine = Engine::new();
    engine.add_subsystem(Listener(log.clone())).unwrap();
    let ids = [engine.spawn(A(1)), engine.spawn(B(2)), engine.spawn(A(3)), engine.spawn(A(4))];
    for pair in ids.windows(2) {
        engine.set_parent(pair[1], pair[0]).unwrap();
    }
    (engine, ids)
}

#[test]
fn an_event_reaches_its_target_and_rises_until_it_is_stopped() {
    let log = Log::default();
    let (mut engine, ids) = chain(&log);
    engine.emit_to(ids[3], Ping(0)).unwrap();
    engine.emit_to(ids[1], Ping(0)).unwrap();
    engine.emit(Ping(0)).unwrap();
    assert_eq!(log.take(), "4 from 3v1");
    engine.emit_up(ids[3], Ping(0)).unwrap();
    assert_eq!(log.take(), "4 from 3v1, 3 from 3v1, 1 from 3v1");
    engine.emit_up(ids[3], Ping(3)).unwrap();
    assert_eq!(log.take(), "4 from 3v1, 3 from 3v1");
}

#[test]
fn plain_handlers_and_channels_receive_it_once_and_despawns_wait_for_the_root() {
    let log = Log::default();
    let (mut engine, ids) = chain(&log);
    engine.add_subsystem(logs::<Ping>("plain", &log)).unwrap();
    let channel = engine.subscribe::<Ping>();
    engine.emit_up(ids[2], Ping(-1)).unwrap();
    assert_eq!(log.take(), "plain Ping(-1), 3 from 2v1, 1 from 2v1");
    assert_eq!((channel.len(), engine.len()), (1, 0));
    assert_says(engine.emit_to(ids[2], Ping(0)), &["2v1 is not alive"]);
}

#[test]
fn a_queued_event_waits_for_a_pending_target_and_is_dropped_for_a_dead_one() {
    let log = Log::default();
    let (mut engine, ids) = chain(&log);
    let send = each_tick("send", move |_, tick| {
        tick.despawn(ids[3]);
        tick.emit_to(ids[3], Ping(0));
        tick.emit(Pong(0));
        let new = tick.spawn(A(9));
        tick.insert_resource(Link(new));
        Ok(())
    });
    engine.add_subsystem(send).unwrap();
    let forward = on_event("forward", |_: &Pong, _, tick| {
        tick.emit_to(tick.resource::<Link>()?.0, Ping(0));
        Ok(())
    });
    engine.add_subsystem(forward).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "9 from 4v1");
}

#[test]
fn an_endless_exchange_ends_at_the_limit() {
    struct Echo;
    impl Subsystem for Echo {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_addressed(Requirements::none(), |_, &ping: &Ping, target, _, tick| {
                tick.emit_to(target.id(), ping);
                Ok(())
            });
            Ok(())
        }
    }
    let mut engine = Engine::new();
    engine.add_subsystem(Echo).unwrap();
    engine.set_event_limit(100);
    let id = engine.spawn(());
    assert_says(engine.emit_to(id, Ping(0)), &["more than 100", "`Ping`"]);
}

#[test]
fn one_handler_or_hook_is_removed_and_an_earlier_save_brings_it_back() {
    struct Tutorial(Log);
    impl Subsystem for Tutorial {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.named("hint").on(|this, _: &Ping, _, tick| {
                tick.remove_handler("hint")?;
                this.0.add("hint")
            });
            init.on(|this, _: &Ping, _, _| this.0.add("always"));
            init.named("greet")
                .on_enter(Requirements::group::<A>(), |this, _, _, _| this.0.add("hello"));
            Ok(())
        }
    }
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(Tutorial(log.clone())).unwrap();
    let start = engine.serialize().unwrap();
    let play = |engine: &mut Engine| {
        engine.emit(Ping(0)).unwrap();
        engine.spawn(A(0));
        log.take()
    };
    assert_eq!(play(&mut engine), "hint, always, hello");
    engine.remove_handler("greet").unwrap();
    let later = engine.serialize().unwrap();
    assert_eq!(play(&mut engine), "always");
    engine.deserialize(&start).unwrap();
    assert_eq!(play(&mut engine), "hint, always, hello");
    engine.deserialize(&later).unwrap();
    engine.restore_handler("hint").unwrap();
    assert_eq!(play(&mut engine), "hint, always");
    assert_says(engine.remove_handler("hnit"), &["did you mean \"hint\""]);
}
