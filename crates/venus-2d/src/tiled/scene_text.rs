//! Writes a map as the JSON of a scene, and traces that text's errors back to the map.

use std::collections::BTreeMap;

use venus_ecs::LoadError;
use venus_ecs::anyhow::Error;
use venus_ecs::prelude::*;

use super::entity_spec::EntitySpec;
use super::{components, layers};

/// How the scene's entities are numbered.
#[derive(Clone, Copy)]
pub enum Ids {
    /// They are spawned with ascending ids, in the order of the map.
    InOrder,
    /// Each keeps its id when the map is edited.
    FromTiled,
}

pub struct SceneText {
    pub json: String,
    /// The layer or object on each line.
    pub descriptions: Vec<String>,
}

impl SceneText {
    pub fn new(map: &tiled::Map, engine: &Engine, ids: Ids) -> Result<Self> {
        let mut specs = Vec::new();
        layers::add_map(map, &mut specs)?;
        let ids = match ids {
            Ids::InOrder => (0..specs.len()).map(|index| Some(format!("{index}v1"))).collect(),
            Ids::FromTiled => tiled_ids(&specs),
        };
        let entities = components::scene_entities(&specs, &ids, engine)?;
        let lines: Vec<_> = entities.iter().map(ToString::to_string).collect();
        Ok(Self {
            json: format!(r#"{{"ids": {{}}, "entities": [{}]}}"#, lines.join(",\n")),
            descriptions: specs.into_iter().map(|spec| spec.description).collect(),
        })
    }
}

/// Object 7 is `7v1`, and layer 7 is `7v2`. Old maps have no ids, and edited ones may repeat one, which
/// then belongs to the last that has it.
fn tiled_ids(specs: &[EntitySpec]) -> Vec<Option<String>> {
    let id = |spec: &EntitySpec| match spec.object {
        Some((id, _)) => (id, 1),
        None => (spec.layer_id, 2),
    };
    let owners: BTreeMap<_, _> = specs.iter().map(id).zip(0..).collect();
    let ids = specs.iter().map(id).zip(0..).map(|(id @ (number, kind), index)| {
        (number != 0 && owners[&id] == index).then(|| format!("{number}v{kind}"))
    });
    ids.collect()
}

/// The error's line and column refer to generated JSON, so this names the layer or object instead.
pub fn explain(error: &LoadError, descriptions: &[String]) -> Error {
    let source = descriptions.get(error.line - 1).map_or("", String::as_str);
    let path = [error.component.as_deref().unwrap_or_default(), &error.field].join(".");
    match path.trim_matches('.') {
        "" => anyhow!("{source}: {}", error.problem),
        path => anyhow!("{source}: `{path}`: {}", error.problem),
    }
}
