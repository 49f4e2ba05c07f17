//! Loads samples of a recorded schema for real. That finds what comparing schemas can't, such as a
//! migration whose result doesn't fit the type.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Schema, samples};
use crate::json::{JsonError, Style, Writer};
use crate::serialize::Codec;

/// How serde describes a value of the wrong shape. Any other error may be the sample's fault, since
/// a type or a migration is free to refuse a made-up number or string.
const WRONG_SHAPE: [&str; 4] = ["missing field", "unknown field", "invalid type", "invalid length"];

/// Returns the first sample that has the wrong shape for `load`, with its error.
pub fn misfit<E: ToString>(
    old: &Schema,
    load: impl Fn(&str) -> Result<(), E>,
) -> Option<(String, String)> {
    let mut old = old.clone();
    // The samples lack the content of a flattened enum, unless `old` is known to have none.
    let is_whole = !old.has_partial_struct();
    samples::variations(&mut old).into_iter().find_map(|sample| {
        let outcome = catch_unwind(AssertUnwindSafe(|| load(&sample))).ok()?;
        let error = outcome.err()?.to_string();
        let is_misfit = WRONG_SHAPE.iter().any(|words| error.contains(words))
            || (is_whole && error.contains("found in flattened data"));
        is_misfit.then_some((sample, error))
    })
}

/// Loads a component of `version`.
pub fn load(sample: &str, version: u32, codec: &Codec) -> Result<(), JsonError> {
    let mut json = sample.to_owned();
    for step in &codec.descriptor.versions.migrations[version as usize - 1..] {
        let mut writer = Writer::new(Style::Json, codec.max_depth);
        step(&mut codec.reader(&json), &mut writer)?;
        json = writer.into_string();
    }
    codec.read(&mut codec.reader(&json)).map(drop)
}
