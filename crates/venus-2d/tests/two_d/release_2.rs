//! The files in `tests/release_2` were written by the second release, or typed for it. They must open
//! in every later one: never edit them, or the games that open them.
//!
//! If a recording drifts, a change has altered a result, and so breaks players' recordings too.

use venus_2d::{Joint, PlaySound, Sounds};
use venus_ecs::Replay;

use crate::common::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release_2");

fn text(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

fn game(physics: Physics) -> Result<Engine> {
    let mut engine = Engine::new();
    engine.add_plugin(Controls::new().action("jump", [Key::Space]))?;
    engine.add_plugin(physics)?;
    engine.add_plugin(Sounds::new())?;
    Ok(engine)
}

#[test]
fn a_save_loads_whole_and_omitted_fields_keep_their_defaults() -> Result<()> {
    let mut engine = game(Physics::new())?;
    engine.deserialize(&text("types.json"))?;
    for name in ["2d:joint", "2d:sound-loop", "2d:text"] {
        engine.add_json(engine.find("defaults").unwrap(), name, "{}")?;
    }
    assert_eq!(engine.serialize()?, text("types.json"));

    // Its timers hold the events.
    let sounds = engine.subscribe::<PlaySound>();
    engine.set_enabled("physics", false)?;
    engine.step(1.0)?;
    let sound = sounds.try_recv()?;
    assert_eq!((sound.volume, sound.pitch, sound.position), (0.5, 2.0, Some(vec2(1.0, 2.0))));
    assert_eq!(
        engine.resource_json("2d:music")?,
        r#"{"name": "march", "volume": 0.25, "fade": 3.0, "looping": false}"#
    );
    Ok(())
}

/// Plays a recording, and returns each value that `look` had in turn.
fn play<T: PartialEq>(name: &str, physics: Physics, look: fn(&Engine) -> T) -> Result<Vec<T>> {
    let (mut engine, mut seen) = (game(physics)?, Vec::new());
    let mut replay = Replay::open(format!("{FOLDER}/{name}.replay"))?;
    while replay.step(&mut engine)? {
        seen.push(look(&engine));
    }
    assert!(!replay.is_cut_short());
    seen.dedup();
    Ok(seen)
}

fn upper_box(engine: &Engine) -> &Body {
    engine.get(engine.find("upper").unwrap()).unwrap()
}

#[test]
fn rigid_bodies_settle_sleep_and_wake_as_recorded() -> Result<()> {
    let sleep = play("rigid", Physics::new().rigid_bodies(), |it| upper_box(it).is_asleep())?;
    assert_eq!(sleep, [false, true, false]);
    Ok(())
}

#[test]
fn joints_move_and_break_as_recorded() -> Result<()> {
    let joints = play("joints", Physics::new().rigid_bodies(), |it| it.query::<&Joint>().count())?;
    assert_eq!(joints, [6, 5]);
    Ok(())
}

#[test]
fn the_default_solver_treats_the_newer_shapes_and_forces_as_recorded() -> Result<()> {
    let rise = play("default_solver", Physics::new(), |it| upper_box(it).velocity.y < -50.0)?;
    assert_eq!(rise, [false, true, false]);
    Ok(())
}

#[cfg(all(feature = "ldtk", feature = "tiled"))]
#[test]
fn a_save_remembers_imported_levels_through_a_patch() -> Result<()> {
    let cave = text("cave.tmx").replace("1,1,1", "1,1,2").replace("coin", "penny");
    let tower = text("tower.ldtk").replace("tower", "keep");
    let assets = Assets::new().with("a.tmx", cave.into_bytes()).with("a.ldtk", tower.into_bytes());
    let (mut engine, options) = (Engine::new(), venus_2d::ImportOptions::new());
    engine.define_level_from("cave", TiledMap::level(&assets, "a.tmx", &Default::default()));
    venus_2d::WorldMap::ldtk(&assets, "a.ldtk", &options.allow_missing_prefabs())?
        .define_levels(&mut engine)?;
    // The load follows the renamed level by its id.
    engine.deserialize(&text("imported.json"))?;
    assert_eq!(engine.serialize()?, text("imported.json").replace("tower", "keep"));

    // In each level the player has taken one object, and enlarged the other.
    for (level, place) in [("keep", vec2(22.0, 1.0)), ("cave", vec2(4.0, 5.0))] {
        assert_eq!(engine.change_level(level, &SceneOptions::new())?.conflicts, []);
        let objects = engine.query::<(&Transform, Without<TileMap>)>();
        let objects: Vec<_> = objects.map(|(at, _)| (at.position, at.scale)).collect();
        assert_eq!(objects, [(place, 2.0)]);
    }
    let map = engine.single::<&TileMap>()?;
    assert_eq!([0, 1, 2].map(|x| map.get(ivec2(x, 0)).number), [0, 2, 2]);
    Ok(())
}
