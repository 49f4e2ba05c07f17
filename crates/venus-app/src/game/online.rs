//! Playing in a room: the way in and out, and what a game can ask about it.

mod config;
mod flags;
mod keys;
mod playing;

pub use config::Online;
pub use flags::FLAGS;
use venus_2d::prelude::*;
use venus_net::{Room, RoomOptions, Session};

use super::Game;
use crate::page;

#[derive(Default)]
pub struct OnlineState {
    config: Option<Online>,
    visit: Option<Visit>,
}

/// A stay in a room.
struct Visit {
    /// This comes before the room, so that it is dropped first, and its goodbye gets out.
    session: Option<Session<Input>>,
    room: Room,
    relay: String,
    /// For how many players the game starts by itself.
    start_with: Option<u8>,
    is_admitted: bool,
    has_started: bool,
    is_catching_up: bool,
    /// The first player of each side that can't play with this one.
    refused: Vec<u8>,
    error: Option<String>,
    /// The seconds until a run without a window ends.
    linger: Option<f32>,
}

/// # Online play
///
/// These need the feature `net`.
impl Game {
    /// Lets the game be played online. The flags `--relay`, `--room` and `--players`, or a link that has
    /// them, then lead into a room. Without them, the game is played offline.
    ///
    /// # Errors
    ///
    /// Returns an error if the number of seats is out of range, or the engine has no [`Controls`] yet.
    pub fn set_online(&mut self, online: Online) -> Result<()> {
        let seats = online.seats;
        ensure!((2..=4).contains(&seats), "a room can't have {seats} seats: give from 2 to 4");
        Pad::of(&self.engine, 0).context("players send each other their input")?;
        if self.online.config.replace(online).is_none() {
            self.add_setting("online name", keys::PlayerName::default())?;
        }
        Ok(())
    }

    /// Returns whether the flags lead into a room. Use it to leave out what only a local game needs.
    pub fn starts_online(&self) -> bool {
        let has_lobby = self.online.config.as_ref().is_some_and(|config| config.has_lobby);
        let flags = ["--room", "--players", "--relay"];
        self.flags.first_of(&flags[..if has_lobby { 2 } else { 3 }]).is_some()
    }

    /// Calls the [`on_join`](Online::on_join) hook for each of this machine's [players](Self::players),
    /// so that a local game gets its characters as one in a room does. It does nothing if the game is in
    /// a room, or [starts](Self::starts_online) in one without a lobby.
    ///
    /// # Errors
    ///
    /// Returns the hook's error, or an error if [`set_online`](Self::set_online) wasn't called.
    pub fn add_local_players(&mut self) -> Result<()> {
        let Online { on_join, has_lobby, .. } = self.online_config()?.clone();
        if self.is_in_room() || self.starts_online() && !has_lobby {
            return Ok(());
        }
        (0..self.players).try_for_each(|player| on_join(&mut self.engine, player))
    }

    /// Enters a room on the game's relay, with the game's number of seats. From now on the
    /// [autosave](Self::autosave) is off, and no ticks run until the room has started and this side is
    /// ready. The session then begins with the engine's world, after that frame's
    /// [`on_frame`](Self::on_frame) hooks.
    ///
    /// # Errors
    ///
    /// Returns an error if the game has no relay, or an option or the relay's URL is invalid. What the
    /// relay answers comes later, from [`room_error`](Self::room_error).
    pub fn enter_room(&mut self, options: RoomOptions) -> Result<()> {
        let seats = self.online_config()?.seats;
        self.open_room(options.seats(seats), None)
    }

    /// Leaves the room and gives up its seats. Ticks then run locally again.
    pub fn leave_room(&mut self) {
        if let Some(Visit { session, room, .. }) = self.online.visit.take() {
            drop(session);
            room.leave();
            page::show_room(None);
        }
    }

    /// Returns the room that this side is in, or is connecting to.
    pub fn room(&self) -> Option<&Room> {
        Some(&self.online.visit.as_ref()?.room)
    }

    /// In a browser, returns the link that leads a friend into the room.
    pub fn room_link(&self) -> Option<String> {
        page::link(&self.room()?.code())
    }

    /// Returns why this side can't play in its room. Only a game with
    /// [its own lobby](Online::own_lobby) sees this, because any other ends with the error.
    pub fn room_error(&self) -> Option<&str> {
        self.online.visit.as_ref()?.error.as_deref()
    }

    /// Returns the session of the game in the room, once that has begun.
    pub fn session(&self) -> Option<&Session<Input>> {
        self.online.visit.as_ref()?.session.as_ref()
    }

    /// Like [`session`](Self::session), but mutable. It comes with the engine, which some of its
    /// methods need.
    pub fn session_mut(&mut self) -> Option<(&mut Session<Input>, &mut Engine)> {
        Some((self.online.visit.as_mut()?.session.as_mut()?, &mut self.engine))
    }

    pub(crate) fn is_in_room(&self) -> bool {
        self.online.visit.is_some()
    }

    pub(crate) fn can_play_online(&self) -> bool {
        self.online.config.is_some()
    }

    fn online_config(&self) -> Result<&Online> {
        let config = self.online.config.as_ref();
        config.context("this game can't be played online: call `set_online` in its set-up")
    }

    fn open_room(&mut self, options: RoomOptions, start_with: Option<u8>) -> Result<()> {
        let relay = self.flags.value("--relay")?.or(self.online_config()?.relay.clone());
        let relay = relay.or_else(page::own_relay).context(
            "there is no relay to play through: give --relay URL, or set one with `Online::relay`",
        )?;
        let room = Room::open(&relay, options.keys(self.stored_keys(&relay)))?;
        self.leave_room();
        // The world of an online game must not replace the player's own.
        self.autosave_now()?;
        self.stop_autosave();
        if start_with.is_some() {
            room.set_ready(true);
        }
        self.online.visit = Some(Visit {
            session: None,
            room,
            relay,
            start_with,
            is_admitted: false,
            has_started: false,
            is_catching_up: false,
            refused: Vec::new(),
            error: None,
            linger: None,
        });
        Ok(())
    }
}
