//! Writes an instance of a prefab as its differences from that prefab.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use venus_ecs_macros::Component;

use super::{ancestry, build, outline, parts_by_component};
use crate::component::{ComponentId, Location, Saving, Store};
use crate::entity::{EntityId, Resolve};
use crate::json::{difference, entry, object, replacing};
use crate::serialize::{codec_of, remap_ids, rows};
use crate::world::{Prefab, PrefabPart, Span, World};

/// A component that names the prefab that an entity came from. Entities get it, and saves use it,
/// only if [`keep_prefabs`](crate::SaveSettings::keep_prefabs) is set.
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct Instance(pub(crate) Arc<str>);

impl Instance {
    /// Creates the component that makes an entity an instance of this prefab. Its values stay as they
    /// are, and a save writes those that differ as overrides.
    pub fn new(prefab: &str) -> Self {
        Self(prefab.into())
    }

    /// Returns the prefab's name.
    pub fn prefab(&self) -> &str {
        &self.0
    }
}

/// The JSON of each component, by save name.
pub type JsonByName = BTreeMap<String, String>;

/// The current definitions of the prefabs that a file's entities came from.
pub struct Bases<'w> {
    world: &'w World,
    instances: &'w Store<Instance>,
    references: Rc<FileReferences>,
    by_name: BTreeMap<&'w str, Option<Base>>,
}

#[derive(Default)]
struct Base {
    components: JsonByName,
    /// The components that were given as Rust values with ids in them. Those ids wouldn't follow a
    /// scene's entities, so an instance never inherits them.
    with_ids: Vec<&'static str>,
    /// The components that have no save name, so that a file can't say that an instance lacks them.
    unsaved: Vec<ComponentId>,
}

impl<'w> Bases<'w> {
    /// A prefab that is no longer defined is left out, and its instances are written in full.
    pub fn of(world: &'w World, instances: &'w Store<Instance>, spans: &[Span]) -> Self {
        let locations = || spans.iter().flat_map(|&span| rows(world, span));
        let references = Rc::new(FileReferences::new(world, locations()));
        let mut by_name = BTreeMap::new();
        for instance in locations().filter_map(|location| instances.get(location)) {
            let name = instance.prefab();
            by_name.entry(name).or_insert_with(|| Base::new(world, name, references.clone()));
        }
        Self { world, instances, references, by_name }
    }

    /// Returns the file's `"prefabs"` entry. A load needs it to complete an override before
    /// migrating it.
    pub fn prefabs_entry(&self) -> String {
        let lines = self
            .by_name
            .iter()
            .filter_map(|(name, base)| Some(entry(name, &object(&base.as_ref()?.components))));
        let lines: Vec<_> = lines.collect();
        if lines.is_empty() {
            return String::new();
        }
        format!("  \"prefabs\": {{\n    {}\n  }},\n", lines.join(",\n    "))
    }

    pub fn has_instance(&self, location: Location) -> bool {
        self.instances.get(location).is_some()
    }

    /// Returns an entity's `"prefab"`, `"without"` and `"components"` entries, given all its
    /// components. Returns `None` if it must be written in full.
    pub fn instance_entries(&self, location: Location, components: &JsonByName) -> Option<String> {
        let prefab = self.instances.get(location)?.prefab();
        let base = self.by_name.get(prefab)?.as_ref()?;
        if !base.unsaved.iter().all(|&id| self.world.storage.stores.has(id, location)) {
            return None;
        }
        let overrides = components.iter().filter_map(|(name, json)| {
            let patch = match base.components.get(name) {
                None => json.clone(),
                Some(_) if base.with_ids.contains(&name.as_str()) => replacing(json),
                Some(inherited) if inherited == json => return None,
                Some(inherited) => {
                    // Merging has edge cases, such as tagged enums, so the patch is used only if it
                    // rebuilds the value exactly.
                    let patch = difference(inherited, json);
                    let is_exact = self.rebuilt(prefab, name, &patch).as_ref() == Some(json);
                    if is_exact { patch } else { replacing(json) }
                }
            };
            Some((name.clone(), patch))
        });
        let without: Vec<_> =
            base.components.keys().filter(|name| !components.contains_key(*name)).collect();
        let without =
            (!without.is_empty()).then(|| format!(", \"without\": {}", serde_json::json!(without)));
        Some(format!(
            "\"prefab\": {}{}, \"components\": {}",
            serde_json::Value::from(prefab),
            without.unwrap_or_default(),
            object(overrides)
        ))
    }

    /// Returns the JSON that a component would have after loading, with `json` as its override.
    fn rebuilt(&self, prefab: &str, name: &str, json: &str) -> Option<String> {
        let (catalog, prefab) = (&self.world.catalog, Prefab::from(prefab).set_json(name, json));
        let built =
            build(catalog, &prefab, self.references.clone(), &|other| other == name).ok()?;
        codec_of(catalog, name).ok()?.to_json(built.components().next()?).ok()
    }
}

impl Base {
    fn new(world: &World, name: &str, references: Rc<FileReferences>) -> Option<Self> {
        let (catalog, prefab) = (&world.catalog, Prefab::from(name));
        let mut base =
            Self { components: outline(catalog, &prefab, references).ok()?, ..Self::default() };
        for (name, parts) in
            parts_by_component(catalog, &ancestry(&catalog.prefabs, &prefab).ok()?).ok()?
        {
            let PrefabPart::Value(value) = parts[0] else { continue };
            let descriptor = value.__descriptor();
            let mut any_id = |id| (id != EntityId::NONE).then_some(id);
            if matches!(descriptor.saving, Saving::Transient | Saving::Unregistered) {
                base.unsaved.push(descriptor.id);
            } else if !matches!(remap_ids(catalog, &**value, &mut any_id), Ok(None)) {
                base.with_ids.push(name);
            }
        }
        Some(base)
    }
}

/// Resolves references as loading the file will, where a name can only mean an entity in the file.
/// The value is `None` if several entities have the name.
struct FileReferences(HashMap<Box<str>, Option<EntityId>>);

impl FileReferences {
    fn new(world: &World, entities: impl Iterator<Item = Location>) -> Self {
        let mut by_name = HashMap::new();
        for Location { id, .. } in entities {
            if let Some(name) = world.storage.structure.names.get(id) {
                by_name.entry(Box::from(name)).and_modify(|id| *id = None).or_insert(Some(id));
            }
        }
        Self(by_name)
    }
}

impl Resolve for FileReferences {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let id = EntityId::parse(reference).or_else(|| *self.0.get(reference)?);
        id.ok_or_else(|| format!("{reference:?} is not the name of one entity in the file"))
    }
}
