//! With any save that loads, a change of level either fails and changes nothing, or gives a valid world
//! that saves and loads unchanged.
#![no_main]

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "item", version = 2, migrate(1 = from_count))]
struct Item {
    cells: Vec<u8>,
    link: Option<EntityId>,
}

fn from_count(count: u8) -> Result<Item> {
    Ok(Item { cells: vec![count], link: None })
}

fn new_engine() -> Engine {
    let mut engine = Engine::new();
    let settings = engine.save_settings_mut();
    (settings.max_unlisted_ids, settings.max_bytes) = (1000, 1 << 20);
    let cells = format!("{:?}", [7; 200]);
    let text = format!(
        r#"{{"entities": [
            {{"id": "x", "components": {{"2d:transform": {{}}, "item": {{"cells": {cells}, "link": "y"}}}}}},
            {{"id": "y", "parent": "x", "components": {{"2d:tile-map": {{"cells": {{"0,0": "1*3"}}}}}}}},
            {{"id": "z"}}, {{}}]}}"#
    );
    for (name, x) in [("a", 0.0), ("b", 10.0)] {
        engine.define_level(name, &text).unwrap();
        engine.place_level(name, [x, 0.0], [10.0, 10.0]).unwrap();
    }
    engine
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut engine = new_engine();
    if engine.deserialize(text).is_err() {
        return;
    }
    let options = SceneOptions::new();
    let calls: [&dyn Fn(&mut Engine) -> bool; 5] = [
        &|engine| engine.enter_level("a", &options).is_ok(),
        &|engine| engine.reload_level("b").is_ok(),
        &|engine| engine.leave_level("a").is_ok(),
        &|engine| engine.forget_level("a").is_ok(),
        &|engine| engine.change_level("a", &options).is_ok(),
    ];
    for call in calls {
        let before = engine.serialize().unwrap();
        if !call(&mut engine) {
            assert_eq!(engine.serialize().unwrap(), before);
        }
        engine.spawn(());
        engine.__validate().unwrap();
    }
    let (saved, mut again) = (engine.serialize().unwrap(), new_engine());
    again.deserialize(&saved).unwrap();
    assert_eq!(again.serialize().unwrap(), saved);
});
