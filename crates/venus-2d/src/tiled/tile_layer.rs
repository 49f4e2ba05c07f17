//! Converts the cells of a tile layer to a tile map.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::FRAC_PI_3;

use glam::{IVec2, Vec2};
use venus_ecs::prelude::*;

use super::projection::Projection;
use super::tile_data::Gid;
use super::tilesets::Sources;
use crate::import::add_variant;
use crate::tiles::{Orientation, Tile, TileMap, Tileset};

/// The result has only the tilesets that the layer uses, or all of them if the layer is empty.
pub fn convert(
    cells: &[(IVec2, Gid)],
    sources: &Sources,
    projection: &Projection,
    mut warn: impl FnMut(String),
) -> Result<TileMap> {
    let grid = projection.grid;
    ensure!(
        grid.is_valid(),
        "the map has a tile size of {} by {}: both sides must be positive, and longer than any skew",
        grid.cell_size.x,
        grid.cell_size.y
    );
    let (mut tilesets, mut found) = (BTreeMap::new(), BTreeMap::new());
    for gid in cells.iter().map(|&(_, gid)| gid).collect::<BTreeSet<_>>() {
        match sources.find(gid) {
            Ok((set, index)) => {
                let source = &sources.0[set].1;
                let tileset = tilesets.entry(set).or_insert_with(|| source.tileset.clone());
                if let Some(problem) = source.admit(tileset, index) {
                    warn(problem);
                }
                found.insert(gid, (set, index));
            }
            Err(error) => warn(format!("some cells are left empty: {error:#}")),
        }
    }
    if found.is_empty() {
        tilesets.extend(sources.0.iter().map(|(_, source)| source.tileset.clone()).enumerate());
    }

    let is_hexagonal = matches!(grid.orientation, Orientation::Hexagonal(..));
    for (gid, (set, index)) in found.iter_mut().filter(|_| is_hexagonal) {
        let [.., by_60, by_120] = gid.flags().map(u8::from);
        if by_60 + by_120 > 0
            && let Some(tileset) = tilesets.get_mut(set)
        {
            let (variant, info) = add_variant(tileset, *index)?;
            (*index, info.rotation) = (variant, f32::from(by_60 + 2 * by_120) * FRAC_PI_3);
        }
    }

    let (mut first_numbers, mut next) = (BTreeMap::new(), 1u64);
    for (&set, tileset) in &tilesets {
        first_numbers.insert(set, next);
        next += u64::from(tileset.count);
    }
    let stretch = tilesets.values().all(|tileset| tileset.stretch) && !tilesets.is_empty();
    for tileset in tilesets.values_mut().filter(|tileset| tileset.stretch) {
        scale_offset(tileset, grid.cell_size);
        tileset.stretch = !stretch;
    }
    let mut map = TileMap::new(grid.cell_size, Vec::from_iter(tilesets.into_values()))
        .with_origin(grid.origin)
        .with_orientation(grid.orientation)
        .with_render_order(projection.render_order)
        .with_stretch(stretch);
    for (cell, gid) in cells {
        let Some(&(set, index)) = found.get(gid) else { continue };
        let number = u16::try_from(first_numbers[&set] + u64::from(index))
            .ok()
            .context("its tilesets have more than 65535 tiles: split the layer")?;
        let [flip_x, flip_y, flip_diagonal, _] = gid.flags();
        map.set(
            *cell,
            Tile { number, flip_x, flip_y, flip_diagonal: flip_diagonal && !is_hexagonal },
        );
    }
    Ok(map)
}

/// In Tiled, a tile's offset grows with the tile when that is stretched to `size`.
pub fn scale_offset(tileset: &mut Tileset, size: Vec2) {
    let Tileset { offset, keep_aspect, .. } = *tileset;
    if offset == Vec2::ZERO {
        return;
    }
    let scaled = |own: Vec2| {
        let scale = size / own.max(Vec2::ONE);
        offset * if keep_aspect { Vec2::splat(scale.min_element()) } else { scale }
    };
    tileset.offset = scaled(tileset.tile_size);
    for info in tileset.tiles.values_mut() {
        if let Some(picture) = &info.picture {
            info.offset = scaled(picture.source.size()) - tileset.offset;
        }
    }
}
