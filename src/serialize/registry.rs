//! Which type a save name stands for, and the way through typetag to write and read it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Deserialize, DeserializeSeed, MapAccess};

use crate::component::{Component, Descriptor, Registration, Saved};
use crate::json::{Fault, Reader, Writer};
use crate::names::nearest;

static BY_NAME: LazyLock<BTreeMap<&str, Vec<Descriptor>>> = LazyLock::new(|| {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for Registration(describe) in inventory::iter {
        let descriptor = describe();
        by_name.entry(descriptor.name()).or_default().push(descriptor);
    }
    by_name
});

/// A saved type.
#[derive(Clone)]
pub struct Entry {
    pub descriptor: Descriptor,
    /// Whether its values have so far had their fields in order.
    regular: Cell<bool>,
}

pub enum Lookup {
    Found(Entry),
    Unknown,
    /// The full names of the types that share the name.
    Clash(Vec<String>),
}

pub fn look_up(name: &str) -> Lookup {
    match BY_NAME.get(name).map_or(&[][..], Vec::as_slice) {
        [] => Lookup::Unknown,
        &[descriptor] => Lookup::Found(Entry::new(descriptor)),
        several => {
            let mut types: Vec<_> = several.iter().map(|held| held.type_name.to_owned()).collect();
            types.sort();
            Lookup::Clash(types)
        }
    }
}

pub fn nearest_name(name: &str) -> Option<String> {
    nearest(name, BY_NAME.keys().copied())
}

impl Entry {
    pub fn new(descriptor: Descriptor) -> Self {
        Self { descriptor, regular: Cell::new(true) }
    }

    /// Writes `"name": value`.
    #[inline]
    pub fn write(&self, value: &dyn Component, writer: &mut Writer) -> Result<(), Fault> {
        writer.entry_of(value.__saved().expect("an entry's type is saved"))
    }

    #[inline]
    pub fn read(&self, reader: &mut Reader) -> Result<Box<dyn Component>, Fault> {
        reader.whole_guessing(&self.regular, |reader| {
            let tagged = Tagged { name: Some(self.descriptor.name()), reader };
            Ok(Box::<dyn Saved>::deserialize(MapAccessDeserializer::new(tagged))? as _)
        })
    }
}

/// Shows a name and a value to typetag as the map of one entry that it expects.
struct Tagged<'r, 't> {
    name: Option<&'static str>,
    reader: &'r mut Reader<'t>,
}

impl<'de> MapAccess<'de> for Tagged<'_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.name.take().map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(&mut *self.reader)
    }
}
