//! JSON text that is part of a larger value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The newtype name by which the `Writer` and the `Reader` recognize it.
pub const SERDE_NAME: &str = "$venus::RawJson";

/// The `Writer` writes its text as it is, and not as a string. No id inside it is resolved.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename = "$venus::RawJson")]
pub struct RawJson(pub Arc<str>);
