//! A recording either fails with an error, or plays. Seeking to a tick that was played gives the
//! same world again.
#![no_main]

use std::collections::BTreeMap;
use std::io::Write;

use serde::{Deserialize, Serialize};
use venus_ecs::Replay;
use venus_ecs::prelude::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "score", version = 2, migrate(1 = from_string))]
struct Score(u8);

fn from_string(digits: String) -> Result<Score> {
    Ok(Score(digits.parse()?))
}

#[derive(Serialize, Deserialize)]
enum Order {
    Add(u8),
    Spawn,
    Despawn(EntityId),
    Fail,
}

struct Scoring;

impl Subsystem for Scoring {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, order: &Order, _, tick| {
            match *order {
                Order::Add(points) => {
                    let score = tick.resource_mut::<Score>()?;
                    score.0 = score.0.wrapping_add(points);
                }
                Order::Spawn => _ = tick.spawn(Score(0)),
                Order::Despawn(id) => _ = tick.despawn(id),
                Order::Fail => bail!("the order fails"),
            }
            Ok(())
        });
        Ok(())
    }
}

fn new_engine() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().max_unlisted_ids = 1000;
    engine.insert_resource(Score(0));
    engine.add_subsystem(Scoring).unwrap();
    engine.register_event::<Order>("order").unwrap();
    engine
}

/// Plays up to the end or the first error, and then seeks backwards through the ticks played.
fn play(mut replay: Replay) {
    let (mut engine, mut saves) = (new_engine(), BTreeMap::new());
    loop {
        match replay.step(&mut engine) {
            Ok(true) => saves.entry(replay.tick()).or_insert(engine.serialize().unwrap()),
            Ok(false) => break,
            Err(error) => break assert!(!error.to_string().is_empty()),
        };
    }
    // The count of ticks stops at its maximum, which then names more than one state.
    for (&tick, save) in saves.range(..u64::MAX).rev().take(4) {
        replay.seek(&mut engine, tick).unwrap();
        engine.__validate().unwrap();
        assert_eq!(engine.serialize().unwrap(), *save, "after seeking to tick {tick}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    match Replay::open(&file) {
        Ok(replay) => {
            play(replay);
            play(Replay::open(&file).unwrap().ignore_checksums());
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
