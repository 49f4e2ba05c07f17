//! A token bucket: a steady rate with room for a burst.

use std::time::{Duration, Instant};

pub struct Bucket {
    per_second: f64,
    capacity: f64,
    /// Negative after spending more than there was.
    tokens: f64,
    filled_at: Instant,
}

impl Bucket {
    pub fn new(per_second: f64, capacity: f64, now: Instant) -> Self {
        Self { per_second, capacity, tokens: capacity, filled_at: now }
    }

    /// Creates a bucket for a connection's traffic, which holds two seconds' worth.
    pub fn for_traffic(per_second: usize) -> Self {
        Self::new(per_second as f64, 2.0 * per_second as f64, Instant::now())
    }

    pub fn spend(&mut self, tokens: usize, now: Instant) {
        self.tokens = self.tokens_at(now) - tokens as f64;
        self.filled_at = now;
    }

    /// Returns the time until there is a token, or `None` if there is one now.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        let missing = 1.0 - self.tokens_at(now);
        (missing > 0.0).then(|| Duration::from_secs_f64(missing / self.per_second))
    }

    fn tokens_at(&self, now: Instant) -> f64 {
        (self.tokens + (now - self.filled_at).as_secs_f64() * self.per_second).min(self.capacity)
    }
}
