//! The scene that every case draws, and the meter that times it.

use std::time::Duration;

use cpu_time::ThreadTime;
use venus_app::prelude::*;

pub const VIEW: Vec2 = vec2(640.0, 360.0);
pub const DT: f32 = 1.0 / 60.0;
/// A sheet is a row of square frames.
pub const SIDE: f32 = 16.0;
pub const FRAMES: u16 = 4;
pub const FRAME_SECONDS: f32 = 0.1;

const WARM_UP_FRAMES: usize = 3;

#[derive(Clone, Copy)]
pub struct Scene {
    pub sprites: usize,
    pub sheets: usize,
    pub frames: usize,
}

#[derive(Clone, Component)]
#[component(transient)]
pub struct Walker {
    pub position: Vec2,
    velocity: Vec2,
    pub sheet: usize,
    pub time: f32,
}

impl Walker {
    /// Walkers turn at the edges, so that none is ever culled.
    pub fn step(&mut self) {
        self.position += self.velocity * DT;
        let inside = self.position.clamp(Vec2::ZERO, VIEW);
        self.velocity = Vec2::select(inside.cmpeq(self.position), self.velocity, -self.velocity);
        (self.position, self.time) = (inside, self.time + DT);
    }
}

impl Scene {
    pub fn walkers(&self) -> Vec<Walker> {
        let mut random = fastrand::Rng::with_seed(1);
        let walker = |index| Walker {
            position: vec2(random.f32(), random.f32()) * VIEW,
            velocity: (vec2(random.f32(), random.f32()) - 0.5) * 120.0,
            sheet: index % self.sheets,
            time: random.f32() * FRAME_SECONDS * f32::from(FRAMES),
        };
        (0..self.sprites).map(walker).collect()
    }

    pub fn engine(&self, engine: &mut Engine) -> Result<Assets> {
        let (mut assets, mut sheets) = (Assets::new(), Sheets::new());
        for sheet in 0..self.sheets {
            let image = format!("art/creature-{sheet}.png");
            assets = assets.with(&image, png(sheet)?);
            let walk = Clip::new(0..FRAMES.into(), FRAME_SECONDS);
            let grid = Sheet::grid(&image, Vec2::splat(SIDE), FRAMES, 1)?;
            sheets.insert(&format!("creature-{sheet}"), grid.with_clip("walk", walk)?);
        }
        engine.add_subsystem(each::<(&mut Walker, &mut Transform)>(
            "walk",
            |(walker, at), _| {
                walker.step();
                at.position = walker.position;
                Ok(())
            },
        ))?;
        engine.add_plugin(Sprites::new(sheets))?;
        for walker in self.walkers() {
            let mut sprite = Sprite::new(&format!("creature-{}", walker.sheet), "walk");
            (sprite.y_sort, sprite.parts[0].time) = (true, walker.time);
            engine.spawn((Transform::at(walker.position.x, walker.position.y), sprite, walker));
        }
        Ok(assets)
    }
}

pub fn png(sheet: usize) -> Result<Vec<u8>> {
    let (width, height) = (SIDE as u32 * u32::from(FRAMES), SIDE as u32);
    let mut random = fastrand::Rng::with_seed(sheet as u64);
    let pixels: Vec<_> = (0..4 * width * height).map(|_| random.u8(..)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(bytes)
}

/// Measures this thread's processor time, from the end of a tick to the start of the next frame.
#[derive(Default)]
pub struct Meter {
    start: Option<ThreadTime>,
    times: Vec<Duration>,
}

impl Meter {
    pub fn start(&mut self) {
        self.start = Some(ThreadTime::now());
    }

    /// Returns true after the last frame, once it has printed the median time and the resident memory.
    pub fn stop(&mut self, scene: Scene) -> bool {
        self.times.extend(self.start.take().map(|start| start.elapsed()));
        let is_done = self.times.len() == WARM_UP_FRAMES + scene.frames;
        if is_done {
            let times = &mut self.times[WARM_UP_FRAMES..];
            times.sort();
            let memory = memory_stats::memory_stats().expect("the system must report memory use");
            println!("{} {}", times[times.len() / 2].as_secs_f64(), memory.physical_mem);
        }
        is_done
    }
}
