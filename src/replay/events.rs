//! Writes and reads the events of a recording.

use std::any::Any;

use serde::{Deserialize, Serialize};

use crate::bus::{Address, Addressed};
use crate::error::{Error, short_type_name};
use crate::json::{RawJson, plain_json};
use crate::serialize::read_value;
use crate::world::{Catalog, EventTypes};

/// The name under which an event is recorded together with its address.
const ADDRESSED: &str = "venus:addressed";

#[derive(Serialize, Deserialize)]
struct RecordedAddressed {
    address: Address,
    event: String,
    value: RawJson,
}

/// Returns the error for an event whose type is not registered.
pub fn unregistered_event(type_name: &str) -> Error {
    let event = short_type_name(type_name);
    let fix = EventTypes::how_to_register(&event);
    Error::Unrecordable { what: format!("the event `{event}`"), fix }
}

/// Returns the event's name and JSON. Its type must be registered.
pub fn write_event(catalog: &Catalog, event: &dyn Any) -> Result<(String, String), Error> {
    if let Some(&Addressed::<Box<dyn Any>> { address, ref event }) = event.downcast_ref() {
        let (event, json) = write_event(catalog, &**event)?;
        let recorded = RecordedAddressed { address, event, value: RawJson(json.into()) };
        return Ok((ADDRESSED.to_owned(), plain_json(&recorded)));
    }
    let event_type = catalog.events.get(event.type_id());
    let event_type = event_type.expect("callers check that the type is registered");
    match (event_type.write)(&event_type.name, event, catalog.settings.max_depth) {
        Ok(json) => Ok((event_type.name.to_string(), json)),
        Err(error) => {
            let what = format!("this `{}`", event_type.type_name);
            Err(Error::Unrecordable { what, fix: error.to_string() })
        }
    }
}

pub fn read_event(catalog: &Catalog, name: &str, json: &str) -> Result<Box<dyn Any>, Error> {
    let max_depth = catalog.settings.max_depth;
    if name != ADDRESSED {
        return catalog.events.read(name, json, max_depth);
    }
    let RecordedAddressed { address, event, value } =
        read_value(name, json, max_depth.saturating_add(4))?;
    Ok(Box::new(Addressed { address, event: catalog.events.read(&event, &value.0, max_depth)? }))
}
