//! The `format_1*` files beside this one use every part of format 1. They must load in every
//! release: never edit them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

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
