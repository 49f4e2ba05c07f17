//! Records the calls that a value makes to a serializer, to compare two values without formatting them.

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::writer::is_random_set;
use super::{JsonError, Style, Writer};

/// Values with equal fingerprints have the same JSON and the same types. The reverse need not hold:
/// hash order differs, and one name can have two addresses.
#[derive(Default, PartialEq)]
pub struct Fingerprint<S = Vec<u64>>(S);

/// Where a fingerprint's words go.
pub trait Sink {
    /// Whether a map or a hash set is an error, because their order may be random.
    const REFUSES_HASH_ORDER: bool = false;

    fn word(&mut self, word: u64);
    fn pair(&mut self, header: u64, bits: u64);

    /// Takes the name of a struct or a field, which a `word` or a `pair` always follows.
    #[inline(always)]
    fn label(&mut self, header: u64, address: u64) {
        self.pair(header, address);
    }
}

impl Sink for Vec<u64> {
    #[inline(always)]
    fn word(&mut self, word: u64) {
        self.push(word);
    }

    #[inline(always)]
    fn pair(&mut self, header: u64, bits: u64) {
        self.extend_from_slice(&[header, bits]);
    }
}

/// Hashes the words as they come. Change detection hashes each borrowed value twice, so storing
/// them first would be most of its cost.
struct Digest(u64);

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

impl Sink for Digest {
    const REFUSES_HASH_ORDER: bool = true;

    /// This is SplitMix64's finalizer. It is a bijection, so a change in one word always shows.
    #[inline(always)]
    fn word(&mut self, word: u64) {
        let mixed = self.0 ^ word;
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = mixed ^ mixed >> 31;
    }

    /// The header is spread over all bits, so that small data can't cancel it.
    #[inline(always)]
    fn pair(&mut self, header: u64, bits: u64) {
        self.word((header + 1).wrapping_mul(GOLDEN_RATIO) ^ bits);
    }

    /// The word that follows does the thorough mixing.
    #[inline(always)]
    fn label(&mut self, header: u64, address: u64) {
        self.0 = (self.0 ^ address).wrapping_mul(GOLDEN_RATIO).wrapping_add(header);
    }
}

/// Returns a hash of what a save would hold for the value. It is only valid within this process.
#[inline]
pub fn digest(value: &impl Serialize) -> Option<u64> {
    let mut fingerprint = Fingerprint(Digest(0));
    match value.serialize(&mut fingerprint) {
        Ok(()) => Some(fingerprint.0.0),
        Err(_) => digest_of_json(value),
    }
}

/// This is slower, but the writer sorts maps and hash sets.
#[cold]
fn digest_of_json(value: &impl Serialize) -> Option<u64> {
    let mut writer = Writer::new(Style::Json, usize::MAX);
    value.serialize(&mut writer).ok()?;
    Some(xxh3_64(&writer.out))
}

/// Tells the calls apart. A primitive or a name follows its tag.
enum Tag {
    Bool,
    Signed,
    Unsigned,
    Float,
    Char,
    Str,
    Bytes,
    None,
    Some,
    Unit,
    Newtype,
    Variant,
    Seq,
    Tuple,
    Map,
    Struct,
    Field,
    End,
}

impl Tag {
    #[inline(always)]
    fn header(self, size: usize) -> u64 {
        (size as u64) << 8 | self as u64
    }
}

impl Fingerprint {
    /// Forgets the recorded calls.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<S: Sink> Fingerprint<S> {
    #[inline(always)]
    fn push(&mut self, tag: Tag, size: usize, bits: u64) {
        self.0.pair(tag.header(size), bits);
    }

    #[inline(always)]
    fn name(&mut self, tag: Tag, name: &'static str) -> &mut Self {
        let address = name.as_ptr().addr() as u64;
        match tag {
            Tag::Struct | Tag::Newtype | Tag::Field => {
                self.0.label(tag.header(name.len()), address)
            }
            _ => self.push(tag, name.len(), address),
        }
        self
    }

    #[inline]
    fn bytes(&mut self, tag: Tag, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        self.push(tag, bytes.len(), rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        for &word in words {
            self.0.word(u64::from_le_bytes(word));
        }
    }
}

type Name = &'static str;

/// Implements methods that record one primitive, given as `name(type) => tag, bits`.
macro_rules! primitives {
    ($($method:ident($value:ident: $Type:ty) => $tag:ident, $bits:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $Type) -> Result<(), JsonError> {
            self.push(Tag::$tag, size_of::<$Type>(), $bits);
            Ok(())
        }
    )*};
}

impl<S: Sink> Serializer for &mut Fingerprint<S> {
    type Ok = ();
    type Error = JsonError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    primitives! {
        serialize_bool(value: bool) => Bool, value.into();
        serialize_char(value: char) => Char, value.into();
        serialize_i8(value: i8) => Signed, value as u64;
        serialize_i16(value: i16) => Signed, value as u64;
        serialize_i32(value: i32) => Signed, value as u64;
        serialize_i64(value: i64) => Signed, value as u64;
        serialize_u8(value: u8) => Unsigned, value.into();
        serialize_u16(value: u16) => Unsigned, value.into();
        serialize_u32(value: u32) => Unsigned, value.into();
        serialize_u64(value: u64) => Unsigned, value;
        serialize_f32(value: f32) => Float, value.to_bits().into();
        serialize_f64(value: f64) => Float, value.to_bits();
    }

    fn serialize_i128(self, value: i128) -> Result<(), JsonError> {
        self.bytes(Tag::Signed, &value.to_le_bytes());
        Ok(())
    }

    fn serialize_u128(self, value: u128) -> Result<(), JsonError> {
        self.bytes(Tag::Unsigned, &value.to_le_bytes());
        Ok(())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), JsonError> {
        self.bytes(Tag::Str, value.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), JsonError> {
        self.bytes(Tag::Bytes, value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<(), JsonError> {
        self.push(Tag::None, 0, 0);
        Ok(())
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), JsonError> {
        self.push(Tag::Some, 0, 0);
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), JsonError> {
        self.push(Tag::Unit, 0, 0);
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, kind: Name) -> Result<(), JsonError> {
        self.name(Tag::Unit, kind);
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, kind: Name, _: u32, variant: Name) -> Result<(), JsonError> {
        self.name(Tag::Variant, variant).serialize_unit_struct(kind)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        kind: Name,
        value: &T,
    ) -> Result<(), JsonError> {
        value.serialize(self.name(Tag::Newtype, kind))
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        kind: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<(), JsonError> {
        self.name(Tag::Variant, variant).serialize_newtype_struct(kind, value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, JsonError> {
        self.push(Tag::Seq, 0, 0);
        Ok(self)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), JsonError> {
        if S::REFUSES_HASH_ORDER && is_random_set::<I>() {
            return Err(JsonError::new("a hash set"));
        }
        let list = self.serialize_seq(None)?;
        for item in items {
            item.serialize(&mut *list)?;
        }
        ser::SerializeSeq::end(list)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, JsonError> {
        self.push(Tag::Tuple, 0, 0);
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, kind: Name, _: usize) -> Result<Self, JsonError> {
        Ok(self.name(Tag::Tuple, kind))
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        kind: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, JsonError> {
        Ok(self.name(Tag::Variant, variant).name(Tag::Tuple, kind))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self, JsonError> {
        if S::REFUSES_HASH_ORDER {
            return Err(JsonError::new("a map"));
        }
        self.push(Tag::Map, 0, 0);
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, kind: Name, _: usize) -> Result<Self, JsonError> {
        Ok(self.name(Tag::Struct, kind))
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        kind: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, JsonError> {
        Ok(self.name(Tag::Variant, variant).name(Tag::Struct, kind))
    }
}

macro_rules! containers {
    ($($Container:ident: $($method:ident($($field:ident)?))+;)*) => {$(
        impl<S: Sink> ser::$Container for &mut Fingerprint<S> {
            type Ok = ();
            type Error = JsonError;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $($field: Name,)? part: &T) -> Result<(), JsonError> {
                    $(self.name(Tag::Field, $field);)?
                    part.serialize(&mut **self)
                }
            )+

            #[inline(always)]
            fn end(self) -> Result<(), JsonError> {
                self.0.word(Tag::End as u64);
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
    SerializeStruct: serialize_field(field);
    SerializeStructVariant: serialize_field(field);
}
