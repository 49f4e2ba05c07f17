//! Measures how long each subsystem and drawer takes.

use std::time::Duration;

use super::Engine;
use crate::error::short_type_name;
use crate::schedule::{Instant, Timing};

/// # Timing
impl Engine {
    /// Turns timing on or off. Turning it on resets the measurements. In a browser it needs the feature
    /// `web-clock`, and stays off without it, because the standard library has no clock there.
    #[doc(alias = "profile")]
    pub fn set_timing(&mut self, on: bool) {
        let has_clock = cfg!(any(
            feature = "web-clock",
            not(all(target_family = "wasm", target_os = "unknown"))
        ));
        let timing = (on && has_clock).then(Timing::default);
        self.subsystems.set_timing(timing);
        self.drawers.set_timing(timing);
        self.commands.buffer.event_counts = on.then(Default::default);
    }

    /// Returns the name and timing of each subsystem and drawer, in schedule order. It is empty
    /// while timing is off.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Timing)> {
        self.subsystems.timings().chain(self.drawers.timings())
    }

    /// Returns how many events of each type were emitted since timing was turned on, whether or not
    /// anything received them.
    pub fn event_counts(&self) -> impl Iterator<Item = (String, u64)> {
        self.commands
            .buffer
            .event_counts
            .iter()
            .flatten()
            .map(|(name, &count)| (short_type_name(name), count))
    }

    /// Flushes the command queue, and adds the time that takes to the subsystem that filled it.
    #[cold]
    pub(super) fn flush_timed(&mut self, position: usize) {
        let handler_time = |engine: &Self| -> Duration {
            engine.subsystems.timings().map(|(_, timing)| timing.handlers).sum()
        };
        let (before, start) = (handler_time(self), Instant::now());
        self.flush();
        let queue_time = start.elapsed().saturating_sub(handler_time(self) - before);
        if let Some(timing) = &mut self.subsystems.entries[position].timing {
            timing.runs += 1;
            timing.queue += queue_time;
        }
    }
}
