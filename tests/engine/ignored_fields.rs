//! A field inside a tagged, untagged or flattened type takes effect, or is refused by name.

use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Still,
    Walk {
        #[serde(default, alias = "pace")]
        speed: u8,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        stops: Vec<u8>,
    },
    Fly {
        height: u8,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Wait {
        #[serde(default)]
        seconds: u8,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Outline {
    Circle { radius: u8 },
    Rect { w: u8, h: u8 },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stats {
    armour: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    stats: Stats,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Open {
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "mind")]
#[serde(default)]
struct Mind {
    plans: Vec<Tagged>,
    now: Option<Tagged>,
    next: Option<Adjacent>,
    outline: Option<Outline>,
    flat: Flat,
    open: Open,
}

type Way<'a> = &'a dyn Fn(&mut Engine) -> Result<(), Error>;

/// Reads `json` in each way that a value comes in.
fn read_everywhere(json: &str) -> Vec<Result<Mind, Error>> {
    let mut engine = Engine::new();
    let id = engine.spawn(Mind::default());
    let save = engine.serialize().unwrap().replace(&engine.get_json(id, "mind").unwrap(), json);
    let level = format!(r#"{{"entities": [{{"components": {{"mind": {json}}}}}]}}"#);
    let ways: [Way; 6] = [
        &|engine| engine.deserialize(&save),
        &|engine| engine.spawn_scene(&level).map(drop),
        &|engine| engine.spawn_prefab(Prefab::new().set_json("mind", json)).map(drop),
        &|engine| {
            let id = engine.spawn(());
            engine.add_json(id, "mind", json)
        },
        &|engine| {
            let id = engine.spawn(Mind::default());
            engine.set_json(id, "mind", json)
        },
        &|engine| {
            engine
                .deserialize(&format!(r#"{{"resources": {{"mind": {json}}}, "entities": []}}"#))?;
            engine.spawn(engine.resource::<Mind>()?.clone());
            Ok(())
        },
    ];
    let read = |way: Way| {
        let mut engine = Engine::new();
        way(&mut engine).map(|()| engine.query::<&Mind>().next().unwrap().clone())
    };
    ways.into_iter().map(read).collect()
}

#[test]
fn a_misspelt_field_is_refused_on_every_path() {
    for (json, parts) in [
        (r#"{"now": {"kind": "Walk", "sped": 2}}"#, ["now.sped", "did you mean \"speed\"?"]),
        (
            r#"{"plans": [{"kind": "Still"}, {"kind": "Still", "x": 1}]}"#,
            ["plans.1.x", "unknown field"],
        ),
        (r#"{"next": {"t": "Wait", "c": {"secs": 1}}}"#, ["next.c.secs", "\"seconds\""]),
        (r#"{"outline": {"radius": 1, "w": 2}}"#, ["outline.w", "unknown field \"w\""]),
        (r#"{"flat": {"armor": 1}}"#, ["flat.armor", "did you mean \"armour\"?"]),
    ] {
        for outcome in read_everywhere(json) {
            assert_says(outcome, &parts);
        }
    }
}

#[test]
fn an_alias_a_skipped_default_and_a_flattened_map_are_not_mistakes() {
    let json = r#"{"now": {"kind": "Walk", "pace": 2, "stops": []}, "open": {"any": 1}}"#;
    for mind in read_everywhere(json) {
        let mind = mind.unwrap();
        assert_eq!(
            (mind.now, mind.open.rest["any"]),
            (Some(Tagged::Walk { speed: 2, stops: vec![] }), 1)
        );
    }
}

fn overridden(base: &str, path: &str, json: &str) -> Result<Mind, Error> {
    let mut engine = Engine::new();
    engine.define_prefab("base", Prefab::new().set_json("mind", base))?;
    let id = engine.spawn_prefab(Prefab::from("base").set_json(path, json))?;
    Ok(engine.get::<Mind>(id).unwrap().clone())
}

#[test]
fn an_override_changes_an_untagged_variant_in_either_direction() {
    let (circle, rect) = (r#"{"radius": 1}"#, r#"{"w": 2, "h": 3}"#);
    let outline =
        |base, json| overridden(&format!(r#"{{"outline": {base}}}"#), "mind.outline", json);
    assert_eq!(outline(circle, rect).unwrap().outline, Some(Outline::Rect { w: 2, h: 3 }));
    assert_eq!(outline(rect, circle).unwrap().outline, Some(Outline::Circle { radius: 1 }));
    assert_eq!(outline(rect, r#"{"w": 5}"#).unwrap().outline, Some(Outline::Rect { w: 5, h: 3 }));
    assert_says(outline(circle, r#"{"w": 5}"#), &["outline.w"]);
}

#[test]
fn a_new_tag_may_leave_old_fields_behind_but_a_base_may_not_misspell_one() {
    let (walk, still) = (r#"{"now": {"kind": "Walk", "speed": 2}}"#, Some(Tagged::Still));
    assert_eq!(overridden(walk, "mind.now.kind", "\"Still\"").unwrap().now, still);
    assert_says(overridden(&walk.replace("speed", "sped"), "mind.flat.armour", "1"), &["now.sped"]);

    let mut engine = Engine::new();
    let id = engine.spawn(Mind { now: Some(Tagged::Fly { height: 1 }), ..Mind::default() });
    engine.set_json(id, "mind.now.kind", "\"Still\"").unwrap();
    assert_eq!(engine.get::<Mind>(id).unwrap().now, still);
}
