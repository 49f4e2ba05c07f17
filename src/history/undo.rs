//! The undo stack: the steps that can be undone and redone.

use std::collections::LinkedList;
use std::mem;

use super::delta::Delta;
use crate::component::allocation;
use crate::world::World;

/// The name of a step whose changes were made outside any tick or group.
pub const UNGROUPED_EDITS: &str = "edit";
/// The name of a step that is one tick.
pub const TICK: &str = "tick";

struct Step {
    name: Box<str>,
    delta: Delta,
    /// The size of the step in the larger of its two directions. Undo and redo thus never change
    /// the total, and never have to drop a step.
    bytes: usize,
}

pub struct UndoStack {
    /// A copy of the world as of the last step.
    committed: World,
    /// In both stacks, the next step to undo or redo is last. Lists have no spare capacity that
    /// the budget would miss.
    done: LinkedList<Step>,
    undone: LinkedList<Step>,
    /// The maximum number of bytes that the steps may take.
    pub budget: usize,
    bytes: usize,
    /// The names of the open groups, the outermost first.
    pub groups: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Undo,
    Redo,
}

impl UndoStack {
    pub fn new(world: &mut World, budget: usize) -> Self {
        let mut committed = World::default();
        committed.assign(world);
        world.start_dirty_tracking();
        let (done, undone, groups) = Default::default();
        Self { committed, done, undone, budget, bytes: 0, groups }
    }

    /// Records the changes since the last step as a new step, if there are any. If a group is open,
    /// the step takes the outermost group's name.
    pub fn commit(&mut self, world: &mut World, name: &str) {
        if world.poisoned {
            return;
        }
        if self.committed.poisoned {
            // History was started after a panic, so there is no valid state to go back to.
            self.committed.assign(world);
            world.start_dirty_tracking();
        }
        let forward = Delta::between(&self.committed, world, world);
        if forward.is_empty() {
            return self.advance(world, forward);
        }
        let back = Delta::between(world, &self.committed, world);
        let name: Box<str> = self.groups.first().map_or(name, String::as_str).into();
        let bytes = allocation(size_of::<Step>() + 2 * size_of::<usize>())
            + allocation(name.len())
            + back.bytes(world, &self.committed).max(forward.bytes(&self.committed, world));
        self.advance(world, forward);
        self.bytes += bytes;
        self.bytes -= mem::take(&mut self.undone).iter().map(|step| step.bytes).sum::<usize>();
        self.done.push_back(Step { name, delta: back, bytes });
        self.trim();
    }

    /// Brings `committed` up to date. `forward` must turn it into `world`.
    fn advance(&mut self, world: &mut World, forward: Delta) {
        forward.apply(&mut self.committed);
        // Sharing the names again lets the next comparison check only two pointers.
        self.committed.storage.structure.names.clone_from(&world.storage.structure.names);
        world.start_dirty_tracking();
    }

    fn steps(&mut self, direction: Direction) -> &mut LinkedList<Step> {
        match direction {
            Direction::Undo => &mut self.done,
            Direction::Redo => &mut self.undone,
        }
    }

    /// Drops the oldest steps until the rest fit the budget. One step is always kept, whatever its
    /// size, so that the latest mistake can be undone.
    pub fn trim(&mut self) {
        while self.bytes > self.budget && self.done.len() + self.undone.len() > 1 {
            let oldest = self.done.pop_front().or_else(|| self.undone.pop_front());
            self.bytes -= oldest.map_or(0, |step| step.bytes);
        }
    }

    /// Undoes or redoes one step. Returns `false` if there is none.
    pub fn undo_or_redo(&mut self, world: &mut World, direction: Direction) -> bool {
        if world.poisoned {
            return matches!(direction, Direction::Undo) && self.revert(world);
        }
        self.commit(world, UNGROUPED_EDITS);
        let Some(step) = self.steps(direction).pop_back() else {
            return false;
        };
        // A user's `clone` or `drop` may panic, and the step is then lost.
        self.bytes -= step.bytes;
        step.delta.apply(world);
        let back = Delta::between(world, &self.committed, world);
        self.advance(world, Delta::between(&self.committed, world, world));
        let opposite = match direction {
            Direction::Undo => Direction::Redo,
            Direction::Redo => Direction::Undo,
        };
        self.bytes += step.bytes;
        self.steps(opposite).push_back(Step { delta: back, ..step });
        true
    }

    /// Discards the changes since the last step. Returns `false` if history was started after a
    /// panic, and so has no valid state to restore.
    pub fn revert(&mut self, world: &mut World) -> bool {
        if world.poisoned {
            world.assign(&self.committed);
        } else {
            Delta::between(world, &self.committed, world).apply(world);
        }
        world.start_dirty_tracking();
        !world.poisoned
    }

    /// Returns the names of the steps in one direction, the nearest first. Uncommitted changes
    /// count as a step to undo, and leave nothing to redo.
    pub fn names(&self, world: &World, direction: Direction) -> Vec<&str> {
        let pending = world.poisoned || !Delta::between(&self.committed, world, world).is_empty();
        let pending = pending.then(|| self.groups.first().map_or(UNGROUPED_EDITS, String::as_str));
        let steps = match direction {
            Direction::Undo => &self.done,
            Direction::Redo if pending.is_some() => return Vec::new(),
            Direction::Redo => &self.undone,
        };
        pending.into_iter().chain(steps.iter().rev().map(|step| &*step.name)).collect()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::serialize::{SceneOptions, load_world, read_scene};

    const TABLES: usize = 300;

    fn level(entity: impl Fn(usize) -> String) -> String {
        format!(r#"{{"entities": [{}]}}"#, (0..TABLES).map(entity).collect::<Vec<_>>().join(","))
    }

    #[track_caller]
    fn assert_few_moves(world: &World, tables: usize) {
        world.storage.validate().unwrap();
        assert_eq!(world.storage.structure.tables.order.len(), tables);
        let moves = world.storage.structure.tables.moved_spans;
        assert!(moves <= tables, "{tables} tables were moved {moves} times");
    }

    #[test]
    fn loads_scenes_and_undo_merge_their_tables_into_the_order_once() {
        let mut world = World::default();
        Arc::make_mut(&mut world.catalog.settings).keep_unknown = true;
        let descending = level(|n| format!(r#"{{"components": {{"t{}": 0}}}}"#, 999 - n));
        load_world(&mut world, &descending).unwrap();
        assert_few_moves(&world, TABLES);

        let mut history = UndoStack::new(&mut world, usize::MAX);
        let below = level(|n| format!(r#"{{"layer": -{}}}"#, n + 1));
        let scene = read_scene(&world, &below, &SceneOptions::new()).unwrap();
        scene.claim_ids(&mut world);
        scene.place(&mut world);
        history.commit(&mut world, "scene");
        assert_few_moves(&world, 2 * TABLES);
        assert_few_moves(&history.committed, 2 * TABLES);

        load_world(&mut world, &level(|n| format!(r#"{{"layer": {}}}"#, n + 1))).unwrap();
        assert!(history.undo_or_redo(&mut world, Direction::Undo));
        assert_few_moves(&world, 3 * TABLES);
    }
}
