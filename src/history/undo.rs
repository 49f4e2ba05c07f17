//! The steps that can be undone and redone.

use std::collections::VecDeque;

use super::delta::Delta;
use crate::world::World;

/// The name of changes that were made outside any tick or group.
pub const UNGROUPED_EDITS: &str = "edit";
pub const TICK: &str = "tick";

struct Step {
    name: Box<str>,
    delta: Delta,
    bytes: usize,
}

pub struct UndoStack {
    committed: World,
    /// The next to be undone, or redone, is last.
    done: VecDeque<Step>,
    undone: VecDeque<Step>,
    pub budget: usize,
    bytes: usize,
    /// The names of the open groups, the outermost first.
    pub groups: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Back,
    Forward,
}

impl UndoStack {
    pub fn new(world: &mut World, budget: usize) -> Self {
        let mut committed = World::default();
        committed.assign(world);
        world.start_dirty_tracking();
        let (done, undone, groups) = Default::default();
        Self { committed, done, undone, budget, bytes: 0, groups }
    }

    /// Makes a step of what has changed, if anything has. An open group gives it its name.
    pub fn commit(&mut self, world: &mut World, name: &str) {
        if let Some(delta) = self.catch_up(world) {
            let name = self.groups.first().map_or(name, String::as_str).into();
            self.bytes -= self.undone.drain(..).map(|step| step.bytes).sum::<usize>();
            self.push(Direction::Back, name, delta);
            self.trim();
        }
    }

    /// Brings the copy up to date, and returns the way back.
    fn catch_up(&mut self, world: &mut World) -> Option<Delta> {
        if world.poisoned {
            return None;
        }
        if self.committed.poisoned {
            // History began after a panic, and has nothing whole to go back to.
            self.committed.assign(world);
            world.start_dirty_tracking();
        }
        let forward = Delta::between(&self.committed, world, world);
        let back = (!forward.is_empty()).then(|| Delta::between(world, &self.committed, world));
        forward.apply(&mut self.committed);
        // Shared again, so that the next comparison is of two pointers.
        self.committed.storage.structure.names.clone_from(&world.storage.structure.names);
        world.start_dirty_tracking();
        back
    }

    fn steps(&mut self, direction: Direction) -> &mut VecDeque<Step> {
        match direction {
            Direction::Back => &mut self.done,
            Direction::Forward => &mut self.undone,
        }
    }

    fn push(&mut self, direction: Direction, name: Box<str>, delta: Delta) {
        let bytes = size_of::<Step>() + name.len() + delta.bytes();
        self.bytes += bytes;
        self.steps(direction).push_back(Step { name, delta, bytes });
    }

    /// The latest step stays whatever its size: it is the one that a slip needs.
    pub fn trim(&mut self) {
        while self.bytes > self.budget && self.done.len() + self.undone.len() > 1 {
            let oldest = self.done.pop_front().or_else(|| self.undone.pop_front());
            self.bytes -= oldest.map_or(0, |step| step.bytes);
        }
    }

    /// Undoes or redoes one step. False if there is none.
    pub fn travel(&mut self, world: &mut World, direction: Direction) -> bool {
        if world.poisoned {
            return matches!(direction, Direction::Back) && self.revert(world);
        }
        self.commit(world, UNGROUPED_EDITS);
        let Some(step) = self.steps(direction).pop_back() else {
            return false;
        };
        self.bytes -= step.bytes;
        step.delta.apply(world);
        let back = self.catch_up(world).unwrap_or_else(|| Delta::between(world, world, world));
        let opposite = match direction {
            Direction::Back => Direction::Forward,
            Direction::Forward => Direction::Back,
        };
        self.push(opposite, step.name, back);
        true
    }

    /// Drops the changes since the last step. False if a panic came before any step.
    pub fn revert(&mut self, world: &mut World) -> bool {
        if world.poisoned {
            world.assign(&self.committed);
        } else {
            Delta::between(world, &self.committed, world).apply(world);
        }
        world.start_dirty_tracking();
        !world.poisoned
    }

    /// The nearest first. Changes that are no step yet count as one, and as the end of redoing.
    pub fn names(&self, world: &World, direction: Direction) -> Vec<&str> {
        let pending = world.poisoned || !Delta::between(&self.committed, world, world).is_empty();
        let pending = pending.then(|| self.groups.first().map_or(UNGROUPED_EDITS, String::as_str));
        let steps = match direction {
            Direction::Back => &self.done,
            Direction::Forward if pending.is_some() => return Vec::new(),
            Direction::Forward => &self.undone,
        };
        pending.into_iter().chain(steps.iter().rev().map(|step| &*step.name)).collect()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
