//! Estimates the heap memory that a value owns. Unless its type has a `heap_size` function, the
//! estimate comes from what the value serializes, since Rust offers no other view of it.

use serde::ser::{self, Serialize, Serializer};

use super::Component;
use crate::json::JsonError;

/// Returns the memory that an allocation of `bytes` takes, with the allocator's bookkeeping.
pub fn allocation(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes + 16 }
}

/// Returns the memory that an `Arc` of `bytes` takes.
pub fn shared_allocation(bytes: usize) -> usize {
    allocation(2 * size_of::<usize>() + bytes)
}

/// Returns the memory that a vector's buffer takes.
pub fn vec_bytes<T>(list: &Vec<T>) -> usize {
    allocation(list.capacity() * size_of::<T>())
}

/// Estimates the heap memory that `value` doesn't share with `other`, which is another version of
/// it. Returns 0 for a type that has neither a save name nor a `heap_size` function.
pub fn heap_size(value: &dyn Component, other: Option<&dyn Component>) -> usize {
    if let Some(bytes) = value.__heap_size(other) {
        return bytes;
    }
    match value.__saved() {
        // typetag wraps the value in a map with its name as the key, which must not be counted.
        Some(saved) => count(saved).saturating_sub(2 * ALLOCATION_OVERHEAD + value.name().len()),
        None => value.__value_id().given_heap_size().map_or(0, |estimate| estimate(value)),
    }
}

/// Estimates the heap memory of a `T` that typetag doesn't know.
pub fn heap_size_of<T: Component + Serialize>(value: &dyn Component) -> usize {
    value.downcast_ref::<T>().map_or(0, count)
}

fn count<T: Serialize + ?Sized>(value: &T) -> usize {
    let mut counter = ByteCounter(0);
    // If serializing fails, the bytes counted so far are still the best estimate.
    let _ = value.serialize(&mut counter);
    counter.0
}

/// The estimated bytes for a collection's handle and the allocator's bookkeeping.
const ALLOCATION_OVERHEAD: usize = 32;

struct ByteCounter(usize);

/// Implements serializer methods that return `$Ok`. Each is written `name(arguments) adds bytes`.
macro_rules! count_bytes {
    ($Ok:ty = |$this:ident| $ok:expr; $($method:ident($($name:tt: $Type:ty),*) adds $bytes:expr;)*) => {$(
        fn $method(self, $($name: $Type),*) -> Result<$Ok, JsonError> {
            self.0 += $bytes;
            let $this = self;
            Ok($ok)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut ByteCounter {
    type Ok = ();
    type Error = JsonError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    count_bytes! { () = |_this| ();
        serialize_bool(_: bool) adds 1;
        serialize_i8(_: i8) adds 1;
        serialize_u8(_: u8) adds 1;
        serialize_i16(_: i16) adds 2;
        serialize_u16(_: u16) adds 2;
        serialize_i32(_: i32) adds 4;
        serialize_u32(_: u32) adds 4;
        serialize_f32(_: f32) adds 4;
        serialize_char(_: char) adds 4;
        serialize_i64(_: i64) adds 8;
        serialize_u64(_: u64) adds 8;
        serialize_f64(_: f64) adds 8;
        serialize_i128(_: i128) adds 16;
        serialize_u128(_: u128) adds 16;
        serialize_str(text: &str) adds ALLOCATION_OVERHEAD + text.len();
        serialize_bytes(bytes: &[u8]) adds ALLOCATION_OVERHEAD + bytes.len();
        serialize_none() adds 8;
        serialize_unit() adds 0;
        serialize_unit_struct(_: Name) adds 0;
        serialize_unit_variant(_: Name, _: u32, _: Name) adds 1;
    }

    count_bytes! { Self = |this| this;
        serialize_seq(_: Option<usize>) adds ALLOCATION_OVERHEAD;
        serialize_map(_: Option<usize>) adds ALLOCATION_OVERHEAD;
        serialize_tuple(_: usize) adds 0;
        serialize_tuple_struct(_: Name, _: usize) adds 0;
        serialize_struct(_: Name, _: usize) adds 0;
        serialize_tuple_variant(_: Name, _: u32, _: Name, _: usize) adds 1;
        serialize_struct_variant(_: Name, _: u32, _: Name, _: usize) adds 1;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), JsonError> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<(), JsonError> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Result<(), JsonError> {
        value.serialize(self)
    }
}

macro_rules! containers {
    ($($Container:ident: $($method:ident($($Key:ty)?))+;)*) => {$(
        impl ser::$Container for &mut ByteCounter {
            type Ok = ();
            type Error = JsonError;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $Key,)? part: &T) -> Result<(), JsonError> {
                part.serialize(&mut **self)
            })+

            fn end(self) -> Result<(), JsonError> {
                Ok(())
            }
        }
    )*};
}

containers! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(Name);
    SerializeStructVariant: serialize_field(Name);
}
