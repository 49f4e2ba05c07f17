//! Compares two saves as text, so their types don't have to be registered.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::load::{Document, Outline, RawEntity, with_document};
use crate::error::{Difference, Error};
use crate::json::{members, reformat, unquote};
use crate::sort::sort_by_key;
use crate::world::SaveSettings;

type NamedValues<'t> = Vec<(Cow<'t, str>, &'t str)>;

/// Returns every difference between two saves or levels: in the file's top-level keys, its
/// resources, its entities, their components and their order. Spacing, comments and the order of an
/// object's keys are ignored.
///
/// # Errors
///
/// Returns [`Error::Load`] if either text is not a well-formed save or level.
///
/// # Examples
///
/// ```
/// let before = r#"{"entities": [{"id": "boss", "components": {"body": {"x": 1, "y": 0}}}]}"#;
/// let differences = venus_ecs::compare(before, &before.replace('1', "2"))?;
/// assert_eq!(differences[0].to_string(), r#"entity boss, component "body", `x`: 1 against 2"#);
/// # anyhow::Ok(())
/// ```
#[doc(alias = "diff")]
pub fn compare(first: &str, second: &str) -> Result<Vec<Difference>, Error> {
    let settings = SaveSettings { max_bytes: usize::MAX, ..SaveSettings::default() };
    let compared = with_document(first, &settings, |first| {
        with_document(second, &settings, |second| Ok(differences([first, second])))
    });
    compared.map_err(Error::Load)
}

fn differences(documents: [&Document; 2]) -> Vec<Difference> {
    let outlines = documents.map(|document| &document.outline);
    let mut found = Differences::default();
    found.keys(outlines.map(file_keys));
    found.values(outlines.map(|outline| values(outline, &outline.resources)));
    let lists = outlines.map(labelled);
    let mut positions = Vec::new();
    for (label, entities) in paired(&lists) {
        found.entity = Some(label.to_string());
        let [Some((_, first)), Some((position, second))] = entities else {
            let values = entities.map(|entity| entity.map(|_| "an entity".to_owned()));
            found.add(None, String::new(), values);
            continue;
        };
        found.keys([first, second].map(entity_keys));
        found.values([
            values(outlines[0], &first.components),
            values(outlines[1], &second.components),
        ]);
        positions.push((label, position));
    }
    // Moving one entity shifts many, so only the first that is out of place is reported.
    let mut by_second = positions.clone();
    sort_by_key(&mut by_second, |&(_, position)| position);
    if let Some(((first, _), (second, _))) = positions.iter().zip(&by_second).find(|(a, b)| a != b)
    {
        found.entity = None;
        found.add(None, "order".to_owned(), [first, second].map(|label| Some(label.to_string())));
    }
    found.all
}

fn present<'t, const N: usize>(keys: [(&'static str, Option<&'t str>); N]) -> NamedValues<'t> {
    keys.into_iter().filter_map(|(key, json)| Some((key.into(), json?))).collect()
}

fn file_keys<'t>(outline: &Outline<'t>) -> NamedValues<'t> {
    let Outline { tick, ids, versions, sparse, removed, prefabs, changes, .. } = *outline;
    present([
        ("tick", tick),
        ("ids", ids),
        ("versions", versions),
        ("sparse", sparse),
        ("removed", removed),
        ("prefabs", prefabs),
        ("changes", changes),
    ])
}

fn entity_keys<'t>(entity: &RawEntity<'t>) -> NamedValues<'t> {
    let RawEntity { name, parent, prefab, without, layer, .. } = *entity;
    present([
        ("name", name),
        ("parent", parent),
        ("prefab", prefab),
        ("without", without),
        ("layer", layer.or(Some("0"))),
    ])
}

fn values<'t>(outline: &Outline<'t>, range: &Range<usize>) -> NamedValues<'t> {
    let values = outline.values[range.clone()].iter();
    values.map(|value| (outline.names[value.name].0.clone(), value.json)).collect()
}

fn labelled<'a, 't>(outline: &'a Outline<'t>) -> Vec<(Cow<'t, str>, (usize, &'a RawEntity<'t>))> {
    let entities = outline.entities.iter().enumerate().map(|(position, entity)| {
        let id = entity.id.map(|id| unquote(id).unwrap_or(id.into()));
        (id.unwrap_or_else(|| format!("#{}", position + 1).into()), (position, entity))
    });
    entities.collect()
}

/// Pairs the values of the two lists by name. Names that are only in the second list come last.
fn paired<'a, V: Copy>(lists: &'a [Vec<(Cow<str>, V)>; 2]) -> Vec<(&'a str, [Option<V>; 2])> {
    let mut pairs: Vec<_> =
        lists[0].iter().map(|(name, value)| (&**name, [Some(*value), None])).collect();
    let mut unpaired: HashMap<_, _> = pairs.iter().map(|pair| pair.0).zip(0..).collect();
    for (name, value) in &lists[1] {
        match unpaired.remove(&**name) {
            Some(index) => pairs[index].1[1] = Some(*value),
            None => pairs.push((name, [None, Some(*value)])),
        }
    }
    pairs
}

/// Returns the path to the first part that differs, and that part of each value.
fn first_difference(
    values: [Option<&str>; 2],
    depth: usize,
) -> Option<(Vec<String>, [Option<String>; 2])> {
    match values {
        [first, second] if first == second => None,
        [Some(first), Some(second)]
            if depth > 0
                && ["{", "["]
                    .iter()
                    .any(|open| first.starts_with(open) && second.starts_with(open)) =>
        {
            paired(&[first, second].map(members)).into_iter().find_map(|(key, parts)| {
                let (mut path, parts) = first_difference(parts, depth - 1)?;
                path.insert(0, key.to_owned());
                Some((path, parts))
            })
        }
        _ => {
            let values = values.map(|value| value.map(reformat));
            (values[0] != values[1]).then_some((Vec::new(), values))
        }
    }
}

#[derive(Default)]
struct Differences {
    entity: Option<String>,
    all: Vec<Difference>,
}

impl Differences {
    const MAX_DEPTH: usize = 16;

    fn add(&mut self, component: Option<&str>, key: String, values: [Option<String>; 2]) {
        let (entity, component) = (self.entity.clone(), component.map(str::to_owned));
        self.all.push(Difference { entity, component, key, values });
    }

    fn keys(&mut self, lists: [NamedValues; 2]) {
        for (key, values) in paired(&lists) {
            if let Some((path, values)) = first_difference(values, Self::MAX_DEPTH) {
                self.add(None, [vec![key.to_owned()], path].concat().join("."), values);
            }
        }
    }

    fn values(&mut self, lists: [NamedValues; 2]) {
        for (name, values) in paired(&lists) {
            if let Some((path, values)) = first_difference(values, Self::MAX_DEPTH) {
                self.add(Some(name), path.join("."), values);
            }
        }
    }
}
