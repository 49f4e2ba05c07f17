use venus_ecs::{TimerOptions, on_event};

use crate::common::*;
use crate::states::Mode;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ring(u32);

fn game(log: &Log) -> Engine {
    let mut engine = Engine::new();
    engine.register_event::<Ring>("ring").unwrap();
    let start = on_event("starter", |&Ping(seconds), _, tick| {
        tick.emit_after(seconds as f32, Ring(seconds as u32))?;
        Ok(())
    });
    engine.add_subsystem(start).unwrap();
    let log = log.clone();
    let note = move |ring: &Ring, _: &mut Entities, tick: &mut Tick| {
        log.add(format!("{} in {}", ring.0, tick.ticks() + 1))
    };
    engine.add_subsystem(on_event("bell", note)).unwrap();
    engine
}

fn run(engine: &mut Engine, ticks: u32, dt: f32) {
    for _ in 0..ticks {
        engine.step(dt).unwrap();
    }
}

#[test]
fn a_timer_takes_a_whole_number_of_ticks_despite_rounding() {
    for (seconds, dt, ticks) in [
        (0.3, 0.1, 3),
        (1.0, 0.02, 50),
        (1.0, 1.0 / 60.0, 60),
        (0.7, 0.01, 70),
        (100.0, 1.0 / 144.0, 14_400),
        (0.25, 0.1, 3),
        (0.0, 0.1, 1),
    ] {
        let log = Log::default();
        let mut engine = game(&log);
        engine.emit_after(seconds, Ring(0)).unwrap();
        run(&mut engine, ticks + 2, dt);
        assert_eq!(log.take(), format!("0 in {ticks}"), "{seconds} at {dt}");
    }
}

#[test]
fn a_timer_that_input_starts_waits_as_long_as_one_from_a_subsystem() {
    let log = Log::default();
    let mut engine = game(&log);
    engine.emit_after(100.0, Ring(100)).unwrap();
    let sender = engine.sender();
    sender.send(Ping(2)).unwrap();
    sender.send(Ping(0)).unwrap();
    run(&mut engine, 4, 1.0);
    assert_eq!(log.take(), "0 in 2, 2 in 3");
}

#[test]
fn timers_fire_in_the_order_due_and_then_in_the_order_started() {
    let log = Log::default();
    let mut engine = game(&log);
    engine.emit_after(3.0, Ring(30)).unwrap();
    engine.emit(Ping(2)).unwrap();
    engine.emit_after(2.0, Ring(20)).unwrap();
    engine.emit(Ping(1)).unwrap();
    engine.step(5.0).unwrap();
    assert_eq!(log.take(), "1 in 1, 2 in 1, 20 in 1, 30 in 1");
}

#[test]
fn a_repeating_timer_keeps_its_period_until_it_is_cancelled() {
    let log = Log::default();
    let mut engine = game(&log);
    let id = engine.emit_after_with(1.5, Ring(0), TimerOptions::new().repeat()).unwrap();
    run(&mut engine, 5, 1.0);
    assert_eq!(log.take(), "0 in 2, 0 in 3, 0 in 5");
    assert!((engine.time_left(id).unwrap() - 1.0).abs() < 1e-4);
    engine.step(3.0).unwrap();
    assert_eq!(log.take(), "0 in 6, 0 in 6");
    assert!(engine.cancel_timer(id) && !engine.cancel_timer(id));
    run(&mut engine, 5, 1.0);
    assert_eq!((log.take(), engine.time_left(id)), (String::new(), None));
}

#[test]
fn a_timer_stands_still_while_its_subsystem_is_paused() {
    let log = Log::default();
    let mut engine = game(&log);
    let detached = on_event("detached", |_: &Pong, _, tick| {
        tick.emit_after_with(2.0, Ring(9), TimerOptions::new().while_paused())?;
        Ok(())
    });
    engine.add_subsystem(detached).unwrap();
    engine.emit(Ping(2)).unwrap();
    engine.emit(Pong(0)).unwrap();
    engine.step(1.0).unwrap();
    engine.set_enabled("starter", false).unwrap();
    engine.set_enabled("detached", false).unwrap();
    run(&mut engine, 5, 1.0);
    engine.set_enabled("starter", true).unwrap();
    run(&mut engine, 2, 1.0);
    assert_eq!(log.take(), "9 in 2, 2 in 7");
}

#[test]
fn a_states_timer_pauses_below_another_state_and_ends_with_its_own() {
    let log = Log::default();
    let mut engine = game(&log);
    engine.add_states("mode", Mode::Playing).unwrap();
    let options = TimerOptions::new().repeat().in_state(Mode::Playing);
    let id = engine.emit_after_with(2.0, Ring(0), options).unwrap();
    engine.step(1.0).unwrap();
    engine.push_state(Mode::Paused).unwrap();
    run(&mut engine, 3, 1.0);
    engine.pop_state::<Mode>().unwrap();
    engine.step(1.0).unwrap();
    assert_eq!(log.take(), "0 in 5");
    let misspelt = engine.serialize().unwrap().replace(r#"mode", "Playing"#, r#"mode", "Plaiyng"#);
    assert_says(engine.deserialize(&misspelt), &["a timer's state", "did you mean \"Playing\""]);
    engine.set_state(Mode::Playing).unwrap();
    assert_eq!(engine.time_left(id), None);
}

#[test]
fn an_entitys_timer_is_addressed_to_it_and_goes_with_it() {
    struct Burning;
    impl Subsystem for Burning {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_addressed(Requirements::group::<A>(), |_, _: &Ring, target, entities, _| {
                entities.get_mut::<A>(target.id()).unwrap().0 += 1;
                Ok(())
            });
            Ok(())
        }
    }
    let log = Log::default();
    let mut engine = game(&log);
    engine.add_subsystem(Burning).unwrap();
    let [victim, _] = [0, 0].map(|a| engine.spawn(A(a)));
    let options = TimerOptions::new().repeat().owned_by(victim);
    let id = engine.emit_after_with(1.0, Ring(0), options).unwrap();
    run(&mut engine, 2, 1.0);
    assert_eq!(values_of_a(&engine), [2, 0]);
    engine.despawn(victim);
    assert_eq!(engine.time_left(id), None);
    run(&mut engine, 2, 1.0);
    assert_eq!(log.take(), "0 in 1, 0 in 2");
    assert!(!engine.serialize().unwrap().contains("ring"));
}

#[test]
fn long_timers_of_dead_owners_dont_pile_up() {
    let mut engine = game(&Log::default());
    for _ in 0..3000 {
        let owner = engine.spawn(());
        engine.emit_after_with(1e6, Ring(0), TimerOptions::new().owned_by(owner)).unwrap();
        engine.despawn(owner);
    }
    assert!(engine.serialize().unwrap().matches("ring").count() <= 256);
}

#[test]
fn an_event_is_saved_as_readable_json_and_comes_back_exactly() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Odd {
        ratio: f32,
        nested: Option<Option<u128>>,
        text: String,
    }
    let new = || {
        let mut engine = Engine::new();
        engine.register_event::<Odd>("odd").unwrap();
        engine
    };
    let odd = Odd { ratio: f32::NAN, nested: Some(None), text: "NaN \"é\", {: \\\n".into() };
    let mut engine = new();
    engine.emit_after(1.0, odd.clone()).unwrap();
    let save = engine.serialize().unwrap();
    assert!(save.contains(r#""event": "odd", "value": {"ratio": "NaN", "nested""#), "{save}");
    let mut loaded = new();
    loaded.deserialize(&save.replace("{\"ratio", "{\r\n  /* typed */ \"ratio")).unwrap();
    assert_eq!(loaded.serialize().unwrap(), save);
    let received = loaded.subscribe::<Odd>();
    loaded.step(1.0).unwrap();
    assert_eq!(format!("{:?}", received.try_recv().unwrap()), format!("{odd:?}"));
}

#[test]
fn a_load_replaces_the_timers_and_a_scene_leaves_them() {
    let log = Log::default();
    let mut engine = game(&log);
    let without_timers = engine.serialize().unwrap();
    let old = engine.emit_after(1.0, Ring(1)).unwrap();
    let with_one = engine.serialize().unwrap();
    engine.deserialize(r#"{"entities": []}"#).unwrap();
    engine.emit_after(1.0, Ring(2)).unwrap();
    assert!(!engine.cancel_timer(old), "a kept id must not name the new timer");
    engine.spawn_scene(&with_one).unwrap();
    engine.step(1.0).unwrap();
    assert_eq!(log.take(), "2 in 1");
    engine.deserialize(&without_timers).unwrap();
    assert_eq!(engine.serialize().unwrap(), without_timers);
}

#[test]
fn undo_steps_share_the_waiting_timers() {
    let mut engine = game(&Log::default());
    for _ in 0..1000 {
        engine.emit_after(1e6, Ring(0)).unwrap();
    }
    engine.start_history(usize::MAX);
    run(&mut engine, 10, 1.0);
    assert!(engine.history_bytes() < 20_000, "{}", engine.history_bytes());
}

#[test]
fn a_bad_timer_is_an_error_that_names_the_fix() {
    let log = Log::default();
    let mut engine = game(&log);
    assert_says(engine.emit_after(1.0, Pong(1)), &["`Pong`", "register_event::<Pong>"]);
    for seconds in [-1.0, f32::NAN, f32::INFINITY] {
        assert_says(engine.emit_after(seconds, Ring(0)), &["delay", "must be finite"]);
    }
    let repeat = || TimerOptions::new().repeat();
    assert_says(engine.emit_after_with(0.0, Ring(0), repeat()), &["more than 0"]);

    engine.set_event_limit(50);
    engine.emit_after_with(1e-30, Ring(0), repeat()).unwrap();
    assert_says(engine.step(1.0), &["`ring`", "longer period"]);
    engine.step(1.0).unwrap();

    engine.emit_after(1.0, Ring(7)).unwrap();
    let save = engine.serialize().unwrap();
    let negative = engine.deserialize(&save.replace("\"due\": ", "\"due\": -"));
    assert_says(negative, &["venus:timers", "\"due\" of 0 or more"]);
    let backwards = engine.deserialize(&save.replace("\"now\": 0.0", "\"now\": \"NaN\""));
    assert_says(backwards, &["\"now\" must be finite"]);
    let reissued = engine.deserialize(&save.replace("\"next_id\": 3", "\"next_id\": 2"));
    assert_says(reissued, &["timer id 2", "\"next_id\""]);
}

#[test]
fn a_save_whose_timer_this_build_cant_read_is_refused_by_name() {
    let mut engine = game(&Log::default());
    engine.emit_after(1.0, Ring(7)).unwrap();
    let save = engine.serialize().unwrap();
    let renamed = engine.deserialize(&save.replace("\"ring\"", "\"rign\""));
    assert_says(renamed, &["venus:timers", "\"rign\"", "did you mean \"ring\"", "`dropped`"]);
    let changed = engine.deserialize(&save.replace("\"value\": 7", "\"value\": [7]"));
    assert_says(changed, &["venus:timers", "`ring`"]);
    assert_eq!(engine.serialize().unwrap(), save);

    let mut later = Engine::new();
    later.save_settings_mut().dropped.insert("ring".into());
    later.deserialize(&save).unwrap();
    later.step(5.0).unwrap();
}

#[test]
fn a_timer_stands_still_while_nothing_could_handle_its_event() {
    let log = Log::default();
    let mut engine = game(&log);
    engine.emit_after(2.0, Ring(1)).unwrap();
    engine.step(1.0).unwrap();
    engine.set_enabled("bell", false).unwrap();
    run(&mut engine, 3, 1.0);
    engine.set_enabled("bell", true).unwrap();
    run(&mut engine, 2, 1.0);
    assert_eq!(log.take(), "1 in 5");
}

#[test]
fn a_level_cant_hold_a_timer_whose_event_has_an_id() {
    let mut engine = Engine::new();
    engine.register_event::<Link>("link").unwrap();
    let id = engine.spawn(());
    engine.emit_after(1.0, Link(id)).unwrap();
    let save = engine.serialize().unwrap();
    let level: String = save.lines().filter(|line| !line.contains("\"ids\"")).collect();
    assert_says(engine.deserialize(&level), &["venus:timers", "holds an id"]);
    engine.deserialize(&save).unwrap();
}
