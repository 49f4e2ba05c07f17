//! What the loaders of images and of sheets both know of a file.

use venus_ecs::anyhow::{Error, anyhow};

/// Splits `hero.aseprite?layers=body,hat` into the file and the list of layers.
pub fn split_layers(path: &str) -> (&str, Option<&str>) {
    path.split_once("?layers=").map_or((path, None), |(file, layers)| (file, Some(layers)))
}

pub fn is_aseprite_file(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0xe0, 0xa5, ..])
}

/// Returns the error for a file whose decoder was left out of this build.
pub fn missing_decoder(feature: &str) -> Error {
    anyhow!(
        "this build can't read its format: turn on venus-2d's feature {feature:?}, and for \
         `cargo venus web`, keep the file in the game's folder"
    )
}
