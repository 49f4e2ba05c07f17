//! 100 ticks that each move 100 entities, with and without 100,000 timers of which none is due.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;

#[derive(Serialize, Deserialize)]
struct Alarm(u32);

/// Starts 100,000 timers, which are due long after any benchmark has ended.
pub fn start(engine: &mut Engine) {
    engine.register_event::<Alarm>("alarm").unwrap();
    for number in 0..100_000 {
        engine.emit_after(1e6 + number as f32, Alarm(number)).unwrap();
    }
}

pub fn cases(has_history: bool) -> Vec<Case> {
    let venus = |variant, prepare: fn(&mut Engine)| {
        let mut engine = engine_with(move_all);
        engine.spawn_batch((0..100).map(mover));
        prepare(&mut engine);
        if has_history {
            engine.start_history(64 << 20);
        }
        let run = |engine: &mut Engine| (0..100).for_each(|_| tick(engine));
        case((VENUS, variant), engine, run, Digest::digest)
    };
    vec![venus("waiting", start), venus("no timers", |_| {})]
}
