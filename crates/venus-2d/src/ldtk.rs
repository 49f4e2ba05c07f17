//! Loads projects from the LDtk editor.
//!
//! `model` has the parts of its JSON that a game needs. `level` makes the entity specs that `import`
//! turns into a scene, with `tile_layer`, `int_grid` and `entities` for the kinds of layers.

mod entities;
mod fields;
mod int_grid;
mod level;
mod model;
mod picture;
mod project;
mod tile_layer;

use std::sync::Arc;

use project::Project;
use venus_ecs::prelude::*;

use crate::assets::{Assets, normalize_path};
use crate::import::{ImportOptions, WorldLevel, WorldMap};

impl WorldMap {
    /// Reads an LDtk project. A level that is in a file of its own is read when it is first entered. It
    /// needs the `ldtk` feature.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    pub fn ldtk(assets: &Assets, path: &str, options: &ImportOptions) -> Result<Self> {
        let path = normalize_path(path);
        read(assets, &path, options).with_context(|| format!("can't load the LDtk project {path}"))
    }
}

fn read(assets: &Assets, path: &str, options: &ImportOptions) -> Result<WorldMap> {
    let project = Arc::new(Project::read(assets, path, options)?);
    let levels = project.levels.iter().enumerate().map(|(index, placed)| {
        let project = project.clone();
        WorldLevel {
            name: placed.name.clone(),
            area: placed.area,
            floor: placed.floor,
            background: placed.level.background,
            id: placed.level.iid.clone(),
            read: Arc::new(move || level::import(&project, &project.levels[index])),
        }
    });
    WorldMap::new(levels.collect())
}
