//! When to try to reconnect, and when to give up.

use std::time::Duration;

use web_time::Instant;

const FIRST_WAIT: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(30);
/// A game that was suspended has used up its time without trying.
const FEWEST_FAILURES: u32 = 4;

#[derive(Default)]
pub struct Backoff {
    first_failure: Option<Instant>,
    failures: u32,
}

impl Backoff {
    /// Counts a failure. Returns when to try again, or `None` to give up.
    pub fn fail(&mut self, now: Instant) -> Option<Instant> {
        let since = *self.first_failure.get_or_insert(now);
        let wait = (FIRST_WAIT * 2u32.pow(self.failures.min(8))).min(LONGEST_WAIT);
        self.failures += 1;
        (now - since < PATIENCE || self.failures < FEWEST_FAILURES).then(|| now + wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_slow_down_and_end_after_half_a_minute() {
        let (mut backoff, start) = (Backoff::default(), Instant::now());
        let attempts = std::iter::successors(Some(start), |&now| backoff.fail(now));
        let times = Vec::from_iter(attempts.take(100).map(|at| (at - start).as_millis()));
        assert_eq!(times[..4], [0, 50, 150, 350]);
        assert!(times.len() < 25 && (30_000..32_000).contains(times.last().unwrap()), "{times:?}");
    }

    #[test]
    fn a_game_that_was_suspended_still_tries() {
        let (mut backoff, start) = (Backoff::default(), Instant::now());
        backoff.fail(start);
        assert!(backoff.fail(start + 10 * PATIENCE).is_some());
    }
}
