//! Checks the registered types against a game's committed file of schemas, and keeps it up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::compare::{Break, Comparison, compare};
use super::describe::describe;
use super::trial::{load, misfit};
use super::{Schema, SchemaKind, Source, event_schema};
use crate::engine::Engine;
use crate::error::{Error, clash};
use crate::json::{entry, members};
use crate::serialize::{Codec, Lookup, all_codecs, look_up, read_text, write_atomically};
use crate::world::{Catalog, EventType, is_state_type};

/// The number under `"venus_schemas"`.
const FORMAT: u32 = 1;

/// What precedes an event's name in the file. No save name has a dot.
const EVENT: &str = "event.";

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    venus_schemas: u32,
    /// What saves may hold under each save name, oldest first. A name stays when its type is renamed
    /// or dropped, because old saves still have it.
    types: BTreeMap<String, Vec<Recorded>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Recorded {
    version: u32,
    #[serde(flatten)]
    schema: Schema,
}

/// # Schemas
impl Engine {
    /// Checks that saves from earlier builds still load, by comparing the [`Schema`] of every
    /// saved type and [registered event](Self::register_event) with a file that you commit. Call it
    /// in a test, on an engine that has the game's plugins, declarations and save settings.
    ///
    /// If all changes are compatible, it brings the file up to date, so that later changes are
    /// compared with these. A check that fails never changes an existing file.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("schemas.json");
    /// let engine = Engine::new();
    /// // The first run creates the file, and fails so that it gets committed.
    /// assert!(engine.check_schemas(&path).is_err());
    /// engine.check_schemas(&path)?;
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Schemas`] if a change would break old saves, if the file is malformed, or
    /// if it was missing and has now been created. Returns [`Error::Io`] if the file can't be read,
    /// or is out of date and can't be written.
    pub fn check_schemas(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        check(self.catalog(), path.as_ref())
    }
}

fn check(catalog: &Catalog, path: &Path) -> Result<(), Error> {
    let fail = |problems| Err(Error::Schemas { path: path.to_owned(), problems });
    let committed = match read_text(path, &catalog.settings) {
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => None,
        text => match parse(&text?) {
            Ok(file) => Some(file),
            Err(problem) => return fail(vec![problem]),
        },
    };
    let mut types = committed.as_ref().map(|file| file.types.clone()).unwrap_or_default();
    for codec in all_codecs(catalog) {
        // Two types with one name can't be saved, so there is nothing to record.
        if let Lookup::Found(_) = look_up(catalog, codec.descriptor.name()) {
            types.entry(codec.descriptor.name().to_owned()).or_default();
        }
    }
    for event in catalog.events.iter() {
        types.entry(format!("{EVENT}{}", event.name)).or_default();
    }
    let mut problems = Vec::new();
    for (name, recorded) in &mut types {
        if let Some(name) = name.strip_prefix(EVENT) {
            match catalog.events.named(name) {
                _ if catalog.settings.dropped.contains(name) => {}
                Some(event) => problems.extend(check_event(event, recorded, catalog)),
                None => problems.push(format!(
                    "no event has the name {name:?} any more, though a saved timer may: register \
                     it again, or call `engine.save_settings_mut().dropped.insert({name:?}.into())`"
                )),
            }
            continue;
        }
        match look_up(catalog, name) {
            _ if catalog.settings.dropped.contains(name) => {}
            Lookup::Found(codec) => problems.extend(check_type(name, recorded, &codec)),
            Lookup::Clash(types) => problems.push(clash(name, &types)),
            Lookup::Unknown => problems.push(format!(
                "no type has the save name {name:?} any more: if it was renamed, add \
                 `formerly = {name:?}` to its `#[component(..)]`, and if it was removed, call \
                 `engine.save_settings_mut().dropped.insert({name:?}.into())`"
            )),
        }
    }
    if !problems.is_empty() {
        let mut seen = BTreeSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        return fail(problems);
    }
    types.retain(|_, recorded| !recorded.is_empty());
    let current = File { venus_schemas: FORMAT, types };
    if committed.as_ref() != Some(&current) {
        write(path, &current)?;
    }
    match committed {
        Some(_) => Ok(()),
        None => fail(vec!["the file was missing, and has now been created: commit it".into()]),
    }
}

fn parse(text: &str) -> Result<File, String> {
    match serde_json::from_str::<File>(text) {
        Ok(file) if file.venus_schemas == FORMAT => Ok(file),
        Ok(file) => Err(format!(
            "the file has format {}, and this engine reads format {FORMAT}",
            file.venus_schemas
        )),
        Err(error) => Err(format!("the file is malformed, so restore or mend it: {error}")),
    }
}

/// Returns the problems with the values under one save name, and brings `recorded` up to date.
fn check_type(name: &str, recorded: &mut Vec<Recorded>, codec: &Codec) -> Vec<String> {
    let version = codec.descriptor.versions.version();
    let is_current_name = name == codec.descriptor.name();
    let known_names = field_names(recorded);
    let current = stripped(Source::new(codec).schema(&known_names));
    let old_versions = codec.direct.map_or(&[][..], |direct| (direct.annotations)().old_versions);
    let mut problems = Vec::new();
    recorded.retain(|old| {
        if old.version == version {
            let comparison =
                compare_and_try(&old.schema, &current, |json| load(json, version, codec));
            problems.extend(comparison.breaks.iter().map(|found| unmigrated(name, found, codec)));
            return !is_current_name || (comparison.needs_old && old.schema != current);
        }
        let index = (old.version as usize).checked_sub(1);
        let Some(trace) = index.and_then(|index| old_versions.get(index)) else {
            problems.push(format!(
                "`{name}` was saved at version {}, and is now at version {version}: restore its \
                 `version` and its migrations",
                old.version
            ));
            return true;
        };
        let read = describe(trace(), Some(codec), &known_names);
        let breaks = compare(&old.schema, &read, true).breaks;
        if breaks.is_empty()
            && let Some((sample, error)) =
                misfit(&old.schema, |json| load(json, old.version, codec))
        {
            problems.push(format!(
                "`{name}`: a value of version {} such as {sample} doesn't get through its \
                 migrations ({error}): make each one return what the next version reads",
                old.version
            ));
        }
        for Break { path, change, .. } in breaks {
            problems.push(format!(
                "`{name}{path}`: the migration from version {} doesn't read what that version \
                 saved ({change}): give its argument the type as it was then",
                old.version
            ));
        }
        true
    });
    if is_current_name {
        recorded.push(Recorded { version, schema: current });
    }
    problems
}

/// Returns the problems with an event, and brings `recorded` up to date.
fn check_event(event: &EventType, recorded: &mut Vec<Recorded>, catalog: &Catalog) -> Vec<String> {
    let current = stripped(event_schema(event, field_names(recorded)));
    let load = |json: &str| (event.read)(&event.name, json, catalog.settings.max_depth).map(drop);
    let mut problems = Vec::new();
    recorded.retain(|old| {
        let comparison = compare_and_try(&old.schema, &current, load);
        let advice = "give the new type a new name, and keep the old one or add it to `dropped`";
        let name = format!("{EVENT}{}", event.name);
        problems.extend(comparison.breaks.iter().map(|found| problem(&name, found, advice)));
        comparison.needs_old && old.schema != current
    });
    recorded.push(Recorded { version: 1, schema: current });
    problems
}

/// Compares two schemas of one version. If that finds nothing, it loads samples of the old one.
fn compare_and_try<E: ToString>(
    old: &Schema,
    current: &Schema,
    load: impl Fn(&str) -> Result<(), E>,
) -> Comparison {
    let mut comparison = compare(old, current, false);
    if comparison.breaks.is_empty()
        && old != current
        && let Some((sample, error)) = misfit(old, load)
    {
        let change = format!("an old value such as {sample} no longer loads ({error})");
        comparison.breaks.push(Break { path: String::new(), change, fix: None });
    }
    comparison
}

fn problem(name: &str, Break { path, change, fix }: &Break, advice: &str) -> String {
    match fix {
        Some(fix) => format!("`{name}{path}`: {change}: {fix}, or else {advice}"),
        None => format!("`{name}{path}`: {change}: {advice}"),
    }
}

fn unmigrated(name: &str, found: &Break, codec: &Codec) -> String {
    let Break { path, change, .. } = found;
    if is_state_type(codec.descriptor.type_name) {
        return problem(name, found, "keep the old form, since states have no migrations");
    }
    if codec.direct.is_none() {
        return format!(
            "`{name}{path}`: {change}: a declared component has no migrations, so declare it as \
             before, or under a new name"
        );
    }
    let version = codec.descriptor.versions.version();
    let migrate = format!(
        "write `version = {}, migrate({version} = function)` in its `#[component(..)]`, with a \
         `fn(Old) -> Result<New>`",
        version + 1
    );
    problem(name, found, &migrate)
}

fn field_names(recorded: &mut [Recorded]) -> Vec<String> {
    let mut names = Vec::new();
    for old in recorded {
        old.schema.visit_mut(&mut |part| {
            if let SchemaKind::Struct { fields, .. } = &part.kind {
                names.extend(fields.iter().flat_map(|field| field.names().cloned()));
            }
        });
    }
    names
}

/// Removes all that doesn't affect a save.
fn stripped(mut schema: Schema) -> Schema {
    schema.visit_mut(&mut |part| {
        (part.example, part.type_name, part.doc, part.hints) = Default::default();
        match &mut part.kind {
            SchemaKind::Unknown { reason } => reason.clear(),
            SchemaKind::Enum { variants, .. } => {
                for variant in variants {
                    variant.doc.clear();
                }
            }
            _ => {}
        }
    });
    schema
}

fn write(path: &Path, file: &File) -> Result<(), Error> {
    if let Some(folder) = path.parent() {
        let created = fs::create_dir_all(folder);
        created.map_err(|cause| Error::Io { path: path.to_owned(), writing: true, cause })?;
    }
    let json = serde_json::to_string(file).expect("a schema's keys are strings");
    let types = members(&json).pop().expect("the types come last").1;
    let text = format!("{{\"venus_schemas\": {FORMAT}, \"types\": {}}}\n", spread(types, 0, true));
    write_atomically(path, text)
}

/// Formats JSON so that each type, field and variant has its own line, which keeps diffs small.
fn spread(json: &str, depth: usize, is_listing: bool) -> String {
    let parts = members(json);
    if parts.is_empty() {
        return json.to_owned();
    }
    let (open, close) = (&json[..1], &json[json.len() - 1..]);
    let parts = parts.iter().map(|(key, part)| {
        let has_lines = !is_listing && matches!(&**key, "fields" | "variants");
        let part = spread(part, depth + usize::from(is_listing), has_lines);
        if open == "{" { entry(key, &part) } else { part }
    });
    let (parts, indent) = (parts.collect::<Vec<_>>(), "  ".repeat(depth));
    if is_listing {
        format!("{open}\n{indent}  {}\n{indent}{close}", parts.join(&format!(",\n{indent}  ")))
    } else {
        format!("{open}{}{close}", parts.join(", "))
    }
}
