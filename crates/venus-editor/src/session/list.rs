//! Lists the entities, as a tree or as the results of a search.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;
use venus_ecs::{EntityRef, Instance};

use super::Session;
use super::hierarchy::ancestors;
use crate::level::missing;

const MAX_ROWS: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListQuery {
    #[serde(default)]
    search: String,
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeQuery {
    collapsed: HashSet<EntityId>,
    /// The entity to find. Its ancestors are expanded.
    reveal: Option<EntityId>,
    offset: usize,
    limit: Option<usize>,
}

/// The last search and the last tree, each with its revision, so that scrolling doesn't repeat them.
#[derive(Default)]
pub struct Listings {
    search: Option<(u64, String)>,
    found: Vec<EntityId>,
    tree: Option<(u64, HashSet<EntityId>)>,
    /// Each row's entity, with its depth.
    rows: Vec<(EntityId, usize)>,
}

impl Session {
    pub fn list(
        &mut self,
        engine: &Engine,
        ListQuery { search, offset, limit }: ListQuery,
    ) -> Value {
        let (text, limit) = (search.trim().to_lowercase(), limit.unwrap_or(100).min(MAX_ROWS));
        let (total, ids): (_, Vec<_>) = if text.is_empty() {
            (engine.len(), engine.ids().skip(offset).take(limit).collect())
        } else {
            let (Listings { search, found, .. }, key) =
                (&mut self.listings, Some((self.revision, text.clone())));
            if *search != key {
                (*found, *search) = (find(engine, &text), key);
            }
            (found.len(), found.iter().copied().skip(offset).take(limit).collect())
        };
        let rows: Value = ids.into_iter().filter_map(|id| engine.entity(id)).map(row).collect();
        json!({"total": total, "rows": rows})
    }

    pub fn tree(
        &mut self,
        engine: &Engine,
        TreeQuery { mut collapsed, reveal, offset, limit }: TreeQuery,
    ) -> Value {
        for id in reveal.into_iter().flat_map(|id| ancestors(engine, id)) {
            collapsed.remove(&id);
        }
        let (Listings { tree, rows, .. }, key) =
            (&mut self.listings, Some((self.revision, collapsed.clone())));
        if *tree != key {
            (*rows, *tree) = (flatten(engine, &collapsed), key);
        }
        let shown = rows.iter().skip(offset).take(limit.unwrap_or(100).min(MAX_ROWS)).filter_map(
            |&(id, depth)| {
                let mut row = row(engine.entity(id)?);
                (row["depth"], row["children"]) =
                    (depth.into(), engine.children(id).count().into());
                Some(row)
            },
        );
        let index = reveal.and_then(|wanted| rows.iter().position(|&(id, _)| id == wanted));
        json!({"total": rows.len(), "rows": shown.collect::<Value>(), "index": index, "collapsed": collapsed})
    }
}

/// Returns the rows of the tree. The roots are in the order of their ids, which no edit changes.
fn flatten(engine: &Engine, collapsed: &HashSet<EntityId>) -> Vec<(EntityId, usize)> {
    let mut pending =
        Vec::from_iter(engine.ids().filter(|&id| engine.parent(id).is_none()).map(|id| (id, 0)));
    pending.sort_unstable_by(|a, b| b.cmp(a));
    let mut rows = Vec::with_capacity(engine.len());
    while let Some((id, depth)) = pending.pop() {
        rows.push((id, depth));
        if !collapsed.contains(&id) {
            let first = pending.len();
            pending.extend(engine.children(id).map(|child| (child, depth + 1)));
            pending[first..].reverse();
        }
    }
    rows
}

/// Returns the entities that have `text` as their id, or in their name, their prefab's name or a
/// component's name.
fn find(engine: &Engine, text: &str) -> Vec<EntityId> {
    let contains_text = |name: &str| {
        if name.is_ascii() {
            name.as_bytes()
                .windows(text.len())
                .any(|part| part.eq_ignore_ascii_case(text.as_bytes()))
        } else {
            name.to_lowercase().contains(text)
        }
    };
    let types = engine.types().into_iter().filter(|info| contains_text(&info.name));
    let masks: Vec<_> = types.filter_map(|info| engine.mask(&[&info.name], &[]).ok()).collect();
    let prefabs: HashSet<_> = engine.prefab_names().filter(|name| contains_text(name)).collect();
    let exact = serde_json::from_value::<EntityId>(text.into()).ok();
    let matches = |&id: &EntityId| {
        Some(id) == exact
            || masks.iter().any(|mask| engine.matches(id, mask))
            || (!prefabs.is_empty()
                && engine
                    .get::<Instance>(id)
                    .is_some_and(|instance| prefabs.contains(instance.prefab())))
            || engine.entity(id).and_then(|entity| entity.name()).is_some_and(contains_text)
    };
    engine.ids().filter(matches).collect()
}

pub fn components<'w>(entity: &EntityRef<'w>) -> impl Iterator<Item = &'w dyn Component> + use<'w> {
    entity.components().filter(|value| !value.is::<Instance>())
}

pub fn ensure_has_prefab(engine: &Engine, id: EntityId) -> Result<()> {
    match engine.entity(id).as_ref().and_then(missing_prefab_of) {
        Some(prefab) => bail!(
            "the prefab {prefab:?} is missing, so its instance can only be moved, named or deleted"
        ),
        None => Ok(()),
    }
}

fn missing_prefab_of<'w>(entity: &EntityRef<'w>) -> Option<&'w str> {
    entity.components().find_map(|value| missing::prefab_of(value.name()))
}

/// Returns what to call an entity: its name, its prefab, or else its components.
pub fn label(engine: &Engine, id: EntityId) -> String {
    engine.entity(id).map_or(id.to_string(), |entity| label_of(&entity))
}

fn label_of(entity: &EntityRef) -> String {
    if let Some(name) =
        entity.name().or(entity.get().map(Instance::prefab)).or(missing_prefab_of(entity))
    {
        return name.to_owned();
    }
    // The game's own components say the most. Those of plugins have a prefix.
    let mut names = Vec::from_iter(components(entity).map(<dyn Component>::name));
    if names.iter().any(|name| !name.contains(':')) {
        names.retain(|name| !name.contains(':'));
    }
    names.sort_by_key(|&name| (name == missing::TRANSFORM, name));
    if names.is_empty() { "empty".to_owned() } else { names.join(", ") }
}

pub fn row(entity: EntityRef) -> Value {
    json!({
        "id": entity.id(),
        "label": label_of(&entity),
        "name": entity.name(),
        "layer": entity.layer(),
        "prefab": entity.get().map(Instance::prefab),
        "missing_prefab": missing_prefab_of(&entity),
        "components": components(&entity).map(<dyn Component>::name).collect::<Value>(),
    })
}
