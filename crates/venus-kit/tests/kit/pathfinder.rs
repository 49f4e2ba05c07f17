use std::collections::{BTreeSet, HashMap};

use venus_2d::{Orientation, Stagger};
use venus_kit::NoPath;

use crate::common::*;

/// `#` is a wall, and `-` a one-way platform.
fn map(rows: &str) -> TileMap {
    let mut tileset = Tileset::grid("a.png", Vec2::splat(16.0), 2, 1);
    tileset.tiles.insert(0, TileInfo::default().with_solid(true));
    tileset.tiles.insert(1, TileInfo::default().with_one_way(true));
    let mut map = TileMap::new(Vec2::splat(16.0), [tileset]);
    for (row, y) in rows.split_whitespace().zip(0..) {
        for (cell, x) in row.chars().zip(0..) {
            map.set(ivec2(x, y), Tile::new(".#-".find(cell).unwrap() as u16));
        }
    }
    map
}

#[test]
fn it_finds_the_cheapest_way_in_every_orientation() {
    let staggers = [Stagger::OddRows, Stagger::EvenRows, Stagger::OddColumns, Stagger::EvenColumns];
    let plain =
        [Orientation::Orthogonal, Orientation::Isometric, Orientation::Oblique(vec2(4.0, 0.0))];
    let shifted = staggers
        .into_iter()
        .flat_map(|it| [Orientation::Staggered(it), Orientation::Hexagonal(it, 8.0)]);
    let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
    for orientation in plain.into_iter().chain(shifted) {
        for _ in 0..25 {
            let mut map = map("").with_orientation(orientation);
            let mut costs = HashMap::new();
            for cell in (-5..5).flat_map(|y| (-5..5).map(move |x| ivec2(x, y))) {
                costs.insert(cell, if random.bool() { 1 } else { random.u32(1..4) });
                map.set(cell, Tile::new((random.u8(..6) == 0).into()));
            }
            let [from, to] = [(); 2].map(|()| ivec2(random.i32(-5..5), random.i32(-5..5)));
            let cells =
                Pathfinder::new(&map).costs(|cell| Some(*costs.get(&cell)? as f32)).cells(from, to);

            // Dijkstra's search needs no estimate.
            let (mut best, mut open) = (HashMap::new(), BTreeSet::from([(0, from.to_array())]));
            while let Some((cost, cell)) = open.pop_first() {
                if *best.entry(cell).or_insert(cost) == cost {
                    let free = map.neighbors(cell.into()).filter(|&next| !map.blocks(next));
                    open.extend(
                        free.filter_map(|next| Some((cost + costs.get(&next)?, next.to_array()))),
                    );
                }
            }
            let cost = cells.as_ref().ok().map(|cells| cells.iter().map(|cell| costs[cell]).sum());
            assert_eq!(cost, best.get(&to.to_array()).copied(), "{orientation:?}");
            let way = [vec![from], cells.unwrap_or_default()].concat();
            assert!(way.windows(2).all(|step| map.neighbors(step[0]).any(|next| next == step[1])));
            found += usize::from(way.len() > 4);
        }
    }
    assert!(found > 120);
}

#[test]
fn diagonals_cut_no_corner_in_any_four_sided_grid() {
    let walls = map("... .#. ...");
    assert_eq!(
        Pathfinder::new(&walls).diagonals().cells(ivec2(0, 0), ivec2(2, 2)).unwrap().len(),
        4
    );
    let open = map("");
    assert_eq!(
        Pathfinder::new(&open).diagonals().cells(ivec2(0, 0), ivec2(2, 2)).unwrap(),
        [ivec2(1, 1), ivec2(2, 2)]
    );
    let staggered = open.with_orientation(Orientation::Staggered(Stagger::OddRows));
    assert_eq!(
        Pathfinder::new(&staggered).diagonals().cells(ivec2(0, 0), ivec2(0, 4)).unwrap(),
        [ivec2(0, 2), ivec2(0, 4)]
    );
}

#[test]
fn a_one_way_tile_is_passed_upwards_and_sideways_but_only_dropped_through() {
    let shaft = map("##### #...# #--.# #...# #####");
    let (top, bottom) = (ivec2(1, 1), ivec2(1, 3));
    assert_eq!(Pathfinder::new(&shaft).cells(bottom, top).unwrap(), [ivec2(1, 2), top]);
    assert_eq!(
        Pathfinder::new(&shaft).dropping().cells(top, bottom).unwrap(),
        [ivec2(1, 2), bottom]
    );
    // Of the ways that are equally long, it must always pick this one, or recordings would drift.
    let around = [[2, 1], [3, 1], [3, 2], [3, 3], [2, 3], [1, 3]].map(IVec2::from);
    assert_eq!(Pathfinder::new(&shaft).cells(top, bottom).unwrap(), around);
    assert_eq!(Pathfinder::new(&shaft).diagonals().cells(top, bottom).unwrap().len(), 5);
}

#[test]
fn it_says_why_there_is_no_way() {
    let cell = map("### #.# ###");
    let finder = Pathfinder::new(&cell).limit(500);
    assert_eq!(finder.cells(ivec2(1, 1), ivec2(5, 5)), Err(NoPath::Blocked));
    assert_eq!(finder.cells(ivec2(5, 5), ivec2(0, 0)), Err(NoPath::Blocked));
    assert_eq!(finder.cells(ivec2(5, 5), ivec2(1, 1)), Err(NoPath::GaveUp));
    assert_eq!(finder.cells(IVec2::MIN, IVec2::MAX), Err(NoPath::GaveUp));
    assert_eq!(finder.cells(ivec2(1, 1), ivec2(1, 1)), Ok(Vec::new()));
}

#[test]
fn the_maps_of_a_layer_count_together_in_world_space() {
    let mut engine = Engine::new();
    assert!(error_of(Pathfinder::of(&engine, 0)).contains("layer 0 has no tile map"));
    engine.spawn((Transform::at(160.0, 0.0), map("### ... ...")));
    engine.spawn((Transform::at(176.0, 16.0), map("#")));
    engine.spawn_on(1, (Transform::at(176.0, 32.0), map("#")));
    let points =
        Pathfinder::of(&engine, 0).unwrap().points(vec2(161.0, 17.0), vec2(199.0, 18.0)).unwrap();
    assert_eq!(
        points,
        [vec2(168.0, 40.0), vec2(184.0, 40.0), vec2(200.0, 40.0), vec2(199.0, 18.0)]
    );
}

#[test]
fn a_wall_in_a_finer_map_is_seen() {
    let mut engine = Engine::new();
    engine.spawn(map("###### #....# ######"));
    let mut fine = map(". . ....# ....#");
    fine.cell_size /= 2.0;
    engine.spawn(fine);
    let way = Pathfinder::of(&engine, 0).unwrap().points(vec2(20.0, 20.0), vec2(70.0, 20.0));
    assert_eq!(way, Err(NoPath::Blocked));
}
