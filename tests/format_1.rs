//! The `format_1*` files beside this one use every part of format 1. They must load in every
//! release: never edit them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{Value, json};

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "gold")]
struct Gold(u128);

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "armour", version = 2, migrate(1 = from_percent))]
struct Armour(f32);

fn from_percent(percent: f32) -> Result<Armour> {
    Ok(Armour(percent / 100.0))
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "flying")]
struct Flying;

#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(save = "sample")]
struct Sample {
    floats: Vec<f32>,
    texts: Vec<String>,
    options: Vec<Option<Option<u8>>>,
    by_cell: BTreeMap<(i8, i8), Plan>,
    by_number: BTreeMap<u8, Plan>,
    nobody: EntityId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Plan {
    Idle,
    Chase(EntityId),
    Walk { to: [u8; 2] },
}

#[test]
fn a_file_of_format_1_loads_whole() {
    let mut engine = Engine::new();
    engine.insert_resource(Armour(1.0));
    engine.deserialize(include_str!("format_1.json")).unwrap();

    assert_eq!((engine.ticks(), engine.len()), (300, 2));
    assert!(
        engine.resource::<Gold>().unwrap().0 == u128::MAX && engine.resource::<Armour>().is_err()
    );
    let boss = engine.entity(engine.find("boss é").unwrap()).unwrap();
    assert_eq!((boss.id().to_string(), boss.layer()), ("4v2".into(), -1));
    assert!(boss.get::<Armour>().unwrap().0 == 0.1 && boss.get::<Flying>().is_some());
    assert_eq!(
        format!("{:?}", engine.query::<&Sample>().next().unwrap()),
        "Sample { floats: [-0.0, NaN, inf, -inf, 1e-45], texts: [\"NaN\", \"a\\n\\\"b\\\" 😀\"], \
         options: [None, Some(None), Some(Some(1))], by_cell: {(-1, 2): Idle, (0, 0): Chase(4v2)}, \
         by_number: {9: Walk { to: [1, 2] }, 10: Chase(1v0)}, nobody: 0v0 }"
    );
    assert!(engine.serialize().unwrap().lines().eq(include_str!("format_1.json").lines()));
    assert_eq!(engine.checksum().unwrap(), 0xa4f3148f093165d9);
    assert_eq!(format!("{:?}", engine.spawn_batch([(); 3])), "[1v7, 3v2, 5v1]");
}

#[test]
fn a_level_of_format_1_loads_whole() {
    let mut engine = Engine::new();
    engine.define_prefab("bat", Prefab::new().on_layer(2).with(Flying)).unwrap();
    engine.deserialize(include_str!("format_1_level.json")).unwrap();
    let all: Vec<_> = engine
        .ids()
        .map(|id| format!("{:?} {:?}", engine.entity(id).unwrap(), engine.parent(id)))
        .collect();
    assert_eq!(
        all,
        [
            r#"1v1 "cave" on layer 0: [] None"#,
            r#"0v1 on layer 2: [{"armour":0.5}, {"flying":null}] Some(1v1)"#
        ]
    );
}

#[test]
fn a_recording_of_format_1_plays() {
    struct Purse;
    impl Subsystem for Purse {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on(|_, coins: &u8, _, tick| {
                tick.resource_mut::<Gold>()?.0 += u128::from(*coins);
                ensure!(*coins > 0, "no coins");
                Ok(())
            });
            Ok(())
        }
    }
    let mut engine = Engine::new();
    engine.add_subsystem(Purse).unwrap();
    engine.register_event::<u8>("coins").unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format_1.replay");
    let mut replay = venus_ecs::Replay::open(path).unwrap();
    while replay.step(&mut engine).unwrap() {}
    assert_eq!((engine.resource::<Gold>().unwrap().0, engine.ticks(), engine.len()), (105, 2, 1));
    assert!(!replay.is_cut_short() && !engine.is_enabled("Purse").unwrap());
}

#[test]
fn an_editors_level_of_format_1_follows_its_prefab_and_migrates_its_overrides() {
    let mut engine = Engine::new();
    engine.define_prefab("bat", Prefab::new().with((Armour(0.5), Flying, Gold(2)))).unwrap();
    engine.deserialize(include_str!("format_1_prefabs.json")).unwrap();
    let bat = engine.entity(engine.ids().next().unwrap()).unwrap();
    assert_eq!(format!("{bat:?}"), r#"0v1 on layer 3: [{"armour":0.25}, {"gold":2}]"#);
}

/// A float as a map's key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct FloatKey<F>(F);

impl<F: PartialEq> Eq for FloatKey<F> {}

impl<F: Copy + PartialEq + Into<f64>> Ord for FloatKey<F> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.into().total_cmp(&other.0.into())
    }
}

impl<F: Copy + PartialEq + Into<f64>> PartialOrd for FloatKey<F> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(save = "floats")]
enum Floats {
    F32(Vec<f32>),
    F64(Vec<f64>),
    F32Keys(BTreeMap<FloatKey<f32>, u8>),
    F64Keys(BTreeMap<FloatKey<f64>, u8>),
    Value(Value),
}

fn floats_of_every_spelling() -> Vec<Floats> {
    // Powers of ten, and their neighbours, across both borders where the exponent form begins.
    let powers = || (-8..=22).map(|exponent| format!("1e{exponent}"));
    let narrow = powers().map(|power| power.parse::<f32>().unwrap());
    let wide = powers().map(|power| power.parse::<f64>().unwrap());
    let tiniest = (f32::from_bits(1), f64::from_bits(1));
    vec![
        Floats::F32(narrow.flat_map(|x| [x.next_down(), x, -x.next_up()]).collect()),
        Floats::F64(wide.flat_map(|x| [x.next_down(), x, -x.next_up()]).collect()),
        Floats::F32(vec![0.0, -0.0, 0.3, 1200.0, 16777216.0, 1.5e30, f32::MAX, f32::MIN]),
        Floats::F64(vec![0.0, -0.0, 0.1 + 0.2, 1200.0, 1e23, 1e100, 1.5e300, f64::MAX, f64::MIN]),
        // Subnormals, and the smallest normal numbers.
        Floats::F32(vec![tiniest.0, -1e-40, f32::MIN_POSITIVE.next_down(), f32::MIN_POSITIVE]),
        Floats::F64(vec![tiniest.1, -1e-310, f64::MIN_POSITIVE.next_down(), f64::MIN_POSITIVE]),
        // Each lies halfway between two shortest spellings.
        Floats::F32(vec![2097152.0 + 0.25, 2097152.0 + 0.75]),
        Floats::F64(vec![(1u64 << 50) as f64 + 0.25, (1u64 << 50) as f64 + 0.75]),
        // Its shortest digits would change on the way through an f64.
        Floats::F32(vec![7.038531e-26, -7.038531e-26]),
        Floats::F32Keys(
            [-0.0, 1e-7, 1e-6, 7.038531e-26, 2.5, 1e12, 1e13, 1e16, f32::MAX, f32::INFINITY]
                .map(|key| (FloatKey(key), 0))
                .into(),
        ),
        Floats::F64Keys(
            [-0.0, 1e-7, 1e-5, 2.5, 1e15, 1e16, -1e21, 1.5e300, f64::INFINITY]
                .map(|key| (FloatKey(key), 0))
                .into(),
        ),
        Floats::Value(json!({
            "large": [1e15, 1e16, 1e21, -1.5e300, f64::MAX],
            "plain": [-0.0, 1, 1.0, 0.1, 0.1f32],
            "small": [1e-5, 1e-6, 1e-7, tiniest.1],
        })),
    ]
}

#[test]
fn floats_keep_the_spelling_of_format_1() {
    let (text, floats) = (include_str!("format_1_floats.json"), floats_of_every_spelling());
    let mut engine = Engine::new();
    engine.spawn_batch(floats.clone());
    assert_eq!(engine.serialize().unwrap(), text);
    assert_eq!(engine.checksum().unwrap(), 0xfc9bb2b8a6a7f02d);

    let mut engine = Engine::new();
    engine.deserialize(text).unwrap();
    let loaded: Vec<_> = engine.ids().map(|id| engine.get::<Floats>(id).unwrap()).collect();
    // Unlike `==`, this tells -0.0 from 0.0.
    assert_eq!(format!("{loaded:?}"), format!("{floats:?}"));
    assert_eq!(engine.serialize().unwrap(), text);
}

#[test]
fn floats_of_every_magnitude_keep_the_checksum_of_format_1() {
    let bits = (0..20_000u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let narrow = bits.clone().map(|bits| f32::from_bits((bits >> 32) as u32));
    let mut engine = Engine::new();
    engine.spawn(Floats::F32(narrow.filter(|x| x.is_finite()).collect()));
    engine.spawn(Floats::F64(bits.map(f64::from_bits).filter(|x| x.is_finite()).collect()));
    assert_eq!(engine.checksum().unwrap(), 0x7329d4f16f4600c7);
}
