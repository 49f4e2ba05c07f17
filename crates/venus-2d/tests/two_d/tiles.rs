use allocation_counter::measure;
use venus_2d::TileInfo;

use crate::common::*;

#[test]
fn cells_survive_a_save_as_short_text() {
    let (mut rng, mut engine) = (fastrand::Rng::with_seed(1), Engine::new());
    let mut map = solid_map((-2..40).map(|x| ivec2(x, 1)));
    map.set(ivec2(0, 1), Tile::EMPTY);
    map.set(ivec2(1, 1), Tile { flip_x: true, flip_diagonal: true, ..Tile::new(7) });
    let id = engine.spawn(map.clone());
    assert_eq!(engine.get_json(id, "2d:tile-map.cells").unwrap(), r#"{"-2,1": "1*2 0 7xd 1*38"}"#);
    assert_eq!(map.bounds(), Some(Rect::new(-32.0, 16.0, 672.0, 16.0)));

    for cell in (0..3000).map(|_| ivec2(rng.i32(-70..70), rng.i32(-20..20))).chain([
        IVec2::MIN,
        IVec2::MAX,
        ivec2(i32::MAX, i32::MIN),
    ]) {
        map.set(cell, Tile { flip_y: cell.x % 5 == 0, ..Tile::new((cell.y as u16) % 3) });
    }
    engine.add(id, map.clone()).unwrap();
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    assert_eq!(engine.get::<TileMap>(id), Some(&map));

    let mut set = |cells| engine.set_json(id, "2d:tile-map.cells", cells);
    assert_says(set(r#"{"0,0": "1 q"}"#), &["\"0,0\"", "\"q\" is not a valid tile"]);
    assert_says(set(r#"{"0": "1"}"#), &["x,y"]);
    assert_says(set(r#"{"0,0": "1*3", "2,0": "2"}"#), &["cell 2,0"]);
    assert_says(set(r#"{"2147483647,0": "1*2"}"#), &["off the grid"]);
    assert_says(set(r#"{"0,0": "1*4000000000"}"#), &["split it"]);
}

#[test]
fn a_tiles_shape_flips_with_it_and_moves_with_its_map() {
    let mut tileset = Tileset::grid("tiles.png", Vec2::splat(16.0), 2, 1);
    let wedge = Shape::polygon([vec2(0.0, 0.0), vec2(11.0, 0.0), vec2(0.0, 4.0)]).unwrap();
    tileset.tiles.insert(0, TileInfo::default().with_shapes(vec![(Vec2::ZERO, wedge)]));
    let place = Transform::at(100.0, 0.0).with_rotation(0.5).with_scale(2.0);
    let spots = [[7, 1], [9, 1], [7, 15], [9, 15], [1, 7], [15, 7], [1, 9], [15, 9]];
    for flips in 0..8 {
        let mut map = TileMap::new(Vec2::splat(16.0), [tileset.clone()]);
        map.set(
            IVec2::ZERO,
            Tile {
                number: 1,
                flip_x: flips & 1 != 0,
                flip_y: flips & 2 != 0,
                flip_diagonal: flips & 4 != 0,
            },
        );
        map.set(IVec2::X, Tile::new(2));
        assert!(map.blocks(IVec2::ZERO) && !map.blocks(IVec2::X));
        let mut engine = Engine::new();
        engine.spawn((place, map));
        let space = Space::new(&engine, 0);
        let covered = (0..8).filter(|&spot| {
            !space.at(place.apply(IVec2::from(spots[spot]).as_vec2()), 1).is_empty()
        });
        assert_eq!(covered.collect::<Vec<_>>(), [flips]);
    }
}

#[test]
fn only_tiles_in_view_are_drawn_and_they_animate() {
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new()).unwrap();
    let mut map = solid_map((0..300 * 300).map(|number| ivec2(number % 300, number / 300)));
    let mut tileset = map.tilesets[0].clone();
    tileset.tiles.insert(0, TileInfo::default().with_frames(vec![(1, 0.5), (2, 0.25)]));
    map.tilesets = [tileset].into();
    engine.spawn((Transform::at(-1008.0, -1600.0), map));
    for expected in [16.0, 16.0, 32.0, 16.0] {
        let list = drawn(&mut engine, vec2(64.0, 32.0));
        assert_eq!(list.quads().len(), 8);
        assert!(
            list.quads()
                .iter()
                .all(|quad| quad.picture.as_ref().unwrap().source.min == vec2(expected, 0.0))
        );
        engine.step(0.25).unwrap();
    }
    engine.clear();
    let mut sky = solid_map([IVec2::ZERO]);
    sky.repeat = [true, false];
    sky.set(IVec2::Y, Tile::new(17));
    engine.spawn((Transform::at(-1000.0, 0.0), sky));
    let list = drawn(&mut engine, vec2(64.0, 32.0));
    assert_eq!(list.quads().iter().filter(|quad| quad.picture.is_some()).count(), 5);
    assert!(list.warnings().any(|warning| warning.contains("has tile 17")));
}

/// Returns a map with one tile in each chunk of a square that starts at `first`.
fn sparse_square(first: i32, side: i32) -> TileMap {
    let lines = || (0..=side).step_by(16).map(move |n| first + n.min(side - 1));
    solid_map(lines().flat_map(|y| lines().map(move |x| ivec2(x, y))))
}

#[test]
fn a_map_of_4096_by_4096_cells_is_saved_wherever_it_starts() {
    let (mut engine, map) = (Engine::new(), sparse_square(-8, 4096));
    engine.save_settings_mut().read_back = false;
    let id = engine.spawn(map.clone());
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    assert!(engine.get::<TileMap>(id) == Some(&map));

    engine.get_mut::<TileMap>(id).unwrap().set(ivec2(5000, 0), Tile::new(1));
    assert_says(engine.serialize(), &["2d:tile-map", "66049 chunks", "split it"]);
}

#[test]
fn undoing_one_tile_costs_one_chunk_and_one_row() {
    let (mut engine, map) = (Engine::new(), sparse_square(0, 1024));
    let id = engine.spawn(map.clone());
    engine.start_history(1 << 20);
    let editing = measure(|| {
        for x in 0..100 {
            let cell = ivec2(x * 10, x * 7 + 1);
            engine.edit("dig", |engine| {
                engine.get_mut::<TileMap>(id).unwrap().set(cell, Tile::new(2));
            });
        }
    });
    let (real, counted) = (editing.bytes_current as usize, engine.history_bytes());
    assert_eq!(engine.undo_names().len(), 100);
    assert!(real <= counted && counted < 2 * real, "{real} bytes are counted as {counted}");
    let undoing = measure(|| while engine.undo() {});
    assert!(undoing.bytes_total < 100 * 4000, "{undoing:?}");
    assert!(engine.get::<TileMap>(id) == Some(&map));

    engine.edit("delete", |engine| engine.despawn(id));
    assert!(engine.history_bytes() > 64 * 64 * 256 * size_of::<Tile>());
}
