//! Files that people have typed keep their bytes.

use crate::client::*;

const CAVE: &str = r#"// The cave, typed by hand.
{
  "resources": {
    "venus:random": {"seed": 9007199254740993, "drawn": 0}, // 2^53 + 1
    "weather": {"rain": 0.10, "seed": 18446744073709551615}
  },
  "entities": [
    /* where the hero comes in */
    {"id": "entry", "components": {"2d:transform": {"position": [40, 40]}}},
    # the boss
    {"id": "boss", "prefab": "watchman", "components": {
      "2d:transform": {"position": [120, 40]},
      "guard": {"speed": 30, "sight": 100, "watches": "entry",  // keep sight at 100
                "route": [[1, 1], /* the well */ [2, 2], [3, 3]]},
      "curse": {"odds": 1.50, /* inner */ "big": 340282366920938463463374607431768211455}
    }},
    {"parent": "boss", "prefab": "chest"}, // its hoard
    {"components": {"mystery": null}},
  ],
}
"#;

fn set(id: &str, path: &str, json: &str) -> Value {
    json!({"op": "set", "id": id, "path": path, "json": json})
}

#[test]
fn an_edit_changes_only_its_own_bytes() {
    let last = "    {\"components\": {\"mystery\": null}},\n";
    let cases = [
        (set("1v1", "guard.speed", "31"), vec![("\"speed\": 30", "\"speed\": 31")]),
        (set("1v1", "guard.speed", "0.5"), vec![("\"speed\": 30", "\"speed\": 0.5")]),
        (set("1v1", "guard.speed", "26"), vec![("\"speed\": 30, ", "")]),
        (set("1v1", "guard.route", "[[2, 2], [3, 3]]"), vec![("[1, 1], ", "")]),
        (
            set("1v1", "guard.route", "[[1, 1], [2, 2], [3, 3], [4, 4]]"),
            vec![("[3, 3]", "[3, 3], [4, 4]")],
        ),
        (json!({"op": "move", "ids": ["1v1"], "by": [8, 0]}), vec![("120", "128")]),
        (
            set("2v1", "loot.gold", "5"),
            vec![("\"chest\"", r#""chest", "components": {"loot": {"gold": 5}}"#)],
        ),
        (
            set("1v1", "guard.watches", "\"2v1\""),
            vec![
                (r#""watches": "entry""#, r#""watches": "chest 2""#),
                ("{\"parent\"", r#"{"id": "chest 2", "parent""#),
            ],
        ),
        (json!({"op": "set_name", "id": "0v1", "name": "gate"}), vec![("\"entry\"", "\"gate\"")]),
        (json!({"op": "set_name", "id": "1v1", "name": "king"}), vec![("\"boss\"", "\"king\"")]),
        (
            json!({"op": "set_layer", "ids": ["3v1"], "layer": 2}),
            vec![("{\"components\": {\"m", "{\"layer\": 2, \"components\": {\"m")],
        ),
        (
            json!({"op": "remove", "id": "2v1", "component": "2d:body"}),
            vec![("\"chest\"", r#""chest", "without": ["2d:body"]"#)],
        ),
        (
            json!({"op": "delete", "ids": ["2v1"]}),
            vec![("    {\"parent\": \"boss\", \"prefab\": \"chest\"}, // its hoard\n", "")],
        ),
        (json!({"op": "delete", "ids": ["3v1"]}), vec![(last, "")]),
        (
            json!({"op": "spawn", "prefab": "chest", "name": "gift", "at": [8, 0]}),
            vec![(
                "  ],\n",
                "    {\"id\": \"gift\", \"layer\": 0, \"prefab\": \"chest\", \"components\": {\"2d:transform\": {\"position\": [8.0, 0.0]}}},\n  ],\n",
            )],
        ),
        (
            json!({"op": "set_resource", "path": "graves", "json": "4"}),
            vec![("615}\n", "615},\n    \"graves\": 4\n")],
        ),
    ];
    let editor = Client::new(false);
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let as_saved = |text: &str| format!("{start}{}", text.replace('\n', line_end));
        for (command, replacements) in &cases {
            editor.open(&as_saved(CAVE));
            editor.edit(command.clone());
            let wanted = replacements
                .iter()
                .fold(CAVE.to_owned(), |text, (old, new)| text.replace(old, new));
            assert_eq!(editor.saved(), as_saved(&wanted), "{command}");
            editor.post("undo", json!({}));
            assert_eq!(editor.saved(), as_saved(CAVE), "{command}");
        }
    }
}

#[test]
fn text_that_looks_like_an_id_stays_text() {
    let editor = Client::new(false);
    for motto in ["1v1", "2v2", "3v1"] {
        editor.open(CAVE);
        editor.set("1v1", "guard.motto", &json!(motto).to_string());
        assert_eq!(
            editor.save(),
            CAVE.replace(
                "[3, 3]]}",
                &format!("[3, 3]],\n                \"motto\": \"{motto}\"}}")
            )
        );
    }
}

#[test]
fn a_reference_to_a_deleted_entity_loads_as_broken() {
    let editor = Client::new(false);
    editor.open(CAVE);
    editor.edit(json!({"op": "delete", "ids": ["0v1"]}));
    editor.open(&editor.save());
    assert_eq!(editor.json("0v1", "guard")["watches"], "1v0");
}

#[test]
fn a_file_that_cant_be_patched_is_rewritten_only_when_asked() {
    let typed = "// Old.\n{\"resources\": {\"weather\": \"rain\"}, \"entities\": [{\"components\": {\"sentry\": {}}}]}";
    let editor = Client::new(false);
    editor.open(typed);
    editor.set("0v1", "guard.speed", "5");
    assert_has(&editor.refusal("save", json!({})), &["\"rewrite\"", "comments"]);
    assert_eq!(editor.text("a.json"), typed);
    editor.post("save", json!({"force": ["rewrite"]}));
    let text = editor.text("a.json");
    assert_has(&text, &["rain", r#""guard": {"speed": 5.0"#]);
    assert!(!text.contains("2d:gravity") && !text.contains("\"tick\""), "{text}");
}

#[test]
fn an_instance_of_a_missing_prefab_is_marked_and_kept() {
    let typed = CAVE.replace("\"watchman\"", "\"dragon\"");
    let editor = Client::new(false);
    editor.open(&typed);
    assert_eq!(editor.get("entity?id=1v1")["missing_prefab"], "dragon");
    for command in [
        json!({"op": "duplicate", "ids": ["1v1"]}),
        json!({"op": "add", "id": "1v1", "component": "graves", "json": "1"}),
    ] {
        assert_has(
            &editor.refusal("edit", json!({"commands": [command]})),
            &["dragon", "is missing"],
        );
    }
    editor.edit(json!({"op": "move", "ids": ["0v1", "1v1"], "by": [0, 1]}));
    assert_eq!(editor.save(), typed.replace(", 40]", ", 41]"));
}

/// Describes each entity without its id, by a number that it carries.
fn describe(editor: &Client) -> Vec<String> {
    let rows = editor.get("entities")["rows"].clone();
    let ids = Vec::from_iter(
        rows.as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap().to_owned()),
    );
    let number =
        |id: &Value| ids.iter().find(|own| *id == **own).map(|id| editor.json(id, "graves"));
    let mut all = Vec::from_iter(ids.iter().map(|id| {
        let (entity, mut guard) =
            (editor.get(&format!("entity?id={id}")), editor.json(id, "guard"));
        if guard.is_object() {
            guard["watches"] = json!(number(&guard["watches"]));
        }
        let name = entity["name"].as_str().filter(|name| name.starts_with("name"));
        json!([
            number(&json!(id)),
            name,
            number(&entity["parent"]),
            entity["layer"],
            entity["prefab"],
            entity["position"],
            guard
        ])
        .to_string()
    }));
    all.sort();
    all
}

#[test]
fn seeded_edits_are_saved_in_place_and_load_as_they_were_made() {
    let entities = [
        r#"{"id": "name 0", "prefab": "watchman", "components": {"graves": 1000}}"#,
        r#"{"name": "name 1", "parent": "name 0", "components": {"graves": 1001, "guard": {"watches": "name 0"}}}"#,
        r#"{"components": {"guard": {"watches": "name 1", "route": [[1, 2]],}, "graves": 1002}}"#,
    ];
    let (editor, mut random) = (Client::new(false), Random::new(22));
    for round in 0..18 {
        let head =
            ["", r#""venus": 1, "ids": {"slots": 9, "free": ["4v2", "7v3", "1v2", "2v5"]}, "#]
                [round % 2];
        let list = [
            entities.join(", "),
            format!("\n\t{},\n", entities.join(", // one\n\t")),
            entities.join(",\n  "),
        ];
        editor.open(&format!("/* kept */ {{{head}\"entities\": [{}]}}", list[round % 3]));
        for step in 0..14 {
            let rows = editor.get("entities")["rows"].as_array().unwrap().clone();
            let mut pick = |count: usize| random.int(0..count as i32) as usize;
            let [id, other] = [(); 2].map(|()| {
                rows.get(pick(rows.len().max(1))).map_or(json!("0v0"), |row| row["id"].clone())
            });
            let (small, prefab) = (pick(3), ["watchman", "captain"][pick(2)]);
            let command = match pick(12) {
                0 => json!({"op": "delete", "ids": [id]}),
                1 => json!({"op": "set_name", "id": id, "name": (["", "name 0", "name 2"][small])}),
                2 => json!({"op": "set_parent", "id": id, "parent": other}),
                3 => {
                    json!({"op": "set", "id": id, "path": "guard.watches", "json": other.to_string()})
                }
                4 => {
                    json!({"op": "set", "id": id, "path": "guard.route", "json": json!(vec![[step, 2]; small]).to_string()})
                }
                5 => {
                    json!({"op": "set", "id": id, "path": "guard.speed", "json": (["26", "40", "1"][small])})
                }
                6 => json!({"op": "remove", "id": id, "component": "guard"}),
                7 => json!({"op": "set_layer", "ids": [id], "layer": small}),
                8 => json!({"op": "unpin", "id": id, "path": ["guard"]}),
                9 => {
                    let guard =
                        json!({"speed": ([26, 40, 1][small]), "route": vec![[1, 2]; step % 2]})
                            .to_string();
                    editor.post("prefab", json!({"name": prefab, "components": {"guard": guard}}));
                    continue;
                }
                _ => {
                    let id = editor.edit(json!({"op": "spawn", "prefab": prefab, "at": [step, 0]}));
                    json!({"op": "add", "id": id, "component": "graves", "json": step.to_string()})
                }
            };
            // Some are refused, such as a parent that would be its own child.
            editor.raw(
                "POST /api/edit",
                &editor.headers(),
                &json!({"commands": [command]}).to_string(),
            );
            if step % 5 == 4 {
                editor.save();
            }
        }
        let (edited, text) = (describe(&editor), editor.save());
        assert!(text.starts_with("/* kept */"), "{text}");
        editor.open(&text);
        assert_eq!(describe(&editor), edited, "{text}");
    }
}

#[test]
fn a_comment_before_a_leading_comma_stays() {
    let editor = Client::new(false);
    editor.open("{\"entities\":\n  [ {}\n  // the second\n  , {\"layer\": 1}\n  ]}");
    editor.edit(json!({"op": "delete", "ids": ["0v1"]}));
    assert_has(&editor.save(), &["  // the second\n   {\"layer\": 1}\n"]);
}
