//! Moves entities within the hierarchy, in world space.

use std::collections::HashSet;
use std::iter::successors;

use venus_2d::prelude::*;

pub fn ancestors(engine: &Engine, id: EntityId) -> impl Iterator<Item = EntityId> {
    successors(engine.parent(id), |&id| engine.parent(id))
}

/// Returns an entity and its descendants, each after its parent.
pub fn tree(engine: &Engine, root: EntityId) -> Vec<EntityId> {
    let (mut all, mut next) = (vec![root], 0);
    while let Some(&id) = all.get(next) {
        all.extend(engine.children(id));
        next += 1;
    }
    all
}

/// Returns the ids that have no ancestor in the list, without duplicates. Children follow their
/// parents anyway.
pub fn topmost(engine: &Engine, ids: &[EntityId]) -> Result<Vec<EntityId>> {
    if let Some(dead) = ids.iter().find(|&&id| !engine.contains(id)) {
        bail!("there is no entity {dead}");
    }
    let (all, mut seen): (HashSet<_>, HashSet<_>) = (ids.iter().copied().collect(), HashSet::new());
    let is_top = |&id: &EntityId| {
        seen.insert(id) && ancestors(engine, id).all(|ancestor| !all.contains(&ancestor))
    };
    Ok(ids.iter().copied().filter(is_top).collect())
}

pub fn parent_transform(engine: &Engine, id: EntityId) -> Transform {
    engine.parent(id).map(|parent| Transform::in_world(engine, parent)).unwrap_or_default()
}

/// Moves an entity by an offset in world space, and returns whether it has moved.
pub fn translate(engine: &mut Engine, id: EntityId, by: Vec2) -> Result<bool> {
    ensure!(by.is_finite(), "the offset {by} isn't finite");
    let by = parent_transform(engine, id).with_position(Vec2::ZERO).unapply(by);
    let Some(transform) = engine.get_mut::<Transform>(id) else { return Ok(false) };
    ensure!(by.is_finite(), "entity {id} can't be moved while its parent's scale is 0");
    let old = transform.position;
    transform.position += by;
    Ok(transform.position != old)
}

/// Changes an entity's parent, and keeps its world transform.
pub fn reparent(engine: &mut Engine, id: EntityId, parent: Option<EntityId>) -> Result<()> {
    let Transform { position, rotation, scale, .. } = Transform::in_world(engine, id);
    engine.set_parent(id, parent)?;
    let parent_space = parent_transform(engine, id);
    if let Some(transform) = engine.get_mut::<Transform>(id) {
        ensure!(
            parent_space.scale != 0.0,
            "the new parent's scale is 0, so entity {id} would lose its place"
        );
        transform.position = parent_space.unapply(position);
        transform.rotation = rotation - parent_space.rotation;
        transform.scale = scale / parent_space.scale;
    }
    Ok(())
}
