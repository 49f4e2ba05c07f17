//! Buffers keyboard and mouse input between frames and ticks.

use std::collections::BTreeMap;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::{Bindings, Input, Key};

/// A longer buffer would only play back stale presses after a pause.
const MAX_PENDING_PRESSES: u8 = 3;

#[derive(Clone, Copy, Debug, Default)]
struct KeyState {
    is_down: bool,
    /// The number of presses that no tick has received yet.
    pending_presses: u8,
    /// Whether the key was down for the last tick.
    was_sampled_down: bool,
}

/// The state of the keyboard and the mouse. It is not part of the world.
///
/// A back end reports events to it, and it passes them on to ticks. Each press reaches exactly one
/// tick, however many ticks a frame has.
#[doc(alias("Keyboard", "Mouse"))]
#[derive(Clone, Debug, Default)]
pub struct Devices {
    keys: BTreeMap<Key, KeyState>,
    /// The mouse position, in world space.
    #[doc(alias("cursor", "mouse_position"))]
    pub pointer: Vec2,
}

impl Devices {
    /// Creates the state with no key down.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records that a key went down. The keyboard's auto-repeat has no effect.
    pub fn press(&mut self, key: Key) {
        let state = self.keys.entry(key).or_default();
        if !state.is_down {
            state.is_down = true;
            state.pending_presses = MAX_PENDING_PRESSES.min(state.pending_presses + 1);
        }
    }

    /// Records that a key was released.
    pub fn release(&mut self, key: Key) {
        self.keys.entry(key).or_default().is_down = false;
    }

    /// Releases every key. Call it when the window loses focus, because the window then receives no
    /// release events.
    pub fn release_all(&mut self) {
        for state in self.keys.values_mut() {
            state.is_down = false;
        }
    }

    /// Returns whether the key is down right now. Use it for keys that the game loop handles
    /// itself, such as a rewind key.
    pub fn is_down(&self, key: Key) -> bool {
        self.keys.get(&key).is_some_and(|state| state.is_down)
    }

    /// Consumes the key's pending presses, and returns whether there were any. Use it for keys that
    /// the game loop handles itself, such as a quick save key.
    pub fn take_press(&mut self, key: Key) -> bool {
        let state = self.keys.entry(key).or_default();
        std::mem::take(&mut state.pending_presses) > 0
    }

    /// Consumes and returns any key that has a pending press. Use it to ask the player for a new
    /// binding.
    pub fn take_any_press(&mut self) -> Option<Key> {
        let (&key, _) = self.keys.iter().find(|(_, state)| state.pending_presses > 0)?;
        self.take_press(key).then_some(key)
    }

    /// Sends the engine an [`Input`] for each of the first `players` players. Call it once before
    /// each tick.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn feed(&mut self, engine: &mut Engine, players: u8) -> Result<()> {
        let inputs = self.sample(engine, players)?;
        for (input, player) in inputs.into_iter().zip(0..) {
            input.send(engine, player);
        }
        Ok(())
    }

    /// Like [`feed`](Self::feed), but returns the inputs instead of sending them to the engine. Use
    /// it in a network game.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn sample(&mut self, engine: &Engine, players: u8) -> Result<Vec<Input>> {
        // An action must be up for one tick between two presses, even if they come from two
        // different keys. So while one of its keys is being released, presses of the others wait.
        let mut deferred = Vec::new();
        for player in 0..players {
            let is_being_released = |key: &Key| {
                self.keys.get(key).is_some_and(|state| state.was_sampled_down && !state.is_down)
            };
            deferred.extend(
                Bindings::of(engine, player)?
                    .filter(|(_, keys)| keys.iter().any(is_being_released))
                    .flat_map(|(_, keys)| keys),
            );
        }
        for (key, state) in &mut self.keys {
            if state.pending_presses == 0 {
                state.was_sampled_down = state.is_down;
            } else if state.was_sampled_down || deferred.contains(&key) {
                state.was_sampled_down = false;
            } else {
                state.was_sampled_down = true;
                state.pending_presses -= 1;
            }
        }
        let is_sampled_down =
            |key: &Key| self.keys.get(key).is_some_and(|state| state.was_sampled_down);
        let inputs = (0..players).map(|player| {
            let bits = Bindings::of(engine, player)?
                .enumerate()
                .map(|(bit, (_, keys))| u64::from(keys.iter().any(is_sampled_down)) << bit);
            Ok(Input { actions: bits.sum(), pointer: self.pointer })
        });
        inputs.collect()
    }
}
