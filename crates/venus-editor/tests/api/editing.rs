use crate::client::*;

#[test]
fn every_edit_is_one_step_that_undoes_and_redoes_to_the_byte() {
    let editor = Client::new(false);
    let [a, b] = [10.0, 20.0].map(|x| editor.chest(x));
    let floor = editor.edit(json!({"op": "spawn", "prefab": "floor", "name": "soil", "layer": -1}));
    assert_eq!(editor.get(&format!("entity?id={floor}"))["name"], "soil");
    let mut levels = vec![editor.saved()];
    for command in [
        json!({"op": "set_parent", "id": b, "parent": a}),
        json!({"op": "move", "ids": [a, b, a], "by": [5, 5]}),
        json!({"op": "duplicate", "ids": [a], "by": [0, 50]}),
        json!({"op": "set_layer", "ids": [a, b], "layer": 4}),
        json!({"op": "set_name", "id": a, "name": "<b>box</b>"}),
        json!({"op": "set", "id": a, "path": "loot.owner", "json": json!(b).to_string()}),
        json!({"op": "add", "id": a, "component": "2d:collider", "json": "{}"}),
        json!({"op": "remove", "id": a, "component": "2d:body"}),
        json!({"op": "set_resource", "path": "2d:gravity.0", "json": "9"}),
        json!({"op": "paint", "id": floor, "tile": "3x", "cells": [[0, 0], [-5, 7]]}),
        json!({"op": "delete", "ids": [a]}),
    ] {
        editor.edit(command);
        assert_ne!(&editor.saved(), levels.last().unwrap());
        levels.push(editor.saved());
    }
    assert!(!editor.saved().contains("graves"), "a hook took the deletion for a death");
    let entities = |level: &str| level.split_once("\"entities\"").unwrap().1.to_owned();
    for level in levels.iter().rev().skip(1) {
        editor.post("undo", json!({}));
        assert_eq!(entities(&editor.saved()), entities(level));
    }
    assert!(editor.saved().contains("\"2d:gravity\": [0.0,"));
    (0..2).for_each(|_| drop(editor.post("redo", json!({}))));
    assert_eq!(editor.get(&format!("entity?id={b}"))["position"], json!([25.0, 5.0]));
    while editor.post("redo", json!({}))["done"] == true {}
    assert_eq!(&editor.saved(), levels.last().unwrap());
}

#[test]
fn a_refused_edit_names_the_field_and_changes_nothing() {
    let editor = Client::new(false);
    let id = editor.chest(0.0);
    editor.chest(1.0);
    editor.post("undo", json!({}));
    let before = editor.saved();
    assert_has(
        &editor.refusal(
            "edit",
            json!({"commands": [{"op": "spawn", "prefab": "chest"}], "closed": [0]}),
        ),
        &["layer 0 is locked"],
    );
    assert_eq!(editor.post("find", json!({"ids": [id, "1v1"]})), json!([[id, 0]]));
    for (command, parts) in [
        (
            json!({"op": "set", "id": id, "path": "loot.gold", "json": "-1"}),
            &["loot.gold", "-1"][..],
        ),
        (
            json!({"op": "set", "id": id, "path": "loot.gld", "json": "1"}),
            &["loot", "did you mean", "gold"],
        ),
        (json!({"op": "spawn", "prefab": "chset"}), &["did you mean", "chest"]),
        (json!({"op": "delete", "ids": ["99v1"]}), &["no entity 99v1"]),
        (json!({"op": "move", "ids": [id], "by": [1e99, 0]}), &["offset", "isn't finite"]),
        (json!({"op": "paint", "id": id, "tile": "1", "cells": []}), &["no tile map"]),
        (json!({"op": "explode"}), &["explode"]),
    ] {
        assert_has(&editor.refusal("edit", json!({"commands": [{"op": "spawn"}, command]})), parts);
        assert_eq!(
            (editor.saved(), &editor.get("state")["redo"]),
            (before.clone(), &json!("edit"))
        );
    }
}

#[test]
fn stopping_brings_back_the_edited_level_and_its_history() {
    let editor = Client::new(false);
    let id = editor.chest(0.0);
    editor.edit(json!({"op": "add", "id": id, "component": "2d:collider", "json": "{}"}));
    editor.edit(json!({"op": "duplicate", "ids": [id], "by": [1, 0]}));
    let before = editor.saved();
    editor.post("step", json!({}));
    let fallen = editor.get(&format!("entity?id={id}"))["position"][1].as_f64().unwrap();
    assert!((fallen - 1.0).abs() < 1e-4, "{fallen}");
    assert_has(
        &editor.get("monitor").to_string(),
        &[r#"["ContactBegan",1]"#, "ContactBegan(Contact", r#""name":"physics","runs":1"#],
    );
    assert_has(&editor.refusal("save", json!({})), &["stop it"]);
    editor.post("play", json!({}));
    while editor.get("state")["tick"].as_u64() < Some(4) {}
    editor.set(&id, "loot.gold", "13");
    while editor.get("state")["paused"] == false {}
    assert_has(&editor.get("state")["failure"].to_string(), &["panicked"]);

    editor.post("stop", json!({}));
    assert_eq!((editor.saved(), &editor.get("state")["mode"]), (before, &json!("editing")));
    editor.post("undo", json!({}));
    assert_eq!(editor.get("state")["entities"], 1);
}

#[test]
fn an_attached_game_runs_on_pauses_steps_and_takes_edits() {
    let editor = Client::new(true);
    let tick = || editor.get("state")["tick"].as_u64().unwrap();
    let id = editor.chest(0.0);
    let start = tick();
    while tick() < start + 5 {}
    editor.post("pause", json!({}));
    let paused = tick();
    editor.post("step", json!({}));
    while tick() == paused {}
    editor.set(&id, "loot.gold", "7");
    assert_eq!(tick(), paused + 1);
    editor.post("play", json!({}));
    while tick() < paused + 5 {}
    // Undoing rewinds to before the edit, and pauses.
    editor.post("undo", json!({}));
    assert_eq!(tick(), paused + 1);
    assert_has(&editor.get(&format!("entity?id={id}")).to_string(), &[r#"gold\": 0"#]);
}

#[test]
fn the_list_pages_and_searches_and_the_frame_shows_what_is_in_view() {
    let editor = Client::new(false);
    let spawns = (0..300)
        .map(|x| json!({"op": "spawn", "prefab": (x % 3 == 0).then_some("chest"), "at": [x, 0]}));
    editor.post("edit", json!({"commands": spawns.collect::<Value>()}));
    editor.edit(json!({"op": "set_name", "id": "7v1", "name": "Größe"}));
    for (query, total, rows) in [
        ("offset=290", 300, 10),
        ("search=CHE&limit=7", 100, 7),
        ("search=loot&offset=99", 100, 1),
        ("search=gr%C3%96", 1, 1),
        ("search=8v1", 1, 1),
    ] {
        let page = editor.get(&format!("entities?{query}"));
        assert_eq!(
            (&page["total"], page["rows"].as_array().unwrap().len()),
            (&json!(total), rows),
            "{query}"
        );
    }
    let floor = editor.edit(json!({"op": "spawn", "prefab": "floor"}));
    editor.edit(json!({"op": "paint", "id": floor, "tile": "4", "cells": [[0, 0], [99, 0]]}));
    let frame = editor.get("frame?x=0&y=0&zoom=2&width=38&height=38");
    assert_eq!(
        frame["quads"],
        json!([[
            floor,
            0,
            [32.0, 0.0, 0.0, 32.0, 19.0, 19.0],
            "#ffffff",
            [0, 16.0, 16.0, 16.0, 16.0]
        ]])
    );
    assert_eq!(frame["places"].as_array().unwrap().len(), 10);
}

#[test]
fn a_duplicate_refers_to_its_own_child() {
    let editor = Client::new(false);
    let [chest, child] = [10.0, 20.0].map(|x| editor.chest(x));
    editor.edit(json!({"op": "set_parent", "id": child, "parent": chest}));
    editor.set(&chest, "loot.owner", &json!(child).to_string());
    let copy = editor.edit(json!({"op": "duplicate", "ids": [chest]}));
    let level: Value = serde_json::from_str(&editor.saved()).unwrap();
    let find = |key: &str| {
        level["entities"].as_array().unwrap().iter().find(|entity| entity[key] == copy).unwrap()
    };
    assert_eq!(find("id")["components"]["loot"]["owner"], find("parent")["id"]);
}
