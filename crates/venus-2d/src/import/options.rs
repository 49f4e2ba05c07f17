//! The settings of an import.

use std::collections::BTreeSet;

/// Settings for loading maps from Tiled and LDtk.
///
/// ```no_run
/// # use venus_2d::prelude::*;
/// # use venus_2d::ImportOptions;
/// let options = ImportOptions::new().allow_missing_prefabs().solid("wall").keep_property("scale");
/// let map = TiledMap::load_with(&Assets::folder("assets"), "cave.tmx", &options)?;
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ImportOptions {
    pub(super) allows_missing_prefabs: bool,
    pub(super) kept_properties: BTreeSet<String>,
    solid: BTreeSet<String>,
    one_way: BTreeSet<String>,
    #[cfg(feature = "tiled")]
    pub(crate) tiled_project: Option<String>,
}

impl ImportOptions {
    /// Creates the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads an object whose class has no prefab, and gives it a [`Class`](crate::Class). By default
    /// that is an error, since it is often a typing mistake.
    pub fn allow_missing_prefabs(self) -> Self {
        Self { allows_missing_prefabs: true, ..self }
    }

    /// Makes the properties of this name set no field, and stay in the [`Properties`](crate::Properties).
    pub fn keep_property(mut self, name: &str) -> Self {
        self.kept_properties.insert(name.to_owned());
        self
    }

    /// Makes whatever has this name, in upper or lower case, collide: a layer, a class in Tiled, or in
    /// LDtk an entity, an IntGrid value, a group of values or a tile's tag. The name `solid` always does
    /// so in LDtk.
    pub fn solid(mut self, name: &str) -> Self {
        self.solid.insert(name.to_lowercase());
        self
    }

    /// Like [`solid`](Self::solid), for one-way platforms.
    pub fn one_way(mut self, name: &str) -> Self {
        self.one_way.insert(name.to_lowercase());
        self
    }

    /// Takes the default properties of Tiled's classes from a `.tiled-project` file, or from an
    /// `objecttypes.xml`.
    #[cfg(feature = "tiled")]
    pub fn tiled_project(self, path: &str) -> Self {
        Self { tiled_project: Some(path.to_owned()), ..self }
    }

    pub(crate) fn is_solid(&self, name: &str) -> bool {
        self.solid.contains(&name.to_lowercase())
    }

    pub(crate) fn is_one_way(&self, name: &str) -> bool {
        self.one_way.contains(&name.to_lowercase())
    }

    /// Iterates over the names that were given to `solid` and `one_way`, in lower case.
    #[cfg(feature = "ldtk")]
    pub(crate) fn colliding_names(&self) -> impl Iterator<Item = &str> {
        self.solid.iter().chain(&self.one_way).map(String::as_str)
    }
}
