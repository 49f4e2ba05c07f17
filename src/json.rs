//! A lossless mapping between serde's data model and JSON.
//!
//! serde_json's own mapping can't be used for saves: it writes NaN and `Some(None)` as `null`,
//! rejects tuple keys, and skips misspelt fields. So `Writer` and `Reader` implement serde's
//! traits, and use serde_json only to diagnose syntax errors, escape strings and print numbers.
//! `skim`, `scan` and `edit` work on JSON text without deserializing it, as do `shorten` and
//! `three_way`, for what levels remember. `trace` finds out what a type would read, for its schema.
//!
//! Invariants:
//! - The output is standard JSON. A non-finite float is a string such as `"NaN"`, an ambiguous
//!   `Some` is `{"$some": ..}`, and a key that is not a string is its JSON in quotes.
//! - A real string that equals one of those markers is written with an escape, so the two differ.
//! - The reader and the writer both fail beyond `max_depth` levels, which protects the stack.

mod edit;
mod fingerprint;
mod ignored;
mod node;
mod raw;
mod reader;
mod scan;
mod shorten;
mod skim;
mod three_way;
mod trace;
mod writer;

use std::fmt;

pub use edit::{difference, entry, locate, members, merge_at, object, replacing, splice};
pub use fingerprint::{Fingerprint, digest};
pub use ignored::{IgnoredField, find_ignored_field};
pub use raw::RawJson;
pub use reader::Reader;
pub use scan::{break_lines, ids_in, path_at, reformat, split_string, strings_in, unquote};
pub use shorten::{expand, shorten};
pub use skim::{SkimError, Skimmer};
pub use three_way::{Trust, merge_three_way};
pub use trace::{Input, Report, Request, Trace, TraceError};
pub use writer::{Style, Writer, plain_json};

use crate::error::unknown;

/// The key that wraps a `Some` whose content would be mistaken for `None`.
const SOME: &str = "$some";

/// A token that only a probing `Reader` accepts.
const PROBE: &str = "?";

/// The floats that JSON has no numbers for, and the strings that represent them.
const NON_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

/// An error message. The reader or writer keeps the position, because typetag rebuilds errors from
/// their messages.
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
        // serde_json's message uses the JSON names of types, such as null.
        Self::new(serde_json::Error::invalid_type(found, expected))
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::new(unknown("field", field, expected))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(unknown("variant", variant, expected))
    }
}
