//! Writes an instance of a prefab as its differences from that prefab.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashSet;
use venus_ecs_macros::Component;

use super::{build, outline};
use crate::json::{difference, entry, replacing};
use crate::serialize::{codec_of, collect_btree, live_references, to_json};
use crate::world::{Prefab, World};

/// A component that names the prefab that an entity came from. Entities get it, and saves use it,
/// only if [`keep_prefabs`](crate::SaveSettings::keep_prefabs) is set.
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct Instance(pub(crate) Arc<str>);

impl Instance {
    /// Returns the prefab's name.
    pub fn prefab(&self) -> &str {
        &self.0
    }
}

/// The JSON of each component, by save name.
pub type JsonByName = BTreeMap<String, String>;

/// The current definitions of the prefabs that a file's entities came from.
pub struct Bases(BTreeMap<String, JsonByName>);

impl Bases {
    /// A prefab that is no longer defined is left out, and its instances are written in full.
    pub fn of<'i>(world: &World, instances: impl Iterator<Item = &'i Instance>) -> Self {
        let names: HashSet<_> = instances.map(Instance::prefab).collect();
        let texts = |name: &str| {
            outline(&world.catalog, &name.into(), live_references(&world.storage.structure)).ok()
        };
        Self(collect_btree(
            names.into_iter().filter_map(|name| Some((name.to_owned(), texts(name)?))),
        ))
    }

    /// Returns the file's `"prefabs"` entry. A load needs it to complete an override before
    /// migrating it.
    pub fn prefabs_entry(&self) -> String {
        let lines: Vec<_> =
            self.0.iter().map(|(name, texts)| entry(name, &object(texts))).collect();
        if lines.is_empty() {
            return String::new();
        }
        format!("  \"prefabs\": {{\n    {}\n  }},\n", lines.join(",\n    "))
    }

    /// Returns an entity's `"prefab"`, `"without"` and `"components"` entries, given all its
    /// components.
    pub fn instance_entries(
        &self,
        world: &World,
        instance: &Instance,
        components: &JsonByName,
    ) -> Option<String> {
        let base = self.0.get(instance.prefab())?;
        let changed = components.iter().filter(|&(name, json)| base.get(name) != Some(json));
        let overrides = changed.map(|(name, json)| {
            let Some(base) = base.get(name) else { return (name.clone(), json.clone()) };
            // Merging has edge cases, such as tagged enums, so the patch is used only if it
            // rebuilds the value exactly.
            let patch = difference(base, json);
            let is_exact = rebuilt(world, instance, name, &patch)
                .is_some_and(|json_again| json_again == *json);
            (name.clone(), if is_exact { patch } else { replacing(json) })
        });
        let without: Vec<_> = base.keys().filter(|name| !components.contains_key(*name)).collect();
        let without =
            (!without.is_empty()).then(|| format!(", \"without\": {}", serde_json::json!(without)));
        let prefab = serde_json::Value::from(instance.prefab());
        Some(format!(
            "\"prefab\": {prefab}{}, \"components\": {}",
            without.unwrap_or_default(),
            object(&collect_btree(overrides))
        ))
    }
}

fn object(texts: &JsonByName) -> String {
    format!(
        "{{{}}}",
        texts.iter().map(|(name, json)| entry(name, json)).collect::<Vec<_>>().join(", ")
    )
}

/// Returns the JSON that a component would have after loading, with `json` as its override.
fn rebuilt(world: &World, instance: &Instance, name: &str, json: &str) -> Option<String> {
    let prefab = Prefab::from(instance.prefab()).set_json(name, json);
    let built =
        build(&world.catalog, &prefab, live_references(&world.storage.structure), |other| {
            other == name
        })
        .ok()?;
    to_json(&codec_of(&world.catalog, name).ok()?, built.components().next()?).ok()
}
