//! How a level remembers changes to a tile map: cell by cell, so that they survive a patch of the map.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use venus_ecs::Merge;

use super::cells::Cells;
use super::numbering::{outlines, renumbered};
use super::{Tile, TileMap};

impl Merge for TileMap {
    fn remove_shared(was: &mut Self, now: &mut Self) {
        let changed = was.cells.differences(&now.cells);
        // These tilesets only have to say which picture each number stands for.
        let used = changed.iter().flat_map(|&cell| [was.get(cell).number, now.get(cell).number]);
        let used = BTreeSet::from_iter(used);
        let outlines = (was.tilesets == now.tilesets)
            .then(|| Arc::<[_]>::from(outlines(was, |number| used.contains(&number))));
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
            one_way,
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

        let (defined, has_own_tilesets) = (self.clone(), was.tilesets != now.tilesets);
        let keeps_numbers = has_own_tilesets && outlines(self, |_| true) == outlines(was, |_| true);
        if keeps_numbers {
            self.tilesets = now.tilesets.clone();
        } else if has_own_tilesets {
            misfits.push("the patch has changed its tilesets too".to_owned());
        }
        let (mut lost, mut numbers) = (Vec::new(), BTreeMap::new());
        for cell in was.cells.differences(&now.cells) {
            let [old, new] = [(false, was), (true, now)].map(|(is_now, map)| {
                let tile = map.get(cell);
                let number = numbers.entry((is_now, tile.number)).or_insert_with(|| {
                    if keeps_numbers {
                        Some(tile.number)
                    } else {
                        renumbered(tile.number, map, &defined)
                    }
                });
                number.map(|number| Tile { number, ..tile })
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
