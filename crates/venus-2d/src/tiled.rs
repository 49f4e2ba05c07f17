//! Loads Tiled's maps, as scenes.
//!
//! The tiled crate reads TMX. Every file passes `document` first, which turns JSON into the same
//! XML, and checks and unpacks tile data.

mod document;
mod draft;
mod fields;
mod from_json;
mod layers;
mod node;
mod objects;
mod properties;
mod region;
mod style;
mod tile_data;
mod tilesets;

use std::fmt::Write;

use glam::{Vec2, vec2};
pub use properties::{Properties, Property};
pub use region::Region;
use venus_ecs::prelude::*;
use venus_ecs::{Error, Scene};

use crate::assets::{Assets, tidy};
use crate::drawing::Color;
use crate::tiles::Tileset;

/// A map from the Tiled editor. It needs the `tiled` feature.
#[derive(Debug)]
pub struct TiledMap {
    path: String,
    map: tiled::Map,
}

impl Tileset {
    /// Reads a tileset of Tiled's, XML or JSON. It needs the `tiled` feature.
    pub fn from_tiled(assets: &Assets, path: &str) -> Result<Self> {
        let tileset = document::load(assets, |loader| loader.load_tsx_tileset(tidy(path)));
        tileset
            .and_then(|tileset| tilesets::convert(&tileset))
            .with_context(|| format!("can't load the tileset {path}"))
    }
}

impl TiledMap {
    /// Reads a map, TMX or JSON, with its tilesets and templates in either form. What isn't
    /// supported is refused by name.
    pub fn load(assets: &Assets, path: &str) -> Result<Self> {
        let path = tidy(path);
        let map = document::load(assets, |loader| loader.load_tmx_map(&path))
            .with_context(|| format!("can't load the map {path}"))?;
        Ok(Self { path, map })
    }

    /// In pixels. An infinite map has tiles beyond it.
    pub fn size(&self) -> Vec2 {
        let tiled::Map { width, height, tile_width, tile_height, .. } = self.map;
        vec2(width as f32, height as f32) * vec2(tile_width as f32, tile_height as f32)
    }

    /// Its background colour, if it has one.
    pub fn background(&self) -> Option<Color> {
        self.map.background_color.map(properties::color)
    }

    /// Spawns its layers and objects. After an error, the engine is as it was.
    pub fn spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        self.try_spawn(engine, options)
            .with_context(|| format!("can't spawn the map {}", self.path))
    }

    fn try_spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        let mut drafts = Vec::new();
        layers::add_map(&self.map, &mut drafts)?;
        let mut text =
            format!(r#"{{"ids": {{"slots": {}, "free": []}}, "entities": ["#, drafts.len());
        for (entity, index) in fields::entities(&drafts, engine)?.iter().zip(0..) {
            write!(text, "{}{entity}", if index > 0 { ",\n" } else { "" })?;
        }
        engine.spawn_scene_with(&(text + "]}"), options).map_err(|error| match error {
            // Its line and column are of a text that the user has never seen.
            Error::Load(error) => {
                let draft = drafts.get(error.line - 1).map_or("", |draft| &draft.description);
                let path = [error.component.as_deref().unwrap_or_default(), &error.field].join(".");
                let path = Some(path.trim_matches('.')).filter(|path| !path.is_empty());
                anyhow!(
                    "{draft}: {}{}",
                    path.map(|path| format!("`{path}`: ")).unwrap_or_default(),
                    error.problem
                )
            }
            other => other.into(),
        })
    }
}
