use venus_ecs::{TickPhase, each_tick};

use crate::common::*;

struct Builds<F>(F);

impl<F: FnOnce(&mut Engine) -> Result<()>> Plugin for Builds<F> {
    fn build(self, engine: &mut Engine) -> Result<()> {
        self.0(engine)
    }
}

struct Label;

impl Drawer for Label {
    type Canvas = String;

    fn end(&mut self, _: &Entities, _: &Frame, canvas: &mut String) -> Result<()> {
        canvas.push_str("drawn");
        Ok(())
    }
}

fn says(name: &'static str, log: &Log) -> impl Subsystem {
    let log = log.clone();
    each_tick(name, move |_, _| log.add(name))
}

#[test]
fn a_condition_pauses_all_that_a_plugin_adds_and_nothing_else() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let plugin = Builds(|engine: &mut Engine| {
        engine.add_subsystem(says("outer", &log))?;
        engine.add_subsystem(logs::<Ping>("handler", &log))?;
        engine.add_drawer(Label)?;
        Ok(engine.add_plugin(Builds(|engine: &mut Engine| {
            Ok(engine.add_subsystem(says("inner", &log))?)
        }))?)
    });
    let unpaused = Options::new().run_if(|resources| resources.resource::<Tag>().is_err());
    engine.add_plugin_with(plugin, unpaused).unwrap();
    engine.add_subsystem(says("game", &log)).unwrap();
    let run = |engine: &mut Engine| {
        let mut canvas = String::new();
        engine.step(0.1).unwrap();
        engine.emit(Ping(1)).unwrap();
        engine.draw(&mut canvas, 0.0).unwrap();
        (log.take(), canvas)
    };
    assert_eq!(run(&mut engine), ("outer, inner, game, handler Ping(1)".into(), "drawn".into()));
    engine.insert_resource(Tag);
    assert_eq!(run(&mut engine), ("game".into(), String::new()));
}

#[test]
fn a_plugins_place_applies_to_its_subsystems_in_their_own_order() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(says("game", &log)).unwrap();
    let pair = |names: [&'static str; 2]| {
        let log = log.clone();
        Builds(move |engine: &mut Engine| {
            engine.add_subsystem(says(names[0], &log))?;
            engine.add_subsystem(says(names[1], &log))?;
            Ok(engine.add_drawer_with(Label, Options::new().named(&names.concat()))?)
        })
    };
    engine.add_plugin_with(pair(["a", "b"]), Options::new().before("game")).unwrap();
    engine.add_plugin_with(pair(["c", "d"]), Options::new().phase(TickPhase::First)).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "c, d, a, b, game");
    let misspelt = engine.add_plugin_with(pair(["e", "f"]), Options::new().after("gaem"));
    assert_says(misspelt, &["did you mean \"game\""]);
}

#[test]
fn a_plugins_layers_narrow_those_of_its_subsystems() {
    let mut engine = Engine::new();
    let count = |name| {
        each::<&mut A>(name, |a, _| {
            a.0 += 1;
            Ok(())
        })
    };
    let plugin = Builds(|engine: &mut Engine| {
        engine.add_subsystem(count("all"))?;
        engine.add_subsystem_with(count("low"), Options::new().layers(..2))?;
        Ok(engine.add_subsystem_with(count("none"), Options::new().layers(7..))?)
    });
    engine.add_plugin_with(plugin, Options::new().layers(1..=2)).unwrap();
    for layer in [0, 1, 2, 7] {
        engine.spawn_on(layer, A(0));
    }
    engine.step(0.1).unwrap();
    assert_eq!(values_of_a(&engine), [0, 2, 1, 0]);
}

struct Physics;

impl Plugin for Physics {
    fn build(self, _: &mut Engine) -> Result<()> {
        Ok(())
    }
}

struct Ropes;

impl Plugin for Ropes {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.require_plugin::<Physics>();
        Ok(())
    }
}

#[test]
fn a_missing_requirement_names_both_plugins_and_no_tick_runs() {
    let mut engine = Engine::new();
    engine.add_plugin(Ropes).unwrap();
    assert_says(engine.step(0.1), &["the plugin `Ropes` requires the plugin `Physics`"]);
    assert_eq!(engine.ticks(), 0);
    engine.add_plugin(Physics).unwrap();
    engine.step(0.1).unwrap();
}

#[test]
fn a_failed_plugin_leaves_no_options_requirements_or_plugins_behind() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let failing = |inner: fn(&mut Engine) -> Result<(), Error>| {
        Builds(move |engine: &mut Engine| {
            inner(engine)?;
            bail!("no")
        })
    };
    let never = Options::new().run_if(|_| false);
    assert!(engine.add_plugin_with(failing(|engine| engine.add_plugin(Ropes)), never).is_err());
    engine.add_subsystem(says("game", &log)).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "game");

    assert!(engine.add_plugin(failing(|engine| engine.add_plugin(Physics))).is_err());
    engine.add_plugin(Ropes).unwrap();
    assert_says(engine.step(0.1), &["`Physics`"]);
}

#[test]
fn a_failed_plugin_leaves_the_order_and_the_saved_resources_as_they_were() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("a", &log)).unwrap();
    engine.add_subsystem(logs::<Ping>("b", &log)).unwrap();
    engine.insert_resource(Score(1));
    let before = (engine.serialize().unwrap(), engine.describe_schedule());
    let failing = Builds(|engine: &mut Engine| {
        let between = Options::new().after_optional("b").before_optional("a");
        engine.add_subsystem_with(says("x", &log), between.phase(TickPhase::Last))?;
        engine.insert_setting(Score(9));
        bail!("no")
    });
    assert!(engine.add_plugin(failing).is_err());
    assert_eq!((engine.serialize().unwrap(), engine.describe_schedule()), before);
    engine.emit(Ping(0)).unwrap();
    assert_eq!(log.take(), "a Ping(0), b Ping(0)");
}
