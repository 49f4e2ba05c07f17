//! Reads an object's key, either as a string or as the JSON that the string contains.

use std::borrow::Cow;

use hashbrown::HashSet;
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::Reader;
use crate::id;
use crate::json::{JsonError, NON_FINITE, reformat};

pub struct Key<'r> {
    pub text: Cow<'r, str>,
    pub depth_left: usize,
    /// The map's earlier keys. serde would silently let a repeated key overwrite the first.
    pub seen: Option<&'r mut HashSet<String>>,
}

impl Key<'_> {
    #[inline]
    fn check_unique(&mut self, spelling: impl FnOnce(&str) -> String) -> Result<(), JsonError> {
        if self.seen.as_mut().is_some_and(|seen| !seen.insert(spelling(&self.text))) {
            return Err(JsonError::new(format!("the key {:?} is repeated: keep one", self.text)));
        }
        Ok(())
    }

    fn descend(self) -> Result<Self, JsonError> {
        Ok(Self {
            depth_left: self.depth_left.checked_sub(1).ok_or_else(JsonError::too_deep)?,
            ..self
        })
    }

    fn read_json<T>(
        mut self,
        read: impl for<'k> FnOnce(&mut Reader<'k>) -> Result<T, JsonError>,
    ) -> Result<T, JsonError> {
        self.check_unique(|text| match text.parse::<f64>() {
            Ok(number) if text.len() < 16 => number.to_string(),
            _ => reformat(text).replace(".0,", ",").replace(".0]", "]").replace(".0}", "}"),
        })?;
        if NON_FINITE.iter().any(|(name, _)| *name == self.text) {
            self.text = format!("\"{}\"", self.text).into();
        }
        let value = Reader::new(&self.text, self.depth_left).read_to_end(read);
        value.map_err(|error| JsonError::new(format!("in the key {:?}: {error}", self.text)))
    }
}

macro_rules! from_json {
    ($($method:ident($($argument:ident: $Type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $Type,)* visitor: V) -> Result<V::Value, JsonError> {
            self.read_json(|reader| reader.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = JsonError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, JsonError> {
        self.check_unique(str::to_owned)?;
        visitor.visit_str(&self.text)
    }

    serde::forward_to_deserialize_any!(char str string identifier ignored_any);

    from_json! {
        deserialize_bool() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_bytes() deserialize_byte_buf() deserialize_seq() deserialize_map()
        deserialize_unit() deserialize_unit_struct(name: &'static str)
        deserialize_tuple(len: usize) deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, JsonError> {
        if self.text != "null" {
            return visitor.visit_some(self.descend()?);
        }
        self.check_unique(str::to_owned)?;
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        if name == id::SERDE_NAME {
            // A name and an id may be two spellings of one key.
            self.check_unique(|text| {
                id::resolve(text).map_or_else(|_| text.to_owned(), |id| id.to_string())
            })?;
            self.seen = None;
        }
        visitor.visit_newtype_struct(self.descend()?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        if self.text.starts_with('{') {
            return self.read_json(|reader| reader.deserialize_enum(name, variants, visitor));
        }
        self.check_unique(str::to_owned)?;
        visitor.visit_enum(self.text.into_deserializer())
    }
}
