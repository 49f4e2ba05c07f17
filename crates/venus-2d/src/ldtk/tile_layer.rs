//! Converts the tiles of a layer to a stack of tile maps.
//!
//! In LDtk a cell can have several tiles, each with an opacity and an offset of its own, while a cell
//! of a map has one tile. So a tile goes into the lowest map that draws it after all that it covers,
//! and one that is faded or shifted becomes a variant in that map's tileset.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{BVec2, IVec2, Vec2, vec2};
use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::model::{Layer, LayerDef, TilesetDef};
use super::project::Project;
use crate::drawing::Color;
use crate::import::add_variant;
use crate::properties::Property;
use crate::tiles::{Tile, TileMap, Tileset};

const MAX_STACK: usize = 1000;

/// How many cells beyond its own a tile is taken to cover at most, which bounds the work.
const MAX_REACH: f32 = 8.0;

/// One map of the stack.
struct Sheet {
    map: TileMap,
    tileset: Tileset,
    /// The variant for a tile's index, its opacity and the bits of its offset.
    variants: BTreeMap<(u16, u8, [u32; 2]), u16>,
}

/// Returns at least one map, from the back to the front.
pub fn convert(
    project: &Project,
    layer: &Layer,
    definition: &LayerDef,
    source: &TilesetDef,
    image: &str,
    mut warn: impl FnMut(String),
) -> Result<Vec<TileMap>> {
    let mut tileset = tileset(project, source, image)?;
    let (grid, size) = (Vec2::splat(layer.grid_size.into()), tileset.tile_size);
    let pivot = vec2(definition.tile_pivot_x, definition.tile_pivot_y);
    // A map aligns a tile with its cell's bottom left corner.
    tileset.offset = (pivot - Vec2::Y) * (grid - size);
    let new_sheet =
        |tileset| Sheet { map: TileMap::new(grid, []), tileset, variants: BTreeMap::new() };
    let mut stack = vec![new_sheet(tileset.clone())];
    let settings = std::mem::take(&mut tileset.tiles);
    let mut coverage = Coverage::default();
    for tile in layer.auto_layer_tiles.iter().chain(&layer.grid_tiles) {
        let index = u16::try_from(tile.index).ok().filter(|&index| index < tileset.count);
        let Some(index) = index else {
            let name = &source.identifier;
            warn(format!(
                "some tiles are left out: the tileset {name:?} has no tile {}",
                tile.index
            ));
            continue;
        };
        let flips = BVec2::new(tile.flips & 1 != 0, tile.flips & 2 != 0);
        let corner = tile.px.as_vec2() + Vec2::select(flips, 1.0 - pivot, pivot) * (grid - size);
        let cell = (tile.px.as_vec2() / grid).round();
        ensure!(cell.abs().max_element() < 1e6, "its tile at {} is too far away", tile.px);
        let covered = [(corner / grid).floor(), ((corner + size) / grid).ceil() - 1.0];
        let covered = covered.map(|it| it.max(cell - MAX_REACH).min(cell + MAX_REACH).as_ivec2());
        let height = coverage.add(cell.as_ivec2(), covered);
        ensure!(height < MAX_STACK, "it has more than {MAX_STACK} tiles on top of each other");
        if height == stack.len() {
            stack.push(new_sheet(tileset.clone()));
        }
        let sheet = &mut stack[height];
        // Each map is saved with its tileset, so the upper ones have only the settings that they need.
        if let Some(info) = settings.get(&index) {
            sheet.tileset.tiles.entry(index).or_insert_with(|| info.clone());
        }
        let offset = corner - cell * grid - pivot * (grid - size);
        let color = Color::WHITE.faded(tile.opacity.unwrap_or(1.0));
        let number = sheet.variant(index, color, offset)? + 1;
        let tile = Tile { flip_x: flips.x, flip_y: flips.y, ..Tile::new(number) };
        sheet.map.set(cell.as_ivec2(), tile);
    }
    let maps = stack.into_iter().map(|Sheet { mut map, tileset, .. }| {
        map.tilesets = [tileset].into();
        map
    });
    Ok(maps.collect())
}

impl Sheet {
    fn variant(&mut self, index: u16, color: Color, offset: Vec2) -> Result<u16> {
        if color == Color::WHITE && offset == Vec2::ZERO {
            return Ok(index);
        }
        match self.variants.entry((index, color.0[3], offset.to_array().map(f32::to_bits))) {
            Entry::Occupied(entry) => Ok(*entry.get()),
            Entry::Vacant(entry) => {
                let (variant, info) = add_variant(&mut self.tileset, index)?;
                (info.color, info.offset) = ((color != Color::WHITE).then_some(color), offset);
                Ok(*entry.insert(variant))
            }
        }
    }
}

/// For each cell, when the last tile that covers it is drawn: its map, and its row and column.
#[derive(Default)]
struct Coverage(HashMap<IVec2, (usize, [i32; 2])>);

impl Coverage {
    /// Returns the map for a tile in `cell` that covers the cells from `first` to `last`.
    fn add(&mut self, cell: IVec2, [first, last]: [IVec2; 2]) -> usize {
        let (first, last, order) = (first.min(cell), last.max(cell), [cell.y, cell.x]);
        let cells =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let latest = cells.clone().filter_map(|cell| self.0.get(&cell).copied()).max();
        let height = latest.map_or(0, |(height, other)| height + usize::from(other >= order));
        self.0.extend(cells.map(|cell| (cell, (height, order))));
        height
    }
}

fn tileset(project: &Project, source: &TilesetDef, image: &str) -> Result<Tileset> {
    let name = &source.identifier;
    let [size, spacing, padding] =
        [source.tile_grid_size, source.spacing, source.padding].map(f32::from);
    ensure!(size > 0.0, "the tileset {name:?} has a tile size of 0, which must be positive");
    // LDtk also counts the tiles that the image's edge cuts off.
    let [columns, rows] = [source.px_wid, source.px_hei]
        .map(|pixels| ((pixels as f32 - 2.0 * padding) / (size + spacing)).ceil() as u16);
    let mut tileset = Tileset::grid(image, Vec2::splat(size), columns, rows)
        .with_margin(padding)
        .with_spacing(spacing);
    let count = tileset.count;
    let index = |id: u32| u16::try_from(id).ok().filter(|&index| index < count);
    for tag in &source.enum_tags {
        for index in tag.tile_ids.iter().copied().filter_map(index) {
            let (info, name) = (tileset.tiles.entry(index).or_default(), &tag.enum_value_id);
            info.solid |= project.options.is_solid(name);
            info.one_way |= project.options.is_one_way(name);
            info.properties.0.insert(name.clone(), Property::Bool(true));
        }
    }
    for (index, data) in source.custom_data.iter().filter_map(|it| Some((index(it.tile_id)?, it))) {
        let properties = &mut tileset.tiles.entry(index).or_default().properties;
        properties.0.insert("custom data".into(), Property::Text(data.data.clone()));
    }
    Ok(tileset)
}
