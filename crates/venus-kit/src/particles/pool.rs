//! The living particles of one emitter.

use venus_2d::Quad;
use venus_2d::glam::Affine2;
use venus_2d::prelude::*;

use super::Emitter;

/// This bounds the memory for an absurd rate. Beyond it, an emitter throws no more.
const MAX_PARTICLES: usize = 250_000;
/// Prewarming takes this many steps, however long a particle lives.
const PREWARM_STEPS: u8 = 60;

struct Particle {
    position: Vec2,
    velocity: Vec2,
    /// The part of its life that is over.
    age: f32,
    lifetime: f32,
    spin: f32,
    size: f32,
}

pub struct Pool {
    emitter: Emitter,
    layer: i32,
    particles: Vec<Particle>,
    random: Random,
    /// The part of a particle that is still to be thrown.
    owed: f32,
    is_new: bool,
    /// Whether its emitter was there in the last tick.
    is_fed: bool,
}

impl Pool {
    pub fn new(seed: u64) -> Self {
        Self {
            emitter: Emitter::default(),
            layer: 0,
            particles: Vec::new(),
            random: Random::new(seed),
            owed: 0.0,
            is_new: true,
            is_fed: false,
        }
    }

    pub fn len(&self) -> usize {
        self.particles.len()
    }

    pub fn configure(&mut self, emitter: &Emitter, layer: i32) {
        if self.emitter != *emitter {
            self.emitter = emitter.clone();
        }
        self.layer = layer;
    }

    /// Moves and ages the particles. Returns whether the pool is still of use.
    pub fn advance(&mut self, dt: f32) -> bool {
        let (pull, damping) = (self.emitter.gravity * dt, 1.0 / (1.0 + self.emitter.drag * dt));
        self.particles.retain_mut(|particle| {
            particle.velocity = (particle.velocity + pull) * damping;
            particle.position += particle.velocity * dt;
            particle.age += dt / particle.lifetime;
            (0.0..1.0).contains(&particle.age)
        });
        std::mem::take(&mut self.is_fed) || !self.particles.is_empty()
    }

    pub fn emit(&mut self, place: &Transform, dt: f32) {
        let Emitter { rate, lifetime: [a, b], prewarm, .. } = self.emitter;
        let longest = a.max(b);
        // There is room for the most that can be alive, so that no later tick allocates.
        let most = ((rate * (longest + 2.0 * dt)) as usize).saturating_add(2).min(MAX_PARTICLES);
        self.particles.reserve(most.saturating_sub(self.len()));
        if std::mem::take(&mut self.is_new) && prewarm {
            let step = longest / f32::from(PREWARM_STEPS);
            for _ in 0..PREWARM_STEPS {
                self.throw_for(place, step);
                self.advance(step);
            }
        }
        self.throw_for(place, dt);
        self.is_fed = true;
    }

    pub fn burst(&mut self, place: &Transform) {
        self.throw(place, self.emitter.burst as usize);
    }

    fn throw_for(&mut self, place: &Transform, seconds: f32) {
        let due = (self.owed + self.emitter.rate * seconds).max(0.0).min(MAX_PARTICLES as f32);
        self.owed = due.fract();
        self.throw(place, due as usize);
    }

    fn throw(&mut self, place: &Transform, count: usize) {
        let Self { emitter, random, particles, .. } = self;
        let mut pick = |[low, high]: [f32; 2]| low + (high - low) * random.float(0.0..1.0);
        for _ in 0..count.min(MAX_PARTICLES - particles.len()) {
            let angle = place.rotation + emitter.direction + emitter.spread * pick([-0.5, 0.5]);
            particles.push(Particle {
                position: place.apply(emitter.area * vec2(pick([-0.5, 0.5]), pick([-0.5, 0.5]))),
                velocity: direction(angle) * pick(emitter.speed) * place.scale,
                age: 0.0,
                lifetime: pick(emitter.lifetime),
                spin: pick(emitter.spin),
                size: pick(emitter.size) * place.scale,
            });
        }
    }

    /// Draws the particles where they were `lag` seconds ago.
    pub fn draw(&self, list: &mut DrawList, sheets: Option<&Sheets>, lag: f32) {
        let Emitter { sheet: name, clip: clip_name, growth, z, .. } = &self.emitter;
        let sheet = sheets.and_then(|sheets| sheets.get(name));
        let art = sheet.and_then(|sheet| Some((sheet, sheet.clip(clip_name)?)));
        if art.is_none() && !name.is_empty() {
            list.warn(format!(
                "particles need the clip {clip_name:?} of the sheet {name:?}, which is missing"
            ));
        }
        let (view, depth) = (list.view(), Depth::new(self.layer, *z));
        for particle in &self.particles {
            let (mut picture, mut min, mut size) = (None, Vec2::splat(-0.5), Vec2::ONE);
            if let Some((sheet, clip)) = art {
                let index = clip.frame_at(particle.age * clip.seconds());
                picture = sheet.picture(index);
                let frame = &sheet.frames()[index];
                (min, size) = (
                    frame.offset - frame.size / 2.0,
                    picture.as_ref().map_or(size, |it| it.size()),
                );
            }
            let scale = particle.size * (1.0 + (growth - 1.0) * particle.age) * view.zoom;
            let x_axis = direction(particle.spin * particle.age * particle.lifetime) * scale;
            let corner =
                view.to_screen(particle.position - particle.velocity * lag) + x_axis.rotate(min);
            let place = Affine2::from_cols(x_axis * size.x, x_axis.perp() * size.y, corner);
            let color = self.emitter.color_at(particle.age);
            list.push(Quad::new(depth, place).with_picture(picture).with_color(color));
        }
    }
}

fn direction(angle: f32) -> Vec2 {
    Transform::default().with_rotation(angle).direction()
}
