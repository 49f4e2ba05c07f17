//! A binary whose only mention of the plugin's crate is one call. CI runs it in release mode too.

use venus_ecs::prelude::*;

#[test]
fn register_alone_makes_another_crates_type_load() {
    venus_ecs::register::<test_plugin::Poison>().unwrap();
    let mut engine = Engine::new();
    engine.deserialize(r#"{"entities": [{"components": {"poison": 4}}]}"#).unwrap();
    assert!(engine.serialize().unwrap().contains(r#"{"poison": 4}"#));
}
