//! Fills a new game with scenery, cars and planes.

use venus_ecs::prelude::*;

use crate::components::{Arena, Body, GROUND, Health, Kind, SKY, Terrain, Tile};

pub fn spawn(engine: &mut Engine, bodies: u32, seed: u64) {
    // The arena grows with the number of bodies, so that their density stays the same.
    let scale = (bodies.max(1) as f32 / 120.0).sqrt();
    let [width, height] = Arena::default().0.map(|side| side * scale);
    engine.insert_resource(Arena([width, height]));

    let mut rng = Rng(seed);
    for (layer, terrain, count) in [(GROUND, Terrain::Grass, 8), (SKY, Terrain::Cloud, 4)] {
        for _ in 0..count {
            let position = [width, height].map(|side| side * rng.between(0.0, 0.85));
            let size = [width, height].map(|side| side * rng.between(0.05, 0.15));
            engine.spawn_on(layer, Tile { terrain, position, size });
        }
    }
    for number in 0..bodies {
        let (kind, layer, speed) =
            if number % 3 == 2 { (Kind::Plane, SKY, 14.0) } else { (Kind::Car, GROUND, 7.0) };
        let position = [width, height].map(|side| rng.between(0.0, side));
        let velocity = [(); 2].map(|()| rng.between(-speed, speed));
        let health = Health(rng.between(1.0, 6.0) as i32);
        engine.spawn_on(layer, (Body { kind, position, velocity }, health));
    }
}

/// A linear congruential generator. It is good enough for scattering things, and gives the same
/// numbers on every platform.
struct Rng(u64);

impl Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(1).wrapping_mul(6_364_136_223_846_793_005);
        low + (high - low) * ((self.0 >> 40) as f32 / (1 << 24) as f32)
    }
}
