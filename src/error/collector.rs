//! Collects the errors that occur during a tick.

use std::mem;

use super::Error;

/// A handler that fails for each of a million events must not fill memory.
const MAX_ERRORS: usize = 16;

/// The errors of one call to the engine.
#[derive(Default)]
pub struct Errors {
    errors: Vec<Error>,
    /// How many errors there were beyond `MAX_ERRORS`.
    more: usize,
    halts_tick: bool,
}

impl Errors {
    #[cold]
    pub fn push(&mut self, error: Error) {
        // The speed at which another thread reads a channel must not change the game.
        self.halts_tick |= !matches!(error, Error::StalledReceiver { .. });
        self.push_non_halting(error);
    }

    /// Adds an error that does not halt the tick, because it is not part of the game.
    pub fn push_non_halting(&mut self, error: Error) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        } else {
            self.more += 1;
        }
    }

    /// Takes the errors of an earlier call. They do not halt this tick.
    #[inline]
    pub fn absorb(&mut self, earlier: &mut Self) {
        if !earlier.errors.is_empty() {
            let (halts_tick, earlier) = (self.halts_tick, mem::take(earlier));
            for error in earlier.errors {
                self.push(error);
            }
            (self.more, self.halts_tick) = (self.more + earlier.more, halts_tick);
        }
    }

    /// Returns whether the remaining subsystems must be skipped in this tick.
    #[inline]
    pub fn halts_tick(&self) -> bool {
        self.halts_tick
    }

    #[inline]
    pub fn take(&mut self) -> Result<(), Error> {
        if self.errors.is_empty() {
            return Ok(());
        }
        match mem::take(self) {
            Self { mut errors, .. } if errors.len() == 1 => Err(errors.remove(0)),
            Self { errors, more, .. } => Err(Error::Several { errors, more }),
        }
    }
}
