//! The flags that lead into a room.

use std::ops::RangeInclusive;

use venus_2d::prelude::*;
use venus_net::RoomOptions;

use crate::flags::Flags;
use crate::game::Game;

pub const FLAGS: &[(&str, &str)] = &[
    ("--relay URL", "play online through this relay"),
    ("--room CODE", "join this room, or create it"),
    ("--players N", "the seats of a new room; the game starts when they are taken"),
    ("--start-with N", "start when this many seats are taken; the others may join later"),
    ("--local N", "the number of players at this machine"),
    ("--spectate", "watch the game in the room"),
    ("--name NAME", "what the others in the room call you"),
];

impl Game {
    /// Enters the room that the flags name, if they do.
    pub(crate) fn apply_online_flags(&mut self) -> Result<()> {
        let flags = &self.flags;
        // A game may use some of these names for flags of its own.
        let is_given = |name| flags.is_standard(name) && flags.first_of(&[name]).is_some();
        let is_asked =
            self.can_play_online() || ["--relay", "--room", "--players"].into_iter().any(is_given);
        if !(is_asked && self.starts_online()) {
            let mut strays = ["--spectate", "--start-with", "--local", "--name"].into_iter();
            return match strays.find(|&flag| is_given(flag)) {
                Some(flag) => bail!("{flag} needs a room: add --room CODE"),
                None => Ok(()),
            };
        }
        if let Some(flag) = flags.first_of(&["--replay", "--edit", "--attach"]) {
            bail!("{flag} can't be used in a room: drop one of them");
        }
        let config = self.online_config()?;
        let wanted = count(flags, "--players", 2..=config.seats)?;
        let seats = wanted.unwrap_or(config.seats);
        let start_with = count(flags, "--start-with", 1..=seats)?;
        let local = count(flags, "--local", 1..=seats)?.unwrap_or(self.players);
        let is_watching = flags.has("--spectate")?;
        let options = match flags.value::<String>("--room")? {
            // Runs without a window are started together, so the spectator may come first.
            Some(code) if is_watching && !self.is_headless() => RoomOptions::join(&code),
            Some(code) => RoomOptions::join_or_create(&code),
            None if is_watching => bail!("--spectate needs the room's code: add --room CODE"),
            None => RoomOptions::create(),
        };
        let name = flags.value("--name")?.unwrap_or_else(|| self.player_name().to_owned());
        let options = options.seats(seats).players(if is_watching { 0 } else { local }).name(&name);
        let is_automatic =
            !config.has_lobby || self.is_headless() || wanted.or(start_with).is_some();
        self.open_room(options, is_automatic.then(|| start_with.unwrap_or(u8::MAX)))
    }
}

fn count(flags: &Flags, flag: &str, range: RangeInclusive<u8>) -> Result<Option<u8>> {
    let Some(value) = flags.value::<u64>(flag)? else { return Ok(None) };
    let count = u8::try_from(value).ok().filter(|count| range.contains(count));
    ensure!(
        count.is_some(),
        "{flag} is {value}: it must be from {} to {}",
        range.start(),
        range.end()
    );
    Ok(count)
}
