//! One ggrs session, which lasts as long as the same players are present.
//!
//! ggrs is never told that a player has gone: where the others had different last inputs from it,
//! version 0.13 lets their worlds differ, or panics. They start a new round instead, from the latest
//! tick that all of them have confirmed.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    DesyncDetection, Frame, GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket,
    P2PSession, PlayerType, SessionBuilder, SessionState, SpectatorSession,
};
use venus_ecs::prelude::*;

use crate::checks::Checks;
use crate::event::{Event, Peer};
use crate::input::Packed;
use crate::roster::Roster;
use crate::settings::Terms;
use crate::timeline::Timeline;

const NEVER: Duration = Duration::from_secs(1 << 28);
/// The ticks that a spectator may have in hand before it hurries.
const MOST_BEHIND: usize = 10;
/// A side that is ahead sits out one tick in so many.
const SKIP_EVERY: u32 = 8;

struct Config;

impl ggrs::Config for Config {
    type Input = Packed;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The timeline has the worlds.
    type State = ();
    /// A place in the roster.
    type Address = usize;
}

type Letters = Rc<RefCell<Vec<(usize, Message)>>>;

#[derive(Clone, Default)]
struct Mailbox {
    incoming: Letters,
    outgoing: Letters,
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.outgoing.borrow_mut().push((*to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        self.incoming.take()
    }
}

enum Side {
    Player { ggrs: Box<P2PSession<Config>>, handle: usize },
    Spectator(Box<SpectatorSession<Config>>),
}

pub struct Round {
    side: Side,
    mailbox: Mailbox,
    terms: Terms,
    /// By ggrs's handles.
    pub players: Vec<u8>,
    /// Each one's handle, and its place in the roster.
    spectators: Vec<(usize, usize)>,
    /// The timeline's tick at frame 0, once that is agreed.
    pub start: Option<u64>,
    /// ggrs keeps a frame's first input, so a frame that has to wait takes no second.
    sampled: Option<(Frame, Packed)>,
    /// The ticks during which some are still to be sat out.
    slowed: u32,
    pub checks: Checks,
    /// A place in the roster, and a frame.
    pub desyncs: Vec<(usize, Frame)>,
}

impl Round {
    pub fn new(terms: Terms, roster: &Roster) -> Result<Self> {
        let (players, mailbox) = (roster.players(), Mailbox::default());
        let mut builder = SessionBuilder::<Config>::new()
            .with_num_players(players.len())?
            .with_fps((terms.dt.recip().round() as usize).clamp(1, 1000))?
            .with_input_delay(terms.delay)
            .with_max_prediction_window(terms.window)
            .with_desync_detection_mode(DesyncDetection::On { interval: terms.check_every })
            .with_disconnect_notify_delay(NEVER)
            .with_disconnect_timeout(NEVER);
        let handle_of = |number| players.partition_point(|&other| other < number);
        let mut spectators = Vec::new();
        let side = if let Some(handle) = roster.local_player().map(handle_of) {
            builder = builder.add_player(PlayerType::Local, handle)?;
            for (place, peer) in roster.peers() {
                builder = if let Peer::Player(number) = peer {
                    builder.add_player(PlayerType::Remote(place), handle_of(number))?
                } else {
                    let handle = players.len() + spectators.len();
                    spectators.push((handle, place));
                    builder.add_player(PlayerType::Spectator(place), handle)?
                };
            }
            Side::Player { ggrs: Box::new(builder.start_p2p_session(mailbox.clone())?), handle }
        } else {
            // Here it only says how old an input a packet may build on.
            let builder = builder.with_max_prediction_window(64);
            Side::Spectator(Box::new(builder.start_spectator_session(0, mailbox.clone())))
        };
        let (checks, desyncs) = (Checks::new(&terms), Vec::new());
        Ok(Self {
            side,
            mailbox,
            terms,
            players,
            spectators,
            start: None,
            sampled: None,
            slowed: 0,
            checks,
            desyncs,
        })
    }

    pub fn ping(&self, player: u8) -> Option<Duration> {
        let Side::Player { ggrs, .. } = &self.side else { return None };
        let stats = ggrs.network_stats(self.players.binary_search(&player).ok()?).ok()?;
        Some(Duration::from_millis(stats.ping.try_into().ok()?))
    }

    pub fn receive(&mut self, messages: Vec<(usize, Message)>, roster: &Roster) {
        self.mailbox.incoming.borrow_mut().extend(messages);
        match &mut self.side {
            Side::Spectator(ggrs) => ggrs.poll_remote_clients(),
            Side::Player { ggrs, .. } => {
                let is_gone =
                    |&mut (_, place): &mut _| roster.peers().all(|(there, _)| there != place);
                self.spectators
                    .extract_if(.., is_gone)
                    .for_each(|(handle, _)| _ = ggrs.disconnect_player(handle));
                ggrs.poll_remote_clients();
            }
        }
    }

    /// Sends what ggrs has written, and takes its events.
    pub fn flush(&mut self, roster: &mut Roster) -> Result<()> {
        let events: Vec<_> = match &mut self.side {
            Side::Spectator(ggrs) => ggrs.events().collect(),
            Side::Player { ggrs, .. } => ggrs.events().collect(),
        };
        for event in events {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => {
                    self.slowed = skip_frames * SKIP_EVERY
                }
                GgrsEvent::DesyncDetected { frame, addr, .. } => self.desyncs.push((addr, frame)),
                // A spectator that has fallen too far behind.
                GgrsEvent::Disconnected { addr }
                    if roster.peers().any(|(place, _)| place == addr) =>
                {
                    roster.lose(roster.peer(addr));
                }
                _ => {}
            }
        }
        self.mailbox
            .outgoing
            .take()
            .into_iter()
            .try_for_each(|(to, message)| roster.send(to, Some(message)))
    }

    /// Runs up to `due` ticks, with any rollback before them; or more, for a spectator that is behind.
    pub fn advance(
        &mut self,
        engine: &mut Engine,
        timeline: &mut Timeline,
        roster: &mut Roster,
        due: u32,
        sample: &mut dyn FnMut(&Engine) -> Result<Packed>,
    ) -> Result<()> {
        for done in 0.. {
            let is_ready = match &self.side {
                Side::Player { ggrs, .. } => {
                    done < due && ggrs.current_state() == SessionState::Running
                }
                Side::Spectator(ggrs) => {
                    ggrs.current_state() == SessionState::Running
                        && ggrs.frames_behind_host() > if done < due { 0 } else { MOST_BEHIND }
                }
            };
            if !is_ready {
                break;
            }
            let start = match self.start {
                Some(start) => start,
                None if timeline.reaches(roster.agree()) => {
                    timeline.rewind(engine, roster.offer);
                    *self.start.insert(roster.offer)
                }
                None => return self.give_up(roster),
            };
            self.slowed = self.slowed.saturating_sub(1);
            if self.slowed % SKIP_EVERY == 1 {
                continue;
            }
            let Some((requests, confirmed)) = self.next_requests(engine, sample)? else {
                return self.give_up(roster);
            };
            requests.into_iter().for_each(|request| self.fulfil(request, engine, timeline, start));
            timeline.confirmed =
                timeline.now().min(start + u64::from((confirmed + 1).unsigned_abs()));
            // Were one of three to vanish, the others would go back to the slower one's tick.
            let is_final = self.players.len() <= 2 && roster.local_player().is_some();
            timeline.settle(timeline.confirmed.saturating_sub(if is_final {
                0
            } else {
                self.terms.spread()
            }));
            self.checks.fill_in(timeline, start)?;
        }
        Ok(())
    }

    /// The ticks that are needed to go on are no longer at hand.
    fn give_up(&self, roster: &mut Roster) -> Result<()> {
        roster.events.push(Event::FellBehind);
        Vec::from_iter(roster.peers()).into_iter().for_each(|(_, peer)| roster.lose(peer));
        Ok(())
    }

    /// With the last frame that has everyone's input. `None` for a spectator that has missed some.
    fn next_requests(
        &mut self,
        engine: &Engine,
        sample: &mut dyn FnMut(&Engine) -> Result<Packed>,
    ) -> Result<Option<(Vec<GgrsRequest<Config>>, Frame)>> {
        match &mut self.side {
            Side::Player { ggrs, handle } => {
                let input = match self.sampled {
                    Some((frame, input)) if frame == ggrs.current_frame() => input,
                    _ => self.sampled.insert((ggrs.current_frame(), sample(engine)?)).1,
                };
                ggrs.add_local_input(*handle, input)?;
                Ok(Some((ggrs.advance_frame()?, ggrs.confirmed_frame())))
            }
            Side::Spectator(ggrs) => match ggrs.advance_frame() {
                Err(GgrsError::SpectatorTooFarBehind) => Ok(None),
                requests => Ok(Some((requests?, ggrs.current_frame()))),
            },
        }
    }

    fn fulfil(
        &mut self,
        request: GgrsRequest<Config>,
        engine: &mut Engine,
        timeline: &mut Timeline,
        start: u64,
    ) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => self.checks.note_save(frame, cell),
            GgrsRequest::LoadGameState { frame, .. } => {
                timeline.rewind(engine, start + u64::from(frame.unsigned_abs()))
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let mut all = vec![None; self.terms.players];
                self.players
                    .iter()
                    .zip(inputs)
                    .for_each(|(&number, (input, _))| all[usize::from(number)] = Some(input));
                timeline.step(engine, &all);
            }
        }
    }
}
