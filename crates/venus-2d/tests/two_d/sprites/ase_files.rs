//! Aseprite's own files. They are written by another crate than the one that reads them.

use aseprite::{
    AsepriteFile, BlendMode, CelOptions, ColorMode, LayerOptions, LayerRef, LoopDirection,
    SliceKey, TilesetData, TilesetFlags, UserData,
};
use venus_2d::{Images, Pixels};

use super::{assert_warns, engine_with, picture_of, steps};
use crate::common::pixels::*;
use crate::common::*;

fn file(width: u16, height: u16, mode: ColorMode) -> AsepriteFile {
    let mut file = AsepriteFile::new(width, height, mode);
    file.add_frame(100);
    file
}

/// One row of pixels.
fn cel(x: i16, data: &[u8], bytes_per_pixel: usize) -> CelOptions {
    let width = (data.len() / bytes_per_pixel) as u16;
    CelOptions {
        x,
        pixels: aseprite::Pixels { data: data.to_vec(), width, height: 1 },
        ..Default::default()
    }
}

fn dot(file: &mut AsepriteFile, layer: LayerRef, frame: usize, x: i16, color: [u8; 4]) {
    file.set_cel_with(layer, frame, cel(x, &color, 4)).unwrap();
}

fn bytes(file: &AsepriteFile) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.write_to(&mut bytes).unwrap();
    bytes
}

fn assets(file: &AsepriteFile) -> Assets {
    Assets::new().with("a.ase", bytes(file))
}

fn shown(file: &AsepriteFile, suffix: &str, clip: &str) -> String {
    let size = vec2(file.width().into(), file.height().into());
    picture_of(&assets(file), &format!("a.ase{suffix}"), clip, size)
}

fn animation() -> AsepriteFile {
    let mut file = file(3, 1, ColorMode::Rgba);
    let [back, front] = ["back", "front"].map(|name| file.add_layer(name));
    for duration in [200, 100, 100, 100] {
        file.add_frame(duration);
    }
    file.set_cel_with(back, 0, cel(-1, &[WHITE, RED, GREEN].concat(), 4)).unwrap();
    dot(&mut file, front, 0, 1, BLUE);
    file.set_linked_cel(front, 2, 0).unwrap();
    file.set_cel_with(back, 4, CelOptions { z_index: 1, ..cel(2, &[RED, RED].concat(), 4) })
        .unwrap();
    dot(&mut file, front, 4, 2, BLUE);
    for (name, frames, direction, repeat) in [
        ("swing", 0..=2, LoopDirection::PingPong, 2),
        ("linked", 2..=3, LoopDirection::Forward, 0),
        ("back", 3..=4, LoopDirection::Reverse, 0),
        ("back", 4..=4, LoopDirection::Forward, 0),
    ] {
        file.add_tag_with(name, frames, direction, repeat).unwrap();
    }
    let key = SliceKey {
        frame: 1,
        x: 1,
        y: 0,
        width: 2,
        height: 1,
        nine_patch: None,
        pivot: Some((1, 0)),
    };
    file.add_slice(aseprite::Slice {
        name: "hit".into(),
        keys: vec![key],
        has_nine_patch: false,
        has_pivot: true,
        user_data: Some(UserData {
            text: Some("fire".into()),
            color: None,
            properties: Vec::new(),
        }),
    });
    file
}

#[test]
fn a_file_has_its_tags_cels_and_slices() {
    let file = animation();
    let sheet = Sheet::load(&assets(&file), "a.ase").unwrap();
    assert_eq!(
        ["", "swing", "back", "back #2"].map(|clip| steps(&sheet, clip)),
        ["011234", "0112110", "43", "4"]
    );
    assert_warns(&sheet, &["a.ase: two tags"]);
    assert_eq!(["", "linked", "back"].map(|clip| shown(&file, "", clip)), ["RB.", ".B.", "..R"]);
    let slice = sheet.slice("hit", 4).unwrap();
    assert_eq!((slice.bounds, slice.pivot), (Rect::new(1.0, 0.0, 2.0, 1.0), Some(vec2(2.0, 0.0))));
    assert_eq!((&*slice.data, sheet.slice("hit", 0)), ("fire", None));
}

#[test]
fn visible_or_chosen_layers_are_drawn() {
    let mut file = file(5, 1, ColorMode::Rgba);
    let hidden = || LayerOptions { visible: false, ..Default::default() };
    let body = file.add_layer("body");
    let sketch =
        file.add_layer_with("sketch", LayerOptions { reference_layer: true, ..Default::default() });
    let gear = file.add_group_with("gear", hidden());
    let layers = [
        body,
        sketch,
        file.add_layer_in("hat", gear),
        file.add_layer_in_with("cape", gear, hidden()),
        file.add_layer("hat"),
    ];
    for (x, layer) in (0..).zip(layers) {
        dot(&mut file, layer, 0, x, RED);
    }
    for (suffix, expected) in [
        ("", "R...R"),
        ("?layers=gear", "..R.."),
        ("?layers=cape, body", "R..R."),
        ("?layers=hat", "..R.R"),
        ("?layers=gear/hat", "..R.."),
    ] {
        assert_eq!(shown(&file, suffix, ""), expected, "{suffix}");
    }
    assert_says(Sheet::load(&assets(&file), "a.ase?layers=at"), &["a.ase", "\"at\"", "\"cape\""]);
}

#[test]
fn opacity_and_blend_modes_mix_the_layers() {
    for (blend_mode, opacity, cel_opacity, expected) in [
        (BlendMode::Normal, 128, 128, [162, 101, 100]),
        (BlendMode::Multiply, 255, 255, [39, 40, 49]),
        (BlendMode::Screen, 255, 255, [211, 162, 251]),
        (BlendMode::Difference, 255, 255, [150, 2, 200]),
        (BlendMode::Addition, 255, 255, [250, 202, 255]),
        (BlendMode::Subtract, 255, 255, [150, 0, 0]),
        (BlendMode::Divide, 255, 255, [255, 250, 51]),
        (BlendMode::Luminosity, 255, 255, [178, 78, 28]),
    ] {
        let mut file = file(1, 1, ColorMode::Rgba);
        let back = file.add_layer("back");
        let front = file
            .add_layer_with("front", LayerOptions { blend_mode, opacity, ..Default::default() });
        dot(&mut file, back, 0, 0, [200, 100, 50, 255]);
        let options = CelOptions { opacity: cel_opacity, ..cel(0, &[50, 102, 250, 255], 4) };
        file.set_cel_with(front, 0, options).unwrap();
        assert_eq!(
            Pixels::load(&assets(&file), "a.ase").unwrap().rgba[0][..3],
            expected,
            "{blend_mode:?}"
        );
    }
}

#[test]
fn a_group_has_an_opacity_only_if_the_header_says_so() {
    let mut file = file(1, 1, ColorMode::Rgba);
    let group = file.add_group_with("ghost", LayerOptions { opacity: 128, ..Default::default() });
    for color in [RED, BLUE] {
        let layer = file.add_layer_in("part", group);
        dot(&mut file, layer, 0, 0, color);
    }
    for (flags, expected) in [(1, BLUE), (3, [0, 0, 255, 128])] {
        let mut bytes = bytes(&file);
        bytes[14] = flags;
        assert_eq!(Pixels::load(&Assets::new().with("a", bytes), "a").unwrap().rgba, [expected]);
    }
}

#[test]
fn indexed_and_grey_pixels_have_their_colours() {
    for (background, expected) in [(false, "R.B"), (true, "RGB")] {
        let mut file = file(3, 1, ColorMode::Indexed);
        let palette =
            [RED, GREEN, BLUE].map(|[r, g, b, a]| aseprite::Color { r, g, b, a, name: None });
        file.set_palette(&palette).unwrap();
        file.set_transparent_index(1);
        let layer = file.add_layer_with("a", LayerOptions { background, ..Default::default() });
        file.set_cel_with(layer, 0, cel(0, &[0, 1, 2], 1)).unwrap();
        assert_eq!(shown(&file, "", ""), expected);
    }
    let mut file = file(2, 1, ColorMode::Grayscale);
    let layer = file.add_layer("a");
    file.set_raw_cel(layer, 0, cel(0, &[255, 0, 255, 255], 2).pixels, 0, 0).unwrap();
    assert_eq!(shown(&file, "", ""), ".W");
}

fn tilemap() -> AsepriteFile {
    let mut file = file(12, 2, ColorMode::Rgba);
    let pixels = [[[0; 4]; 4], [RED, GREEN, BLUE, WHITE]].concat().concat();
    file.add_tileset(aseprite::Tileset {
        id: 0,
        flags: TilesetFlags(6),
        name: "set".into(),
        tile_count: 2,
        tile_width: 2,
        tile_height: 2,
        base_index: 1,
        data: TilesetData::Embedded { pixels, original_compressed: None },
        user_data: None,
        tile_user_data: Vec::new(),
    });
    let (layer, [x, y, diagonal]) = (file.add_tilemap_layer("map", 0), [1 << 29, 1 << 30, 1 << 31]);
    let tiles = vec![1, 0, 1 | x, 1 | y, 1 | diagonal, 1 | diagonal | x];
    file.set_tilemap_cel(layer, 0, tiles, 6, 1, 0, 0).unwrap();
    file
}

#[test]
fn tilemap_layers_are_drawn_with_their_flips() {
    assert_eq!(shown(&tilemap(), "", ""), "RG..GRBWRBBR BW..WBRGGWWG");
}

#[test]
fn a_changed_file_is_drawn_again() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::folder(folder.path());
    let (mut images, mut file) = (Images::new(assets.clone()), file(1, 1, ColorMode::Rgba));
    for color in [RED, BLUE] {
        let layer = file.add_layer("paint");
        dot(&mut file, layer, 0, 0, color);
        std::fs::write(folder.path().join("a.ase"), bytes(&file)).unwrap();
        let mut engine = engine_with(Sheet::load(&assets, "a.ase?layers=paint").unwrap());
        engine.spawn(Sprite::new("sheet", ""));
        images.reload_changed(Ok);
        let mut seen = Vec::new();
        images.for_each(&drawn(&mut engine, Vec2::ONE), Ok, |_, image| {
            seen.push(image.unwrap().0.rgba[0])
        });
        assert_eq!(seen, [color]);
    }
}

#[test]
fn a_damaged_or_huge_file_is_an_error() {
    let mut random = fastrand::Rng::with_seed(1);
    for whole in [bytes(&animation()), bytes(&tilemap())] {
        for length in 6..whole.len() {
            let assets = Assets::new().with("a.ase", whole[..length].to_vec());
            assert_says(Sheet::load(&assets, "a.ase"), &["a.ase", "damaged"]);
        }
        for _ in 0..2000 {
            let mut bytes = whole.clone();
            bytes[random.usize(12..whole.len())] = [0, 1, 255, random.u8(..)][random.usize(..4)];
            let assets = Assets::new().with("a.ase", bytes);
            if let (Ok(image), Ok(sheet)) =
                (Pixels::load(&assets, "a.ase"), Sheet::load(&assets, "a.ase"))
            {
                let size = vec2(image.width as f32, image.height as f32);
                assert!(sheet.frames().iter().all(|frame| frame.source.max.cmple(size).all()));
            }
        }
    }
    let mut huge = file(5000, 5000, ColorMode::Rgba);
    huge.add_frame(100);
    assert_says(Sheet::load(&assets(&huge), "a.ase"), &["2 frames of 5000 by 5000", "8192"]);
}

#[test]
fn absurd_layers_are_refused() {
    let mut deep = file(1, 1, ColorMode::Rgba);
    let mut group = deep.add_group("outer");
    for _ in 0..33 {
        group = deep.add_group_in("inner", group);
    }
    assert_says(Sheet::load(&assets(&deep), "a.ase"), &["\"inner\"", "32 groups"]);

    let mut many = file(1, 1, ColorMode::Rgba);
    for _ in 0..4097 {
        many.add_layer("paint");
    }
    assert_says(Sheet::load(&assets(&many), "a.ase"), &["4096 layers"]);

    let mut wide = file(1, 1, ColorMode::Rgba);
    let layer = wide.add_layer("paint");
    wide.set_raw_cel(layer, 0, cel(0, &RED, 4).pixels, 0, 0).unwrap();
    let mut bytes = bytes(&wide);
    // The file ends with the cel's width, its height and its one pixel.
    let size = bytes.len() - 8;
    bytes[size..][..4].fill(0xff);
    assert_says(Pixels::load(&Assets::new().with("a", bytes), "a"), &["65535 by 65535"]);
}
