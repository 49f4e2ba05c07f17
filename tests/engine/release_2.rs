//! The files in `tests/release_2` were written by the second release, or typed for it. They must open
//! in every later one: never edit them, or the game that opens them.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::{Changed, Filtered, LevelSource, Positioned, Replay, TimerOptions};
use venus_ecs::{each_tick, on_event};

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:spot", position)]
struct Spot([f32; 2]);

impl Positioned for Spot {
    fn position(&self) -> [f32; 2] {
        self.0
    }

    fn set_position(&mut self, position: [f32; 2]) {
        self.0 = position;
    }
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:hearts", tracked)]
struct Hearts(u32);

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:guard", version = 2, migrate(1 = from_health))]
struct Guard {
    health: u32,
    speed: u32,
    watches: Option<EntityId>,
}

fn from_health(health: u32) -> Result<Guard> {
    Ok(Guard { health, speed: 1, watches: None })
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:chest")]
struct Chest {
    gold: Vec<u32>,
    note: String,
    gems: BTreeMap<u8, u32>,
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:owner", relation(despawn_source))]
struct Owner(EntityId);

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:wind")]
struct Wind(u32);

/// What the subsystems have seen since it was last cleared.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "pinned:log")]
struct Log(Vec<String>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Mode {
    Playing,
    Paused,
}

#[derive(Serialize, Deserialize)]
struct Ring(u32);

#[derive(Serialize, Deserialize)]
enum Order {
    Travel(String),
    Wait(u32),
    Undo,
    Crash,
}

fn log(tick: &mut Tick, line: String) -> Result<()> {
    tick.resource_mut::<Log>()?.0.push(line);
    Ok(())
}

struct Bells;

impl Subsystem for Bells {
    fn name(&self) -> String {
        "bells".into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, Ring(ring), _, tick| log(tick, format!("ring {ring}")));
        init.named("echo").on(|_, _: &Ring, _, tick| log(tick, "echo".into()));
        init.on_addressed(Requirements::group::<Hearts>(), |_, Ring(ring), at, entities, _| {
            entities.get_mut::<Hearts>(at.id()).context("it is required")?.0 += ring;
            Ok(())
        });
        Ok(())
    }
}

/// A level's text, and the id that outlasts its name.
struct Source(String, &'static str);

impl LevelSource for Source {
    fn read(&mut self, _: &Engine) -> Result<String> {
        Ok(self.0.clone())
    }

    fn id(&self) -> Option<String> {
        Some(self.1.into())
    }
}

fn path(name: &str) -> String {
    format!("{}/tests/release_2/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

fn with_hero(engine: &Engine) -> SceneOptions {
    SceneOptions::new().bind("player", engine.find("hero").unwrap())
}

fn game() -> Result<Engine> {
    let mut engine = Engine::new();
    engine.insert_resource(Log(Vec::new()));
    engine.add_states("pinned mode", Mode::Playing)?;
    engine.register_event::<Ring>("ring")?;
    engine.register_event::<Order>("order")?;
    engine.add_subsystem(Bells)?;
    engine.add_subsystem(on_event("orders", |order: &Order, entities, tick| {
        match order {
            Order::Travel(level) => {
                let hero = entities.find("hero").context("there is no hero")?;
                tick.change_level(level, &SceneOptions::new().bind("player", hero));
            }
            &Order::Wait(ring) => {
                tick.emit_after_with(2.0, Ring(ring), TimerOptions::new().repeat())?;
            }
            Order::Undo => tick.after_tick(|engine| {
                engine.undo();
                Ok(())
            }),
            Order::Crash => panic!("on purpose"),
        }
        Ok(())
    }))?;
    engine.add_subsystem(each_tick("watch", |entities, tick| {
        let lost = entities.removed::<Hearts>().len();
        let changed = entities.query::<Filtered<&Hearts, Changed<Hearts>>>();
        let mut hearts: Vec<_> = changed.map(|hearts| hearts.0).collect();
        hearts.sort_unstable();
        log(tick, format!("changed {hearts:?}, lost {lost}"))
    }))?;
    engine.load_prefabs(path("prefabs.json"))?;
    engine.define_level_from("hall", Source(text("hall.json"), "first"));
    engine.define_level_from("yard", Source(text("yard.json"), "second"));
    engine.define_level(
        "shed",
        r#"{"ids": {"slots": 1}, "resources": {"pinned:wind": 7}, "entities": [{"id": "0v1"}]}"#,
    )?;
    engine.define_level("cellar", r#"{"entities": [{"id": "rat"}]}"#)?;
    engine.place_level("hall", [100.0, 0.0], [50.0, 50.0])?;
    engine.place_level("yard", [200.0, 0.0], [50.0, 50.0])?;
    Ok(engine)
}

fn loaded() -> Result<Engine> {
    let mut engine = game()?;
    engine.load(path("save.json"))?;
    Ok(engine)
}

/// Returns the JSON at a path, in the entity of that name.
fn json(engine: &Engine, name: &str, path: &str) -> String {
    engine.get_json(engine.find(name).expect(name), path).unwrap()
}

#[test]
fn a_save_loads_whole_and_the_game_goes_on() -> Result<()> {
    let mut engine = loaded()?;
    assert_eq!(engine.serialize()?, text("save.json"));

    engine.step(1.0)?;
    engine.pop_state::<Mode>()?;
    engine.step(1.0)?;
    let log = engine.resource::<Log>()?.0.join("; ");
    assert_eq!(log, "ring 3; ring 1; changed [14, 40], lost 1; ring 2; changed [], lost 0");
    assert_eq!(json(&engine, "hero", "pinned:hearts"), "14");

    engine.reset_state(Mode::Paused)?;
    assert!(engine.find("banner").is_none());
    let sword = engine.find("sword").unwrap();
    engine.despawn(engine.find("hero").unwrap());
    assert!(!engine.contains(sword));
    Ok(())
}

#[test]
fn a_patch_is_merged_with_what_a_save_remembers() -> Result<()> {
    let mut engine = loaded()?;
    let patch = |name| {
        let text = text(name).replace(r#""player"}"#, r#""player", "speed": 8}"#);
        text.replace("1000000001", "1").replace("[2, 0]", "[2, 9]")
    };
    engine.define_level_from("hall", Source(patch("hall.json"), "first"));
    engine.define_level_from("yard", Source(patch("yard.json"), "second"));
    assert_eq!(engine.reload_level("yard")?.unwrap().conflicts, []);
    assert_eq!(
        json(&engine, "dog", "pinned:guard"),
        r#"{"health": 4, "speed": 8, "watches": "0v1"}"#
    );

    assert_eq!(engine.change_level("hall", &with_hero(&engine))?.conflicts, []);
    engine.resource_mut::<Log>()?.0.clear();
    engine.step(9.0)?;
    assert_eq!(engine.serialize()?, text("patched.json"));
    assert!(engine.find("coin").is_none());
    assert_eq!(
        json(&engine, "guard", "pinned:guard"),
        r#"{"health": 3, "speed": 8, "watches": "0v1"}"#
    );
    let gold = &engine.single::<&Chest>()?.gold;
    assert_eq!((&gold[..3], gold.len()), (&[1_000_000_000, 1, 2][..], 56));
    let Chest { note, gems, .. } = engine.resource()?;
    assert_eq!((note.len(), gems.len(), gems[&5]), (523, 34, 0));
    Ok(())
}

#[test]
fn a_recording_keeps_its_checksums_and_repeats_its_crash() -> Result<()> {
    let (mut engine, mut replay) = (game()?, Replay::open(path("game.replay"))?);
    engine.save_settings_mut().keep_prefabs = true;
    assert!(replay.ends_in_crash());
    let play = AssertUnwindSafe(|| while replay.step(&mut engine).unwrap() {});
    assert_eq!(catch_unwind(play).unwrap_err().downcast_ref(), Some(&"on purpose"));
    assert_eq!(engine.ticks(), 8);
    Ok(())
}
