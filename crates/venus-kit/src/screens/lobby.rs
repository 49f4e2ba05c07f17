//! The screens that create or join a room, and what differs while a game is played in one.

use venus_app::prelude::*;
use venus_app::venus_net::{Member, Room, RoomError, RoomOptions};
use venus_ecs::crossbeam_channel::Receiver;

use super::ShowTitle;
use super::running::{Running, Screen};

const MAX_NAME: usize = 12;
const MAX_CODE: usize = 32;

pub type Setup = Option<Online>;

#[derive(Default)]
pub struct Lobby {
    /// This is 0 for a game that isn't played online.
    seats: u8,
    code: String,
    /// A spectator has none.
    local_players: u8,
    /// An ending that was only predicted must not take a player out of the room.
    confirmed_endings: Option<Receiver<ShowTitle>>,
}

impl Lobby {
    pub fn new(online: Setup, game: &mut Game, is_shown: bool) -> Result<Self> {
        let Some(online) = online else { return Ok(Self::default()) };
        let lobby = Self { seats: online.seats(), local_players: game.players, ..Self::default() };
        game.set_online(online.own_lobby(is_shown))?;
        Ok(lobby)
    }

    pub fn is_offered(&self) -> bool {
        self.seats > 0
    }

    pub fn is_in_room(game: &Game) -> bool {
        game.room().is_some()
    }

    pub fn add_local_players(&self, game: &mut Game) -> Result<()> {
        if self.is_offered() { game.add_local_players() } else { Ok(()) }
    }

    pub fn leave(&mut self, game: &mut Game) {
        self.confirmed_endings = None;
        game.leave_room();
    }

    /// Returns whether a confirmed tick has asked for the title screen.
    pub fn has_ended(&mut self, game: &mut Game) -> Result<bool> {
        if let (None, Some((session, engine))) = (&self.confirmed_endings, game.session_mut()) {
            self.confirmed_endings = Some(session.confirmed_events(engine)?);
        }
        Ok(self.confirmed_endings.as_ref().is_some_and(|endings| endings.try_iter().count() > 0))
    }
}

impl Running {
    /// Opens the lobby when a link has led into a room or the game in it has failed, and closes it when
    /// the game begins.
    pub(super) fn follow_room(&mut self, game: &mut Game) -> Result<()> {
        let Some(room) = game.room().cloned() else { return Ok(()) };
        let is_playing = self.stack.first() != Some(&Screen::Title);
        if is_playing && game.room_error().is_some() {
            self.restore_title(game)?;
        } else if is_playing {
            return Ok(());
        }
        if self.stack.last() != Some(&Screen::Lobby) {
            self.stack = vec![Screen::Title, Screen::Online, Screen::Lobby];
        }
        if room.can_play() && game.room_error().is_none() {
            self.begin_game(game, Self::new_game).inspect_err(|_| self.lobby.leave(game))?;
        }
        Ok(())
    }

    pub(super) fn online(&mut self, game: &mut Game) -> Result<()> {
        self.heading("Online");
        let mut name = game.player_name().to_owned();
        if self.ui.text_field(&self.say("Name"), &mut name, MAX_NAME) {
            game.set_player_name(name.trim());
        }
        let count = match self.lobby.local_players {
            0 => self.say("Watching"),
            count => count.to_string(),
        };
        if self.ui.button_with(&self.say("Players here"), &count) {
            self.lobby.local_players = (self.lobby.local_players + 1) % self.lobby.seats;
        }
        let create = self.say("Create a room");
        let creates = self.ui.enabled(self.lobby.local_players > 0, |ui| ui.button(&create));
        let joins =
            self.ui.text_field(&self.say("Join with a code"), &mut self.lobby.code, MAX_CODE);
        self.back_button();
        if creates {
            self.enter(game, RoomOptions::create())?;
        } else if joins && !self.lobby.code.trim().is_empty() {
            self.enter(game, RoomOptions::join(&self.lobby.code))?;
        }
        Ok(())
    }

    fn enter(&mut self, game: &mut Game, options: RoomOptions) -> Result<()> {
        self.lobby.confirmed_endings = None;
        game.enter_room(options.players(self.lobby.local_players).name(game.player_name()))
    }

    pub(super) fn lobby(&mut self, game: &mut Game) -> Result<()> {
        let Some(room) = game.room().cloned() else {
            self.stack.pop();
            return Ok(());
        };
        self.ui.heading(&format!("{} {}", self.say("Room"), room.code()));
        match (game.room_error(), room.own()) {
            (Some(error), _) => {
                self.ui.label(error);
                if matches!(room.error(), Some(RoomError::Full { .. })) && self.button("Watch") {
                    self.lobby.local_players = 0;
                    self.enter(game, RoomOptions::join(&room.code()))?;
                }
            }
            (None, None) => self.ui.label(&self.say("Connecting")),
            (None, Some(own)) => self.members(game, &room, &own),
        }
        if self.button("Leave") || self.ui.back() {
            self.lobby.leave(game);
        }
        Ok(())
    }

    fn members(&mut self, game: &Game, room: &Room, own: &Member) {
        let invitation = if game.room_link().is_some() {
            "Send a friend this page's address"
        } else {
            "Tell a friend the code"
        };
        self.ui.label(&self.say(invitation));
        // One label holds all members, so that the focus stays where it is when they come and go.
        let (watching, playing): (Vec<_>, Vec<_>) =
            room.members().into_iter().partition(|member| member.players.is_empty());
        let mut lines = Vec::from_iter(playing.iter().map(|member| self.describe(member)));
        let taken: usize = playing.iter().map(|member| member.players.len()).sum();
        let free = usize::from(room.seats()).saturating_sub(taken);
        let counts = [("Free seats", free), ("Watching", watching.len())];
        let counts = counts.into_iter().filter(|&(_, count)| count > 0);
        let counts =
            Vec::from_iter(counts.map(|(what, count)| format!("{}: {count}", self.say(what))));
        lines.extend((!counts.is_empty()).then(|| counts.join(", ")));
        self.ui.label(&lines.join("\n"));
        if own.players.is_empty() {
            return;
        }
        let mut is_ready = own.is_ready;
        if self.ui.toggle(&self.say("Ready"), &mut is_ready) {
            room.set_ready(is_ready);
        }
        let start = self.say(match own {
            _ if room.has_started() => "Get ready to join the game",
            Member { is_ready: false, .. } => "Get ready first",
            Member { is_host: false, .. } => "The host starts",
            _ => "Start",
        });
        if self.ui.enabled(own.is_host && !room.has_started(), |ui| ui.button(&start)) {
            room.start();
        }
    }

    fn describe(&self, member: &Member) -> String {
        let name = match member.name.as_str() {
            "" => format!("{} {}", self.say("Player"), member.address + 1),
            name => name.to_owned(),
        };
        let state = match member {
            Member { is_connected: false, .. } => "away",
            Member { is_host: true, .. } => "ready, host",
            Member { is_ready: true, .. } => "ready",
            _ => "not ready",
        };
        match member.players.len() {
            0 | 1 => format!("{name}: {}", self.say(state)),
            count => format!("{name} +{}: {}", count - 1, self.say(state)),
        }
    }
}
