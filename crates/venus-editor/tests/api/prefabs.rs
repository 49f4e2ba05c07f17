use crate::client::*;

fn prefab_file(editor: &Client) -> String {
    std::fs::read_to_string(editor.folder.path().join("prefabs.json")).unwrap()
}

fn set_guard(editor: &Client, prefab: &str, field: &str, value: Value) {
    let components = editor.get(&format!("prefab?name={prefab}"))["components"].clone();
    let guard =
        components.as_array().unwrap().iter().find(|value| value["name"] == "guard").unwrap();
    let mut guard: Value = serde_json::from_str(guard["json"].as_str().unwrap()).unwrap();
    guard[field] = value;
    editor.post("prefab", json!({"name": prefab, "components": {"guard": guard.to_string()}}));
}

#[test]
fn an_edited_prefab_reaches_the_instances_that_dont_spell_the_value_out() {
    let editor = Client::new(false);
    let level = r#"{"entities": [
        {"prefab": "watchman"}, {"prefab": "captain"},
        {"prefab": "watchman", "components": {"guard": {"sight": 100}}},
        {"prefab": "watchman", "components": {"guard": {"sight": 5}}}
    ]}"#;
    editor.open(level);
    let sights = || {
        [0, 1, 2, 3]
            .map(|slot| editor.json(&format!("{slot}v1"), "guard")["sight"].as_f64().unwrap())
    };
    set_guard(&editor, "watchman", "sight", json!(120));
    set_guard(&editor, "captain", "speed", json!(41));
    assert_eq!(prefab_file(&editor), PREFABS.replace("100", "120").replace("40", "41"));
    assert_eq!((sights(), editor.save()), ([120.0, 120.0, 100.0, 5.0], level.to_owned()));
    editor.set("0v1", "guard.sight", "100");
    assert_has(
        &editor.save(),
        &[r#"{"prefab": "watchman", "components": {"guard": {"sight": 100.0}}}, {"#],
    );

    (0..3).for_each(|_| drop(editor.post("undo", json!({}))));
    assert_eq!((prefab_file(&editor), sights()), (PREFABS.to_owned(), [100.0, 100.0, 100.0, 5.0]));
    assert_eq!(editor.save(), level);

    std::fs::write(editor.folder.path().join("prefabs.json"), format!("// Mine.\n{PREFABS}"))
        .unwrap();
    assert_has(&editor.refusal("redo", json!({})), &["changed on disk"]);
    for (request, part) in [
        (json!({"name": "chest", "components": {"graves": "1"}}), "the game's code"),
        (json!({"name": "captain", "components": {"2d:transform": null}}), "inherits 2d:transform"),
        (json!({"name": "captain", "components": {"guard": "{\"speed\": true}"}}), "guard.speed"),
        (
            json!({"name": "captain", "components": {"guard": "{\"watches\": \"0v1\"}"}}),
            "can't refer",
        ),
        (json!({"name": "captain", "from": ["0v1"]}), "already"),
    ] {
        assert_has(&editor.refusal("prefab", request), &[part]);
    }
    assert_eq!(prefab_file(&editor), format!("// Mine.\n{PREFABS}"));
}

#[test]
fn a_prefab_made_from_entities_leaves_them_as_they_were() {
    let editor = Client::new(false);
    let level = r#"{"entities": [
        {"id": "a", "layer": 2, "components": {"2d:transform": {"position": [8, 0], "scale": 2}, "graves": 1, "guard": {"watches": "b"}}},
        {"id": "b", "prefab": "chest", "components": {"graves": 3}}
    ]}"#;
    editor.open(level);
    let values = || {
        ["0v1", "1v1"].map(|id| editor.get(&format!("entity?id={id}"))).map(|entity| {
            (
                entity["layer"].clone(),
                ["2d:transform", "graves", "guard", "loot"]
                    .map(|name| editor.json(entity["id"].as_str().unwrap(), name)),
            )
        })
    };
    let before = values();
    editor.post("prefab", json!({"name": "tomb", "from": ["0v1", "1v1"]}));
    let added = r#"*/}},
  "tomb": {"layer": 2, "components": {"2d:transform": {"rotation": 0.0, "scale": 2.0}, "graves": 1}}"#;
    assert_eq!(prefab_file(&editor), PREFABS.replace("*/}}", added));
    let saved = editor.save();
    editor.post("undo", json!({}));
    assert_eq!((prefab_file(&editor), editor.save()), (PREFABS.to_owned(), level.to_owned()));
    assert!(!editor.get("types").to_string().contains("tomb"));
    editor.post("redo", json!({}));
    editor.open(&saved);
    assert_eq!((values(), &editor.get("entity?id=1v1")["prefab"]), (before, &json!("tomb")));
}

#[test]
fn an_override_stays_one_while_its_prefab_passes_through_the_same_value() {
    for is_typed in [false, true] {
        let editor = Client::new(false);
        if is_typed {
            editor.open(r#"{"entities": []}"#);
        }
        let id = editor.edit(json!({"op": "spawn", "prefab": "watchman"}));
        editor.set(&id, "guard.speed", "4");
        set_guard(&editor, "watchman", "speed", json!(4));
        assert_has(&editor.saved(), &[r#""components": {"guard": {"speed": 4.0}}"#]);
        set_guard(&editor, "watchman", "speed", json!(7));
        assert_eq!(editor.json(&id, "guard")["speed"], 4.0);

        // It is the same after the level has been opened again, until it is unpinned.
        set_guard(&editor, "watchman", "speed", json!(4));
        editor.open(&editor.saved());
        assert_eq!(editor.get(&format!("entity?id={id}"))["pinned"], json!([["guard", "speed"]]));
        editor.edit(json!({"op": "unpin", "id": id, "path": ["guard", "speed"]}));
        assert!(!editor.save().contains(r#"{"speed": 4.0}"#));
        set_guard(&editor, "watchman", "speed", json!(9));
        assert_eq!(editor.json(&id, "guard")["speed"], 9.0);
        assert!(!editor.save().contains(r#"{"speed": 4.0}"#));
    }
}

#[test]
fn an_edit_keeps_what_has_changed_in_the_prefab_file_meanwhile() {
    let editor = Client::new(false);
    let id = editor.edit(json!({"op": "spawn", "prefab": "watchman"}));
    std::fs::write(editor.folder.path().join("prefabs.json"), PREFABS.replace("100", "9")).unwrap();
    set_guard(&editor, "watchman", "speed", json!(2));
    assert_eq!(prefab_file(&editor), PREFABS.replace("100", "9").replace("26", "2"));
    assert_eq!(editor.json(&id, "guard")["sight"], 9.0);
}
