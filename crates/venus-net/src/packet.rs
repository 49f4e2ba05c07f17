//! What sides send each other. Each packet has its sender's whole status, so any may be lost.

use serde::{Deserialize, Serialize};
use venus_ecs::anyhow::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::desync::Check;
use crate::event::Mismatch;
use crate::fingerprint::Fingerprint;
use crate::roster::{Frame, Incarnation, Row};
use crate::seats::Seats;
use crate::transfer::{Chunk, Receipt};

/// Change this whenever the packets change, so that those of other versions are dropped.
const SEED: u64 = u64::from_le_bytes(*b"venusnt2");
/// macOS sends no datagram above 9,216 bytes. Only a packet with a fingerprint comes near this.
const MAX_PACKET_BYTES: usize = 8 << 10;
/// With a header, this stays within 1,280 bytes, which no route fragments.
pub const MAX_PAYLOAD_BYTES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Packet {
    pub from: Incarnation,
    /// The sender's players. A spectator has none.
    pub seats: Seats,
    /// The receiver's session, once the sender has accepted it.
    pub to: Option<u32>,
    /// This is sent until the receiver has accepted the sender.
    pub fingerprint: Option<Fingerprint>,
    /// A session at the receiver's address that the sender has refused, and why.
    pub refusal: Option<(u32, Mismatch)>,
    pub sequence: u64,
    /// The sender's clock, in milliseconds.
    pub clock: u32,
    /// The receiver's last `clock`, plus the time since that arrived.
    pub echo: Option<u32>,
    pub status: Status,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// It has no game, and waits for its spectators.
    #[default]
    Unready,
    /// It has no game. It will begin one with the others, or fetch a running one.
    Waiting,
    /// It runs the rows that one member sends, as a spectator or until it is admitted.
    Following,
    /// It is a member.
    Playing,
}

/// What the sender wants from the receiver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Request {
    #[default]
    Nothing,
    Checkpoint(Receipt),
    Rows,
    /// It wants rows, and to be admitted.
    Seat,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub role: Role,
    pub game: u32,
    pub confirmed: u64,
    pub current: u64,
    /// The players of the members that the sender goes on with.
    pub trusted: Seats,
    /// The players of the members that the sender wants to drop.
    pub suspects: Seats,
    pub checks: Vec<Check>,
    pub request: Request,
    /// Whether the sender has disconnected the receiver for good.
    pub has_dropped_you: bool,
    pub is_leaving: bool,
}

/// Frames and rows come with the tick of the first one.
#[derive(Serialize, Deserialize)]
pub enum Payload {
    Nothing,
    Frames(u64, Vec<Frame>),
    Rows(u64, Vec<Row>),
    Chunk(Chunk),
}

impl Packet {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_stdvec(self)?;
        bytes.extend(xxh3_64_with_seed(&bytes, SEED).to_le_bytes());
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (body, hash) = bytes.split_last_chunk().filter(|_| bytes.len() <= MAX_PACKET_BYTES)?;
        let is_intact = xxh3_64_with_seed(body, SEED).to_le_bytes() == *hash;
        if is_intact { postcard::from_bytes(body).ok() } else { None }
    }
}
