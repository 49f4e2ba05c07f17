//! Any text either fails and changes nothing, or gives a world that saves and loads unchanged.
#![no_main]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "thing", formerly = "old", version = 2, migrate(1 = from_pair))]
enum Thing {
    Tag,
    Link(EntityId),
    Numbers(f32, f64, i128, u8),
    Fields { text: String, maybe: Option<Option<Box<Thing>>> },
    Map(BTreeMap<(i8, Option<EntityId>), Vec<Thing>>),
    Hidden(Hidden),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Hidden {
    One { number: f64, link: Option<EntityId> },
}

fn from_pair((link, _): (EntityId, venus_ecs::serde_json::Value)) -> Result<Thing> {
    Ok(Thing::Link(link))
}

fn new_engine(keep_unknown: bool) -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = keep_unknown;
    engine.save_settings_mut().max_unlisted_ids = 1000;
    engine.declare(r#"{"Components": {"Heat": ["now"]}}"#).unwrap();
    let fields = r#"{"Fields": {"text": "", "maybe": null}}"#;
    engine.define_prefab("base", Prefab::new().set_json("thing", fields)).unwrap();
    engine
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (keep_unknown, as_scene) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut engine = new_engine(keep_unknown);
        engine.spawn(Thing::Tag);
        let before = engine.serialize().unwrap();
        let loaded =
            if as_scene { engine.spawn_scene(text).map(drop) } else { engine.deserialize(text) };
        if let Err(error) = loaded {
            assert!(!error.to_string().is_empty());
            assert_eq!(engine.serialize().unwrap(), before);
            continue;
        }
        engine.spawn_batch([(); 2]);
        engine.__validate().unwrap();
        let saved = engine.serialize().unwrap();
        let mut again = new_engine(keep_unknown);
        again.deserialize(&saved).unwrap();
        assert_eq!(again.serialize().unwrap(), saved);
    }
});
