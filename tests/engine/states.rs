use venus_ecs::{Entered, Exited, StateScoped, States, each_tick};

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Title,
    Playing,
    Paused,
}
use Mode::*;

fn game(log: &Log) -> Engine {
    let mut engine = Engine::new();
    engine.add_states("mode", Title).unwrap();
    engine.add_subsystem(logs::<Entered<Mode>>(">", log)).unwrap();
    engine.add_subsystem(logs::<Exited<Mode>>("<", log)).unwrap();
    engine
}

fn current(engine: &Engine) -> Mode {
    *engine.resource::<States<Mode>>().unwrap().current()
}

#[test]
fn each_transition_sends_its_events() {
    let log = Log::default();
    let mut engine = game(&log);
    engine.step(0.1).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "> Entered(Title)");
    engine.set_state(Playing).unwrap();
    assert_eq!(log.take(), "< Exited(Title), > Entered(Playing)");
    engine.push_state(Paused).unwrap();
    engine.pop_state::<Mode>().unwrap();
    assert_eq!(log.take(), "> Entered(Paused), < Exited(Paused)");
    engine.push_state(Paused).unwrap();
    engine.reset_state(Title).unwrap();
    assert_eq!(
        log.take(),
        "> Entered(Paused), < Exited(Paused), < Exited(Playing), > Entered(Title)"
    );
    assert_says(engine.pop_state::<Mode>(), &["the only `Mode`", "set_state"]);
    assert_eq!((log.take(), current(&engine)), (String::new(), Title));
}

#[test]
fn the_initial_state_is_entered_once_whenever_a_load_comes() {
    let log = Log::default();
    let mut engine = game(&log);
    let before = engine.serialize().unwrap();
    engine.step(0.1).unwrap();
    let after = engine.serialize().unwrap();
    assert!(after.contains(r#""venus:states:mode": {"current": "Title"}"#), "{after}");
    for (save, expected) in [(before, "> Entered(Title)"), (after, "")] {
        let mut loaded = game(&log);
        loaded.deserialize(&save).unwrap();
        log.take();
        loaded.step(0.1).unwrap();
        assert_eq!(log.take(), expected);
    }
}

struct Says(&'static str);

impl Drawer for Says {
    type Canvas = Vec<&'static str>;

    fn name(&self) -> String {
        self.0.into()
    }

    fn end(&mut self, _: &Entities, _: &Frame, canvas: &mut Self::Canvas) -> Result<()> {
        canvas.push(self.0);
        Ok(())
    }
}

#[test]
fn subsystems_run_in_the_top_state_and_drawers_in_any_on_the_stack() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_states("mode", Title).unwrap();
    for (name, options) in [
        ("play", Options::new().in_state(Playing)),
        ("menu", Options::new().in_state(Title).in_state(Paused)),
        ("music", Options::new().in_or_above_state(Playing)),
    ] {
        let log = log.clone();
        engine.add_subsystem_with(each_tick(name, move |_, _| log.add(name)), options).unwrap();
    }
    engine.add_drawer_with(Says("world"), Options::new().in_state(Playing)).unwrap();
    engine.add_drawer_with(Says("logo"), Options::new().in_state(Title)).unwrap();
    let run = |engine: &mut Engine| {
        let mut canvas = Vec::<&str>::new();
        engine.step(0.1).unwrap();
        engine.draw(&mut canvas, 0.0).unwrap();
        format!("{}; {}", log.take(), canvas.concat())
    };
    assert_eq!(run(&mut engine), "menu; logo");
    engine.set_state(Playing).unwrap();
    assert_eq!(run(&mut engine), "play, music; world");
    engine.push_state(Paused).unwrap();
    assert_eq!(run(&mut engine), "menu, music; world");
}

#[test]
fn a_transition_waits_for_the_end_of_the_tick_so_one_key_press_toggles_once() {
    let mut engine = Engine::new();
    engine.add_states("mode", Playing).unwrap();
    let pause = each_tick("pause", |_, tick| {
        tick.push_state(Paused);
        Ok(())
    });
    let resume = each_tick("resume", |_, tick| {
        tick.pop_state::<Mode>();
        Ok(())
    });
    engine.add_subsystem_with(pause, Options::new().in_state(Playing)).unwrap();
    engine.add_subsystem_with(resume, Options::new().in_state(Paused)).unwrap();
    for expected in [Paused, Playing, Paused] {
        engine.step(0.1).unwrap();
        assert_eq!(current(&engine), expected);
    }
}

#[test]
fn scoped_entities_go_when_their_state_has_left_the_stack() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_states("mode", Playing).unwrap();
    let counts = log.clone();
    let farewell =
        handles("farewell", move |_: &Exited<Mode>, entities, _| counts.add(entities.len()));
    engine.add_subsystem_with(farewell, Options::new().in_state(Playing)).unwrap();
    let level = r#"{"entities": [{"id": "hero", "components": {"mode:scope": "Playing"}},
        {"parent": "hero"}, {"id": "music"}]}"#;
    engine.spawn_scene(level).unwrap();
    engine.push_state(Paused).unwrap();
    engine.spawn(StateScoped(Paused));
    engine.push_state(Paused).unwrap();
    engine.pop_state::<Mode>().unwrap();
    assert_eq!(engine.len(), 4);
    engine.reset_state(Title).unwrap();
    assert_eq!(log.take(), "3", "the handler runs in its state, before the despawns");
    assert_eq!(engine.ids().collect::<Vec<_>>(), [engine.find("music").unwrap()]);
}

#[test]
fn a_save_that_is_spawned_as_a_scene_leaves_the_state_alone() {
    let mut engine = game(&Log::default());
    let title = engine.serialize().unwrap();
    engine.set_state(Playing).unwrap();
    engine.spawn_scene(&title).unwrap();
    assert_eq!(current(&engine), Playing);
}

#[test]
fn states_that_were_never_added_are_an_error() {
    let mut engine = Engine::new();
    assert_says(engine.set_state(Title), &["`set_state` needs the states `Mode`", "add_states"]);
    let idle = each_tick("idle", |_, _| Ok(()));
    engine.add_subsystem_with(idle, Options::new().in_state(Title)).unwrap();
    assert_says(engine.step(0.1), &["\"idle\" needs the states `Mode`"]);
    assert_says(engine.add_states("other.name", Title), &["can't be empty, or hold a dot"]);
    engine.add_states("mode", Title).unwrap();
    assert_says(engine.add_states("mode", Title), &["already added"]);
    engine.step(0.1).unwrap();
}
