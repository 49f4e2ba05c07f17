//! Tile maps and Tiled maps in levels that remember.

use crate::common::*;

const SIZE: Vec2 = vec2(2.0, 2.0);

fn tileset(image: &str, columns: u16) -> Tileset {
    Tileset::grid(image, SIZE, columns, 4)
}

fn map(tilesets: &[Tileset], tiles: &[u16]) -> TileMap {
    let mut map = TileMap::new(SIZE, tilesets);
    for (&number, x) in tiles.iter().zip(0..) {
        map.set(ivec2(x, 0), Tile::new(number));
    }
    map
}

fn define(engine: &mut Engine, map: TileMap) {
    let mut editor = Engine::new();
    let id = editor.spawn(Entity::new().named("ground").with(map));
    engine.define_level("cave", &editor.serialize_scene([id]).unwrap()).unwrap();
    engine.define_level("void", r#"{"entities": []}"#).unwrap();
}

/// Returns the map after a change, a save and a patch, with the conflicts and the size of the save.
fn patched(
    old: TileMap,
    change: impl FnOnce(&mut TileMap),
    new: TileMap,
) -> (TileMap, String, usize) {
    let (mut engine, options) = (Engine::new(), SceneOptions::new());
    define(&mut engine, old);
    engine.change_level("cave", &options).unwrap();
    change(engine.single_mut::<&mut TileMap>().unwrap());
    engine.change_level("void", &options).unwrap();
    let save = engine.serialize().unwrap();
    define(&mut engine, new);
    engine.deserialize(&save).unwrap();
    let conflicts = engine.change_level("cave", &options).unwrap().conflicts;
    let told = conflicts.iter().map(ToString::to_string).collect();
    (engine.single::<&TileMap>().unwrap().clone(), told, save.len())
}

#[test]
fn one_changed_tile_in_a_million_costs_bytes_and_a_patch_reaches_its_row() {
    let mut old = map(&[tileset("rock.png", 4)], &[]);
    for index in 0..1_000_000 {
        old.set(ivec2(index % 1000, index / 1000), Tile::new(1 + (index / 100 % 7) as u16));
    }
    let mut new = old.clone().with_friction(0.5);
    new.set(ivec2(501, 400), Tile::new(16));
    let dig = |map: &mut TileMap| {
        map.set(ivec2(500, 400), Tile::EMPTY);
        map.solid = true;
    };
    let (merged, told, bytes) = patched(old, dig, new.clone());
    dig(&mut new);
    assert!(merged == new && told.is_empty(), "{told}");
    assert!(bytes < 2500, "{bytes}");
}

#[test]
fn a_placed_tile_keeps_its_picture_when_a_patch_renumbers_the_tiles() {
    let (rock, moss) = (tileset("rock.png", 2), tileset("moss.png", 1));
    let build = |map: &mut TileMap| map.set(ivec2(1, 0), Tile { flip_x: true, ..Tile::new(4) });
    let new = map(&[moss.clone(), tileset("rock.png", 3)], &[5, 5]);
    let (merged, told, _) = patched(map(std::slice::from_ref(&rock), &[1, 1]), build, new);
    assert_eq!((merged.get(ivec2(1, 0)), &*told), (Tile { flip_x: true, ..Tile::new(9) }, ""));

    let (merged, told, _) = patched(map(&[rock], &[1]), build, map(&[moss], &[1]));
    assert_eq!(merged.get(ivec2(1, 0)), Tile::EMPTY);
    assert!(told.contains("1 of the changed cells, such as 1,0"), "{told}");
}

#[test]
fn a_tile_with_a_picture_of_its_own_is_followed_by_that_picture() {
    let collection = |tiles: &[(&str, f32)], columns| {
        let mut set = Tileset::grid("", SIZE, columns, 1).with_count(tiles.len() as u16);
        for (&(image, rotation), index) in tiles.iter().zip(0..) {
            let picture = venus_2d::Picture::new(image, Rect::new(0.0, 0.0, 2.0, 2.0));
            set.tiles.insert(
                index,
                TileInfo::default().with_picture(Some(picture)).with_rotation(rotation),
            );
        }
        set
    };
    let (seed, crop, turned) = (("seed.png", 0.0), ("crop.png", 0.0), ("crop.png", 1.0));
    let after = |tilesets: &[Tileset], first| {
        let old = map(&[collection(&[seed, crop, turned], 2)], &[1, 1]);
        let work = |map: &mut TileMap| {
            map.set(ivec2(0, 0), Tile::EMPTY);
            map.set(ivec2(1, 0), Tile::new(3));
        };
        let (merged, told, _) = patched(old, work, map(tilesets, &[first, first]));
        ([0, 1].map(|x| merged.get(ivec2(x, 0)).number), told.is_empty())
    };
    assert_eq!(after(&[collection(&[seed, crop, turned], 3)], 1), ([0, 3], true));
    assert_eq!(after(&[collection(&[turned, seed, crop], 2)], 2), ([0, 1], true));
    let moved = collection(&[("art/seed.png", 0.0), ("art/crop.png", 1.0)], 2);
    assert_eq!(after(&[collection(&[("rock.png", 0.0)], 0), moved], 2), ([0, 3], true));
    assert_eq!(after(&[collection(&[seed, crop, ("rock.png", 1.0)], 2)], 1), ([0, 1], false));
}

#[test]
fn a_dug_cell_that_a_patch_has_moved_is_reported_and_the_others_stay_dug() {
    let rock = [tileset("rock.png", 2)];
    let dig = |map: &mut TileMap| [0, 2].iter().for_each(|&x| map.set(ivec2(x, 0), Tile::EMPTY));
    let (merged, told, _) = patched(map(&rock, &[1, 2, 3]), dig, map(&rock, &[1, 1, 2, 3]));
    assert_eq!(merged, map(&rock, &[0, 1, 2, 3]));
    assert!(told.contains("such as 2,0"), "{told}");
    let moved = map(&rock, &[1, 2, 3]).with_origin(SIZE);
    let (merged, told, _) = patched(map(&rock, &[1, 2, 3]), dig, moved.clone());
    assert!(merged == moved && told.contains("2 of the changed cells"), "{told}");
}

#[cfg(feature = "tiled")]
#[test]
fn a_tiled_level_is_matched_by_its_ids_and_lies_at_its_offset() {
    let mut engine = Engine::new();
    let player = engine.spawn(Transform::default().with_scale(2.0));
    let visit = |engine: &mut Engine, layer_name: &str, tiles: &str, objects: &str| {
        let tmx = format!(
            r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="2" tileheight="2">
            <tileset firstgid="1" name="t" tilewidth="2" tileheight="2" tilecount="1" columns="1">
            <image source="four.png" width="2" height="2"/></tileset>
            <layer id="1" name="{layer_name}" width="2" height="1"><data encoding="csv">{tiles}</data></layer>
            <objectgroup id="2"><object id="9" name="door" x="1" y="2"><point/></object>{objects}</objectgroup></map>"#
        );
        let assets = Assets::new().with("cave.tmx", tmx.into_bytes());
        engine.define_level_from("cave", TiledMap::level(&assets, "cave.tmx", &Default::default()));
        engine.place_level("cave", vec2(100.0, 0.0), vec2(4.0, 2.0)).unwrap();
        engine.change_level("cave", &SceneOptions::new().arrive_at("door", player))
    };
    // The designer numbers the coins' names anew, from right to left.
    let coin = |id, name, x| {
        format!(r#"<object id="{id}" name="coin {name}" x="{x}" y="0"><point/></object>"#)
    };
    let first =
        visit(&mut engine, "floor", "1,0", &[coin(1, 1, 10), coin(2, 2, 20)].concat()).unwrap();
    engine.despawn(first.scene.ids()[2]);
    engine.single_mut::<&mut TileMap>().unwrap().set(IVec2::ZERO, Tile::EMPTY);

    let coins = [coin(3, 1, 30), coin(2, 2, 21), coin(1, 3, 11)].concat();
    assert_eq!(visit(&mut engine, "ground", "1,1", &coins).unwrap().conflicts, []);
    let mut xs: Vec<_> = engine.query::<&Transform>().map(|it| it.position.x as i32).collect();
    xs.sort_unstable();
    assert_eq!(xs, [100, 101, 101, 121, 130]);
    assert_eq!(engine.single::<&TileMap>().unwrap().tiles(), [(IVec2::X, Tile::new(1))]);
    assert_eq!(engine.get(player), Some(&Transform::at(101.0, 2.0).with_scale(2.0)));

    let wrong = r#"<object id="4"><properties><property name="2d:body.mass" value="heavy"/></properties><point/></object>"#;
    let error = visit(&mut engine, "ground", "1,1", wrong).unwrap_err().to_string();
    assert!(
        error.starts_with(r#"level "cave": cave.tmx: layer "": object 4: `2d:body.mass`"#),
        "{error}"
    );
}
