//! A frame in a room: the lobby, the session's ticks, and the messages for the player.

use venus_2d::prelude::*;
use venus_net::{Event, Member, Peer, Room, Session, Settings};

use super::{Online, Visit};
use crate::flags::DEFAULT_TICKS;
use crate::game::Game;
use crate::page;

/// How long a run without a window stays after the end, so that the others learn that it has all inputs.
const LINGER_SECONDS: f32 = 0.5;
const NOTICE_SECONDS: f32 = 3.0;

impl Game {
    /// This comes before the frame's hooks, so that a lobby sees the start before the session begins.
    pub(crate) fn update_room(&mut self) -> Result<()> {
        let Some(visit) = &mut self.online.visit else { return Ok(()) };
        let room = visit.room.clone();
        room.update();
        if let Some(error) = room.error() {
            return self.fail_visit(error.into());
        }
        let is_host = room.own().is_some_and(|own| own.is_host);
        let is_due = |wanted: u8| ready_players(&room) >= wanted.min(room.seats()).into();
        if is_host && !room.has_started() && visit.start_with.is_some_and(is_due) {
            room.start();
        }
        if let Some(key) = room.key().filter(|_| !visit.is_admitted) {
            visit.is_admitted = true;
            let relay = visit.relay.clone();
            page::show_room(Some(&room.code()));
            self.print(format!("in the room {}", room.code()));
            if let Err(error) = self.store_key(&relay, &key) {
                self.notices.warn(format!("{error:#}"));
            }
        }
        Ok(())
    }

    /// Returns the fraction of a tick that has passed.
    pub(crate) fn run_online_ticks(&mut self) -> Result<f32> {
        let config = self.online_config()?.clone();
        if let Err(error) = self.begin_session_if_due(&config) {
            self.fail_visit(error)?;
        }
        if !self.session().is_some_and(Session::is_playing) {
            // Presses must not wait for the start.
            self.devices.sample(&self.engine, 0)?;
        }
        match self.update_session(&config) {
            Ok(events) => events.iter().try_for_each(|event| self.handle_event(&config, event))?,
            Err(error) if self.online.visit.as_ref().is_some_and(|visit| visit.has_started) => {
                self.tolerate(Err(error))?;
            }
            Err(error) => self.fail_visit(error)?,
        }
        if let Some(Visit { linger: Some(seconds), .. }) = &mut self.online.visit {
            *seconds -= self.frame_seconds;
            if *seconds <= 0.0 {
                self.leave_room();
            }
        }
        Ok(self.session().map_or(0.0, Session::fraction))
    }

    fn begin_session_if_due(&mut self, config: &Online) -> Result<()> {
        let is_headless = self.is_headless();
        let Some(Visit { session: session @ None, error: None, room, .. }) = &mut self.online.visit
        else {
            return Ok(());
        };
        if !room.can_play() {
            return Ok(());
        }
        let mut settings = (config.settings)(Settings::room(room)?.dt(self.dt));
        if is_headless {
            let ticks = self.flags.value("--ticks")?.unwrap_or(DEFAULT_TICKS);
            settings = settings.last_tick(self.engine.ticks().saturating_add(ticks));
        }
        let apply = |engine: &mut Engine, player, input: Option<Input>| {
            input.unwrap_or_default().send(engine, player);
            Ok(())
        };
        let session = session.insert(Session::start(&self.engine, settings, room.clone(), apply)?);
        let (on_join, on_leave) = (config.on_join.clone(), config.on_leave.clone());
        session.on_join(move |engine, player| on_join(engine, player));
        session.on_leave(move |engine, player| on_leave(engine, player));
        (config.on_session)(session, &mut self.engine)
    }

    fn update_session(&mut self, config: &Online) -> Result<Vec<Event>> {
        let Some(Visit { session: Some(session), .. }) = &mut self.online.visit else {
            return Ok(Vec::new());
        };
        let (players, devices) = (session.local_players().to_vec(), &mut self.devices);
        let mut sampled = Vec::new().into_iter();
        session.update(&mut self.engine, self.frame_seconds, |engine| {
            if sampled.len() == 0 {
                let inputs = match &config.bot {
                    Some(bot) => players.iter().map(|&player| bot(engine, player)).collect(),
                    None => devices.sample(engine, players.len() as u8),
                };
                sampled = inputs?.into_iter();
            }
            Ok(sampled.next().unwrap_or_default())
        })
    }

    fn handle_event(&mut self, config: &Online, event: &Event) -> Result<()> {
        let is_headless = self.is_headless();
        let Some(visit) = self.online.visit.as_mut().filter(|it| it.linger.is_none()) else {
            return Ok(());
        };
        let text = event.to_string();
        if matches!(event, Event::CatchingUp | Event::CaughtUp { .. }) {
            visit.is_catching_up = *event == Event::CatchingUp;
        }
        match *event {
            // Of several sides, it is the odd one out that fails.
            Event::Refused(Peer::Player(number), _) if !visit.has_started => {
                visit.refused.push(number);
                if other_sides(&visit.room).all(|other| visit.refused.contains(&other)) {
                    return self.fail_visit(anyhow!(text));
                }
                self.notices.warn(text);
            }
            Event::CutOff if is_headless => bail!("{text}"),
            Event::Desync { .. } | Event::CutOff => self.notices.warn(text),
            Event::Joined(peer)
            | Event::Lagging(peer)
            | Event::Resumed(peer)
            | Event::Disconnected(peer) => {
                let named = name_of(&visit.room, peer);
                self.notify(text.replacen(&peer.to_string(), &named, 1), NOTICE_SECONDS);
                self.print(text);
            }
            _ => {
                visit.has_started |= *event == Event::Started;
                visit.linger = (*event == Event::Finished && is_headless).then_some(LINGER_SECONDS);
                self.print(text);
            }
        }
        if matches!(event, Event::CaughtUp { .. }) {
            self.list.teleport_all();
        }
        let handled = (config.on_event)(self, event);
        self.tolerate(handled)
    }

    /// Ends the session, and leaves the error for the game's lobby to show.
    fn fail_visit(&mut self, error: venus_ecs::anyhow::Error) -> Result<()> {
        let can_show = self.online_config()?.has_lobby && !self.is_headless();
        match &mut self.online.visit {
            Some(visit) if can_show => {
                // The others then don't wait for this side.
                visit.room.set_ready(false);
                visit.session = None;
                visit.error.get_or_insert(format!("{error:#}"));
                Ok(())
            }
            _ => Err(error),
        }
    }

    /// Returns the lines to show at the bottom of the picture.
    pub(crate) fn online_status(&self) -> Vec<String> {
        let (Some(config), Some(visit)) = (&self.online.config, &self.online.visit) else {
            return Vec::new();
        };
        let (room, code) = (&visit.room, visit.room.code());
        let line = match &visit.session {
            None if config.has_lobby => return Vec::new(),
            None if !visit.is_admitted => "connecting".to_owned(),
            None => {
                let (ready, seats) = (ready_players(room), room.seats());
                let waiting = format!("room {code}: waiting for players, {ready} of {seats}");
                let hint = self.room_link().map(|_| "send a friend this page's address".to_owned());
                return Vec::from_iter(std::iter::once(waiting).chain(hint));
            }
            Some(_) if !room.is_connected() => "reconnecting".to_owned(),
            Some(it) if !it.is_playing() && other_sides(room).next().is_none() => {
                "waiting for a player".to_owned()
            }
            Some(_) if !visit.has_started => "waiting for the others".to_owned(),
            Some(_) if visit.is_catching_up => "catching up".to_owned(),
            Some(_) if !config.shows_ping => return Vec::new(),
            Some(session) => {
                let ping = (0..room.seats()).filter_map(|player| session.ping(player)).max();
                let ping = ping.map_or("-".to_owned(), |ping| ping.as_millis().to_string());
                format!("{code}  ping {ping} ms  rollback {}", session.rollback_depth())
            }
        };
        vec![line]
    }
}

/// Iterates over the first player of each other side that is there and ready.
fn other_sides(room: &Room) -> impl Iterator<Item = u8> {
    let own = room.own().map(|own| own.address);
    let firsts = ready_members(room).filter_map(|member| member.players.first().copied());
    firsts.filter(move |&it| Some(it) != own)
}

fn ready_players(room: &Room) -> usize {
    ready_members(room).map(|member| member.players.len()).sum()
}

fn ready_members(room: &Room) -> impl Iterator<Item = Member> {
    room.members().into_iter().filter(|member| member.is_ready && member.is_connected)
}

/// On the screen, players count from 1.
fn name_of(room: &Room, peer: Peer) -> String {
    let Peer::Player(number) = peer else { return "a spectator".to_owned() };
    let member = room.members().into_iter().find(|member| member.players.contains(&number));
    let name = member.map(|member| member.name).filter(|name| !name.is_empty());
    name.unwrap_or_else(|| format!("player {}", number + 1))
}
