//! Finds what an entity inherits from its ancestors, in a time that doesn't grow with its depth.

use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::{Body, BodyKind};
use crate::transform::Transform;

/// Up to this depth, transforms are combined in the order of `Transform::in_world`, so the two
/// agree to the bit. What lies further up is computed once, and shared.
const WALK_LENGTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Ancestry {
    /// The entity's world transform.
    pub transform: Transform,
    /// The nearest ancestor with a kinematic or dynamic body.
    pub owner: Option<EntityId>,
    /// The topmost such ancestor.
    pub root: Option<EntityId>,
    /// The number of ancestors.
    pub depth: u32,
}

impl Ancestry {
    fn new(transform: Transform) -> Self {
        Self { transform, owner: None, root: None, depth: 0 }
    }

    fn within(self, outer: &Self) -> Self {
        Self {
            transform: self.transform.within(&outer.transform),
            owner: self.owner.or(outer.owner),
            root: outer.root.or(self.root),
            depth: self.depth + outer.depth,
        }
    }

    /// Adds `next` and its ancestors, and returns the first one that is beyond the walk's length.
    fn walk(&mut self, entities: &impl ReadEntities, mut next: EntityId) -> Option<EntityId> {
        for _ in 0..WALK_LENGTH {
            if let Some(outer) = entities.get::<Transform>(next) {
                self.transform = self.transform.within(outer);
            }
            if has_moving_body(entities, next) {
                (self.owner, self.root) = (self.owner.or(Some(next)), Some(next));
            }
            self.depth += 1;
            next = entities.parent(next)?;
        }
        Some(next)
    }
}

/// Remembers what distant ancestors pass on to their children. Make a new one when the world
/// changes.
#[derive(Default)]
pub struct Hierarchy(HashMap<EntityId, Ancestry>);

impl Hierarchy {
    #[inline(always)]
    pub fn ancestry(
        &mut self,
        entities: &impl ReadEntities,
        id: EntityId,
        local: Transform,
    ) -> Ancestry {
        match entities.parent(id) {
            None => Ancestry::new(local),
            Some(parent) => self.below(entities, parent, local),
        }
    }

    /// Like `ancestry`, for an entity that need not have a `Transform`.
    pub fn ancestry_of(&mut self, entities: &impl ReadEntities, id: EntityId) -> Ancestry {
        self.ancestry(entities, id, entities.get(id).copied().unwrap_or_default())
    }

    fn below(
        &mut self,
        entities: &impl ReadEntities,
        parent: EntityId,
        local: Transform,
    ) -> Ancestry {
        let mut own = Ancestry::new(local);
        let mut next = own.walk(entities, parent);
        let mut stretches = Vec::new();
        while let Some(start) = next.filter(|start| !self.0.contains_key(start)) {
            let mut stretch = Ancestry::new(Transform::default());
            next = stretch.walk(entities, start);
            stretches.push((start, stretch));
        }
        let mut outer = next.map(|known| self.0[&known]);
        for (start, stretch) in stretches.into_iter().rev() {
            let whole = outer.map_or(stretch, |outer| stretch.within(&outer));
            self.0.insert(start, whole);
            outer = Some(whole);
        }
        outer.map_or(own, |outer| own.within(&outer))
    }
}

pub fn has_moving_body(entities: &impl ReadEntities, id: EntityId) -> bool {
    entities.get::<Body>(id).is_some_and(|body| body.kind != BodyKind::Static)
}
