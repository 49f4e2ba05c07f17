//! Sends bytes that are too many for one packet, over a link that loses and reorders.
//!
//! The receiver repeats a receipt for the chunks that it has. The sender sends those that are missing
//! within a window, each again if it hasn't arrived after a round trip.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const CHUNK_BYTES: usize = 1000;
const WINDOW: u32 = u128::BITS;

#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    /// A hash of the whole.
    id: u32,
    index: u32,
    count: u32,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    id: u32,
    /// All chunks before this one have arrived.
    next: u32,
    /// One bit for each chunk from `next` on.
    later: u128,
}

pub struct Upload {
    id: u32,
    bytes: Vec<u8>,
    /// When each chunk was last sent.
    sent_at: Vec<f64>,
}

impl Upload {
    pub fn new(bytes: Vec<u8>) -> Self {
        let sent_at = vec![f64::NEG_INFINITY; bytes.len().div_ceil(CHUNK_BYTES)];
        Self { id: xxh3_64(&bytes) as u32, bytes, sent_at }
    }

    /// Returns at most `limit` chunks to send now. Times are in seconds.
    pub fn due(
        &mut self,
        receipt: Receipt,
        now: f64,
        resend_after: f64,
        limit: usize,
    ) -> Vec<Chunk> {
        let Receipt { next, later, .. } =
            if receipt.id == self.id { receipt } else { Receipt::default() };
        let (count, mut chunks) = (self.sent_at.len() as u32, Vec::new());
        for index in next..count.min(next.saturating_add(WINDOW)) {
            let sent_at = &mut self.sent_at[index as usize];
            if later >> (index - next) & 1 == 0
                && now - *sent_at > resend_after
                && chunks.len() < limit
            {
                *sent_at = now;
                let rest = &self.bytes[index as usize * CHUNK_BYTES..];
                let bytes = rest[..rest.len().min(CHUNK_BYTES)].to_vec();
                chunks.push(Chunk { id: self.id, index, count, bytes });
            }
        }
        chunks
    }
}

#[derive(Default)]
pub struct Download {
    id: u32,
    count: u32,
    next: u32,
    bytes: Vec<u8>,
    later: BTreeMap<u32, Vec<u8>>,
}

impl Download {
    pub fn add(&mut self, Chunk { id, index, count, bytes }: Chunk) {
        if (id, count) != (self.id, self.count) {
            *self = Self { id, count, ..Self::default() };
        }
        if index < count && index.checked_sub(self.next).is_some_and(|ahead| ahead < WINDOW) {
            self.later.insert(index, bytes);
        }
        while let Some(bytes) = self.later.remove(&self.next) {
            self.bytes.extend(bytes);
            self.next += 1;
        }
    }

    pub fn receipt(&self) -> Receipt {
        let later = self.later.keys().map(|index| 1 << (index - self.next)).sum();
        Receipt { id: self.id, next: self.next, later }
    }

    /// Returns a size that the whole is known to reach.
    pub fn least_size(&self) -> usize {
        let announced = (self.count.saturating_sub(1) as usize).saturating_mul(CHUNK_BYTES);
        announced.max(self.bytes.len())
    }

    /// Returns the whole, once it has arrived.
    pub fn finished(&self) -> Option<&[u8]> {
        (self.count > 0 && self.next == self.count).then_some(&self.bytes)
    }
}
