//! Writes and reads the values of one saved type, through typetag if it knows the type.

use std::cell::Cell;

use serde::Serialize;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, Visitor,
};
use serde::ser::{SerializeStruct, Serializer};

use crate::component::{Component, DeclaredValue, Descriptor, Saved, Saving, unknown_json};
use crate::json::{JsonError, Reader, Writer};

/// Functions that bypass typetag, which has no entry for a generic type or for one that the linker
/// dropped.
#[derive(Clone, Copy)]
pub struct Direct {
    write: fn(&dyn Component, &mut Writer) -> Result<(), JsonError>,
    read: fn(&mut Reader) -> Result<Box<dyn Component>, JsonError>,
}

impl Direct {
    pub fn of<T: Component + Serialize + DeserializeOwned>() -> Self {
        Self {
            write: |value, writer| {
                value
                    .downcast_ref::<T>()
                    .expect("a codec receives only its own type")
                    .serialize(writer)
            },
            read: |reader| Ok(Box::new(T::deserialize(reader)?)),
        }
    }

    /// Returns `None` if typetag knows the name.
    pub fn unless_tagged<T: Component + Serialize + DeserializeOwned>(
        name: &'static str,
    ) -> Option<Self> {
        // typetag asks for the value only if it knows the name.
        let mut probe =
            Tagged { name: Some(name), reader: &mut Reader::new("", 0), value_requested: false };
        let _ = Box::<dyn Saved>::deserialize(MapAccessDeserializer::new(&mut probe));
        (!probe.value_requested).then(Self::of::<T>)
    }
}

#[derive(Clone)]
pub struct Codec {
    pub descriptor: Descriptor,
    direct: Option<Direct>,
    /// Whether every value so far had its fields in order, which allows the fast path.
    fields_in_order: Cell<bool>,
}

impl Codec {
    pub fn new(descriptor: Descriptor, direct: Option<Direct>) -> Self {
        Self { descriptor, direct, fields_in_order: Cell::new(true) }
    }

    /// Writes `"name": value`.
    #[inline]
    pub fn write(&self, value: &dyn Component, writer: &mut Writer) -> Result<(), JsonError> {
        if let Some(saved) = value.__saved() {
            return writer.entry_of(saved);
        }
        writer.quoted(self.descriptor.name());
        writer.raw(": ");
        if let Some(direct) = self.direct {
            return (direct.write)(value, writer);
        }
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

    pub fn default(&self) -> Option<Box<dyn Component>> {
        match self.descriptor.saving {
            Saving::Declared(..) => Some(Box::new(DeclaredValue::zeros(self.descriptor))),
            _ => self.descriptor.default.map(|make| make()),
        }
    }

    #[inline]
    pub fn read(&self, reader: &mut Reader) -> Result<Box<dyn Component>, JsonError> {
        if let Saving::Declared(_, fields) = self.descriptor.saving {
            let record = DeclaredValue::zeros(self.descriptor);
            return Ok(Box::new(
                reader.read_to_end(|reader| reader.deserialize_struct("\0", fields, record))?,
            ));
        }
        reader.read_with_fast_path(&self.fields_in_order, |reader| match self.direct {
            Some(direct) => (direct.read)(reader),
            None => {
                let tagged =
                    Tagged { name: Some(self.descriptor.name()), reader, value_requested: false };
                Ok(Box::<dyn Saved>::deserialize(MapAccessDeserializer::new(tagged))? as _)
            }
        })
    }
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
