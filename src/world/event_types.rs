//! The event types that have a name, and so can be held by a recording or a timer.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::error::{Error, is_valid_name, nearest};
use crate::json::Trace;

type ReadEvent = fn(&str, &str, usize) -> Result<Box<dyn Any>, Error>;

/// `write` and `read` take the name first, and the limit on nesting last.
#[derive(Clone)]
pub struct EventType {
    pub id: TypeId,
    pub name: Arc<str>,
    pub type_name: String,
    /// Returns the event's JSON, after checking that it reads back unchanged.
    pub write: fn(&str, &dyn Any, usize) -> Result<String, Error>,
    pub read: ReadEvent,
    pub trace: Trace,
}

#[derive(Clone, Default)]
pub struct EventTypes(Vec<EventType>);

impl EventTypes {
    pub fn add(&mut self, new: EventType) -> Result<(), Error> {
        let clash = self.0.iter().find(|other| other.id == new.id || other.name == new.name);
        let reason = match clash {
            Some(other) if other.id == new.id && other.name == new.name => return Ok(()),
            Some(other) => format!(
                "`{}` is already the event {:?}: give each type one name",
                other.type_name, other.name
            ),
            None if !is_valid_name(&new.name) => {
                format!("{:?} is empty, or has a dot or a control character", new.name)
            }
            None => {
                self.0.push(new);
                return Ok(());
            }
        };
        Err(Error::Register { type_name: new.type_name, reason })
    }

    pub fn get(&self, id: TypeId) -> Option<&EventType> {
        self.0.iter().find(|registered| registered.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &EventType> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Option<&EventType> {
        self.iter().find(|registered| *registered.name == *name)
    }

    pub fn read(&self, name: &str, json: &str, max_depth: usize) -> Result<Box<dyn Any>, Error> {
        match self.named(name) {
            Some(event_type) => (event_type.read)(name, json, max_depth),
            None => Err(Error::UnknownName {
                kind: "registered event",
                name: name.to_owned(),
                nearest: nearest(name, self.0.iter().map(|registered| &*registered.name)),
            }),
        }
    }

    /// Says how to register the type with this short name.
    pub fn how_to_register(event: &str) -> String {
        format!("give it serde's derives, and call `register_event::<{event}>(\"name\")`")
    }
}
