use std::fmt::{Debug, Display};

pub use venus_2d::prelude::*;

pub const DT: f32 = 1.0 / 60.0;

pub fn with_gravity(gravity: f32) -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new().gravity(vec2(0.0, gravity))).unwrap();
    engine
}

pub fn run(engine: &mut Engine, ticks: u32) {
    (0..ticks).for_each(|_| engine.step(DT).unwrap());
}

pub fn position(engine: &Engine, id: EntityId) -> Vec2 {
    Transform::in_world(engine, id).position
}

pub fn body(engine: &mut Engine, id: EntityId) -> &mut Body {
    engine.get_mut(id).unwrap()
}

pub fn drawn(engine: &mut Engine, size: Vec2) -> DrawList {
    let mut list = DrawList::new(size);
    engine.draw(&mut list, 0.0).unwrap();
    list
}

pub fn solid_map(cells: impl IntoIterator<Item = IVec2>) -> TileMap {
    let mut map =
        TileMap::new(Vec2::splat(16.0), [Tileset::grid("tiles.png", Vec2::splat(16.0), 4, 4)]);
    map.solid = true;
    for cell in cells {
        map.set(cell, Tile::new(1));
    }
    map
}

#[track_caller]
pub fn assert_near(found: Vec2, wanted: Vec2, within: f32) {
    assert!(found.distance(wanted) <= within, "{found} isn't within {within} of {wanted}");
}

#[track_caller]
pub fn assert_says<T: Debug>(outcome: Result<T, impl Display>, parts: &[&str]) {
    let message = outcome.map_err(|error| format!("{error:#}")).unwrap_err();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[cfg(feature = "png")]
pub mod pixels {
    use super::*;

    pub const RED: [u8; 4] = [255, 0, 0, 255];
    pub const GREEN: [u8; 4] = [0, 255, 0, 255];
    pub const BLUE: [u8; 4] = [0, 0, 255, 255];
    pub const WHITE: [u8; 4] = [255; 4];

    /// `four.png`, of 2 by 2: red and green over blue and white.
    pub fn four_colors() -> Assets {
        let size = tiny_skia::IntSize::from_wh(2, 2).unwrap();
        let image = tiny_skia::Pixmap::from_vec([RED, GREEN, BLUE, WHITE].concat(), size).unwrap();
        Assets::new().with("four.png", image.encode_png().unwrap())
    }

    /// A letter for each pixel, and a space after each row.
    pub fn painted(list: &DrawList, assets: Assets) -> String {
        let png = venus_2d::Painter::new(assets).png(list, 1.0).unwrap();
        let image = tiny_skia::Pixmap::decode_png(&png).unwrap();
        let letter = |pixel: &[u8]| match pixel.try_into().unwrap() {
            RED => 'R',
            GREEN => 'G',
            BLUE => 'B',
            WHITE => 'W',
            [255, 0, 255, 255] => 'M',
            [0, 0, 0, 255] => '.',
            _ => '?',
        };
        let rows = image.data().chunks(4 * image.width() as usize);
        rows.map(|row| row.chunks(4).map(letter).collect::<String>()).collect::<Vec<_>>().join(" ")
    }
}
