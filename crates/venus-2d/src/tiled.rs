//! Loads maps from the Tiled editor, and spawns them as scenes or levels.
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
//! 5. `scene_text` joins those, and the engine spawns the scene.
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
mod scene_text;
mod style;
mod tile_data;
mod tilesets;
mod xml;

use glam::{Vec2, vec2};
pub use properties::{Properties, Property};
pub use region::Region;
use scene_text::{Ids, SceneText, explain};
use venus_ecs::prelude::*;
use venus_ecs::{Error, LevelSource, LoadError, Scene};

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
        let scene = SceneText::new(&self.map, engine, Ids::InOrder)?;
        engine.spawn_scene_with(&scene.json, options).map_err(|error| match error {
            Error::Load(error) => explain(&error, &scene.descriptions),
            other => other.into(),
        })
    }

    /// Returns a source for [`Engine::define_level_from`], which reads the map when its level is first entered.
    ///
    /// What the player changed is matched with a later version of the map by the ids that Tiled gives
    /// to layers and objects, and failing that by their names.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// # let (mut engine, assets) = (Engine::new(), Assets::folder("assets"));
    /// engine.define_level_from("cave", TiledMap::level(&assets, "maps/cave.tmx"));
    /// ```
    pub fn level(assets: &Assets, path: &str) -> impl LevelSource + use<> {
        TiledLevel { assets: assets.clone(), path: normalize_path(path), descriptions: Vec::new() }
    }
}

struct TiledLevel {
    assets: Assets,
    path: String,
    descriptions: Vec<String>,
}

impl LevelSource for TiledLevel {
    fn read(&mut self, engine: &Engine) -> Result<String> {
        let map = TiledMap::load(&self.assets, &self.path)?.map;
        let scene =
            SceneText::new(&map, engine, Ids::FromTiled).with_context(|| self.path.clone())?;
        self.descriptions = scene.descriptions;
        Ok(scene.json)
    }

    fn has_stable_ids(&self) -> bool {
        true
    }

    fn explain(&self, error: Box<LoadError>) -> venus_ecs::anyhow::Error {
        explain(&error, &self.descriptions).context(self.path.clone())
    }
}
