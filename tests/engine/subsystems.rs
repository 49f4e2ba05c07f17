use test_plugin::{Antidote, Cure, Poison};

use crate::common::*;

struct Calls(Log, Requirements);

impl Subsystem for Calls {
    fn requirements(&self) -> Requirements {
        self.1.clone()
    }

    fn begin(&mut self, _: &mut Entities, _: &mut Tick) -> Result<()> {
        self.0.add("begin")
    }

    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        let values: Vec<_> = group.query::<&A>().map(|a| a.0).collect();
        self.0.add(format!("{}: L{} R{} {values:?}", group.calls(), group.layer(), group.round()))
    }

    fn end(&mut self, _: &mut Entities, _: &mut Tick) -> Result<()> {
        self.0.add("end")
    }

    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        let score = resources.resource::<Score>().ok();
        self.0.add(format!("reload {} {score:?}", entities.len()))
    }
}

fn calls(requirements: Requirements, options: Options) -> String {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem_with(Calls(log.clone(), requirements), options).unwrap();
    engine.spawn_on(2, (A(1), B(0)));
    engine.spawn_on(-1, A(2));
    engine.spawn_on(2, (A(3), Tag));
    let gone = engine.spawn_on(1, (A(4), B(0)));
    engine.despawn(gone);
    engine.step(0.1).unwrap();
    log.take()
}

#[test]
fn steps_go_by_layer_then_group_and_skip_what_is_empty() {
    assert_eq!(
        calls(Requirements::group::<B>().then::<A>(), Options::new()),
        "begin, 0: L-1 R1 [2], 1: L2 R0 [1], 2: L2 R1 [1, 3], end"
    );
}

#[test]
fn a_group_can_exclude() {
    let requirements = Requirements::group::<A>().without::<(B, Tag)>();
    assert_eq!(calls(requirements, Options::new()), "begin, 0: L-1 R0 [2], end");
}

#[test]
fn without_requirements_there_is_one_step_with_no_entities() {
    assert_eq!(calls(Requirements::none(), Options::new()), "begin, 0: L0 R0 [], end");
}

#[test]
fn steps_can_be_limited_to_layers() {
    let all = || Requirements::group::<()>();
    assert_eq!(calls(all(), Options::new().layers(0..)), "begin, 0: L2 R0 [1, 3], end");
    assert_eq!(
        calls(all(), Options::new().layers(7..=7).layers(-1..0)),
        "begin, 0: L-1 R0 [2], end"
    );
}

#[test]
fn subsystems_and_their_handlers_run_as_added_or_placed() {
    let (mut engine, log) = (Engine::new(), Log::default());
    for (name, options) in [
        ("b", Options::new()),
        ("f", Options::new()),
        ("a", Options::new().before("b")),
        ("c", Options::new().after("b")),
        ("d", Options::new().after("b")),
        ("e", Options::new().after("a").before("f")),
    ] {
        engine.add_subsystem_with(logs::<Tag>(name, &log), options).unwrap();
    }
    assert!(engine.subsystem_names().eq(["a", "b", "c", "d", "e", "f"]));
    engine.remove_subsystem("c").unwrap();
    engine.emit(Tag).unwrap();
    assert_eq!(log.take(), "a Tag, b Tag, d Tag, e Tag, f Tag");
}

#[test]
fn a_wrong_name_or_place_is_an_error_that_adds_nothing() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Tag>("physics", &log)).unwrap();
    engine.add_subsystem(logs::<Tag>("sound", &log)).unwrap();
    let mut add = |name, options| engine.add_subsystem_with(logs::<Tag>(name, &log), options);
    assert_says(add("physics", Options::new()), &["already named \"physics\"", "named(..)"]);
    assert_says(add("x", Options::new().after("phisics")), &["did you mean \"physics\""]);
    assert_says(add("x", Options::new().after("sound").before("physics")), &["\"x\" can't run"]);
    add("physics", Options::new().named("more")).unwrap();
    assert_says(engine.remove_subsystem("Sound"), &["did you mean \"sound\""]);
    assert_says(engine.set_enabled("zzz", true), &["there is no subsystem \"zzz\""]);
    assert!(engine.subsystem_names().eq(["physics", "sound", "more"]));
}

#[test]
fn a_failed_init_adds_neither_subsystem_nor_handlers() {
    struct Broken;
    impl Subsystem for Broken {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on(|_, _: &Tag, _, _| bail!("handled"));
            bail!("no config")
        }
    }
    let mut engine = Engine::new();
    assert_says(engine.add_subsystem(Broken), &["\"Broken\"", "no config"]);
    assert!(engine.subsystem::<Broken>().is_none());
    engine.emit(Tag).unwrap();
}

#[test]
fn a_subsystem_that_is_off_or_paused_gets_no_steps_and_no_events() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let unpaused = || Options::new().run_if(|resources| resources.resource::<Tag>().is_err());
    engine.add_subsystem_with(Calls(log.clone(), Requirements::group::<A>()), unpaused()).unwrap();
    engine.add_subsystem_with(logs::<Ping>("ear", &log), unpaused()).unwrap();
    let run = |engine: &mut Engine| {
        engine.step(0.0).unwrap();
        engine.emit(Ping(1)).unwrap();
        log.take()
    };
    engine.insert_resource(Tag);
    assert_eq!(run(&mut engine), "");
    engine.remove_resource::<Tag>();
    engine.set_enabled("ear", false).unwrap();
    assert_eq!(run(&mut engine), "begin, end");
    assert!(!engine.is_enabled("ear").unwrap() && !engine.serialize().unwrap().contains("ear"));
    engine.set_enabled("ear", true).unwrap();
    engine.set_enabled("Calls", false).unwrap();
    assert_eq!(run(&mut engine), "ear Ping(1)");
}

#[test]
fn every_subsystem_receives_reload_after_a_load_or_a_restore_but_not_after_a_scene() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(Calls(log.clone(), Requirements::none())).unwrap();
    engine.set_enabled("Calls", false).unwrap();
    let empty = engine.snapshot();
    engine.deserialize(r#"{"entities": [{}], "resources": {"score": 1}}"#).unwrap();
    engine.spawn_scene(r#"{"entities": [{}]}"#).unwrap();
    engine.deserialize("{").unwrap_err();
    engine.restore(&empty);
    assert_eq!(log.take(), "reload 1 Some(Score(1)), reload 0 None");
}

#[test]
fn the_closure_form_takes_its_requirement_from_its_query() {
    let mut engine = Engine::new();
    let add = each::<(&mut A, Option<&B>, Without<Tag>)>("add", |(a, b, ()), _| {
        ensure!(a.0 >= 0, "negative");
        a.0 += b.map_or(1, |b| b.0);
        Ok(())
    });
    engine.add_subsystem(add).unwrap();
    engine.spawn(A(0));
    engine.spawn((A(0), B(5)));
    engine.spawn((A(0), Tag));
    engine.spawn_batch_on(3, [A(-1), A(0)]);
    assert_says(engine.step(0.0), &["\"add\" failed on layer 3: negative"]);
    assert_eq!(values_of_a(&engine), [1, 5, 0, -1, 0]);
}

#[test]
fn a_plugin_from_another_crate_runs_and_is_saved() {
    let mut engine = Engine::new();
    engine.add_plugin(Cure(2)).unwrap();
    let id = engine.spawn(Poison(5));
    engine.step(0.0).unwrap();
    assert_eq!(reloaded(&engine).get::<Poison>(id), Some(&Poison(3)));
    assert_says(engine.add_plugin(Cure(9)), &["plugin `Cure` failed", "already named \"cure\""]);
    assert_eq!(engine.resource::<Antidote>().unwrap(), &Antidote(2));
    assert!(engine.subsystem_names().eq(["cure"]));
}

#[test]
fn dt_is_checked_and_is_zero_outside_a_tick() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let seen = log.clone();
    let clock = handles("clock", move |_: &Tag, _, tick| {
        seen.add(format!("{} {}", tick.ticks(), tick.dt()))
    });
    engine.add_subsystem(clock).unwrap();
    for bad in [-0.5, f32::NAN, f32::INFINITY] {
        assert_says(engine.step(bad), &[&format!("dt is {bad}")]);
    }
    engine.sender().send(Tag).unwrap();
    engine.step(0.25).unwrap();
    engine.emit(Tag).unwrap();
    assert_eq!(log.take(), "0 0.25, 1 0");
}

#[test]
fn the_fixed_step_keeps_the_remainder_and_caps_catching_up() {
    let mut engine = Engine::new();
    let mut clock = FixedStep::new(0.25).unwrap().max_ticks(3);
    let mut frame = |seconds| (clock.advance(&mut engine, seconds).unwrap(), clock.fraction());
    assert_eq!(frame(0.125), (0, 0.5));
    assert_eq!(frame(0.4375), (2, 0.25));
    assert_eq!(frame(100.0), (3, 0.25));
    assert_eq!(frame(0.0), (0, 0.25));
    assert_eq!(frame(f32::MAX).0, 3);
    assert_says(clock.advance(&mut engine, -1.0), &["a frame's time is -1"]);
    assert_says(FixedStep::new(0.0), &["more than 0"]);
    assert_eq!(engine.ticks(), 8);

    let mut sixty = FixedStep::new(1.0 / 60.0).unwrap();
    assert!((0..1000).all(|_| sixty.advance(&mut engine, 1.0 / 60.0).unwrap() == 1));
}

#[test]
fn timings_charge_a_handler_to_its_owner() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let shout = once_a_tick("shout", |_, tick| {
        tick.emit(Ping(0));
        Ok(())
    });
    engine.add_subsystem(shout).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(engine.timings().count(), 0);
    engine.set_timing(true);
    // A sleep, so that even a coarse clock moves.
    let slow = handles("slow", move |_: &Ping, _, _| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        log.add("")
    });
    engine.add_subsystem(slow).unwrap();
    (0..2).for_each(|_| engine.step(0.0).unwrap());
    let found: Vec<_> =
        engine.timings().map(|(name, t)| (name, t.runs, t.handlers.is_zero())).collect();
    assert_eq!(found, [("shout", 2, true), ("slow", 2, false)]);
    engine.set_timing(false);
    assert_eq!(engine.timings().count(), 0);
}
