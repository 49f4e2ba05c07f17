//! Files as people type them and editors save them.

use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "chest")]
struct Chest {
    label: String,
    #[serde(default)]
    loot: BTreeMap<(u8, u8), u64>,
    lock: Option<Lock>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Lock {
    Rusty,
    Code { digits: u16 },
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "braces")]
struct Braces {}

const CLEAN: &str = r#"{"entities": [
  {"id": "é", "layer": 2, "components": {"a": 3, "tag": null, "braces": {}, "point": {"x": 1.0, "y": 20.0}}},
  {"components": {"link": "é", "chest": {"label": "a // b, ]", "loot": {"[1, 2]": 300}, "lock": "Rusty"}}}
]}"#;

fn saved_again(bytes: &[u8]) -> Result<String, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    std::fs::write(&path, bytes).unwrap();
    let mut engine = Engine::new();
    engine.load(&path)?;
    engine.serialize()
}

#[test]
fn a_level_loads_alike_however_it_was_typed_or_saved() {
    let relaxed = r#"// The first room.
    { /* "layer": 9, */ "entities": [
      {"components": {"point": {"y": 2e1, "x": 1,}, "braces": null, "tag": { }, "a": 3.0}, "layer": 2.0, "id": "\u00e9"},
      {"components": {
        "chest": {"lock": {"Rusty": null}, "loot": {"[1,2]": 3e2}, "label": "a // b, ]"}, # it's "locked
        "l\u0069nk": "é",
      }},
    ],} // end"#;
    let expected = saved_again(CLEAN.as_bytes()).unwrap();
    for text in [CLEAN, relaxed] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 6] = [
            text.into(),
            marked.clone().into(),
            text.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(text, u16::to_le_bytes),
        ];
        for bytes in forms {
            assert_eq!(saved_again(&bytes).unwrap(), expected);
        }
    }
}

#[test]
fn each_mistake_is_an_error_that_says_where_and_what() {
    for (from, to, expected) in [
        (
            r#""label""#,
            r#""lable""#,
            "3:42: entity #2, component \"chest\": unknown field \"lable\": did you mean \"label\"?",
        ),
        (r#""loot""#, r#""lot""#, "unknown field \"lot\": did you mean \"loot\"?"),
        (
            r#""Rusty""#,
            r#""Rusti""#,
            "field `lock`: unknown variant \"Rusti\": did you mean \"Rusty\"?",
        ),
        (
            r#""Rusty""#,
            r#"{"Code": {"digits": 1, "x": 2}}"#,
            "field `lock.Code`: unknown field \"x\"",
        ),
        (
            r#""Rusty""#,
            r#"{"Code": {"digits": 70000}}"#,
            "field `lock.Code.digits`: invalid value: integer `70000`, expected u16",
        ),
        (r#", "y": 20.0"#, "", "2:86: entity é, component \"point\": missing field `y`"),
        (r#""y": 20.0"#, r#""y": 1, "y": 2"#, "duplicate field `y`"),
        (r#"20.0"#, "-Infinity", "\"-Infinity\", in quotes"),
        (r#"20.0"#, "1e39", "field `y`: 1e39 doesn't fit f32"),
        (r#"{"x": 1.0, "y": 20.0}"#, "[1, 2, 3]", "too many elements"),
        (r#"300"#, r#"1, "[1,2]": 2"#, "the key \"[1,2]\" is repeated"),
        (r#"300"#, r#"1, "[1.0, 2]": 2"#, "the key \"[1.0, 2]\" is repeated"),
        (r#"300"#, "1e-400", "expected u64"),
        (r#""layer": 2"#, r#""name": "other""#, "an entity has only one"),
        (r#"300"#, "9007199254740993.0", "expected u64"),
        (
            r#""a": 3"#,
            r#""a": 3.5"#,
            "component \"a\": invalid type: floating point `3.5`, expected i32",
        ),
        (r#""a": 3"#, r#""a": 3, "a": 4"#, "component \"a\": it is given twice"),
        (r#""tag": null"#, r#""tag": {"x": 1}"#, "component \"tag\": invalid type: map"),
        (
            r#""layer": 2"#,
            r#""layer": 2, "layer": 3"#,
            "2:27: entity é: the key \"layer\" is repeated",
        ),
        (r#""layer": 2"#, r#""leyer": 2"#, "unknown key \"leyer\": did you mean \"layer\"?"),
        (
            r#""layer": 2"#,
            r#""layer": 3000000000"#,
            "\"layer\": invalid value: integer `3000000000`, expected i32",
        ),
        (r#""id": "é""#, r#""id": 5"#, "entity #1: \"id\": expected a string in double quotes"),
        (
            r#"{"components": {"link""#,
            r#"{"id": "é", "components": {"link""#,
            "3:10: entity é: an earlier entity has this id",
        ),
        (r#""link": "é""#, r#""link": "\ud800""#, "is not a valid character"),
        (r#""entities""#, r#""entites""#, "did you mean \"entities\"?"),
        (
            r#""a": 3,"#,
            r#""a": 3"#,
            "2:49: entity é, component \"a\": not JSON: expected `,` or `}`",
        ),
        (
            r#""a": 3,"#,
            r#""a": /* é */ / 3,"#,
            "2:55: entity é, component \"a\": not JSON: expected value",
        ),
    ] {
        assert!(CLEAN.contains(from), "{from}");
        assert_says(
            saved_again(CLEAN.replacen(from, to, 1).as_bytes()),
            &["level.json:", expected],
        );
    }
}

#[test]
fn a_file_in_another_encoding_is_refused_at_its_first_invalid_byte() {
    assert_says(
        saved_again(b"{\"entities\":\n [{\"id\": \"caf\xe9\"}]}"),
        &[":2:14: ", "save the file as UTF-8"],
    );
    assert_says(saved_again(b"\xff\xfe{\0}"), &["this isn't UTF-16"]);
    assert_says(saved_again(b""), &["the file is empty"]);
}

#[test]
fn an_allocator_must_agree_with_its_entities() {
    for (free, second, expected) in [
        ("", "0v2", "entity 0v2: an earlier entity has this id"),
        (r#""0v2""#, "1v1", "0v2 is listed as free, but its slot is taken"),
        (r#""2v1", "2v1""#, "1v1", "2v1 is listed as free"),
        ("", "1v0", "generations start at 1"),
    ] {
        let text = format!(
            r#"{{"ids": {{"free": [{free}]}}, "entities": [{{"id": "0v1"}}, {{"id": "{second}"}}]}}"#
        );
        assert!(load_error(&text).to_string().contains(expected), "{expected}");
    }
}

#[test]
fn a_value_that_nobody_reads_must_still_be_json() {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = true;
    engine.save_settings_mut().dropped.insert("gone".into());
    for name in ["gone", "foreign"] {
        let text = format!(r#"{{"entities": [{{"components": {{"{name}": 1 "a": 2}}}}]}}"#);
        assert_says(engine.deserialize(&text), &["not JSON: expected `,` or `}`"]);
    }
    assert_says(engine.spawn_scene(r#"{"tick": "x", "entities": []}"#), &["\"tick\""]);
}
