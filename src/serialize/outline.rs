//! A file's structure, with every value left as a slice of its text.
//!
//! Ids must all be known before any component is read, and a slice tells where it stands.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use hashbrown::HashMap;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::names::unknown;

#[derive(Default)]
pub struct Outline<'t> {
    pub format: Option<&'t str>,
    pub tick: Option<&'t str>,
    pub ids: Option<&'t str>,
    pub versions: Option<&'t str>,
    pub sparse: Option<&'t str>,
    pub removed: Option<&'t str>,
    /// Within `values`.
    pub resources: Range<usize>,
    pub entities: Vec<RawEntity<'t>>,
    pub values: Vec<RawValueOf<'t>>,
    /// Each name of a component or resource, with the first value that it has.
    pub names: Vec<(Cow<'t, str>, &'t str)>,
    name_indices: HashMap<Cow<'t, str>, usize>,
    /// What was being read, for an error.
    pub in_entity: bool,
    pub in_value_of: Option<Cow<'t, str>>,
    pub blamed_key: Option<&'t str>,
}

#[derive(Default)]
pub struct RawEntity<'t> {
    pub id: Option<&'t str>,
    pub name: Option<&'t str>,
    pub parent: Option<&'t str>,
    pub prefab: Option<&'t str>,
    pub layer: Option<&'t str>,
    /// Within `values`.
    pub components: Range<usize>,
}

pub struct RawValueOf<'t> {
    /// Within `names`.
    pub name: usize,
    pub json: &'t str,
}

impl<'t> Outline<'t> {
    /// After an error, `self` holds what came before it.
    pub fn parse(&mut self, json: &'t str) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(json);
        Part { outline: self, kind: Kind::File }.deserialize(&mut parser)?;
        parser.end()
    }

    /// The next key, as one of `known`; none may come twice.
    #[inline(always)]
    fn key<M: MapAccess<'t>>(
        &mut self,
        map: &mut M,
        known: &[&'static str],
        seen: &mut u32,
    ) -> Result<Option<&'static str>, M::Error> {
        let Some(key) = map.next_key_seed(Text)? else {
            return Ok(None);
        };
        let problem = match known.iter().position(|known| *known == key) {
            Some(index) if *seen & (1 << index) == 0 => {
                *seen |= 1 << index;
                return Ok(Some(known[index]));
            }
            Some(_) => format!("the key {key:?} is repeated: keep one"),
            None => unknown("key", &key, known),
        };
        if let Cow::Borrowed(key) = key {
            self.blamed_key = Some(key);
        }
        Err(M::Error::custom(problem))
    }

    fn file<M: MapAccess<'t>>(&mut self, mut map: M) -> Result<(), M::Error> {
        const KEYS: &[&str] =
            &["entities", "venus", "tick", "ids", "versions", "sparse", "resources", "removed"];
        let mut seen = 0;
        while let Some(key) = self.key(&mut map, KEYS, &mut seen)? {
            match key {
                "venus" => self.format = raw(&mut map)?,
                "tick" => self.tick = raw(&mut map)?,
                "ids" => self.ids = raw(&mut map)?,
                "versions" => self.versions = raw(&mut map)?,
                "sparse" => self.sparse = raw(&mut map)?,
                "removed" => self.removed = raw(&mut map)?,
                "resources" => self.resources = self.values_in(&mut map)?,
                _ => map.next_value_seed(Part { outline: self, kind: Kind::Entities })?,
            }
        }
        if seen & 1 == 0 {
            return Err(M::Error::custom(
                "the key \"entities\" is missing: is this a save or a level?",
            ));
        }
        Ok(())
    }

    fn entity<M: MapAccess<'t>>(&mut self, mut map: M) -> Result<(), M::Error> {
        let index = self.entities.len();
        self.entities.push(RawEntity::default());
        self.in_entity = true;
        let mut seen = 0;
        while let Some(key) = self.key(
            &mut map,
            &["id", "layer", "components", "name", "parent", "prefab"],
            &mut seen,
        )? {
            match key {
                "id" => self.entities[index].id = raw(&mut map)?,
                "layer" => self.entities[index].layer = raw(&mut map)?,
                "parent" => self.entities[index].parent = raw(&mut map)?,
                "prefab" => self.entities[index].prefab = raw(&mut map)?,
                "name" => self.entities[index].name = raw(&mut map)?,
                _ => self.entities[index].components = self.values_in(&mut map)?,
            }
        }
        self.in_entity = false;
        Ok(())
    }

    fn values_in<M: MapAccess<'t>>(&mut self, map: &mut M) -> Result<Range<usize>, M::Error> {
        let start = self.values.len();
        map.next_value_seed(Part { outline: self, kind: Kind::Values })?;
        Ok(start..self.values.len())
    }

    fn named_values<M: MapAccess<'t>>(&mut self, mut map: M) -> Result<(), M::Error> {
        // Most entities have the names of the one before.
        let earlier = self.entities.iter().rev().nth(1);
        let mut guesses = earlier.map_or(0..0, |entity| entity.components.clone());
        while let Some(key) = map.next_key_seed(Text)? {
            let json = match map.next_value::<&RawValue>() {
                Ok(json) => json.get(),
                Err(error) => {
                    self.in_value_of = Some(key);
                    return Err(error);
                }
            };
            let guess = guesses.next().map(|value| self.values[value].name);
            let name = guess.filter(|&name| self.names[name].0 == key).unwrap_or_else(|| {
                *self.name_indices.entry(key.clone()).or_insert_with(|| {
                    self.names.push((key, json));
                    self.names.len() - 1
                })
            });
            self.values.push(RawValueOf { name, json });
        }
        Ok(())
    }
}

fn raw<'t, M: MapAccess<'t>>(map: &mut M) -> Result<Option<&'t str>, M::Error> {
    Ok(Some(map.next_value::<&RawValue>()?.get()))
}

/// A key, borrowed unless it has escapes.
struct Text;

impl<'t> DeserializeSeed<'t> for Text {
    type Value = Cow<'t, str>;

    #[inline]
    fn deserialize<D: Deserializer<'t>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'t> Visitor<'t> for Text {
    type Value = Cow<'t, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, key: &'t str) -> Result<Self::Value, E> {
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(key.to_owned().into())
    }
}

#[derive(Clone, Copy)]
enum Kind {
    File,
    Entities,
    Entity,
    Values,
}

struct Part<'o, 't> {
    outline: &'o mut Outline<'t>,
    kind: Kind,
}

impl<'t> DeserializeSeed<'t> for Part<'_, 't> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'t>>(self, parser: D) -> Result<(), D::Error> {
        match self.kind {
            Kind::Entities => parser.deserialize_seq(self),
            _ => parser.deserialize_map(self),
        }
    }
}

impl<'t> Visitor<'t> for Part<'_, 't> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::File => r#"a save or a level, such as {"entities": []}"#,
            Kind::Entities => "a list of entities, in [ ]",
            Kind::Entity => r#"an entity, such as {"components": {}}"#,
            Kind::Values => r#"values by name, such as {"health": 3}"#,
        })
    }

    fn visit_seq<S: SeqAccess<'t>>(self, mut list: S) -> Result<(), S::Error> {
        while list.next_element_seed(Part { outline: self.outline, kind: Kind::Entity })?.is_some()
        {
        }
        Ok(())
    }

    #[inline]
    fn visit_map<M: MapAccess<'t>>(self, map: M) -> Result<(), M::Error> {
        match self.kind {
            Kind::File => self.outline.file(map),
            Kind::Values => self.outline.named_values(map),
            _ => self.outline.entity(map),
        }
    }
}
