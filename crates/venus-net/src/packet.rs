//! The envelope around each ggrs message. It identifies the game and the session. Its hash keeps
//! corrupt data away from ggrs, which can panic on a message that it didn't write.

use ggrs::Message;
use serde::{Deserialize, Serialize};
use venus_ecs::Engine;
use venus_ecs::anyhow::{Context, Result};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::event::Mismatch;
use crate::settings::SharedSettings;

/// Change this whenever the envelope or ggrs's messages change, so that the packets of other
/// versions are dropped.
const SEED: u64 = u64::from_le_bytes(*b"venusnt1");
/// This exceeds the largest message that ggrs writes: 129 ticks of four inputs, for a spectator.
const MAX_PACKET_BYTES: usize = 24 << 10;

/// Hashes of everything that must be the same for all peers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fingerprint {
    components: u32,
    shared: u32,
    state: u32,
}

impl Fingerprint {
    pub fn of(engine: &Engine, shared: &SharedSettings) -> Result<Self> {
        let types: Vec<_> =
            engine.types().into_iter().map(|info| (info.name, info.version)).collect();
        Ok(Self {
            components: xxh3_64(&postcard::to_stdvec(&types)?) as u32,
            shared: xxh3_64(&postcard::to_stdvec(shared)?) as u32,
            state: engine
                .checksum()
                .context("peers compare saves, so the world must be saveable")?
                as u32,
        })
    }

    pub fn mismatch(&self, other: &Self) -> Option<Mismatch> {
        if self.components != other.components {
            Some(Mismatch::Components)
        } else if self.shared != other.shared {
            Some(Mismatch::Settings)
        } else if self.state != other.state {
            Some(Mismatch::State)
        } else {
            None
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Packet {
    pub fingerprint: Fingerprint,
    /// The sender's number, unless it is a spectator.
    pub player: Option<u8>,
    /// The sender's nonce. It is random for each session, so that a later session at the same
    /// address isn't mistaken for this one.
    pub from: u32,
    /// The receiver's nonce, once the sender knows it.
    pub to: Option<u32>,
    /// One bit for each player that the sender still counts as connected.
    pub present: u8,
    /// The latest tick from which the sender could resume with only those players. A
    /// spectator has no vote on that, and sends the number of frames that it has run with them.
    pub resume_tick: u64,
    /// This is `None` in the reply to a peer that is refused.
    pub message: Option<Message>,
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
