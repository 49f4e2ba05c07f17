//! The event types that have a name, and so can be written to a recording and read from one.

use std::any::{Any, TypeId};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, is_valid_name, nearest, short_name_of, short_type_name};
use crate::serialize::{read_value, write_value};

type ReadEvent = fn(&str, &str, usize) -> Result<Box<dyn Any>, Error>;

struct EventType {
    id: TypeId,
    name: String,
    type_name: String,
    write: fn(&str, &dyn Any, usize) -> Result<String, Error>,
    read: ReadEvent,
}

#[derive(Default)]
pub struct EventTypes(Vec<EventType>);

impl EventTypes {
    pub fn add<E: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
    ) -> Result<(), Error> {
        let (id, type_name) = (TypeId::of::<E>(), short_name_of::<E>());
        if let Some(other) = self.0.iter().find(|other| other.id == id || other.name == name) {
            if other.id == id && other.name == name {
                return Ok(());
            }
            let reason = format!(
                "`{}` is already the event {:?}: give each type one name",
                other.type_name, other.name
            );
            return Err(Error::Register { type_name, reason });
        }
        if !is_valid_name(name) {
            let reason = format!("{name:?} is empty, or has a dot or a control character");
            return Err(Error::Register { type_name, reason });
        }
        self.0.push(EventType {
            id,
            name: name.to_owned(),
            type_name,
            write: |name, event, max_depth| {
                let event = event.downcast_ref::<E>().expect("the writer was found by type id");
                write_value(name, event, max_depth)
            },
            read: |name, json, max_depth| Ok(Box::new(read_value::<E>(name, json, max_depth)?)),
        });
        Ok(())
    }

    pub fn has(&self, id: TypeId) -> bool {
        self.0.iter().any(|registered| registered.id == id)
    }

    /// Returns the error for an event whose type is not registered.
    pub fn unregistered_error(type_name: &str) -> Error {
        let event = short_type_name(type_name);
        let fix =
            format!("give it serde's derives, and call `register_event::<{event}>(\"name\")`");
        Error::Unrecordable { what: format!("the event `{event}`"), fix }
    }

    /// Returns the event's name and JSON, after checking that it reads back unchanged. The event's type
    /// must be registered.
    pub fn write(&self, event: &dyn Any, max_depth: usize) -> Result<(String, String), Error> {
        let event_type = self
            .0
            .iter()
            .find(|registered| registered.id == event.type_id())
            .expect("callers check that the type is registered");
        match (event_type.write)(&event_type.name, event, max_depth) {
            Ok(json) => Ok((event_type.name.clone(), json)),
            Err(error) => {
                let what = format!("this `{}`", event_type.type_name);
                Err(Error::Unrecordable { what, fix: error.to_string() })
            }
        }
    }

    pub fn read(&self, name: &str, json: &str, max_depth: usize) -> Result<Box<dyn Any>, Error> {
        match self.0.iter().find(|registered| registered.name == name) {
            Some(event_type) => (event_type.read)(name, json, max_depth),
            None => Err(Error::UnknownName {
                kind: "registered event",
                name: name.to_owned(),
                nearest: nearest(name, self.0.iter().map(|registered| registered.name.as_str())),
            }),
        }
    }
}
