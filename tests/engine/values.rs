//! A value comes back exactly, or the save is refused.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use venus_ecs::serde_json::{Value, json};

use crate::common::*;

/// Makes `$Type` the field of a saved component, and saves `$value` on an entity and as a resource.
macro_rules! through_a_save {
    ($name:literal, $Type:ty, $value:expr) => {{
        #[derive(Clone, Serialize, Deserialize, Component)]
        #[component(save = $name)]
        struct Holder {
            held: $Type,
        }
        let value: $Type = $value;
        round_trip(Holder { held: value.clone() }).map(|(text, back)| {
            // `Debug` tells -0.0 from 0.0, and finds NaN equal to itself.
            assert_eq!(format!("{:?}", back.held), format!("{value:?}"));
            text
        })
    }};
}

fn round_trip<T: Component + Clone>(value: T) -> Result<(String, T), Error> {
    let mut engine = Engine::new();
    let id = engine.spawn(value.clone());
    engine.serialize()?;
    engine.insert_resource(value);
    let (text, loaded) = (engine.serialize()?, reloaded(&engine));
    assert_eq!(loaded.serialize()?, text);
    Ok((text, loaded.get::<T>(id).unwrap().clone()))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<T> {
    One { inner: T },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, bound(deserialize = "A: DeserializeOwned, B: DeserializeOwned"))]
enum Untagged<A, B> {
    First(A),
    Second(B),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Flat<T> {
    #[serde(flatten)]
    rest: Inner<T>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Inner<T> {
    inner: T,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Shape {
    Dot,
    Infinity,
    Ring(u8),
    Line(i8, i8),
    Box { name: String },
}

fn shapes() -> Vec<Shape> {
    vec![
        Shape::Dot,
        Shape::Infinity,
        Shape::Ring(1),
        Shape::Line(-1, 2),
        Shape::Box { name: "\"}".into() },
    ]
}

#[test]
fn floats_come_back_bit_for_bit() {
    let mut rng = Rng::with_seed(1);
    let edges = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 5e-324, f64::MAX, 0.1];
    let doubles: Vec<_> = (0..3000).map(|_| f64::from_bits(rng.u64(..))).chain(edges).collect();
    let singles =
        (0..3000).map(|_| f32::from_bits(rng.u32(..))).chain(edges.map(|edge| edge as f32));
    let singles: Vec<_> = singles.chain([7.038531e-26, -7.038531e-26, 1e-45, f32::MAX]).collect();
    let both = (singles, doubles.into_iter().map(Some).collect());
    type Both = (Vec<f32>, Vec<Option<f64>>);
    through_a_save!("floats", Both, both.clone()).unwrap();
    through_a_save!("tagged floats", Tagged<Both>, Tagged::One { inner: both.clone() }).unwrap();
    through_a_save!("flat floats", Flat<Both>, Flat { rest: Inner { inner: both } }).unwrap();
}

#[test]
fn nan_and_the_string_nan_stay_apart_even_without_a_tag() {
    let both = vec![Untagged::First(f32::NAN), Untagged::Second("NaN".into())];
    let text = through_a_save!("either", Vec<Untagged<f32, String>>, both).unwrap();
    assert!(text.contains(r#"["NaN", "\u004eaN"]"#));
}

#[test]
fn integers_come_back_whole() {
    type All = (u64, i64, i64, u128, i128, i8);
    let all = (u64::MAX, i64::MIN, (1 << 53) + 1, u128::MAX, i128::MIN, -1);
    through_a_save!("integers", All, all).unwrap();
}

#[test]
fn any_string_comes_back() {
    let mut rng = Rng::with_seed(2);
    let random = (0..200).map(|_| (0..8).map(|_| rng.char(..)).collect::<String>());
    let awkward =
        ["", "\0\n\u{7f}\u{feff}\u{2028}", "\\\"", "// /* # */", "$some", "null", "-Infinity"];
    let texts: BTreeMap<_, _> =
        random.chain(awkward.map(String::from)).map(|text| (text.clone(), Some(text))).collect();
    through_a_save!("texts", (Option<BTreeMap<String, Option<String>>>, char), (Some(texts), '😀'))
        .unwrap();
}

#[test]
fn enums_and_every_kind_of_key_come_back() {
    type Maps = (
        BTreeMap<i128, Vec<Shape>>,
        BTreeMap<(i32, String), u8>,
        BTreeMap<Shape, bool>,
        BTreeMap<EntityId, ()>,
        BTreeMap<Option<bool>, char>,
    );
    let maps = (
        [(10, shapes()), (9, vec![]), (i128::MIN, vec![])].into(),
        [((-1, "a b".into()), 1), ((-1, "ab".into()), 2)].into(),
        shapes().into_iter().map(|shape| (shape, true)).collect(),
        [(EntityId::NONE, ())].into(),
        [(None, 'n'), (Some(false), 'f')].into(),
    );
    let text = through_a_save!("maps", Maps, maps).unwrap();
    assert!(text.contains(r#"{"9": [], "10": ["Dot""#) && text.contains(r#"{"[-1, \"a b\"]": 1"#));
}

#[test]
fn options_within_options_come_back() {
    type Deep = Vec<Option<Option<Option<()>>>>;
    let all = vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))];
    let text = through_a_save!("options", Deep, all.clone()).unwrap();
    assert!(text.contains(r#"[null, {"$some": null}, {"$some": {"$some": null}}"#));
    through_a_save!("tagged options", Tagged<Deep>, Tagged::One { inner: all }).unwrap();
    let lookalike = Some([("$some".to_owned(), None)].into());
    through_a_save!("lookalike", Option<BTreeMap<String, Option<u8>>>, lookalike).unwrap();
}

#[test]
fn plain_json_and_trait_objects_come_back() {
    through_a_save!("json", Value, json!({"$some": ["NaN", 1.5, null], "n": u64::MAX})).unwrap();

    #[typetag::serde(tag = "spell")]
    trait Spell: Debug + Send + Sync {
        fn boxed(&self) -> Box<dyn Spell>;
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Fire {
        heat: f32,
        at: EntityId,
    }
    #[typetag::serde]
    impl Spell for Fire {
        fn boxed(&self) -> Box<dyn Spell> {
            Box::new(self.clone())
        }
    }
    impl Clone for Box<dyn Spell> {
        fn clone(&self) -> Self {
            self.boxed()
        }
    }
    let fire = Box::new(Fire { heat: f32::INFINITY, at: EntityId::NONE });
    through_a_save!("spellbook", Vec<Box<dyn Spell>>, vec![fire]).unwrap();
}

#[test]
fn what_serde_cannot_carry_is_refused_with_entity_component_and_field() {
    let wide = through_a_save!("wide", Tagged<u128>, Tagged::One { inner: u128::MAX });
    assert_says(
        wide,
        &["can't save entity 0v1, component \"wide\", field `held.inner`", "wouldn't load"],
    );

    let keyed = Flat { rest: Inner { inner: [(1, 2)].into() } };
    assert_says(
        through_a_save!("keyed", Flat<BTreeMap<u8, u8>>, keyed),
        &["field `held", "wouldn't load"],
    );

    let narrow = through_a_save!(
        "narrow",
        Vec<Untagged<u8, u32>>,
        vec![Untagged::First(1), Untagged::Second(5)]
    );
    assert_says(narrow, &["field `held.1`", "`<u32>5` would come back as `<u8>5`"]);

    let twins = [(None, 1), (Some("null".into()), 2)].into();
    assert_says(
        through_a_save!("twins", BTreeMap<Option<String>, u8>, twins),
        &["field `held`", "two keys"],
    );
}

#[test]
fn a_type_whose_serialize_and_deserialize_disagree_is_refused_unless_reading_back_is_off() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "lopsided")]
    struct Lopsided {
        #[serde(deserialize_with = "halve")]
        gold: u32,
    }
    fn halve<'de, D: serde::Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
        Ok(u32::deserialize(json)? / 2)
    }
    let mut engine = Engine::new();
    engine.insert_resource(Lopsided { gold: 8 });
    assert_says(
        engine.serialize(),
        &["resource \"lopsided\", field `gold`", "8` would come back as `<u32>4`"],
    );
    engine.save_settings_mut().read_back = false;
    engine.serialize().unwrap();
}

#[test]
fn equal_worlds_give_equal_bytes_whatever_a_hash_maps_order() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "stock")]
    struct Stock(HashMap<(u8, u8), HashMap<String, u8>>);
    let world = |count: u8| {
        let mut engine = Engine::new();
        let shelf = |row| (0..20).map(|n| (format!("item {n}"), row)).collect();
        engine.spawn(Stock((0..count).map(|row| ((row, 1), shelf(row))).collect()));
        (engine.serialize().unwrap(), engine.checksum().unwrap())
    };
    assert_eq!(world(30), world(30));
    assert_ne!(world(30).1, world(31).1);
}

#[test]
fn a_hash_set_is_written_in_order() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "seen")]
    struct Seen(HashSet<u32>, Vec<u32>);
    let mut engine = Engine::new();
    let id = engine.spawn(Seen((0..100).collect(), vec![2, 1]));
    engine.insert_resource(Seen((0..100).collect(), vec![]));
    let (loaded, sorted) = (reloaded(&engine), Vec::from_iter(0..100));
    assert_eq!(loaded.get_json(id, "seen").unwrap(), format!("[{sorted:?}, [2, 1]]"));
    assert_eq!(loaded.checksum().unwrap(), engine.checksum().unwrap());
}

#[test]
fn a_set_with_a_fixed_hasher_keeps_the_order_that_released_recordings_have() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "fixed set")]
    struct Fixed(HashSet<u32, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>);
    let set = Fixed((0..20).collect());
    let in_hash_order = Vec::from_iter(set.0.iter().copied());
    assert!(!in_hash_order.is_sorted());
    assert!(saved_alone(set).contains(&format!("{in_hash_order:?}")));
}

fn saved_alone(value: impl Component) -> String {
    let mut engine = Engine::new();
    engine.spawn(value);
    engine.serialize().unwrap()
}

#[test]
fn a_transient_entity_is_left_out_and_stays_dead() {
    let mut engine = Engine::new();
    let spark = engine.spawn((A(1), Transient, NeverRegistered(0)));
    let ids = engine.spawn_batch([A(2), A(3), A(4)].map(|a| (a, Link(spark))));
    engine.add(ids[1], Transient).unwrap();
    let mut loaded = reloaded(&engine);
    assert_eq!(values_of_a(&loaded), [2, 4]);
    assert_eq!(loaded.serialize().unwrap(), engine.serialize().unwrap());
    let new = loaded.spawn_batch([(); 2]);
    assert_eq!(format!("{new:?}"), "[2v2, 0v2]");
    assert!(
        !loaded.contains(spark)
            && !engine.serialize_scene(engine.ids()).unwrap().contains("\"a\": 3")
    );
}

#[test]
fn a_snapshot_is_saved_on_another_thread_while_the_game_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("auto.json");
    let mut engine = Engine::new();
    engine.spawn(A(1));
    let expected = (engine.serialize().unwrap(), engine.checksum().unwrap());
    let (snapshot, target) = (engine.snapshot(), path.clone());
    let autosave =
        std::thread::spawn(move || snapshot.save(target).and_then(|()| snapshot.checksum()));
    engine.clear();
    let checksum = autosave.join().unwrap().unwrap();
    assert_eq!((std::fs::read_to_string(path).unwrap(), checksum), expected);
}

#[test]
fn untagged_variants_that_differ_only_in_type_are_refused() {
    let id =
        through_a_save!("id as text", Untagged<String, EntityId>, Untagged::Second(EntityId::NONE));
    assert_says(id, &["field `held`", "<EntityId>"]);
    let swapped =
        through_a_save!("swapped", Untagged<(u8, u32), (u32, u8)>, Untagged::Second((1, 2)));
    assert_says(swapped, &["field `held.0`"]);

    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "text as id")]
    struct Target(Untagged<EntityId, String>);
    let mut engine = Engine::new();
    let id = engine.spawn(Target(Untagged::Second("boss".into())));
    engine.serialize().unwrap();
    engine.set_name(id, "boss").unwrap();
    assert_says(engine.serialize(), &["would come back as `<Target><EntityId>"]);
}

#[test]
fn a_struct_with_a_tag_comes_back() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(tag = "type")]
    struct Door {
        label: Option<String>,
    }
    through_a_save!("door", Door, Door { label: None }).unwrap();
    let typo = r#"{"entities": [{"components": {"door": {"held": {"lable": "Door"}}}}]}"#;
    assert!(load_error(typo).to_string().contains("did you mean \"label\"?"));
}
