//! Merges the parts that a prefab and its ancestors give one component.
//!
//! Parts are merged as JSON, in the version that they were written for, and the result is migrated
//! before a newer part is merged into it.

use std::rc::Rc;

use crate::component::Component;
use crate::error::Error;
use crate::json::{IgnoredField, entry, locate, members, merge_at, path_at, splice};
use crate::serialize::migrate::migrate;
use crate::serialize::placeholders::{Pass, Placeholders};
use crate::serialize::{
    Codec, bad_value, ignored_field_error, read_unchecked, split_path, to_json,
};
use crate::world::PrefabPart;

pub struct Merger {
    codec: Codec,
    placeholders: Rc<Placeholders>,
}

/// A component's JSON so far.
pub struct Merged {
    pub json: String,
    version: u32,
    /// Whether it comes from several parts, and so may hold an enum's old variant before its new one.
    is_mixed: bool,
}

impl Merger {
    pub fn new(codec: Codec, placeholders: &Rc<Placeholders>) -> Self {
        Self { codec, placeholders: placeholders.clone() }
    }

    pub fn build(&self, parts: &[&PrefabPart]) -> Result<Box<dyn Component>, Error> {
        let read = |checks_fields| -> Result<_, Error> {
            let merged = self.upgrade(self.merge(parts, checks_fields)?, self.current())?;
            let read = || read_unchecked(&self.codec, &merged.json, merged.is_mixed);
            let (value, reader) = self.placeholders.read(Pass::Last, read)?;
            Ok((value, !reader.buffered.is_empty()))
        };
        // Only a type that serde buffers can ignore a field, so only such a type pays for the check.
        match read(false)? {
            (value, false) => Ok(value),
            (_, true) => Ok(read(true)?.0),
        }
    }

    /// With `checks_fields`, it fails if the type would ignore a field of any part. A field that a later
    /// part makes obsolete, by changing the variant, is no error.
    pub fn merge(&self, parts: &[&PrefabPart], checks_fields: bool) -> Result<Merged, Error> {
        let mut merged: Option<Merged> = None;
        // The parts that can't be checked until the value is complete.
        let mut unchecked = Vec::new();
        for part in parts {
            let (path, json, version) = match part {
                PrefabPart::Value(value) => {
                    merged = Some(self.of_value(&**value)?);
                    continue;
                }
                PrefabPart::Json { path, json, version } => {
                    (path, json, version.unwrap_or(self.current()))
                }
            };
            let steps = split_path(path).1;
            let mut new = self.add(merged, &steps, json, version)?;
            if checks_fields && version == self.current() {
                unchecked.push(merge_at("null", &steps, json, self.codec.max_depth));
                self.check(&mut new, &mut unchecked)?;
            }
            merged = Some(new);
        }
        Ok(merged.expect("a component has a part"))
    }

    fn current(&self) -> u32 {
        self.codec.descriptor.versions.version()
    }

    fn of_value(&self, value: &dyn Component) -> Result<Merged, Error> {
        // The value's ids belong to the world, and must not be resolved as a level's ids.
        let json = to_json(&self.codec, value)?;
        let (value, _) =
            self.placeholders.read(Pass::Live, || read_unchecked(&self.codec, &json, false))?;
        Ok(Merged {
            json: to_json(&self.codec, &*value)?,
            version: self.current(),
            is_mixed: false,
        })
    }

    fn add(
        &self,
        old: Option<Merged>,
        steps: &[&str],
        json: &str,
        version: u32,
    ) -> Result<Merged, Error> {
        let old = match old {
            Some(old) if old.version > version => {
                let name = self.codec.descriptor.name();
                let problem = format!(
                    "its {name:?} is of an old version, and can't be merged into a newer one: \
                     bring it up to date and give its version under \"versions\", or use \"$replace\""
                );
                return Err(bad_value(name, problem));
            }
            Some(old) => Some(self.upgrade(old, version)?),
            None => None,
        };
        let base = old.as_ref().map_or("null", |old| &old.json);
        let expanded =
            if version == self.current() { self.expand_defaults(base, steps) } else { None };
        let json = merge_at(expanded.as_deref().unwrap_or(base), steps, json, self.codec.max_depth);
        Ok(Merged { json, version, is_mixed: old.is_some() })
    }

    fn upgrade(&self, old: Merged, version: u32) -> Result<Merged, Error> {
        if old.version == version {
            return Ok(old);
        }
        let mut reader = self.codec.reader(&old.json);
        reader.last_variant_wins = old.is_mixed;
        let json = migrate(&self.codec, old.version..version, &mut reader, &self.placeholders)
            .map_err(|error| {
                let field = path_at(&old.json.as_bytes()[..reader.error_offset]);
                bad_value(&format!("{}.{field}", self.codec.descriptor.name()), error)
            })?;
        Ok(Merged { json, version, is_mixed: false })
    }

    /// Returns `json` with its defaults written out, if `steps` lead into an array that it omits. An
    /// element can't be merged into an array that is missing.
    fn expand_defaults(&self, json: &str, steps: &[&str]) -> Option<String> {
        if locate(json, steps).is_ok() {
            return None;
        }
        let value = match json {
            "null" => self.codec.default()?,
            _ => {
                self.placeholders
                    .read(Pass::Intermediate, || read_unchecked(&self.codec, json, true))
                    .ok()?
                    .0
            }
        };
        let whole = self.codec.to_json(&*value).ok()?;
        let mut containers =
            (0..steps.len()).filter_map(|count| locate(&whole, &steps[..count]).ok());
        containers.any(|container| container.starts_with('[')).then_some(whole)
    }

    /// Makes sure that the fields of `parts` take effect, and empties `parts` if the value is complete.
    fn check(&self, merged: &mut Merged, parts: &mut Vec<String>) -> Result<(), Error> {
        loop {
            let Ok(found) = self.ignored_field(&merged.json, parts) else { return Ok(()) };
            let Some(field) = found else {
                parts.clear();
                return Ok(());
            };
            let last = parts.last().expect("the field is from a part");
            merged.json = match self.switch_variant(&merged.json, &field.path, last) {
                Some(json) => json,
                None => return Err(ignored_field_error(&self.codec, field)),
            };
        }
    }

    fn ignored_field<'j>(
        &self,
        json: &'j str,
        parts: &[String],
    ) -> Result<Option<IgnoredField<'j>>, Error> {
        self.placeholders.read(Pass::Intermediate, || {
            let (value, reader) = read_unchecked(&self.codec, json, true)?;
            Ok(self
                .codec
                .ignored_field(&reader, &*value, &|path| parts.iter().any(|part| has(part, path))))
        })
    }

    /// An untagged enum takes the first variant that fits, which may be the inherited one. This returns
    /// `json` without the inherited fields that keep it from the variant that `part` gives at `path`.
    fn switch_variant(&self, json: &str, path: &[String], part: &String) -> Option<String> {
        let parent = &path[..path.len() - 1];
        let object = locate(json, &parent.iter().map(String::as_str).collect::<Vec<_>>()).ok()?;
        let fields = members(object);
        let is_inherited = |key: &str| !has(part, &[parent, &[key.to_owned()]].concat());
        let inherited: Vec<&str> =
            fields.iter().map(|(key, _)| &**key).filter(|key| is_inherited(key)).collect();
        let without = |dropped: &[&str]| {
            let kept = fields.iter().filter(|(key, _)| !dropped.contains(&&**key));
            let kept: Vec<_> = kept.map(|(key, value)| entry(key, value)).collect();
            let json = splice(json, object, &format!("{{{}}}", kept.join(", ")));
            let ignored = self.ignored_field(&json, std::slice::from_ref(part)).ok()?;
            ignored.is_none_or(|other| !other.path.starts_with(parent)).then_some(json)
        };
        if !has(part, path) {
            return None;
        }
        // One field is usually enough. Otherwise all are dropped, and each that does no harm comes back.
        inherited.iter().find_map(|key| without(&[key])).or_else(|| {
            let (mut dropped, mut json) = (inherited.clone(), without(&inherited)?);
            for key in &inherited {
                let fewer: Vec<_> = dropped.iter().copied().filter(|other| other != key).collect();
                if let Some(better) = without(&fewer) {
                    (dropped, json) = (fewer, better);
                }
            }
            Some(json)
        })
    }
}

fn has(json: &str, path: &[String]) -> bool {
    locate(json, &path.iter().map(String::as_str).collect::<Vec<_>>()).is_ok()
}
