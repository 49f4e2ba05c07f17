//! Converts single values to and from JSON, for scripts, consoles, editors and prefabs.

use std::rc::Rc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::codec::Codec;
use super::registry::{self, Lookup};
use crate::component::Component;
use crate::entity::{EntityId, Resolve};
use crate::error::Error;
use crate::json::{Reader, Style, Writer, after_key, path_at};
use crate::world::{Catalog, DEFAULT_MAX_DEPTH, Names, Structure};

pub fn codec_of(catalog: &Catalog, name: &str) -> Result<Codec, Error> {
    match registry::look_up(catalog, name) {
        Lookup::Found(codec) => Ok(codec),
        Lookup::Clash(types) => Err(bad_value(name, crate::error::clash(name, &types))),
        Lookup::Unknown => {
            let nearest = registry::nearest_name(catalog, name);
            Err(Error::UnknownName { kind: "component", name: name.to_owned(), nearest })
        }
    }
}

/// Splits a path such as `body.pos.x` into the component name and the steps within the component.
pub fn split_path(path: &str) -> (&str, Vec<&str>) {
    let mut steps = path.split('.');
    (steps.next().unwrap_or_default(), steps.collect())
}

pub fn bad_value(path: &str, reason: impl ToString) -> Error {
    Error::BadValue { path: path.trim_end_matches('.').to_owned(), reason: reason.to_string() }
}

/// Checks that `json` is valid. Text must pass this check before it is spliced into other JSON.
pub fn check_syntax(path: &str, json: &str) -> Result<(), Error> {
    let checked = serde_json::from_str::<IgnoredAny>(json).map(drop);
    checked.map_err(|error| {
        bad_value(path, format!("not JSON (a string needs double quotes): {error}"))
    })
}

pub fn to_json(codec: &Codec, value: &dyn Component) -> Result<String, Error> {
    let mut writer = Writer::new(Style::Json, DEFAULT_MAX_DEPTH);
    codec.write(value, &mut writer).map_err(|error| bad_value(codec.descriptor.name(), error))?;
    Ok(String::from_utf8_lossy(after_key(&writer.out)).into_owned())
}

/// Reads a component. If `merged` is set, an object may hold an enum's old variant before its new
/// one.
pub fn from_json(codec: &Codec, json: &str, merged: bool) -> Result<Box<dyn Component>, Error> {
    let mut reader = Reader::new(json, DEFAULT_MAX_DEPTH);
    reader.last_variant_wins = merged;
    codec.read(&mut reader).map_err(|error| {
        let field = path_at(&json.as_bytes()[..reader.blamed]);
        bad_value(&format!("{}.{field}", codec.descriptor.name()), error)
    })
}

/// Writes a value that is not a component. `name` is used in errors.
pub fn write_value(name: &str, value: &impl Serialize) -> Result<String, Error> {
    let mut writer = Writer::new(Style::Json, DEFAULT_MAX_DEPTH);
    let written = value.serialize(&mut writer);
    written.map_err(|error| bad_value(&format!("{name}.{}", path_at(&writer.out)), error))?;
    Ok(String::from_utf8(writer.out).expect("the writer writes UTF-8"))
}

pub fn read_value<T: DeserializeOwned>(name: &str, json: &str) -> Result<T, Error> {
    check_syntax(name, json)?;
    let mut reader = Reader::new(json, DEFAULT_MAX_DEPTH);
    reader.read().map_err(|error| {
        bad_value(&format!("{name}.{}", path_at(&json.as_bytes()[..reader.blamed])), error)
    })
}

/// Returns a resolver that reads references as loading this world's save would: ids are kept, and
/// names refer to live entities.
pub fn live_references(structure: &Structure) -> Rc<dyn Resolve> {
    Rc::new(LiveReferences(structure.names.clone()))
}

struct LiveReferences(Names);

impl Resolve for LiveReferences {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let id = EntityId::parse(reference).or_else(|| self.0.find_unique(reference));
        id.ok_or_else(|| {
            format!("{reference:?} is neither an id nor the name of exactly one entity")
        })
    }
}
