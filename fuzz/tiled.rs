//! A Tiled map, XML or JSON, either fails and changes nothing, or gives a world that saves and loads
//! unchanged.
//!
//! A line of `---` starts another file. The files are named `0`, `1` and so on, and `0` is the map.
#![no_main]

use venus_2d::prelude::*;

fn new_engine() -> Engine {
    let mut engine = Engine::new();
    let prefab = Prefab::new().with((Body::dynamic(), Collider::default()));
    engine.define_prefab("crate", prefab).unwrap();
    engine
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut assets = Assets::new();
    for (number, file) in text.split("\n---\n").enumerate() {
        assets = assets.with(&number.to_string(), file.as_bytes().to_vec());
    }
    if let Err(error) = Tileset::from_tiled(&assets, "1") {
        assert!(!format!("{error:#}").is_empty());
    }
    let mut engine = new_engine();
    let before = engine.serialize().unwrap();
    let map = TiledMap::load(&assets, "0");
    if let Err(error) = map.and_then(|map| map.spawn(&mut engine, &SceneOptions::new())) {
        assert!(!format!("{error:#}").is_empty());
        assert_eq!(engine.serialize().unwrap(), before);
        return;
    }
    let saved = engine.serialize().unwrap();
    let mut again = new_engine();
    again.deserialize(&saved).unwrap();
    assert_eq!(again.serialize().unwrap(), saved);
});
