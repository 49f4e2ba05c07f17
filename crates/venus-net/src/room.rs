//! Playing in a relay's room.

use std::time::Duration;

use venus_ecs::prelude::*;
use venus_relay::Room;

use crate::event::Peer;
use crate::seats::{MAX_PLAYERS, Seats};
use crate::settings::{Contact, Settings};
use crate::transport::{Presence, Transport};

/// A relay gives its spectators the addresses after those of the players.
const MAX_SPECTATORS: usize = 8;
/// This leaves the time to reload a page.
const TIMEOUT: Duration = Duration::from_secs(15);
/// The room says who is there, so only a side that is stuck takes this long.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

impl Settings<u8> {
    /// Creates the settings for a game in a room, which is then the session's transport. Players
    /// [may join](Self::allow_joining), and the timeouts are 15 and 10 seconds. It needs the feature `relay`.
    ///
    /// # Errors
    ///
    /// Returns an error if the relay hasn't admitted this side yet.
    pub fn room(room: &Room) -> Result<Self> {
        let own = room.own().context("this side isn't in the room yet: wait for `has_started`")?;
        let players = (0..room.seats()).filter(|number| !own.players.contains(number));
        let mut contacts = Vec::from_iter(players.map(|number| Contact::player(number, number)));
        if !own.players.is_empty() {
            contacts.extend((0..MAX_SPECTATORS).map(|index| Contact {
                peer: Peer::Spectator(index),
                seats: Seats::NONE,
                address: (MAX_PLAYERS + index) as u8,
            }));
        }
        let settings = Self::new(own.players, room.seats().into(), contacts);
        Ok(settings.allow_joining(true).timeout(TIMEOUT).connect_timeout(CONNECT_TIMEOUT))
    }
}

impl Transport for Room {
    type Address = u8;

    fn send(&mut self, to: &u8, packet: &[u8]) {
        Room::send(self, *to, packet);
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        Room::receive(self)
    }

    fn flush(&mut self) {
        Room::flush(self);
    }

    fn __presence(&self, peer: &u8) -> Presence {
        match self.members().into_iter().find(|member| member.address == *peer) {
            _ if !self.is_connected() => Presence::Offline,
            Some(it) if it.is_connected && (it.is_ready || it.players.is_empty()) => {
                Presence::Here(Seats::of(it.players))
            }
            Some(it) => Presence::Away(Seats::of(it.players)),
            None => Presence::Gone,
        }
    }
}
