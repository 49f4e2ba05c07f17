use std::fs;

use crate::client::*;

fn changed_lines(before: &str, after: &str) -> usize {
    assert_eq!(before.lines().count(), after.lines().count(), "{before}{after}");
    before.lines().zip(after.lines()).filter(|(a, b)| a != b).count()
}

#[test]
fn what_the_engine_wrote_comes_back_the_same_and_an_edit_changes_one_line() {
    let fill = |mut engine: Engine| {
        let gone = engine.spawn(());
        let loot = Loot { gold: u64::MAX - 2, weight: f32::NEG_INFINITY, owner: gone };
        engine.spawn(Entity::new().named("bag").with(loot.clone()));
        engine.spawn_on(2, loot);
        engine.despawn(gone);
        engine
    };
    let mut with_prefabs = fill(game());
    with_prefabs.save_settings_mut().keep_prefabs = true;
    with_prefabs.spawn_prefab("chest").unwrap();
    let (whole, bare) = (fill(game()), fill(Engine::new()));
    let unknown = whole.serialize().unwrap().replace(
        r#"2, "components": {"#,
        r#"2, "components": {"alien": [1e999, 18446744073709551617], "#,
    );
    let scene = whole.serialize_scene(whole.ids()).unwrap();
    let editor = Client::new(false);
    for level in [
        whole.serialize().unwrap(),
        bare.serialize().unwrap(),
        with_prefabs.serialize().unwrap(),
        unknown,
        scene,
    ] {
        fs::write(editor.level("a.json"), &level).unwrap();
        editor.post("open", json!({"name": "a.json"}));
        editor.post("save", json!({"name": "b.json", "force": ["exists"]}));
        assert_eq!(editor.text("b.json"), level);
        let rows = editor.get("entities?search=loot")["rows"].clone();
        for row in rows.as_array().unwrap() {
            let before = editor.text("b.json");
            editor.set(row["id"].as_str().unwrap(), "loot.gold", "9007199254740993");
            editor.post("save", json!({}));
            assert_eq!(changed_lines(&before, &editor.text("b.json")), 1);
        }
        assert_has(
            &editor.text("b.json"),
            &["9007199254740993, \"weight\": \"-Infinity\"", "\"bag\""],
        );
        rows.as_array().unwrap().iter().for_each(|_| drop(editor.post("undo", json!({}))));
        editor.post("save", json!({}));
        assert_eq!(editor.text("b.json"), level);
    }
}

#[test]
fn it_warns_before_work_or_a_file_is_lost() {
    let editor = Client::new(false);
    let unsaved = || editor.get("state")["unsaved"] == true;
    editor.edit(json!({"op": "set_resource", "path": "graves", "json": "4"}));
    editor.post("save", json!({"name": "a.json"}));
    editor.chest(0.0);
    assert!(unsaved());
    assert_has(&editor.refusal("new", json!({})), &["\"unsaved\""]);
    editor.post("undo", json!({}));
    assert!(!unsaved());
    editor.post("redo", json!({}));

    fs::write(editor.level("broken.json"), "{\"entities\": [{\"layer\": \"x\"}]}").unwrap();
    assert_has(
        &editor.refusal("open", json!({"name": "broken.json", "force": ["unsaved"]})),
        &["broken.json", "line 1"],
    );
    assert_eq!((&editor.get("state")["entities"], unsaved()), (&json!(1), true));
    assert_has(&editor.refusal("save", json!({"name": "broken.json"})), &["\"exists\""]);

    fs::write(editor.level("a.json"), "{\"entities\": []}").unwrap();
    assert_eq!(editor.get("state")["file"], json!({"name": "a.json", "changed_on_disk": true}));
    assert_has(&editor.refusal("save", json!({})), &["\"changed\""]);
    editor.post("save", json!({"force": ["changed"]}));
    assert_has(&editor.text("a.json"), &["chest", "\"graves\": 4"]);
    assert_eq!(editor.get("levels")["levels"], json!(["a.json", "broken.json"]));

    fs::remove_file(editor.level("a.json")).unwrap();
    assert_eq!(editor.get("state")["file"]["changed_on_disk"], true);
    assert_has(&editor.refusal("new", json!({})), &["\"unsaved\"", "no longer on the disk"]);
    editor.post("new", json!({"force": ["unsaved"]}));
    assert_has(&editor.get("resources").to_string(), &[r#"{"json":"0","name":"graves"}"#]);
}

#[test]
fn what_an_attached_game_remembers_of_its_levels_is_neither_shown_nor_saved() {
    let editor = Client::new(true);
    editor.set(&editor.chest(0.0), "loot.gold", "1234");
    while !editor.get("entities").to_string().contains("safe") {}
    editor.post("pause", json!({}));
    editor.post("save", json!({"name": "a.json"}));
    assert_has(&editor.text("a.json"), &["safe"]);
    for text in [editor.text("a.json"), editor.get("resources").to_string()] {
        assert!(!text.contains("venus:levels"), "{text}");
    }
}

#[test]
fn an_attached_game_asks_before_it_is_wiped_or_saved_over_its_level() {
    let editor = Client::new(true);
    assert_has(&editor.refusal("new", json!({})), &["\"unsaved\"", "running game"]);
    let level = r#"{"entities": [{"prefab": "chest"}]}"#;
    editor.open(level);
    wait_until(|| editor.get("entities?search=hero")["total"] == 1);
    assert_has(&editor.refusal("save", json!({})), &["\"played\"", "a.json"]);
    assert_eq!(editor.text("a.json"), level);

    // A level that is opened during a pause is edited as it is, and gets its hero when the game goes on.
    editor.post("pause", json!({}));
    editor.open(level);
    editor.set("0v1", "loot.gold", "3");
    assert_eq!(
        editor.save(),
        r#"{"entities": [{"prefab": "chest", "components": {"loot": {"gold": 3}}}]}"#
    );
    editor.post("play", json!({}));
    wait_until(|| editor.get("entities?search=hero")["total"] == 1);
    editor.post("save", json!({"force": ["played"]}));
    // The file is a played world now, so it is written again without a question.
    assert_has(&editor.save(), &["hero"]);
}

#[test]
fn a_request_for_another_level_changes_nothing() {
    let editor = Client::new(false);
    editor.open(r#"{"entities": [{}]}"#);
    let headers = format!("{}If-Match: \"{}\"\r\n", editor.headers(), editor.get("state")["level"]);
    assert_eq!(editor.raw("POST /api/save", &headers, "").0, 200);
    editor.open(r#"{"entities": [{}, {}]}"#);
    fs::write(editor.level("a.json"), "mine").unwrap();
    for (route, body) in [
        ("save", r#"{"force": ["changed"]}"#),
        ("edit", r#"{"commands": [{"op": "delete", "ids": ["0v1"]}]}"#),
        ("new", r#"{"force": ["unsaved"]}"#),
    ] {
        assert_eq!(editor.raw(&format!("POST /api/{route}"), &headers, body).0, 412, "{route}");
    }
    assert_eq!(
        (editor.text("a.json"), &editor.get("state")["entities"]),
        ("mine".into(), &json!(2))
    );
}

fn recovery_files(editor: &Client) -> Vec<String> {
    let names = fs::read_dir(editor.level(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.starts_with(".recovery-"))
        .map(|name| fs::read_to_string(editor.level(&name)).unwrap_or_default())
        .collect()
}

#[test]
fn unsaved_work_outlasts_the_editor_and_later_runs() {
    let editor = Client::new(false);
    let level = "// Mine.\n{\"entities\": [{\"prefab\": \"chest\"}]}";
    editor.open(level);
    editor.set("0v1", "loot.gold", "77");
    editor.post("play", json!({}));
    wait_until(|| recovery_files(&editor).concat().contains("77"));

    // Another run edits the same level, and doesn't recover the first.
    let editor = editor.restarted();
    editor.post("open", json!({"name": "a.json"}));
    editor.set("0v1", "loot.gold", "88");
    wait_until(|| recovery_files(&editor).len() == 2);
    editor.post("undo", json!({}));
    wait_until(|| recovery_files(&editor).len() == 1);

    let offered = editor.get("levels")["recovered"].clone();
    assert_eq!((offered.as_array().unwrap().len(), &offered[0]["name"]), (1, &json!("a.json")));
    editor.post("recover", json!({"name": offered[0]["file"]}));
    let state = editor.get("state");
    assert_eq!(
        (&state["unsaved"], &state["file"]),
        (&json!(true), &json!({"name": "a.json", "changed_on_disk": false}))
    );
    assert_eq!(
        editor.save(),
        level.replace("\"chest\"", r#""chest", "components": {"loot": {"gold": 77}}"#)
    );
    assert_eq!(recovery_files(&editor), [""; 0]);
    assert_has(&editor.refusal("discard", json!({"name": "a.json"})), &["not one of the names"]);
}

#[test]
fn names_of_layers_and_what_is_closed_last() {
    let editor = Client::new(false);
    editor.open(r#"{"entities": [{}, {"prefab": "floor"}, {"id": "roof", "prefab": "floor"}]}"#);
    let closed =
        json!({"hidden": [2], "locked": [], "hidden_maps": ["1v1"], "locked_maps": ["2v1"]});
    editor.post("settings", json!({"closed": closed, "layer_names": {"2": "sky"}}));
    editor.edit(json!({"op": "delete", "ids": ["0v1"]}));
    editor.save();
    let editor = editor.restarted();
    editor.post("open", json!({"name": "a.json"}));
    let settings = &editor.get("state")["settings"];
    assert_eq!(
        settings["closed"],
        json!({"hidden": [2], "locked": [], "hidden_maps": ["0v1"], "locked_maps": ["1v1"]})
    );
    assert_eq!(settings["layer_names"], json!({"2": "sky"}));

    fs::write(editor.level(".editor.json"), "<<<<<<< a conflict").unwrap();
    assert_has(
        &editor.refusal("settings", json!({"layer_names": {}})),
        &[".editor.json", "line 1"],
    );
    editor.save();
    assert_eq!(editor.text(".editor.json"), "<<<<<<< a conflict");
}
