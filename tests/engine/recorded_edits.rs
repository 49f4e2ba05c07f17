//! What the game loop changes is recorded as a difference, and a crash keeps its tick.

use std::panic::{AssertUnwindSafe, catch_unwind};

use venus_ecs::Replay;

use crate::common::*;
use crate::history::random_edit;
use crate::replays::{play, scratch};

/// Large enough that a difference is shorter than the world.
fn large_game() -> Engine {
    let mut engine = crate::history::busy_game();
    engine.save_settings_mut().keep_unknown = true;
    engine.save_settings_mut().keep_prefabs = true;
    engine.define_prefab("rat", Prefab::new().with((C(1), Tag))).unwrap();
    let unknown = r#"{"components": {"c": 0, "mod:hat": 1}}"#;
    engine.spawn_scene(&format!(r#"{{"entities": [{}]}}"#, [unknown; 8].join(","))).unwrap();
    engine.spawn_batch((0..60).map(C));
    engine
}

#[test]
fn random_edits_replay_to_the_byte() {
    let (_folder, path) = scratch();
    let (mut states, mut edits) = (0, 0);
    for seed in 0..10 {
        let (mut rng, mut engine) = (fastrand::Rng::with_seed(seed), large_game());
        engine.start_history(1 << 20);
        engine.start_recording(&path).unwrap();
        let mut saves = Vec::new();
        for _ in 0..40 {
            for _ in 0..rng.u8(..6) {
                match rng.u8(..12) {
                    0 => _ = engine.undo(),
                    1 => _ = engine.spawn_prefab("rat"),
                    2 => _ = engine.spawn_template(r#"{"fuel": 1}"#),
                    _ => random_edit(&mut engine, &mut rng),
                }
            }
            engine.step(0.1).unwrap();
            saves.push(engine.serialize().unwrap());
        }
        engine.stop_recording().unwrap();

        let (mut viewer, mut replay) = (large_game(), Replay::open(&path).unwrap());
        for save in &saves {
            assert!(
                replay.step(&mut viewer).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
            );
            viewer.__validate().unwrap();
            assert_eq!(&viewer.serialize().unwrap(), save, "seed {seed}");
        }
        // With other rules the world drifts, and the edits must still leave it valid.
        let (mut other, mut replay) =
            (large_game(), Replay::open(&path).unwrap().ignore_checksums());
        other
            .add_subsystem(each::<(EntityId, &C)>("cull", |(id, c), tick| {
                if (i64::from(c.0) - tick.ticks() as i64) % 7 == 0 {
                    tick.despawn(id);
                    tick.spawn(B(c.0));
                }
                Ok(())
            }))
            .unwrap();
        while replay.step(&mut other).unwrap() {
            other.__validate().unwrap();
        }
        let text = std::fs::read_to_string(&path).unwrap();
        states += text.matches("{\"state\"").count();
        edits += text.matches("{\"edit\"").count();
    }
    assert!(edits > 200 && edits > 3 * states, "{edits} edits and {states} states");
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "story")]
struct Story(String);

#[test]
fn an_edit_costs_only_what_changed() {
    let ((_folder, path), mut engine) = (scratch(), Engine::new());
    engine.save_settings_mut().ticks_per_checksum = 50;
    let spare = engine.spawn_batch([Tag; 1000]);
    let hero = engine.spawn((A(0), Story("x".repeat(100_000))));
    engine.retain(|entity| !spare.contains(&entity.id()));
    engine.start_recording(&path).unwrap();
    let start = path.metadata().unwrap().len();
    for _ in 0..100 {
        engine.get_mut::<A>(hero).unwrap().0 += 1;
        engine.spawn((B(1), Transient));
        engine.step(0.1).unwrap();
    }
    assert!(path.metadata().unwrap().len() - start < 100 * 400);
    let mut viewer = Engine::new();
    play(&path, &mut viewer).unwrap();
    assert_eq!((viewer.checksum().unwrap(), viewer.len()), (engine.checksum().unwrap(), 101));
}

#[test]
fn a_long_recording_is_streamed() {
    let ((_folder, path), mut engine) = (scratch(), Engine::new());
    let id = engine.spawn(A(0));
    engine.start_recording(&path).unwrap();
    for number in 1..=130 {
        engine.add(id, A(number)).unwrap();
        engine.step(0.1).unwrap();
    }
    // Spaces make it long, and are quicker to read than values.
    let padded = std::fs::read_to_string(&path)
        .unwrap()
        .replace("\"dt\"", &(" ".repeat(1 << 17) + "\"dt\""));
    std::fs::write(&path, &padded).unwrap();
    let (mut viewer, mut replay) = (Engine::new(), None);
    let memory = allocation_counter::measure(|| replay = Some(Replay::open(&path).unwrap()));
    assert!(memory.bytes_max < padded.len() as u64 / 8, "{memory:?}");
    for tick in [62, 61] {
        replay.as_mut().unwrap().seek(&mut viewer, tick).unwrap();
        assert_eq!(viewer.get(id), Some(&A(tick as i32)));
    }
}

#[test]
fn an_edit_passes_its_migrations() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "grams", formerly = "kilos", version = 2, migrate(1 = in_grams))]
    struct Grams(u32);
    fn in_grams(kilos: u32) -> Result<Grams> {
        Ok(Grams(kilos * 1000))
    }
    let ((_folder, path), mut engine) = (scratch(), large_game());
    engine.start_recording(&path).unwrap();
    let id = engine.spawn(Grams(5));
    engine.stop_recording().unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains("{\"edit\""));
    std::fs::write(&path, text.replace(r#""grams": 2"#, "").replace("grams", "kilos")).unwrap();
    let mut viewer = large_game();
    assert!(!Replay::open(&path).unwrap().ignore_checksums().step(&mut viewer).unwrap());
    assert_eq!(viewer.get::<Grams>(id).unwrap().0, 5000);
}

#[test]
fn a_scene_of_bound_entities_is_recorded() {
    let ((_folder, path), mut engine) = (scratch(), Engine::new());
    let outside = engine.spawn(());
    let player = engine.spawn(Entity::new().named("player").with(Link(outside)));
    let scene = engine.serialize_scene([player]).unwrap();
    engine.start_recording(&path).unwrap();
    engine.spawn_scene_with(&scene, &SceneOptions::new().bind("player", player)).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(play(&path, &mut Engine::new()).unwrap().tick(), 1);
}

fn fragile_game(on_poison: fn()) -> Engine {
    let mut engine = Engine::new();
    engine.register_event::<u8>("food").unwrap();
    let eater = handles("eater", move |&food: &u8, _, tick| {
        if food == 0 {
            on_poison();
        }
        tick.spawn(A(food.into()));
        Ok(())
    });
    engine.add_subsystem(eater).unwrap();
    engine
}

fn feed(engine: &mut Engine, food: u8) {
    engine.sender().send(food).unwrap();
    engine.step(0.1).unwrap();
}

#[test]
fn the_tick_that_killed_the_process_is_in_the_recording() {
    const NAME: &str = "recorded_edits::the_tick_that_killed_the_process_is_in_the_recording";
    if let Some(path) = std::env::var_os("CRASH_RECORDING") {
        let mut engine = fragile_game(|| std::process::exit(9));
        engine.start_recording(path).unwrap();
        feed(&mut engine, 7);
        return feed(&mut engine, 0);
    }
    let (_folder, path) = scratch();
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child.args(["--exact", NAME]).env("CRASH_RECORDING", &path).output().unwrap();
    assert_eq!(output.status.code(), Some(9));

    let mut mended = fragile_game(|| {});
    let replay = play(&path, &mut mended).unwrap();
    assert!(replay.ends_in_crash() && replay.is_cut_short());
    assert_eq!((replay.recorded_ticks(), values_of_a(&mended)), (0..=2, vec![7, 0]));
}

#[test]
fn a_panic_is_repeated_unless_the_game_went_on() {
    let ((_folder, path), mut engine) = (scratch(), fragile_game(|| panic!("poison")));
    engine.start_history(1 << 20);
    engine.start_recording(&path).unwrap();
    feed(&mut engine, 7);
    catch_unwind(AssertUnwindSafe(|| feed(&mut engine, 0))).unwrap_err();
    let repeat = || play(&path, &mut fragile_game(|| panic!("poison"))).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(repeat)).is_err());

    assert!(engine.undo());
    feed(&mut engine, 8);
    let replay = repeat();
    assert_eq!((replay.recorded_ticks(), replay.tick(), replay.ends_in_crash()), (0..=2, 2, false));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Amount {
    Points(u8),
    Gold(u32),
}

#[derive(Serialize, Deserialize)]
struct Give(Amount);

#[change("give")]
impl EntityChange for Give {
    fn apply(&self, _: &mut ChangeTarget) -> Result<()> {
        Ok(())
    }
}

#[test]
fn what_would_come_back_as_another_value_is_refused() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "purse")]
    struct Purse(Amount);
    let ((_folder, path), mut engine) = (scratch(), large_game());
    engine.register_event::<Amount>("amount").unwrap();
    engine.start_recording(&path).unwrap();
    engine.emit(Amount::Gold(300)).unwrap();
    let mismatch = ["`<u32>3` would come back as `<u8>3`"];
    assert_says(engine.emit(Amount::Gold(3)), &mismatch);
    engine.insert_resource(Purse(Amount::Gold(3)));
    assert_says(engine.step(0.1), &["resource \"purse\"", "<u8>3"]);
    engine.remove_resource::<Purse>();
    engine.spawn(Purse(Amount::Gold(3)));
    assert_says(engine.step(0.1), &["component \"purse\"", "<u8>3"]);

    let changes = Changes::from_iter([(EntityId::NONE, Give(Amount::Gold(3)))]);
    assert_says(changes.to_json(), &["would come back as", "<u8>3"]);
}
