//! The handle through which a game uses a room.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::error::RoomError;
use super::heartbeat::Heartbeat;
use super::member::Member;
use super::options::RoomOptions;
use super::url::RelayUrl;
use super::visit::Visit;

/// A place in a room of a relay: its lobby, and packets to and from its members.
///
/// ```no_run
/// use venus_relay::{Room, RoomOptions};
///
/// let room = Room::open("ws://127.0.0.1:7878", RoomOptions::join_or_create("friday"))?;
/// room.set_ready(true);
/// // In each frame:
/// room.update();
/// while let Some((sender, packet)) = room.receive() {
///     room.send(sender, &packet);
/// }
/// room.flush();
/// # anyhow::Ok(())
/// ```
///
/// No method blocks. A connection that fails is made again, for about 30 seconds. Clones share one
/// connection. Dropping the last one closes it, which natively waits up to 200 ms for the last
/// packets to get out. That is not [leaving](Self::leave): in a started game, the seats stay reserved.
#[derive(Clone)]
pub struct Room(Rc<RefCell<Visit>>);

impl Room {
    /// Starts to connect. The relay's URL begins with `ws://`, `wss://`, `http://` or `https://`, and
    /// may have a path. A bad URL or option is an error here, and the rest come from
    /// [`error`](Self::error).
    pub fn open(relay: &str, options: RoomOptions) -> Result<Self> {
        let url = RelayUrl::parse(relay)?;
        let (code, hello) = options.into_hello()?;
        Ok(Self(Rc::new(RefCell::new(Visit::new(url, code, hello)))))
    }

    /// Polls the socket, reconnects and flushes. Call this once a frame; more often is harmless.
    pub fn update(&self) {
        let mut visit = self.0.borrow_mut();
        visit.poll();
        visit.flush();
    }

    /// Returns the room's code. A new room's code may change until this client is admitted.
    pub fn code(&self) -> String {
        self.0.borrow().code.clone()
    }

    /// Returns why the room has stopped for good. Leaving is not an error.
    pub fn error(&self) -> Option<RoomError> {
        self.0.borrow().error.clone()
    }

    /// Returns whether this client is admitted, and has received something from the relay within the
    /// last 400 ms. A gap between two polls counts for at most 100 ms of that.
    pub fn is_connected(&self) -> bool {
        self.0.borrow().heartbeat().is_some_and(Heartbeat::is_fresh)
    }

    /// Returns the smoothed round trip to the relay, which includes the wait for the next poll.
    pub fn ping(&self) -> Option<Duration> {
        self.0.borrow().heartbeat()?.round_trip()
    }

    /// Returns this member's secret. Store it, and give it to [`RoomOptions::keys`] to come back.
    pub fn key(&self) -> Option<String> {
        let visit = self.0.borrow();
        visit.identity.as_ref().filter(|_| !visit.has_left()).map(|own| own.key.clone())
    }

    /// Returns the number of seats. Until this client is admitted, that is the number in its options.
    pub fn seats(&self) -> u8 {
        self.0.borrow().lobby.seats
    }

    /// Returns the members as last reported, in order of arrival. There are none until this client is
    /// admitted, or after it leaves.
    pub fn members(&self) -> Vec<Member> {
        let visit = self.0.borrow();
        let profiles = visit.lobby.members.iter().filter(|_| !visit.has_left());
        profiles.map(|profile| Member::new(profile, &visit.lobby)).collect()
    }

    /// Returns this client's member. Before the start, a reconnect may make it a new member, with
    /// other seats and another key.
    pub fn own(&self) -> Option<Member> {
        let address = self.0.borrow().identity.as_ref()?.address;
        self.members().into_iter().find(|member| member.address == address)
    }

    /// Returns whether the host has started the game. Members may still join and get ready.
    pub fn has_started(&self) -> bool {
        self.0.borrow().lobby.has_started
    }

    /// Returns whether the game has started, and this member is ready or watches.
    pub fn can_play(&self) -> bool {
        self.has_started() && self.own().is_some_and(|own| own.is_ready || own.players.is_empty())
    }

    /// Sets whether this member is ready, now or once it is connected.
    pub fn set_ready(&self, is_ready: bool) {
        self.0.borrow_mut().set_ready(is_ready);
    }

    /// Starts the game, now or once connected. It counts only if this member is then the host.
    pub fn start(&self) {
        self.0.borrow_mut().start();
    }

    /// Sends the batch and gives up this member's seats for good, now or once connected.
    pub fn leave(&self) {
        self.0.borrow_mut().leave();
    }

    /// Adds a packet for the member at an address to the batch.
    ///
    /// Packets arrive in order, but may be lost. One is dropped if it is longer than 8 KiB, if either
    /// side has no connection, or if a queue on its way is full.
    pub fn send(&self, to: u8, packet: &[u8]) {
        self.0.borrow_mut().send(to, packet);
    }

    /// Sends the batch as one message, or as several if it exceeds the relay's limit. Within 5 ms of
    /// the last one, it waits for a later `update`, `receive` or `flush`, or for the drop.
    pub fn flush(&self) {
        self.0.borrow_mut().flush();
    }

    /// Returns the next packet and its sender's address, and polls the socket if there is none. Only
    /// the newest 4,096 packets, or 1 MiB of them, are kept.
    pub fn receive(&self) -> Option<(u8, Vec<u8>)> {
        self.0.borrow_mut().receive()
    }
}

impl fmt::Debug for Room {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Room")
            .field("code", &self.code())
            .field("members", &self.members())
            .field("error", &self.error())
            .finish_non_exhaustive()
    }
}
