//! Reads the kit's data files.

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_ecs::prelude::*;

/// Reads a value of the type with this save name. The engine's reader takes comments and trailing
/// commas, and refuses unknown fields, as in levels and prefabs.
pub fn read<T: Component + Serialize + DeserializeOwned>(save_name: &str, json: &str) -> Result<T> {
    venus_ecs::register::<T>()?;
    let mut scratch = Engine::new();
    // The text starts on the first line, so that errors name the right one.
    scratch.deserialize(&format!(
        "{{\"entities\": [], \"resources\": {{{save_name:?}: {json}\n}}}}"
    ))?;
    scratch.remove_resource().context("the text has no value")
}
