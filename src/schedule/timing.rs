//! Measures the time that each subsystem takes.

use std::time::Duration;
#[cfg(not(all(feature = "web-clock", target_family = "wasm")))]
pub use std::time::Instant;

#[cfg(all(feature = "web-clock", target_family = "wasm"))]
pub use web_time::Instant;

/// The time that one subsystem or drawer has taken since
/// [`Engine::set_timing`](crate::Engine::set_timing) switched timing on.
#[doc(alias("profiling", "diagnostics"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The number of ticks or frames in which it ran.
    pub runs: u64,
    /// The time spent in `begin`, `step` or `draw`, and `end`.
    pub steps: Duration,
    /// The time spent in its own handlers and hooks, whichever subsystem triggered them.
    pub handlers: Duration,
    /// The time spent flushing what it queued, excluding the time in any handlers.
    pub queue: Duration,
}

impl Timing {
    /// Returns the sum of the three times.
    pub fn total(&self) -> Duration {
        self.steps + self.handlers + self.queue
    }
}

/// Calls `run`. If timing is on, adds the elapsed time to the field that `part` selects.
#[inline(always)]
pub fn timed<R>(
    timing: &mut Option<Timing>,
    part: impl FnOnce(&mut Timing) -> &mut Duration,
    run: impl FnOnce() -> R,
) -> R {
    let start = timing.is_some().then(Instant::now);
    let result = run();
    if let (Some(timing), Some(start)) = (timing, start) {
        *part(timing) += start.elapsed();
    }
    result
}
