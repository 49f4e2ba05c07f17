//! Counts what really happened, so that the test fails if it stops reaching a case.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::operation::{Edit, Operation, Outcome};

/// How often each case must happen over all seeds.
const MIN_COUNT: u32 = 10;

/// Each of these must succeed both directly and through the queue.
const EDITS: &str = "Spawn, SpawnBatch, SpawnPrefab, Clone, Despawn, Add, Remove, SetLayer, \
    SetName, SetParent, ClearLayer, Retain, skipped, cycle";

const CASES: &str = "Tick, Emit, Idle, Take, Save, Load, Snapshot, Restore, SaveScene, SpawnScene, \
    DespawnScene, BeginEdit, EndEdit, DiscardEdit, Undo, Redo, \
    Enter AAndPoint, Enter AWithoutGlow, Enter SparseOrManaged, Enter hook queues an edit, \
    Exit AAndPoint, Exit AWithoutGlow, Exit SparseOrManaged, Exit hook queues an edit, \
    clone with descendants, descendant despawned, parent taken, \
    kept entity loses its parent, scene entity with a parent, reference follows, reference dies, \
    bound entity replaces one of the file, component adopted, level changed, \
    nested group, grouped tick, change discarded";

#[derive(Default)]
pub struct Coverage(BTreeMap<String, u32>);

pub fn variant_name(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

impl Coverage {
    pub fn count(&mut self, case: impl Into<String>) {
        *self.0.entry(case.into()).or_default() += 1;
    }

    pub fn count_if(&mut self, happened: bool, case: &str) {
        if happened {
            self.count(case);
        }
    }

    pub fn count_operation(&mut self, operation: &Operation) {
        self.count(variant_name(operation));
    }

    pub fn count_edit(&mut self, way: &str, edit: &Edit, outcome: &Outcome) {
        match outcome {
            Outcome::Nothing | Outcome::DeadEntity => self.count(format!("{way} skipped")),
            Outcome::ParentCycle => self.count(format!("{way} cycle")),
            _ => self.count(format!("{way} {}", variant_name(edit))),
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (case, count) in other.0 {
            *self.0.entry(case).or_default() += count;
        }
    }

    pub fn assert_complete(&self) {
        let edits = EDITS.split(", ");
        let edits = edits.flat_map(|edit| [format!("direct {edit}"), format!("queued {edit}")]);
        self.assert_reached(edits.chain(CASES.split(", ").map(String::from)).collect());
    }

    pub fn assert_reached(&self, mut cases: Vec<String>) {
        println!("{:#?}", self.0);
        cases.retain(|case| self.0.get(case).is_none_or(|&count| count < MIN_COUNT));
        assert!(cases.is_empty(), "these happened fewer than {MIN_COUNT} times: {cases:?}");
    }
}
