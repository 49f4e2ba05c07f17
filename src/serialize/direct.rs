//! The functions that write and read one saved type, compiled for that type.
//!
//! typetag looks up a name and erases the serializer for every value, which would take most of a
//! save's time. These are resolved once for each type.

use std::any::Any;
use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::component::{Annotations, AnyStore, Component, Location, Store};
use crate::json::{Fingerprint, JsonError, Reader, Trace, Writer};

/// Where a value goes once it is read.
pub enum Destination<'a> {
    Boxed(&'a mut Option<Box<dyn Component>>),
    Column(&'a mut dyn AnyStore, Location),
    Fingerprint(&'a mut Fingerprint),
}

/// One type's functions.
#[derive(Clone, Copy)]
pub struct Direct {
    pub(crate) write: fn(&dyn Component, &mut Writer) -> Result<(), JsonError>,
    pub(crate) fingerprint: fn(&dyn Component, &mut Fingerprint) -> Result<(), JsonError>,
    /// The cell says whether to try the reader's fast path.
    pub(crate) read: fn(&mut Reader, &Cell<bool>, Destination) -> Result<(), JsonError>,
    pub(crate) trace: Trace,
    pub(crate) annotations: fn() -> Annotations,
}

impl Direct {
    /// The derive names this in the type's registration, which compiles the functions.
    pub fn of<T: Component + Serialize + DeserializeOwned>() -> Self {
        Self {
            write: |value, writer| downcast::<T>(value).serialize(writer),
            fingerprint: |value, fingerprint| downcast::<T>(value).serialize(fingerprint),
            read: read::<T>,
            trace: Trace::of::<T>(),
            annotations: T::__annotations,
        }
    }
}

#[inline(always)]
fn downcast<T: Component>(value: &dyn Component) -> &T {
    value.downcast_ref().expect("a codec receives only its own type")
}

fn read<T: Component + Serialize + DeserializeOwned>(
    reader: &mut Reader,
    fast_path: &Cell<bool>,
    destination: Destination,
) -> Result<(), JsonError> {
    let value = reader.read_with_fast_path(fast_path, |reader| T::deserialize(reader))?;
    match destination {
        Destination::Boxed(boxed) => *boxed = Some(Box::new(value)),
        Destination::Column(store, location) => {
            let store = (store as &mut dyn Any).downcast_mut::<Store<T>>();
            store.expect("a codec receives only its own store").put(location, value);
        }
        Destination::Fingerprint(fingerprint) => value.serialize(fingerprint)?,
    }
    Ok(())
}
