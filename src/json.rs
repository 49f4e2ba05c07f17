//! serde's data model as JSON, without loss.
//!
//! serde_json diagnoses syntax, escapes text and prints numbers. Its own mapping can't serve a save:
//! it writes NaN and `Some(None)` as `null`, refuses tuple keys, and skips misspelt fields.

mod edit;
mod reader;
mod scan;
mod skim;
mod writer;

use std::fmt;

pub use edit::{difference, entry, locate, members, merge_at, replacing, splice};
pub use reader::Reader;
pub use scan::{after_key, path_at, reformat, strings_in, unquote};
pub use skim::{Skimmer, Stop};
pub use writer::{Style, Writer};

use crate::error::unknown;

/// Wraps a `Some` whose content would be taken for `None`.
const SOME: &str = "$some";

/// The floats that JSON has no numbers for. Real text that equals one is written with an escape.
const NON_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

/// What went wrong. Where is asked of the reader or writer, since typetag rebuilds errors.
#[derive(Debug)]
#[expect(clippy::box_collection, reason = "one word keeps every `Result` on the way small")]
pub struct JsonError(Box<String>);

impl JsonError {
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }

    fn too_deep() -> Self {
        Self::new("the value is nested too deeply: flatten it, or raise `max_depth`")
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for JsonError {}

impl serde::ser::Error for JsonError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for JsonError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: serde::de::Unexpected, expected: &dyn serde::de::Expected) -> Self {
        // serde_json calls things by their JSON names, such as null.
        Self::new(serde_json::Error::invalid_type(found, expected))
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::new(unknown("field", field, expected))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(unknown("variant", variant, expected))
    }
}
