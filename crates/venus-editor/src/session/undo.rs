//! Tracks the editor's own steps in the engine's history, and which of them was last saved.

use venus_ecs::prelude::*;

struct UndoStep {
    label: String,
    /// A unique number. 0 stands for the level as it was opened.
    serial: u64,
}

impl UndoStep {
    fn name(&self) -> String {
        format!("{} #{}", self.label, self.serial)
    }
}

#[derive(Default)]
pub struct UndoStack {
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
    last_serial: u64,
    pub saved_serial: u64,
}

impl UndoStack {
    pub fn restart(&mut self) {
        *self = Self { last_serial: self.last_serial, ..Self::default() };
    }

    pub fn current_serial(&self) -> u64 {
        self.done.last().map_or(0, |step| step.serial)
    }

    pub fn is_unsaved(&self) -> bool {
        self.current_serial() != self.saved_serial
    }

    /// Returns the labels of the steps that undo and redo would apply.
    pub fn next_labels(&self) -> (Option<&str>, Option<&str>) {
        (self.done.last().map(|step| &*step.label), self.undone.last().map(|step| &*step.label))
    }

    /// Runs `change` as one undo step. If it fails, its changes are discarded.
    pub fn record<R>(
        &mut self,
        engine: &mut Engine,
        label: &str,
        change: impl FnOnce(&mut Engine) -> Result<R>,
    ) -> Result<R> {
        self.last_serial += 1;
        let step = UndoStep { label: label.to_owned(), serial: self.last_serial };
        let result = engine
            .edit(&step.name(), |engine| change(engine).inspect_err(|_| engine.discard_edit()))?;
        if engine.undo_names().first() == Some(&&*step.name()) {
            self.done.push(step);
            self.undone.clear();
        }
        Ok(result)
    }

    /// Undoes the last edit. In an attached game, this also rewinds the ticks since that edit.
    pub fn undo(&mut self, engine: &mut Engine) -> bool {
        let Some(depth) = depth(&self.done, engine.undo_names()) else { return false };
        self.undone.extend(self.done.pop());
        (0..=depth).all(|_| engine.undo())
    }

    pub fn redo(&mut self, engine: &mut Engine) -> bool {
        let Some(depth) = depth(&self.undone, engine.redo_names()) else {
            self.undone.clear();
            return false;
        };
        self.done.extend(self.undone.pop());
        (0..=depth).all(|_| engine.redo())
    }
}

/// Returns how many of the engine's steps come before the last of `undo_stack`, or `None` if the
/// history has dropped that step to stay within its budget.
fn depth(undo_stack: &[UndoStep], names: Vec<&str>) -> Option<usize> {
    let wanted = undo_stack.last()?.name();
    names.iter().position(|name| *name == wanted)
}
