//! Maps as people really have them. Each file in `cases` differs from `ok.tmx` in one way.

use venus_2d::{Class, ImportOptions, Properties, Property};

use crate::common::*;

fn cases() -> Assets {
    Assets::folder(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/two_d/tiled/cases"))
}

fn spawned_with(file: &str, options: &ImportOptions) -> Result<(Engine, String)> {
    let mut engine = Engine::new();
    engine.add_plugin(TileMaps::new())?;
    let map = TiledMap::load_with(&cases(), file, options)?;
    map.spawn(&mut engine, &SceneOptions::new())?;
    engine.deserialize(&engine.serialize()?)?;
    let warnings = map.warnings(&engine)?.join("\n");
    Ok((engine, warnings))
}

fn spawned(file: &str) -> (Engine, String) {
    spawned_with(file, &ImportOptions::new()).unwrap()
}

/// Returns which of red, green and blue the pixel at each point has, as the three digits of a number.
fn colors<const N: usize>(file: &str, points: [(u32, u32); N]) -> [u32; N] {
    let list = drawn(&mut spawned(file).0, vec2(32.0, 32.0));
    let png = Painter::new(cases()).png(&list, 1.0).unwrap();
    let image = tiny_skia::Pixmap::decode_png(&png).unwrap();
    points.map(|(x, y)| {
        let pixel = image.pixel(x, y).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
            .iter()
            .fold(0, |sum, &it| sum * 10 + u32::from(it > 128))
    })
}

const RED: u32 = 100;
const GREEN: u32 = 10;
const BLUE: u32 = 1;
const YELLOW: u32 = 110;
const CELLS: [(u32, u32); 4] = [(3, 3), (12, 3), (3, 12), (12, 12)];

fn corners(file: &str) -> Vec<[Vec2; 2]> {
    let list = drawn(&mut spawned(file).0, vec2(64.0, 64.0));
    let around = |corners: [Vec2; 4]| {
        [Vec2::min, Vec2::max].map(|pick| corners.into_iter().reduce(pick).unwrap().round())
    };
    list.quads().iter().map(|quad| around(quad.corners())).collect()
}

fn property(engine: &Engine, name: &str) -> Option<Property> {
    engine.query::<&Properties>().find_map(|all| all.0.get(name).cloned())
}

#[test]
fn these_all_show_the_same_four_tiles_with_no_warning() {
    for file in [
        "ok.tmx",
        "ok.json",
        "no-tilecount.tmx",
        "zero-collection.tmx",
        "text-object.tmx",
        "old-wang.tmx",
        "image-layer-empty.tmx",
        #[cfg(feature = "jpeg")]
        "jpeg.tmx",
        "crlf.tmx",
        "old-properties.json",
        "old-tileproperties.json",
    ] {
        assert_eq!(colors(file, CELLS), [RED, GREEN, BLUE, YELLOW], "{file}");
        assert_eq!(spawned(file).1, "", "{file}");
    }
    assert!(spawned("image-layer-empty.tmx").0.find("back").is_some());
}

#[test]
fn images_are_measured() {
    let (engine, _) = spawned("image-grew.tmx");
    let tileset = &engine.single::<&TileMap>().unwrap().tilesets[0];
    assert_eq!((tileset.columns, tileset.count), (3, 6));
    assert_eq!(corners("collection-stale-size.tmx"), [[vec2(0.0, 0.0), vec2(8.0, 16.0)]]);
}

#[test]
fn objects_and_images_lie_where_tiled_draws_them() {
    assert_eq!(colors("y-sort-rotated.tmx", [(8, 9), (8, 13)]), [GREEN, RED]);
    assert_eq!(corners("offset-object.tmx"), [[vec2(8.0, 10.0), vec2(24.0, 26.0)]]);
    assert_eq!(corners("image-layer-xy.tmx"), [[vec2(8.0, 8.0), vec2(24.0, 24.0)]]);
}

#[test]
fn a_shape_that_cannot_collide_as_drawn_is_a_warning_that_names_its_tile() {
    assert_eq!(spawned("unused-tile-polyline.tmx").1, "");
    for (file, part) in
        [("unused-tile-empty-rect.tmx", "object 2"), ("tile-crossed.tmx", "only its edges")]
    {
        assert_says(Err::<(), _>(spawned(file).1), &[file, "tileset \"t\": tile 3", part]);
    }
}

#[test]
fn a_class_without_a_prefab_needs_an_option() {
    let file = "class-without-prefab.tmx";
    assert_says(
        spawned_with(file, &ImportOptions::new()),
        &["\"things\"", "object 1", "\"spawn\""],
    );
    let (engine, _) = spawned_with(file, &ImportOptions::new().allow_missing_prefabs()).unwrap();
    let (class, transform) = engine.single::<(&Class, &Transform)>().unwrap();
    assert_eq!((&*class.0, transform.position), ("spawn", vec2(4.0, 4.0)));
}

#[test]
fn a_tile_has_its_class_its_properties_and_its_collision() {
    let (engine, _) = spawned("tile-properties.tmx");
    let map = engine.single::<&TileMap>().unwrap();
    let lava = map.info(IVec2::ZERO).unwrap();
    assert_eq!((&*lava.class, &lava.properties.0["damage"]), ("lava", &Property::Int(3)));
    assert!(map.info(IVec2::X).is_none() && !map.blocks(IVec2::ZERO));
    for (file, options) in [
        ("solid-as-text.tmx", ImportOptions::new()),
        ("old-tileproperties.json", ImportOptions::new()),
        ("tile-properties.tmx", ImportOptions::new().solid("lava")),
    ] {
        let (engine, _) = spawned_with(file, &options).unwrap();
        let map = engine.single::<&TileMap>().unwrap();
        assert!(map.blocks(IVec2::ZERO) && !map.blocks(IVec2::X), "{file}");
    }
}

#[test]
fn properties_with_awkward_names_are_kept() {
    for (file, name, text) in [
        ("property-named-position.tmx", "position", "left"),
        ("property-with-dot.tmx", "door.target", "cave"),
        ("crlf.tmx", "story", "First line\nsecond line"),
        ("old-properties.json", "music", "cave"),
    ] {
        assert_eq!(property(&spawned(file).0, name), Some(Property::Text(text.into())), "{file}");
    }
    for (name, value) in [("rotation", Property::Int(90)), ("scale", Property::Float(2.0))] {
        let file = format!("property-named-{name}.tmx");
        let is_plain = |engine: &Engine| {
            engine.query::<&Transform>().all(|it| (it.rotation, it.scale) == (0.0, 1.0))
        };
        let (engine, warnings) = spawned(&file);
        assert!(!is_plain(&engine));
        assert_says(Err::<(), _>(warnings), &["object 1", name, "`Transform`", "keep_property"]);
        let options = ImportOptions::new().keep_property(name);
        let (engine, warnings) = spawned_with(&file, &options).unwrap();
        assert!(is_plain(&engine) && warnings.is_empty());
        assert_eq!(property(&engine, name), Some(value));
    }
}
