//! What waits to be written to one client. Adding to it never waits, so a slow client holds up
//! nobody else.

use std::sync::Mutex;

use axum::extract::ws::Message;
use tokio::sync::Notify;

use super::lock::lock;
use crate::batch;
use crate::wire::{ToClient, to_json};

/// A client receives nothing until a message is whole, so a long queue goes out in parts.
const MESSAGE_BYTES: usize = 16 * 1024;

pub struct Outbox {
    queue_bytes: usize,
    waiting: Mutex<Waiting>,
    changed: Notify,
}

#[derive(Default)]
pub struct Waiting {
    packets: Vec<u8>,
    controls: Vec<ToClient>,
    /// Where among the packets the lobby last changed. A member's first packet then follows the news
    /// of its arrival, and its last one precedes the news that it has left.
    controls_at: usize,
    needs_ping: bool,
}

impl Outbox {
    pub fn new(queue_bytes: usize) -> Self {
        Self { queue_bytes, waiting: Mutex::default(), changed: Notify::new() }
    }

    /// Adds a packet, or drops it if the queue is full.
    pub fn push_packet(&self, sender: u8, packet: &[u8]) {
        self.change(|waiting| batch::push(&mut waiting.packets, self.queue_bytes, sender, packet));
    }

    pub fn push_control(&self, message: ToClient) {
        self.change(|waiting| {
            if matches!(message, ToClient::Lobby(_) | ToClient::Goodbye { .. }) {
                waiting.controls_at = waiting.packets.len();
            }
            message.supersede(&mut waiting.controls);
        });
    }

    pub fn push_ping(&self) {
        self.change(|waiting| waiting.needs_ping = true);
    }

    fn change(&self, change: impl FnOnce(&mut Waiting)) {
        change(&mut lock(&self.waiting));
        self.changed.notify_one();
    }

    /// Waits for a change, and takes everything.
    pub async fn take(&self) -> Waiting {
        self.changed.notified().await;
        std::mem::take(&mut lock(&self.waiting))
    }
}

impl Waiting {
    pub fn has_goodbye(&self) -> bool {
        self.controls.iter().any(|message| matches!(message, ToClient::Goodbye { .. }))
    }

    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let binary = |packets| {
            batch::messages(packets, MESSAGE_BYTES).map(|bytes| Message::binary(bytes.to_vec()))
        };
        let (before, after) = self.packets.split_at(self.controls_at);
        binary(before)
            .chain(self.controls.iter().map(|message| Message::text(to_json(message))))
            .chain(binary(after))
            .chain(self.needs_ping.then(|| Message::Ping(Default::default())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_the_lobby_keeps_its_place_among_the_packets() {
        let outbox = Outbox::new(1024);
        outbox.push_packet(1, b"last");
        outbox.push_control(ToClient::Lobby(Default::default()));
        outbox.push_packet(2, b"first");
        let are_text = Vec::from_iter(
            lock(&outbox.waiting).messages().map(|it| matches!(it, Message::Text(_))),
        );
        assert_eq!(are_text, [false, true, false]);
    }
}
