use std::fmt::{Debug, Display};

pub use venus_2d::prelude::*;

pub const DT: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solver {
    Simple,
    Rigid,
}

impl Solver {
    pub fn engine(self, physics: Physics) -> Engine {
        let mut engine = Engine::new();
        engine
            .add_plugin(if self == Self::Rigid { physics.rigid_bodies() } else { physics })
            .unwrap();
        engine
    }

    /// Returns a body that is swept against walls, and so never sinks in or turns.
    pub fn swept_body(self) -> Body {
        if self == Self::Rigid { Body::character() } else { Body::dynamic() }
    }

    pub fn with_gravity(self, gravity: f32) -> Engine {
        self.engine(Physics::new().gravity(vec2(0.0, gravity)))
    }
}

/// Makes two tests of each function that takes a `Solver`.
macro_rules! with_both_solvers {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn simple() {
                super::$name(super::Solver::Simple);
            }

            #[test]
            fn rigid() {
                super::$name(super::Solver::Rigid);
            }
        }
    )*};
}
pub(crate) use with_both_solvers;

pub fn with_gravity(gravity: f32) -> Engine {
    Solver::Simple.with_gravity(gravity)
}

/// Its top is at y = 0.
pub fn floor(engine: &mut Engine) -> EntityId {
    engine.spawn((Transform::at(0.0, 10.0), Collider::rect(4000.0, 20.0)))
}

pub fn rigid() -> Engine {
    Solver::Rigid.with_gravity(900.0)
}

/// A box of 16 by 16 with friction.
pub fn spawn_crate(engine: &mut Engine, x: f32, y: f32) -> EntityId {
    engine.spawn((Transform::at(x, y), Collider::default().with_friction(0.6), Body::dynamic()))
}

pub fn hero(engine: &mut Engine, x: f32, y: f32) -> EntityId {
    engine.spawn((Transform::at(x, y), Collider::rect(12.0, 16.0), Body::character()))
}

/// Holds a direction, and returns where the character ends up.
pub fn walk(engine: &mut Engine, hero: EntityId, speed: f32, ticks: u32) -> Vec2 {
    for _ in 0..ticks {
        body(engine, hero).velocity.x = speed;
        run(engine, 1);
    }
    position(engine, hero)
}

pub fn direction(angle: f32) -> Vec2 {
    Transform::default().with_rotation(angle).direction()
}

pub fn rotation(engine: &Engine, id: EntityId) -> f32 {
    Transform::in_world(engine, id).rotation
}

pub fn is_asleep(engine: &Engine, id: EntityId) -> bool {
    engine.get::<Body>(id).unwrap().is_asleep()
}

/// Returns the kinetic and potential energy of all bodies, above y = 0 and with a gravity of 900.
/// Each has a moment of inertia of its mass times `inertia`.
pub fn energy(engine: &Engine, inertia: f32) -> f64 {
    let each = engine.query::<(&Body, &Transform)>().map(|(body, at)| {
        let kinetic = (body.velocity.length_squared() + inertia * body.spin * body.spin) / 2.0;
        f64::from(body.mass * (kinetic - 900.0 * at.position.y))
    });
    each.sum()
}

/// Adds walls around a square of 200 by 200, whose floor is at y = 0.
pub fn room(engine: &mut Engine) {
    for (x, y) in [(0.0, 120.0), (0.0, -120.0), (120.0, 0.0), (-120.0, 0.0)] {
        let (width, height) = if x == 0.0 { (280.0, 40.0) } else { (40.0, 280.0) };
        engine.spawn((Transform::at(x, y - 100.0), Collider::rect(width, height)));
    }
}

#[track_caller]
pub fn assert_close(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} isn't within {within} of {wanted}");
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
