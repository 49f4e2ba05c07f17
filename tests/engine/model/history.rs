//! The model of undo and redo, which keeps a whole world for each step.

use std::mem;

use super::world::World;

/// Whether a world that equals the last step's counts as changed, since any mutable borrow is a change.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Borrowed {
    #[default]
    No,
    Yes,
    /// An edit was made, but it changed nothing or was reversed. The manual allows either answer.
    Perhaps,
}

type Step = (&'static str, World);

#[derive(Default)]
pub struct History {
    /// The world at the end of the last step.
    committed: World,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The open groups, the outermost first.
    pub groups: Vec<&'static str>,
    pub borrowed: Borrowed,
}

impl History {
    fn has_changed(&self, world: &World) -> bool {
        self.borrowed == Borrowed::Yes || *world != self.committed
    }

    /// Makes a step of what has changed, unless a group is open.
    pub fn end_step(&mut self, name: &'static str, world: &World) {
        if self.groups.is_empty() {
            if self.has_changed(world) {
                self.undo.push((name, mem::replace(&mut self.committed, world.clone())));
                self.redo.clear();
            }
            self.borrowed = Borrowed::No;
        }
    }

    pub fn begin_edit(&mut self, name: &'static str, world: &World) {
        self.end_step("edit", world);
        self.groups.push(name);
    }

    pub fn end_edit(&mut self, world: &World) {
        if let Some(name) = self.groups.pop() {
            self.end_step(name, world);
        }
    }

    /// Returns whether there was anything to discard.
    pub fn discard_edit(&mut self, world: &mut World) -> bool {
        let had_changed = self.has_changed(world);
        *world = self.committed.clone();
        self.borrowed = Borrowed::No;
        had_changed
    }

    pub fn undo(&mut self, world: &mut World) -> bool {
        self.end_step("edit", world);
        let Some((name, earlier)) = self.undo.pop() else { return false };
        self.redo.push((name, mem::replace(world, earlier)));
        self.committed = world.clone();
        true
    }

    pub fn redo(&mut self, world: &mut World) -> bool {
        self.end_step("edit", world);
        let Some((name, later)) = self.redo.pop() else { return false };
        self.undo.push((name, mem::replace(world, later)));
        self.committed = world.clone();
        true
    }

    /// Settles `Borrowed::Perhaps` by the number of steps that the engine can undo.
    pub fn settle(&mut self, undo_steps: usize) {
        if self.borrowed == Borrowed::Perhaps {
            self.borrowed = if undo_steps > self.undo.len() { Borrowed::Yes } else { Borrowed::No };
        }
    }

    /// Returns the names of the steps to undo and to redo, the nearest first.
    pub fn names(&self, world: &World) -> (Vec<&'static str>, Vec<&'static str>) {
        let names = |steps: &[Step]| steps.iter().rev().map(|step| step.0).collect::<Vec<_>>();
        if self.has_changed(world) {
            let unfinished = self.groups.first().copied().unwrap_or("edit");
            ([vec![unfinished], names(&self.undo)].concat(), Vec::new())
        } else {
            (names(&self.undo), names(&self.redo))
        }
    }
}
