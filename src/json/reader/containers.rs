//! Reads the contents of arrays, objects and enums.

use std::slice;

use hashbrown::HashSet;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Error, Visitor};

use super::Reader;
use super::key::Key;
use crate::json::{JsonError, members, unquote};

pub struct Elements<'r, 't> {
    reader: &'r mut Reader<'t>,
    start: usize,
    first: bool,
}

impl<'r, 't> Elements<'r, 't> {
    #[inline]
    pub fn new(reader: &'r mut Reader<'t>, start: usize) -> Self {
        Self { reader, start, first: true }
    }

    /// Moves to the next element, if there is one before `close`.
    #[inline]
    fn advance(&mut self, close: u8) -> Result<bool, JsonError> {
        if self.reader.peek() == Some(close) {
            // Any error from here on, such as a missing field, refers to the container.
            self.reader.error_offset = self.start;
            return Ok(false);
        }
        if !std::mem::take(&mut self.first) {
            self.reader.expect(",", "expected a comma")?;
        }
        Ok(true)
    }
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = JsonError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, JsonError> {
        self.advance(b']')?.then(|| seed.deserialize(&mut *self.reader)).transpose()
    }
}

/// Reads a struct's fields as a sequence. It fails unless the keys match the remaining names in
/// order.
pub struct FieldsInOrder<'r, 't, 'n>(
    pub Elements<'r, 't>,
    pub &'n mut slice::Iter<'static, &'static str>,
);

impl<'de> de::SeqAccess<'de> for FieldsInOrder<'_, '_, '_> {
    type Error = JsonError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, JsonError> {
        let Self(elements, names) = self;
        let Some(name) = names.next() else {
            return Ok(None);
        };
        if !(elements.advance(b'}')? && elements.reader.eat_key(name)) {
            return Err(JsonError::new("the fields aren't in order"));
        }
        seed.deserialize(&mut *elements.reader).map(Some)
    }
}

enum Keys {
    /// A struct's name and fields. serde itself rejects a repeated field.
    Fields(&'static str, &'static [&'static str]),
    /// The keys of a map so far.
    Seen(HashSet<String>),
}

pub struct Entries<'r, 't> {
    elements: Elements<'r, 't>,
    keys: Keys,
}

impl<'r, 't> Entries<'r, 't> {
    pub fn of_map(reader: &'r mut Reader<'t>, start: usize) -> Self {
        Self { elements: Elements::new(reader, start), keys: Keys::Seen(HashSet::new()) }
    }

    #[inline]
    pub fn of_struct(
        reader: &'r mut Reader<'t>,
        start: usize,
        name: &'static str,
        fields: &'static [&'static str],
    ) -> Self {
        Self { elements: Elements::new(reader, start), keys: Keys::Fields(name, fields) }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = JsonError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, JsonError> {
        if !self.elements.advance(b'}')? {
            return Ok(None);
        }
        let reader = &mut *self.elements.reader;
        let text = reader.string()?;
        reader.expect(":", "expected a colon")?;
        let seen = match &mut self.keys {
            Keys::Seen(seen) => Some(seen),
            Keys::Fields(_, fields) if fields.contains(&&*text) => None,
            // `#[serde(tag)]` on a struct writes its name under a key that it doesn't list.
            Keys::Fields(name, fields)
                if reader.is_tagged_struct(self.elements.start, &text, name, fields) =>
            {
                None
            }
            Keys::Fields(_, fields) => return Err(JsonError::unknown_field(&text, fields)),
        };
        let seen = seen.filter(|_| !reader.is_probing);
        seed.deserialize(Key { text, depth_left: reader.depth_left, seen }).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, JsonError> {
        let reader = &mut *self.elements.reader;
        if let Keys::Seen(_) = self.keys {
            reader.peek();
            reader.map_value = Some((reader.at, self.elements.start));
        }
        seed.deserialize(reader)
    }
}

impl Reader<'_> {
    #[inline]
    fn eat_key(&mut self, name: &str) -> bool {
        if !self.eat("\"") {
            return false;
        }
        let rest = &self.text.as_bytes()[self.at..];
        // Names are short, so this beats a call to memcmp.
        let found = rest.get(name.len()) == Some(&b'"')
            && name.bytes().zip(rest).all(|(a, &b)| a == b && b != b'\\');
        if found {
            self.at += name.len() + 1;
        }
        found && self.eat(":")
    }

    /// Returns whether the object at `start` has `name` as its first value, and also has all of
    /// `fields`.
    #[cold]
    fn is_tagged_struct(&self, start: usize, key: &str, name: &str, fields: &[&str]) -> bool {
        let all = members(&self.text[start..]);
        all.first().is_some_and(|(first, value)| {
            first == key && unquote(value).is_ok_and(|value| value == name)
        }) && fields.iter().all(|field| all.iter().any(|(key, _)| key == field))
    }

    /// Moves to the last entry of the object at `start`. The reader must be just inside its brace.
    pub(super) fn skip_to_last_entry(&mut self, start: usize) -> Result<(), JsonError> {
        if let [.., (_, before_last), _] = members(&self.text[start..])[..] {
            self.at = before_last.as_ptr().addr() - self.text.as_ptr().addr() + before_last.len();
            self.expect(",", "expected a comma")?;
        }
        Ok(())
    }
}

/// Reads `{"Name": content}`, starting after the opening brace.
pub struct Variant<'r, 't>(pub &'r mut Reader<'t>);

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = JsonError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), JsonError> {
        let text = self.0.string().map_err(|_| JsonError::new("expected a variant's name"))?;
        let name = seed.deserialize(Key { text, depth_left: self.0.depth_left, seen: None })?;
        self.0.expect(":", "expected a colon")?;
        Ok((name, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = JsonError;

    fn unit_variant(self) -> Result<(), JsonError> {
        <()>::deserialize(self.0)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, JsonError> {
        seed.deserialize(self.0)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, JsonError> {
        self.0.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        // A variant has no tag, so this passes a name that no tag will match.
        self.0.deserialize_struct("\0", fields, visitor)
    }
}
