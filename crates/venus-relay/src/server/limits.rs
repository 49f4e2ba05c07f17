//! What a relay allows.

use std::time::Duration;

use anyhow::{Result, ensure};

/// What a relay allows. Start from the defaults, and change the fields that matter.
///
/// ```
/// let mut limits = venus_relay::Limits::default();
/// limits.rooms = 50;
/// ```
///
/// An address here is an IPv4 address, or the first 64 bits of an IPv6 address.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of a message from a client: 32 KiB by default, and at least 1 KiB. A longer one ends
    /// the connection.
    pub message_bytes: usize,
    /// The messages that are read from a connection in a second: 240 by default. A burst may be
    /// twice as many. The rest wait in the network.
    pub messages_per_second: usize,
    /// The bytes that are read from a connection in a second: 1 MiB by default. A burst may be twice
    /// as many. The rest wait in the network.
    pub bytes_per_second: usize,
    /// The bytes of packets that may wait for a member: 128 KiB by default. More are dropped.
    pub queue_bytes: usize,
    /// The rooms that may exist at once: 1,000 by default.
    pub rooms: usize,
    /// The TCP connections that may be open at once: 4,096 by default. More are closed at once.
    pub connections: usize,
    /// The TCP connections from one address: 128 by default. Behind a proxy this is not counted.
    pub connections_per_address: usize,
    /// The wrong codes and new rooms that an address may try in a minute, or at once: 60 by
    /// default. After that it enters a room only with a valid key, until it has waited.
    pub guesses_per_minute: usize,
    /// The time to send a request's headers, and then again to say hello: 5 seconds by default.
    pub hello_timeout: Duration,
    /// The life of a connection that is not a WebSocket: 2 minutes by default.
    pub http_timeout: Duration,
    /// How long a client may send nothing, not even the answer to a ping: 20 seconds by default.
    pub idle_timeout: Duration,
    /// How long a write to a client may take: 10 seconds by default.
    pub write_timeout: Duration,
    /// How long a room with reserved seats is kept while nobody is connected: 30 seconds by default.
    pub empty_room_timeout: Duration,
    /// How long a player who is away keeps its seats from a newcomer who finds no others: 5 minutes by
    /// default.
    pub seat_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 32 * 1024,
            messages_per_second: 240,
            bytes_per_second: 1024 * 1024,
            queue_bytes: 128 * 1024,
            rooms: 1000,
            connections: 4096,
            connections_per_address: 128,
            guesses_per_minute: 60,
            hello_timeout: Duration::from_secs(5),
            http_timeout: Duration::from_secs(120),
            idle_timeout: Duration::from_secs(20),
            write_timeout: Duration::from_secs(10),
            empty_room_timeout: Duration::from_secs(30),
            seat_timeout: Duration::from_secs(300),
        }
    }
}

impl Limits {
    /// Checks that a relay with these limits can work. A relay does this when it starts.
    pub fn validate(&self) -> Result<()> {
        for (name, value, least) in [
            // A hello must fit.
            ("message_bytes", self.message_bytes, 1024),
            ("messages_per_second", self.messages_per_second, 1),
            ("bytes_per_second", self.bytes_per_second, 1024),
            ("queue_bytes", self.queue_bytes, 1024),
            ("rooms", self.rooms, 1),
            ("connections", self.connections, 1),
            ("connections_per_address", self.connections_per_address, 1),
            ("guesses_per_minute", self.guesses_per_minute, 1),
        ] {
            ensure!(value >= least, "the limit {name} is {value}: it must be at least {least}");
        }
        for (name, value) in [
            ("hello_timeout", self.hello_timeout),
            ("http_timeout", self.http_timeout),
            ("idle_timeout", self.idle_timeout),
            ("write_timeout", self.write_timeout),
            ("empty_room_timeout", self.empty_room_timeout),
            ("seat_timeout", self.seat_timeout),
        ] {
            // A far longer time would overflow the clock.
            ensure!(
                (Duration::from_millis(1)..=Duration::from_secs(365 * 86_400)).contains(&value),
                "the limit {name} is {value:?}: it must be between a millisecond and a year"
            );
        }
        Ok(())
    }
}
