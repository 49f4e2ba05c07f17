//! Helpers for building the tilesets of a layer.

use venus_ecs::prelude::*;

use crate::tiles::{TileInfo, Tileset};

/// The limit for all layers of one map together. It keeps a small, compressed file from using up all
/// memory.
pub const MAX_CELLS: u64 = 1 << 25;

/// Appends a copy of a tile to its set, for a look that a cell has no room for. Returns its index and
/// its settings.
pub fn add_variant(tileset: &mut Tileset, index: u16) -> Result<(u16, &mut TileInfo)> {
    let (new, picture) = (tileset.count, Some(tileset.picture(index)));
    tileset.count =
        new.checked_add(1).context("it has more than 65535 different tiles: split it")?;
    let info = tileset.tiles.get(&index).cloned().unwrap_or_default().with_picture(picture);
    Ok((new, tileset.tiles.entry(new).or_insert(info)))
}
