//! A serde `Deserializer` that finds out what a type asks for at one place in its value.
//!
//! An `Input` is a partial value that leads to that place, such as a struct with a single field. The
//! tracer notes what happens there and stops with an error, so the rest of the value is never needed.
//!
//! The generic code is compiled for every saved type, so it only dispatches and takes notes. Complete
//! values go through the `Reader`, which is compiled for the type anyway.

use std::any::type_name;
use std::cell::RefCell;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{mem, slice};

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error, Visitor};

use super::Reader;
use crate::id;

/// Limits the nesting of a sample, and a chain of newtypes.
const MAX_DEPTH: usize = 128;

#[derive(Clone)]
pub enum Input {
    /// Notes what the type asks for here.
    Ask,
    /// A complete value.
    Json(String),
    /// The name of a field or a variant.
    Name(String),
    Some(Box<Input>),
    List(Vec<Input>),
    Object(Vec<(Input, Input)>),
    /// A variant's name and content.
    Variant(Box<(Input, Input)>),
    /// Notes whether the type accepts this part, and ends the run.
    Watch(Box<Input>),
}

/// The `Deserializer` method that a type called.
#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    /// A type without parts, by the name of its method: `"u8"`, `"string"`, `"unit"`.
    Scalar(&'static str),
    Entity,
    Option,
    List,
    Tuple(usize),
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
    UnitVariant,
    Identifier,
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TraceError {
    MissingField(&'static str),
    DuplicateField(&'static str),
    UnknownVariant(&'static [&'static str]),
    Other(String),
}

/// What one run found at the watched place.
#[derive(Default)]
pub struct Report {
    /// The request at `Input::Ask`, and the name of the type that its visitor makes.
    pub request: Option<(Request, &'static str)>,
    /// The name of the type that was wanted, which may wrap or convert the visitor's.
    pub type_name: &'static str,
    /// This is `None` if the run didn't get there.
    pub outcome: Option<Result<(), TraceError>>,
    /// The outcome of visiting an object, before any conversion or validation.
    pub visited: Option<Result<(), TraceError>>,
    /// Which field or variant a name stands for, if serde's derive read it. Aliases give the same.
    pub member: Option<String>,
    pub panicked: bool,
}

/// Runs one type's `Deserialize`.
#[derive(Clone, Copy)]
pub struct Trace(fn(Tracer));

impl Trace {
    pub(crate) fn of<T: DeserializeOwned>() -> Self {
        // Schemas serve tools on the desktop, and would add much to every game's download.
        Self(|tracer| {
            if cfg!(not(target_family = "wasm")) {
                drop(tracer.feed(PhantomData::<T>));
            }
        })
    }

    /// Traces the type that a migration reads.
    pub fn of_migration<Old: DeserializeOwned, New>(_: fn(Old) -> anyhow::Result<New>) -> Self {
        Self::of::<Old>()
    }

    pub(crate) fn run(self, input: &Input) -> Report {
        let report = RefCell::default();
        let tracer = Tracer { input, report: &report, is_watched: false, newtypes: 0 };
        let panicked = catch_unwind(AssertUnwindSafe(|| (self.0)(tracer))).is_err();
        Report { panicked, ..report.into_inner() }
    }
}

#[derive(Clone, Copy)]
struct Tracer<'a> {
    input: &'a Input,
    report: &'a RefCell<Report>,
    is_watched: bool,
    newtypes: usize,
}

impl<'a> Tracer<'a> {
    fn at(self, input: &'a Input) -> Self {
        Self { input, is_watched: false, newtypes: 0, ..self }
    }

    /// Steps into an `Input::Watch`.
    fn enter(self, type_name: &'static str) -> Self {
        let Input::Watch(input) = self.input else { return self };
        self.report.borrow_mut().type_name = type_name;
        Self { input, is_watched: true, ..self }
    }

    fn feed<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, TraceError> {
        let tracer = self.enter(type_name::<S::Value>());
        let result = match tracer.input {
            Input::Json(json) => {
                seed.deserialize(&mut Reader::new(json, MAX_DEPTH)).map_err(TraceError::custom)
            }
            _ => seed.deserialize(tracer),
        };
        if !tracer.is_watched {
            return result;
        }
        Err(match &result {
            Ok(value) => tracer.accept(&mem::discriminant(value)),
            Err(error) => tracer.refuse(error),
        })
    }

    fn accept(self, discriminant: &dyn Debug) -> TraceError {
        let mut report = self.report.borrow_mut();
        report.outcome = Some(Ok(()));
        // The derive reads names into an enum of this name, with one variant for each member.
        if report.type_name.ends_with("::__Field") {
            report.member = Some(format!("{discriminant:?}"));
        }
        stop()
    }

    fn refuse(self, error: &TraceError) -> TraceError {
        self.report.borrow_mut().outcome = Some(Err(error.clone()));
        stop()
    }

    fn note_request(self, request: Request, type_name: &'static str) -> TraceError {
        if let Input::Ask = self.input {
            self.report.borrow_mut().request.get_or_insert((request, type_name));
        }
        stop()
    }

    fn note_visit(self, error: Option<&TraceError>) {
        if self.is_watched {
            self.report.borrow_mut().visited = Some(error.cloned().map_or(Ok(()), Err));
        }
    }

    fn name<'de, V: Visitor<'de>>(self, request: Request, v: V) -> Result<V::Value, TraceError> {
        match self.input {
            Input::Name(name) => v.visit_str(name),
            _ => Err(self.note_request(request, type_name::<V::Value>())),
        }
    }

    fn list<'de, V: Visitor<'de>>(self, request: Request, v: V) -> Result<V::Value, TraceError> {
        match self.input {
            Input::List(elements) => v.visit_seq(Elements(self, elements.iter())),
            _ => Err(self.note_request(request, type_name::<V::Value>())),
        }
    }

    fn object<'de, V: Visitor<'de>>(self, request: Request, v: V) -> Result<V::Value, TraceError> {
        let Input::Object(entries) = self.input else {
            return Err(self.note_request(request, type_name::<V::Value>()));
        };
        let result = v.visit_map(Entries(self, entries.iter()));
        self.note_visit(result.as_ref().err());
        result
    }
}

fn stop() -> TraceError {
    TraceError::Other("the value is only being described".to_owned())
}

macro_rules! scalars {
    ($($method:ident $name:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, TraceError> {
            Err(self.note_request(Request::Scalar($name), ""))
        }
    )*};
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = TraceError;

    scalars! {
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64"
        deserialize_i128 "i128" deserialize_u128 "u128" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_bool "bool" deserialize_char "char" deserialize_unit "unit"
        deserialize_bytes "bytes" deserialize_byte_buf "bytes" deserialize_ignored_any "ignored"
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        match self.input {
            Input::Name(name) => visitor.visit_str(name),
            _ => self.object(Request::Any, visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        self.name(Request::Scalar("string"), visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        self.name(Request::Scalar("string"), visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        self.name(Request::Identifier, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        match self.input {
            Input::Some(content) => self.at(content).feed(SomeSeed(visitor)),
            _ => Err(self.note_request(Request::Option, type_name::<V::Value>())),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        if name == id::SERDE_NAME && type_name::<V::Value>() == type_name::<id::EntityId>() {
            return Err(self.note_request(Request::Entity, ""));
        }
        if self.newtypes == MAX_DEPTH {
            return Err(stop());
        }
        visitor.visit_newtype_struct(Self { newtypes: self.newtypes + 1, ..self })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        self.list(Request::List, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, v: V) -> Result<V::Value, TraceError> {
        self.list(Request::Tuple(len), v)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        self.list(Request::Tuple(len), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TraceError> {
        self.object(Request::Map, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        self.object(Request::Struct(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        match self.input {
            Input::Variant(pair) => visitor.visit_enum(Variant(self.at(&pair.0), &pair.1)),
            _ => Err(self.note_request(Request::Enum(variants), type_name::<V::Value>())),
        }
    }
}

struct Elements<'a>(Tracer<'a>, slice::Iter<'a, Input>);

impl<'de> de::SeqAccess<'de> for Elements<'_> {
    type Error = TraceError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, TraceError> {
        let Some(element) = self.1.next() else { return Ok(None) };
        Ok(Some(self.0.at(element).feed(seed)?))
    }
}

/// The tracer is at the value of the last key.
struct Entries<'a>(Tracer<'a>, slice::Iter<'a, (Input, Input)>);

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = TraceError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, TraceError> {
        let Some((key, value)) = self.1.next() else { return Ok(None) };
        self.0 = self.0.at(value);
        Ok(Some(self.0.at(key).feed(seed)?))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, TraceError> {
        self.0.feed(seed)
    }
}

/// The tracer is at the name, and the input is the content.
struct Variant<'a>(Tracer<'a>, &'a Input);

impl<'a, 'de> de::EnumAccess<'de> for Variant<'a> {
    type Error = TraceError;
    type Variant = Tracer<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Tracer<'a>), TraceError> {
        Ok((self.0.feed(seed)?, self.0.at(self.1)))
    }
}

impl<'de> de::VariantAccess<'de> for Tracer<'_> {
    type Error = TraceError;

    fn unit_variant(self) -> Result<(), TraceError> {
        match self.input {
            Input::Json(_) => Ok(()),
            _ => Err(self.enter("").note_request(Request::UnitVariant, "")),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, TraceError> {
        self.feed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, v: V) -> Result<V::Value, TraceError> {
        self.feed(TupleSeed(len, v))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, TraceError> {
        self.feed(StructSeed(fields, visitor))
    }
}

// These make seeds of the visitors that serde passes directly, so that `feed` handles every part.
struct SomeSeed<V>(V);
struct TupleSeed<V>(usize, V);
struct StructSeed<V>(&'static [&'static str], V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for SomeSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(deserializer)
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for TupleSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_tuple(self.0, self.1)
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for StructSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_struct("\0", self.0, self.1)
    }
}

impl Display for TraceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(message) => f.write_str(message),
            _ => Debug::fmt(self, f),
        }
    }
}

impl std::error::Error for TraceError {}

impl Error for TraceError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::MissingField(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::DuplicateField(field)
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::UnknownVariant(expected)
    }
}
