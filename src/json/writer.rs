//! A serde `Serializer` that writes any value as one line of JSON.
//!
//! The writer appends to one buffer. Its typed styles also write each value's type, to show where
//! two values differ that have the same JSON.
//!
//! Invariants:
//! - Randomly seeded hash sets are sorted. Map entries are sorted by key, and two keys that are written alike are an error.
//! - A float has one spelling, whichever version of serde_json is linked.
//! - After an error, `out` ends at the value that failed, so `path_at` can name it.

mod container;
mod float;

use std::any::type_name;
use std::collections::HashSet;

use std::fmt;
use std::io::Write;

use serde::ser::{Serialize, Serializer};
use serde_json::ser::{CompactFormatter, Formatter};

use container::{Container, Shape, UnsortedItem};

use super::{JsonError, NON_FINITE, SOME, raw};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Json,
    /// Marks each value with its type. The output is not JSON, and is only used to compare values.
    Typed,
    /// Like `Typed`, but also sorts sequences, because a hash set is read back in a different
    /// order.
    TypedUnordered,
}

pub struct Writer {
    pub out: Vec<u8>,
    style: Style,
    depth_left: usize,
    parts: Vec<UnsortedItem>,
    scratch: Vec<u8>,
    /// Whether the next text is that of a `RawJson`.
    is_raw: bool,
    /// Set this to collect, in quotes, the keys under which serde writes the variants of tagged enums.
    pub tag_keys: Option<Vec<String>>,
}

/// Writes a part of one of the engine's own formats, made of numbers and names. No depth limit applies.
pub fn plain_json(value: &impl Serialize) -> String {
    let mut writer = Writer::new(Style::Json, usize::MAX);
    value.serialize(&mut writer).expect("numbers and names can be written");
    writer.into_string()
}

impl Writer {
    pub fn new(style: Style, max_depth: usize) -> Self {
        let (out, parts, scratch) = Default::default();
        Self { out, style, depth_left: max_depth, parts, scratch, is_raw: false, tag_keys: None }
    }

    /// Makes the writer as good as new, even after an error, but keeps its buffers.
    pub fn reset(&mut self, max_depth: usize) {
        self.out.clear();
        self.parts.clear();
        (self.depth_left, self.is_raw) = (max_depth, false);
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.out).expect("the writer writes UTF-8")
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.out).expect("the writer writes UTF-8")
    }

    #[inline]
    pub fn raw(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn quoted(&mut self, text: &str) {
        if text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
            return serde_json::to_writer(&mut self.out, text).expect("a Vec accepts every write");
        }
        self.out.push(b'"');
        self.raw(text);
        self.out.push(b'"');
    }

    #[inline(always)]
    fn mark_type(&mut self, kind: &'static str) {
        if self.style != Style::Json {
            self.write_type(kind);
        }
    }

    #[cold]
    fn write_type(&mut self, kind: &str) {
        self.raw(&format!("<{kind}>"));
    }

    /// Writes a string. If it equals `$some` or the name of a float, its first character is
    /// escaped.
    #[inline(always)]
    pub fn string(&mut self, text: &str) {
        if text == SOME || NON_FINITE.iter().any(|(name, _)| text == *name) {
            self.escape_first(text);
        } else {
            self.quoted(text);
        }
    }

    #[cold]
    fn escape_first(&mut self, text: &str) {
        self.raw(&format!("\"\\u{:04x}{}\"", text.as_bytes()[0], &text[1..]));
    }

    #[cold]
    fn non_finite(&mut self, value: f64) {
        let same = |other: f64| other == value || (other.is_nan() && value.is_nan());
        let (name, _) =
            NON_FINITE.iter().find(|(_, other)| same(*other)).expect("the value is not finite");
        self.quoted(name);
    }

    #[inline]
    fn descend(&mut self) -> Result<(), JsonError> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(JsonError::too_deep)?;
        Ok(())
    }

    #[inline]
    fn nested(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), JsonError> {
        self.descend()?;
        value.serialize(&mut *self)?;
        self.depth_left += 1;
        Ok(())
    }
}

/// Returns whether `I` is a hash set with a random seed. serde has no sets, but a collection passes
/// itself to `collect_seq`. A set with a fixed hasher keeps its order, as released recordings need.
#[inline(always)]
pub(super) fn is_random_set<I: IntoIterator>() -> bool {
    let is_instance_of = |example: &str| {
        let arguments =
            example.strip_suffix("()>").and_then(|set| type_name::<I>().strip_prefix(set));
        // A type's name leaves out a default hasher. The iterator's items are references.
        arguments.is_some_and(|arguments| {
            arguments.len() == type_name::<I::Item>().len() || arguments.ends_with("RandomState>")
        })
    };
    is_instance_of(type_name::<&HashSet<()>>())
        || is_instance_of(type_name::<&hashbrown::HashSet<()>>())
}

macro_rules! integers {
    ($($serialize:ident $write:ident $Type:ty,)*) => {$(
        #[inline]
        fn $serialize(self, value: $Type) -> Result<(), JsonError> {
            self.mark_type(stringify!($Type));
            CompactFormatter.$write(&mut self.out, value).map_err(JsonError::new)
        }
    )*};
}

impl<'w> Serializer for &'w mut Writer {
    type Ok = ();
    type Error = JsonError;
    type SerializeSeq = Container<'w>;
    type SerializeTuple = Container<'w>;
    type SerializeTupleStruct = Container<'w>;
    type SerializeTupleVariant = Container<'w>;
    type SerializeMap = Container<'w>;
    type SerializeStruct = Container<'w>;
    type SerializeStructVariant = Container<'w>;

    integers! {
        serialize_bool write_bool bool,
        serialize_i8 write_i8 i8, serialize_i16 write_i16 i16, serialize_i32 write_i32 i32,
        serialize_i64 write_i64 i64, serialize_i128 write_i128 i128,
        serialize_u8 write_u8 u8, serialize_u16 write_u16 u16, serialize_u32 write_u32 u32,
        serialize_u64 write_u64 u64, serialize_u128 write_u128 u128,
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<(), JsonError> {
        self.mark_type("f32");
        if !value.is_finite() {
            self.non_finite(value.into());
            return Ok(());
        }
        float::write_f32(&mut self.out, value);
        Ok(())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<(), JsonError> {
        self.mark_type("f64");
        if !value.is_finite() {
            self.non_finite(value);
            return Ok(());
        }
        float::write_f64(&mut self.out, value);
        Ok(())
    }

    fn serialize_char(self, value: char) -> Result<(), JsonError> {
        self.mark_type("char");
        self.string(value.encode_utf8(&mut [0; 4]));
        Ok(())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), JsonError> {
        self.string(value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), JsonError> {
        let mut list = self.open("bytes", Shape::Tuple)?;
        value.iter().try_for_each(|byte| list.element(byte))?;
        list.close()
    }

    #[inline]
    fn serialize_none(self) -> Result<(), JsonError> {
        self.serialize_unit_struct("None")
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), JsonError> {
        const WRAPPER: &[u8] = b"{\"$some\": ";
        self.mark_type("Some");
        let start = self.out.len();
        self.nested(value)?;
        if self.out[start..] == *b"null" || self.out[start..].starts_with(WRAPPER) {
            self.out.splice(start..start, WRAPPER.iter().copied());
            self.raw("}");
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), JsonError> {
        self.serialize_unit_struct("()")
    }

    #[inline]
    fn serialize_unit_struct(self, kind: &'static str) -> Result<(), JsonError> {
        self.mark_type(kind);
        self.raw("null");
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(
        self,
        kind: &'static str,
        _: u32,
        name: &'static str,
    ) -> Result<(), JsonError> {
        self.mark_type(kind);
        self.serialize_str(name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        kind: &'static str,
        value: &T,
    ) -> Result<(), JsonError> {
        self.mark_type(kind);
        if kind == raw::SERDE_NAME {
            self.is_raw = self.style == Style::Json;
        }
        self.nested(value)
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> Result<(), JsonError> {
        if std::mem::take(&mut self.is_raw) {
            return write!(self.out, "{value}").map_err(JsonError::new);
        }
        self.serialize_str(&value.to_string())
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        kind: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<(), JsonError> {
        let mut variant = self.open(kind, Shape::Fields)?;
        variant.field(name, value)?;
        variant.close()
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'w>, JsonError> {
        let unordered = self.style == Style::TypedUnordered;
        self.open("sequence", if unordered { Shape::Set } else { Shape::Tuple })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), JsonError> {
        let mut list = if is_random_set::<I>() {
            self.open("sequence", Shape::Set)?
        } else {
            self.serialize_seq(None)?
        };
        for item in items {
            list.element(&item)?;
        }
        list.close()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Container<'w>, JsonError> {
        self.open("tuple", Shape::Tuple)
    }

    #[inline]
    fn serialize_tuple_struct(
        self,
        kind: &'static str,
        _: usize,
    ) -> Result<Container<'w>, JsonError> {
        self.open(kind, Shape::Tuple)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        kind: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Container<'w>, JsonError> {
        self.open_variant(kind, name, Shape::Tuple)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Container<'w>, JsonError> {
        self.open("map", Shape::Map)
    }

    #[inline]
    fn serialize_struct(self, kind: &'static str, _: usize) -> Result<Container<'w>, JsonError> {
        self.open(kind, Shape::Fields)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        kind: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Container<'w>, JsonError> {
        self.open_variant(kind, name, Shape::Fields)
    }
}
