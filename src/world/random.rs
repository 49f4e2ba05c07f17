//! A random number generator whose state is restored by loads, undo and replays.

use std::ops::Range;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::{Deserialize, Serialize};
use venus_ecs_macros::Component;
use xxhash_rust::xxh3::xxh3_64;

/// A seeded random number generator, meant to be kept as a resource.
///
/// Its numbers are the same on every platform and in every release. It is not cryptographically
/// secure, so don't use it for keys.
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
#[component(save = "venus:random", hints(resource))]
#[serde(from = "Position", into = "Position")]
#[doc(alias = "Rng", alias = "RandomNumberGenerator")]
pub struct Random {
    position: Position,
    generator: Pcg32,
}

/// The saved form of a `Random`, so that files don't depend on the generator's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Position {
    seed: u64,
    /// The number of 32-bit values generated so far. The field's name is part of the save format.
    #[serde(default)]
    drawn: u64,
}

impl From<Position> for Random {
    fn from(position: Position) -> Self {
        // The seed is hashed, since PCG's first numbers are similar for neighbouring states.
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
    /// Creates a generator from a seed.
    pub fn new(seed: u64) -> Self {
        Position { seed, drawn: 0 }.into()
    }

    /// Returns a new generator, whose sequence depends on this one's position and on `key`. This
    /// generator doesn't advance.
    #[must_use]
    pub fn fork(&self, key: u64) -> Self {
        let Position { seed, drawn } = self.position;
        Self::new(xxh3_64([seed, drawn, key].map(u64::to_le_bytes).as_flattened()))
    }

    /// Returns 32 random bits.
    #[doc(alias = "next_u32", alias = "randi")]
    pub fn bits(&mut self) -> u32 {
        self.position.drawn = self.position.drawn.wrapping_add(1);
        self.generator.next_u32()
    }

    /// Returns an integer in `range`, or the range's start if it is empty.
    #[doc(alias = "random_range", alias = "gen_range", alias = "randi_range")]
    pub fn int(&mut self, range: Range<i32>) -> i32 {
        range.start.wrapping_add_unsigned(self.below(range.len()) as u32)
    }

    /// Returns a float in `range`, or the range's start if it is empty.
    #[doc(alias = "randf", alias = "randf_range")]
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        let unit = f64::from(self.bits()) / (1u64 << 32) as f64;
        let (start, end) = (f64::from(range.start), f64::from(range.end));
        let number = (start + (end - start) * unit) as f32;
        // Rounding can produce the range's end, which is excluded.
        if range.contains(&number) { number } else { range.start }
    }

    /// Returns `true` with the given probability, from 0 to 1.
    #[doc(alias = "random_bool", alias = "gen_bool")]
    pub fn chance(&mut self, probability: f32) -> bool {
        self.float(0.0..1.0) < probability
    }

    /// Returns a random element of `items`, or `None` if it is empty.
    #[doc(alias = "choose", alias = "pick_random")]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Returns a number below `limit`. Using 64 bits leaves no bias that a game could notice, and
    /// advances the generator equally for every `limit`.
    fn below(&mut self, limit: usize) -> usize {
        let bits = u128::from(self.bits()) << 32 | u128::from(self.bits());
        ((bits * limit as u128) >> 64) as usize
    }
}
