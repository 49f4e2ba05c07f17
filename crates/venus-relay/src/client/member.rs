//! A room's member, as a game sees it.

use crate::wire::{Lobby, Profile};

/// One machine in a room, with its players, or a spectator.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Where to send its packets: the lowest of its seats, or 4 to 11 for a spectator. This never
    /// changes while the member stays, but a later member may get the same.
    pub address: u8,
    /// The seats of its players, counted from 0. A spectator has none.
    pub players: Vec<u8>,
    /// The name that it gave, which may be empty.
    pub name: String,
    /// Whether it is ready to play.
    pub is_ready: bool,
    /// False while its seats are reserved for its return.
    pub is_connected: bool,
    /// Whether it may start the game. The host is the earliest member that is a connected and ready
    /// player.
    pub is_host: bool,
}

impl Member {
    pub(super) fn new(profile: &Profile, lobby: &Lobby) -> Self {
        let Profile { address, players, name, is_ready, is_connected } = profile.clone();
        let is_host = lobby.host == Some(address);
        Self { address, players, name, is_ready, is_connected, is_host }
    }
}
