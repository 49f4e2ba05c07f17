//! Writes a map as the JSON of a scene, and traces that text's errors back to the map.

use std::collections::BTreeMap;

use venus_ecs::LoadError;
use venus_ecs::anyhow::Error;
use venus_ecs::prelude::*;

use super::Import;
use super::components::Builder;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The entities are spawned with ascending ids, in the order of the map.
    #[cfg_attr(not(feature = "tiled"), expect(dead_code))]
    Scene,
    /// Each entity keeps its scene id when the map is edited.
    Level,
}

#[derive(Default)]
pub struct SceneText {
    pub json: String,
    pub warnings: Vec<String>,
    /// The layer or object on each line.
    descriptions: Vec<String>,
}

impl SceneText {
    pub fn new(import: &Import, engine: &Engine, purpose: Purpose) -> Result<Self> {
        let specs = import.specs.iter().enumerate();
        // Old maps have no ids, and edited ones may repeat one, which then belongs to the last that has it.
        let owners: BTreeMap<_, _> =
            specs.clone().filter_map(|(index, spec)| Some((spec.key.as_deref()?, index))).collect();
        let id = |index: usize| match purpose {
            Purpose::Scene => Some(format!("{index}v1")),
            Purpose::Level => import.specs[index].key.clone().filter(|key| owners[&**key] == index),
        };
        let ids = owners.iter().filter_map(|(&key, &index)| Some((key, id(index)?))).collect();
        let mut builder = Builder::new(import, engine, ids, purpose == Purpose::Level);
        let lines = specs.map(|(index, spec)| {
            let entity = builder.entity(id(index), spec).with_context(|| spec.description.clone());
            Ok(entity?.to_string())
        });
        let lines: Vec<_> = lines.collect::<Result<_>>()?;
        Ok(Self {
            json: format!(r#"{{"ids": {{}}, "entities": [{}]}}"#, lines.join(",\n")),
            warnings: builder.fields.warnings.in_file(&import.path),
            descriptions: import.specs.iter().map(|spec| spec.description.clone()).collect(),
        })
    }

    /// The error's line and column refer to generated JSON, so this names the layer or object instead.
    pub fn explain(&self, error: &LoadError) -> Error {
        let source = self.descriptions.get(error.line - 1).map_or("", String::as_str);
        let path = [error.component.as_deref().unwrap_or_default(), &error.field].join(".");
        match path.trim_matches('.') {
            "" => anyhow!("{source}: {}", error.problem),
            path => anyhow!("{source}: `{path}`: {}", error.problem),
        }
    }
}
