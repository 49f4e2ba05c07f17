//! A field inside a tagged, untagged or flattened type takes effect, or is refused by name.

use std::collections::BTreeMap;
use std::sync::Arc;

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

#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "mind")]
#[serde(default)]
struct Mind {
    plans: Vec<Tagged>,
    now: Option<Tagged>,
    next: Option<Adjacent>,
    outline: Option<Outline>,
    flat: Flat,
    open: Open,
    lenient: Option<Lenient>,
    count: Count,
    noted: Noted,
    trick: Option<Arc<dyn Trick>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Lenient {
    Known {
        #[serde(alias = "old")]
        stock: BTreeMap<String, u8>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "AnyCount")]
struct Count(u8);

#[derive(Deserialize)]
#[serde(untagged)]
enum AnyCount {
    Short(u8),
    Long { n: u8 },
    Other(serde::de::IgnoredAny),
}

impl From<AnyCount> for Count {
    fn from(count: AnyCount) -> Self {
        match count {
            AnyCount::Short(n) | AnyCount::Long { n } => Self(n),
            AnyCount::Other(_) => Self(0),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Noted {
    #[serde(flatten, skip_serializing)]
    notes: BTreeMap<String, venus_ecs::serde_json::Value>,
}

#[typetag::serde(tag = "type")]
trait Trick: std::fmt::Debug + Send + Sync {}

#[typetag::serde]
impl Trick for Stats {}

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
        (r#"{"trick": {"type": "Stats", "armor": 1}}"#, ["trick.armor", "\"armour\""]),
        (r#"{"trick": {"armor": 1, "type": "Stats"}}"#, ["trick.armor", "\"armour\""]),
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

#[test]
fn a_type_may_take_unknown_fields_on_purpose() {
    let json =
        r#"{"lenient": {"kind": "New", "power": 3}, "count": {"n": 0}, "noted": {"why": "x"}}"#;
    for mind in read_everywhere(json) {
        let mind = mind.unwrap();
        assert_eq!(
            (mind.lenient, mind.noted.notes["why"].as_str()),
            (Some(Lenient::Unknown), Some("x"))
        );
    }
}

#[test]
fn a_large_map_under_an_alias_is_not_read_once_for_each_key() {
    let allocations = |keys: usize| {
        let stock: Vec<_> = (0..keys).map(|key| format!(r#""k{key}": 1"#)).collect();
        let json =
            format!(r#"{{"lenient": {{"kind": "Known", "old": {{{}}}}}}}"#, stock.join(", "));
        let mut engine = Engine::new();
        allocation_counter::measure(|| engine.set_resource_json("mind", &json).unwrap()).count_total
    };
    assert!(allocations(600) < 3 * allocations(300));
}

#[test]
fn an_override_drops_as_many_inherited_fields_as_its_variant_needs() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
    #[component(save = "extent")]
    #[serde(untagged)]
    enum Extent {
        Wide {
            w: u8,
        },
        High {
            h: u8,
        },
        Round {
            r: u8,
            #[serde(default)]
            tint: u8,
        },
    }
    let mut engine = Engine::new();
    let parts = [r#"{"h": 1}"#, r#"{"w": 1}"#, r#"{"r": 3}"#];
    let prefab = parts.iter().fold(Prefab::new(), |prefab, json| prefab.set_json("extent", json));
    let id = engine.spawn_prefab(prefab).unwrap();
    assert_eq!(engine.get(id), Some(&Extent::Round { r: 3, tint: 0 }));
}

#[test]
fn an_instance_is_saved_and_loaded_though_its_prefab_has_gained_a_typo() {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_prefabs = true;
    engine.define_prefab("guard", Prefab::new().set_json("mind.flat.armour", 1)).unwrap();
    let id = engine.spawn_prefab("guard").unwrap();
    engine.define_prefab("guard", Prefab::new().set_json("mind.flat.armor", 1)).unwrap();
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    assert_eq!(engine.get::<Mind>(id).unwrap().flat.stats.armour, 1);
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
