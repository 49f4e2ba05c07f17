//! A serde `Deserializer` for the writer's JSON, and for the shorter forms that people type.
//!
//! The reader is a recursive descent parser over a `&str`. It also accepts `{}` for a unit struct
//! and `3.0` for an integer. Saved structs nearly always have all their fields in order, so
//! `read_with_fast_path` first reads them as sequences, and starts again if that assumption fails.
//!
//! Invariants:
//! - Nothing is skipped unless the type asks for it. An unknown field, a repeated key and unread
//!   input are all errors.
//! - After an error, `error_offset` is the offset of the value or key that caused it.

mod containers;
mod key;
mod number;
mod untyped;

use std::borrow::Cow;
use std::cell::Cell;
use std::str::FromStr;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Expected, IgnoredAny, IntoDeserializer, Visitor};

use containers::{Elements, Entries, FieldsInOrder, Variant};
use number::{exact_f32, exact_f64, float, visit_number};
use untyped::is_json_value;

use super::scan::string_token;
use super::{JsonError, NON_FINITE, PROBE, Skimmer, raw, reformat, unquote};

pub struct Reader<'t> {
    text: &'t str,
    at: usize,
    /// The offset of the value or key that an error would refer to.
    pub error_offset: usize,
    /// Set this for merged JSON, in which an enum's new variant follows its old one.
    pub last_variant_wins: bool,
    /// Set this to let a map repeat a key, and to read `PROBE` as a value that no JSON stands for.
    pub is_probing: bool,
    /// Set this for text that is itself from a `RawJson`. One inside it needs no check and no respacing.
    pub has_plain_raw_json: bool,
    /// The offsets of the objects that serde has buffered, and whose fields it may so have ignored.
    pub buffered: Vec<usize>,
    /// The offsets of the value that a map is asking for, and of that map.
    map_value: Option<(usize, usize)>,
    depth_left: usize,
    fast_path: FastPath,
}

/// Whether structs are assumed to have all their fields in order, as the writer writes them. Only
/// the values then go through serde, which is twice as fast.
#[derive(Clone, Copy, PartialEq)]
enum FastPath {
    Off,
    On,
    Failed,
}

impl<'t> Reader<'t> {
    #[inline]
    pub fn new(text: &'t str, max_depth: usize) -> Self {
        Self {
            text,
            at: 0,
            error_offset: 0,
            last_variant_wins: false,
            is_probing: false,
            has_plain_raw_json: false,
            buffered: Vec::new(),
            map_value: None,
            depth_left: max_depth,
            fast_path: FastPath::Off,
        }
    }

    /// Calls `read`, and fails if it leaves any of the text unread.
    #[inline]
    pub fn read_to_end<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, JsonError>,
    ) -> Result<T, JsonError> {
        let value = read(self)?;
        self.expect_end().map(|()| value)
    }

    #[inline]
    pub fn expect_end(&mut self) -> Result<(), JsonError> {
        match self.peek() {
            None => Ok(()),
            Some(_) => {
                Err(JsonError::new("the type's `Deserialize` left part of the value unread"))
            }
        }
    }

    /// Calls `read`, with the fast path while `enabled` is set. If that fails, it clears `enabled`
    /// and calls `read` again.
    #[inline(always)]
    pub fn read_with_fast_path<T>(
        &mut self,
        enabled: &Cell<bool>,
        read: impl Fn(&mut Self) -> Result<T, JsonError>,
    ) -> Result<T, JsonError> {
        let start = self.at;
        loop {
            self.fast_path = if enabled.get() { FastPath::On } else { FastPath::Off };
            let value = read(self);
            if self.fast_path == FastPath::Off || (self.fast_path == FastPath::On && value.is_ok())
            {
                return value;
            }
            enabled.set(false);
            self.at = start;
            self.buffered.clear();
        }
    }

    /// Returns all of the text, and the offset of what is still unread.
    #[inline]
    pub fn position(&self) -> (&'t str, usize) {
        (self.text, self.at)
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, JsonError> {
        self.read_to_end(|reader| T::deserialize(reader))
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Moves to the next value, and returns its first byte.
    #[inline(always)]
    fn begin(&mut self) -> Option<u8> {
        let first = self.peek();
        self.error_offset = self.at;
        first
    }

    #[inline(always)]
    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        if found {
            self.at += token.len();
        }
        found
    }

    /// Consumes all of `tokens`, or none of them.
    fn eat_all(&mut self, tokens: &[&str]) -> bool {
        let start = self.at;
        let found = tokens.iter().all(|token| self.eat(token));
        if !found {
            self.at = start;
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, token: &str, problem: &str) -> Result<(), JsonError> {
        if self.eat(token) { Ok(()) } else { Err(JsonError::new(problem)) }
    }

    /// Consumes `null` or `{}`, the two ways to write a tag component.
    fn eat_unit(&mut self) -> bool {
        self.begin();
        self.eat("null") || self.eat_all(&["{", "}"])
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'t, str>, JsonError> {
        let is_string = self.begin() == Some(b'"');
        let rest = &self.text[self.at..];
        let token = string_token(rest.as_bytes()).filter(|_| is_string);
        let (len, escaped) =
            token.ok_or_else(|| JsonError::new("expected a string in double quotes"))?;
        self.at += len;
        if escaped { unquote(&rest[..len]) } else { Ok(rest[1..len - 1].into()) }
    }

    #[inline(always)]
    fn number(&mut self) -> Option<&'t str> {
        if !matches!(self.begin()?, b'-' | b'0'..=b'9') {
            return None;
        }
        let rest = &self.text[self.at..];
        let in_number = |byte| matches!(byte, b'-'..=b'9' | b'+' | b'e' | b'E');
        let len = rest.bytes().position(|byte| !in_number(byte)).unwrap_or(rest.len());
        self.at += len;
        Some(&rest[..len])
    }

    /// `exact` reads the usual short decimals, and says how long they are.
    #[inline(always)]
    fn float<F: FromStr + Into<f64> + Copy>(
        &mut self,
        exact: fn(&[u8]) -> Option<(F, usize)>,
    ) -> Result<Option<F>, JsonError> {
        self.begin();
        if let Some((value, len)) = exact(&self.text.as_bytes()[self.at..]) {
            self.at += len;
            return Ok(Some(value));
        }
        self.number().map(float).transpose()
    }

    fn non_finite(&mut self, expected: &dyn Expected) -> Option<f64> {
        NON_FINITE.iter().find_map(|&(name, value)| {
            let rest = self.text[self.at..].strip_prefix('"')?.strip_prefix(name)?;
            let rest = rest.strip_prefix('"').filter(|_| !is_json_value(expected))?;
            self.at = self.text.len() - rest.len();
            Some(value)
        })
    }

    fn eat_some(&mut self, expected: &dyn Expected) -> bool {
        let start = self.at;
        let found = self.eat_all(&["{", "\"$some\"", ":"]) && !is_json_value(expected);
        if !found {
            self.at = start;
        }
        found
    }

    #[inline]
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, JsonError>,
    ) -> Result<T, JsonError> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(JsonError::too_deep)?;
        let value = read(self);
        self.depth_left += 1;
        value
    }

    /// Reads a container, whose opening bracket is next.
    #[inline(always)]
    fn bracketed<T>(
        &mut self,
        close: &str,
        read: impl FnOnce(&mut Self, usize) -> Result<T, JsonError>,
    ) -> Result<T, JsonError> {
        let start = self.at;
        self.at += 1;
        let value = self.nested(|reader| read(reader, start))?;
        self.error_offset = start;
        self.expect(close, "there are too many elements here")?;
        Ok(value)
    }

    /// Reads the rest of a wrapped `Some`, after `{"$some":`.
    fn wrapped_some<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, JsonError> {
        let value = self.nested(|reader| visitor.visit_some(reader))?;
        self.expect("}", "\"$some\" must be the only key of its object")?;
        Ok(value)
    }

    /// A map's value is asked for without a type if serde buffers the map, or skips the value.
    fn note_untyped(&mut self, visitor: &dyn Expected) {
        self.begin();
        if let Some((value, map)) = self.map_value.take()
            && value == self.at
            && self.buffered.last() != Some(&map)
            && !is_json_value(visitor)
        {
            self.buffered.push(map);
        }
    }

    fn read_any<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, JsonError> {
        match self.begin() {
            Some(b'"') => match self.non_finite(&visitor) {
                Some(value) => visitor.visit_f64(value),
                None => visitor.visit_str(&self.string()?),
            },
            Some(b'[') => {
                self.bracketed("]", |reader, start| visitor.visit_seq(Elements::new(reader, start)))
            }
            Some(b'{') if self.eat_some(&visitor) => self.wrapped_some(visitor),
            Some(b'{') => self
                .bracketed("}", |reader, start| visitor.visit_map(Entries::of_map(reader, start))),
            _ if self.eat("null") => visitor.visit_unit(),
            _ if self.eat("true") => visitor.visit_bool(true),
            _ if self.eat("false") => visitor.visit_bool(false),
            _ if self.is_probing && self.eat(PROBE) => visitor.visit_bytes(&[0xff]),
            _ => match self.number() {
                Some(token) => visit_number(token, false, visitor),
                None => Err(JsonError::new("expected a value")),
            },
        }
    }

    #[inline]
    fn integer<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, JsonError> {
        match self.number() {
            Some(token) => visit_number(token, true, visitor),
            None => self.read_any(visitor),
        }
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
            self.$target(visitor)
        }
    )*};
}

/// The value never borrows from the text. So this works for any `'de`, and for a key that had to be
/// unescaped.
impl<'de> Deserializer<'de> for &mut Reader<'_> {
    type Error = JsonError;

    forward!(integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    forward!(integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    forward!(deserialize_str: deserialize_char deserialize_string deserialize_identifier);
    forward!(read_any: deserialize_bool deserialize_seq deserialize_map);
    forward!(read_any: deserialize_bytes deserialize_byte_buf);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        self.note_untyped(&visitor);
        self.read_any(visitor)
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        match self.float(exact_f32)? {
            Some(value) => visitor.visit_f32(value),
            None => self.read_any(visitor),
        }
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        match self.float(exact_f64)? {
            Some(value) => visitor.visit_f64(value),
            None => self.read_any(visitor),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        match self.begin() {
            Some(b'"') => visitor.visit_str(&self.string()?),
            _ => self.read_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        self.begin();
        if self.eat("null") {
            visitor.visit_none()
        } else if self.eat_some(&visitor) {
            self.wrapped_some(visitor)
        } else {
            self.nested(|reader| visitor.visit_some(reader))
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        if self.eat_unit() { visitor.visit_unit() } else { self.read_any(visitor) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        if name == raw::SERDE_NAME {
            let start = self.at;
            if self.has_plain_raw_json {
                let json = Skimmer::new(&self.text[start..]).value();
                let json = json.map_err(|error| JsonError::new(error.problem))?;
                self.at = json.as_ptr().addr() - self.text.as_ptr().addr() + json.len();
                return visitor.visit_newtype_struct(json.into_deserializer());
            }
            self.deserialize_ignored_any(IgnoredAny)?;
            let json = reformat(&self.text[start..self.at]);
            return visitor.visit_newtype_struct(json.into_deserializer());
        }
        self.nested(|reader| visitor.visit_newtype_struct(reader))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        self.read_any(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        if len == 0 && self.eat_unit() {
            return visitor.visit_seq(SeqDeserializer::new(std::iter::empty::<()>()));
        }
        self.read_any(visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        match self.begin() {
            Some(b'{') if self.fast_path != FastPath::Off => {
                let mut rest = fields.iter();
                let value = self.bracketed("}", |reader, start| {
                    visitor.visit_seq(FieldsInOrder(Elements::new(reader, start), &mut rest))
                });
                // The failure is recorded here, because an outer `Deserialize` may ignore the
                // error.
                if value.is_err() || rest.len() > 0 {
                    self.fast_path = FastPath::Failed;
                }
                value
            }
            Some(b'{') => self.bracketed("}", |reader, start| {
                visitor.visit_map(Entries::of_struct(reader, start, name, fields))
            }),
            _ if fields.is_empty() && self.eat("null") => {
                visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()))
            }
            _ => self.read_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, JsonError> {
        match self.begin() {
            Some(b'"') => visitor.visit_enum(self.string()?.into_deserializer()),
            Some(b'{') => self.bracketed("}", |reader, start| {
                if reader.last_variant_wins {
                    reader.skip_to_last_entry(start)?;
                }
                visitor.visit_enum(Variant(reader))
            }),
            _ => self.read_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        self.note_untyped(&visitor);
        // What lies inside is ignored as a whole, on purpose or not.
        let outside = self.buffered.len();
        self.read_any(IgnoredAny)?;
        self.buffered.truncate(outside);
        visitor.visit_unit()
    }
}
