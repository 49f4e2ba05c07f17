use venus_ecs::compare;

use crate::common::*;
use crate::history::busy_game;

fn checked() -> Engine {
    let mut engine = busy_game();
    engine.spawn_batch((0..20).map(A));
    engine.insert_resource(C(0));
    engine.set_checking(true);
    engine
}

#[track_caller]
fn blamed(outcome: Result<(), Error>) -> Vec<String> {
    match outcome {
        Err(Error::NotDeterministic { subsystems, .. }) => subsystems,
        other => panic!("{other:?}"),
    }
}

#[test]
fn checking_changes_nothing_in_a_deterministic_game() {
    /// It keeps events only until its step, so nothing is hidden between ticks.
    struct Inbox(Vec<i32>, Log);
    impl Subsystem for Inbox {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on(|own, ping: &Ping, _, _| {
                own.0.push(ping.0);
                Ok(())
            });
            Ok(())
        }

        fn step(&mut self, _: &mut Group, tick: &mut Tick) -> Result<()> {
            for number in self.0.drain(..) {
                tick.spawn(A(number));
            }
            tick.emit(Pong(tick.ticks() as i32));
            let log = self.1.clone();
            tick.after_tick(move |engine| log.add(engine.ticks()));
            Ok(())
        }
    }
    let [plain, checked] = [false, true].map(|on| {
        let (mut engine, log) = (checked(), Log::default());
        engine.set_checking(on);
        engine.add_subsystem(Inbox(Vec::new(), log.clone())).unwrap();
        let (pings, pongs) = (engine.sender::<Ping>(), engine.subscribe::<Pong>());
        for number in 0..20 {
            pings.send(Ping(number)).unwrap();
            engine.step(0.1).unwrap();
        }
        (engine.serialize().unwrap(), log.take(), pongs.try_iter().collect::<Vec<_>>())
    });
    assert_eq!(plain, checked);
}

#[test]
fn a_subsystem_with_hidden_state_is_named_with_the_difference() {
    let (mut engine, mut hidden) = (checked(), 0);
    let sly = once_a_tick("sly", move |_, tick| {
        if tick.ticks() == 2 {
            hidden += 1;
            tick.resource_mut::<C>()?.0 = hidden;
        }
        Ok(())
    });
    engine.add_subsystem_with(sly, Options::new().before("churn")).unwrap();
    (0..2).for_each(|_| engine.step(0.1).unwrap());
    assert_says(
        engine.step(0.1),
        &["subsystem \"sly\" isn't", "tick 3", "resource \"c\": 1 against 2"],
    );
    engine.step(0.1).unwrap();
}

#[test]
fn hidden_state_is_found_in_queued_changes_handlers_and_conditions() {
    let (mut engine, mut hidden) = (checked(), 0);
    engine.add_subsystem(logs::<Pong>("bystander", &Log::default())).unwrap();
    let spawner = once_a_tick("spawner", move |_, tick| {
        hidden += 1;
        tick.spawn(B(hidden));
        Ok(())
    });
    engine.add_subsystem(spawner).unwrap();
    assert_eq!(blamed(engine.step(0.1)), ["spawner"]);
    engine.remove_subsystem("spawner").unwrap();

    let counter = handles("counter", move |_: &Ping, _, tick| {
        hidden += 1;
        tick.resource_mut::<C>()?.0 = hidden;
        Ok(())
    });
    engine.add_subsystem(counter).unwrap();
    assert_eq!(blamed(engine.emit(Ping(0))), ["counter"]);
    let sender = once_a_tick("sender", |_, tick| {
        tick.emit(Ping(0));
        Ok(())
    });
    engine.add_subsystem(sender).unwrap();
    assert_eq!(blamed(engine.step(0.1)), ["counter", "sender"]);
    engine.remove_subsystem("sender").unwrap();

    let toggle = std::cell::Cell::new(false);
    let moody = Options::new().before("churn").run_if(move |_| toggle.replace(!toggle.get()));
    engine.add_subsystem_with(once_a_tick("moody", |_, _| Ok(())), moody).unwrap();
    assert_eq!(blamed(engine.step(0.1)), ["moody"]);
}

#[test]
fn compare_names_all_that_differs() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch((0..3).map(|_| (A(1), Point { x: 1.0, y: 2.0 })));
    let before = engine.serialize().unwrap();
    assert_eq!(compare(&before, &before.replace(", ", " ,\n")).unwrap(), []);
    engine.get_mut::<Point>(ids[2]).unwrap().y = f32::NAN;
    engine.remove::<A>(ids[2]);
    engine.set_layer(ids[1], -1).unwrap();
    engine.insert_resource(Score(3));
    engine.spawn(());
    let found = compare(&before, &engine.serialize().unwrap()).unwrap();
    let expected = [
        "`ids.slots`: 3 against 4",
        "resource \"score\": nothing against 3",
        "entity 1v1, `layer`: 0 against -1",
        "entity 2v1, component \"a\": 1 against nothing",
        "entity 2v1, component \"point\", `y`: 2.0 against \"NaN\"",
        "entity 3v1: nothing against an entity",
        "`order`: 0v1 against 1v1",
    ];
    assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
    assert_says(compare(&before, "{"), &["ends too early"]);
}

#[test]
fn random_numbers_are_pinned_saved_and_in_range() {
    let mut random = Random::new(7);
    assert_eq!(
        [random.bits(), random.bits(), random.fork(1).bits()],
        [3703474671, 1198229657, 1188527542]
    );
    let mut engine = Engine::new();
    engine.insert_resource(random.clone());
    assert_eq!(engine.resource_json("venus:random").unwrap(), r#"{"seed": 7, "drawn": 2}"#);
    assert_eq!(reloaded(&engine).resource::<Random>().unwrap(), &random);

    let (mut faces, mut hits, mut firsts) = ([0; 6], 0, [0; 3]);
    for _ in 0..6000 {
        faces[(random.int(-2..4) + 2) as usize] += 1;
        hits += i32::from(random.chance(1.0 / 6.0));
        assert!((1.0..1.000_001).contains(&random.float(1.0..1.000_001)));
        let mut three = [0, 1, 2];
        random.shuffle(&mut three);
        firsts[three[0]] += 1;
    }
    assert!(
        faces.iter().chain([&hits]).all(|count| (880..1120).contains(count)),
        "{faces:?} {hits}"
    );
    assert!(firsts.iter().all(|count| (1850..2150).contains(count)), "{firsts:?}");
    assert_eq!((random.int(5..5), random.pick::<u8>(&[]), random.pick(&[4])), (5, None, Some(&4)));
    assert!((0..64).any(|_| random.int(i32::MIN..i32::MAX) > 0));
}

#[test]
fn a_subsystem_that_fails_in_only_one_run_is_named_alone() {
    let (mut engine, mut calls) = (checked(), 0);
    let flaky = once_a_tick("flaky", move |_, _| {
        calls += 1;
        ensure!(calls % 2 == 1, "on purpose");
        Ok(())
    });
    engine.add_subsystem_with(flaky, Options::new().before("churn")).unwrap();
    assert_eq!(blamed(engine.step(0.1)), ["flaky"]);
}
