//! Writes the insides of arrays, objects and enums.

use std::ops::Range;

use serde::ser::{self, Serialize};

use super::Writer;
use crate::json::JsonError;

/// An element, or an entry, of a container whose order isn't final.
pub struct Part {
    whole: Range<usize>,
    key_end: usize,
}

impl Writer {
    #[inline]
    pub(super) fn open(
        &mut self,
        kind: &'static str,
        shape: Shape,
    ) -> Result<Container<'_>, JsonError> {
        self.mark(kind);
        let depth_left = self.depth_left;
        if shape != Shape::Bare {
            self.descend()?;
            self.out.push(if matches!(shape, Shape::Fields | Shape::Map) { b'{' } else { b'[' });
        }
        let (start, first_part) = (self.out.len(), self.parts.len());
        self.open.push(Open { shape, in_variant: false, start, first_part, depth_left });
        Ok(Container { writer: self })
    }

    pub(super) fn open_variant(
        &mut self,
        kind: &'static str,
        name: &str,
        shape: Shape,
    ) -> Result<Container<'_>, JsonError> {
        self.mark(kind);
        self.raw("{");
        self.text(name);
        self.raw(": ");
        self.descend()?;
        let variant = self.open("variant", shape)?;
        let open = variant.writer.open.last_mut().expect("just opened");
        (open.in_variant, open.depth_left) = (true, open.depth_left + 1);
        Ok(variant)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Tuple,
    Set,
    Fields,
    Map,
    Bare,
}

/// The innermost open container. It is one word, since typetag moves it about often.
pub struct Container<'w> {
    writer: &'w mut Writer,
}

pub struct Open {
    shape: Shape,
    in_variant: bool,
    /// Where its first element starts.
    start: usize,
    first_part: usize,
    /// The writer's, from before it was opened.
    depth_left: usize,
}

impl Container<'_> {
    #[inline(always)]
    fn own(&self) -> &Open {
        self.writer.open.last().expect("it is open")
    }

    /// Returns where the next element starts.
    #[inline]
    fn separate(&mut self) -> usize {
        if self.writer.out.len() > self.own().start {
            self.writer.raw(", ");
        }
        self.writer.out.len()
    }

    #[inline]
    pub(super) fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), JsonError> {
        let start = self.separate();
        value.serialize(&mut *self.writer)?;
        if self.own().shape == Shape::Set {
            let end = self.writer.out.len();
            self.writer.parts.push(Part { whole: start..end, key_end: end });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn field(
        &mut self,
        name: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), JsonError> {
        self.separate();
        self.writer.text(name);
        self.writer.raw(": ");
        value.serialize(&mut *self.writer)
    }

    #[inline]
    pub(super) fn close(mut self) -> Result<(), JsonError> {
        if self.writer.parts.len() > self.own().first_part {
            self.sort()?;
        }
        match self.own().shape {
            Shape::Tuple | Shape::Set => self.writer.raw("]"),
            Shape::Fields | Shape::Map => self.writer.raw("}"),
            Shape::Bare => {}
        }
        if self.own().in_variant {
            self.writer.raw("}");
        }
        self.writer.depth_left = self.own().depth_left;
        self.writer.open.pop();
        Ok(())
    }

    /// Puts the parts in the order of their keys, so that hash order never reaches a file.
    fn sort(&mut self) -> Result<(), JsonError> {
        let &Open { shape, start, first_part, .. } = self.own();
        let Writer { out, parts, scratch, .. } = &mut *self.writer;
        let own = &mut parts[first_part..];
        let key = |part: &Part| &out[part.whole.start..part.key_end];
        own.sort_unstable_by_key(|part| key_order(key(part)));
        if shape == Shape::Map
            && let Some(twins) = own.windows(2).find(|pair| key(&pair[0]) == key(&pair[1]))
        {
            let key = String::from_utf8_lossy(key(&twins[0])).into_owned();
            out.truncate(start);
            return Err(JsonError::new(format!(
                "two keys are both written {key}: make them differ"
            )));
        }
        scratch.clear();
        for part in parts.drain(first_part..) {
            scratch.extend_from_slice(&out[part.whole]);
            scratch.extend_from_slice(b", ");
        }
        out.truncate(start);
        out.extend_from_slice(&scratch[..scratch.len() - 2]);
        Ok(())
    }
}

/// Keys of digits alone come first, in numeric order; then the others, by their bytes.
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
        let shape = self.own().shape;
        let writer = &mut *self.writer;
        key.serialize(&mut *writer)?;
        if writer.out.get(start) != Some(&b'"') {
            // A key must be text, so any other value is its JSON, in quotes.
            let json = writer.out.split_off(start);
            writer.quoted(&String::from_utf8_lossy(&json));
        }
        if shape == Shape::Map {
            writer.parts.push(Part { whole: start..start, key_end: writer.out.len() });
        }
        writer.raw(": ");
        Ok(())
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), JsonError> {
        value.serialize(&mut *self.writer)?;
        let first_part = self.own().first_part;
        if let Some(part) = self.writer.parts[first_part..].last_mut() {
            part.whole.end = self.writer.out.len();
        }
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<(), JsonError> {
        self.close()
    }
}

macro_rules! containers {
    ($($Trait:ident $method:ident($($name:ident)?) $write:ident,)*) => {$(
        impl ser::$Trait for Container<'_> {
            type Ok = ();
            type Error = JsonError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), JsonError> {
                self.$write($($name,)? value)
            }

            #[inline]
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
