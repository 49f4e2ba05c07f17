//! The keyboard and the mouse, between frames and ticks.

use std::collections::BTreeMap;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::{Bindings, Input, Key};

/// More would only play back stale taps after a pause.
const MOST_WAITING_TAPS: u8 = 3;

#[derive(Clone, Copy, Debug, Default)]
struct State {
    is_down: bool,
    /// Presses that no tick has seen.
    waiting: u8,
    /// What the last tick saw.
    seen_down: bool,
}

/// The keyboard and the mouse. A back end tells it what happens, and it hands that to ticks so that
/// each press is seen by exactly one, however many a frame has. It is no part of the world.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    keys: BTreeMap<Key, State>,
    /// The mouse, in the world.
    pub pointer: Vec2,
}

impl Devices {
    /// With nothing down.
    pub fn new() -> Self {
        Self::default()
    }

    /// The key has gone down. A keyboard's repeats change nothing.
    pub fn press(&mut self, key: Key) {
        let state = self.keys.entry(key).or_default();
        if !std::mem::replace(&mut state.is_down, true) {
            state.waiting = MOST_WAITING_TAPS.min(state.waiting + 1);
        }
    }

    /// The key has come up.
    pub fn release(&mut self, key: Key) {
        self.keys.entry(key).or_default().is_down = false;
    }

    /// The window has lost focus, and won't hear of keys that come up.
    pub fn release_all(&mut self) {
        self.keys.values_mut().for_each(|state| state.is_down = false);
    }

    /// Whether the key is down just now: for the loop's own keys, such as one that rewinds.
    pub fn is_down(&self, key: Key) -> bool {
        self.keys.get(&key).is_some_and(|state| state.is_down)
    }

    /// Takes a press that no tick has seen: for the loop's own keys, such as one that saves.
    pub fn take_press(&mut self, key: Key) -> bool {
        let state = self.keys.entry(key).or_default();
        std::mem::take(&mut state.waiting) > 0
    }

    /// Takes any press that no tick has seen: to ask for a new binding.
    pub fn take_any_press(&mut self) -> Option<Key> {
        let (&key, _) = self.keys.iter().find(|(_, state)| state.waiting > 0)?;
        self.take_press(key).then_some(key)
    }

    /// Sends each of the first `players` an input for the next tick. Call it once before each.
    pub fn feed(&mut self, engine: &mut Engine, players: u8) -> Result<()> {
        let inputs = self.sample(engine, players)?;
        inputs.into_iter().zip(0..).for_each(|(input, player)| input.send(engine, player));
        Ok(())
    }

    /// Like [`feed`](Self::feed), but returns the inputs: to send them over a network.
    pub fn sample(&mut self, engine: &Engine, players: u8) -> Result<Vec<Input>> {
        // A tick must see an action up between two presses, even if they are of two of its keys.
        let mut deferred = Vec::new();
        for player in 0..players {
            let is_leaving = |key: &Key| {
                self.keys.get(key).is_some_and(|state| state.seen_down && !state.is_down)
            };
            deferred.extend(
                Bindings::of(engine, player)?
                    .filter(|(_, keys)| keys.iter().any(is_leaving))
                    .flat_map(|(_, keys)| keys),
            );
        }
        for (key, State { is_down, waiting, seen_down }) in &mut self.keys {
            *seen_down =
                if *waiting > 0 { !*seen_down && !deferred.contains(&key) } else { *is_down };
            *waiting -= u8::from(*waiting > 0 && *seen_down);
        }
        let is_seen = |key: &Key| self.keys.get(key).is_some_and(|state| state.seen_down);
        let inputs = (0..players).map(|player| {
            let bits = Bindings::of(engine, player)?
                .enumerate()
                .map(|(bit, (_, keys))| u64::from(keys.iter().any(is_seen)) << bit);
            Ok(Input { actions: bits.sum(), pointer: self.pointer })
        });
        inputs.collect()
    }
}
