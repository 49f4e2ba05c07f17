//! Whether the relay still answers, and how fast.
//!
//! Its clock runs only while the room is polled. A game that pauses sends no pings, so it must not
//! blame the silence on the relay.

use std::time::Duration;

use web_time::Instant;

/// The most that the time between two polls counts for.
const LONGEST_STEP: Duration = Duration::from_millis(100);
const QUIET_PING_PERIOD: Duration = Duration::from_millis(100);
/// Packets show that the relay is there, but the round trip must still be measured.
const BUSY_PING_PERIOD: Duration = Duration::from_secs(1);
const DOUBTFUL_SILENCE: Duration = Duration::from_millis(400);
const FATAL_SILENCE: Duration = Duration::from_secs(5);

pub struct Heartbeat {
    polled_at: Instant,
    clock: Duration,
    last_message: Duration,
    last_packet: Duration,
    last_ping: Option<Duration>,
    round_trip: Option<Duration>,
}

impl Heartbeat {
    pub fn new(now: Instant) -> Self {
        Self {
            polled_at: now,
            clock: Duration::ZERO,
            last_message: Duration::ZERO,
            last_packet: Duration::ZERO,
            last_ping: None,
            round_trip: None,
        }
    }

    pub fn advance(&mut self, now: Instant, got_control: bool, got_packets: bool) {
        self.clock += (now - self.polled_at).min(LONGEST_STEP);
        self.polled_at = now;
        if got_control || got_packets {
            self.last_message = self.clock;
        }
        if got_packets {
            self.last_packet = self.clock;
        }
    }

    /// Returns the stamp of a ping to send, if one is due. Pongs don't put off the next ping, or a
    /// long round trip would look like silence.
    pub fn take_ping(&mut self) -> Option<u64> {
        let is_quiet = self.clock - self.last_packet >= QUIET_PING_PERIOD;
        let period = if is_quiet { QUIET_PING_PERIOD } else { BUSY_PING_PERIOD };
        if self.last_ping.is_some_and(|last| self.clock - last < period) {
            return None;
        }
        self.last_ping = Some(self.clock);
        Some(self.clock.as_micros() as u64)
    }

    pub fn receive_pong(&mut self, stamp: u64) {
        let sample = self.clock.saturating_sub(Duration::from_micros(stamp));
        self.round_trip = Some(self.round_trip.map_or(sample, |known| (known * 3 + sample) / 4));
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    pub fn is_fresh(&self) -> bool {
        self.clock - self.last_message < DOUBTFUL_SILENCE
    }

    pub fn is_dead(&self) -> bool {
        self.clock - self.last_message >= FATAL_SILENCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Polls every 10 ms, and returns the number of pings.
    fn poll(heartbeat: &mut Heartbeat, milliseconds: u32, got_packets: bool) -> usize {
        let pings = (0..milliseconds / 10).filter_map(|_| {
            heartbeat.advance(heartbeat.polled_at + Duration::from_millis(10), false, got_packets);
            heartbeat.take_ping()
        });
        pings.count()
    }

    #[test]
    fn silence_counts_only_while_the_room_is_polled() {
        let start = Instant::now();
        let mut heartbeat = Heartbeat::new(start);
        heartbeat.advance(start + Duration::from_secs(60), false, false);
        poll(&mut heartbeat, 290, false);
        assert!(heartbeat.is_fresh());
        poll(&mut heartbeat, 10, false);
        assert!(!heartbeat.is_fresh() && !heartbeat.is_dead());
        poll(&mut heartbeat, 4600, false);
        assert!(heartbeat.is_dead());
    }

    #[test]
    fn pings_are_rare_while_packets_arrive_and_measure_the_round_trip() {
        let mut heartbeat = Heartbeat::new(Instant::now());
        let stamp = heartbeat.take_ping().unwrap();
        poll(&mut heartbeat, 30, true);
        heartbeat.receive_pong(stamp);
        assert_eq!(heartbeat.round_trip(), Some(Duration::from_millis(30)));
        assert_eq!(poll(&mut heartbeat, 2000, true), 2);
        assert_eq!(poll(&mut heartbeat, 2000, false), 20);
    }
}
