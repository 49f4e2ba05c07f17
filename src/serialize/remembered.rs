//! Writes the changes that a level remembers, and reads them back as whole values.
//!
//! They stay as text, in the versions that wrote them, until their level is entered. A load only
//! checks them.

use std::borrow::Cow;
use std::rc::Rc;

use hashbrown::HashMap;

use super::handling::Handling;
use super::migrate::read_old;
use super::registry::nearest_name;
use super::value::check_read_back;
use super::value::{container_depth, read_container};
use super::{Codec, Remap, bad_value, from_json, to_checked_json, to_json};
use crate::component::{Component, unknown};
use crate::entity::with_resolver;
use crate::error::Error;
use crate::json::{
    RawJson, Reader, Trust, difference, expand, ids_in, merge_at, path_at, replacing, shorten,
};
use crate::world::{Catalog, EntityRecord, LeftLevel, TypeVersions, ValueChange};

type Value = Box<dyn Component>;

/// Returns the change from `was`, the JSON in the level's definition, to `value`.
pub fn write_change(
    catalog: &Catalog,
    codec: &Codec,
    was: Option<&RawJson>,
    value: &dyn Component,
    json: &str,
) -> Result<ValueChange, Error> {
    let write = if catalog.settings.read_back { to_checked_json } else { to_json };
    let change = |was: RawJson, now: &str, shortened| {
        // A key of this name in a value would be taken for the marker.
        let now =
            if now.contains("\"$replace\"") { replacing(now) } else { difference(&was.0, now) };
        ValueChange { was: Some(was), now: RawJson(now.into()), shortened }
    };
    if let (Some(was), Some(merge)) = (was, value.__merge_fns()) {
        let (mut was, mut now) = (from_json(codec, &was.0)?, value.__clone());
        (merge.remove_shared)(&mut *was, &mut *now);
        return Ok(change(RawJson(write(codec, &*was)?.into()), &write(codec, &*now)?, false));
    }
    if catalog.settings.read_back {
        check_read_back(codec, value, json)?;
    }
    let Some(was) = was else {
        return Ok(ValueChange { was: None, now: RawJson(json.into()), shortened: false });
    };
    // The type may refuse the filler, or make something else of it, as a set would.
    let is_valid = |short: &Cow<str>| {
        let whole = expand(short, catalog.settings.max_bytes, codec.max_depth).unwrap_or_default();
        let again = from_json(codec, &whole).and_then(|value| to_json(codec, &*value));
        again.is_ok_and(|again| again.len() == whole.len())
    };
    let mut pairs = [true, false].into_iter().filter_map(|drops| shorten(&was.0, json, drops));
    Ok(match pairs.find(|pair| pair.iter().all(is_valid)) {
        Some([was, now]) => change(RawJson(was.into()), &now, true),
        None => change(was.clone(), json, false),
    })
}

/// Parses the records of a level's entities.
pub fn read_records(level: &LeftLevel, catalog: &Catalog) -> Result<Vec<EntityRecord>, Error> {
    let mut reader = Reader::new(&level.entities.0, container_depth(catalog));
    reader.has_plain_raw_json = true;
    read_container("entities", reader)
}

/// Reads the values that one level has stored, and migrates the old ones.
pub struct StoredValues<'c> {
    catalog: &'c Catalog,
    versions: &'c TypeVersions,
    /// Maps the ids that the values hold to today's.
    ids: Rc<Remap>,
    handlings: HashMap<Box<str>, Rc<Handling>>,
}

/// A change as whole values of today's type.
pub struct ReadChange {
    pub was: Option<Value>,
    pub now: Value,
    pub trust: Trust,
}

impl<'c> StoredValues<'c> {
    pub fn new(catalog: &'c Catalog, versions: &'c TypeVersions, ids: Rc<Remap>) -> Self {
        Self { catalog, versions, ids, handlings: HashMap::new() }
    }

    fn handling(&mut self, name: &str) -> Result<Rc<Handling>, Error> {
        if let Some(known) = self.handlings.get(name) {
            return Ok(known.clone());
        }
        let handling = Handling::of(self.catalog, name, self.versions, Some(1), false);
        let handling = handling.map_err(|problem| bad_value(name, problem))?.ok_or_else(|| {
            let hint = match nearest_name(self.catalog, name) {
                Some(nearest) => format!("did you mean {nearest:?}? Otherwise register it"),
                None => "register it".to_owned(),
            };
            bad_value(name, format!("no type has this name: {hint}, or add it to `dropped`"))
        })?;
        Ok(self.handlings.entry(name.into()).or_insert(handling.into()).clone())
    }

    /// Returns the name that the type has today, or `None` if it is dropped.
    pub fn current_name(&mut self, name: &str) -> Result<Option<&'static str>, Error> {
        Ok(match &*self.handling(name)? {
            Handling::Read(codec) | Handling::Migrate(codec, _) => Some(codec.descriptor.name()),
            Handling::Keep(descriptor) => Some(descriptor.name()),
            Handling::Drop => None,
        })
    }

    /// Returns `None` if the type is dropped.
    pub fn read(&mut self, name: &str, json: &str) -> Result<Option<Value>, Error> {
        let handling = self.handling(name)?;
        let mut reader = Reader::new(json, self.catalog.settings.max_depth);
        let value = match &*handling {
            Handling::Read(codec) => with_resolver(self.ids.clone(), || {
                let value = codec.read(&mut reader)?;
                codec.refuse_ignored(&mut reader, &*value).map(|()| value)
            }),
            Handling::Migrate(codec, version) => {
                read_old(codec, *version, &mut reader, self.ids.clone())
            }
            Handling::Keep(_) if ids_in(json).any(|id| self.ids.get(id) != id) => {
                let reason =
                    "its type is unknown, and it seems to hold a reference: register the type";
                return Err(bad_value(name, reason));
            }
            Handling::Keep(descriptor) => Ok(unknown(descriptor, json.into())),
            Handling::Drop => return Ok(None),
        };
        value.map(Some).map_err(|error| {
            bad_value(
                &format!("{name}.{}", path_at(&json.as_bytes()[..reader.error_offset])),
                error,
            )
        })
    }

    /// Returns `None` if the type is dropped. If the old value is known to equal `defined`, it is not
    /// read, and the change comes without it.
    pub fn read_change(
        &mut self,
        name: &str,
        change: &ValueChange,
        defined: Option<&str>,
    ) -> Result<Option<ReadChange>, Error> {
        let Some(RawJson(was)) = &change.was else {
            let now = self.read(name, &change.now.0)?;
            return Ok(now.map(|now| ReadChange { was: None, now, trust: Trust::Whole }));
        };
        let is_current = matches!(*self.handling(name)?, Handling::Read(_));
        let trust = match (change.shortened, is_current) {
            (false, _) => Trust::Whole,
            (true, true) => Trust::Shortened,
            (true, false) => Trust::OnlyUnpatched,
        };
        let is_unpatched = is_current
            && !change.shortened
            && defined == Some(was)
            && ids_in(was).all(|id| self.ids.get(id) == id);
        let settings = &*self.catalog.settings;
        let now = merge_at(was, &[], &change.now.0, settings.max_depth);
        let mut read = |json: &str| {
            if !change.shortened {
                return self.read(name, json);
            }
            let whole = expand(json, settings.max_bytes, settings.max_depth);
            self.read(name, &whole.map_err(|reason| bad_value(name, reason))?)
        };
        let was = if is_unpatched { None } else { read(was)? };
        Ok(read(&now)?.map(|now| ReadChange { was, now, trust }))
    }
}
