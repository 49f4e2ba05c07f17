//! A component type's former save names, and the migrations from its old versions.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::{JsonError, Reader, Writer};

/// Reads one version's JSON, and writes the next one's.
pub type Migration = fn(&mut Reader, &mut Writer) -> Result<(), JsonError>;

pub struct Versions {
    pub former_names: &'static [&'static str],
    /// The migration from each old version to the next, starting at version 1.
    pub migrations: &'static [Migration],
}

impl Versions {
    pub(crate) const NONE: Self = Self { former_names: &[], migrations: &[] };

    pub(crate) fn version(&self) -> u32 {
        self.migrations.len() as u32 + 1
    }
}

/// Reads an `Old`, converts it with `step`, and writes the result.
pub fn migrate<Old: DeserializeOwned, New: Serialize + 'static>(
    step: fn(Old) -> anyhow::Result<New>,
    reader: &mut Reader,
    writer: &mut Writer,
) -> Result<(), JsonError> {
    let new = step(reader.read()?).map_err(|cause| JsonError::new(format!("{cause:#}")))?;
    match (&new as &dyn Any).downcast_ref::<serde_json::Value>() {
        // The result is already JSON, so a "NaN" in it means what it meant in the file.
        Some(json) => serde_json::to_writer(&mut writer.out, json).map_err(JsonError::new),
        None => new.serialize(writer),
    }
}
