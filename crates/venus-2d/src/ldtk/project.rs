//! Reads a project's file, and gives each of its levels a name and a place.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;
use venus_ecs::serde_json;

use super::model::{Definitions, Header, Level, Root, TileRect, TilesetDef, World};
use crate::assets::{Assets, resolve_relative};
use crate::drawing::Picture;
use crate::geometry::Rect;
use crate::import::{ImportOptions, read_text};

pub struct Project {
    pub assets: Assets,
    pub path: String,
    pub options: ImportOptions,
    pub definitions: Definitions,
    pub levels: Vec<PlacedLevel>,
}

pub struct PlacedLevel {
    pub name: String,
    pub area: Rect,
    pub floor: i32,
    pub level: Level,
}

impl Project {
    pub fn read(assets: &Assets, path: &str, options: &ImportOptions) -> Result<Self> {
        let text = read_text(assets, path)?;
        check_header(serde_json::from_str(&text)?)?;
        let Root { defs, levels, world_layout, mut worlds } = serde_json::from_str(&text)?;
        if !levels.is_empty() {
            worlds.insert(0, World { identifier: "World".into(), levels, world_layout });
        }
        Ok(Self {
            assets: assets.clone(),
            path: path.to_owned(),
            options: options.clone().solid("solid").one_way("one_way"),
            definitions: defs,
            levels: place(worlds),
        })
    }

    /// Every path is relative to the project, also in a level's own file.
    pub fn resolve(&self, path: &str) -> String {
        resolve_relative(&self.path, path)
    }

    /// Returns a tileset with the path of its image.
    pub fn tileset(&self, uid: i64) -> Result<(&TilesetDef, String)> {
        let tileset = self.definitions.tilesets.iter().find(|tileset| tileset.uid == uid);
        let tileset = tileset.with_context(|| format!("the project has no tileset {uid}"))?;
        let image = tileset.rel_path.as_deref().with_context(|| {
            format!("the tileset {:?} has no image outside of LDtk", tileset.identifier)
        })?;
        Ok((tileset, self.resolve(image)))
    }

    pub fn picture(&self, tile: &TileRect) -> Result<Picture> {
        let [x, y, width, height] =
            tile.src_rect.unwrap_or([tile.x, tile.y, tile.w, tile.h]).map(f32::from);
        Ok(Picture::new(&self.tileset(tile.tileset_uid)?.1, Rect::new(x, y, width, height)))
    }

    /// Iterates over the names that the options make collide, and that nothing in the project has.
    pub fn unknown_names(&self) -> impl Iterator<Item = &str> {
        let mut known = vec!["solid", "one_way"];
        known.extend(self.definitions.entities.iter().map(|entity| &*entity.identifier));
        for layer in &self.definitions.layers {
            known.push(&layer.identifier);
            known.extend(layer.int_grid_values.iter().filter_map(|it| it.identifier.as_deref()));
            let groups = layer.int_grid_values_groups.iter();
            known.extend(groups.filter_map(|it| it.identifier.as_deref()));
        }
        let tags = self.definitions.tilesets.iter().flat_map(|tileset| &tileset.enum_tags);
        known.extend(tags.map(|tag| &*tag.enum_value_id));
        let known = BTreeSet::from_iter(known.into_iter().map(str::to_lowercase));
        self.options.colliding_names().filter(move |name| !known.contains(*name))
    }
}

fn check_header(Header { json_version, identifier }: Header) -> Result<()> {
    let Some(version) = json_version else {
        ensure!(identifier.is_none(), "it is one level: load the .ldtk file of its project");
        bail!("it has no \"jsonVersion\", so it is not an LDtk project");
    };
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    ensure!(
        numbers[..] >= [0, 8][..],
        "it is from LDtk {version}, which is before 0.8: open it in LDtk, and save it again"
    );
    Ok(())
}

fn place(worlds: Vec<World>) -> Vec<PlacedLevel> {
    let (mut name_counts, mut floors) = (BTreeMap::new(), Vec::new());
    for (index, world) in worlds.iter().enumerate() {
        for level in &world.levels {
            *name_counts.entry(level.identifier.clone()).or_insert(0) += 1;
            floors.push((index, level.world_depth));
        }
    }
    let first = floors.first().copied().unwrap_or_default();
    floors.sort_unstable();
    floors.dedup();
    let rank = |floor| floors.partition_point(|&other| other < floor) as i32;

    let mut placed = Vec::new();
    for (index, World { identifier, levels, world_layout }) in worlds.into_iter().enumerate() {
        // A linear layout has only an order, so its levels are laid end to end.
        let direction = match world_layout.as_deref() {
            Some("LinearHorizontal") => Some(Vec2::X),
            Some("LinearVertical") => Some(Vec2::Y),
            _ => None,
        };
        let mut end = Vec2::ZERO;
        for level in levels {
            let size = vec2(level.px_wid as f32, level.px_hei as f32);
            let min = direction.map_or(vec2(level.world_x as f32, level.world_y as f32), |_| end);
            end += size * direction.unwrap_or_default();
            let name = match name_counts[&level.identifier] {
                1 => level.identifier.clone(),
                _ => format!("{identifier}/{}", level.identifier),
            };
            let floor = rank((index, level.world_depth)) - rank(first);
            placed.push(PlacedLevel { name, area: Rect { min, max: min + size }, floor, level });
        }
    }
    placed
}
