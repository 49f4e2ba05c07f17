//! `tests/release_2/schemas.json` was written by the second release, and has every key and kind of such
//! a file. It must be read in every later one: never edit it, or the types here.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use venus_ecs::prelude::*;
use venus_ecs::serde_json::Value;

use crate::{read_types, saved};

saved! {
    #[derive(Component)]
    #[component(save = "pinned", version = 2, migrate(1 = from_flag))]
    struct Pinned {
        #[serde(default, alias = "plain")]
        simple: ((), bool, char, String, EntityId, f32, f64),
        signed: Option<(i8, i16, i32, i64, i128)>,
        unsigned: Option<(NonZeroU8, u16, u32, u64, u128)>,
        collections: BTreeMap<String, BTreeSet<u8>>,
        children: Vec<Pinned>,
        adjacent: Option<Adjacent>,
        anything: Value,
    }
    #[serde(tag = "kind", content = "with")]
    enum Adjacent {
        #[serde(alias = "None")]
        Nothing,
        Step { length: u8 },
    }
}

fn from_flag(_: bool) -> Result<Value> {
    Ok(venus_ecs::serde_json::json!({"collections": {}, "children": [], "anything": 1}))
}

#[test]
fn a_file_of_schemas_passes_and_keeps_its_entries() -> Result<()> {
    let pinned = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release_2/schemas.json");
    let (folder, mut engine) = (tempfile::tempdir()?, Engine::new());
    let copy = folder.path().join("schemas.json");
    std::fs::copy(pinned, &copy)?;
    engine.register_event::<Adjacent>("pinned")?;
    engine.check_schemas(&copy)?;
    for name in ["pinned", "event.pinned"] {
        assert_eq!(read_types(&copy)[name], read_types(pinned.as_ref())[name]);
    }
    Ok(())
}
