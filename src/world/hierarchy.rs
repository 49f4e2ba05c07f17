//! The hierarchy of parents and children. No link refers to a dead entity, and the links form no
//! cycle.

use std::collections::BTreeSet;

use anyhow::ensure;
use hashbrown::HashMap;

use crate::entity::EntityId;

#[derive(Default)]
pub struct Hierarchy {
    parents: HashMap<EntityId, EntityId>,
    /// Pairs of parent and child. Children are thus in id order, which a save doesn't need to
    /// record.
    links: BTreeSet<(EntityId, EntityId)>,
}

impl Hierarchy {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    #[inline]
    pub fn parent(&self, child: EntityId) -> Option<EntityId> {
        self.parents.get(&child).copied()
    }

    pub fn children(&self, parent: EntityId) -> impl Iterator<Item = EntityId> + use<'_> {
        let links = self.links.range((parent, EntityId::first(0))..);
        links.take_while(move |link| link.0 == parent).map(|link| link.1)
    }

    /// Iterates over `root` and its descendants, each before its children.
    pub fn tree(&self, root: EntityId) -> impl Iterator<Item = EntityId> + use<'_> {
        let mut stack = Vec::new();
        std::iter::successors(Some(root), move |&last| {
            stack.push(self.children(last));
            loop {
                match stack.last_mut()?.next() {
                    None => stack.pop(),
                    next => return next,
                };
            }
        })
    }

    pub fn would_close_cycle(&self, child: EntityId, parent: EntityId) -> bool {
        // If `child` is an ancestor of `parent`, its subtree is at least as large as the path up to
        // it. So the search can stop when either iterator ends.
        let ancestors = std::iter::successors(Some(parent), |&id| self.parent(id));
        ancestors.zip(self.tree(child)).any(|(ancestor, _)| ancestor == child)
    }

    /// Sets or clears the parent of `child`. The caller must rule out cycles and dead entities.
    pub fn link(&mut self, child: EntityId, parent: Option<EntityId>) {
        if let Some(old) = self.parents.remove(&child) {
            self.links.remove(&(old, child));
        }
        if let Some(parent) = parent {
            self.parents.insert(child, parent);
            self.links.insert((parent, child));
        }
    }

    /// Removes the links to the entity's parent and children.
    pub(super) fn unlink_all(&mut self, id: EntityId) {
        self.link(id, None);
        while let Some(child) = { self.children(id).next() } {
            self.link(child, None);
        }
    }

    /// Appends `root` and its descendants to `into`, each after its children. It skips the subtree
    /// of any entity for which `visit` returns `false`.
    pub fn append_tree(
        &self,
        root: EntityId,
        into: &mut Vec<EntityId>,
        mut visit: impl FnMut(EntityId) -> bool,
    ) {
        let start = into.len();
        let (mut next, mut stack) = (Some(root), Vec::new());
        while let Some(id) = next {
            if visit(id) {
                into.push(id);
                stack.extend(self.children(id));
            }
            next = stack.pop();
        }
        into[start..].reverse();
    }

    /// Returns the arguments for the calls to `link` that would make this hierarchy equal to
    /// `other`.
    pub fn changes_to(&self, other: &Self) -> Vec<(EntityId, Option<EntityId>)> {
        if self.links == other.links {
            return Vec::new();
        }
        let children = self.links.symmetric_difference(&other.links).map(|link| link.1);
        children.map(|child| (child, other.parent(child))).collect()
    }

    pub(super) fn validate(&self, is_alive: impl Fn(EntityId) -> bool) -> anyhow::Result<()> {
        ensure!(self.links.len() == self.parents.len(), "`links` and `parents` differ in length");
        for &(parent, child) in &self.links {
            ensure!(is_alive(parent) && is_alive(child), "{parent} or its child {child} is dead");
            ensure!(self.parent(child) == Some(parent), "{child} doesn't know its parent {parent}");
            let mut ancestors = std::iter::successors(Some(parent), |&id| self.parent(id));
            ensure!(
                ancestors.nth(self.links.len()).is_none(),
                "the ancestors of {child} form a cycle"
            );
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.parents.clone_from(&source.parents);
        self.links.clone_from(&source.links);
    }
}
