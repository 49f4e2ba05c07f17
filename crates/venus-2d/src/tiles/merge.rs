//! How a level remembers changes to a tile map: cell by cell, so that they survive a patch of the map.

use std::sync::Arc;

use venus_ecs::Merge;

use super::cells::Cells;
use super::{Tile, TileMap, Tileset};

impl Merge for TileMap {
    fn remove_shared(was: &mut Self, now: &mut Self) {
        let changed = was.cells.differences(&now.cells);
        // These tilesets only have to say which picture each number stands for.
        let outlines = (was.tilesets == now.tilesets)
            .then(|| was.tilesets.iter().map(outline).collect::<Arc<_>>());
        for map in [was, now] {
            let mut kept = Cells::default();
            for &cell in &changed {
                kept.set(cell, map.get(cell));
            }
            map.cells = kept;
            map.tilesets = outlines.clone().unwrap_or_else(|| map.tilesets.clone());
        }
    }

    fn merge(&mut self, was: &Self, now: &Self) -> Vec<String> {
        let mut misfits = Vec::new();
        let has_other_grid = self.grid() != was.grid();
        // This fails to compile when a field is added, so that none is forgotten.
        macro_rules! merge_fields {
            ($($field:ident),*) => {
                let Self { $($field,)* tilesets: _, cells: _ } = now;
                $(if *$field != was.$field { self.$field = *$field; })*
            };
        }
        merge_fields!(
            cell_size,
            origin,
            orientation,
            render_order,
            solid,
            category,
            bounce,
            friction,
            z,
            y_sort,
            y_sort_offset,
            stretch,
            repeat,
            tint,
            visible
        );

        let (defined, has_same_numbers) = (self.clone(), has_same_numbers(self, was));
        let has_own_tilesets = was.tilesets != now.tilesets;
        if has_own_tilesets && has_same_numbers {
            self.tilesets = now.tilesets.clone();
        } else if has_own_tilesets {
            misfits.push("the patch has changed its tilesets too".to_owned());
        }
        let mut lost = Vec::new();
        for cell in was.cells.differences(&now.cells) {
            let [old, new] = [was, now].map(|map| match has_same_numbers {
                true => Some(map.get(cell)),
                false => renumbered(map.get(cell), map, &defined),
            });
            // If the cell holds another tile now, the patch may have moved what the player changed.
            match new.filter(|_| !has_other_grid && [old, new].contains(&Some(defined.get(cell)))) {
                Some(tile) => self.set(cell, tile),
                None => lost.push(cell),
            }
        }
        if let Some(first) = lost.first() {
            misfits.push(format!(
                "the patch has changed the grid, the tile or its tileset under {} of the changed cells, \
                 such as {},{}",
                lost.len(),
                first.x,
                first.y
            ));
        }
        misfits
    }
}

fn outline(tileset: &Tileset) -> Tileset {
    let Tileset { image, count, columns, .. } = tileset;
    Tileset { image: image.clone(), count: *count, columns: *columns, ..Tileset::default() }
}

fn has_same_numbers(a: &TileMap, b: &TileMap) -> bool {
    a.tilesets.iter().map(outline).eq(b.tilesets.iter().map(outline))
}

/// Returns the tile of the map `to` that has the same place in the same image, if there is one.
fn renumbered(tile: Tile, from: &TileMap, to: &TileMap) -> Option<Tile> {
    if tile == Tile::EMPTY {
        return Some(tile);
    }
    let (old, index) = from.find(tile)?;
    let mut same_image = to.tilesets.iter().enumerate().filter(|(_, new)| new.image == old.image);
    let (position, new) = same_image.next().filter(|_| same_image.next().is_none())?;
    let (row, column) = (index / old.columns.max(1), index % old.columns.max(1));
    let index = row.checked_mul(new.columns.max(1))?.checked_add(column)?;
    let first =
        to.tilesets[..position].iter().try_fold(1, |sum: u16, it| sum.checked_add(it.count))?;
    let number =
        first.checked_add(index).filter(|_| column < new.columns.max(1) && index < new.count)?;
    Some(Tile { number, ..tile })
}
