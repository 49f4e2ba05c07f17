//! Reads a `.world` file, which says where each of several maps lies.

use std::sync::Arc;

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::TiledMap;
use super::files::Files;
use super::node::{Node, finite};
use super::projection::Projection;
use crate::assets::{Assets, normalize_path, resolve_relative};
use crate::geometry::Rect;
use crate::import::{ImportOptions, WorldLevel, WorldMap};
use crate::transform::Transform;

impl WorldMap {
    /// Reads a `.world` file from Tiled. Each of its maps is read when its level is first entered. It
    /// needs the `tiled` feature.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read, is invalid or has no maps.
    pub fn tiled(assets: &Assets, path: &str, options: &ImportOptions) -> Result<Self> {
        let path = normalize_path(path);
        read(assets, &path, options).with_context(|| format!("can't load the world {path}"))
    }
}

fn read(assets: &Assets, path: &str, options: &ImportOptions) -> Result<WorldMap> {
    let files = Files::new(assets, options)?;
    let (root, mut maps) = (files.read(path, "world")?, Vec::new());
    for map in root.all("map") {
        let file = map.get("fileName").context("one of its maps has no \"fileName\"")?;
        let [position, size] = [["x", "y"], ["width", "height"]]
            .map(|names| map.vector(names, 0.0).with_context(|| format!("map {file:?}")));
        maps.push((normalize_path(file), position?, size?));
    }
    let names = assets.list(&resolve_relative(path, "."));
    for pattern in root.all("pattern") {
        let place = || format!("pattern {:?}", pattern.get_or_empty("regexp"));
        for found in matches(pattern, names.iter()).with_context(place)? {
            if maps.iter().all(|(file, ..)| *file != found.0) {
                maps.push(found);
            }
        }
    }
    if let Some(pattern) = root.child("pattern").filter(|_| maps.is_empty()) {
        bail!("no file beside it matches the pattern {:?}", pattern.get_or_empty("regexp"));
    }
    let levels = maps.into_iter().map(|(file, position, mut size)| {
        let map = resolve_relative(path, &file);
        if size == Vec2::ZERO {
            size =
                Projection::of_map(&files.read(&map, "map")?).with_context(|| map.clone())?.size();
        }
        let name =
            file.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(&*file, |it| it.0);
        let (assets, options) = (assets.clone(), options.clone());
        Ok(WorldLevel {
            name: name.to_owned(),
            area: Rect { min: position, max: position + size },
            floor: 0,
            background: None,
            id: None,
            read: Arc::new(move || {
                let mut import = TiledMap::load_at(&assets, &map, &options, position)?.import;
                // A level can't be placed unless something in it has a position.
                if let [first, ..] = &mut import.specs[..]
                    && !first.components.contains_key("2d:transform")
                {
                    first.add("2d:transform", &Transform::default());
                }
                Ok(import)
            }),
        })
    });
    WorldMap::new(levels.collect::<Result<_>>()?)
}

/// Returns each file whose name has a map's column and row, with its position and size.
fn matches<'n>(
    pattern: &Node,
    names: impl Iterator<Item = &'n String>,
) -> Result<Vec<(String, Vec2, Vec2)>> {
    let regex = regex_lite::Regex::new(pattern.get_or_empty("regexp"))?;
    ensure!(regex.captures_len() == 3, "it must have two groups, for x and y");
    let step = pattern.vector(["multiplierX", "multiplierY"], 1.0)?;
    let offset = pattern.vector(["offsetX", "offsetY"], 0.0)?;
    let size =
        vec2(pattern.number("mapWidth", step.x.abs())?, pattern.number("mapHeight", step.y.abs())?);
    let found = names.filter_map(|name| {
        let groups = regex.captures(name)?;
        let [x, y] = [1, 2].map(|group| finite(groups.get(group)?.as_str()));
        Some((name.clone(), vec2(x?, y?) * step + offset, size))
    });
    Ok(found.collect())
}
