//! Undo and redo.

use super::Engine;
use crate::history::{Direction, Snapshot, UNGROUPED_EDITS, UndoStack};

/// The world and its history, as they were when a branch began.
pub(super) struct Trunk(Snapshot, Option<Box<UndoStack>>);

/// # History
impl Engine {
    /// Starts keeping undo steps, or changes the budget if history is already on.
    ///
    /// A step is a tick, a named group, or the direct calls between two of those. When the steps
    /// take more than `budget` bytes, the oldest are dropped, but one always remains. History also
    /// keeps one copy of the world, outside the budget.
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
    #[doc(alias = "UndoRedo")]
    pub fn start_history(&mut self, budget: usize) {
        let create = || Box::new(UndoStack::new(&mut self.world, budget));
        let history = self.history.get_or_insert_with(create);
        history.budget = budget;
        history.trim();
    }

    /// Discards all undo and redo steps, and stops keeping new ones.
    pub fn stop_history(&mut self) {
        self.history = None;
        self.world.stop_dirty_tracking();
    }

    /// Sets the history aside, and starts an empty one with its own budget. Use it for a trial, such as a
    /// test run in an editor, whose ticks must not push the earlier steps out.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.start_history(1 << 20);
    /// engine.edit("place", |engine| engine.spawn(()));
    /// engine.branch_history(1 << 20);
    /// engine.step(0.1)?;
    /// assert_eq!(engine.undo_names(), ["tick"]);
    /// engine.discard_branch();
    /// assert_eq!((engine.ticks(), engine.undo_names()), (0, vec!["place"]));
    /// # anyhow::Ok(())
    /// ```
    pub fn branch_history(&mut self, budget: usize) {
        if let Some(history) = &mut self.history {
            history.commit(&mut self.world, UNGROUPED_EDITS);
        }
        let trunk = Trunk(self.snapshot(), self.history.take());
        self.trunks.push(trunk);
        self.start_history(budget);
    }

    /// Brings back the world and the history as they were at the last
    /// [`branch_history`](Self::branch_history). Returns false if there is no branch.
    pub fn discard_branch(&mut self) -> bool {
        let Some(Trunk(snapshot, history)) = self.trunks.pop() else { return false };
        self.stop_history();
        self.restore(&snapshot);
        if history.is_some() {
            self.world.start_dirty_tracking();
        }
        self.history = history;
        self.record_history_move();
        true
    }

    /// Returns true if history is on.
    pub fn has_history(&self) -> bool {
        self.history.is_some()
    }

    /// Calls `change`, and groups everything that it does, including ticks, into one undo step
    /// called `name`.
    ///
    /// A group inside another group becomes part of the outer one. If history is off, this only
    /// calls `change`.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// engine.start_history(1 << 20);
    /// engine.edit("place two swords", |engine| {
    ///     engine.spawn(Sword);
    ///     engine.spawn(Sword);
    /// });
    /// assert_eq!(engine.len(), 2);
    /// engine.undo();
    /// assert!(engine.is_empty());
    /// ```
    #[doc(alias = "transaction")]
    pub fn edit<R>(&mut self, name: &str, change: impl FnOnce(&mut Self) -> R) -> R {
        self.begin_edit(name);
        self.finally(change, Self::end_edit)
    }

    /// Opens a group, as [`edit`](Self::edit) does, until [`end_edit`](Self::end_edit) closes it.
    /// Use it for an edit that spans frames, such as a drag.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
    /// # let mut engine = Engine::new();
    /// let id = engine.spawn(Position(0.0));
    /// engine.start_history(1 << 20);
    /// engine.begin_edit("drag");
    /// for x in [1.0, 2.0, 3.0] {
    ///     engine.add(id, Position(x))?;
    /// }
    /// engine.end_edit();
    /// assert_eq!(engine.undo_names(), ["drag"]);
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias = "create_action")]
    pub fn begin_edit(&mut self, name: &str) {
        self.commit(UNGROUPED_EDITS);
        if let Some(history) = &mut self.history {
            history.groups.push(name.to_owned());
        }
    }

    /// Closes the group that was opened last. A group that changed nothing leaves no step.
    #[doc(alias = "commit_action")]
    pub fn end_edit(&mut self) {
        if let Some(history) = &mut self.history {
            if history.groups.len() == 1 {
                history.commit(&mut self.world, UNGROUPED_EDITS);
            }
            history.groups.pop();
        }
    }

    /// Reverts everything that has changed since the last step. Inside a group, that is everything
    /// since the outermost group began, and the group stays open.
    ///
    /// Unlike [`undo`](Self::undo), this leaves the redo steps as they are.
    pub fn discard_edit(&mut self) {
        if let Some(history) = &mut self.history {
            history.revert(&mut self.world);
            self.reload();
            self.record_history_move();
        }
    }

    /// Reverts the latest step, or the partial changes that a panic left. Returns false if there is
    /// nothing to undo, or if history is off.
    ///
    /// As with [`restore`](Self::restore), no hooks run, and each subsystem's `reload` is called.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// engine.start_history(1 << 20);
    /// let sword = engine.spawn(Sword);
    /// assert!(engine.undo());
    /// assert!(!engine.contains(sword));
    /// assert!(!engine.undo());
    /// ```
    pub fn undo(&mut self) -> bool {
        self.undo_or_redo(Direction::Undo)
    }

    /// Reapplies the step that was undone last. Returns false if there is none, as after any new
    /// change.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// engine.start_history(1 << 20);
    /// let sword = engine.spawn(Sword);
    /// engine.undo();
    /// assert!(engine.redo());
    /// assert!(engine.contains(sword));
    /// ```
    pub fn redo(&mut self) -> bool {
        self.undo_or_redo(Direction::Redo)
    }

    /// Returns the names of the steps that can be undone, latest first. Each is `"tick"`, a group's
    /// name, or `"edit"` for direct calls outside a group.
    pub fn undo_names(&self) -> Vec<&str> {
        self.step_names(Direction::Undo)
    }

    /// Returns the names of the steps that can be redone, next first.
    pub fn redo_names(&self) -> Vec<&str> {
        self.step_names(Direction::Redo)
    }

    /// Returns how many bytes of the budget the steps take.
    pub fn history_bytes(&self) -> usize {
        self.history.as_ref().map_or(0, |history| history.bytes())
    }

    fn step_names(&self, direction: Direction) -> Vec<&str> {
        self.history.as_ref().map_or_else(Vec::new, |history| history.names(&self.world, direction))
    }

    fn undo_or_redo(&mut self, direction: Direction) -> bool {
        let history = self.history.as_mut();
        let moved = history.is_some_and(|history| history.undo_or_redo(&mut self.world, direction));
        if moved {
            self.reload();
            self.record_history_move();
        }
        moved
    }

    /// Ends an undo step, unless a group is open.
    pub(super) fn commit(&mut self, name: &str) {
        if let Some(history) = self.history.as_mut().filter(|history| history.groups.is_empty()) {
            history.commit(&mut self.world, name);
        }
    }
}
