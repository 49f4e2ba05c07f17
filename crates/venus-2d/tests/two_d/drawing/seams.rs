//! Tiles must fill each pixel exactly once, at any zoom and from any camera position.

use tiny_skia::{IntSize, Pixmap};
use venus_2d::glam::Affine2;
use venus_2d::{Picture, Quad};

use crate::common::*;

const VIEW: Vec2 = vec2(48.0, 32.0);
const ZOOMS: [f32; 8] = [0.3, 0.7, 0.9, 1.0, 1.1, 1.5, 1.9, 2.3];

/// A white `tile.png`, whose alpha is given for each pixel.
fn tile(width: u32, height: u32, alpha: impl Fn(u32, u32) -> u8) -> Assets {
    let bytes = (0..width * height).flat_map(|at| [alpha(at % width, at / width); 4]).collect();
    let image = Pixmap::from_vec(bytes, IntSize::from_wh(width, height).unwrap()).unwrap();
    Assets::new().with("tile.png", image.encode_png().unwrap())
}

fn is_even(painter: &mut Painter, list: &DrawList, scale: f32) -> bool {
    let image = Pixmap::decode_png(&painter.png(list, scale).unwrap()).unwrap();
    image.pixels().iter().all(|pixel| pixel.red() > 0 && *pixel == image.pixels()[0])
}

/// Calls `check` with views of a map of 8 by 8 tiles, some of them flipped. The cameras put an edge
/// between tiles on a row and a column of pixel centres, or a hair beside them.
fn sweep(rotation: f32, views: u32, mut check: impl FnMut(&DrawList, f32) -> bool) {
    let mut random = fastrand::Rng::with_seed(1);
    for middle in [ivec2(0, 0), ivec2(130, -70), ivec2(2500, 2500)] {
        let size = Vec2::splat(8.0);
        let mut map = TileMap::new(size, [Tileset::grid("tile.png", size, 1, 1)]);
        for cell in (0..40 * 40).map(|index| ivec2(index % 40, index / 40) - 20) {
            let mut tile = Tile::new(1);
            (tile.flip_x, tile.flip_diagonal) = (random.bool(), random.bool());
            map.set(middle + cell, tile);
        }
        let (mut engine, place) = (Engine::new(), Transform::default().with_rotation(rotation));
        engine.add_plugin(TileMaps::new()).unwrap();
        engine.spawn((place, map));
        for (zoom, _) in ZOOMS.into_iter().flat_map(|zoom| (0..views).map(move |view| (zoom, view)))
        {
            let scale = [1.0, 1.0, 1.5, 3.0][random.usize(..4)];
            let hair = [0.0, 0.0, 0.002, 0.02][random.usize(..4)] * (random.f32() - 0.5);
            let pixels = vec2(random.i8(-9..9).into(), random.i8(-9..9).into()) + 0.5 + hair;
            let center = place.apply(middle.as_vec2() * size) + pixels / (zoom * scale);
            let mut list = DrawList::new(VIEW);
            list.lens = Lens::fixed(center, zoom);
            engine.draw(&mut list, 0.0).unwrap();
            assert!(check(&list, scale), "a seam at zoom {zoom}, scale {scale}, from {center}");
        }
    }
}

#[test]
fn translucent_tiles_are_painted_with_no_gap_and_no_overlap() {
    let mut painter = Painter::new(tile(8, 8, |_, _| 128));
    sweep(0.0, 4, |list, scale| is_even(&mut painter, list, scale));
}

#[test]
fn the_tiles_of_a_turned_map_leave_no_gap() {
    let mut painter = Painter::new(tile(8, 8, |_, _| 255));
    for rotation in [0.4, std::f32::consts::FRAC_PI_4] {
        sweep(rotation, 1, |list, scale| is_even(&mut painter, list, scale));
    }
}

/// Every back end fills these rectangles.
#[test]
fn fitted_tiles_have_whole_corners_and_share_out_the_pixels() {
    for rotation in [0.0, std::f32::consts::FRAC_PI_2] {
        sweep(rotation, 40, |list, scale| {
            let (fit, size) = (list.fit_to_pixels(Vec2::splat(scale)), VIEW * scale);
            let areas = list.quads().into_iter().map(|quad| {
                let (place, area) = fit(quad);
                let [a, b] = [area.min, area.max].map(|corner| {
                    let corner = place.transform_point2(corner);
                    assert_near(corner, corner.round(), 1e-3);
                    corner.round().clamp(Vec2::ZERO, size)
                });
                (a - b).abs().element_product()
            });
            areas.sum::<f32>() == size.element_product()
        });
    }
}

#[test]
fn interlocking_diamonds_leave_no_holes() {
    let is_inside = |x: u32, y: u32| (2 * x).abs_diff(15) + 2 * (2 * y).abs_diff(7) < 16;
    let mut painter = Painter::new(tile(16, 8, |x, y| if is_inside(x, y) { 128 } else { 0 }));
    let picture = Picture::new("tile.png", Rect::new(0.0, 0.0, 16.0, 8.0));
    for (zoom, camera) in ZOOMS.into_iter().flat_map(|zoom| [0.0, 1.0, 2.5, 5.0].map(|x| (zoom, x)))
    {
        let mut list = DrawList::new(VIEW);
        for (column, row) in (0..14 * 34).map(|index| (index % 14 - 2, index / 14 - 2)) {
            let corner = ivec2(16 * column + 8 * (row & 1), 4 * row).as_vec2() - camera;
            let place =
                Affine2::from_scale_angle_translation(picture.size() * zoom, 0.0, corner * zoom);
            list.push(Quad::new(Depth::HUD, place).with_picture(Some(picture.clone())));
        }
        assert!(is_even(&mut painter, &list, 1.0), "holes at zoom {zoom}, from {camera}");
    }
}
