//! Writes the contents of arrays, objects and enums.

use std::ops::Range;

use serde::ser::{self, Serialize};

use super::{Writer, plain_json};
use crate::json::JsonError;

/// The position in the output of an element or entry that has yet to be sorted.
pub struct UnsortedItem {
    range: Range<usize>,
    key_end: usize,
}

impl Writer {
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        kind: &'static str,
        shape: Shape,
    ) -> Result<Container<'_>, JsonError> {
        self.mark_type(kind);
        self.descend()?;
        self.out.push(if matches!(shape, Shape::Fields | Shape::Map) { b'{' } else { b'[' });
        let (start, first_part) = (self.out.len(), self.parts.len());
        Ok(Container { writer: self, shape, in_variant: false, is_empty: true, start, first_part })
    }

    #[inline]
    pub(super) fn open_variant(
        &mut self,
        kind: &'static str,
        name: &str,
        shape: Shape,
    ) -> Result<Container<'_>, JsonError> {
        self.mark_type(kind);
        self.raw("{");
        self.string(name);
        self.raw(": ");
        self.descend()?;
        Ok(Container { in_variant: true, ..self.open("variant", shape)? })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Tuple,
    Set,
    Fields,
    Map,
}

/// An array or an object that is being written.
pub struct Container<'w> {
    writer: &'w mut Writer,
    shape: Shape,
    in_variant: bool,
    is_empty: bool,
    /// The offset of its first element.
    start: usize,
    first_part: usize,
}

impl Container<'_> {
    /// Writes a comma if one is needed, and returns the offset of the next element.
    #[inline(always)]
    fn separate(&mut self) -> usize {
        if !std::mem::take(&mut self.is_empty) {
            self.writer.raw(", ");
        }
        self.writer.out.len()
    }

    #[inline]
    pub(super) fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), JsonError> {
        let start = self.separate();
        value.serialize(&mut *self.writer)?;
        if self.shape == Shape::Set {
            let end = self.writer.out.len();
            self.writer.parts.push(UnsortedItem { range: start..end, key_end: end });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn field<T: Serialize + ?Sized>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), JsonError> {
        if is_tag::<T>()
            && let Some(keys) = &mut self.writer.tag_keys
        {
            keys.push(plain_json(&name));
        }
        self.separate();
        self.writer.string(name);
        self.writer.raw(": ");
        value.serialize(&mut *self.writer)
    }

    #[inline(always)]
    pub(super) fn close(mut self) -> Result<(), JsonError> {
        if matches!(self.shape, Shape::Set | Shape::Map) && !self.is_empty {
            self.sort()?;
        }
        match self.shape {
            Shape::Tuple | Shape::Set => self.writer.raw("]"),
            Shape::Fields | Shape::Map => self.writer.raw("}"),
        }
        if self.in_variant {
            self.writer.raw("}");
        }
        self.writer.depth_left += 1 + usize::from(self.in_variant);
        Ok(())
    }

    /// Puts the parts in the order of their keys, so that hash order never reaches a file.
    fn sort(&mut self) -> Result<(), JsonError> {
        let Self { shape, start, first_part, .. } = *self;
        let Writer { out, parts, scratch, .. } = &mut *self.writer;
        let entries = &mut parts[first_part..];
        let key = |part: &UnsortedItem| &out[part.range.start..part.key_end];
        entries.sort_unstable_by_key(|part| key_order(key(part)));
        if shape == Shape::Map
            && let Some(duplicates) = entries.windows(2).find(|pair| key(&pair[0]) == key(&pair[1]))
        {
            let key = String::from_utf8_lossy(key(&duplicates[0])).into_owned();
            out.truncate(start);
            return Err(JsonError::new(format!(
                "two keys are both written {key}: make them differ"
            )));
        }
        scratch.clear();
        for part in parts.drain(first_part..) {
            scratch.extend_from_slice(&out[part.range]);
            scratch.extend_from_slice(b", ");
        }
        out.truncate(start);
        out.extend_from_slice(&scratch[..scratch.len() - 2]);
        Ok(())
    }
}

/// A saved value owns its strings, so a bare `str` is the name of a variant that serde supplies.
#[inline(always)]
fn is_tag<T: ?Sized>() -> bool {
    let name = std::any::type_name::<T>();
    name == "str" || name.ends_with("AdjacentlyTaggedEnumVariant")
}

/// Returns the sort key. Keys that are all digits come first in numeric order, and the others
/// follow in byte order.
fn key_order(key: &[u8]) -> (usize, &[u8]) {
    let text = key.strip_prefix(b"\"").and_then(|key| key.strip_suffix(b"\"")).unwrap_or(key);
    (if text.iter().all(u8::is_ascii_digit) { text.len() } else { usize::MAX }, text)
}

impl ser::SerializeMap for Container<'_> {
    type Ok = ();
    type Error = JsonError;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), JsonError> {
        let start = self.separate();
        let writer = &mut *self.writer;
        key.serialize(&mut *writer)?;
        if writer.out.get(start) != Some(&b'"') {
            // A key must be a string, so any other value is written as its JSON in quotes.
            let json = writer.out.split_off(start);
            writer.quoted(&String::from_utf8_lossy(&json));
        }
        writer.parts.push(UnsortedItem { range: start..start, key_end: writer.out.len() });
        writer.raw(": ");
        Ok(())
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), JsonError> {
        value.serialize(&mut *self.writer)?;
        let first_part = self.first_part;
        if let Some(part) = self.writer.parts[first_part..].last_mut() {
            part.range.end = self.writer.out.len();
            if is_tag::<T>()
                && let Some(keys) = &mut self.writer.tag_keys
            {
                let key = &self.writer.out[part.range.start..part.key_end];
                keys.push(String::from_utf8_lossy(key).into_owned());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn end(self) -> Result<(), JsonError> {
        self.close()
    }
}

macro_rules! containers {
    ($($Trait:ident $method:ident($($name:ident)?) $write:ident,)*) => {$(
        impl ser::$Trait for Container<'_> {
            type Ok = ();
            type Error = JsonError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), JsonError> {
                self.$write($($name,)? value)
            }

            #[inline(always)]
            fn end(self) -> Result<(), JsonError> {
                self.close()
            }
        }
    )*};
}

containers! {
    SerializeSeq serialize_element() element,
    SerializeTuple serialize_element() element,
    SerializeTupleStruct serialize_field() element,
    SerializeTupleVariant serialize_field() element,
    SerializeStruct serialize_field(name) field,
    SerializeStructVariant serialize_field(name) field,
}
