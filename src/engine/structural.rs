//! Wraps structural changes in the hooks that they trigger, and extends despawns to descendants.

use std::mem;

use hashbrown::HashSet;

use super::Engine;
use crate::commands::StructuralChange;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::EntityRef;
use crate::subsystem::HookKind;
use crate::world::EntityStorage;

impl Engine {
    /// Runs a direct call that returns no `Result`, and flushes what its hooks queue. The next `step`
    /// returns their errors.
    pub(super) fn direct_call<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        if self.hooks.is_empty() {
            return call(self);
        }
        self.call_and_defer_errors(call)
    }

    /// Like `direct_call`, for a call that sends events, and so runs users' code even without hooks.
    pub(super) fn call_and_defer_errors<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        let result = self.call_and_flush(call);
        self.deferred_errors.absorb(&mut self.errors);
        result
    }

    /// Changes one entity in a direct call, and returns the hooks' errors. The change stands even if
    /// a hook fails. `apply` returns `None` if the entity is dead.
    #[inline(never)]
    pub(crate) fn change_entity<R>(
        &mut self,
        id: EntityId,
        change: StructuralChange,
        apply: impl FnOnce(&mut EntityStorage) -> Option<R>,
    ) -> Result<R, Error> {
        let call = |engine: &mut Self| {
            engine.with_hooks(id, change, |engine| apply(&mut engine.world.storage))
        };
        let result = if self.hooks.is_empty() { call(self) } else { self.call_and_flush(call) };
        self.errors.take()?;
        result.ok_or(Error::DeadEntity { id })
    }

    fn call_and_flush<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        self.guarded(|engine| {
            let result = call(engine);
            engine.flush();
            result
        })
    }

    #[inline]
    pub(super) fn runs_hooks(&self) -> bool {
        !self.hooks.is_empty() && !self.over_event_limit
    }

    /// Runs the exit hooks of `change`, then `apply`, which makes it, and then its enter hooks.
    pub(crate) fn with_hooks<R>(
        &mut self,
        id: EntityId,
        change: StructuralChange,
        apply: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let added;
        let change = match change {
            StructuralChange::Add(component, requires @ [_, ..]) if self.runs_hooks() => {
                added = self.world.storage.missing_with_required(id, component, requires);
                StructuralChange::AddAll(&added)
            }
            _ => change,
        };
        let inverse =
            if self.runs_hooks() { change.inverse(&self.world.storage, id) } else { None };
        let Some(inverse) = inverse else {
            return apply(self);
        };
        self.run_hooks(HookKind::Exit, id, change);
        let result = apply(self);
        self.run_hooks(HookKind::Enter, id, inverse);
        result
    }

    /// Runs the enter hooks of entities that have all just been spawned.
    pub(super) fn run_spawn_hooks(&mut self, ids: &[EntityId]) {
        if self.runs_hooks() {
            for &id in ids {
                self.run_hooks(HookKind::Enter, id, StructuralChange::Despawn);
            }
        }
    }

    /// Runs the exit hooks of entities that are about to be despawned.
    pub(super) fn run_despawn_hooks(&mut self, ids: &[EntityId]) {
        if self.runs_hooks() {
            for &id in ids {
                self.commands.flags.mark_doomed(id);
            }
            for &id in ids {
                self.run_hooks(HookKind::Exit, id, StructuralChange::Despawn);
            }
            self.world.storage.orphan_links_to(ids);
        }
    }

    fn run_hooks(&mut self, kind: HookKind, id: EntityId, change: StructuralChange) {
        let (delivery, _, hooks) = self.delivery();
        hooks.run(kind, id, change, delivery);
    }

    /// Despawns entities and their descendants. All exit hooks run before the first is removed.
    pub(super) fn despawn_trees(&mut self, roots: &[EntityId]) {
        let mut doomed = mem::take(&mut self.despawn_buffer);
        let structure = &self.world.storage.structure;
        let may_overlap = roots.len() > 1 && !structure.hierarchy.is_empty();
        let mut seen = HashSet::new();
        for &root in roots.iter().filter(|&&root| structure.locate(root).is_some()) {
            // A child whose death event is still queued stays for it. Its own despawn follows.
            let waits = |id| id != root && self.commands.flags.of(id).has_death_event;
            structure.hierarchy.append_tree(root, &mut doomed, |id| {
                !waits(id) && (!may_overlap || seen.insert(id))
            });
        }
        self.follow_links(&mut doomed);
        self.run_despawn_hooks(&doomed);
        // In reverse, so that no row is moved only to be removed.
        self.world.storage.despawn_all(doomed.drain(..).rev(), drop);
        self.despawn_buffer = doomed;
    }

    /// Returns the entities that `keep` rejects.
    pub(super) fn rejected_by(&self, keep: &mut dyn FnMut(EntityRef) -> bool) -> Vec<EntityId> {
        self.ids().filter(|&id| !self.entity(id).is_some_and(&mut *keep)).collect()
    }

    /// Detaches the entities that are not doomed from the parents and targets that are.
    pub(super) fn detach_survivors(&mut self, doomed: &[EntityId]) {
        self.unlink_survivors(doomed);
        for (child, _) in self.riders(doomed) {
            self.world.storage.structure.hierarchy.link(child, None);
        }
    }

    /// Returns each entity that is not doomed with its parent, if that is.
    pub(super) fn riders(&self, doomed: &[EntityId]) -> Vec<(EntityId, EntityId)> {
        let hierarchy = &self.world.storage.structure.hierarchy;
        if hierarchy.is_empty() {
            return Vec::new();
        }
        let is_doomed: HashSet<_> = doomed.iter().collect();
        let links =
            doomed.iter().flat_map(|&id| hierarchy.children(id).map(move |child| (child, id)));
        links.filter(|(child, _)| !is_doomed.contains(child)).collect()
    }
}
