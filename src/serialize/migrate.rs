//! Upgrades a value of an old version by running its type's migrations.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Codec;
use super::placeholders::{Pass, Placeholders};
use crate::component::{Component, Descriptor};
use crate::entity::Resolve;
use crate::json::{JsonError, Reader, Style, Writer, path_at};

/// Reads and migrates a value. `reader` holds the file's text, so it has the position of an error
/// in the first migration.
pub fn read_old(
    codec: &Codec,
    version: u32,
    reader: &mut Reader,
    references: Rc<dyn Resolve>,
) -> Result<Box<dyn Component>, JsonError> {
    let placeholders = Placeholders::new(references);
    let json = migrate(codec, version..codec.descriptor.versions.version(), reader, &placeholders)?;
    let mut last = codec.reader(&json);
    placeholders.read(Pass::Last, || codec.read(&mut last)).map_err(|error| {
        let field = path_at(&json.as_bytes()[..last.error_offset]);
        let place = if field.is_empty() { field } else { format!(" at `{field}`") };
        JsonError::new(format!("its last migration's result doesn't fit the type{place}: {error}"))
    })
}

/// Runs the migration from each of `versions`, which must not be empty. The result has placeholders
/// for its ids.
pub fn migrate(
    codec: &Codec,
    versions: std::ops::Range<u32>,
    reader: &mut Reader,
    placeholders: &Rc<Placeholders>,
) -> Result<String, JsonError> {
    let mut json: Option<String> = None;
    for from in versions {
        let step = codec.descriptor.versions.migrations[from as usize - 1];
        let mut writer = Writer::new(Style::Json, codec.max_depth);
        let result = placeholders.read(Pass::Intermediate, || match &json {
            Some(json) => step(&mut codec.reader(json), &mut writer),
            None => step(reader, &mut writer),
        });
        result
            .map_err(|error| JsonError::new(format!("migrating from version {from}: {error}")))?;
        json = Some(writer.into_string());
        reader.error_offset = 0;
    }
    Ok(json.expect("an old version has a migration"))
}

/// Returns a type's entry in a file's `"versions"`, which may use another of its names than its values do.
pub fn listed_version(
    versions: &BTreeMap<String, Option<u32>>,
    name: &str,
    descriptor: &Descriptor,
) -> Option<Option<u32>> {
    let mut names = [name, descriptor.name()]
        .into_iter()
        .chain(descriptor.versions.former_names.iter().copied());
    names.find_map(|name| versions.get(name).copied())
}
