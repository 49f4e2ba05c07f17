//! Loads maps and worlds from the Tiled editor.
//!
//! `xml` and `json` read either form of a file into the same tree of `Node`s, which has the names of
//! the XML form. `layers`, `objects` and `tilesets` then make the entity specs that `import` turns into
//! a scene.

mod classes;
mod files;
mod json;
mod layers;
mod node;
mod objects;
mod outline;
mod projection;
mod tile_data;
mod tile_layer;
mod tilesets;
mod world;
mod xml;

use std::sync::Arc;

use files::Files;
use glam::Vec2;
use venus_ecs::prelude::*;
use venus_ecs::{Error, LevelSource, Scene};

use crate::assets::{Assets, normalize_path};
use crate::drawing::Color;
use crate::import::{Import, ImportOptions, ImportedLevel, Purpose, SceneText};
use crate::tiles::Tileset;

/// A map from the Tiled editor. It needs the `tiled` feature.
#[doc(alias("tmx", "tmj"))]
#[derive(Debug)]
pub struct TiledMap {
    import: Import,
    size: Vec2,
    background: Option<Color>,
}

impl Tileset {
    /// Reads a Tiled tileset, in XML or JSON. It needs the `tiled` feature. A warning, such as of a
    /// shape that can't collide, goes to standard error.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    pub fn from_tiled(assets: &Assets, path: &str) -> Result<Self> {
        let (path, options) = (normalize_path(path), ImportOptions::new());
        let mut files = Files::new(assets, &options)?;
        let source = tilesets::load(&mut files, &path)
            .with_context(|| format!("can't load the tileset {path}"))?;
        print(&files.warnings.in_file(&path));
        Ok(source.tileset)
    }
}

impl TiledMap {
    /// Reads a map with its tilesets and templates. Each file may be XML or JSON.
    ///
    /// # Errors
    ///
    /// Returns an error that names the file if one can't be read or is invalid.
    pub fn load(assets: &Assets, path: &str) -> Result<Self> {
        Self::load_with(assets, path, &ImportOptions::new())
    }

    /// Like [`load`](Self::load), with options.
    ///
    /// # Errors
    ///
    /// Fails as `load` does.
    pub fn load_with(assets: &Assets, path: &str, options: &ImportOptions) -> Result<Self> {
        Self::load_at(assets, path, options, Vec2::ZERO)
    }

    /// `position` is where the map will lie in the world, which its parallax depends on.
    fn load_at(
        assets: &Assets,
        path: &str,
        options: &ImportOptions,
        position: Vec2,
    ) -> Result<Self> {
        let path = normalize_path(path);
        let read = || -> Result<Self> {
            let mut files = Files::new(assets, options)?;
            let root = files.read(&path, "map")?;
            let map = layers::Map::new(&mut files, &root, &path)?;
            let (size, background) = (map.projection.size(), root.color("backgroundcolor")?);
            let specs = map.specs(&mut files, &root, position)?;
            let (path, options, warnings) = (path.clone(), options.clone(), files.warnings);
            let import = Import { path, options, converts_case: false, specs, warnings };
            Ok(Self { import, size, background })
        };
        read().with_context(|| format!("can't load the map {path}"))
    }

    /// Returns the map's size in pixels. An infinite map may have tiles outside of it.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Returns the map's background colour, if it has one.
    pub fn background(&self) -> Option<Color> {
        self.background
    }

    /// Returns what spawning the map in this engine leaves out or has to guess. Each warning names the
    /// file, and the layer, object or tile.
    ///
    /// # Errors
    ///
    /// Returns an error if a class isn't a prefab, or a property names no single field.
    pub fn warnings(&self, engine: &Engine) -> Result<Vec<String>> {
        let scene = SceneText::new(&self.import, engine, Purpose::Scene);
        Ok(scene.with_context(|| self.import.path.clone())?.warnings)
    }

    /// Spawns the map's layers and objects as a scene. Its [`warnings`](Self::warnings) go to standard
    /// error.
    ///
    /// # Errors
    ///
    /// Returns an error that names the layer or object if its class isn't a prefab, or a property
    /// doesn't fit its field. The engine is then unchanged.
    pub fn spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        self.try_spawn(engine, options)
            .with_context(|| format!("can't spawn the map {}", self.import.path))
    }

    fn try_spawn(&self, engine: &mut Engine, options: &SceneOptions) -> Result<Scene> {
        let scene = SceneText::new(&self.import, engine, Purpose::Scene)?;
        print(&scene.warnings);
        engine.spawn_scene_with(&scene.json, options).map_err(|error| match error {
            Error::Load(error) => scene.explain(&error),
            other => other.into(),
        })
    }

    /// Returns a source for [`Engine::define_level_from`], which reads the map when its level is first entered.
    /// Its warnings are in [`LevelEntered`](venus_ecs::LevelEntered).
    ///
    /// What the player changed is matched with a later version of the map by the ids that Tiled gives
    /// to layers and objects, and failing that by their names.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// # let (mut engine, assets) = (Engine::new(), Assets::folder("assets"));
    /// let options = venus_2d::ImportOptions::new();
    /// engine.define_level_from("cave", TiledMap::level(&assets, "maps/cave.tmx", &options));
    /// ```
    pub fn level(assets: &Assets, path: &str, options: &ImportOptions) -> impl LevelSource + use<> {
        let (assets, path, options) = (assets.clone(), path.to_owned(), options.clone());
        let read = move || Ok(Self::load_with(&assets, &path, &options)?.import);
        ImportedLevel::new(Arc::new(read), None)
    }
}

fn print(warnings: &[String]) {
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
}
