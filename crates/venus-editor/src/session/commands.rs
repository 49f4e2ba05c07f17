//! The edit commands that the page or a script can send.

use std::collections::HashSet;

use serde::Deserialize;
use venus_2d::prelude::*;

const MAX_PAINTED_CELLS: usize = 1 << 18;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    label: Option<String>,
    commands: Vec<Command>,
    /// The locked or hidden layers, on which no entity may be spawned.
    #[serde(default)]
    closed: Vec<i32>,
}

/// A component's value is JSON inside a string, so that no JSON reader on the way rounds its
/// numbers.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Command {
    Spawn { prefab: Option<String>, name: Option<String>, layer: Option<i32>, at: Option<Vec2> },
    Duplicate { ids: Vec<EntityId>, by: Option<Vec2> },
    Delete { ids: Vec<EntityId> },
    Move { ids: Vec<EntityId>, by: Vec2 },
    SetLayer { ids: Vec<EntityId>, layer: i32 },
    SetName { id: EntityId, name: String },
    SetParent { id: EntityId, parent: Option<EntityId> },
    Set { id: EntityId, path: String, json: String },
    Add { id: EntityId, component: String, json: String },
    Remove { id: EntityId, component: String },
    SetResource { path: String, json: String },
    Paint { id: EntityId, tile: String, cells: Vec<IVec2> },
}

impl Edit {
    pub fn label(&self) -> String {
        self.label.as_deref().unwrap_or("edit").chars().take(80).collect()
    }

    /// Applies the commands, and returns the entities that they spawned.
    pub fn apply(self, engine: &mut Engine) -> Result<Vec<EntityId>> {
        let mut spawned = Vec::new();
        for command in self.commands {
            command.apply(engine, &mut spawned)?;
        }
        let mut layers = spawned.iter().filter_map(|&id| Some(engine.entity(id)?.layer()));
        match layers.find(|layer| self.closed.contains(layer)) {
            Some(layer) => {
                bail!("layer {layer} is locked or hidden: unlock and show it, or pick another")
            }
            None => Ok(spawned),
        }
    }
}

impl Command {
    fn apply(self, engine: &mut Engine, spawned: &mut Vec<EntityId>) -> Result<()> {
        match self {
            Self::Spawn { prefab, name, layer, at } => {
                let mut prefab = prefab.as_deref().map_or_else(Prefab::new, Prefab::from);
                if let Some(layer) = layer {
                    prefab = prefab.on_layer(layer);
                }
                if let Some(at) = at {
                    ensure!(at.is_finite(), "the position {at} isn't finite");
                    prefab = prefab.set_json("2d:transform.position", serde_json::json!(at));
                }
                let id = engine.spawn_prefab(prefab)?;
                spawned.push(id);
                if let Some(name) = name {
                    engine.set_name(id, &name)?;
                }
            }
            Self::Duplicate { ids, by } => {
                for id in topmost(engine, ids)? {
                    let copy = engine.duplicate(id)?;
                    spawned.push(copy);
                    if let Some(by) = by {
                        translate(engine, copy, by)?;
                    }
                }
            }
            Self::Delete { ids } => {
                for id in topmost(engine, ids)? {
                    engine.despawn(id);
                }
            }
            Self::Move { ids, by } => {
                for id in topmost(engine, ids)? {
                    translate(engine, id, by)?;
                }
            }
            Self::SetLayer { ids, layer } => {
                for id in ids {
                    engine.set_layer(id, layer)?;
                }
            }
            Self::SetName { id, name } => engine.set_name(id, &name)?,
            Self::SetParent { id, parent } => reparent(engine, id, parent)?,
            Self::Set { id, path, json } => engine.set_json(id, &path, &json)?,
            Self::Add { id, component, json } => engine.add_json(id, &component, &json)?,
            Self::Remove { id, component } => {
                ensure!(engine.remove_named(id, &component)?, "entity {id} has no {component:?}")
            }
            Self::SetResource { path, json } => engine.set_resource_json(&path, &json)?,
            Self::Paint { id, tile, cells } => {
                ensure!(
                    cells.len() <= MAX_PAINTED_CELLS,
                    "paint at most {MAX_PAINTED_CELLS} cells at once"
                );
                let tile: Tile = tile.parse().map_err(|reason: String| anyhow!(reason))?;
                let map = engine
                    .get_mut::<TileMap>(id)
                    .with_context(|| format!("entity {id} has no tile map"))?;
                let count: u32 = map.tilesets.iter().map(|tileset| u32::from(tileset.count)).sum();
                ensure!(
                    u32::from(tile.number) <= count,
                    "there is no tile {}: the map's tilesets have {count} tiles",
                    tile.number
                );
                for cell in cells {
                    map.set(cell, tile);
                }
            }
        }
        Ok(())
    }
}

/// Returns the ids that have no ancestor in the list, without duplicates. Children follow their
/// parents anyway.
fn topmost(engine: &Engine, mut ids: Vec<EntityId>) -> Result<Vec<EntityId>> {
    if let Some(dead) = ids.iter().find(|&&id| !engine.contains(id)) {
        bail!("there is no entity {dead}");
    }
    let (all, mut seen): (HashSet<_>, HashSet<_>) = (ids.iter().copied().collect(), HashSet::new());
    let ancestors = |id| std::iter::successors(engine.parent(id), |&id| engine.parent(id));
    ids.retain(|&id| seen.insert(id) && ancestors(id).all(|ancestor| !all.contains(&ancestor)));
    Ok(ids)
}

fn parent_transform(engine: &Engine, id: EntityId) -> Transform {
    engine.parent(id).map(|parent| Transform::in_world(engine, parent)).unwrap_or_default()
}

/// Moves an entity by an offset in world space.
fn translate(engine: &mut Engine, id: EntityId, by: Vec2) -> Result<()> {
    ensure!(by.is_finite(), "the offset {by} isn't finite");
    let by = parent_transform(engine, id).with_position(Vec2::ZERO).unapply(by);
    if let Some(transform) = engine.get_mut::<Transform>(id) {
        transform.position += by;
    }
    Ok(())
}

/// Changes an entity's parent, and keeps its world transform.
fn reparent(engine: &mut Engine, id: EntityId, parent: Option<EntityId>) -> Result<()> {
    let Transform { position, rotation, scale, .. } = Transform::in_world(engine, id);
    engine.set_parent(id, parent)?;
    let parent_space = parent_transform(engine, id);
    if let Some(transform) = engine.get_mut::<Transform>(id) {
        transform.position = parent_space.unapply(position);
        transform.rotation = rotation - parent_space.rotation;
        transform.scale = scale / parent_space.scale;
    }
    Ok(())
}
