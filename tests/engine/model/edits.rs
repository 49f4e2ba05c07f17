//! The model of edits, of the hooks that they trigger, and of the command queue.

use std::collections::BTreeMap;
use std::mem;

use super::hooks::{HOOKS, HookCall, Moment};
use super::operation::{Edit, Outcome};
use super::predict::Model;
use super::record::{Record, Value};
use crate::common::*;

impl Model {
    /// Makes an edit at once. What its hooks queue takes effect before the call returns.
    pub fn edit_directly(&mut self, edit: &Edit) -> Outcome {
        if matches!(*edit, Edit::Clone(id) if !self.world.contains(id)) {
            return Outcome::DeadEntity;
        }
        let ids = self.world.ids.allocate_many(edit.new_ids());
        let outcome = self.apply(edit, &ids);
        self.coverage.count_edit("direct", edit, &outcome);
        self.flush();
        let has = |id, kind| self.world.records.get(&id).is_some_and(|record| record.has(kind));
        match (edit, outcome) {
            (&Edit::Add(id, value), Outcome::Done) if !has(id, value.kind()) => {
                Outcome::MissingComponent
            }
            (Edit::Despawn(_) | Edit::Remove(..), Outcome::DeadEntity) => Outcome::Nothing,
            (_, outcome) => outcome,
        }
    }

    /// Queues an edit, and returns its new ids at once.
    pub fn enqueue(&mut self, edit: &Edit) -> Vec<EntityId> {
        let ids = self.world.ids.allocate_many(edit.new_ids());
        if let Edit::SpawnBatch(layer, values, sparse) = edit {
            // Pinned: unlike a direct batch, a queued one runs hooks after each of its entities.
            for (&value, &id) in values.iter().zip(&ids) {
                self.queue.push((Edit::SpawnBatch(*layer, vec![value], *sparse), vec![id]));
            }
        } else {
            self.queue.push((edit.clone(), ids.clone()));
        }
        ids
    }

    /// Applies the queue in the order written, and returns its errors. What an item's hooks queue
    /// comes before the next item. A change to a dead entity is skipped.
    pub fn flush(&mut self) -> Vec<Outcome> {
        let mut errors = Vec::new();
        for (edit, ids) in mem::take(&mut self.queue) {
            let outcome = self.apply(&edit, &ids);
            self.coverage.count_edit("queued", &edit, &outcome);
            if outcome == Outcome::ParentCycle {
                errors.push(outcome);
            }
            errors.extend(self.flush());
        }
        errors
    }

    fn apply(&mut self, edit: &Edit, ids: &[EntityId]) -> Outcome {
        match *edit {
            Edit::Spawn(ref record) => {
                let outcome = self.spawn(ids, vec![Record { parent: None, ..record.clone() }]);
                if record.parent.is_some() {
                    self.flush();
                    self.set_parent(ids[0], record.parent);
                }
                outcome
            }
            Edit::SpawnBatch(layer, ref values, sparse) => {
                let values_of = |a| [Value::A(a)].into_iter().chain(sparse.map(Value::Sparse));
                self.spawn(ids, values.iter().map(|&a| Record::new(layer, values_of(a))).collect())
            }
            Edit::SpawnPrefab(ref instance) => self.spawn(ids, vec![instance.expected()]),
            Edit::Clone(id) => self.clone_tree(id, ids[0]),
            Edit::Despawn(id) if !self.world.contains(id) => Outcome::DeadEntity,
            Edit::Despawn(id) => self.despawn_trees(&[id]),
            Edit::Add(id, value) => self.change(id, |record| record.set(value)),
            Edit::Remove(id, kind) => {
                let mut removed = None;
                self.change(id, |record| removed = record.values.remove(&kind));
                removed.map_or(Outcome::Nothing, Outcome::Removed)
            }
            Edit::SetLayer(id, layer) => self.change(id, |record| record.layer = layer),
            Edit::SetName(id, name) => {
                self.change(id, |record| record.name = (!name.is_empty()).then(|| name.into()))
            }
            Edit::SetParent(id, parent) => self.set_parent(id, parent),
            Edit::ClearLayer(layer) => {
                let mut ids = self.world.order();
                ids.retain(|id| self.world.records[id].layer == layer);
                self.despawn_trees(&ids)
            }
            Edit::Retain(ref kept) => self.retain(kept),
        }
    }

    /// Enter hooks run once all the entities are in place.
    fn spawn(&mut self, ids: &[EntityId], records: Vec<Record>) -> Outcome {
        for (&id, record) in ids.iter().zip(records) {
            self.world.insert(id, record);
        }
        for &id in ids {
            self.run_hooks(Moment::Enter, id, None);
        }
        Outcome::Spawned(ids.to_vec())
    }

    /// A clone has the same parent, clones of the descendants, the same links and no name.
    fn clone_tree(&mut self, root: EntityId, clone: EntityId) -> Outcome {
        if !self.world.contains(root) {
            self.world.ids.release(clone);
            return Outcome::DeadEntity;
        }
        // Pinned: the root comes first. Its descendants follow by id, and their clones' ids ascend.
        let mut originals = self.world.tree(root);
        originals.sort_by_key(|&id| (id != root, id));
        let mut clones = self.world.ids.allocate_many(originals.len() - 1);
        clones.sort();
        clones.insert(0, clone);
        self.coverage.count_if(clones.len() > 1, "clone with descendants");

        let clone_of: BTreeMap<_, _> = originals.iter().zip(&clones).collect();
        let records = originals.iter().map(|id| {
            let record = self.world.records[id].clone();
            let parent = record.parent.map(|id| clone_of.get(&id).map_or(id, |&&clone| clone));
            Record { name: None, parent, ..record }
        });
        self.spawn(&clones, records.collect());
        Outcome::Spawned(vec![clone])
    }

    fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Outcome {
        match parent {
            Some(parent) if !self.world.contains(parent) => Outcome::DeadEntity,
            Some(parent) if self.world.tree(id).contains(&parent) => Outcome::ParentCycle,
            _ => self.change(id, |record| record.parent = parent),
        }
    }

    /// Runs the exit hooks, makes the change, and runs the enter hooks.
    pub fn change(&mut self, id: EntityId, change: impl FnOnce(&mut Record)) -> Outcome {
        let Some(before) = self.world.records.get(&id).cloned() else { return Outcome::DeadEntity };
        let mut after = before.clone();
        change(&mut after);
        self.run_hooks(Moment::Exit, id, Some(&after));
        self.world.replace(id, after);
        self.run_hooks(Moment::Enter, id, Some(&before));
        Outcome::Done
    }

    /// All exit hooks run before any entity is removed, children's before their parents'.
    pub fn despawn_trees(&mut self, roots: &[EntityId]) -> Outcome {
        // Pinned: hooks go root by root, siblings by id, and entities are removed in reverse.
        let mut doomed = Vec::new();
        for &root in roots.iter().filter(|&&root| self.world.contains(root)) {
            let mut tree = self.world.tree(root);
            tree.retain(|id| !doomed.contains(id));
            doomed.extend(tree);
        }
        self.coverage.count_if(doomed.iter().any(|id| !roots.contains(id)), "descendant despawned");
        for &id in &doomed {
            self.run_hooks(Moment::Exit, id, None);
        }
        for &id in doomed.iter().rev() {
            self.world.remove(id);
        }
        Outcome::Done
    }

    /// A kept entity stays even if its parent goes.
    pub fn retain(&mut self, kept: &[EntityId]) -> Outcome {
        for (id, record) in &mut self.world.records {
            if kept.contains(id) && record.parent.is_some_and(|parent| !kept.contains(&parent)) {
                record.parent = None;
                self.coverage.count("kept entity loses its parent");
            }
        }
        let mut others = self.world.order();
        others.retain(|id| !kept.contains(id));
        self.despawn_trees(&others)
    }

    /// The children of a taken entity stay.
    pub fn take(&mut self, id: EntityId) -> Outcome {
        if !self.world.contains(id) {
            return Outcome::Nothing;
        }
        self.coverage.count_if(!self.world.children(id).is_empty(), "parent taken");
        self.run_hooks(Moment::Exit, id, None);
        Outcome::Taken(Record { parent: None, ..self.world.remove(id) })
    }

    /// Calls the hooks that match the entity now, but not on the `other` side of the change.
    pub fn run_hooks(&mut self, moment: Moment, id: EntityId, other: Option<&Record>) {
        if !self.setup.hooks {
            return;
        }
        let record = self.world.records[&id].clone();
        for hook in HOOKS {
            if hook.matches(&record) && !other.is_some_and(|other| hook.matches(other)) {
                let world_len = self.world.records.len();
                let call = HookCall { hook, moment, id, record: record.clone(), world_len };
                self.coverage.count(format!("{moment:?} {hook:?}"));
                for edit in call.reaction(self.setup.parents) {
                    self.coverage.count(format!("{moment:?} hook queues an edit"));
                    self.enqueue(&edit);
                }
                self.hook_calls.push(call);
            }
        }
    }
}
