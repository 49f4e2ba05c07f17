//! The edits that a page or a script can ask for.

use std::collections::HashSet;

use serde::Deserialize;
use venus_2d::prelude::*;

const MOST_CELLS: usize = 1 << 18;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    label: Option<String>,
    commands: Vec<Command>,
    /// Layers that no new entity may land on.
    #[serde(default)]
    closed: Vec<i32>,
}

/// Values are JSON in a string, which no reader on the way can round.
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

    /// Returns the entities that it made.
    pub fn apply(self, engine: &mut Engine) -> Result<Vec<EntityId>> {
        let mut made = Vec::new();
        self.commands.into_iter().try_for_each(|command| command.apply(engine, &mut made))?;
        let mut layers = made.iter().filter_map(|&id| Some(engine.entity(id)?.layer()));
        match layers.find(|layer| self.closed.contains(layer)) {
            Some(layer) => bail!("layer {layer} is locked or hidden: open it, or pick another"),
            None => Ok(made),
        }
    }
}

impl Command {
    fn apply(self, engine: &mut Engine, made: &mut Vec<EntityId>) -> Result<()> {
        match self {
            Self::Spawn { prefab, name, layer, at } => {
                let mut prefab = prefab.as_deref().map_or_else(Prefab::new, Prefab::from);
                prefab = layer.into_iter().fold(prefab, Prefab::on_layer);
                if let Some(at) = at {
                    ensure!(at.is_finite(), "{at} is no position");
                    prefab = prefab.set_json("2d:transform.position", serde_json::json!(at));
                }
                let id = engine.spawn_prefab(prefab)?;
                made.push(id);
                name.map_or(Ok(()), |name| engine.set_name(id, &name))?;
            }
            Self::Duplicate { ids, by } => {
                for id in topmost(engine, ids)? {
                    made.push(engine.clone_entity(id)?);
                    by.map_or(Ok(()), |by| shift(engine, made[made.len() - 1], by))?;
                }
            }
            Self::Delete { ids } => {
                topmost(engine, ids)?.into_iter().for_each(|id| _ = engine.despawn(id))
            }
            Self::Move { ids, by } => {
                topmost(engine, ids)?.into_iter().try_for_each(|id| shift(engine, id, by))?
            }
            Self::SetLayer { ids, layer } => {
                ids.into_iter().try_for_each(|id| engine.set_layer(id, layer))?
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
                ensure!(cells.len() <= MOST_CELLS, "paint at most {MOST_CELLS} cells at once");
                let tile: Tile = tile.parse().map_err(|why: String| anyhow!(why))?;
                let map = engine
                    .get_mut::<TileMap>(id)
                    .with_context(|| format!("entity {id} has no tile map"))?;
                let count: u32 = map.tilesets.iter().map(|tileset| u32::from(tileset.count)).sum();
                ensure!(
                    u32::from(tile.number) <= count,
                    "there is no tile {}: the map's tilesets have {count}",
                    tile.number
                );
                cells.into_iter().for_each(|cell| map.set(cell, tile));
            }
        }
        Ok(())
    }
}

/// Those with no ancestor among them, each once: children go with their parents anyway.
fn topmost(engine: &Engine, mut ids: Vec<EntityId>) -> Result<Vec<EntityId>> {
    if let Some(dead) = ids.iter().find(|&&id| !engine.contains(id)) {
        bail!("there is no entity {dead}");
    }
    let (all, mut seen): (HashSet<_>, HashSet<_>) = (ids.iter().copied().collect(), HashSet::new());
    let ancestors = |id| std::iter::successors(engine.parent(id), |&id| engine.parent(id));
    ids.retain(|&id| seen.insert(id) && ancestors(id).all(|ancestor| !all.contains(&ancestor)));
    Ok(ids)
}

fn frame_of(engine: &Engine, id: EntityId) -> Transform {
    engine.parent(id).map(|parent| Transform::in_world(engine, parent)).unwrap_or_default()
}

/// `by` is along the world's axes.
fn shift(engine: &mut Engine, id: EntityId, by: Vec2) -> Result<()> {
    ensure!(by.is_finite(), "{by} is no distance");
    let by = frame_of(engine, id).with_position(Vec2::ZERO).unapply(by);
    engine.get_mut::<Transform>(id).into_iter().for_each(|place| place.position += by);
    Ok(())
}

/// It stays where it is in the world.
fn reparent(engine: &mut Engine, id: EntityId, parent: Option<EntityId>) -> Result<()> {
    let Transform { position, rotation, scale, .. } = Transform::in_world(engine, id);
    engine.set_parent(id, parent)?;
    let frame = frame_of(engine, id);
    if let Some(place) = engine.get_mut::<Transform>(id) {
        place.position = frame.unapply(position);
        (place.rotation, place.scale) = (rotation - frame.rotation, scale / frame.scale);
    }
    Ok(())
}
