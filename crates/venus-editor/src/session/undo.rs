//! Tracks the editor's own steps in the engine's history, and which of them was last saved.

use std::ops::RangeInclusive;

use venus_ecs::prelude::*;

use crate::prefab_file::PrefabChange;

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
    fn include(&mut self, earlier: Self) {
        if let Some(first) = earlier.serials {
            self.serials = Some(*first.start()..=*self.serials.as_ref().unwrap_or(&first).end());
        }
        if let (Some(prefabs), Some(earlier)) = (&mut self.prefabs, earlier.prefabs) {
            prefabs.before = earlier.before;
        }
    }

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
    /// It changes whenever the prefabs do.
    pub prefab_revision: u64,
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
        *self = Self {
            last_serial: self.last_serial,
            prefab_revision: self.prefab_revision,
            ..Self::new()
        };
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

    /// Runs `change` as one undo step, or as a part of the last one if that has the same `merge`. With
    /// `prefabs`, it writes their file, and there is a step even if the world stays as it is.
    pub fn record(
        &mut self,
        engine: &mut Engine,
        (label, merge): (String, Option<String>),
        prefabs: Option<PrefabChange>,
        change: impl FnOnce(&mut Engine) -> Result<bool>,
    ) -> Result<()> {
        self.last_serial += 1;
        let serial = self.last_serial;
        let has_changed = step(engine, &name(serial), |engine| {
            let has_changed = change(engine)?;
            prefabs.iter().try_for_each(PrefabChange::write)?;
            Ok(has_changed)
        })?;
        if !has_changed && prefabs.is_none() {
            return Ok(());
        }
        self.prefab_revision += u64::from(prefabs.is_some());
        let mut new =
            UndoStep { label, merge, serials: has_changed.then_some(serial..=serial), prefabs };
        // A saved state must stay within the reach of undo.
        let may_merge =
            new.merge.is_some() && self.undone.is_empty() && (self.is_unsaved() || !has_changed);
        if let Some(earlier) = self.done.pop_if(|last| may_merge && last.merge == new.merge) {
            new.include(earlier);
        }
        self.done.push(new);
        self.undone.clear();
        Ok(())
    }

    /// Undoes the last edit. In an attached game, this also rewinds the ticks since that edit.
    pub fn undo(&mut self, engine: &mut Engine) -> Result<bool> {
        let Some(depth) = self.done.last().and_then(|step| step.undo_depth(engine)) else {
            return Ok(false);
        };
        if let Some(UndoStep { prefabs: Some(prefabs), .. }) = self.done.last() {
            prefabs.undo(engine)?;
            self.prefab_revision += 1;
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
            self.prefab_revision += 1;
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
