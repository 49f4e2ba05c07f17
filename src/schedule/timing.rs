//! Where a tick's time goes.

use std::time::{Duration, Instant};

/// The time that one subsystem or drawer has taken since
/// [`Engine::set_timing`](crate::Engine::set_timing) switched timing on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The ticks, or frames, that it ran in.
    pub runs: u64,
    /// In `begin`, `step` or `draw`, and `end`.
    pub steps: Duration,
    /// In its own handlers, whoever sent the events.
    pub handlers: Duration,
    /// In letting what it queued take effect, all handlers aside.
    pub queue: Duration,
}

impl Timing {
    /// All three times together.
    pub fn total(&self) -> Duration {
        self.steps + self.handlers + self.queue
    }
}

/// Runs `work`, and adds its time to a part of `timing`, if there is one.
#[inline(always)]
pub fn timed<R>(
    timing: &mut Option<Timing>,
    part: impl FnOnce(&mut Timing) -> &mut Duration,
    work: impl FnOnce() -> R,
) -> R {
    let start = timing.is_some().then(Instant::now);
    let outcome = work();
    if let (Some(timing), Some(start)) = (timing, start) {
        *part(timing) += start.elapsed();
    }
    outcome
}
