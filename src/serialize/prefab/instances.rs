//! Writes a prefab's instance as what differs from the prefab.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashSet;
use venus_ecs_macros::Component;

use super::{build, outline};
use crate::json::{difference, entry, replacing};
use crate::serialize::{codec_of, collect_btree, live_references, to_json};
use crate::world::{Prefab, World};

/// Names the prefab that an entity came from. Entities get it, and saves heed it, only with
/// [`keep_prefabs`](crate::SaveSettings::keep_prefabs).
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct Instance(pub(crate) Arc<str>);

impl Instance {
    /// The prefab's name.
    pub fn prefab(&self) -> &str {
        &self.0
    }
}

/// JSON by save name.
pub type Texts = BTreeMap<String, String>;

/// The prefabs that a file's entities name, as they are now.
pub struct Bases(BTreeMap<String, Texts>);

impl Bases {
    /// One that is no longer defined is left out, and its instances are written whole.
    pub fn of<'i>(world: &World, instances: impl Iterator<Item = &'i Instance>) -> Self {
        let names: HashSet<_> = instances.map(Instance::prefab).collect();
        let texts = |name: &str| {
            outline(&world.catalog, &name.into(), live_references(&world.storage.structure)).ok()
        };
        Self(collect_btree(
            names.into_iter().filter_map(|name| Some((name.to_owned(), texts(name)?))),
        ))
    }

    /// The file's `"prefabs"` key. With it an override can be made whole, and so be migrated.
    pub fn key(&self) -> String {
        let lines: Vec<_> =
            self.0.iter().map(|(name, texts)| entry(name, &object(texts))).collect();
        if lines.is_empty() {
            return String::new();
        }
        format!("  \"prefabs\": {{\n    {}\n  }},\n", lines.join(",\n    "))
    }

    /// An entity's last keys, given its whole components.
    pub fn keys(&self, world: &World, instance: &Instance, own: &Texts) -> Option<String> {
        let base = self.0.get(instance.prefab())?;
        let changed = own.iter().filter(|&(name, json)| base.get(name) != Some(json));
        let overrides = changed.map(|(name, json)| {
            let Some(base) = base.get(name) else { return (name.clone(), json.clone()) };
            // Merging has corners, such as tagged enums: so the short form must prove itself.
            let short = difference(base, json);
            let is_exact = rebuilt(world, instance, name, &short).is_some_and(|back| back == *json);
            (name.clone(), if is_exact { short } else { replacing(json) })
        });
        let without: Vec<_> = base.keys().filter(|name| !own.contains_key(*name)).collect();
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

fn object(texts: &Texts) -> String {
    format!(
        "{{{}}}",
        texts.iter().map(|(name, json)| entry(name, json)).collect::<Vec<_>>().join(", ")
    )
}

fn rebuilt(world: &World, instance: &Instance, name: &str, json: &str) -> Option<String> {
    let placed = Prefab::from(instance.prefab()).set_json(name, json);
    let built = build(&world.catalog, &placed, live_references(&world.storage.structure), |held| {
        held == name
    })
    .ok()?;
    to_json(&codec_of(&world.catalog, name).ok()?, built.components().next()?).ok()
}
