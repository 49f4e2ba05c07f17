//! All of a relay's rooms, and who may enter or create one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::guesses::Guesses;
use super::limits::Limits;
use super::origin::Origin;
use super::outbox::Outbox;
use super::room::{Index, Room};
use crate::wire::{Hello, Mode, Reason};

pub struct Rooms {
    limits: Limits,
    by_code: HashMap<String, Room>,
    guesses: Guesses,
}

impl Rooms {
    pub fn new(limits: Limits) -> Self {
        Self { guesses: Guesses::new(limits.guesses_per_minute), by_code: HashMap::new(), limits }
    }

    /// Connects a client to a room, which welcomes it through `outbox`.
    pub fn admit(
        &mut self,
        code: &str,
        hello: &Hello,
        origin: Origin,
        outbox: Arc<Outbox>,
    ) -> Result<(), Reason> {
        let now = Instant::now();
        let message_bytes = self.limits.message_bytes;
        let room = self.by_code.get_mut(code);
        let mut keys = hello.resume.iter().chain(&hello.keys);
        let has_key =
            room.as_ref().is_some_and(|room| keys.any(|key| room.find_key(key).is_some()));
        // If a right code still worked, a refusal would tell a guesser that its code is wrong.
        if !has_key && self.guesses.are_used_up(origin, now) {
            return Err(Reason::TooManyGuesses);
        }

        if let Some(room) = room {
            let joins = hello.mode == Mode::Join
                || hello.mode == Mode::JoinOrCreate && room.empty_since().is_none();
            let index = match room.reclaim(hello) {
                None if joins => {
                    room.make_room(hello.players, self.limits.seat_timeout);
                    Some(room.add(hello.players)?)
                }
                reclaimed => reclaimed,
            };
            if let Some(index) = index {
                room.connect(index, &hello.name, outbox, message_bytes);
                return Ok(());
            }
        }

        self.guesses.spend(origin, now);
        let exists = self.by_code.contains_key(code);
        match hello.mode {
            Mode::Resume => Err(Reason::UnknownKey),
            Mode::Join => Err(Reason::NoSuchRoom),
            Mode::Create if exists => Err(Reason::CodeTaken),
            _ if !exists && self.by_code.len() >= self.limits.rooms => Err(Reason::RelayFull),
            Mode::Create | Mode::JoinOrCreate => {
                let mut room = Room::new(hello.seats);
                let index = room.add(hello.players)?;
                room.connect(index, &hello.name, outbox, message_bytes);
                self.by_code.insert(code.into(), room);
                Ok(())
            }
        }
    }

    /// Returns a connection's room and member, unless another connection has replaced it.
    pub fn find(&mut self, code: &str, outbox: &Arc<Outbox>) -> Option<(&mut Room, Index)> {
        let room = self.by_code.get_mut(code)?;
        let index = room.find_connection(outbox)?;
        Some((room, index))
    }

    pub fn disconnect(&mut self, code: &str, outbox: &Arc<Outbox>, has_left: bool) {
        if let Some((room, index)) = self.find(code, outbox) {
            room.disconnect(index, has_left, Instant::now());
            if !room.has_members() {
                self.by_code.remove(code);
            }
        }
    }

    /// Removes the rooms that nobody came back to.
    pub fn sweep(&mut self) {
        let timeout = self.limits.empty_room_timeout;
        self.by_code.retain(|_, room| room.empty_since().is_none_or(|it| it.elapsed() < timeout));
    }
}
