//! A second model, for change detection, required components, relations, states, timers, addressed
//! events, removed handlers and settings.
//!
//! The first model already predicts ids and the iteration order. This one is told each new id, and
//! compares sets of entities, so that it can state each rule in a few lines.

// What both sides are given, and what they report.
mod generate;
mod operation;
mod value;

// The model, which never calls the engine.
mod changes;
mod control;
mod edits;
mod predict;
mod world;

// The engine's side, and the comparison.
mod calls;
mod compare;
mod driver;
mod subsystems;

use std::panic::{AssertUnwindSafe, catch_unwind};

use driver::Driver;
use generate::Generator;
use operation::{Setup, Turn};
use predict::Model;

use super::coverage::Coverage;

const SEEDS: u64 = 12;
const TURNS_PER_SEED: usize = 250;

const CASES: &str = "Save, Load, LoadLevel, Snapshot, Restore, Undo, Redo, SetVolume, \
    loop Set, loop QueryMut, loop SparseQueryMut, loop SlicesMut, loop Queries, loop Retarget, \
    subsystem Set, subsystem QueryMut, subsystem SparseQueryMut, subsystem SlicesMut, \
    subsystem Queries, subsystem Retarget, \
    handler Set, handler QueryMut, handler SparseQueryMut, handler SlicesMut, handler Queries, \
    handler Retarget, \
    sees added Hearts, sees changed Hearts, sees removed Hearts, \
    sees added Mark, sees changed Mark, sees removed Mark, \
    sees added Aims, sees changed Aims, sees removed Aims, \
    sees a removal and an addition, resumes after a long pause, borrow changes nothing, \
    value replaced, \
    requirement of Add, requirement of Boxed, requirement of Tuple, requirement of Batch, \
    requirement of Prefab, requirement of Level, requirement of a scene, given value wins, \
    save lacks a requirement, hook Armed, hook Heartless, hook Aiming, hook removed, \
    link dropped, source despawned, child of a source despawned, source outlives its target, \
    orphaned Aims, orphaned OwnedBy, link follows a copy, link stays, link dangles, \
    Set state, Push state, Pop state, Reset state, last state, state is also lower down, \
    scoped entity despawned, \
    timer fires, timer fires again in a tick, timer cancelled, timer loses its owner, \
    timer ends with its state, timer waits for its state, timer waits for its subsystem, \
    timer outruns its paused subsystem, \
    event rises, event stopped, event to a dead entity, handler removed, handler paused";

#[test]
fn random_game_flow_matches_the_model() {
    let mut coverage = Coverage::default();
    for seed in 0..SEEDS {
        let setup = Setup { hooks: seed & 1 == 0, history: seed & 2 == 0 };
        let mut turns = Vec::new();
        match catch_unwind(AssertUnwindSafe(|| run(seed, setup, &mut turns))) {
            Ok(seen) => coverage.merge(seen),
            Err(_) => {
                let (count, last) = (turns.len(), turns.last());
                panic!("seed {seed} with {setup:?} failed at turn {count}: {last:?}");
            }
        }
    }
    coverage.assert_reached(CASES.split(", ").map(String::from).collect());
}

fn run(seed: u64, setup: Setup, turns: &mut Vec<Turn>) -> Coverage {
    let mut generator = Generator::new(seed, setup);
    let (mut driver, mut model) = (Driver::new(setup), Model::new(setup));
    for number in 0..TURNS_PER_SEED {
        let turn = generator.turn(&model.world);
        turns.push(turn.clone());
        let (report, new_ids) = driver.run(&turn);
        driver.engine.__validate().expect("the storage is valid");
        compare::reports(report, model.run(&turn, new_ids));
        compare::worlds(&driver.engine, &model);
        // A look-up brings the index up to date, which must not be what keeps it right.
        if number % 4 == 0 {
            compare::sources(&driver.engine, &model.world);
        }
    }
    model.coverage
}
