//! Defines prefabs, and builds entities from them.

mod instances;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use instances::{Bases, Instance, Texts};
use serde::Deserialize;
use serde::de::IgnoredAny;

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

/// `prefab` and all that it extends, nearest first.
fn ancestry<'p>(all: &'p Prefabs, prefab: &'p Prefab) -> Result<Vec<&'p Prefab>, Error> {
    let (mut ancestry, mut names) = (vec![prefab], Vec::<&str>::new());
    while let Some(name) = ancestry[names.len()].extends.as_deref() {
        let refused = |reason| Err(Error::Prefab { name: name.to_owned(), reason });
        if let Some(first) = names.iter().position(|&earlier| earlier == name) {
            return refused(format!(
                "it extends itself: {} -> {name}",
                names[first..].join(" -> ")
            ));
        } else if names.len() == MAX_INHERITANCE_DEPTH {
            return refused(format!(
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

/// Adds or replaces all of `new`, or none; an error comes with the name of the one at fault.
/// Values are checked only when built, since a base may leave fields to those that extend it.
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
        let new =
            file.prefabs.into_iter().map(|(name, RawPrefab { extends, layer, components })| {
                let values =
                    locate(text_of(&name), &["components"]).map(members).unwrap_or_default();
                if values.len() != components.len() {
                    return Err(document.invalid(
                        text_of(&name),
                        None,
                        "write a prefab as an object, in { }",
                    ));
                }
                let prefab = Prefab { extends, layer, parts: Vec::new() };
                Ok((
                    name,
                    values.iter().fold(prefab, |prefab, (path, json)| prefab.set_json(path, json)),
                ))
            });
        define(catalog, collect_btree(new.collect::<Loaded<Vec<_>>>()?))
            .map_err(|(name, error)| document.invalid(text_of(&name), None, error))
    })
}

/// A component on its way from the first prefab to the last.
enum Draft {
    Value(Box<dyn Component>),
    /// With whether it was merged from several.
    Json(Box<Codec>, String, bool),
}

/// With the components whose names are `wanted`.
pub fn build(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
    wanted: impl Fn(&str) -> bool,
) -> Result<Entity, Error> {
    let ancestry = ancestry(&catalog.prefabs, prefab)?;
    let placeholders = Placeholders::new(references);
    let drafts =
        drafts(catalog, &ancestry, &placeholders)?.into_iter().filter(|(name, _)| wanted(name));
    let built = drafts.map(|(_, draft)| match draft {
        Draft::Value(value) => Ok(value),
        Draft::Json(codec, json, merged) => {
            placeholders.read(Pass::Last, || from_json(&codec, &json, merged))
        }
    });
    let components = built.collect::<Result<_, _>>()?;
    Ok(Entity { layer: inherited_layer(&ancestry), name: None, components })
}

/// Each saved component as a save would write it; or as given, if it isn't complete yet.
pub fn outline(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
) -> Result<BTreeMap<String, String>, Error> {
    let placeholders = Placeholders::new(references);
    let drafts = drafts(catalog, &ancestry(&catalog.prefabs, prefab)?, &placeholders)?;
    let texts = drafts.into_iter().filter_map(|(name, draft)| {
        let json = match draft {
            Draft::Value(value) => to_json(&codec_of(catalog, name).ok()?, &*value).ok()?,
            Draft::Json(codec, json, merged) => {
                let value = placeholders.read(Pass::Last, || from_json(&codec, &json, merged));
                value.and_then(|value| to_json(&codec, &*value)).unwrap_or(json)
            }
        };
        Some((name.to_owned(), json))
    });
    Ok(collect_btree(texts))
}

fn drafts(
    catalog: &Catalog,
    ancestry: &[&Prefab],
    placeholders: &Rc<Placeholders>,
) -> Result<BTreeMap<&'static str, Draft>, Error> {
    let mut drafts = BTreeMap::new();
    for part in ancestry.iter().rev().flat_map(|prefab| &prefab.parts) {
        match part {
            Part::Value(value) => {
                drafts.insert(value.__descriptor().name(), Draft::Value(value.clone()))
            }
            Part::Json { path, json } => {
                let (name, steps) = split_path(path);
                let codec = codec_of(catalog, name)?;
                check_syntax(path, json)?;
                let (old, merged) = match drafts.remove(codec.descriptor.name()) {
                    Some(Draft::Value(value)) => {
                        // Its ids are the world's, and mustn't be taken for a level's.
                        let json = to_json(&codec, &*value)?;
                        let value =
                            placeholders.read(Pass::Live, || from_json(&codec, &json, false))?;
                        (to_json(&codec, &*value)?, true)
                    }
                    Some(Draft::Json(_, old, _)) => (old, true),
                    None => ("null".to_owned(), false),
                };
                let old = spelt_out(&codec, &old, &steps, placeholders).unwrap_or(old);
                let json = merge_at(&old, &steps, json, DEFAULT_MAX_DEPTH);
                drafts.insert(codec.descriptor.name(), Draft::Json(Box::new(codec), json, merged))
            }
        };
    }
    Ok(drafts)
}

/// `json` with its defaults written out, where `steps` lead into a list that it leaves to them: an
/// item can't be merged into a list that isn't there.
fn spelt_out(
    codec: &Codec,
    json: &str,
    steps: &[&str],
    placeholders: &Rc<Placeholders>,
) -> Option<String> {
    locate(json, steps).err()?;
    let value = match json {
        "null" => codec.default()?,
        _ => placeholders.read(Pass::Between, || from_json(codec, json, true)).ok()?,
    };
    let whole = to_json(codec, &*value).ok()?;
    let mut outers = (0..steps.len()).filter_map(|count| locate(&whole, &steps[..count]).ok());
    outers.any(|outer| outer.starts_with('[')).then_some(whole)
}
