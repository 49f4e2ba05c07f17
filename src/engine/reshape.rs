//! Changes of shape, with the hooks that they cause and the children that they take.

use std::mem;

use hashbrown::HashSet;

use super::Engine;
use crate::bus::Delivery;
use crate::entity::EntityId;
use crate::error::Error;
use crate::hooks::Moment;
use crate::tick::{Edit, Tick};

impl Engine {
    /// For a call without a `Result`: the next `step` returns its hooks' errors.
    pub(super) fn at_once<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        if self.hooks.is_empty() {
            return change(self);
        }
        let outcome = self.with_consequences(change);
        self.owed_errors.absorb(&mut self.errors);
        outcome
    }

    /// For a call with a `Result`. The change stands even if a hook fails.
    pub(super) fn try_at_once<R>(
        &mut self,
        change: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, Error> {
        let outcome =
            if self.hooks.is_empty() { change(self) } else { self.with_consequences(change) };
        self.errors.take().map(|()| outcome)
    }

    fn with_consequences<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.guarded(|engine| {
            let outcome = change(engine);
            engine.flush(0.0);
            outcome
        })
    }

    /// Makes `change`, which `edit` describes, between its exit and its enter hooks.
    pub(super) fn reshape<R>(
        &mut self,
        id: EntityId,
        edit: Edit,
        dt: f32,
        change: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let undo = if self.hooks.is_empty() { None } else { edit.inverse(&self.world, id) };
        let Some(undo) = undo else {
            return change(self);
        };
        self.run_hooks(Moment::Exit, id, edit, dt);
        let outcome = change(self);
        self.run_hooks(Moment::Enter, id, undo, dt);
        outcome
    }

    /// For entities that were just spawned, all of which are in place.
    pub(super) fn announce(&mut self, ids: &[EntityId], dt: f32) {
        if !self.hooks.is_empty() {
            ids.iter().for_each(|&id| self.run_hooks(Moment::Enter, id, Edit::Despawn, dt));
        }
    }

    /// Despawns entities with their descendants. Hooks run, given a `dt`, while all are still whole.
    pub(super) fn despawn_trees(&mut self, roots: &[EntityId], dt: Option<f32>) {
        let mut doomed = mem::take(&mut self.doomed);
        let layout = &self.world.layout;
        let may_overlap = roots.len() > 1 && !layout.family.is_empty();
        let mut seen = HashSet::new();
        for &root in roots.iter().filter(|&&root| layout.place(root).is_some()) {
            // A child whose death event is still to come stays for it, and goes by its own despawn.
            let waits = |id| id != root && self.work.marks.of(id).announced;
            layout.family.append_tree(root, &mut doomed, |id| {
                !waits(id) && (!may_overlap || seen.insert(id))
            });
        }
        if let Some(dt) = dt {
            self.take_leave(&doomed, dt);
        }
        // From the back, so that no row is moved only to be removed.
        self.world.despawn_all(doomed.drain(..).rev(), drop);
        self.doomed = doomed;
    }

    /// Runs the exit hooks of entities that are about to go.
    pub(super) fn take_leave(&mut self, ids: &[EntityId], dt: f32) {
        if !self.hooks.is_empty() {
            ids.iter().for_each(|&id| self.work.marks.doom(id));
            ids.iter().for_each(|&id| self.run_hooks(Moment::Exit, id, Edit::Despawn, dt));
        }
    }

    fn run_hooks(&mut self, moment: Moment, id: EntityId, edit: Edit, dt: f32) {
        let (entities, tick) = Tick::open(&mut self.world, &mut self.work, dt);
        let (members, errors) = (&mut self.subsystems.members, &mut self.errors);
        self.hooks.run(moment, id, edit, Delivery { members, entities, tick, errors });
    }
}
