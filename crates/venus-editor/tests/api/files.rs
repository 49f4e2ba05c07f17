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
fn a_typed_level_is_rewritten_only_when_asked_and_keeps_its_meaning() {
    let typed = r#"// The vault.
        {"resources": {"graves": 0, "weather": "rain"}, "entities": [
            {"id": "boss", "components": {"future": {"x": 1}}},
            {"prefab": "chest", "components": {"loot": {"owner": "boss"}}},
        ]}"#;
    let editor = Client::new(false);
    fs::write(editor.level("a.json"), typed).unwrap();
    editor.post("open", json!({"name": "a.json"}));
    editor.post("save", json!({}));
    assert_eq!(editor.text("a.json"), typed);
    assert_has(&editor.get("entity?id=0v1").to_string(), &["future", "shown"]);
    editor.set("1v1", "loot.gold", "5");
    assert_has(&editor.refusal("save", json!({})), &["\"rewrite\"", "comments"]);
    assert_eq!(editor.text("a.json"), typed);
    editor.post("save", json!({"force": ["rewrite"]}));
    let parts = [
        r#""name": "boss""#,
        r#""future": {"x": 1}"#,
        r#""prefab": "chest", "components": {"loot": {"gold": 5, "owner": "0v1"}}"#,
        "rain",
        "graves",
    ];
    assert_has(&editor.text("a.json"), &parts);
    assert!(!editor.text("a.json").contains("2d:gravity"));
    assert!(!editor.text("a.json").contains("\"tick\""), "it is still a level, and not a save");
    editor.edit(json!({"op": "remove", "id": "0v1", "component": "future"}));
    assert!(!editor.saved().contains("future"));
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
