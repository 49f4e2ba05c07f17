//! Random numbers that a save, an undo and a replay all bring back.

use std::ops::Range;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::{Deserialize, Serialize};
use venus_ecs_macros::Component;
use xxhash_rust::xxh3::xxh3_64;

/// A seeded generator, to be kept as a resource. Its numbers are the same on every platform and in
/// every release. They are no secret: don't make keys of them.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let mut engine = Engine::new();
/// engine.insert_resource(Random::new(7));
/// let save = engine.serialize()?;
/// let roll = engine.resource_mut::<Random>()?.int(1..7);
/// engine.deserialize(&save)?;
/// assert_eq!(engine.resource_mut::<Random>()?.int(1..7), roll);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "venus:random")]
#[serde(from = "Position", into = "Position")]
pub struct Random {
    position: Position,
    generator: Pcg32,
}

/// What is saved, so that the file doesn't depend on the generator's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Position {
    seed: u64,
    #[serde(default)]
    drawn: u64,
}

impl From<Position> for Random {
    fn from(position: Position) -> Self {
        // Hashed, since PCG's first numbers for neighbouring states are alike.
        let mut generator = Pcg32::new(xxh3_64(&position.seed.to_le_bytes()), 0);
        generator.advance(position.drawn);
        Self { position, generator }
    }
}

impl From<Random> for Position {
    fn from(random: Random) -> Self {
        random.position
    }
}

impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Random {
    /// The start of the sequence that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        Position { seed, drawn: 0 }.into()
    }

    /// Another sequence, which depends on this one's position and on `key`.
    #[must_use]
    pub fn fork(&self, key: u64) -> Self {
        let Position { seed, drawn } = self.position;
        Self::new(xxh3_64([seed, drawn, key].map(u64::to_le_bytes).as_flattened()))
    }

    /// 32 random bits.
    pub fn bits(&mut self) -> u32 {
        self.position.drawn = self.position.drawn.wrapping_add(1);
        self.generator.next_u32()
    }

    /// A whole number in `range`. An empty range gives its start.
    pub fn int(&mut self, range: Range<i32>) -> i32 {
        range.start.wrapping_add_unsigned(self.below(range.len()) as u32)
    }

    /// A number in `range`. An empty range gives its start.
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        let unit = f64::from(self.bits()) / (1u64 << 32) as f64;
        let (start, end) = (f64::from(range.start), f64::from(range.end));
        let number = (start + (end - start) * unit) as f32;
        // Rounding can reach the end.
        if range.contains(&number) { number } else { range.start }
    }

    /// True with this probability, from 0 to 1.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.float(0.0..1.0) < probability
    }

    /// One of `items`, if there are any.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }

    /// 64 bits leave no bias that a game could see, and take the same draws for every `limit`.
    fn below(&mut self, limit: usize) -> usize {
        let bits = u128::from(self.bits()) << 32 | u128::from(self.bits());
        ((bits * limit as u128) >> 64) as usize
    }
}
