//! An epoch: one ggrs session, which lasts as long as the same players are connected.
//!
//! ggrs is never told that a player has disconnected. If the remaining players had received that
//! player's inputs up to different frames, version 0.13 would desync or panic. They start a new
//! epoch instead, from the latest tick that all of them have confirmed.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    DesyncDetection, Frame, GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket,
    P2PSession, PlayerType, SessionBuilder, SessionState, SpectatorSession,
};
use venus_ecs::prelude::*;

use crate::desync::DesyncDetector;
use crate::event::{Event, Peer};
use crate::input::PackedInput;
use crate::peers::Peers;
use crate::settings::SharedSettings;
use crate::timeline::Timeline;

const NEVER: Duration = Duration::from_secs(1 << 28);
/// A spectator that has more frames than this buffered runs extra ticks to catch up.
const MAX_FRAMES_BEHIND: usize = 10;
/// A player who is ahead of the others skips one in this many ticks.
const SKIP_INTERVAL: u32 = 8;

struct Config;

impl ggrs::Config for Config {
    type Input = PackedInput;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The timeline keeps the snapshots, so ggrs stores no state.
    type State = ();
    /// An index into the list of peers.
    type Address = usize;
}

type MessageQueue = Rc<RefCell<Vec<(usize, Message)>>>;

/// The socket that ggrs uses. It only queues messages, which [`Peers`] sends and receives.
#[derive(Clone, Default)]
struct BufferedSocket {
    incoming: MessageQueue,
    outgoing: MessageQueue,
}

impl NonBlockingSocket<usize> for BufferedSocket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.outgoing.borrow_mut().push((*to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        self.incoming.take()
    }
}

enum GgrsSession {
    Player { ggrs: Box<P2PSession<Config>>, handle: usize },
    Spectator(Box<SpectatorSession<Config>>),
}

pub struct Epoch {
    session: GgrsSession,
    socket: BufferedSocket,
    shared: SharedSettings,
    /// The players' numbers, indexed by their ggrs handles.
    pub players: Vec<u8>,
    /// Each spectator's ggrs handle and peer index.
    spectators: Vec<(usize, usize)>,
    /// The timeline's tick at frame 0, once that is agreed.
    pub start: Option<u64>,
    /// The last local input. ggrs keeps the first input that it gets for a frame, so a frame that
    /// has to wait isn't sampled again.
    sampled: Option<(Frame, PackedInput)>,
    /// For how many more ticks this player slows down, following ggrs's wait recommendation.
    slowdown_ticks: u32,
    pub desync_detector: DesyncDetector,
    /// The peer index and frame of each desync that hasn't been reported yet.
    pub desyncs: Vec<(usize, Frame)>,
}

impl Epoch {
    pub fn new(shared: SharedSettings, peers: &Peers) -> Result<Self> {
        let (players, socket) = (peers.players(), BufferedSocket::default());
        let mut builder = SessionBuilder::<Config>::new()
            .with_num_players(players.len())?
            .with_fps((shared.dt.recip().round() as usize).clamp(1, 1000))?
            .with_input_delay(shared.input_delay)
            .with_max_prediction_window(shared.prediction_window)
            .with_desync_detection_mode(DesyncDetection::On { interval: shared.check_every })
            .with_disconnect_notify_delay(NEVER)
            .with_disconnect_timeout(NEVER);
        let handle_of = |number| players.partition_point(|&other| other < number);
        let mut spectators = Vec::new();
        let session = if let Some(handle) = peers.local_player().map(handle_of) {
            builder = builder.add_player(PlayerType::Local, handle)?;
            for (index, peer) in peers.connected() {
                builder = if let Peer::Player(number) = peer {
                    builder.add_player(PlayerType::Remote(index), handle_of(number))?
                } else {
                    let handle = players.len() + spectators.len();
                    spectators.push((handle, index));
                    builder.add_player(PlayerType::Spectator(index), handle)?
                };
            }
            GgrsSession::Player {
                ggrs: Box::new(builder.start_p2p_session(socket.clone())?),
                handle,
            }
        } else {
            // For a spectator, this only limits the age of the input that a packet is encoded
            // against.
            let builder = builder.with_max_prediction_window(64);
            GgrsSession::Spectator(Box::new(builder.start_spectator_session(0, socket.clone())))
        };
        let (desync_detector, desyncs) = (DesyncDetector::new(&shared), Vec::new());
        Ok(Self {
            session,
            socket,
            shared,
            players,
            spectators,
            start: None,
            sampled: None,
            slowdown_ticks: 0,
            desync_detector,
            desyncs,
        })
    }

    pub fn ping(&self, player: u8) -> Option<Duration> {
        let GgrsSession::Player { ggrs, .. } = &self.session else { return None };
        let stats = ggrs.network_stats(self.players.binary_search(&player).ok()?).ok()?;
        Some(Duration::from_millis(stats.ping.try_into().ok()?))
    }

    pub fn receive(&mut self, messages: Vec<(usize, Message)>, peers: &Peers) {
        self.socket.incoming.borrow_mut().extend(messages);
        match &mut self.session {
            GgrsSession::Spectator(ggrs) => ggrs.poll_remote_clients(),
            GgrsSession::Player { ggrs, .. } => {
                let is_disconnected =
                    |&mut (_, index): &mut _| peers.connected().all(|(other, _)| other != index);
                for (handle, _) in self.spectators.extract_if(.., is_disconnected) {
                    // This fails only if ggrs has already disconnected the spectator.
                    let _ = ggrs.disconnect_player(handle);
                }
                ggrs.poll_remote_clients();
            }
        }
    }

    /// Handles ggrs's events, and sends its outgoing messages.
    pub fn flush(&mut self, peers: &mut Peers) -> Result<()> {
        let events: Vec<_> = match &mut self.session {
            GgrsSession::Spectator(ggrs) => ggrs.events().collect(),
            GgrsSession::Player { ggrs, .. } => ggrs.events().collect(),
        };
        for event in events {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => {
                    self.slowdown_ticks = skip_frames * SKIP_INTERVAL
                }
                GgrsEvent::DesyncDetected { frame, addr, .. } => self.desyncs.push((addr, frame)),
                // ggrs disconnects a spectator that has fallen too far behind.
                GgrsEvent::Disconnected { addr }
                    if peers.connected().any(|(index, _)| index == addr) =>
                {
                    peers.disconnect(peers.peer(addr));
                }
                _ => {}
            }
        }
        for (to, message) in self.socket.outgoing.take() {
            peers.send(to, Some(message))?;
        }
        Ok(())
    }

    /// Runs up to `due` ticks, after any rollback that they need. A spectator that is behind runs
    /// more, and its host may run fewer.
    pub fn advance(
        &mut self,
        engine: &mut Engine,
        timeline: &mut Timeline,
        peers: &mut Peers,
        due: u32,
        sample: &mut dyn FnMut(&Engine) -> Result<PackedInput>,
    ) -> Result<()> {
        for done in 0.. {
            let is_ready = match &self.session {
                GgrsSession::Player { ggrs, .. } => {
                    let confirmed = (ggrs.confirmed_frame() + 1).unsigned_abs().into();
                    !peers.should_wait_for_spectators(confirmed)
                        && done < due
                        && ggrs.current_state() == SessionState::Running
                }
                GgrsSession::Spectator(ggrs) => {
                    ggrs.current_state() == SessionState::Running
                        && ggrs.frames_behind_host()
                            > if done < due { 0 } else { MAX_FRAMES_BEHIND }
                }
            };
            if !is_ready {
                break;
            }
            let start = match self.start {
                Some(start) => start,
                None if timeline.can_rewind_to(peers.agree_on_resume_tick()) => {
                    timeline.rewind(engine, peers.resume_tick);
                    *self.start.insert(peers.resume_tick)
                }
                None => return self.disconnect_all(peers),
            };
            self.slowdown_ticks = self.slowdown_ticks.saturating_sub(1);
            if self.slowdown_ticks % SKIP_INTERVAL == 1 {
                continue;
            }
            let Some((requests, confirmed)) = self.next_requests(engine, sample)? else {
                return self.disconnect_all(peers);
            };
            for request in requests {
                self.handle_request(request, engine, timeline, start);
            }
            peers.frames_run = timeline.current() - start;
            timeline.confirmed =
                timeline.current().min(start + u64::from((confirmed + 1).unsigned_abs()));
            // If one of three players disconnects, the others roll back to the slower one's
            // confirmed tick. So a confirmed tick is final at once only for a player with at most
            // one opponent.
            let is_final = self.players.len() <= 2 && peers.local_player().is_some();
            let lag = if is_final { 0 } else { self.shared.max_confirmation_lag() };
            timeline.finalize(timeline.confirmed.saturating_sub(lag));
            self.desync_detector.compute_checksums(timeline, start)?;
        }
        Ok(())
    }

    /// Leaves the game, because the snapshots or inputs that are needed to continue are gone.
    fn disconnect_all(&self, peers: &mut Peers) -> Result<()> {
        peers.events.push(Event::FellBehind);
        let connected: Vec<_> = peers.connected().collect();
        for (_, peer) in connected {
            peers.disconnect(peer);
        }
        Ok(())
    }

    /// Advances ggrs by one frame, and returns its requests with the last confirmed frame. Returns
    /// `None` for a spectator that has missed some inputs.
    fn next_requests(
        &mut self,
        engine: &Engine,
        sample: &mut dyn FnMut(&Engine) -> Result<PackedInput>,
    ) -> Result<Option<(Vec<GgrsRequest<Config>>, Frame)>> {
        match &mut self.session {
            GgrsSession::Player { ggrs, handle } => {
                let input = match self.sampled {
                    Some((frame, input)) if frame == ggrs.current_frame() => input,
                    _ => self.sampled.insert((ggrs.current_frame(), sample(engine)?)).1,
                };
                ggrs.add_local_input(*handle, input)?;
                Ok(Some((ggrs.advance_frame()?, ggrs.confirmed_frame())))
            }
            GgrsSession::Spectator(ggrs) => match ggrs.advance_frame() {
                Err(GgrsError::SpectatorTooFarBehind) => Ok(None),
                requests => Ok(Some((requests?, ggrs.current_frame()))),
            },
        }
    }

    fn handle_request(
        &mut self,
        request: GgrsRequest<Config>,
        engine: &mut Engine,
        timeline: &mut Timeline,
        start: u64,
    ) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.desync_detector.on_save_request(frame, cell)
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                timeline.rewind(engine, start + u64::from(frame.unsigned_abs()))
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let mut all = vec![None; self.shared.players];
                for (&number, (input, _)) in self.players.iter().zip(inputs) {
                    all[usize::from(number)] = Some(input);
                }
                timeline.step(engine, &all);
            }
        }
    }
}
