//! Loads maps from the Tiled editor, and spawns them as scenes.
//!
//! A map goes through these steps:
//!
//! 1. `document` reads each file into an XML tree, converting JSON with `from_json`. It validates
//!    the tree, rewrites its tile data as CSV with `tile_data`, and passes it on as XML.
//! 2. The `tiled` crate parses that XML.
//! 3. `layers` and `objects` make an `EntitySpec` for each layer and object. This step depends only
//!    on the map.
//! 4. `components` combines each spec with its prefab and its custom properties, into the JSON of a
//!    scene entity.
//! 5. The engine spawns the scene.
//!
//! # Invariants
//!
//! - The `tiled` crate only receives XML that `document` has checked, because it misreads or panics
//!   on some inputs.
//! - Only the last step changes the world, so a map spawns completely or not at all.
//! - The scene has one entity on each line, so the line of a load error identifies the layer or
//!   object that caused it.

mod components;
mod document;
mod entity_spec;
mod from_json;
mod layers;
mod objects;
mod properties;
mod region;
mod style;
mod tile_data;
mod tilesets;
mod xml;

use std::fmt::Write;

use glam::{Vec2, vec2};
pub use properties::{Properties, Property};
pub use region::Region;
use venus_ecs::prelude::*;
use venus_ecs::{Error, Scene};

use crate::assets::{Assets, normalize_path};
use crate::drawing::Color;
use crate::tiles::Tileset;

/// A map from the Tiled editor. It needs the `tiled` feature.
#[doc(alias("tmx", "tmj"))]
#[derive(Debug)]
pub struct TiledMap {
    path: String,
    map: tiled::Map,
}

impl Tileset {
    /// Reads a Tiled tileset, in XML or JSON. It needs the `tiled` feature.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read, is invalid, or uses an unsupported feature.
    pub fn from_tiled(assets: &Assets, path: &str) -> Result<Self> {
        let tileset =
            document::load(assets, |loader| loader.load_tsx_tileset(normalize_path(path)));
        tileset
            .and_then(|tileset| tilesets::convert(&tileset))
            .with_context(|| format!("can't load the tileset {path}"))
    }
}

impl TiledMap {
    /// Reads a map with its tilesets and templates. Each file may be XML or JSON.
    ///
    /// # Errors
    ///
    /// Returns an error if a file can't be read, is invalid, or uses an unsupported feature. The
    /// error names the file and the feature.
    pub fn load(assets: &Assets, path: &str) -> Result<Self> {
        let path = normalize_path(path);
        let map = document::load(assets, |loader| loader.load_tmx_map(&path))
            .with_context(|| format!("can't load the map {path}"))?;
        Ok(Self { path, map })
    }

    /// Returns the map's size in pixels. An infinite map may have tiles outside of it.
    pub fn size(&self) -> Vec2 {
        let tiled::Map { width, height, tile_width, tile_height, .. } = self.map;
        vec2(width as f32, height as f32) * vec2(tile_width as f32, tile_height as f32)
    }

    /// Returns the map's background colour, if it has one.
    pub fn background(&self) -> Option<Color> {
        self.map.background_color.map(properties::color)
    }

    /// Spawns the map's layers and objects as a scene.
    ///
    /// # Errors
    ///
    /// Returns an error that names the layer or object if its class isn't a prefab, a property
    /// doesn't fit its field, or it uses an unsupported feature. The engine is then unchanged.
    pub fn spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        self.try_spawn(engine, options)
            .with_context(|| format!("can't spawn the map {}", self.path))
    }

    fn try_spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        let mut specs = Vec::new();
        layers::add_map(&self.map, &mut specs)?;
        let mut text =
            format!(r#"{{"ids": {{"slots": {}, "free": []}}, "entities": ["#, specs.len());
        for (entity, index) in components::scene_entities(&specs, engine)?.iter().zip(0..) {
            write!(text, "{}{entity}", if index > 0 { ",\n" } else { "" })?;
        }
        engine.spawn_scene_with(&(text + "]}"), options).map_err(|error| match error {
            // The error's line and column refer to generated JSON, so name the layer or object
            // instead.
            Error::Load(error) => {
                let source = specs.get(error.line - 1).map_or("", |spec| &spec.description);
                let path = [error.component.as_deref().unwrap_or_default(), &error.field].join(".");
                match path.trim_matches('.') {
                    "" => anyhow!("{source}: {}", error.problem),
                    path => anyhow!("{source}: `{path}`: {}", error.problem),
                }
            }
            other => other.into(),
        })
    }
}
