//! The model of structural changes, with their requirements, relations and hooks.

use std::collections::{BTreeMap, BTreeSet};

use super::operation::{Form, HOOKS, Hook};
use super::predict::Model;
use super::value::{Data, Kind, RELATIONS, Value};
use super::world::Record;
use crate::common::*;

/// Returns all that a kind requires, directly or not.
pub fn required_by(kind: Kind) -> &'static [Kind] {
    match kind {
        Kind::Knight | Kind::Armor | Kind::Strap => {
            &[Kind::Armor, Kind::Strap, Kind::Hearts, Kind::Mark]
        }
        _ => &[],
    }
}

fn matches(hook: Hook, record: &Record) -> bool {
    match hook {
        Hook::Armed => record.has(Kind::Armor) && record.has(Kind::Mark),
        Hook::Heartless => record.has(Kind::Knight) && !record.has(Kind::Hearts),
        Hook::Aiming => record.has(Kind::Aims),
    }
}

impl Model {
    /// Spawns, replaces or despawns an entity in one move, and runs the hooks that can tell.
    fn put(&mut self, id: EntityId, record: Option<Record>) {
        let old = self.world.records.remove(&id);
        for hook in [Hook::Armed, Hook::Heartless, Hook::Aiming] {
            let [before, after] =
                [&old, &record].map(|side| side.as_ref().is_some_and(|it| matches(hook, it)));
            if before == after || !self.setup.hooks {
                continue;
            }
            if self.world.removed_handlers.contains(HOOKS) {
                self.coverage.count("hook removed");
            } else {
                self.coverage.count(format!("hook {hook:?}"));
                self.report.hook_calls.push((id, hook, after));
            }
        }
        match record {
            Some(record) => _ = self.world.records.insert(id, record),
            None => self.world.dead.push(id),
        }
    }

    /// Gives `record` the values, and then the defaults that they require.
    pub fn fill(&mut self, record: &mut Record, values: &[Value], cause: &str) {
        for &(kind, data) in values {
            let mut cell = self.world.new_cell(data);
            if let Some(old) = record.cells.get(&kind) {
                self.coverage.count("value replaced");
                cell.added = old.added;
            }
            record.cells.insert(kind, cell);
        }
        for &required in values.iter().flat_map(|&(kind, _)| required_by(kind)) {
            if record.has(required) {
                let is_given = record.get(required) != Some(Data::Number(0));
                self.coverage.count_if(is_given, "given value wins");
            } else {
                self.coverage.count(format!("requirement of {cause}"));
                record.cells.insert(required, self.world.new_cell(Data::Number(0)));
            }
        }
    }

    pub fn spawn(&mut self, form: Form, values: &[Value]) {
        let inherited = (form == Form::Prefab).then_some((Kind::Knight, Data::Number(7)));
        let values: Vec<_> = inherited.into_iter().chain(values.iter().copied()).collect();
        let (id, mut record) = (self.new_id(), Record::default());
        self.fill(&mut record, &values, &format!("{form:?}"));
        self.put(id, Some(record));
    }

    pub fn add(&mut self, id: EntityId, value: Value) -> bool {
        let Some(mut record) = self.world.records.get(&id).cloned() else { return false };
        self.fill(&mut record, &[value], "Add");
        self.put(id, Some(record));
        true
    }

    pub fn remove(&mut self, id: EntityId, kind: Kind) -> bool {
        let Some(mut record) = self.world.records.get(&id).cloned() else { return false };
        let had = record.cells.remove(&kind).is_some();
        self.put(id, Some(record));
        had
    }

    pub fn set_parent(&mut self, id: EntityId, parent: EntityId) -> bool {
        let world = &mut self.world;
        let is_valid =
            world.contains(id) && world.contains(parent) && !world.lineage(parent).contains(&id);
        if is_valid {
            world.records.get_mut(&id).unwrap().parent = Some(parent);
        }
        is_valid
    }

    /// Despawns the entities, and all that parents and owners take with them.
    pub fn despawn(&mut self, roots: &[EntityId]) {
        let mut doomed: BTreeSet<_> = roots.iter().copied().collect();
        while let Some((&id, record)) = self.world.records.iter().find(|(id, record)| {
            let mut holders = [record.parent, record.target(Kind::OwnedBy)].into_iter().flatten();
            !doomed.contains(id) && holders.any(|holder| doomed.contains(&holder))
        }) {
            match record.parent.filter(|parent| doomed.contains(parent)) {
                Some(parent) => {
                    let is_source = !self.world.lineage(parent).iter().any(|id| roots.contains(id));
                    self.coverage.count_if(is_source, "child of a source despawned");
                }
                None => self.coverage.count("source despawned"),
            }
            doomed.insert(id);
        }
        self.despawn_only(&Vec::from_iter(doomed));
    }

    /// Despawns just these entities. The others lose their parents and links among them.
    pub fn despawn_only(&mut self, doomed: &[EntityId]) {
        for &id in doomed {
            if self.world.contains(id) {
                self.put(id, None);
            }
        }
        let is_doomed = |id: Option<EntityId>| id.is_some_and(|id| doomed.contains(&id));
        for (relation, case) in
            RELATIONS.into_iter().zip(["link dropped", "source outlives its target"])
        {
            for id in self.world.ids_where(|record| is_doomed(record.target(relation))) {
                self.coverage.count(case);
                self.remove(id, relation);
            }
        }
        for record in self.world.records.values_mut() {
            record.parent.take_if(|parent| doomed.contains(parent));
        }
    }

    /// A link that was made to a dead entity lasts until the end of a tick.
    pub fn clear_orphans(&mut self) {
        for relation in RELATIONS {
            let is_dead = |target| target != EntityId::NONE && !self.world.contains(target);
            for id in self.world.ids_where(|record| record.target(relation).is_some_and(is_dead)) {
                self.coverage.count(format!("orphaned {relation:?}"));
                match relation {
                    Kind::Aims => _ = self.remove(id, relation),
                    _ => self.despawn(&[id]),
                }
            }
        }
    }

    pub fn duplicate(&mut self, root: EntityId) -> bool {
        if !self.world.contains(root) {
            return false;
        }
        let is_below = |id: &EntityId| self.world.lineage(*id)[1..].contains(&root);
        let descendants = self.world.records.keys().copied().filter(is_below);
        self.copy(&[root].into_iter().chain(descendants).collect::<Vec<_>>(), false);
        true
    }

    /// Copies entities. Parents and links among them follow. A scene cuts the others.
    pub fn copy(&mut self, originals: &[EntityId], is_scene: bool) {
        let copies: BTreeMap<_, _> = originals.iter().map(|&id| (id, self.new_id())).collect();
        for (original, &id) in &copies {
            let old = self.world.records[original].clone();
            let mut values: Vec<_> = old.cells.iter().map(|(&kind, it)| (kind, it.data)).collect();
            for (_, data) in &mut values {
                let Data::Target(target) = data else { continue };
                let case;
                (*target, case) = match copies.get(target) {
                    Some(&copy) => (copy, "link follows a copy"),
                    None if is_scene => (EntityId::NONE, "link dangles"),
                    None => (*target, "link stays"),
                };
                self.coverage.count(case);
            }
            let inside = old.parent.and_then(|parent| copies.get(&parent).copied());
            let parent = inside.or(old.parent.filter(|_| !is_scene));
            let mut record = Record { parent, ..Record::default() };
            if is_scene {
                self.fill(&mut record, &values, "a scene");
            } else {
                // Pinned: a clone lacks the requirements that its original has lost.
                let cells = values.iter().map(|&(kind, data)| (kind, self.world.new_cell(data)));
                record.cells = cells.collect();
            }
            self.put(id, Some(record));
        }
    }
}
