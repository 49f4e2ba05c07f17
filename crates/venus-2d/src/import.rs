//! What the importers for Tiled and LDtk share: turning layers and objects into a scene.
//!
//! 1. An importer reads its files into an [`Import`], which has an `EntitySpec` for each layer and
//!    object. This step doesn't depend on the engine.
//! 2. `components` combines each spec with its prefab, and `fields` applies its custom properties.
//! 3. `scene_text` joins the results, and the engine spawns that scene, or enters it as a level.
//!
//! # Invariants
//!
//! - Only the last step changes the world, so a map spawns completely or not at all.
//! - The scene has one entity on each line, so the line of a load error identifies the layer or
//!   object that caused it.
//! - A damaged file, or one that contradicts the game's types, is an error. Whatever else is left out
//!   or guessed is a warning.

mod components;
mod entity_spec;
mod fields;
mod level;
mod options;
mod region;
mod scene_text;
mod style;
mod tilesets;
mod value;
mod warnings;
mod world;

pub use entity_spec::{EntitySpec, Import, ObjectSpec};
pub use level::ImportedLevel;
pub use options::ImportOptions;
pub use region::Region;
#[cfg(feature = "tiled")]
pub use scene_text::{Purpose, SceneText};
pub use style::Style;
pub use tilesets::{MAX_CELLS, add_variant};
pub use value::{Value, Values};
use venus_ecs::prelude::*;
pub use warnings::Warnings;
pub use world::{WorldLevel, WorldMap};

use crate::assets::Assets;

/// Parsing takes several times a file's size in memory.
const MAX_FILE_BYTES: usize = 256 << 20;

pub fn read_text(assets: &Assets, path: &str) -> Result<String> {
    let text = assets.text(path)?;
    ensure!(text.len() <= MAX_FILE_BYTES, "{path} is larger than 256 MB: split it");
    Ok(text)
}
