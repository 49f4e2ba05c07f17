//! Reads a file's components and resources.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use serde::de::IgnoredAny;

use super::document::{Document, LoadResult, line_ends};
use super::outline::RawValue;
use super::references::References;
use crate::component::{Component, Descriptor, unknown};
use crate::error::{Error, LoadProblem, UnknownName};
use crate::json::{JsonError, Reader, locate, members, merge_at, reformat, strings_in};
use crate::serialize::handling::Handling;
use crate::serialize::migrate::read_old;
use crate::serialize::prefab::Template;
use crate::serialize::registry::{self, Lookup};
use crate::serialize::{Codec, Instance, check_syntax, codec_of, prefab, split_path};
use crate::world::{Catalog, Prefab, PrefabPart};

/// An entity's prefab, with the entity's overrides.
struct PrefabInstance<'b, 't> {
    prefab: Prefab,
    /// The prefab's components at the time when the file was saved.
    base: Option<&'b &'t str>,
}

impl PrefabInstance<'_, '_> {
    fn sets(&self, name: &str) -> bool {
        self.prefab.parts.iter().any(|part| part.path() == name)
    }
}

pub struct Values<'d, 't> {
    document: &'d Document<'t>,
    catalog: &'d Catalog,
    /// The handling for each of the outline's names.
    handlings: Vec<Handling>,
    bases: hashbrown::HashMap<Cow<'t, str>, &'t str>,
    /// The prefabs that have been resolved, if their instances may be clones.
    templates: Option<RefCell<hashbrown::HashMap<Box<str>, Template<'d>>>>,
}

impl<'d, 't> Values<'d, 't> {
    /// Decides how to load each name in the file, and fails if there is one that can't be loaded.
    pub fn new(document: &'d Document<'t>, catalog: &'d Catalog) -> LoadResult<Self> {
        let (outline, settings) = (&document.outline, document.settings);
        let versions: BTreeMap<String, Option<u32>> =
            document.read_or_default("versions", outline.versions)?;
        let sparse: BTreeSet<String> = document.read_or_default("sparse", outline.sparse)?;
        // A level without a format number uses the current versions. A save lists every version
        // except 1.
        let unlisted = outline.format.map(|_| 1);
        let (mut handlings, mut unknown) = (Vec::new(), Vec::new());
        for (name, first) in &outline.names {
            let handling =
                Handling::of(catalog, name, &versions, unlisted, sparse.contains(&**name));
            match handling.map_err(|problem| document.value_error(first, name, problem))? {
                Some(handling) => handlings.push(handling),
                None => unknown.push((&**name, *first)),
            }
        }
        if let Some(&(_, first)) = unknown.first() {
            return Err(document.error(
                first,
                None,
                LoadProblem::UnknownNames(unknown_names(document, catalog, &unknown)),
            ));
        }
        let unknown_versioned = versions.keys().find(|name| {
            matches!(registry::look_up(catalog, name), Lookup::Unknown)
                && !settings.keep_unknown
                && !settings.dropped.contains(*name)
        });
        if let (Some(name), Some(json)) = (unknown_versioned, outline.versions) {
            let problem =
                LoadProblem::UnknownNames(unknown_names(document, catalog, &[(name, json)]));
            return Err(document.error(json, None, problem));
        }
        if let Some(json) = outline.prefabs {
            serde_json::from_str::<BTreeMap<String, BTreeMap<String, IgnoredAny>>>(json).map_err(
                |_| {
                    document.invalid(
                        json,
                        None,
                        "\"prefabs\" must hold an object of components for each prefab",
                    )
                },
            )?;
        }
        let bases = outline.prefabs.into_iter().flat_map(members).collect();
        Ok(Self { document, catalog, handlings, bases, templates: None })
    }

    /// Makes the instances of a prefab clones of each other, apart from their overrides. That is several
    /// times as fast, but a type's `Deserialize` then doesn't run for each.
    pub fn clone_instances(&mut self) {
        self.templates = Some(RefCell::default());
    }

    pub fn resources(&self, references: &Rc<References>) -> LoadResult<Vec<Box<dyn Component>>> {
        let mut resources = Vec::new();
        self.read(self.document.outline.resources.clone(), references, None, &mut resources)?;
        Ok(resources)
    }

    /// Reads an entity's components into `into`, which must be empty.
    #[inline]
    pub fn components(
        &self,
        entity: usize,
        references: &Rc<References>,
        into: &mut Vec<Box<dyn Component>>,
    ) -> LoadResult<()> {
        let raw = &self.document.outline.entities[entity];
        let Some(token) = raw.prefab else {
            if let Some(json) = raw.without {
                return Err(self.document.invalid(
                    json,
                    Some(entity),
                    "\"without\" needs a \"prefab\"",
                ));
            }
            return self.read(raw.components.clone(), references, None, into);
        };
        let name = self.document.read_string("prefab", token, Some(entity))?;
        let without = raw
            .without
            .map(|json| self.document.read::<Vec<String>>("without", json, Some(entity)));
        let without = without.transpose()?.unwrap_or_default();
        let current_name =
            |name: &String| codec_of(self.catalog, name).map(|codec| codec.descriptor.name());
        let without = without
            .iter()
            .filter(|name| !self.document.settings.dropped.contains(*name))
            .map(current_name);
        let without: Vec<_> = without.collect::<Result<_, _>>().map_err(|error| {
            self.document.invalid(raw.without.unwrap_or(token), Some(entity), error)
        })?;
        let mut instance =
            PrefabInstance { prefab: Prefab::from(&*name), base: self.bases.get(&*name) };
        self.read(raw.components.clone(), references, Some(&mut instance), into)?;
        if let Some(conflict) = without.iter().find(|&&name| instance.sets(name)) {
            let problem =
                format!("{conflict:?} is under both \"components\" and \"without\": keep one");
            return Err(self.document.invalid(token, Some(entity), problem));
        }
        let built =
            self.build(&name, &instance.prefab, references, &|name| !without.contains(&name));
        let built = built.map_err(|error| match self.failed_override(entity, &error) {
            Some(at) => self.document.invalid(at, Some(entity), error),
            None => self.document.invalid(token, Some(entity), prefab::blame_prefab(&name, error)),
        })?;
        into.extend(built);
        if self.document.settings.keep_prefabs {
            into.push(Box::new(Instance(name.into())));
        }
        Ok(())
    }

    fn build(
        &self,
        name: &str,
        instance: &Prefab,
        references: &Rc<References>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Box<dyn Component>>, Error> {
        let Some(mut templates) = self.templates.as_ref().map(RefCell::borrow_mut) else {
            return Ok(
                prefab::build(self.catalog, instance, references.clone(), wanted)?.components
            );
        };
        if !templates.contains_key(name) {
            templates.insert(name.into(), Template::new(self.catalog, name, references.clone())?);
        }
        templates.get_mut(name).expect("it was just inserted").build(&instance.parts, wanted)
    }

    /// An old override is merged with the prefab as the file recorded it, if it did, and is then
    /// migrated whole.
    fn override_part(
        &self,
        instance: &PrefabInstance,
        raw: &RawValue,
        codec: &Codec,
        references: &Rc<References>,
    ) -> Result<PrefabPart, JsonError> {
        let version = match self.handlings[raw.name] {
            Handling::Migrate(_, version) => Some(version),
            _ => None,
        };
        let (Some(version), Some(base)) = (version, instance.base) else {
            let path = codec.descriptor.name().to_owned();
            return Ok(PrefabPart::Json { path, json: raw.json.to_owned(), version });
        };
        let base = locate(base, &[&self.document.outline.names[raw.name].0]).unwrap_or("null");
        let whole = merge_at(base, &[], raw.json, codec.max_depth);
        read_old(codec, version, &mut codec.reader(&whole), references.clone())
            .map(PrefabPart::Value)
    }

    /// Returns the descriptors of the unknown types that are kept, each with its first value.
    pub fn unknown_types(&self) -> impl Iterator<Item = (&'static Descriptor, &'t str)> {
        let names = self.handlings.iter().zip(&self.document.outline.names);
        names.filter_map(|(handling, &(_, first))| match handling {
            Handling::Keep(descriptor) => Some((*descriptor, first)),
            _ => None,
        })
    }

    /// Returns the part of the entity's overrides that `error` refers to, if any.
    fn failed_override(&self, entity: usize, error: &Error) -> Option<&'t str> {
        let Error::BadValue { path, .. } = error else { return None };
        let ((name, steps), outline) = (split_path(path), &self.document.outline);
        let mut overrides = outline.values[outline.entities[entity].components.clone()].iter();
        locate(overrides.find(|raw| outline.names[raw.name].0 == name)?.json, &steps).ok()
    }

    /// Reads a range of values into `into`. With a `prefab`, the values of known types become its
    /// overrides instead.
    #[inline]
    fn read(
        &self,
        range: Range<usize>,
        references: &Rc<References>,
        mut prefab: Option<&mut PrefabInstance>,
        into: &mut Vec<Box<dyn Component>>,
    ) -> LoadResult<()> {
        let document = self.document;
        let max_depth = document.settings.max_depth;
        let is_resources = range == document.outline.resources;
        let raw_values = &document.outline.values[range];
        for (position, raw) in raw_values.iter().enumerate() {
            let handling = &self.handlings[raw.name];
            let mut reader = Reader::new(raw.json, max_depth);
            let value = match handling {
                _ if raw_values[..position]
                    .iter()
                    .any(|other| self.handlings[other.name].is_same_type(handling)) =>
                {
                    Err(JsonError::new("it is given twice: keep one"))
                }
                Handling::Read(codec) | Handling::Migrate(codec, _) if prefab.is_some() => {
                    let instance = prefab.as_mut().expect("the guard checked it");
                    match self.override_part(instance, raw, codec, references) {
                        Ok(part) => {
                            instance.prefab.parts.push(part);
                            continue;
                        }
                        Err(error) => Err(error),
                    }
                }
                Handling::Read(codec) => {
                    let value = if is_resources {
                        codec.read_boxed(&mut reader)
                    } else {
                        codec.read(&mut reader)
                    };
                    value.and_then(|value| {
                        codec.refuse_ignored(&mut reader, &*value).map(|()| value)
                    })
                }
                Handling::Migrate(codec, version) => {
                    read_old(codec, *version, &mut reader, references.clone())
                }
                // These values are never deserialized, so their syntax is checked here.
                Handling::Keep(_) | Handling::Drop if check_syntax("", raw.json).is_err() => {
                    Err(JsonError::new("not JSON"))
                }
                Handling::Keep(descriptor) => keep_unknown(descriptor, raw.json, references),
                Handling::Drop => continue,
            };
            let name = &document.outline.names[raw.name].0;
            into.push(value.map_err(|error| {
                document.read_error(raw.json, reader.error_offset, name, &error)
            })?);
        }
        Ok(())
    }
}

fn keep_unknown(
    descriptor: &'static Descriptor,
    json: &str,
    references: &References,
) -> Result<Box<dyn Component>, JsonError> {
    match strings_in(json).find(|text| references.would_change(text)) {
        Some(text) => Err(JsonError::new(format!(
            "its type is unknown, and {text:?} may be a reference that must follow its entity: \
             register the type, or load the file as a whole save"
        ))),
        None => Ok(unknown(descriptor, reformat(json).into())),
    }
}

/// Adds a line number and a suggestion to each name. The names come with slices of the file, and
/// must be in the file's order.
fn unknown_names(
    document: &Document,
    catalog: &Catalog,
    unknown: &[(&str, &str)],
) -> Vec<UnknownName> {
    let (mut line, mut counted) = (1, 0);
    let names = unknown.iter().enumerate().map(|(index, &(name, part))| {
        let before = document.before(document.offset(part));
        line += line_ends(&before[counted..]);
        counted = before.len();
        // Beyond this many unknown names, typos are not the cause.
        let nearest = if index < 100 { registry::nearest_name(catalog, name) } else { None };
        UnknownName { name: name.to_owned(), entity: document.holder_of(part), line, nearest }
    });
    names.collect()
}
