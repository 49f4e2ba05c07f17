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
    assert_eq!(editor.saved(), levels[0]);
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

#[test]
fn nothing_that_is_locked_or_hidden_is_changed() {
    let editor = Client::new(false);
    let parent = editor.chest(0.0);
    let child = editor.edit(json!({"op": "spawn", "prefab": "floor", "layer": 3, "at": [0, 0]}));
    editor.edit(json!({"op": "set_parent", "id": child, "parent": parent}));
    editor.post("copy", json!({"ids": [parent]}));
    let before = editor.saved();
    let on_entities = [
        json!({"op": "delete", "ids": [parent]}),
        json!({"op": "move", "ids": [parent], "by": [1, 0]}),
        json!({"op": "duplicate", "ids": [parent]}),
        json!({"op": "set", "id": parent, "path": "2d:transform.scale", "json": "2"}),
        json!({"op": "remove", "id": parent, "component": "2d:transform"}),
        json!({"op": "paint", "id": child, "tile": "1", "cells": [[0, 0]]}),
        json!({"op": "set_layer", "ids": [child], "layer": 0}),
        json!({"op": "set_name", "id": child, "name": "x"}),
        json!({"op": "set_parent", "id": child}),
        json!({"op": "add", "id": child, "component": "graves", "json": "1"}),
    ];
    let on_layers =
        [json!({"op": "set_layer", "ids": [parent], "layer": 3}), json!({"op": "paste"})];
    let by_layer = on_entities
        .iter()
        .chain(&on_layers)
        .map(|command| json!({"commands": [command], "closed": [3]}));
    for edit in by_layer.chain(
        on_entities.iter().map(|command| json!({"commands": [command], "closed_ids": [child]})),
    ) {
        assert_has(&editor.refusal("edit", edit), &["locked or hidden"]);
    }
    assert_eq!(editor.saved(), before);
    editor.post("edit", json!({"commands": [{"op": "set", "id": parent, "path": "loot.gold", "json": "1"}], "closed": [3]}));
}

#[test]
fn an_edit_that_changes_nothing_is_no_step_and_merged_ones_are_one() {
    let editor = Client::new(false);
    let id = editor.chest(0.0);
    let floor = editor.edit(json!({"op": "spawn", "prefab": "floor"}));
    editor.saved();
    for _ in 0..5 {
        editor.post("edit", json!({"label": "nudge", "merge": "held", "commands": [{"op": "move", "ids": [id], "by": [1, 0]}]}));
    }
    editor.post("undo", json!({}));
    for command in [
        json!({"op": "move", "ids": [id], "by": [0, 0]}),
        json!({"op": "set", "id": id, "path": "loot.weight", "json": "0"}),
        json!({"op": "set_name", "id": id, "name": ""}),
        json!({"op": "set_parent", "id": id}),
        json!({"op": "set_layer", "ids": [id], "layer": 0}),
        json!({"op": "set_resource", "path": "graves", "json": "0"}),
        json!({"op": "paint", "id": floor, "tile": "0", "cells": [[4, 4]]}),
        json!({"op": "delete", "ids": []}),
    ] {
        editor.edit(command.clone());
        let state = editor.get("state");
        assert_eq!(
            (&state["redo"], &state["unsaved"]),
            (&json!("nudge"), &json!(false)),
            "{command}"
        );
    }
    editor.post("redo", json!({}));
    assert_eq!(editor.json(&id, "2d:transform")["position"], json!([5.0, 0.0]));
}

#[test]
fn a_resource_that_was_added_can_be_removed_but_no_required_component() {
    let editor = Client::new(false);
    let level = r#"{"resources": {"graves": 2}, "entities": [{"prefab": "watchman"}]}"#;
    editor.open(level);
    editor.edit(json!({"op": "set_resource", "path": "2d:music", "json": "{}"}));
    assert_has(&editor.save(), &["2d:music"]);
    editor.edit(json!({"op": "remove_resource", "name": "2d:music"}));
    assert_eq!(editor.save(), level);
    let refusal = |command| editor.refusal("edit", json!({"commands": [command]}));
    // A value that is set back is still the level's, unlike one that is removed.
    for json in ["[0, 1]", "[0, 3600]"] {
        editor.edit(json!({"op": "set_resource", "path": "2d:gravity", "json": json}));
    }
    editor.edit(json!({"op": "remove_resource", "name": "graves"}));
    assert_eq!(editor.save(), level.replace(r#""graves": 2"#, r#""2d:gravity": [0.0, 3600.0]"#));
    assert_has(
        &refusal(json!({"op": "remove", "id": "0v1", "component": "2d:transform"})),
        &["requires 2d:transform"],
    );
    assert_eq!(editor.get("schemas")["2d:gravity"]["hints"], json!({"resource": true}));
}

#[test]
fn a_paste_keeps_places_and_references_also_in_another_level() {
    let editor = Client::new(false);
    editor.open(
        r#"{"entities": [
            {"id": "cart", "components": {"2d:transform": {"position": [100, 0]}}},
            {"id": "outsider"},
            {"id": "box", "parent": "cart", "prefab": "chest", "components": {"2d:transform": {"position": [5, 0]}, "loot": {"owner": "outsider"}}},
            {"parent": "box", "prefab": "watchman", "components": {"guard": {"watches": "box", "motto": "1v1"}}}
        ]}"#,
    );
    assert_eq!(editor.post("copy", json!({"ids": ["2v1"]}))["entities"], 2);
    let child = |parent: &str| {
        let tree = editor.post("tree", json!({"collapsed": [parent], "reveal": parent}));
        let index = tree["index"].as_u64().unwrap() as usize;
        assert_eq!(tree["rows"][index]["children"], 1);
        let row = &editor.post("tree", json!({}))["rows"][index + 1];
        assert_eq!(row["depth"], tree["rows"][index]["depth"].as_u64().unwrap() + 1);
        editor.json(row["id"].as_str().unwrap(), "guard")
    };
    let copy = editor.edit(json!({"op": "paste"}));
    let entity = editor.get(&format!("entity?id={copy}"));
    assert_eq!((&entity["position"], &entity["name"]), (&json!([105.0, 0.0]), &json!("box 2")));
    assert_eq!(entity["parent"], "0v1");
    assert_eq!(editor.json(&copy, "loot")["owner"], "1v1");
    assert_eq!((&child(&copy)["watches"], &child(&copy)["motto"]), (&json!(copy), &json!("1v1")));

    editor.open(r#"{"entities": [{}, {}]}"#);
    let copy = editor.edit(json!({"op": "paste", "at": [8, 8]}));
    let entity = editor.get(&format!("entity?id={copy}"));
    assert_eq!((&entity["position"], &entity["name"]), (&json!([8.0, 8.0]), &json!("box")));
    assert!(editor.json(&copy, "loot")["owner"].as_str().unwrap().ends_with("v0"));
    assert_eq!(child(&copy)["watches"], copy);
}

#[test]
fn references_follow_a_cut_and_a_duplicate_and_a_broken_one_is_reported() {
    let editor = Client::new(false);
    let level = r#"{"entities": [{"id": "gate"}, {"id": "sentry", "prefab": "watchman", "components": {"guard": {"watches": "gate", "motto": "0v1"}}}]}"#;
    editor.open(level);
    let edit = |command| editor.post("edit", json!({"commands": [command]}));
    let copies = edit(json!({"op": "duplicate", "ids": ["0v1", "1v1"]}))["ids"].clone();
    let guard = editor.json(copies[1].as_str().unwrap(), "guard");
    assert_eq!((&guard["watches"], &guard["motto"]), (&copies[0], &json!("0v1")));
    assert_eq!(editor.get("entities?search=alias")["total"], 0);
    editor.post("undo", json!({}));

    editor.post("copy", json!({"ids": ["0v1"]}));
    assert_eq!(edit(json!({"op": "delete", "ids": ["0v1"]}))["broken"], json!(["guard of sentry"]));
    let gate = editor.edit(json!({"op": "paste"}));
    let guard = editor.json("1v1", "guard");
    assert_eq!((&guard["watches"], &guard["motto"]), (&json!(gate), &json!("0v1")));
    assert_has(&editor.save(), &[r#"{"watches": "gate", "motto": "0v1"}"#]);

    editor.post("copy", json!({"ids": ["1v1"]}));
    editor.open(r#"{"entities": []}"#);
    assert_eq!(edit(json!({"op": "paste"}))["broken"], json!(["guard of sentry"]));
}
