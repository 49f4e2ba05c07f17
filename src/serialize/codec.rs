//! Writes and reads the values of one saved, declared or unknown type.
//!
//! Values are written, and the components in a file are read, by the type's `Direct` functions.
//! typetag reads resources and single boxed values, if it knows the type: it has no entry for a
//! generic type, for one that the linker dropped, or on wasm.

use std::cell::Cell;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use serde::ser::{SerializeStruct, Serializer};

use super::direct::{Destination, Direct};
use crate::component::{
    AnyStore, Component, DeclaredValue, Descriptor, Location, Saved, Saving, unknown_json,
};
use crate::json::{IgnoredField, JsonError, Reader, Style, Writer, find_ignored_field};

#[derive(Clone)]
pub struct Codec {
    pub descriptor: Descriptor,
    /// This is `None` for a declared or an unknown type.
    pub direct: Option<Direct>,
    pub is_in_typetag: bool,
    /// The engine's limit on nesting.
    pub max_depth: usize,
    /// Whether every value so far had its fields in order, which allows the fast path.
    pub fields_in_order: Cell<bool>,
}

impl Codec {
    /// Creates the codec of a declared or an unknown type.
    pub fn new(descriptor: Descriptor, max_depth: usize) -> Self {
        let fields_in_order = Cell::new(true);
        Self { descriptor, direct: None, is_in_typetag: false, max_depth, fields_in_order }
    }

    pub fn default(&self) -> Option<Box<dyn Component>> {
        match self.descriptor.saving {
            Saving::Declared(..) => Some(Box::new(DeclaredValue::zeros(self.descriptor))),
            _ => self.descriptor.default.map(|make| make()),
        }
    }

    pub fn reader<'t>(&self, json: &'t str) -> Reader<'t> {
        Reader::new(json, self.max_depth)
    }

    #[inline(always)]
    pub fn write(&self, value: &dyn Component, writer: &mut Writer) -> Result<(), JsonError> {
        match &self.direct {
            Some(direct) => (direct.write)(value, writer),
            None => Self::write_untyped(value, writer),
        }
    }

    fn write_untyped(value: &dyn Component, writer: &mut Writer) -> Result<(), JsonError> {
        let Some(DeclaredValue { descriptor, values }) = value.downcast_ref() else {
            writer.raw(unknown_json(value).expect("only a value of an unknown type is left"));
            return Ok(());
        };
        if values.is_empty() {
            return writer.serialize_unit();
        }
        let mut fields = writer.serialize_struct(descriptor.name(), values.len())?;
        for (name, value) in descriptor.fields().iter().zip(values) {
            fields.serialize_field(name, value)?;
        }
        fields.end()
    }

    pub fn to_json(&self, value: &dyn Component) -> Result<String, JsonError> {
        let mut writer = Writer::new(Style::Json, self.max_depth);
        self.write(value, &mut writer)?;
        Ok(writer.into_string())
    }

    /// Reads the next value straight into its column. More text may follow it.
    #[inline]
    pub fn read_into(
        &self,
        reader: &mut Reader,
        store: &mut dyn AnyStore,
        location: Location,
    ) -> Result<(), JsonError> {
        match &self.direct {
            Some(direct) => {
                (direct.read)(reader, &self.fields_in_order, Destination::Column(store, location))
            }
            None => self.read_next(reader).map(|value| store.put_boxed(location, value)),
        }
    }

    /// Reads all of the reader's text as a component.
    #[inline]
    pub fn read(&self, reader: &mut Reader) -> Result<Box<dyn Component>, JsonError> {
        reader.read_to_end(|reader| self.read_next(reader))
    }

    #[inline]
    fn read_next(&self, reader: &mut Reader) -> Result<Box<dyn Component>, JsonError> {
        let Some(direct) = &self.direct else {
            let zeros = DeclaredValue::zeros(self.descriptor);
            return Ok(Box::new(reader.deserialize_struct(
                "\0",
                self.descriptor.fields(),
                zeros,
            )?));
        };
        let mut value = None;
        (direct.read)(reader, &self.fields_in_order, Destination::Boxed(&mut value))?;
        Ok(value.expect("a read that succeeds delivers its value"))
    }

    /// Reads all of the reader's text as a resource or a single value.
    pub fn read_boxed(&self, reader: &mut Reader) -> Result<Box<dyn Component>, JsonError> {
        if !self.is_in_typetag {
            return self.read(reader);
        }
        let value = reader.read_with_fast_path(&self.fields_in_order, |reader| {
            let tagged =
                Tagged { name: Some(self.descriptor.name()), reader, value_requested: false };
            Box::<dyn Saved>::deserialize(MapAccessDeserializer::new(tagged))
        })?;
        reader.expect_end()?;
        Ok(value)
    }

    /// Returns a field that `reader` has just read into `value`, and that the type ignored. Only the
    /// fields whose paths are `wanted` are considered.
    #[inline]
    pub fn ignored_field<'t>(
        &self,
        reader: &Reader<'t>,
        value: &dyn Component,
        wanted: &dyn Fn(&[String]) -> bool,
    ) -> Option<IgnoredField<'t>> {
        if reader.buffered.is_empty() {
            return None;
        }
        let rewrite = |json: &str| {
            let mut again = self.reader(json);
            again.is_probing = true;
            again.last_variant_wins = reader.last_variant_wins;
            self.to_json(&*self.read(&mut again).ok()?).ok()
        };
        find_ignored_field(reader, &self.to_json(value).ok()?, &rewrite, wanted)
    }

    /// Fails, and blames the field, if the type ignored any of what `reader` has just read.
    #[inline]
    pub fn refuse_ignored(
        &self,
        reader: &mut Reader,
        value: &dyn Component,
    ) -> Result<(), JsonError> {
        let Some(field) = self.ignored_field(reader, value, &|_| true) else {
            return Ok(());
        };
        reader.error_offset = field.value.as_ptr().addr() - reader.position().0.as_ptr().addr();
        Err(field.error)
    }
}

/// Returns whether typetag has an entry for this save name.
pub fn is_in_typetag(name: &'static str) -> bool {
    // typetag asks for the value only if it knows the name.
    let mut probe =
        Tagged { name: Some(name), reader: &mut Reader::new("", 0), value_requested: false };
    let _ = Box::<dyn Saved>::deserialize(MapAccessDeserializer::new(&mut probe));
    probe.value_requested
}

/// Sets the fields that the JSON gives. The others stay 0, so a declared component can gain fields.
impl<'de> Visitor<'de> for DeclaredValue {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "an object with numbers under {:?}", self.descriptor.fields())
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        let fields = self.descriptor.fields();
        let mut given = vec![false; fields.len()];
        while let Some(key) = map.next_key::<String>()? {
            let index = fields.iter().position(|field| *field == key);
            let index = index.ok_or_else(|| M::Error::unknown_field(&key, fields))?;
            if std::mem::replace(&mut given[index], true) {
                return Err(M::Error::duplicate_field(fields[index]));
            }
            self.values[index] = map.next_value()?;
        }
        Ok(self)
    }
}

/// Presents a name and a value to typetag as the single-entry map that it expects.
struct Tagged<'r, 't> {
    name: Option<&'static str>,
    reader: &'r mut Reader<'t>,
    value_requested: bool,
}

impl<'de> MapAccess<'de> for Tagged<'_, '_> {
    type Error = JsonError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, JsonError> {
        self.name.take().map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, JsonError> {
        self.value_requested = true;
        seed.deserialize(&mut *self.reader)
    }
}
