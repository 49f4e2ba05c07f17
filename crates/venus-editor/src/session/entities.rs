//! Lists and searches entities, and describes one entity or the resources.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;
use venus_ecs::{EntityRef, Instance};

use super::Session;
use crate::error::{ApiError, ApiResult};
use crate::rewrite::LEVELS;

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

/// The last search, so that scrolling through its results doesn't repeat it.
#[derive(Default)]
pub struct Search {
    text: String,
    revision: u64,
    found: Vec<EntityId>,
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
            if (&self.search.text, self.search.revision) != (&text, self.revision) {
                self.search = Search { found: find(engine, &text), text, revision: self.revision };
            }
            (
                self.search.found.len(),
                self.search.found.iter().copied().skip(offset).take(limit).collect(),
            )
        };
        let rows: Value = ids.into_iter().filter_map(|id| engine.entity(id)).map(row).collect();
        json!({"total": total, "rows": rows})
    }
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

fn components<'w>(entity: &EntityRef<'w>) -> impl Iterator<Item = &'w dyn Component> + use<'w> {
    entity.components().filter(|value| !value.is::<Instance>())
}

fn row(entity: EntityRef) -> Value {
    json!({
        "id": entity.id(),
        "name": entity.name(),
        "layer": entity.layer(),
        "prefab": entity.get().map(Instance::prefab),
        "components": components(&entity).map(<dyn Component>::name).collect::<Value>(),
    })
}

/// Describes an entity. A component that isn't saved, or is unknown to this build, has no `json`
/// and is read-only.
pub fn entity(engine: &Engine, id: EntityId) -> ApiResult {
    let entity =
        engine.entity(id).ok_or_else(|| ApiError::new(404, format!("there is no entity {id}")))?;
    let values = components(&entity).map(|value| match engine.get_json(id, value.name()) {
        Ok(json) => json!({"name": value.name(), "json": json}),
        Err(_) => json!({"name": value.name(), "shown": format!("{value:?}")}),
    });
    let mut details = row(entity);
    details["components"] = values.collect();
    details["parent"] = json!(engine.parent(id));
    details["position"] =
        json!(engine.has::<Transform>(id).then(|| Transform::in_world(engine, id).position));
    Ok(details)
}

pub fn resources(engine: &Engine) -> Value {
    // What the levels remember is no setting, and may be megabytes of text.
    let types = engine.types().into_iter().filter(|info| info.name != LEVELS);
    types
        .filter_map(|info| {
            Some(json!({"json": engine.resource_json(&info.name).ok()?, "name": info.name}))
        })
        .collect()
}
