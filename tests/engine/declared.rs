use crate::common::*;
use crate::hooks::witness;

const CONFIG: &str = r#"{"Components": {"Appearance": ["x","y","z"], "Health": ["health"], "Marked": []},
    "Layout": [{"components": ["Appearance","Health","Marked"], "size": 4}], "entityCount": 4}"#;

fn declared() -> Engine {
    let mut engine = Engine::new();
    engine.declare(CONFIG).unwrap();
    engine
}

#[test]
fn a_flat_template_spawns_or_adds_the_components_that_own_its_fields() {
    let mut engine = declared();
    let id = engine.spawn_template(r#"{"x": 1, "z": 2}"#).unwrap();
    engine.add_template(id, r#"{"z": 3, "health": 100}"#).unwrap();
    let shown = "0v1 on layer 0: [Appearance { x: 1.0, y: 0.0, z: 3.0 }, Health { health: 100.0 }]";
    assert_eq!(format!("{:?}", engine.entity(id).unwrap()), shown);

    engine.declare(r#"{"Components": {"Speed": ["x"]}}"#).unwrap();
    assert_says(
        engine.add_template(id, r#"{"y": 5, "x": 0}"#),
        &["both \"Appearance\" and \"Speed\" have a field \"x\""],
    );
    assert_says(engine.spawn_template(r#"{"helth": 1}"#), &["did you mean \"health\"?"]);
    assert_says(engine.spawn_template(r#"{"y": "1"}"#), &["`template.y`: invalid type"]);
    assert_eq!((format!("{:?}", engine.entity(id).unwrap()), engine.len()), (shown.into(), 1));
    engine.spawn_template(r#"{"Speed.x": 1}"#).unwrap();
}

#[test]
fn declared_and_rust_components_mix_in_requirements_hooks_and_saves() {
    let (mut engine, log) = (declared(), Log::default());
    let [x, health] = ["Appearance.x", "health"].map(|name| engine.field(name).unwrap());
    let wanted = Requirements::group::<A>()
        .and(&engine.mask(&["Health"], &["Marked"]).unwrap())
        .without::<Glow>();
    let advance = steps("advance", wanted, move |group, _| {
        group.for_each_columns_mut([x, health], |_, [x, health]| {
            x.iter_mut().zip(health).for_each(|(x, health)| *x += *health)
        });
        Ok(())
    });
    engine.add_subsystem(advance).unwrap();
    engine
        .add_subsystem(witness("", (&engine.mask(&["Marked", "a"], &[]).unwrap()).into(), &log))
        .unwrap();
    // More than the config reserves.
    let ids: Vec<_> = (0..9)
        .map(|n| engine.spawn_template(&format!(r#"{{"x": 0, "health": {n}}}"#)).unwrap())
        .collect();
    for &id in &ids[1..] {
        engine.add(id, A(0)).unwrap();
    }
    engine.add(ids[2], Glow(0)).unwrap();
    engine.add_json(ids[3], "Marked", "null").unwrap();
    engine.set_layer(ids[4], 1).unwrap();
    engine.despawn(ids[5]);
    engine.remove_named(ids[6], "Health").unwrap();
    let bucket = engine.take(ids[7]).unwrap();
    let again = engine.spawn(bucket);
    engine.step(0.0).unwrap();
    *engine.number_mut(ids[0], x).unwrap() = f64::INFINITY;
    assert_eq!(
        log.take(),
        "+[Appearance { x: 0.0, y: 0.0, z: 0.0 }, Health { health: 3.0 }, Marked, A(0)]"
    );

    let (mut loaded, mut restored) = (declared(), Engine::new());
    loaded.deserialize(&engine.serialize().unwrap()).unwrap();
    restored.restore(&engine.snapshot());
    for world in [&engine, &loaded, &restored] {
        let all: Vec<_> =
            ids.iter().chain([&again]).filter_map(|&id| world.number(id, x)).collect();
        assert_eq!(all, [f64::INFINITY, 1.0, 0.0, 0.0, 4.0, 0.0, 8.0, 7.0]);
        assert_eq!(world.columns([health]).flat_map(|(_, [health])| health).sum::<f64>(), 25.0);
        assert_eq!(world.serialize().unwrap(), engine.serialize().unwrap());
    }
    *engine.number_mut(ids[0], x).unwrap() = 2.0;
    assert_eq!(engine.get_json(ids[0], "Appearance.x").unwrap(), "2.0");
    assert_says(Engine::new().deserialize(&engine.serialize().unwrap()), &["\"Appearance\""]);
}

#[test]
fn a_bad_config_or_value_is_located_and_changes_nothing() {
    let mut engine = declared();
    let before = engine.types();
    for (config, expected) in [
        (
            r#"{"components": {}}"#,
            "1, column 2: unknown field \"components\": did you mean \"Components\"?",
        ),
        (
            r#"{"Components": {"New": [], "a": []}}"#,
            "column 33: component \"a\": engine::common::A has this name",
        ),
        (r#"{"Components": {"Health": ["hp"]}}"#, "a declaration of [\"health\"] has this name"),
        (r#"{"Components": {"New": ["x", "x"]}}"#, "the field \"x\" is repeated"),
        (r#"{"Components": {"New": [], "New": []}}"#, "the key \"New\" is repeated"),
        (r#"{"Components": {"New": ["a.b"]}}"#, "dot"),
        (
            r#"{"Layout": [{"components": ["Helth"]}]}"#,
            "column 13: there is no component \"Helth\": did you mean \"Health\"?",
        ),
        (r#"{"Layout": [{"components": [], "size": 99999999999}]}"#, "ask for less"),
        (r#"{"entityCount": 99999999999}"#, "ask for less"),
    ] {
        assert_says(engine.declare(config), &[expected]);
    }
    engine.declare(&format!("\u{feff}// again\n{CONFIG}")).unwrap();
    let declared_only = |types: Vec<venus_ecs::TypeInfo>| {
        types.into_iter().filter(|info| info.name.starts_with(char::is_uppercase)).count()
    };
    assert_eq!(declared_only(engine.types()), declared_only(before));
    for (value, expected) in [
        (r#"{"helth": 1}"#, "did you mean"),
        (r#"{"health": 1, "health": 2}"#, "duplicate"),
        ("5", "an object with numbers"),
    ] {
        assert_says(
            engine.deserialize(&format!(
                r#"{{"entities": [{{"components": {{"Health": {value}}}}}]}}"#
            )),
            &[expected],
        );
    }
}

#[test]
#[should_panic(expected = "`Health.health` is given twice")]
fn a_column_cannot_be_borrowed_twice() {
    let mut engine = declared();
    engine.for_each_columns_mut([engine.field("health").unwrap(); 2], |_, _| {});
}

#[test]
fn a_template_is_one_change_to_hooks() {
    let (mut engine, log) = (declared(), Log::default());
    for (name, with, without) in
        [("half", "Appearance", &["Health"][..]), ("whole", "Appearance", &[])]
    {
        let mask = engine.mask(&[with], without).unwrap();
        engine.add_subsystem(witness(name, (&mask).into(), &log)).unwrap();
    }
    let id = engine.spawn(());
    engine.add_template(id, r#"{"x": 1, "health": 2}"#).unwrap();
    assert_eq!(log.take(), "whole+[Appearance { x: 1.0, y: 0.0, z: 0.0 }, Health { health: 2.0 }]");
    assert_says(engine.add_template(id, r#"{"x": 1, "Appearance.x": 2}"#), &["given twice"]);
    assert_says(engine.add_template(EntityId::NONE, "{}"), &["is not alive"]);
}

#[test]
fn a_template_carries_tags() {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Boss": [], "Life": ["hp", "max"]}}"#).unwrap();
    let boss = engine.spawn_template(r#"{"_": ["Boss", "tag"], "hp": 9}"#).unwrap();
    assert!(engine.has_named(boss, "Boss").unwrap() && engine.has::<Tag>(boss));
    let rat = engine.spawn_template(r#"{"hp": 1}"#).unwrap();
    engine.add_template(rat, r#"{"_": ["Life", "Boss", "tag"]}"#).unwrap();
    assert!(engine.has_named(rat, "Boss").unwrap() && engine.has::<Tag>(rat));
    assert_eq!(engine.get_json(rat, "Life.hp").unwrap(), "1.0");
    assert_says(engine.spawn_template(r#"{"_": ["Bos"]}"#), &["did you mean \"Boss\"?"]);
    assert_says(engine.spawn_template(r#"{"_": ["point"]}"#), &["\"point\" has fields"]);
    assert_says(engine.spawn_template(r#"{"_": "Boss"}"#), &["template._"]);
}
