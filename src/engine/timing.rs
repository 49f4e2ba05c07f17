//! Finding the slow subsystem.

use std::time::{Duration, Instant};

use super::Engine;
use crate::error::short_type_name;
use crate::schedule::Timing;

/// # Timing
impl Engine {
    /// Switches timing on, from zero, or off. A browser gives std no clock, so there it stays off.
    pub fn set_timing(&mut self, on: bool) {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let timing = (on && has_clock).then(Timing::default);
        self.subsystems.set_timing(timing);
        self.drawers.set_timing(timing);
        self.commands.buffer.event_counts = on.then(Default::default);
    }

    /// Each subsystem's and drawer's name and time, in their order. Empty while timing is off.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Timing)> {
        self.subsystems.timings().chain(self.drawers.timings())
    }

    /// How many events of each type there have been since timing was switched on, heard or not.
    pub fn event_counts(&self) -> impl Iterator<Item = (String, u64)> {
        self.commands
            .buffer
            .event_counts
            .iter()
            .flatten()
            .map(|(name, &count)| (short_type_name(name), count))
    }

    /// Empties the queue, and charges that to the subsystem that filled it.
    #[cold]
    pub(super) fn flush_timed(&mut self, position: usize) {
        let in_handlers = |engine: &Self| -> Duration {
            engine.subsystems.timings().map(|(_, timing)| timing.handlers).sum()
        };
        let (before, start) = (in_handlers(self), Instant::now());
        self.flush();
        let own = start.elapsed().saturating_sub(in_handlers(self) - before);
        if let Some(timing) = &mut self.subsystems.entries[position].timing {
            timing.runs += 1;
            timing.queue += own;
        }
    }
}
