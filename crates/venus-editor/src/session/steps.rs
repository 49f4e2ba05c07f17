//! The editor's own steps in the engine's history, and which of them the file holds.

use venus_ecs::prelude::*;

struct Step {
    label: String,
    /// Unique. The level as it was opened has 0.
    serial: u64,
}

impl Step {
    fn name(&self) -> String {
        format!("{} #{}", self.label, self.serial)
    }
}

#[derive(Default)]
pub struct Steps {
    done: Vec<Step>,
    undone: Vec<Step>,
    made: u64,
    pub saved: u64,
}

impl Steps {
    pub fn restart(&mut self) {
        *self = Self { made: self.made, ..Self::default() };
    }

    pub fn present(&self) -> u64 {
        self.done.last().map_or(0, |step| step.serial)
    }

    pub fn is_unsaved(&self) -> bool {
        self.present() != self.saved
    }

    /// What undo and redo would do.
    pub fn next(&self) -> (Option<&str>, Option<&str>) {
        (self.done.last().map(|step| &*step.label), self.undone.last().map(|step| &*step.label))
    }

    pub fn make<R>(
        &mut self,
        engine: &mut Engine,
        label: &str,
        change: impl FnOnce(&mut Engine) -> Result<R>,
    ) -> Result<R> {
        self.made += 1;
        let step = Step { label: label.to_owned(), serial: self.made };
        let outcome = engine
            .edit(&step.name(), |engine| change(engine).inspect_err(|_| engine.discard_edit()))?;
        if engine.undo_names().first() == Some(&&*step.name()) {
            self.done.push(step);
            self.undone.clear();
        }
        Ok(outcome)
    }

    /// In an attached game, that takes back the ticks since the edit too.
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

/// How many of the engine's steps lie before the last of these. `None` if its budget has dropped that.
fn depth(steps: &[Step], names: Vec<&str>) -> Option<usize> {
    let wanted = steps.last()?.name();
    names.iter().position(|name| *name == wanted)
}
