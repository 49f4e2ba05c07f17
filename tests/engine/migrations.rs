use venus_ecs::serde_json::Value;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "vitals", formerly = "hp", formerly = "life")]
#[component(version = 4, migrate(2 = add_max, 1 = name_fields, 3 = to_tenths))]
struct Vitals {
    tenths: u32,
    max: Option<f32>,
    healer: EntityId,
}

#[derive(Serialize, Deserialize)]
struct Named {
    points: u32,
    healer: EntityId,
}

#[derive(Deserialize)]
struct WithMax {
    points: u32,
    max: Option<f32>,
    healer: EntityId,
}

fn name_fields((points, healer): (u32, EntityId)) -> Result<Named> {
    Ok(Named { points, healer })
}

fn add_max(mut old: Value) -> Result<Value> {
    old["max"] = "Infinity".into();
    Ok(old)
}

fn to_tenths(WithMax { points, max, healer }: WithMax) -> Result<Vitals> {
    ensure!(points < 1000, "{points} points are too many");
    Ok(Vitals { tenths: points * 10, max, healer })
}

fn file(header: &str, components: &str) -> String {
    format!(
        r#"{{{header} "entities": [{{"id": "nurse"}},
        {{"id": "knight", "components": {{{components}}}}}]}}"#
    )
}

#[test]
fn every_old_version_and_name_arrives_at_the_present_one_with_its_references() {
    let present = r#""vitals": {"tenths": 70, "max": "Infinity", "healer": "nurse"}"#;
    for (header, components) in [
        (r#""venus": 1,"#, r#""hp": [7, "nurse"]"#),
        (r#""versions": {"life": 2},"#, r#""life": {"points": 7, "healer": "nurse"}"#),
        (
            r#""versions": {"vitals": 3},"#,
            r#""vitals": {"healer": "nurse", "points": 7, "max": "Infinity"}"#,
        ),
        (r#""venus": 1, "versions": {"vitals": 4},"#, present),
        ("", present),
    ] {
        let mut engine = Engine::new();
        engine.spawn_batch([(); 3]);
        let scene = engine.spawn_scene(&file(header, components)).unwrap();
        let expected = Vitals { tenths: 70, max: Some(f32::INFINITY), healer: scene.ids()[0] };
        assert_eq!(reloaded(&engine).get(scene.ids()[1]), Some(&expected), "{components}");
        assert!(engine.serialize().unwrap().contains(r#""versions": {"vitals": 4}"#));
    }
}

#[test]
fn a_reference_is_remapped_once_however_many_steps_it_takes() {
    let old = r#"{"venus": 1, "ids": {}, "entities": [
        {"id": "0v1", "components": {"hp": [1, "1v1"]}},
        {"id": "1v1", "components": {"hp": [1, "9v9"], "link": "9v9"}}]}"#;
    let mut engine = Engine::new();
    engine.spawn(());
    let ids = engine.spawn_scene(old).unwrap().ids().to_vec();
    assert_eq!(engine.get::<Vitals>(ids[0]).unwrap().healer, ids[1]);
    assert_eq!(engine.get::<Vitals>(ids[1]).unwrap().healer, engine.get::<Link>(ids[1]).unwrap().0);
}

#[test]
fn what_cannot_be_migrated_is_named() {
    for (header, components, expected) in [
        (
            r#""venus": 1,"#,
            r#""hp": [5000, "nurse"]"#,
            "component \"hp\": migrating from version 3: 5000 points are too many",
        ),
        (
            r#""venus": 1,"#,
            r#""hp": [true, "nurse"]"#,
            "line 2, column 48: entity knight, component \"hp\", field `0`: migrating from version 1",
        ),
        (
            r#""versions": {"vitals": 5},"#,
            r#""vitals": 0"#,
            "\"vitals\": saved as version 5, but this build reads only up to version 4",
        ),
        (r#""versions": {"vitals": 0},"#, r#""vitals": 0"#, "versions start at 1"),
        (r#""versions": {"vitalz": 2},"#, "", "did you mean \"vitals\""),
        (
            r#""venus": 1,"#,
            r#""hp": [1, "nurse"], "life": [1, "nurse"]"#,
            "\"life\": it is given twice",
        ),
        (
            r#""venus": 2, "novelty": 0,"#,
            "",
            "saved as version 2, but this build reads only up to version 1",
        ),
        (r#""novelty": 0, "venus": 3,"#, "", "saved as version 3"),
    ] {
        let error = load_error(&file(header, components)).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_removed_resource_is_known_by_its_former_name() {
    let mut engine = Engine::new();
    engine.insert_resource(Vitals { tenths: 0, max: None, healer: EntityId::NONE });
    engine.deserialize(&file(r#""removed": ["hp"],"#, "")).unwrap();
    assert!(engine.resource::<Vitals>().is_err());
}

#[test]
fn a_name_can_be_dropped_on_purpose() {
    let old =
        file(r#""versions": {"mana": 2}, "resources": {"mana": 1},"#, r#""mana": [3], "a": 1"#);
    let mut engine = Engine::new();
    assert_says(engine.deserialize(&old), &["\"mana\"", "dropped"]);
    engine.save_settings_mut().dropped.insert("mana".into());
    engine.deserialize(&old).unwrap();
    assert!(values_of_a(&engine) == [1] && !engine.serialize().unwrap().contains("mana"));
    engine.save_settings_mut().dropped.insert("a".into());
    assert_says(engine.serialize(), &["\"a\", which a load would drop"]);
}

#[test]
fn a_prefab_file_is_merged_in_its_own_version_and_then_migrated() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
    #[component(save = "gait", version = 2, migrate(1 = in_centimetres))]
    struct Gait {
        centimetres: u32,
        legs: u32,
        follows: EntityId,
    }
    #[derive(Deserialize)]
    struct Old {
        metres: u32,
        legs: u32,
        follows: EntityId,
    }
    fn in_centimetres(Old { metres, legs, follows }: Old) -> Result<Gait> {
        Ok(Gait { centimetres: metres * 100, legs, follows })
    }
    let file = r#"{"venus": 1, "prefabs": {
        "beast": {"components": {"gait": {"legs": 4, "follows": "player"}}},
        "wolf": {"extends": "beast", "components": {"gait.metres": 2}}
    }}"#;
    let mut engine = Engine::new();
    let follows = engine.spawn(Entity::new().named("player"));
    engine.define_prefabs(file).unwrap();
    let new = engine.spawn_prefab(Prefab::from("wolf").set_json("gait.legs", 3)).unwrap();
    assert_eq!(engine.get(new), Some(&Gait { centimetres: 200, legs: 3, follows }));

    let level =
        r#"{"venus": 1, "entities": [{"prefab": "wolf", "components": {"gait": {"metres": 5}}}]}"#;
    let old =
        engine.spawn_scene_with(level, &SceneOptions::new().bind("player", follows)).unwrap().ids()
            [0];
    assert_eq!(engine.get(old), Some(&Gait { centimetres: 500, legs: 4, follows }));

    let newer = file.replace("\"venus\": 1", r#""versions": {"gait": 3}"#);
    assert_says(engine.define_prefabs(&newer), &["line 2", "\"gait\"", "version 3"]);
    assert_says(
        engine.define_prefabs(&newer.replacen("gait", "gate", 1)),
        &["did you mean \"gait\"?"],
    );
    assert_says(engine.define_prefabs(&file.replace(": 1,", ": 2,")), &["update the game"]);
}

#[test]
fn a_version_may_be_listed_under_another_name_of_its_type() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
    #[component(save = "span", formerly = "reach", version = 2, migrate(1 = double))]
    struct Span(u32);
    fn double(old: u32) -> Result<u32> {
        Ok(2 * old)
    }
    let mut engine = Engine::new();
    let head = r#""venus": 1, "versions": {"span": 2}"#;
    engine
        .define_prefabs(&format!(
            r#"{{{head}, "prefabs": {{"p": {{"components": {{"reach": 1}}}}}}}}"#
        ))
        .unwrap();
    engine.spawn_prefab("p").unwrap();
    engine
        .spawn_scene(&format!(r#"{{{head}, "entities": [{{"components": {{"reach": 1}}}}]}}"#))
        .unwrap();
    assert!(engine.query::<&Span>().eq(&[Span(1), Span(1)]));
}
