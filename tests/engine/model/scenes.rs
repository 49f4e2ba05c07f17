//! The model of saving and spawning scenes.

use std::collections::BTreeMap;

use super::hooks::Moment;
use super::operation::{Outcome, Placement};
use super::predict::Model;
use super::record::{Kind, Record, Value};
use crate::common::*;

/// The entities of a scene, in the file's order and with their saved ids.
pub type SceneFile = Vec<(EntityId, Record)>;

impl Model {
    /// A scene is in iteration order, and leaves out a link to a parent that it doesn't hold.
    pub fn save_scene(&mut self, ids: &[EntityId]) -> Outcome {
        if !ids.iter().all(|&id| self.world.contains(id)) {
            return Outcome::DeadEntity;
        }
        let saved = self.world.saved();
        self.scene_file.clear();
        for id in saved.order().into_iter().filter(|id| ids.contains(id)) {
            let mut record = saved.records[&id].clone();
            record.parent.take_if(|parent| !ids.contains(parent));
            self.scene_file.push((id, record));
        }
        Outcome::Done
    }

    pub fn spawn_scene(&mut self, placement: &Placement) -> Outcome {
        let bound = placement.bind.map(|(_, id)| id);
        if bound.is_some_and(|id| !self.world.contains(id)) {
            return Outcome::DeadEntity;
        }
        let entities = self.instantiate(placement);
        let (replaced, spawned): (Vec<_>, Vec<_>) =
            entities.into_iter().partition(|&(id, _)| Some(id) == bound);

        if let Some(kept) = &placement.replace_all_but {
            let trees = kept.iter().chain(&bound).flat_map(|&id| self.world.tree(id));
            self.retain(&trees.collect::<Vec<_>>());
            self.coverage.count("level changed");
        }
        self.scene = spawned.iter().map(|&(id, _)| id).collect();
        for (id, record) in spawned {
            self.coverage.count_if(record.parent.is_some(), "scene entity with a parent");
            self.world.insert(id, record);
        }
        // Pinned: the bound entity's hooks come first, and then the others' in the file's order.
        if let Some((id, first)) = replaced.first() {
            self.coverage.count("bound entity replaces one of the file");
            if let Some(&a) = first.values.get(&Kind::A).filter(|_| placement.adopt_a) {
                self.coverage.count("component adopted");
                self.change(*id, |record| record.set(a));
            }
        }
        for id in self.scene.clone() {
            self.run_hooks(Moment::Enter, id, None);
        }
        Outcome::Spawned(self.scene.clone())
    }

    /// Returns the file's entities with their new ids, layers, parents and references.
    fn instantiate(&mut self, placement: &Placement) -> SceneFile {
        let mut new_ids = self.assign_ids(placement);
        let lowest = self.scene_file.iter().map(|(_, record)| record.layer).min().unwrap_or(0);
        let mut entities = self.scene_file.clone();
        for (id, record) in &mut entities {
            *id = new_ids[id];
            record.layer += placement.layer.map_or(0, |layer| layer - lowest);
            record.parent = record.parent.map(|parent| new_ids[&parent]);
            if let Some(target) = record.link().filter(|&target| target != EntityId::NONE) {
                let is_inside = self.scene_file.iter().any(|&(id, _)| id == target);
                self.coverage.count(if is_inside { "reference follows" } else { "reference dies" });
                // Pinned: never-live ids are numbered in the file's order.
                let target = new_ids.entry(target).or_insert_with(|| self.world.ids.never_live());
                record.set(Value::Link(Link(*target)));
            }
        }
        entities
    }

    /// Maps each saved id to a new one, or to the live entity that is bound to its name.
    fn assign_ids(&mut self, placement: &Placement) -> BTreeMap<EntityId, EntityId> {
        let (mut new_ids, mut unbound) = (BTreeMap::new(), Vec::new());
        for (saved, record) in &self.scene_file {
            match placement.bind {
                Some((name, live)) if record.name.as_deref() == Some(name) => {
                    new_ids.insert(*saved, live);
                }
                _ => unbound.push(*saved),
            }
        }
        // Pinned: the new ids are in the order of the saved ones, so that children keep theirs.
        let mut allocated = self.world.ids.allocate_many(unbound.len());
        allocated.sort();
        unbound.sort();
        new_ids.extend(unbound.into_iter().zip(allocated));
        new_ids
    }
}
