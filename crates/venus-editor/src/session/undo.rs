//! Tracks the editor's own steps in the engine's history, and which of them was last saved.

use std::ops::RangeInclusive;

use venus_ecs::prelude::*;

use super::prefabs::PrefabChange;

struct UndoStep {
    label: String,
    merge: Option<String>,
    /// The unique numbers of the engine's steps that this one consists of, if it changed the world.
    serials: Option<RangeInclusive<u64>>,
    prefabs: Option<PrefabChange>,
}

fn name(serial: u64) -> String {
    format!("editor step {serial}")
}

impl UndoStep {
    /// Returns how many of the engine's steps to undo, or `None` if its history no longer has this one.
    fn undo_depth(&self, engine: &Engine) -> Option<usize> {
        self.serials
            .as_ref()
            .map_or(Some(0), |serials| depth(engine.undo_names(), *serials.start()))
    }

    fn redo_depth(&self, engine: &Engine) -> Option<usize> {
        self.serials.as_ref().map_or(Some(0), |serials| depth(engine.redo_names(), *serials.end()))
    }
}

fn depth(names: Vec<&str>, serial: u64) -> Option<usize> {
    let wanted = name(serial);
    names.iter().position(|name| *name == wanted).map(|position| position + 1)
}

#[derive(Default)]
pub struct UndoStack {
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
    last_serial: u64,
    /// 0 stands for the level as it was opened, and `None` for one that no file holds.
    pub saved_serial: Option<u64>,
}

/// Runs `change` as one step of the engine's history. If it fails, or says that it has changed nothing,
/// there is no step, and the redo steps stay.
pub fn step(
    engine: &mut Engine,
    name: &str,
    change: impl FnOnce(&mut Engine) -> Result<bool>,
) -> Result<bool> {
    engine.edit(name, |engine| {
        let result = change(engine);
        if !matches!(result, Ok(true)) {
            engine.discard_edit();
        }
        result
    })
}

impl UndoStack {
    pub fn new() -> Self {
        Self { saved_serial: Some(0), ..Self::default() }
    }

    pub fn restart(&mut self) {
        *self = Self { last_serial: self.last_serial, ..Self::new() };
    }

    pub fn current_serial(&self) -> u64 {
        self.done.iter().rev().find_map(|step| Some(*step.serials.as_ref()?.end())).unwrap_or(0)
    }

    pub fn is_unsaved(&self) -> bool {
        Some(self.current_serial()) != self.saved_serial
    }

    /// Returns the labels of the steps that undo and redo would apply.
    pub fn next_labels(&self, engine: &Engine) -> [Option<&str>; 2] {
        let undo = self.done.last().filter(|step| step.undo_depth(engine).is_some());
        let redo = self.undone.last().filter(|step| step.redo_depth(engine).is_some());
        [undo, redo].map(|step| step.map(|step| &*step.label))
    }

    /// Runs `change` as one undo step, or as a part of the last one if that has the same `merge`.
    pub fn record(
        &mut self,
        engine: &mut Engine,
        label: &str,
        merge: Option<String>,
        change: impl FnOnce(&mut Engine) -> Result<bool>,
    ) -> Result<()> {
        let Some(serial) = self.next_step(engine, change)? else { return Ok(()) };
        // A saved state must stay within the reach of undo.
        let may_merge = merge.is_some() && self.is_unsaved() && self.undone.is_empty();
        match self.done.last_mut().filter(|last| may_merge && last.merge == merge) {
            Some(UndoStep { serials: Some(serials), .. }) => *serials = *serials.start()..=serial,
            _ => self.push(UndoStep {
                label: label.to_owned(),
                merge,
                serials: Some(serial..=serial),
                prefabs: None,
            }),
        }
        Ok(())
    }

    /// Like `record`, for a change to the prefabs. `change` updates their instances.
    pub fn record_prefabs(
        &mut self,
        engine: &mut Engine,
        label: String,
        prefabs: PrefabChange,
        change: impl FnOnce(&mut Engine) -> Result<bool>,
    ) -> Result<()> {
        let serials = self.next_step(engine, |engine| {
            change(engine).and_then(|changed| prefabs.write().map(|()| changed))
        })?;
        self.push(UndoStep {
            label,
            merge: None,
            serials: serials.map(|serial| serial..=serial),
            prefabs: Some(prefabs),
        });
        Ok(())
    }

    fn next_step(
        &mut self,
        engine: &mut Engine,
        change: impl FnOnce(&mut Engine) -> Result<bool>,
    ) -> Result<Option<u64>> {
        self.last_serial += 1;
        Ok(step(engine, &name(self.last_serial), change)?.then_some(self.last_serial))
    }

    fn push(&mut self, step: UndoStep) {
        self.done.push(step);
        self.undone.clear();
    }

    /// Undoes the last edit. In an attached game, this also rewinds the ticks since that edit.
    pub fn undo(&mut self, engine: &mut Engine) -> Result<bool> {
        let Some(depth) = self.done.last().and_then(|step| step.undo_depth(engine)) else {
            return Ok(false);
        };
        if let Some(UndoStep { prefabs: Some(prefabs), .. }) = self.done.last() {
            prefabs.undo(engine)?;
        }
        self.undone.extend(self.done.pop());
        Ok((0..depth).all(|_| engine.undo()))
    }

    pub fn redo(&mut self, engine: &mut Engine) -> Result<bool> {
        let Some(depth) = self.undone.last().and_then(|step| step.redo_depth(engine)) else {
            return Ok(false);
        };
        if let Some(UndoStep { prefabs: Some(prefabs), .. }) = self.undone.last() {
            prefabs.redo(engine)?;
        }
        self.done.extend(self.undone.pop());
        Ok((0..depth).all(|_| engine.redo()))
    }

    /// Catches up with the engine's history, after the timeline or an attached game has moved in it.
    pub fn follow(&mut self, engine: &Engine) {
        let is_passed = |step: &mut UndoStep, depth: fn(&UndoStep, &Engine) -> Option<usize>| {
            depth(step, engine).is_some_and(|depth| depth > 0)
        };
        while let Some(step) = self.done.pop_if(|step| is_passed(step, UndoStep::redo_depth)) {
            self.undone.push(step);
        }
        while let Some(step) = self.undone.pop_if(|step| {
            step.redo_depth(engine).is_none() && is_passed(step, UndoStep::undo_depth)
        }) {
            self.done.push(step);
        }
    }
}
