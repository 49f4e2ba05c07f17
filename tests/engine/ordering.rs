use venus_ecs::{TickPhase, each_tick, on_event};

use crate::common::*;

fn add(engine: &mut Engine, name: &str, options: Options) -> Result<(), Error> {
    engine.add_subsystem_with(each_tick(name, |_, _| Ok(())), options)
}

fn order(engine: &Engine) -> String {
    engine.subsystem_names().collect::<Vec<_>>().join(" ")
}

#[test]
fn phases_and_optional_constraints_give_one_order_however_they_are_added() {
    let options = |name| match name {
        "input" => Options::new().phase(TickPhase::First),
        "ai" => Options::new().before_optional("physics").after_optional("never added"),
        "physics" => Options::new(),
        "damage" => Options::new().after_optional("physics"),
        _ => Options::new().phase(TickPhase::Last),
    };
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let mut names = ["input", "ai", "physics", "damage", "cleanup"];
        rng.shuffle(&mut names);
        let mut engine = Engine::new();
        for name in names {
            add(&mut engine, name, options(name)).unwrap();
        }
        assert_eq!(order(&engine), "input ai physics damage cleanup", "{names:?}");
    }
}

#[test]
fn the_order_of_adding_breaks_ties() {
    let mut engine = Engine::new();
    for (name, phase) in [("c", TickPhase::Last), ("b", TickPhase::First), ("a", TickPhase::Last)] {
        add(&mut engine, name, Options::new().phase(phase)).unwrap();
    }
    add(&mut engine, "z", Options::new()).unwrap();
    add(&mut engine, "y", Options::new()).unwrap();
    assert_eq!(order(&engine), "b z y c a");
}

#[test]
fn a_subsystem_without_a_phase_goes_where_its_constraints_need_it() {
    let mut engine = Engine::new();
    add(&mut engine, "logic", Options::new()).unwrap();
    add(&mut engine, "shake", Options::new().after_optional("camera")).unwrap();
    add(&mut engine, "poll", Options::new().before_optional("input")).unwrap();
    add(&mut engine, "camera", Options::new().phase(TickPhase::PostUpdate)).unwrap();
    add(&mut engine, "input", Options::new().phase(TickPhase::First)).unwrap();
    assert_eq!(order(&engine), "poll input logic camera shake");
}

#[test]
fn a_cycle_or_a_phase_conflict_names_its_sides_and_adds_nothing() {
    let mut engine = Engine::new();
    add(&mut engine, "a", Options::new().before_optional("b")).unwrap();
    add(&mut engine, "b", Options::new().before_optional("c")).unwrap();
    let cycle = add(&mut engine, "c", Options::new().before_optional("a"));
    assert_says(cycle, &[r#""a" before "b""#, r#""b" before "c""#, r#""c" before "a""#]);

    add(&mut engine, "late", Options::new().phase(TickPhase::Last).before_optional("a")).unwrap();
    let conflict = add(&mut engine, "c", Options::new().phase(TickPhase::First));
    assert_says(conflict, &[r#""late" must run before "c""#, "Last comes after First"]);
    assert_eq!(order(&engine), "late a b");
}

#[test]
fn handlers_follow_their_subsystems_when_a_later_one_reorders_them() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem_with(logs::<Ping>("a", &log), Options::new().after_optional("c")).unwrap();
    engine.add_subsystem(logs::<Ping>("b", &log)).unwrap();
    engine.add_subsystem(logs::<Ping>("c", &log)).unwrap();
    engine.emit(Ping(1)).unwrap();
    assert_eq!(order(&engine), "b c a");
    assert_eq!(log.take(), "b Ping(1), c Ping(1), a Ping(1)");
}

#[test]
fn a_subsystem_that_is_removed_and_added_again_goes_to_the_end() {
    let mut engine = Engine::new();
    add(&mut engine, "a", Options::new()).unwrap();
    add(&mut engine, "b", Options::new().after("a")).unwrap();
    engine.remove_subsystem("a").unwrap();
    add(&mut engine, "a", Options::new()).unwrap();
    assert_eq!(order(&engine), "b a");
}

#[test]
fn the_description_lists_phases_conditions_and_events() {
    struct Guards;
    impl Subsystem for Guards {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.named("alarm").on(|_, _: &Ping, _, _| Ok(()));
            init.on_addressed(Requirements::none(), |_, _: &Pong, _, _, _| Ok(()));
            init.on_enter(Requirements::group::<A>(), |_, _, _, _| Ok(()));
            Ok(())
        }
    }
    let mut engine = Engine::new();
    engine.add_subsystem_with(Guards, Options::new().after_optional("sight")).unwrap();
    let first = Options::new().phase(TickPhase::First).run_if(|_| true);
    engine.add_subsystem_with(on_event("keys", |_: &Pong, _, _| Ok(())), first).unwrap();
    engine.set_enabled("keys", false).unwrap();
    let expected = r#"First subsystems
  keys: disabled; if its run condition holds; handles Pong
Update subsystems
  Guards: after "sight", which is absent; handles Ping ("alarm"), Pong at an entity, an enter hook
"#;
    assert_eq!(engine.describe_schedule(), expected);
}

#[test]
fn only_the_subsystem_that_states_a_constraint_moves() {
    let none = Options::new;
    let mut engine = Engine::new();
    add(&mut engine, "trail", none().after_optional("physics")).unwrap();
    for name in ["controls", "player", "physics", "camera"] {
        add(&mut engine, name, none()).unwrap();
    }
    add(&mut engine, "wind", none().before_optional("physics")).unwrap();
    add(&mut engine, "bot", none().before_optional("controls")).unwrap();
    assert_eq!(order(&engine), "bot controls player wind physics trail camera");
}

#[test]
fn a_plugins_subsystems_keep_their_order_when_one_of_them_moves() {
    struct Ropes([Options; 2]);
    impl Plugin for Ropes {
        fn build(self, engine: &mut Engine) -> Result<()> {
            let [first, second] = self.0;
            add(engine, "r1", first)?;
            Ok(add(engine, "r2", second)?)
        }
    }
    let after: fn() -> Options = || Options::new().after_optional("physics");
    let before: fn() -> Options = || Options::new().before_optional("physics");
    for (options, expected) in [
        ([after, Options::new], "physics r1 r2"),
        ([Options::new, before], "r1 r2 physics"),
        ([after, before], "r2 physics r1"),
    ] {
        for is_first in [false, true] {
            let mut engine = Engine::new();
            let mut ropes = Some(Ropes(options.map(|new| new())));
            if let Some(ropes) = ropes.take_if(|_| is_first) {
                engine.add_plugin(ropes).unwrap();
            }
            add(&mut engine, "physics", Options::new()).unwrap();
            if let Some(ropes) = ropes {
                engine.add_plugin(ropes).unwrap();
            }
            assert_eq!(order(&engine), expected);
        }
    }
}

#[test]
fn random_constraints_hold_and_leave_the_other_subsystems_in_order() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        // Odd numbers state constraints about any others. A lower number always comes first.
        let mut numbers: Vec<usize> = (0..10).collect();
        let mut odd: Vec<_> = numbers.iter().copied().filter(|n| n % 2 == 1).collect();
        rng.shuffle(&mut odd);
        numbers.retain(|n| n % 2 == 0);
        for number in odd {
            numbers.insert(rng.usize(..=numbers.len()), number);
        }
        let (mut engine, mut pairs) = (Engine::new(), Vec::new());
        for number in numbers {
            let other = rng.usize(..10);
            let options = match number % 2 {
                0 => Options::new(),
                _ if other < number => Options::new().after_optional(&other.to_string()),
                _ => Options::new().before_optional(&other.to_string()),
            };
            pairs.extend((number % 2 == 1).then_some((number.min(other), number.max(other))));
            add(&mut engine, &number.to_string(), options).unwrap();
        }
        let at = |n: usize| engine.subsystem_names().position(|name| name == n.to_string());
        assert!(pairs.iter().all(|&(a, b)| at(a) <= at(b)), "{pairs:?}: {}", order(&engine));
        assert!([0, 2, 4, 6, 8].map(at).is_sorted(), "{pairs:?}: {}", order(&engine));
    }
}
