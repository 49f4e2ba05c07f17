//! A relation's links by target. It is derived from the store's values, and is not part of the state.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::id::EntityId;

/// What the despawn of a relation's target does.
#[derive(Clone, Copy, PartialEq)]
pub enum OnTargetDespawn {
    /// The source loses the component.
    RemoveLink,
    /// The source is despawned too.
    DespawnSource,
}

#[derive(Default)]
pub struct LinkIndex {
    targets: HashMap<EntityId, EntityId>,
    /// Pairs of target and source.
    links: BTreeSet<(EntityId, EntityId)>,
    /// The sources that were written since the last update, or `None` if any may have been.
    pub stale: Option<Vec<EntityId>>,
    /// The sources whose target was not alive when their link was indexed.
    pub orphans: BTreeSet<EntityId>,
}

impl LinkIndex {
    pub(super) fn mark_stale(&mut self, source: EntityId) {
        match &mut self.stale {
            // Beyond this length, it is cheaper to index all links again.
            Some(stale) if stale.len() < self.targets.len() + 64 => stale.push(source),
            _ => self.mark_all_stale(),
        }
    }

    pub fn mark_all_stale(&mut self) {
        self.stale = None;
    }

    pub fn clear(&mut self) {
        self.targets.clear();
        self.links.clear();
        self.orphans.clear();
    }

    pub fn set(&mut self, source: EntityId, target: Option<EntityId>) {
        let old = match target {
            Some(target) => self.targets.insert(source, target),
            None => self.targets.remove(&source),
        };
        if old != target {
            if let Some(old) = old {
                self.links.remove(&(old, source));
            }
            self.links.extend(target.map(|target| (target, source)));
        }
    }

    pub fn target(&self, source: EntityId) -> Option<EntityId> {
        self.targets.get(&source).copied()
    }

    /// Iterates over the entities that link to `target`, in the order of their ids.
    pub fn sources(&self, target: EntityId) -> impl Iterator<Item = EntityId> {
        let links = self.links.range((target, EntityId::first(0))..);
        links.take_while(move |link| link.0 == target).map(|link| link.1)
    }
}
