//! What the targets for Tiled and LDtk share.

use venus_2d::WorldMap;
use venus_2d::prelude::*;

/// A line of `---` starts another file. The files are named `0`, `1` and so on.
pub fn files(text: &str) -> Assets {
    let files = text.split("\n---\n").enumerate();
    files.fold(Assets::new(), |all, (name, file)| {
        all.with(&name.to_string(), file.as_bytes().to_vec())
    })
}

pub fn new_engine() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new()).unwrap();
    let prefab = Prefab::new().with((Body::dynamic(), Collider::default()));
    engine.define_prefab("crate", prefab).unwrap();
    engine
}

/// A change either fails and changes nothing, or gives a world that draws, and saves and loads unchanged.
pub fn check(engine: &mut Engine, change: impl FnOnce(&mut Engine) -> Result<()>) {
    let before = engine.serialize().unwrap();
    if let Err(error) = change(engine) {
        assert!(!format!("{error:#}").is_empty());
        assert_eq!(engine.serialize().unwrap(), before);
        return;
    }
    engine.draw(&mut DrawList::new(vec2(32.0, 32.0)), 0.0).unwrap();
    let saved = engine.serialize().unwrap();
    engine.deserialize(&saved).unwrap();
    assert_eq!(engine.serialize().unwrap(), saved);
}

pub fn check_world(world: Result<WorldMap>) {
    let mut engine = new_engine();
    let Ok(world) = world else { return };
    if world.define_levels(&mut engine).is_err() {
        return;
    }
    for level in world.levels().iter().take(3) {
        let options = SceneOptions::new();
        check(&mut engine, |engine| Ok(engine.change_level(&level.name, &options).map(drop)?));
    }
}
