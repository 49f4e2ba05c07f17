//! What layers and entities look like, and what collides.

use super::*;

fn shown(project: &Value, size: Vec2) -> String {
    let (mut engine, entry) = entered(project, &any_class()).unwrap();
    assert_eq!(entry.warnings, [""; 0]);
    painted(&drawn(&mut engine, size), four_colors())
}

fn shown_layers(layers: &[Value]) -> String {
    shown(&project(&[level("A", 0, layers)]), vec2(8.0, 2.0))
}

fn tile(x: i32, y: i32, index: u32, flips: u8) -> Value {
    json!({"px": [x, y], "t": index, "f": flips, "a": 1})
}

fn tiles(tileset: u8, tiles: &[Value]) -> Value {
    layer("Art", "Tiles", json!({"__tilesetDefUid": tileset, "gridTiles": tiles}))
}

#[test]
fn tiles_are_flipped_and_the_first_layer_is_in_front() {
    let back = tiles(1, &[0, 1, 2, 3].map(|flips| tile(2 * i32::from(flips), 0, 0, flips)));
    assert_eq!(shown_layers(std::slice::from_ref(&back)), "RGGRBWWB BWWBRGGR");
    let front = with(tiles(2, &[tile(0, 0, 2, 0)]), json!({"iid": "other", "__pxTotalOffsetX": 1}));
    assert_eq!(shown_layers(&[front.clone(), back.clone()]), "RBGRBWWB BWWBRGGR");
    assert_eq!(shown_layers(&[front, with(back, json!({"visible": false}))]), ".B...... ........");
}

#[test]
fn overlapping_tiles_are_drawn_in_the_order_of_the_file() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let (mut wanted, mut all) = ([['.'; 8]; 4], Vec::new());
        for _ in 0..rng.u8(1..20) {
            let (x, y, flips) = (rng.usize(..7), rng.usize(..3), rng.usize(..4));
            all.push(tile(x as i32, y as i32, 0, flips as u8));
            for index in 0..4 {
                wanted[y + index / 2][x + index % 2] = ['R', 'G', 'B', 'W'][index ^ flips];
            }
        }
        let rules =
            layer("Rules", "AutoLayer", json!({"__tilesetDefUid": 1, "autoLayerTiles": all}));
        let found = shown(&project(&[level("A", 0, &[rules])]), vec2(8.0, 4.0));
        assert_eq!(found, wanted.map(String::from_iter).join(" "));
    }
}

#[test]
fn a_row_of_shifted_tiles_is_one_map_and_opacities_multiply() {
    let row = Vec::from_iter((0..50).map(|x| with(tile(2 * x + 1, 0, 0, 0), json!({"a": 0.5}))));
    let faded = with(tiles(1, &row), json!({"__opacity": 0.5}));
    let (mut engine, _) = entered(&project(&[level("A", 0, &[faded])]), &any_class()).unwrap();
    assert_eq!(engine.single::<&TileMap>().unwrap().tilesets[0].count, 2);
    assert_eq!(drawn(&mut engine, vec2(8.0, 2.0)).quads()[0].color, Color([255, 255, 255, 64]));
}

#[test]
fn a_tile_of_another_size_than_the_grid_lies_at_the_pivot() {
    let mut project = project(&[level("A", 0, &[tiles(2, &[tile(0, 0, 0, 0), tile(2, 0, 1, 1)])])]);
    assert_eq!(shown(&project, vec2(4.0, 2.0)), "R..G ....");
    project["defs"]["layers"] = json!([{"uid": 1, "tilePivotX": 1, "tilePivotY": 1}]);
    assert_eq!(shown(&project, vec2(4.0, 2.0)), ".... .RG.");
}

fn int_grid(more: Value) -> Value {
    let walls = with(layer("Walls", "IntGrid", json!({"intGridCsv": [1, 0, 2, 7]})), more);
    let mut project = project(&[level("A", 0, &[walls])]);
    project["defs"]["layers"] = json!([{"uid": 1, "identifier": "Walls",
        "intGridValuesGroups": [{"uid": 5, "identifier": "Ledges"}],
        "intGridValues": [
            {"value": 1, "identifier": "Solid", "color": "#FF0000", "groupUid": 0},
            {"value": 2, "identifier": "water", "color": "#0000FF", "groupUid": 0},
            {"value": 7, "identifier": null, "color": "#00FF00", "groupUid": 5}]}]);
    project
}

#[test]
fn int_grid_values_are_tile_numbers_and_collide_by_name() {
    let project = int_grid(json!({}));
    assert_eq!(shown(&project, vec2(8.0, 1.0)), "RR..BBGG");
    let walls = |options: ImportOptions| {
        let (engine, entry) = entered(&project, &options).unwrap();
        (engine.single::<&TileMap>().unwrap().clone(), entry.warnings.concat())
    };
    let blocked = |options| {
        let (map, _) = walls(options);
        Vec::from_iter((0..4).filter(|&x| map.blocks(ivec2(x, 0))))
    };
    assert_eq!(blocked(any_class()), [0]);
    assert_eq!(blocked(any_class().solid("water")), [0, 2]);
    assert_eq!(blocked(any_class().solid("Walls")), [0, 2, 3]);
    let (map, warnings) = walls(any_class().one_way("Ledges").solid("wall"));
    assert_eq!(
        (map.get(ivec2(3, 0)), &*map.info(ivec2(2, 0)).unwrap().class),
        (Tile::new(7), "water")
    );
    assert!(map.info(ivec2(3, 0)).unwrap().one_way);
    assert_says(Err::<(), _>(warnings), &["is named \"wall\""]);
    let short = int_grid(json!({"intGridCsv": [1]}));
    assert_says(entered(&short, &any_class()), &["\"Walls\"", "1 values for 4 cells"]);
}

#[test]
fn the_tiles_of_rules_are_drawn_in_place_of_the_values_and_have_their_tags() {
    let mut project = int_grid(json!({"__tilesetDefUid": 1, "autoLayerTiles": [tile(2, 0, 0, 0)]}));
    project["defs"]["tilesets"][0]["enumTags"] = json!([{"enumValueId": "Grass", "tileIds": [0]}]);
    project["defs"]["tilesets"][0]["customData"] = json!([{"tileId": 0, "data": "soft"}]);
    assert_eq!(shown(&project, vec2(8.0, 1.0)), "..RG....");
    for (name, wanted) in [("Walls", [1, 0, 1]), ("Grass", [1, 1, 0])] {
        let (engine, _) = entered(&project, &any_class().solid(name)).unwrap();
        assert_eq!(
            [1.0, 3.0, 5.0].map(|x| Space::new(&engine, 0).at(vec2(x, 1.0), 1).len()),
            wanted
        );
        let art = engine.get::<TileMap>(engine.find("Walls tiles").unwrap()).unwrap();
        let properties = art.info(IVec2::X).unwrap().properties.0.values().cloned();
        assert_eq!(
            Vec::from_iter(properties),
            [Property::Bool(true), Property::Text("soft".into())]
        );
    }
}

#[test]
fn an_entity_shows_its_tile_in_each_mode() {
    for (mode, [width, height], wanted) in [
        ("Stretch", [4, 2], "RRGG. BBWW. ....."),
        ("FitInside", [4, 2], "..RG. ..BW. ....."),
        ("Cover", [1, 2], "G.... W.... ....."),
        ("FullSizeCropped", [3, 1], ".BW.. ..... ....."),
        ("FullSizeUncropped", [3, 1], ".BW.. ..... ....."),
        ("FullSizeUncropped", [4, 3], "..... ..RG. ..BW."),
        ("Repeat", [5, 3], "RGRGR BWBWB RGRGR"),
        ("NineSlice", [5, 3], "RGGGG RGGGG BWWWW"),
    ] {
        let more = json!({"__tile": {"tilesetUid": 1, "x": 0, "y": 0, "w": 2, "h": 2}, "__pivot": [1, 1],
            "px": [width, height], "width": width, "height": height});
        let mut project =
            project(&[level("A", 0, &[things(&[with(entity("Sign", "e", 0, &[]), more)])])]);
        project["defs"]["entities"] =
            json!([{"uid": 1, "tileRenderMode": mode, "nineSliceBorders": [0, 0, 1, 1]}]);
        assert_eq!(shown(&project, vec2(5.0, 3.0)), wanted, "{mode}");
    }
}

#[test]
fn a_background_is_behind_all_layers() {
    let with_background = |mode, scale, crop: [f32; 4]| {
        let more = json!({"bgRelPath": "../four.png", "bgPos": mode, "bgPivotX": 0.5, "pxWid": 7,
            "__bgPos": {"topLeftPx": [1, 0], "scale": [scale, 2], "cropRect": crop}});
        let level = with(level("A", 0, &[tiles(2, &[tile(2, 0, 3, 0)])]), more);
        shown(&project(&[level]), vec2(8.0, 2.0))
    };
    assert_eq!(with_background("Cover", 3, [0.0, 0.9, 2.0, 1.0]), ".BWBWWW. .BBBWWW.");
    assert_eq!(with_background("Repeat", 1, [0.0, 0.0, 2.0, 2.0]), "GRWRGRG. WBWBWBW.");
}

#[test]
fn a_parallax_layer_lines_up_when_the_camera_is_at_the_middle_of_its_level() {
    let mut project = project(&[level("A", 100, &[tiles(1, &[tile(2, 0, 0, 0)])])]);
    project["defs"]["layers"] = json!([{"uid": 1, "parallaxFactorX": 0.5}]);
    let (mut engine, _) = entered(&project, &any_class()).unwrap();
    for (x, wanted) in [(104.0, "..RG...."), (106.0, ".RG.....")] {
        let mut list = DrawList::new(vec2(8.0, 1.0));
        list.lens = Lens::fixed(vec2(x, 0.5), 1.0);
        engine.draw(&mut list, 0.0).unwrap();
        assert_eq!(painted(&list, four_colors()), wanted);
    }
}
