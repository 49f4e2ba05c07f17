//! Upgrades a value of an old version by running its type's migrations.

use std::rc::Rc;

use crate::component::Component;
use crate::entity::Resolve;
use crate::json::{JsonError, Reader, Style, Writer, path_at};
use crate::serialize::Codec;
use crate::serialize::placeholders::{Pass, Placeholders};

/// Reads and migrates a value. `reader` holds the file's text, so it has the position of an error
/// in the first migration.
pub fn read_old(
    codec: &Codec,
    version: u32,
    reader: &mut Reader,
    references: Rc<dyn Resolve>,
    max_depth: usize,
) -> Result<Box<dyn Component>, JsonError> {
    let placeholders = Placeholders::new(references);
    let mut json: Option<String> = None;
    let steps = &codec.descriptor.versions.migrations[version as usize - 1..];
    for (step, from) in steps.iter().zip(version..) {
        let mut writer = Writer::new(Style::Json, max_depth);
        let result = placeholders.read(Pass::Intermediate, || match &json {
            Some(json) => step(&mut Reader::new(json, max_depth), &mut writer),
            None => step(reader, &mut writer),
        });
        result
            .map_err(|error| JsonError::new(format!("migrating from version {from}: {error}")))?;
        json = Some(String::from_utf8(writer.out).expect("the writer writes UTF-8"));
        reader.blamed = 0;
    }
    let json = json.expect("an old version has a step");
    let mut last = Reader::new(&json, max_depth);
    placeholders.read(Pass::Last, || codec.read(&mut last)).map_err(|error| {
        let field = path_at(&json.as_bytes()[..last.blamed]);
        let place = if field.is_empty() { field } else { format!(" at `{field}`") };
        JsonError::new(format!("its last migration's result doesn't fit the type{place}: {error}"))
    })
}
