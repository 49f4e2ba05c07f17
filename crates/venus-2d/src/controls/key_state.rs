//! The state of one key, which buffers its presses between frames and ticks.

use super::input::PRESS_THRESHOLD;

/// A longer buffer would only play back stale presses after a pause.
const MAX_PENDING_PRESSES: u8 = 3;

/// This is below the threshold of a press, so that a trembling stick doesn't press again and again.
const RELEASE_THRESHOLD: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default)]
pub struct KeyState {
    pub is_down: bool,
    /// Whether the key was down for the last tick.
    pub was_sampled_down: bool,
    /// How far the key is pressed, from 0 to 1.
    value: f32,
    /// The number of presses that no tick has received yet.
    pending_presses: u8,
    /// Whether the game loop took this press. Ticks then see the key as up until it is pressed again.
    is_taken: bool,
}

impl KeyState {
    pub fn set(&mut self, value: f32) {
        self.value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        let is_down = self.value >= if self.is_down { RELEASE_THRESHOLD } else { PRESS_THRESHOLD };
        if is_down && !self.is_down {
            self.pending_presses = MAX_PENDING_PRESSES.min(self.pending_presses + 1);
        }
        self.is_down = is_down;
        self.is_taken &= is_down;
    }

    pub fn has_press(&self) -> bool {
        self.pending_presses > 0
    }

    /// Hides the pending presses, and the present one, from ticks.
    pub fn take(&mut self) {
        self.pending_presses = 0;
        self.is_taken = self.is_down;
    }

    pub fn is_being_released(&self) -> bool {
        self.was_sampled_down && (!self.is_down || self.is_taken)
    }

    /// Advances by one tick. If `must_wait` is true, a pending press is kept for a later tick.
    pub fn sample(&mut self, must_wait: bool) {
        if self.pending_presses == 0 {
            self.was_sampled_down = self.is_down && !self.is_taken;
        } else if self.was_sampled_down || must_wait {
            self.was_sampled_down = false;
        } else {
            self.was_sampled_down = true;
            self.pending_presses -= 1;
        }
    }

    pub fn sampled_strength(&self) -> f32 {
        let is_partial = self.value > 0.0 && self.value < 1.0;
        if is_partial && !self.is_taken { self.value } else { self.was_sampled_down.into() }
    }
}
