//! The files in `tests/release_2` were written by the second release, or typed for it. They must open
//! in every later one: never edit them, or the game that opens them.
//!
//! If a recording drifts, a change has altered a result, and so breaks players' recordings too.

use venus_ecs::Replay;
use venus_ecs::serde_json::{self, Value, json};

use crate::common::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release_2");

fn text(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

pub fn game() -> Result<Engine> {
    let mut engine = with(Controls::new().action("jump", [Key::Space]));
    engine.add_plugin(Controllers::new())?;
    engine.add_plugin(Paths::new())?;
    engine.add_plugin(Tweens::new())?;
    engine.add_plugin(Physics::new())?;
    engine.add_plugin(Cameras::new())?;
    engine.add_plugin(Fades::new())?;
    engine.add_plugin(Particles::new())?;
    engine.add_plugin(Dialogues::new("jump"))?;
    engine.register_event::<ShowTitle>("kit:show-title")?;
    Dialogues::define(&mut engine, &text("conversations.json"))?;
    Particles::define(&mut engine, &text("effects.json"))?;
    Ok(engine)
}

#[test]
fn a_save_loads_whole_and_omitted_fields_keep_their_defaults() -> Result<()> {
    let mut engine = game()?;
    engine.deserialize(&text("types.json"))?;
    for name in ["camera-follow", "emitter", "path", "platformer", "top-down", "tween"] {
        engine.add_json(engine.find("defaults").unwrap(), &format!("kit:{name}"), "{}")?;
    }
    assert_eq!(engine.serialize()?, text("types.json"));

    let effect = engine.resource_json("kit:effects.sparks")?;
    assert_eq!(effect, engine.get_json(engine.find("all").unwrap(), "kit:emitter")?);

    // Its timers hold the events.
    let events =
        (engine.subscribe::<Burst>(), engine.subscribe::<Shake>(), engine.subscribe::<Fade>());
    engine.despawn(engine.find("all").unwrap());
    engine.step(1.0)?;
    let fired =
        [json!(events.0.try_recv()?), json!(events.1.try_recv()?), json!(events.2.try_recv()?)];
    let save: Value = serde_json::from_str(&text("types.json"))?;
    for (index, event) in fired.iter().enumerate() {
        assert_eq!(
            *event,
            save["resources"]["venus:timers"]["clocks"][0]["timers"][index]["value"]
        );
    }
    Ok(())
}

/// Plays a recording, and returns each value that `look` had in turn.
fn play<T: PartialEq>(name: &str, look: fn(&Engine) -> T) -> Result<Vec<T>> {
    let (mut engine, mut seen) = (game()?, Vec::new());
    let mut replay = Replay::open(format!("{FOLDER}/{name}.replay"))?;
    while replay.step(&mut engine)? {
        seen.push(look(&engine));
    }
    assert!(!replay.is_cut_short());
    seen.dedup();
    Ok(seen)
}

#[test]
fn characters_jump_drop_climb_and_ride_as_recorded() -> Result<()> {
    let moves = play("characters", |engine| {
        let hero = engine.find("hero").unwrap();
        match engine.get::<Body>(hero).unwrap().is_grounded() {
            _ if engine.get::<Platformer>(hero).unwrap().is_climbing() => "ladder",
            true if position(engine, hero).y < -20.0 => "ledge",
            true => "floor",
            false => "air",
        }
    })?;
    assert_eq!(moves.join(" "), "air floor air ledge air floor ladder air");
    Ok(())
}

#[test]
fn tweens_paths_and_a_conversation_go_as_recorded() -> Result<()> {
    let lines = play("motion", |engine| {
        ["conversation", "line", "choice"]
            .map(|field| engine.resource_json(&format!("kit:dialogue.{field}")).unwrap_or_default())
            .join(" ")
    })?;
    assert_eq!(lines[1..], [r#""toll" 0 0"#, r#""toll" 1 0"#, r#""toll" 1 1"#, r#""paid" 0 0"#]);
    Ok(())
}

/// A game's recordings depend on which of several equal ways is found.
#[test]
fn the_pathfinder_breaks_ties_as_it_did() -> Result<()> {
    let size = Vec2::ONE;
    let map = TileMap::new(size, [Tileset::grid("a.png", size, 1, 1)]);
    let ways = [Pathfinder::new(&map), Pathfinder::new(&map).diagonals()]
        .map(|finder| json!(finder.cells(ivec2(0, 0), ivec2(4, 2)).unwrap()).to_string());
    assert_eq!(ways, ["[[1,0],[2,0],[3,0],[4,0],[4,1],[4,2]]", "[[1,1],[2,2],[3,2],[4,2]]"]);
    Ok(())
}
