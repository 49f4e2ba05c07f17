//! Runs random operations on the engine and on a plain model, and compares the two after each one.
//!
//! The model predicts every id, the iteration order, each call's result, each hook call and the undo
//! steps. It takes its rules from the manual. Where the manual leaves an order open, a comment that
//! starts with "Pinned:" states the engine's choice, which recordings depend on.

// What both sides are given.
mod generate;
mod hooks;
mod operation;
mod prefabs;
mod record;

// The model, which never calls the engine.
mod edits;
mod history;
mod ids;
mod predict;
mod scenes;
mod world;

// The engine's side, and the comparison.
mod compare;
mod coverage;
mod driver;

mod flow;

use std::panic::{AssertUnwindSafe, catch_unwind};

use coverage::Coverage;
use driver::Driver;
use generate::Generator;
use operation::{Operation, Setup};
use predict::Model;

const SEEDS: u64 = 16;
const OPERATIONS_PER_SEED: usize = 300;

#[test]
fn random_operations_match_the_model() {
    let mut coverage = Coverage::default();
    for seed in 0..SEEDS {
        // The engine has faster paths for a world without hooks, history or parents.
        let setup =
            Setup { hooks: seed & 1 == 0, history: seed & 2 == 0, parents: seed & 12 != 12 };
        let mut operations = Vec::new();
        match catch_unwind(AssertUnwindSafe(|| run(seed, setup, &mut operations))) {
            Ok(seen) => coverage.merge(seen),
            Err(_) => {
                let (count, last) = (operations.len(), operations.last());
                panic!("seed {seed} with {setup:?} failed at operation {count}: {last:?}");
            }
        }
    }
    coverage.assert_complete();
}

fn run(seed: u64, setup: Setup, operations: &mut Vec<Operation>) -> Coverage {
    let mut generator = Generator::new(seed, setup);
    let (mut driver, mut model) = (Driver::new(setup), Model::new(setup));
    for _ in 0..OPERATIONS_PER_SEED {
        let operation = generator.operation(&model);
        operations.push(operation.clone());
        let outcomes = driver.run(&operation);
        driver.engine.__validate().expect("the storage is valid");
        assert_eq!(outcomes, model.run(&operation), "the results differ");
        assert_eq!(driver.hook_calls.take(), model.take_hook_calls(), "the hook calls differ");
        compare::worlds(&driver.engine, &model.world);
        match &mut model.history {
            Some(history) => compare::histories(&driver.engine, history, &model.world),
            // This borrows every value mutably, which history would count as a change.
            None => compare::mutable_query(&mut driver.engine, &model.world),
        }
    }
    model.coverage
}
