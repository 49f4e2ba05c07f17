use venus_ecs::{register, register_as};

use crate::common::*;

#[test]
fn two_types_under_one_name_are_reported_by_the_first_save() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "twin", formerly = "castor")]
    struct Castor;
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "pollux", formerly = "twin")]
    struct Pollux;
    let mut engine = Engine::new();
    engine.spawn(Castor);
    let both = ["Castor` and `", "Pollux` are saved under one name, \"twin\""];
    assert_says(engine.serialize(), &both);
    assert_says(engine.deserialize(r#"{"entities": [{"components": {"twin": null}}]}"#), &both);
    assert_says(
        engine.deserialize(r#"{"entities": [{"components": {"castor": null}}]}"#),
        &both[..1],
    );
    assert_says(register::<Castor>(), &["Castor", "\"twin\" also names", "Pollux"]);
}

#[test]
fn instances_of_a_generic_type_are_registered_one_by_one() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
    #[component(version = 2, migrate(1 = wrap))]
    struct Stack<T>(Vec<T>);
    fn wrap(one: venus_ecs::serde_json::Value) -> Result<venus_ecs::serde_json::Value> {
        Ok(vec![one].into())
    }
    let mut engine = Engine::new();
    let id = engine.spawn((Stack(vec![1u8]), Stack(vec![EntityId::NONE])));
    engine.insert_resource(Stack(vec![2u8]));
    assert_says(engine.serialize(), &["call `register_as::<Stack<u8>>(", "Stack<EntityId>"]);
    assert_says(register::<Stack<u8>>(), &["no save name"]);
    for _ in 0..2 {
        register_as::<Stack<u8>>("bytes").unwrap();
        register_as::<Stack<EntityId>>("queue").unwrap();
        register::<Stack<u8>>().unwrap();
    }
    assert_eq!(reloaded(&engine).get(id), Some(&Stack(vec![1u8])));
    assert_eq!(reloaded(&engine).serialize().unwrap(), engine.serialize().unwrap());
    let old = r#"{"venus": 1, "entities": [{"id": "me", "components": {"queue": "me"}}]}"#;
    let me = engine.spawn_scene(old).unwrap().ids()[0];
    assert_eq!(engine.get(me), Some(&Stack(vec![me])));

    assert_says(register_as::<Stack<u8>>("other"), &["already saved as \"bytes\""]);
    assert_says(register_as::<Stack<i8>>("score"), &["\"score\" also names", "Score"]);
    assert_says(register_as::<Stack<i8>>("a.b"), &["dot"]);
}

#[test]
fn all_unknown_names_are_reported_with_their_lines_and_nearest_names() {
    let error = load_error(
        r#"{"resources": {"scor": 1}, "entities": [
            {"components": {"a": 1, "Point": {}}},
            {"components": {"Point": {}, "xylophone": 0}}]}"#,
    );
    let LoadProblem::UnknownNames(names) = &error.problem else { panic!("{error}") };
    let found: Vec<_> =
        names.iter().map(|name| (&*name.name, name.line, name.nearest.as_deref())).collect();
    assert_eq!(
        found,
        [("scor", 1, Some("score")), ("Point", 2, Some("point")), ("xylophone", 3, None)]
    );
}

const FOREIGN: &str = r#"{
  "venus": 1,
  "tick": 7,
  "ids": {"slots": 3, "free": []},
  "versions": {"aa": 3},
  "resources": {
    "weather": {"z": "NaN", "a": 340282366920938463463374607431768211455}
  },
  "entities": [
    {"id": "2v1", "layer": 0, "components": {"aa": ["0v1", 1.10, "\u004eaN"], "c": 1}},
    {"id": "0v1", "layer": 0, "components": {"b": 1, "c": 2}},
    {"id": "1v1", "layer": 0, "components": {"c": 3, "zz": null}}
  ]
}
"#;

fn tool() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = true;
    engine
}

#[test]
fn on_request_unknown_values_are_written_back_as_they_came() {
    let mut engine = tool();
    engine.deserialize(FOREIGN).unwrap();
    assert_eq!(engine.snapshot().serialize().unwrap(), FOREIGN);

    let first = engine.ids().next().unwrap();
    let clone = engine.clone_entity(first).unwrap();
    engine.set_layer(clone, 1).unwrap();
    assert!(
        engine.serialize().unwrap().contains(r#""layer": 1, "components": {"aa": ["0v1", 1.10,"#)
    );

    engine
        .deserialize(
            "{\"entities\": [{\"id\": \"x\", \"components\": {\"zz\": [ \"x\" , // me\n 2,]}}]}",
        )
        .unwrap();
    let typed = engine.serialize().unwrap();
    assert!(typed.contains(r#"{"zz": ["x", 2]}"#) && typed.contains(r#""versions": {"zz": null}"#));
    assert!(!typed.contains("weather"));
}

#[test]
fn unknown_values_are_refused_where_they_could_not_stay_right() {
    let mut engine = tool();
    assert_says(
        engine.spawn_scene(FOREIGN),
        &["entity 2v1, component \"aa\"", "\"0v1\" may be a reference"],
    );
    for version in [2, 3] {
        let scene = format!(
            r#"{{"versions": {{"zz": {version}}}, "entities": [{{"components": {{"zz": 0}}}}]}}"#
        );
        engine.spawn_scene(&scene).unwrap();
    }
    assert_says(engine.serialize(), &["values of version 2", "values of version 3", "\"zz\""]);
}

#[test]
fn an_unknown_component_is_reported_with_its_entity() {
    let level = r#"{"resources": {"weathr": 1}, "entities": [{}, {"id": "boss", "components": {"a": 1, "helth": 3}}, {"components": {"zzz": 0}}]}"#;
    let error = load_error(level);
    let LoadProblem::UnknownNames(names) = &error.problem else { panic!("{error}") };
    let entities: Vec<_> = names.iter().map(|unknown| unknown.entity.as_deref()).collect();
    assert_eq!(entities, [None, Some("boss"), Some("#3")]);
    assert!(error.to_string().contains(") on entity boss, "), "{error}");
}

#[test]
fn a_scene_cannot_make_an_unknown_type_unsavable() {
    let mut engine = tool();
    let level = r#"{"entities": [{"components": {"mod:hat": 1}}]}"#;
    let scene = level.replacen('{', r#"{"venus": 1, "#, 1);
    engine.spawn_scene(level).unwrap();
    assert_says(engine.spawn_scene(&scene), &["\"mod:hat\"", "couldn't be saved together"]);
    engine.serialize().unwrap();
    engine.clear();
    engine.spawn_scene(&scene).unwrap();
}
