//! What a despawn does to the entities that link to the despawned one through a relation.

use hashbrown::HashSet;

use super::Engine;
use crate::commands::StructuralChange;
use crate::component::OnTargetDespawn;
use crate::entity::EntityId;
use crate::world::Link;

impl Engine {
    /// Appends to `doomed` the entities that must go with it, and removes the other links to it.
    pub(super) fn follow_links(&mut self, doomed: &mut Vec<EntityId>) {
        let mut links = self.world.storage.links_to(doomed);
        if links.is_empty() {
            return;
        }
        let (mut is_doomed, mut cut): (HashSet<_>, _) =
            (doomed.iter().copied().collect(), Vec::new());
        while !links.is_empty() {
            let start = doomed.len();
            for link in links {
                if link.on_target_despawn == OnTargetDespawn::RemoveLink {
                    cut.push(link);
                    continue;
                }
                // An entity whose death event is still queued stays for it. Its own despawn follows.
                self.world.storage.structure.hierarchy.append_tree(link.source, doomed, |id| {
                    !self.commands.flags.of(id).has_death_event && is_doomed.insert(id)
                });
            }
            links = self.world.storage.links_to(&doomed[start..]);
        }
        self.remove_links(&cut, &is_doomed);
    }

    /// Removes every link to `doomed` from the other entities, which then outlive it.
    pub(super) fn unlink_survivors(&mut self, doomed: &[EntityId]) {
        let links = self.world.storage.links_to(doomed);
        if !links.is_empty() {
            self.remove_links(&links, &doomed.iter().copied().collect());
        }
    }

    pub(super) fn remove_links(&mut self, links: &[Link], doomed: &HashSet<EntityId>) {
        for &link in links.iter().filter(|link| !doomed.contains(&link.source)) {
            // An earlier link's hook may have given this one another target.
            if self.world.storage.target(link).is_some_and(|target| doomed.contains(&target)) {
                self.remove_link(link);
            }
        }
    }

    fn remove_link(&mut self, Link { source, relation, .. }: Link) {
        self.with_hooks(source, StructuralChange::Remove(relation), |engine| {
            engine.world.storage.discard(source, relation)
        });
    }

    /// Treats the links whose target was dead already as if it had just been despawned. A queued spawn
    /// or add can make one, when its target's despawn is earlier in the queue.
    pub(super) fn clear_orphaned_links(&mut self) {
        for link in self.world.storage.take_orphaned_links() {
            match link.on_target_despawn {
                _ if self.world.storage.target(link).is_some_and(|id| self.is_reserved(id)) => {}
                OnTargetDespawn::RemoveLink => self.remove_link(link),
                OnTargetDespawn::DespawnSource => self.despawn_trees(&[link.source]),
            }
        }
        self.flush();
    }
}
