use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "hero")]
struct Hero {
    pos: Spot,
    gold: u128,
    bag: Vec<String>,
    keys: BTreeMap<String, u8>,
    friend: EntityId,
    mood: Mood,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Spot {
    x: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum Mood {
    #[default]
    Calm,
    Angry(u8),
    Afraid(u8),
}

#[test]
fn types_are_listed_with_their_defaults() {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Heat": ["degrees"]}}"#).unwrap();
    let types = engine.types();
    let default = |name| types.iter().find(|info| info.name == name).unwrap().default.as_deref();
    assert_eq!((default("Heat"), default("a")), (Some(r#"{"degrees": 0.0}"#), None));
    let id = engine.spawn(());
    engine.add_json(id, "hero", default("hero").unwrap()).unwrap();
    assert!(engine.has::<Hero>(id) && types.is_sorted_by_key(|info| &info.name));
}

#[test]
fn a_field_is_read_and_written_exactly_by_its_path() {
    let mut engine = Engine::new();
    let id = engine.spawn(Entity::new().named("me").with(Hero::default()));
    for (path, json, back) in [
        ("hero.pos.x", "\"-Infinity\"", None),
        ("hero.gold", "340282366920938463463374607431768211455", None),
        ("hero.bag", r#"["a, b", "]"]"#, None),
        ("hero.bag.1", r#""rope""#, None),
        ("hero.keys.red", "2.0", Some("2")),
        ("hero.friend", "\"me\"", Some("\"0v1\"")),
        ("hero.mood.Angry", "1", None),
        ("hero.mood.Afraid", "2", None),
    ] {
        engine.set_json(id, path, json).unwrap();
        assert_eq!(engine.get_json(id, path).unwrap(), back.unwrap_or(json));
    }
    let hero = engine.get::<Hero>(id).unwrap();
    assert!(
        hero.pos.x == f32::NEG_INFINITY
            && hero.bag == ["a, b", "rope"]
            && matches!(hero.mood, Mood::Afraid(2))
    );
}

#[test]
fn a_wrong_name_or_value_is_an_error_that_changes_nothing() {
    let mut engine = Engine::new();
    let id = engine.spawn(Hero::default());
    let before = engine.serialize().unwrap();
    for (path, json, expected) in [
        ("heor.gold", "1", "no component \"heor\": did you mean \"hero\"?"),
        ("hero.pso.x", "1", "unknown field \"pso\": did you mean \"pos\"?"),
        ("hero.gold.x", "1", "no field \"hero.gold.x\""),
        ("hero.bag.0", "\"x\"", "no field \"hero.bag.0\""),
        ("hero.pos.x", "true", "`hero.pos.x`: invalid type: boolean `true`, expected f32"),
        ("hero.gold", r#"1, "bag": ["loot"]"#, "not JSON"),
        ("hero.friend", "\"nobody\"", "neither an id nor the name"),
        ("a", "1", "0v1 has no `a`"),
    ] {
        assert_says(engine.set_json(id, path, json), &[expected]);
    }
    assert_says(engine.get_json(id, "hero.pos.X"), &["did you mean \"hero.pos.x\"?"]);
    assert_says(engine.add_json(id, "point", r#"{"x": 1}"#), &["`point`: missing field `y`"]);
    assert_says(engine.has_named(id, "Hero"), &["did you mean \"hero\"?"]);
    assert_says(engine.mask(&["a"], &["tagg"]), &["did you mean \"tag\"?"]);
    assert_eq!(engine.serialize().unwrap(), before);
}

#[test]
fn a_script_works_by_name_inside_a_step() {
    let mut engine = Engine::new();
    let mask = engine.mask(&["point"], &["tag"]).unwrap();
    let script = steps("script", Requirements::group::<A>().and(&mask), |group, tick| {
        for id in group.ids() {
            group.set_json(id, "point.y", &group.get_json(id, "a")?)?;
            tick.add_json(id, "tag", "{}")?;
            tick.remove_named(id, "a")?;
        }
        Ok(())
    });
    engine.add_subsystem(script).unwrap();
    let point = Point { x: 0.0, y: 0.0 };
    let [id, other] = [engine.spawn((A(4), point)), engine.spawn(point)];
    engine.step(0.0).unwrap();
    assert_eq!(
        format!("{:?}", engine.entity(id).unwrap()),
        "0v1 on layer 0: [Point { x: 0.0, y: 4.0 }, Tag]"
    );
    assert!(
        engine.matches(other, &mask)
            && !engine.matches(id, &mask)
            && engine.has_named(id, "tag").unwrap()
    );
    assert!(engine.remove_named(id, "tag").unwrap() && !engine.remove_named(id, "tag").unwrap());
    assert!(engine.despawn(id) && !engine.remove_named(id, "tag").unwrap());
}

#[test]
fn resources_are_reached_by_name_too() {
    let mut engine = Engine::new();
    assert_says(engine.resource_json("point.x"), &["no resource `point`"]);
    engine.set_resource_json("point", r#"{"x": 1, "y": 2}"#).unwrap();
    engine.set_resource_json("point.x", "5").unwrap();
    assert_eq!(engine.resource_json("point").unwrap(), r#"{"x": 5.0, "y": 2.0}"#);
}

#[test]
fn a_path_may_name_a_vectors_items_x_y_and_z() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "arrow")]
    struct Arrow {
        way: [i32; 2],
    }
    let mut engine = Engine::new();
    let prefab = Prefab::new().with((Arrow { way: [1, 2] }, A(1))).set_json("arrow.way.x", 3);
    let id = engine.spawn_prefab(prefab).unwrap();
    engine.set_json(id, "arrow.way.y", "4").unwrap();
    assert_eq!((engine.get::<Arrow>(id).unwrap().way, engine.get(id)), ([3, 4], Some(&A(1))));
    assert_says(engine.get_json(id, "arrow.way.z"), &["arrow.way.z"]);
}
