//! The committed file: how it is made and kept, and changes of names, versions and storage.

use std::fs;

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{Value, json};

use crate::{problems, problems_with, read_types, recorded, saved, write_types};

saved! {
    /// Doc comments, hints and Rust names stay out of the file.
    #[derive(Component)]
    #[component(save = "life", formerly = "hp", version = 3, migrate(1 = add_max, 2 = unchanged))]
    struct Life {
        #[component(range = 0..=9)]
        now: u32,
        #[serde(alias = "most")]
        max: u32,
    }
    #[derive(Component)]
    #[component(save = "spot", sparse)]
    struct Spot { x: u8, y: u8, }
}

fn add_max(now: u16) -> Result<Life> {
    Ok(Life { now: now.into(), max: 9 })
}

fn unchanged(json: Value) -> Result<Value> {
    Ok(json)
}

fn loads(engine: &mut Engine, name: &str, version: u32, json: &str) -> bool {
    let save = format!(
        r#"{{"venus": 1, "versions": {{"{name}": {version}}}, "entities": [{{"components": {{"{name}": {json}}}}}]}}"#
    );
    engine.deserialize(&save).is_ok()
}

#[track_caller]
fn assert_problem(problems: Vec<String>, expected: &str) {
    assert!(matches!(&problems[..], [problem] if problem.contains(expected)), "{problems:#?}");
}

#[test]
fn a_missing_file_is_created_but_does_not_pass() {
    let (engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("tests/schemas.json");
    assert_problem(problems(&engine, &path), "commit it");
    let life = r#"
  "life": [{"version": 3, "type": "struct", "fields": [
    {"name": "now", "type": "u32"},
    {"name": "max", "aliases": ["most"], "type": "u32"}
  ]}],
"#;
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(life), "{text}");
    assert!(!text.contains("::"), "{text}");
    engine.check_schemas(&path).unwrap();
}

#[test]
fn a_compatible_change_is_recorded_and_a_failing_check_writes_nothing() {
    let (mut engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("schemas.json");
    let declaring = |fields: &str| {
        let mut engine = Engine::new();
        let declared = format!(r#"{{"Components": {{"Drift": [{fields}]}}}}"#);
        engine.declare(&declared).unwrap();
        engine
    };
    write_types(&path, json!({}));
    declaring(r#""x""#).check_schemas(&path).unwrap();
    declaring(r#""x", "y""#).check_schemas(&path).unwrap();
    let before = fs::read(&path).unwrap();
    assert_problem(problems(&declaring(r#""x", "z""#), &path), "`Drift.y`: the field was removed");
    assert!(!loads(&mut declaring(r#""x", "z""#), "Drift", 1, r#"{"x": 1, "y": 2}"#));
    assert_problem(problems(&engine, &path), r#"dropped.insert("Drift".into())"#);
    assert_eq!(fs::read(&path).unwrap(), before);

    // A dropped name stays in the file, since old saves still have it.
    assert!(!loads(&mut engine, "Drift", 1, "{}"));
    engine.save_settings_mut().dropped.insert("Drift".into());
    assert!(loads(&mut engine, "Drift", 1, "{}"));
    engine.check_schemas(&path).unwrap();
    assert_problem(problems(&Engine::new(), &path), r#"`formerly = "Drift"`"#);
}

#[test]
fn a_malformed_file_is_refused_and_kept() {
    let (engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("schemas.json");
    for text in ["", "{}", "<<<<<<< HEAD", r#"{"venus_schemas": 2, "types": {}}"#] {
        fs::write(&path, text).unwrap();
        assert_problem(problems(&engine, &path), "the file");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    let odd = json!({"life": [{"version": 0, "type": "u8"}, {"version": 3, "type": "recursive", "up": 7}]});
    assert_eq!(problems_with(&engine, odd).len(), 2);
}

#[test]
fn each_recorded_version_must_have_a_migration_that_reads_it() {
    let (mut engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("schemas.json");
    let fields = json!([{"name": "now", "type": "u32"}, {"name": "max", "type": "u32"}]);
    let old =
        json!([{"version": 1, "type": "u16"}, {"version": 2, "type": "struct", "fields": fields}]);
    write_types(&path, json!({"hp": old}));
    engine.check_schemas(&path).unwrap();
    assert!(loads(&mut engine, "hp", 1, "65535"));
    let types = read_types(&path);
    assert_eq!((&types["hp"], &types["life"][0]["version"]), (&old, &json!(3)));

    let wider = problems_with(&engine, json!({"hp": [{"version": 1, "type": "u32"}]}));
    assert_problem(
        wider,
        "`hp`: the migration from version 1 doesn't read what that version saved",
    );
    assert!(!loads(&mut engine, "hp", 1, "65536"));

    let lowered = problems_with(&engine, json!({"life": [{"version": 4, "type": "u8"}]}));
    assert_problem(lowered, "`life` was saved at version 4, and is now at version 3");
    assert!(!loads(&mut engine, "life", 4, "1"));

    let forgotten = problems_with(&engine, json!({"life": [{"version": 3, "type": "u8"}]}));
    assert_problem(forgotten, "write `version = 4, migrate(3 = function)`");
}

#[test]
fn an_alias_must_stay() {
    let engine = Engine::new();
    let mut life = recorded(&engine)["life"].take();
    life[0]["fields"][1]["aliases"] = json!(["most", "top"]);
    assert_problem(problems_with(&engine, json!({"life": life})), r#"`#[serde(alias = "top")]`"#);
}

#[test]
fn a_tuple_that_became_a_struct_stays_on_record() {
    let (engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("schemas.json");
    let tuple =
        json!({"version": 1, "type": "tuple", "elements": [{"type": "u8"}, {"type": "u8"}]});
    write_types(&path, json!({"spot": [tuple]}));
    for _ in 0..2 {
        engine.check_schemas(&path).unwrap();
        assert_eq!(read_types(&path)["spot"], json!([tuple, recorded(&engine)["spot"][0]]));
    }
}

#[test]
fn storage_is_no_part_of_a_schema() {
    saved! {
        #[derive(Component)]
        #[component(save = "dense spot")]
        struct Dense { x: u8, y: u8 }
    }
    let mut engine = Engine::new();
    let types = recorded(&engine);
    assert_eq!(types["dense spot"], types["spot"]);
    let id = engine.spawn(Dense { x: 1, y: 2 });
    engine.deserialize(&engine.serialize().unwrap().replace("dense spot", "spot")).unwrap();
    assert_eq!(engine.get::<Spot>(id), Some(&Spot { x: 1, y: 2 }));
}

#[test]
fn a_migration_must_return_what_the_type_reads() {
    saved! {
        enum Gear { Bare, Armed(u8) }
        struct Stale { damage: u8 }
        #[derive(Component)]
        #[component(save = "weapon", version = 2, migrate(1 = from_gear))]
        struct Weapon(Option<Blade>);
        struct Blade { damage: u8, reach: u8 }

        #[derive(Component)]
        #[component(save = "picky", version = 2, migrate(1 = keep))]
        struct Picky(crate::Code);
    }
    fn from_gear(gear: Gear) -> Result<Option<Stale>> {
        Ok(match gear {
            Gear::Bare => None,
            Gear::Armed(damage) => Some(Stale { damage }),
        })
    }
    fn keep(text: String) -> Result<String> {
        Ok(text)
    }
    let mut engine = Engine::new();
    let variants = json!([{"name": "Bare"}, {"name": "Armed", "content": {"type": "u8"}}]);
    let old = json!({"weapon": [{"version": 1, "type": "enum", "variants": variants}]});
    assert_problem(problems_with(&engine, old), "migrations (missing field `reach`)");
    assert!(loads(&mut engine, "weapon", 1, r#""Bare""#));
    assert!(!loads(&mut engine, "weapon", 1, r#"{"Armed": 1}"#));

    // A type that refuses a made-up sample may still accept every real value.
    let old = json!({"picky": [{"version": 1, "type": "string"}]});
    assert_eq!(problems_with(&engine, old), [""; 0]);
    assert!(loads(&mut engine, "picky", 1, r#""code-1""#));
}
