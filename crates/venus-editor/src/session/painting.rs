//! Paints an area of a tile map with a stamp or a terrain.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use venus_2d::Orientation;
use venus_2d::prelude::*;

pub const MAX_CELLS: usize = 1 << 20;

/// The neighbours of a cell, clockwise from above. A terrain's tile has a bit for each that it joins.
const AROUND: [IVec2; 8] = [
    ivec2(0, -1),
    ivec2(1, -1),
    ivec2(1, 0),
    ivec2(1, 1),
    ivec2(0, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(-1, -1),
];
const SIDES: u8 = 0b0101_0101;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Area {
    Cells(Vec<IVec2>),
    /// Two opposite corners, which are both included.
    Rectangle([IVec2; 2]),
    /// The cells that have this one's tile, and are connected to it.
    Flood(IVec2),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Brush {
    /// A block of tiles that repeats, with its top left at `origin`.
    Stamp { origin: IVec2, rows: Vec<Vec<String>> },
    /// Tile numbers, each with the neighbours that it joins.
    Terrain {
        tiles: Vec<(u16, u8)>,
        #[serde(default)]
        erases: bool,
    },
}

/// Returns whether any cell has changed.
pub fn fill(engine: &mut Engine, id: EntityId, area: Area, brush: Brush) -> Result<bool> {
    let map =
        engine.get_mut::<TileMap>(id).with_context(|| format!("entity {id} has no tile map"))?;
    let (cells, before) = (area.cells(map)?, map.clone());
    match brush {
        Brush::Stamp { origin, rows } => stamp(map, &cells, origin, &rows)?,
        Brush::Terrain { tiles, erases } => terrain(map, &cells, &tiles, erases)?,
    }
    Ok(*map != before)
}

fn too_many() -> venus_ecs::anyhow::Error {
    anyhow!("that is more than {MAX_CELLS} cells, which is the most at once: take a smaller area")
}

pub fn rectangle([a, b]: [IVec2; 2]) -> Result<Vec<IVec2>> {
    let (min, max) = (a.min(b), a.max(b));
    let count =
        (u64::from(max.x.abs_diff(min.x)) + 1).saturating_mul(u64::from(max.y.abs_diff(min.y)) + 1);
    ensure!(count <= MAX_CELLS as u64, too_many());
    Ok((min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| ivec2(x, y))).collect())
}

impl Area {
    fn cells(self, map: &TileMap) -> Result<Vec<IVec2>> {
        match self {
            Self::Cells(cells) if cells.len() > MAX_CELLS => Err(too_many()),
            Self::Cells(cells) => Ok(cells),
            Self::Rectangle(corners) => rectangle(corners),
            Self::Flood(start) => flood(map, start),
        }
    }
}

/// A map has no edge, so a flood ends at the rectangle around its tiles.
fn flood(map: &TileMap, start: IVec2) -> Result<Vec<IVec2>> {
    let bounds = map.bounds();
    let is_inside =
        |cell| bounds.is_some_and(|bounds| bounds.contains(map.cell_area(cell).center()));
    ensure!(
        is_inside(start),
        "the bucket fills only within the map's tiles: paint a rectangle here instead"
    );
    let (tile, mut cells, mut seen, mut next) =
        (map.get(start), vec![start], HashSet::from([start]), 0);
    while let Some(&cell) = cells.get(next) {
        cells.extend(
            map.neighbors(cell)
                .filter(|&cell| map.get(cell) == tile && is_inside(cell) && seen.insert(cell)),
        );
        ensure!(cells.len() <= MAX_CELLS, too_many());
        next += 1;
    }
    Ok(cells)
}

fn check_number(map: &TileMap, number: u16) -> Result<()> {
    let count: u32 = map.tilesets.iter().map(|tileset| u32::from(tileset.count)).sum();
    ensure!(
        u32::from(number) <= count,
        "there is no tile {number}: the map's tilesets have {count} tiles"
    );
    Ok(())
}

/// The empty cells of a stamp leave the map alone, unless the whole stamp is empty.
fn stamp(map: &mut TileMap, cells: &[IVec2], origin: IVec2, rows: &[Vec<String>]) -> Result<()> {
    let width = rows.first().map_or(0, Vec::len);
    ensure!(
        width > 0 && rows.iter().all(|row| row.len() == width),
        "a stamp needs rows of one length, and at least one tile"
    );
    let tiles =
        rows.iter().flatten().map(|tile| tile.parse::<Tile>().map_err(|reason| anyhow!(reason)));
    let tiles = tiles.collect::<Result<Vec<_>>>()?;
    tiles.iter().try_for_each(|tile| check_number(map, tile.number))?;
    let erases = tiles.iter().all(|tile| tile.number == 0);
    for &cell in cells {
        let within = cell.wrapping_sub(origin).rem_euclid(ivec2(width as i32, rows.len() as i32));
        let tile = tiles[within.y as usize * width + within.x as usize];
        if erases || tile.number != 0 {
            map.set(cell, tile);
        }
    }
    Ok(())
}

/// Adds cells to a terrain or erases them, and then gives them and their neighbours the tiles that fit.
fn terrain(map: &mut TileMap, cells: &[IVec2], tiles: &[(u16, u8)], erases: bool) -> Result<()> {
    ensure!(
        !matches!(map.orientation, Orientation::Staggered(_) | Orientation::Hexagonal(..)),
        "terrain needs rows and columns that aren't staggered: paint this map with stamps"
    );
    ensure!(
        !tiles.is_empty() && tiles.iter().all(|&(number, _)| number > 0),
        "a terrain needs tiles, whose numbers start at 1"
    );
    tiles.iter().try_for_each(|&(number, _)| check_number(map, number))?;
    let joins: HashMap<_, _> = tiles.iter().copied().collect();
    let is_terrain = |map: &TileMap, cell| joins.contains_key(&map.get(cell).number);
    let mut new = HashSet::new();
    for &cell in cells {
        if erases {
            map.set(cell, Tile::EMPTY);
        } else if !is_terrain(map, cell) {
            map.set(cell, Tile::new(tiles[0].0));
            new.insert(cell);
        }
    }
    let near: HashSet<_> = cells
        .iter()
        .flat_map(|cell| AROUND.map(|step| cell.wrapping_add(step)))
        .chain(cells.iter().copied())
        .collect();
    for cell in near {
        if !is_terrain(map, cell) {
            continue;
        }
        let wanted = (0..8)
            .filter(|&bit| is_terrain(map, cell.wrapping_add(AROUND[bit])))
            .fold(0, |mask, bit| mask | 1 << bit);
        let least = tiles.iter().map(|&(_, mask)| misfit(mask, wanted)).min();
        let best = Vec::from_iter(
            tiles
                .iter()
                .filter(|&&(_, mask)| Some(misfit(mask, wanted)) == least)
                .map(|&(number, _)| number),
        );
        if new.contains(&cell) || !best.contains(&map.get(cell).number) {
            map.set(cell, Tile::new(best[scatter(cell) % best.len()]));
        }
    }
    Ok(())
}

/// A wrong side outweighs all corners. A corner shows only if both sides next to it are joined.
fn misfit(mask: u8, wanted: u8) -> u32 {
    let sides = wanted & SIDES;
    let corners = sides.rotate_left(1) & sides.rotate_right(1);
    5 * ((mask ^ wanted) & SIDES).count_ones() + ((mask ^ wanted) & corners).count_ones()
}

/// Returns a number that looks random, and is always the same for a cell, to choose among variants.
fn scatter(cell: IVec2) -> usize {
    let mixed =
        (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 16) as usize
}
