//! Limits how fast each address can try codes.

use std::collections::HashMap;
use std::time::Instant;

use super::bucket::Bucket;
use super::origin::Origin;

const GENERATION: usize = 16_384;

/// The buckets of the addresses that guessed last, in two generations. Forgetting the older one
/// bounds the table, and helps only somebody who has thousands of addresses anyway.
pub struct Guesses {
    per_minute: f64,
    newer: HashMap<Origin, Bucket>,
    older: HashMap<Origin, Bucket>,
}

impl Guesses {
    pub fn new(per_minute: usize) -> Self {
        Self { per_minute: per_minute as f64, newer: HashMap::new(), older: HashMap::new() }
    }

    pub fn are_used_up(&self, origin: Origin, now: Instant) -> bool {
        let bucket = self.newer.get(&origin).or_else(|| self.older.get(&origin));
        bucket.is_some_and(|bucket| bucket.wait(now).is_some())
    }

    pub fn spend(&mut self, origin: Origin, now: Instant) {
        let known = self.newer.remove(&origin).or_else(|| self.older.remove(&origin));
        let mut bucket =
            known.unwrap_or_else(|| Bucket::new(self.per_minute / 60.0, self.per_minute, now));
        bucket.spend(1, now);
        if self.newer.len() >= GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(origin, bucket);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;
    use std::time::Duration;

    use super::*;

    fn origin(number: u32) -> Origin {
        IpAddr::from(number.to_be_bytes()).into()
    }

    #[test]
    fn guesses_come_back_with_time_but_do_not_pile_up() {
        let (mut guesses, start) = (Guesses::new(2), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        for time in [0, 3600] {
            guesses.spend(origin(1), at(time));
            assert!(!guesses.are_used_up(origin(1), at(time)));
            guesses.spend(origin(1), at(time));
            assert!(guesses.are_used_up(origin(1), at(time + 29)));
            assert!(!guesses.are_used_up(origin(1), at(time + 31)));
        }
    }

    #[test]
    fn the_table_is_bounded_and_keeps_the_latest_addresses() {
        let (mut guesses, now) = (Guesses::new(1), Instant::now());
        let count = 3 * GENERATION as u32 + 5;
        for number in 0..count {
            guesses.spend(origin(number), now);
        }
        assert!(guesses.newer.len() + guesses.older.len() <= 2 * GENERATION);
        assert!(guesses.are_used_up(origin(count - GENERATION as u32), now));
        assert!(!guesses.are_used_up(origin(count), now));
    }
}
