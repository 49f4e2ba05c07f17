//! Defines prefabs, and builds entities from them.
//!
//! A prefab is a list of parts, and may extend another prefab. Each part is either a whole
//! component or JSON for a path such as `body.pos.x`. To build an entity, the parts are merged from
//! the base prefab down, and then each component is deserialized. `instances` does the reverse for
//! a save: it writes an entity as its differences from its prefab.
//!
//! Invariants:
//! - A set of definitions is added completely or not at all.
//! - Defining a prefab checks its inheritance, its component names and its JSON syntax. Its values
//!   are checked only when it is built.
//! - Each entity reference is resolved once, however often its value passes through JSON.

mod instances;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub use instances::{Bases, Instance, JsonByName};

use super::codec::Codec;
use super::load::{Loaded, with_json};
use super::placeholders::{Pass, Placeholders};
use super::value::{check_syntax, codec_of, from_json, split_path, to_json};
use crate::component::Component;
use crate::entity::{Entity, Resolve};
use crate::error::{Error, nearest};
use crate::json::{locate, members, merge_at};
use crate::serialize::collect_btree;
use crate::world::{Catalog, DEFAULT_MAX_DEPTH, Part, Prefab, SaveSettings};

/// Keeps the cost of checking and building small, whatever a file says.
const MAX_INHERITANCE_DEPTH: usize = 64;

type Prefabs = BTreeMap<String, Prefab>;

/// Returns `prefab` and every prefab that it extends, nearest first.
fn ancestry<'p>(all: &'p Prefabs, prefab: &'p Prefab) -> Result<Vec<&'p Prefab>, Error> {
    let (mut ancestry, mut names) = (vec![prefab], Vec::<&str>::new());
    while let Some(name) = ancestry[names.len()].extends.as_deref() {
        let invalid = |reason| Err(Error::Prefab { name: name.to_owned(), reason });
        if let Some(first) = names.iter().position(|&earlier| earlier == name) {
            return invalid(format!(
                "it extends itself: {} -> {name}",
                names[first..].join(" -> ")
            ));
        } else if names.len() == MAX_INHERITANCE_DEPTH {
            return invalid(format!(
                "more than {MAX_INHERITANCE_DEPTH} prefabs extend it in a row"
            ));
        }
        ancestry.push(all.get(name).ok_or_else(|| Error::UnknownName {
            kind: "prefab",
            name: name.to_owned(),
            nearest: nearest(name, all.keys().map(String::as_str)),
        })?);
        names.push(name);
    }
    Ok(ancestry)
}

pub fn layer_of(catalog: &Catalog, prefab: &Prefab) -> Result<i32, Error> {
    ancestry(&catalog.prefabs, prefab).map(|ancestry| inherited_layer(&ancestry))
}

fn inherited_layer(ancestry: &[&Prefab]) -> i32 {
    ancestry.iter().find_map(|prefab| prefab.layer).unwrap_or(0)
}

/// Adds or replaces all of the `new` prefabs, or none of them. An error comes with the name of the
/// invalid prefab. Values are checked only when an entity is built, because a base prefab may leave
/// fields for others to set.
pub fn define(catalog: &mut Catalog, new: Prefabs) -> Result<(), (String, Error)> {
    let names: Vec<String> = new.keys().cloned().collect();
    let mut all = (*catalog.prefabs).clone();
    all.extend(new);
    for name in names {
        let check_part = |part: &Part| match part {
            Part::Value(_) => Ok(()),
            Part::Json { path, json } => {
                codec_of(catalog, split_path(path).0).and(check_syntax(path, json))
            }
        };
        let checked = ancestry(&all, &name.as_str().into()).map(drop);
        checked
            .and(all[&name].parts.iter().try_for_each(check_part))
            .map_err(|error| (name, error))?;
    }
    catalog.prefabs = all.into();
    Ok(())
}

#[derive(Deserialize)]
struct File {
    prefabs: BTreeMap<String, RawPrefab>,
}

#[derive(Deserialize)]
#[serde(expecting = "a prefab, in braces")]
struct RawPrefab {
    extends: Option<String>,
    layer: Option<i32>,
    #[serde(default)]
    components: BTreeMap<String, IgnoredAny>,
}

pub fn define_from_text(catalog: &mut Catalog, text: &str, settings: &SaveSettings) -> Loaded<()> {
    with_json(text, settings, |document| {
        let file: File = document.read_all()?;
        let listed = locate(document.start(), &["prefabs"]).unwrap_or(document.start());
        let texts: hashbrown::HashMap<_, _> = members(listed).into_iter().collect();
        let text_of = |name: &str| texts.get(name).copied().unwrap_or(listed);
        let mut new = Prefabs::new();
        for (name, RawPrefab { extends, layer, components }) in file.prefabs {
            let values = locate(text_of(&name), &["components"]).map(members).unwrap_or_default();
            if values.len() != components.len() {
                return Err(document.invalid(
                    text_of(&name),
                    None,
                    "write a prefab as an object, in { }",
                ));
            }
            let mut prefab = Prefab { extends, layer, parts: Vec::new() };
            for (path, json) in &values {
                prefab = prefab.set_json(path, json);
            }
            new.insert(name, prefab);
        }
        define(catalog, new).map_err(|(name, error)| document.invalid(text_of(&name), None, error))
    })
}

/// A component whose parts are still being merged.
enum PartialComponent {
    Value(Box<dyn Component>),
    /// The flag says whether the JSON was merged from several parts.
    Json(Box<Codec>, String, bool),
}

/// Builds an entity that has only the components whose names are `wanted`.
pub fn build(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
    wanted: impl Fn(&str) -> bool,
) -> Result<Entity, Error> {
    let ancestry = ancestry(&catalog.prefabs, prefab)?;
    let placeholders = Placeholders::new(references);
    let partials = merge_parts(catalog, &ancestry, &placeholders)?
        .into_iter()
        .filter(|(name, _)| wanted(name));
    let built = partials.map(|(_, partial)| match partial {
        PartialComponent::Value(value) => Ok(value),
        PartialComponent::Json(codec, json, merged) => {
            placeholders.read(Pass::Last, || from_json(&codec, &json, merged))
        }
    });
    let components = built.collect::<Result<_, _>>()?;
    Ok(Entity { layer: inherited_layer(&ancestry), name: None, components })
}

/// Returns the JSON of each saved component as a save would write it. An incomplete component is
/// returned as it was given.
pub fn outline(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
) -> Result<BTreeMap<String, String>, Error> {
    let placeholders = Placeholders::new(references);
    let partials = merge_parts(catalog, &ancestry(&catalog.prefabs, prefab)?, &placeholders)?;
    let texts = partials.into_iter().filter_map(|(name, partial)| {
        let json = match partial {
            PartialComponent::Value(value) => {
                to_json(&codec_of(catalog, name).ok()?, &*value).ok()?
            }
            PartialComponent::Json(codec, json, merged) => {
                let value = placeholders.read(Pass::Last, || from_json(&codec, &json, merged));
                value.and_then(|value| to_json(&codec, &*value)).unwrap_or(json)
            }
        };
        Some((name.to_owned(), json))
    });
    Ok(collect_btree(texts))
}

fn merge_parts(
    catalog: &Catalog,
    ancestry: &[&Prefab],
    placeholders: &Rc<Placeholders>,
) -> Result<BTreeMap<&'static str, PartialComponent>, Error> {
    let mut partials = BTreeMap::new();
    for part in ancestry.iter().rev().flat_map(|prefab| &prefab.parts) {
        match part {
            Part::Value(value) => {
                partials.insert(value.__descriptor().name(), PartialComponent::Value(value.clone()))
            }
            Part::Json { path, json } => {
                let (name, steps) = split_path(path);
                let codec = codec_of(catalog, name)?;
                check_syntax(path, json)?;
                let (old, merged) = match partials.remove(codec.descriptor.name()) {
                    Some(PartialComponent::Value(value)) => {
                        // The value's ids belong to the world, and must not be resolved as a
                        // level's ids.
                        let json = to_json(&codec, &*value)?;
                        let value =
                            placeholders.read(Pass::Live, || from_json(&codec, &json, false))?;
                        (to_json(&codec, &*value)?, true)
                    }
                    Some(PartialComponent::Json(_, old, _)) => (old, true),
                    None => ("null".to_owned(), false),
                };
                let old = expand_defaults(&codec, &old, &steps, placeholders).unwrap_or(old);
                let json = merge_at(&old, &steps, json, DEFAULT_MAX_DEPTH);
                partials.insert(
                    codec.descriptor.name(),
                    PartialComponent::Json(Box::new(codec), json, merged),
                )
            }
        };
    }
    Ok(partials)
}

/// Returns `json` with its defaults written out, if `steps` lead into an array that it omits. An
/// element can't be merged into an array that is missing.
fn expand_defaults(
    codec: &Codec,
    json: &str,
    steps: &[&str],
    placeholders: &Rc<Placeholders>,
) -> Option<String> {
    if locate(json, steps).is_ok() {
        return None;
    }
    let value = match json {
        "null" => codec.default()?,
        _ => placeholders.read(Pass::Intermediate, || from_json(codec, json, true)).ok()?,
    };
    let whole = to_json(codec, &*value).ok()?;
    let mut containers = (0..steps.len()).filter_map(|count| locate(&whole, &steps[..count]).ok());
    containers.any(|container| container.starts_with('[')).then_some(whole)
}
