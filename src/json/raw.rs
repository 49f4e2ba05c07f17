//! JSON text that is part of a larger value.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

/// The newtype name by which the `Writer` and the `Reader` recognize it.
pub const SERDE_NAME: &str = "$venus::RawJson";

/// The `Writer` writes its text as it is, and not as a string. No id inside it is resolved.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename = "$venus::RawJson")]
pub struct RawJson(pub Arc<str>);

impl Serialize for RawJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // This goes through `collect_str`, so that ordinary strings pay no check for being raw.
        serializer.serialize_newtype_struct(SERDE_NAME, &format_args!("{}", self.0))
    }
}
