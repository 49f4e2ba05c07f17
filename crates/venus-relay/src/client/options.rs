//! Which room to enter, and as whom.

use anyhow::{Result, anyhow, ensure};

use crate::wire::{Hello, MAX_KEYS, MAX_SEATS, Mode, SEATS, VERSION, clean_name, normalize_code};

/// Which room to enter, and as whom. [`Room::open`](crate::Room::open) checks the values.
///
/// ```
/// let options = venus_relay::RoomOptions::join_or_create("friday").seats(3).name("Ada");
/// ```
///
/// A code is 1 to 32 letters, digits or dashes. Its case, and spaces around it, don't matter.
#[derive(Clone, Debug)]
pub struct RoomOptions {
    mode: Mode,
    code: String,
    seats: u8,
    players: u8,
    name: String,
    keys: Vec<String>,
}

impl RoomOptions {
    /// Creates a room with a random code of six consonants.
    pub fn create() -> Self {
        Self::new(Mode::Create, "")
    }

    /// Joins the room with this code.
    pub fn join(code: &str) -> Self {
        Self::new(Mode::Join, code)
    }

    /// Joins the room with this code, or creates it. A room that has nobody connected is replaced,
    /// unless one of the [keys](Self::keys) is valid there.
    pub fn join_or_create(code: &str) -> Self {
        Self::new(Mode::JoinOrCreate, code)
    }

    fn new(mode: Mode, code: &str) -> Self {
        let (code, name) = (code.into(), String::new());
        Self { mode, code, seats: MAX_SEATS, players: 1, name, keys: Vec::new() }
    }

    /// Sets the number of seats, from 2 to 4 (the default). It counts only if this creates the room.
    pub fn seats(self, seats: u8) -> Self {
        Self { seats, ..self }
    }

    /// Sets the number of players at this machine: 1 by default, and 0 for a spectator.
    pub fn players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// Sets the name that the others see, without control characters and cut to 24 characters.
    pub fn name(self, name: &str) -> Self {
        Self { name: clean_name(name), ..self }
    }

    /// Sets the [keys](crate::Room::key) of earlier visits, best first. The first 8 count. The first
    /// whose member is not connected reclaims that member, with the seats that it had. If there is
    /// none, this client joins as a new member.
    pub fn keys(self, keys: impl IntoIterator<Item = String>) -> Self {
        // A damaged store of keys must not make the hello too long.
        let is_key = |key: &String| key.len() == 32 && key.bytes().all(|it| it.is_ascii_hexdigit());
        Self { keys: keys.into_iter().take(MAX_KEYS).filter(is_key).collect(), ..self }
    }

    /// Checks the options, and returns the room's code and the first hello.
    pub(super) fn into_hello(self) -> Result<(String, Hello)> {
        let Self { mode, code, seats, players, name, keys } = self;
        ensure!(SEATS.contains(&seats), "a room can't have {seats} seats: use 2 to {MAX_SEATS}");
        let most = if mode == Mode::Create { seats } else { MAX_SEATS };
        ensure!(players <= most, "{players} players don't fit in {most} seats: use 0 to {most}");
        let code = if mode == Mode::Create { draw_code()? } else { normalize_code(&code)? };
        Ok((code, Hello { version: VERSION, mode, seats, players, name, keys, resume: None }))
    }
}

/// Draws a new room's code. The client does, because behind a proxy the code decides the relay.
pub fn draw_code() -> Result<String> {
    // Without vowels, a code spells no word.
    const LETTERS: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";
    let number = getrandom::u64().map_err(|error| anyhow!("can't draw a room's code: {error}"))?;
    Ok((0..6).map(|place| char::from(LETTERS[(number / 20u64.pow(place) % 20) as usize])).collect())
}
