//! Finds the values that refer to entities, and points them at others.

use std::collections::HashMap;

use venus_ecs::prelude::*;

use crate::text::json::{ids_in, respell};

/// To tell a reference from text such as "1v1", it is spelt as a name that starts with this. The engine
/// reads a reference as the entity of that name, and leaves text as it is.
pub const ALIAS: &str = "the editor's alias of ";

/// Returns the names of the types that may hold references. A tile map may too, in a property of its
/// tileset, but is too large to search at every edit.
pub fn holding_types(engine: &Engine) -> Vec<String> {
    let may_hold = |schema: String| {
        ["\"entity\"", "\"unknown\"", "\"partial\""].iter().any(|kind| schema.contains(kind))
    };
    let types = engine.types().into_iter().filter(|info| info.name != "2d:tile-map");
    types
        .filter(|info| may_hold(serde_json::json!(info.schema()).to_string()))
        .map(|info| info.name)
        .collect()
}

/// Returns each component of `entities` that has an id that `is_wanted`.
pub fn holders<'t>(
    engine: &Engine,
    types: &'t [String],
    entities: &[EntityId],
    is_wanted: impl Fn(EntityId) -> bool,
) -> Vec<(EntityId, &'t str)> {
    let mut found = Vec::new();
    for (name, mask) in
        types.iter().filter_map(|name| Some((name.as_str(), engine.mask(&[name], &[]).ok()?)))
    {
        let holds = |&&id: &&EntityId| {
            engine.matches(id, &mask)
                && engine.get_json(id, name).is_ok_and(|json| ids_in(&json).any(&is_wanted))
        };
        found.extend(entities.iter().filter(holds).map(|&id| (id, name)));
    }
    found
}

/// Makes the references that `entities` have to the keys of `new_ids` refer to their values.
pub fn relink(
    engine: &mut Engine,
    types: &[String],
    entities: &[EntityId],
    new_ids: &HashMap<EntityId, EntityId>,
) -> Result<()> {
    for (holder, component) in holders(engine, types, entities, |id| new_ids.contains_key(&id)) {
        let json = engine.get_json(holder, component)?;
        let mut names = HashMap::new();
        for (old, &new) in ids_in(&json).filter_map(|old| Some((old, new_ids.get(&old)?))) {
            names.entry(new).or_insert_with(|| {
                engine.entity(new).and_then(|entity| entity.name()).unwrap_or_default().to_owned()
            });
            engine.set_name(new, &format!("{ALIAS}{old}"))?;
        }
        engine.set_json(
            holder,
            component,
            &respell(&json, |id| new_ids.contains_key(&id).then(|| format!("{ALIAS}{id}"))),
        )?;
        restore_text(engine, holder, component)?;
        names.iter().try_for_each(|(&id, name)| engine.set_name(id, name))?;
    }
    Ok(())
}

/// Brings back the text that was given an alias.
pub fn restore_text(engine: &mut Engine, id: EntityId, component: &str) -> Result<()> {
    if let Ok(json) = engine.get_json(id, component)
        && json.contains(ALIAS)
    {
        engine.set_json(id, component, &json.replace(ALIAS, ""))?;
    }
    Ok(())
}
