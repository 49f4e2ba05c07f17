//! The game over the network, with or without a window.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use arena::{DT, Hero, Notice, VIEW, bot, level};
use venus_2d::prelude::*;
use venus_2d::window::{self, Screen};
use venus_net::{Event, Peer, Session, Settings, Udp};

use crate::flags::Flags;
use crate::host;
use crate::window::{SAVE, report};

/// How long the session keeps running after the end, so that the peers receive the last inputs or
/// notice a desync, and don't have to wait for a timeout.
const LINGER: Duration = Duration::from_millis(500);

/// Adds the heroes, and starts the session.
pub fn connect(engine: &mut Engine, flags: &Flags) -> Result<Session<Input>> {
    let Flags { bind, peers, spectators, player, watch, .. } = flags;
    let own = address(bind.as_deref().context("give this side's address with --bind")?, None)?;
    let all = |texts: &[String]| -> Result<Vec<_>> {
        texts.iter().map(|text| address(text, Some(own))).collect()
    };
    let (settings, players) = match (*player, *watch, &all(peers)?[..]) {
        (Some(number), None, peers @ [_, ..]) => {
            (Settings::player(number, peers.to_vec()), peers.len() + 1)
        }
        (None, Some(players), &[host]) => (Settings::spectator(players, host), players.into()),
        _ => bail!(
            "give --player N and a --peer for each other player; or --watch PLAYERS and one --peer"
        ),
    };
    level::add_heroes(engine, players.min(4) as u8)?;
    let mut settings = settings.spectators(all(spectators)?).dt(DT);
    if flags.is_headless() {
        settings = settings.last_tick(engine.ticks().saturating_add(flags.tick_count()));
    }
    Session::start(engine, settings, Udp::bind(own)?, |engine, player, input: Option<Input>| {
        input.unwrap_or_default().send(engine, player);
        if input.is_none()
            && let Some(id) = hero(engine, player)
        {
            engine.despawn(id);
        }
        Ok(())
    })
}

/// Resolves an address. If a name has several, it prefers one with the same IP version as `own`.
fn address(text: &str, own: Option<SocketAddr>) -> Result<SocketAddr> {
    let found = text.to_socket_addrs().ok().into_iter().flatten();
    let best = found.min_by_key(|found| found.is_ipv4() != own.is_none_or(|own| own.is_ipv4()));
    best.with_context(|| format!("{text:?} is not a valid address: write one like 127.0.0.1:7000"))
}

fn hero(engine: &Engine, player: u8) -> Option<EntityId> {
    engine.query::<(EntityId, &Hero)>().find(|(_, hero)| hero.player == player).map(|(id, _)| id)
}

/// Runs the game without a window, as fast as the peers allow.
pub fn run(engine: &mut Engine, mut session: Session<Input>, flags: &Flags) -> Result<()> {
    let sample = |engine: &Engine| match flags.player.filter(|_| flags.bot) {
        Some(player) => bot::input(engine, player),
        None => Ok(Input::default()),
    };
    let (mut connected, mut has_started) = (Vec::new(), false);
    let (mut ended, mut desync) = (None::<Instant>, None);
    while ended.is_none_or(|at| at.elapsed() < LINGER) {
        let before = engine.ticks();
        for event in session.update(engine, DT, sample)? {
            match event {
                Event::Desync { .. } => {
                    ended.get_or_insert_with(Instant::now);
                    desync.get_or_insert(event);
                    continue;
                }
                _ if ended.is_some() => continue,
                Event::Refused(Peer::Player(_) | Peer::Host, _) | Event::FellBehind => {
                    bail!("{event}")
                }
                Event::Connected(peer) => connected.push(peer),
                Event::Disconnected(Peer::Spectator(_)) => {}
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
            host::print_line(&event.to_string());
        }
        if engine.ticks() == before {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    if let Some(event) = desync {
        bail!("{event}");
    }
    Ok(())
}

pub fn play(
    mut engine: Engine,
    mut session: Session<Input>,
    assets: Assets,
    flags: Flags,
) -> Result<()> {
    window::open("Arena", VIEW * 3.0, async move {
        let (mut screen, mut devices, mut list) =
            (Screen::new(assets), Devices::new(), DrawList::new(VIEW));
        // The status is shown until it changes. A notice only covers it for a moment.
        let (mut notice, mut status) =
            (Notice::default(), Some("waiting for the others".to_owned()));
        loop {
            let seconds = screen.next_frame(&mut devices, &list).await;
            if devices.take_press(Key::Escape) {
                return Ok(());
            }
            if devices.take_press(Key::F5) {
                let saved = session.confirmed_world().save(flags.save.as_deref().unwrap_or(SAVE));
                report(saved.map_err(Into::into), "saved", &mut notice);
            }
            if devices.take_press(Key::F9) || devices.take_press(Key::R) {
                notice.show("a game over the network can't be loaded or rewound", 2.0);
            }
            let sample = |engine: &Engine| match flags.player.filter(|_| flags.bot) {
                Some(player) => bot::input(engine, player),
                None => Ok(devices.sample(engine, 1)?[0]),
            };
            for event in session.update(&mut engine, seconds, sample)? {
                ensure!(
                    !matches!(event, Event::Refused(Peer::Player(_) | Peer::Host, _)),
                    "{event}"
                );
                host::print_line(&event.to_string());
                match (&event, flags.player) {
                    (Event::Started, player) => {
                        status = None;
                        let own = player
                            .map(|player| format!("you are the {} hero", Hero::tunic(player).0));
                        notice.show(own.unwrap_or("you are watching".to_owned()), 5.0);
                    }
                    (
                        Event::Desync { .. } | Event::FellBehind | Event::Disconnected(Peer::Host),
                        _,
                    ) => {
                        status.get_or_insert(event.to_string());
                    }
                    _ => notice.show(event, 3.0),
                }
            }
            if let Some(text) = status.as_ref().filter(|_| notice.is_over()) {
                notice.show(text, 0.1);
            }
            list.clear();
            list.lens = flags
                .player
                .and_then(|player| hero(&engine, player))
                .map_or(Lens::FirstCamera, Lens::Camera);
            engine.draw(&mut list, session.fraction())?;
            notice.draw(&mut list, seconds);
            screen.draw(&list);
        }
    })
}
