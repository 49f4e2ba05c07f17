//! Several levels, each with its place in the world.

use std::sync::Arc;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::ImportedLevel;
use super::level::Read;
use crate::drawing::Color;
use crate::geometry::Rect;

/// The levels of an LDtk project or a Tiled world, with their positions and neighbours. Load one with
/// [`ldtk`](Self::ldtk) or [`tiled`](Self::tiled).
///
/// ```no_run
/// # use venus_2d::prelude::*;
/// # use venus_2d::{ImportOptions, WorldMap};
/// # let (mut engine, assets) = (Engine::new(), Assets::folder("assets"));
/// let world = WorldMap::ldtk(&assets, "game.ldtk", &ImportOptions::new().solid("Walls"))?;
/// world.define_levels(&mut engine)?;
/// engine.change_level(&world.levels()[0].name, &SceneOptions::new())?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("LdtkProject", "TiledWorld"))]
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct WorldMap(Arc<[WorldLevel]>);

/// One level of a [`WorldMap`].
#[derive(Clone)]
pub struct WorldLevel {
    /// The name for [`Engine::change_level`]: the identifier in LDtk, or the map's path from the
    /// world's file, without its extension.
    pub name: String,
    /// The rectangle of the world that it covers.
    pub area: Rect,
    /// Its [floor](Engine::set_level_floor). Each depth of each world in LDtk is one, and 0 is that of
    /// the first level.
    pub floor: i32,
    /// Its background colour in LDtk.
    pub background: Option<Color>,
    pub(crate) id: Option<String>,
    pub(crate) read: Read,
}

impl std::fmt::Debug for WorldLevel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, area, floor, .. } = self;
        write!(f, "level {name:?} at {area:?} on floor {floor}")
    }
}

impl WorldMap {
    pub(crate) fn new(levels: Vec<WorldLevel>) -> Result<Self> {
        ensure!(!levels.is_empty(), "it has no levels");
        let mut names = std::collections::BTreeSet::new();
        for WorldLevel { name, area, .. } in &levels {
            ensure!(names.insert(name), "two levels are named {name:?}: rename one");
            let is_valid = area.size().is_finite() && area.size().min_element() >= 0.0;
            ensure!(is_valid, "level {name:?} has the size {}, which is not valid", area.size());
        }
        Ok(Self(levels.into()))
    }

    /// Returns the levels, in the order of the file. There is at least one.
    pub fn levels(&self) -> &[WorldLevel] {
        &self.0
    }

    /// Returns the level with this name.
    pub fn level(&self, name: &str) -> Option<&WorldLevel> {
        self.0.iter().find(|level| level.name == name)
    }

    /// Returns the first level of a floor that contains a point.
    pub fn level_at(&self, point: Vec2, floor: i32) -> Option<&WorldLevel> {
        let contains = |area: &Rect| point.cmpge(area.min).all() && point.cmplt(area.max).all();
        self.0.iter().find(|level| level.floor == floor && contains(&level.area))
    }

    /// Iterates over the levels that touch or overlap this one on its floor, if only at a corner.
    #[doc(alias = "neighbours")]
    pub fn neighbors(&self, name: &str) -> impl Iterator<Item = &WorldLevel> {
        let own = self.level(name);
        self.0.iter().filter(move |other| {
            own.is_some_and(|own| {
                own.name != other.name && own.floor == other.floor && own.area.touches(&other.area)
            })
        })
    }

    /// Defines and [places](Engine::place_level) every level, and inserts this map as a resource that
    /// isn't saved. Each level's contents are checked when it is first entered.
    ///
    /// # Errors
    ///
    /// Fails as `place_level` does.
    pub fn define_levels(&self, engine: &mut Engine) -> Result<()> {
        for WorldLevel { name, area, floor, id, read, .. } in self.levels() {
            engine.define_level_from(name, ImportedLevel::new(read.clone(), id.clone()));
            engine.place_level(name, area.min, area.size())?;
            engine.set_level_floor(name, *floor)?;
        }
        engine.insert_setting(self.clone());
        Ok(())
    }
}
