//! The edit commands that the page or a script can send.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use venus_2d::prelude::*;

use super::clipboard::Clipboard;
use super::closed::Closed;
use super::hierarchy::{reparent, topmost, translate, tree};
use super::list::{ensure_has_prefab, label};
use super::painting::{self, Area, Brush};
use super::references::{holders, holding_types, relink};
use crate::level::missing::TRANSFORM;
use crate::level::{Path, Pins};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    label: Option<String>,
    commands: Vec<Command>,
    /// The layers that are locked or hidden.
    #[serde(default)]
    closed: Vec<i32>,
    /// The entities that are locked or hidden on their own.
    #[serde(default)]
    closed_ids: Vec<EntityId>,
    /// Edits in a row that have the same text here are one undo step.
    pub merge: Option<String>,
}

/// What a command needs from the session.
pub struct Context<'s> {
    pub clipboard: &'s Clipboard,
    pub game_resources: &'s BTreeMap<String, String>,
    pub holding_types: &'s OnceCell<Vec<String>>,
    /// Whether the world will be loaded as a level, whose entities gain their required components.
    pub is_level: bool,
}

impl Context<'_> {
    fn holding_types(&self, engine: &Engine) -> &[String] {
        self.holding_types.get_or_init(|| holding_types(engine))
    }
}

#[derive(Default)]
pub struct Outcome {
    pub spawned: Vec<EntityId>,
    /// The components whose references the edit has left without their entities.
    pub broken: Vec<String>,
}

impl Outcome {
    fn note_broken(&mut self, engine: &Engine, holders: Vec<(EntityId, &str)>) {
        self.broken.extend(
            holders
                .into_iter()
                .map(|(id, component)| format!("{component} of {}", label(engine, id))),
        );
    }
}

/// A component's value is JSON inside a string, so that no JSON reader on the way rounds its
/// numbers.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Command {
    Spawn { prefab: Option<String>, name: Option<String>, layer: Option<i32>, at: Option<Vec2> },
    Duplicate { ids: Vec<EntityId>, by: Option<Vec2> },
    Paste { at: Option<Vec2> },
    Delete { ids: Vec<EntityId> },
    Move { ids: Vec<EntityId>, by: Vec2 },
    SetLayer { ids: Vec<EntityId>, layer: i32 },
    SetName { id: EntityId, name: String },
    SetParent { id: EntityId, parent: Option<EntityId> },
    Set { id: EntityId, path: String, json: String },
    Add { id: EntityId, component: String, json: String },
    Remove { id: EntityId, component: String },
    Unpin { id: EntityId, path: Path },
    SetResource { path: String, json: String },
    RemoveResource { name: String },
    Paint { id: EntityId, tile: String, cells: Vec<IVec2> },
    Fill { id: EntityId, area: Area, brush: Brush },
}

impl Edit {
    pub fn label(&self) -> String {
        self.label.as_deref().unwrap_or("edit").chars().take(80).collect()
    }

    /// Applies the commands, and returns whether they have changed anything.
    pub fn apply(
        self,
        engine: &mut Engine,
        context: &Context,
        outcome: &mut Outcome,
    ) -> Result<bool> {
        let (closed, mut has_changed) =
            (Closed { layers: self.closed, ids: self.closed_ids }, false);
        for command in self.commands {
            command.check(engine, &closed)?;
            has_changed |= command.apply(engine, context, outcome)?;
        }
        let new = outcome.spawned.iter().flat_map(|&id| tree(engine, id));
        for entity in new.filter_map(|id| engine.entity(id)) {
            closed.check_layer(entity.layer())?;
        }
        Ok(has_changed)
    }
}

fn component_of(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

impl Command {
    /// Refuses a command that would change something that is closed, or that a save couldn't keep.
    fn check(&self, engine: &Engine, closed: &Closed) -> Result<()> {
        match self {
            Self::Duplicate { ids, .. } | Self::Delete { ids } | Self::Move { ids, .. } => {
                for root in topmost(engine, ids)? {
                    closed.check_tree(engine, root)?;
                    if matches!(self, Self::Duplicate { .. }) {
                        tree(engine, root)
                            .into_iter()
                            .try_for_each(|id| ensure_has_prefab(engine, id))?;
                    }
                }
                Ok(())
            }
            Self::SetLayer { ids, layer } => {
                closed.check_layer(*layer)?;
                ids.iter().try_for_each(|&id| closed.check(engine, id))
            }
            Self::Set { id, path, .. } | Self::Add { id, component: path, .. }
                if component_of(path) == TRANSFORM =>
            {
                closed.check_tree(engine, *id)
            }
            Self::Remove { id, component } if component == TRANSFORM => {
                ensure_has_prefab(engine, *id).and(closed.check_tree(engine, *id))
            }
            Self::Set { id, .. } | Self::Add { id, .. } | Self::Remove { id, .. } => {
                ensure_has_prefab(engine, *id).and(closed.check(engine, *id))
            }
            Self::Unpin { id, .. }
            | Self::SetName { id, .. }
            | Self::SetParent { id, .. }
            | Self::Paint { id, .. }
            | Self::Fill { id, .. } => closed.check(engine, *id),
            Self::Spawn { .. }
            | Self::Paste { .. }
            | Self::SetResource { .. }
            | Self::RemoveResource { .. } => Ok(()),
        }
    }

    fn apply(self, engine: &mut Engine, context: &Context, outcome: &mut Outcome) -> Result<bool> {
        let mut has_changed = false;
        match self {
            Self::Spawn { prefab, name, layer, at } => {
                outcome.spawned.push(spawn(engine, prefab, name, layer, at)?);
                has_changed = true;
            }
            Self::Duplicate { ids, by } => {
                let copies = duplicate(engine, context, &ids, by.unwrap_or_default())?;
                has_changed = !copies.is_empty();
                outcome.spawned.extend(copies);
            }
            Self::Paste { at } => {
                let types = context.holding_types(engine);
                let roots = context.clipboard.paste(engine, types, at)?;
                let pasted = Vec::from_iter(roots.iter().flat_map(|&root| tree(engine, root)));
                let is_dangling =
                    |id: EntityId| id != EntityId::NONE && id.slot() == EntityId::NONE.slot();
                outcome.note_broken(engine, holders(engine, types, &pasted, is_dangling));
                outcome.spawned.extend(roots);
                has_changed = true;
            }
            Self::Delete { ids } => {
                let roots = topmost(engine, &ids)?;
                let gone: HashSet<_> = roots.iter().flat_map(|&root| tree(engine, root)).collect();
                for id in roots {
                    has_changed |= engine.despawn(id);
                }
                let (types, others) = (context.holding_types(engine), Vec::from_iter(engine.ids()));
                outcome
                    .note_broken(engine, holders(engine, types, &others, |id| gone.contains(&id)));
            }
            Self::Move { ids, by } => {
                for id in topmost(engine, &ids)? {
                    has_changed |= translate(engine, id, by)?;
                }
            }
            Self::SetLayer { ids, layer } => {
                for id in ids {
                    has_changed |= engine.entity(id).is_some_and(|entity| entity.layer() != layer);
                    engine.set_layer(id, layer)?;
                }
            }
            Self::SetName { id, name } => {
                has_changed =
                    engine.entity(id).and_then(|entity| entity.name()).unwrap_or_default() != name;
                engine.set_name(id, &name)?;
            }
            Self::SetParent { id, parent } => {
                has_changed = engine.parent(id) != parent || !engine.contains(id);
                if has_changed {
                    reparent(engine, id, parent)?;
                }
            }
            Self::Set { id, path, json } => {
                let old = engine.get_json(id, component_of(&path)).ok();
                engine.set_json(id, &path, &json)?;
                has_changed = old != engine.get_json(id, component_of(&path)).ok();
            }
            Self::Add { id, component, json } => {
                let old = engine.get_json(id, &component).ok();
                engine.add_json(id, &component, &json)?;
                has_changed = old != engine.get_json(id, &component).ok();
            }
            Self::Remove { id, component } => {
                ensure!(engine.remove_named(id, &component)?, "entity {id} has no {component:?}");
                ensure!(
                    !context.is_level || !is_required(engine, id, &component),
                    "another component of {:?} requires {component}, so a load would bring it back: remove that one first",
                    label(engine, id)
                );
                has_changed = true;
            }
            Self::Unpin { id, path } => {
                has_changed = Pins::change(engine, |pins| pins.remove(id, &path))
            }
            Self::SetResource { path, json } => {
                let (name, old) =
                    (component_of(&path), engine.resource_json(component_of(&path)).ok());
                engine.set_resource_json(&path, &json)?;
                has_changed = old != engine.resource_json(name).ok();
                Pins::change(engine, |pins| _ = pins.resources.insert(name.to_owned(), true));
            }
            Self::RemoveResource { name } => {
                match context.game_resources.get(&name) {
                    Some(json) => engine.set_resource_json(&name, json)?,
                    None => ensure!(
                        engine.remove_resource_named(&name)?,
                        "there is no resource {name:?}"
                    ),
                }
                Pins::change(engine, |pins| _ = pins.resources.insert(name, false));
                has_changed = true;
            }
            Self::Paint { id, tile, cells } => {
                let brush = Brush::Stamp { origin: IVec2::ZERO, rows: vec![vec![tile]] };
                has_changed = painting::fill(engine, id, Area::Cells(cells), brush)?;
            }
            Self::Fill { id, area, brush } => {
                has_changed = painting::fill(engine, id, area, brush)?
            }
        }
        Ok(has_changed)
    }
}

fn spawn(
    engine: &mut Engine,
    prefab: Option<String>,
    name: Option<String>,
    layer: Option<i32>,
    at: Option<Vec2>,
) -> Result<EntityId> {
    let mut prefab = prefab.as_deref().map_or_else(Prefab::new, Prefab::from);
    if let Some(layer) = layer {
        prefab = prefab.on_layer(layer);
    }
    if let Some(at) = at {
        ensure!(at.is_finite(), "the position {at} isn't finite");
        prefab = prefab.set_json("2d:transform.position", serde_json::json!(at));
    }
    let id = engine.spawn_prefab(prefab)?;
    if let Some(name) = name {
        engine.set_name(id, &name)?;
    }
    Ok(id)
}

/// References among the copied entities follow the copies.
fn duplicate(
    engine: &mut Engine,
    context: &Context,
    ids: &[EntityId],
    by: Vec2,
) -> Result<Vec<EntityId>> {
    let (mut roots, mut copies) = (Vec::new(), HashMap::new());
    for id in topmost(engine, ids)? {
        let copy = engine.duplicate(id)?;
        translate(engine, copy, by)?;
        copies.extend(tree(engine, id).into_iter().zip(tree(engine, copy)));
        roots.push(copy);
    }
    if roots.len() > 1 {
        relink(
            engine,
            context.holding_types(engine),
            &Vec::from_iter(copies.values().copied()),
            &copies,
        )?;
    }
    Pins::change(engine, |pins| {
        for (&original, &copy) in &copies {
            for path in pins.of(original).clone() {
                pins.add(copy, path);
            }
        }
    });
    Ok(roots)
}

/// Returns whether a new entity with this one's components would gain `component`.
fn is_required(engine: &Engine, id: EntityId, component: &str) -> bool {
    let mut scratch = Engine::new();
    let copy = engine.entity(id).map(|entity| scratch.spawn(entity.to_bucket()));
    copy.is_some_and(|copy| scratch.has_named(copy, component).unwrap_or(false))
}
