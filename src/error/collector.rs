//! Gathers errors while a tick goes on.

use std::mem;

use super::Error;

/// The errors of one call. A handler that fails for each of a million events mustn't fill memory.
#[derive(Default)]
pub struct Errors {
    kept: Vec<Error>,
    more: usize,
    halting: bool,
}

impl Errors {
    #[cold]
    pub fn push(&mut self, error: Error) {
        // How fast another thread reads mustn't change the game.
        self.halting |= !matches!(error, Error::StalledReceiver { .. });
        self.note(error);
    }

    /// For an error that is no part of the game.
    pub fn note(&mut self, error: Error) {
        if self.kept.len() < 16 {
            self.kept.push(error);
        } else {
            self.more += 1;
        }
    }

    /// Takes over errors from an earlier call, which don't stop this one.
    #[inline]
    pub fn absorb(&mut self, earlier: &mut Self) {
        if !earlier.kept.is_empty() {
            let (halting, earlier) = (self.halting, mem::take(earlier));
            earlier.kept.into_iter().for_each(|error| self.push(error));
            (self.more, self.halting) = (self.more + earlier.more, halting);
        }
    }

    /// Whether later subsystems must wait.
    #[inline]
    pub fn halts_tick(&self) -> bool {
        self.halting
    }

    #[inline]
    pub fn take(&mut self) -> Result<(), Error> {
        if self.kept.is_empty() {
            return Ok(());
        }
        match mem::take(self) {
            Self { mut kept, .. } if kept.len() == 1 => Err(kept.remove(0)),
            Self { kept, more, .. } => Err(Error::Several { errors: kept, more }),
        }
    }
}
