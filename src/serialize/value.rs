//! One value at a time, by name and as JSON: for scripts, consoles, editors and prefabs.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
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

/// `body.pos.x` as `body`, and the steps within it.
pub fn split_path(path: &str) -> (&str, Vec<&str>) {
    let mut steps = path.split('.');
    (steps.next().unwrap_or_default(), steps.collect())
}

pub fn bad_value(path: &str, reason: impl ToString) -> Error {
    Error::BadValue { path: path.trim_end_matches('.').to_owned(), reason: reason.to_string() }
}

/// Text must pass this before it is spliced into other JSON.
pub fn check_syntax(path: &str, json: &str) -> Result<(), Error> {
    let checked = serde_json::from_str::<IgnoredAny>(json).map(drop);
    checked
        .map_err(|error| bad_value(path, format!("not JSON (text needs double quotes): {error}")))
}

pub fn to_json(codec: &Codec, value: &dyn Component) -> Result<String, Error> {
    let mut writer = Writer::new(Style::Json, DEFAULT_MAX_DEPTH);
    codec.write(value, &mut writer).map_err(|fault| bad_value(codec.descriptor.name(), fault))?;
    Ok(String::from_utf8_lossy(after_key(&writer.out)).into_owned())
}

/// `merged` says that an object may hold an enum's old variant before its new one.
pub fn from_json(codec: &Codec, json: &str, merged: bool) -> Result<Box<dyn Component>, Error> {
    let mut reader = Reader::new(json, DEFAULT_MAX_DEPTH);
    reader.last_variant_wins = merged;
    codec.read(&mut reader).map_err(|fault| {
        let field = path_at(&json.as_bytes()[..reader.blamed]);
        bad_value(&format!("{}.{field}", codec.descriptor.name()), fault)
    })
}

/// For what is no component. `name` is for errors.
pub fn write_value(name: &str, value: &impl Serialize) -> Result<String, Error> {
    let mut writer = Writer::new(Style::Json, DEFAULT_MAX_DEPTH);
    let written = value.serialize(&mut writer);
    written.map_err(|fault| bad_value(&format!("{name}.{}", path_at(&writer.out)), fault))?;
    Ok(String::from_utf8(writer.out).expect("the writer writes UTF-8"))
}

pub fn read_value<T: DeserializeOwned>(name: &str, json: &str) -> Result<T, Error> {
    check_syntax(name, json)?;
    let mut reader = Reader::new(json, DEFAULT_MAX_DEPTH);
    reader.read().map_err(|fault| {
        bad_value(&format!("{name}.{}", path_at(&json.as_bytes()[..reader.blamed])), fault)
    })
}

/// Reads references as a load of this world's save would: ids as they are, and live entities' names.
pub fn live_references(structure: &Structure) -> Rc<dyn Resolve> {
    Rc::new(Live { names: structure.names.clone(), by_name: OnceCell::new() })
}

struct Live {
    names: Arc<Names>,
    /// Made when a name is first met. `None` where several entities have it.
    by_name: OnceCell<HashMap<Arc<str>, Option<EntityId>>>,
}

impl Resolve for Live {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let index = || {
            let mut by_name = HashMap::new();
            for (&id, name) in self.names.iter() {
                by_name.entry(name.clone()).and_modify(|held| *held = None).or_insert(Some(id));
            }
            by_name
        };
        let id = EntityId::parse(reference)
            .or_else(|| *self.by_name.get_or_init(index).get(reference)?);
        id.ok_or_else(|| {
            format!("{reference:?} is neither an id nor the name of exactly one entity")
        })
    }
}
