//! Describes entities and resources with their values, for the inspector.

use serde_json::{Map, Value, json};
use venus_2d::prelude::*;
use venus_ecs::Instance;

use super::Session;
use super::list::{components, label, row};
use crate::error::{ApiError, ApiResult};
use crate::level::{LEVELS, Pins};
use crate::text::json::ids_in;

/// Describes a live entity that a value refers to.
fn reference(engine: &Engine, id: EntityId) -> Option<Value> {
    engine
        .contains(id)
        .then(|| json!({"label": label(engine, id), "world": Transform::in_world(engine, id)}))
}

/// Describes a component or a resource, with the live entities that it refers to.
pub fn value(engine: &Engine, name: &str, json: String) -> Value {
    let live = ids_in(&json).filter_map(|id| Some((id.to_string(), reference(engine, id)?)));
    let references = Map::from_iter(live);
    let mut value = json!({"name": name, "json": json});
    if !references.is_empty() {
        value["references"] = references.into();
    }
    value
}

/// Describes an entity. A component that isn't saved, or is unknown to this build, has no `json`
/// and is read-only.
pub fn entity(engine: &Engine, id: EntityId) -> ApiResult {
    let entity =
        engine.entity(id).ok_or_else(|| ApiError::new(404, format!("there is no entity {id}")))?;
    let values = components(&entity).map(|own| match engine.get_json(id, own.name()) {
        Ok(json) => value(engine, own.name(), json),
        Err(_) => json!({"name": own.name(), "shown": format!("{own:?}")}),
    });
    let in_world = engine.has::<Transform>(id).then(|| Transform::in_world(engine, id));
    let mut details = row(entity);
    details["components"] = values.collect();
    details["parent"] = json!(engine.parent(id));
    details["parent_label"] = json!(engine.parent(id).map(|parent| label(engine, parent)));
    details["position"] = json!(in_world.map(|transform| transform.position));
    details["world"] = json!(in_world);
    details["inherited"] = json!(
        entity.get::<Instance>().and_then(|instance| engine.prefab_json(instance.prefab()).ok())
    );
    details["pinned"] = json!(Pins::of_world(engine).of(id));
    Ok(details)
}

impl Session {
    pub fn resources(&self, engine: &Engine) -> Value {
        // What the levels remember is no setting, and may be megabytes of text.
        let types = engine.types().into_iter().filter(|info| info.name != LEVELS);
        let pins = Pins::of_world(engine);
        let values = types.filter_map(|info| {
            let mut value = value(engine, &info.name, engine.resource_json(&info.name).ok()?);
            if pins.resources.get(&info.name) == Some(&true)
                || !self.game_resources.contains_key(&info.name)
            {
                value["removable"] = true.into();
            }
            Some(value)
        });
        values.collect()
    }
}
