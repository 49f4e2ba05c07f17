//! Defines prefabs, and builds entities from them.
//!
//! A prefab is a list of parts, and may extend another prefab. Each part is either a whole
//! component or JSON for a path such as `body.pos.x`. To build an entity, `merge` merges each
//! component's parts from the base prefab down, and deserializes the result. `instances` does the reverse for
//! a save: it writes an entity as its differences from its prefab.
//!
//! Invariants:
//! - A set of definitions is added completely or not at all.
//! - Defining a prefab checks its inheritance, its component names and its JSON syntax. Its values
//!   are checked only when it is built.
//! - Each entity reference is resolved once, however often its value passes through JSON.

mod file;
mod instances;
mod merge;
mod template;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use file::define_from_text;
pub use instances::{Bases, Instance, JsonByName};
use merge::Merger;
pub use template::Template;

use super::placeholders::Placeholders;
use super::value::{check_syntax, codec_of, split_path, to_json};
use crate::entity::{Entity, EntityId, Resolve};
use crate::error::{Error, nearest};
use crate::json::{members, reformat};
use crate::world::{Catalog, Prefab, PrefabPart};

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
    let all = Arc::make_mut(&mut catalog.prefabs);
    let replaced: Vec<_> =
        new.into_iter().map(|(name, new)| (name.clone(), all.insert(name, new))).collect();
    let checked = replaced
        .iter()
        .try_for_each(|(name, _)| check(catalog, name).map_err(|error| (name.clone(), error)));
    if checked.is_err() {
        let all = Arc::make_mut(&mut catalog.prefabs);
        for (name, old) in replaced {
            match old {
                Some(old) => all.insert(name, old),
                None => all.remove(&name),
            };
        }
    }
    checked
}

fn check(catalog: &Catalog, name: &str) -> Result<(), Error> {
    ancestry(&catalog.prefabs, &name.into())?;
    for part in &catalog.prefabs[name].parts {
        if let PrefabPart::Json { path, json, .. } = part {
            codec_of(catalog, split_path(path).0)?;
            check_syntax(path, json)?;
        }
    }
    Ok(())
}

/// Returns the parts of each component by name, from the base prefab down.
fn parts_by_component<'p>(
    catalog: &Catalog,
    ancestry: &[&'p Prefab],
) -> Result<BTreeMap<&'static str, Vec<&'p PrefabPart>>, Error> {
    let mut components = BTreeMap::<_, Vec<_>>::new();
    for part in ancestry.iter().rev().flat_map(|prefab| &prefab.parts) {
        let name = match part {
            PrefabPart::Value(value) => value.__descriptor().name(),
            PrefabPart::Json { path, json, .. } => {
                let name = codec_of(catalog, split_path(path).0)?.descriptor.name();
                check_syntax(path, json).map(|()| name)?
            }
        };
        let parts = components.entry(name).or_default();
        if hides_earlier_parts(part) {
            parts.clear();
        }
        parts.push(part);
    }
    Ok(components)
}

/// A whole value hides the parts before it, and so does a `$replace` of one.
fn hides_earlier_parts(part: &PrefabPart) -> bool {
    match part {
        PrefabPart::Value(_) => true,
        PrefabPart::Json { path, json, .. } => {
            !path.contains('.') && matches!(&members(json)[..], [(key, _)] if key == "$replace")
        }
    }
}

/// Builds an entity that has only the components whose names are `wanted`.
pub fn build(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<Entity, Error> {
    let ancestry = ancestry(&catalog.prefabs, prefab)?;
    let placeholders = Placeholders::new(references);
    let mut components = Vec::new();
    for (name, parts) in parts_by_component(catalog, &ancestry)? {
        if wanted(name) {
            components.push(match parts[..] {
                [PrefabPart::Value(value)] => value.clone(),
                _ => Merger::new(codec_of(catalog, name)?, &placeholders).build(&parts)?,
            });
        }
    }
    Ok(Entity { layer: inherited_layer(&ancestry), name: None, components })
}

/// Says which prefab a bad value is from.
pub fn blame_prefab(name: &str, error: Error) -> Error {
    match error {
        Error::BadValue { .. } => {
            Error::Prefab { name: name.to_owned(), reason: error.to_string() }
        }
        _ => error,
    }
}

/// Builds each component of each prefab that no other extends, and returns the errors that no
/// instance could mend by adding a field.
pub fn errors(catalog: &Catalog) -> Vec<Error> {
    struct AnyName;

    impl Resolve for AnyName {
        fn resolve(&self, _: &str) -> Result<EntityId, String> {
            Ok(EntityId::NONE)
        }
    }

    let (all, mut errors) = (&catalog.prefabs, Vec::new());
    let is_extended = |name: &str| all.values().any(|other| other.extends.as_deref() == Some(name));
    for name in all.keys().filter(|name| !is_extended(name)) {
        let prefab = Prefab::from(name.as_str());
        let parts = ancestry(all, &prefab).and_then(|line| parts_by_component(catalog, &line));
        let components = parts.map_err(|error| errors.push(error)).unwrap_or_default();
        for component in components.into_keys() {
            match build(catalog, &prefab, Rc::new(AnyName), &|other| other == component) {
                Err(Error::BadValue { reason, .. }) if reason.contains("missing field") => {}
                built => errors.extend(built.err().map(|error| blame_prefab(name, error))),
            }
        }
    }
    errors
}

/// Returns the JSON of each saved component as a save would write it. An incomplete component is
/// returned as far as it was given.
pub fn outline(
    catalog: &Catalog,
    prefab: &Prefab,
    references: Rc<dyn Resolve>,
) -> Result<BTreeMap<String, String>, Error> {
    let placeholders = Placeholders::new(references);
    let mut texts = BTreeMap::new();
    for (name, parts) in parts_by_component(catalog, &ancestry(&catalog.prefabs, prefab)?)? {
        let Ok(codec) = codec_of(catalog, name) else { continue };
        let merger = Merger::new(codec.clone(), &placeholders);
        let json = match parts[..] {
            [PrefabPart::Value(value)] => codec.to_json(&**value).ok(),
            _ => match merger.build(&parts).and_then(|value| to_json(&codec, &*value)) {
                Ok(json) => Some(json),
                Err(_) => Some(reformat(&merger.merge(&parts, false)?.json)),
            },
        };
        texts.extend(json.map(|json| (name.to_owned(), json)));
    }
    Ok(texts)
}
