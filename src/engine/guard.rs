//! Runs users' code: collects its errors, poisons the world if it panics, and then runs the work
//! that it queued with `after_tick`.

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use super::Engine;
use crate::commands::Origin;
use crate::error::{Error, Errors};

impl Engine {
    /// Like `guarded`, but fails if the world is poisoned, and returns the errors.
    #[inline]
    pub(super) fn run(&mut self, body: impl FnOnce(&mut Self)) -> Result<(), Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.guarded(body);
        self.errors.take()
    }

    /// Runs `body` and then the `after_tick` work. Their errors are left in `self.errors`.
    #[inline]
    pub(super) fn guarded<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        self.world.storage.untracked().follow_new_names();
        if let Some(log) = &mut self.commands.buffer.log {
            log.tick = self.world.ticks.wrapping_add((!self.in_after_tick).into());
            self.commands.buffer.set_sender(Origin::OUTSIDE);
        }
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let result = body(self);
            if !self.in_after_tick && !self.commands.after_tick.is_empty() {
                self.run_after_tick();
            }
            result
        }));
        result.unwrap_or_else(|payload| {
            self.poison();
            panic::resume_unwind(payload)
        })
    }

    #[cold]
    fn poison(&mut self) {
        self.world.poisoned = true;
        self.state.dt = 0.0;
        self.in_after_tick = false;
        self.over_event_limit = false;
        self.commands.clear();
        if let Some(recorder) = &mut self.recorder {
            recorder.keep_crashed_input();
        }
        self.errors = Errors::default();
    }

    /// Runs the `after_tick` callbacks. Those that they queue run in a loop, not recursively.
    fn run_after_tick(&mut self) {
        // These are set aside, or an `emit` inside a callback would return them as its own.
        let mut errors = mem::take(&mut self.errors);
        self.in_after_tick = true;
        let mut descendants = 0;
        while !self.commands.after_tick.is_empty() {
            for callback in mem::take(&mut self.commands.after_tick) {
                if let Err(cause) = callback(self) {
                    errors.push(Error::AfterTick { cause });
                }
            }
            descendants += self.commands.after_tick.len();
            if descendants > self.event_limit {
                self.commands.after_tick.clear();
                let event = "after_tick".to_owned();
                errors.push(Error::EventLimit { event, limit: self.event_limit });
            }
        }
        self.in_after_tick = false;
        self.errors = errors;
    }

    /// Calls `cleanup` after `body`, even if `body` panics.
    pub(super) fn finally<R>(
        &mut self,
        body: impl FnOnce(&mut Self) -> R,
        cleanup: impl FnOnce(&mut Self),
    ) -> R {
        let result = panic::catch_unwind(AssertUnwindSafe(|| body(self)));
        cleanup(self);
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
