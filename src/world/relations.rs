//! Finds a relation's links by their target.
//!
//! A link is an ordinary component, so saves, scenes and undo need to know nothing about it. Its
//! store notes which values were written, and the next look-up indexes those again.

use std::sync::MutexGuard;

use super::{EntityStorage, Stores, Structure};
use crate::component::{ComponentId, LinkIndex, OnTargetDespawn};
use crate::entity::EntityId;
use crate::sort::sort_by_key;

/// One entity's value of a relation.
#[derive(Clone, Copy)]
pub struct Link {
    pub source: EntityId,
    pub relation: ComponentId,
    pub on_target_despawn: OnTargetDespawn,
}

impl Stores {
    /// Returns a relation's index, after bringing it up to date.
    pub fn link_index(
        &self,
        relation: ComponentId,
        structure: &Structure,
    ) -> Option<MutexGuard<'_, LinkIndex>> {
        let store = self.find(relation)?;
        let mut index = store.watchers()?.links()?;
        let mut stale = index.stale.take().unwrap_or_else(|| {
            index.clear();
            structure.rows_with_value(store).map(|location| location.id).collect()
        });
        for source in stale.drain(..) {
            let value = structure.locate(source).and_then(|location| store.value(location));
            let target = value.and_then(|value| value.__target());
            index.set(source, target);
            if target.is_some_and(|target| is_despawned(structure, target)) {
                index.orphans.insert(source);
            }
        }
        index.stale = Some(stale);
        Some(index)
    }

    /// Call this when entities may have gone without a despawn, as in an undo.
    pub fn mark_links_stale(&self) {
        for &relation in &self.relations {
            if let Some(mut index) = self.get(relation).watchers().and_then(|all| all.links()) {
                index.mark_all_stale();
            }
        }
    }
}

/// A dangling id never named an entity of this world, so it is a placeholder and not a dead target.
fn is_despawned(structure: &Structure, target: EntityId) -> bool {
    !target.is_dangling() && structure.locate(target).is_none()
}

impl EntityStorage {
    /// Returns whether a despawn can affect other entities.
    #[inline(always)]
    pub(crate) fn has_links(&self) -> bool {
        !(self.structure.hierarchy.is_empty() && self.stores.relations.is_empty())
    }

    pub(crate) fn target(&self, link: Link) -> Option<EntityId> {
        self.value(link.source, link.relation)?.__target()
    }

    /// Returns the links to any of `targets`.
    pub(crate) fn links_to(&self, targets: &[EntityId]) -> Vec<Link> {
        self.find_links(|index, found| {
            for &target in targets {
                index.sources(target).for_each(&mut *found);
            }
        })
    }

    /// Notes the links that are left to entities whose despawn has begun. A hook may have made them.
    pub(crate) fn orphan_links_to(&self, doomed: &[EntityId]) {
        self.find_links(|index, _| {
            let sources: Vec<_> = doomed.iter().flat_map(|&id| index.sources(id)).collect();
            index.orphans.extend(sources);
        });
    }

    /// Returns the links that were made to an entity after its despawn, each only once.
    pub(crate) fn take_orphaned_links(&self) -> Vec<Link> {
        self.find_links(|index, found| {
            for source in std::mem::take(&mut index.orphans) {
                if index.target(source).is_some_and(|id| is_despawned(&self.structure, id)) {
                    found(source);
                }
            }
        })
    }

    /// Returns the links that `search` finds in each index, by source and then by relation name.
    fn find_links(&self, search: impl Fn(&mut LinkIndex, &mut dyn FnMut(EntityId))) -> Vec<Link> {
        let mut links = Vec::new();
        for &relation in &self.stores.relations {
            let index = self.stores.link_index(relation, &self.structure);
            let policy = self.stores.get(relation).descriptor().relation;
            let (mut index, on_target_despawn) = index.zip(policy).expect("it is a relation");
            search(&mut index, &mut |source| {
                links.push(Link { source, relation, on_target_despawn })
            });
        }
        sort_by_key(&mut links, |link| (link.source, self.stores.sort_key(link.relation)));
        links
    }
}
