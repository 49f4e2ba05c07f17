//! A file's structure, with every value left as a slice of its text.
//!
//! All ids must be known before any component is read. A slice also gives the position for an
//! error.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use crate::error::unknown;
use crate::json::{SkimError, Skimmer};

#[derive(Default)]
pub struct Outline<'t> {
    pub format: Option<&'t str>,
    pub tick: Option<&'t str>,
    pub ids: Option<&'t str>,
    pub versions: Option<&'t str>,
    pub sparse: Option<&'t str>,
    pub removed: Option<&'t str>,
    pub prefabs: Option<&'t str>,
    pub changes: Option<&'t str>,
    /// A range of `values`.
    pub resources: Range<usize>,
    pub entities: Vec<RawEntity<'t>>,
    pub values: Vec<RawValue<'t>>,
    /// Each distinct component or resource name, with its first value in the file.
    pub names: Vec<(Cow<'t, str>, &'t str)>,
    name_indices: HashMap<Cow<'t, str>, usize>,
    /// These two say what was being parsed when an error occurred.
    pub in_entity: bool,
    pub in_value_of: Option<Cow<'t, str>>,
}

#[derive(Default)]
pub struct RawEntity<'t> {
    pub id: Option<&'t str>,
    pub name: Option<&'t str>,
    pub parent: Option<&'t str>,
    pub prefab: Option<&'t str>,
    pub without: Option<&'t str>,
    pub layer: Option<&'t str>,
    /// A range of the outline's `values`.
    pub components: Range<usize>,
}

pub struct RawValue<'t> {
    /// An index into the outline's `names`.
    pub name: usize,
    pub json: &'t str,
}

/// The keys that an object may have. Each may appear once.
struct Keys {
    known: &'static [&'static str],
    seen: u32,
}

impl Keys {
    #[inline(always)]
    fn mark_seen(&mut self, key: &str, at: usize) -> Result<usize, SkimError> {
        let problem = match self.known.iter().position(|known| *known == key) {
            Some(index) if self.seen & (1 << index) == 0 => {
                self.seen |= 1 << index;
                return Ok(index);
            }
            Some(_) => format!("the key {key:?} is repeated: keep one"),
            None => unknown("key", key, self.known),
        };
        Err(SkimError { at, problem })
    }
}

impl<'t> Outline<'t> {
    /// Parses the structure. After an error, `self` holds everything that came before it.
    pub fn parse(&mut self, json: &'t str) -> Result<(), SkimError> {
        let known = &[
            "entities",
            "venus",
            "tick",
            "ids",
            "versions",
            "sparse",
            "resources",
            "removed",
            "prefabs",
            "changes",
        ];
        let (mut keys, mut skimmer) = (Keys { known, seen: 0 }, Skimmer::new(json));
        skimmer.object(r#"a save or a level, such as {"entities": []}"#, |skimmer, key, at| {
            let field = match known[keys.mark_seen(&key, at)?] {
                "entities" => {
                    return skimmer.list("a list of entities, in [ ]", |list| self.entity(list));
                }
                "resources" => {
                    self.resources = self.named_values(skimmer)?;
                    return Ok(());
                }
                "venus" => &mut self.format,
                "tick" => &mut self.tick,
                "ids" => &mut self.ids,
                "versions" => &mut self.versions,
                "sparse" => &mut self.sparse,
                "prefabs" => &mut self.prefabs,
                "changes" => &mut self.changes,
                _ => &mut self.removed,
            };
            *field = Some(skimmer.value()?);
            Ok(())
        })?;
        if keys.seen & 1 == 0 {
            let problem = "the key \"entities\" is missing: is this a save or a level?";
            return Err(SkimError { at: 0, problem: problem.into() });
        }
        skimmer.end()
    }

    fn entity(&mut self, skimmer: &mut Skimmer<'t>) -> Result<(), SkimError> {
        let index = self.entities.len();
        self.entities.push(RawEntity::default());
        self.in_entity = true;
        let known = &["id", "layer", "components", "name", "parent", "prefab", "without"];
        let mut keys = Keys { known, seen: 0 };
        skimmer.object(r#"an entity, such as {"components": {}}"#, |skimmer, key, at| {
            let raw = &mut self.entities[index];
            let field = match known[keys.mark_seen(&key, at)?] {
                "id" => &mut raw.id,
                "layer" => &mut raw.layer,
                "name" => &mut raw.name,
                "parent" => &mut raw.parent,
                "prefab" => &mut raw.prefab,
                "without" => &mut raw.without,
                _ => {
                    self.entities[index].components = self.named_values(skimmer)?;
                    return Ok(());
                }
            };
            *field = Some(skimmer.value()?);
            Ok(())
        })?;
        self.in_entity = false;
        Ok(())
    }

    fn named_values(&mut self, skimmer: &mut Skimmer<'t>) -> Result<Range<usize>, SkimError> {
        let start = self.values.len();
        // Most entities have the same component names as the previous one.
        let previous = self.entities.iter().rev().nth(1);
        let mut guesses = previous.map_or(0..0, |entity| entity.components.clone());
        skimmer.object(r#"values by name, such as {"health": 3}"#, |skimmer, key, _| {
            let json = skimmer.value().inspect_err(|_| self.in_value_of = Some(key.clone()))?;
            let guess = guesses.next().map(|value| self.values[value].name);
            let name = guess.filter(|&name| self.names[name].0 == key).unwrap_or_else(|| {
                *self.name_indices.entry(key.clone()).or_insert_with(|| {
                    self.names.push((key, json));
                    self.names.len() - 1
                })
            });
            self.values.push(RawValue { name, json });
            Ok(())
        })?;
        Ok(start..self.values.len())
    }
}
