//! What is known of one other side.

use std::collections::BTreeMap;
use std::time::Duration;

use web_time::Instant;

use crate::event::{Mismatch, Peer};
use crate::packet::{Role, Status};
use crate::roster::Incarnation;
use crate::seats::Seats;
use crate::transfer::Upload;
use crate::transport::Presence;

#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Heard,
    /// It has been quiet for a while, or hasn't connected yet.
    Unsure,
    /// The others needn't wait for it any longer.
    Silent,
}

pub struct Remote {
    pub peer: Peer,
    /// The players that the settings or the transport give it.
    pub seats: Seats,
    pub presence: Presence,
    /// This is known once a packet has been accepted.
    pub id: Option<Incarnation>,
    /// The checksum of the world that its session started with.
    pub initial_world: u64,
    /// Whether it has accepted this side.
    pub knows_us: bool,
    /// The session that this side refuses, and why.
    pub refusal: Option<(u32, Mismatch)>,
    pub reported_mismatch: Option<Mismatch>,
    /// These come from its newest packet.
    pub sequence: u64,
    pub status: Status,
    /// Its clock minus this side's, and its tick with this side's clock, when its last packet arrived.
    /// Taking only the newest packets would favour the fast ones.
    pub clock_offset: u32,
    pub progress: (u64, f64),
    /// By how many ticks this side has lately been ahead of it.
    pub lead: f32,
    /// How many of its stays in a row were short.
    pub short_stays: u8,
    /// This side doesn't admit it before this time.
    pub barred_until: f64,
    /// In seconds.
    pub round_trip: Option<f32>,
    pub last_heard: Instant,
    /// When its last packet arrived, or the transport last knew of it.
    pub last_seen: Instant,
    /// The seconds of this side's frames since its last packet arrived.
    pub quiet: f32,
    /// This side's clock when it last sent a packet.
    pub last_sent: f64,
    pub is_lagging: bool,
    pub is_disconnected: bool,
    pub is_owed_reply: bool,
    /// When a spectator last ran a tick, or had none to run.
    pub last_progress: Instant,
    pub stay: Stay,
}

/// What holds for one incarnation of the other side and one of this side.
#[derive(Default)]
pub struct Stay {
    pub upload: Option<Upload>,
    /// The tick of the command with which this side admits it.
    pub admission: Option<u64>,
    /// Its checksums that haven't been compared yet, by tick.
    pub checksums: BTreeMap<u64, u32>,
    pub is_desynced: bool,
}

impl Remote {
    pub fn new(peer: Peer, seats: Seats) -> Self {
        let now = Instant::now();
        Self {
            peer,
            seats,
            presence: Presence::Unknown,
            id: None,
            initial_world: 0,
            knows_us: false,
            refusal: None,
            reported_mismatch: None,
            sequence: 0,
            status: Status::default(),
            clock_offset: 0,
            progress: (0, 0.0),
            lead: 0.0,
            short_stays: 0,
            barred_until: 0.0,
            round_trip: None,
            last_heard: now,
            last_seen: now,
            quiet: 0.0,
            last_sent: f64::NEG_INFINITY,
            is_lagging: false,
            is_disconnected: false,
            is_owed_reply: false,
            last_progress: now,
            stay: Stay::default(),
        }
    }

    pub fn is_spectator(&self) -> bool {
        matches!(self.peer, Peer::Spectator(_))
    }

    /// Returns whether it has this role in this game.
    pub fn is(&self, role: Role, game: u32) -> bool {
        !self.is_disconnected && (self.status.role, self.status.game) == (role, game)
    }

    pub fn silence(&self) -> Duration {
        self.last_heard.elapsed()
    }

    /// Returns the seconds that one of its packets takes.
    pub fn latency(&self) -> f32 {
        self.round_trip.unwrap_or(0.0) / 2.0
    }
}
