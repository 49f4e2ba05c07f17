//! Converts single values to and from JSON, for scripts, consoles, editors and prefabs.

use std::rc::Rc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::codec::Codec;
use super::read_back::{ReadBack, check_as_text};
use super::registry::{self, Lookup};
use crate::component::Component;
use crate::entity::{EntityId, Resolve};
use crate::error::Error;
use crate::json::{IgnoredField, Reader, Style, Writer, find_ignored_field, path_at};
use crate::world::{Catalog, Names, Structure};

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

/// The reverse of `bad_value`. Any other error has an empty path.
pub fn path_and_reason(error: Error) -> (String, String) {
    match error {
        Error::BadValue { path, reason } => (path, reason),
        other => (String::new(), other.to_string()),
    }
}

/// Checks that `json` is valid. Text must pass this check before it is spliced into other JSON.
pub fn check_syntax(path: &str, json: &str) -> Result<(), Error> {
    let checked = serde_json::from_str::<IgnoredAny>(json).map(drop);
    checked.map_err(|error| {
        bad_value(path, format!("not JSON (a string needs double quotes): {error}"))
    })
}

pub fn to_json(codec: &Codec, value: &dyn Component) -> Result<String, Error> {
    codec.to_json(value).map_err(|error| bad_value(codec.descriptor.name(), error))
}

/// Like `to_json`, but fails if the value would not load unchanged.
pub fn to_checked_json(codec: &Codec, value: &dyn Component) -> Result<String, Error> {
    let json = to_json(codec, value)?;
    check_read_back(codec, value, &json).map(|()| json)
}

/// Fails if `json`, which was written from `value`, would not load as that value.
pub fn check_read_back(codec: &Codec, value: &dyn Component, json: &str) -> Result<(), Error> {
    ReadBack::default().check(codec, value, json).map_err(|(field, reason)| {
        bad_value(&format!("{}.{field}", codec.descriptor.name()), reason)
    })
}

/// Reads a whole component, and refuses any field that its type would ignore.
pub fn from_json(codec: &Codec, json: &str) -> Result<Box<dyn Component>, Error> {
    let (value, reader) = read_unchecked(codec, json, false)?;
    match codec.ignored_field(&reader, &*value, &|_| true) {
        Some(field) => Err(ignored_field_error(codec, field)),
        None => Ok(value),
    }
}

/// Reads a component, and returns the reader for `Codec::ignored_field`. If `merged` is set, an object
/// may hold an enum's old variant before its new one.
pub fn read_unchecked<'t>(
    codec: &Codec,
    json: &'t str,
    merged: bool,
) -> Result<(Box<dyn Component>, Reader<'t>), Error> {
    let mut reader = codec.reader(json);
    reader.last_variant_wins = merged;
    match codec.read_boxed(&mut reader) {
        Ok(value) => Ok((value, reader)),
        Err(error) => {
            let field = path_at(&json.as_bytes()[..reader.error_offset]);
            Err(bad_value(&format!("{}.{field}", codec.descriptor.name()), error))
        }
    }
}

pub fn ignored_field_error(codec: &Codec, field: IgnoredField) -> Error {
    bad_value(&format!("{}.{}", codec.descriptor.name(), field.path.join(".")), field.error)
}

/// Writes a value that is not a component, and fails if it would not load unchanged. `name` is used
/// in errors.
pub fn write_value<T: Serialize + DeserializeOwned>(
    name: &str,
    value: &T,
    max_depth: usize,
) -> Result<String, Error> {
    let mut writer = Writer::new(Style::Json, max_depth);
    let written = value.serialize(&mut writer);
    written.map_err(|error| bad_value(&format!("{name}.{}", path_at(&writer.out)), error))?;
    let json = writer.into_string();
    let write = |value: &T, writer: &mut Writer| value.serialize(writer);
    let checked =
        check_as_text(value, &json, max_depth, &write, &|reader| reader.read().map(Box::new));
    checked.map_err(|(field, reason)| bad_value(&format!("{name}.{field}"), reason))?;
    Ok(json)
}

/// Reads a value that is not a component, and refuses any field that its type would ignore.
pub fn read_value<T: Serialize + DeserializeOwned>(
    name: &str,
    json: &str,
    max_depth: usize,
) -> Result<T, Error> {
    check_syntax(name, json)?;
    let mut reader = Reader::new(json, max_depth);
    let value: T = reader.read().map_err(|error| {
        bad_value(&format!("{name}.{}", path_at(&json.as_bytes()[..reader.error_offset])), error)
    })?;
    let write = |value: &T| {
        let mut writer = Writer::new(Style::Json, max_depth);
        value.serialize(&mut writer).ok().map(|()| writer.into_string())
    };
    let rewrite = |json: &str| {
        let mut reader = Reader::new(json, max_depth);
        reader.is_probing = true;
        write(&reader.read().ok()?)
    };
    let output = if reader.buffered.is_empty() { None } else { write(&value) };
    match output.and_then(|output| find_ignored_field(&reader, &output, &rewrite, &|_| true)) {
        Some(field) => Err(bad_value(&format!("{name}.{}", field.path.join(".")), field.error)),
        None => Ok(value),
    }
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

/// Returns the depth limit for the engine's own lists and objects together with the values in them.
pub fn container_depth(catalog: &Catalog) -> usize {
    catalog.settings.max_depth.saturating_add(8)
}

/// Reads all of the reader's text. An error's path begins with `name`.
pub fn read_container<T: DeserializeOwned>(name: &str, mut reader: Reader) -> Result<T, Error> {
    reader.read().map_err(|error| {
        let before = &reader.position().0.as_bytes()[..reader.error_offset];
        bad_value(&format!("{name}.{}", path_at(before)), error)
    })
}
