//! What has arrived from the relay. It is bounded, since a browser fills it even while a hidden tab's
//! game doesn't run.

use std::collections::VecDeque;

use crate::batch;
use crate::wire::{Reason, ToClient};

const MAX_PACKETS: usize = 4096;
const MAX_BYTES: usize = 1024 * 1024;

#[derive(Default)]
pub struct Inbox {
    packets: VecDeque<(u8, Vec<u8>)>,
    bytes: usize,
    pub news: News,
}

/// What has happened on the current connection since the last poll.
#[derive(Default)]
pub struct News {
    pub controls: Vec<ToClient>,
    pub got_packets: bool,
    /// Why the connection has ended.
    pub failure: Option<String>,
}

impl Inbox {
    pub fn push_text(&mut self, text: &str) {
        let unreadable = ToClient::Goodbye { reason: Reason::BadMessage };
        serde_json::from_str(text).unwrap_or(unreadable).supersede(&mut self.news.controls);
    }

    pub fn push_batch(&mut self, batch: &[u8]) {
        self.news.got_packets = true;
        for (sender, packet) in batch::packets(batch) {
            self.bytes += packet.len();
            self.packets.push_back((sender, packet.to_vec()));
            while self.packets.len() > MAX_PACKETS || self.bytes > MAX_BYTES {
                self.pop_packet();
            }
        }
    }

    pub fn fail(&mut self, reason: impl ToString) {
        self.news.failure.get_or_insert_with(|| reason.to_string());
    }

    pub fn pop_packet(&mut self) -> Option<(u8, Vec<u8>)> {
        self.packets.pop_front().inspect(|(_, packet)| self.bytes -= packet.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_inbox_drops_its_oldest_packets() {
        for (size, kept) in [(0, MAX_PACKETS), (8192, MAX_BYTES / 8192)] {
            let (mut inbox, mut bytes) = (Inbox::default(), Vec::new());
            for sender in [vec![0; 10], vec![1; kept]].concat() {
                batch::push(&mut bytes, usize::MAX, sender, &vec![0; size]);
            }
            inbox.push_batch(&bytes);
            let senders = std::iter::from_fn(|| inbox.pop_packet()).map(|(sender, _)| sender);
            assert_eq!(Vec::from_iter(senders), vec![1; kept]);
        }
    }
}
