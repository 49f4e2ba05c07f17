//! The envelope around each of ggrs's messages. It says which game the message is of, and its hash
//! keeps garbage from ggrs, which can panic on a message that it didn't write.

use ggrs::Message;
use serde::{Deserialize, Serialize};
use venus_ecs::Engine;
use venus_ecs::anyhow::{Context, Result};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::event::Mismatch;
use crate::settings::Terms;

/// It changes with the envelope or with ggrs's messages, so that other versions' packets are garbage.
const SEED: u64 = u64::from_le_bytes(*b"venusnt1");
/// Above the largest that ggrs writes: 129 ticks of four inputs, for a spectator.
const MOST_BYTES: usize = 24 << 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fingerprint {
    components: u32,
    terms: u32,
    state: u32,
}

impl Fingerprint {
    pub fn of(engine: &Engine, terms: &Terms) -> Result<Self> {
        let types: Vec<_> =
            engine.types().into_iter().map(|info| (info.name, info.version)).collect();
        Ok(Self {
            components: xxh3_64(&postcard::to_stdvec(&types)?) as u32,
            terms: xxh3_64(&postcard::to_stdvec(terms)?) as u32,
            state: engine
                .checksum()
                .context("peers compare saves, so the world must be one that saves")?
                as u32,
        })
    }

    pub fn mismatch(&self, other: &Self) -> Option<Mismatch> {
        [
            (self.components != other.components, Mismatch::Components),
            (self.terms != other.terms, Mismatch::Settings),
            (self.state != other.state, Mismatch::State),
        ]
        .into_iter()
        .find_map(|(differs, mismatch)| differs.then_some(mismatch))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Packet {
    pub fingerprint: Fingerprint,
    /// The sender's number, unless it is a spectator.
    pub player: Option<u8>,
    /// Random for each session, so that a later one at the same address isn't taken for this one.
    pub from: u32,
    pub to: Option<u32>,
    /// A bit for each player that the sender still plays with.
    pub present: u8,
    /// The latest tick from which the sender could go on with just those.
    pub offer: u64,
    /// `None` in the answer to a peer that is refused.
    pub message: Option<Message>,
}

impl Packet {
    pub fn seal(&self) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_stdvec(self)?;
        bytes.extend(xxh3_64_with_seed(&bytes, SEED).to_le_bytes());
        Ok(bytes)
    }

    pub fn open(bytes: &[u8]) -> Option<Self> {
        let (body, hash) = bytes.split_last_chunk().filter(|_| bytes.len() <= MOST_BYTES)?;
        let is_whole = xxh3_64_with_seed(body, SEED).to_le_bytes() == *hash;
        is_whole.then(|| postcard::from_bytes(body).ok())?
    }
}
