//! Undo and redo.

use super::Engine;
use crate::history::{Direction, UNGROUPED_EDITS, UndoStack};

/// # History
impl Engine {
    /// Starts keeping steps to undo, or changes the budget. Once the steps take more than `budget`
    /// bytes the oldest are dropped, but never the only one. One copy of the world is kept besides.
    ///
    /// A step is a tick, a named group, or the direct calls between two of those.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Crate;
    /// # let mut engine = Engine::new();
    /// engine.start_history(16 << 20);
    /// let placed = engine.edit("place a crate", |engine| engine.spawn(Crate));
    /// assert_eq!(engine.undo_names(), ["place a crate"]);
    /// assert!(engine.undo() && !engine.contains(placed));
    /// assert!(engine.redo() && engine.contains(placed));
    /// ```
    pub fn start_history(&mut self, budget: usize) {
        let new = || Box::new(UndoStack::new(&mut self.world, budget));
        let history = self.history.get_or_insert_with(new);
        history.budget = budget;
        history.trim();
    }

    /// Forgets all steps, and keeps no more.
    pub fn stop_history(&mut self) {
        self.history = None;
        self.world.stop_dirty_tracking();
    }

    /// Whether history has been started.
    pub fn has_history(&self) -> bool {
        self.history.is_some()
    }

    /// Makes one step, of this name, of all that `change` does, ticks included. A group inside
    /// another joins it. Without history it only calls `change`.
    pub fn edit<R>(&mut self, name: &str, change: impl FnOnce(&mut Self) -> R) -> R {
        self.begin_edit(name);
        self.finally(change, Self::end_edit)
    }

    /// Opens a group, as [`edit`](Self::edit) does, for one that spans frames, such as a drag.
    pub fn begin_edit(&mut self, name: &str) {
        self.commit(UNGROUPED_EDITS);
        if let Some(history) = &mut self.history {
            history.groups.push(name.to_owned());
        }
    }

    /// Closes the group that was opened last. One that changed nothing leaves no step.
    pub fn end_edit(&mut self) {
        if let Some(history) = &mut self.history {
            if history.groups.len() == 1 {
                history.commit(&mut self.world, UNGROUPED_EDITS);
            }
            history.groups.pop();
        }
    }

    /// Takes back all that has changed since the last step: in a group, since the outermost one
    /// began. Unlike [`undo`](Self::undo), it leaves what can be redone. The group stays open.
    pub fn discard_edit(&mut self) {
        if let Some(history) = &mut self.history {
            history.revert(&mut self.world);
            self.reload();
            self.record_history_move();
        }
    }

    /// Takes back the latest step, or what a panic left. False if there is none, or no history.
    /// As after a restore, no hooks run, and subsystems get `reload`.
    pub fn undo(&mut self) -> bool {
        self.travel(Direction::Back)
    }

    /// Brings back the step that was undone last. False if there is none, as after any new change.
    pub fn redo(&mut self) -> bool {
        self.travel(Direction::Forward)
    }

    /// The steps that can be undone, the latest first: `"tick"`, a group's name, or `"edit"`.
    pub fn undo_names(&self) -> Vec<&str> {
        self.step_names(Direction::Back)
    }

    /// The steps that can be redone, the next first.
    pub fn redo_names(&self) -> Vec<&str> {
        self.step_names(Direction::Forward)
    }

    /// How much of the budget the steps take.
    pub fn history_bytes(&self) -> usize {
        self.history.as_ref().map_or(0, |history| history.bytes())
    }

    fn step_names(&self, direction: Direction) -> Vec<&str> {
        self.history.as_ref().map_or_else(Vec::new, |history| history.names(&self.world, direction))
    }

    fn travel(&mut self, direction: Direction) -> bool {
        let history = self.history.as_mut();
        let travelled = history.is_some_and(|history| history.travel(&mut self.world, direction));
        if travelled {
            self.reload();
            self.record_history_move();
        }
        travelled
    }

    /// Ends a step, unless a group is open.
    pub(super) fn commit(&mut self, name: &str) {
        if let Some(history) = self.history.as_mut().filter(|history| history.groups.is_empty()) {
            history.commit(&mut self.world, name);
        }
    }
}
