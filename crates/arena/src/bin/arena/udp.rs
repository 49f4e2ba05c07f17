//! The game over UDP, with or without a window.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use arena::{DT, bot, level};
use venus_app::prelude::*;
use venus_app::venus_net::{Event, Peer, Session, Settings, Udp};

use crate::announce;
use crate::online;

/// How long the session keeps running after the end, so that the peers receive the last inputs or
/// notice a desync, and don't have to wait for a timeout.
const LINGER: Duration = Duration::from_millis(500);

pub fn play(game: &mut Game, save: String) -> Result<()> {
    let (mut side, mut status) = (None, Status::default());
    // The session starts in the first frame, when `--load` has had its effect.
    game.drive(move |game| {
        let side = match &mut side {
            Some(side) => side,
            None => side.insert(Side::connect(game)?),
        };
        if game.is_headless() {
            side.run_headless(game)?;
            game.quit();
        } else {
            side.frame(game, &mut status, &save)?;
        }
        Ok(side.session.fraction())
    });
    Ok(())
}

/// This machine's part in the game.
struct Side {
    session: Session<Input>,
    is_bot: bool,
}

/// A message that stays until it changes. An event only covers it for a moment.
struct Status {
    text: Option<String>,
    covered: f32,
}

impl Default for Status {
    fn default() -> Self {
        Self { text: Some("waiting for the others".to_owned()), covered: 0.0 }
    }
}

impl Status {
    fn cover(&mut self, game: &mut Game, text: impl ToString, seconds: f32) {
        game.notify(text, seconds);
        self.covered = seconds;
    }

    fn show(&mut self, game: &mut Game) {
        self.covered -= game.frame_seconds();
        if let Some(text) = self.text.as_ref().filter(|_| self.covered <= 0.0) {
            game.notify(text, 0.1);
        }
    }
}

/// Adds the heroes, and starts the session.
fn start_session(engine: &mut Engine, flags: &Flags, ticks: Option<u64>) -> Result<Session<Input>> {
    let bind: String = flags.value("--bind")?.context("give this side's address with --bind")?;
    let own = address(&bind, None)?;
    let all = |flag| -> Result<Vec<_>> {
        flags.values::<String>(flag)?.iter().map(|text| address(text, Some(own))).collect()
    };
    let (player, watch) = (flags.value("--player")?, flags.value("--watch")?);
    let (settings, players) = match (player, watch, &all("--peer")?[..]) {
        (Some(number), None, peers @ [_, ..]) => {
            (Settings::player(number, peers.to_vec()), peers.len() + 1)
        }
        (None, Some(players), &[host]) => (Settings::spectator(players, host), players.into()),
        _ => bail!(
            "give --player N and a --peer for each other player; or --watch PLAYERS and one --peer"
        ),
    };
    level::add_heroes(engine, players.min(4) as u8)?;
    let mut settings = settings.spectators(all("--spectator")?).dt(DT);
    if let Some(ticks) = ticks {
        settings = settings.last_tick(engine.ticks().saturating_add(ticks));
    }
    Session::start(engine, settings, Udp::bind(own)?, |engine, player, input: Option<Input>| {
        input.unwrap_or_default().send(engine, player);
        if input.is_none() { level::remove_hero(engine, player) } else { Ok(()) }
    })
}

/// Resolves an address. If a name has several, it prefers one with the same IP version as `own`.
fn address(text: &str, own: Option<SocketAddr>) -> Result<SocketAddr> {
    let found = text.to_socket_addrs().ok().into_iter().flatten();
    let best = found.min_by_key(|found| found.is_ipv4() != own.is_none_or(|own| own.is_ipv4()));
    best.with_context(|| format!("{text:?} is not a valid address: write one like 127.0.0.1:7000"))
}

impl Side {
    fn connect(game: &mut Game) -> Result<Self> {
        let ticks = game.is_headless().then_some(game.flags.value("--ticks")?.unwrap_or(600));
        Ok(Self {
            session: start_session(&mut game.engine, &game.flags, ticks)?,
            is_bot: game.flags.has("--bot")?,
        })
    }

    fn update(&mut self, game: &mut Game) -> Result<Vec<Event>> {
        let seconds = game.frame_seconds();
        let bot = self.session.local_players().first().copied().filter(|_| self.is_bot);
        self.session.update(&mut game.engine, seconds, |engine| match bot {
            Some(player) => bot::input(engine, player),
            None => Ok(game.devices.sample(engine, 1)?[0]),
        })
    }

    /// Runs the game without a window, as fast as the peers allow.
    fn run_headless(&mut self, game: &mut Game) -> Result<()> {
        let (mut connected, mut has_started) = (Vec::new(), false);
        let (mut ended, mut desync) = (None::<Instant>, None);
        while ended.is_none_or(|at| at.elapsed() < LINGER) {
            let before = game.engine.ticks();
            for event in self.update(game)? {
                match event {
                    Event::Desync { .. } => {
                        ended.get_or_insert_with(Instant::now);
                        desync.get_or_insert(event);
                        continue;
                    }
                    _ if ended.is_some() => continue,
                    Event::Refused(Peer::Player(_) | Peer::Host, _)
                    | Event::FellBehind
                    | Event::CutOff => {
                        bail!("{event}")
                    }
                    Event::Connected(peer) => connected.push(peer),
                    Event::Disconnected(Peer::Spectator(_)) => {}
                    Event::Disconnected(Peer::Player(_))
                        if self.session.local_players().is_empty() => {}
                    Event::Disconnected(peer) if !connected.contains(&peer) => {
                        bail!("{peer} never connected: check --peer and --bind on both sides")
                    }
                    Event::Disconnected(_) if !has_started => {
                        bail!("{event} before the start: start all sides again")
                    }
                    Event::Disconnected(Peer::Host) => bail!("{event}"),
                    Event::Started => has_started = true,
                    Event::Finished => ended = Some(Instant::now()),
                    _ => {}
                }
                game.print(event);
            }
            if game.engine.ticks() == before {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        if let Some(event) = desync {
            bail!("{event}");
        }
        Ok(())
    }

    fn frame(&mut self, game: &mut Game, status: &mut Status, save: &str) -> Result<()> {
        if game.devices.take_press(Key::F5) {
            // An error doesn't end the game, because that would lose unsaved play.
            let saved = self.session.confirmed_world().save(save);
            announce(game, &saved.map_or_else(|error| format!("{error:#}"), |()| "saved".into()));
        }
        if game.devices.take_press(Key::F9) || game.devices.take_press(Key::R) {
            status.cover(game, online::NO_GOING_BACK, 2.0);
        }
        for event in self.update(game)? {
            ensure!(!matches!(event, Event::Refused(Peer::Player(_) | Peer::Host, _)), "{event}");
            game.print(&event);
            match event {
                Event::Started => {
                    status.text = None;
                    status.cover(game, online::greeting(&self.session), 5.0);
                }
                Event::Desync { .. }
                | Event::FellBehind
                | Event::CutOff
                | Event::Disconnected(Peer::Host) => {
                    status.text.get_or_insert(event.to_string());
                }
                _ => status.cover(game, event, 3.0),
            }
        }
        status.show(game);
        game.list.lens = online::lens(&game.engine, &self.session);
        Ok(())
    }
}
