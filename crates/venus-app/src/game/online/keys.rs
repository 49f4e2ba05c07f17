//! What a machine keeps between rooms: the player's name, and the keys to their seats.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::game::Game;
use crate::page;

/// Each line has a key and its relay, the newest first.
const KEYS_FILE: &str = "room-keys.txt";
const MAX_KEYS: usize = 7;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
pub struct PlayerName(String);

impl Game {
    /// Returns what the player is called in a room. It is kept between runs, and is empty by default.
    pub fn player_name(&self) -> &str {
        self.engine.resource::<PlayerName>().map_or("", |name| &name.0)
    }

    /// Sets the [player's name](Self::player_name).
    pub fn set_player_name(&mut self, name: &str) {
        self.engine.insert_setting(PlayerName(name.to_owned()));
    }

    /// The tab's own key comes first, because the tabs of a browser share the file. A relay is sent
    /// only the keys that it gave out.
    pub(super) fn stored_keys(&self, relay: &str) -> Vec<String> {
        let lines = page::tab_note().into_iter().chain(self.key_lines());
        lines.filter_map(|line| Some(line.strip_suffix(relay)?.strip_suffix(' ')?.into())).collect()
    }

    pub(super) fn store_key(&mut self, relay: &str, key: &str) -> Result<()> {
        let (line, mut lines) = (format!("{key} {relay}"), self.key_lines());
        page::set_tab_note(&line);
        lines.retain(|other| *other != line);
        lines.insert(0, line);
        lines.truncate(MAX_KEYS);
        let written = self.saves.store.write(KEYS_FILE, lines.join("\n").as_bytes());
        written.context("this side won't be able to return to its seat after a restart")
    }

    /// A file that can't be read only costs the seats, and is replaced at the next admission.
    fn key_lines(&self) -> Vec<String> {
        let bytes = self.saves.store.read(KEYS_FILE).ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
    }
}
